"""What the narrators of all families of strategies share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from prodsys.results.subgoal import Subgoal
from prodsys.results.trace import Trace
from prodsys.search.events import Ended, Event, Generated
from prodsys.search.scene import BACKWARD, Scene
from prodsys.solving.tracing import DRAWN_NODES
from prodsys.views.drawing import Drawing, Grid, Stacks
from prodsys.views.picture.figures import drawing_of
from prodsys.views.picture.shapes import shortened
from prodsys.views.picture.story import Arc, Listing, Look, Node, Step, Story
from prodsys.views.trace.words import number

_MOST_ARCS, _MOST_SQUARES = 5000, 200_000

MOST_LISTED, _MOST_CHOICES = 16, 12
_ENDINGS = {
    "fail": "nothing is left to try, so the search fails",
    "cutoff": "the search ends, with part of the space left out",
    "loop": "this state came before, so the search would go round for ever",
    "stuck": "the search is stuck",
    "stopped": "here the search was stopped",
}


class Narrator:
    """Nodes are the story's own numbers, except where a method says that they are the trace's."""

    legend: ClassVar[dict[str, str]] = {}

    def __init__(self, trace: Trace) -> None:
        self.trace, self.names = trace, trace.names
        self.story, self.step = Story(legend=dict(self.legend), cut=trace.cut), Step()
        self.shown: dict[int, int] = {}  # the story's number for each node of the trace
        self.pointers: dict[int, int] = {}  # the arc into each node of the trace
        self.looks: dict[int, Look] = {}
        self.styles: dict[int, str] = {}
        self.firsts = 0, 0  # the first node and arc of this pass
        self._drawings: dict[Any, Drawing] = {}

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        """Fill in the step, given the scene after it. Gives the clauses of its sentence."""
        raise NotImplementedError

    def narrate(self) -> Story:
        story, squares, words = self.story, 0, ""
        for events, scene in self.trace.replay():
            nodes, arcs = len(story.nodes), len(story.arcs)
            if nodes + sum(isinstance(event, Generated) for event in events) > DRAWN_NODES:
                story.cut = True
                break
            self.step = step = Step()
            clauses = self.follow(events, scene)
            squares += sum(size_of(node.drawing) for node in story.nodes[nodes:])
            if len(story.arcs) > _MOST_ARCS or squares > _MOST_SQUARES:
                del story.nodes[nodes:], story.arcs[arcs:]
                story.cut = True
                break
            clauses += [_ENDINGS[e.outcome] for e in events if isinstance(e, Ended) and e.outcome in _ENDINGS]
            if any(clauses):
                words += "; ".join(filter(None, clauses)) + ". "
            step.nodes, step.arcs = range(self.firsts[0], len(story.nodes)), range(self.firsts[1], len(story.arcs))
            if step.nodes:  # or else there is nothing to see yet, and its words wait for the next
                step.sentence, words = words.strip(), ""
                story.steps.append(step)
        story.steps = story.steps or [Step("The search has no node that can be drawn.")]
        return story

    # These take nodes of the trace.

    def add_node(self, event: Generated) -> None:
        if (isinstance(event.state, Subgoal) or not self.trace.has_own_names) and event.state not in self._drawings:
            self._drawings[event.state] = drawing_of(event.state)
        self.shown[event.node] = len(self.story.nodes)
        self.story.nodes.append(Node(self.names[event.node], self._drawings.get(event.state), event.side == BACKWARD))
        self.mark(event.node, **({"status": "failed", "tag": "dead end"} if event.deadend else {}))

    def add_child(self, event: Generated) -> None:
        self.add_node(event)
        if event.parent is not None:
            self.pointers[event.node] = self.add_arc(event.parent, [event.node], event.move)
        elif event.side == BACKWARD:
            self.mark(event.node, tag="goal")

    def add_arc(self, tail: int, heads: Iterable[int], move: Any, kind: str = "then", style: str = "plain") -> int:
        self.story.arcs.append(Arc(self.shown[tail], tuple(map(self.shown.__getitem__, heads)), label(move), kind))
        self.restyle(len(self.story.arcs) - 1, style)
        return len(self.story.arcs) - 1

    def add_stub(self, tail: int, text: str, move: str, kind: str, look: Look) -> int:
        """An arc to a note in place of a node."""
        self.step.looks[stub := len(self.story.nodes)] = look
        self.story.nodes.append(Node(text, None))
        self.story.arcs.append(Arc(self.shown[tail], (stub,), label(move), kind))
        self.restyle(len(self.story.arcs) - 1, "cut" if kind == "cut" else "plain")
        return len(self.story.arcs) - 1

    def mark(self, node: int, **changes: Any) -> None:
        look = self.looks.get(node, Look())._replace(**changes)
        if self.looks.get(node) != look:
            self.looks[node] = self.step.looks[self.shown[node]] = look

    def restyle(self, arc: int | None, style: str) -> None:
        if arc is not None and self.styles.get(arc) != style:
            self.styles[arc] = self.step.styles[arc] = style

    def highlight(self, nodes: Iterable[int], status: str, style: str) -> None:
        for node in nodes:
            self.mark(node, status=status)
            self.restyle(self.pointers.get(node), style)

    def number_expansion(self, node: int, scene: Scene) -> None:
        places = list(map(str, scene.nodes[node].expansions))
        self.mark(node, order=",".join(places if len(places) < 4 else [places[0], "…", places[-1]]))

    def look_at(self, node: int | None) -> None:
        self.step.focus = None if node is None else self.shown[node]

    def ask(self, question: str, answer: int | str, choices: Iterable[Any] = ()) -> None:
        self.step.question, self.step.choices = question, [str(choice) for choice in choices]
        self.step.answer = answer if isinstance(answer, str) else self.shown[answer]

    def ask_for_move(self, answer: int | str, choices: Sequence[str]) -> None:
        """Where the next node is not there to be clicked, its move stands for it."""
        first = max(choices.index(answer) - _MOST_CHOICES // 2, 0) if answer in choices else 0
        way_back = "" if self.trace.notation == "cycle" else " To go back instead, click the node to go back to."
        self.ask(f"Which move comes next?{way_back}", answer, choices[first : first + _MOST_CHOICES])

    def list_nodes(
        self, title: str, nodes: Sequence[int], text: Callable[[int], str] | None = None, from_end: bool = False
    ) -> None:
        kept = nodes[-MOST_LISTED:] if from_end else nodes[:MOST_LISTED]
        entries = [(text(node) if text else self.names[node], self.shown[node]) for node in kept]
        more = len(nodes) - len(kept)
        before, after = (more, 0) if from_end else (0, more)
        self.step.listings.append(Listing(title, entries, before, after))

    def list_moves(self, title: str, moves: Sequence[Any]) -> None:
        entries = [(label(move), None) for move in moves[:MOST_LISTED]]
        self.step.listings.append(Listing(title, entries, after=len(moves) - len(entries)))

    def introduction(self, roots: Sequence[Generated]) -> str:
        ways = []
        if starts := [root.node for root in roots if root.side != BACKWARD]:
            ways.append(f"starts from {self.naming(starts)}")
        if goals := [root.node for root in roots if root.side == BACKWARD]:
            ways.append(f"works back from the goal, {self.naming(goals)}")
        return "The search " + " and ".join(ways)

    def naming(self, nodes: Iterable[int]) -> str:
        return series([self.names[node] for node in dict.fromkeys(nodes)])


def label(move: Any) -> str:
    return "" if move is None else shortened(str(move), 48)


def series(words: Sequence[str], most: int = 5) -> str:
    """As in "A, B and C"."""
    words = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def equations(**values: float | None) -> str:
    return "  ".join(f"{name}={figure(value)}" for name, value in values.items() if value is not None)


def figure(value: float) -> str:
    return number(round(value, 3)).replace("inf", "∞")


def size_of(drawing: Drawing | None) -> int:
    """Roughly, in squares."""
    figures = drawing.figures if drawing else ()
    stacks = [pile for each in figures if isinstance(each, Stacks) for base in each.bases for pile in base.piles]
    return sum(map(len, [*stacks, *(row for each in figures if isinstance(each, Grid) for row in each.rows)]))
