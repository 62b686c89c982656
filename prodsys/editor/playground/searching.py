"""Solving, watching and checking."""

from typing import Any

from prodsys.api import check as checking
from prodsys.api import solve as solving
from prodsys.arguments import Report, choice
from prodsys.editor.playground.project import Project
from prodsys.errors import InputError
from prodsys.results.answers import Json, Plan, Result
from prodsys.ruleset import State
from prodsys.search.catalog import STRATEGIES
from prodsys.solving import heuristics
from prodsys.views.check import MOST_SHOWN, check_lines, with_path
from prodsys.views.picture.notebook import state_svg
from prodsys.views.plans import plan_file_of
from prodsys.views.proofs import summary_lines
from prodsys.views.results import verdict_lines, work_line

_MOST_PICTURES, _MOST_PICTURE_BYTES = 120, 3 << 20
_WATCHED_STEPS, _WATCHED_EXPANSIONS = 300, 20_000  # the search goes on unrecorded for a while, to find its plan


def solve(project: Project, progress: Report, file: str, problem: str | None, options: Json) -> Json:
    result = _search(project, file, problem, options, progress=progress)
    path = result._path
    tree = str(result.tree) if result.tree else None
    return {
        "status": result.status,
        "verdict": list(verdict_lines(result)),
        "changes": "\n".join(summary_lines(result.changes)) if result.changes and result.status == "ok" else None,
        "work": work_line(result),
        "tree": tree,
        "moves": path.moves if path else [],
        "said": path and path.said,
        "pictures": _pictures(path.states) if path and not tree else [],
        "start": _start_of(path),
        "planFile": plan_file_of(result),
    }


def watch(project: Project, progress: Report, file: str, problem: str | None, options: Json) -> str:
    """The page that steps through the search."""
    from prodsys.views.picture.page import page

    limits = {"trace_limit": _WATCHED_STEPS, "max_expansions": _WATCHED_EXPANSIONS}
    result = _search(project, file, problem, options, progress=progress, trace=True, **limits)
    if result.trace is None:
        raise InputError("the search was stopped before it began")
    return page(result.trace, result)


def _search(project: Project, file: str, problem: str | None, options: Json, **more: Any) -> Result:
    """Only listed names are taken, since `file.py:function` would run a file of the project as Python."""
    rules = project.rules(file, problem)
    for option, known in ("strategy", STRATEGIES), ("heuristic", heuristics.names(rules)):
        if option in options:
            choice(option, options[option], known)
    return solving.solve(rules, engine="python", **options, **more)


def _start_of(path: Plan | None) -> int | None:
    """The number of the start at which a path begins. One that a backward search left unfinished begins at none."""
    if path is None or not isinstance(first := path.states[0], State) or first not in first._rules.starts:
        return None
    return first._rules.starts.index(first) + 1


def _pictures(states: tuple[Any, ...]) -> list[Json]:
    pictures, size = [], 0
    for state in states[:_MOST_PICTURES]:
        if (size := size + len(picture := state_svg(state))) > _MOST_PICTURE_BYTES:
            break
        pictures.append({"picture": picture, "text": repr(state)[:1000]})
    return pictures


def check(project: Project, progress: Report, file: str, problem: str | None, states: int) -> Json:
    limits: Json = {"max_states": states, "audit_states": states}
    result = checking.check_file(project.path(file), problem=problem, engine="python", progress=progress, **limits)
    remarks = [
        project.message(with_path(each), each.severity)
        | {"moves": each.path and each.path.moves, "start": _start_of(each.path)}
        for each in result.warnings[:MOST_SHOWN]
    ]
    *details, verdict = check_lines(result)
    is_clean = result.status == "ok" and all(each.severity == "note" for each in result.warnings)
    return {
        "clean": is_clean,
        "failed": result.status == "failed",
        "remarks": remarks,
        "verdict": verdict,
        "details": "\n".join(details).strip(),
    }
