"""What a search does, as small changes to a `Scene`.

Nodes are numbered from 0 as they are generated. States, moves and costs are as users see them.
"""

from collections.abc import Sequence
from typing import Any

from attrs import frozen

from prodsys.search.scene import FORWARD, Node, Scene


@frozen
class Event:
    def apply(self, scene: Scene) -> None:
        """Make the change."""

    def remark(self, names: Sequence[str]) -> str:
        """What a table that has no column for it should say, given the nodes' names."""
        return ""


@frozen
class NodeEvent(Event):
    """An event that is about one node."""

    node: int


@frozen
class Generated(NodeEvent):
    """A new node. A start has no parent and no move."""

    state: Any
    parent: int | None = None
    move: Any = None
    g: float = 0
    deadend: bool = False
    side: str = FORWARD

    def apply(self, scene: Scene) -> None:
        scene.nodes.append(Node(self.state, self.parent, self.move, self.g, self.side, self.deadend))


@frozen
class Repeated(NodeEvent):
    """A move leads to a node that is known already, by a path that costs `g`."""

    parent: int
    move: Any
    g: float


@frozen
class Redirected(NodeEvent):
    """A node's pointer turns to a better path, or its path has become cheaper."""

    parent: int
    move: Any
    g: float
    old_parent: int | None
    old_g: float

    def apply(self, scene: Scene) -> None:
        node = scene.nodes[self.node]
        node.parent, node.move, node.g = self.parent, self.move, self.g


@frozen
class Estimated(NodeEvent):
    h: float

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].h = self.h


@frozen
class Expanded(NodeEvent):
    """`moves` is the conflict set, in order."""

    moves: tuple[Any, ...]

    def apply(self, scene: Scene) -> None:
        scene.expanded += 1
        scene.nodes[self.node].expansions.append(scene.expanded)


@frozen
class Queued(NodeEvent):
    """A node joins a list, at a position from 0. With a priority, it first leaves the place that it had there."""

    into: str
    position: int
    priority: float | None = None

    def apply(self, scene: Scene) -> None:
        if self.priority is not None:
            _leave(scene, self.into, self.node)
        if self.into == "OPEN":
            scene.nodes[self.node].priority = self.priority
        scene.listed(self.into, scene.nodes[self.node].side).insert(self.position, self.node)


@frozen
class Removed(NodeEvent):
    """A node leaves a list without being selected."""

    source: str

    def apply(self, scene: Scene) -> None:
        _leave(scene, self.source, self.node)


@frozen
class Selected(NodeEvent):
    """A node moves to CLOSED, from a list or, where the strategy keeps its own, from none. NEST is part of OPEN."""

    source: str | None

    def apply(self, scene: Scene) -> None:
        node = scene.nodes[self.node]
        for name in (self.source, "OPEN" if self.source == "NEST" else None, "CLOSED"):
            if name:
                _leave(scene, name, self.node)
        if self.source == "OPEN" and node.priority is not None:
            scene.f_m = node.priority
        scene.listed("CLOSED", node.side).append(self.node)
        scene.current = self.node


@frozen
class Reopened(NodeEvent):
    """A node leaves CLOSED, to be queued again."""

    def apply(self, scene: Scene) -> None:
        _leave(scene, "CLOSED", self.node)


@frozen
class Chosen(NodeEvent):
    """The strategy itself, not rule order, picked the node that is entered next, perhaps not for the first time."""


@frozen
class Noted(NodeEvent):
    """A number of the strategy's own, about a node."""

    label: str
    value: float

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].notes[self.label] = self.value

    def remark(self, names: Sequence[str]) -> str:
        return f"{self.label}({names[self.node]})={self.value if isinstance(self.value, int) else f'{self.value:.6g}'}"


@frozen
class Entered(NodeEvent):
    """The path grows by a node: its move has fired."""

    def apply(self, scene: Scene) -> None:
        scene.path.append(self.node)
        scene.current = self.node


@frozen
class Fired(NodeEvent):
    """What the firing that led to a node did to the working memory.

    `decided_by` has each criterion that narrowed the conflict set: "refraction", "recency", "specificity", "rank",
    "order" or "random".
    """

    added: tuple[str, ...]
    removed: tuple[str, ...]
    decided_by: tuple[str, ...]


@frozen
class Refracted(NodeEvent):
    """Moves that apply at a node, but stay out of its conflict set, since nothing that they read has changed."""

    moves: tuple[Any, ...]


