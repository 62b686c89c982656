"""Everything that can go wrong in one state. Generated code notices it, and the rule file then explains it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from attrs import evolve

from prodsys.analysis import questions
from prodsys.compiler.program import Program
from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.ir.model import Cells, Rule
from prodsys.language.suspects import suspects
from prodsys.ruleset import RuleSet
from prodsys.search.solutions import Links
from prodsys.search.space import Arc, Solution
from prodsys.symmetry.counterexamples import Refuter

# `show` is interpreted, so it is tried only on the first goal and on the first few states and squares.
_DRAWN, _SQUARES = 30, 20_000
_MAPPED = 2_000  # states on which `symmetry` is tested, which means mapping each of their children
_MOST_FAULTS = 20


class Found(NamedTuple):
    """Something to tell the author of a file."""

    kind: str
    severity: str  # "error", "warning" or "note"
    diagnostic: Diagnostic
    state: Cells | None = None  # where it shows


class Inspector:
    """Keeps the states found so far, in order, and the first state to show each fault."""

    def __init__(self, rules: RuleSet, thorough: bool) -> None:
        program, space = rules.program, rules.space
        self.states: list[Cells] = []  # dead ends left out
        self.deadends: list[Cells] = []
        self.faults: list[Found] = []
        self.has_gaps = False  # a mistake has hidden some successors
        self.symmetry_states = 0  # on which the symmetries were tested
        self._file, self._model, self._thorough = rules.file, rules.model, thorough
        self.parents: Links = {}
        self._moves: set[int] = set()  # made since `_fired` was brought up to date
        self._fired: set[Rule] = set()
        self.reported: set[object] = set()  # the parts of the file whose fault has been reported
        self._inspected = self._squares = 0
        self._said: set[int] = set()
        self.idle_automatic = {rule: None for rule in self._model.automatic if not rules.file.fires_at_start(rule.name)}
        self._single_steps = cache(lambda: (program.successors().python(), program.automatic().python()))
        self._met_goal = False
        self._successors, self._is_goal = space.successors.python(), space.is_goal.python()
        self._is_deadend = space.is_deadend.python() if space.is_deadend else None
        self._is_broken = program.condition(questions.any_false(self._model.invariants)).python()
        self._successors_by = cache(lambda rule: Program(evolve(self._model, rules=(rule,))).function("successors"))
        self._number = cache(lambda term: program.number(term).python())
        self._risky = {name: term for name, term in self._model.heuristics.items() if thorough and term.may_fail}
        self._refuter = Refuter(program, space)
        for start in self._model.starts:
            self._add(start, None)

    def is_finished(self, seen: int) -> bool:
        return seen == len(self.states)

    def is_over(self, state: Cells) -> bool:
        """Whether the state ends a game. Elsewhere, moves go on past a goal."""
        return self._model.game is not None and self._meets_goal(state)

    def dead_goal(self) -> Cells | None:
        """The first dead end that meets the goal, which need not make sense there."""
        for state in self.deadends:
            with suppress(Mistake):
                if self._is_goal(state):
                    return state
        return None

    def unused_rules(self) -> list[Rule]:
        self._fired.update(self._model.rule_of(move) for move in self._moves)
        self._moves.clear()
        return [rule for rule in self._model.rules if rule not in self._fired and rule not in self.reported]

    def adopt(self, path: Solution) -> Cells:
        """Take in a shortest path that was found elsewhere, and give its last state."""
        for parent, move, state in zip(path.states, path.moves, path.states[1:], strict=False):
            self.parents.setdefault(state, (parent, move))
        last: Cells = path.states[-1]
        return last

    def inspect(self, state: Cells) -> None:
        file, game, is_goal = self._file, self._model.game, self._meets_goal(state)
        if self._attempt("invariant", self._is_broken, state, file.broken_invariant):
            self._note_broken_invariant(state)
        arcs = [] if game and is_goal else self._arcs(state)
        for move, child, _ in arcs:
            self._moves.add(move)
            if self._thorough and file.has_sayings:
                self._try_saying(state, move)
            if child not in self.parents:
                self._add(child, (state, move))
        if arcs and self.idle_automatic and not self.has_gaps:
            self._note_firings(state)
        for name, term in self._risky.items():
            self._attempt(term, self._number(term), state, partial(file.explain_mistake, heuristic=name))
        if game and (arcs or not self.has_gaps):
            term = game.maximize if arcs else game.payoff
            self._attempt(term, self._number(term), state, file.explain_mistake)
        self._inspected += 1
        is_early = self._inspected <= _DRAWN and self._squares < _SQUARES
        if self._thorough and (is_early or (is_goal and not self._met_goal)):
            self._explain("show", self._draw, state)
        if self._thorough and self._model.symmetries and self._inspected <= _MAPPED and not self.has_gaps:
            self.symmetry_states += 1
            self._attempt("symmetry", self._test_symmetries, state, file.explain_mistake)
        self._met_goal |= is_goal

    def _try_saying(self, state: Cells, move: int) -> None:
        """`say` is interpreted too, so it is tried in the first few states, and wherever a move is first made."""
        if self._inspected < _DRAWN or (move not in self._said and len(self._said) < _SQUARES):
            self._said.add(move)
            self._explain(("say", self._model.rule_of(move)), partial(self._file.said, move=move), state)

    def _note_firings(self, state: Cells) -> None:
        unsettled, automatic = self._single_steps()
        for _, child, _ in unsettled(state):
            while found := automatic(child):
                move, child, _ = found[0]
                self.idle_automatic.pop(self._model.rule_of(move), None)

    def _draw(self, state: Cells) -> None:
        self._squares += len(self._file.shown(state) or ())

    def _meets_goal(self, state: Cells) -> bool:
        return bool(self._attempt("goal", self._is_goal, state, self._file.unmet_goal))

    def _add(self, state: Cells, link: tuple[Cells, int] | None) -> None:
        self.parents[state] = link
        is_dead = self._is_deadend is not None and self._attempt("deadend", self._is_deadend, state, self._file.deadend)
        if is_dead is None:
            self.has_gaps = True
        else:
            (self.deadends if is_dead else self.states).append(state)

    def _arcs(self, state: Cells) -> Sequence[Arc]:
        try:
            return self._successors(state)
        except Mistake:
            self.has_gaps = True
        tried = (
            self._attempt(each, self._successors_by(each), state, partial(self._try, each))
            for each in self._model.rules
        )
        return [arc for arcs in tried for arc in arcs or ()]

    def _try(self, rule: Rule, state: Cells) -> None:
        for move in suspects(rule, state, if_it_fires=bool(self._model.automatic)):
            self._file.apply(state, move)

    def _attempt(
        self, part: object, function: Callable[[Cells], Any], state: Cells, explain: Callable[[Cells], object]
    ) -> Any:
        """The function's value, or None after a mistake."""
        try:
            return function(state)
        except Mistake:
            self._explain(part, explain, state)
            self._explain(part, self._file.explain_mistake, state)
            return None

    def _explain(self, part: object, explain: Callable[[Cells], object], state: Cells) -> None:
        """Record the error that `explain` gives or raises, unless this part of the file has one already."""
        if part not in self.reported:
            try:
                error = explain(state)
            except InputError as raised:
                error = raised
            if isinstance(error, InputError):
                self.reported.add(part)
                self._record("mistake", error.diagnostics[0], state)

    def _note_broken_invariant(self, state: Cells) -> None:
        first = next(each for each in self._model.invariants if not self._number(each.term)(state))
        if first.span not in self.reported and (why := self._file.broken_invariant(state)):
            self.reported.add(first.span)
            hint = "mend the rule that breaks it, or the invariant"
            self._record("invariant", why._replace(hint=hint), state)

    def _record(self, kind: str, diagnostic: Diagnostic, state: Cells) -> None:
        if len(self.faults) < _MOST_FAULTS and all(diagnostic.span != each.diagnostic.span for each in self.faults):
            notes = tuple(note for note in diagnostic.notes if not note.startswith("state: "))  # it is drawn instead
            self.faults.append(Found(kind, "error", diagnostic._replace(notes=notes), state))

    def _test_symmetries(self, state: Cells) -> None:
        if found := self._refuter.counterexample(state):
            span, what, image = found
            notes = (f"it maps this state to: {self._file.describe_briefly(image)}",)
            message = f"this `symmetry` joins two states that differ in {what}"
            hint = "a search that relied on it could give a wrong answer"
            self._record("symmetry", Diagnostic(message, span, hint, notes), state)
