"""Running a Python function's syntax tree. Where a test is unknown, both ways are run, and then joined."""

import ast
import builtins
import linecache
import math
import operator
from collections import ChainMap
from collections.abc import Callable, ItemsView, Iterable, Iterator, Sequence, ValuesView
from contextlib import contextmanager, suppress
from functools import cache, partial
from inspect import getclosurevars, signature, unwrap
from itertools import islice
from types import FunctionType, MethodType
from typing import Any

from prodsys.errors import Diagnostic, InputError, line_span
from prodsys.ir import build
from prodsys.ir.terms import Term
from prodsys.search.faults import definition, is_library
from prodsys.search.own import name_of
from prodsys.staging.containers import Collections, GuardedDict, GuardedList, Members, StateArray, UnknownState
from prodsys.staging.values import AlwaysRaises, Unknown, UnknownNumber, Unsupported, is_known, is_small

Names = dict[str, Any]
Path = tuple[Any, Names]  # a guard, and the local variables where it holds

# fmt: off
_OPERATORS: dict[type, tuple[str, Callable[..., Any]]] = {
    ast.Add: ("+", operator.add), ast.Sub: ("-", operator.sub), ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv), ast.FloorDiv: ("//", operator.floordiv), ast.Mod: ("%", operator.mod),
    ast.Pow: ("**", operator.pow), ast.BitAnd: ("", operator.and_), ast.BitOr: ("", operator.or_),
    ast.BitXor: ("", operator.xor), ast.LShift: ("", operator.lshift), ast.RShift: ("", operator.rshift),
    ast.Lt: ("<", operator.lt), ast.LtE: ("<=", operator.le), ast.Gt: (">", operator.gt), ast.GtE: (">=", operator.ge),
    ast.Is: ("", operator.is_), ast.IsNot: ("", operator.is_not),
}
# fmt: on
_READ_ONLY_METHODS = ("get", "items", "keys", "values", "index", "count", "copy")
_MOST_NESTED_CALLS = 30
_MOST_LISTED = 1_000_000  # items of an iterator, which may have no end


class _Merged:
    """A variable after a join. Most are never read again, so it is worked out only if it is."""

    def __init__(self, value: Callable[[], Any]) -> None:
        self.value = cache(value)


def _forced(value: Any) -> Any:
    return value.value() if isinstance(value, _Merged) else value


def _refuse_second_use() -> None:
    raise Unsupported("an iterator is used a second time; make a list of it, and index or slice that")


_USED = _Merged(_refuse_second_use)  # a variable whose iterator has been read


