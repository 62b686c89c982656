"""Loops whose bodies have yet to be combined: the one form behind quantifiers, sets and looping effects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from prodsys.ir import build
from prodsys.ir.build import FALSE, TRUE, apply, const
from prodsys.ir.model import Bind, Each, Effect, When
from prodsys.ir.terms import Local, Term

T = TypeVar("T")
U = TypeVar("U")
Held = TypeVar("Held", covariant=True)


class Over(NamedTuple):
    local: Local
    first: Term
    last: Term


class Leaf(Generic[Held]):
    def __init__(self, value: Held) -> None:
        self.value = value


class Level(Generic[Held]):
    """`inner` for each value of a counter, with a local named, or if a condition holds."""

    def __init__(self, step: Over | Bind | Term, inner: Walk[Held]) -> None:
        self.step, self.inner = step, inner


Walk: TypeAlias = Sequence[Level[T] | Leaf[T]]
Place = tuple[int | Local, ...]  # the way to a leaf: which sibling, and which counter, at each level


def of(*values: T) -> Walk[T]:
    return [Leaf(value) for value in values]


def over(first: Term, last: Term, inner: Callable[[Local], Walk[T]], name: str = "i") -> Walk[T]:
    counter = build.local(name, first.low, last.high)
    return [Level(Over(counter, first, last), inner(counter))]


def upto(size: int, inner: Callable[[Local], Walk[T]], name: str = "i") -> Walk[T]:
    return over(const(0), const(size - 1), inner, name)


def given(condition: Term, inner: Walk[T]) -> Walk[T]:
    return inner if condition == TRUE else [Level(condition, inner)]


def after(binds: Sequence[Bind], inner: Walk[T]) -> Walk[T]:
    for bind in reversed(binds):
        inner = [Level(bind, inner)]
    return inner


def expanded(walk: Walk[T], grow: Callable[[T], Walk[U]]) -> Walk[U]:
    """`walk` with each leaf replaced by a walk."""
    return placed(walk, lambda leaf, place: grow(leaf))


def placed(walk: Walk[T], grow: Callable[[T, Place], Walk[U]], place: Place = ()) -> Walk[U]:
    result: list[Level[U] | Leaf[U]] = []
    for number, each in enumerate(walk):
        if isinstance(each, Level):
            counter = (each.step.local,) if isinstance(each.step, Over) else ()
            result.append(Level(each.step, placed(each.inner, grow, (*place, number, *counter))))
        else:
            result += grow(each.value, (*place, number))
    return result


def earlier(first: Place, second: Place) -> Term:
    """Whether one leaf is met before another, in two copies of one walk."""
    for depth, (a, b) in enumerate(zip(first, second, strict=False)):
        if isinstance(a, Local) and isinstance(b, Local):
            later = earlier(first[depth + 1 :], second[depth + 1 :])
            return apply("or", apply("<", a, b), apply("and", apply("==", a, b), later))
        if isinstance(a, int) and isinstance(b, int) and a != b:
            return const(a < b)
    return FALSE


def leaves(walk: Walk[T]) -> Iterator[T]:
    for each in walk:
        yield from leaves(each.inner) if isinstance(each, Level) else [each.value]


def folded(name: str, walk: Walk[T], term: Callable[[T], Term], neutral: Term | None = None) -> Term:
    """Combine the terms of the leaves, in order, by `and`, `or`, `+`, `min` or `max`."""
    neutral = neutral or (TRUE if name == "and" else FALSE)
    terms = []
    for each in walk:
        if not isinstance(each, Level):
            terms.append(term(each.value))
            continue
        body, step = folded(name, each.inner, term, neutral), each.step
        if isinstance(step, Over):
            terms.append(build.fold(name, step.local, step.first, step.last, body, neutral))
        elif isinstance(step, Bind):
            terms.append(build.bind(step.local, step.value, body))
        elif name == "and":
            terms.append(apply("or", apply("not", step), body))
        else:
            terms.append(apply("and", step, body) if name == "or" else build.choose(step, body, neutral))
    return build.connect(name, terms) if name in ("and", "or") else balanced(partial(apply, name), terms or [neutral])


def balanced(combine: Callable[[T, T], T], items: Sequence[T]) -> T:
    """Like `reduce`, but by halves, so that the result is nested less deeply."""
    half = len(items) // 2
    return combine(balanced(combine, items[:half]), balanced(combine, items[half:])) if half else items[0]


def effects(walk: Walk[Effect]) -> tuple[Effect, ...]:
    result: list[Effect] = []
    for each in walk:
        if not isinstance(each, Level):
            result.append(each.value)
        elif isinstance(each.step, Over):
            result.append(Each(*each.step, effects(each.inner)))
        elif isinstance(each.step, Bind):
            result += [each.step, *effects(each.inner)]
        elif each.step != FALSE:
            result.append(When(each.step, effects(each.inner)))
    return tuple(result)
