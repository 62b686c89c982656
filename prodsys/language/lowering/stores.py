"""Writing lists into the state.

A store leaves alone the members that stay where they are, so a push or a pop writes two cells however long the list.
That is only right if no other effect of the move writes to the same list. So each store is lowered twice, as a `Store`,
and `resolved` chooses between the two once it has all the effects of a rule.
"""

from collections.abc import Callable, Collection
from itertools import combinations
from typing import NamedTuple, cast

from prodsys.errors import Span
from prodsys.ir import build
from prodsys.ir.build import FAIL, FALSE, TRUE, apply, checked, connect, const
from prodsys.ir.effects import Around, is_one_to_one, loops, rewrite_effects, walk
from prodsys.ir.model import Assign, Bind, Branch, Each, Effect, When
from prodsys.ir.terms import Term, Variable
from prodsys.ir.walk import free_locals
from prodsys.language import cells
from prodsys.language.faults import Misuse, titled
from prodsys.language.lowering import walks
from prodsys.language.lowering.codes import opened
from prodsys.language.lowering.items import Joined, Reversed, Sliced, as_items, is_sequence
from prodsys.language.lowering.shapes import (
    FAILED,
    Choice,
    Items,
    Known,
    Numbered,
    Shape,
    clamped,
    described,
    held,
    kinds,
    named,
    require,
)
from prodsys.language.lowering.stored import Stored
from prodsys.language.lowering.walks import Walk

MISTAKE: Effect = Bind(build.local("checked", 0, 0), FAIL)
_MOST_COMPARED = 8  # stores into one variable whose positions are compared in pairs


class Store(NamedTuple):
    """Stands among a rule's effects until they are `resolved`."""

    variable: Variable
    position: Term
    alone: tuple[Effect, ...]  # if nothing else writes to this list
    shared: tuple[Effect, ...]  # writes every member, so that a clash is noticed


class _Writer:
    """Makes the effects of one store. `encode` gives the code of a member."""

    def __init__(self, target: Stored, encode: Callable[[Shape], Term], span: Span, is_alone: bool) -> None:
        self.target, self.encode, self.span, self.is_alone = target, encode, span, is_alone

    def whole(self, shape: Shape) -> Walk[Effect]:
        binds: list[Bind] = []
        effects: Walk[Effect]
        match shape := held("list", opened(shape, is_sequence), binds):
            case Choice(condition, yes, no):
                effects = [
                    *walks.given(condition, self.whole(yes)),
                    *walks.given(apply("not", condition), self.whole(no)),
                ]
            case _ if not any(map(is_sequence, kinds(shape))):
                effects = walks.of(MISTAKE)
            case Stored() if shape.type == self.target.type:
                effects = self._copy(shape)
            case _:
                effects = self._list(as_items(shape, binds), binds)
        return walks.after(binds, effects)

    def _length(self, length: Term) -> Walk[Effect]:
        return walks.of(Assign(self.target.variable, self.target.held_position, length, self.span, self.is_alone))

    def member(self, offset: Term, code: Term) -> Walk[Effect]:
        if offset.low >= self.target.most or offset.high < 0:
            return []  # the list would be too long, which is a mistake already
        cell = self.target.cell(clamped(offset, 0, self.target.most - 1))
        return walks.of(Assign(self.target.members, cell, code, self.span, self.is_alone))

    def _copy(self, source: Stored) -> Walk[Effect]:
        """Cell by cell, which is what shows a `symmetry` to be a permutation."""
        members = walks.upto(source.most, lambda offset: self.member(offset, source.code(offset)), "offset")
        return [*self._length(source.length), *(members if source.most else [])]

    def _list(self, items: Items, binds: list[Bind]) -> Walk[Effect]:
        target = self.target
        length = named("length", checked(items.length, 0, target.most), binds)
        effects = [*self._length(length), *self._members(items, const(0))]
        if length.low >= target.most or any(map(self._is_target, _pieces(items))):  # then it cannot have shrunk
            return effects
        nothing, last = const(target.type.items.size), apply("-", target.length, const(1))
        return [*effects, *walks.over(length, last, lambda offset: self.member(offset, nothing), "offset")]

    def _members(self, items: Items, start: Term) -> Walk[Effect]:
        if isinstance(items, Joined):
            middle = apply("+", start, items.left.length)
            return [*self._members(items.left, start), *self._members(items.right, middle)]
        if not items.most or (self.is_alone and start == const(0) and self._is_in_place(items)):
            return []
        if code := self._codes(items):
            last = apply("-", items.length, const(1))
            return walks.over(const(0), last, lambda at: self.member(apply("+", start, at), code(at)), "offset")

        def write(each: Numbered) -> Walk[Effect]:
            return self.member(apply("+", start, each.offset), self.encode(each.member))

        return walks.expanded(items.numbered("offset"), write)

    def _is_in_place(self, items: Items) -> bool:
        """Whether a list is the one that is being replaced, or a part from its start."""
        if isinstance(items, Sliced):
            return items.start == const(0) and self._is_in_place(items.whole)
        return self._is_target(items)

    def _is_target(self, items: Items) -> bool:
        if not isinstance(items, Stored) or items.in_goal:
            return False
        return items.variable is self.target.variable and items.position == self.target.position

    def _codes(self, items: Items) -> Callable[[Term], Term] | None:
        """The code at each offset, for a part of a stored list whose codes can be copied as they are."""
        if isinstance(items, Stored) and items.type.items == self.target.type.items:
            return lambda offset: items.code(clamped(offset, 0, items.most - 1))
        if isinstance(items, Sliced | Reversed) and (code := self._codes(items.whole)):
            return lambda offset: code(items.in_whole(offset))
        return None


