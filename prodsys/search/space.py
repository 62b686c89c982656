"""What a strategy searches: start states, and four functions of a state, each of which may exist on both tiers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from attrs import field, frozen

if TYPE_CHECKING:
    from prodsys.native.machine import Routine

State = Any  # anything hashable
Move = Any
Arc = tuple[Move, State, float]
T = TypeVar("T")


class Function(Generic[T]):
    """A function of a state. Each tier's form is made when first asked for.

    A native test gives 0 or 1, a heuristic a float, and `successors` writes one record for each arc: the move, the
    bits of its cost as a float, then the child's words; it gives their number. -1 or NaN means a run-time mistake.
    """

    def __init__(
        self, python: Callable[[], Callable[[State], T]], native: Callable[[], Routine] | None = None, keep: bool = True
    ) -> None:
        """Unless it is to be kept, the native form is made anew for each search."""
        self.python = cache(python)
        self._kept = cache(native) if native and keep else None
        self.native = self._kept or native

    @property
    def is_linked(self) -> bool:
        """Whether its machine code is at hand from an earlier search."""
        return bool(self._kept and self._kept.cache_info().currsize and self._kept())

    @staticmethod
    def plain(function: Callable[[State], T]) -> Function[T]:
        return Function(lambda: function)


class Packing(NamedTuple):
    """How the native tier holds states."""

    words: int
    bits: int  # how many low bits a one-word state uses
    capacity: int  # the most records that `successors` writes
    pack: Callable[[State], Sequence[int]]
    unpack: Callable[[Sequence[int]], State]


class Stage(Protocol):
    """All states at one depth below a start, for failure analysis. Each answer is a set of cells, a bit for each.

    What it explains holds of every state of the stage that agrees with the given one on those cells.
    """

    choices: int  # the cells that a move from here may write

    @property
    def next(self) -> Stage | None: ...
    def why_deadend(self, state: State) -> int: ...
    def why_not_goal(self, state: State) -> int: ...
    def why_only(self, state: State, moves: Sequence[Move]) -> int:
        """Why no other move can be made."""

    def before(self, state: State, move: Move, blame: int) -> int:
        """Why the move, if it can be made, leaves the cells of `blame` as it does."""


# Given a function to call now and then, which raises at a limit: the first stage below each start.
Analysis = Callable[[Callable[[], None]], Callable[[State], Stage | None]]


class Opposite(NamedTuple):
    """The same problem backward, for search from both ends.

    Its states are states too, and meet their equals. Or else they are subgoals, which are sets of bits, and a state
    meets each that has all the bits of `as_subgoal(state)`. Natively that function writes a subgoal's words to `out`.
    A subgoal that says more than its bits can has them in its `outline`, and `holds(subgoal, state)` has the last word.
    """

    space: Space
    as_subgoal: Function[int] | None = None
    outline: Callable[[State], int] = int
    holds: Callable[[State, State], bool] | None = None


@frozen
class Space:
    """Costs are at least 0. A heuristic of infinity proves that no goal can be reached.

    But in a space that `has_gains`, each cost is minus a gain, and the heuristic minus an estimate of the gain to come.
    Both may have either sign, and no heuristic means that there is no estimate.
    """

    starts: Sequence[Hashable]
    successors: Function[Sequence[Arc]]
    is_goal: Function[object]
    is_deadend: Function[object] | None = None
    heuristic: Function[float] | None = None
    packing: Callable[[], Packing] | None = None
    analysis: Analysis | None = field(default=None, kw_only=True)
    opposite: Opposite | None = field(default=None, kw_only=True)
    has_gains: bool = field(default=False, kw_only=True)

    def deadend_test(self) -> Callable[[State], object]:
        """`is_deadend` on the Python tier, also for a space that has no dead ends."""
        return self.is_deadend.python() if self.is_deadend else lambda _: False

    @property
    def has_native(self) -> bool:
        if self.opposite and not self.opposite.space.has_native:
            return False
        functions = (self.successors, self.is_goal, self.is_deadend, self.heuristic)
        return self.packing is not None and all(each is None or each.native for each in functions)


class Solution(NamedTuple):
    """A path through a space: one more state than moves."""

    states: tuple[State, ...]
    moves: tuple[Move, ...]
