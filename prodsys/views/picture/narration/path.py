"""The story of a search that keeps a path: backtracking, with or without lists, and irrevocable control."""

from collections.abc import Sequence
from typing import ClassVar

from prodsys.errors import plural
from prodsys.results.trace import Trace
from prodsys.search.events import (
    Backtracked,
    Blamed,
    Ended,
    Entered,
    Estimated,
    Event,
    Expanded,
    Generated,
    Restarted,
    Solved,
)
from prodsys.search.options import FIRST
from prodsys.search.scene import BACKWARD, Scene
from prodsys.views.picture.narration.narrator import Narrator, equations, figure, label
from prodsys.views.trace.words import is_weighted

# Why a node fails: its tag, and the words for it.
_FAILURES = {
    "no rules": ("", "has no rule left to try"),
    "dead end": ("dead end", "is a dead end"),
    "loop": ("loop", "is on the path already"),
    "bound": ("at the bound", "lies at the bound"),
    "too dear": ("f too high", "costs too much"),
    "looking for more": ("", "is not the end, since there may be other solutions"),
    "jumped over": ("jumped over", "is not to blame, and is jumped over"),
}


class PathNarrator(Narrator):
    legend: ClassVar = {"open": "not tried", "path": "on the path", "failed": "backtracked", "solution": "solution"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._moves: dict[int, Sequence[str]] = {}  # the labels of each node's conflict set
        self._tried: dict[int, int] = {}  # how many of them have fired
        self._children: dict[int | None, list[int]] = {}
        self._solution: set[int] = set()
        self._weighted = is_weighted(trace)
        self._first_new = 0  # the first node that this step generates

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        self._first_new = len(self.shown)
        clauses = [self._draw(event, scene) for event in events]
        self.look_at(scene.current)
        if self.trace.notation == "lists":
            self.list_nodes("PS", scene.path[::-1])
            self.list_nodes("NPS", scene.listed("NPS"))
            self.list_nodes("NSS", scene.listed("NSS"))
            return clauses
        self.list_nodes("Path", scene.path, from_end=True)
        if (node := scene.current) is not None and node in self._moves:
            title = "Conflict set of" if self.trace.notation == "cycle" else "Rules left for"
            self.list_moves(f"{title} {self.names[node]}", self._moves[node][self._tried.get(node, 0) :])
        return clauses

    def _draw(self, event: Event, scene: Scene) -> str:
        """Gives the words for it."""
        match event:
            case Restarted(bound, on):
                self.firsts = len(self.story.nodes), len(self.story.arcs)
                return f"A pass begins, with {'f' if on == 'f' else 'the depth'} limited to {figure(bound)}"
            case Generated(node):
                self.add_child(event)
                self._children.setdefault(event.parent, []).append(node)
                self._value(node, scene)
                return self.introduction([event]) if event.parent is None else ""
            case Estimated(node):
                self._value(node, scene)
            case Entered(node):
                return self._enter(node, scene)
            case Expanded(node, moves):
                self._moves[node] = tuple(map(label, moves))
                self.number_expansion(node, scene)
                return f"its conflict set has {plural(len(moves), 'rule')}" if moves else "no rule applies to it"
            case Backtracked(node, why):
                return self._backtrack(node, why, scene)
            case Blamed(_, culprits):
                return f"the blame lies with {f'the moves to {self.naming(culprits)}' if culprits else 'no move'}"
            case Solved(node):
                if self.trace.options.wanted == FIRST:  # a better one takes the place of the last
                    self.highlight(self._solution.difference(scene.path_to(node)), "failed", "failed")
                    self._solution = set()
                self._solution.update(scene.path_to(node))
                self.highlight(scene.path_to(node), "solution", "solution")
                backward = scene.nodes[node].side == BACKWARD
                self.mark(node, tag="start" if backward else "goal")
                found = "it holds at the start" if backward else "it is a goal"
                return f"{found}, so the path is a plan of cost {figure(scene.nodes[node].g)}"
            case Ended("loop" | "stuck" as outcome) if scene.path:
                self.mark(last := scene.path[-1], tag=outcome)
                own, others = scene.nodes[last].h, [scene.nodes[child].h for child in self._children.get(last, ())]
                if own is not None and others and all(h is not None and h >= own for h in others):
                    return f"none of them lowers h from {figure(own)}"
        return ""

    def _value(self, node: int, scene: Scene) -> None:
        g, h = scene.nodes[node].g, scene.nodes[node].h
        if h is not None:
            self.mark(
                node, values=(equations(h=h) if self.trace.notation == "cycle" else equations(g=g, h=h, f=g + h),)
            )
        elif self._weighted:
            self.mark(node, values=(equations(g=g),))

    def _enter(self, node: int, scene: Scene) -> str:
        self.highlight([node], "path", "path")
        known, name = scene.nodes[node], self.names[node]
        if (parent := known.parent) is None:
            return "" if node >= self._first_new else f"{name} is the current state"
        self.step.fired.append(str(known.move))
        if node < self._first_new:
            self.ask("Which node comes next?", node)
        else:
            self._ask_for_move(parent, label(known.move))
        self._tried[parent] = self._tried.get(parent, 0) + 1
        if self.trace.notation == "lists":
            return f"{name} is first in NPS, so it joins PS as the current state"
        rivals = [scene.nodes[other].h for other in self._children[parent] if self.trace.notation == "cycle"]
        if (
            known.h is not None
            and node < self._first_new
            and rivals
            and all(h is not None and known.h <= h for h in rivals)
        ):
            return f"{label(known.move)} fires, because it leads to {name}, whose h = {figure(known.h)} is the least"
        which = "the next rule for" if self.trace.notation == "path" else "chosen for"
        leads = "leads back to" if known.side == BACKWARD else "leads to"
        return f"{label(known.move)}, {which} {self.names[parent]}, {leads} {name}"

    def _backtrack(self, node: int, why: str, scene: Scene) -> str:
        tag, words = _FAILURES.get(why, (why, f"fails ({why})"))
        if node not in self._solution:
            self.highlight([node], "failed", "failed")
            otherwise = "no rule applies" if self._moves.get(node) == () else ""
            self.mark(node, tag=tag or self.looks[node].tag or otherwise)
        known = scene.nodes[node]
        if why == "too dear" and known.h is not None:
            words += f", at f = {figure(known.g + known.h)}"
        if known.parent is None:
            return f"{self.names[node]} {words}"
        self._ask_for_move(node, known.parent)
        if self.trace.notation == "lists":
            return f"{self.names[node]} has no child left to try, so it moves to NSS"
        return f"{self.names[node]} {words}, so the search backtracks to {self.names[known.parent]}"

    def _ask_for_move(self, node: int, answer: int | str) -> None:
        if self.trace.notation == "lists":
            self.ask("Which node comes next?", answer)
        else:
            self.ask_for_move(answer, self._moves.get(node, ()))
