"""Plans in the competitions' format: one `(move a b)` a line, in any case, with comments after `;`."""

import re
from collections.abc import Iterator

from prodsys.errors import Source, plural, similar
from prodsys.language.plans import from_json
from prodsys.pddl.forms import Form, Node, Word, error, head, read_forms
from prodsys.pddl.outline import Atom, Outline

# Planners put a step or a time before a move, and a duration after it.
_LINE = re.compile(
    r"^[^\S\n]*+(?:(?:step[^\S\n]*+)?[\d.]++[:)]?[^\S\n]*+)?+([^;#\[\n]++(?:\[(?![\d.]++\][^\S\n]*+(?:;|$)).*)?)",
    re.MULTILINE | re.IGNORECASE,
)
_FORM = "write a move like `(move a b)`, one to a line; a comment starts with `;`"


def read_plan(source: Source, outline: Outline) -> Iterator[Atom]:
    if re.match(r"\s*[{\[]", source.text):
        source = from_json(source)
    for line in _LINE.finditer(source.text):
        nodes = read_forms(source, *line.span(1))
        for move in [nodes] if head(nodes) in outline.actions else nodes:  # typed by hand, it needs no brackets
            yield _instance(move, outline)


def _instance(move: Node, outline: Outline) -> Atom:
    words = [word for word in move if isinstance(word, Word)]
    if not isinstance(move, Form) or not words or len(words) < len(move):
        raise error("this is not a move", move, _FORM)
    name, *arguments = words
    if (action := outline.actions.get(name)) is None:
        known = list(outline.actions)
        raise error(f"there is no action `{name}`", name, similar(name, known) or f"there are {', '.join(known[:12])}")
    if len(arguments) != len(action.parameters):
        hint = f"write `({' '.join([name, *(each.name for each in action.parameters)])})`"
        raise error(f"`{name}` takes {plural(len(action.parameters), 'argument')}, not {len(arguments)}", move, hint)
    for argument, (parameter, types) in zip(arguments, action.parameters, strict=True):
        if argument not in outline.objects:
            raise error(f"there is no object `{argument}`", argument, similar(argument, list(outline.objects)))
        if not outline.is_a(argument, types):
            kinds = " or ".join(f"`{kind}`" for kind in types)
            raise error(f"`{argument}` is not of type {kinds}, as `{parameter}` of `{name}` must be", argument)
    return tuple(words)
