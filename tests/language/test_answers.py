"""Whole answers on random rule files, against a brute force on the syntax interpreter, which lowers nothing.

`PRODSYS_THOROUGH=1` tries many more files.
"""

import os
from collections import defaultdict
from contextlib import nullcontext
from functools import cache, partial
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
from tests.thresholds import some_tiny

FILES = 1000 if os.environ.get("PRODSYS_THOROUGH") else 40
MOST_PLANS = 2000  # that the brute force lists


class BruteForce:
    def __init__(self, rules):
        self.file, self.starts = rules.file, rules.model.starts
        moves = range(sum(prod(each.codes for each in rule.parameters) for rule in rules.model.rules))
        self.made, self.states = {}, list(self.starts)  # the nearest first; dead ends have no entry in `made`
        for state in self.states:
            if not self.file.deadend(state):
                tried = {move: self.file.apply(state, move) for move in moves}
                self.made[state] = {move: each for move, each in tried.items() if not isinstance(each, Diagnostic)}
                children = dict.fromkeys(child for each in self.made[state].values() for child in each.states)
                self.states += [child for child in children if child not in self.states]
        self.arcs = {
            state: [(child, each.cost) for each in made.values() for child in each.states]
            for state, made in self.made.items()
        }
        self.goals = {state for state in self.made if self.file.unmet_goal(state) is None}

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

    def cheapest_tree(self, model):
        """By value iteration, each round of which allows solution trees that are one level higher."""
        left = defaultdict(lambda: inf, dict.fromkeys(self.goals, 0))
        for _ in self.states:
            for state, made in self.made.items():
                for move, each in made.items():
                    below = [left[child] for child in each.states]
                    rest = max(below, default=0) if model.rule_of(move).kind == "outcome" else sum(below)
                    left[state] = min(left[state], each.cost + rest)
        return min(left[start] for start in self.starts)

    def minimax(self, bound, maximizes, payoff, estimate):
        @cache
        def value(state, depth):
            if state in self.goals or not self.arcs.get(state):
                return payoff(state)
            if depth == bound:
                return estimate(state)
            return (max if maximizes(state) else min)(value(child, depth + 1) for child, _ in self.arcs[state])

        return value(self.starts[0], 0)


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


def random_file(random, **fixed):
    """Its text, what is laid over that, and its rules."""
    switches = {name: random.random() < 0.4 for name in ("roots", "large", "lossy", "partial_goals", "lists")}
    text = rule_file(random, **switches | fixed, wide=False, goal_reads=True, most_states=60, rule_factor=2)
    print(text)
    rules, overrides = prodsys.loads(text), []
    reached = list(BruteForce(rules).arcs)
    if reached and random.random() < 0.75:  # left to chance, most goals hold at the start or nowhere
        cells = [f"{each.name} == {notation(each, reached[-1])}" for each in rules.model.declared]
        rules = prodsys.loads(text, set=(overrides := [f"goal {' and '.join(cells)}"]))
        print(overrides)
    return text, overrides, rules


def assert_cheapest(result, cost):
    expected = ("solved", pytest.approx(cost), "yes") if cost < inf else ("unsolvable", None, None)
    assert (result.status, result.cost, result.optimal) == expected


def check_answers(seed, engine="python"):
    text, overrides, rules = random_file(Random(seed))
    brute = BruteForce(rules)
    cost, plans = brute.solve(brute.goals)

    explored = prodsys.explore(rules, engine=engine)
    assert (explored.states, explored.goals) == (len(brute.arcs), len(brute.goals))
    check_heuristics(rules, text, overrides, brute.states[-6:])
    for options in ways(text):
        print(options)
        assert_cheapest(prodsys.solve(rules, engine=engine, **options), cost)
    if plans is not None:
        assert prodsys.solve(rules, strategy="ucs", count=True, engine=engine).solutions == plans
    return cost


def check_tree(seed):
    *_, rules = random_file(Random(seed), branches=True, automatic=seed % 3 == 0)
    cost = BruteForce(rules).cheapest_tree(rules.model)
    result = prodsys.solve(rules, strategy="aostar", heuristic="zero", symmetry=False)
    assert_cheapest(result, cost)
    assert result.tree is None or prodsys.verify(rules, str(result.tree)).cost == pytest.approx(cost)
    return cost


def check_game(seed, engine="python"):
    random = Random(seed)
    *_, rules = random_file(random, games=True, several_starts=False, automatic=seed % 3 == 0)
    brute, bound = BruteForce(rules), random.randint(1, 6)
    written = {span.text.split()[0]: span.text for span, _ in rules.file.declarations_in_force()}
    estimate = next(span.text for span, _ in rules.file.declarations_in_force() if "heuristic guess" in span.text)
    texts = written["maximize"].removeprefix("maximize"), written["payoff"].removeprefix("payoff")
    functions = [partial(rules.file.evaluate, make_source("<test>", each)) for each in (*texts, estimate[17:])]
    value = brute.minimax(bound, *functions)
    for strategy in ("minimax", "alphabeta"):
        result = prodsys.solve(rules, strategy=strategy, heuristic="guess", bound=bound, engine=engine)
        assert result.value == pytest.approx(value)
    return len(result.plans[0].moves)


@pytest.mark.parametrize("check", [check_answers, check_tree, check_game])
@pytest.mark.parametrize("first", range(0, FILES, 40))
def test_random_files(check, first):
    """Every other file is taken for a large one."""
    sizes = []
    for seed in range(first, first + 40):
        with some_tiny(Random(seed)) if seed % 2 else nullcontext():
            sizes.append(check(seed))
    assert sum(0 < size < inf for size in sizes) >= 8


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
