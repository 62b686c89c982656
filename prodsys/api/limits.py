"""How the limits of a command cover the work before and after its search."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import evolve

from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.api.problems import the_problem
from prodsys.errors import InputError
from prodsys.results.answers import Exploration, Interrupted, Result
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.problem import Problem
from prodsys.solving.replay import Moves, started_after

if TYPE_CHECKING:
    from prodsys.results.checkup import Checkup
    from prodsys.solving.starts import Start

Pictured = TypeVar("Pictured", Result, Exploration)
Answer = TypeVar("Answer", Result, Exploration, "Checkup")


def load_in_time(
    rules: Any,
    problem: str | None,
    overrides: Overrides,
    input: File | None,
    after: Moves | None,
    monitor: Monitor,
    start: "Start | None" = None,
) -> RuleSet | Problem[Any] | None:
    """The rule set, or the problem written in Python, that the arguments name. None if a limit came first."""
    if (written := the_problem(rules, problem, overrides)) is not None:
        if input or after or start:
            raise InputError(f"`{'input' if input else 'after' if after else 'start'}` needs a rule file")
        return written
    with monitor.covering("loading"):
        loaded = as_rule_set(rules, problem, layered(input, overrides))
        if start is not None:
            from prodsys.solving.starts import started_at

            loaded = started_at(loaded, start)
        return started_after(loaded, after)
    return None


def drawn_in_time(result: Pictured, write: Callable[[], None], monitor: Monitor) -> Pictured:
    """Write the pictures of a result, or else note in it that a limit came first."""
    if monitor.reason != "interrupted":
        with monitor.covering("drawing"):
            write()
            return result
    result = evolve(result, notes=(*result.notes, "The job was stopped before its picture was written."))
    if monitor.reason == "interrupted":
        raise Interrupted(result)
    return result


def unless_interrupted(result: Answer) -> Answer:
    if result.reason == "interrupted":
        raise Interrupted(result)
    return result
