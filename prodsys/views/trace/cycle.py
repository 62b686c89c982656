"""Irrevocable control as a table: a row for each cycle of match, resolve and fire."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from prodsys.results.trace import Trace
from prodsys.search.events import Ended, Entered, Event, Expanded, Fired, Generated, Noted, Refracted, Solved
from prodsys.search.scene import Node, Scene
from prodsys.views.tables import TextTable
from prodsys.views.trace.words import arc, arrival, dead_end, listing, number, saying, subgoal, table_of

_ENDS = {
    "loop": "(loop: this state came before)",
    "cutoff": "(at the bound)",
    "stopped": "(stopped)",
    "quiescent": "(none: the end)",
}
_COLUMNS = (
    "Cycle",
    "State",
    "Subgoal",
    "h",
    "Conflict set",
    "Refracted",
    "Rule",
    "Decided by",
    "Adds",
    "Removes",
    "Notes",
)


def table(trace: Trace) -> TextTable:
    rows: list[dict[str, str]] = []
    successors: defaultdict[int | None, list[int]] = defaultdict(list)
    for step, scene in trace.replay():
        for event in step:
            if isinstance(event, Generated):
                successors[event.parent].append(event.node)
        if not scene.path:
            continue
        node = scene.nodes[scene.path[-1]]
        moves = next((event.moves for event in step if isinstance(event, Expanded)), None)
        is_entered = any(isinstance(event, Entered) for event in step)
        if is_entered and rows:
            rows[-1]["Rule"] = "(restart)" if node.parent is None else str(saying(trace, node.parent, node.move))
        if is_entered or moves is not None:
            if rows:
                rows[-1].setdefault("Rule", "(stay)")
            state = trace.names[scene.path[-1]]
            if rows and not is_entered and "Conflict set" not in rows[-1]:
                rows.pop()  # a walk has come back to this state, and its row for that says nothing
            rows.append({"Cycle": str(len(rows) + 1), "State": state, "Subgoal": subgoal(node), "h": number(node.h)})
        if moves is not None:
            rows[-1]["Conflict set"] = _conflict_set(trace, scene, moves, successors[scene.path[-1]])
        for event in step:
            _fill_in(rows, event, trace, node, bool(moves))
    return table_of(trace, _COLUMNS, rows)


def _conflict_set(trace: Trace, scene: Scene, moves: Sequence[object], successors: list[int]) -> str:
    """With h of each successor, if the strategy has looked at them all."""
    places = {str(move): place for place, move in enumerate(moves)}
    nodes = {n: scene.nodes[n] for n in sorted(successors, key=lambda n: places.get(str(scene.nodes[n].move), 0))}
    ranked = partial(trace.ranked, scene.path[-1])
    if not moves or len(nodes) < len(moves):
        return listing(moves, ranked) or "(empty)"
    offers = [f"{arc(ranked(node.move), node)} {trace.names[n]} h={number(node.h or 0)}" for n, node in nodes.items()]
    return listing(offers, gap="\n")


def _fill_in(rows: list[dict[str, str]], event: Event, trace: Trace, node: Node, has_moves: bool) -> None:
    match event:
        case Fired(_, added, removed, decided_by):
            rows[-2]["Decided by"] = ", ".join(decided_by) if trace.options.resolve else ""
            rows[-2] |= {"Adds": listing(added, gap="\n"), "Removes": listing(removed, gap="\n")}
        case Refracted(_, moves):
            rows[-1]["Refracted"] = listing(moves)
        case Noted():
            rows[-1]["Notes"] = f"{rows[-1].get('Notes', '')} {event.remark(trace.names)}".strip()
        case Solved():
            rows[-1]["Rule"] = f"({arrival(node)})"
        case Ended("stuck") if "Notes" in rows[-1] or not ("Conflict set" in rows[-1] or node.deadend):
            rows[-1]["Rule"] = "(given up)"
        case Ended("stuck"):
            why = dead_end(node) if node.deadend else "no move lowers h" if has_moves else "no rule applies"
            rows[-1]["Rule"] = f"(stuck: {why})"
        case Ended(outcome) if outcome in _ENDS:
            rows[-1]["Rule"] = _ENDS[outcome]
