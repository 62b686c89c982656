"""Backtracking with lists as a table: PS, NPS and NSS, newest first, as each state becomes the current one."""

from prodsys.results.trace import Trace
from prodsys.search.events import Ended, Entered, Noted, Solved
from prodsys.search.scene import Scene
from prodsys.views.tables import TextTable
from prodsys.views.trace.words import arrival, listing, rule_heading, subgoal


def table(trace: Trace) -> TextTable:
    names = trace.names

    def lists(scene: Scene) -> list[str]:
        waiting, failed = (scene.listed(name, *trace.sides) for name in ("NPS", "NSS"))
        return [listing(each, names.__getitem__) for each in (scene.path[::-1], waiting, failed)]

    rows: list[list[str]] = []
    for event, scene in trace.follow():
        match event:
            case Entered(node):
                move = "" if scene.nodes[node].parent is None else str(scene.nodes[node].move)
                rows.append([str(len(rows)), move, names[node], subgoal(scene.nodes[node]), *lists(scene), ""])
            case Solved(node) if rows:
                rows[-1][-1] = arrival(scene.nodes[node])
            case Noted() if rows:
                rows[-1][-1] = f"{rows[-1][-1]} {event.remark(names)}".strip()
            case Ended("fail"):
                rows.append([str(len(rows)), "", "", "", *lists(scene), "fail"])
    return TextTable(["Step", rule_heading(trace.sides), "Current", "Subgoal", "PS", "NPS", "NSS", "Result"], rows)
