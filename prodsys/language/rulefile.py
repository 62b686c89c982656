"""A loaded rule file: the typed model for searching, and the interpreter for replaying and explaining."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from attrs import evolve

from prodsys.collector import collector_paused, spare_what_is_loaded
from prodsys.errors import Diagnostic, InputError, Source, Span
from prodsys.ir.model import Cells, Model, Rule
from prodsys.ir.notation import show
from prodsys.ir.sparse import as_state, editable
from prodsys.ir.values import Symbol, Value
from prodsys.ir.walk import variables_read
from prodsys.language import limits, syntax, uses
from prodsys.language.assignment import Writes
from prodsys.language.automatic import AutomaticRules, Generate
from prodsys.language.cells import notation
from prodsys.language.check import check
from prodsys.language.clauses import Clauses, branches
from prodsys.language.faults import Fault
from prodsys.language.given import INPUT, Override, gives_input
from prodsys.language.interpret import STATE, Environment, Interpreter
from prodsys.language.layers import merge
from prodsys.language.nodes import clauses_with, conjuncts, statements
from prodsys.language.parsing.parse import parse_expression
from prodsys.language.plain import reader
from prodsys.language.problem_file import Firing, Footprint, ProblemFile, Transition
from prodsys.language.resolution import resolve_expression
from prodsys.language.settler import Settler
from prodsys.language.syntax import Definition, Effects, Expr, For, Merged

_FRAMES = 10_000  # enough for `limits.DEPTH`
_INPUT_UNUSED = Diagnostic(
    "nothing in these rules depends on the constant `input`, so `--input` would be ignored",
    hint="the rules must use it, as in `const map = picture(input)`, and no `problem` or `--set` may replace that",
)


@collector_paused()
def load_source(
    source: Source, problem: str | None = None, overrides: Sequence[Override] = (), generate: Generate | None = None
) -> RuleFile:
    """With `generate`, a run of automatic rules that has no end is refused sooner."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    merged = merge(source, problem, overrides)
    rules = RuleFile(merged, *check(merged), generate)
    if any(map(gives_input, overrides)) and not rules.needs(INPUT):
        raise InputError(_INPUT_UNUSED)
    if rules.model.automatic:
        rules.model = evolve(rules.model, starts=rules._automatic.starts_at_rest())
    for start in rules.model.starts if rules.model.invariants else ():
        if broken := rules.broken_invariant(start):
            notes = (*broken.notes, f"start: {rules.describe_briefly(start)}")
            raise InputError(broken._replace(message="a start breaks this invariant", notes=notes))
    spare_what_is_loaded()
    return rules


