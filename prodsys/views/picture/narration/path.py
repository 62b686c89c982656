"""The story of backtracking, and of the strategies that are built on it."""

from collections import defaultdict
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
from prodsys.views.picture.narration.narrator import Narrator
from prodsys.views.picture.story import Choice
from prodsys.views.picture.wording import equations, figure, label, series
from prodsys.views.trace.words import is_weighted

# Why a node fails: its tag, and the words for it.
_FAILURES = {
    "no rules": ("", "has no rule left to try"),
    "dead end": ("dead end", "is a dead end"),
    "loop": ("loop", "is on the path already"),
    "bound": ("at the bound", "lies at the bound"),
    "too dear": ("f too high", "costs too much"),
    "looking for more": ("", "is not the end, since there may be other solutions"),
    "given up": ("given up", "is given up"),
    "jumped over": ("jumped over", "is jumped over: its last move was not to blame, and no other would help"),
}


class PathNarrator(Narrator):
    """The narrators of the other strategies that keep a path extend this one."""

    legend: ClassVar = {
        "generated": "not tried",
        "path": "on the path",
        "failed": "backtracked",
        "solution": "solution",
    }
    refusals: ClassVar = {"failed": "has been tried already"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._moves: dict[int, Sequence[str]] = {}  # the labels of each node's conflict set
        self._children: defaultdict[int | None, list[int]] = defaultdict(list)
        self._solution: set[int] = set()
        self._weighted = is_weighted(trace)
        self._passes = 0
        self._pass: Restarted | None = None
        self._best_cost: float | None = None
        self._first_new = 0  # the first node that this step generates

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        self._first_new = len(self.shown)
        clauses = [self._draw(event, scene) for event in events]
        if roots := [event for event in events if isinstance(event, Generated) and event.parent is None]:
            clauses.insert(0, self.introduction(roots))
        self.look_at(scene.current)
        self._show_lists(scene)
        return clauses

    def _show_lists(self, scene: Scene) -> None:
        self.list_nodes("Path", scene.path, from_end=True)
        if (node := scene.current) is not None and node in self._moves and self.goes_in_order:
            self.list_moves(f"Rules left for {self.names[node]}", self._moves[node][len(self._children[node]) :], node)

    def _draw(self, event: Event, scene: Scene) -> str:
        """Gives the words for it."""
        match event:
            case Restarted(bound, on):
                self.first_node, self.first_arc = len(self.story.nodes), len(self.story.arcs)
                self._passes, self._pass = self._passes + 1, event
                limited = "f" if on == "f" else "depth"
                self.step.standing = f"pass {self._passes}, {limited} ≤ {figure(bound)}"
                return f"Pass {self._passes} begins, with {limited} limited to {figure(bound)}"
            case Generated(node):
                self.add_child(event)
                self._children[event.parent].append(node)
                self._show_values(node, scene)
            case Estimated(node):
                self._show_values(node, scene)
            case Entered(node):
                self.highlight([node], "path", "path")
                if self.is_chosen:  # it may have been left before
                    self.mark(node, tag="")
                if (parent := scene.nodes[node].parent) is not None:
                    self.step.fired.append(str(scene.nodes[node].move))
                    return self._advance(parent, node, scene)
                return "" if node >= self._first_new else f"{self.name(node)} is the current state"
            case Expanded(node, moves):
                return self._expand(node, moves, scene)
            case Backtracked(node, why):
                return self._backtrack(node, why, scene)
            case Blamed():
                return _blame(event, scene)
            case Solved(node):
                return self._solve(node, scene)
            case Ended("loop" | "stuck" as outcome) if scene.path:
                self.mark(scene.path[-1], tag=outcome)
                return self._no_way_down(scene.path[-1], scene)
        return ""

    def _show_values(self, node: int, scene: Scene) -> None:
        g, h = scene.nodes[node].g, scene.nodes[node].h
        if h is not None:
            self.mark(node, values=(equations(g=g, h=h, f=g + h),))
        elif self._weighted:
            self.mark(node, values=(equations(g=g),))

    def _advance(self, parent: int, node: int, scene: Scene) -> str:
        if self.is_chosen:
            return self._firing(parent, "chosen for", node, scene)
        choices = self.move_choices(self._moves.get(parent, ()), self._children[parent][:-1])
        objection = f"{self.names[parent]} still has a rule to try."
        choices += [Choice(f"back to {self.names[n]}", "wrong", objection, n) for n in scene.path[-3:-2]]
        self._ask_what_happens(parent, choices)
        return self._firing(parent, "the next rule for", node, scene)

    def _firing(self, parent: int, relation: str, node: int, scene: Scene) -> str:
        leads = "leads back to" if scene.nodes[node].side == BACKWARD else "leads to"
        return f"{label(scene.nodes[node].move)}, {relation} {self.name(parent)}, {leads} {self.name(node)}"

    def _ask_what_happens(self, node: int, choices: Sequence[Choice]) -> None:
        has_several_left = len(self._moves.get(node, ())) > len(self._children[node])
        order = f" ({self.order_of_moves()})" if has_several_left else ""
        self.ask(f"What happens next at {self.names[node]}?{order}", choices)

    def _expand(self, node: int, moves: Sequence[object], scene: Scene) -> str:
        if not moves and len(scene.path) > self.trace.options.bound:
            self.mark(node, tag="at the bound")
            return "it lies at the bound"
        self._moves[node] = tuple(map(label, moves))
        self.number_expansion(node, scene)
        return f"its conflict set has {plural(len(moves), 'rule')}" if moves else "no rule applies to it"

    def _backtrack(self, node: int, why: str, scene: Scene) -> str:
        failure, parent = self._fail(node, why, scene), scene.nodes[node].parent
        if parent is None:
            return f"{self.name(node)} {failure}"
        if not self.goes_in_order:
            return f"{self.name(node)} {failure}, so the search goes back to {self.name(parent)}"
        objection = f"{self.names[node]} {failure}."
        choices = [Choice(f"back to {self.names[parent]}", "right", node=parent)]
        if node in self._moves:
            choices += self.move_choices(self._moves[node], self._children[node], objection)
        else:
            choices.append(Choice(f"try the rules for {self.names[node]}", "wrong", objection))
        too_far = "The search takes back one move at a time."
        choices += [Choice(f"back to {self.names[n]}", "wrong", too_far, n) for n in scene.path[-2:-1]]
        self._ask_what_happens(node, choices)
        return f"{self.name(node)} {failure}, so the search backtracks to {self.name(parent)}"

    def _fail(self, node: int, why: str, scene: Scene) -> str:
        """Mark it, and give the reason, with the comparison that a student can check."""
        tag, words = _FAILURES.get(why, (why, f"fails ({why})"))
        known = scene.nodes[node]
        f = figure(known.g + (known.h or 0))
        if why == "too dear" and self._pass:
            tag = f"{f} > {figure(self._pass.bound)}"
            words = f"is cut off, since f = {tag}"
        elif why == "too dear" and self._best_cost is not None:
            tag = f"{f} {'≤' if self.trace.has_gains else '≥'} {figure(self._best_cost)}"
            letter = "g" if known.h is None else "f"
            words = f"is cut off, since {letter} = {tag}, the {self.worth} of the best plan so far"
        elif why == "too dear" and not self.goes_in_order:
            words = "is left, since another path looks better now"
        elif why == "bound":
            depth = len(scene.path)
            words += f" (one more move would make the depth {depth + 1} > {depth})"
        elif why == "jumped over" and self._children[node]:
            move = label(scene.nodes[self._children[node][-1]].move)
            words = f"is jumped over: {move} was not to blame, and no other move in its place would help"
        if node not in self._solution:
            self.highlight([node], "failed", "failed")
            otherwise = "no rule applies" if self._moves.get(node) == () else ""
            self.mark(node, tag=tag or self.looks[node].tag or otherwise)
        return words

    def _solve(self, node: int, scene: Scene) -> str:
        path, known = scene.path_to(node), scene.nodes[node]
        if self.trace.options.wanted == FIRST:  # a better one takes the place of the last
            self.highlight(self._solution.difference(path), "failed", "failed")
            self._solution = set()
            if not self._pass and Solved(node) not in self.trace.steps[-1]:
                self.step.standing = f"best so far: {figure(known.g)}"
        self._best_cost = known.g
        self._solution.update(path)
        self.highlight(path, "solution", "solution")
        self.mark(node, tag="start" if known.side == BACKWARD else "goal")
        found = "it holds at the start" if known.side == BACKWARD else "it is a goal"
        return f"{found}, so the path is a plan of {self.worth} {figure(known.g)}"

    def _no_way_down(self, node: int, scene: Scene) -> str:
        own, others = scene.nodes[node].h, [scene.nodes[child].h for child in self._children[node]]
        if own is not None and others and all(h is not None and h >= own for h in others):
            return f"none of them lowers h from {figure(own)}"
        return ""


def _blame(event: Blamed, scene: Scene) -> str:
    """It lies with moves, not with nodes: a node is jumped over if the move that leaves it is blameless."""
    moves = [label(scene.nodes[culprit].move) for culprit in event.culprits]
    if not moves:
        return "no move is to blame"
    blamed = series(moves) if len(moves) <= 5 else f"{len(moves)} moves, of which the last is {moves[-1]}"
    cleared = "" if event.node in event.culprits else f", but not with {label(scene.nodes[event.node].move)}"
    return f"the blame lies with {blamed}{cleared}"
