"""Writing an expression as Python, with every `def` in place of its name."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import cast

from prodsys.ir.values import Domain, Listed, Table, Value
from prodsys.language import limits, operations, sequences, tables
from prodsys.language.faults import Fault, Misuse, wrong
from prodsys.language.functions import AGGREGATES, STRICT
from prodsys.language.interpret import STATE, Code, Interpreter, comparator, parameter_role
from prodsys.language.nodes import children, descendants, is_goal, may_copy, strict_name
from prodsys.language.quick import operators
from prodsys.language.quick.script import Operand, Script
from prodsys.language.quick.value_types import ListOf, SetOf, Type, either, is_plain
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

Scope = Mapping[str, Operand]

_SHORT = 1000  # an innermost loop with no more rounds than this is charged for all of them beforehand


def written(interpreter: Interpreter, node: Expr, types: Mapping[str, Type], whole_powers: bool) -> Code:
    """`types` has those of the local names that are known. See `operators.whole_power` for the last argument."""
    script = Script(node.span)
    names = interpreter.names.needs(node).locals
    scope = {name: script.store(f"environment[{script.named(name)}]", types.get(name)) for name in sorted(names)}
    script.line(f"return {_Writer(interpreter, script, whole_powers).varying(node, scope).text}")
    return script.function()


class _Writer:
    def __init__(self, interpreter: Interpreter, script: Script, whole_powers: bool) -> None:
        self.interpreter, self.names, self.script = interpreter, interpreter.names, script
        self.whole_powers = whole_powers
        self.loops_written = 0

    def value(self, node: Expr, scope: Scope) -> Operand:
        if isinstance(node, Name) and node in self.names.binders:
            return scope[node.name]
        needs = self.names.needs(node)
        if node not in self.names.broken and (needs.locals or needs.state):
            with self.script.at(node.span):
                return self.varying(node, scope)
        inside = list(descendants(node))
        takes_a_moment = needs.size == len(inside) and not any(isinstance(n, Comprehension) for n in inside)
        if takes_a_moment and not any(isinstance(each, Call) and self.names.is_search(each) for each in inside):
            with suppress(Fault):  # it is a mistake only if it is reached
                return self.script.constant(self.interpreter.value(node, {}))
        return self._interpreted(node, scope)

    def varying(self, node: Expr, scope: Scope) -> Operand:
        match node:
            case Operation(_, "not", (operand,)):
                return Operand(f"(not {self._condition(operand, scope)})", bool)
            case Operation(_, "and" | "or"):
                return self._connected(node.operator, [partial(self._condition, each, scope) for each in node.operands])
            case Operation(_, "if"):
                return self._choice(node, scope)
            case Comparison():
                return self._comparison(node, scope)
            case Comprehension():
                return self._comprehension(node, scope)
            case Call() if definition := self.names.function(node):
                return self._call(node, definition, scope)
            case Field(_, base, field) if not is_goal(base):
                return self._field(self.value(base, scope), field.name)
            case Name() | Field() | Literal() | Picture():
                return self._interpreted(node, scope)
            case Call() if node.function.name == "read" or self.names.is_search(node):
                return self._interpreted(node, scope)
            case Index(_, Name() as base) if self.interpreter.array(base):
                return self._interpreted(node, scope)
        return self._strict(node, [self.value(child, scope) for child in children(node)])

    def _interpreted(self, node: Expr, scope: Scope) -> Operand:
        script, names = self.script, sorted(self.names.needs(node).locals)
        entries = [f"{script.named(name)}: {scope[name].text}" for name in names]
        state = f"{STATE!r}: environment.get({STATE!r}, ())"
        return script.store(f"{script.named(self.interpreter.code(node))}({{{', '.join([state, *entries])}}})")

    def _strict(self, node: Expr, operands: list[Operand]) -> Operand:
        script, name, kinds = self.script, strict_name(node), [each.type for each in operands]
        if name == "**" and self.whole_powers and kinds == [int, int]:
            return operators.whole_power(script, *operands)
        if result := operators.strict(script, name, operands):
            return result
        result = script.store(script.call(STRICT[name], *operands), operators.result_type(name, kinds))
        if may_copy(node):
            charge = script.call(partial(self.interpreter.meter.copied, node.span), result)
            script.line(f"if type({result.text}) is not int: {charge}")
        return result

    def _field(self, base: Operand, name: str) -> Operand:
        position = self.names.fields[name]
        if isinstance(base.type, tuple) and position < len(base.type):
            return operators.parts(self.script, base)[position]
        return self.script.store(self.script.call(partial(operations.part, name, position), base))

    def _call(self, node: Call, definition: Definition, scope: Scope) -> Operand:
        script, types, inner = self.script, self.interpreter.types, {}
        if definition in self.names.broken or any(each and each not in types for _, each in definition.parameters):
            return self._interpreted(node, scope)
        for (name, typed), argument in zip(definition.parameters, node.arguments, strict=True):
            inner[name.name] = value = script.held(self.value(argument, scope))
            if typed:
                with script.at(argument.span):
                    refuse = partial(tables.code_of, domain=types[typed], role=parameter_role(name, definition))
                    fits = operators.comparison(script, "in", value, script.constant(types[typed]))
                    script.line(f"if not {fits or False}: {script.call(refuse, value)}")
        return self.value(definition.value, inner)

    def _condition(self, node: Expr, scope: Scope) -> str:
        operand = self.value(node, scope)
        if operand.type is not bool:
            with self.script.at(node.span):
                operand = self.script.store(self.script.call(_as_condition, operand))
        return operand.text

    def _connected(self, connective: str, conditions: list[Callable[[], str]]) -> Operand:
        script, first = self.script, conditions[0]()
        if len(conditions) == 1:
            return Operand(first, bool)
        result = script.store(first, bool)
        for condition in conditions[1:]:
            with script.block(f"if {result.text}" if connective == "and" else f"if not {result.text}"):
                script.line(f"{result.text} = {condition()}")
        return result

    def _choice(self, node: Operation, scope: Scope) -> Operand:
        script, result, kinds = self.script, self.script.fresh(), []
        heads = f"if {self._condition(node.operands[0], scope)}", "else"
        for head, alternative in zip(heads, node.operands[1:], strict=True):
            with script.block(head):
                operand = self.value(alternative, scope)
                script.line(f"{result} = {operand.text}")
                kinds.append(operand.type)
        return Operand(result, either(*kinds))

    def _comparison(self, node: Comparison, scope: Scope) -> Operand:
        script, operands = self.script, [self.value(node.operands[0], scope)]

        def link(number: int) -> str:
            right = self.value(node.operands[number + 1], scope)
            operands.append(right if number + 1 == len(node.operators) else script.held(right))
            name, test = node.operators[number], comparator(node, number)
            is_usual = test is operations.COMPARISONS[name]
            quick = operators.comparison(script, name, *operands[-2:]) if is_usual else None
            return quick or script.store(script.call(test, *operands[-2:])).text

        return self._connected("and", [partial(link, number) for number in range(len(node.operators))])

    def _comprehension(self, node: Comprehension, scope: Scope) -> Operand:
        script, name = self.script, node.function.name if node.function else "{}"
        weight = self.names.needs(node).size // limits.WRITTEN_OUT + 1
        if name in ("{}", "[]", "distinct"):
            return self._collection(node, name, scope, weight)
        initial = {"all": True, "any": False, "count": 0, "sum": 0, "product": 1}.get(name)
        total, kinds = script.store(repr(initial), type(initial)), []

        def body(inner: Scope) -> None:
            if name in ("all", "any", "count"):
                script.line(f"{total.text} {'+=' if name == 'count' else '='} {self._condition(node.value, inner)}")
            else:
                operand = script.held(self.value(node.value, inner))
                script.line(self._combined(name, total, operand))
                kinds.append(operand.type)

        self._loops(node.loops, scope, body, weight, {"all": f"not {total.text}", "any": total.text}.get(name))
        if initial is None:
            values = total.text if kinds != [int] else f"() if {total.text} is None else ({total.text},)"
            script.line(f"{total.text} = {script.named(AGGREGATES[name])}({values} or ())")
        return total if not kinds else total._replace(type=int if kinds == [int] else None)

    def _combined(self, name: str, total: Operand, operand: Operand) -> str:
        """The line that takes one more value into a sum, product, minimum or maximum."""
        so_far, value, aggregate = total.text, operand.text, self.script.named(AGGREGATES[name])
        if name == "sum" and operand.type is int:
            return f"{so_far} += {value}"
        if name in ("sum", "product"):
            return f"{so_far} = {aggregate}(({so_far}, {value}))"
        if operand.type is int:
            return f"if {so_far} is None or {value} {'<' if name == 'min' else '>'} {so_far}: {so_far} = {value}"
        return f"{so_far} = {self.script.named(_contenders)}({name!r}, {so_far}, {value})"

    def _collection(self, node: Comprehension, name: str, scope: Scope, weight: int) -> Operand:
        script, items, kinds = self.script, self.script.store("[]"), list[Type]()

        def body(inner: Scope) -> None:
            operands = [self.value(each, inner) for each in (node.key, node.value) if each]
            kinds.extend(each.type for each in operands)
            script.line(f"{items.text}.append(({', '.join(each.text for each in operands)}))")
            script.line(f"if len({items.text}) > {limits.LISTED}: raise {script.call(tables.too_many)}")

        self._loops(node.loops, scope, body, weight, None)
        script.line(f"{script.named(self.interpreter.meter)}.spent += len({items.text}) * {limits.WORK_PER_MEMBER}")
        if node.key:
            make = _plain_table if is_plain(kinds[0]) and kinds[1] is not None else tables.make_table
            selective = not all(isinstance(loop, For) for loop in node.loops)
            return script.store(script.call(partial(make, selective=selective), items))
        if name == "{}":
            return script.store(
                script.call(_plain_set if is_plain(kinds[0]) else tables.make_set, items), SetOf(*kinds)
            )
        if name == "distinct":
            return script.store(script.call(AGGREGATES[name], items), bool)
        return script.store(items.text if kinds[0] else script.call(tables.make_list, items), ListOf(*kinds))

    def _loops(self, loops: Loops, scope: Scope, body: Callable[[Scope], None], weight: int, stop: str | None) -> None:
        """All the loops end once `stop` holds."""
        script = self.script
        if not loops:
            return body(scope)
        if not isinstance(head := loops[0], For):
            script.line(f"if not {self._condition(head, scope)}: continue")
            return self._loops(loops[1:], scope, body, weight, stop)
        members, size, kind = self._members(head.members, scope)
        member, meter = Operand(script.fresh(), kind), self.interpreter.meter
        paced = f"{script.named(partial(meter.paced, head.members.span, weight))}({members}, {size})"
        self.loops_written += 1
        number, place = self.loops_written, len(script.lines)
        with script.block(f"for {member.text} in {paced}"):
            self._loops(loops[1:], {**scope, **self._bound(head.name, member)}, body, weight, stop)
            script.line(f"if {stop}: break" if stop else "pass")
        if self.loops_written == number:  # there is no loop inside it
            charge = f"if 0 < {size} <= {_SHORT}: {script.named(meter)}.spent += {size} * {weight}"
            loop = f"for {member.text} in {members} if {size} <= {_SHORT} else {paced}:"
            script.lines[place : place + 1] = [script.lines[place]._replace(text=each) for each in (charge, loop)]
        return None

    def _members(self, node: Expr, scope: Scope) -> tuple[str, str, Type]:
        """What a loop goes through, its size, which for a range may be negative, and the type of its members."""
        script = self.script
        with script.at(node.span):
            if isinstance(node, Operation) and node.operator == "..":
                ends = [script.held(self.value(each, scope)) for each in node.operands]
                low, high = (
                    (each if each.type is int else script.store(script.call(operations.integer, each))).text
                    for each in ends
                )
                return script.store(f"range({low}, {high} + 1)").text, script.store(f"{high} - {low} + 1").text, int
            operand = self.value(node, scope)
            if isinstance(operand.known, Table):
                with suppress(Fault):
                    operand = script.constant(tables.members(operand.known))
            kind = operand.type.member if isinstance(operand.type, ListOf | SetOf) else None
            if isinstance(operand.known, Domain) and operand.known.size <= _SHORT:
                return script.store(script.named(list(operand.known))).text, str(operand.known.size), kind
            members = script.store(script.call(sequences.members, operand))
            size = script.store(script.call(sequences.length, members))
            return members.text, size.text, str if operand.type is str else kind

    def _bound(self, name: Name, value: Operand) -> dict[str, Operand]:
        script, scope = self.script, {name.name: value}
        if isinstance(name, Pattern):
            if not (isinstance(value.type, tuple) and len(value.type) == len(name.parts)):
                unpacked = script.call(partial(sequences.unpacked, count=len(name.parts)), value)
                with script.at(name.span):
                    value = script.store(unpacked, (None,) * len(name.parts))
            for part, each in zip(name.parts, operators.parts(script, value), strict=True):
                scope |= self._bound(part, script.held(each))
        return scope


def _contenders(name: str, so_far: list[Value] | None, value: Value) -> list[Value]:
    """The best so far, and before it the tuples without an order, which are no mistake if a later one beats them."""
    contenders = so_far or [value]
    try:
        contenders[-1] = operations.extreme(name, (contenders[-1], value))
    except Misuse:
        if not isinstance(value, tuple):
            raise
        contenders.append(value)
    return contenders


def _as_condition(value: Value) -> bool:
    if type(value) is not bool:
        raise wrong("a condition", value)
    return value


def _plain_set(members: list[Value]) -> Domain:
    return Listed(list(dict.fromkeys(members)))


def _plain_table(pairs: list[tuple[Value, Value]], selective: bool) -> Table:
    entries = dict(cast(list[tuple[int, Value]], pairs))
    if len(entries) < len(pairs):
        return tables.make_table(pairs, selective=selective)
    return Table(Listed(list(entries)), list(entries.values()), selective=selective)
