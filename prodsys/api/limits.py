"""How the limits of a command cover the work before and after its search."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from attrs import evolve

from prodsys.api.loading import File, Overrides, as_rule_set
from prodsys.results.answers import Exploration, Interrupted, Result
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.solving.replay import Moves, started_after

if TYPE_CHECKING:
    from prodsys.results.checkup import Checkup
    from prodsys.solving.starts import Start

Pictured = TypeVar("Pictured", Result, Exploration)
Answer = TypeVar("Answer", Result, Exploration, "Checkup")


def load_in_time(
    rules: RuleSet | File,
    problem: str | None,
    overrides: Overrides,
    after: Moves | None,
    monitor: Monitor,
    start: "Start | None" = None,
) -> RuleSet | None:
    """None if a limit came first."""
    with monitor.covering("loading"):
        loaded = as_rule_set(rules, problem, overrides)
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


def finished(result: Answer) -> Answer:
    if result.reason == "interrupted":
        raise Interrupted(result)
    return result
