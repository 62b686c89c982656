"""The short forms that the tables of all notations share, some of them with the pictures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from prodsys.errors import one_line
from prodsys.results.subgoal import Subgoal
from prodsys.results.trace import Trace
from prodsys.search.events import Event, Generated
from prodsys.search.scene import FORWARD, Node
from prodsys.views.tables import TextTable

T = TypeVar("T")

MOST_LISTED = 30  # entries of one list in one cell


def number(value: float | None) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, int) else f"{value:.10g}"


def listing(items: Sequence[T], shown: Callable[[T], str] = str, gap: str = " ", from_end: bool = False) -> str:
    """A long list loses its end, or its beginning."""
    words = list(map(shown, items[-MOST_LISTED:] if from_end else items[:MOST_LISTED]))
    if len(items) > MOST_LISTED:
        words.insert(0 if from_end else MOST_LISTED, f"({len(items) - MOST_LISTED:,} more)")
    return gap.join(words)


def is_weighted(trace: Trace) -> bool:
    """Where a path is kept: whether g is ever anything but the depth."""
    return any(event.g != len(scene.path) for event, scene in trace.follow() if isinstance(event, Generated))


def origin(node: Node) -> str:
    """What a node without a parent is."""
    return "start" if node.side == FORWARD else "goal"


def saying(trace: Trace, parent: int | None, move: object) -> object:
    """The move, with what it says."""
    said = trace.said(parent, move)
    return move if said is None else f"{move} [{one_line(said)}]"


def arc(move: object, node: Node) -> str:
    """What stands before the name of the node that a move gives."""
    if node.side == FORWARD:
        return f"{move} ->"
    return f"{move} needs" if isinstance(node.state, Subgoal) else f"{move} from"


def arrival(node: Node) -> str:
    """Why the search ends at the node."""
    if node.side == FORWARD:
        return "goal"
    return "holds at the start" if isinstance(node.state, Subgoal) else "start"


def dead_end(node: Node) -> str:
    if node.side == FORWARD:
        return "dead end"
    lacking = isinstance(node.state, Subgoal) and node.state.lacking
    return f"no rule gives {lacking}" if lacking else "cannot be reached"


def subgoal(node: Node) -> str:
    """Empty for a whole state, which is drawn in the legend."""
    return node.state.condition if isinstance(node.state, Subgoal) else ""


def rule_heading(sides: Sequence[str]) -> str:
    return "Rule fired" if FORWARD in sides or not sides else "Rule tried"


def table_of(trace: Trace, columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> TextTable:
    """Each row has its cells by column, and may leave some out. Two headings depend on the search."""
    headings = {"Rule": rule_heading(trace.sides)}
    if trace.is_ranked:
        headings["Conflict set"] = "Conflict set [rank]"
    header = [headings.get(name, name) for name in columns]
    return TextTable(header, [[row.get(name, "") for name in columns] for row in rows])


def path_names(trace: Trace, path: Sequence[int]) -> str:
    return listing(path, trace.names.__getitem__, from_end=True)


def remarks(step: Iterable[Event], names: Sequence[str]) -> list[str]:
    return [remark for event in step if (remark := event.remark(names))]
