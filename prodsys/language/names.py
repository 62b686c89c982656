"""What each name means, and the order in which definitions can be worked out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from prodsys.errors import Diagnostic, Span, plural, similar
from prodsys.ir.values import Symbol
from prodsys.language import limits
from prodsys.language.functions import AGGREGATES, FUNCTIONS, SEARCHES, Function
from prodsys.language.nodes import children, descendants, introduced, is_goal, loop_names, types_in
from prodsys.language.syntax import (
    Call,
    Comparison,
    Comprehension,
    Declaration,
    Definition,
    Effects,
    Expr,
    Field,
    For,
    Loops,
    Name,
    Operation,
    Rule,
    Statement,
    TupleType,
)

_ELSEWHERE = {
    "True": "write `true`",
    "False": "write `false`",
    **dict.fromkeys(("boolean", "Boolean", "Bool"), "write `bool`"),
    **dict.fromkeys(("int", "Int", "integer", "nat"), "types are finite: write a range such as `0..100`"),
    **dict.fromkeys(("str", "string", "String"), 'types are finite: list the strings, as in `{"a", "b"}`'),
    **dict.fromkeys(("None", "null"), "declare it as a symbol of your own, as in `type T = 1..9 | {None}`"),
    **dict.fromkeys(("set", "Set"), "hold a set as an array of truth values: `state chosen[T]: bool`"),
    **dict.fromkeys(("list", "List"), "write `list(T, N)` for the lists of up to `N` members of `T`"),
    "range": "write a range as `1..N`, with both ends included",
    **dict.fromkeys(("length", "size"), "write `len(s)`"),
    "float": "`decimal(t)` reads a number with a point",
    "open": 'write `read("data.txt")`',
    "strip": "`words(t)` and `lines(t)` leave out the spaces",
    "join": "`[c for part in parts for c in part]` is the text of all the parts",
    "reversed": "write `reverse(s)`",
    "input": 'give it a text with `--input FILE`, or declare it: `const input = read("data.txt")`',
    "forall": "write `all(... for x in S)`",
    "exists": "write `any(... for x in S)`",
}
_MOST_HINTS = 20  # finding a similar name takes time for each name there is

Binders = Mapping[str, Name]  # the local names in scope, and where each was introduced


class Needs(NamedTuple):
    """What an expression takes from outside itself."""

    locals: frozenset[str]
    state: bool
    size: int  # with its defs written out


class Names:
    """Resolves every name in some declarations. Whatever gets an error is `broken`, and is not looked at again."""

    def __init__(self, declarations: tuple[Declaration, ...]) -> None:
        self.errors: list[Diagnostic] = []
        self.is_too_large = False
        self.broken: set[Expr | Declaration] = set()
        self.definitions = {
            each.name.name: each
            for each in declarations
            if isinstance(each, Definition) and each.keyword != "heuristic"
        }
        self.symbols: dict[str, Symbol] = {}
        self.uses = Counter[str]()  # of each symbol, its declaration included
        self.fields = {"row": 0, "col": 1}
        self.fields_used: set[str] = set()  # of those that a type must name
        self.binders: dict[Name, Name] = {}  # for each use of a local name, where it was introduced
        self.mentions: dict[Declaration, list[Name]] = {}  # of definitions
        self.stateful = {name for name, each in self.definitions.items() if each.keyword == "state"}
        self._goal_reads: dict[str, Span] = {}
        self._sizes: dict[str, int] = {}
        self._depths: dict[str, int] = {}
        self._needs: dict[Expr, Needs] = {}
        self._fields_read: list[Field] = []
        self._resolved: dict[Declaration, _Resolver] = {}
        for declaration in declarations:
            for node in types_in(declaration):
                self._declare_symbols(node)
        for declaration in declarations:
            self._resolved[declaration] = resolver = _Resolver(self)
            resolver.declaration(declaration)
            self.mentions[declaration] = [name for name, _ in resolver.mentions]
        self._check_fields()
        self.order = self._sorted()
        self._measure([*self.order, *(each for each in declarations if not self._is_named(each))])

    def _is_named(self, declaration: Declaration) -> bool:
        return isinstance(declaration, Definition) and declaration.keyword != "heuristic"

    def resolve(self, node: Expr) -> None:
        """Take in an expression from outside the file."""
        statement = Statement(node.span, "expression", node)
        self._resolved[statement] = resolver = _Resolver(self)
        resolver.declaration(statement)
        self._check_fields()
        self._measure([statement])

    def error(self, node: Expr | Declaration, message: str, hint: str | None = None, span: Span | None = None) -> None:
        self.broken.add(node)
        self.errors.append(Diagnostic(message, span or node.span, hint))

    def suggest(self, name: str, known: Iterable[str]) -> str | None:
        return _ELSEWHERE.get(name) or (similar(name, list(known)) if len(self.errors) < _MOST_HINTS else None)

    def definition(self, name: Name, keyword: str) -> Definition | None:
        """What a name refers to, if that was declared with `keyword`."""
        found = None if name in self.binders else self.definitions.get(name.name)
        return found if found and found.keyword == keyword else None

    def function(self, call: Call) -> Definition | None:
        """The def that a call refers to. One without parameters does not hide the built-in function of its name."""
        found = self.definitions.get(call.function.name)
        hides = found and found.keyword == "def" and (found.parameters or not call.arguments)
        return found if hides else None

    def is_search(self, call: Call) -> bool:
        """Whether a call is one of the built-in `reachable` and `distances`."""
        return call.function.name in SEARCHES and not self.function(call)

    def steps_of(self, search: Call) -> Definition:
        """The def that gives the steps of a search that is not broken."""
        name = search.arguments[1]
        assert isinstance(name, Name)
        return self.definitions[name.name]

    def needs(self, node: Expr) -> Needs:
        if node not in self._needs:
            inside = list(descendants(node))
            own = {name for each in inside if isinstance(each, Comprehension) for name in loop_names(each.loops)}
            names = [each for each in inside if isinstance(each, Name)]
            used = [each.name for each in names if each not in self.binders]
            used += [each.function.name for each in inside if isinstance(each, Call) and self.function(each)]
            self._needs[node] = Needs(
                frozenset(each.name for each in names if each in self.binders and self.binders[each] not in own),
                not self.stateful.isdisjoint(used) or any(isinstance(n, Field) and is_goal(n.base) for n in inside),
                len(inside) + sum(self._sizes.get(name, 0) for name in used),
            )
        return self._needs[node]

    def _declare_symbols(self, node: Expr, bound: frozenset[str] = frozenset()) -> None:
        if isinstance(node, Comprehension):
            bound |= {name.name for name in loop_names(node.loops)}
        is_set = isinstance(node, Operation) and node.operator == "{}"
        for child in children(node):
            if not isinstance(child, Name):
                self._declare_symbols(child, bound)
            elif is_set and not any(child.name in each for each in (self.definitions, self.symbols, bound, ["goal"])):
                self.symbols[child.name] = Symbol(child.name, len(self.symbols))

    def _check_fields(self) -> None:
        while self._fields_read:
            node = self._fields_read.pop()
            if node.field.name not in ("row", "col"):
                self.fields_used.add(node.field.name)
            if node.field.name not in self.fields:
                hint = self.suggest(node.field.name, self.fields) or "a type such as `(x: 1..3, y: 1..3)` names fields"
                self.error(node, f"no tuple type has a field `{node.field.name}`", hint, node.field.span)

    def _sorted(self) -> list[Definition]:
        """The definitions, each after those that it mentions. Depth first, with the current path as the stack."""
        done: dict[Definition, None] = {}
        for root in self.definitions.values():
            path = {} if root in done else {root: iter(self.mentions[root])}
            while path:
                last = next(reversed(path))
                if (mention := next(path[last], None)) is None:
                    done[path.popitem()[0]] = None
                elif (needed := self.definitions[mention.name]) in path:
                    if last not in self.broken:
                        self._cycle(list(path)[list(path).index(needed) :], mention)
                elif needed not in done:
                    path[needed] = iter(self.mentions[needed])
        return list(done)

    def _cycle(self, cycle: list[Definition], mention: Name) -> None:
        names = [f"`{each.name.name}`" for each in cycle]
        through = f", through {', '.join(names[1:6])}{', ...' if names[6:] else ''}" if names[1:] else ""
        hint = "a `def` cannot be recursive: use `all`, `any`, `count` or `sum`" if cycle[0].keyword == "def" else None
        self.error(cycle[0], f"{names[0]} is defined in terms of itself{through}", hint, mention.span)
        self.broken.update(cycle)

    def _measure(self, declarations: list[Declaration]) -> None:
        """Pass on what each def reads, and how large it is, to those that mention it."""
        total = 0
        for declaration in declarations:
            resolver = self._resolved.pop(declaration)
            defs = [(name, depth) for name, depth in resolver.mentions if name.name in self._sizes]
            inlined = sum(self._sizes[name.name] for name, _ in defs)
            depth = max([resolver.deepest, *(depth + self._depths[name.name] for name, depth in defs)])
            goal_reads = resolver.goal_reads + [name.span for name, _ in defs if name.name in self._goal_reads]
            keyword = "rule" if isinstance(declaration, Rule) else declaration.keyword
            if any(self.definitions[name.name] in self.broken for name, _ in defs):
                self.broken.add(declaration)
            elif not self._fits(declaration, inlined, total := total + inlined, depth):
                self.is_too_large = True
                return
            elif goal_reads and keyword not in ("def", "heuristic", "expression"):
                self.error(declaration, "only a heuristic can read `goal.x`", None, goal_reads[0])
            for name in resolver.in_constants:
                if name.name in self.stateful:
                    what = "is part of" if self.definition(name, "state") else "depends on"
                    message = f"`{name.name}` {what} the state, but {resolver.in_constants[name]} must be constant"
                    self.error(declaration, message, _CONSTANT_HINTS.get(resolver.in_constants[name]), name.span)
            if isinstance(declaration, Definition) and keyword == "def":
                own = declaration.name.name
                self._sizes[own], self._depths[own] = resolver.size + inlined, depth
                if goal_reads:
                    self._goal_reads[own] = goal_reads[0]
                if goal_reads or any(name.name in self.stateful for name, _ in resolver.mentions):
                    self.stateful.add(own)

    def _fits(self, declaration: Declaration, inlined: int, total: int, depth: int) -> bool:
        for amount, limit, what in [
            (inlined, limits.INLINED, "this grows by more than {:,} terms"),
            (total, limits.INLINED_IN_ALL, "the file grows by more than {:,} terms"),
            (depth, limits.DEPTH, "this is nested more than {:,} deep"),
        ]:
            if amount > limit:
                span = declaration.name.span if isinstance(declaration, Definition | Rule) else None
                message = f"with each `def` written out, {what.format(limit)}, which is the limit"
                self.error(declaration, message, "put what does not depend on the state in a `const` table", span)
                return False
        return True


_CONSTANT_HINTS = {
    "an `assert`": "an `invariant` says what holds in every state",
    "a `const`": "a `def` may read the state",
    "the type of a parameter": "give it a constant type, and narrow that with `when`",
}


class _Resolver:
    """Walks one declaration."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.mentions: list[tuple[Name, int]] = []  # each with how deeply it is nested
        self.in_constants: dict[Name, str] = {}
        self.goal_reads: list[Span] = []
        self.size = self.deepest = 0
        self._constant: str | None = None
        self._parameters: Binders = {}

    def declaration(self, declaration: Declaration) -> None:
        scope: dict[str, Name] = {}
        if isinstance(declaration, Definition | Rule):
            self._parameters = scope
            for name, domain in declaration.parameters:
                self._constant = "the type of a parameter"
                if domain:
                    self.expression(domain, {})
                if scope.setdefault(name.name, name) is not name:
                    self.names.error(declaration, f"there are two parameters called `{name.name}`", None, name.span)
            self._parameters, self._constant = {}, None
        for clause in declaration.clauses if isinstance(declaration, Rule) else [declaration]:
            self._clause(clause, scope)

    def _clause(self, clause: Definition | Statement | Effects, scope: dict[str, Name]) -> None:
        constants = {
            "const": "a `const`",
            "type": "a type",
            "state": "a type",
            "start": "a `start`",
            "assert": "an `assert`",
        }
        self._constant = constants.get(clause.keyword)
        match clause:
            case Definition():
                for node in [*clause.indices, clause.value]:
                    self.expression(node, scope)
                if clause.keyword == "let":
                    scope.update(self._introduced(clause.name))
            case Statement():
                self.expression(clause.value, self._loops(clause.loops, scope, 0), len(clause.loops))
            case Effects():
                outer = self._loops(clause.prefix, scope, 0)
                for effect in clause.effects:
                    inner = self._loops(effect.loops, outer, len(clause.prefix))
                    self._target(effect.target, inner, counts=clause.keyword != "start")
                    for node in filter(None, [effect.subscript, effect.position, effect.value]):
                        self.expression(node, inner, len(clause.prefix) + len(effect.loops))

    def _target(self, target: Name, scope: Binders, counts: bool) -> None:
        names, name = self.names, target.name
        if names.definition(target, "state") and name not in scope:
            if counts:
                self.mentions.append((target, 0))
            return
        variables = [each for each, found in names.definitions.items() if found.keyword == "state"]
        if name in scope or name in names.definitions or name in names.symbols:
            found = names.definitions.get(name)
            what = "a local name" if name in scope else f"a `{found.keyword}`" if found else "a symbol"
            hint = "it hides the state variable of that name: rename it" if name in variables else None
            names.error(target, f"only a state variable can be given a value, and `{name}` is {what}", hint)
        else:
            hint = names.suggest(name, variables) or f"declare it: `state {name}: T`"
            names.error(target, f"there is no state variable `{name}`", hint)

    def _loops(self, loops: Loops, scope: Binders, depth: int) -> Binders:
        for extra, loop in enumerate(loops):
            self.expression(loop.members if isinstance(loop, For) else loop, scope, depth + extra)
            if isinstance(loop, For):
                scope = {**scope, **self._introduced(loop.name)}
        return scope

    def _introduced(self, pattern: Name) -> Binders:
        found: dict[str, Name] = {}
        for name in introduced(pattern):
            if name.name in found and name.name != "_":
                self.names.error(name, f"there are two parts called `{name.name}`", "call a part `_` to ignore it")
            found[name.name] = name
        return found

    def expression(self, node: Expr, scope: Binders, depth: int = 0) -> None:
        self.size += 1
        depth += 1
        self.deepest = max(self.deepest, depth)
        match node:
            case Name():
                return self._name(node, scope, depth)
            case Comprehension(_, function, key, value, loops):
                if function and function.name not in (*AGGREGATES, "[]"):
                    hint = self.names.suggest(function.name, AGGREGATES) or f"these can: {', '.join(AGGREGATES)}"
                    self.names.error(node, f"`{function.name}` cannot take a `for`", hint, function.span)
                inner = self._loops(loops, scope, depth)
                for each in filter(None, [key, value]):
                    self.expression(each, inner, depth + len(loops))
                return
            case Call() if self.names.is_search(node):
                return self._search(node, scope, depth)
            case Call():
                self._call(node, scope, depth)
            case Field(_, base, field) if is_goal(base):
                self.goal_reads.append(node.span)
                self._target(field, {}, counts=True)
                if field in self.names.broken:
                    self.names.broken.add(node)
            case Field():
                self.names._fields_read.append(node)
            case TupleType():
                self._tuple_type(node)
        for child in children(node):
            self.expression(child, scope, depth + (len(node.operators) - 1 if isinstance(node, Comparison) else 0))

    def _mention(self, name: Name, depth: int) -> None:
        self.mentions.append((name, depth))
        if self._constant:
            self.in_constants[name] = self._constant

    def _name(self, node: Name, scope: Binders, depth: int) -> None:
        names, name = self.names, node.name
        if name in scope:
            names.binders[node] = scope[name]
        elif found := names.definitions.get(name):
            self._mention(node, depth)
            if found.parameters:
                names.error(node, f"`{name}` needs {plural(len(found.parameters), 'argument')}", _signature(found))
        elif name in names.symbols or name == "bool":
            names.uses[name] += 1
        elif name in self._parameters:
            message = f"the type of one parameter cannot depend on another, such as `{name}`"
            names.error(node, message, _CONSTANT_HINTS["the type of a parameter"])
        elif (name in FUNCTIONS and name not in _ELSEWHERE) or name in AGGREGATES or name in SEARCHES:
            names.error(
                node, f"`{name}` is a function, and needs arguments", _ELSEWHERE.get(name, f"write `{name}(...)`")
            )
        else:
            hint = names.suggest(name, (each for known in (scope, names.definitions, names.symbols) for each in known))
            text, start, end = node.span.source.text, node.span.start, node.span.end
            if text.endswith(("//", "// "), 0, start) and text[end : end + 1] in "\n":
                hint = hint or "`//` divides; a comment starts with `#`"
            elif len(names.errors) < _MOST_HINTS and f'"{name}"' in text:
                hint = hint or f'did you mean the string `"{name}"`?'
            declare = f"a symbol must be declared in a type, as in `type T = {{{name}, ...}}`"
            names.error(node, f"unknown name `{name}`", hint or (declare if name[0].isupper() else None))

    def _call(self, node: Call, scope: Binders, depth: int) -> None:
        names, name, given = self.names, node.function.name, len(node.arguments)
        found = names.definitions.get(name)
        if found and found.keyword == "def" and (names.function(node) or name not in FUNCTIONS):
            self._mention(node.function, depth)
            if given != len(found.parameters):
                message = f"`{name}` takes {plural(len(found.parameters), 'argument')}, not {given}"
                names.error(node, message, _signature(found))
        elif name in AGGREGATES and (name not in FUNCTIONS or not given):
            several = ", a list or several values" if name in FUNCTIONS else ""
            names.error(node, f"`{name}` needs a `for`{several}", f"write `{name}(... for x in S)`")
        elif function := FUNCTIONS.get(name):
            if given < function.least or (function.most is not None and given > function.most):
                names.error(node, f"`{name}` takes {_how_many(function)}, not {given}")
        elif found or name in scope or name in names.symbols:
            hint = f"tables and arrays take square brackets: `{name}[...]`"
            names.error(node, f"`{name}` is not a function", hint, node.function.span)
        else:
            defs = (each for each, known in names.definitions.items() if known.keyword == "def")
            close = names.suggest(name, (each for known in (defs, FUNCTIONS, AGGREGATES, SEARCHES) for each in known))
            names.error(node, f"unknown function `{name}`", close, node.function.span)

    def _search(self, node: Call, scope: Binders, depth: int) -> None:
        names, function = self.names, node.function.name
        for argument in (*node.arguments[:1], *node.arguments[2:]):
            self.expression(argument, scope, depth)
        example = f"write `{function}(from, next)`, with a `def next(x: T) = ...` that gives the members one step away"
        if len(node.arguments) < 2:
            return names.error(node, f"`{function}` takes at least 2 arguments, not {len(node.arguments)}", example)
        name = node.arguments[1]
        if not isinstance(name, Name) or name.name in scope or not (found := names.definition(name, "def")):
            defs = [each for each, known in names.definitions.items() if known.keyword == "def"]
            close = names.suggest(name.name, defs) if isinstance(name, Name) and name.name not in scope else None
            message = f"the second argument of `{function}` must be the name of a `def`"
            return names.error(node, message, close or example, name.span)
        self._mention(name, depth)
        further, given = len(found.parameters) - 1, len(node.arguments) - 2
        if not found.parameters or not found.parameters[0].type:
            hint = f"write `def {name.name}(x: T) = ...`, where `T` holds all that may be reached"
            names.error(node, f"`{function}` needs a first parameter of `{name.name}` that has a type", hint, name.span)
        elif given != further:
            message = f"`{name.name}` takes {plural(further, 'argument')} after the first, but is passed {given}"
            passed = ", ".join(["from", name.name, *(each.name.name for each in found.parameters[1:])])
            names.error(node, message, f"write `{function}({passed})`")

    def _tuple_type(self, node: TupleType) -> None:
        for position, (name, _) in enumerate(node.fields):
            if (earlier := self.names.fields.setdefault(name.name, position)) != position:
                message = f"the field `{name.name}` is part {position + 1} here, but part {earlier + 1} elsewhere"
                always = ", and `row` and `col` are always 1 and 2" if name.name in ("row", "col") else ""
                self.names.error(
                    node, message, f"rename it: a field name has one position in a file{always}", name.span
                )


def _how_many(function: Function) -> str:
    if function.most is None:
        return f"at least {plural(function.least, 'argument')}"
    fewest = "" if function.least == function.most else f"{function.least} to "
    return fewest + plural(function.most, "argument")


def _signature(definition: Definition) -> str:
    parameters = ", ".join(parameter.name.name for parameter in definition.parameters)
    return f"write `{definition.name.name}{f'({parameters})' if parameters else ''}`"
