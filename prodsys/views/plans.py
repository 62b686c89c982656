"""Plans as text, in the notation of a rule file or in that of the planning competitions."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from prodsys.errors import one_line
from prodsys.results.answers import Plan, Result
from prodsys.views.text import behind

_MOST_RUNS = 8


def worth(plan: Plan) -> str:
    return f"cost {plan.cost}" if plan.gain is None else f"gain {plan.gain}"


def with_saying(move: str, said: str | None) -> str:
    """What a move says is a comment, so that the line can still be read as a move."""
    return move if said is None else f"{move}  # {one_line(said)}"


def moves_said(plan: Plan) -> list[str]:
    return list(map(with_saying, plan.moves, plan.said)) if plan.said else list(plan.moves)


def in_a_row(names: Sequence[str]) -> str:
    """Such as `FALL ×3, VANISH`."""
    runs = [(name, len(list(run))) for name, run in groupby(names)]
    shown = [name if times == 1 else f"{name} ×{times:,}" for name, times in runs[:_MOST_RUNS]]
    return ", ".join([*shown, "..."] if runs[_MOST_RUNS:] else shown)


class PlanFormat:
    """For a rule file. All but the moves are comments and drawings, so `verify` reads what `solve` prints."""

    comment = "#"
    heading: tuple[str, ...] = ("# prodsys plan, version 1",)  # of a plan file
    draws_states = True  # by default
    has_trees = True

    def lines(self, plan: Plan, states: bool) -> Iterator[str]:
        margin, moves = len(str(len(plan.moves))) + 2, moves_said(plan)
        for step, state in enumerate(plan.states):
            if step:
                yield f"{step:>{margin - 1}}. {moves[step - 1]}"
            if states:
                yield from behind(" " * margin + " | ", str(state))

    def file_ending(self, result: Result) -> list[str]:
        amounts = {"cost": result.cost, "gain": result.gain}
        return [f"# {name} {amount}" for name, amount in amounts.items() if amount is not None]

    def output_ending(self, result: Result) -> list[str]:
        return []


class _CompetitionFormat(PlanFormat):
    comment, heading, draws_states, has_trees = ";", (), False, False

    def lines(self, plan: Plan, states: bool) -> Iterator[str]:
        for step, state in enumerate(plan.states):
            if step:
                yield plan.moves[step - 1]
            if states:
                yield from behind(";   ", str(state))

    def file_ending(self, result: Result) -> list[str]:
        return [f"; cost = {result.cost} ({'unit' if result._has_unit_costs else 'general'} cost)"]

    output_ending = file_ending


FORMATS = {"rules": PlanFormat(), "pddl": _CompetitionFormat()}  # by notation


def plan_file_text(lines: Sequence[str], notation: str) -> str:
    return "".join(f"{line}\n" for line in (*FORMATS[notation].heading, *lines))


def plan_file_of(result: Result) -> str | None:
    """The plan or solution tree and its cost, if there is one."""
    form = FORMATS[result.notation]
    lines = [str(result.tree)] if result.tree and form.has_trees else result.plan
    return None if lines is None else plan_file_text([*lines, *form.file_ending(result)], result.notation)
