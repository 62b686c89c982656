"""The story of AO*: connectors, their marks, and estimates that are revised from the bottom up."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from typing import ClassVar

from prodsys.errors import plural
from prodsys.results.trace import Trace
from prodsys.search.events import Connected, Event, Expanded, Generated, Labelled, Marked, Revised, Selected, Solved
from prodsys.search.scene import Scene
from prodsys.views.picture.narration.narrator import MOST_CHOICES, MOST_LISTED, Narrator
from prodsys.views.picture.story import Choice, Listing
from prodsys.views.picture.wording import equations, figure, is_or_are, label

_FEW = 6  # connectors of a node that are all drawn; of more, only those that the search has a use for
_MOST_SUMS = 3  # that one sentence spells out
_MOST_TERMS = 6  # of a sum that is written out


class AndOrNarrator(Narrator):
    legend: ClassVar = {
        "open": "not expanded",
        "closed": "expanded",
        "failed": "unsolvable",
        "solution": "solution",
        "mark": "marked connector",
    }
    refusals: ClassVar = {"closed": "has been expanded already", "failed": "is unsolvable"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._connectors: dict[int, list[int | None]] = {}  # the arcs of each node, where they are drawn
        self._solved: list[int] = []
        self._start = 0  # the most promising, before this step
        self._tips: list[int] = []  # under its marks
        self._counts = Counter(event.node for event in trace if isinstance(event, Connected))
        self._ever_marked = {(event.node, event.connector) for event in trace if isinstance(event, Marked)}
        self._ever_expanded = {event.node for event in trace if isinstance(event, Expanded)}

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        if tip := next((event for event in events if isinstance(event, Selected)), None):
            self._ask_for_tip(tip.node)
        for event in events:
            if isinstance(event, Generated) and event.parent is None:
                self._add_tip(event.node, scene)
            elif isinstance(event, Connected):
                self._connect(event, scene)
        for event in events:
            if getattr(event, "node", None) in self.shown:
                self._draw(event, scene)
        revised = _bottom_up(events, scene)
        clauses = list(self._clauses(events, revised, scene))
        self._show_lists(revised, scene)
        return clauses

    def begins_conclusion(self, event: Event) -> bool:
        return isinstance(event, Solved)

    def _show_lists(self, revised: Sequence[int], scene: Scene) -> None:
        starts = [birth.node for birth in self.trace.births if birth.parent is None and birth.node in self.shown]
        self._start = min(starts, key=lambda node: (_q(node, scene), node not in self._solved), default=0)
        marked = _under_marks(self._start, scene) if starts else []
        self._tips = [node for node in marked if not scene.nodes[node].expansions and node not in self._solved]

        def entry(node: int) -> str:
            return f"{self.names[node]}({figure(_q(node, scene))})"

        sums = [(text, self.shown[node]) for node in revised[:MOST_LISTED] for text in self._sums(node, scene)]
        self.step.listings.append(Listing("Sums, bottom-up", sums[:MOST_LISTED], after=len(sums[MOST_LISTED:])))
        self.list_nodes("Tips under the marks", self._tips, entry, unsorted_title="Tips under the marks, unsorted")
        self.list_nodes("SOLVED", self._solved, entry, from_end=True)

    def _sums(self, node: int, scene: Scene) -> Iterator[str]:
        """For each of its connectors that is drawn."""
        labels = scene.nodes[node].labels
        for place, arc in enumerate(self._connectors.get(node, ())):
            if arc is not None:
                connector, mark = labels["connectors"][place], " ✓" if place == labels.get("mark") else ""
                yield f"{self.names[node]}, {label(connector.move)}: {_sum(connector, scene)}{mark}"

    def _add_tip(self, node: int, scene: Scene) -> None:
        self.add_node(self.trace.births[node])
        self.mark(node, status="open")
        self._show_values(node, scene)

    def _connect(self, event: Connected, scene: Scene) -> None:
        arcs, new = self._connectors.setdefault(event.node, []), [n for n in event.children if n not in self.shown]
        self.step.fired.append(str(event.move))
        is_used = (event.node, len(arcs)) in self._ever_marked or self._ever_expanded.intersection(new)
        if not is_used and self._counts[event.node] > _FEW:
            arcs.append(None)
        elif event.children:
            for child in dict.fromkeys(new):
                self._add_tip(child, scene)
            arcs.append(self.add_arc(event.node, event.children, event.move, event.cost, event.kind))
        else:
            arcs.append(self.add_note(event.node, "done", event.move, event.cost, event.kind))
        if len(arcs) == self._counts[event.node] and None in arcs:
            self.add_note(event.node, f"{arcs.count(None):,} more", "never marked")

    def _show_values(self, node: int, scene: Scene) -> None:
        known = scene.nodes[node]
        self.mark(node, values=(equations(q=_q(node, scene)),))
        if _q(node, scene) == inf:
            self.mark(node, status="failed")
        if known.labels.get("solved") and node not in self._solved:
            self._solved.append(node)
            self.mark(node, tag="solved" if known.expansions else "goal")

    def _draw(self, event: Event, scene: Scene) -> None:
        match event:
            case Selected(node):
                self.mark(node, status="closed")
                self.look_at(node)
            case Expanded(node):
                self.number_expansion(node, scene)
            case Revised(node) | Labelled(node):
                self._show_values(node, scene)
            case Marked(node, connector):
                for place, arc in enumerate(self._connectors.get(node, ())):
                    self.restyle(arc, "path" if place == connector else "plain")
            case Solved(start):
                self.look_at(start)
                for node in _under_marks(start, scene):
                    self.mark(node, status="solution")
                    if (mark := scene.nodes[node].labels.get("mark")) is not None:
                        self.restyle(self._connectors[node][mark], "solution")

    def _ask_for_tip(self, tip: int) -> None:
        choices = [Choice(self.names[tip], "right", node=tip)]
        waiting = [node for node in reversed(self.looks) if self.looks[node].status == "open"]
        for node in list(dict.fromkeys([tip, *self._tips[: MOST_CHOICES // 2], *waiting]))[1:MOST_CHOICES]:
            name = self.names[node]
            if node in self._tips:
                reason = f"{name} is as good, but the search takes the first tip under the marks, {self.names[tip]}."
                choices.append(Choice(name, "tie", reason, node))
            else:
                why = "is solved already" if node in self._solved else "is not under the marks"
                choices.append(Choice(name, "wrong", f"{name} {why}.", node))
        self.ask("Which node is expanded next?", choices)

    def _clauses(self, events: Sequence[Event], revised: Sequence[int], scene: Scene) -> Iterator[str]:
        if starts := [event for event in events if isinstance(event, Generated) and event.parent is None]:
            yield self.introduction(starts)
        if tips := [event.node for event in events if isinstance(event, Selected)]:
            gained = plural(sum(isinstance(event, Connected) for event in events), "connector")
            start, reached = self.name(self._start), self.name_all(tips[:1]) + (" and beyond" if tips[1:] else "")
            way = "The search begins at" if tips[0] == self._start else f"From {start} the marks lead to"
            yield f"{way} {reached}, whose expansion adds {gained}"
        if revised:
            marked = {event.node for event in events if isinstance(event, Marked)}.difference(tips)
            sums = [self._revision(node, node in marked, scene) for node in revised[:_MOST_SUMS]]
            others = f", and so on for {plural(len(revised) - _MOST_SUMS, 'node')}" if revised[_MOST_SUMS:] else ""
            yield f"bottom-up, {', then '.join(sums)}{others}"
        if solved := [event.node for event in events if isinstance(event, Labelled) and event.node in self.shown]:
            yield f"{self.name_all(solved)} {is_or_are(len(solved))} solved"
        for event in events:
            if isinstance(event, Solved):
                yield f"The marks under {self.name(event.node)} give a solution of cost {figure(_q(event.node, scene))}"
                tips = [event.node]
        if tips and (connector := _marked(tips[0], scene)):
            self.name_all(connector.children)  # which keeps them in view

    def _revision(self, node: int, mark_has_moved: bool, scene: Scene) -> str:
        if (connector := _marked(node, scene)) is None:
            return f"q({self.name(node)}) = ∞, since none of its connectors can be solved"
        new_mark = f" (its mark moves to {label(connector.move)})" if mark_has_moved else ""
        return f"q({self.name(node)}) = {_sum(connector, scene)}{new_mark}"


def _bottom_up(events: Sequence[Event], scene: Scene) -> list[int]:
    """The nodes whose mark or estimate changes, from the tips upward.

    The search settles the cheapest first, which may be a parent whose mark turns away from its child.
    """
    changes = (e for e in events if isinstance(e, Marked) or (isinstance(e, Revised) and e.old_q is not None))
    revised = dict.fromkeys(event.node for event in changes)
    parents = defaultdict(list)
    for node in revised:
        for connector in scene.nodes[node].labels.get("connectors", ()):
            for child in connector.children:
                parents[child].append(node)
    order = [event.node for event in events if isinstance(event, Selected)][::-1]
    for node in order:
        order += parents.pop(node, ())
    return [node for node in dict.fromkeys([*order, *revised]) if node in revised]


def _q(node: int, scene: Scene) -> float:
    q: float = scene.nodes[node].labels.get("q", 0)
    return q


def _marked(node: int, scene: Scene) -> Connected | None:
    labels = scene.nodes[node].labels
    connector: Connected | None = None if labels.get("mark") is None else labels["connectors"][labels["mark"]]
    return connector


def _sum(connector: Connected, scene: Scene) -> str:
    """Its own cost, and then the estimates of its children: all for a split, and the worst for an outcome."""
    estimates = [_q(child, scene) for child in connector.children]
    if not estimates:
        return figure(connector.cost)
    below = max(estimates) if connector.kind == "outcome" else sum(estimates)
    if not 1 < len(estimates) <= _MOST_TERMS:
        terms = figure(below)
    elif connector.kind == "outcome":
        terms = f"max({', '.join(map(figure, estimates))})"
    else:
        terms = " + ".join(map(figure, estimates))
    return f"{figure(connector.cost)} + {terms} = {figure(connector.cost + below)}"


def _under_marks(start: int, scene: Scene) -> list[int]:
    found, pending = dict[int, None](), [start]
    while pending:
        if (node := pending.pop()) not in found:
            found[node] = None
            if connector := _marked(node, scene):
                pending += reversed(connector.children)
    return list(found)
