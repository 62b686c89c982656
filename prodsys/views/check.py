"""The result of `check` in words."""

from collections import Counter
from collections.abc import Iterator

from prodsys.errors import Diagnostic, InputError, plural
from prodsys.results.answers import Plan
from prodsys.results.checkup import Checkup, Remark
from prodsys.views.audit import audit_lines
from prodsys.views.results import STOPPED
from prodsys.views.text import behind

MOST_SHOWN = 30
_MOST_MOVES = 24


def with_path(remark: Remark) -> Diagnostic:
    """The diagnostic, with the way to its state and a drawing of that."""
    if remark.path is None or not remark.path.states:
        return remark.diagnostic
    state = remark.path.states[-1]
    try:
        drawing = str(state)
    except InputError:  # the mistake is in `show`
        drawing = repr(state)
    note = "\n".join([_route(remark.path), *behind("| ", drawing)])
    return remark.diagnostic._replace(notes=(*remark.diagnostic.notes, note))


def _route(path: Plan) -> str:
    moves = path.moves
    if len(moves) > _MOST_MOVES:
        moves = (*moves[: _MOST_MOVES // 2], "... (--json has them all) ...", *moves[-_MOST_MOVES // 2 :])
    return f"after {plural(len(path.moves), 'move')}: {', '.join(moves)}" if moves else "at the start:"


def check_lines(result: Checkup) -> Iterator[str]:
    """What follows the warnings."""
    if result.difference:
        yield from ("", "It is not equivalent to the reference.")
        return
    if result.reason == "bound" and not result.heuristics:
        yield f"Incomplete: {first_fault(result)}."
        return
    if result.warnings:
        yield ""
    if len(result.warnings) > MOST_SHOWN:
        yield f"... and {len(result.warnings) - MOST_SHOWN:,} more, which --json lists."
    if audit := list(audit_lines(result.audit)):
        yield from (*audit, "")
    yield _scope(result)
    if result.symmetry_states is not None and result.symmetry_states < result.states:
        yield f"The symmetries were tested on the first {plural(result.symmetry_states, 'state')}."
    if result.reason:
        yield f"Incomplete: {_why_incomplete(result)}."
    if result.equivalent:
        yield "It is equivalent to the reference" + (f", and uses {', '.join(result.uses)}." if result.uses else ".")
    yield from (f"Failed: {each}." for each in result.unmet)
    found = _tally(result)
    if found or not result.unmet:
        yield f"Found {found}." if found else f"Found no mistakes{'' if result.whole else ' so far'}."


def first_fault(result: Checkup) -> str:
    """Why the status is not `ok`, on one line."""
    errors = (each for each in (result.difference, *result.warnings) if each and each.severity == "error")
    if error := next(errors, None):
        where = f"{_route(error.path).removesuffix(':')}: " if error.path and error.path.states else ""
        return where + error.diagnostic.message
    return "; ".join(result.unmet) or (_why_incomplete(result) if result.reason else "")


def _why_incomplete(result: Checkup) -> str:
    if result.reason != "bound":
        return STOPPED[result.reason or ""]
    if result.heuristics:
        return "a sample cannot prove what is required; --audit-states goes further"
    return f"it agrees with the reference in the first {plural(result.states, 'state')}; --max-states goes further"


def _tally(result: Checkup) -> str:
    """Such as "2 errors and 1 inadmissible heuristic". Empty if nothing is wrong."""
    counts = Counter(each.severity for each in result.warnings if each.severity != "note")
    counts.update("inadmissible heuristic" for each in result.heuristics.values() if each.admissible is False)
    return " and ".join(plural(number, kind) for kind, number in counts.items())


def _scope(result: Checkup) -> str:
    states = plural(result.states, "state")
    goal = f" The nearest goal is {plural(len(result.goal.moves), 'move')} away." if result.goal else ""
    if result.whole:
        return f"Explored the whole space: {states}.{goal}"
    if any(each.kind == "mistake" for each in result.warnings):
        return f"Explored {states}, and nothing that lies beyond a mistake.{goal}"
    further = "" if result.reason or result.status == "failed" else "; --max-states goes further"
    return f"Explored only part of the space: the first {states}{further}.{goal}"