def _pieces(items: Items) -> list[Items]:
    return [*_pieces(items.left), *_pieces(items.right)] if isinstance(items, Joined) else [items]


def _store(
    variable: Variable,
    position: Term,
    encode: Callable[[Shape], Term],
    span: Span,
    write: Callable[[_Writer], Walk[Effect]],
) -> Walk[Effect]:
    def effects(is_alone: bool) -> tuple[Effect, ...]:
        binds: list[Bind] = []
        writes = write(_Writer(Stored(variable, position, False, binds), encode, span, is_alone))
        return walks.effects(walks.after(binds, writes))

    if position is FAIL or not variable.size:
        return walks.of(MISTAKE)
    return walks.of(cast(Effect, Store(variable, position, effects(True), effects(False))))


def whole(
    variable: Variable, position: Term, value: Shape, encode: Callable[[Shape], Term], span: Span
) -> Walk[Effect]:
    """`s := value`."""
    if isinstance(value, Known):
        cells.codes_at(variable, 0, value.value)
    elif value is not FAILED and not any(map(is_sequence, kinds(value))):
        message = f"expected a member of {titled(variable.type)}, the type of `{variable.name}`"
        raise Misuse(f"{message}, but found {described(value)}", "write `[x]` for a list of one member")
    return _store(variable, position, encode, span, lambda writer: writer.whole(value))


def one_member(variable: Variable, position: Term, offset: Term, code: Term, span: Span) -> Walk[Effect]:
    """`s[offset + 1] := code`."""

    def write(writer: _Writer) -> Walk[Effect]:
        binds: list[Bind] = []
        inside = named("offset", checked(offset, 0, writer.target.most - 1), binds)
        require(build.choose(apply("<", inside, writer.target.length), FALSE, FAIL), binds)
        return walks.after(binds, writer.member(inside, code))

    return _store(variable, position, lambda shape: code, span, write)


def resolved(effects: tuple[Effect, ...], facts: Collection[Term] = ()) -> tuple[Effect, ...]:
    """The effects of one rule with each `Store` replaced. `facts` are the rule's preconditions."""
    sites: dict[Variable, list[tuple[Store, Around]]] = {}
    inner = set[Term]()
    for effect, around in walk(effects):
        if isinstance(effect, Bind | Each):
            inner.add(effect.local)
        elif isinstance(store := cast(object, effect), Store):
            sites.setdefault(store.variable, []).append((store, around))

    def is_usable(term: Term) -> bool:
        """Whether a term can be evaluated anywhere among the effects."""
        return not term.may_fail and inner.isdisjoint(free_locals(term))

    meetings = {variable: _meeting(own, is_usable, facts) for variable, own in sites.items()}
    return rewrite_effects(effects, lambda effect, _: _chosen(effect, meetings)) if sites else effects


def _meeting(sites: list[tuple[Store, Around]], is_usable: Callable[[Term], bool], facts: Collection[Term]) -> Term:
    """A condition that holds wherever two stores write to one list of one new state."""
    children: dict[int, list[tuple[Store, Around]]] = {}
    for store, around in sites:
        start = max((number + 1 for number, block in enumerate(around) if isinstance(block, Branch)), default=0)
        children.setdefault(id(around[start - 1]) if start else 0, []).append((store, around[start:]))
    conditions = []
    for own in children.values():
        repeated = ((store.position, loops(around)) for store, around in own if loops(around))
        if any(len(each) > 1 or not is_one_to_one(position, each[0].local) for position, each in repeated):
            return TRUE
        if len({store.position.low for store, _ in own if store.position.low == store.position.high}) == len(own):
            continue
        if len(own) > _MOST_COMPARED:
            return TRUE
        for (first, ours), (second, theirs) in combinations(own, 2):
            a, b = first.position, second.position
            guards = [block.condition for block in (*ours, *theirs) if isinstance(block, When)]
            if apply("!=", a, b) not in facts and apply("!=", b, a) not in facts:
                conditions.append(connect("and", filter(is_usable, [apply("==", a, b), *guards])))
    return connect("or", conditions)


def _chosen(effect: Effect | Store, meetings: dict[Variable, Term]) -> list[Effect]:
    if not isinstance(effect, Store):
        return [effect]
    if (meeting := meetings[effect.variable]) in (TRUE, FALSE):
        return list(effect.shared if meeting == TRUE else effect.alone)
    return [When(meeting, effect.shared), When(apply("not", meeting), effect.alone)]
