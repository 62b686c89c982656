"""A proof as a tree of text, and the changes that rules made."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from prodsys.chaining.proofs import Proof
from prodsys.errors import plural
from prodsys.results.answers import Result
from prodsys.results.changes import Changes
from prodsys.views.plans import in_a_row
from prodsys.views.text import comma_lines

if TYPE_CHECKING:
    from prodsys.solving.consultation import Finding

_DEEPEST = 20  # levels, after which a branch goes on in a tree of its own
_MOST_CHANGED = 1000
_WIDTH = 110
_VERDICTS = {
    None: "The goal cannot be proved from these answers.",
    "input": "The consultation ended before its last question was answered. Nothing is proved.",
    "stuck": "No proof was found. These rules undo their conclusions, so `prodsys solve` may still find a plan.",
}


def origin(proof: Proof) -> str:
    if proof.rule:
        return f"by {proof.rule}"
    return "as you said" if proof.is_answer else "" if proof.premises else "at the start"


def proof_lines(proof: Proof) -> Iterator[str]:
    shown, roots = {proof}, [proof]
    for root in roots:
        yield from [""] if root is not proof else []
        pending = [(root, "", "", 0)]
        while pending:
            each, branch, margin, depth = pending.pop()
            line = branch + ", ".join(filter(None, [each.fact, origin(each)]))
            if each.premises and depth and each in shown:
                yield f"{line}, as shown already"
            elif each.premises and depth == _DEEPEST:
                yield f"{line}, as below"
                roots.append(each)
            else:
                yield line
                for place, premise in enumerate(reversed(each.premises)):
                    fork, rest = ("├─ ", "│  ") if place else ("└─ ", "   ")
                    pending.append((premise, margin + fork, margin + rest, depth + 1))
            shown.add(each)


def signed_lines(added: Sequence[str], removed: Sequence[str]) -> Iterator[str]:
    for sign, facts in ("-", removed), ("+", added):
        yield from (f"{sign} {line}" for line in comma_lines(facts, _WIDTH))


def firing_lines(result: Result, moves: Sequence[str]) -> Iterator[str]:
    """Each firing, and unless there are very many, what it removed and added."""
    assert result.changes is not None
    margin = len(str(len(moves))) + 1
    numbered = map(f"%{margin}d. %s".__mod__, enumerate(moves, 1))
    if len(moves) > _MOST_CHANGED:
        yield from numbered
        return
    for step, heading in enumerate(numbered, 1):
        yield heading
        if result.changes.is_small and (following := result.changes.following(step)):
            yield f"{'':{margin}}  | then {in_a_row(following)}"
        yield from (f"{'':{margin}}  | {line}" for line in signed_lines(*result.changes.of(step)))


def summary_lines(changes: Changes) -> Iterator[str]:
    difference, more = changes.in_all(_MOST_CHANGED)
    yield "What changed:" if difference.added or difference.removed else "Nothing changed."
    yield from (f"  {line}" for line in signed_lines(*difference))
    if more:
        yield f"  and {plural(more, 'more cell')}: `--json` gives the whole state."


def finding_sentence(finding: "Finding") -> str:
    if not finding.proof:
        return _VERDICTS[finding.reason]
    facts = [finding.proof] if finding.proof.rule else [each for each in finding.proof.premises if each.rule]
    return f"Proved: {' and '.join(each.fact for each in facts or [finding.proof])}."
