"""The story of backtracking with the lists PS, NPS and NSS."""

from itertools import islice
from typing import ClassVar

from prodsys.results.trace import Trace
from prodsys.search.scene import Scene
from prodsys.views.picture.narration.narrator import MOST_CHOICES
from prodsys.views.picture.narration.path import PathNarrator
from prodsys.views.picture.story import Choice


class ListsNarrator(PathNarrator):
    refusals: ClassVar = {"failed": "is in NSS", "path": "is in PS already"}

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._waiting: list[int] = []  # the first nodes of NPS that are not in PS, before this step

    def _show_lists(self, scene: Scene) -> None:
        side = self.trace.sides[0] if self.trace.sides else ""
        waiting, path = scene.listed("NPS", side), set(scene.path)
        self.list_nodes("PS", scene.path[::-1])
        self.list_nodes("NPS", waiting, unsorted_title="NPS, unsorted")
        self.list_nodes("NSS", scene.listed("NSS", side))
        self._waiting = list(islice((node for node in waiting if node not in path), MOST_CHOICES - 1))

    def _advance(self, parent: int, node: int, scene: Scene) -> str:
        choices = [Choice(f"{self.names[node]} joins PS", "right", node=node)]
        for other in self._waiting:
            is_sibling = scene.nodes[other].parent == parent
            why = "Children stand in the order of their rules" if is_sibling else "The newest children go first"
            reason = f"{why}, so another node is ahead of {self.names[other]} in NPS."
            choices.append(Choice(f"{self.names[other]} joins PS", "wrong", reason, other))
        reason = f"{self.names[parent]} still has a child to try."
        self.ask("What happens next?", [*choices, Choice(f"{self.names[parent]} moves to NSS", "wrong", reason)])
        return f"{self.name(node)} is first in NPS, so it joins PS as the current state"

    def _backtrack(self, node: int, why: str, scene: Scene) -> str:
        self._fail(node, why, scene)
        failure = "lies at the bound" if len(scene.path) >= self.trace.options.bound else "has no child left to try"
        reason = f"{self.names[node]} {failure}, and must leave PS first."
        choices = [Choice(f"{self.names[other]} joins PS", "wrong", reason, other) for other in self._waiting]
        self.ask("What happens next?", [Choice(f"{self.names[node]} moves to NSS", "right", node=node), *choices])
        return f"{self.name(node)} {failure}, so it moves to NSS"
