"""Graph search as a table: a row for each node selected, with OPEN and CLOSED as they stand afterwards."""

from collections.abc import Iterator, Sequence

from prodsys.results.trace import Trace
from prodsys.search.events import (
    Event,
    Expanded,
    Generated,
    Queued,
    Redirected,
    Removed,
    Reopened,
    Repeated,
    Selected,
    Solved,
)
from prodsys.search.scene import BACKWARD, Scene
from prodsys.views.tables import TextTable
from prodsys.views.trace.words import arc, arrival, dead_end, listing, number, origin, remarks, saying, subgoal


def table(trace: Trace) -> TextTable:
    further_lists = list(dict.fromkeys(e.into for e in trace if isinstance(e, Queued) and e.into != "OPEN"))
    cells, rows = _Cells(trace), []
    for count, (step, scene) in enumerate(trace.replay()):
        cells.follow(step)
        selected = next((event.node for event in step if isinstance(event, Selected)), None)
        successors = listing(list(cells.successors(step, scene)), gap="\n")
        rows.append(
            [
                str(count),
                "" if selected is None else cells.entry(selected),
                scene.nodes[selected].side if selected is not None and len(trace.sides) > 1 else "",
                "" if selected is None else subgoal(scene.nodes[selected]),
                number(scene.f_m) if "NEST" in further_lists else "",
                "\n".join(filter(None, [successors, cells.dropped(step), *remarks(step, trace.names)])),
                *(cells.listed(name, scene) for name in ("OPEN", *further_lists, "CLOSED")),
            ]
        )
    open_heading = f"OPEN ({trace.ordered_by})" if trace.ordered_by else "OPEN"
    headings = ["NEST (g)" if name == "NEST" else name for name in further_lists]
    successors_heading = "Achieved by" if trace.sides == (BACKWARD,) else "Successors"
    return TextTable(
        ["Step", "Select", "Side", "Subgoal", "f_m", successors_heading, open_heading, *headings, "CLOSED"], rows
    )


class _Cells:
    """Writes the cells of the table, while it follows the search from step to step."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.names, self.sides = trace, trace.names, trace.sides
        self.values: dict[int, float] = {}  # by which each node is ordered, or would be if it were still in OPEN
        self.shows_g = trace.ordered_by not in (None, "h") or any(isinstance(event, Redirected) for event in trace)

    def follow(self, step: Sequence[Event]) -> None:
        """Bring `values` up to date."""
        if not self.trace.ordered_by:
            return
        for event in step:
            match event:
                case Queued(node, "OPEN", _, priority) if priority is not None:
                    self.values[node] = priority
                case Redirected(node, g=g, old_g=old_g) if node in self.values and self.trace.ordered_by != "h":
                    self.values[node] += g - old_g

    def entry(self, node: int) -> str:
        return self.names[node] + (f"({number(self.values[node])})" if node in self.values else "")

    def listed(self, name: str, scene: Scene) -> str:
        """OPEN, CLOSED or another list, with a line for each side."""

        def entry(node: int) -> str:
            return f"{self.names[node]}({number(scene.nodes[node].g)})" if name == "NEST" else self.entry(node)

        lines = []
        for side in self.sides:
            text = listing(scene.listed(name, side), entry, from_end=name == "CLOSED")
            lines.append(f"{side}: {text}" if len(self.sides) > 1 else text)
        return "\n".join(lines)

    def dropped(self, step: Sequence[Event]) -> str:
        """The nodes that left OPEN in this step without being selected, as they do in a beam search."""
        last = {event.node: event for event in step if isinstance(event, Queued | Removed | Selected)}
        nodes = [node for node, event in last.items() if isinstance(event, Removed) and event.source == "OPEN"]
        return f"dropped: {listing(nodes, self.entry)}" if nodes else ""

    def successors(self, step: Sequence[Event], scene: Scene) -> Iterator[str]:
        redirections = [event for event in step if isinstance(event, Redirected)]
        reopened = {event.node for event in step if isinstance(event, Reopened)}
        solved = {event.node for event in step if isinstance(event, Solved)}
        for event in step:
            if isinstance(event, Generated):
                yield self._generation(event, scene, event.node in solved)
                solved.discard(event.node)
            elif isinstance(event, Repeated):
                same = (e for e in redirections if (e.node, e.parent, e.g) == (event.node, event.parent, event.g))
                node = scene.nodes[event.node]
                if better := next(same, None):
                    redirections.remove(better)
                    verdict = self._redirection(better, scene) + (", reopened" if event.node in reopened else "")
                else:
                    verdict = f"{self.names[event.node]}: {dead_end(node) if node.deadend else 'known'}"
                yield f"{arc(saying(self.trace, event.parent, event.move), node)} {verdict}"
            elif isinstance(event, Expanded) and not event.moves:
                yield "at the bound" if self._at_bound(event.node, scene) else "none"
        yield from (f"then {self.names[e.parent]} -> {self._redirection(e, scene)}" for e in redirections)
        if solved and self.trace.has_gains:  # it may have been expanded too, so the line must say which node it is
            yield f"{self.names[min(solved)]}: {arrival(scene.nodes[min(solved)])}"
        elif solved:
            yield arrival(scene.nodes[min(solved)])
        elif step and isinstance(step[0], Selected) and not any(isinstance(event, Expanded) for event in step):
            yield "at the bound" if self._at_bound(step[0].node, scene) else "not expanded"

    def _generation(self, event: Generated, scene: Scene, solved: bool) -> str:
        node = scene.nodes[event.node]
        move = saying(self.trace, event.parent, event.move)
        text = f"{origin(node) if event.parent is None else arc(move, node)} {self._with_values(event, scene)}"
        verdict = dead_end(node) if event.deadend else arrival(node) if solved else ""
        if subgoal(node):
            return f"{text}: {subgoal(node)}" + (f"\n  ({verdict})" if verdict else "")
        return text + (f": {verdict}" if verdict else "")

    def _at_bound(self, node: int, scene: Scene) -> bool:
        return len(scene.path_to(node)) > self.trace.options.bound

    def _with_values(self, event: Generated | Redirected, scene: Scene) -> str:
        order, node, value = self.trace.ordered_by, scene.nodes[event.node], self.values.get(event.node)
        shows_g = self.shows_g and not node.deadend
        f = None if value is None or order != "f" else value + event.g - node.g
        known = {"g": event.g if shows_g else None, "h": node.h, "f": f}
        return self.names[event.node] + "".join(
            f" {name}={number(each)}" for name, each in known.items() if each is not None
        )

    def _redirection(self, event: Redirected, scene: Scene) -> str:
        old = event.old_parent
        via = "" if old is None or old == event.parent else f" via {self.names[old]}"
        return f"{self._with_values(event, scene)}: was g={number(event.old_g)}{via}"
