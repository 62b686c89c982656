"""The plain meaning of automatic rules: the first instance that applies fires, until the state is at rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import count

from prodsys.checkpoints import checkpoint
from prodsys.errors import Diagnostic, InputError, Mistake, plural
from prodsys.ir.model import MOST_FIRINGS, Cells, Model
from prodsys.ir.sparse import as_state
from prodsys.language.assignment import Writes
from prodsys.language.problem_file import Firing, ProblemFile, Transition
from prodsys.language.settler import Instance, Settler

Generate = Callable[[Model], Callable[[Cells], Sequence[tuple[object, Cells, object]]]]  # code for the first firing

_LONG = 2**14  # firings in a row, after which generated code looks for their end
_SMALL = 2000  # cells and instances. With more, that code takes longer over a firing than the settler does
_MOST_SHOWN = 8  # firings of a cycle


class AutomaticRules:
    def __init__(self, file: ProblemFile, settler: Settler, generate: Generate | None = None) -> None:
        self._file, self.settler, self._generate = file, settler, generate
        self.fired_at_start: set[str] = set()
        self.written_starts: dict[Cells, Cells] = {}  # by the start at rest

    def starts_at_rest(self) -> tuple[Cells, ...]:
        for start in self._file.model.starts:
            self.settler.move_to(start)
            with self.set_off_by("`start`", start):
                self.fired_at_start |= {self._file.model.rule_of(each.move).name for each in self.settle({})}
            self.written_starts.setdefault(as_state(self.settler.cells), start)
        return tuple(self.written_starts)

    def following(self, state: Cells, move: int, made: Transition) -> Transition | Diagnostic:
        """A move together with what follows it. Of what follows several outcomes, only the dearest is paid for."""
        rule, name = self._file.model.instance(move)[0], self._file.move_name(move)
        with self.set_off_by(f"`{name}`", state):
            settled = list(map(self.at_rest, made.states))
        states, costs = tuple(child for child, _ in settled), [cost for _, cost in settled]
        if states and states.count(state) == len(states):
            return Diagnostic(f"`{name}` changes nothing: the automatic rules undo it", rule.span)
        added = max(costs, default=0) if rule.kind == "outcome" else sum(costs)
        return Transition(states, Fraction(made.cost) + added, made.rank)

    def at_rest(self, state: Cells) -> tuple[Cells, Fraction]:
        """Where they lead, and what that costs."""
        self.settler.move_to(state)
        cost = cost_of(self.settle({}))
        return as_state(self.settler.cells), cost

    @contextmanager
    def set_off_by(self, what: str, state: Cells) -> Iterator[None]:
        """Adds to a mistake of the automatic rules what came before them."""
        try:
            yield
        except InputError as error:
            why = error.diagnostics[0]
            note = f"that follows {what}, with: {self._file.describe_briefly(state)}"
            raise InputError(why._replace(notes=(*why.notes, note))) from None

    def firings(self, state: Cells) -> Iterator[Firing]:
        """All that fire from this state on, each with the whole state that it leads to."""
        self.settler.move_to(state)
        return map(self._firing, self.settle({}))

    def _firing(self, made: Instance) -> Firing:
        return Firing(made.move, as_state(self.settler.cells), made.cost)

    def write(self, writes: Writes, olds: Writes) -> None:
        """Change the settler's cells. `olds` keeps the earlier code of each that differs from it now."""
        _note(writes, self.settler.cells, olds)
        self.settler.write(writes)

    def settle(self, olds: Writes) -> Iterator[Instance]:
        """Fire them in the settler's cells, and give each once it has fired. If they do not end, raise `InputError`.

        Brent's method finds a cycle: each state is compared with the one after the last power of two of firings.
        """
        marked, marked_at = Writes(), 0
        for number in count(1):
            if (made := self.settler.first()) is None:
                return
            for earlier in olds, marked:
                _note(made.writes, self.settler.cells, earlier)
            self.settler.write(made.writes)
            if not marked:
                raise self._cycle(number - marked_at)
            if number > MOST_FIRINGS:
                raise self._too_many(self._firing(made))
            if number == _LONG and (excess := self._past_the_limit(as_state(self.settler.cells))):
                raise self._too_many(excess)
            if number.bit_count() == 1:
                marked, marked_at = {}, number
            yield made

    def _past_the_limit(self, state: Cells) -> Firing | None:
        """The firing that passes the limit, found quickly. Rest, a cycle and a mistake are left to the interpreter."""
        if self._generate is None or len(state) + sum(rule.size for rule in self._file.model.automatic) > _SMALL:
            return None
        first_firing, marked = self._generate(self._file.model), state
        with suppress(Mistake):
            for number in range(_LONG + 1, MOST_FIRINGS + 1):
                if not (found := first_firing(state)) or (state := found[0][1]) == marked:
                    return None
                if number % _LONG == 0:
                    checkpoint()
                    marked = state if number.bit_count() == 1 else marked
            self.settler.move_to(state)
            return self._fire_next()
        return None

    def _fire_next(self) -> Firing | None:
        if (made := self.settler.first()) is None:
            return None
        self.settler.write(made.writes)
        return self._firing(made)

    def _too_many(self, last: Firing) -> InputError:
        message = f"the automatic rules fire more than {MOST_FIRINGS:,} times in a row, which is the limit"
        return InputError(
            Diagnostic(message, self._file.model.instance(last.move)[0].span, None, (self._described(last),))
        )

    def _cycle(self, length: int) -> InputError:
        notes, shown = [f"from: {self._file.describe_briefly(as_state(self.settler.cells))}"], list[Firing]()
        while len(shown) < min(length, _MOST_SHOWN) and (firing := self._fire_next()):
            shown.append(firing)
        notes += map(self._described, shown)
        if length > len(shown):
            notes.append(f"and after {plural(length - len(shown), 'more firing')} the first state is back")
        rule = self._file.model.instance(shown[0].move)[0]
        message = f"the automatic rules never come to rest: `{rule.name}` fires in a cycle of {plural(length, 'state')}"
        hint = "an automatic rule fires as long as it changes something, so give it a `when` that it makes false"
        return InputError(Diagnostic(message, rule.span, hint, tuple(notes)))

    def _described(self, firing: Firing) -> str:
        return f"`{self._file.move_name(firing.move)}` leads to: {self._file.describe_briefly(firing.state)}"


def cost_of(firings: Iterable[Instance]) -> Fraction:
    return sum((Fraction(each.cost) for each in firings if each.cost), Fraction(0))


def _note(writes: Writes, cells: Sequence[int], olds: Writes) -> None:
    for cell, code in writes.items():
        if olds.setdefault(cell, cells[cell]) == code:
            del olds[cell]
