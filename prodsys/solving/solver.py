"""One call of `solve`: posing the problem, choosing what was left open, and searching until there is an answer."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import define, evolve, field

from prodsys.errors import InputError
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH, STRATEGIES, Strategy
from prodsys.search.context import Context
from prodsys.search.faults import blaming
from prodsys.search.monitor import Monitor
from prodsys.search.options import BY_SPECIFICITY, FIRST, UNBOUNDED, Options
from prodsys.search.problem import Problem
from prodsys.search.run import Findings, MakeContext, run, search
from prodsys.search.strategies.uninformed import enumerate_states
from prodsys.solving import families, formulation, heuristics, request
from prodsys.solving.conclusion import conclude, is_unfinished
from prodsys.solving.formulation import Formulation

if TYPE_CHECKING:
    from prodsys.results.trace import Trace

BLIND_EXPANSIONS = 1 << 19  # after these, a file without a heuristic gets `auto`
_PROBED = 500  # states near the start in which a mistake is never passed over


class Tracing(NamedTuple):
    limit: int | None
    only_drawn: bool


@define
class Solver:
    rules: RuleSet | None
    named: Strategy | None
    heuristic: heuristics.Given | None
    given: dict[str, Any]  # the options that were not left out
    options: Options
    direction: str
    symmetry: bool
    engine: str
    tracing: Tracing | None
    monitor: Monitor
    _trace: "Trace | None" = field(default=None, init=False)  # of the first round

    def __attrs_post_init__(self) -> None:
        self.named = families.fitting_strategy(self.named, self.rules, self.given, self.options, self.direction)
        if self.named and not self.named.uses_heuristic(self.options):
            if self.heuristic not in (None, "zero"):
                informed = [each for each in STRATEGIES.values() if each.informed and PATH in each.solves]
                raise request.misfit(self.named, "uses no heuristic here", informed)
            self.heuristic = "zero"
        elif not self.named and self.heuristic is None and self.direction == "both" and "bound" in self.given:
            self.heuristic = "zero"  # from both ends, only breadth-first search keeps to a bound

    def solve_problem(self, problem: Problem[Any]) -> Result:
        if self.direction != "forward":
            raise InputError("only a rule file can be searched backward: its inverse rules are derived")
        return self._round(formulation.of_problem(problem, self.heuristic))

    def solve_rules(self) -> Result:
        rules = self.rules
        assert rules is not None
        if self.named and self.named.solves != (PATH,):
            result = self._round(families.pose(rules, self.heuristic, self.options, self.engine, self.monitor))
        else:
            result = self._find_path(
                rules._for_goal(self._is_watched(rules)) if self.options.wanted == FIRST else rules
            )
            if result.status == "unsolvable" and rules.notation == "rules":
                self._probe(rules, result)
        advise = cache(partial(_advice, rules)) if result.status == "unsolvable" else tuple
        return evolve(result, notation=rules.notation, advise=advise)

    def _find_path(self, rules: RuleSet) -> Result:
        """With the heuristic that was asked for. `auto` takes rounds, and follows a blind search that proves slow."""
        first = None
        if self.heuristic != "auto" or "auto" in rules.heuristics:
            posed = self._pose(rules, heuristics.resolve(rules, self.heuristic, self.monitor))
            first = self._round(posed, BLIND_EXPANSIONS if self._may_derive(rules) else UNBOUNDED)
            if not is_unfinished(first):
                return first
        from prodsys.solving.heuristics.auto import in_rounds

        return in_rounds(rules, partial(self._pose, rules), self._round, self.direction, self.monitor, first)

    def _probe(self, rules: RuleSet, result: Result) -> None:
        """Inverse and relaxed rules take a mistake for a move that is impossible, which may be all their proof."""
        if self.direction != "forward" or result.heuristic:
            with formulation.forward(rules).explaining():
                run(enumerate_states, rules.space, Options(), self.monitor, "python", _PROBED)

    def _may_derive(self, rules: RuleSet) -> bool:
        is_left_open = self.heuristic is None and "bound" not in self.given and not (self.named and self.named.own)
        return is_left_open and not rules.heuristics and heuristics.default_name(rules) == "zero"

    def _is_watched(self, rules: RuleSet) -> bool:
        """Whether states are shown as they are searched, or read by the user's code."""
        own_heuristic = self.heuristic is not None and self.heuristic not in heuristics.names(rules)
        may_leave_trail = self.named is not None and (self.named.own or self.named.complete != "yes")
        return self.tracing is not None or own_heuristic or may_leave_trail

    def _pose(self, rules: RuleSet, heuristic: heuristics.Heuristic) -> Formulation:
        if self.options.resolve == BY_SPECIFICITY:
            from prodsys.compiler.specificity import by_specificity

            if rules.notation == "pddl":
                raise InputError("resolution by specificity needs a rule file, not PDDL")
            rules = RuleSet(rules.file, by_specificity(rules.model))
        if self.direction == "forward":
            return formulation.forward(rules, heuristic)
        from prodsys.solving import directions

        return directions.pose(rules, self.direction, heuristic, self.options, self.monitor)

    def _round(self, posed: Formulation, expansions: int = UNBOUNDED) -> Result:
        strategy = self._strategy_for(posed)
        merges = strategy.family in ("graph search", "games") and self.options.wanted == FIRST
        symmetric = self.rules if self.symmetry and merges and self.direction == "forward" else None
        attempt = partial(self._search, strategy, expansions)
        result = families.up_to_symmetry(attempt, symmetric, posed, self.heuristic, self.monitor)
        self._trace = result.trace
        return result

    def _strategy_for(self, posed: Formulation) -> Strategy:
        given, options, is_informed = self.given, self.options, posed.heuristic is not None
        chosen = self.named or request.default_strategy(given, options, is_informed, posed.uniform_costs)
        request.check_fit(chosen, given, options, posed.uniform_costs)
        if not posed.space.opposite:
            return chosen
        from prodsys.solving.directions import from_both_ends

        return from_both_ends(chosen, given, posed)

    def _search(self, strategy: Strategy, expansions: int, posed: Formulation) -> Result:
        def on(engine: str, make_context: MakeContext = Context) -> Findings:
            return search(strategy, posed.space, self.options, self.monitor, engine, expansions, make_context)

        trace = self._trace
        with posed.explaining(), blaming(strategy):
            if self.tracing and trace is None:
                from prodsys.solving.tracing import traced

                found, trace = traced(on, posed, strategy, self.monitor, self.engine, *self.tracing)
                trace.rules = self.rules
            else:
                found = on(self.engine)
            return evolve(conclude(found, posed, strategy, self.monitor), trace=trace, direction=self.direction)


def _advice(rules: RuleSet) -> tuple[str, ...]:
    from prodsys.analysis.advice import advice

    return advice(rules.file, rules.program, rules.space)
