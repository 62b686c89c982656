"""The story of irrevocable control: the recognize-act cycle, and hill climbing."""

from prodsys.search.options import AT_RANDOM
from prodsys.search.scene import Scene
from prodsys.views.picture.narration.narrator import MOST_CHOICES
from prodsys.views.picture.narration.path import PathNarrator
from prodsys.views.picture.story import Choice
from prodsys.views.picture.wording import equations, figure, label


class IrrevocableNarrator(PathNarrator):
    def _show_lists(self, scene: Scene) -> None:
        self.list_nodes("Path", scene.path, from_end=True)
        if (node := scene.current) is not None and node in self._moves:
            self.list_moves(f"Conflict set of {self.names[node]}", self._moves[node])

    def _show_values(self, node: int, scene: Scene) -> None:
        if (h := scene.nodes[node].h) is None:
            super()._show_values(node, scene)
        else:
            self.mark(node, values=(equations(h=h),))

    def _advance(self, parent: int, node: int, scene: Scene) -> str:
        estimates = {child: h for child in self._children[parent] if (h := scene.nodes[child].h) is not None}
        move, moves = label(scene.nodes[node].move), self._moves.get(parent, ())
        if node < self._first_new and node in estimates and estimates[node] == min(estimates.values()):
            self._ask_for_least(node, estimates)
            least = f"whose h = {figure(estimates[node])} is the least"
            return f"{move} fires, because it leads from {self.name(parent)} to {self.name(node)}, {least}"
        if self.trace.options.resolve != AT_RANDOM and move in moves[:1]:
            self.ask(f"Which rule fires next? ({self.order_of_moves()})", self.move_choices(moves, []))
        return self._firing(parent, "chosen for", node, scene)

    def _ask_for_least(self, node: int, estimates: dict[int, float]) -> None:
        choices = []
        for child in sorted(estimates, key=estimates.__getitem__)[:MOST_CHOICES]:
            name, h = self.names[child], figure(estimates[child])
            if estimates[child] == estimates[node] and child != node:
                reason = f"{name} is as good, but ties go to the earlier rule, which leads to {self.names[node]}."
                choices.append(Choice(f"{name}({h})", "tie", reason, child))
            elif child != node:
                choices.append(Choice(f"{name}({h})", "wrong", f"{name} has h = {h}, and another has less.", child))
        right = Choice(f"{self.names[node]}({figure(estimates[node])})", "right", node=node)
        self.ask("Which node comes next?", [right, *choices])
