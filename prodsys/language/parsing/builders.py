"""What each production and token of the grammar becomes."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from prodsys.errors import Diagnostic, InputError, Span
from prodsys.language import syntax as s
from prodsys.language.data.pictures import TabInPicture, picture_rows
from prodsys.language.faults import Excess
from prodsys.language.parsing.spelling import as_seen
from prodsys.language.parsing.table import NAME, NUMBER, PICTURE, STRING, Builders

NESTING_LIMIT = 100
"""Levels in an expression. Later phases recurse over them."""

WORD_LIMIT = 1000
"""Characters in a name, a number or a string."""

_LONGEST_PLAIN_SUM = 16
_LONGEST_DIFFERENCE = 80  # its operands may be sets, which cannot be added up first
_CLOSERS = re.compile(r"(\s*[)）])*")
_ESCAPES = {"\\": "\\", '"': '"', "'": "'", "n": "\n", "t": "\t"}

Entry = tuple[s.Expr | Span, s.Expr]  # the key is a span where it is `else`


def nesting(span: Span) -> Diagnostic:
    message = f"this expression is nested more deeply than the limit of {NESTING_LIMIT} levels"
    return Diagnostic(message, span, "give its parts names with `def`, or look a value up in a `const` table")


def _chained(node: s.Expr) -> s.Expr:
    """A chain such as `a * a * a` or `a[i][j]` deepens without the parser's stack, so it is refused as it grows."""
    first = node
    for _ in range(NESTING_LIMIT + 1):
        if type(first) is s.Operation and first.operands:
            first = first.operands[0]
        elif type(first) is s.Index or type(first) is s.Field:
            first = first.base
        else:
            return node
    raise InputError(nesting(node.span))


def _short(span: Span, word: str, what: str) -> str:
    if len(word) > WORD_LIMIT:
        raise InputError(Diagnostic(f"this {what} is longer than the limit of {WORD_LIMIT:,} characters", span))
    return word


def _number(span: Span, word: str) -> s.Literal:
    _short(span, word, "number")
    return s.Literal(span, Fraction(word) if "." in word else int(word))


def _string(span: Span, _: str) -> s.Literal:
    text = _short(span, as_seen(span.text)[1:-1], "string")
    if "\\" in text:
        text = re.sub(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)", _unescape, text)
    return s.Literal(span, text)


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else _ESCAPES.get(match[1], match[0])


def _picture(span: Span, _: str) -> s.Picture:
    try:
        return s.Picture(span, picture_rows(as_seen(span.text)[3:-3].split("\n")))
    except TabInPicture as fault:
        tab = span.start + "\n".join(span.text.split("\n")[: fault.line + 1]).rstrip().rindex("\t")
        raise InputError(fault.at(Span(span.source, tab, tab + 1)).diagnostic()) from None
    except Excess as fault:
        raise InputError(fault.at(span).diagnostic()) from None


def _assertion(span: Span, condition: s.Expr, message: s.Literal | None = None) -> s.Statement:
    return s.Statement(span, "assert", condition, text=str(message.value) if message else None)


def _ask(span: Span, cells: s.Expr, *rest: Any) -> s.Statement:
    *question, loops = rest
    return s.Statement(span, "ask", cells, loops, str(question[0].value) if question else None)


def _leftwards(span: Span, first: s.Expr, *rest: Any) -> s.Expr:
    """`a - b + c` as `(a - b) + c`."""
    *inner, (operator, last) = zip(rest[::2], rest[1::2], strict=True)
    for sign, operand in inner:
        first = s.Operation(Span(span.source, span.start, _closed(span, operand)), sign, (first, operand))
    return s.Operation(span, operator, (first, last))


def _closed(whole: Span, operand: s.Expr) -> int:
    """Where `operand` ends, with any parentheses around it."""
    closers = _CLOSERS.match(whole.source.text, operand.span.end, whole.end)
    return closers.end() if closers else operand.span.end


def _sum(span: Span, *parts: Any) -> s.Expr:
    """A long sum is halved, so that its tree stays shallow: `a - b - c + d` as `(a - b) - (c - d)`."""
    if len(parts) < 2 * (_LONGEST_PLAIN_SUM if "+" in parts[1::2] else _LONGEST_DIFFERENCE):
        return _leftwards(span, *parts)
    middle = len(parts) // 2 | 1
    left, sign, right = parts[:middle], parts[middle], list(parts[middle + 1 :])
    if sign == "-":
        right[1::2] = ["+" if each == "-" else "-" for each in right[1::2]]
    before = _sum(Span(span.source, span.start, left[-1].span.end), *left)
    after = _sum(Span(span.source, right[0].span.start, span.end), *right)
    return s.Operation(span, sign, (before, after))


