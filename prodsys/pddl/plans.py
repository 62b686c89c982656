"""Plans in the competitions' format, and as planners print them.

The format has one `(move a b)` a line, in any case, with comments after `;`. Metric-FF prints `0: MOVE A B`,
Madagascar `STEP 0: move(a,b)`, and Fast Downward `move a b (1)`, each in the midst of a report.
"""

import re
from collections.abc import Iterator

from prodsys.errors import Source, Span, plural, similar
from prodsys.language.plans import from_json
from prodsys.pddl.forms import Form, Node, Word, error, head, read_forms
from prodsys.pddl.lifted import Atom, LiftedTask

# Planners put a step or a time before a move, and a duration after it.
_LINE = re.compile(
    r"^[^\S\n]*+(?:(?:step[^\S\n]*+)?[\d.]++[^\S\n]*+[:)]?[^\S\n]*+)?+"
    r"([^;#\[\n]++(?:\[(?![\d.]++\][^\S\n]*+(?:;|$)).*)?)",
    re.MULTILINE | re.IGNORECASE,
)
_BEFORE_PLAN = re.compile(
    r"^(?:ff: found legal plan as follows|PLAN FOUND: \d+ steps|(?:\[t=.*?\] )?Actual search time: .*)$", re.MULTILINE
)
_AFTER_PLAN = re.compile(
    r"^[^\S\n]*+(?:plan cost:|time spent:|[\d.]++ seconds |\d++ actions in the plan|\[t=|Plan length:).*",
    re.MULTILINE | re.IGNORECASE,
)
_CALL = re.compile(r"([^\s(),]++)\(([^()]*+)\)[\s,]*+")
_PRICED = re.compile(r"([^()]++)\([\d.]++\)\s*+")
_FORM = "write a move like `(move a b)`, one to a line; a comment starts with `;`"


def read_plan(source: Source, lifted: LiftedTask) -> Iterator[Atom]:
    if re.match(r"\s*(?:\{|\[(?!t=))", source.text):
        source = from_json(source)
    for line in _LINE.finditer(source.text, *_extent(source.text)):
        if not _AFTER_PLAN.match(line[0]):
            for move in _moves(source, *line.span(1), lifted):
                if move != ["reach-goal"] or "reach-goal" in lifted.actions:  # FF's own step, for a goal with `or`
                    yield _instance(move, lifted)


def _extent(text: str) -> tuple[int, int]:
    """Where the last plan lies, if this is a planner's whole report, and otherwise all of the text."""
    start = max((found.end() for found in _BEFORE_PLAN.finditer(text)), default=0)
    after = _AFTER_PLAN.search(text, start) if start else None
    return start, after.start() if after else len(text)


def _moves(source: Source, start: int, end: int, lifted: LiftedTask) -> list[Node]:
    """The moves of one line."""
    priced = _PRICED.fullmatch(source.text, start, end)
    if priced and priced[1][-1].isspace():
        end = priced.end(1)
    calls: list[Node] = []
    place = start
    while call := _CALL.match(source.text, place, end):
        calls.append(_called(source, call))
        place = call.end()
    if place == end:
        return calls
    nodes = read_forms(source, start, end)
    is_bare = head(nodes) in lifted.actions or head(nodes) == "reach-goal" or (priced and head(nodes))
    return [nodes] if is_bare else nodes  # typed by hand, a move needs no brackets


def _called(source: Source, call: re.Match[str]) -> Form:
    """`move(a,b)` as `(move a b)`."""
    words = re.compile(r"[^\s(),]+").finditer(source.text, *call.span())
    form = Form(node for word in words for node in read_forms(source, *word.span()))
    form.span = Span(source, call.start(), call.end(2) + 1)
    return form


def _instance(move: Node, lifted: LiftedTask) -> Atom:
    words = [word for word in move if isinstance(word, Word)]
    if not isinstance(move, Form) or not words or len(words) < len(move):
        raise error("this is not a move", move, _FORM)
    name, *arguments = words
    if (action := lifted.actions.get(name)) is None:
        known = list(lifted.actions)
        raise error(f"there is no action `{name}`", name, similar(name, known) or f"there are {', '.join(known[:12])}")
    if len(arguments) != len(action.parameters):
        hint = f"write `({' '.join([name, *(each.name for each in action.parameters)])})`"
        raise error(f"`{name}` takes {plural(len(action.parameters), 'argument')}, not {len(arguments)}", move, hint)
    for argument, (parameter, types) in zip(arguments, action.parameters, strict=True):
        if argument not in lifted.objects:
            raise error(f"there is no object `{argument}`", argument, similar(argument, list(lifted.objects)))
        if not lifted.is_a(argument, types):
            kinds = " or ".join(f"`{kind}`" for kind in types)
            raise error(f"`{argument}` is not of type {kinds}, as `{parameter}` of `{name}` must be", argument)
    return tuple(words)
