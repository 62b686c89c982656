"""From declarations to the typed model, with every error that can be found without searching."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import TypeVar

from prodsys.checkpoints import checkpoint
from prodsys.errors import Diagnostic, InputError, Span
from prodsys.ir import build
from prodsys.ir.build import FALSE, TRUE, checked, const
from prodsys.ir.model import Bind, Cells, Condition, Game, Model, Parameter, Rule, Symmetry
from prodsys.ir.notation import brief
from prodsys.ir.terms import Term, Variable
from prodsys.ir.values import EMPTY, Domain, Lists, Product, Table, Value
from prodsys.language import limits, syntax, tables
from prodsys.language.data import places
from prodsys.language.faults import Fault, Misuse
from prodsys.language.given import texts_given
from prodsys.language.interpret import Interpreter
from prodsys.language.lowering import walks
from prodsys.language.lowering.costs import gains_as_costs, in_units, move_costs, negated, scale_for
from prodsys.language.lowering.effects import lowered
from prodsys.language.lowering.errors import MAYBE, Refusal, Scope
from prodsys.language.lowering.lower import Lowerer
from prodsys.language.lowering.numbers import Num, common_denominator, inexact
from prodsys.language.lowering.shapes import (
    FAILED,
    Known,
    Shape,
    held,
    member,
)
from prodsys.language.nodes import children, clauses_with, conjuncts, statements
from prodsys.language.quick.interpreter import QuickInterpreter
from prodsys.language.resolution import resolve_file
from prodsys.language.start_and_goal import Starts, fix_goal
from prodsys.language.syntax import Definition, Effects, Expr, Merged, Statement
from prodsys.language.variables import declared
from prodsys.scoped import setting

T = TypeVar("T")
_ONE, _ZERO = Num(const(1)), Num(const(0))


def check(merged: Merged) -> tuple[Model, Interpreter]:
    checker = _Checker(merged)
    result, trail = None, places.Trail(texts_given(merged.declarations))
    with suppress(Refusal), setting(places.TRAIL, trail):
        result = None if checker.names.is_too_large else checker.model()
    checker.interpreter.files.is_loading = False
    errors = [*checker.names.errors, *map(trail.explained, checker.lowerer.errors.values()), *checker.errors]
    if errors or result is None:
        errors.sort(key=lambda each: (each.span.source.name, each.span.start) if each.span else ())
        raise InputError(*(each for last, each in pairwise([None, *errors]) if each and not _repeats(each, last)))
    if asks := statements(merged, "ask"):
        from prodsys.language.asking import questions

        questions(checker.interpreter, asks)  # for its errors
    return result, checker.interpreter


def _repeats(error: Diagnostic, last: Diagnostic | None) -> bool:
    """Whether it says the same of the same line."""
    if not (last and last.span and error.span and last.message == error.message):
        return False
    return (
        last.span.source is error.span.source and "\n" not in last.span.source.text[last.span.start : error.span.start]
    )


class _Checker:
    def __init__(self, merged: Merged) -> None:
        self.merged, self.errors = merged, list[Diagnostic]()
        self.names = resolve_file(merged.declarations)
        self.interpreter = QuickInterpreter(self.names)
        self.lowerer = Lowerer(self.interpreter)
        self.moves = 0
        self.tried: float = 0  # how many of those moves are tried in one state
        self.defined: set[Definition] = set()
        self.state_types: dict[Definition, tuple[Domain | None, Domain]] = {}  # of the indices and the values
        self.gains = clauses_with(merged, "gain")
        self.costs: list[Num] = []  # of each rule; in a file with gains, its gain
        self.ranks: list[Num] = []

    def error(self, span: Span, message: str, hint: str | None = None) -> None:
        self.errors.append(Diagnostic(message, span, hint))

    def attempt(self, node: Expr, operation: Callable[[], T]) -> T | None:
        checkpoint()
        return self.lowerer.attempt(node, Scope(), operation, None)

    def each(self, kind: type[T], keyword: str = "rule") -> Iterator[T]:
        """The declarations of one kind that are worth checking."""
        for declaration in self.merged.declarations:
            if isinstance(declaration, kind) and getattr(declaration, "keyword", "rule") == keyword:
                self.lowerer.copies = 0
                if declaration not in self.names.broken:
                    yield declaration

    def model(self) -> Model:
        self._assertions()
        self._definitions(self.names.order)
        variables = self._variables()
        goal = self._conditions("goal")
        goal_codes = fix_goal(self.interpreter, [each.value for each in self.each(Statement, "goal")])
        if self.names.errors or self.lowerer.errors:  # what the goal fails to give may only follow from those
            self.interpreter.goal_is_known = False
        for definition in self.each(Definition, "def"):
            self._def(definition)
        unscaled = [self._rule(each) for each in self.each(syntax.Rule) if not each.is_automatic]
        chosen = len(unscaled)
        unscaled += [self._rule(each) for each in self.each(syntax.Rule) if each.is_automatic]
        maximize = [self.lowerer.condition(each.value, Scope()) for each in self.each(Statement, "maximize")]
        payoff = [self.lowerer.number(each.value, Scope()) for each in self.each(Statement, "payoff")]
        for show in self.each(Statement, "show"):
            self.attempt(show.value, partial(self._show, show))
        self._check_kind_of_problem()
        self._check_gains()
        scale = scale_for([*self.costs, *payoff])
        costs, ranks = (gains_as_costs if self.gains else move_costs)(self.costs, scale), _comparable(self.ranks)
        rules = tuple(rule(cost, rank) for rule, cost, rank in zip(unscaled, costs.terms, ranks, strict=True))
        estimates = self.each(Definition, "heuristic")
        heuristics = {each.name.name: self._heuristic(each, scale, bool(maximize)) for each in estimates}
        deadends = (each.value for each in self.each(Statement, "deadend"))
        return Model(
            variables=variables,
            rules=rules[:chosen],
            automatic=rules[chosen:],
            has_goal=bool(goal),
            has_gains=bool(self.gains),
            starts=self._starts(variables),
            goal=goal or (Condition(FALSE, self.merged.span),),
            goal_codes=goal_codes,
            deadends=tuple(Condition(self.lowerer.condition(node, Scope()), node.span) for node in deadends),
            invariants=self._conditions("invariant"),
            heuristics=heuristics,
            scale=scale,
            rounding=costs.rounding,
            symmetries=tuple(
                Symmetry(lowered(self.lowerer, [(each, Scope())]), each.span) for each in self.each(Effects, "symmetry")
            ),
            game=Game(maximize[0], in_units(payoff[0], scale)) if maximize and payoff else None,
        )

    def _constant(self, node: Expr) -> Value | None:
        shape = self.lowerer.shape(node, Scope())
        return shape.value if isinstance(shape, Known) else None

    def _type(self, node: Expr) -> Domain | None:
        if (value := self._constant(node)) is None:
            return None
        return self.attempt(node, partial(tables.members, value))

    def _indices(self, nodes: tuple[Expr, ...]) -> Domain | None:
        domains = [domain for domain in map(self._type, nodes) if domain]
        return None if len(domains) < len(nodes) else domains[0] if len(domains) == 1 else Product(domains)

    def _assertions(self) -> None:
        """Each is tested as soon as what it needs is known. Other errors may only follow from a false one."""
        refusal = None
        for assertion in self.each(Statement, "assert"):
            needed = self.names.needed_by([assertion])
            try:
                self._definitions([each for each in self.names.order if each.name.name in needed])
                holds = self.lowerer.condition(assertion.value, Scope())
            except Refusal as error:
                refusal = error
                continue
            if holds == FALSE:
                from prodsys.language.assertions import failure

                raise InputError(failure(self.interpreter, assertion), *self.names.errors)
            if holds != TRUE and not (self.names.errors or self.lowerer.errors):  # a mistake lies in a branch of it
                self.attempt(assertion.value, partial(self.interpreter.holds, assertion.value, {}))
        if refusal:
            raise refusal

    def _definitions(self, definitions: list[Definition]) -> None:
        """Work out the constants and types, those of the state variables included."""
        for each in definitions:
            self.lowerer.copies = 0
            if each in self.names.broken or each in self.defined:
                continue
            self.defined.add(each)
            indices = self._indices(each.indices) if each.indices else None
            is_sound = bool(indices or not each.indices)
            if each.keyword == "def":
                types = ((node, self._type(node)) for _, node in each.parameters if node)
                self.interpreter.types.update((node, domain) for node, domain in types if domain)
            elif each.keyword == "state":
                if (domain := self._type(each.value)) and is_sound:
                    self.state_types[each] = indices, domain
            else:
                value = self._type(each.value) if each.keyword == "type" else self._constant(each.value)
                if value is not None and is_sound:
                    self.attempt(each.value, partial(self._define, each.name.name, value, indices))

    def _define(self, name: str, value: Value, indices: Domain | None) -> None:
        if indices:
            value = tables.fitted(value, indices, f"`{name}`")
        elif isinstance(value, Table) and value.is_open:
            raise Misuse("a table with `else` needs an index type", f"write `const {name}[T] = ...`")
        if isinstance(value, Domain | Table) and value.name is None and value is not EMPTY:
            value.name = name
        self.interpreter.constants[name] = value

    def _variables(self) -> tuple[Variable, ...]:
        found = self.interpreter.variables
        for node in self.each(Definition, "state"):
            types = self.state_types.get(node)
            if types and (variable := self.attempt(node.value, partial(declared, node, *types, list(found.values())))):
                found[variable.name] = variable
        return tuple(part for each in found.values() for part in (each, each.members) if part)

    def _def(self, definition: Definition) -> None:
        """Check a def for any arguments, whether or not anything calls it."""
        scope = Scope(reach=MAYBE)
        for name, typed in definition.parameters:
            domain = self.interpreter.types.get(typed) if typed else None
            is_coded = domain and not isinstance(domain, Lists)
            argument = self.attempt(name, partial(_argument, name.name, domain)) if domain and is_coded else None
            scope = scope.naming(name.name, argument[1] if argument else FAILED)
        self.lowerer.shape(definition.value, scope)

    def _show(self, show: Statement) -> None:
        self.lowerer.loops(show.loops, Scope(), lambda scope: walks.of(self.lowerer.shape(show.value, scope)))

    def _conditions(self, keyword: str) -> tuple[Condition, ...]:
        conditions = []
        for statement in self.each(Statement, keyword):
            scope = Scope()
            for node in conjuncts(statement.value):
                conditions.append(Condition(self.lowerer.condition(node, scope), node.span))
                scope = scope.given(conditions[-1].term)
        return tuple(conditions)

    def _heuristic(self, definition: Definition, scale: int, is_game: bool) -> Term:
        self.lowerer.context = f"in the heuristic `{definition.name.name}`: "
        term = in_units(self.lowerer.number(definition.value, Scope()), scale)
        self.lowerer.context = ""
        return negated(term) if self.gains else term if is_game else checked(term, 0, math.inf)

    def _check_kind_of_problem(self) -> None:
        goal, maximize, payoff = (statements(self.merged, keyword) for keyword in ("goal", "maximize", "payoff"))
        if payoff and not maximize:
            self.error(payoff[0].span, "only a game has a `payoff`", "say whose turn it is: `maximize turn == X`")
        elif maximize and not payoff:
            self.error(
                maximize[0].span, "a game needs a `payoff`", "give the value to MAX of a final state: `payoff ...`"
            )
        elif not goal and not maximize and clauses_with(self.merged, "split", "outcome"):
            self.error(self.merged.span, "there is no `goal`", "say which problems are solved, as in `goal n == 1`")
        for rule in self.each(syntax.Rule) if maximize else ():
            for clause in rule.clauses:
                if clause.keyword in ("split", "outcome"):
                    self.error(clause.span, f"a game cannot have `{clause.keyword}`", "write each move with `then`")

    def _check_gains(self) -> None:
        if not self.gains:
            return
        note = f"the first `gain` is at {self.gains[0].span!r}"
        for each in [*clauses_with(self.merged, "cost", "split", "outcome"), *statements(self.merged, "maximize")]:
            hint = {
                "cost": "write a cost as a negative gain, such as `gain -3`",
                "maximize": "in a game, keep the score in the state and give it as the `payoff`",
            }.get(each.keyword, "a gain belongs to one path: write each move with `then`")
            self.errors.append(Diagnostic(f"a file with `gain` cannot have `{each.keyword}`", each.span, hint, (note,)))

    def _rule(self, rule: syntax.Rule) -> Callable[[Term, Term], Rule]:
        """The rule, once it is given its cost and rank: those are scaled together with all the others."""
        checkpoint()
        self.lowerer.context = f"in the rule `{rule.name.name}`: "
        first_move, steps = self.moves, list[Bind | Condition]()
        parameters, scope = self._parameters(rule)
        later: list[tuple[Statement | Effects, Scope]] = []
        for clause in rule.clauses:
            if isinstance(clause, Definition):
                binds: list[Bind] = []
                shape = held(clause.name.name, self.lowerer.shape(clause.value, scope), binds, always=True)
                scope = self.lowerer.binding(clause.name, shape, scope, binds)
                steps += binds
            elif isinstance(clause, Statement) and clause.keyword == "when":
                for node in conjuncts(clause.value):
                    steps.append(condition := Condition(self.lowerer.condition(node, scope), node.span))
                    scope = scope.given(condition.term)
            else:
                later.append((clause, scope))
        self._count_instances(rule, parameters, steps)
        clauses = [(clause, own._replace(reach=scope.reach)) for clause, own in later]
        changes = [(clause, own) for clause, own in clauses if isinstance(clause, Effects)]
        effects = lowered(self.lowerer, changes, [step.term for step in steps if isinstance(step, Condition)])
        others = [(clause, own) for clause, own in clauses if isinstance(clause, Statement)]
        numbers = {clause.keyword: self._number(clause, own) for clause, own in others if clause.keyword != "say"}
        for clause, own in others:
            for node in children(clause.value) if clause.keyword == "say" else ():
                self.lowerer.shape(node, own._replace(reach=MAYBE))  # only for its errors: it is interpreted
        self._check_clauses(rule, [clause for clause, _ in clauses])
        usual_cost = _ZERO if rule.is_automatic else _ONE
        self.costs.append(numbers.get("gain", _ZERO) if self.gains else numbers.get("cost", usual_cost))
        self.ranks.append(numbers.get("rank", _ZERO))
        self.lowerer.context = ""
        kind = changes[0][0].keyword if changes else "then"
        parts = rule.name.name, first_move, parameters, tuple(steps), kind, effects
        return partial(Rule, *parts, span=rule.span)

    def _number(self, clause: Statement, scope: Scope) -> Num:
        number = self.lowerer.number(clause.value, scope)
        if clause.keyword == "cost" and number.term.high < 0:
            self.lowerer.report(Fault("the cost is negative", "a cost is at least 0"), clause.value, scope)
        return number

    def _check_clauses(self, rule: syntax.Rule, clauses: list[Statement | Effects]) -> None:
        changes = [clause for clause in clauses if isinstance(clause, Effects)]
        if not changes:
            self.error(rule.name.span, f"the rule `{rule.name.name}` has no effect", "add `then x := value`")
        elif rule.is_automatic and (odd := next((clause for clause in changes if clause.keyword != "then"), None)):
            hint = "it leads to one state: write its effects with `then`"
            self.error(odd.span, f"an automatic rule cannot have `{odd.keyword}`", hint)
        elif odd := next((clause for clause in changes if clause.keyword != changes[0].keyword), None):
            hint = f"repeat the shared effects in each `{max(odd.keyword, changes[0].keyword, key=len)}`"
            self.error(odd.span, f"a rule cannot have both `{changes[0].keyword}` and `{odd.keyword}`", hint)
        for keyword in "cost", "gain", "rank", "say":
            for extra in [clause for clause in clauses if clause.keyword == keyword][1:]:
                self.error(extra.span, f"the rule `{rule.name.name}` already has a `{keyword}`")

    def _parameters(self, rule: syntax.Rule) -> tuple[tuple[Parameter, ...], Scope]:
        domains = [self._type(node) if node else None for _, node in rule.parameters]
        instances = math.prod(domain.size for domain in domains if domain)
        if self.moves + instances > limits.MOVES:
            self._too_many_instances(rule)
            domains, instances = [None] * len(domains), 0
        self.moves += instances
        parameters, scope = [], Scope().given(const(bool(instances)))
        for (name, _), domain in zip(rule.parameters, domains, strict=True):
            argument = self.attempt(name, partial(_argument, name.name, domain)) if domain else None
            if argument:
                parameters.append(argument[0])
            scope = scope.naming(name.name, argument[1] if argument else FAILED)
        return tuple(parameters), scope

    def _count_instances(
        self, rule: syntax.Rule, parameters: tuple[Parameter, ...], steps: list[Bind | Condition]
    ) -> None:
        """Where there are too many, only those count that a join would try."""
        if sum(each.size for each in self.interpreter.variables.values()) > limits.CELLS:
            return  # such a state is never searched, and the matcher goes through its facts
        tried: float = math.prod(each.codes for each in parameters)
        if self.tried + tried > limits.INSTANCES and not rule.is_automatic:
            from prodsys.ir.join_order import JoinOrder

            joins = JoinOrder(parameters, steps)
            tried = min(tried, joins.work(joins.best()))
        if self.tried + tried > limits.INSTANCES:
            self._too_many_instances(rule)
        else:
            self.tried += tried

    def _too_many_instances(self, rule: syntax.Rule) -> None:
        message = (
            f"with `{rule.name.name}`, the rules have more than {limits.INSTANCES:,} instances, which is the limit"
        )
        self.error(rule.name.span, message, "use `let` for a parameter that follows from the others or the state")

    def _starts(self, variables: tuple[Variable, ...]) -> tuple[Cells, ...]:
        written = [each for each in self.merged.declarations if isinstance(each, Effects) and each.keyword == "start"]
        if not written:
            some = list(self.interpreter.variables.values())[:3]
            example = ", ".join(f"{each.name} = {_example(each)}" for each in some if each.values.size)
            self.error(
                self.merged.span, "there is no `start`", f"give each variable a value: `start {example or 'x = 0'}`"
            )
        starts = Starts(self.lowerer, variables)
        added = [
            self.attempt(each.effects[0].target, partial(starts.add, each)) for each in self.each(Effects, "start")
        ]
        if written and not starts.states and added.count(True) == len(written):
            self.error(written[0].span, "this `start` gives no state", "its `for` and `if` let nothing through")
        return tuple(starts.states)


def _example(variable: Variable) -> str:
    return "{else: []}" if variable.lists and variable.indices else brief(variable.type[0])


def _comparable(ranks: list[Num]) -> list[Term]:
    try:
        return common_denominator(ranks)[0]
    except build.TooLarge:
        return list(map(inexact, ranks))


def _argument(name: str, domain: Domain) -> tuple[Parameter, Shape]:
    local = build.local(name, 0, build.fitting(domain.size) - 1)
    return Parameter(local, domain.size, domain), member(domain, local)