@frozen
class Backtracked(NodeEvent):
    """The last node leaves the path.

    `why` is "no rules", "dead end", "loop", "bound", "too dear", "looking for more", "jumped over" or "given up".
    """

    why: str

    def apply(self, scene: Scene) -> None:
        scene.path.pop()
        scene.current = scene.path[-1] if scene.path else None


@frozen
class Blamed(NodeEvent):
    """A node has failed for reasons that lie in the moves to the `culprits`, and in no others."""

    culprits: tuple[int, ...]

    def remark(self, names: Sequence[str]) -> str:
        return f"blames {' '.join(names[node] for node in self.culprits) or 'no move'}"


@frozen
class Restarted(Event):
    """A pass begins, with a bound on "moves" or on "f". It generates nodes of its own."""

    bound: float
    on: str

    def apply(self, scene: Scene) -> None:
        scene.bound = self.bound


@frozen
class Connected(NodeEvent):
    """A connector from a node to nodes already generated. `kind` is "then", "split" or "outcome"."""

    move: Any
    kind: str
    children: tuple[int, ...]
    cost: float

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels.setdefault("connectors", []).append(self)


@frozen
class Revised(NodeEvent):
    """AO* has a new estimate of a node's cost. The first has no `old_q`. Infinity means unsolvable."""

    q: float
    old_q: float | None = None

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels["q"] = self.q


@frozen
class Marked(NodeEvent):
    """A node's mark goes to its connector of this position, from 0; or, with None, is erased."""

    connector: int | None

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels["mark"] = self.connector


@frozen
class Labelled(NodeEvent):
    """A node is labelled solved: it is a goal, or all the children of its marked connector are solved."""

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels["solved"] = True


@frozen
class Turn(NodeEvent):
    """In a position that is expanded, "MAX" or "MIN" is to move."""

    player: str

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels["player"] = self.player


@frozen
class Windowed(NodeEvent):
    """The alpha and beta with which a position is entered."""

    alpha: float
    beta: float

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels.update(alpha=self.alpha, beta=self.beta)


@frozen
class Valued(NodeEvent):
    """A position is done with. Its true value is "=", "≥" or "≤" this one.

    `source` is "payoff", "estimate", "table" or "moves". The table's value comes from the `earlier` node, which has
    the same position or a symmetric one.
    """

    value: float
    relation: str
    source: str
    earlier: int | None = None

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels.update(value=self.value, relation=self.relation, source=self.source)


@frozen
class BackedUp(NodeEvent):
    """The last node leaves the path, and hands its value to its parent."""

    value: float

    def apply(self, scene: Scene) -> None:
        scene.path.pop()
        scene.current = scene.path[-1]


@frozen
class Preferred(NodeEvent):
    """The move to `child` is the best so far, and makes the position worth at least ("≥") or at most ("≤") `value`."""

    child: int
    value: float
    relation: str

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels.update(best=self.child, value=self.value, relation=self.relation)


@frozen
class Pruned(NodeEvent):
    """A cut-off: `moves` stay untried, as the value has reached the `limit` that is "alpha" or "beta"."""

    moves: tuple[Any, ...]
    by: str
    limit: float

    def apply(self, scene: Scene) -> None:
        scene.nodes[self.node].labels["pruned"] = self


@frozen
class Solved(NodeEvent):
    def apply(self, scene: Scene) -> None:
        scene.solutions.append(self.node)


@frozen
class Met(NodeEvent):
    """A node meets one of the other side. The paths to the two make the best plan so far, which costs `cost`."""

    partner: int
    cost: float

    def apply(self, scene: Scene) -> None:
        scene.solutions = sorted((self.node, self.partner), key=lambda node: scene.nodes[node].side != FORWARD)

    def remark(self, names: Sequence[str]) -> str:
        other = "" if names[self.node] == names[self.partner] else f"{names[self.partner]} of "
        return f"{names[self.node]} meets {other}the other side: a plan of cost {self.cost}"


@frozen
class Ended(Event):
    """The last event of a trace that is not cut: "solved", "fail", "cutoff", "loop", "stuck" or "stopped".

    In a file without a goal it is "quiescent" once no rule applies.
    """

    outcome: str


def _leave(scene: Scene, name: str, node: int) -> None:
    nodes = scene.listed(name, scene.nodes[node].side)
    if node in nodes:
        nodes.remove(node)
