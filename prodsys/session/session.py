"""Applying rules by hand."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from time import perf_counter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from prodsys.analysis.findings import nearest_miss
from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.api.solve import solve
from prodsys.arguments import positive
from prodsys.errors import Diagnostic, InputError, Mistake, plural
from prodsys.ir.model import Cells
from prodsys.ir.values import Value
from prodsys.language.plain import plain
from prodsys.language.text import make_source
from prodsys.results.answers import Plan, Result
from prodsys.ruleset import RuleSet, State
from prodsys.search.catalog import AND_OR, GAME, PATH
from prodsys.solving import replay
from prodsys.solving.reduction import MOST_MOVES

if TYPE_CHECKING:
    from prodsys.chaining.proofs import Proof

THINKING_SECONDS = 5.0


class _Position(NamedTuple):
    state: Cells
    waiting: tuple[Cells, ...] = ()  # the other subproblems and outcomes, next first
    is_solved: bool = False
    move: int = -1  # that led here
    cost: Fraction | float = 0  # of that move


class Session:
    """A line of play. The subproblems of a `split` or an `outcome` are played one after another.

    `search` holds options of `solve`, for hints.
    """

    def __init__(self, rules: RuleSet, **search: Any) -> None:
        self.rules, self.search, self._file = rules, search, rules.file
        self._advice: dict[State, str] = {}  # the next move, from each state of the solutions found so far
        self._arcs = rules.program.function("connectors") if rules.kind == AND_OR else rules.space.successors.python()
        self._number = cache(lambda term: rules.program.number(term).python())
        self.restart()

    def restart(self, start: int = 1) -> None:
        """Take back every move, and begin at one of `rules.starts`, counted from 1."""
        starts = self.rules.model.starts
        if not 1 <= start <= len(starts):
            raise InputError(f"there is no start {start}: this problem has {plural(len(starts), 'start')}")
        self._line = [self._settled(starts[start - 1 : start], starts[start - 1])]

    @property
    def _cells(self) -> Cells:
        return self._line[-1].state

    @property
    def state(self) -> State:
        return self.rules.state(self._cells)

    @property
    def depth(self) -> int:
        """How many moves have been made."""
        return len(self._line) - 1

    @property
    def waiting(self) -> int:
        """How many subproblems come after this one."""
        return len(self._line[-1].waiting)

    @property
    def plan(self) -> Plan:
        """The moves made so far. Its cost, or its gain, is their sum."""
        moves, states = [each.move for each in self._line[1:]], [each.state for each in self._line]
        cost = replay.initial_cost(self.rules, states[0]) + sum(each.cost for each in self._line)
        return replay.Replay(moves, states, cost, None).plan(self.rules)

    @property
    def firings(self) -> tuple[tuple[str, State], ...]:
        """The automatic rules that followed the last move, each with the state that it led to."""
        if not self.depth:
            return ()
        firings = self._file.firings_after(self._line[-2].state, self._line[-1].move)
        return tuple((self._file.firing_name(each), self.rules.state(each.state)) for each in firings)

    def said(self, most: int | None = None) -> tuple[str | None, ...]:
        """What each of `moves` would say, or each of the first so many."""
        return tuple(self._file.said(self._cells, move) for move in self._conflict_set()[:most])

    def ranks(self, most: int | None = None) -> tuple[float | None, ...]:
        """The rank of each of `moves`, or of each of the first so many. Empty if the rules have no ranks."""
        moves = self._conflict_set()[:most] if self.rules.is_ranked else ()
        return tuple(self.rules.rank(self._cells, move) for move in moves)

    @property
    def moves(self) -> tuple[str, ...]:
        """The conflict set, in order."""
        return tuple(map(self._file.move_name, self._conflict_set()))

    @property
    def status(self) -> Literal["playing", "solved", "deadend", "stuck", "over"]:
        """A game ends `over`, and anything else `solved`. With gains, play goes on for as long as there is a move."""
        if self._file.deadend(self._cells):
            return "deadend"
        if self.rules.kind == GAME:
            return "playing" if self._conflict_set() else "over"
        if self.is_goal and not (self.rules.model.has_gains and self._conflict_set()):
            return "solved"
        return "playing" if self._conflict_set() else "stuck"

    @property
    def is_goal(self) -> bool:
        """Whether the moves made so far are a plan."""
        return self._line[-1].is_solved

    @property
    def to_move(self) -> Literal["MAX", "MIN"] | None:
        game = self.rules.model.game
        if not game or self.status != "playing":
            return None
        return "MAX" if self._run(self._number(game.maximize)) else "MIN"

    @property
    def payoff(self) -> float | None:
        """To MAX, once a game is over."""
        model = self.rules.model
        if not model.game or self.status != "over":
            return None
        return replay.as_number(self._run(self._number(model.game.payoff)) / model.scale)

    def apply(self, moves: int | replay.Moves) -> None:
        """Make the move of that number in `moves`, from 1, or the moves of a plan. If one fails, none is made."""
        made = len(self._line)
        try:
            for move in self._read(moves):
                if isinstance(position := self._after(move), Diagnostic):
                    raise InputError(position)
                self._line.append(position)
        except InputError:
            del self._line[made:]
            raise

    def undo(self, count: int = 1) -> None:
        if not 0 <= count <= self.depth:
            raise InputError(f"cannot take back {plural(count, 'move')}, with {self.depth or 'none'} made")
        del self._line[len(self._line) - count :]

    def why(self, move: int | str | None = None) -> Diagnostic | None:
        """Why a move cannot be made, or, without a move, why this state is not a goal.

        For the bare name of a rule, it is about the instance that comes nearest to applying.
        """
        if move is None:
            return self._file.deadend(self._cells) or self._file.unmet_goal(self._cells)
        named = [rule for rule in self.rules.model.rules if rule.name == str(move).strip() and rule.parameters]
        if named and any(self.rules.model.instance(each)[0] in named for each in self._conflict_set()):
            return None
        if named:
            miss = nearest_miss(self._file, named[0], self._cells)
            return self._ended() or (miss[1] if miss else Diagnostic(f"no instance of `{named[0].name}` applies"))
        if len(moves := self._read(move)) != 1:
            raise InputError(f"`why` takes one move, not {len(moves)}")
        return position if isinstance(position := self._after(moves[0]), Diagnostic) else None

    def how(self, expression: str) -> "Proof":
        """The rules that gave an expression its value, back to the start."""
        from prodsys.solving.proving import asked_of, proof_after

        asked = asked_of(self.rules, expression)
        return proof_after(self.rules, self._line[0].state, [each.move for each in self._line[1:]], asked)

    def value(self, expression: str) -> Value:
        return self._file.evaluate(make_source("<expression>", expression), self._cells)

    def evaluate(self, expression: str) -> Any:
        """The value of an expression in this state. Symbols appear as strings."""
        return plain(self.value(expression))

    def solve(self) -> Result:
        """Search from here. A game is searched ever deeper, until its value is exact or the time is up."""
        here = self.rules.starting_at([self._cells])
        if self.rules.kind != GAME or self.search.get("bound") is not None:
            return solve(here, **self.search)
        given = self.search.get("time_limit")
        deadline = perf_counter() + (THINKING_SECONDS if given is None else positive("time-limit", given))
        search: dict[str, Any] = self.search | {"bound": 1, "time_limit": None}
        best = solve(here, **search)
        while best.optimal == "unknown" and (left := deadline - perf_counter()) > 0:
            search.update(bound=search["bound"] * 5 // 4 + 1, time_limit=left)
            if (deeper := solve(here, **search)).status != "solved":
                break
            best = deeper
        return best

    def hint(self) -> str | Result:
        """The next move of a solution, or a best move in a game. If there is none, the search that says why."""
        if self.state in self._advice:
            return self._advice[self.state]
        result = self.solve()
        if result.tree:
            self._advice.update((each.state, each.move) for each in result.tree.subtrees() if each.move)
        elif result.plan and self.rules.kind != GAME:
            self._advice.update(zip(result.plans[0].states, result.plan, strict=False))
        move: str | None = result.move or self._advice.get(self.state)
        return move or result

    def finish(self) -> Result | None:
        """Follow hints to the goal. If they give out, make no move and return the search that says why."""
        made, most = len(self._line), MOST_MOVES if self.rules.kind == AND_OR else None
        if self.rules.kind == GAME:
            raise InputError("a game has no plan to follow: `solve` gives its value, and `hint` a best move")
        if self.rules.kind == PATH and (self.rules.model.has_gains or not self.rules.model.has_goal):
            # No goal ends such a play, so hints could go on for ever. One plan is followed instead.
            if (result := self.solve()).plan is None:
                return result
            self.apply(result.plan)
            return None
        try:
            while self.status != "solved":
                if isinstance(hint := self.hint(), Result):
                    del self._line[made:]
                    return hint
                if len(self._line) - made == most:
                    raise InputError(f"the solution has more than {most:,} moves, which is the limit for playing one")
                self.apply(hint)
        except (InputError, KeyboardInterrupt):
            del self._line[made:]
            raise
        return None

    def _read(self, moves: int | replay.Moves) -> Sequence[int]:
        if not isinstance(moves, int):
            return replay.read_moves(self.rules, moves)
        legal = self._conflict_set()
        if not 1 <= moves <= len(legal):
            raise InputError(self._ended() or f"there is no move {moves}: this state has {plural(len(legal), 'move')}")
        return legal[moves - 1 : moves]

    def _ended(self) -> Diagnostic | None:
        """Why no move can be made any more. Only in a plain puzzle may play go on past a goal."""
        if self.rules.kind == AND_OR and self._line[-1].is_solved:
            return Diagnostic("every problem is solved")
        return replay.why_no_move(self.rules, self._cells)

    def _conflict_set(self) -> list[int]:
        if self._ended():
            return []
        return [arc[0] for arc in self._run(self._arcs)]

    def _run(self, function: Callable[[Cells], Any]) -> Any:
        try:
            return function(self._cells)
        except Mistake:
            raise self._file.explain_mistake(self._cells) from None

    def _after(self, move: int) -> _Position | Diagnostic:
        made = self._ended() or self._file.apply(self._cells, move)
        if isinstance(made, Diagnostic):
            return made
        last = made.states[-1] if made.states else self._cells
        position = self._settled((*made.states, *self._line[-1].waiting), last)
        return position._replace(move=move, cost=made.cost)

    def _settled(self, problems: Sequence[Cells], last: Cells) -> _Position:
        """The first of the problems that is not a goal; or else `last`, with nothing left to do."""
        for number, state in enumerate(problems):
            if self._file.deadend(state) or self._file.unmet_goal(state):
                return _Position(state, tuple(problems[number + 1 :]))
        return _Position(last, is_solved=True)


def play(
    rules: RuleSet | File,
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: replay.Moves | None = None,
    **search: Any,
) -> Session:
    """Begin a session, with the moves of `after` made, from the first start that allows them."""
    session = Session(as_rule_set(rules, problem, layered(input, set)), **search)
    moves = [] if after is None else list(map(session.rules.file.move_name, replay.read_moves(session.rules, after)))
    refusals = []
    for start in range(len(session.rules.model.starts)):
        try:
            session.restart(start + 1)
            session.apply(moves)
            return session
        except InputError as error:
            refusals.append(error)
    raise refusals[0]
