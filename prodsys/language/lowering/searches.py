"""`reachable` and `distances` where they depend on the state or on a parameter. Each use becomes a `Distance`."""

import math
from typing import NamedTuple, cast

from attrs import evolve

from prodsys.ir import build
from prodsys.ir.build import FAIL, FALSE, apply, checked, const
from prodsys.ir.model import Bind
from prodsys.ir.rewriting import rewrite
from prodsys.ir.searches import Distance, Step, step
from prodsys.ir.terms import LookupTable, Term
from prodsys.ir.values import EMPTY, Domain, Table
from prodsys.language import limits, reachability, tables
from prodsys.language.faults import Excess, titled
from prodsys.language.lowering import arrays, numbers, sets, walks
from prodsys.language.lowering.codes import opened
from prodsys.language.lowering.locating import code_in, locate
from prodsys.language.lowering.numbers import Formula, Num
from prodsys.language.lowering.scalars import as_number
from prodsys.language.lowering.shapes import (
    FAILED,
    Entries,
    Known,
    Member,
    Members,
    Parts,
    Shape,
    clamped,
    described,
    evaluation,
    has_collections,
    kinds,
    member,
    requiring,
    walk_through,
)
from prodsys.language.lowering.walks import Walk
from prodsys.language.syntax import Definition

_FEW_MEMBERS = 4096  # that a question may be about, for them to be worth listing
_NOTHING, _ONE = Num(const(0)), Num(const(1))


class _Arc(NamedTuple):
    target: Term
    cost: Num


class Graph:
    """The members of the type of the first parameter of a `def`, and the steps that it gives from each."""

    def __init__(self, definition: Definition, domain: Domain) -> None:
        if domain.size > limits.LISTED:
            message = f"a search that is not constant may have {limits.LISTED:,} members, and {titled(domain)} has more"
            raise Excess(message, f"give the first parameter of `{definition.name.name}` a smaller type")
        self.definition, self.domain = definition, domain
        self.local = build.local(definition.parameters[0].name.name, 0, domain.size - 1)
        self.node = member(domain, self.local)

    def _arc(self, target: Shape, cost: Num) -> Walk[_Arc]:
        """A constant target may sit under an `if`, and so is a mistake only if it is reached."""
        if isinstance(target, Known):
            return walks.of(_Arc(locate(self.domain, target).code, cost))
        return walks.of(_Arc(code_in(self.domain, target, reachability.node_role(self.definition)), cost))

    def sources(self, shape: Shape) -> Term:
        def arcs(leaf: Shape) -> Walk[_Arc]:
            if isinstance(leaf, Known):
                reachability.sources(leaf.value, self.domain, self.definition)
            is_member = leaf.value in self.domain if isinstance(leaf, Known) else kinds(leaf) != ("set",)
            if is_member or (isinstance(leaf, Member) and locate(self.domain, leaf).inside == build.TRUE):
                return self._arc(leaf, _NOTHING)
            return walks.expanded(sets.walk(leaf, distinct=False), lambda each: self._arc(each, _NOTHING))

        shape = opened(shape, lambda kind: True) if has_collections(kinds(shape)) else shape
        return walks.folded("+", walk_through(shape, arcs), lambda arc: step(arc.target, FALSE))

    def arcs(self, shape: Shape) -> Walk[_Arc]:
        """Of the value of the `def`."""

        def arcs(leaf: Shape) -> Walk[_Arc]:
            if leaf is FAILED or kinds(leaf) == ("set",):
                return walks.expanded(sets.walk(leaf, distinct=False), lambda each: self._arc(each, _ONE))
            if not arrays.is_closed(leaf):
                raise reachability.no_steps(self.definition, described(leaf))
            if isinstance(leaf, Entries):
                return walks.expanded(leaf.walk(), lambda pair: self._arc(pair.parts[0], as_number(pair.parts[1])))
            return walks.expanded(sets.walk(leaf), lambda each: self._arc(each, as_number(arrays.entry(leaf, each))))

        return walk_through(opened(shape, lambda kind: kind in ("set", "table")), arcs)


def _in_one_unit(costs: list[Num]) -> tuple[list[Term], Num]:
    """The costs as multiples of one unit, and a number whose denominator or formula is that of any sum of them."""
    try:
        terms, denominator = numbers.common_denominator(costs)
        return terms, Num(FALSE, denominator)
    except build.TooLarge:
        is_rational = all(numbers.formula_of(each).is_rational for each in costs)
        return list(map(numbers.inexact, costs)), Num(FALSE, 1, Formula((), None, is_rational))


