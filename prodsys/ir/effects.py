"""Walking the steps and effects of a rule: to list them, to rewrite them, or to run them on an analysis's values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar, cast

from prodsys.ir.model import Assign, Bind, Branch, Condition, Each, Effect, When
from prodsys.ir.rewriting import conjuncts, loop_facts
from prodsys.ir.terms import Apply, Const, Local, Term
from prodsys.ir.walk import fields_with_parts, parts

Item = TypeVar("Item", bound=tuple[Any, ...])  # a step or an effect
V = TypeVar("V")

Block = When | Each | Branch  # an effect that has others inside it
Around = tuple[Block, ...]  # the outermost first


def walk(items: Iterable[Item], around: Around = ()) -> Iterator[tuple[Item, Around]]:
    """Every step or effect, at any depth and in the order written, with the blocks around it."""
    for item in items:
        yield item, around
        if isinstance(item, Block):
            yield from walk(cast(Iterable[Item], item.effects), (*around, item))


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
    """With `change` applied to the terms that a step or effect evaluates itself."""
    return cast(Item, cast(Any, item)._replace(**fields_with_parts(item, map(change, parts(item)))))


def rewrite_effects(
    effects: Iterable[Effect], change: Callable[[Effect, Around], Effect | None], around: Around = ()
) -> tuple[Effect, ...]:
    """Apply `change` to each effect, and then to those inside the result. None drops the effect."""
    result: list[Effect] = []
    for effect in effects:
        new = change(effect, around)
        if isinstance(new, Block):
            new = new._replace(effects=rewrite_effects(new.effects, change, (*around, new)))
        if new is not None:
            result.append(new)
    return tuple(result)


def with_terms(effects: Iterable[Effect], change: Callable[[Term], Term]) -> tuple[Effect, ...]:
    """With `change` applied to all their terms."""
    return rewrite_effects(effects, lambda effect, _: changed(effect, change))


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
        scope, guards = path
        if guards and self.is_false(guards[-1]):
            return
        for effect in effects:
            match effect:
                case Bind(local, value):
                    scope = self.bind(local, value, scope)
                case When(condition, inside):
                    yield from self.reached(inside, Path(scope, (*guards, self.value(condition, scope))))
                case Each(local, first, last, inside):
                    for count, happens in self.counts(first, last, scope):
                        yield from self.reached(inside, Path({**scope, local: count}, (*guards, happens)))
                case _:
                    yield effect, Path(scope, guards)
