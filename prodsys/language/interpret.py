"""The plain meaning of expressions. It works out constants, replays plans and finds mistakes.

Each syntax node becomes, once, a function of an environment: the local names and, under `STATE`, the cells.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import cast

from attrs import evolve

from prodsys.checkpoints import checkpoint
from prodsys.ir.model import Cells
from prodsys.ir.notation import brief
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Characters, Domain, Value
from prodsys.language import limits, operations, sequences, tables
from prodsys.language.cells import read, value_at
from prodsys.language.data.pictures import picture_of_rows
from prodsys.language.data.reading import DataFiles
from prodsys.language.faults import Echo, Fault, Misuse, wrong
from prodsys.language.functions import GATHERERS, STRICT
from prodsys.language.meter import Meter
from prodsys.language.names import Names
from prodsys.language.nodes import children, is_goal, may_copy, strict_name
from prodsys.language.operations import COMPARISONS, number, tidy
from prodsys.language.reachability import Searcher
from prodsys.language.syntax import (
    Call,
    Comparison,
    Comprehension,
    Definition,
    Expr,
    Field,
    For,
    Index,
    Literal,
    Loops,
    Name,
    Operation,
    Pattern,
    Picture,
)
from prodsys.language.tables import code_of

Environment = dict[str, Value]
Code = Callable[[Environment], Value]
STATE = ""


def word_sought(node: Comparison, number: int) -> str | None:
    """The `"ab"` of a link `"ab" in x`. In a text it would never be found, where its author expects a search."""
    name, left = node.operators[number], node.operands[number]
    if name.endswith("in") and isinstance(left, Literal) and isinstance(left.value, str) and len(left.value) > 1:
        return left.value
    return None


def word_in_text(word: Value) -> Misuse:
    hint = f"write `{brief(word)} in words(t)` for a word, or `len(split(t, {brief(word)})) > 1` for any part"
    return Misuse(f"`in` finds one character in a text, and `{brief(word)}` has more", hint)


def comparator(node: Comparison, number: int) -> Callable[[Value, Value], bool]:
    """The test for one link of a chain."""
    usual = COMPARISONS[node.operators[number]]

    def test(word: Value, within: Value) -> bool:
        if isinstance(within, str | Characters):
            raise word_in_text(word)
        return usual(word, within)

    return test if word_sought(node, number) else usual


def literal(node: Literal | Picture) -> Value:
    if isinstance(node, Picture):
        return picture_of_rows(node.rows, node.span)
    return node.value if isinstance(node.value, bool | str) else tidy(node.value)


def bind(name: Name, value: Value, environment: Environment) -> None:
    """Give a value to the name of a `let` or `for`, or take it apart."""
    environment[name.name] = value
    if isinstance(name, Pattern):
        try:
            parts = sequences.unpacked(value, len(name.parts))
        except Fault as fault:
            raise fault.at(name.span) from None
        for part, each in zip(name.parts, parts, strict=True):
            bind(part, each, environment)


def code_or_fault(value: Value, domain: Domain, role: str, node: Expr) -> int:
    """The code of the value of `node`, at which any fault is placed."""
    try:
        return code_of(value, domain, role)
    except Fault as fault:
        raise fault.at(node.span) from None


class Interpreter:
    """The checker fills in `constants`, `variables`, `types` and `goal` as it works them out."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.constants: dict[str, Value] = {"bool": BOOL, **names.symbols}
        if "bool" in names.definitions:
            del self.constants["bool"]
        self.variables: dict[str, Variable] = {}
        self.types: dict[Expr, Domain] = {}  # of parameters
        self.goal: dict[str, Value] = {}
        self.goal_is_known = True
        self.meter = Meter()
        self.files = DataFiles()
        self._code: dict[Expr, Code] = {}
        self._searchers: dict[Definition, Searcher] = {}

    def value(self, node: Expr, environment: Environment) -> Value:
        return self.code(node)(environment)

    def holds(self, node: Expr, environment: Environment) -> bool:
        return self._condition(node)(environment)

    def number(self, node: Expr, environment: Environment) -> operations.Numeric:
        try:
            return number(self.value(node, environment))
        except Fault as fault:
            raise fault.at(node.span) from None

    def bindings(self, loops: Loops, environment: Environment, weight: int = 1) -> Iterator[Environment]:
        """Each way through some `for`s and `if`s. An environment is only good until the next is asked for."""
        return self._loops(loops, weight)(environment)

    def arguments(self, definition: Definition, nodes: Iterable[Expr], environment: Environment) -> Environment:
        """The environment in which the body of a def is evaluated."""
        inner = {STATE: environment.get(STATE, ())}
        for (name, domain), node in zip(definition.parameters, nodes, strict=True):
            inner[name.name] = value = self.value(node, environment)
            if domain and domain not in self.types:
                raise Echo
            if domain and value not in self.types[domain]:
                code_or_fault(value, self.types[domain], parameter_role(name, definition), node)
        return inner

    def code(self, node: Expr) -> Code:
        if (code := self._code.get(node)) is None:
            checkpoint()
            code = self._code[node] = self._translate(node)
        return code

    def _translate(self, node: Expr) -> Code:
        if node in self.names.broken:
            return _echo
        match node:
            case Literal() | Picture():
                return _once(_located(node, partial(literal, node), []))
            case Name():
                return self._name(node)
            case Operation(_, "and" | "or" | "not" | "if"):
                return self._logic(node)
            case Comparison():
                return self._comparison(node)
            case Call() if definition := self.names.function(node):
                return self._call(definition, node.arguments)
            case Call(_, Name(_, "read"), (name,)):
                return _located(node, partial(self.files.read, node.span.source), [self.code(name)])
            case Index(_, Name() as base) if self.array(base):
                return self._cell(self.variables[base.name], node)
            case Field(_, base, field) if is_goal(base):
                return _located(node, partial(self.goal_value, field.name), [])
            case Field(_, base, field):
                part = partial(operations.part, field.name, self.names.fields[field.name])
                return _located(node, part, [self.code(base)])
            case Comprehension():
                code = self.comprehension(node)
            case Call() if self.names.is_search(node):
                code = self._search(node)
            case _:
                code = _located(node, STRICT[strict_name(node)], [self.code(child) for child in children(node)])
                code = self._charged(code, node) if may_copy(node) else code
        needs = self.names.needs(node)
        return code if needs.locals or needs.state else _once(code)

    def _charged(self, code: Code, node: Expr) -> Code:
        meter = self.meter

        def charged(environment: Environment) -> Value:
            if type(value := code(environment)) is not int:
                meter.copied(node.span, value)
            return value

        return charged

    def array(self, name: Name) -> Variable | None:
        """The state array that a name refers to, if it does."""
        variable = self.variables.get(name.name) if self.names.definition(name, "state") else None
        return variable if variable and variable.indices is not None else None

    def goal_value(self, name: str) -> Value:
        if name not in self.goal:
            hint = f"`goal.{name}` needs a goal of the form `{name} == constant`, alone or joined to others by `and`"
            raise Misuse(f"the goal gives `{name}` no value", hint) if self.goal_is_known else Echo()
        return self.goal[name]

    def _name(self, node: Name) -> Code:
        if node in self.names.binders:
            return itemgetter(node.name)
        if (value := self.constants.get(node.name)) is not None:
            return lambda environment: value
        if variable := self.variables.get(node.name):
            return lambda environment: read(variable, cast(Cells, environment[STATE]))
        definition = self.names.definition(node, "def")
        return self._call(definition, ()) if definition else _echo

    def _call(self, definition: Definition, arguments: tuple[Expr, ...]) -> Code:
        if definition in self.names.broken:
            return _echo
        body = self.code(definition.value)
        return lambda environment: body(self.arguments(definition, arguments, environment))

    def _search(self, node: Call) -> Code:
        definition, (source, _, *further) = self.names.steps_of(node), node.arguments
        if definition in self.names.broken:
            return _echo
        start, reads_state = self.code(source), definition.name.name in self.names.stateful
        passing = evolve(definition, parameters=definition.parameters[1:])

        def search(environment: Environment) -> Value:
            first, inner = start(environment), self.arguments(passing, further, environment)
            arguments = [inner[name.name] for name, _ in passing.parameters]
            state = cast(Cells, inner[STATE]) if reads_state else ()
            try:
                return self.searcher(definition).answer(node.function.name, first, arguments, state)
            except Fault as fault:
                raise fault.at(source.span) from None

        return search

    def searcher(self, definition: Definition) -> Searcher:
        """What searches over the steps that a def gives."""
        if definition not in self._searchers:
            if (typed := definition.parameters[0].type) is None or typed not in self.types:
                raise Echo
            body = self.steps_code(definition, self.types[typed])
            names = [name.name for name, _ in definition.parameters]

            def evaluate(member: Value, arguments: Sequence[Value], state: Cells) -> Value:
                self.meter.charge(limits.WORK_PER_MEMBER, definition.name.span)
                return body({STATE: state, **dict(zip(names, (member, *arguments), strict=True))})

            self._searchers[definition] = Searcher(definition, self.types[typed], evaluate)
        return self._searchers[definition]

    def steps_code(self, definition: Definition, domain: Domain) -> Code:
        """The body of a def whose first argument will always be taken from the domain."""
        return self.code(definition.value)

    def _cell(self, variable: Variable, node: Index) -> Code:
        index, role = self.code(node.index), f"the index type of `{variable.name}`"
        indices = cast(Domain, variable.indices)

        def cell(environment: Environment) -> Value:
            position = code_or_fault(index(environment), indices, role, node.index)
            return value_at(variable, position, cast(Cells, environment[STATE]))

        return cell

    def _condition(self, node: Expr) -> Callable[[Environment], bool]:
        code = self.code(node)

        def condition(environment: Environment) -> bool:
            if type(value := code(environment)) is not bool:
                raise wrong("a condition", value).at(node.span)
            return value

        return condition

    def _logic(self, node: Operation) -> Code:
        first = self._condition(node.operands[0])
        if node.operator == "not":
            return lambda environment: not first(environment)
        if node.operator == "if":
            yes, no = map(self.code, node.operands[1:])
            return lambda environment: yes(environment) if first(environment) else no(environment)
        conditions, decisive = [self._condition(operand) for operand in node.operands], node.operator == "or"

        def connective(environment: Environment) -> Value:
            for condition in conditions:
                if condition(environment) is decisive:
                    return decisive
            return not decisive

        return connective

    def _comparison(self, node: Comparison) -> Code:
        first, *rest = map(self.code, node.operands)
        links = [(comparator(node, number), operand) for number, operand in enumerate(rest)]

        def comparison(environment: Environment) -> Value:
            left = first(environment)
            for test, operand in links:
                right = operand(environment)
                try:
                    if not test(left, right):
                        return False
                except Fault as fault:
                    raise fault.at(node.span) from None
                left = right
            return True

        return comparison

    def comprehension(self, node: Comprehension) -> Code:
        name = node.function.name if node.function else "{}"
        storing = limits.WORK_PER_MEMBER if name in ("{}", "[]", "distinct") else 0
        bindings = self._loops(node.loops, self.names.needs(node).size + storing)
        body = self._condition(node.value) if name in ("all", "any", "count") else self.code(node.value)
        if node.key:
            key, selective = self.code(node.key), not all(isinstance(loop, For) for loop in node.loops)

            def table(environments: Iterator[Environment]) -> Value:
                return tables.make_table(((key(each), body(each)) for each in environments), selective=selective)

            return _located(node, table, [bindings])
        return _located(node, lambda environments: GATHERERS[name](map(body, environments)), [bindings])

    def _loops(self, loops: Loops, weight: int) -> Callable[[Environment], Iterator[Environment]]:
        """Each `for` takes the `if`s that follow it, so that a binding passes through few generators."""
        if not loops:
            return lambda environment: iter([environment])
        head = loops[0]
        if not isinstance(head, For):
            condition, after = self._condition(head), self._loops(loops[1:], weight)
            return lambda environment: after(environment) if condition(environment) else iter(())
        end = next((n for n, loop in enumerate(loops) if n and isinstance(loop, For)), len(loops))
        conditions = [self._condition(cast(Expr, loop)) for loop in loops[1:end]]
        deeper = self._loops(loops[end:], weight) if loops[end:] else None
        members = _located(head.members, sequences.members, [self.code(head.members)])
        name, meter, is_pattern = head.name.name, self.meter, isinstance(head.name, Pattern)

        def bindings(environment: Environment) -> Iterator[Environment]:
            domain, inner = cast(Domain | list[Value], members(environment)), dict(environment)
            for inner[name] in meter.paced(head.members.span, weight, domain, sequences.length(domain)):
                if is_pattern:
                    bind(head.name, inner[name], inner)
                for condition in conditions:
                    if not condition(inner):
                        break
                else:
                    yield from deeper(inner) if deeper else (inner,)

        return bindings


def parameter_role(name: Name, owner: Definition) -> str:
    return f"the type of `{name.name}` in `{owner.name.name}`"


def _echo(environment: Environment) -> Value:
    raise Echo


def _once(code: Code) -> Code:
    """For what depends on nothing, but may be a mistake if it is reached."""
    result: Value | None = None

    def once(environment: Environment) -> Value:
        nonlocal result
        if result is None:
            result = code(environment)
        return result

    return once


def _located(node: Expr, function: Callable[..., Value], operands: list[Callable[[Environment], object]]) -> Code:
    """`function` of the operands' values, with any fault placed at `node`."""

    def located(environment: Environment) -> Value:
        try:
            return function(*[operand(environment) for operand in operands])
        except Fault as fault:
            raise fault.at(node.span) from None

    return located
