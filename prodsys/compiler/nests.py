"""A rule as a nest of loops: the form that the passes rearrange and the generator writes out.

Each step runs inside the loops before it. Instances come out in the order of their move numbers.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple, TypeVar, cast

from prodsys.compiler.rewriting import conjuncts, trips, within
from prodsys.ir import build
from prodsys.ir.model import Assign, Bind, Branch, Each, Effect, Rule, Symmetry, When
from prodsys.ir.terms import Const, Local, Term, Variable

MOST_LOOPS = 6  # Python nests only 20, and effects and quantifiers need theirs


class Loop(NamedTuple):
    """`local` runs from `first` to `last`, which is at most `most` values."""

    local: Local
    first: Term
    last: Term
    most: int


class Bits(NamedTuple):
    """`local` runs upward through the positions of the set bits of `mask`, of which there are at most `most`."""

    local: Local
    mask: Term
    most: int


class Require(NamedTuple):
    condition: Term


Step = Loop | Bits | Bind | Require
Item = TypeVar("Item", bound=Step | Effect)


class Nest(NamedTuple):
    name: str
    steps: tuple[Step, ...]
    kind: str  # a rule's kind, or "symmetry"
    effects: tuple[Effect, ...]
    move: Term
    cost: Term
    rank: Term
    disjoint: frozenset[Variable] = frozenset()  # variables that are known to get at most one code for each cell

    @property
    def capacity(self) -> int:
        """The most records that one state can give."""
        instances = prod(step.most for step in self.steps if isinstance(step, Loop | Bits))
        return instances * max(1, _branches(self.effects))


def of_rule(rule: Rule) -> Nest:
    steps: list[Step] = []
    outer = rule.parameters[: -MOST_LOOPS + 1] if len(rule.parameters) > MOST_LOOPS else ()
    number: Term = build.FALSE
    if outer:
        stride = prod(each.codes for each in outer)
        number = build.local("instance", 0, stride - 1)
        steps.append(_loop(number, stride))
        for each in outer:
            stride //= each.codes
            digits = build.apply("//", number, build.const(stride))
            steps.append(Bind(each.local, build.apply("%", digits, build.const(each.codes))))
    for each in rule.parameters[len(outer) :]:
        steps.append(_loop(each.local, each.codes))
        number = build.apply("+", build.apply("*", number, build.const(each.codes)), each.local)
    for step in rule.steps:
        steps += [step] if isinstance(step, Bind) else map(Require, conjuncts(step.term))
    move = build.apply("+", number, build.const(rule.first_move))
    return Nest(rule.name, tuple(steps), rule.kind, rule.effects, move, rule.cost, rule.rank)


def are_ranked(nests: Sequence[Nest]) -> bool:
    return len({nest.rank for nest in nests}) > 1 or not all(isinstance(nest.rank, Const) for nest in nests)


def of_symmetry(symmetry: Symmetry, number: int) -> Nest:
    return Nest("symmetry", (), "symmetry", symmetry.effects, build.const(number), build.FALSE, build.FALSE)


def _loop(local: Local, codes: int) -> Step:
    return Bind(local, build.FALSE) if codes == 1 else Loop(local, build.FALSE, build.const(codes - 1), codes)


def _branches(effects: tuple[Effect, ...]) -> int:
    total = 0
    for effect in effects:
        match effect:
            case Branch():
                total += 1
            case When(_, inner):
                total += _branches(inner)
            case Each(_, first, last, inner):
                total += trips(first, last) * _branches(inner)
    return total


def known_inside(effect: When | Each | Branch) -> tuple[Term, ...]:
    """What holds wherever the effects inside it happen."""
    match effect:
        case When(condition):
            return conjuncts(condition)
        case Each(local, first, last):
            return within(local, first, last)
    return ()


def has_branches(effects: tuple[Effect, ...]) -> bool:
    return _branches(effects) > 0


def assignments(effects: tuple[Effect, ...], loops: tuple[Each, ...] = ()) -> list[tuple[Assign, tuple[Each, ...]]]:
    """Each assignment, with the loops around it."""
    found: list[tuple[Assign, tuple[Each, ...]]] = []
    for effect in effects:
        if isinstance(effect, Assign):
            found.append((effect, loops))
        elif not isinstance(effect, Bind):
            found += assignments(effect.effects, (*loops, effect) if isinstance(effect, Each) else loops)
    return found


def _own_terms(item: Step | Effect) -> dict[str, Term]:
    """By field. A `local` is given a value, and not evaluated."""
    fields = zip(item._fields, item, strict=True)
    return {name: value for name, value in fields if isinstance(value, Term) and name != "local"}


def terms_of(items: tuple[Step | Effect, ...]) -> list[Term]:
    """The terms that steps or effects evaluate."""
    found: list[Term] = []
    for item in items:
        found += _own_terms(item).values()
        if isinstance(item, When | Each | Branch):
            found += terms_of(item.effects)
    return found


def changed(item: Item, change: Callable[[Term], Term]) -> Item:
    """With `change` applied to the terms that a step or effect evaluates itself."""
    new: dict[str, Any] = {name: change(term) for name, term in _own_terms(item).items()}
    return cast(Item, item._replace(**new))


def with_terms(effect: Effect, change: Callable[[Term], Term]) -> Effect:
    """Likewise, and to those of the effects inside it."""
    effect = changed(effect, change)
    if isinstance(effect, Bind | Assign):
        return effect
    return effect._replace(effects=tuple(with_terms(each, change) for each in effect.effects))
