"""The story of irrevocable control: the recognize-act cycle, and local search."""

from prodsys.search.events import Event, Fired, Refracted
from prodsys.search.options import AT_RANDOM, criteria
from prodsys.search.scene import Scene
from prodsys.views.picture.narration.narrator import MOST_CHOICES
from prodsys.views.picture.narration.path import PathNarrator
from prodsys.views.picture.story import Choice
from prodsys.views.picture.wording import equations, figure, label, series, signed

_MOST_FACTS = 4  # that are added, and that are removed, on one card or in one sentence


class IrrevocableNarrator(PathNarrator):
    def _draw(self, event: Event, scene: Scene) -> str:
        match event:
            case Fired():
                return self._fired(event)
            case Refracted(_, moves):
                self.list_moves("Refracted", moves)
                return f"refraction leaves out {series(list(map(label, moves)), _MOST_FACTS)}"
        return super()._draw(event, scene)

    def _fired(self, event: Fired) -> str:
        clauses = []
        if self.trace.options.resolve and event.decided_by:
            clauses.append(f"{series(list(event.decided_by))} decided")
        for verb, facts in ("removes", event.removed), ("adds", event.added):
            clauses += [f"it {verb} {series(list(map(label, facts)), _MOST_FACTS)}"] if facts else []
        if not self.trace.draws_each_state:
            self.mark(event.node, values=tuple(signed(event.added, event.removed, _MOST_FACTS)))
        return "; ".join(clauses)

    def _show_lists(self, scene: Scene) -> None:
        self.list_nodes("Path", scene.path, from_end=True)
        if (node := scene.current) is not None and node in self._moves:
            self.list_moves(f"Conflict set of {self.names[node]}", self._moves[node], node)

    def _show_values(self, node: int, scene: Scene) -> None:
        if (h := scene.nodes[node].h) is None:
            super()._show_values(node, scene)
        else:
            self.mark(node, values=(equations(h=h),))

    def _advance(self, parent: int, node: int, scene: Scene) -> str:
        estimates = {child: h for child in self._children[parent] if (h := scene.nodes[child].h) is not None}
        move, moves = label(scene.nodes[node].move), self._moves.get(parent, ())
        is_climbing = len(estimates) == len(moves) and not scene.nodes[parent].notes  # annealing notes its temperature
        if (
            is_climbing
            and node < self._first_new
            and estimates[node] == min(estimates.values()) != scene.nodes[parent].h
        ):
            self._ask_for_least(node, estimates)
            least = f"whose h = {figure(estimates[node])} is the least"
            return f"{move} fires, because it leads from {self.name(parent)} to {self.name(node)}, {least}"
        if self.is_chosen:
            return self._firing(parent, "picked at random for", node, scene)
        if AT_RANDOM not in criteria(self.trace.options.resolve) and move in moves[:1]:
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
