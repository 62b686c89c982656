"""What the API returns. Each result's `to_json` is what its command prints with `--json`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from attrs import field, frozen

from prodsys.display import view
from prodsys.errors import Diagnostic
from prodsys.search.catalog import Optimal

if TYPE_CHECKING:
    from prodsys.chaining.proofs import Proof
    from prodsys.results.changes import Changes
    from prodsys.results.trace import Trace
    from prodsys.results.trees import SolutionTree

Json = dict[str, Any]

_SUMMARY = (
    "status reason fired value move to_move plan said cost gain optimal rounding solutions counted unique strategy "
    "heuristic direction engine seconds expanded generated stored reopened visited backtracks"
)


class Plan(NamedTuple):
    """The moves, first move first, and the states from the start on. A rule file's moves are strings."""

    moves: tuple[Any, ...]
    states: tuple[Any, ...]
    cost: float | None  # None for a path that is not a solution, and in a file with gains
    gain: float | None = None
    said: tuple[str | None, ...] | None = None  # for each move, in a file with `say`


@frozen(kw_only=True, repr=False)
class Result:
    """What `solve` found. Only `unsolvable` and `optimal == "yes"` are claims of proof."""

    status: Literal["solved", "unsolvable", "incomplete", "ok"]  # "ok": with no goal, rules fired until none applied
    reason: str | None = None  # why it is incomplete
    plans: tuple[Plan, ...] = ()  # one, unless all were asked for
    optimal: Optimal | None = None
    rounding: float | None = None  # `optimal` is of costs that were each rounded by at most this
    solutions: int | None = None
    counted: str | None = None  # what those are, such as "cheapest plans"
    unique: bool | None = None  # whether just one goal state can be reached; if two can, `plans` leads to each
    tree: "SolutionTree | None" = field(default=None, eq=False)  # of an AND/OR problem
    value: float | None = None  # of a game, to MAX; its plan is the principal line
    to_move: Literal["MAX", "MIN"] | None = None
    trail: Plan | None = None  # the path that ended in a loop, or got stuck
    fired: int | None = None  # these two for `recognize-act` on a rule file
    changes: "Changes | None" = field(default=None, eq=False)
    proof: "Proof | None" = field(default=None, eq=False)  # of what `how` asked about
    notes: tuple[str, ...] = ()
    strategy: str
    heuristic: str | None = None
    direction: str = "forward"
    engine: str = "python"
    seconds: float = 0
    expanded: int = 0
    generated: int = 0
    stored: int | None = None  # these two for the strategies that store states
    reopened: int | None = None
    visited: int | None = None  # and these for those that keep a path
    backtracks: int | None = None
    notation: str = "rules"  # of the moves: "rules" or "pddl"
    _has_unit_costs: bool = False  # whether every action of a PDDL task costs 1
    _least_f: float = 0  # in OPEN, where a search has used up its own allowance
    _lists_all: bool = False
    trace: "Trace | None" = field(default=None, eq=False)
    _advise: Callable[[], tuple[str, ...]] = field(default=tuple, eq=False)

    @property
    def advice(self) -> tuple[str, ...]:
        """Why a rule file may have no plan. It takes a short exploration, made when it is first asked for."""
        return self._advise()

    @property
    def plan(self) -> tuple[Any, ...] | None:
        return self.plans[0].moves if self.plans else None

    @property
    def _path(self) -> Plan | None:
        """What there is to show: the trail, or else the first plan."""
        return self.trail or (self.plans[0] if self.plans else None)

    @property
    def start(self) -> Any:
        return self.plans[0].states[0] if self.plans else None

    @property
    def states(self) -> tuple[Any, ...] | None:
        return self.plans[0].states if self.plans else None

    @property
    def state(self) -> Any:
        """Where the plan, or else the trail, ends."""
        path = self.plans[0] if self.plans else self.trail
        return path.states[-1] if path else None

    @property
    def cost(self) -> float | None:
        return self.plans[0].cost if self.plans else self.tree.cost if self.tree else None

    @property
    def gain(self) -> float | None:
        return self.plans[0].gain if self.plans else None

    @property
    def said(self) -> tuple[str | None, ...] | None:
        """In a file with `say`, what each move of the plan says."""
        return self.plans[0].said if self.plans else None

    @property
    def move(self) -> Any:
        """In a game that is not over, a best move."""
        return self.plan[0] if self.plan and self.to_move else None

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name}={value!r}' for name, value in present(self, _SUMMARY).items())})"

    def __str__(self) -> str:
        return "\n".join(view("result lines")(self))

    def _repr_html_(self) -> str:
        return str(view("result html")(self))

    def to_json(self) -> Json:
        answer = present(self, _SUMMARY)
        answer |= {"plans": [plan.moves for plan in self.plans]} if self._lists_all or self.unique is not None else {}
        answer |= {"tree": self.tree.to_json()} if self.tree else {}
        answer |= {"trail": self.trail.moves} if self.trail else {}
        answer |= {"start": repr(self.start)} if self.plans and self.status != "ok" else {}
        answer |= {"state": self.changes.final_json()} if self.changes else {}
        answer |= {"proof": self.proof.to_json()} if self.proof else {}
        answer |= {"advice": self.advice} if self.advice else {}
        return answer | ({"notes": self.notes} if self.notes else {})


