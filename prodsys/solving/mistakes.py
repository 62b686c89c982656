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
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import Options
from prodsys.search.run import run
from prodsys.search.solutions import Links, path_by
from prodsys.search.strategies.uninformed import enumerate_states
from prodsys.solving import formulation

if TYPE_CHECKING:
    from prodsys.backward.regression import Regression

_FIRST_EXPANSIONS, _FIRST_STEPS = 1000, 2000  # forward and backward
_GROWTH = 8


def rule_out_mistakes(rules: RuleSet, monitor: Monitor, engine: str) -> bool:
    """True if no start leads to a mistake, and False if a limit came first. A mistake is raised as an error."""
    if not rules._may_make_a_mistake():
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


def _seek_backward(regression: "Regression", budget: Budget) -> Cells | None:
    """Breadth first from the subgoals of all mistakes. Gives a state that makes one, if a start leads to any."""
    onward: Links = dict.fromkeys(regression.mistakes())
    queue = list(onward)
    for wanted in queue:
        if (start := regression.start_of(wanted)) is not None:
            return _after(regression, start, reversed(path_by(onward, wanted).moves))
        arcs = regression.regress(wanted)
        budget.spend(1 + len(arcs))
        for move, earlier, _ in arcs:
            if earlier not in onward:
                onward[earlier] = wanted, move
                queue.append(earlier)
    return None


def _after(regression: "Regression", state: Cells, moves: Iterable[int]) -> Cells:
    for move in moves:
        state = regression.moves.step(state, move) or state
    return state
