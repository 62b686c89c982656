"""A loaded rule file: the typed model for searching, and the interpreter for replaying and explaining."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from attrs import evolve

from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError, Source, Span, plural, similar
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Cells, Model
from prodsys.ir.terms import Read, Term, Where
from prodsys.ir.values import Symbol, Value, as_shown, show
from prodsys.ir.walk import subterms
from prodsys.language import syntax
from prodsys.language.automatic import AutomaticRules
from prodsys.language.cells import notation
from prodsys.language.check import check, clauses_with, statements
from prodsys.language.faults import Fault
from prodsys.language.given import INPUT, Override, gives_input
from prodsys.language.interpret import STATE, Environment, Interpreter, Writes, bind
from prodsys.language.layers import merge
from prodsys.language.nodes import children, conjuncts, descendants, introduced
from prodsys.language.operations import Numeric
from prodsys.language.plain import reader
from prodsys.language.problem_file import Firing, Footprint, ProblemFile, Transition
from prodsys.language.syntax import Call, Definition, Effects, Expr, For, Merged, Name, Statement
from prodsys.language.tables import code_of
from prodsys.language.uses import names_needed

_FRAMES = 10_000  # enough for `limits.DEPTH`
_MOST_PLAN_ERRORS = 20
_MOST_REMEMBERED = 10_000  # rule instances
_AFTER_SEMICOLON = re.compile(r"[^\S\n]*[;；][^\S\n]*(\w+)")
_INPUT_UNUSED = Diagnostic(
    "nothing in these rules depends on the constant `input`, so `--input` would be ignored",
    hint="the rules must use it, as in `const map = picture(input)`, and no `problem` or `--set` may replace that",
)


@collector_paused()
def load_source(source: Source, problem: str | None = None, overrides: Sequence[Override] = ()) -> RuleFile:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    merged = merge(source, problem, overrides)
    rules = RuleFile(merged, *check(merged))
    if any(map(gives_input, overrides)) and not rules.needs(INPUT):
        raise InputError(_INPUT_UNUSED)
    if rules.model.automatic:
        rules.model = evolve(rules.model, starts=rules._automatic.starts_at_rest())
    for start in rules.model.starts if rules.model.invariants else ():
        if broken := rules.broken_invariant(start):
            notes = (*broken.notes, f"start: {rules.describe_briefly(start)}")
            raise InputError(broken._replace(message="a start breaks this invariant", notes=notes))
    return rules


class RuleFile(ProblemFile):
    notation = "rules"

    def __init__(self, merged: Merged, model: Model, interpreter: Interpreter) -> None:
        self.name, self.model = merged.span.source.name, model
        self.problem_names = tuple(merged.problems)
        self._merged, self._interpreter = merged, interpreter
        self._written = {each.name.name: each for each in merged.declarations if isinstance(each, syntax.Rule)}
        self._instances: dict[int, tuple[syntax.Rule, Environment]] = {}
        self.has_sayings = bool(clauses_with(merged, "say"))
        self._rules = {rule.name: rule for rule in model.rules}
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

    def read_plan(self, source: Source) -> list[int]:
        from prodsys.language.plans import read_moves

        moves, errors, known = [], list[Diagnostic](), dict[str, int]()
        for node in read_moves(source):
            try:
                if (text := node.span.text) not in known:
                    known[text] = self._move(node)
                moves.append(known[text])
                self._refuse_semicolon(node.span)
            except InputError as error:
                errors += error.diagnostics
                if len(errors) >= _MOST_PLAN_ERRORS:
                    break
        if errors:
            raise InputError(*errors)
        return moves

    def _refuse_semicolon(self, move: Span) -> None:
        """A comment that starts with a rule's name may have been meant as the next move."""
        if (match := _AFTER_SEMICOLON.match(move.source.text, move.end)) and match[1] in self._rules:
            hint = "separate moves with commas or line ends; to leave one out, put `#` before it"
            message = "`;` starts a comment, so this move would be skipped"
            raise InputError(Diagnostic(message, Span(move.source, *match.span(1)), hint))

    def _move(self, node: Expr) -> int:
        name, arguments = (node.function, node.arguments) if isinstance(node, Call) else (node, ())
        if name.span.text in self._written and self._written[name.span.text].is_automatic:
            hint = "it fires by itself, so leave it out"
            raise InputError(Diagnostic(f"`{name.span.text}` is an automatic rule, and not a move", name.span, hint))
        if not isinstance(name, Name) or (rule := self._rules.get(name.name)) is None:
            hint = similar(name.span.text, list(self._rules)) or f"the rules are {', '.join(list(self._rules)[:12])}"
            raise InputError(Diagnostic(f"there is no rule `{name.span.text}`", name.span, hint))
        names = [each.local.name for each in rule.parameters]
        if len(arguments) != len(names):
            message = f"`{rule.name}` takes {plural(len(names), 'argument')}, not {len(arguments)}"
            raise InputError(
                Diagnostic(message, node.span, f"write `{rule.name}({', '.join(names)})`".replace("()", ""))
            )
        move = 0
        for parameter, argument in zip(rule.parameters, arguments, strict=True):
            value, role = self._outside_value(argument, None), f"the type of `{parameter.local.name}` in `{rule.name}`"
            try:
                move = move * parameter.codes + code_of(value, parameter.values, role)
            except Fault as fault:
                raise InputError(fault.at(argument.span).diagnostic()) from None
        return rule.first_move + move

    def evaluate(self, source: Source, state: Cells) -> Value:
        from prodsys.language.parsing.parse import parse_expression

        return self._outside_value(parse_expression(source), state)

    def _outside_value(self, node: Expr, state: Cells | None) -> Value:
        names = self._interpreter.names
        names.errors.clear()
        names.resolve(node)
        if names.errors:
            raise InputError(*names.errors)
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

    def apply(self, state: Cells, move: int) -> Transition | Diagnostic:
        self._interpreter.meter.reset()
        environment: Environment = {STATE: state}
        try:  # as in `_running`, which would slow the replay of a long plan
            result = self._fire(move, state, environment)
            if isinstance(result, Transition):
                return self._automatic.following(state, move, result) if self.model.automatic else result
            if isinstance(result, Span):
                return Diagnostic(f"`{self.move_name(move)}` changes nothing", result)
            return self._refutation(f"a precondition of `{self.move_name(move)}` is false", result, environment, False)
        except Fault as fault:
            raise self._mistake(fault, move, state) from None

    @cached_property
    def _automatic(self) -> AutomaticRules:
        return AutomaticRules(self, self._attempt)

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
        interpreter, (rule, arguments) = self._interpreter, self._instance(move)
        if not any(clause.keyword == "say" for clause in rule.clauses):
            return None
        with self._running(move, state) as environment:
            environment.update(arguments)
            for clause in rule.clauses:
                if isinstance(clause, Definition):
                    bind(clause.name, interpreter.value(clause.value, environment), environment)
                elif isinstance(clause, Statement) and clause.keyword == "say":
                    values = [as_shown(interpreter.value(node, environment)) for node in children(clause.value)]
                    return " ".join(value if isinstance(value, str) else show(value) for value in values)
        return None

    def _attempt(self, move: int, state: Cells) -> Transition | None:
        """What one instance does by itself, if it applies."""
        self._interpreter.meter.reset()
        try:
            result = self._fire(move, state, {STATE: state})
        except Fault as fault:
            raise self._mistake(fault, move, state) from None
        return result if isinstance(result, Transition) else None

    def _instance(self, move: int) -> tuple[syntax.Rule, Environment]:
        """The rule of a move, and its arguments. A long plan repeats its moves, so some are remembered."""
        if (found := self._instances.get(move)) is None:
            rule, codes = self.model.instance(move)
            arguments = {each.local.name: each.values[code] for each, code in zip(rule.parameters, codes, strict=True)}
            found = self._written[rule.name], arguments
            if len(self._instances) < _MOST_REMEMBERED:
                self._instances[move] = found
        return found

    def _fire(self, move: int, state: Cells, environment: Environment) -> Transition | Expr | Span:
        """The transition; or the false precondition; or the place of effects that change nothing."""
        interpreter, (rule, arguments) = self._interpreter, self._instance(move)
        environment.update(arguments)
        later: list[tuple[Statement | Effects, Environment]] = []
        for clause in rule.clauses:
            if isinstance(clause, Definition):
                bind(clause.name, interpreter.value(clause.value, environment), environment)
            elif isinstance(clause, Statement) and clause.keyword == "when":
                if not interpreter.holds(clause.value, environment):
                    return next(node for node in conjuncts(clause.value) if not interpreter.holds(node, environment))
            else:
                later.append((clause, dict(environment)))
        changes = [(clause, own) for clause, own in later if isinstance(clause, Effects)]
        states = self._changed(state, changes)
        if states and states.count(state) == len(states):
            return changes[0][0].span
        cost: Numeric = 0 if rule.is_automatic or self.model.has_gains else 1
        rank: Numeric = 0
        for clause, own in later:
            if isinstance(clause, Statement) and clause.keyword != "say":
                number = interpreter.number(clause.value, own)
                if clause.keyword == "rank":
                    rank = number
                elif clause.keyword == "gain":
                    cost = -number
                else:
                    cost = number
                    if not cost >= 0:
                        raise Fault(f"the cost is `{show(cost)}`", "a cost is at least 0").at(clause.value.span)
        return Transition(states, cost, rank)

    def _changed(self, state: Cells, clauses: list[tuple[Effects, Environment]]) -> tuple[Cells, ...]:
        is_single = clauses[0][0].keyword == "then"
        branches: list[Writes] = [{}] if is_single else []
        for clause, environment in clauses:
            for inner in self._interpreter.bindings(clause.prefix, environment) if clause.prefix else [environment]:
                if not is_single:
                    branches.append({})
                for effect in clause.effects:
                    self._interpreter.write(effect, inner, branches[-1])
        return tuple([_written(state, writes) for writes in branches])

    def _refutation(self, message: str, node: Expr, environment: Environment, holds: bool) -> Diagnostic:
        from prodsys.language.explain import reasons

        return Diagnostic(message, node.span, None, reasons(self._interpreter, node, environment, holds))

    def _first(self, keyword: str, state: Cells, holds: bool, message: str) -> Diagnostic | None:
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
        from prodsys.language.explain import suspects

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
                    images = self._changed(state, [(each, environment)])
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
        """The names that `show` reads, itself or through definitions."""
        return names_needed(self._interpreter.names, self._statements["show"])

    def needs(self, name: str) -> bool:
        """Whether the state, a rule, the start, the goal or the like depends on a definition."""
        idle = ("const", "type", "def", "assert")
        roots = (each for each in self._merged.declarations if getattr(each, "keyword", "rule") not in idle)
        return name in names_needed(self._interpreter.names, roots)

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
        names = self._interpreter.names
        used = {name.name for mentions in names.mentions.values() for name in mentions}
        read_locals = set(names.binders.values())
        found = [each for each in names.definitions.values() if each.name.name not in used]
        for rule in self._written.values():
            lets = (each for each in rule.clauses if isinstance(each, Definition))
            found += [each for each in lets if read_locals.isdisjoint(introduced(each.name))]
        return [
            Diagnostic(f"the `{each.keyword}` `{each.name.name}` is never used", each.name.span)
            for each in found
            if each.span.source is self._merged.span.source and not self._declares_names_in_use(each)
        ]

    def goal_reads(self, part: int) -> set[str]:
        return _variables_read([self.model.goal[part].term])

    def footprints(self) -> dict[str, Footprint]:
        """Whether a move is worth making also depends on what the dead ends read."""
        deadends = [each.term for each in self.model.deadends]
        automatic_effects = [effect for rule in self.model.automatic for effect in rule.effects]
        automatic_terms = [term for rule in self.model.automatic for term in terms_of([*rule.steps, *rule.effects])]
        return {
            rule.name: Footprint(
                _variables_read([*terms_of(rule.steps), *terms_of(rule.effects), *deadends, *automatic_terms]),
                {each.variable.name for each, _ in assignments([*rule.effects, *automatic_effects])},
            )
            for rule in self.model.rules
        }

    def symbols(self) -> dict[str, Symbol]:
        return self._interpreter.names.symbols

    def declares(self, name: str) -> bool:
        return name in self._interpreter.names.definitions

    def _declares_names_in_use(self, definition: Definition) -> bool:
        """Whether a type is there for the sake of its symbols, or of the names that it gives to a tuple's fields."""
        names = self._interpreter.names
        nodes = list(descendants(definition.value)) if definition.keyword == "type" else []
        fields = {name.name for node in nodes if isinstance(node, syntax.TupleType) for name, _ in node.fields}
        has_used_symbol = any(isinstance(node, Name) and names.uses[node.name] > 1 for node in nodes)
        return has_used_symbol or not fields.isdisjoint(names.fields_used)


def _variables_read(terms: list[Term]) -> set[str]:
    return {each.variable.name for term in terms for each in subterms(term) if isinstance(each, Read | Where)}


def _written(state: Cells, writes: Writes) -> Cells:
    cells = list(state)
    for cell, code in writes.items():
        cells[cell] = code
    return tuple(cells)
