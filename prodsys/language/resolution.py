"""Resolving the names of a whole file: its symbols, the order of its definitions, and how large its defs grow."""

from collections.abc import Iterable, Mapping

from prodsys.errors import InputError
from prodsys.ir.values import Symbol
from prodsys.language import limits
from prodsys.language.names import Expansion, Names
from prodsys.language.nodes import children, loop_names, types_in
from prodsys.language.resolver import CONSTANT_HINTS, Resolver
from prodsys.language.syntax import (
    Comprehension,
    Declaration,
    Definition,
    Expr,
    Name,
    Operation,
    Rule,
    Statement,
)


def resolve_file(declarations: tuple[Declaration, ...]) -> Names:
    """Errors are collected in the result."""
    names = Names(declarations)
    for declaration in declarations:
        for node in types_in(declaration):
            _declare_symbols(names, node)
    resolvers = _resolve(names, declarations)
    for declaration, resolver in resolvers.items():
        names.mentions[declaration] = [name for name, _ in resolver.mentions]
    names.order = _in_order(names)
    _expand_defs(names, {each: resolvers[each] for each in (*names.order, *declarations)})
    return names


def resolve_expression(names: Names, node: Expr) -> None:
    """Take in an expression from outside the file, or raise `InputError`."""
    names.errors.clear()
    _expand_defs(names, _resolve(names, [Statement(node.span, "expression", node)]))
    if names.errors:
        raise InputError(*names.errors)


def _resolve(names: Names, declarations: Iterable[Declaration]) -> dict[Declaration, Resolver]:
    resolvers = {declaration: Resolver(names) for declaration in declarations}
    for declaration, resolver in resolvers.items():
        resolver.declaration(declaration)
    for node in reversed([node for resolver in resolvers.values() for node in resolver.fields_read]):
        if node.field.name not in ("row", "col"):
            names.fields_used.add(node.field.name)
        if node.field.name not in names.fields:
            hint = names.suggest(node.field.name, names.fields) or "a type such as `(x: 1..3, y: 1..3)` names fields"
            names.error(node, f"no tuple type has a field `{node.field.name}`", hint, node.field.span)
    return resolvers


def _expand_defs(names: Names, resolvers: Mapping[Declaration, Resolver]) -> None:
    """Pass on what each def reads, and how large it is, to those that mention it. They must come after it."""
    total, expansions = 0, names.expansions
    for declaration, resolver in resolvers.items():
        defs = [(name, depth) for name, depth in resolver.mentions if name.name in expansions]
        inlined = sum(expansions[name.name].size for name, _ in defs)
        depth = max([resolver.deepest, *(depth + expansions[name.name].depth for name, depth in defs)])
        goal_reads = resolver.goal_reads + [name.span for name, _ in defs if expansions[name.name].reads_goal]
        keyword = "rule" if isinstance(declaration, Rule) else declaration.keyword
        if any(names.definitions[name.name] in names.broken for name, _ in defs):
            names.broken.add(declaration)
        elif not _fits(names, declaration, inlined, total := total + inlined, depth):
            names.is_too_large = True
            return
        elif goal_reads and keyword not in ("def", "heuristic", "expression"):
            names.error(declaration, "only a heuristic can read `goal.x`", None, goal_reads[0])
        for name, place in resolver.in_constants.items():
            if name.name in names.stateful:
                what = "is part of" if names.definition(name, "state") else "depends on"
                message = f"`{name.name}` {what} the state, but {place} must be constant"
                names.error(declaration, message, CONSTANT_HINTS.get(place), name.span)
        if isinstance(declaration, Definition) and keyword == "def":
            expansions[declaration.name.name] = Expansion(resolver.size + inlined, depth, bool(goal_reads))
            if goal_reads or any(name.name in names.stateful for name, _ in resolver.mentions):
                names.stateful.add(declaration.name.name)


def _in_order(names: Names) -> list[Definition]:
    """The definitions, each after those that it mentions. Depth first, with the current path as the stack."""
    done: dict[Definition, None] = {}
    for root in names.definitions.values():
        path = {} if root in done else {root: iter(names.mentions[root])}
        while path:
            last = next(reversed(path))
            if (mention := next(path[last], None)) is None:
                done[path.popitem()[0]] = None
            elif (needed := names.definitions[mention.name]) in path:
                if last not in names.broken:
                    _report_cycle(names, list(path)[list(path).index(needed) :], mention)
            elif needed not in done:
                path[needed] = iter(names.mentions[needed])
    return list(done)


def _report_cycle(names: Names, cycle: list[Definition], mention: Name) -> None:
    quoted = [f"`{each.name.name}`" for each in cycle]
    through = f", through {', '.join(quoted[1:6])}{', ...' if quoted[6:] else ''}" if quoted[1:] else ""
    hint = "a `def` cannot be recursive: use `all`, `any`, `count` or `sum`" if cycle[0].keyword == "def" else None
    names.error(cycle[0], f"{quoted[0]} is defined in terms of itself{through}", hint, mention.span)
    names.broken.update(cycle)


def _fits(names: Names, declaration: Declaration, inlined: int, total: int, depth: int) -> bool:
    for amount, limit, what in [
        (inlined, limits.INLINED, "this grows by more than {:,} terms"),
        (total, limits.INLINED_IN_ALL, "the file grows by more than {:,} terms"),
        (depth, limits.DEPTH, "this is nested more than {:,} deep"),
    ]:
        if amount > limit:
            span = declaration.name.span if isinstance(declaration, Definition | Rule) else None
            message = f"with each `def` written out, {what.format(limit)}, which is the limit"
            names.error(declaration, message, "put what does not depend on the state in a `const` table", span)
            return False
    return True


def _declare_symbols(names: Names, node: Expr, bound: frozenset[str] = frozenset()) -> None:
    if isinstance(node, Comprehension):
        bound |= {name.name for name in loop_names(node.loops)}
    is_set = isinstance(node, Operation) and node.operator == "{}"
    for child in children(node):
        if not isinstance(child, Name):
            _declare_symbols(names, child, bound)
        elif is_set and not any(child.name in each for each in (names.definitions, names.symbols, bound, ["goal"])):
            names.symbols[child.name] = Symbol(child.name, len(names.symbols))
