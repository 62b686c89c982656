"""Gains and `say`: best plans against a brute force, cycles that gain, and each command on a file with gains."""

import json
from math import inf
from random import Random

import pytest

import prodsys
from prodsys.errors import InputError
from prodsys.search import heuristic
from prodsys.views.results import solve_lines
from tests.generate import rule_file
from tests.language.test_answers import FILES, BruteForce

ENGINES = ["python", "native"]
BEST = ["astar", "branch-and-bound"]

# Every stop is a goal. Going on from 1 loses, and going on again more than makes up for it.
STOPS = """
    state at: 0..4
    const prize[1..4] = [5, -2, 3.5, -1]
    rule ON when at < 4 then at := at + 1 gain prize[at + 1] say "to", at + 1, (at, true)
    rule SKIP when at == 0 then at := 2
    start at = 0
    goal true
    heuristic ahead = sum(max(prize[n], 0) for n in at + 1..4)
"""


def refusal(text, **options):
    with pytest.raises(InputError) as caught:
        prodsys.solve(prodsys.loads(text), **options)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("strategy", BEST)
@pytest.mark.parametrize(("heuristic", "claim"), [("ahead", "if-admissible"), ("zero", "yes")])
def test_a_best_plan_may_pass_through_goals(strategy, heuristic, claim, engine):
    result = prodsys.solve(prodsys.loads(STOPS), strategy=strategy, heuristic=heuristic, engine=engine)
    assert (result.plan, result.gain, result.cost, result.optimal) == (("ON",) * 3, 6.5, None, claim)


def test_answers_have_a_gain_and_what_is_said():
    rules = prodsys.loads(STOPS)
    result = prodsys.solve(rules)
    answer = json.loads(json.dumps(result.to_json()))
    assert (answer["gain"], answer["said"][0], "cost" in answer) == (6.5, "to 1 (0, true)", False)
    lines = list(solve_lines(result, states=False))
    assert (lines[0], lines[3]) == (" 1. ON  # to 1 (0, true)", "# Solved in 3 moves, gain 6.5.")
    assert prodsys.verify(rules, "\n".join(lines)).gain == 6.5
    assert prodsys.verify(rules, ["SKIP", "ON"]).to_json() == {
        "status": "ok",
        "gain": 3.5,
        "said": (None, "to 3 (2, true)"),
        "moves": 2,
    }


def test_play_adds_up_gains_and_hints_past_a_goal():
    session = prodsys.play(prodsys.loads(STOPS), after=["ON"])
    assert (session.plan.gain, session.said(), session.hint()) == (5, ("to 2 (1, true)",), "ON")
    session.finish()
    assert session.plan.gain == 6.5


def test_play_finishes_within_its_bound_where_a_cycle_gains():
    rules = prodsys.loads("state x: 0..2  rule ON then x := (x + 1) % 3 gain 1  start x = 0  goal x == 2")
    session = prodsys.play(rules, bound=6)
    assert (session.finish(), session.plan.gain, session.is_goal) == (None, 5, True)


def test_a_mistake_in_say_is_located_and_check_finds_it():
    text = STOPS.replace('"to", at + 1', "1 / (at - 1)")
    why = refusal(text)
    assert (why.message.startswith("in `ON`"), why.span.line) == (True, 4)
    assert prodsys.check(prodsys.loads(text)).status == "failed"


@pytest.mark.parametrize(
    ("keyword", "more"),
    [
        ("cost", "rule X then at := 0 cost 1"),
        ("split", "rule X split at := 0"),
        ("outcome", "rule X outcome at := 0"),
        ("maximize", "maximize true payoff 0"),
    ],
)
def test_what_cannot_go_with_a_gain(keyword, more):
    why = refusal(STOPS + more)
    assert (why.message, why.span.line) == (f"a file with `gain` cannot have `{keyword}`", 9)


@pytest.mark.parametrize("strategy", [each.name for each in prodsys.strategies()])
def test_every_strategy_reports_its_gain_or_says_why_not(strategy):
    rules = prodsys.loads(STOPS, set="goal at == 4")
    if strategy in (
        "hill-climbing",
        "annealing",
        "idastar",
        "rbfs",
        "graphsearch",
        "ucs",
        "greedy",
        "modified-a",
        "aostar",
    ):
        with pytest.raises(InputError, match="this file has `gain`"):
            prodsys.solve(rules, strategy=strategy)
    elif strategy not in ("minimax", "alphabeta", "mcts"):
        result = prodsys.solve(rules, strategy=strategy, trace=True)
        assert result.gain == prodsys.verify(rules, result.plan).gain
        assert (result.optimal == "unknown") == (strategy not in BEST)
        assert result.trace.format()


