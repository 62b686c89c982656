"""Heuristics written in Python: `h(state)`, or `h(state, goal)`, which also serves a search backward."""

from collections.abc import Callable
from functools import partial
from inspect import Parameter, signature
from math import inf, isclose
from numbers import Real
from typing import TYPE_CHECKING, Any

from prodsys.api.heuristics import Heuristic
from prodsys.api.ruleset import RuleSet
from prodsys.errors import Diagnostic, InputError
from prodsys.language.model import Cells
from prodsys.search.own import definition, name_of, promises_of, raised
from prodsys.search.space import Function

if TYPE_CHECKING:
    from prodsys.native.machine import Routine


def guarded(function: Callable[..., Any]) -> Callable[..., float]:
    """The same function, whose exceptions and bad values are errors in the user's file."""
    who = f"the heuristic `{name_of(function)}`"

    def estimate(*states: object) -> float:
        try:
            h = function(*states)
        except (InputError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise raised(error, function, who, f"in the state {states[0]!r}") from error
        if not (isinstance(h, int | float | Real) and h >= 0):  # NaN fails too
            message = f"{who} gives {h!r}, but an estimate must be a number of at least 0"
            raise InputError(Diagnostic(message, definition(function), None, (f"in the state {states[0]!r}",)))
        return float(h) if h < 1e308 else inf

    return estimate


def of_rules(function: Callable[..., Any], rules: RuleSet) -> Heuristic:
    estimate, state, scale = guarded(function), rules.state, rules.model.scale
    takes_goal = _takes_goal(function)

    def scaled(h: float) -> float:
        """0.07 * 100 must be 7, or the estimate would pass a cost that it equals."""
        h *= scale
        return float(round(h)) if h < inf and isclose(h, round(h), rel_tol=1e-14) else h

    def both_tiers(measure: Callable[[Cells], float], start: Cells | None = None) -> Function[float]:
        python = measure if scale == 1 else lambda cells: scaled(measure(cells))
        return Function(lambda: python, partial(native, start) if promises_of(function).native else None)

    def native(start: Cells | None) -> "Routine":
        from prodsys.compiler.staging import term_of

        term = term_of(function, rules.model, takes_goal)
        return rules.program.number(term, "heuristic", True, start=start).routine()

    if not takes_goal:
        return Heuristic(name_of(function), both_tiers(lambda cells: estimate(state(cells))))
    goal = state(rules.model.goal_codes)  # type: ignore[arg-type]
    return Heuristic(
        name_of(function),
        both_tiers(lambda cells: estimate(state(cells), goal)),
        from_start=lambda start: both_tiers(lambda cells: estimate(state(start), state(cells)), start),
    )


def _takes_goal(function: Callable[..., Any]) -> bool:
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    parameters = signature(function).parameters.values()
    return sum(each.default is Parameter.empty and each.kind in positional for each in parameters) == 2
