"""The picture of a state space: every state, and every move between them. It has only one step."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from prodsys.results.trace import Trace
from prodsys.search.events import Generated
from prodsys.search.space import State
from prodsys.solving.formulation import Formulation
from prodsys.views.picture.figures import drawing_of
from prodsys.views.picture.story import Arc, Look, Node, Step, Story
from prodsys.views.picture.wording import label, priced

MOST_STATES, _MOST_ARCS = 150, 250


def story_of_space(posed: Formulation, expansions: int, backward: bool) -> Story:
    """Breadth first, for as many expansions as `explore` made, or as can be drawn."""
    space, story = posed.space, Story(legend={"path": "start", "solution": "goal", "failed": "dead end"})
    is_deadend = space.deadend_test()
    states = list(dict.fromkeys(space.starts))
    story.cut, states = len(states) > MOST_STATES, states[:MOST_STATES]
    numbers: dict[State, int] = {state: number for number, state in enumerate(states)}
    starts, depths = len(states), [0] * len(states)
    pairs: set[frozenset[int]] = set()  # of the states that an arc joins
    moves: dict[tuple[int, int], list[tuple[str, float]]] = {}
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
        for move, child, cost in arcs:
            moves.setdefault((tail, numbers[child]), []).append((str(posed.move(move)), float(cost / posed.scale)))
            pairs.add(frozenset((tail, numbers[child])))

    named = Trace([[Generated(number, posed.state(state)) for number, state in enumerate(states)]], "graph", False)
    start, goal = Look("path", tag="start"), Look("solution", tag="goal")
    first, last = (goal, start) if backward else (start, goal)
    step = Step()
    for number, (state, shown) in enumerate(zip(states, named.states, strict=True)):
        story.nodes.append(Node(named.names[number], None if named.has_own_names else drawing_of(shown), backward))
        ends = [look for look, holds in ((first, number < starts), (last, space.is_goal.python()(state))) if holds]
        look = ends[-1]._replace(tag=", ".join(end.tag for end in ends)) if ends else Look("open")
        step.looks[number] = Look("failed", tag="dead end") if is_deadend(state) else look
    story.shows_costs = any(cost != 1 for own in moves.values() for _, cost in own)
    story.arcs = list(_arcs(moves, named.names, story.shows_costs))
    step.styles = dict.fromkeys(range(len(story.arcs)), "plain")
    story.steps, story.web = [step], all(arc.return_label for arc in story.arcs) and len(story.arcs) >= len(states)
    story.layers = [list(layer) for _, layer in groupby(range(len(states)), depths.__getitem__)]
    return story


def _arcs(
    moves: dict[tuple[int, int], list[tuple[str, float]]], names: Sequence[str], shows_costs: bool
) -> Iterator[Arc]:
    """One for each pair of states, whichever way its moves go. The cheapest moves are named first."""
    texts = {}
    for pair, own in moves.items():
        by_cost = groupby(sorted(dict.fromkeys(own), key=itemgetter(1)), itemgetter(1))
        groups = [(label(", ".join(move for move, _ in group)), cost) for cost, group in by_cost]
        texts[pair] = "; ".join(priced(text, cost if shows_costs else None) for text, cost in groups[:2])
        texts[pair] += "; …" if groups[2:] else ""
    for (tail, head), text in texts.items():
        if tail == head or (head, tail) not in texts:
            yield Arc(tail, (head,), text)
        elif tail < head:
            yield Arc(tail, (head,), f"to {names[head]}: {text}", "then", f"to {names[tail]}: {texts[head, tail]}")
