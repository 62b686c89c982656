"""Random tasks, against the standard's meaning."""

from unittest.mock import patch

from hypothesis import given, settings, strategies

import prodsys
from prodsys.backward import inverse
from prodsys.cases import ground
from tests.pddl.generate import Task, holds, text


def compare_with_reference(random):
    task = Task(random)
    domain, problem = task.texts()
    rules, distances = prodsys.loads(domain, problem=problem), task.distances()
    goals = [state for state in distances if holds(task.goal, task.closure(state), {})]
    cheapest = min(map(distances.get, goals), default=None)
    for engine in ("python", "native"):
        explored = prodsys.explore(rules, engine=engine)
        arcs = [(state, task.after(state, each)) for state in distances for each in task.instances()]
        moves = sum(made is not None and made[0] != state for state, made in arcs)
        assert (explored.states, explored.goals, explored.generated) == (len(distances), len(goals), moves)
        assert prodsys.solve(rules, engine=engine).cost == cheapest
    for options in ({"heuristic": "hmax"}, {"heuristic": "blind"}, {"direction": "backward"}, {"trace": True}):
        assert prodsys.solve(rules, engine="python", **options).cost == cheapest
    assert (prodsys.solve(rules, strategy="greedy", heuristic="ff", engine="python").plan is None) == (not goals)
    with patch.object(ground, "_DEEPEST", 0), patch.object(inverse, "from_cases", return_value=None):
        unwritten = prodsys.loads(domain, problem=problem)  # no derived predicate is written out
        assert prodsys.solve(unwritten, direction="backward", heuristic="zero").cost == cheapest

    state, plan = task.start, []
    for instance in random.choices(list(task.instances()), k=12):
        made, verdict = task.after(state, instance), prodsys.verify(rules, [*plan, text(instance)])
        if made is None:
            assert verdict.step == len(plan) + 1
            assert "precondition" in verdict.diagnostic.message
        else:
            state, plan = made[0], [*plan, text(instance)]
            assert (verdict.step, verdict.status == "ok") == (None, holds(task.goal, task.closure(state), {}))
            for name in task.axioms:
                true = {atom[1] for atom in task.closure(state) if atom[0] == name}
                assert verdict.replayed.states[-1][name] == true


@settings(max_examples=30)
@given(strategies.randoms(use_true_random=True))
def test_random_tasks(random):
    compare_with_reference(random)
