"""Posing a rule file to be searched backward, or from both ends."""

from fractions import Fraction
from functools import partial
from itertools import filterfalse
from typing import Any
from weakref import WeakKeyDictionary

from attrs import evolve

from prodsys import spaces
from prodsys.backward import inverse
from prodsys.backward.fallbacks import least_estimate
from prodsys.backward.moves import GOAL
from prodsys.backward.posed import Asked, Backward, Reading
from prodsys.cases.describe import lacking
from prodsys.cases.regions import listed
from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.ir.model import Cells
from prodsys.ir.terms import Const, Read, Where
from prodsys.ir.walk import subterms
from prodsys.results.answers import Plan
from prodsys.results.subgoal import Subgoal
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH, STRATEGIES, Cheapest, Strategy
from prodsys.search.monitor import Monitor
from prodsys.search.options import FIRST, Options
from prodsys.search.space import Function, Opposite, Solution, Space, State
from prodsys.search.strategies import bidirectional
from prodsys.solving import formulation
from prodsys.solving.formulation import Formulation
from prodsys.solving.heuristics import Heuristic
from prodsys.solving.replay import as_number, proven_plan
from prodsys.solving.request import misfit

_MOST_STARTS = 16  # that a heuristic is asked about, for each state
_kept: WeakKeyDictionary[RuleSet, dict[str, Backward | None]] = WeakKeyDictionary()  # what cases give, by purpose


def pose(rules: RuleSet, direction: str, heuristic: Heuristic, options: Options, monitor: Monitor) -> Formulation:
    """`direction` is "backward" or "both"."""
    forward = formulation.forward(rules, heuristic)._replace(direction=direction)
    if (back := _derived(rules, inverse.PLAN if options.wanted == FIRST else inverse.EVERY_PLAN, monitor)) is None:
        return forward
    estimate, notes = _estimate(rules, back, heuristic)
    backward_space, reading = evolve(back.space, heuristic=estimate), back.reading
    posed = forward._replace(state=partial(_shown, rules, reading), notes=(*notes, *_unproved(rules, back)))
    posed = posed._replace(is_on_demand=back.is_on_demand)
    if direction == "both":
        opposite = reading.opposite(backward_space) if reading else Opposite(backward_space)
        return posed._replace(
            space=evolve(forward.space, opposite=opposite),
            plan=lambda solution: _plan(rules, back, solution.states[0], solution.moves),
            notes=(*forward.notes, *posed.notes),
        )

    def plan(solution: Solution) -> Plan:
        last = solution.states[-1]
        start = next(s for s in back.starts if reading.holds(last, s)) if reading else last
        return _plan(rules, back, start, solution.moves[::-1])

    posed = posed._replace(space=backward_space, plan=plan)
    return posed if estimate else posed._replace(heuristic=None, admissible=True)


def check_listing(rules: RuleSet, direction: str, strategy: Strategy | None) -> None:
    """A search backward stops at a start, and so would miss a plan that passes through one start from another.

    No cheapest plan does that, unless a move is free. With gains the search goes on.
    """
    if direction == "both":
        raise InputError(Diagnostic("plans cannot be listed or counted from both ends", None, "search one way"))
    model = rules.model
    lists_cheapest = strategy is None or strategy.cheapest is not Cheapest.NO
    is_safe = model.has_gains or (lists_cheapest and all(rule.cost.low > 0 for rule in model.rules))
    if len(model.starts) > 1 and not is_safe:
        message = "with several starts, backward search lists only the cheapest plans, and only if no move is free"
        raise InputError(Diagnostic(message, None, "search forward"))


def reaching(rules: RuleSet, direction: str, monitor: Monitor) -> Formulation:
    """What `explore` enumerates backward: whole states, from every goal state."""
    if direction == "both":
        raise InputError(Diagnostic("`explore` goes one way at a time", None, "use `forward` or `backward`"))
    if rules.kind != PATH:
        raise InputError(f"`--direction backward` does not apply to {rules.kind}")
    forward, back = formulation.forward(rules), _derived(rules, inverse.EVERY_STATE, monitor)
    return forward._replace(space=back.space, is_on_demand=back.is_on_demand) if back else forward


def from_both_ends(chosen: Strategy, given: dict[str, Any], posed: Formulation) -> Strategy:
    """The bidirectional form of a strategy. Without a heuristic, A* is uniform-cost search."""
    if chosen.own and chosen.both and ("bound" not in given or "bound" in chosen.takes):
        return chosen
    fitting = [each for each in STRATEGIES.values() if each.both]
    if chosen.both is None:
        raise misfit(chosen, "cannot search from both ends", fitting)
    for option in ("weight", "bound"):
        if option in given and not (option == "bound" and option in chosen.takes):
            hint = "leave it out, or search one way" + (", or use `--strategy bfs`" if option == "bound" else "")
            raise InputError(Diagnostic(f"from both ends, `{chosen.name}` does not take `--{option}`", None, hint))
    return evolve(chosen, procedure=bidirectional.ucs if chosen.informed and not posed.heuristic else chosen.both)


