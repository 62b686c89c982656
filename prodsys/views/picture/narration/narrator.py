"""What the narrators of all families of strategies share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar

from prodsys.checkpoints import checkpoint
from prodsys.errors import plural
from prodsys.results.subgoal import Subgoal
from prodsys.results.trace import Trace
from prodsys.search.events import Chosen, Ended, Entered, Event, Expanded, Generated, Noted, Selected
from prodsys.search.options import BY_SPECIFICITY, RESOLUTIONS, criteria
from prodsys.search.outcomes import Stopped
from prodsys.search.scene import BACKWARD, Scene
from prodsys.solving.tracing import DRAWN_NODES
from prodsys.views.drawing import Drawing
from prodsys.views.picture.figures import drawing_of, size_of
from prodsys.views.picture.story import Arc, Choice, Listing, Look, Node, Question, Step, Story
from prodsys.views.picture.wording import equations, label, series
from prodsys.views.plans import in_a_row
from prodsys.views.trace.words import saying

MOST_LISTED, MOST_CHOICES = 16, 8
_MOST_ARCS, _MOST_SQUARES = 5000, 200_000
_MOST_NAMED = 6  # past this many nodes a sentence counts them, so that those which it names fit on a phone
_ENDINGS = {
    "fail": "nothing is left to try, so the search fails",
    "cutoff": "the search ends, with part of the space left out",
    "loop": "this state came before, so the search would go round for ever",
    "stuck": "the search is stuck",
    "quiescent": "that is the end, since the file has no goal",
    "stopped": "here the search was stopped",
}


class Narrator:
    """Its methods take the trace's numbers for nodes. The story has numbers of its own, which are in `shown`."""

    legend: ClassVar[dict[str, str]] = {}
    refusals: ClassVar[dict[str, str]] = {}

    def __init__(self, trace: Trace) -> None:
        self.trace, self.names = trace, _names(trace)
        self.story, self.step = Story(legend=dict(self.legend), refusals=self.refusals, cut=trace.cut), Step()
        self.worth = "gain" if trace.has_gains else "cost"
        self.shown: dict[int, int] = {}
        self.pointers: dict[int, int] = {}  # the arc into each node
        self.g: dict[int, float] = {}  # of each node, as of the event in hand
        self.looks: dict[int, Look] = {}
        self.styles: dict[int, str] = {}
        self.first_node = self.first_arc = 0  # of this pass
        self.goes_in_order = not any(isinstance(event, Chosen) for event in trace)
        self.is_chosen = False  # whether the strategy itself picked the node that this step enters
        self._notes: dict[int, str] = {}  # the strategy's own numbers, which are the last line under a node
        self._drawings: dict[Any, Drawing] = {}
        self._conflict_sets = {event.node: event.moves for event in trace if isinstance(event, Expanded)}
        self._squares = 0  # in all the drawings

    def follow(self, events: Sequence[Event], scene: Scene) -> list[str]:
        """Fill in the step, given the scene after it. Gives the clauses of its sentence."""
        raise NotImplementedError

    def narrate(self) -> Story:
        story, words = self.story, ""
        for events, scene in self._steps():
            self.step = step = Step(standing=self.step.standing)
            clauses = self._follow_within_limits(events, scene)
            if clauses is None:
                story.cut = True
                break
            clauses += self._automatic(events, scene)
            clauses += [_ENDINGS[e.outcome] for e in events if isinstance(e, Ended) and e.outcome in _ENDINGS]
            if any(clauses):
                words += "; ".join(filter(None, clauses)) + ". "
            step.nodes, step.arcs = range(self.first_node, len(story.nodes)), range(self.first_arc, len(story.arcs))
            if step.nodes:  # or else there is nothing to see yet, and its words wait for the next
                step.sentence, words = words.strip(), ""
                story.steps.append(step)
        story.steps = story.steps or [Step("The search has no node that can be drawn.")]
        story.shows_costs = self.trace.notation == "andor" or self.trace.has_gains
        story.shows_costs |= any(arc.cost not in (None, 1) for arc in story.arcs)
        if not story.shows_costs:
            story.arcs = [arc._replace(cost=None) for arc in story.arcs]
        return story

    def _automatic(self, events: Sequence[Event], scene: Scene) -> Iterator[str]:
        """What fired by itself on the way to the node that this step is about."""
        for event in events:
            if isinstance(event, Selected | Entered):
                node = scene.nodes[event.node]
                if fired := self.trace.firings(node.parent, node.move):
                    yield f"on the way to {self.name(event.node)}, {in_a_row(fired)} followed automatically"

    def _steps(self) -> Iterator[tuple[Sequence[Event], Scene]]:
        for events, scene in self.trace.replay():
            end = next((n for n, event in enumerate(events) if n and self.begins_conclusion(event)), len(events))
            yield events[:end], scene
            if events[end:]:
                yield events[end:], scene

    def begins_conclusion(self, event: Event) -> bool:
        """Whether the last step is split here, so that the answer has a step and a picture of its own."""
        return False

    def _follow_within_limits(self, events: Sequence[Event], scene: Scene) -> list[str] | None:
        """None if the step would make the picture too large, or a limit on time or memory has been reached."""
        story = self.story
        nodes, arcs = len(story.nodes), len(story.arcs)
        if nodes + sum(isinstance(event, Generated) for event in events) > DRAWN_NODES:
            return None
        try:
            checkpoint()
        except Stopped:
            return None
        self.is_chosen = any(isinstance(event, Chosen) for event in events)
        clauses = self.follow(events, scene)
        for node in dict.fromkeys(event.node for event in events if isinstance(event, Noted)):
            others = self.looks[node].values[: -1 if node in self._notes else None]
            self._notes[node] = equations(**scene.nodes[node].notes)
            self.mark(node, values=others)
        self._squares += sum(size_of(node.drawing) for node in story.nodes[nodes:])
        if len(story.arcs) > _MOST_ARCS or self._squares > _MOST_SQUARES:
            del story.nodes[nodes:], story.arcs[arcs:]
            return None
        return clauses

    # Drawing

    def add_node(self, event: Generated) -> None:
        drawing = self._drawing(event)
        self.shown[event.node], self.g[event.node] = len(self.story.nodes), event.g
        if event.parent is None:
            self.story.roots.append(len(self.story.nodes))
        self.story.nodes.append(Node(self.names[event.node], drawing, event.side == BACKWARD))
        self.mark(event.node, **({"status": "failed", "tag": "dead end"} if event.deadend else {}))

    def _drawing(self, event: Generated) -> Drawing | None:
        if not self.trace.draws_each_state and (event.node or not self.trace.whole_states):
            return None
        if (isinstance(event.state, Subgoal) or not self.trace.has_own_names) and event.state not in self._drawings:
            self._drawings[event.state] = drawing_of(event.state)
        return self._drawings.get(event.state)

    def add_child(self, event: Generated) -> None:
        self.add_node(event)
        if event.parent is not None:
            cost = round(event.g - self.g[event.parent], 9)
            self.pointers[event.node] = self.add_arc(event.parent, [event.node], event.move, cost)
        elif event.side == BACKWARD:
            self.mark(event.node, tag="goal")

    def add_arc(
        self, tail: int, heads: Iterable[int], move: Any, cost: float | None, kind: str = "then", style: str = "plain"
    ) -> int:
        ends = tuple(self.shown[head] for head in heads)
        return self._add(Arc(self.shown[tail], ends, label(saying(self.trace, tail, move)), kind, cost=cost), style)

    def add_note(self, tail: int, text: str, move: Any, cost: float | None = None, kind: str = "then") -> int:
        """An arc to a note in place of a node."""
        note = len(self.story.nodes)
        self.story.nodes.append(Node(text, None))
        self.step.looks[note] = Look("note")
        arc = Arc(self.shown[tail], (note,), label(move), kind, cost=cost)
        return self._add(arc, "cut" if kind == "cut" else "plain")

    def _add(self, arc: Arc, style: str) -> int:
        self.story.arcs.append(arc)
        self.restyle(len(self.story.arcs) - 1, style)
        return len(self.story.arcs) - 1

    def mark(self, node: int, **changes: Any) -> None:
        if "values" in changes and node in self._notes:
            changes["values"] = (*changes["values"], self._notes[node])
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

    # Lists

    def list_nodes(
        self,
        title: str,
        nodes: Sequence[int],
        text: Callable[[int], str] | None = None,
        from_end: bool = False,
        unsorted_title: str = "",
    ) -> None:
        kept = nodes[-MOST_LISTED:] if from_end else nodes[:MOST_LISTED]
        entries = [(text(node) if text else self.names[node], self.shown[node]) for node in kept]
        more = len(nodes) - len(kept)
        before, after = (more, 0) if from_end else (0, more)
        self.step.listings.append(Listing(title, entries, before, after, unsorted_title))

    def list_moves(self, title: str, moves: Sequence[Any], node: int | None = None) -> None:
        """If they are what is left of the conflict set of a `node`, they come with any ranks."""
        if node is not None and self.trace.is_ranked:
            whole = self._conflict_sets[node]
            shown = [self.trace.ranked(node, move) for move in whole[len(whole) - len(moves) :][:MOST_LISTED]]
            title, moves = f"{title} [rank]", [*shown, *moves[MOST_LISTED:]]
        entries = [(label(move), None) for move in moves[:MOST_LISTED]]
        self.step.listings.append(Listing(title, entries, 0, len(moves) - len(entries), f"{title}, unsorted"))

    # Questions

    def ask(self, text: str, choices: Iterable[Choice]) -> None:
        """Nothing is asked where there is only one answer to give."""
        distinct: dict[str, Choice] = {}
        for choice in sorted(choices, key=lambda each: each.verdict != "right"):
            node = None if choice.node is None else self.shown[choice.node]
            distinct.setdefault(choice.text, choice._replace(node=node))
        if len(distinct) > 1:
            self.step.question = Question(text, list(distinct.values()))

    def move_choices(self, moves: Sequence[str], tried: Sequence[int], objection: str = "") -> list[Choice]:
        """The last few moves that were tried, given their nodes, and the next few.

        The next is the right answer, unless there is an objection to making any move.
        """
        done = [
            Choice(move, "wrong", f"{move} has been tried already.", child)
            for move, child in zip(moves, tried, strict=False)
        ]
        untried = moves[len(tried) : len(tried) + MOST_CHOICES - 2]
        choices = [
            Choice(move, "wrong", objection or f"{move} applies, but another move comes before it.") for move in untried
        ]
        if choices and not objection:
            choices[0] = Choice(untried[0], "right")
        return [*choices, *done[len(choices) - MOST_CHOICES :]]

    def order_of_moves(self) -> str:
        """What a student needs to know in order to tell which move is tried next."""
        rules = self.trace.rules
        if rules is None:
            return "Moves go in the order in which the problem gives them."
        if self.trace.options.resolve == BY_SPECIFICITY:
            return "The most specific rule goes first."
        if chosen := criteria(self.trace.options.resolve):
            return f"Conflicts are resolved by {', then '.join(RESOLUTIONS[each] for each in chosen)}, then rule order."
        first = "by least rank, then " if rules.is_ranked else ""
        return f"Moves go {first}in the order of the rules and their arguments."

    # Sentences

    def name(self, node: int) -> str:
        """For a sentence. The page keeps in view each node that is named in this way."""
        self.step.named.add(self.shown[node])
        return self.names[node]

    def name_all(self, nodes: Iterable[int]) -> str:
        """As many as the sentence has room for, and a count of the others."""
        distinct = list(dict.fromkeys(nodes))
        names = [
            self.name(node)
            for node in distinct
            if len(self.step.named) < _MOST_NAMED or self.shown[node] in self.step.named
        ]
        if others := len(distinct) - len(names):
            names.append(f"{others:,} more" if names else plural(others, "other node"))
        return series(names, len(names))

    def introduction(self, roots: Sequence[Generated]) -> str:
        ways = []
        goals = [root.node for root in roots if root.side == BACKWARD]
        if goals:
            self.name(goals[0])  # however many starts there are
        if starts := [root.node for root in roots if root.side != BACKWARD]:
            ways.append(f"starts from {self.name_all(starts)}")
        if goals:
            ways.append(f"works back from the goal, {self.name_all(goals)}")
        return "The search " + " and ".join(ways)


def _names(trace: Trace) -> Sequence[str]:
    """Both sides of a search may reach one state, so the states of the backward side have an arrow."""
    if len(trace.sides) == 1:
        return trace.names
    return [
        f"{name}←" if birth.side == BACKWARD and not isinstance(birth.state, Subgoal) else name
        for name, birth in zip(trace.names, trace.births, strict=True)
    ]
