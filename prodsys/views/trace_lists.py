"""Backtracking with lists as a table: PS, NPS and NSS, newest first, as each state becomes the current one."""

from prodsys.api.trace import Trace
from prodsys.search.events import Ended, Entered, Solved
from prodsys.search.scene import Scene
from prodsys.views.trace_layout import Table
from prodsys.views.trace_words import listing


def table(trace: Trace) -> Table:
    names = trace.names

    def lists(scene: Scene) -> list[str]:
        return [listing(each, names.__getitem__) for each in (scene.path[::-1], *map(scene.listed, ("NPS", "NSS")))]

    rows: list[list[str]] = []
    for event, scene in trace.follow():
        match event:
            case Entered(node):
                move = "" if scene.nodes[node].parent is None else str(scene.nodes[node].move)
                rows.append([str(len(rows)), move, names[node], *lists(scene), ""])
            case Solved() if rows:
                rows[-1][-1] = "goal"
            case Ended("fail"):
                rows.append([str(len(rows)), "", "", *lists(scene), "fail"])
    return Table(["Step", "Rule fired", "Current", "PS", "NPS", "NSS", "Result"], rows)