@frozen(kw_only=True)
class Exploration:
    """What `explore` counted."""

    status: Literal["ok", "incomplete"]
    reason: str | None = None
    states: int = 0  # dead ends left out
    deadends: int = 0
    goals: int = 0
    layers: tuple[int, ...] = ()  # how many states lie at each number of moves from the start
    doomed: int | None = None  # with `distances`: the states from which no goal can be reached
    farthest: float | None = None  # the greatest cost of a cheapest plan
    hardest: tuple[Any, ...] = ()  # up to ten states that are so far from a goal
    notes: tuple[str, ...] = ()
    direction: str = "forward"
    engine: str = "python"
    seconds: float = 0
    expanded: int = 0
    generated: int = 0

    @property
    def depth(self) -> int:
        return max(len(self.layers) - 1, 0)

    def to_json(self) -> Json:
        names = "status reason states deadends goals depth layers direction engine seconds expanded generated"
        answer = present(self, f"{names} doomed farthest")
        answer |= {} if self.doomed is None else {"hardest": list(map(repr, self.hardest))}
        return answer | ({"notes": self.notes} if self.notes else {})


@frozen(kw_only=True)
class Verdict:
    """Whether a plan works, and if not, where and why it fails."""

    status: Literal["ok", "failed"]
    replayed: Plan = field(repr=False)  # as far as it went
    step: int | None = None  # of the move that fails, from 1; None if the plan only misses the goal
    move: str | None = None
    diagnostic: Diagnostic | None = None
    selected: int | None = None  # for an order of selection: how many of its states are right

    @property
    def cost(self) -> float | None:
        return self.replayed.cost

    @property
    def gain(self) -> float | None:
        return self.replayed.gain

    @property
    def said(self) -> tuple[str | None, ...] | None:
        return self.replayed.said

    @property
    def moves(self) -> int:
        return len(self.replayed.moves)

    def __bool__(self) -> bool:
        return self.status == "ok"

    def to_json(self) -> Json:
        why = diagnostic_json(self.diagnostic) if self.diagnostic else {}
        return (
            present(self, f"status cost gain said step move {'moves' if self.selected is None else 'selected'}") | why
        )


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search. `result` says how far it had come."""

    def __init__(self, result: Any) -> None:
        self.result = result


def present(result: object, names: str) -> Json:
    """Those of the named attributes that are not None."""
    return {name: value for name in names.split() if (value := getattr(result, name)) is not None}


def diagnostic_json(diagnostic: Diagnostic) -> Json:
    answer = present(diagnostic, "message hint") | ({"notes": diagnostic.notes} if diagnostic.notes else {})
    if span := diagnostic.span:
        answer |= {"file": span.source.name, "line": span.line, "column": span.column}
    return answer
