"""The plain meaning of automatic rules: the first instance that applies fires, until the state is at rest."""

from collections.abc import Callable, Iterator
from itertools import count, islice

from prodsys.checkpoints import checkpoint
from prodsys.errors import Diagnostic, InputError, plural
from prodsys.ir.model import MOST_FIRINGS, Cells
from prodsys.language.problem_file import Firing, ProblemFile

FirstFiring = Callable[[Cells], Firing | None]  # None in a state at rest

_MOST_SHOWN = 8  # firings of a cycle


def firings(file: ProblemFile, first_firing: FirstFiring, state: Cells) -> Iterator[Firing]:
    """All that fire from this state on. A sequence that does not end raises `InputError`.

    A cycle is found by Brent's method: each state is compared with the one after the last power of two of firings.
    """
    marked, marked_at = state, 0
    for number in count(1):
        checkpoint()
        if (firing := first_firing(state)) is None:
            return
        state = firing.state
        if state == marked:
            raise _cycle(file, first_firing, state, number - marked_at)
        if number > MOST_FIRINGS:
            message = f"the automatic rules fire more than {MOST_FIRINGS:,} times in a row, which is the limit"
            notes = (f"`{file.move_name(firing.move)}` has just led to: {file.describe_briefly(state)}",)
            raise InputError(Diagnostic(message, file.model.instance(firing.move)[0].span, None, notes))
        if number.bit_count() == 1:
            marked, marked_at = state, number
        yield firing


def _cycle(file: ProblemFile, first_firing: FirstFiring, state: Cells, length: int) -> InputError:
    def going_round(state: Cells) -> Iterator[Firing]:
        while firing := first_firing(state):
            yield firing
            state = firing.state

    shown = list(islice(going_round(state), min(length, _MOST_SHOWN)))
    notes = [f"state: {file.describe_briefly(state)}"]
    notes += [f"`{file.move_name(each.move)}` leads to: {file.describe_briefly(each.state)}" for each in shown]
    if length > len(shown):
        notes.append(f"and {plural(length - len(shown), 'more firing')} lead back to the first state")
    rule = file.model.instance(shown[0].move)[0]
    message = f"the automatic rules never come to rest: `{rule.name}` fires in a cycle of {plural(length, 'state')}"
    hint = (
        "an automatic rule fires for as long as it changes something, so give it a `when` that its effects make false"
    )
    return InputError(Diagnostic(message, rule.span, hint, tuple(notes)))
