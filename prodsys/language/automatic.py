"""The plain meaning of automatic rules: the first instance that applies fires, until the state is at rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import count
from operator import itemgetter

from prodsys.checkpoints import checkpoint
from prodsys.errors import Diagnostic, InputError, Mistake, plural
from prodsys.ir.build import const, read
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import MOST_FIRINGS, Bind, Cells, Model, Rule
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Const, Read, Term, Where, may_differ
from prodsys.ir.walk import subterms
from prodsys.language.problem_file import Firing, ProblemFile, Transition

View = Callable[[Cells], object]
Generate = Callable[[Model], Callable[[Cells], Sequence[tuple[object, Cells, object]]]]  # code for the first firing

_LONG = 2**14  # firings in a row, after which generated code looks for their end
_MOST_SHOWN = 8  # firings of a cycle
_MOST_REMEMBERED = 20_000  # instances of one rule


def _view(rule: Rule, arguments: tuple[int, ...]) -> View:
    """Gives, of a state, all the cells that an instance may read or write."""
    known: dict[Term, Term] = {each.local: const(code) for each, code in zip(rule.parameters, arguments, strict=True)}
    terms = []
    for step in rule.steps:
        terms.append(term := substitute(step.value if isinstance(step, Bind) else step.term, known))
        if isinstance(step, Bind) and isinstance(term, Const):
            known[step.local] = term
    written = [read(each.variable, each.position) for each, _ in assignments(rule.effects)]
    terms += [substitute(term, known) for term in (*terms_of(rule.effects), *written)]
    spans = set()
    for each in (each for term in terms for each in subterms(term) if isinstance(each, Read | Where)):
        low, high = (each.index.low, each.index.high) if isinstance(each, Read) else (0, each.variable.size - 1)
        spans.add((each.variable.first + int(low), each.variable.first + int(high) + 1))
    return itemgetter(slice(0), *(slice(*span) for span in spans))


class AutomaticRules:
    def __init__(
        self, file: ProblemFile, attempt: Callable[[int, Cells], Transition | None], generate: Generate | None
    ) -> None:
        """`attempt` gives what one instance does by itself in a state, if it applies."""
        self._file, self._attempt, self._rules = file, attempt, file.model.automatic
        self._generate = generate
        self._are_ranked = may_differ([rule.rank for rule in self._rules])
        self._idle: dict[int, tuple[View, object]] = {}  # what each instance saw when it last failed to apply
        self.fired_at_start: set[str] = set()

    def starts_at_rest(self) -> tuple[Cells, ...]:
        starts: dict[Cells, None] = {}
        for start in self._file.model.starts:
            state = start
            with self.set_off_by("`start`", start):
                for firing in self.firings(start):
                    state = firing.state
                    self.fired_at_start.add(self._file.model.instance(firing.move)[0].name)
            starts[state] = None
        return tuple(starts)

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
        cost = Fraction(0)
        for firing in self.firings(state):
            state = firing.state
            if firing.cost:
                cost += Fraction(firing.cost)
        return state, cost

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
        """All that fire from this state on. A sequence that does not end raises `InputError`.

        Brent's method finds a cycle: each state is compared with the one after the last power of two of firings.
        """
        marked, marked_at = state, 0
        for number in count(1):
            checkpoint()
            if (firing := self._first(state)) is None:
                return
            state = firing.state
            if state == marked:
                raise self._cycle(state, number - marked_at)
            if number > MOST_FIRINGS:
                raise self._too_many(firing)
            if number == _LONG and (excess := self._past_the_limit(state)):
                raise self._too_many(excess)
            if number.bit_count() == 1:
                marked, marked_at = state, number
            yield firing

    def _past_the_limit(self, state: Cells) -> Firing | None:
        """The firing that passes the limit, found quickly. Rest, a cycle and a mistake are left to the interpreter."""
        if self._generate is None:
            return None
        first_firing, marked = self._generate(self._file.model), state
        with suppress(Mistake):
            for number in range(_LONG + 1, MOST_FIRINGS + 1):
                if not (found := first_firing(state)) or (state := found[0][1]) == marked:
                    return None
                if number % _LONG == 0:
                    checkpoint()
                    marked = state if number.bit_count() == 1 else marked
            return self._first(state)
        return None

    def _first(self, state: Cells) -> Firing | None:
        """Unless their ranks may differ, the instances after the first that applies are not looked at."""
        applying = self._applying(state)
        first = min(applying, key=lambda each: each[1].rank, default=None) if self._are_ranked else next(applying, None)
        return None if first is None else Firing(first[0], first[1].states[0], first[1].cost)

    def _applying(self, state: Cells) -> Iterator[tuple[int, Transition]]:
        """A firing changes few cells, so an instance that did not apply is skipped until one that it reads differs."""
        for rule in self._rules:
            moves: Iterable[int] = range(rule.first_move, rule.first_move + rule.size)
            if rule.size > _MOST_REMEMBERED:
                from prodsys.language.suspects import suspects

                moves = suspects(rule, state, if_it_fires=True)
            for move in moves:
                view, seen = self._idle.get(move, (None, None))
                if view and view(state) == seen:
                    continue
                if made := self._attempt(move, state):
                    yield move, made
                elif 1 < rule.size <= _MOST_REMEMBERED:
                    view = view or _view(*self._file.model.instance(move))
                    self._idle[move] = view, view(state)

    def _too_many(self, last: Firing) -> InputError:
        message = f"the automatic rules fire more than {MOST_FIRINGS:,} times in a row, which is the limit"
        return InputError(
            Diagnostic(message, self._file.model.instance(last.move)[0].span, None, (self._described(last),))
        )

    def _cycle(self, state: Cells, length: int) -> InputError:
        notes, shown = [f"from: {self._file.describe_briefly(state)}"], list[Firing]()
        while len(shown) < min(length, _MOST_SHOWN) and (firing := self._first(state)):
            shown.append(firing)
            state = firing.state
        notes += map(self._described, shown)
        if length > len(shown):
            notes.append(f"and after {plural(length - len(shown), 'more firing')} the first state is back")
        rule = self._file.model.instance(shown[0].move)[0]
        message = f"the automatic rules never come to rest: `{rule.name}` fires in a cycle of {plural(length, 'state')}"
        hint = "an automatic rule fires as long as it changes something, so give it a `when` that it makes false"
        return InputError(Diagnostic(message, rule.span, hint, tuple(notes)))

    def _described(self, firing: Firing) -> str:
        return f"`{self._file.move_name(firing.move)}` leads to: {self._file.describe_briefly(firing.state)}"