class RuleFile(ProblemFile):
    notation = "rules"

    def __init__(
        self, merged: Merged, model: Model, interpreter: Interpreter, generate: Generate | None = None
    ) -> None:
        self.name, self.model, self._generate = merged.span.source.name, model, generate
        self.problem_names = tuple(merged.problems)
        self._merged, self._interpreter = merged, interpreter
        self._written = {each.name.name: each for each in merged.declarations if isinstance(each, syntax.Rule)}
        self._clauses: dict[Rule, Clauses] = {}
        self.has_sayings = bool(clauses_with(merged, "say"))
        self.has_questions = bool(statements(merged, "ask"))
        self._statements = {
            keyword: statements(merged, keyword)
            for keyword in ("goal", "deadend", "invariant", "show", "maximize", "payoff")
        }

    def declarations_in_force(self) -> list[tuple[Span, str]]:
        """Each with its text, without comments. What `use`, a `problem` or `--set` has replaced is not among them."""
        from prodsys.language.listing import listing

        return listing(self._merged.declarations)

    def move_name(self, move: int) -> str:
        rule, codes = self.model.instance(move)
        arguments = ", ".join(show(each.values[code]) for each, code in zip(rule.parameters, codes, strict=True))
        return f"{rule.name}({arguments})" if codes else rule.name

    def require_small_state(self) -> None:
        if len(self.model.starts[0]) > limits.CELLS:
            name = next(each.name for each in self.model.variables if each.first + each.size > limits.CELLS)
            message = f"with `{name}`, the state has more than {limits.CELLS:,} cells, which is the limit for a search"
            hint = "`solve --strategy recognize-act`, `consult` and `verify` keep only the facts, and take more"
            raise InputError(Diagnostic(message, self._interpreter.names.definitions[name].name.span, hint))

    def read_plan(self, source: Source) -> list[int]:
        from prodsys.language.plans import numbered_moves

        return numbered_moves(source, self.model, lambda argument: self._outside_value(argument, None))

    def evaluate(self, source: Source, state: Cells) -> Value:
        return self._outside_value(parse_expression(source), state)

    def _outside_value(self, node: Expr, state: Cells | None) -> Value:
        names = self._interpreter.names
        resolve_expression(names, node)
        if state is None and names.needs(node).state:
            raise InputError(Diagnostic("the argument of a move must be constant", node.span))
        self._interpreter.meter.reset()
        try:
            return self._interpreter.value(node, {STATE: state or ()})
        except Fault as fault:
            raise InputError(fault.at(node.span).diagnostic()) from None

    @contextmanager
    def _running(self, what: str | int, state: Cells) -> Iterator[Environment]:
        """Turns a fault into an error that names the state, and `what` was being evaluated: a move, if a number."""
        self._interpreter.meter.reset()
        try:
            yield {STATE: state}
        except Fault as fault:
            raise self._mistake(fault, what, state) from None

    def _mistake(self, fault: Fault, what: str | int, state: Cells) -> InputError:
        place = what if isinstance(what, str) else f"`{self.move_name(what)}`"
        hint = fault.hint
        if not hint and isinstance(what, int) and fault.culprit is not None:
            hint = "if the move should not be possible here, rule it out with a `when`"
        notes = (f"state: {self.describe_briefly(state)}",)
        return InputError(Diagnostic(f"in {place}: {fault.message}", fault.span, hint or None, notes))

    def clauses(self, move: int) -> Clauses:
        """Of the move's rule."""
        rule = self.model.rule_of(move)
        if rule not in self._clauses:
            self._clauses[rule] = Clauses(self._interpreter, self._written[rule.name], rule, self.usual_cost(rule))
        return self._clauses[rule]

    def usual_cost(self, rule: Rule) -> int:
        """Of a rule that does not say."""
        return 0 if self._written[rule.name].is_automatic or self.model.has_gains else 1

    def apply(self, state: Cells, move: int) -> Transition | Diagnostic:
        if made := self._attempt(move, state):
            return self._automatic.following(state, move, made) if self.model.automatic else made
        clauses, name = self.clauses(move), self.move_name(move)
        with self._running(move, state):
            environment = clauses.arguments(move, state)
            if unmet := clauses.unmet(environment):
                return self._refutation(f"a precondition of `{name}` is false", unmet, environment, False)
        return Diagnostic(f"`{name}` changes nothing", clauses.changes[0].span)

    @cached_property
    def _automatic(self) -> AutomaticRules:
        return self._new_automatic(self.model.starts[0])

    def _new_automatic(self, start: Cells) -> AutomaticRules:
        return AutomaticRules(self, Settler(self.model.automatic, start, self.clauses, self._mistake), self._generate)

    def at_rest(self, state: Cells) -> Cells:
        return self._automatic.at_rest(state)[0]

    def firings_after(self, state: Cells, move: int) -> list[Firing]:
        made, firings = self._attempt(move, state), []
        for before in made.states if made else ():
            for firing in self._automatic.firings(before):
                firings.append(firing._replace(said=self.said(before, firing.move)))
                before = firing.state
        return firings

    def fires_at_start(self, name: str) -> bool:
        return name in self._automatic.fired_at_start

    def said(self, state: Cells, move: int) -> str | None:
        if not self.has_sayings:
            return None
        clauses = self.clauses(move)
        with self._running(move, state):
            environment = clauses.arguments(move, state)
            return None if clauses.unmet(environment) else clauses.said(environment)

    def _attempt(self, move: int, state: Cells) -> Transition | None:
        """What one instance does by itself, if it applies."""
        clauses = self.clauses(move)
        environment = clauses.arguments(move, state)
        try:  # as in `_running`, which would slow the replay of a long plan
            if clauses.unmet(environment):
                return None
            states = tuple([_with_writes(state, writes) for writes in clauses.outcomes(environment)])
            if states and states.count(state) == len(states):
                return None
            return Transition(states, clauses.cost(environment), clauses.rank(environment))
        except Fault as fault:
            raise self._mistake(fault, move, state) from None

    def _refutation(self, message: str, node: Expr, environment: Environment, holds: bool) -> Diagnostic:
        from prodsys.language.explain import reasons

        return Diagnostic(message, node.span, None, reasons(self._interpreter, node, environment, holds))

    def _first(self, keyword: str, state: Cells, holds: bool, message: str) -> Diagnostic | None:
        """Explains the first condition after this keyword whose truth is `holds`, if there is one."""
        if not self._statements[keyword]:
            return None
        with self._running(f"{'the' if keyword == 'goal' else 'this'} `{keyword}`", state) as environment:
            for statement in self._statements[keyword]:
                for node in [statement.value] if holds else conjuncts(statement.value):
                    if self._interpreter.holds(node, environment) == holds:
                        return self._refutation(message, node, environment, holds)
        return None

    def unmet_goal(self, state: Cells) -> Diagnostic | None:
        if not self._statements["goal"]:
            return Diagnostic(f"this {'game' if self.model.game else 'file'} has no `goal`", self._merged.span)
        return self._first("goal", state, False, "the goal is not met")

    def deadend(self, state: Cells) -> Diagnostic | None:
        return self._first("deadend", state, True, "the state is a dead end")

    def broken_invariant(self, state: Cells) -> Diagnostic | None:
        return self._first("invariant", state, False, "an invariant is broken")

    def explain_mistake(self, state: Cells, heuristic: str | None = None) -> InputError:
        try:
            self._try_everything(state, heuristic)
        except InputError as error:
            return error
        hint = "inexact decimals, from `sqrt`, `**` or `/` by a variable, may have been rounded across a boundary"
        notes = (f"state: {self.describe_briefly(state)}",)
        return InputError(
            Diagnostic("the search met a mistake that does not recur in exact arithmetic", None, hint, notes)
        )

    def _try_everything(self, state: Cells, heuristic: str | None) -> None:
        from prodsys.language.suspects import suspects

        self.deadend(state)
        is_goal = self.unmet_goal(state) is None
        self._try_heuristic(state, heuristic)
        if is_goal:
            self._try_payoff(state)
        for statement in self._statements["maximize"]:
            with self._running("`maximize`", state) as environment:
                self._interpreter.holds(statement.value, environment)
        for rule in self.model.rules:
            for move in suspects(rule, state, if_it_fires=bool(self.model.automatic)):
                if made := self._attempt(move, state):
                    self._automatic.following(state, move, made)
        self._try_payoff(state)
        for each in self._merged.declarations:
            if isinstance(each, Effects) and each.keyword == "symmetry":
                with self._running("this `symmetry`", state) as environment:
                    images = [_with_writes(state, writes) for writes in branches(self._interpreter, each, environment)]
                with self._automatic.set_off_by("a `symmetry`", state):
                    for image in images:
                        self.at_rest(image)
        self.broken_invariant(state)

    def _try_payoff(self, state: Cells) -> None:
        for statement in self._statements["payoff"]:
            with self._running("the `payoff`", state) as environment:
                self._interpreter.number(statement.value, environment)

    def _try_heuristic(self, state: Cells, name: str | None) -> None:
        for each in self._merged.declarations:
            if isinstance(each, Definition) and (each.keyword, each.name.name) == ("heuristic", name):
                with self._running(f"the heuristic `{name}`", state) as environment:
                    estimate = self._interpreter.number(each.value, environment)
                    if not (estimate >= 0 or self.model.game or self.model.has_gains):
                        fault = Fault(f"the estimate is `{show(estimate)}`", "an estimate is at least 0")
                        raise fault.at(each.value.span)

    def readers(self) -> dict[str, Callable[[Cells], Any]]:
        return {variable.name: reader(variable) for variable in self.model.declared}

    def facts(self, state: Cells) -> list[str]:
        return [f"{each.name} = {notation(each, state)}" for each in self.model.declared]

    def describe(self, state: Cells) -> str:
        """The state on one line, as it would follow `start`."""
        return ", ".join(self.facts(state))

    def shown_names(self) -> set[str]:
        return self._interpreter.names.needed_by(self._statements["show"])

    def needs(self, name: str) -> bool:
        """Whether the state, a rule, the start, the goal or the like depends on a definition."""
        idle = ("const", "type", "def", "assert")
        roots = (each for each in self._merged.declarations if getattr(each, "keyword", "rule") not in idle)
        return name in self._interpreter.names.needed_by(roots)

    def shown(self, state: Cells) -> dict[Value, Value] | None:
        """What `show` draws, by the value of its loop variable, or the tuple of their values if it has not just one."""
        for statement in self._statements["show"]:
            names = [loop.name.name for loop in statement.loops if isinstance(loop, For)]
            with self._running("`show`", state) as environment:
                drawn: dict[Value, Value] = {}
                for inner in self._interpreter.bindings(statement.loops, environment):
                    key = tuple(inner[name] for name in names)
                    drawn[key[0] if len(key) == 1 else key] = self._interpreter.value(statement.value, inner)
                return drawn
        return None

    def unused(self) -> list[Diagnostic]:
        return uses.unused(self._interpreter.names, self._written.values(), self._merged.span.source)

    def goal_reads(self, part: int) -> set[str]:
        return {each.name for each in variables_read([self.model.goal[part].term])}

    def footprints(self) -> dict[str, Footprint]:
        return uses.footprints(self.model)

    def symbols(self) -> dict[str, Symbol]:
        return self._interpreter.names.symbols

    def declares(self, name: str) -> bool:
        return name in self._interpreter.names.definitions


def _with_writes(state: Cells, writes: Writes) -> Cells:
    cells = editable(state)
    for cell, code in writes.items():
        cells[cell] = code
    return as_state(cells)
