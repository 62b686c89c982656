"""Posing a rule file to be searched backward, or from both ends."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from attrs import evolve

from prodsys import spaces
from prodsys.backward import inverse
from prodsys.backward.inverse import Backward
from prodsys.backward.regress import converter
from prodsys.cases.case import TooManyCases, contains, is_single
from prodsys.cases.describe import lacking
from prodsys.cases.interpreter import apply
from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.ir.model import Cells
from prodsys.ir.terms import Read, Where
from prodsys.ir.walk import subterms
from prodsys.results.answers import Plan
from prodsys.results.subgoal import Subgoal
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH, STRATEGIES, Strategy
from prodsys.search.monitor import Monitor
from prodsys.search.options import FIRST, Options
from prodsys.search.space import Function, Opposite, Solution, State
from prodsys.search.strategies import bidirectional
from prodsys.solving import formulation
from prodsys.solving.formulation import Formulation
from prodsys.solving.heuristics import Heuristic
from prodsys.solving.replay import proven_plan
from prodsys.solving.request import misfit

_MOST_STARTS = 16  # that a heuristic is asked about, for each state
_kept: WeakKeyDictionary[RuleSet, dict[Callable[..., Backward], Backward | Diagnostic]] = WeakKeyDictionary()


def pose(rules: RuleSet, direction: str, heuristic: Heuristic, options: Options, monitor: Monitor) -> Formulation:
    """`direction` is "backward" or "both"."""
    derive: Callable[..., Backward] = inverse.backward
    if options.wanted != FIRST:
        if direction == "both" or len(rules.model.starts) > 1:
            where = "from both ends" if direction == "both" else "backward from a file with several starts"
            raise InputError(Diagnostic(f"plans cannot be listed or counted {where}", None, "search forward"))
        derive = inverse.for_listing
    forward = formulation.forward(rules, heuristic)._replace(direction=direction)
    if (back := _derived(derive, rules, monitor)) is None:
        return forward
    estimate, notes = _estimate(rules, back, heuristic)
    backward_space = evolve(back.space, heuristic=estimate)
    posed = forward._replace(state=lambda state: _shown(rules, back, state), notes=(*notes, *_unproved(rules, back)))
    if direction == "both":
        opposite = Opposite(backward_space, converter(back.subgoals, rules.program.layout) if back.subgoals else None)
        return posed._replace(
            space=evolve(forward.space, opposite=opposite),
            plan=lambda solution: _plan(rules, back, solution.states[0], solution.moves),
            notes=(*forward.notes, *posed.notes),
        )

    def plan(solution: Solution) -> Plan:
        last = solution.states[-1]
        start = next(s for s in back.starts if back.subgoals.holds(last, s)) if back.subgoals else last
        return _plan(rules, back, start, solution.moves[::-1])

    posed = posed._replace(space=backward_space, plan=plan)
    return posed if estimate else posed._replace(heuristic=None, admissible=True)


def reaching(rules: RuleSet, direction: str, monitor: Monitor) -> Formulation:
    """What `explore` enumerates backward: whole states, from every goal state."""
    if direction == "both":
        raise InputError(Diagnostic("`explore` goes one way at a time", None, "use `forward` or `backward`"))
    if rules.kind != PATH:
        raise InputError(f"`--direction backward` does not apply to {rules.kind}")
    forward, back = formulation.forward(rules), _derived(inverse.by_states, rules, monitor)
    return forward._replace(space=back.space) if back else forward


def from_both_ends(chosen: Strategy, given: dict[str, Any], posed: Formulation) -> Strategy:
    """The bidirectional form of a strategy. Without a heuristic, A* is uniform-cost search."""
    fitting = [each for each in STRATEGIES.values() if each.both]
    if chosen.both is None:
        raise misfit(chosen, "cannot search from both ends", fitting)
    for option in ("weight", "bound"):
        if option in given and not (option == "bound" and option in chosen.takes):
            hint = "leave it out, or search one way" + (", or use `--strategy bfs`" if option == "bound" else "")
            raise InputError(Diagnostic(f"from both ends, `{chosen.name}` does not take `--{option}`", None, hint))
    return evolve(chosen, procedure=bidirectional.ucs if chosen.informed and not posed.heuristic else chosen.both)


def _derived(derive: Callable[..., Backward], rules: RuleSet, monitor: Monitor) -> Backward | None:
    """None if a limit has been reached, and then any search stops before it begins."""
    monitor.phase, kept = "deriving inverse rules", _kept.setdefault(rules, {})
    if derive not in kept:
        try:
            with monitor.stoppable():
                kept[derive] = derive(rules.program, monitor.check)
        except TooManyCases as refusal:
            kept[derive] = refusal.diagnostics[0]._replace(hint="forward search has no such limit")
    if isinstance(back := kept.get(derive), Diagnostic):
        raise InputError(back)
    return back


def _estimate(rules: RuleSet, back: Backward, heuristic: Heuristic) -> tuple[Function[float] | None, tuple[str, ...]]:
    """h(start, state), where that means something, and a note on it."""
    if heuristic.function is None:
        return None, ()
    from_start, starts = heuristic.from_start, rules.model.starts
    if heuristic.in_file and _compares_two_states(rules, heuristic.name):
        term = rules.model.heuristics[heuristic.name]

        def from_start(start: Cells) -> Function[float]:
            return spaces.generated(lambda native: rules.program.number(term, "heuristic", native, start=start))

    if from_start is None:
        reason = "it measures the way to the goal alone"
    elif back.subgoals:
        reason = "subgoals are not whole states"
    elif not 0 < len(starts) <= _MOST_STARTS:
        reason = f"there are more than {_MOST_STARTS} starts"
    elif heuristic.in_file and not all(_is_zero(from_start(start), start) for start in starts):
        reason = "it is not 0 from a start to itself"
    else:
        from prodsys.backward.fallbacks import least_estimate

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


def _shown(rules: RuleSet, back: Backward, state: State) -> Any:
    if back.subgoals is None or isinstance(state, tuple):
        return rules.state(state)
    sets = back.subgoals.sets(state)
    if all(map(is_single, sets)):
        return rules.state(tuple(codes.bit_length() - 1 for codes in sets))
    return Subgoal(rules._condition(sets), lacking(sets, back.attainable, rules.model.variables))


def _plan(rules: RuleSet, back: Backward, start: Cells, moves: tuple[int, ...]) -> Plan:
    """A chain of distinct subgoals may still pass through one state twice, or meet the goal early. That is cut out."""
    by_move = defaultdict(list)
    for each in back.cases:
        by_move[each.move].append(each)
    state, path = start, {start: -1}  # each state, and the move that led to it
    for move in moves:
        case = next((each for each in by_move[move] if contains(each.box, state)), None)
        if case is None or any(contains(box, state) for box in back.goal):
            break
        path.setdefault(state := apply(case, state), move)
        while next(reversed(path)) != state:
            path.popitem()
    return proven_plan(rules, start, list(path.values())[1:])
