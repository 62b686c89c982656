"""The story of AO*: connectors, their marks, and estimates that are revised from the bottom up."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import ClassVar

from prodsys.api.trace import Trace
from prodsys.search.events import Connected, Event, Expanded, Generated, Labelled, Marked, Revised, Selected, Solved
from prodsys.search.scene import Scene
from prodsys.views.picture.story import Look
from prodsys.views.picture.teller import Teller, equations, figure, series
from prodsys.views.results import counted


class AndOrTeller(Teller):
    legend: ClassVar = {"open": "not expanded", "closed": "expanded", "failed": "unsolvable", "solution": "solution"}
    legend |= {"mark": "marked connector"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._connectors: dict[int, list[int]] = {}  # the arcs of each node
        self._solved: list[int] = []

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        for event in events:
            self._draw(event, scene)
        starts = [node for node, known in enumerate(scene.nodes) if known.parent is None]
        best = min(starts, key=lambda node: scene.nodes[node].labels.get("q", 0), default=None)
        marked = [] if best is None else self._under_marks(best, scene)
        tips = [n for n in marked if not (scene.nodes[n].expansions or scene.nodes[n].labels.get("solved"))]

        def entry(node: int) -> str:
            return f"{self.names[node]}({figure(scene.nodes[node].labels.get('q', 0))})"

        self.list_nodes("Tips under the marks", tips, entry)
        self.list_nodes("SOLVED", self._solved, entry, from_end=True)
        return list(self._clauses(events, scene))

    def _draw(self, event: Event, scene: Scene) -> None:
        match event:
            case Generated():
                self.add_node(event)
            case Selected(node):
                self.mark(node, status="closed")
                self.look_at(node)
                self.ask("Which node is expanded next?", node)
            case Expanded(node):
                self.number_expansion(node, scene)
            case Connected(node, move, kind, children):
                if children:
                    arc = self.add_arc(node, children, move, kind)
                else:
                    arc = self.add_stub(node, "done", move, kind, Look("note"))
                self._connectors.setdefault(node, []).append(arc)
                self.step.fired.append(str(move))
            case Revised(node, q):
                self.mark(node, values=(equations(q=q),), **({"status": "failed"} if q == inf else {}))
            case Marked(node, connector):
                for place, arc in enumerate(self._connectors.get(node, ())):
                    self.restyle(arc, "path" if place == connector else "plain")
            case Labelled(node):
                self._solved.append(node)
                self.mark(node, tag="solved" if scene.nodes[node].expansions else "goal")
            case Solved(start):
                for node in self._under_marks(start, scene):
                    self.mark(node, status="solution")
                    if (mark := scene.nodes[node].labels.get("mark")) is not None:
                        self.restyle(self._connectors[node][mark], "solution")

    def _under_marks(self, start: int, scene: Scene) -> list[int]:
        found, pending = dict[int, None](), [start]
        while pending:
            if (node := pending.pop()) not in found:
                found[node], labels = None, scene.nodes[node].labels
                if labels.get("mark") is not None:
                    pending += reversed(labels["connectors"][labels["mark"]].children)
        return list(found)

    def _clauses(self, events: Sequence[Event], scene: Scene) -> Iterator[str]:
        if starts := [event for event in events if isinstance(event, Generated) and event.parent is None]:
            yield self.opening(starts)
        if tips := [event.node for event in events if isinstance(event, Selected)]:
            gained = counted(sum(isinstance(event, Connected) for event in events), "connector")
            yield f"The marks lead to {self.naming(tips)}, whose expansion adds {gained}"
        revised = [e for e in events if isinstance(e, Revised) and e.old_q not in (None, e.q)]
        if revised:
            changes = [f"from {figure(e.old_q or 0)} to {figure(e.q)} at {self.names[e.node]}" for e in revised]
            yield f"bottom-up, q goes {series(changes, 3)}"
        marks = [
            f"{self.names[event.node]} marks {self.story.arcs[self._connectors[event.node][event.connector]].label}"
            for event in events
            if isinstance(event, Marked) and event.connector is not None
        ]
        yield series(marks, 3)
        if solved := [event.node for event in events if isinstance(event, Labelled)]:
            yield f"{self.naming(solved)} {'is' if len(solved) == 1 else 'are'} solved"
        for event in events:
            if isinstance(event, Solved):
                yield f"the marks give a solution of cost {figure(scene.nodes[event.node].labels.get('q', 0))}"


TELLER = AndOrTeller
