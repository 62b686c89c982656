"""Irrevocable control as a table: a row for each cycle of match, resolve and fire."""

from prodsys.results.trace import Trace
from prodsys.search.events import Ended, Entered, Expanded, Fired, Generated, Refracted, Solved
from prodsys.views.tables import TextTable
from prodsys.views.trace.words import arc, arrival, dead_end, listing, number, rule_heading, saying, subgoal

_ENDS = {
    "loop": "(loop: this state came before)",
    "cutoff": "(at the bound)",
    "stopped": "(stopped)",
    "quiescent": "(none: the end)",
}


def table(trace: Trace) -> TextTable:
    names = trace.names
    rows: list[list[str]] = []
    firings: dict[int, list[str]] = {}  # by row: what decided, and what was added and removed
    refracted: dict[int, str] = {}
    for step, scene in trace.replay():
        if not scene.path:
            continue
        node = scene.nodes[scene.path[-1]]
        moves = next((event.moves for event in step if isinstance(event, Expanded)), None)
        weighed = [event for event in step if isinstance(event, Generated) and event.parent == scene.path[-1]]
        offers = [
            f"{arc(e.move, scene.nodes[e.node])} {names[e.node]} h={number(scene.nodes[e.node].h or 0)}"
            for e in weighed
        ]
        for event in step:
            match event:
                case Entered(entered):
                    if rows:
                        rows[-1][-1] = str(saying(trace, node.parent, node.move))
                    conflict_set = "" if moves is None else listing(offers or moves, gap="\n" if offers else " ")
                    conflict_set = "(empty)" if moves == () else conflict_set
                    rows.append([str(len(rows) + 1), names[entered], subgoal(node), number(node.h), conflict_set, ""])
                case Fired(_, added, removed, decided_by):
                    reasons = ", ".join(decided_by) if trace.options.resolve else ""
                    facts = [listing(each, gap="\n") for each in (added, removed)]
                    firings[len(rows) - 2] = [reasons, *facts]
                case Refracted(_, moves_out):
                    refracted[len(rows) - 1] = listing(moves_out)
                case Solved():
                    rows[-1][-1] = f"({arrival(node)})"
                case Ended("stuck"):
                    why = dead_end(node) if node.deadend else "no move lowers h" if moves else "no rule applies"
                    rows[-1][-1] = f"(stuck: {why})"
                case Ended(outcome) if outcome in _ENDS:
                    rows[-1][-1] = _ENDS[outcome]
    heading = ["Cycle", "State", "Subgoal", "h", "Conflict set", "Refracted", rule_heading(trace.sides)]
    rows = [[*row[:-1], refracted.get(n, ""), row[-1], *firings.get(n, ["", "", ""])] for n, row in enumerate(rows)]
    return TextTable([*heading, "Decided by", "Adds", "Removes"], rows)
