"""A declarative production system: write a puzzle as rules, then search it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prodsys.api.cache import Cache as Cache
    from prodsys.api.cache import cache as cache
    from prodsys.api.check import Checkup as Checkup
    from prodsys.api.check import Remark as Remark
    from prodsys.api.check import check as check
    from prodsys.api.explore import explore as explore
    from prodsys.api.listing import rule_sets as rule_sets
    from prodsys.api.listing import strategies as strategies
    from prodsys.api.loading import load as load
    from prodsys.api.loading import loads as loads
    from prodsys.api.play import Session as Session
    from prodsys.api.play import play as play
    from prodsys.api.results import Exploration as Exploration
    from prodsys.api.results import Interrupted as Interrupted
    from prodsys.api.results import Plan as Plan
    from prodsys.api.results import Result as Result
    from prodsys.api.results import Verdict as Verdict
    from prodsys.api.ruleset import RuleSet as RuleSet
    from prodsys.api.ruleset import State as State
    from prodsys.api.solve import solve as solve
    from prodsys.api.subgoal import Subgoal as Subgoal
    from prodsys.api.trace import Trace as Trace
    from prodsys.api.trees import SolutionTree as SolutionTree
    from prodsys.api.verify import verify as verify
    from prodsys.errors import InputError as InputError
    from prodsys.experiments.compare import compare as compare
    from prodsys.experiments.comparison import Comparison as Comparison
    from prodsys.search.problem import Problem as Problem

# Each name is imported when first used, so that a command loads only what it needs.
_HOMES = {
    "api.cache": ["Cache", "cache"],
    "api.check": ["Checkup", "Remark", "check"],
    "api.explore": ["explore"],
    "api.listing": ["rule_sets", "strategies"],
    "api.loading": ["load", "loads"],
    "api.play": ["Session", "play"],
    "api.results": ["Exploration", "Interrupted", "Plan", "Result", "Verdict"],
    "api.ruleset": ["RuleSet", "State"],
    "api.solve": ["solve"],
    "api.subgoal": ["Subgoal"],
    "api.trace": ["Trace"],
    "api.trees": ["SolutionTree"],
    "api.verify": ["verify"],
    "errors": ["InputError"],
    "experiments.compare": ["compare"],
    "experiments.comparison": ["Comparison"],
    "search.problem": ["Problem"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"prodsys.{home}"), name)
        raise AttributeError(f"module 'prodsys' has no attribute {name!r}")
