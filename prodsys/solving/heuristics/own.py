"""Heuristics written in Python: `h(state)`, or `h(state, goal)`, which also serves a search backward."""

from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter, signature
from math import inf, isclose
from typing import TYPE_CHECKING, Any

from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.faults import definition, raised
from prodsys.search.own import name_of, promises_of
from prodsys.search.problem import plain_number
from prodsys.search.space import Function
from prodsys.solving.heuristics.heuristic import Heuristic

if TYPE_CHECKING:
    from prodsys.native.machine import Routine


def guarded(function: Callable[..., Any], of_gains: bool = False) -> Callable[..., float]:
    """The same function, whose exceptions and bad values are errors in the user's file."""
    who = f"the heuristic `{name_of(function)}`"

    def estimate(*states: object) -> float:
        try:
            h = function(*states)
        except (InputError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise raised(error, function, who, f"in the state {states[0]!r}") from error
        number = plain_number(h)
        if not number >= (-inf if of_gains else 0):  # NaN fails too
            message = f"{who} gives {h!r}, but an estimate must be a number{'' if of_gains else ' of at least 0'}"
            raise InputError(Diagnostic(message, definition(function), None, (f"in the state {states[0]!r}",)))
        return float(number) if abs(number) < 1e308 else inf if number > 0 else -inf

    return estimate


def of_rules(function: Callable[..., Any], rules: RuleSet) -> Heuristic:
    estimate, state = guarded(function, rules.model.has_gains), rules.state
    scale = -rules.model.scale if rules.model.has_gains else rules.model.scale

    def scaled(h: float) -> float:
        """0.07 * 100 must be 7, or the estimate would pass a cost that it equals."""
        h *= scale
        return float(round(h)) if abs(h) < inf and isclose(h, round(h), rel_tol=1e-14) else h

    def both_tiers(arguments: Callable[[Any], tuple[Any, ...]]) -> Function[float]:
        """`arguments` gives those of the function, from the state that varies."""

        def python(cells: Cells) -> float:
            h = estimate(*arguments(state(cells)))
            return h if scale == 1 else scaled(h)

        def native() -> "Routine":
            from prodsys.staging.containers import UnknownState
            from prodsys.staging.running import term_of

            term = term_of(function, arguments(UnknownState(rules.model.variables)), scale)
            _confirm(function, rules, python, rules.program.number(term).python())
            return rules.program.number(term, "heuristic", True).routine()

        return Function(lambda: python, native if promises_of(function).native else None)

    if not _takes_goal(function):
        return Heuristic(name_of(function), both_tiers(lambda node: (node,)))
    goal = state(rules.model.goal_codes)  # type: ignore[arg-type]
    return Heuristic(
        name_of(function),
        both_tiers(lambda node: (node, goal)),
        from_start=lambda start: both_tiers(lambda node: (state(start), node)),
    )


def _confirm(
    function: Callable[..., Any], rules: RuleSet, written: Callable[[Cells], float], staged: Callable[[Cells], float]
) -> None:
    """Compare the compiled heuristic with the written one on a random walk. They differ if it has side effects."""
    from random import Random

    from prodsys.analysis.sample import walk

    with suppress(Mistake):  # the search will report it, if it comes that way
        for cells in walk(rules.space, rules.model.starts[0], 100, Random(0)):
            if not isclose(compiled := staged(cells), h := written(cells), rel_tol=1e-9):
                message = f"`{name_of(function)}` cannot be compiled: it must depend on its arguments alone"
                note = f"it gives {h:g}, but {compiled:g} once compiled, in the state {rules.state(cells)!r}"
                raise InputError(Diagnostic(message, definition(function), None, (note,)))


def _takes_goal(function: Callable[..., Any]) -> bool:
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    parameters = signature(function).parameters.values()
    return sum(each.default is Parameter.empty and each.kind in positional for each in parameters) == 2
