"""A heuristic as the solver holds it, wherever it came from."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from prodsys.errors import InputError
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.space import Function

if TYPE_CHECKING:
    from prodsys.backward.subgoals import Subgoals


class Heuristic(NamedTuple):
    name: str
    function: Function[float] | None  # in the units of the space's costs; None for zero
    admissible: bool = False  # known to be
    in_file: bool = False
    # For a heuristic that is not the file's: h(start, state) as a function of the state, if it can measure that.
    from_start: Callable[[Cells], Function[float]] | None = None
    notes: tuple[str, ...] = ()
    # The least cost from any start to any state of a subgoal, if it can estimate that.
    on_subgoals: Callable[["Subgoals"], Function[float]] | None = None

    def mistake(self, rules: RuleSet, cells: Cells) -> InputError:
        """Why generated code gave up in this state. A heuristic written in Python raises its own error."""
        if self.function and not self.in_file:
            self.function.python()(cells)
        return rules.file.explain_mistake(cells, self.name if self.in_file else None)


ZERO = Heuristic("zero", None, admissible=True)


def without_bound(name: str, rules: RuleSet, move: int) -> Heuristic:
    """What a derived heuristic becomes if it finds no limit to the gains."""
    rule = rules.model.instance(move)[0].name
    reason = f"it finds no cell that `{rule}` moves on for good, such as a short clock, and so no limit to its gains"
    return ZERO._replace(notes=(f"`{name}` gives no estimate: {reason}.",))
