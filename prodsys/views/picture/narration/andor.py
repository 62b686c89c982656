"""The story of AO*: connectors, their marks, and estimates that are revised from the bottom up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf
from typing import ClassVar

from prodsys.errors import plural
from prodsys.results.trace import Trace
from prodsys.search.events import Connected, Event, Expanded, Generated, Labelled, Marked, Revised, Selected, Solved
from prodsys.search.scene import Scene
from prodsys.views.picture.narration.narrator import Narrator, equations, figure, label, series
from prodsys.views.picture.story import Look

_FEW = 6  # connectors of a node that are all drawn; of more, only those that the search has a use for


class AndOrNarrator(Narrator):
    legend: ClassVar = {"open": "not expanded", "closed": "expanded", "failed": "unsolvable", "solution": "solution"}
    legend |= {"mark": "marked connector"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._connectors: dict[int, list[int | None]] = {}  # the arcs of each node, where they are drawn
        self._solved: list[int] = []
        self._births = {event.node: event for event in trace if isinstance(event, Generated)}
        self._counts = Counter(event.node for event in trace if isinstance(event, Connected))
        self._ever_marked = {(event.node, event.connector) for event in trace if isinstance(event, Marked)}
        self._ever_expanded = {event.node for event in trace if isinstance(event, Expanded)}

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        for event in events:
            if isinstance(event, Generated) and event.parent is None:
                self.add_node(event)
            elif isinstance(event, Connected):
                self._connect(event, scene)
        for event in events:
            if getattr(event, "node", None) in self.shown:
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

    def _connect(self, event: Connected, scene: Scene) -> None:
        arcs, new = self._connectors.setdefault(event.node, []), [n for n in event.children if n not in self.shown]
        self.step.fired.append(str(event.move))
        is_used = (event.node, len(arcs)) in self._ever_marked or self._ever_expanded.intersection(new)
        if not is_used and self._counts[event.node] > _FEW:
            arcs.append(None)
        elif event.children:
            for child in dict.fromkeys(new):
                self.add_node(self._births[child])
                self._value(child, scene)
            arcs.append(self.add_arc(event.node, event.children, event.move, event.kind))
        else:
            arcs.append(self.add_stub(event.node, "done", event.move, event.kind, Look("note")))
        if len(arcs) == self._counts[event.node] and None in arcs:
            self.add_stub(event.node, f"{arcs.count(None):,} more", "never marked", "then", Look("note"))

    def _value(self, node: int, scene: Scene) -> None:
        known = scene.nodes[node]
        self.mark(node, values=(equations(q=known.labels.get("q", 0)),))
        if known.labels.get("q") == inf:
            self.mark(node, status="failed")
        if known.labels.get("solved") and node not in self._solved:
            self._solved.append(node)
            self.mark(node, tag="solved" if known.expansions else "goal")

    def _draw(self, event: Event, scene: Scene) -> None:
        match event:
            case Selected(node):
                self.mark(node, status="closed")
                self.look_at(node)
                self.ask("Which node is expanded next?", node)
            case Expanded(node):
                self.number_expansion(node, scene)
            case Revised(node) | Labelled(node):
                self._value(node, scene)
            case Marked(node, connector):
                for place, arc in enumerate(self._connectors.get(node, ())):
                    self.restyle(arc, "path" if place == connector else "plain")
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
            yield self.introduction(starts)
        if tips := [event.node for event in events if isinstance(event, Selected)]:
            gained = plural(sum(isinstance(event, Connected) for event in events), "connector")
            yield f"The marks lead to {self.naming(tips)}, whose expansion adds {gained}"
        revised = [e for e in events if isinstance(e, Revised) and e.old_q not in (None, e.q)]
        if revised:
            changes = [f"from {figure(e.old_q or 0)} to {figure(e.q)} at {self.names[e.node]}" for e in revised]
            yield f"bottom-up, q goes {series(changes, 3)}"
        marks = [
            f"{self.names[e.node]} marks {label(scene.nodes[e.node].labels['connectors'][e.connector].move)}"
            for e in events
            if isinstance(e, Marked) and e.connector is not None
        ]
        yield series(marks, 3)
        if solved := [event.node for event in events if isinstance(event, Labelled) and event.node in self.shown]:
            yield f"{self.naming(solved)} {'is' if len(solved) == 1 else 'are'} solved"
        for event in events:
            if isinstance(event, Solved):
                yield f"the marks give a solution of cost {figure(scene.nodes[event.node].labels.get('q', 0))}"
