"""Lists that are made by a loop. Their members are found by running it, and are never put anywhere."""

from collections.abc import Callable, Mapping
from functools import partial

from prodsys.ir import build
from prodsys.ir.build import FALSE, apply, const
from prodsys.ir.model import Bind
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Const, Term
from prodsys.language.lowering import hulls, scalars, sets, walks
from prodsys.language.lowering.items import with_items
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import (
    Bound,
    Choice,
    Items,
    Numbered,
    Shape,
    bound,
    clamped,
    holding,
    kinds,
    named,
    tuple_of,
)
from prodsys.language.lowering.walks import Leaf, Level, Over, Walk


def computed(members: Callable[[], Walk[Shape]]) -> Shape:
    """The list of the leaves of a walk, which have been held."""
    binds: list[Bind] = []
    walk = members()
    items = _Computed(named("length", _count(walk), binds), members)
    return sets.evaluated(walk, bound(binds, items))


class _Computed(Items):
    def __init__(self, length: Term, members: Callable[[], Walk[Shape]]) -> None:
        super().__init__(length)
        self._members = members

    def walk(self, name: str = "i") -> Walk[Shape]:
        return self._members()

    def numbered(self, name: str = "i") -> Walk[Numbered]:
        return _numbered(self._members(), self._members(), const(0), {})

    def _at(self, offset: Term) -> Shape:
        def is_there(each: Numbered) -> Walk[Shape]:
            return walks.given(apply("==", each.offset, offset), walks.of(each.member))

        return _in_round(self._members(), offset) or only_leaf(lambda: walks.expanded(self.numbered(), is_there))


def _in_round(walk: Walk[Shape], offset: Term) -> Shape | None:
    """The leaf at an offset, if the walk is one loop that meets one leaf in each round."""
    binds: list[Bind] = []
    loops = 0
    while len(walk) == 1 and isinstance(level := walk[0], Level):
        if isinstance(step := level.step, Over):
            counter = clamped(apply("+", step.first, offset), int(step.local.low), int(step.local.high))
            step, loops = Bind(step.local, counter), loops + 1
        if not isinstance(step, Bind):
            return None
        binds.append(step)
        walk = level.inner
    return bound(binds, walk[0].value) if loops == len(walk) == 1 and isinstance(walk[0], Leaf) else None


def rounds(first: Term, last: Term) -> Term:
    return apply("max", apply("+", apply("-", last, first), const(1)), const(0))


def _count(walk: Walk[Shape]) -> Term:
    """How many leaves a walk meets. A loop is only run if its rounds may differ."""
    counts: list[Term] = []
    for each in walk:
        if isinstance(each, Leaf):
            counts.append(const(1))
            continue
        inner, step = _count(each.inner), each.step
        if isinstance(step, Bind):
            counts.append(inner if isinstance(inner, Const) else build.bind(step.local, step.value, inner))
        elif not isinstance(step, Over):
            counts.append(build.choose(step, inner, FALSE))
        elif isinstance(inner, Const):
            counts.append(apply("*", rounds(step.first, step.last), inner))
        else:
            counts.append(build.fold("+", step.local, step.first, step.last, inner, FALSE))
    return walks.folded("+", walks.of(*counts), lambda term: term)


def _numbered(walk: Walk[Shape], copies: Walk[Shape], start: Term, renamed: Mapping[Term, Term]) -> Walk[Numbered]:
    """Each leaf with the number of those before it. They are counted in `copies`, a second such walk."""
    result: list[Level[Numbered] | Leaf[Numbered]] = []
    for number, (each, copy) in enumerate(zip(walk, copies, strict=True)):
        offset = apply("+", start, substitute(_count(copies[:number]), renamed))
        if isinstance(each, Leaf):
            result.append(Leaf(Numbered(offset, each.value)))
            continue
        assert isinstance(copy, Level)
        inside, binds = renamed, list[Bind]()
        if isinstance(each.step, Over | Bind) and isinstance(copy.step, Over | Bind):
            inside = {**renamed, copy.step.local: each.step.local}
        if isinstance(each.step, Over) and isinstance(copy.step, Over):
            earlier = Level(copy.step._replace(last=apply("-", each.step.local, const(1))), copy.inner)
            offset = named("offset", apply("+", offset, substitute(_count([earlier]), renamed)), binds)
        result.append(Level(each.step, walks.after(binds, _numbered(each.inner, copy.inner, offset, inside))))
    return result


def has_items(shape: Shape) -> bool:
    match shape:
        case Bound(_, inner):
            return has_items(inner)
        case Choice(_, yes, no):
            return has_items(yes) or has_items(no)
    return isinstance(shape, Items)


def only_leaf(members: Callable[[], Walk[Shape]]) -> Shape:
    """The one leaf that a walk meets."""

    def mapped(operation: Callable[[Shape], Shape]) -> Shape:
        return only_leaf(lambda: walks.expanded(members(), lambda leaf: walks.of(operation(leaf))))

    walk = members()
    leaves = list(walks.leaves(walk))
    found = {kind for leaf in leaves for kind in kinds(leaf)}
    if found <= {"number"}:
        return scalars.extreme("max", lambda: walk)
    if any(map(has_items, leaves)):
        length = mapped(lambda leaf: with_items(leaf, lambda items, binds: Num(items.length)))
        return holding([length], lambda size: _Picked(scalars.as_integer(size), mapped, found == {"string"}))
    if len(found) == 1 and isinstance(size := found.pop(), int):
        return tuple_of(mapped(partial(scalars.part, "", position)) for position in range(size))
    return scalars.picked("max", walk, hulls.hull(leaves))


class _Picked(Items):
    """The one list that a walk meets. `mapped` gives what an operation makes of it."""

    def __init__(self, length: Term, mapped: Callable[[Callable[[Shape], Shape]], Shape], is_text: bool) -> None:
        super().__init__(length, is_text)
        self._mapped = mapped

    def _at(self, offset: Term) -> Shape:
        return self._mapped(lambda leaf: with_items(leaf, lambda items, binds: items.at(offset)))
