"""The story of a search with OPEN and CLOSED, from one end or from both."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import ClassVar

from prodsys.results.trace import Trace
from prodsys.search.events import (
    Ended,
    Estimated,
    Event,
    Expanded,
    Generated,
    Met,
    Queued,
    Redirected,
    Removed,
    Reopened,
    Repeated,
    Selected,
    Solved,
)
from prodsys.search.scene import BACKWARD, Scene
from prodsys.views.picture.narration.narrator import MOST_CHOICES, Narrator
from prodsys.views.picture.narration.selection import Candidate, Selection
from prodsys.views.picture.story import Choice
from prodsys.views.picture.wording import equations, figure, is_or_are, label
from prodsys.views.trace.words import saying


class GraphNarrator(Narrator):
    legend: ClassVar = {
        "generated": "only generated",
        "open": "in OPEN",
        "closed": "in CLOSED",
        "failed": "given up",
        "solution": "solution",
    }
    refusals: ClassVar = {"closed": "is in CLOSED", "failed": "has been given up"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._order = trace.ordered_by
        used = (event.into for event in trace if isinstance(event, Queued))
        self._lists = sorted(set(used), key=lambda name: (name != "OPEN", name))
        self.story.legend["open"] = "in " + " or ".join(name for name in self._lists if name != "NEST")
        self._beyond_g: dict[int, float] = {}  # what a node's f adds to its g
        self._entries: dict[int, str] = {}
        self._depths: dict[int, int] = {}
        self._arrivals: dict[int, int] = {}
        self._clock = count()
        self._heads: dict[tuple[str, str], list[Candidate]] = {}  # of each list and side, before this step
        self._meeting: int | None = None  # the arc of the best one so far

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        for event in events:
            if isinstance(event, Selected):
                self._ask_for_selection(event, scene)
        for event in events:
            self._draw(event, scene)
        clauses = list(self._clauses(events, scene))
        if removed := {event.node for event in events if isinstance(event, Removed)}:
            dropped = sorted(removed.difference(*scene.lists.values()))
            for node in dropped:
                self.mark(node, status="failed", tag="dropped")
            clauses += [f"the strategy drops {self.name_all(dropped)}"] if dropped else []
        for side in self.trace.sides:
            self._show_lists(side, scene)
        return clauses

    def begins_conclusion(self, event: Event) -> bool:
        return event == Ended("solved") and len(self.trace.sides) > 1

    def _show_lists(self, side: str, scene: Scene) -> None:
        which = f" ({side})" if len(self.trace.sides) > 1 else ""
        entry = self._entries.__getitem__
        for name in self._lists:
            nodes, order = scene.listed(name, side), self._order_of(name)
            title = f"{name}, by {order}{which}" if order else f"{name}{which}"
            self.list_nodes(title, nodes, entry, unsorted_title=f"{name}{which}, unsorted")
            self._heads[name, side] = [self._candidate(node, name, scene) for node in nodes[:MOST_CHOICES]]
        self.list_nodes(f"CLOSED{which}", scene.listed("CLOSED", side), entry, from_end=True)

    def _order_of(self, source: str) -> str | None:
        return "g" if source == "NEST" else self._order

    def _draw(self, event: Event, scene: Scene) -> None:
        match event:
            case Generated(node, parent=parent):
                self.add_child(event)
                self._depths[node] = 0 if parent is None else self._depths[parent] + 1
                self._show_values(node, scene)
                if parent is None and (self.step.focus is None or self._is_first_start(event)):
                    self.look_at(node)
            case Estimated(node):
                self._show_values(node, scene)
            case Queued(node, into, _, priority):
                if into == "OPEN" and priority is not None:
                    self._beyond_g[node] = priority - scene.nodes[node].g
                self._arrivals[node] = next(self._clock)
                self._show_values(node, scene)
                self.mark(node, status="open")
            case Selected(node):
                self.mark(node, status="closed")
                self.look_at(node)
            case Expanded(node, moves):
                self.number_expansion(node, scene)
                self.step.fired += map(str, moves)
            case Redirected():
                self._redirect(event, scene)
            case Reopened(node):
                self.mark(node, tag="reopened")
            case Solved(node):
                self.highlight(scene.path_to(node), "solution", "solution")
                self.mark(node, tag="start" if scene.nodes[node].side == BACKWARD else "goal")
                self.look_at(node)
            case Met():
                self.restyle(self._meeting, "dropped")
                self._meeting = self.add_arc(event.node, [event.partner], "meet", None, "meeting", "path")
            case Ended("solved") if self._meeting is not None:
                self.restyle(self._meeting, "solution")
                for end in scene.solutions:
                    self.highlight(scene.path_to(end), "solution", "solution")

    def _is_first_start(self, root: Generated) -> bool:
        """In a search from both ends, the goals are generated before it."""
        return root.side != BACKWARD and self.story.nodes[-2].backward

    def _redirect(self, event: Redirected, scene: Scene) -> None:
        node, parent = event.node, event.parent
        self.g[node], self._depths[node] = event.g, self._depths[parent] + 1
        cost = round(event.g - self.g[parent], 9)
        if parent != event.old_parent:
            self.restyle(self.pointers.get(node), "dropped")
            self.pointers[node] = self.add_arc(parent, [node], event.move, cost, style="redirected")
            self.mark(node, tag="redirected")
        elif (arc := self.pointers.get(node)) is not None and arc >= self._first_arc_of_step():
            text = label(saying(self.trace, parent, event.move))  # the cheaper of two moves to one new state
            self.story.arcs[arc] = self.story.arcs[arc]._replace(label=text, cost=cost)
        self._show_values(node, scene)

    def _first_arc_of_step(self) -> int:
        return self.story.steps[-1].arcs.stop if self.story.steps else 0

    def _show_values(self, node: int, scene: Scene) -> None:
        known = scene.nodes[node]
        f = None if known.h is None or self._order in (None, "g", "h") else known.g + known.h
        f = known.g + self._beyond_g[node] if self._order == "f" and node in self._beyond_g else f
        key = {"f": f, "g": known.g, "h": known.h, None: None}.get(self._order, known.priority)
        self._entries[node] = self.names[node] + ("" if key is None else f"({figure(key)})")
        self.mark(node, values=() if known.deadend else (equations(g=known.g, h=known.h, f=f),))

    # Questions

    def _candidate(self, node: int, source: str, scene: Scene) -> Candidate:
        known = scene.nodes[node]
        priority = known.g if source == "NEST" else known.priority
        name, text = self.names[node], self._entries[node]
        return Candidate(node, name, text, priority, known.h, self._depths[node], self._arrivals[node])

    def _selection(self, event: Selected, scene: Scene) -> Selection | None:
        """None if the node comes from a list that the strategy keeps for itself."""
        source = event.source or ""
        head = self._heads.get((source, scene.nodes[event.node].side), [])
        if not head or head[0].node != event.node:
            return None
        return Selection(source, self._order_of(source), self.trace.options.ties, head[0], head[1:])

    def _ask_for_selection(self, event: Selected, scene: Scene) -> None:
        side, node = scene.nodes[event.node].side, event.node
        question = f"Which {f'{side} ' if len(self.trace.sides) > 1 else ''}node is selected next?"
        if selection := self._selection(event, scene):
            choices = selection.choices()
            offered = {choice.node for choice in choices}
            for other in chain.from_iterable(self._heads[name, side] for name in self._lists):
                if other.node not in offered and len(choices) < MOST_CHOICES:
                    reason = f"{other.name} is not in {selection.source}, which goes first."
                    choices.append(Choice(other.text, "wrong", reason, other.node))
            self.ask(f"{question} ({selection.tie_rule.capitalize()}.)" if selection.tied else question, choices)
        elif node in self.shown:
            waiting = (other for other in reversed(self.looks) if self.looks[other].status in ("generated", "open"))
            reason = "The strategy takes another node from a list of its own."
            choices = [Choice(self._entries[n], "wrong", reason, n) for n in islice(waiting, MOST_CHOICES - 1)]
            self.ask(question, [Choice(self._entries[node], "right", node=node), *choices])

    # Sentences

    def _clauses(self, events: Sequence[Event], scene: Scene) -> Iterator[str]:
        if roots := [event for event in events if isinstance(event, Generated) and event.parent is None]:
            yield self.introduction(roots)
        last_meeting = next((event for event in reversed(events) if isinstance(event, Met)), None)
        for event in events:
            match event:
                case Selected(node):
                    yield self._reason(event, scene)
                    if self._is_at_bound(node) and Solved(node) not in events:
                        yield "it lies at the bound"
                case Expanded(node, moves) if moves or not self._is_at_bound(node):
                    yield self._successors(node, events, scene)
                    yield from self._improvements(events)
                case Solved(node):
                    found = "holds at the start" if scene.nodes[node].side == BACKWARD else "is a goal"
                    yield f"{self.name(node)} {found}, which gives a plan of {self.worth} {figure(scene.nodes[node].g)}"
                case Met(node, partner, cost) if event is last_meeting:
                    yield f"{self.name(node)} meets {self.name(partner)} of the other side, at cost {figure(cost)}"
                case Ended("solved") if len(self.trace.sides) > 1:
                    ends = " and ".join(map(self.name, scene.solutions))
                    yield f"The search ends with its best meeting, that of {ends}"

    def _is_at_bound(self, node: int) -> bool:
        return self._depths[node] >= self.trace.options.bound

    def _reason(self, event: Selected, scene: Scene) -> str:
        selected, selection = f"{self.name(event.node)} is selected", self._selection(event, scene)
        if selection is None:
            return selected
        where = f"the {scene.nodes[event.node].side} {event.source}" if len(self.trace.sides) > 1 else event.source
        priority = selection.winner.priority
        if event.source == "NEST":
            where = f"NEST, the nodes whose f is below {figure(scene.f_m)}"
        extreme, word = (max, "greatest") if self.trace.has_gains else (min, "least")
        priorities = [each.priority or 0 for each in (selection.winner, *selection.rivals)]
        if not selection.order or priority != extreme(priorities):
            return f"{selected} because it is first in {where}"
        reason = f"{selected} because {selection.order} = {figure(priority)} is the {word} in {where}"
        if tied := selection.tied:
            return f"{reason} ({self.name(tied[0].node)} ties with it, but {selection.tie_rule})"
        return reason

    def _successors(self, node: int, events: Sequence[Event], scene: Scene) -> str:
        born = [event for event in events if isinstance(event, Generated) and event.parent == node]
        better = {event.node for event in events if isinstance(event, Redirected)}
        known = sorted({e.node for e in events if isinstance(e, Repeated)} - better - {e.node for e in born})
        dead = [event.node for event in born if event.deadend]
        if not (born or known or better):
            return "no rule leads to it" if scene.nodes[node].side == BACKWARD else "it has no successors"
        verb = "regressing" if scene.nodes[node].side == BACKWARD else "expanding"
        clause = f"{verb} it gives {self.name_all(event.node for event in born) or 'no new node'}"
        asides = []
        if dead:
            asides.append(f"{self.name_all(dead)} {'is a dead end' if len(dead) == 1 else 'are dead ends'}")
        if known:
            asides.append(f"{self.name_all(known)} {is_or_are(len(known))} known already")
        return f"{clause} ({'; '.join(asides)})" if asides else clause

    def _improvements(self, events: Sequence[Event]) -> Iterator[str]:
        """The first cheaper path is spelled out."""
        if not (better := [event for event in events if isinstance(event, Redirected)]):
            return
        first = better[0]
        amounts = f"{figure(first.g)} instead of {figure(first.old_g)}"
        clause = f"the path to {self.name(first.node)} now {self.worth}s {amounts}"
        if first.old_parent is not None and first.old_parent != first.parent:
            clause += f", so its pointer turns from {self.name(first.old_parent)} to {self.name(first.parent)}"
        yield f"{clause}, and it goes back to OPEN" if Reopened(first.node) in events else clause
        if others := [event.node for event in better if event.node != first.node]:
            yield f"it also finds a new path to {self.name_all(others)}"
