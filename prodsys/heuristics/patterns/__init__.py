"""Pattern databases, derived from the abstraction.

tokens      values that the rules only move about, whose places serve as features beside the cells
source      the cases, goal and features, which are all that the tables depend on
task        the rules as labels, each of which acts on every feature separately
affinity    which features belong together
choice      the patterns, and which table pays for which move
table       the distances of one pattern: `projection` poses the search; `native_table` makes it with `dijkstra`,
            or else `python_table` does. Tables share out the costs here too
database    the tables of one budget, and their place in the cache
indices     where a state's entries lie
lookup      the heuristic, on both tiers; `subgoals` is that for backward search
describe    the patterns in the language's own terms
"""
