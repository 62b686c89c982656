"""Making sure that no run-time mistake hides behind `unsolvable`.

Inverse and relaxed rules treat a mistake as a move that does not apply, so their proof that there is no plan says
nothing of mistakes. The states that make one are then sought as further goals, from each end in turn and with ever more
work, until one is reached or either end is exhausted.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from math import inf
from typing import TYPE_CHECKING

from prodsys.ir.budget import Budget, OverBudget
from prodsys.ir.effects import terms_of, walk
from prodsys.ir.model import Assign, Cells, Model
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import Options
from prodsys.search.run import run
from prodsys.search.strategies.uninformed import enumerate_states
from prodsys.solving import formulation

if TYPE_CHECKING:
    from prodsys.backward.regression import Regression, Wanted

_FIRST_EXPANSIONS, _FIRST_STEPS = 1000, 2000  # forward and backward
_GROWTH = 8


def rule_out_mistakes(rules: RuleSet, monitor: Monitor, engine: str) -> bool:
    """Raises the error for a mistake that a start leads to. False if a limit came before the answer."""
    if rules.file.is_ground or not _may_make_a_mistake(rules.model):
        return True
    budget, regression = Budget(inf, monitor.check), None
    for turn in count():
        expansions = _FIRST_EXPANSIONS * _GROWTH**turn
        with formulation.forward(rules).explaining():
            if run(enumerate_states, rules.space, Options(), monitor, engine if turn else "python", expansions).outcome:
                return True
        from prodsys.backward.regression import Regression

        monitor.phase, budget.left = "looking for mistakes", _FIRST_STEPS * _GROWTH**turn
        with monitor.stoppable(), suppress(OverBudget):
            regression = regression or Regression(rules.model, budget.spend)
            if (state := _seek_backward(regression, budget)) is None:
                return True
            raise rules.file.explain_mistake(state)
        if monitor.reason:
            break
    return False


def _may_make_a_mistake(model: Model) -> bool:
    """Besides a term that fails, two assignments may clash, and automatic rules may never come to rest."""
    terms = [each.term for each in (*model.goal, *model.deadends)]
    for rule in model.rules:
        terms += [*terms_of((*rule.steps, *rule.effects)), rule.cost, rule.rank]
        if any(isinstance(each, Assign) and not each.is_alone for each, _ in walk(rule.effects)):
            return True
    return bool(model.automatic) or any(term.may_fail for term in terms)


def _seek_backward(regression: "Regression", budget: Budget) -> Cells | None:
    """Breadth first from the subgoals of all mistakes. Gives a state that makes one, if a start leads to any."""
    onward: dict[Wanted, tuple[int, Wanted] | None] = dict.fromkeys(regression.mistakes())
    queue = list(onward)
    for wanted in queue:
        if (start := regression.start_of(wanted)) is not None:
            return _after(regression, start, _moves_from(wanted, onward))
        arcs = regression.regress(wanted)
        budget.spend(1 + len(arcs))
        for move, earlier, _ in arcs:
            if earlier not in onward:
                onward[earlier] = move, wanted
                queue.append(earlier)
    return None


def _moves_from(wanted: "Wanted", onward: "dict[Wanted, tuple[int, Wanted] | None]") -> Iterable[int]:
    while step := onward[wanted]:
        move, wanted = step
        yield move


def _after(regression: "Regression", state: Cells, moves: Iterable[int]) -> Cells:
    for move in moves:
        state = regression.moves.step(state, move) or state
    return state
