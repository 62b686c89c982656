"""The story of minimax and alpha-beta: values that are backed up, and moves that are cut off."""

from collections.abc import Sequence
from typing import Any, ClassVar

from prodsys.errors import plural
from prodsys.results.trace import Trace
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
from prodsys.search.scene import Scene
from prodsys.views.picture.narration.narrator import Narrator, equations, figure, label
from prodsys.views.picture.story import Look

_SOURCES = {
    "payoff": "the game is over, with a payoff of",
    "estimate": "it lies at the bound, where the estimate is",
    "table": "this position was met before, so the table gives",
}
_TAGS = {"payoff": "game over", "table": "from the table"}


class GameNarrator(Narrator):
    legend: ClassVar = {"path": "on the line", "closed": "valued", "solution": "best line"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._untried: dict[int, list[Any]] = {}
        self._moves: dict[int, Sequence[str]] = {}  # their labels

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        clauses = [self._draw(event, scene) for event in events]
        self.look_at(node := scene.path[-1] if scene.path else None)
        self.list_nodes("Line of play", scene.path, from_end=True)
        if node in self._untried:
            self.list_moves(f"Moves left for {self.names[node]}", self._untried[node])
        return clauses

    def _draw(self, event: Event, scene: Scene) -> str:
        """Gives the words for it."""
        match event:
            case Generated():
                self.add_child(event)
            case Entered(node):
                self.highlight([node], "path", "path")
                if (parent := scene.nodes[node].parent) is None:
                    return f"The search starts from {self.names[node]}"
                self.step.fired.append(str(move := self._untried[parent].pop(0)))
                self.ask_for_move(label(move), self._moves[parent])
                return f"{self._player(parent, scene)} tries {label(move)}, which leads to {self.names[node]}"
            case Expanded(node, moves):
                self._moves[node], self._untried[node] = tuple(map(label, moves)), list(moves)
            case Turn(node, player):
                self.story.nodes[self.shown[node]] = self.story.nodes[self.shown[node]]._replace(role=player)
                self._value(node, scene)
                return f"there {player} has {plural(len(self._moves[node]), 'move')}"
            case Windowed(node):
                self._value(node, scene)
            case Valued(node, value, relation, source):
                self._value(node, scene)
                if source in _TAGS:
                    self.mark(node, tag=_TAGS[source])
                worth = f"{relation} {figure(value)}".removeprefix("= ")
                return f"{_SOURCES.get(source, f'{self.names[node]} is done, with a value of')} {worth}"
            case BackedUp(node, value):
                self.highlight([node], "closed", "plain")
                self.ask_for_move(parent := scene.nodes[node].parent or 0, self._moves.get(node, ()))
                better = "" if scene.nodes[parent].labels.get("best") == node else ", which has as good a move already"
                return f"{self.names[node]} passes {figure(value)} up to {self.names[parent]}{better}"
            case Preferred(node):
                self._value(node, scene)
                return f"that is the best for {self._player(node, scene)} so far"
            case Pruned(node, moves, by, limit) if moves:
                self._untried[node] = []
                sign, other = ("α", "MAX") if by == "alpha" else ("β", "MIN")
                self.add_stub(node, plural(len(moves), "move"), f"{sign} cut-off", "cut", Look("note"))
                why = f"{other} is sure of {sign} = {figure(limit)} elsewhere"
                return f"{why}, so {plural(len(moves), 'other move')} {'is' if len(moves) == 1 else 'are'} cut off"
            case Ended("solved") if scene.nodes:
                line = [0]
                while (best := scene.nodes[line[-1]].labels.get("best")) is not None:
                    line.append(best)
                self.highlight(line, "solution", "solution")
        return ""

    def _player(self, node: int, scene: Scene) -> str:
        return str(scene.nodes[node].labels["player"])

    def _value(self, node: int, scene: Scene) -> None:
        labels = scene.nodes[node].labels
        value = f"v {labels['relation']} {figure(labels['value'])}" if "value" in labels else "v = ?"
        window = equations(α=labels.get("alpha"), β=labels.get("beta")) if "player" in labels else ""
        self.mark(node, values=(value, window) if window else (value,))
