"""What a search holds at one moment, as its events rebuild it."""

from collections import defaultdict
from typing import Any

from attrs import Factory, define

FORWARD, BACKWARD = "forward", "backward"


@define
class Node:
    """In graph search, a state. In the strategies that keep a path, one visit to a state."""

    state: Any
    parent: int | None
    move: Any  # from the parent
    g: float
    side: str = FORWARD
    deadend: bool = False
    h: float | None = None  # once the strategy has asked for it
    priority: float | None = None  # with which it last entered OPEN
    expansions: list[int] = Factory(list)  # its places, from 1, in the order of expansion
    labels: dict[str, Any] = Factory(dict)  # what a family of strategies knows besides
    notes: dict[str, float] = Factory(dict)  # the strategy's own numbers


@define
class Scene:
    nodes: list[Node] = Factory(list)  # by number
    lists: defaultdict[tuple[str, str], list[int]] = Factory(lambda: defaultdict(list))  # by name and side
    path: list[int] = Factory(list)  # from the start
    current: int | None = None
    solutions: list[int] = Factory(list)
    expanded: int = 0
    bound: float | None = None  # of this pass
    f_m: float = 0  # the priority of the node last selected from OPEN rather than NEST

    def listed(self, name: str, side: str = FORWARD) -> list[int]:
        """OPEN, NEST, NPS and the like, head first; or CLOSED, in the order of closing."""
        return self.lists[name, side]

    def path_to(self, node: int) -> list[int]:
        """From a start, along the pointers as they stand."""
        path = {node: None}
        while (parent := self.nodes[node].parent) is not None and parent not in path:
            node = parent
            path[node] = None
        return list(reversed(path))
