"""Whether two rule sets pose the same problem, whatever their rules are called.

Both are followed breadth first, state by state, so the first difference is a nearest one. States are matched by the
names and values of their variables.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from prodsys.compiler.code import Code
from prodsys.errors import Diagnostic, InputError, Mistake, quoted
from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable
from prodsys.ir.values import Domain, Range
from prodsys.language.plain import plain
from prodsys.language.start_values import cells_with
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import AND_OR
from prodsys.search.monitor import Monitor
from prodsys.search.solutions import Links, path_by
from prodsys.search.space import Solution

_MOST_LISTED = 1 << 16  # values of a type. States with a larger one are always translated

Move = tuple[int, str, Sequence[Cells], float]  # its number, its kind, where it leads, and its cost


class Mismatch(NamedTuple):
    kind: str  # problem, start, deadend, goal, player, payoff, missing move, extra move, cost or mistake
    diagnostic: Diagnostic
    path: Solution = Solution((), ())  # a shortest one through the reference, to where it shows


class _Side:
    """One of the two rule sets, with its functions at hand."""

    def __init__(self, rules: RuleSet) -> None:
        space, game = rules.space, rules.model.game
        self.rules, self.describe = rules, rules.file.describe_briefly
        self.is_goal = space.is_goal.python()
        self.is_deadend = space.deadend_test()
        self._is_and_or = rules.kind == AND_OR
        self._arcs: Callable[[Cells], Any] = (
            rules.program.function("connectors") if self._is_and_or else space.successors.python()
        )
        if game:
            self.maximizes = rules.program.condition(game.maximize, "maximizes", False).python()
            self.payoff = rules.program.number(game.payoff, "payoff", False).python()
        self.amount = cache(lambda scaled: round(scaled / rules.model.scale, 6))  # as the file has it

    def moves(self, state: Cells) -> Sequence[Move]:
        if self._is_and_or:
            return [(move, kind, parts, self.amount(cost)) for move, kind, parts, cost in self._arcs(state)]
        return [(move, "then", (child,), self.amount(cost)) for move, child, cost in self._arcs(state)]

    def generated(self) -> tuple[int, list[Code]]:
        """The scale of its costs, and its code. Two rule sets that have the same pose the same problem."""
        model, program = self.rules.model, self.rules.program
        codes = [program.connectors() if self._is_and_or else program.successors(), program.goal(), program.deadend()]
        codes += [program.automatic()] if model.automatic else []
        codes += [program.condition(model.game.maximize), program.number(model.game.payoff)] if model.game else []
        return model.scale, codes

    def price(self, cost: float) -> str:
        return f"gains {0 - cost:g}" if self.rules.model.has_gains else f"costs {cost:g}"


class Comparer:
    def __init__(self, rules: RuleSet, reference: RuleSet) -> None:
        for each in (rules, reference):
            each.file.require_rules("`--against`")
        _check_variables(rules, reference)
        self._own, self._reference = _Side(rules), _Side(reference)
        self._translated = _translation(rules, reference)
        self._parents: Links = {}  # by the reference's states
        self._pairs: list[tuple[Cells, Cells]] = []  # each state in the file's codes, and in the reference's
        self.compared = 0

    @property
    def is_whole(self) -> bool:
        return self.compared == len(self._pairs)

    def first_mismatch(self, most: int, monitor: Monitor) -> Mismatch | None:
        """The first difference within `most` states. Raises `Stopped` at a limit."""
        if mismatch := self._in_starts():
            return mismatch
        if self._translated is _same and self._own.generated() == self._reference.generated():
            self._pairs.clear()  # as where a file adds only a heuristic, however large the space is
        while not self.is_whole and self.compared < most:
            monitor.check()
            own, state = self._pairs[self.compared]
            try:
                mismatch = self._in_state(own, state)
            except Mistake:
                mismatch = Mismatch("mistake", self._own.rules.file.explain_mistake(own).diagnostics[0])
            self.compared += 1
            if mismatch:
                return mismatch._replace(path=path_by(self._parents, state))
        return None

    def _in_starts(self) -> Mismatch | None:
        own, reference = self._own.rules, self._reference.rules
        kinds = [each.kind + " with gains" * each.model.has_gains for each in (own, reference)]
        if kinds[0] != kinds[1]:
            return Mismatch("problem", Diagnostic(f"it poses {kinds[0]}, and the reference {kinds[1]}"))
        starts, wanted = {self._translated(start): start for start in own.model.starts}, set(reference.model.starts)
        for state, start in starts.items():
            if state not in wanted:
                return Mismatch("start", Diagnostic(f"the reference does not start at {self._own.describe(start)}"))
        for state in reference.model.starts:
            if state not in starts:
                return Mismatch("start", Diagnostic(f"it lacks the start {self._reference.describe(state)}"))
            self._parents[state] = None
            self._pairs.append((starts[state], state))
        return None

    def _in_state(self, own: Cells, state: Cells) -> Mismatch | None:
        mine, is_game = self._own, bool(self._reference.rules.model.game)
        try:
            is_deadend = bool(self._reference.is_deadend(state))
            is_goal = not is_deadend and bool(self._reference.is_goal(state))
            moves = () if is_deadend or (is_game and is_goal) else self._reference.moves(state)
            turn = _turn(self._reference, state, bool(moves)) if is_game else None
        except Mistake:
            raise self._reference.rules.file.explain_mistake(state) from None
        if bool(mine.is_deadend(own)) != is_deadend:
            return _only_one("deadend", "a dead end", is_deadend)
        if not is_deadend and bool(mine.is_goal(own)) != is_goal:
            return _only_one("goal", "a goal", is_goal)
        if not is_deadend and not (is_game and is_goal) and (mismatch := self._in_moves(own, state, moves)):
            return mismatch
        if is_game and (own_turn := _turn(mine, own, bool(moves))) != turn:
            return Mismatch("player" if moves else "payoff", Diagnostic(f"{own_turn}, but in the reference {turn}"))
        return None

    def _in_moves(self, own: Cells, state: Cells, moves: Sequence[Move]) -> Mismatch | None:
        """A difference in the moves of one state. If there is none, the new children are queued."""
        own_moves, translated = self._own.moves(own), self._translated
        if translated is not _same or [each[1:] for each in moves] != [each[1:] for each in own_moves]:
            wanted = {_effect(move, _same): move for move in moves}
            found = {_effect(move, translated): move for move in own_moves}
            if wanted.keys() != found.keys():
                return self._unmatched(wanted, found)
        own_children = {translated(child): child for move in own_moves for child in move[2]}
        for number, _, children, _ in moves:
            for child in children:
                if child not in self._parents:
                    self._parents[child] = state, number
                    self._pairs.append((own_children[child], child))
        return None

    def _unmatched(self, wanted: dict[Any, Move], found: dict[Any, Move]) -> Mismatch:
        """Names a move that only one side has. The keys come from `_effect`, so each ends in a cost."""
        own, reference = self._own, self._reference
        missing = next((effect for effect in wanted if effect not in found), None)
        extra = next((effect for effect in found if effect not in wanted), None)
        if extra and (twin := next((effect for effect in wanted if effect[:-1] == extra[:-1]), None)):
            price = f"{own.price(extra[-1])}, but in the reference that {reference.price(twin[-1])}"
            return self._about("cost", found[extra], price)
        if extra:
            result = _result(own, found[extra])
            return self._about("extra move", found[extra], f"leads to {result}, unlike any move of the reference")
        move = wanted[missing]
        like = f"the reference's `{reference.rules.file.move_name(move[0])}`"
        message = f"no move is like {like}, which {reference.price(move[3])} and leads to {_result(reference, move)}"
        return Mismatch("missing move", Diagnostic(message))

    def _about(self, kind: str, move: Move, words: str) -> Mismatch:
        rules = self._own.rules
        span = rules.model.rule_of(move[0]).span
        return Mismatch(kind, Diagnostic(f"`{rules.file.move_name(move[0])}` {words}", span))


def _effect(move: Move, translated: Callable[[Cells], Cells]) -> tuple[Any, ...]:
    """What is left of a move without its name. With one child, the three kinds of move are alike."""
    _, kind, children, cost = move
    if len(children) == 1:
        return translated(children[0]), cost
    parts = map(translated, children)
    return kind if children else "", tuple(sorted(set(parts) if kind == "outcome" else parts)), cost


def _result(side: _Side, move: Move) -> str:
    return " and ".join(map(side.describe, move[2])) or "nothing left to solve"


def _only_one(kind: str, what: str, in_reference: bool) -> Mismatch:
    here, there = ("not ", "is") if in_reference else ("", "is not")
    return Mismatch(kind, Diagnostic(f"this state is {here}{what}, but in the reference it {there}"))


def _turn(side: _Side, state: Cells, goes_on: bool) -> str:
    if goes_on:
        return f"{'MAX' if side.maximizes(state) else 'MIN'} is to move"
    return f"the payoff is {side.amount(side.payoff(state)) + 0:.15g}"


def _check_variables(rules: RuleSet, reference: RuleSet) -> None:
    own, wanted = ({each.name: _indices(each) for each in side.model.declared} for side in (rules, reference))
    message = "its states cannot be compared with those of the reference"
    if own.keys() != wanted.keys():
        raise InputError(f"{message}: it has the variables {quoted(own)}, and the reference {quoted(wanted)}")
    for name in own:
        if own[name] != wanted[name]:
            raise InputError(f"{message}: `{name}` has other indices there")


def _indices(variable: Variable) -> set[Any] | None:
    return None if variable.indices is None else set(map(plain, variable.indices))


def _same(state: Cells) -> Cells:
    return state


def _translation(rules: RuleSet, reference: RuleSet) -> Callable[[Cells], Cells]:
    """To the reference's codes. A state that its types cannot hold becomes one that is equal to none of its own."""
    model, symbols = reference.model, reference.file.symbols()
    if list(map(_coding, rules.model.variables)) == list(map(_coding, model.variables)):
        return _same

    @cache
    def translated(state: Cells) -> Cells:
        try:
            values = {name: read(state) for name, read in rules._readers.items()}
            return cells_with(values, model.starts[0], model.declared, symbols)
        except InputError:
            return -1, *state

    return translated


def _coding(variable: Variable) -> tuple[Any, ...]:
    """What the codes of a variable mean."""

    def members(domain: Domain) -> str:
        return repr(plain(domain)) if isinstance(domain, Range) or domain.size <= _MOST_LISTED else str(id(domain))

    return variable.name, variable.first, variable.indices and members(variable.indices), members(variable.values)
