"""The story of minimax and alpha-beta: values that are backed up, and moves that are cut off."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar

from prodsys.errors import plural
from prodsys.results.trace import Trace, own_name
from prodsys.search.events import (
    BackedUp,
    Ended,
    Entered,
    Event,
    Expanded,
    Generated,
    Preferred,
    Pruned,
    Turn,
    Valued,
    Windowed,
)
from prodsys.search.scene import Node, Scene
from prodsys.search.space import Solution
from prodsys.views.picture import story
from prodsys.views.picture.figures import drawing_of
from prodsys.views.picture.narration.narrator import Narrator
from prodsys.views.picture.story import Arc, Choice, Look
from prodsys.views.picture.wording import equations, figure, is_or_are, label

_TAGS = {"payoff": "game over", "table": "from the table"}


class GameNarrator(Narrator):
    legend: ClassVar = {"path": "on the line", "closed": "valued", "solution": "best line"}
    refusals: ClassVar = {"closed": "has its value already"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._moves: dict[int, Sequence[str]] = {}  # their labels
        self._children: defaultdict[int, list[int]] = defaultdict(list)
        self._best: dict[int, float] = {}  # the best value that each position has been passed so far

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        clauses = [self._draw(event, scene) for event in events]
        self.look_at(node := scene.path[-1] if scene.path else None)
        self.list_nodes("Line of play", scene.path, from_end=True)
        if node is not None and node in self._moves and self.goes_in_order:
            is_cut_off = "pruned" in scene.nodes[node].labels
            self.list_moves(f"Moves left for {self.names[node]}", () if is_cut_off else self._untried(node))
        return clauses

    def begins_conclusion(self, event: Event) -> bool:
        return event == Ended("solved")

    def _untried(self, node: int) -> Sequence[str]:
        return self._moves[node][len(self._children[node]) :]

    def _draw(self, event: Event, scene: Scene) -> str:
        """Gives the words for it."""
        match event:
            case Generated():
                self.add_child(event)
            case Entered(node):
                return self._enter(node, scene)
            case Expanded(node, moves):
                self._moves[node] = tuple(map(label, moves))
            case Turn(node, player):
                self.story.nodes[self.shown[node]] = self.story.nodes[self.shown[node]]._replace(role=player)
                self._show_values(node, scene)
                return f"there {player} has {plural(len(self._moves[node]), 'move')}"
            case Windowed(node):
                self._show_values(node, scene)
            case Valued(node, source=source):
                self._show_values(node, scene)
                self.mark(node, tag=_TAGS.get(source, ""))
                return self._valuation(event, scene)
            case BackedUp(node, value):
                return self._back_up(node, value, scene)
            case Preferred(node, value=value):
                self._best[node] = value
                self._show_values(node, scene)
                return f"that is the best for {_player(scene.nodes[node])} so far"
            case Pruned(moves=moves) if moves:
                return self._cut_off(event, scene)
            case Ended("solved") if scene.nodes:
                return self._show_best_line(scene)
        return ""

    def _show_values(self, node: int, scene: Scene) -> None:
        labels = scene.nodes[node].labels
        value = f"v {labels['relation']} {figure(labels['value'])}" if "value" in labels else "v = ?"
        if "value" not in labels and not self.goes_in_order:  # a playout gives no position a value of its own
            return
        if "player" not in labels or "alpha" not in labels:
            self.mark(node, values=(value,))
            return
        alpha, beta = labels["alpha"], labels["beta"]
        if node in self._best and labels["player"] == "MAX":
            alpha = max(alpha, self._best[node])
        elif node in self._best:
            beta = min(beta, self._best[node])
        self.mark(node, values=(value, equations(α=alpha, β=beta)))

    def _enter(self, node: int, scene: Scene) -> str:
        self.highlight([node], "path", "path")
        known = scene.nodes[node]
        if (parent := known.parent) is None:
            return f"The search starts from {self.name(node)}"
        player = _player(scene.nodes[parent])
        if self.goes_in_order and len(self._untried(parent)) > 1:
            choices = self.move_choices(self._moves[parent], self._children[parent])
            self.ask(f"Which move does {player} try next at {self.names[parent]}? ({self.order_of_moves()})", choices)
        self._children[parent].append(node)
        self.step.fired.append(str(known.move))
        return f"At {self.name(parent)}, {player} tries {label(known.move)}, which leads to {self.name(node)}"

    def _valuation(self, event: Valued, scene: Scene) -> str:
        worth = f"{event.relation} {figure(event.value)}".removeprefix("= ")
        if event.source == "payoff":
            return f"the game is over, with a payoff of {worth}"
        if event.source == "estimate":
            return f"it lies at the bound, where the estimate is {worth}"
        if event.source != "table" or event.earlier is None:
            return f"{self.name(event.node)} is done, with a value of {worth}"
        earlier = self.name(event.earlier)
        if scene.nodes[event.earlier].state == scene.nodes[event.node].state:
            return f"{earlier} has been valued before, after other moves, so the table gives {worth}"
        return f"it is symmetric to {earlier}, which has been valued, so the table gives {worth}"

    def _back_up(self, node: int, value: float, scene: Scene) -> str:
        self.highlight([node], "closed", "plain")
        parent = scene.nodes[node].parent
        assert parent is not None
        if not self.goes_in_order:
            return f"The search goes back from {self.name(node)} to {self.name(parent)}"
        labels = scene.nodes[parent].labels
        passing = f"{self.name(node)} passes {figure(value)} up to {self.name(parent)}"
        if "alpha" in labels and self._untried(parent):
            self._ask_about_cut_off(passing, parent, scene.nodes[parent], value)
        elif parent in self._best:
            self._ask_for_value(passing, parent, scene.nodes[parent], value)
        return passing if labels.get("best") == node else f"{passing}, which has as good a move already"

    def _ask_about_cut_off(self, passing: str, node: int, known: Node, passed: float) -> None:
        is_max, is_cut_off = _player(known) == "MAX", "pruned" in known.labels
        value = (max if is_max else min)(passed, self._best.get(node, passed))
        test = f"≥ β = {figure(known.labels['beta'])}" if is_max else f"≤ α = {figure(known.labels['alpha'])}"
        reason = f"{_player(known)} now has v = {figure(value)}, which is {'' if is_cut_off else 'not '}{test}."
        answers = ("cut-off", "no cut-off") if is_cut_off else ("no cut-off", "cut-off")
        choices = [Choice(answers[0], "right"), Choice(answers[1], "wrong", reason)]
        self.ask(f"{passing}. Are the other moves of {self.names[node]} cut off?", choices)

    def _ask_for_value(self, passing: str, node: int, known: Node, passed: float) -> None:
        is_max = _player(known) == "MAX"
        kept, other = map(figure, sorted([passed, self._best[node]], reverse=is_max))
        reason = f"{_player(known)} keeps the {'greater' if is_max else 'lesser'} of the two."
        choices = [Choice(kept, "right"), Choice(other, "wrong", reason)]
        self.ask(f"{passing}. Which value does {self.names[node]} keep?", choices)

    def _cut_off(self, event: Pruned, scene: Scene) -> str:
        sign, relation, opponent = ("α", "≤", "MAX") if event.by == "alpha" else ("β", "≥", "MIN")
        limit, value = figure(event.limit), figure(self._best.get(event.node, event.limit))
        self.step.named.add(len(self.story.nodes))
        comparison = f"{sign} cut-off: {value} {relation} {limit}"
        self.add_note(event.node, plural(len(event.moves), "move"), comparison, kind="cut")
        above = (node for node in reversed(scene.path) if _player(scene.nodes[node]) == opponent)
        source = next((node for node in above if self._best.get(node) == event.limit), None)
        if source is None:
            origin = f"the {'least' if event.by == 'alpha' else 'most'} that any position is worth"
        else:
            origin = f"which {opponent} is sure of at {self.name(source)}"
        skipped = f"{plural(len(event.moves), 'other move')} {is_or_are(len(event.moves))} cut off"
        return f"v = {value} {relation} {sign} = {limit}, {origin}, so {skipped}"

    def _show_best_line(self, scene: Scene) -> str:
        """The line of the plan. It is chosen after the search, so it may go on where the search did not."""
        root, plan = scene.nodes[0], self.trace.plan
        line = [0]
        while (child := self._next_in_line(line, scene)) is not None:
            line.append(child)
        self.highlight(line, "solution", "solution")
        if "value" not in root.labels:
            return "The search ends"
        value = f"The value of {self.name(0)} is {figure(root.labels['value'])}"
        if plan:
            self._extend_line(line, plan)
        if len(line) == 1:
            return f"{value}; the best move is {label(plan.moves[0])}" if plan and plan.moves else value
        move = f"{label(scene.nodes[line[1]].move)}, to {self.name(line[1])}"
        if line[1] == root.labels.get("best"):
            return f"{value}; the first move that gives {_player(root)} that value is {move}"
        is_winning = (root.labels["value"] > 0) == (_player(root) == "MAX")
        aim = "wins soonest" if is_winning else "loses latest"
        return f"{value}; of the moves with that value, the one by which {_player(root)} {aim} is {move}"

    def _next_in_line(self, line: list[int], scene: Scene) -> int | None:
        if (plan := self.trace.plan) is None:
            best: int | None = scene.nodes[line[-1]].labels.get("best")
            return best
        wanted = plan.moves[len(line) - 1 : len(line)]
        return next((child for child in self._children[line[-1]] if scene.nodes[child].move in wanted), None)

    def _extend_line(self, line: list[int], plan: Solution) -> None:
        """With the positions that lie past a cut-off, or past a value from the table."""
        tail = self.shown[line[-1]]
        for number in range(len(line), len(plan.states)):
            state, head = plan.states[number], len(self.story.nodes)
            drawing = None if self.trace.has_own_names and own_name(state) else drawing_of(state)
            self.story.nodes.append(story.Node(f"move {number}" if drawing else own_name(state), drawing))
            self.step.looks[head] = Look("solution", tag="not searched here")
            self._add(Arc(tail, (head,), label(plan.moves[number - 1])), "solution")
            tail = head


def _player(node: Node) -> str:
    return str(node.labels["player"])
