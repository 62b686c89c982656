"""AO* as a table: a row for each round, with what it expands and what that changes from the bottom up."""

from collections import defaultdict
from collections.abc import Sequence

from prodsys.results.trace import Trace
from prodsys.search.events import Connected, Expanded, Labelled, Marked, Revised
from prodsys.views.tables import TextTable
from prodsys.views.trace.words import listing, number

_HEADER = ["Step", "Expand", "Connectors (cost)", "New nodes (q)", "Revised q", "Marked", "Solved"]


def table(trace: Trace) -> TextTable:
    names, rows = trace.names, []
    for count, (step, scene) in enumerate(trace.replay()):
        cells: defaultdict[str, list[str]] = defaultdict(list, Step=[str(count)])
        tips = {event.node for event in step if isinstance(event, Expanded)}
        for event in sorted(step, key=lambda event: isinstance(event, Revised | Marked) and event.node not in tips):
            match event:
                case Expanded(node):
                    cells["Expand"].append(names[node])
                case Connected(_, move, _, _, cost):
                    cells["Connectors (cost)"].append(f"{move} -> {_children(event, names)} ({number(cost)})")
                case Revised(node, q, None):
                    cells["New nodes (q)"].append(f"{names[node]}({number(q)})")
                case Revised(node, q, old_q):
                    cells["Revised q"].append(f"{names[node]}: {number(old_q)} -> {number(q)}")
                case Marked(node, int(place)):
                    connector = scene.nodes[node].labels["connectors"][place]
                    cells["Marked"].append(f"{names[node]} -> {_children(connector, names)}")
                case Marked(node):
                    cells["Marked"].append(f"{names[node]}: none")
                case Labelled(node):
                    cells["Solved"].append(names[node])
        rows.append(
            [listing(cells[name], gap=" " if name in ("New nodes (q)", "Solved") else "\n") for name in _HEADER]
        )
    return TextTable(_HEADER, rows)


def _children(connector: Connected, names: Sequence[str]) -> str:
    listed = listing(connector.children, names.__getitem__, " or " if connector.kind == "outcome" else ", ")
    return listed if len(connector.children) == 1 else f"{{{listed}}}"