def _mapping(span: Span, *entries: Entry) -> s.Mapping:
    defaults = [(key, value) for key, value in entries if isinstance(key, Span)]
    if len(defaults) > 1:
        raise InputError(Diagnostic("this table already has an `else`", defaults[1][0], "remove one of the two"))
    listed = tuple((key, value) for key, value in entries if not isinstance(key, Span))
    return s.Mapping(span, listed, defaults[0][1] if defaults else None)


def _mapping_comprehension(span: Span, entry: Entry, *loops: s.For | s.Expr) -> s.Comprehension:
    key, value = entry
    if isinstance(key, Span):
        raise InputError(Diagnostic("`else` cannot be repeated with `for`", key, "write `{c: value for c in Cell}`"))
    return s.Comprehension(span, None, key, value, loops)


def _effect(span: Span, target: s.Name, *rest: Any) -> s.Effect:
    *subscript, value, loops = rest
    return s.Effect(span, target, subscript[0] if subscript else None, value, loops, *subscript[1:])


def _pattern(span: Span, *parts: s.Name) -> s.Pattern:
    return s.Pattern(span, f"({', '.join(part.name for part in parts)})", parts)


def _goal_field(span: Span, field: s.Name) -> s.Field:
    return s.Field(span, s.Name(span._replace(end=span.start + len("goal")), "goal"), field)


def _operation(operator: str) -> Callable[..., s.Operation]:
    return lambda span, *operands: s.Operation(span, operator, operands)


def _parts(_: Span, *parts: object) -> tuple[object, ...]:
    return parts


BUILDERS: Builders = {
    "file": lambda _, declarations, *problems: s.File(declarations, problems),
    "problem": lambda _, name, declarations: s.Problem(name, declarations),
    "use": lambda span, path: s.Statement(span, "use", path),
    "type": lambda span, name, value: s.Definition(span, "type", name, value),
    "const": lambda span, name, indices, value: s.Definition(span, "const", name, value, indices),
    "state": lambda span, name, indices, value: s.Definition(span, "state", name, value, indices),
    "def": lambda span, name, parameters, value: s.Definition(span, "def", name, value, (), parameters),
    "heuristic": lambda span, name, value: s.Definition(span, "heuristic", name, value),
    "let": lambda span, keyword, name, _, value: s.Definition(span, keyword, name, value),
    "rule": lambda span, name, parameters, *clauses: s.Rule(span, name, parameters, clauses),
    "auto_rule": lambda span, name, parameters, *clauses: s.Rule(span, name, parameters, clauses, is_automatic=True),
    "start": lambda span, prefix, *effects: s.Effects(span, "start", prefix, effects),
    "show": lambda span, value, loops: s.Statement(span, "show", value, loops),
    "assert": _assertion,
    "ask": _ask,
    "statement": s.Statement,
    "effects_clause": s.Effects,
    "sayings": _operation("()"),
    "effect": _effect,
    "initial": _effect,
    "typed": lambda _, name, members: s.Parameter(name, members),
    "untyped": lambda _, name: s.Parameter(name, None),
    "unpacking": _pattern,
    "for": lambda _, name, members: s.For(name, members),
    **dict.fromkeys(("declarations", "indices", "parameters", "typed_parameters"), _parts),
    **dict.fromkeys(("effects", "prefix", "loops", "entry"), _parts),
    "conditional": lambda span, yes, condition, no: s.Operation(span, "if", (condition, yes, no)),
    "disjunction": _operation("or"),
    "conjunction": _operation("and"),
    "not": _operation("not"),
    "comparison": lambda span, *parts: s.Comparison(span, parts[1::2], parts[::2]),
    "comparator": lambda _, *words: " ".join(words),
    "union": _operation("|"),
    "overlap": _operation("&"),
    "range": _operation(".."),
    "sum": _sum,
    "product": lambda span, left, sign, right: _chained(s.Operation(span, sign, (left, right))),
    "minus": _operation("-"),
    "power": _operation("**"),
    "true": lambda span: s.Literal(span, True),
    "false": lambda span: s.Literal(span, False),
    "goal_field": _goal_field,
    "field": lambda *parts: _chained(s.Field(*parts)),
    "index": lambda *parts: _chained(s.Index(*parts)),
    "subscript": _operation("()"),
    "call": lambda span, function, *arguments: s.Call(span, function, arguments),
    "aggregate": lambda span, function, value, *loops: s.Comprehension(span, function, None, value, loops),
    "tuple": _operation("()"),
    "tuple_type": lambda span, *fields: s.TupleType(span, fields),
    "list": _operation("[]"),
    "list_comprehension": lambda span, value, *loops: s.Comprehension(span, s.Name(span, "[]"), None, value, loops),
    "set": _operation("{}"),
    "mapping": _mapping,
    "default": lambda span, value: (span, value),
    "set_comprehension": lambda span, value, *loops: s.Comprehension(span, None, None, value, loops),
    "mapping_comprehension": _mapping_comprehension,
    NAME: lambda span, word: s.Name(span, _short(span, word, "name")),
    NUMBER: _number,
    STRING: _string,
    PICTURE: _picture,
}