def _places(domain: Domain) -> tuple[LookupTable, LookupTable] | tuple[None, None]:
    """The row and the column of each member of a grid, counted from 0."""
    if not domain.is_grid or (cells := cast(list[tuple[int, int]], list(domain))) != sorted(cells):
        return None, None
    top, left = cells[0][0], min(column for _, column in cells)
    return build.table("row", (row - top for row, _ in cells)), build.table("col", (col - left for _, col in cells))


class _Answer:
    """What one search finds out."""

    def __init__(self, graph: Graph, sources: Term, arcs: Walk[_Arc], measures: bool) -> None:
        self.domain = domain = graph.domain
        terms, self.unit = _in_one_unit([arc.cost for arc in walks.leaves(arcs)])
        costs = [checked(term, 0, math.inf) for term in terms]
        costs = costs if measures else [evaluation(Num(cost)) for cost in costs]
        in_order = iter(costs)
        steps = walks.folded("+", arcs, lambda arc: step(arc.target, next(in_order)))
        longest = max((cost.high for cost in costs), default=0) * domain.size
        is_float = any(cost.is_float for cost in costs)
        low, high = (-1.0, longest * 1.000001) if is_float else (-1, build.fitting(int(longest)))
        rows, columns = tables.derive(domain, "places", lambda: _places(domain))
        may_fail = sources.may_fail or steps.may_fail
        self.search = Distance(
            FALSE, sources, graph.local, steps, frozenset(), rows, columns, low=low, high=high, may_fail=may_fail
        )

    def _distance(self, code: Term, among: frozenset[int] | None) -> Term:
        return evolve(self.search, member=code, among=among, may_fail=self.search.may_fail or code.may_fail)

    def _distance_to(self, item: Shape) -> Term:
        """It means nothing for an item outside the type."""
        possible = [item.value] if isinstance(item, Known) else item.domain if isinstance(item, Member) else None
        among = None
        if possible is not None and (isinstance(possible, list) or possible.size <= _FEW_MEMBERS):
            among = frozenset(code for each in possible if (code := self.domain.code(each)) is not None)
        return self._distance(clamped(locate(self.domain, item).loose, 0, self.domain.size - 1), among)

    def _cost(self, distance: Term) -> Shape:
        return self.unit._replace(term=distance)

    def has(self, item: Shape) -> Term:
        if isinstance(item, Members):
            return walks.folded("or", self.members(), lambda each: sets.same(each, item))
        return apply("and", locate(self.domain, item).inside, apply(">=", self._distance_to(item), FALSE))

    def entry(self, item: Shape) -> Shape:
        inside = locate(self.domain, item).inside
        return self._cost(build.choose(inside, checked(self._distance_to(item), 0, math.inf), FAIL))

    def pairs(self) -> Walk[Parts]:
        def pair(code: Term) -> Walk[Parts]:
            distance = self._distance(code, None)
            found = Bind(build.local("distance", 0 * distance.low, distance.high), apply("max", distance, FALSE))
            leaf = walks.of(Parts((member(self.domain, code), self._cost(found.local))))
            return walks.given(apply(">=", distance, FALSE), walks.after([found], leaf))

        return walks.upto(self.domain.size, pair, "member")

    def members(self, distinct: bool = True) -> Walk[Shape]:
        def if_reached(code: Term) -> Walk[Shape]:
            return walks.given(apply(">=", self._distance(code, None), FALSE), walks.of(member(self.domain, code)))

        return walks.upto(self.domain.size, if_reached, "member")


def searched(function: str, graph: Graph, sources: Term, arcs: Walk[_Arc]) -> Shape:
    """The value of `reachable` or of `distances`. It is a mistake if any step on the way is."""
    if not graph.domain.size:
        count = rewrite(sources, lambda each: build.TRUE if isinstance(each, Step) else each)
        nothing = Known(EMPTY if function == "reachable" else Table(EMPTY, [], selective=True))
        return requiring(build.choose(apply(">", count, FALSE), FAIL, FALSE), nothing)
    answer = _Answer(graph, sources, arcs, measures=function == "distances")
    members = Members(answer.members, answer.has)
    result = members if function == "reachable" else Entries(answer.pairs, None, True, members, answer.entry)
    return requiring(answer.search, result)
