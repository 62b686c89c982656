"""Ways through the syntax tree."""

from collections.abc import Iterator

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
    Index,
    Literal,
    Loops,
    Mapping,
    Merged,
    Name,
    Operation,
    Pattern,
    Rule,
    Statement,
    TupleType,
)


def children(node: Expr) -> tuple[Expr, ...]:
    match node:
        case Name() | Literal():
            return ()
        case Operation(operands=operands) | Comparison(operands=operands) | Call(arguments=operands):
            return operands
        case Index(_, base, index):
            return base, index
        case Field(_, base):
            return () if is_goal(base) else (base,)
        case TupleType(_, fields):
            return tuple(field.type for field in fields if field.type)
        case Mapping(_, entries, default):
            return *(each for entry in entries for each in entry), *([default] if default else [])
        case Comprehension(_, _, key, value, loops):
            heads = (loop.members if isinstance(loop, For) else loop for loop in loops)
            return *heads, *([key] if key else []), value
    return ()


def descendants(node: Expr) -> Iterator[Expr]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def introduced(name: Name) -> list[Name]:
    """The names that a `let` or `for` gives values to."""
    return [each for part in name.parts for each in introduced(part)] if isinstance(name, Pattern) else [name]


def loop_names(loops: Loops) -> list[Name]:
    return [name for loop in loops if isinstance(loop, For) for name in introduced(loop.name)]


def is_goal(node: Expr) -> bool:
    return isinstance(node, Name) and node.name == "goal"


def conjuncts(node: Expr) -> list[Expr]:
    if isinstance(node, Operation) and node.operator == "and":
        return [each for operand in node.operands for each in conjuncts(operand)]
    return [node]


def types_in(declaration: Declaration) -> list[Expr]:
    """The expressions of a declaration that stand where a type does."""
    if isinstance(declaration, Statement | Effects):
        return []
    types = [parameter.type for parameter in declaration.parameters if parameter.type]
    if isinstance(declaration, Definition):
        types += [*declaration.indices, *([declaration.value] if declaration.keyword in ("type", "state") else [])]
    return types


def strict_name(node: Expr) -> str:
    """The key in `functions.STRICT` of a node that evaluates all its children."""
    match node:
        case Operation(_, "-", (_,)):
            return "negative"
        case Operation(_, name) | Call(_, Name(_, name)):
            return name
    return {Index: "index", TupleType: "tuple type", Mapping: "mapping"}[type(node)]


def may_copy(node: Expr) -> bool:
    """Whether such a node may make a new list or string, which counts as work."""
    if isinstance(node, Index):
        return isinstance(node.index, Operation) and node.index.operator == ".."
    return strict_name(node) in ("+", "reverse")


def statements(merged: Merged, keyword: str) -> list[Statement]:
    return [each for each in merged.declarations if isinstance(each, Statement) and each.keyword == keyword]


def clauses_with(merged: Merged, *keywords: str) -> list[Definition | Statement | Effects]:
    rules = (each for each in merged.declarations if isinstance(each, Rule))
    return [clause for rule in rules for clause in rule.clauses if clause.keyword in keywords]
