"""Whole answers on random rule files, against a brute force on the syntax interpreter, which lowers nothing.

`PRODSYS_THOROUGH=1` tries many more files.
"""

import os
from collections import defaultdict
from math import inf, isclose, prod
from random import Random

import pytest

import prodsys
from prodsys.errors import Diagnostic
from prodsys.language.cells import notation
from prodsys.language.text import make_source
from tests.compiler.tiers import random_state
from tests.generate import Switches, declarations, rule_file
from tests.generate.author import FORMS, Author
from tests.reference import Reference

FILES = 1000 if os.environ.get("PRODSYS_THOROUGH") else 40
MOST_PLANS = 2000  # that the brute force lists


class BruteForce:
    def __init__(self, rules):
        self.file, self.starts = rules.file, rules.model.starts
        moves = range(sum(prod(each.codes for each in rule.parameters) for rule in rules.model.rules))
        self.arcs, self.states = {}, list(self.starts)  # the nearest first; dead ends have no entry in `arcs`
        for state in self.states:
            if not self.file.deadend(state):
                made = (self.file.apply(state, move) for move in moves)
                self.arcs[state] = [(each.states[0], each.cost) for each in made if not isinstance(each, Diagnostic)]
                self.states += [child for child in dict(self.arcs[state]) if child not in self.states]

    def solve(self, goals):
        """The least cost, and the number of loop-free plans of that cost, or None if they are too many."""
        left = defaultdict(lambda: inf, dict.fromkeys(goals, 0))
        before = None
        while before != (before := dict(left)):
            for state, arcs in self.arcs.items():
                left[state] = min([left[state], *(cost + left[child] for child, cost in arcs)])
        best = min(left[start] for start in self.starts)
        paths = [(start,) for start in self.starts if best < inf and isclose(left[start], best)]
        for path in paths:
            if len(paths) > MOST_PLANS:
                return best, None
            for child, cost in () if path[-1] in goals else self.arcs[path[-1]]:
                if child not in path and isclose(cost + left[child], left[path[-1]]):
                    paths.append((*path, child))
        return best, sum(path[-1] in goals for path in paths)


def check_heuristics(rules, text, overrides, states):
    """Forward they measure from a state to the goal, and backward from a start to the state."""
    reference, start = Reference(make_source("<rules>", text), None, overrides), rules.model.starts[0]
    for name, term in rules.model.heuristics.items():
        forward, backward = (rules.program.number(term, start=each).python() for each in (None, start))
        for state in states:
            expected = reference.heuristic(name, state, rules.model.goal_codes), reference.heuristic(name, start, state)
            found = forward(state) / rules.model.scale, backward(state) / rules.model.scale
            assert found == pytest.approx(expected), (name, state)


def ways(text):
    """The options of searches that must find a cheapest plan."""
    yield {"strategy": "ucs"}
    if "state big" not in text:  # a case for each of a million values is past the limit on cases
        yield {"strategy": "astar", "heuristic": "auto"}
        yield from ({"strategy": "ucs", "direction": direction} for direction in ("backward", "both"))


def check_answers(seed, engine="python"):
    random = Random(seed)
    switches = {name: random.random() < 0.4 for name in ("roots", "large", "lossy", "partial_goals", "lists")}
    text = rule_file(random, **switches, wide=False, goal_reads=True, most_states=60, rule_factor=2)
    print(text)
    rules, overrides = prodsys.loads(text), []
    brute = BruteForce(rules)
    if brute.arcs and random.random() < 0.75:  # left to chance, most goals hold at the start or nowhere
        far = list(brute.arcs)[-1]
        cells = [f"{each.name} == {notation(each, far)}" for each in rules.model.declared]
        rules = prodsys.loads(text, set=(overrides := [f"goal {' and '.join(cells)}"]))
        print(overrides)
    goals = {state for state in brute.arcs if rules.file.unmet_goal(state) is None}
    cost, plans = brute.solve(goals)

    explored = prodsys.explore(rules, engine=engine)
    assert (explored.states, explored.goals) == (len(brute.arcs), len(goals))
    check_heuristics(rules, text, overrides, brute.states[-6:])
    for options in ways(text):
        result = prodsys.solve(rules, engine=engine, **options)
        expected = ("solved", pytest.approx(cost), "yes") if cost < inf else ("unsolvable", None, None)
        assert (result.status, result.cost, result.optimal) == expected, options
    if plans is not None:
        assert prodsys.solve(rules, strategy="ucs", count=True, engine=engine).solutions == plans
    return cost


@pytest.mark.parametrize("first", range(0, FILES, 20))
def test_random_files(first):
    costs = [check_answers(seed) for seed in range(first, first + 20)]
    assert sum(0 < cost < inf for cost in costs) >= 4


def test_a_random_file_in_machine_code():
    check_answers(1, "native")


EXPRESSIONS = [(sort, each[0]) for sort in ("condition", "number", "fraction") for each in FORMS[sort]]


@pytest.mark.parametrize(("sort", "write"), EXPRESSIONS, ids=lambda each: getattr(each, "__name__", each))
def test_each_form_has_its_value(sort, write):
    """In a whole file a wrong value may never matter. Here each is read, as a heuristic, in many states."""
    for seed in range(FILES // 20):
        random = Random(f"{write.__name__} {seed}")
        author = Author(random, Switches(large=True, roots=True, wide=False, lists=seed % 2))
        text, forms = declarations.file(author), filter(None, (write(author, 2) for _ in range(12)))
        shape = "1 if {} else 0" if sort == "condition" else "abs({})"
        overrides = [f"heuristic h{number} = {shape.format(each)}" for number, each in enumerate(forms)]
        print(text, *overrides, sep="\n")
        rules = prodsys.loads(text, set=overrides)
        check_heuristics(rules, text, overrides, [random_state(rules.model, random) for _ in range(8)])
