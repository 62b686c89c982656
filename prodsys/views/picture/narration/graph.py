"""The story of a search with OPEN and CLOSED, from one end or from both."""

from collections.abc import Iterator, Sequence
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
from prodsys.views.picture.narration.narrator import Narrator, equations, figure

_MOST_TOLD = 2  # cheaper paths that one sentence spells out


class GraphNarrator(Narrator):
    legend: ClassVar = {"open": "in OPEN", "closed": "in CLOSED", "failed": "given up", "solution": "solution"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._order = trace.ordered_by
        self._lists = list(dict.fromkeys(["OPEN", *(e.into for e in trace if isinstance(e, Queued)), "CLOSED"]))
        self._beyond_g: dict[int, float] = {}  # what a node's f adds to its g
        self._entries: dict[int, str] = {}
        self._runners_up: dict[str, dict[int, float | None]] = {}  # the first two of each side's OPEN
        self._meeting: int | None = None

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        clauses = list(self._clauses(events, scene))
        for event in events:
            self._draw(event, scene)
        if removed := {event.node for event in events if isinstance(event, Removed)}:
            dropped = sorted(removed.difference(*scene.lists.values()))
            for node in dropped:
                self.mark(node, status="failed", tag="dropped")
            clauses += [f"the strategy drops {self.naming(dropped)}"] if dropped else []
        for side in self.trace.sides:
            self._runners_up[side] = {node: scene.nodes[node].priority for node in scene.listed("OPEN", side)[:2]}
            for name in self._lists:
                title = f"{name}, by {self._order}" if name == "OPEN" and self._order else name
                title = f"{title} ({side})" if len(self.trace.sides) > 1 else title
                self.list_nodes(title, scene.listed(name, side), self._entries.__getitem__, name == "CLOSED")
        return clauses

    def _draw(self, event: Event, scene: Scene) -> None:
        match event:
            case Generated(node, move=move):
                self.add_child(event)
                self._value(node, scene)
                if move is None and self.step.focus is None:
                    self.look_at(node)
            case Estimated(node):
                self._value(node, scene)
            case Queued(node, into, _, priority):
                if into == "OPEN" and priority is not None:
                    self._beyond_g[node] = priority - scene.nodes[node].g
                self._value(node, scene)
                self.mark(node, status="open")
            case Selected(node):
                self.mark(node, status="closed")
                self.look_at(node)
                self.ask("Which node is selected next?", node)
            case Expanded(node, moves):
                self.number_expansion(node, scene)
                self.step.fired += map(str, moves)
            case Redirected(node, parent, move, old_parent=old_parent):
                if parent != old_parent:
                    self.restyle(self.pointers.get(node), "dropped")
                    self.pointers[node] = self.add_arc(parent, [node], move, style="redirected")
                    self.mark(node, tag="redirected")
                self._value(node, scene)
            case Reopened(node):
                self.mark(node, tag="reopened")
            case Solved(node):
                self.highlight(scene.path_to(node), "solution", "solution")
                self.mark(node, tag="start" if scene.nodes[node].side == BACKWARD else "goal")
                self.look_at(node)
            case Met():
                self.restyle(self._meeting, "dropped")
                self._meeting = self.add_arc(event.node, [event.partner], "meet", "meeting", "path")
            case Ended("solved") if self._meeting is not None:
                self.restyle(self._meeting, "solution")
                for end in scene.solutions:
                    self.highlight(scene.path_to(end), "solution", "solution")

    def _value(self, node: int, scene: Scene) -> None:
        known = scene.nodes[node]
        f = None if known.h is None or self._order in (None, "g", "h") else known.g + known.h
        f = known.g + self._beyond_g[node] if self._order == "f" and node in self._beyond_g else f
        key = {"f": f, "g": known.g, "h": known.h, None: None}.get(self._order, known.priority)
        self._entries[node] = self.names[node] + ("" if key is None else f"({figure(key)})")
        self.mark(node, values=() if known.deadend else (equations(g=known.g, h=known.h, f=f),))

    def _clauses(self, events: Sequence[Event], scene: Scene) -> Iterator[str]:
        if roots := [event for event in events if isinstance(event, Generated) and event.parent is None]:
            yield self.introduction(roots)
        for event in events:
            match event:
                case Selected(node, source):
                    yield self._reason(node, source, scene)
                    if len(scene.path_to(node)) > self.trace.options.bound and Solved(node) not in events:
                        yield "it lies at the bound"
                case Expanded(node):
                    yield self._successors(node, events, scene)
                case Solved(node):
                    found = "holds at the start" if scene.nodes[node].side == BACKWARD else "is a goal"
                    yield f"{self.names[node]} {found}, which gives a plan of cost {figure(scene.nodes[node].g)}"
                case Met(node, partner, cost):
                    yield f"{self.names[node]} meets the other side's {self.names[partner]}, at cost {figure(cost)}"
                case Ended("solved") if len(self.trace.sides) > 1:
                    yield "the search ends with its best meeting"
            if isinstance(event, Expanded) and (better := [each for each in events if isinstance(each, Redirected)]):
                yield from (self._improvement(each, Reopened(each.node) in events) for each in better[:_MOST_TOLD])
                if others := [each.node for each in better[_MOST_TOLD:]]:
                    yield f"there are also cheaper paths to {self.naming(others)}"

    def _improvement(self, event: Redirected, reopened: bool) -> str:
        clause = f"the path to {self.names[event.node]} now costs {figure(event.g)} instead of {figure(event.old_g)}"
        if event.old_parent is not None and event.old_parent != event.parent:
            clause += f", so its pointer turns from {self.names[event.old_parent]} to {self.names[event.parent]}"
        return f"{clause}, and it goes back to OPEN" if reopened else clause

    def _reason(self, node: int, source: str | None, scene: Scene) -> str:
        name, known = self.names[node], scene.nodes[node]
        where = f"the {known.side} OPEN" if len(self.trace.sides) > 1 else "OPEN"
        if source == "NEST":
            return f"{name} is selected because it has the least g of the nodes whose f is below {figure(scene.f_m)}"
        firsts = dict(self._runners_up.get(known.side, {}))
        if source != "OPEN" or not self._order or (priority := firsts.pop(node, None)) is None:
            return f"{name} is selected" + (
                f" because it is first in {source.replace('OPEN', where)}" if source else ""
            )
        tie = "".join(f" (it wins a tie with {self.names[n]})" for n, other in firsts.items() if other == priority)
        return f"{name} is selected because {self._order} = {figure(priority)} is the least in {where}{tie}"

    def _successors(self, node: int, events: Sequence[Event], scene: Scene) -> str:
        born = [event for event in events if isinstance(event, Generated) and event.parent == node]
        better = {event.node for event in events if isinstance(event, Redirected)}
        known = sorted({e.node for e in events if isinstance(e, Repeated)} - better - {e.node for e in born})
        dead = [event.node for event in born if event.deadend]
        if not (born or known or better):
            return "no rule leads to it" if scene.nodes[node].side == BACKWARD else "it has no successors"
        verb = "regressing" if scene.nodes[node].side == BACKWARD else "expanding"
        clause = f"{verb} it gives {self.naming(event.node for event in born) or 'no new node'}"
        asides = []
        if dead:
            asides.append(f"{self.naming(dead)} {'is a dead end' if len(dead) == 1 else 'are dead ends'}")
        if known:
            asides.append(f"{self.naming(known)} {'is' if len(known) == 1 else 'are'} known already")
        return f"{clause} ({'; '.join(asides)})" if asides else clause
