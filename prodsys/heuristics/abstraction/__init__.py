"""The abstraction of a rule set: cases that allow at least all its moves. Every derived heuristic is made from it.

abstraction   what it is, and which rules are flattened and which are run on partly known states; `store` caches it
loose         the cases of a rule that does not flatten; `goal` does the same for a condition. Both use `evaluator`
least_costs   bounds on the costs that are read from `distances`
intervals     the digits of a cell that has very many codes
potentials    gains, turned into costs that are not negative
makespan      the costs of a schedule, turned into one cost at its end. `closing` serves this and the potentials
estimate      an estimate for the abstraction, as one for real states or subgoals
"""
