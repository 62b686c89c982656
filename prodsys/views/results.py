"""Results in words. What `solve` prints is also a plan file: all but its moves are comments and drawings."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from prodsys.errors import plural
from prodsys.results.answers import Exploration, Plan, Result, Verdict
from prodsys.views.text import behind

_OPTIMAL = {
    "yes": "This plan is proved cheapest.",
    "if-admissible": "This plan is cheapest if `{heuristic}` is admissible, which `prodsys check` can test.",
    "unknown": "This plan is not proved cheapest.",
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
_MOST_RUNS = 8


def worth(plan: Plan) -> str:
    return f"cost {plan.cost}" if plan.gain is None else f"gain {plan.gain}"


def with_saying(move: str, said: str | None) -> str:
    """What a move says is a comment, so that the line can still be read as a move."""
    return move if said is None else f"{move}  # {' '.join(said.split())}"


def moves_said(plan: Plan) -> list[str]:
    return list(map(with_saying, plan.moves, plan.said)) if plan.said else list(plan.moves)


def in_a_row(names: Sequence[str]) -> str:
    """Such as `FALL ×3, VANISH`."""
    runs = [(name, len(list(run))) for name, run in groupby(names)]
    shown = [name if times == 1 else f"{name} ×{times:,}" for name, times in runs[:_MOST_RUNS]]
    return ", ".join([*shown, "..."] if runs[_MOST_RUNS:] else shown)


def plan_lines(plan: Plan, states: bool = True) -> Iterator[str]:
    margin, moves = len(str(len(plan.moves))) + 2, moves_said(plan)
    for step, state in enumerate(plan.states):
        if step:
            yield f"{step:>{margin - 1}}. {moves[step - 1]}"
        if states:
            yield from behind(" " * margin + " | ", str(state))


def _pddl_lines(plan: Plan, states: bool) -> Iterator[str]:
    for step, state in enumerate(plan.states):
        if step:
            yield plan.moves[step - 1]
        if states:
            yield from behind(";   ", str(state))


def solve_lines(result: Result, states: bool | None = None) -> Iterator[str]:
    """A plan for PDDL is in the competitions' format, and by default has no states."""
    is_pddl = result.notation == "pddl"
    comment, lines = (";", _pddl_lines) if is_pddl else ("#", plan_lines)
    tells_changes = result.changes and states is None and _tells_changes(result)
    states = not is_pddl if states is None else states
    if tells_changes:
        from prodsys.views.proofs import firing_lines

        yield from firing_lines(result, moves_said(result.trail or result.plans[0]))
    elif result.unique is False and result.plans:
        for number, plan in enumerate(result.plans, 1):
            yield f"{comment} Goal state {number}, at {worth(plan)}"
            yield from lines(plan, False)
            yield from behind("   | ", str(plan.states[-1])) if states else ()
    elif result._lists_all:
        for number, plan in enumerate(result.plans, 1):
            yield f"{comment} Plan {number}, {worth(plan)}"
            yield from lines(plan, False)
    elif result.tree and not is_pddl:
        from prodsys.views.solution_tree import solution_lines

        yield from solution_lines(result, states)
    elif path := result.trail or (result.plans[0] if result.plans else None):
        if result.trail and result.direction == "backward":
            yield f"{comment} Backward from the goal, each move undone:"
        yield from lines(path, states)
    yield from (f"{comment} {line}" for line in verdict_lines(result))
    if result.changes and (result.status == "ok" or tells_changes):
        from prodsys.views.proofs import summary_lines

        yield from (f"{comment} {line}" for line in summary_lines(result.changes))
    if result.proof:
        yield from (f"{comment} {line}".rstrip() for line in ("How:", *str(result.proof).split("\n")))
    yield f"{comment} {work_line(result)}"
    if is_pddl and result.plan is not None and not result._lists_all:
        yield _pddl_cost(result)


def _tells_changes(result: Result) -> bool:
    """In place of drawing each state: where there is no goal to draw near to, or a state is too large."""
    assert result.changes is not None
    return not result.changes.base.is_pictured and not (result.changes.base.model.has_goal and result.changes.is_small)


def method(result: Result) -> str:
    informed = f" with {result.heuristic}" if result.heuristic else ""
    return result.strategy + informed + ("" if result.direction == "forward" else f", {result.direction}")


def work_line(result: Result) -> str:
    counters = ("visited", "backtracks", "expanded", "generated", "stored", "reopened")
    work = [f"{number:,} {name}" for name in counters if (number := getattr(result, name)) or name == "expanded"]
    return f"{method(result)}: {', '.join(work)}; {result.seconds:.3f} s on the {result.engine} tier."


def _pddl_cost(result: Result) -> str:
    return f"; cost = {result.cost} ({'unit' if result._has_unit_costs else 'general'} cost)"


def plan_file_text(lines: Sequence[str], notation: str, result: Result | None = None) -> str:
    """The plan of a result ends with its cost."""
    if notation == "pddl":
        return "".join(f"{line}\n" for line in (*lines, *([] if result is None else [_pddl_cost(result)])))
    ending = [] if result is None or result.cost is None else [f"# cost {result.cost}"]
    ending += [] if result is None or result.gain is None else [f"# gain {result.gain}"]
    return "".join(f"{line}\n" for line in ("# prodsys plan, version 1", *lines, *ending))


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
        yield _OPTIMAL[result.optimal or "unknown"].format(heuristic=result.heuristic).replace("plan", "solution", 1)
    elif result.plan is not None:
        opening = "Best so far:" if result.reason else "Solved in"
        yield f"{opening} {plural(len(result.plan), 'move')}, {worth(result.plans[0])}."
        claim = _OPTIMAL[result.optimal or "unknown"]
        yield (claim if result.gain is None else claim.replace("cheapest", "best")).format(heuristic=result.heuristic)
    if result.unique is not None and result.plans:
        yield ("Unique: no other goal state can be reached." if result.unique else "Not unique: here are two.")
    if result.solutions is not None and result.counted:
        yield f"{plural(result.solutions, result.counted.removesuffix('s'))}{' so far' if result.reason else ''}."


def _game_verdict(result: Result) -> Iterator[str]:
    best = f" {result.to_move} is to move, and a best move is {result.move}." if result.move else ""
    yield f"The value to MAX is {result.value}.{best}"
    if result.optimal == "yes" and not result.reason:
        yield "That is exact: the line shown is best play on both sides." if best else "The game is over."


def _stopped(result: Result) -> str:
    if result.reason == "bound" and "beam" in result.strategy:
        return "the beam or the bound left nodes out"
    if result.reason == "stuck" and not result.trail:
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
    return text + (
        ", so BACKTRACK would loop for ever; `backtrack1` avoids loops" if result.strategy == "backtrack" else ""
    )


def explore_lines(result: Exploration) -> Iterator[str]:
    widest, margin = max(result.layers, default=1), len(f"{max(result.layers, default=0):,}")
    yield f"depth  {'states':>{margin}}"
    for depth, size in enumerate(result.layers):
        if len(result.layers) <= _MOST_LAYERS or min(depth, result.depth - depth) < _MOST_LAYERS // 3:
            yield f"{depth:5}  {size:{max(margin, 6)},}  {'#' * ceil(40 * size / widest)}"
        elif depth == _MOST_LAYERS // 3:
            yield "  ..."
    ends = "start" if result.direction == "backward" else "goal"
    found = f"{plural(result.states, 'state')}, {plural(result.goals, ends)}, {plural(result.deadends, 'dead end')}"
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
