"""The picture of a state space: every state, and every move between them. It has only one step."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from prodsys.results.trace import Trace
from prodsys.search.events import Generated
from prodsys.search.space import State
from prodsys.solving.formulation import Formulation
from prodsys.views.picture.figures import drawing_of
from prodsys.views.picture.narration.narrator import label
from prodsys.views.picture.story import Arc, Look, Node, Step, Story

MOST_STATES, _MOST_ARCS = 150, 250


def story_of_space(posed: Formulation, expansions: int, backward: bool) -> Story:
    """Breadth first, for as many expansions as `explore` made, or as can be drawn."""
    space, story = posed.space, Story(legend={"path": "start", "solution": "goal", "failed": "dead end"})
    is_deadend = space.is_deadend.python() if space.is_deadend else lambda _: False
    states = list(dict.fromkeys(space.starts))
    story.cut, states = len(states) > MOST_STATES, states[:MOST_STATES]
    numbers: dict[State, int] = {state: number for number, state in enumerate(states)}
    starts, depths, pairs = len(states), [0] * len(states), set[frozenset[int]]()
    moves: dict[tuple[int, int], list[str]] = {}
    for tail, state in enumerate(states):
        if is_deadend(state) or (expansions := expansions - 1) < 0:
            continue
        arcs = space.successors.python()(state)
        new = [child for child in dict.fromkeys(arc[1] for arc in arcs) if child not in numbers]
        if len(states) + len(new) > MOST_STATES or len(pairs) + len(arcs) > _MOST_ARCS:
            story.cut = True
            break
        numbers |= {child: number for number, child in enumerate(new, len(states))}
        states += new
        depths += [depths[tail] + 1] * len(new)
        for move, child, _ in arcs:
            moves.setdefault((tail, numbers[child]), []).append(str(posed.move(move)))
            pairs.add(frozenset((tail, numbers[child])))

    named = Trace([[Generated(number, posed.state(state)) for number, state in enumerate(states)]], "graph", False)
    start, goal = Look("path", tag="start"), Look("solution", tag="goal")
    first, last = (goal, start) if backward else (start, goal)
    step = Step()
    for number, (state, shown) in enumerate(zip(states, named.states, strict=True)):
        story.nodes.append(Node(named.names[number], None if named.has_own_names else drawing_of(shown), backward))
        ends = [look for look, holds in ((first, number < starts), (last, space.is_goal.python()(state))) if holds]
        look = ends[-1]._replace(tag=", ".join(end.tag for end in ends)) if ends else Look()
        step.looks[number] = Look("failed", tag="dead end") if is_deadend(state) else look
    story.arcs = list(_arcs(moves, named.names))
    step.styles = dict.fromkeys(range(len(story.arcs)), "plain")
    story.steps, story.web = [step], all(arc.return_label for arc in story.arcs) and len(story.arcs) >= len(states)
    story.layers = [list(layer) for _, layer in groupby(range(len(states)), depths.__getitem__)]
    return story


def _arcs(moves: dict[tuple[int, int], list[str]], names: Sequence[str]) -> Iterator[Arc]:
    """One for each pair of states, whichever way its moves go."""
    texts = {pair: label(", ".join(dict.fromkeys(own))) for pair, own in moves.items()}
    for (tail, head), text in texts.items():
        if tail == head or (head, tail) not in texts:
            yield Arc(tail, (head,), text)
        elif tail < head:
            yield Arc(tail, (head,), f"to {names[head]}: {text}", "then", f"to {names[tail]}: {texts[head, tail]}")
