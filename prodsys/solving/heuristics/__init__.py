"""From what a user gives as `heuristic` to a function of the space's states. Every command asks here."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from prodsys.arguments import choice
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.solving.heuristics.heuristic import ZERO as ZERO
from prodsys.solving.heuristics.heuristic import Heuristic as Heuristic

Given = str | Callable[..., float]


class Derived(NamedTuple):
    """A heuristic that comes from the rules alone. A rule file's own heuristic of the same name comes first."""

    maker: str  # "module:name", in this package, of a `(rules: RuleSet, monitor: Monitor) -> Heuristic`
    summary: str
    admissible: bool
    supports: str = "forward search of any rule file or PDDL task"


# fmt: off
DERIVED = {
    "auto": Derived("auto:first_tables", "pattern databases that grow with the search", True,
                    "every direction, for any rule file or PDDL task"),
    "blind": Derived("blind:blind", "0 at a goal, and else the least cost of a move", True,
                     "forward search of any problem"),
    "hmax": Derived("relaxed:hmax", "the costliest fact that the goal needs, if nothing is undone", True),
    "hadd": Derived("relaxed:hadd", "the sum over such facts", False),
    "ff": Derived("relaxed:ff", "the cost of a plan in which nothing is undone", False),
    "lmcut": Derived("relaxed:lmcut", "the sum over sets of moves of which every plan has one", True),
}
# fmt: on


def default_name(rules: RuleSet) -> str:
    return next(iter(rules.heuristics), rules.file.default_heuristic or "zero")


def resolve(rules: RuleSet, given: Given | None, monitor: Monitor) -> Heuristic:
    given = default_name(rules) if given is None else given
    if function := written(given, names(rules)):
        from prodsys.solving.heuristics.own import of_rules

        return of_rules(function, rules)
    assert isinstance(given, str)
    if given in rules.heuristics:
        term = rules.model.heuristics[given]
        admissible = term.low == term.high == 0 and not rules.model.has_gains  # 0 exceeds no cost, but limits no gain
        return Heuristic(given, rules._heuristic(given), admissible, in_file=True)
    if given == "zero":
        return ZERO
    module, name = DERIVED[given].maker.split(":")
    derived: Heuristic = getattr(import_module(f"{__package__}.{module}"), name)(rules, monitor)
    return derived


def names(rules: RuleSet) -> list[str]:
    return list(dict.fromkeys([*rules.heuristics, "zero", *DERIVED]))


def written(given: Given, known: list[str]) -> Callable[..., Any] | None:
    """The Python function that is meant, or None for one of the `known` names. Any other name is an error."""
    if callable(given):
        return given
    if given in known:
        return None
    from prodsys.solving import plugins

    if not (function := plugins.find(str(given), plugins.HEURISTICS)):
        choice("heuristic", given, [*known, *plugins.installed(plugins.HEURISTICS)])
    return function
