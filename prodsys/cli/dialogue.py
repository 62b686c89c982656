"""What may be typed in `play`. Each command yields its answer, as lines and diagnostics."""

import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from prodsys.cli.position import numbered, offered, position_lines
from prodsys.errors import Diagnostic, InputError, similar
from prodsys.ir.notation import show
from prodsys.results.answers import Result
from prodsys.session.session import Session
from prodsys.session.words import advice, no_objection
from prodsys.solving.replay import read_moves
from prodsys.views.plans import in_a_row, moves_said, plan_file_text
from prodsys.views.results import verdict_lines
from prodsys.views.saving import check_target, save
from prodsys.views.text import behind

Answer = Iterator[str | Diagnostic]

COMMANDS = {
    "apply": ("MOVE", "make a move, by its number or as written; the word `apply` may be left out"),
    "undo": ("[N]", "take back your last turn, or the last N moves"),
    "hint": ("", "name a good move"),
    "solve": ("", "play on to the goal; in a game, give the value and the best line"),
    "why": ("[MOVE]", "show what stops a move, or a rule, or else what the goal lacks"),
    "how": ("EXPRESSION", "show the rules that made this so, back to the start"),
    "eval": ("EXPRESSION", "give its value in this state; the word `eval` may be left out"),
    "state": ("", "draw the state again"),
    "firings": ("", "draw each step of the automatic rules that followed the last move"),
    "moves": ("", "list every move that can be made"),
    "plan": ("", "list the moves made so far"),
    "save": ("FILE", "write those as a plan file"),
    "restart": ("[N]", "begin again, from start N if there are several"),
    "help": ("[COMMAND]", "show this, or the line for one command"),
    "quit": ("", "leave"),
}
_SYNONYMS = {"?": "help", "exit": "quit", "q": "quit", "show": "state", "print": "eval", "back": "undo"}
_MOST_SHOWN = 200  # members of a value


class Dialogue:
    def __init__(self, session: Session, opponent: str | None, inputs: list[str | None]) -> None:
        """The program moves for the `opponent`, MAX or MIN. `save` spares the files named in `inputs`."""
        self.session, self.opponent, self.inputs, self.is_open = session, opponent, inputs, True
        self._turns: list[int] = []  # how many moves had been made before each of the user's turns

    def answer(self, line: str) -> Answer:
        first, *rest = line.split(None, 1) or ["#"]
        word = normalize("NFKC", first)
        if word not in (rule.name for rule in self.session.rules.model.rules):
            word = _SYNONYMS.get(word.lower(), word.lower())
        argument = "".join(rest).strip()
        if word not in COMMANDS:
            yield from self._without_command(line.strip())
            return
        form, has_argument = COMMANDS[word][0], bool(argument.partition("#")[0])
        if not form.startswith("[") and bool(form) != has_argument:
            raise InputError(f"write it like `{f'{word} {form}'.strip()}`")
        command = getattr(self, f"_{word}")
        yield from command(argument) if has_argument else command()

    def position(self) -> Answer:
        """The opponent's moves, if it is its turn, and then the state."""
        seen = set()
        while self.opponent and self.session.to_move == self.opponent and self.session.state not in seen:
            seen.add(self.session.state)
            if isinstance(move := self.session.hint(), Result):
                yield from verdict_lines(move)
                break
            self.session.apply(move)
            yield f"{self.opponent} plays {move}."
        yield from position_lines(self.session)

    def _without_command(self, line: str) -> Answer:
        """A line without a command holds moves, or else an expression."""
        session, rules = self.session, [rule.name for rule in self.session.rules.model.rules]
        try:
            is_blank = _number(line) is None and not read_moves(session.rules, line)
        except InputError as not_moves:
            try:
                yield from self._eval(line)
            except InputError as no_value:
                word = session.rules.file.first_word(line)
                looks_like_call = line[len(word) :].lstrip().startswith(("(", "（"))
                if word in rules or (looks_like_call and similar(word, rules)):
                    raise not_moves from None
                if not word.isidentifier() or not (word == line or similar(word, list(COMMANDS))):
                    raise
                hint = similar(word, [*COMMANDS, *rules]) or no_value.diagnostics[0].hint or "`help` lists the commands"
                raise InputError(Diagnostic(f"`{word}` is not a command, a move or a value", None, hint)) from None
        else:
            if not is_blank:
                yield from self._apply(line)

    def _apply(self, moves: str) -> Answer:
        made, number = self.session.depth, _number(moves)
        self.session.apply(moves if number is None else number)
        self._turns.append(made)
        if number or self.session.rules.file.has_sayings:
            yield from moves_said(self.session.plan)[made:]
        if firings := self.session.firings:
            yield f"Then, automatically: {in_a_row([name for name, _ in firings])}."
        yield from self.position()

    def _undo(self, count: str = "") -> Answer:
        made = self.session.depth
        last_turn = made - self._turns[-1] if self._turns else 1
        self.session.undo(_whole(count) if count else last_turn)
        self._turns = [each for each in self._turns if each < self.session.depth]
        yield from position_lines(self.session)

    def _hint(self) -> Answer:
        move = advice(self.session)
        yield from [f"Try {self.session.moves.index(move) + 1}. {move}"] if isinstance(move, str) else move

    def _solve(self) -> Answer:
        made = self.session.depth
        result = self.session.solve() if self.session.rules.model.game else self.session.finish()
        if result:
            yield from numbered(result.plan or ())
            yield from verdict_lines(result)
        else:
            if made < self.session.depth:
                self._turns.append(made)
            yield from (f"{step:3}. {move}" for step, move in enumerate(moves_said(self.session.plan)[made:], made + 1))
            yield from position_lines(self.session)

    def _why(self, move: str = "") -> Answer:
        move = "" if move == "goal" else move.removeprefix("not ")
        number = _number(move)
        why = self.session.why((move or None) if number is None else number)
        yield why or no_objection(move)

    def _how(self, expression: str) -> Answer:
        yield from str(self.session.how(expression)).split("\n")

    def _eval(self, expression: str) -> Answer:
        yield show(self.session.value(expression), _MOST_SHOWN)

    def _state(self) -> Answer:
        yield from position_lines(self.session)

    def _firings(self) -> Answer:
        if not (firings := self.session.firings):
            yield "No automatic rule followed the last move." if self.session.depth else "No move has been made."
        for name, state in firings:
            yield name
            yield from behind("  | ", str(state))

    def _moves(self) -> Answer:
        yield from offered(self.session) if self.session.moves else ["No move can be made."]

    def _plan(self) -> Answer:
        yield from numbered(moves_said(self.session.plan)) if self.session.depth else ["No move has been made."]

    def _save(self, name: str) -> Answer:
        path = Path(name.strip("\"'"))
        check_target(path := path.expanduser() if name.startswith("~/") else path, *self.inputs)
        save(path, plan_file_text(self.session.plan.moves, notation=self.session.rules.notation))
        yield f"Saved to {path}."

    def _restart(self, start: str = "1") -> Answer:
        self.session.restart(_whole(start))
        self._turns.clear()
        yield from self.position()

    def _help(self, command: str = "") -> Answer:
        for name, (form, effect) in COMMANDS.items():
            if name == command or command not in COMMANDS:
                yield f"  {f'{name} {form}':17}{effect}"

    def _quit(self) -> Answer:
        self.is_open = False
        yield from ()


def _number(text: str) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"(\d{1,18})\.?\s*(#.*)?", text)) else None


def _whole(text: str) -> int:
    if (number := _number(text)) is None:
        raise InputError(f"expected a whole number, found `{text}`")
    return number