def _derived(rules: RuleSet, purpose: str, monitor: Monitor) -> Backward | None:
    """None if a limit has been reached, and then any search stops before it begins."""
    monitor.phase, kept = "deriving inverse rules", _kept.setdefault(rules, {})
    with monitor.stoppable():
        if purpose not in kept:
            kept[purpose] = inverse.from_cases(rules.program, purpose, monitor.check)
        return kept[purpose] or inverse.on_demand(rules.program, purpose, monitor.check)
    return None


def only_reached(space: Space, monitor: Monitor) -> Space:
    """A backward space without the nodes that no start leads to. A gaining cycle among those does not matter."""
    regress, is_start = space.successors.python(), space.is_goal.python()
    is_barred = space.deadend_test()
    later: dict[State, list[State]] = {each: [] for each in space.starts}
    nodes, reached = list(later), set()
    with monitor.stoppable():
        for node in filterfalse(is_barred, nodes):
            monitor.check()
            for _, earlier, _ in regress(node):
                if earlier not in later:
                    nodes.append(earlier)
                later.setdefault(earlier, []).append(node)
        pending = [node for node in nodes if not is_barred(node) and is_start(node)]
        while pending:
            if (node := pending.pop()) not in reached:
                reached.add(node)
                pending += later[node]
    return evolve(space, is_deadend=Function.plain(lambda node: node not in reached))


def _estimate(rules: RuleSet, back: Backward, heuristic: Heuristic) -> tuple[Function[float] | None, tuple[str, ...]]:
    """h(start, state), where that means something, and a note on it."""
    if heuristic.function is None:
        return None, ()
    if back.reading and heuristic.on_subgoals:
        estimate, bits = heuristic.on_subgoals(back.reading.subgoals), back.reading.bits
        return Function.plain(lambda node: estimate.python()(bits(node))) if bits else estimate, ()
    from_start, starts = heuristic.from_start, rules.model.starts
    if heuristic.in_file and _compares_two_states(rules, heuristic.name):
        term = rules.model.heuristics[heuristic.name]

        def from_start(start: Cells) -> Function[float]:
            return spaces.generated(lambda native: rules.program.number(term, "heuristic", native, start=start))

    if from_start is None:
        reason = "it measures the way to the goal alone"
    elif back.reading:
        reason = "subgoals are not whole states"
    elif not 0 < len(starts) <= _MOST_STARTS:
        reason = f"there are more than {_MOST_STARTS} starts"
    elif heuristic.in_file and not all(_is_zero(from_start(start), start) for start in starts):
        reason = "it is not 0 from a start to itself"
    else:
        note = f"Backward, `{heuristic.name}` must be admissible between any two states."
        return least_estimate([from_start(start) for start in starts]), () if heuristic.admissible else (note,)
    return None, (f"Backward, `{heuristic.name}` counts as 0: {reason}.",)


def _compares_two_states(rules: RuleSet, name: str) -> bool:
    reads = [term for term in subterms(rules.model.heuristics[name]) if isinstance(term, Read | Where)]
    return bool(reads) and {each.variable for each in reads} == {each.variable for each in reads if each.in_goal}


def _is_zero(estimate: Function[float], state: Cells) -> bool:
    try:
        return estimate.python()(state) == 0
    except Mistake:
        return False


def _unproved(rules: RuleSet, back: Backward) -> tuple[str, ...]:
    return tuple(
        f"The `invariant` at {each.span!r} could not be proved, so it is not relied on; `prodsys check` tests it."
        for each in rules.model.invariants
        if each not in back.invariants
    )


def _shown(rules: RuleSet, reading: Reading | None, state: State) -> Any:
    if reading is None or type(state) is tuple:
        return rules.state(state)
    sets = reading.sets(state)
    residuals = [_residual(rules, each) for each in reading.residuals(state)]
    if not residuals and all(len(listed(codes)) == 1 for codes in sets):
        return rules.state(tuple(listed(codes)[0] for codes in sets))
    condition = rules._condition(sets)
    conjuncts = residuals if residuals and condition == "true" else [condition, *residuals]
    return Subgoal(" and ".join(conjuncts), lacking(sets, reading.attainable, rules.model.variables))


def _residual(rules: RuleSet, asked: Asked) -> str:
    text, (*first, move) = "the goal holds", asked.moves
    if move != GOAL:
        model, condition = rules.model, rules._condition(asked.gives)
        text = f"{rules.file.move_name(move)} {'applies' if condition == 'true' else f'gives {condition}'}"
        if not isinstance(model.instance(move)[0].cost, Const):
            amount = as_number(Fraction(asked.cost) / model.scale)
            text += f" for a gain of {-amount}" if model.has_gains else f" at a cost of {amount}"
    return f"({text} after {', '.join(map(rules.file.move_name, first))})" if first else f"({text})"


def _plan(rules: RuleSet, back: Backward, start: Cells, moves: tuple[int, ...]) -> Plan:
    """A chain of distinct subgoals may still pass through one state twice, or meet the goal early. That is cut out."""
    state, path = start, {start: -1}  # each state, and the move that led to it
    for move in moves:
        if not rules.model.has_gains and _is_goal(rules, state):
            break
        path.setdefault(state := back.step(state, move) or state, move)
        while next(reversed(path)) != state:
            path.popitem()
    return proven_plan(rules, start, list(path.values())[1:])


def _is_goal(rules: RuleSet, state: Cells) -> bool:
    try:
        return bool(rules.space.is_goal.python()(state))
    except Mistake:
        return False
