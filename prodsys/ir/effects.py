"""Walking the steps and effects of a rule: to list them, to rewrite them, or to run them on an analysis's values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar, cast

from prodsys.ir import build
from prodsys.ir.model import Assign, Bind, Branch, Condition, Each, Effect, When
from prodsys.ir.rewriting import conjuncts, loop_facts
from prodsys.ir.terms import Apply, Const, Local, Term
from prodsys.ir.walk import fields_with_parts, parts

Item = TypeVar("Item", bound=tuple[Any, ...])  # a step or an effect
V = TypeVar("V")
Context = TypeVar("Context")

Block = When | Each | Branch  # an effect that has others inside it
Head = Bind | When | Each  # what decides whether the effects under it happen, and with which locals
Around = tuple[Block, ...]  # the outermost first
Heads = tuple[Head, ...]  # likewise


def walk(items: Iterable[Item], around: Around = ()) -> Iterator[tuple[Item, Around]]:
    """Every step or effect, at any depth and in the order written, with the blocks around it."""
    for item in items:
        yield item, around
        if isinstance(item, Block):
            yield from walk(cast(Iterable[Item], item.effects), (*around, item))


def follow(
    effects: Iterable[Any], enter: Callable[[Head, Context], Iterable[Context]], context: Context
) -> Iterator[tuple[Any, Context]]:
    """Go through effects as a run would, and give each assignment and branch with the context that it is reached in.

    `enter` gives a context for each time that the inside of a block is to be gone through. For a binding it gives
    just one, which holds for the effects that follow.
    """
    for effect in effects:
        if isinstance(effect, Bind):
            (context,) = enter(effect, context)
        elif isinstance(effect, When | Each):
            for inside in enter(effect, context):
                yield from follow(effect.effects, enter, inside)
        else:
            yield effect, context


def somewhere(heads: Sequence[Head], condition: Term) -> Term:
    """Whether a condition holds at least once under these heads, of which the outermost is first."""
    for head in reversed(heads):
        match head:
            case Bind(local, value):
                condition = build.bind(local, value, condition)
            case When(guard):
                condition = build.connect("and", (guard, condition))
            case Each(local, first, last):
                condition = build.fold("or", local, first, last, condition, build.FALSE)
    return condition


def loops(around: Around) -> tuple[Each, ...]:
    return tuple(block for block in around if isinstance(block, Each))


def is_one_to_one(position: Term, counter: Local) -> bool:
    """Whether a position is plainly another in each round of a loop."""
    match position:
        case Apply("+", (inner, Const())):
            return is_one_to_one(inner, counter)
    return position is counter


def facts_inside(around: Around) -> list[Term]:
    """What holds wherever the effects inside these blocks happen."""
    facts: list[Term] = []
    for block in around:
        if isinstance(block, When):
            facts += conjuncts(block.condition)
        elif isinstance(block, Each):
            facts += loop_facts(block.local, block.first, block.last)
    return facts


def assignments(effects: Iterable[Effect]) -> list[tuple[Assign, tuple[Each, ...]]]:
    """Each assignment, with the loops around it."""
    return [(effect, loops(around)) for effect, around in walk(effects) if isinstance(effect, Assign)]


def terms_of(items: Iterable[Item]) -> list[Term]:
    """The terms that steps or effects evaluate."""
    return [term for item, _ in walk(items) for term in parts(item)]


def changed(item: Item, change: Callable[[Term], Term]) -> Item:
    """The step or effect with `change` applied to the terms that it evaluates itself."""
    return cast(Item, cast(Any, item)._replace(**fields_with_parts(item, map(change, parts(item)))))


def rewrite_effects(
    effects: Iterable[Effect], change: Callable[[Effect, Around], list[Effect]], around: Around = ()
) -> tuple[Effect, ...]:
    """Put what `change` gives in the place of each effect, and then do the same inside the resulting blocks."""
    return tuple(
        new._replace(effects=rewrite_effects(new.effects, change, (*around, new))) if isinstance(new, Block) else new
        for effect in effects
        for new in change(effect, around)
    )


def with_terms(effects: Iterable[Effect], change: Callable[[Term], Term]) -> tuple[Effect, ...]:
    """The effects with `change` applied to all their terms."""
    return rewrite_effects(effects, lambda effect, _: [changed(effect, change)])


class Path(NamedTuple, Generic[V]):
    """The way to a place in a rule: the values of the locals there, and of the conditions that lead there."""

    scope: Mapping[Local, V]
    guards: tuple[V, ...] = ()


class Walker(ABC, Generic[V]):
    """Runs bindings, loops and effects on values of the type `V`. An analysis says only what a term's value is."""

    @abstractmethod
    def value(self, term: Term, scope: Mapping[Local, V]) -> V: ...

    @abstractmethod
    def is_false(self, value: V) -> bool:
        """Whether a condition is sure to be false."""

    @abstractmethod
    def counts(self, first: Term, last: Term, scope: Mapping[Local, V]) -> Iterable[tuple[V, V]]:
        """Each value that a loop's counter may take, with the condition under which it does."""

    def bind(self, local: Local, term: Term, scope: Mapping[Local, V]) -> Mapping[Local, V]:
        return {**scope, local: self.value(term, scope)}

    def passing(self, steps: Sequence[Bind | Condition], scope: Mapping[Local, V]) -> Path[V] | None:
        """The path through the steps of a rule, unless one of them is sure to be false."""
        guards: list[V] = []
        for step in steps:
            if isinstance(step, Bind):
                scope = self.bind(step.local, step.value, scope)
            elif self.is_false(holds := self.value(step.term, scope)):
                return None
            else:
                guards.append(holds)
        return Path(scope, tuple(guards))

    def reached(self, effects: Iterable[Effect], path: Path[V]) -> Iterator[tuple[Assign | Branch, Path[V]]]:
        """Each assignment and branch that may be reached, once for each round of the loops around it."""
        return follow(effects, self._enter, path)

    def _enter(self, head: Head, path: Path[V]) -> Iterator[Path[V]]:
        scope, guards = path
        match head:
            case Bind(local, value):
                yield Path(self.bind(local, value, scope), guards)
            case When(condition):
                if not self.is_false(holds := self.value(condition, scope)):
                    yield Path(scope, (*guards, holds))
            case Each(local, first, last):
                for count, happens in self.counts(first, last, scope):
                    if not self.is_false(happens):
                        yield Path({**scope, local: count}, (*guards, happens))
