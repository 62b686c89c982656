"""A declarative production system: write a puzzle as rules, then search it."""

from importlib import import_module

from prodsys import display, views

TYPE_CHECKING = False  # importing `typing` here would delay the command's hold on Ctrl-C

if TYPE_CHECKING:
    from prodsys.api.cache import Cache as Cache
    from prodsys.api.cache import cache as cache
    from prodsys.api.consult import consult as consult
    from prodsys.api.explore import explore as explore
    from prodsys.api.listing import rule_sets as rule_sets
    from prodsys.api.listing import strategies as strategies
    from prodsys.api.loading import load as load
    from prodsys.api.loading import loads as loads
    from prodsys.api.solve import solve as solve
    from prodsys.api.verify import verify as verify
    from prodsys.chaining.proofs import Proof as Proof
    from prodsys.errors import InputError as InputError
    from prodsys.experiments.compare import compare as compare
    from prodsys.experiments.marking import check as check
    from prodsys.experiments.sampling import sample as sample
    from prodsys.results.answers import Exploration as Exploration
    from prodsys.results.answers import Interrupted as Interrupted
    from prodsys.results.answers import Plan as Plan
    from prodsys.results.answers import Result as Result
    from prodsys.results.answers import Verdict as Verdict
    from prodsys.results.checkup import Checkup as Checkup
    from prodsys.results.checkup import Remark as Remark
    from prodsys.results.comparison import Comparison as Comparison
    from prodsys.results.marks import Marking as Marking
    from prodsys.results.samples import Sample as Sample
    from prodsys.results.subgoal import Subgoal as Subgoal
    from prodsys.results.trace import Trace as Trace
    from prodsys.results.trees import SolutionTree as SolutionTree
    from prodsys.ruleset import RuleSet as RuleSet
    from prodsys.ruleset import State as State
    from prodsys.search.problem import Problem as Problem
    from prodsys.session.session import Session as Session
    from prodsys.session.session import play as play
    from prodsys.solving.consultation import Consultation as Consultation

# Each name is imported when first used, so that a command loads only what it needs.
_HOMES = {
    "api.cache": ["Cache", "cache"],
    "experiments.marking": ["check"],
    "results.marks": ["Marking"],
    "results.checkup": ["Checkup", "Remark"],
    "api.consult": ["consult"],
    "solving.consultation": ["Consultation"],
    "chaining.proofs": ["Proof"],
    "api.explore": ["explore"],
    "api.listing": ["rule_sets", "strategies"],
    "api.loading": ["load", "loads"],
    "session.session": ["Session", "play"],
    "results.answers": ["Exploration", "Interrupted", "Plan", "Result", "Verdict"],
    "ruleset": ["RuleSet", "State"],
    "api.solve": ["solve"],
    "results.subgoal": ["Subgoal"],
    "results.trace": ["Trace"],
    "results.trees": ["SolutionTree"],
    "api.verify": ["verify"],
    "errors": ["InputError"],
    "experiments.compare": ["compare"],
    "experiments.sampling": ["sample"],
    "results.samples": ["Sample"],
    "results.comparison": ["Comparison"],
    "search.problem": ["Problem"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)

display.VIEWS.update(views.DISPLAYS)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"prodsys.{home}"), name)
        raise AttributeError(f"module 'prodsys' has no attribute {name!r}")
