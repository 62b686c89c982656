"""What `reachable` and `distances` mean on plain values: Dijkstra's algorithm over the steps that a `def` gives.

The `def` is evaluated only for the members that are reached. Its steps from a member are kept together with the cells
that it read for them, so that replaying a plan does not work out the whole of a maze again after each move.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple, cast

from prodsys.ir.model import Cells, WatchedCells
from prodsys.ir.notation import brief
from prodsys.ir.values import Array, Domain, Listed, Table, Value, key
from prodsys.language import limits, tables
from prodsys.language.faults import Fault, Misuse, called, titled
from prodsys.language.operations import Numeric, number, tidy
from prodsys.language.syntax import Definition

Steps = list[tuple[int, Numeric]]  # the code of each member that is one step away, and what the step costs

_GRAPHS_KEPT = 16
_ANSWERS_KEPT = 64


def node_role(definition: Definition) -> str:
    return f"the type of `{definition.parameters[0].name.name}` in `{definition.name.name}`"


def no_steps(definition: Definition, found: str) -> Misuse:
    hint = "give the set of members that are one step away, as in `{n}`, or a table from them to the costs of the steps"
    return Misuse(f"`{definition.name.name}` must give a set, or a table without `else`, but gives {found}", hint)


def sources(value: Value, domain: Domain, definition: Definition) -> tuple[int, ...]:
    """The codes of the members at which a search begins."""
    if isinstance(value, Domain) and value not in domain:
        return tuple(tables.code_of(each, domain, node_role(definition)) for each in tables.listable(value))
    if isinstance(value, Table | list) and value not in domain:
        raise Misuse(f"expected a member of {titled(domain)} or a set of members, found {called(value)}")
    return (tables.code_of(value, domain, node_role(definition)),)


def steps(value: Value, domain: Domain, definition: Definition) -> Steps:
    """The steps that the value of the `def` stands for."""
    role = node_role(definition)
    if isinstance(value, Domain):
        return [(tables.code_of(each, domain, role), 1) for each in tables.listable(value)]
    if not isinstance(value, Table) or isinstance(value, Array) or value.is_open:
        raise no_steps(definition, called(value))
    found: Steps = []
    for each in tables.listable(value.indices):
        if (cost := number(tables.entry(value, each))) < 0:
            raise Fault(f"the step to `{brief(each)}` has the negative cost {brief(cost)}", "a cost is at least 0")
        found.append((tables.code_of(each, domain, role), cost))
    return found


def least_costs(starts: Sequence[int], steps_from: Callable[[int], Steps], most: float = inf) -> dict[int, Numeric]:
    """Dijkstra's algorithm. The members of the frontier that cost the same share one place in the heap."""
    least: dict[int, Numeric] = dict.fromkeys(starts, 0)
    frontier: dict[Numeric, list[int]] = {0: sorted(least)}
    totals = list(frontier)
    while totals:
        so_far = heappop(totals)
        for code in frontier.pop(so_far):
            for target, cost in steps_from(code) if least[code] == so_far else ():
                total = so_far + cost
                if target not in least or total < least[target]:
                    least[target] = total
                    if total not in frontier:
                        frontier[total] = []
                        heappush(totals, total)
                    frontier[total].append(target)
            if len(least) > most:
                raise tables.too_many()
    return least


class _Arguments:
    """The further arguments of a search, as a key. Sets and tables count as equal only if their order is too."""

    def __init__(self, values: Sequence[Value]) -> None:
        self.values = values
        self._key: Hashable = tuple(
            each if isinstance(each, Domain | Table) and not isinstance(each, Array) else key(each) for each in values
        )

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Arguments) and self._key == other._key


class _KeptSteps(NamedTuple):
    read: dict[int, int]  # they hold in every state that has these codes in these cells
    steps: Steps


class Searcher:
    """Searches over one `def`, whose value for a member, further arguments and a state is given by `evaluate`."""

    def __init__(
        self, definition: Definition, domain: Domain, evaluate: Callable[[Value, Sequence[Value], Cells], Value]
    ) -> None:
        self._definition, self._domain, self._evaluate = definition, domain, evaluate
        self._graph = lru_cache(_GRAPHS_KEPT)(lambda arguments: dict[int, _KeptSteps]())
        self._answer = lru_cache(_ANSWERS_KEPT)(self._search)

    def answer(self, function: str, source: Value, arguments: Sequence[Value], state: Cells) -> Value:
        """The value of `reachable` or of `distances`."""
        search = self._answer if type(state) is tuple else self._search  # a working memory changes in place
        return search(function, sources(source, self._domain, self._definition), _Arguments(arguments), state)

    def _search(self, function: str, starts: tuple[int, ...], arguments: _Arguments, state: Cells) -> Value:
        graph = self._graph(arguments)

        def steps_from(code: int) -> Steps:
            kept = graph.get(code)
            if kept is None or (kept.read and any(state[cell] != held for cell, held in kept.read.items())):
                kept = graph[code] = self._steps_from(self._domain[code], arguments.values, state)
            return kept.steps

        least = least_costs(starts, steps_from, limits.LISTED)
        codes = sorted(least)
        reached = Listed([self._domain[code] for code in codes])
        if function == "reachable":
            return reached
        costs = map(least.__getitem__, codes)
        return Table(reached, [cost if type(cost) is int else tidy(cost) for cost in costs], selective=True)

    def _steps_from(self, member: Value, arguments: Sequence[Value], state: Cells) -> _KeptSteps:
        read: dict[int, int] = {}
        watched = WatchedCells(lambda cell: read.setdefault(cell, state[cell]))
        try:
            value = self._evaluate(member, arguments, cast(Cells, watched))
            return _KeptSteps(read, steps(value, self._domain, self._definition))
        except Fault as fault:
            fault.message += f", in the steps from `{brief(member)}`"
            raise fault.at(self._definition.value.span) from None
