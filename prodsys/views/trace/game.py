"""A game search as a table: a row for each position entered, and one for each that is done after trying its moves."""

from prodsys.results.trace import Trace
from prodsys.search.events import Ended, Entered, Noted, Preferred, Pruned, Turn, Valued, Windowed
from prodsys.views.tables import TextTable
from prodsys.views.trace.words import listing, number, path_names, table_of

_COLUMNS = ["Line", "Move", "To move", "Alpha", "Beta", "Value", "Backed up", "Cut-off", "Notes"]


def table(trace: Trace) -> TextTable:
    names = trace.names
    rows: list[dict[str, str]] = []
    for event, scene in trace.follow():
        match event:
            case Entered(node):
                move = "(start)" if scene.nodes[node].parent is None else str(scene.nodes[node].move)
                rows.append({"Line": path_names(trace, scene.path), "Move": move})
            case Windowed(_, alpha, beta):
                rows[-1] |= {"Alpha": number(alpha), "Beta": number(beta)}
            case Turn(_, player):
                rows[-1]["To move"] = player
            case Valued(_, value, relation, source):
                if source == "moves":
                    rows.append({"Line": path_names(trace, scene.path)})
                rows[-1]["Value"] = f"{relation} {number(value)}" + ("" if source == "moves" else f" ({source})")
            case Preferred(node, _, value, relation):
                rows[-1]["Backed up"] = f"{names[node]} {relation} {number(value)}"
            case Pruned(_, moves, by, limit):
                rows[-1]["Cut-off"] = f"{by} is {number(limit)}: skip {listing(moves)}"
            case Noted():
                rows[-1]["Notes"] = f"{rows[-1].get('Notes', '')} {event.remark(names)}".strip()
            case Ended("loop"):
                rows[-1]["Value"] = "none: the position recurs"
    return table_of(trace, _COLUMNS, rows)
