"""A rule as a nest of loops: the form that the passes rearrange and the generator writes out.

Each step runs inside the loops before it. Instances come out in the order of their move numbers.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from attrs import evolve

from prodsys.ir import build
from prodsys.ir.effects import changed, loops, terms_of, walk, with_terms
from prodsys.ir.model import Bind, Branch, Effect, Parameter, Rule, Symmetry
from prodsys.ir.rewriting import conjuncts
from prodsys.ir.tabulation import mixed_radix
from prodsys.ir.terms import Local, Term, Variable, may_differ, most_rounds
from prodsys.ir.values import Range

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


class Nest(NamedTuple):
    name: str
    steps: tuple[Step, ...]
    kind: str  # a rule's kind, or "symmetry"
    effects: tuple[Effect, ...]
    move: Term
    cost: Term
    rank: Term
    disjoint: frozenset[Variable] = frozenset()  # variables that are known to get at most one code for each cell
    ends_at_first: bool = False  # once an instance has given a child, the function returns

    @property
    def capacity(self) -> int:
        """The most records that one state can give."""
        instances = prod(step.most for step in self.steps if isinstance(step, Loop | Bits))
        return instances * max(1, most_branches(self.effects))

    @property
    def terms(self) -> list[Term]:
        return [*terms_of((*self.steps, *self.effects)), self.cost, self.rank]

    def with_terms(self, change: Callable[[Term], Term]) -> "Nest":
        """The nest with `change` applied to each of its `terms`."""
        steps, effects = tuple(changed(step, change) for step in self.steps), with_terms(self.effects, change)
        return self._replace(steps=steps, effects=effects, cost=change(self.cost), rank=change(self.rank))


def of_rule(rule: Rule) -> Nest:
    """A loop for each parameter. If there are too many, the first few are the digits of one loop's counter."""
    if len(rule.parameters) <= MOST_LOOPS:
        return in_order(rule, rule.parameters)
    outer, inner = rule.parameters[: 1 - MOST_LOOPS], rule.parameters[1 - MOST_LOOPS :]
    stride = prod(each.codes for each in outer)
    shared = Parameter(build.local("instance", 0, stride - 1), stride, Range(0, stride - 1))
    nest = in_order(evolve(rule, parameters=(shared, *inner)), (shared, *inner))
    digits = []
    for each in outer:
        stride //= each.codes
        leading = build.apply("//", shared.local, build.const(stride))
        digits.append(Bind(each.local, build.apply("%", leading, build.const(each.codes))))
    return nest._replace(steps=(nest.steps[0], *digits, *nest.steps[1:]))


def of_automatic(rules: Sequence[Rule]) -> list[Nest]:
    """Only the first instance that applies is wanted. Where ranks may differ, it takes all of them to tell which."""
    nests = list(map(of_rule, rules))
    ends_at_first = not are_ranked(nests)
    return [nest._replace(ends_at_first=ends_at_first) for nest, rule in zip(nests, rules, strict=True) if rule.size]


def _tests(rule: Rule) -> list[Step]:
    steps: list[Step] = []
    for step in rule.steps:
        steps += [step] if isinstance(step, Bind) else map(Require, conjuncts(step.term))
    return steps


def move_of(rule: Rule) -> Term:
    """The number of an instance, as a term over the parameters."""
    number = mixed_radix((each.local for each in rule.parameters), (each.codes for each in rule.parameters))
    return build.apply("+", number, build.const(rule.first_move))


def in_order(rule: Rule, order: Sequence[Parameter]) -> Nest:
    """The rule with its loops nested in this order. Only the order written keeps the moves in order."""
    steps = (*(_loop(each.local, each.codes) for each in order), *_tests(rule))
    return Nest(rule.name, steps, rule.kind, rule.effects, move_of(rule), rule.cost, rule.rank)


def are_ranked(nests: Sequence[Nest]) -> bool:
    return may_differ(nest.rank for nest in nests)


def of_symmetry(symmetry: Symmetry, number: int) -> Nest:
    return Nest("symmetry", (), "symmetry", symmetry.effects, build.const(number), build.FALSE, build.FALSE)


def _loop(local: Local, codes: int) -> Step:
    return Bind(local, build.FALSE) if codes <= 1 else Loop(local, build.FALSE, build.const(codes - 1), codes)


def most_branches(effects: tuple[Effect, ...]) -> int:
    branches = (loops(around) for effect, around in walk(effects) if isinstance(effect, Branch))
    return sum(prod(most_rounds(loop.first, loop.last) for loop in its_loops) for its_loops in branches)
