"""The typed model: a checked production system over numbered finite cells.

A state is a tuple with one code for each cell. A move is the number of a rule instance: rules count as written,
and within a rule its arguments in type order, the last varying fastest. The instances of automatic rules are
numbered in the same way, after all the moves.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod
from operator import attrgetter
from typing import NamedTuple

from attrs import evolve, field, frozen

from prodsys.errors import Span
from prodsys.ir.terms import Local, Term, Variable
from prodsys.ir.values import Domain

Cells = tuple[int, ...]
Look = Callable[[int], int]  # gives the code of a cell that is read

MOST_FIRINGS = 1_000_000  # of automatic rules in a row. One more is a mistake


class WatchedCells:
    """Stands in for a state, to find out which of its cells are read."""

    def __init__(self, look: Look) -> None:
        self._look = look

    def __getitem__(self, cells: int | slice) -> int | list[int]:
        if isinstance(cells, slice):
            return [self._look(cell) for cell in range(cells.start, cells.stop)]
        return self._look(cells)


class Condition(NamedTuple):
    """One conjunct of a precondition, goal or invariant, or one `deadend`."""

    term: Term
    span: Span


class Bind(NamedTuple):
    """Names a value for the steps or effects that follow."""

    local: Local
    value: Term


class Assign(NamedTuple):
    """Both terms lie within the variable's bounds, or fail. Two different codes for one cell are a mistake."""

    variable: Variable
    position: Term
    code: Term
    span: Span
    is_alone: bool = False  # it is known that no other assignment of the move has the same cell


class When(NamedTuple):
    condition: Term
    effects: tuple[Effect, ...]


class Each(NamedTuple):
    local: Local
    first: Term
    last: Term
    effects: tuple[Effect, ...]


class Branch(NamedTuple):
    """Effects that make one new state: a `split`, an `outcome`, or one map of a `symmetry`."""

    effects: tuple[Effect, ...]


Effect = Bind | Assign | When | Each | Branch


class Parameter(NamedTuple):
    local: Local  # the argument's code, from 0 to `codes` - 1
    codes: int
    values: Domain


@frozen(eq=False)
class Rule:
    """The steps run in order. Once all hold come the effects, then, unless nothing changed, cost and rank."""

    name: str
    first_move: int
    parameters: tuple[Parameter, ...]
    steps: tuple[Bind | Condition, ...]
    kind: str  # "then"; or "split" or "outcome", and then every Assign lies inside a Branch
    effects: tuple[Effect, ...]
    cost: Term  # in units of 1 / Model.scale; fails where it would be negative, unless it is minus a gain
    rank: Term  # comparable between rules
    span: Span

    @cached_property
    def size(self) -> int:
        """How many instances it has."""
        return prod(each.codes for each in self.parameters)

    @cached_property
    def strides(self) -> list[int]:
        """For each parameter, how many instances in a row have the same argument for it."""
        return [prod(each.codes for each in self.parameters[place + 1 :]) for place in range(len(self.parameters))]

    def instances(self) -> Iterator[tuple[int, dict[Local, int]]]:
        """Each move, and the code that it gives to each parameter."""
        names = [each.local for each in self.parameters]
        for move, codes in enumerate(product(*(range(each.codes) for each in self.parameters)), self.first_move):
            yield move, dict(zip(names, codes, strict=True))


class Symmetry(NamedTuple):
    effects: tuple[Effect, ...]  # every Assign lies inside a Branch
    span: Span


class Game(NamedTuple):
    maximize: Term
    payoff: Term  # in units of 1 / Model.scale


@frozen(eq=False)
class Model:
    """A whole problem, as every stage after checking sees it."""

    variables: tuple[Variable, ...]
    rules: tuple[Rule, ...]
    starts: tuple[Cells, ...]  # distinct, in the order written
    goal: Sequence[Condition]  # all must hold; a file without a goal has the one condition FALSE
    goal_codes: tuple[int | None, ...]  # for each cell, what `goal.x` reads
    deadends: tuple[Condition, ...]  # any may hold; they are tested before the goal
    invariants: tuple[Condition, ...]
    heuristics: Mapping[str, Term]  # in units of 1 / scale, and may be floats; an estimate of cost fails where negative
    scale: int  # makes decimal costs and payoffs whole numbers, where that is exact
    symmetries: tuple[Symmetry, ...]
    game: Game | None
    # After each move the first of their instances in conflict-set order fires, again and again, until none applies.
    # Their costs are added to the move's. The starts are already at rest, and only states at rest exist.
    automatic: tuple[Rule, ...] = field(default=(), kw_only=True)
    # Then each rule's cost is minus its gain, and each heuristic minus its estimate. So the best plan is still the
    # cheapest, but costs and estimates may have either sign, and a plan may pass through goals.
    has_gains: bool = field(default=False, kw_only=True)
    rounding: float | None = field(default=None, kw_only=True)  # the most by which the cost of a move is rounded
    has_goal: bool = field(default=True, kw_only=True)  # without one, and outside a game, rules fire until none applies

    @property
    def settling(self) -> Model:
        """The automatic rules as a model of their own. A state is at rest if it has no move there."""
        return evolve(self, rules=self.automatic, automatic=())

    @property
    def declared(self) -> list[Variable]:
        """The variables that the file declares, without those that hold the members of their lists."""
        return [each for each in self.variables if not each.holds_members]

    def rule_of(self, move: int) -> Rule:
        rules = self.automatic if self.automatic and move >= self.automatic[0].first_move else self.rules
        return rules[bisect_right(rules, move, key=attrgetter("first_move")) - 1]

    def instance(self, move: int) -> tuple[Rule, tuple[int, ...]]:
        """The rule of a move, and the codes of its arguments."""
        rule = self.rule_of(move)
        places = zip(rule.parameters, rule.strides, strict=True)
        return rule, tuple([(move - rule.first_move) // stride % each.codes for each, stride in places])