def test_a_trace_shows_gains_and_sayings():
    table = prodsys.solve(prodsys.loads(STOPS), trace=True).trace.format()
    assert "ON [to 1 (0, true)] -> 1 g=5 h=3.5 f=8.5" in table


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("strategy", [*BEST, "beam"])
def test_a_cycle_that_gains_is_shown(strategy, engine):
    text = STOPS + "rule BACK when at == 3 then at := 1 gain -1"
    why = refusal(text, strategy=strategy, heuristic="zero", engine=engine)
    assert "a cycle of 3 moves gains 0.5 each time round" in why.message
    assert why.message.count("ON") == 2
    assert prodsys.solve(prodsys.loads(text.replace("gain -1", "gain -1.5")), strategy=strategy).gain == 6.5


def test_check_finds_a_cycle_that_gains():
    result = prodsys.check(prodsys.loads(STOPS + "rule BACK when at == 3 then at := 1"))
    assert (result.status, result.warnings[0].kind) == ("failed", "cycle")


def test_roots_that_cancel_make_no_cycle_that_gains():
    text = "state x: 0..2 rule UP when x < 2 then x := x + 1 gain sqrt(2) start x = 0 goal true"
    result = prodsys.solve(prodsys.loads(f"{text} rule DOWN when x == 2 then x := 0 gain -sqrt(8)"))
    assert result.gain == pytest.approx(8**0.5)


def test_the_audit_finds_an_estimate_that_is_too_low():
    found = prodsys.check(prodsys.loads(STOPS, set="heuristic next = prize[at + 1] if at < 4 else 0")).audit.heuristics
    assert (found["ahead"].admissible, found["ahead"].monotone, found["next"].admissible) == (True, True, False)
    assert (found["next"].overestimate.h, found["next"].overestimate.distance) == (-1, 0)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_python_heuristic_estimates_the_gain(engine):
    @heuristic(native=True)
    def exact(state):
        return [5.5, 0.5, 2.5, -1, 0][state.at]

    result = prodsys.solve(prodsys.loads(STOPS, set="goal at == 4"), heuristic=exact, engine=engine)
    assert (result.gain, result.expanded) == (5.5, 4)


def test_an_estimate_of_no_gain_proves_nothing():
    assert prodsys.solve(prodsys.loads(STOPS, set="heuristic low = 0"), heuristic="low").optimal == "if-admissible"


def test_compare_shows_gains_and_catches_a_false_claim():
    rules = prodsys.loads(STOPS, set="heuristic low = 0")
    comparison = prodsys.compare(rules, strategy="astar", heuristic=["ahead", "low"], engine="python")
    assert [row.gain for row in comparison.rows] == [6.5, 0]
    assert "says 0 is the greatest gain" in str(comparison.disagreements[0])


@pytest.mark.parametrize("engine", ENGINES)
def test_paths_of_many_lengths_do_not_make_the_work_quadratic(engine):
    text = "state x: 0..3000 rule HOP(n: 1..3) when x + n <= 3000 then x := x + n gain 1 start x = 0 goal x == 3000"
    result = prodsys.solve(prodsys.loads(text), heuristic="zero", engine=engine)
    assert (result.gain, result.expanded < 6 * 3000) == (3000, True)


def test_symmetry_keeps_the_gain_and_shows_a_cycle_of_real_states():
    text = """
        state on[1..4]: bool
        rule SET(c: 1..4) when not on[c] then on[c] := true gain 2 - count(on[d] for d in 1..4)
        start on = {} goal true
        symmetry on[c] := on[c % 4 + 1] for c in 1..4
    """
    result = prodsys.solve(prodsys.loads(text), heuristic="zero")
    assert (result.gain, result.stored) == (3, 6)
    turn = "rule TURN then on[c] := on[c % 4 + 1] for c in 1..4 gain 1"
    assert "a cycle of 4 moves gains 4" in refusal(text + turn, heuristic="zero").message


def best_plans(starts, arcs, goals):
    """The greatest gain and the number of loop-free plans that have it, or None if a cycle gains."""
    best, count, paths = -inf, 0, [({start: 0}, start) for start in starts if start in arcs]
    while paths:
        gains, state = paths.pop()
        if state in goals and gains[state] >= best:
            best, count = gains[state], count + 1 if gains[state] == best else 1
        for child, gain in arcs[state]:
            if child in gains and gains[state] + gain > gains[child]:
                return None
            if child not in gains and child in arcs:
                paths.append((gains | {child: gains[state] + gain}, child))
    return best, count


