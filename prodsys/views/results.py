"""Results in words. What `solve` prints is also a plan file: all but its moves are comments and drawings."""

from collections.abc import Iterator
from math import ceil, floor, log10

from prodsys.errors import plural
from prodsys.results.answers import Exploration, Result, Verdict
from prodsys.views.plans import FORMATS, PlanFormat, moves_said, worth
from prodsys.views.text import behind

_OPTIMAL = {
    "yes": "This {answer} is proved {best}.",
    "if-admissible": "This {answer} is {best} if `{heuristic}` is admissible, which `prodsys check` can test.",
    "unknown": "This {answer} is not proved {best}.",
}
STOPPED = {
    "bound": "part of the space lies beyond the bound",
    "loop": "a state came round again",
    "stuck": "no rule leads on",
    "time": "the time limit was reached",
    "memory": "the memory limit was reached",
    "expansions": "the limit on expansions was reached",
    "interrupted": "interrupted",
}
_MOST_LAYERS = 60


def solve_lines(result: Result, states: bool | None = None) -> Iterator[str]:
    """`states` says whether to draw the state after each move. None leaves that to the kind of result."""
    form = FORMATS[result.notation]
    tells_changes = states is None and _tells_changes(result)
    if tells_changes:
        from prodsys.views.proofs import firing_lines

        yield from firing_lines(result, moves_said(result.trail or result.plans[0]))
    else:
        yield from _answer_lines(result, form, form.draws_states if states is None else states)
    yield from (f"{form.comment} {line}" for line in verdict_lines(result))
    if result.changes and (result.status == "ok" or tells_changes):
        from prodsys.views.proofs import summary_lines

        yield from (f"{form.comment} {line}" for line in summary_lines(result.changes))
    if result.proof:
        yield from behind(f"{form.comment} ", f"How:\n{result.proof}")
    yield f"{form.comment} {work_line(result)}"
    if result.plan is not None and not result._lists_all:
        yield from form.output_ending(result)


def _answer_lines(result: Result, form: PlanFormat, states: bool) -> Iterator[str]:
    if result.unique is False and result.plans:
        for number, plan in enumerate(result.plans, 1):
            yield f"{form.comment} Goal state {number}, at {worth(plan)}"
            yield from form.lines(plan, states=False)
            if states:
                yield from behind("   | ", str(plan.states[-1]))
    elif result._lists_all:
        for number, plan in enumerate(result.plans, 1):
            yield f"{form.comment} Plan {number}, {worth(plan)}"
            yield from form.lines(plan, states=False)
    elif result.tree and form.has_trees:
        from prodsys.views.solution_tree import solution_lines

        yield from solution_lines(result, states)
    elif path := result._path:
        if result.trail and result.direction == "backward":
            yield f"{form.comment} Backward from the goal, each move undone:"
        yield from form.lines(path, states)


def _tells_changes(result: Result) -> bool:
    """Whether to list what each firing changes, in place of drawing the states: they are large, or there is no goal."""
    if not result.changes or result.changes.base.is_pictured:
        return False
    return not (result.changes.base.model.has_goal and result.changes.is_small)


def method(result: Result) -> str:
    informed = f" with {result.heuristic}" if result.heuristic else ""
    return result.strategy + informed + ("" if result.direction == "forward" else f", {result.direction}")


def work_line(result: Result) -> str:
    counters = ("visited", "backtracks", "expanded", "generated", "stored", "reopened")
    work = [f"{number:,} {name}" for name in counters if (number := getattr(result, name)) or name == "expanded"]
    return f"{method(result)}: {', '.join(work)}; {result.seconds:.3f} s on the {result.engine} tier."


def verdict_lines(result: Result) -> Iterator[str]:
    for sentence in (*_verdict(result), *result.notes, *result.advice):
        yield from sentence.split("\n")