class _SymbolicInterpreter(Collections):
    def __init__(self) -> None:
        super().__init__()
        self.place: tuple[str, int] | None = None
        self.calls: list[FunctionType] = []
        self.names: Names = {}
        self.jumps: dict[type, list[Path]] = {}  # the paths that have left by `return`, `break` and `continue`
        self.iterators: dict[int, Any] = {}  # the lists that stand for iterators, by their identity

    def inline(self, function: FunctionType, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
        if len(self.calls) > _MOST_NESTED_CALLS:
            raise Unsupported("it calls itself, to a depth that depends on the state")
        node = _syntax(function)
        bound = self.tabulate(lambda: [signature(function).bind(*arguments, **named)])[0]
        bound.apply_defaults()
        outer = self.guard, self.names, self.jumps
        self.names, self.jumps = dict(bound.arguments), {ast.Return: []}
        self.calls.append(function)
        try:
            self.block([ast.copy_location(ast.Return(node.body), node)] if isinstance(node, ast.Lambda) else node.body)
            if not self.join([*self.jumps[ast.Return], (self.guard, {"return": None})], self.guard):
                raise AlwaysRaises
            return _forced(self.names["return"])
        finally:
            self.guard, self.names, self.jumps = outer
            self.calls.pop()

    def join(self, paths: list[Path], guard: Any = None) -> bool:
        """Go on from wherever one of the paths has come. `guard` is their union, if that is known already."""
        paths = [path for path in paths if path[0] is not False]

        def merged(name: str) -> Any:
            *others, (_, last) = [(when, names[name]) for when, names in paths if name in names]

            def selected() -> Any:
                result = _forced(last)
                for when, value in others:
                    result = self.select(when, _forced(value), result)
                return result

            return last if all(value is last for _, value in others) else _Merged(selected)

        self.names = {name: merged(name) for name in {name: None for _, names in paths for name in names}}
        self.guard = guard if guard is not None and paths else self._any([when for when, _ in paths])
        return bool(paths)

    def _jumps_taken(self) -> int:
        return sum(map(len, self.jumps.values()))

    def branch(self, condition: Any, yes: Callable[[], None], no: Callable[[], None]) -> None:
        guard, names, jumps, paths = self.guard, self.names, self._jumps_taken(), []
        for when, run in ((condition, yes), (self.negation(condition), no)):
            self.guard, self.names = self.both(guard, when), dict(names)
            if self.guard is not False:
                try:
                    run()
                    paths.append((self.guard, self.names))
                except AlwaysRaises:
                    pass
        self.join(paths, guard if self._jumps_taken() == jumps else None)

    def block(self, statements: Sequence[ast.stmt]) -> None:
        try:
            for statement in statements:
                if self.guard is not False:
                    self.statement(statement)
        except AlwaysRaises:
            self.guard = False

    def statement(self, node: ast.stmt) -> None:
        self.place = self.calls[-1].__code__.co_filename, node.lineno
        match node:
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self.assign(target, result)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.assign(target, self.value(value))
            case ast.AugAssign(target, operation, value):
                if isinstance(old := self.value(target), list | set | dict):
                    raise Unsupported("write `x = x + y` to extend a collection")
                self.assign(target, self.binary(operation, old, self.value(value)))
            case ast.If(test, body, other):
                self.branch(self.truth(self.value(test)), partial(self.block, body), partial(self.block, other))
            case ast.For(target, source, body, []):
                self.loop(target, self.members(self.value(source)), body)
            case ast.Return() | ast.Break() | ast.Continue():
                names = self.names
                if isinstance(node, ast.Return):
                    names = {"return": self.value(node.value) if node.value else None}
                self.jumps[type(node)].append((self.guard, names))
                self.guard = False
            case ast.Raise():
                self.require(False)
            case ast.Assert(test):
                self.require(self.truth(self.value(test)))
            case ast.Expr(value):
                self.value(value)
            case ast.While():
                raise Unsupported("loops are written out, so use `for _ in range(most)` with `break` for `while`")
            case _ if not isinstance(node, ast.Pass):
                raise Unsupported("this kind of statement is not supported")

    def loop(self, target: ast.expr, members: Members, body: list[ast.stmt]) -> None:
        def one_round(member: Any) -> None:
            guard, jumps = self.guard, self._jumps_taken()
            self.assign(target, member)
            self.block(body)
            paths, self.jumps[ast.Continue] = [*self.jumps[ast.Continue], (self.guard, self.names)], []
            self.join(paths, guard if self._jumps_taken() == jumps else None)

        outer, guard, returns = self.jumps, self.guard, len(self.jumps[ast.Return])
        self.jumps = {ast.Return: outer[ast.Return], ast.Break: [], ast.Continue: []}
        for present, member in members:
            self.branch(present, partial(one_round, member), lambda: None)
        paths, self.jumps = [*self.jumps[ast.Break], (self.guard, self.names)], outer
        self.join(paths, guard if len(outer[ast.Return]) == returns else None)

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.names[name] = value
            case ast.Tuple(parts) | ast.List(parts) if not any(isinstance(each, ast.Starred) for each in parts):
                for part, each in zip(parts, self.unpacked(value, len(parts)), strict=True):
                    self.assign(part, each)
            case ast.Subscript(container, key):
                self._changeable(self.value(container))[self.value(key)] = value
            case _:
                raise Unsupported("this kind of assignment is not supported")

    def _changeable(self, collection: Any) -> Any:
        if self.guard is not True or isinstance(collection, Unknown | StateArray):
            raise Unsupported("whether or how this changes a collection depends on the state; use a comprehension")
        return collection

    @contextmanager
    def assuming(self, condition: Any) -> Iterator[None]:
        """Run a part of an expression that is evaluated only where the condition holds."""
        guard, self.guard = self.guard, self.both(self.guard, condition)
        with suppress(AlwaysRaises):
            yield
        self.guard = guard

    def either(self, condition: Any, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        values, outer, before = [], self.names, dict(self.names)
        for when, evaluate in ((condition, yes), (self.negation(condition), no)):
            self.names = dict(before)
            with self.assuming(when):
                if self.guard is not False:
                    values.append(evaluate())
            outer |= {name: _USED for name, value in self.names.items() if value is _USED}
        self.names = outer
        if not values:
            raise AlwaysRaises
        return self.select(condition, values[0], values[-1])

    def value(self, node: ast.expr) -> Any:
        self.place = self.calls[-1].__code__.co_filename, node.lineno
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self._local(name) if name in self.names else self._global(name)
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                return {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)](map(self.value, parts))
            case ast.Dict(keys, values) if None not in keys:
                return dict(zip(map(self.value, filter(None, keys)), map(self.value, values), strict=True))
            case ast.Slice(low, high, step):
                return self.tabulate(slice, *(self.value(each) if each else None for each in (low, high, step)))
            case ast.Attribute(owner, name):
                if isinstance(whole := self.value(owner), UnknownState):
                    return self.variable(whole, name)
                if isinstance(whole, Unknown):
                    return self.tabulate(getattr, whole, name)
                return self.tabulate(lambda: getattr(whole, name))
            case ast.Subscript(container, key):
                return self.item(self.value(container), self.value(key))
            case ast.UnaryOp(ast.Not(), operand):
                return self.negation(self.truth(self.value(operand)))
            case ast.UnaryOp(ast.USub(), operand):
                return self.binary(ast.Sub(), 0, self.value(operand))
            case ast.BinOp(left, operation, right):
                return self.binary(operation, self.value(left), self.value(right))
            case ast.BoolOp(operation, operands):
                return self.connective(isinstance(operation, ast.And), operands)
            case ast.Compare(left, operations, rights):
                return self.chain(self.value(left), operations, rights)
            case ast.IfExp(test, yes, no):
                return self.either(self.truth(self.value(test)), partial(self.value, yes), partial(self.value, no))
            case ast.GeneratorExp(element, loops):
                return self._iterator(_gathered(self.members_of(element, loops), list))
            case ast.ListComp(element, loops) | ast.SetComp(element, loops):
                return _gathered(self.members_of(element, loops), type(node))
            case ast.DictComp(key, entry, loops):
                return _gathered(self.members_of(ast.copy_location(ast.Tuple([key, entry]), node), loops), ast.DictComp)
            case ast.Call(ast.Name("any" | "all" | "next" as name), [ast.GeneratorExp(element, loops), *rest], []):
                skipped, members = self.skipped, self.members_of(element, loops, name)
                self.skipped = skipped
                return self.call(self.value(node.func), [_gathered(members, list), *map(self.value, rest)], {})
            case ast.Call(function, arguments, keywords) if all(each.arg for each in keywords):
                named = {str(each.arg): self.value(each.value) for each in keywords}
                return self.call(self.value(function), list(map(self.value, arguments)), named)
        raise Unsupported("this kind of expression is not supported")

    def _iterator(self, members: Any) -> Any:
        """A list stands for an iterator. It cannot be used up as that would be, so a variable gives it only once."""
        self.iterators[id(members)] = members
        return members

    def _local(self, name: str) -> Any:
        if id(value := _forced(self.names[name])) in self.iterators:
            self.names[name] = _USED
        return value

    def _global(self, name: str) -> Any:
        function = self.calls[-1]
        names = ChainMap(dict(getclosurevars(function).nonlocals), function.__globals__, vars(builtins))
        return self.tabulate(lambda: names[name])

    def binary(self, operation: ast.AST, left: Any, right: Any) -> Any:
        if isinstance(operation, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
            holds = self.equal(left, right) if isinstance(operation, ast.Eq | ast.NotEq) else self.contains(right, left)
            return holds if isinstance(operation, ast.Eq | ast.In) else self.negation(holds)
        if type(operation) not in _OPERATORS:
            raise Unsupported("this operator is not supported")
        if isinstance(operation, ast.Is | ast.IsNot) and {type(left), type(right)} == {UnknownNumber, bool}:
            raise Unsupported("write `==` for `is` here")
        name, function = _OPERATORS[type(operation)]
        if name == "**" and not is_known(left) and type(right) is int and right < 0:
            right = float(right)  # a power of integer terms must be an integer
        return self.operate("" if name == "**" and not is_known(right) else name, function, left, right)

    def connective(self, is_and: bool, operands: list[ast.expr]) -> Any:
        head = self.value(operands[0])
        if len(operands) == 1:
            return head
        rest = partial(self.connective, is_and, operands[1:])
        yes, no = (rest, lambda: head) if is_and else (lambda: head, rest)
        return self.either(self.truth(head), yes, no)

    def chain(self, left: Any, operations: list[ast.cmpop], rights: list[ast.expr]) -> Any:
        right = self.value(rights[0])
        holds = self.binary(operations[0], left, right)
        if len(rights) == 1:
            return holds
        return self.either(holds, lambda: self.chain(right, operations[1:], rights[1:]), lambda: False)

    def members_of(self, element: ast.expr, loops: list[ast.comprehension], taker: str = "") -> Members:
        """A `taker` is a built-in function that stops at a decisive member. Those after it can then raise nothing."""
        if not loops:
            member = self.value(element)
            if taker:
                truth = build.TRUE if taker == "next" else self.term(self.truth(member))
                stops = [self.term(self.guard), build.apply("not", truth) if taker == "all" else truth]
                self.skipped = build.connect("or", [self.skipped, build.connect("and", stops)])
            return [(True, member)]
        source = self.value(loops[0].iter)
        found, outer, self.names = [], self.names, dict(self.names)
        try:
            for present, member in self.members(source):
                with self.assuming(present):
                    self.assign(loops[0].target, member)
                    for test in loops[0].ifs:
                        present = self.both(present, self.guard is not False and self.truth(self.value(test)))
                        self.guard = self.both(self.guard, present)
                    inner = [] if self.guard is False else self.members_of(element, loops[1:], taker)
                    found += [(self.both(present, also), each) for also, each in inner]
        finally:
            self.names = outer
        return found

    def call(self, function: Any, arguments: list[Any], named: dict[str, Any]) -> Any:
        given, owner = [*arguments, *named.values()], getattr(function, "__self__", None)
        if isinstance(function, partial):
            return self.call(function.func, [*function.args, *arguments], function.keywords | named)
        if isinstance(function, MethodType):
            return self.call(function.__func__, [owner, *arguments], named)
        if function is map and len(arguments) == 2 and not is_known(arguments[1]):
            mapped = [
                (present, self.either(present, partial(self.call, arguments[0], [each], {}), lambda: 0))
                for present, each in self.members(arguments[1])
            ]
            return self._iterator(_gathered(mapped, list))
        if isinstance(owner, list | dict | set) and function.__name__ not in _READ_ONLY_METHODS:
            return self.tabulate(lambda: getattr(self._changeable(owner), function.__name__)(*arguments, **named))
        if not isinstance(function, Unknown) and self._must_inline(inner := unwrap(function), given):
            return self.inline(inner, arguments, named)
        if function is next or not (isinstance(function, Unknown) or is_known([given, owner])):
            result = self.built_in(function, arguments, named)
            if result is not NotImplemented:
                return result
        gives_iterator = False

        def apply(function: Any, *values: Any) -> Any:
            nonlocal gives_iterator
            result = function(*values[: len(arguments)], **dict(zip(named, values[len(arguments) :], strict=True)))
            gives_iterator |= isinstance(result, Iterator)
            return _listed(result) if isinstance(result, Iterator | ItemsView | ValuesView) else result

        result = self.tabulate(apply, function, *given)
        return self._iterator(result) if gives_iterator else result

    def _must_inline(self, function: object, given: list[Any]) -> bool:
        """Whether it is the user's own, and can neither be called as it is nor be tabulated."""
        if not isinstance(function, FunctionType):
            return False
        may_change = self.guard is not True and any(isinstance(each, list | dict | set) for each in given)
        if is_known(given) and not may_change:
            return False
        return not is_library(function.__code__.co_filename) and not is_small(given)


def _listed(items: Iterable[Any]) -> list[Any]:
    if len(listed := list(islice(items, _MOST_LISTED + 1))) > _MOST_LISTED:
        raise Unsupported(f"loops are written out, and this gives more than {_MOST_LISTED:,} items")
    return listed


def _gathered(members: Members, kind: type) -> Any:
    whole, values = all(present is True for present, _ in members), [each for _, each in members]
    if kind is ast.DictComp:
        return dict(values) if whole and is_known([key for key, _ in values]) else GuardedDict(members)
    if kind is ast.SetComp and not whole:
        raise Unsupported("the members of this set depend on the state")
    if kind is ast.SetComp:
        return set(values)
    return values if whole else GuardedList(members)


def _syntax(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    code = function.__code__
    found = [
        node
        for node in ast.walk(_parsed("".join(linecache.getlines(code.co_filename))))
        if isinstance(node, ast.FunctionDef | ast.Lambda) and getattr(node, "name", "<lambda>") == code.co_name
        if [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
    ]
    if len(found) != 1:
        raise Unsupported(f"the source of `{code.co_name}` cannot be found")
    return found[0]


_parsed = cache(ast.parse)


def term_of(function: Callable[..., Any], arguments: Sequence[Any], scale: int) -> Term:
    """The estimate, in the units of a space's costs. One of the arguments is an `UnknownState`.

    For gains the scale is negative, and the estimate may have either sign.
    """
    interpreter = _SymbolicInterpreter()
    try:
        h = interpreter.call(function, list(arguments), {})
        if not isinstance(h, UnknownNumber):  # whatever is not a number is a mistake, which the Python tier explains
            h = interpreter.tabulate(lambda value: float(value + 0), h)
        h = interpreter.named(build.apply("*", interpreter.term(h), build.const(scale)))
        if h.is_float and scale != 1:  # rounded as on the Python tier
            whole = interpreter.named(build.apply("//", build.apply("+", h, build.const(0.5)), build.const(1.0)))
            distance = build.apply("abs", build.apply("-", h, whole))
            near = build.apply("<=", distance, build.apply("*", build.apply("abs", h), build.const(1e-14)))
            h = build.choose(near, whole, h)
        return interpreter.finished(h if scale < 0 else build.checked(h, 0, math.inf))
    except AlwaysRaises:
        return build.FAIL
    except (Unsupported, build.TooLarge, RecursionError) as error:
        why = str(error) if isinstance(error, Unsupported) else "a number or an expression grows too large"
        span = line_span(*interpreter.place) if interpreter.place else definition(function)
        hint = "without `native=True` it runs on the Python tier"
        raise InputError(Diagnostic(f"`{name_of(function)}` cannot be compiled: {why}", span, hint)) from None
