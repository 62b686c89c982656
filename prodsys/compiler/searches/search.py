"""Taking each `Distance` out of its term. Equal searches become one, and the passes see only the questions to them."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from attrs import evolve, field, frozen

from prodsys.compiler.bits import Bitwise
from prodsys.ir import build
from prodsys.ir.model import Bind, Each, When
from prodsys.ir.rewriting import rewrite
from prodsys.ir.searches import Distance, Step
from prodsys.ir.terms import Apply, Const, Fold, Let, Local, Term, range_size
from prodsys.ir.walk import free_locals, skeleton, subterms, uses

Steps = tuple[Any, ...]  # like the effects of a rule, with a `Step` in the place of each assignment


def steps_of(count: Term) -> Steps:
    """The steps that a term counts."""
    match count if any(isinstance(each, Step) for each in subterms(count)) else None:
        case Step() as step:
            return (step,)
        case Apply("+", (left, right)):
            return steps_of(left) + steps_of(right)
        case Apply("if", (condition, yes, no)):
            branches = (condition, steps_of(yes)), (build.apply("not", condition), steps_of(no))
            return tuple(When(test, inside) for test, inside in branches if inside)
        case Let(local, value, body):
            return (Bind(local, value), *steps_of(body))
        case Fold("+", counter, first, last, body, Const()):
            return (Each(counter, first, last, steps_of(body)),)
        case None:
            return (Bind(build.local("checked", count.low, count.high), count),) if count.may_fail else ()
    raise NotImplementedError(f"steps inside a term of the kind {type(count).__name__}")


class Arc(NamedTuple):
    target: int
    cost: float
    guard: int  # the number of the condition under which it is open. Guard 0 always holds


class Guards(NamedTuple):
    """Conditions that differ only in constants: `condition`, for each number that `local` can be."""

    local: Local
    condition: Term


class Graph(NamedTuple):
    """The arcs that a search may take in any state. No guard can fail."""

    arcs: list[list[Arc]]  # for each node, those that leave it
    conditions: list[Term]  # of each guard
    families: list[Guards]  # the same conditions from guard 1 on, as a few terms


class Search:
    """All of a `Distance` but its member. A search has a greater `number` than those that it asks."""

    def __init__(self, term: Distance, parameters: list[Local], number: int) -> None:
        self.term, self.parameters, self.number = term, parameters, number
        self.node, self.size = term.local, range_size(term.local)
        self.sources, self.steps = steps_of(term.sources), steps_of(term.steps)
        self.measures = term.high > 0 or term.is_float
        self.graph: Graph | None = None
        self.shortened: dict[frozenset[int], Graph] = {}  # for each set of members that a function asks about

    @property
    def may_fail(self) -> bool:
        return self.term.sources.may_fail or (self.term.steps.may_fail and self.graph is None)


@frozen(cache_hash=True)
class Question(Bitwise):
    """The `distance` of a member, the `first` member that is reached or -1, or the `count` of those that are.

    The operands are the member, and then the arguments of the search. Like a word, it reads the state by itself.
    """

    search: Search = field(repr=False)
    among: frozenset[int] | None = field(repr=False)

    fails_only_in_parts = False


class Searches:
    """The searches of one model. `tabulate` gives the graph of one, if it can."""

    def __init__(self, tabulate: Callable[[Search], Graph | None] = lambda search: None) -> None:
        self._tabulate = tabulate
        self._known: dict[Hashable, Search] = {}

    def term(self, term: Term) -> Term:
        """The term with a `Question` in place of each `Distance`."""
        return rewrite(term, self._changed)

    def _changed(self, term: Term) -> Term:
        match term:
            case Distance():
                return self._question(term)
            case Let(local, Const(), body) if not uses(body, local):  # what is left of a search made for its mistakes
                return body
            case Fold():
                return _of_all_members(term) or term
        return term

    def _question(self, term: Distance) -> Term:
        whole = evolve(term, member=build.FALSE, among=None)
        arguments = free_locals(whole)
        key = skeleton(whole, arguments), *((repr(each.low), each.high) for each in arguments)
        if (search := self._known.get(key)) is None:
            search = self._known[key] = Search(whole, arguments, len(self._known))
            search.graph = self._tabulate(search)
        may_fail = search.may_fail or term.member.may_fail
        if term.among == frozenset() and not may_fail:
            return build.const(term.low)
        operands = (term.member, *arguments)
        return Question("distance", operands, search, term.among, low=term.low, high=term.high, may_fail=may_fail)


def _of_all_members(fold: Fold) -> Term | None:
    """The least of the members that are reached, or their number, as one question."""
    counter = fold.local
    match fold.body:
        case Apply("if", (condition, value, otherwise)) if otherwise == fold.initial and isinstance(otherwise, Const):
            pass
        case condition if fold.initial == build.FALSE:
            value = build.TRUE
        case _:
            return None
    match condition:
        case Apply(">=", (Question("distance", (asked, *arguments), search) as question, Const(0))) if asked is counter:
            is_over_all_nodes = fold.first == build.FALSE and fold.last == build.const(search.size - 1)
            if search.measures or counter in arguments or not is_over_all_nodes:
                return None
        case _:
            return None
    whole = evolve(question, operands=(build.FALSE, *arguments))
    if fold.operator == "+" and fold.initial == build.FALSE and isinstance(value, Const) and not value.is_float:
        return build.apply("*", evolve(whole, operator="count", low=0, high=search.size), value)
    offset = value.operands[1] if isinstance(value, Apply) and value.operator == "+" else build.FALSE
    if fold.operator != "min" or not isinstance(offset, Const) or value != build.apply("+", counter, offset):
        return None

    def least(first: Term) -> Term:
        found = build.apply("min", build.apply("+", build.apply("max", first, build.FALSE), offset), fold.initial)
        return build.choose(build.apply(">=", first, build.FALSE), found, fold.initial)

    return build.let("first", evolve(whole, operator="first", low=-1, high=search.size - 1), least)