def _verdict(result: Result) -> Iterator[str]:
    if result.status == "unsolvable":
        seen = plural(result.visited, "visit") if result.visited is not None else plural(result.stored or 0, "state")
        yield f"Unsolvable: the search ran out after {seen}, which proves that there is no plan."
    if result.reason:
        yield f"Incomplete: {_stopped(result)}." + (" Nothing is proved." if result.value is None else "")
    if result.status == "ok":
        yield f"This file has no goal, so rules fired until none applied: {plural(result.fired or 0, 'firing')}."
    elif result.value is not None:
        yield from _game_verdict(result)
    elif result.tree:
        yield f"Solved{'' if result.plan is None else ' in ' + plural(len(result.plan), 'move')}, cost {result.cost}."
        yield _claim(result, "solution")
    elif result.plan is not None:
        lead = "Best so far:" if result.reason else "Solved in"
        yield f"{lead} {plural(len(result.plan), 'move')}, {worth(result.plans[0])}."
        yield _claim(result, "plan")
    if result.unique is not None and result.plans:
        yield ("Unique: no other goal state can be reached." if result.unique else "Not unique: here are two.")
    if result.solutions is not None and result.counted:
        yield f"{plural(result.solutions, result.counted.removesuffix('s'))}{' so far' if result.reason else ''}."


def _claim(result: Result, answer: str) -> str:
    best, amounts = ("cheapest", "costs") if result.gain is None else ("best", "gains")
    if result.rounding:
        best += f" for {amounts} taken to {floor(-log10(result.rounding))} decimal places"
    return _OPTIMAL[result.optimal or "unknown"].format(answer=answer, best=best, heuristic=result.heuristic)


def _game_verdict(result: Result) -> Iterator[str]:
    best = f" {result.to_move} is to move, and a best move is {result.move}." if result.move else ""
    yield f"The value to MAX is {result.value}.{best}"
    if result.optimal == "yes" and not result.reason:
        yield "That is exact: the line shown is best play on both sides." if best else "The game is over."


def _stopped(result: Result) -> str:
    if result.reason == "bound" and "beam" in result.strategy:
        return "the beam or the bound left nodes out"
    if result.reason == "stuck" and (not result.trail or result.strategy == "annealing"):
        return "the strategy gave up"
    if result.reason == "stuck" and result.heuristic:
        return "no move lowers the heuristic"
    if result.reason != "loop" or not result.trail:
        return STOPPED[result.reason or ""]
    states = result.trail.states
    first = result.changes.history.last_like_the_end() if result.changes else states.index(states[-1])
    if first == len(states) - 1:
        return f"move {first} leads back to a position that is symmetric to an earlier one"
    origin = "the goal" if result.direction == "backward" else "the start"
    text = f"move {len(states) - 1} leads back to {f'the state after move {first}' if first else origin}"
    if result.strategy == "backtrack":
        text += ", so BACKTRACK would loop for ever; `backtrack1` avoids loops"
    return text


def explore_lines(result: Exploration) -> Iterator[str]:
    widest, margin = max(result.layers, default=1), len(f"{max(result.layers, default=0):,}")
    yield f"depth  {'states':>{margin}}"
    for depth, size in enumerate(result.layers):
        if len(result.layers) <= _MOST_LAYERS or min(depth, result.depth - depth) < _MOST_LAYERS // 3:
            yield f"{depth:5}  {size:{max(margin, 6)},}  {'#' * ceil(40 * size / widest)}"
        elif depth == _MOST_LAYERS // 3:
            yield "  ..."
    sought = "start" if result.direction == "backward" else "goal"
    found = f"{plural(result.states, 'state')}, {plural(result.goals, sought)}, {plural(result.deadends, 'dead end')}"
    yield f"{found}, depth {result.depth}; {result.seconds:.3f} s on the {result.engine} tier."
    if result.doomed is not None:
        yield from _distance_lines(result)
    if result.reason:
        yield f"Incomplete: {STOPPED[result.reason]}."
    yield from result.notes


def _distance_lines(result: Exploration) -> Iterator[str]:
    from prodsys.views.tables import gallery

    yield f"Doomed, with no way to a goal: {plural(result.doomed or 0, 'state')}."
    if result.hardest:
        yield f"The greatest distance to a goal is {result.farthest}, from:"
        yield from (f"  | {line}".rstrip() for line in gallery(map(str, result.hardest), 100))


def verify_lines(verdict: Verdict) -> Iterator[str]:
    if verdict.selected is not None:
        right = plural(verdict.selected, "selection")
        wrong = f"Step {verdict.step} is wrong." if verdict.step else f"The order stops too soon, after {right}."
        yield f"The order is right: {right}." if verdict else wrong
        return
    made = plural(len(verdict.replayed.moves), "move")
    if verdict.status == "ok":
        yield f"The plan works: {made}, {worth(verdict.replayed)}."
        return
    yield f"Step {verdict.step}, {verdict.move}, fails here:" if verdict.step else f"After {made} the goal is not met:"
    yield from behind("  | ", str(verdict.replayed.states[-1]))
