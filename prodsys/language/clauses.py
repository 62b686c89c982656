"""The clauses of a rule, interpreted on cells that need not be a whole state: a working memory, or a user's answers."""

from collections.abc import Callable, Iterator
from functools import partial
from math import prod
from typing import Any, cast

from prodsys.ir.model import Cells, Look, Parameter, Rule, WatchedCells
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Product, Value, show
from prodsys.language import syntax
from prodsys.language.assignment import Writes, write_effect
from prodsys.language.interpret import STATE, Environment, Interpreter, bind
from prodsys.language.nodes import conjuncts
from prodsys.language.operations import Numeric
from prodsys.language.syntax import Definition, Effect, Effects, Expr, Index, Literal, Name, Operation, Statement

_INSTANCE = " instance"  # the key, which is no name, of an instance's number among those of its rule
_MOST_LISTED = 2000  # values of a parameter


def watching(environment: Environment, look: Look) -> Environment:
    return {**environment, STATE: cast(Cells, WatchedCells(look))}


class Clauses:
    """Of a rule with `then`. Its methods raise `Fault` at a mistake."""

    def __init__(self, interpreter: Interpreter, written: syntax.Rule, rule: Rule, usual_cost: Numeric) -> None:
        self._interpreter, self.written, self.rule, self._usual_cost = interpreter, written, rule, usual_cost
        self._parameters = [
            (each.local.name, prod(later.codes for later in rule.parameters[place:]), each.codes, _values(each))
            for place, each in enumerate(rule.parameters, 1)
        ]
        self._steps: list[Callable[[Environment], Any]] = []  # each is false if the rule does not apply
        self._effects: list[tuple[int, Callable[[Environment, Writes], None]]] = []
        self._cost: tuple[int, Statement] | None = None
        self._hides_names = False  # whether a `let` comes after an effect or a cost, which must not see it
        for clause in written.clauses:
            if isinstance(clause, Definition):
                self._hides_names |= bool(self._effects or self._cost)
                self._steps.append(partial(self._let, clause))
            elif isinstance(clause, Effects):
                self._effects += [(len(self._steps), each) for each in self._writers(clause)]
            elif clause.keyword == "when":
                self._steps += map(self._test, conjuncts(clause.value))
            elif clause.keyword in ("cost", "gain"):
                self._cost = len(self._steps), clause

    def _let(self, clause: Definition, environment: Environment) -> bool:
        bind(clause.name, self._interpreter.value(clause.value, environment), environment)
        return True

    def _test(self, node: Expr) -> Callable[[Environment], Any]:
        variable = (
            self._interpreter.array(node.base) if isinstance(node, Index) and isinstance(node.base, Name) else None
        )
        if variable and variable.values is BOOL and (cell_of := self._cell(variable, cast(Index, node).index)):
            return lambda environment: environment[STATE][cell_of(environment)]  # type: ignore[index]
        return partial(self._interpreter.holds, node)

    def _writer(self, effect: Effect) -> Callable[[Environment, Writes], None]:
        write, variable = (
            partial(write_effect, self._interpreter, effect),
            self._interpreter.variables[effect.target.name],
        )
        is_plain = variable.values is BOOL and isinstance(effect.value, Literal) and not effect.loops
        if not (is_plain and effect.subscript and (cell_of := self._cell(variable, effect.subscript))):
            return write
        code = int(cast(Literal, effect.value).value is True)

        def write_truth(environment: Environment, writes: Writes) -> None:
            if writes.setdefault(cell_of(environment), code) != code:
                write(environment, writes)  # which says what is wrong

        return write_truth

    def _cell(self, variable: Variable, index: Expr) -> Callable[[Environment], int] | None:
        """A short way to a cell such as `parent[x, y]`, which most of a long replay is spent on.

        It is for an index made of parameters, each of the very type of its dimension, so that it needs no check.
        """
        is_tuple = isinstance(index, Operation) and index.operator == "()" and isinstance(variable.indices, Product)
        nodes = cast(Operation, index).operands if is_tuple else (index,)
        types = cast(Product, variable.indices).factors if is_tuple else (variable.indices,)
        parameters = {name: place for place, (name, _) in enumerate(self.written.parameters)}
        places = [parameters.get(self._interpreter.names.binders.get(node)) for node in nodes]  # type: ignore[arg-type]
        if [None if place is None else self.rule.parameters[place].values for place in places] != list(types):
            return None
        first, digits = (
            variable.first,
            [self._parameters[place][1:3] for place in cast(list[int], places)],
        )

        def cell_of(environment: Environment) -> int:
            number: Any = environment[_INSTANCE]
            position: int = 0
            for stride, count in digits:
                position = position * count + number // stride % count
            return first + position

        return cell_of

    def _writers(self, clause: Effects) -> list[Callable[[Environment, Writes], None]]:
        writers = list(map(self._writer, clause.effects))

        def for_each(environment: Environment, writes: Writes) -> None:
            for inner in self._interpreter.bindings(clause.prefix, environment):
                for write in writers:
                    write(inner, writes)

        return [for_each] if clause.prefix else writers

    def arguments(self, move: int, cells: Any) -> Environment:
        number = move - self.rule.first_move
        environment: Environment = {STATE: cells, _INSTANCE: number}
        for name, stride, count, value_of in self._parameters:
            environment[name] = value_of(number // stride % count)
        return environment

    def outcome(self, environment: Environment, look: Look | None = None) -> tuple[Writes, Numeric] | None:
        """What the instance writes, and its cost; or None if a condition is false. Effects read through `look`."""
        scopes = [dict(environment)] if self._hides_names else None  # after each step
        for step in self._steps:
            if not step(environment):
                return None
            if scopes:
                scopes.append(dict(environment))
        writes: Writes = {}
        for place, write in self._effects:
            scope = scopes[place] if scopes else environment
            write(watching(scope, look) if look else scope, writes)
        if self._cost is None:
            return writes, self._usual_cost
        place, clause = self._cost
        amount = self._interpreter.number(clause.value, scopes[place] if scopes else environment)
        return writes, -amount if clause.keyword == "gain" else amount

    def in_turn(self, environment: Environment) -> Iterator[tuple[Expr, bool]]:
        """Each `let`'s value and each conjunct, and whether it is a conjunct. A `let` is made once it is passed."""
        for clause in self.written.clauses:
            if isinstance(clause, Definition):
                yield clause.value, False
                self._let(clause, environment)
            elif clause.keyword == "when":
                yield from ((node, True) for node in conjuncts(cast(Statement, clause).value))


def _values(parameter: Parameter) -> Callable[[int], Value]:
    return (list(parameter.values) if parameter.codes <= _MOST_LISTED else parameter.values).__getitem__


def move_names(rule: Rule) -> Callable[[int], str]:
    """Quicker than naming each move by itself, since each argument is written once."""
    shown = [(each.codes, each.values, dict[int, str]()) for each in rule.parameters[::-1]]

    def name(move: int) -> str:
        rest, arguments = move - rule.first_move, ")"
        for codes, values, texts in shown:
            code = rest % codes
            arguments = f", {texts.get(code) or texts.setdefault(code, show(values[code]))}{arguments}"
            rest //= codes
        return f"{rule.name}({arguments[2:]}" if shown else rule.name

    return name
