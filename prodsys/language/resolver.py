"""Finding what each name in one declaration refers to."""

import re
from collections.abc import Mapping

from prodsys.errors import Span, plural
from prodsys.language.functions import AGGREGATES, FUNCTIONS, SEARCHES
from prodsys.language.names import FOREIGN_NAMES, MOST_HINTS, Names
from prodsys.language.nodes import children, introduced, is_goal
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
    Literal,
    Loops,
    Name,
    Rule,
    Statement,
    TupleType,
)

Binders = Mapping[str, Name]  # the local names in scope, and where each was introduced
CONSTANT_HINTS = {
    "an `assert`": "an `invariant` says what holds in every state",
    "a `const`": "a `def` may read the state",
    "the type of a parameter": "give it a constant type, and narrow that with `when`",
}


class Resolver:
    """It records what it finds in `names`, and keeps for its caller what is particular to the declaration."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.mentions: list[tuple[Name, int]] = []  # each with how deeply it is nested
        self.in_constants: dict[Name, str] = {}  # the mentions that must be constant, and what they stand in
        self.goal_reads: list[Span] = []
        self.fields_read: list[Field] = []  # they can be checked only when all the types have been seen
        self.size = self.deepest = 0
        self._constant: str | None = None  # what is being walked, if it must be constant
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
            case Literal():
                return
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
                self.fields_read.append(node)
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
            names.error(node, message, CONSTANT_HINTS["the type of a parameter"])
        elif (name in FUNCTIONS and name not in FOREIGN_NAMES) or name in AGGREGATES or name in SEARCHES:
            names.error(
                node, f"`{name}` is a function, and needs arguments", FOREIGN_NAMES.get(name, f"write `{name}(...)`")
            )
        else:
            hint = names.suggest(name, (each for known in (scope, names.definitions, names.symbols) for each in known))
            text, start, end = node.span.source.text, node.span.start, node.span.end
            if text.endswith(("//", "// "), 0, start) and text[end : end + 1] in "\n":
                hint = hint or "`//` divides; a comment starts with `#`"
            elif len(names.errors) < MOST_HINTS and f'"{name}"' in text:
                hint = hint or f'did you mean the string `"{name}"`?'
            elif node.span.source.name == "--set" and (given := re.fullmatch(rf"\s*(\w+)\s*=\s*{name}\s*", text)):
                hint = hint or f"""for a string, write `--set '{given[1]}="{name}"'`; declare a symbol in a `type`"""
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
                at_least = "at least " if function.most is None else ""
                names.error(node, f"`{name}` takes {at_least}{plural(function.least, 'argument')}, not {given}")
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


def _signature(definition: Definition) -> str:
    parameters = ", ".join(parameter.name.name for parameter in definition.parameters)
    return f"write `{definition.name.name}{f'({parameters})' if parameters else ''}`"
