"""The rule file as the page shows it, so that a rule can be highlighted when it fires.

A page is handed to students. So it holds only the declarations in force: no comments, paths or other problems.
"""

from collections.abc import Iterable, Sequence

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.pddl import PddlLexer

from prodsys.errors import Span
from prodsys.ruleset import RuleSet
from prodsys.views.lexer import RulesLexer
from prodsys.views.picture.narration.narrator import MOST_LISTED
from prodsys.views.picture.wording import label
from prodsys.views.text import visible

_LEXERS = {"rules": RulesLexer, "pddl": PddlLexer}  # by notation
_LONGEST = 20_000  # characters of a file that is shown whole; of a longer one, only the rules that fire


class SourceListing:
    def __init__(self, rules: RuleSet | None, moves: Iterable[str]) -> None:
        self._rule_name = rules.file.first_word if rules else str
        firing = set(map(self._rule_name, moves))
        spans = {rule.name: rule.span for rule in (rules.model.rules if rules else ()) if rule.name in firing}
        numbers = {span: number for number, span in enumerate(spans.values())}
        self._numbers = {name: numbers[span] for name, span in spans.items()}
        self.html = _html(rules, numbers) if rules else ""

    def fired(self, moves: Sequence[str]) -> list[tuple[str, int | None]]:
        """Each move, with the number of its rule's place in the listing."""
        moves = list(dict.fromkeys(moves))
        shown = [(label(move), self._numbers.get(self._rule_name(move))) for move in moves[:MOST_LISTED]]
        if len(moves) > MOST_LISTED:
            shown.append((f"{len(moves) - MOST_LISTED:,} more", None))
        return shown


def _html(rules: RuleSet, numbers: dict[Span, int]) -> str:
    declarations = rules.file.declarations_in_force()
    if sum(len(text) for _, text in declarations) > _LONGEST:
        declarations = [(span, text[:_LONGEST]) for span, text in declarations if span in numbers]
    lexer = _LEXERS[rules.notation]()
    parts = []
    for span, text in declarations:
        coloured = highlight("\n".join(map(visible, text.split("\n"))), lexer, HtmlFormatter(nowrap=True))
        parts.append(f'<div class="rule" data-rule="{numbers[span]}">{coloured}</div>' if span in numbers else coloured)
    return "".join(parts)
