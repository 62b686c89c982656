"""What the rest of the package may ask of a loaded file, whether it is a rule file or a PDDL task."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from prodsys.errors import Diagnostic, InputError, Source, Span, one_line, shortened
from prodsys.ir.model import Cells, Model
from prodsys.ir.values import Symbol, Value
from prodsys.language.operations import Numeric


class Transition(NamedTuple):
    states: tuple[Cells, ...]  # one for `then`, and one for each branch of `split` or `outcome`
    cost: Numeric  # as written, not scaled; or minus the gain
    rank: Numeric = 0


class Firing(NamedTuple):
    """An instance of an automatic rule, and the state that it leads to."""

    move: int
    state: Cells
    cost: Numeric
    said: str | None = None


class Footprint(NamedTuple):
    """The variables, or in PDDL the predicates, that a rule depends on and that it changes."""

    reads: set[str]
    writes: set[str]


class ProblemFile(Protocol):
    """States are tuples of codes, and moves are numbers, as in the model. A run-time mistake raises `InputError`.

    The methods that have a body here give the answer for a file that lacks the feature.
    """

    name: str
    model: Model
    notation: str  # "rules" or "pddl"
    problem_names: Sequence[str] = ()
    default_heuristic: str | None = None  # for a file that defines none
    initial_cost: Numeric = 0  # that every plan has before its first move
    has_unit_costs: bool = False  # whether every move is known to cost 1
    has_sayings: bool = False  # whether some rule has `say`
    has_questions: bool = False  # whether it has `ask`, so that a consultation may begin in other states

    @abstractmethod
    def declarations_in_force(self) -> list[tuple[Span, str]]:
        """Each with its text, without comments."""

    @abstractmethod
    def move_name(self, move: int) -> str: ...

    @abstractmethod
    def read_plan(self, source: Source) -> list[int]: ...

    @abstractmethod
    def apply(self, state: Cells, move: int) -> Transition | Diagnostic:
        """What a move leads to, or why it is not in the conflict set."""

    @abstractmethod
    def unmet_goal(self, state: Cells) -> Diagnostic | None: ...

    @abstractmethod
    def evaluate(self, source: Source, state: Cells) -> Value:
        """The value of an expression that a user has typed."""

    @abstractmethod
    def readers(self) -> dict[str, Callable[[Cells], Any]]:
        """For each name that a state has, a function that gives its value as plain Python."""

    @abstractmethod
    def facts(self, state: Cells) -> list[str]:
        """What holds in the state, as the file would write it."""

    @abstractmethod
    def describe(self, state: Cells) -> str:
        """The facts on one line."""

    @abstractmethod
    def unused(self) -> list[Diagnostic]:
        """A warning for each name that is declared and never used."""

    @abstractmethod
    def goal_reads(self, part: int) -> set[str]:
        """The names on which one conjunct of the model's goal depends."""

    @abstractmethod
    def footprints(self) -> dict[str, Footprint]:
        """By the name of the rule."""

    def require_rules(self, what: str) -> None:
        """Raises `InputError` unless the file is in the rule language, which is all that `what` works on."""
        return None

    def first_word(self, move: str) -> str:
        """What would be the name of the rule, in a move that a user has typed."""
        return re.split(r"[\s(（)]", move)[0]

    def require_small_state(self) -> None:
        """Raises `InputError` if a state has too many cells for work that keeps states whole, as a search does."""
        return None

    def describe_briefly(self, state: Cells) -> str:
        return shortened(self.describe(state), 1000)

    def declares(self, name: str) -> bool:
        """Whether the author wrote this name. The variables that a translator makes up mean nothing to users."""
        return False

    def said(self, state: Cells, move: int) -> str | None:
        """What a move, or an automatic instance, says in a state in which it applies."""
        return None

    def symbols(self) -> Mapping[str, Symbol]:
        return {}

    def at_rest(self, state: Cells) -> Cells:
        """Where the automatic rules lead from this state."""
        return state

    def firing_name(self, firing: Firing) -> str:
        """With what it says."""
        name = self.move_name(firing.move)
        return name if firing.said is None else f"{name} [{one_line(firing.said)}]"

    def fires_at_start(self, name: str) -> bool:
        """Whether this automatic rule helped to bring a start to rest."""
        return False

    def firings_after(self, state: Cells, move: int) -> list[Firing]:
        """The automatic rules that follow a move which can be made."""
        return []

    def deadend(self, state: Cells) -> Diagnostic | None:
        return None

    def broken_invariant(self, state: Cells) -> Diagnostic | None:
        return None

    def shown(self, state: Cells) -> dict[Value, Value] | None:
        return None

    def shown_names(self) -> set[str]:
        """The names that `show` reads, itself or through definitions."""
        return set()

    def explain_mistake(self, state: Cells, heuristic: str | None = None) -> InputError:
        """The mistake for which generated code raised `Mistake` in this state."""
        return InputError(f"the search failed in the state {self.describe_briefly(state)}")

    def explain_idle(self, name: str, verdict: str, states: Sequence[Cells]) -> Diagnostic | None:
        """Why a rule fires in none of these states. None leaves that to an analysis of the rule's terms."""
        return None

    def explain_false(self) -> str:
        """A hint for a condition that is already false in the model."""
        return "it is false in any state: compare it with the types and constants"
