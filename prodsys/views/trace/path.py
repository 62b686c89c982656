"""Backtracking as a table: a row for each call, and one for each return to an earlier call."""

from functools import partial

from prodsys.results.trace import Trace
from prodsys.search.events import Backtracked, Ended, Entered, Event, Expanded, Restarted, Solved
from prodsys.search.scene import Scene
from prodsys.views.tables import TextTable
from prodsys.views.trace.words import (
    arrival,
    dead_end,
    is_weighted,
    listing,
    number,
    origin,
    path_names,
    remarks,
    saying,
    subgoal,
    table_of,
)

_COLUMNS = ["Call", "Rule", "Path", "Subgoal", "g", "h", "f", "Conflict set", "Result"]
_REASONS = {"loop": "loop", "bound": "at the bound", "too dear": "f too high", "looking for more": "look for more"}


def table(trace: Trace) -> TextTable:
    names, calls, called = trace.names, 0, None
    weighted = is_weighted(trace)
    rows: list[dict[str, str]] = []
    for step, scene in trace.replay():
        for event in step:
            match event:
                case Restarted(bound, on):
                    rows.append({"Result": f"new pass: {'f' if on == 'f' else 'depth'} up to {number(bound)}"})
                case Entered(node):
                    calls, called = calls + 1, node
                    rows.append({"Call": str(calls)} | _call(trace, scene, node, weighted))
                case Expanded(node, moves):
                    rows[-1]["Conflict set"] = listing(moves, partial(trace.ranked, node)) or "(empty)"
                case Backtracked(node) if node != called:
                    rows.append({"Path": path_names(trace, [*scene.path, node])})
            results = [_result(trace, event, scene, called), *remarks([event], names)]
            if any(results) and rows:
                rows[-1]["Result"] = "; ".join(filter(None, [rows[-1].get("Result"), *results]))
    return table_of(trace, _COLUMNS, rows)


def _call(trace: Trace, scene: Scene, entered: int, weighted: bool) -> dict[str, str]:
    node = scene.nodes[entered]
    row = {
        "Rule": f"({origin(node)})" if node.parent is None else str(saying(trace, node.parent, node.move)),
        "Path": path_names(trace, scene.path),
        "Subgoal": subgoal(node),
    }
    if node.h is not None:
        return row | {"g": number(node.g), "h": number(node.h), "f": number(node.g + node.h)}
    return row | ({"g": number(node.g)} if weighted else {})


def _result(trace: Trace, event: Event, scene: Scene, called: int | None) -> str:
    names = trace.names
    match event:
        case Solved(node):
            return arrival(scene.nodes[node])
        case Ended("loop"):
            return "loop: it would never end"
        case Backtracked(node, why):
            reason = "no rules left" if why == "no rules" and node != called else _REASONS.get(why, why)
            reason = "f too low" if why == "too dear" and trace.has_gains else reason
            reason = dead_end(scene.nodes[node]) if why == "dead end" else reason
            return f"{reason}: back to {names[scene.path[-1]]}" if scene.path else reason
    return ""