def assert_best(rules, expected, engine, **options):
    if expected is None:
        with pytest.raises(InputError, match="no plan is best"):
            prodsys.solve(rules, engine=engine, **options)
    else:
        result = prodsys.solve(rules, engine=engine, **options)
        assert result.gain == (None if expected[0] == -inf else pytest.approx(float(expected[0])))
        assert result.status == ("unsolvable" if expected[0] == -inf else "solved")
        assert result.solutions in (None, expected[1])


def random_graph(random, size=7):
    """Its arcs go round cycles that gain nothing or lose, except for a rare one."""
    level = [random.randint(-4, 4) for _ in range(size)]
    pairs = [(a, b) for a in range(size) for b in range(size) if a != b and random.random() < (0.4 if a < b else 0.15)]
    gains = {(a, b): level[b] - level[a] - random.choice([0, 0, 0, 1, 3] * 4 + [-2]) for a, b in pairs or [(0, 1)]}
    starts, goals = (random.sample(range(size), random.randint(1, most)) for most in (2, 3))
    arcs = {a: [(b, gain) for (tail, b), gain in gains.items() if tail == a] for a in range(size)}
    exact = [best_plans([a], arcs, goals) for a in range(size)]
    guesses = [max(each[0], -20) + random.choice([0, 0, 3, 9]) if each else 99 for each in exact]
    table = [[gains.get((a, b), 99) for b in range(size)] for a in range(size)]
    text = f"""
        type Node = 0..{size - 1} state at: Node
        const worth[Node, Node] = {table} const guess[Node] = {guesses}
        rule GO(to: Node) when worth[at, to] != 99 then at := to gain worth[at, to]
        start for s in {set(starts)}: at = s
        goal at in {set(goals)}
        heuristic guessed = guess[at]
    """
    print(text)
    return prodsys.loads(text), best_plans(starts, arcs, goals)


@pytest.mark.parametrize(("engine", "graphs"), [("python", FILES), ("native", 2)])
def test_random_graphs(engine, graphs):
    for seed in range(graphs):
        rules, expected = random_graph(Random(seed))
        for name in ("zero", "guessed") if expected else ("zero",):
            for options in ({}, {"strategy": "branch-and-bound"}, {"count": True}, {"all": True}):
                assert_best(rules, expected, engine, heuristic=name, **options)
        if expected and engine == "python":
            assert prodsys.check(rules, engine=engine).audit.heuristics["guessed"].admissible


def test_random_graphs_as_if_they_were_large(monkeypatch):
    """Then OPEN is sorted topologically, and the pointers are followed only now and then."""
    monkeypatch.setattr("prodsys.search.strategies.gains._FEW", -6)
    monkeypatch.setattr("prodsys.search.python.graph.FREE_STEPS", 0)
    for seed in range(FILES):
        rules, expected = random_graph(Random(f"large {seed}"))
        for options in ({}, {"count": True}, {"trace": True}):
            assert_best(rules, expected, "python", heuristic="zero", **options)


def _best_arcs(arcs):
    """Of several moves to one state only the best matters here, and the brute force would multiply their numbers."""
    return list(dict(sorted((child, -cost) for child, cost in arcs)).items())


@pytest.mark.parametrize("first", range(0, FILES, 20))
def test_random_files(first):
    outcomes = []
    for seed in range(first, first + 20):
        text = rule_file(Random(seed), gains=True, automatic=seed % 2 == 0, wide=False, most_states=6, rule_factor=2)
        print(text)
        rules = prodsys.loads(text)
        brute = BruteForce(rules)
        arcs = {state: _best_arcs(leaving) for state, leaving in brute.arcs.items()}
        expected = best_plans(brute.starts, arcs, {state for state in arcs if rules.file.unmet_goal(state) is None})
        for strategy in BEST:
            assert_best(rules, expected, "python", heuristic="zero", strategy=strategy)
        outcomes.append(expected and expected[0] > -inf)
    assert outcomes.count(True) >= 3


def test_a_solution_tree_has_sayings():
    rules = prodsys.load("hanoi_reduction", set=["N = 2", "rule MOVE when n == 1 then n := 0 say from, to"])
    result = prodsys.solve(rules)
    assert result.said == prodsys.verify(rules, result.plan).said == ("1 2", "1 3", "2 3")
    assert "to = 2: 1 2" in str(result.tree)


def test_gains_too_large_to_add_exactly_prove_nothing():
    text = "state x: 0..2 rule ON when x < 2 then x := x + 1 gain 10 ** 17 + 1 if x == 0 else -10 ** 17"
    assert prodsys.solve(prodsys.loads(f"{text} start x = 0 goal x != 1"), heuristic="zero").optimal == "unknown"
