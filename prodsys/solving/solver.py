"""One call of `solve`: posing the problem, choosing what was left open, and searching until there is an answer."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from attrs import define, evolve, field

from prodsys.errors import InputError
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH, STRATEGIES, Strategy
from prodsys.search.faults import blaming
from prodsys.search.monitor import Monitor
from prodsys.search.options import AT_RANDOM, BY_ORDER, BY_SPECIFICITY, FIRST, UNBOUNDED, Options
from prodsys.search.outcomes import LOOP
from prodsys.search.problem import Problem
from prodsys.search.run import search
from prodsys.solving import formulation, heuristics, kinds, request, unfolding
from prodsys.solving.conclusion import conclude, is_unfinished
from prodsys.solving.formulation import Formulation, UnusableSymmetry

if TYPE_CHECKING:
    from prodsys.pddl.task import Task
    from prodsys.results.trace import Trace

BLIND_EXPANSIONS = 1 << 19  # after these, a file without a heuristic gets `auto`
BLIND_REGRESSIONS = 256  # the same where subgoals are regressed on demand, which takes far longer for each
_ROUNDINGS_IN_A_TIE = 1024  # two equally cheap plans may differ by the rounding of each of their moves


class Tracing(NamedTuple):
    limit: int | None  # of its steps
    only_drawn: bool  # it is for a picture, and will not be printed


@define
class Solver:
    """The checked arguments of `solve`, and the searches that answer them."""

    subject: RuleSet | Problem[Any]
    strategy: Strategy | None  # None leaves the choice until the problem is posed
    heuristic: heuristics.Given | None
    given: dict[str, Any]  # the options that were not left out
    options: Options
    direction: str
    symmetry: bool
    engine: str
    tree: bool
    tracing: Tracing | None
    monitor: Monitor
    _trace: "Trace | None" = field(default=None, init=False)  # only the first search is recorded

    @property
    def rules(self) -> RuleSet | None:
        return self.subject if isinstance(self.subject, RuleSet) else None

    def __attrs_post_init__(self) -> None:
        if self.tree:
            self.strategy = unfolding.tree_strategy(
                self.strategy, self.rules, self.options, self.direction, self.engine
            )
        self.options = self.options._replace(scale=self.rules.model.scale if self.rules else 1)
        if self.rules and self.rules.model.rounding and self.options.wanted != FIRST:
            tolerance = _ROUNDINGS_IN_A_TIE * self.rules.model.rounding * self.options.scale
            self.options = self.options._replace(tolerance=tolerance)
        if (named := self.strategy) and named.both is named.procedure:  # a user's strategy that takes `meeting`
            if self.direction == "backward":
                raise InputError(f"`{named.name}` searches from both ends, so `--direction backward` does not apply")
            self.direction = "both"
        self.strategy = kinds.fitting_strategy(self.strategy, self.rules, self.given, self.options, self.direction)
        if self.strategy and self.rules and self.rules.model.has_gains:
            from prodsys.solving.gains import check_strategy

            check_strategy(self.strategy)
        if self.strategy and not self.strategy.uses_heuristic(self.options):
            if self.heuristic not in (None, "zero"):
                informed = [each for each in STRATEGIES.values() if each.informed and PATH in each.solves]
                raise request.misfit(self.strategy, "uses no heuristic here", informed)
            self.heuristic = "zero"
        elif not self.strategy and self.heuristic is None and self.direction == "both" and "bound" in self.given:
            self.heuristic = "zero"  # from both ends, only breadth-first search keeps to a bound

    def solve(self) -> Result:
        """Usually there is one search. With `auto`, or after a blind search that proves slow, there may be more."""
        if not isinstance(rules := self.subject, RuleSet):
            return self._search(self._pose_written(rules))
        is_cycle = self.strategy is STRATEGIES["recognize-act"] and self.direction == "forward"
        if is_cycle and rules._suits_matcher():
            return self._chain(rules)
        self._check_resolution()
        rules.file.require_small_state()
        if self.strategy and self.strategy.solves != (PATH,):
            posed = kinds.pose(rules, self.heuristic, self.options, self.engine, self.monitor)
            return _with_advice(self._search(posed), rules)
        searched = rules._for_goal(self._is_watched(rules)) if self.options.wanted == FIRST else rules
        result = None
        if self._may_choose_heuristic(rules):
            from prodsys.solving.heuristics.portfolio import Portfolio

            result = Portfolio(cast("Task", searched), self._pose, self._search, self.monitor).solve()
        elif self.heuristic != "auto" or "auto" in rules.heuristics:
            posed = self._pose(searched, heuristics.resolve(searched, self.heuristic, self.monitor))
            is_slow = self.direction == "backward" and posed.is_on_demand
            blind = BLIND_REGRESSIONS if is_slow else BLIND_EXPANSIONS
            result = self._search(posed, blind if self._may_derive_heuristic(rules) else UNBOUNDED)
        if result is None or is_unfinished(result):
            from prodsys.solving.heuristics.auto import in_rounds

            pose = partial(self._pose, searched)
            result = in_rounds(searched, pose, self._search, self.direction, self.monitor, result)
        if result.status == "unsolvable" and self._may_hide_mistakes(rules, result):
            from prodsys.solving.mistakes import rule_out_mistakes

            if not rule_out_mistakes(rules, self.monitor, self.engine):
                note = "There is no plan, unless a start leads to a run-time mistake. That was not yet ruled out."
                result = evolve(result, status="incomplete", reason=self.monitor.reason, notes=(*result.notes, note))
        return _with_advice(result, rules)

    def _check_resolution(self) -> None:
        """Refraction and recency need the ages of facts, which only the matcher keeps."""
        if self.options.resolve not in (BY_ORDER, BY_SPECIFICITY, AT_RANDOM):
            raise InputError("this conflict resolution is for `recognize-act`, forward, on a rule file")

    def _chain(self, rules: RuleSet) -> Result:
        from prodsys.solving.chaining import fire_rules

        request.check_fit(STRATEGIES["recognize-act"], self.given, self.options, uniform_costs=False)
        result, run = fire_rules(rules, self.options, self.monitor, self.engine)
        if self.tracing:
            from prodsys.solving.cycle_trace import trace_of

            result = evolve(result, trace=trace_of(rules, run, self.options, self.tracing.limit, self.monitor))
        return result

    def _search(self, posed: Formulation, expansions: int = UNBOUNDED, use_symmetry: bool = True) -> Result:
        """Run a strategy once, for at most so many expansions."""
        strategy, trace, engine = self._strategy_for(posed), self._trace, posed.engine(self.engine)
        try:
            reduced = self._as_searched(posed, strategy) if use_symmetry else posed
            run_on = partial(search, strategy, reduced.space, self.options, self.monitor, expansions=expansions)
            with reduced.explaining(), blaming(strategy):
                if self.tracing and trace is None:
                    from prodsys.solving.tracing import traced

                    found, trace = traced(run_on, reduced, strategy, self.monitor, engine, *self.tracing)
                    trace.rules = self.rules
                else:
                    found = run_on(engine=engine)
                if self.rules and reduced.space.has_gains and found.run.outcome == LOOP and found.trail:
                    from prodsys.solving.gains import gaining_cycle

                    if reduced.space is not posed.space:  # the cycle is one of classes, and real states must be shown
                        return self._search(posed, expansions, use_symmetry=False)
                    if error := gaining_cycle(self.rules, posed, found.trail):
                        if posed.direction == "backward" and not posed.is_all_reached:
                            from prodsys.solving.directions import only_reached

                            space = only_reached(posed.space, self.monitor)
                            return self._search(posed._replace(space=space, is_all_reached=True), expansions)
                        raise error
                result = conclude(found, reduced, strategy, self.monitor)
        except UnusableSymmetry as why:
            return self._search(why.noted_on(posed), expansions, use_symmetry=False)
        self._trace = trace
        return evolve(result, trace=trace, direction=self.direction)

    def _pose_written(self, problem: Problem[Any]) -> Formulation:
        if self.options.resolve == BY_SPECIFICITY:
            raise InputError("resolution by specificity needs a rule file")
        if self.direction != "forward":
            raise InputError("only a rule file can be searched backward: its inverse rules are derived")
        self._check_resolution()
        return formulation.of_problem(problem, self.heuristic)

    def _pose(self, rules: RuleSet, heuristic: heuristics.Heuristic) -> Formulation:
        if self.options.resolve == BY_SPECIFICITY:
            rules = rules._by_specificity()
        if self.direction == "forward":
            return formulation.forward(rules, heuristic)
        from prodsys.solving import directions

        if self.direction == "both" and rules.model.has_gains and self.strategy in (None, STRATEGIES["astar"]):
            posed = formulation.forward(rules, heuristic)
            note = "With gains no meeting proves a plan the best, so only the forward side was searched."
            return posed._replace(notes=(*posed.notes, note))
        if self.options.wanted != FIRST:
            directions.check_listing(rules, self.direction, self.strategy)
        posed = directions.pose(rules, self.direction, heuristic, self.options, self.monitor)
        return posed._replace(notes=posed.notes_on(self.engine))

    def _strategy_for(self, posed: Formulation) -> Strategy:
        given, options = self.given, self.options
        is_informed = posed.heuristic is not None
        if posed.space.has_gains:
            from prodsys.solving.gains import strategy_for

            assert self.rules is not None
            chosen = strategy_for(self.rules, self.strategy, given, options, posed)
        else:
            chosen = self.strategy or request.default_strategy(given, options, is_informed, posed.uniform_costs)
        request.check_fit(chosen, given, options, posed.uniform_costs)
        if not posed.space.opposite:
            return chosen
        from prodsys.solving.directions import from_both_ends

        return from_both_ends(chosen, given, posed)

    def _as_searched(self, posed: Formulation, strategy: Strategy) -> Formulation:
        """With a node for each path under `--tree`, or else with one for each class of symmetric states."""
        if self.tree:
            return unfolding.unfolded(posed)
        merges_states = strategy.family in ("graph search", "games") and self.options.wanted == FIRST
        if self.rules and self.symmetry and merges_states and self.direction == "forward":
            return kinds.up_to_symmetry(self.rules, posed, self.heuristic, self.monitor)
        return posed

    def _may_hide_mistakes(self, rules: RuleSet, result: Result) -> bool:
        """Whether a proof that there is no plan may have left states unseen that a start leads to."""
        return self.direction != "forward" or result.heuristic not in (None, *rules.heuristics)

    def _may_choose_heuristic(self, rules: RuleSet) -> bool:
        """Whether this is a plain A* for one plan, of a file that leaves the heuristic to us, as PDDL does."""
        is_astar = self.strategy in (None, STRATEGIES["astar"]) and not self.given and self.direction == "forward"
        is_plain = is_astar and self.options.wanted == FIRST and not self.tracing
        return is_plain and self.heuristic is None and rules.file.default_heuristic is not None

    def _may_derive_heuristic(self, rules: RuleSet) -> bool:
        if self.heuristic is not None or "bound" in self.given or (self.strategy and self.strategy.own):
            return False
        return not rules.heuristics and heuristics.default_name(rules) == "zero"

    def _is_watched(self, rules: RuleSet) -> bool:
        """Whether states are shown as they are searched, or read by the user's code."""
        own_heuristic = self.heuristic is not None and self.heuristic not in heuristics.names(rules)
        may_leave_trail = self.strategy is not None and (self.strategy.own or self.strategy.complete != "yes")
        return self.tracing is not None or own_heuristic or may_leave_trail


def _with_advice(result: Result, rules: RuleSet) -> Result:
    advise = cache(partial(_advice, rules)) if result.status == "unsolvable" else tuple
    if result.optimal in ("yes", "if-admissible") and (rounding := rules.model.rounding):
        result = evolve(result, rounding=rounding * (_ROUNDINGS_IN_A_TIE if result.counted else 1))
    return evolve(result, notation=rules.notation, has_unit_costs=rules.file.has_unit_costs, advise=advise)


def _advice(rules: RuleSet) -> tuple[str, ...]:
    from prodsys.analysis.advice import advice

    return advice(rules)
