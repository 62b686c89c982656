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
    if remark.path is None:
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
        yield f"Incomplete: {STOPPED[result.reason]}."
    found = _tally(result)
    yield f"Found {found}." if found else f"Found no mistakes{'' if result.whole else ' so far'}."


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
