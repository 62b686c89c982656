"""Data that is given from outside a rule file, with `--input` or from Python, as declarations."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from attrs import evolve

from prodsys.errors import InputError, Source, Span
from prodsys.ir.notation import show
from prodsys.language.data.reading import as_data
from prodsys.language.nodes import descendants
from prodsys.language.parsing.builders import WORD_LIMIT
from prodsys.language.parsing.parse import parse_expression
from prodsys.language.syntax import (
    Call,
    Comprehension,
    Declaration,
    Definition,
    Expr,
    Index,
    Literal,
    Name,
    Operation,
    Picture,
)
from prodsys.language.text import make_source

INPUT = "input"


class Input(NamedTuple):
    """The text for the constant `input`."""

    source: Source


class Data(NamedTuple):
    """A text, or a collection with strings in it. What those stand for depends on the rule file."""

    name: str
    value: object  # as `_plain` makes it


class _Set(NamedTuple):
    members: Sequence[object]


Override = str | Input | Data


def override(name: str, value: object) -> Override:
    """What `set={name: value}` means. A string is source, unless it has a line break and is no expression."""
    if isinstance(value, str):
        return Data(name, value) if _is_text(value) else f"{name} = {value}"
    has_strings = False

    def note(text: str) -> str:
        nonlocal has_strings
        has_strings = True
        return ""

    written = _written(plain := _plain(value), note)
    return Data(name, plain) if has_strings else f"{name} = {written}"


def _is_text(value: str) -> bool:
    source = make_source("--set", value)
    try:
        if "\n" in source.text:
            parse_expression(source)
    except InputError:
        return True
    return False


def _plain(value: object) -> object:
    """A copy in Python's own types, which is the same in every process."""
    if hasattr(value, "tolist"):  # an array or a number of NumPy's
        value = value.tolist()
    match value:
        case Mapping():
            return {_plain(key): _plain(each) for key, each in value.items()}
        case set() | frozenset():
            members = list(map(_plain, value))
            try:
                return _Set(tuple(sorted(members)))  # type: ignore[type-var]
            except TypeError:
                return _Set(tuple(sorted(members, key=repr)))
        case tuple():
            return tuple(map(_plain, value))
        case str() | range():
            return value
        case Collection() | Iterator():
            return list(map(_plain, value))
    return value


def _written(value: object, write_string: Callable[[str], str]) -> str:
    def some(items: Collection[object]) -> str:
        return ", ".join(_written(each, write_string) for each in items)

    match value:
        case str():
            return write_string(value)
        case bool():
            return show(value)
        case float() | Decimal() if "e" in str(value).lower():
            return format(Decimal(str(value)), "f")
        case range(step=1):
            return f"{value.start}..{value.stop - 1}"
        case _Set(members):
            return f"{{{some(members)}}}"
        case tuple():
            return f"({some(value)}{',' if len(value) == 1 else ''})"
        case list() | range():
            return f"[{some(value)}]"
        case dict():
            entries = (f"{_written(key, write_string)}: {_written(each, write_string)}" for key, each in value.items())
            return f"{{{', '.join(entries)}}}"
    return str(value)


def gives_input(given: Override) -> bool:
    return isinstance(given, Input) or (isinstance(given, Data) and given.name == INPUT)


def label(given: Override) -> str:
    """A few words for the name of an experiment's instance."""
    return given if isinstance(given, str) else given.source.name if isinstance(given, Input) else f"{given.name}=..."


def content(given: Override) -> object:
    """What decides the rule set, and so the key of an experiment. The name of a file does not."""
    return (INPUT, given.source.text) if isinstance(given, Input) else given


def text_constant(name: str, source: Source) -> Definition:
    """The declaration is a stand-in, so that a page that lists the declarations shows nothing of the text."""
    stand_in, source = Source(source.name, f"const {name} = ..."), as_data(source)
    literal = Literal(Span(source, 0, len(source.text)), source.text)
    own = Name(Span(stand_in, len("const "), len("const ") + len(name)), name)
    return Definition(Span(stand_in, 0, len(stand_in.text)), "const", own, literal)


def texts_given(declarations: Iterable[Declaration]) -> list[Source]:
    """The texts of `text_constant`, each of which is one literal."""
    values = (each.value for each in declarations if isinstance(each, Definition))
    nodes = (value.arguments[0] if isinstance(value, Call) and value.arguments else value for value in values)
    return [node.span.source for node in nodes if isinstance(node, Literal) and node.value is node.span.source.text]


def data_definition(
    data: Data, old: Definition, definitions: Mapping[str, Definition], symbols: Collection[str]
) -> Definition:
    """The declaration that takes the place of `old`. Where that held pictures, so does this."""
    wants_pictures = data.name != INPUT and _holds_pictures(old.value, definitions, set())
    if isinstance(data.value, str):
        new = text_constant(data.name, make_source(f"<{data.name}>", data.value))
        text = new.value
        value = Call(text.span, Name(new.name.span, "picture"), (text,)) if wants_pictures else text
        return evolve(old, span=new.span, value=value)
    nodes = [node for each in (old.value, *old.indices) for node in descendants(each)]
    spelled = {node.value for node in nodes if isinstance(node, Literal)}
    declares = old.keyword == "type" and any(isinstance(node, Name) and node.name in symbols for node in nodes)

    def write_string(text: str) -> str:
        if text not in spelled and (text in symbols or (declares and text.isidentifier() and text not in definitions)):
            return text
        step = WORD_LIMIT // len("\\u0000")  # a long string is written in parts
        written = " + ".join(show(text[start : start + step]) for start in range(0, len(text) or 1, step))
        return f"picture({written})" if wants_pictures and "\n" in text else written

    members = _Set(data.value) if old.keyword == "type" and isinstance(data.value, list) else data.value
    source = make_source("--set", f"{data.name} = {_written(members, write_string)}")
    value = parse_expression(source, len(data.name) + len(" ="))
    return evolve(old, span=Span(source, 0, len(source.text)), value=value)


def _holds_pictures(node: Expr, definitions: Mapping[str, Definition], seen: set[str]) -> bool:
    """Whether it is plain to see that an expression is a picture, or a list of them."""
    match node:
        case Picture() | Call(_, Name(_, "picture")):
            return True
        case Name(_, name) | Call(_, Name(_, name)) if name in definitions and name not in seen:
            return _holds_pictures(definitions[name].value, definitions, seen | {name})
        case Index(_, inner) | Comprehension(value=inner):
            return _holds_pictures(inner, definitions, seen)
        case Operation(_, "if" | "[]", (*_, last)):
            return _holds_pictures(last, definitions, seen)
    return False
