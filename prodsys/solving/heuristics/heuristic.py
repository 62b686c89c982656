"""A heuristic as the solver holds it, wherever it came from."""

from collections.abc import Callable
from typing import NamedTuple

from prodsys.errors import InputError
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.space import Function


class Heuristic(NamedTuple):
    name: str
    function: Function[float] | None  # in the units of the space's costs; None for zero
    admissible: bool = False  # known to be
    in_file: bool = False
    # For a heuristic that is not the file's: h(start, state) as a function of the state, if it can measure that.
    from_start: Callable[[Cells], Function[float]] | None = None
    notes: tuple[str, ...] = ()

    def mistake(self, rules: RuleSet, cells: Cells) -> InputError:
        """Why generated code gave up in this state. A heuristic written in Python raises its own error."""
        if self.function and not self.in_file:
            self.function.python()(cells)
        return rules.file.explain_mistake(cells, self.name if self.in_file else None)


ZERO = Heuristic("zero", None, admissible=True)
