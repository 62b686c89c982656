"""Small explicit graphs, with their answers worked out slowly and plainly."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import inf
from string import ascii_uppercase
from typing import Literal, NamedTuple

from hypothesis import strategies as st

Quality = Literal["zero", "monotone", "admissible", "any"]
QUALITIES = ("zero", "monotone", "admissible", "any")
COSTS = (1, 0, 2, 3, 2.5, 7)

_FAR = 9  # stands for the distance of a node that has no way to a goal


class Digraph(NamedTuple):
    """Nodes are numbered from 0, and a move is a position in `arcs`."""

    size: int
    arcs: list[tuple[int, int, float]]  # tail, head, cost
    starts: list[int]
    goals: set[int]
    deadends: set[int]
    h: list[float]

    def distances(self) -> dict[int, float]:
        """From each node that can reach a goal to the nearest."""
        return _relaxed(dict.fromkeys(self.goals - self.deadends, 0), self)

    def cheapest(self) -> float | None:
        distances = self.distances()
        return min((distances[start] for start in self.starts if start in distances), default=None)

    def paths(self) -> Iterator[tuple[list[int], tuple[int, ...]]]:
        """The nodes and moves of every loop-free path from a start that goes on from no goal and no dead end."""
        pending: list[tuple[list[int], tuple[int, ...]]] = [([start], ()) for start in self.starts]
        while pending:
            yield (path := pending.pop())
            nodes, moves = path
            if nodes[-1] not in self.goals | self.deadends:
                arcs = [(move, head) for move, (tail, head, _) in enumerate(self.arcs) if tail == nodes[-1]]
                pending += [([*nodes, head], (*moves, move)) for move, head in arcs if head not in nodes]

    def plans(self) -> list[tuple[int, tuple[int, ...]]]:
        """Every loop-free plan that ends at its first goal, as its start and its moves."""
        return [(nodes[0], moves) for nodes, moves in self.paths() if nodes[-1] in self.goals - self.deadends]

    def cost(self, moves: Sequence[int]) -> float:
        return sum(self.arcs[move][2] for move in moves)

    def name(self, node: int) -> str:
        return ascii_uppercase[node] if self.size <= len(ascii_uppercase) else f"N{node}"

    def rules(self) -> str:
        """The same problem as a rule file, in which a strategy meets the moves in the same order."""
        names, uses = list(map(self.name, range(self.size))), Counter[str]()
        lines = [f"type Node = {{{', '.join(names)}}}", "state at: Node"]
        for tail, head, cost in self.arcs:
            uses[rule := f"{names[tail]}_{names[head]}"] += 1
            rule += f"_{uses[rule]}" if uses[rule] > 1 else ""
            lines.append(f"rule {rule} when at == {names[tail]} then at := {names[head]} cost {_number(cost)}")
        lines += [f"start at = {names[start]}" for start in self.starts]
        lines.append("goal " + (" or ".join(f"at == {names[goal]}" for goal in sorted(self.goals)) or "false"))
        lines += [f"deadend at == {names[node]}" for node in sorted(self.deadends)]
        if any(self.h):
            estimates = ", ".join(f"{name}: {_number(h)}" for name, h in zip(names, self.h, strict=True))
            lines += [f"const estimate[Node] = {{{estimates}}}", "heuristic h = estimate[at]"]
        return "\n".join(lines) + "\n"


def _number(number: float) -> str:
    return f"{number:.12f}".rstrip("0").rstrip(".")


def _relaxed(values: dict[int, float], graph: Digraph) -> dict[int, float]:
    """Bellman-Ford: lower the values until none exceeds the cost of an arc plus the value at its head."""
    arcs = [arc for arc in graph.arcs if not {*arc[:2]} & graph.deadends]
    while True:
        before = dict(values)
        for tail, head, cost in arcs:
            if cost + values.get(head, inf) < values.get(tail, inf):
                values[tail] = cost + values[head]
        if values == before:
            return values


def digraphs(
    costs: Sequence[float] = COSTS,
    most: int = 7,
    heuristic: Quality = "admissible",
    solvable: bool | None = None,
    deadends: bool = True,
    cycles: bool = True,
) -> st.SearchStrategy[Digraph]:
    """Graphs of up to `most` nodes, with parallel arcs, one or two starts and one or two goals.

    An "admissible" heuristic is seldom monotone, and "any" is seldom admissible.
    """

    @st.composite
    def graphs(draw: st.DrawFn) -> Digraph:
        return digraph(lambda n: draw(st.integers(0, n - 1)), costs, most, heuristic, solvable, deadends, cycles)

    return graphs()


def digraph(
    below: Callable[[int], int],
    costs: Sequence[float] = COSTS,
    most: int = 7,
    heuristic: Quality = "admissible",
    solvable: bool | None = None,
    deadends: bool = True,
    cycles: bool = True,
) -> Digraph:
    """`below(n)` chooses a number from 0 to n - 1, and the lower its choices, the simpler the graph.

    Faults in strategies need rival routes to a far goal, which uniformly random arcs rarely make. So most graphs grow
    around a chain, by arcs that skip little of it.
    """
    size = 1 + max(below(most), below(most))
    pairs = [(node, node + 1) for node in range(size - 1)] if solvable or below(4) < 3 else []
    reach = size if not pairs or below(2) else 3
    for _ in range(below(2 * size + 1)):
        tail = below(size)
        head = tail - reach + below(2 * reach) if below(3) == 2 else tail + 1 + below(reach)
        if 0 <= head < size and head != tail and (cycles or head > tail):
            pairs.insert(len(pairs) - below(len(pairs) + 1), (tail, head))

    def seldom() -> list[int]:
        return [below(size)] if below(5) == 4 else []

    starts, goals, dead = list(dict.fromkeys([0, *seldom()])), {size - 1, *seldom()}, set(seldom() if deadends else ())
    graph = Digraph(size, [(*pair, costs[below(len(costs))]) for pair in pairs], starts, goals, dead, [])
    if solvable and graph.cheapest() is None:
        graph = graph._replace(deadends=set())
    elif solvable is False:
        graph = graph._replace(arcs=[arc for arc in graph.arcs if arc[1] not in goals], goals=goals - set(starts))
    distances = graph.distances()
    shares = (0, 1, 0.5, 2, 5) if heuristic == "any" else (0, 1, 0, 1, 0.5)
    h = [distances.get(node, _FAR) * shares[below(len(shares))] for node in range(size)]
    return _with_quality(graph._replace(h=h), heuristic)


def _with_quality(graph: Digraph, quality: Quality) -> Digraph:
    """The graph with its heuristic lowered just enough to have this quality."""
    if quality not in QUALITIES:
        raise ValueError(f"`heuristic` must be one of {QUALITIES}, not {quality!r}")
    if quality == "any":
        return graph
    distances = dict.fromkeys(range(graph.size), 0.0) if quality == "zero" else graph.distances()
    h = {node: min(estimate, distances.get(node, inf)) for node, estimate in enumerate(graph.h)}
    return graph._replace(h=list((_relaxed(h, graph) if quality == "monotone" else h).values()))


def simpler(graph: Digraph, quality: Quality) -> Iterator[Digraph]:
    """Graphs that are one step simpler, with a heuristic of the same quality."""
    return (_with_quality(each, quality) for each in _steps(graph) if each.starts)


def _steps(graph: Digraph) -> Iterator[Digraph]:
    nodes = range(graph.size)
    yield from (_without(graph, node, None) for node in nodes)
    yield from (_without(graph, node, substitute) for node in nodes for substitute in nodes if substitute != node)
    for move, (tail, head, cost) in enumerate(graph.arcs):
        before, after = graph.arcs[:move], graph.arcs[move + 1 :]
        yield graph._replace(arcs=before + after)
        for plainer in (1, 2, 3):
            if cost not in (1, 2, 3)[:plainer]:
                yield graph._replace(arcs=[*before, (tail, head, plainer), *after])
    for node in nodes:
        if graph.h[node]:
            yield graph._replace(h=[*graph.h[:node], 0, *graph.h[node + 1 :]])
        if node in graph.deadends:
            yield graph._replace(deadends=graph.deadends - {node})


def _without(graph: Digraph, gone: int, substitute: int | None) -> Digraph:
    """`substitute` takes over the arcs and the roles of the node that goes."""
    kept = [node for node in range(graph.size) if node != gone]
    new = {node: number for number, node in enumerate(kept)}
    new |= {} if substitute is None else {gone: new[substitute]}
    arcs = [(new[a], new[b], cost) for a, b, cost in graph.arcs if a in new and b in new and new[a] != new[b]]
    starts = list(dict.fromkeys(new[node] for node in graph.starts if node in new))
    goals, dead = ({new[node] for node in marked if node in new} for marked in (graph.goals, graph.deadends))
    return Digraph(len(kept), arcs, starts, goals, dead, [graph.h[node] for node in kept])
