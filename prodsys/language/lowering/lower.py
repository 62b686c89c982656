"""Type checking, and lowering from syntax to shapes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar, cast

from prodsys.ir import build
from prodsys.ir.build import FAIL, FALSE, TRUE, apply, connect, under
from prodsys.ir.model import Bind
from prodsys.ir.terms import Const, Term, Variable
from prodsys.ir.values import Lists, Table
from prodsys.language import functions, limits
from prodsys.language.assignment import not_an_array
from prodsys.language.faults import Excess, Fault, Misuse
from prodsys.language.interpret import Interpreter, comparator, literal, parameter_role, word_in_text, word_sought
from prodsys.language.lowering import arrays, comprehensions, hulls, lists, operators, scalars, searches, sets, walks
from prodsys.language.lowering.errors import MAYBE, NEVER, Reporter, Scope
from prodsys.language.lowering.locating import code_in, locate
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import (
    FAILED,
    Known,
    Parts,
    Shape,
    Truth,
    Whole,
    alternatives,
    bound,
    choice,
    has_collections,
    held,
    kinds,
    member,
    require,
)
from prodsys.language.lowering.stored import value_at
from prodsys.language.lowering.tabulate import may_be_text
from prodsys.language.lowering.walks import Walk
from prodsys.language.nodes import children, is_goal, strict_name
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

T = TypeVar("T")
_MOST_ALTERNATIVES = 12  # of a value, before they become one code


class Lowerer(Reporter):
    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__(interpreter.names)
        self.interpreter = interpreter
        self.copies = 0  # how often a loop's body has been lowered again, in nodes

    def shape(self, node: Expr, scope: Scope) -> Shape:
        if node in self.names.broken or (scope.reach == NEVER and scope.caller):
            return FAILED
        if type(node) is Name:
            return self._name(node, scope)
        if type(node) is Literal:
            return Known(literal(node))
        return self.attempt(node, scope, partial(self._shape, node, scope), FAILED)

    def demand(self, node: Expr, scope: Scope, convert: Callable[[Shape], Shape]) -> Shape:
        """`convert` of an expression's shape. Each branch of an `if` must suit it."""
        if isinstance(node, Operation) and node.operator == "if":
            return self.attempt(node, scope, partial(self._if, node, scope, convert), FAILED)
        shape = self.shape(node, scope)
        return shape if shape is FAILED else self.attempt(node, scope, partial(convert, shape), FAILED)

    def term(self, node: Expr, scope: Scope, convert: Callable[[Shape], Term]) -> Term:
        result = self.demand(node, scope, lambda shape: Num(convert(shape)))
        return result.term if isinstance(result, Num) else FAIL

    def condition(self, node: Expr, scope: Scope) -> Term:
        return self.term(node, scope, scalars.as_condition)

    def number(self, node: Expr, scope: Scope) -> Num:
        return scalars.as_number(self.demand(node, scope, scalars.as_number))

    def _shape(self, node: Expr, scope: Scope) -> Shape:
        match node:
            case Picture():
                return Known(literal(node))
            case Index(_, Name() as base) if self.names.definition(base, "state") and not self._has_positions(base):
                return self._cell(node, self.interpreter.variables.get(base.name), scope)
            case Operation(_, "and" | "or" | "not"):
                return _truth(self._logic(node, scope))
            case Operation(_, "if"):
                return self._if(node, scope, lambda shape: shape)
            case Comparison():
                return _truth(self._chain(node, 0, self.shape(node.operands[0], scope), scope))
            case Call() if definition := self.names.function(node):
                return self._inlined(definition, node.function, node.arguments, scope)
            case Call(_, Name(_, "read"), (name,)):
                return self._read(node, self.shape(name, scope), scope)
            case Call() if self.names.is_search(node):
                return self._search(node, scope)
            case Field(_, base, field) if is_goal(base):
                return self._goal(field.name)
            case Field(_, base, field):
                return scalars.part(field.name, self.names.fields[field.name], self.shape(base, scope))
            case Comprehension():
                return self._comprehension(node, scope)
        operands = [self.shape(child, scope) for child in children(node)]
        values = [operand.value for operand in operands if isinstance(operand, Known)]
        if len(values) == len(operands):
            return Known(functions.STRICT[strict_name(node)](*values))
        if any(operand is FAILED for operand in operands):
            return FAILED
        return _few(operators.STRICT[strict_name(node)](*operands))

    def _name(self, node: Name, scope: Scope) -> Shape:
        if node in self.names.binders:
            return scope.locals[node.name]
        if (value := self.interpreter.constants.get(node.name)) is not None:
            return Known(value)
        if variable := self.interpreter.variables.get(node.name):
            return self.attempt(node, scope, partial(_whole, variable, False), FAILED)
        definition = self.names.definition(node, "def")
        return self._inlined(definition, node, (), scope) if definition else FAILED

    def _read(self, call: Call, name: Shape, scope: Scope) -> Shape:
        if name is FAILED or scope.reach == NEVER:
            return FAILED
        if not isinstance(name, Known):
            raise Misuse("the name of a file must be constant", "read each one in a `const`, and look its text up")
        return Known(self.interpreter.files.read(call.span.source, name.value))

    def _goal(self, name: str) -> Shape:
        if (variable := self.interpreter.variables.get(name)) is None:
            return FAILED
        value = self.interpreter.goal_value(name)
        is_partial = isinstance(value, Table) and value.keys.size < variable.size
        return Known(value) if is_partial else _whole(variable, True)

    def _has_positions(self, name: Name) -> bool:
        """Whether a state variable is one tuple, string or list, and no array."""
        variable = self.interpreter.variables.get(name.name)
        return variable is not None and variable.indices is None and any(map(lists.has_positions, variable.type.kinds))

    def _cell(self, node: Index, variable: Variable | None, scope: Scope) -> Shape:
        if variable is None:
            self.shape(node.index, scope)
            return FAILED
        return value_at(variable, self._position(variable, node.index, scope))

    def _position(self, variable: Variable, node: Expr, scope: Scope) -> Term:
        if variable.indices is None:
            raise not_an_array(variable)
        return self.term(node, scope, lambda index: arrays.position_in(variable, index))

    def _logic(self, node: Operation, scope: Scope) -> Term:
        terms = []
        for operand in node.operands:
            terms.append(term := self.condition(operand, scope))
            scope = scope.given(term if node.operator == "and" else apply("not", term))
        return apply(node.operator, *terms)

    def _if(self, node: Operation, scope: Scope, convert: Callable[[Shape], Shape]) -> Shape:
        condition = self.condition(node.operands[0], scope)
        yes = self.demand(node.operands[1], scope.given(condition), convert)
        no = self.demand(node.operands[2], scope.given(apply("not", condition)), convert)
        return _few(choice(condition, yes, no))

    def _chain(self, node: Comparison, number: int, left: Shape, scope: Scope) -> Term:
        name, is_last = node.operators[number], number + 1 == len(node.operators)
        binds: list[Bind] = []
        right = self.shape(node.operands[number + 1], scope)
        right = right if is_last else held("middle", right, binds)
        if isinstance(left, Known) and isinstance(right, Known):
            term: Term = build.const(comparator(node, number)(left.value, right.value))
        elif (word := word_sought(node, number)) and may_be_text(right):
            raise word_in_text(word)
        else:
            term = FAIL if left is FAILED or right is FAILED else operators.COMPARISONS[name](left, right)
        if is_last:
            return term
        scope = scope.given(term)
        rest = self.attempt(node, scope, partial(self._chain, node, number + 1, right, scope), FAIL)
        return under(binds, connect("and", [term, rest]))

    def _inlined(self, definition: Definition, call: Name, arguments: tuple[Expr, ...], scope: Scope) -> Shape:
        binds: list[Bind] = []
        if (inner := self.passed(definition, arguments, scope, binds)) is None:
            return FAILED
        return bound(binds, self.shape(definition.value, Scope(inner, scope.reach, scope.caller or call)))

    def _search(self, node: Call, scope: Scope) -> Shape:
        definition, (source, _, *further) = self.names.steps_of(node), node.arguments
        binds: list[Bind] = []
        start = held("source", self.shape(source, scope), binds)
        inner = self.passed(definition, further, scope, binds)
        if inner is None or start is FAILED or scope.reach == NEVER:
            return FAILED
        searcher, function = self.interpreter.searcher(definition), node.function.name
        values = [each.value for each in (start, *inner.values()) if isinstance(each, Known)]
        if len(values) > len(inner) and definition.name.name not in self.names.stateful:
            try:
                return bound(binds, Known(searcher.answer(function, values[0], values[1:], ())))
            except Fault as fault:
                raise fault.at(source.span) from None
        first, typed = definition.parameters[0]
        graph = searches.Graph(definition, self.interpreter.types[cast(Expr, typed)])
        sources = self.attempt(source, scope, partial(graph.sources, start), FAIL)
        body = Scope(inner, min(scope.reach, MAYBE), scope.caller or node.function).naming(first.name, graph.node)
        arcs = self.attempt(definition.value, body, partial(graph.arcs, self.shape(definition.value, body)), None)
        return FAILED if arcs is None else bound(binds, searches.searched(function, graph, sources, arcs))

    def passed(
        self, definition: Definition, arguments: Sequence[Expr], scope: Scope, binds: list[Bind]
    ) -> dict[str, Shape] | None:
        """The values of the last parameters of a def, one for each argument, unless there is an error."""
        inner: dict[str, Shape] = {}
        parameters = definition.parameters[len(definition.parameters) - len(arguments) :]
        for (name, typed), node in zip(parameters, arguments, strict=True):
            inner[name.name] = shape = held(name.name, self.shape(node, scope), binds)
            if typed and shape is not FAILED:
                narrow = partial(self._narrowed, shape, typed, parameter_role(name, definition), binds)
                inner[name.name] = self.attempt(node, scope, narrow, FAILED)
        return None if definition in self.names.broken or any(shape is FAILED for shape in inner.values()) else inner

    def _narrowed(self, shape: Shape, typed: Expr, role: str, binds: list[Bind]) -> Shape:
        if (domain := self.interpreter.types.get(typed)) is None:
            return FAILED
        if isinstance(domain, Lists) and not isinstance(shape, Known) and "list" in kinds(shape):
            require(build.choose(sets.contains(shape, Known(domain)), FALSE, FAIL), binds)
            return shape
        code = code_in(domain, shape, role)
        if isinstance(shape, Known) or locate(domain, shape).inside == TRUE:
            return shape
        return held("argument", member(domain, code), binds)

    def binding(self, name: Name, shape: Shape, scope: Scope, binds: list[Bind]) -> Scope:
        """The scope after a `let` or `for` has named a shape that was held, or has taken it apart."""
        if not isinstance(name, Pattern):
            return scope.naming(name.name, shape)
        count = len(name.parts)
        parts = self.attempt(name, scope, partial(lists.unpacked, shape, count, binds), [FAILED] * count)
        for part, each in zip(name.parts, parts, strict=True):
            scope = self.binding(part, held(part.name, each, binds), scope, binds)
        return scope

    def loops(
        self, loops: Loops, scope: Scope, body: Callable[[Scope], Walk[T]], distinct: bool = True, once: bool = False
    ) -> Walk[T]:
        """A set's member may be met again unless `distinct`. With `once`, not even a list's member is met again."""
        if not loops:
            return body(scope)
        head, rest = loops[0], loops[1:]
        if not isinstance(head, For):
            condition = self.condition(head, scope)
            return walks.given(condition, self.loops(rest, scope.given(condition), body, distinct, once))

        def members(shape: Shape) -> Walk[Shape]:
            return sets.walk(sets.without_repeats(shape) if once else shape, distinct, head.name.name, with_lists=True)

        shape = self.shape(head.members, scope)
        items = self.attempt(head.members, scope, partial(members, shape), None)
        items = members(FAILED) if items is None else items
        self._copy(head.members, sum(1 for _ in walks.leaves(items)) - 1)

        def each(item: Shape) -> Walk[T]:
            binds: list[Bind] = []
            inner = self.binding(head.name, item, scope.at_most(NEVER if item is FAILED else MAYBE), binds)
            return walks.after(binds, self.loops(rest, inner, body, distinct, once))

        return walks.expanded(items, each)

    def _copy(self, node: Expr, count: int) -> None:
        self.copies += max(count, 0)
        if self.copies > limits.COPIES:
            message = (
                f"with its sets written out, this needs more than {limits.COPIES:,} loop bodies, which is the limit"
            )
            raise Excess(message, "loop over a type, with an `if` to pick the members")

    def _comprehension(self, node: Comprehension, scope: Scope) -> Shape:
        needs = self.names.needs(node)
        known = {name: each.value for name in needs.locals if isinstance(each := scope.locals[name], Known)}
        if not needs.state and len(known) == len(needs.locals) and scope.reach != NEVER:
            return Known(self.interpreter.value(node, known))
        match node.function.name if node.function else None:
            case "all" | "any" | "count" as name:
                walk = self.loops(node.loops, scope, lambda s: walks.of(self.condition(node.value, s)), name == "count")
                term = walks.folded({"all": "and", "any": "or", "count": "+"}[name], walk, lambda leaf: leaf)
                return Num(term) if name == "count" else _truth(term)
            case "sum" | "product" as name:
                numbers = self.loops(node.loops, scope, lambda s: walks.of(self.number(node.value, s)))
                return lists.combined(name, lambda: numbers)
            case "distinct":
                return lists.combined("distinct", partial(self._members, node, scope))
            case "[]":
                return comprehensions.computed(partial(self._members, node, scope))
            case "min" | "max" as name:
                values = partial(self.loops, node.loops, scope, lambda s: walks.of(self.shape(node.value, s)), False)
                return lists.extreme(name, values, partial(self._members, node, scope))
        return self._collection(node, scope)

    def _members(self, node: Comprehension, scope: Scope, distinct: bool = True, once: bool = False) -> Walk[Shape]:
        """The values of a comprehension, in order and held. Those of a table are pairs of a key and its entry."""

        def each(scope: Scope) -> Walk[Shape]:
            self._copy(node, 1)
            binds: list[Bind] = []
            parts = [held("member", self.demand(n, scope, sets.single), binds) for n in (node.key, node.value) if n]
            return walks.after(binds, walks.of(Parts(tuple(parts)) if node.key else parts[0]))

        return self.loops(node.loops, scope, each, distinct, once)

    def _collection(self, node: Comprehension, scope: Scope) -> Shape:
        variables = [loop.name for loop in node.loops if isinstance(loop, For)]
        head = node.key or node.value
        parts = head.operands if isinstance(head, Operation) and head.operator == "()" else [head]
        is_distinct = set(variables) <= {self.names.binders.get(part) for part in parts if isinstance(part, Name)}
        items = partial(self._members, node, scope, is_distinct, once=is_distinct)
        if node.key:
            pairs = cast(Callable[[], Walk[Parts]], items)
            return arrays.computed(pairs, len(variables) < len(node.loops), is_distinct)
        return sets.evaluated(items(), sets.gathered(items, is_distinct))


def _truth(term: Term) -> Shape:
    return FAILED if term is FAIL else Known(bool(term.value)) if isinstance(term, Const) else Truth(term)


def _whole(variable: Variable, in_goal: bool) -> Shape:
    if variable.indices is not None:
        return Whole(variable, in_goal)
    return value_at(variable, build.const(0), in_goal)


def _few(shape: Shape) -> Shape:
    is_many = alternatives(shape) > _MOST_ALTERNATIVES and not has_collections(kinds(shape))
    return hulls.coded(shape) if is_many else shape
