"""The rule file as the page shows it, so that a rule can be highlighted when it fires."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

from prodsys.errors import Source, Span
from prodsys.ruleset import RuleSet
from prodsys.views.lexer import RulesLexer
from prodsys.views.picture.narration.narrator import MOST_LISTED, label
from prodsys.views.text import visible

_LONGEST = 20_000  # characters of a file that is shown whole; of a longer one, only the rules that fire


class Listing:
    def __init__(self, rules: RuleSet | None, moves: Iterable[str]) -> None:
        firing = set(map(_rule_name, moves))
        spans = {rule.name: rule.span for rule in (rules.model.rules if rules else ()) if rule.name in firing}
        places = list(dict.fromkeys(spans.values()))
        numbers = {span: number for number, span in enumerate(places)}
        self._numbers = {name: numbers[span] for name, span in spans.items()}
        by_file = groupby(sorted(places), lambda span: span.source)
        is_pddl = rules is not None and rules.notation == "pddl"
        lexer = get_lexer_by_name("pddl", stripnl=False) if is_pddl else RulesLexer(stripnl=False)
        self.html = "<hr>".join(_marked(source, list(own), numbers, lexer) for source, own in by_file)

    def fired(self, moves: Sequence[str]) -> list[tuple[str, int | None]]:
        """Each move, with the number of its rule's place in the listing."""
        moves = list(dict.fromkeys(moves))
        shown = [(label(move), self._numbers.get(_rule_name(move))) for move in moves[:MOST_LISTED]]
        if len(moves) > MOST_LISTED:
            shown.append((f"{len(moves) - MOST_LISTED:,} more", None))
        return shown


def _rule_name(move: str) -> str:
    return re.split("[( )]", move.removeprefix("("))[0]  # of MOVE(A, B), or of (move a b)


def _marked(source: Source, spans: list[Span], numbers: dict[Span, int], lexer: Lexer) -> str:
    def coloured(text: str) -> str:
        shown = "\n".join(map(visible, text.split("\n")))
        return highlight(shown, lexer, HtmlFormatter(nowrap=True)) if text else ""

    parts, done, whole = [], 0, len(source.text) <= _LONGEST
    for span in spans:
        if whole:
            parts.append(coloured(source.text[done : span.start]))
        parts.append(f'<div class="rule" data-rule="{numbers[span]}">{coloured(span.text[:_LONGEST])}</div>')
        done = span.end + 1 if source.text.startswith("\n", span.end) else span.end
    if whole:
        parts.append(coloured(source.text[done:]))
    return "".join(parts)
