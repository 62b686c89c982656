"""Reading an order of selection: states by name, or in full."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from prodsys.errors import Diagnostic, InputError, Source, Span
from prodsys.ir.model import Cells
from prodsys.results.trace import letter_name, own_name
from prodsys.ruleset import RuleSet, reloaded
from prodsys.search.catalog import PATH

_LINE = re.compile(r"^[^\S\n]*+(?:(?i:step )?\d+[.):](?=\s)|[-*•](?=\s))?+[^\S\n]*+([^#\n]*[^#\s])", re.MULTILINE)
_NAME = re.compile(r"->|(\([^()]*\)|(?:(?!->)[^\s,;，、→()'])+)'*(?:\([\d.+= ]*\))?")  # as in a table: A'(5)


class Entry(NamedTuple):
    span: Span
    name: str
    state: Cells | None = None  # if it is written in full


def read_order(rules: RuleSet, source: Source) -> Iterator[Entry]:
    for line in _LINE.finditer(source.text):
        span = Span(source, *line.span(1))
        if re.match(r"[\[{]|[^=(]*=", span.text):
            yield Entry(span, f"`{span.text}`", _in_full(rules, span))
        else:
            words = (word for word in _NAME.finditer(source.text, span.start, span.end) if word[1])
            yield from (Entry(Span(source, *word.span(1)), word[1].replace(" ", "")) for word in words)


def refuse_order(rules: RuleSet, plan: Source) -> None:
    """For a text that is not a plan: say so if it begins with a start, as an order does."""
    if rules.kind != PATH:
        return
    names = Naming(rules, in_letters=False)
    names.meet(rules.model.starts)
    try:
        first = next(read_order(rules, plan), None)
    except InputError:
        return
    if first and (first.state or first.name == letter_name(0) or names.state(first.name)):
        hint = "to check the order in which a strategy selects states, name the strategy, as in `--strategy astar`"
        raise InputError(Diagnostic("this lists states, but a plan lists moves", first.span, hint))


def refuse_plan(rules: RuleSet, order: Source) -> None:
    """For an order that is wrong from its first step: say so if it is a list of moves."""
    try:
        moves = rules.file.read_plan(order)
    except InputError:
        return
    if moves:
        hint = "to check a plan, leave out `--strategy`"
        raise InputError(Diagnostic("this lists moves, but `--strategy` asks for an order of states", None, hint))


def _in_full(rules: RuleSet, span: Span) -> Cells:
    """A state that is written out, as after `start`. Where there is one variable, its name may be left out."""
    origin, text = rules._origin, span.text
    assert origin is not None
    if text[0] in "[{":
        text = f"{rules.model.declared[0].name} = {text}"
    try:
        starts = reloaded(origin._replace(overrides=(*origin.overrides, f"start {text}")), None).model.starts
    except InputError as error:
        raise InputError(Diagnostic(f"this is not a state: {error.diagnostics[0].message}", span)) from None
    if len(starts) != 1:
        raise InputError(Diagnostic("this describes several states, and a line is for one", span))
    return starts[0]


class Naming:
    """The names that a trace gives to the states, in the order in which it meets them."""

    def __init__(self, rules: RuleSet, in_letters: bool) -> None:
        self._rules, self._in_letters = rules, in_letters
        self._names: dict[Cells, str] = {}
        self._states: dict[str, Cells] = {}

    def meet(self, states: Iterable[Any]) -> None:
        """A state without a name of its own answers to its letter as well as to its number."""
        for state in states:
            if state not in self._names:
                number, own = len(self._names), own_name(self._rules.state(state))
                names = [own] if own else [f"S{number}", letter_name(number)]
                names = [letter_name(number)] if self._in_letters else names
                self._names[state] = names[0]
                self._states |= dict.fromkeys(names, state)

    def state(self, name: str) -> Cells | None:
        return self._states.get(name)

    def name(self, state: Cells) -> str:
        return self._names.get(state) or f"`{self._rules.file.describe_briefly(state)}`"
