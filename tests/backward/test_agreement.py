"""Every direction, on random rule files, against brute force."""

from collections import Counter
from itertools import product
from math import inf

import pytest
from hypothesis import given, settings, strategies

import prodsys
from prodsys.search.catalog import PATH, STRATEGIES
from tests.backward.puzzles import distances, puzzles

PATH_FINDERS = [name for name, each in STRATEGIES.items() if each.solves == (PATH,)]
FROM_BOTH_ENDS = [name for name, each in STRATEGIES.items() if each.both]


def check(puzzle, result, bound=None):
    """`solve` replays each plan by the file's text, so a plan is known to work."""
    if result.status == "unsolvable":
        assert puzzle.cost == inf
    if result.optimal == "yes":
        assert result.cost == pytest.approx(puzzle.cost)
    if result.status == "solved":
        assert bound is None or len(result.plan) <= bound
    elif STRATEGIES[result.strategy].complete == "yes" and result.reason != "expansions":
        assert result.status == "unsolvable" or puzzle.length > bound


def work(result):
    return result.status, result.plan, result.expanded, result.generated, result.stored


@settings(max_examples=15)
@given(puzzles, strategies.sampled_from([None, None, None, 0, 1, 2, 4]))
def test_every_strategy_keeps_its_promises_backward(puzzle, bound):
    for name in PATH_FINDERS:
        check(puzzle, puzzle.solve(strategy=name, direction="backward", bound=bound, max_expansions=500), bound)


@settings(max_examples=25)
@given(puzzles)
def test_all_directions_agree_on_status_and_cost(puzzle):
    for name, direction in product(FROM_BOTH_ENDS, ("forward", "backward", "both")):
        result = puzzle.solve(strategy=name, direction=direction)
        assert result.status == ("solved" if puzzle.cost < inf else "unsolvable")
        if result.plan is not None:
            assert len(result.plan) == puzzle.length if name == "bfs" else result.optimal == "yes"
        check(puzzle, result)
    for bound in range(4):
        check(puzzle, puzzle.solve(strategy="bfs", direction="both", bound=bound), bound)


@settings(max_examples=4)
@given(puzzles)
def test_the_native_tier_does_the_same_work(puzzle):
    for name, direction in product(("bfs", "ucs"), ("backward", "both")):
        native = puzzle.solve(strategy=name, direction=direction, engine="native")
        assert work(native) == work(puzzle.solve(strategy=name, direction=direction))
        check(puzzle, native)


@settings(max_examples=20)
@given(puzzles)
def test_exploring_backward_gives_the_distance_of_every_state(puzzle):
    layers = Counter(puzzle.moves.values())
    explored = prodsys.explore(puzzle.rules, direction="backward", engine="python")
    assert explored.layers == tuple(layers[depth] for depth in range(len(layers)))


@settings(max_examples=10)
@given(puzzles)
def test_the_same_plans_are_listed_backward(puzzle):
    for options in ({"strategy": "ucs", "bound": 3}, {"strategy": "backtrack1", "bound": 2}):
        is_safe = options["strategy"] == "ucs" and all(rule.cost.low > 0 for rule in puzzle.rules.model.rules)
        if len(puzzle.rules.starts) > 1 and not is_safe:
            with pytest.raises(prodsys.InputError, match="several starts"):
                puzzle.solve(direction="backward", count=True, **options)
            continue
        ahead, back = (puzzle.solve(direction=way, count=True, **options) for way in ("forward", "backward"))
        assert back.solutions == ahead.solutions
        if ahead.solutions > 50:
            continue
        ahead, back = (puzzle.solve(direction=direction, all=True, **options) for direction in ("forward", "backward"))
        assert sorted(plan.moves for plan in back.plans) == sorted(plan.moves for plan in ahead.plans)


@settings(max_examples=30)
@given(strategies.randoms(use_true_random=True))
def test_an_estimate_that_is_admissible_between_any_two_states_gives_the_cheapest_plan(random):
    """The arcs go one way, and the estimate is neither symmetric nor monotone."""
    nodes = range(8)
    arcs = {(a, b): random.randint(0, 9) for a, b in product(nodes, nodes) if a != b and random.random() < 0.3}
    to = [distances([end], [(*ends, cost) for ends, cost in arcs.items()]) for end in nodes]
    guess = [[to[b].get(a, 50) * (random.random() < 0.7) for b in nodes] for a in nodes]
    starts = random.sample(nodes, 2)
    rules = prodsys.loads(f"""
        const arc = {arcs | {(0, 0): 1}}
        const guess[0..7, 0..7] = {guess}
        state at: 0..7
        rule GO(to: 0..7) when (at, to) in arc then at := to cost arc[at, to]
        start at = {starts[0]} start at = {starts[1]} goal at == 7
        heuristic h = guess[at, goal.at]
    """)
    cost = min((to[7][start] for start in starts if start in to[7]), default=None)
    for name, direction in [("astar", "both"), ("astar", "backward"), ("idastar", "backward")]:
        result = prodsys.solve(rules, strategy=name, direction=direction, engine="python")
        assert (result.cost, result.heuristic) == (cost, "h")
        assert not any("counts as 0" in note for note in result.notes)
