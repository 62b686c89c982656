"""Reading tables and sequences off a trace, and small graphs to search."""

from prodsys import solve
from prodsys.search.events import Entered, Expanded, Selected


class GraphProblem:
    """A `Digraph` as a problem written in Python."""

    def __init__(self, graph):
        self.graph = graph

    def starts(self):
        return self.graph.starts

    def successors(self, node):
        return [(move, head, cost) for move, (tail, head, cost) in enumerate(self.graph.arcs) if tail == node]

    def is_goal(self, node):
        return node in self.graph.goals

    def is_deadend(self, node):
        return node in self.graph.deadends

    def heuristic(self, node):
        return self.graph.h[node]


def graph_rules(arcs, h=None, goal="at == t", more=""):
    """A rule file for arcs such as "s a 2, a t 1", from s to t."""
    triples = [arc.split() for arc in arcs.split(",")]
    nodes = dict.fromkeys(["s", *(node for triple in triples for node in triple[:2]), "t"])
    table = ", ".join(f"({tail}, {head}): {cost[0] if cost else 1}" for tail, head, *cost in triples)
    return f"""
        type Node = {{{", ".join(nodes)}}}
        const arc[Node, Node] = {{{table}}}
        state at: Node
        rule GO(to: Node) when (at, to) in arc then at := to cost arc[at, to]
        start at = s
        goal {goal}
        {f"const h[Node] = {{{h}, else: 0}} heuristic h = h[at]" if h else ""}
        {more}
    """


def textbook(name, strategy, **options):
    return solve(f"textbook/{name}", strategy=strategy, trace=True, **options)


def nodes_of(trace, kind):
    return [event.node for event in trace if isinstance(event, kind)]


def expansions(trace):
    return [trace.states[node] for node in nodes_of(trace, Expanded)]


def calls(trace):
    return [trace.states[node] for node in nodes_of(trace, Entered)]


def after_each_selection(trace):
    """The name of the node selected, and the scene at the end of its step."""
    for step, scene in trace.replay():
        if step and isinstance(step[0], Selected):
            yield trace.names[step[0].node], scene
