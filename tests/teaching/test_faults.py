"""Faults that users of search libraries report, each with its right behaviour."""

import gc
import json
import os
import subprocess
import sys
import threading
from _thread import interrupt_main
from math import comb, nan

import psutil
import pytest

from prodsys import InputError, Interrupted, cli, load, loads, solve
from prodsys.search.catalog import STRATEGIES
from tests.search.graphs import Digraph, run
from tests.teaching.reading import GraphProblem, graph_rules
from tests.teaching.test_traces import PATH_FINDING

COMPLETE = [name for name in PATH_FINDING if STRATEGIES[name].complete == "yes"]
on_both_tiers = pytest.mark.parametrize("engine", ["python", "native"])


def tiers(names):
    """For the rows that hold of every strategy. Explicit graphs share their compiled code."""
    pairs = [(name, tier) for name in names for tier in ("python", "native")[: 1 + STRATEGIES[name].native]]
    return pytest.mark.parametrize(("name", "engine"), pairs)


def graph(arcs, goal, h=None, deadends=()):
    size = 1 + max([goal, *(node for arc in arcs for node in arc[:2])])
    return Digraph(size, arcs, [0], {goal}, set(deadends), h or [0] * size)


def outcome(name, digraph, engine, **options):
    found = run(name, digraph, engine, **options)
    return found.run.outcome.name, [solution.states for solution in found.solutions]


@tiers(["astar", "modified-a", "graphsearch", "idastar", "branch-and-bound"])
def test_an_admissible_h_that_is_not_monotone_still_gives_the_cheapest_plan(name, engine):
    digraph = graph([(0, 1, 1), (0, 2, 2), (1, 3, 1), (2, 3, 2.5), (3, 4, 5)], 4, [2, 6, 1, 0, 0])
    assert outcome(name, digraph, engine) == ("SOLVED", [(0, 1, 3, 4)])
    assert name != "astar" or run(name, digraph, engine).run.counters.reopened == 1


@tiers(["ucs", "astar", "modified-a", "graphsearch"])
def test_a_cheaper_path_changes_g_parent_and_priority_together(name, engine):
    digraph = graph([(0, 1, 9), (0, 2, 1), (0, 3, 5), (2, 1, 1), (1, 3, 1)], 3)
    assert outcome(name, digraph, engine) == ("SOLVED", [(0, 2, 1, 3)])


@pytest.mark.parametrize("name", COMPLETE)
def test_states_are_never_compared(name):
    class Unordered(GraphProblem):
        def starts(self):
            return [0j]

        def successors(self, state):
            return [(step, state + step, 1) for step in (1, 1j) if abs(state) < 3]

        def is_goal(self, state):
            return state == 2 + 1j

        is_deadend = heuristic = None

    assert solve(Unordered(None), strategy=name, trace=True).cost == 3


@pytest.mark.parametrize(("starts", "arcs"), [([[0]], []), ([0], [(0, [1], 1)])])
def test_an_unhashable_state_is_an_early_error(starts, arcs):
    with pytest.raises(InputError, match="must be hashable"):
        solve(GraphProblem(Digraph(2, arcs, starts, {9}, set(), [0, 0])))


LONG_WAY_FIRST = graph([(0, 1, 1), (0, 2, 5), (1, 3, 1), (3, 4, 1), (2, 4, 5), (4, 5, 1)], 5)


@tiers(COMPLETE)
def test_a_goal_within_the_bound_is_found_though_a_long_path_comes_first(name, engine):
    assert outcome(name, LONG_WAY_FIRST, engine, bound=3) == ("SOLVED", [(0, 2, 4, 5)])


@pytest.mark.parametrize("name", PATH_FINDING)
@pytest.mark.parametrize("limit", [{"bound": 2}, {"bound": 0}, {"max_expansions": 1}])
def test_an_answer_past_a_limit_leaves_the_search_incomplete(name, limit):
    assert solve(GraphProblem(LONG_WAY_FIRST), strategy=name, **limit).status == "incomplete"


@tiers(["iddfs", "idastar"])
@pytest.mark.parametrize("cost", [0, 1])
def test_deepening_ends_on_a_finite_space_without_a_solution(name, engine, cost):
    assert outcome(name, graph([(0, 1, cost), (1, 2, cost), (2, 0, cost), (1, 0, 1)], 3), engine) == ("FAIL", [])


@on_both_tiers
def test_backtrack_shows_its_loop_and_points_to_backtrack1(engine, capsys):
    assert cli.run(["solve", "blocks", "--strategy", "backtrack", "--engine", engine]) == 3
    text = capsys.readouterr().out
    assert "2. MOVE(A, B)" in text and "leads back to the start" in text and "`backtrack1`" in text


@pytest.mark.parametrize(
    "options", ["--strategy backtrack --engine python --trace", "--strategy astar --engine native"]
)
def test_a_plan_of_100_000_moves_is_found_and_printed(options, tmp_path, capsys):
    file = tmp_path / "long.rules"
    file.write_text("state n: 0..100000 rule UP when n < 100000 then n := n + 1 start n = 0 goal n == 100000")
    assert cli.run(["solve", str(file), "--no-states", *options.split()]) == 0
    assert "100000. UP\n# Solved in 100,000 moves" in capsys.readouterr().out


@tiers(PATH_FINDING)
def test_a_goal_at_the_start_is_an_empty_plan(name, engine):
    assert outcome(name, graph([(0, 1, 1), (1, 0, 1)], 0), engine, bound=0) == ("SOLVED", [(0,)])
    result = solve(GraphProblem(graph([(0, 1, 1)], 0)), strategy=name)
    assert (result.status, result.plan, result.cost) == ("solved", (), 0)


@tiers([name for name in PATH_FINDING if STRATEGIES[name].family != "irrevocable"])
def test_a_start_that_is_a_dead_end_or_has_no_rules_is_unsolvable(name, engine):
    assert outcome(name, graph([(0, 1, 1)], 0, deadends=[0]), engine) == ("FAIL", [])
    assert outcome(name, graph([(1, 0, 1)], 1), engine) == ("FAIL", [])


@on_both_tiers
def test_a_file_without_rules_is_unsolvable(engine):
    assert solve(loads("state n: 0..1 start n = 0 goal n == 1"), engine=engine).status == "unsolvable"


@on_both_tiers
@pytest.mark.parametrize("name", ["ucs", "astar", "backtrack1", "idastar"])
def test_a_cycle_that_costs_nothing_ends_and_plans_are_loop_free(name, engine):
    rules = loads(graph_rules("s a 0, a s 0, a b 0, b a 0, a t 1, b t 1"))
    result, counted = (solve(rules, strategy=name, engine=engine, **{wanted: True}) for wanted in ("all", "count"))
    assert (counted.solutions, counted.plan) == (2, result.plan)
    assert sorted(plan.moves for plan in result.plans) == [("GO(a)", "GO(b)", "GO(t)"), ("GO(a)", "GO(t)")]


@pytest.mark.parametrize("bound", [None, 70])
def test_cheapest_plans_are_counted_without_being_listed(bound):
    rules = loads("""state at[1..2]: 0..30 start at = 0 goal at == 30
        rule STEP(axis: 1..2) when at[axis] < 30 then at[axis] := at[axis] + 1""")
    assert solve(rules, count=True, bound=bound, engine="python", time_limit=60).solutions == comb(60, 30)


def test_plans_are_counted_quickly_where_free_moves_form_cycles():
    rules = loads("""state at: 0..50 state left: bool start at = 0, left = true goal at == 50
        rule STEP then at := at + 1
        rule TURN then left := not left cost 0""")
    assert solve(rules, count=True, engine="python", time_limit=60).solutions == 2**50


@on_both_tiers
def test_a_negative_cost_or_estimate_names_its_rule_or_heuristic(engine):
    with pytest.raises(InputError, match=r"GO\(t\)"):
        solve(loads(graph_rules("s a 1, a t -1")), engine=engine)
    with pytest.raises(InputError, match="guess"):
        solve(loads(graph_rules("s a 1, a t 1", more="heuristic guess = -1 if at == a else 0")), engine=engine)


@pytest.mark.parametrize("bad", [-1, nan])
def test_so_does_one_in_python(bad):
    with pytest.raises(InputError, match="the move 0 from 0 costs"):
        solve(GraphProblem(graph([(0, 1, bad)], 1)))
    with pytest.raises(InputError, match="the heuristic `heuristic` gives"):
        solve(GraphProblem(graph([(0, 1, 1)], 1, [1, bad])))


@on_both_tiers
def test_decimal_costs_add_exactly(engine):
    rules = loads(graph_rules("s a 0.1, a t 0.2, s t 0.3"))
    result = solve(rules, engine=engine)
    assert (result.plan, result.cost, solve(rules, engine=engine, count=True).solutions) == (("GO(t)",), 0.3, 2)


def test_bfs_claims_nothing_where_costs_differ():
    result = solve(loads(graph_rules("s a 1, a t 1, s t 5")), strategy="bfs")
    assert (result.cost, result.optimal, solve("blocks", strategy="bfs").optimal) == (5, "unknown", "yes")


def test_a_sliding_puzzle_of_the_wrong_parity_is_unsolvable(capsys):
    start = "start board = [2, 1, 3, 8, 0, 4, 7, 6, 5]"
    assert cli.run(["solve", "textbook/eight", "--set", start, "--strategy", "bfs", "--engine", "native"]) == 1
    assert "181,440 states" in capsys.readouterr().out


@on_both_tiers
def test_two_effects_on_one_cell_must_agree(engine):
    text = """type I = 1..2 state a[I]: 0..2 start a = 0 goal a[1] == 1 and a[2] == 0
        rule SET(i: I, j: I) then a[i] := 1, a[j] := {}"""
    assert solve(loads(text.format(1)), engine=engine).plan == ("SET(1, 1)",)
    with pytest.raises(InputError, match=r"SET\(1, 1\)"):
        solve(loads(text.format("j + i - 2")), engine=engine)


def test_the_hash_seed_and_an_earlier_problem_change_nothing():
    def trace_after(seed, earlier):
        code = f"from prodsys import solve\n{earlier}\nfor name in 'maze', 'textbook/pawn', 'animals':\n"
        code += (
            "    result = solve(name, trace=True); print(result.plan, result.generated, result.trace.format('jsonl'))"
        )
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True).stdout

    assert trace_after("1", "") == trace_after("2", "solve('tsp', trace=True)") != b""


ENDLESS = """type Bit = 1..60 state on[Bit]: bool start on = {} goal count(on[b] for b in Bit) == 30
    rule FLIP(b: Bit) then on[b] := not on[b]"""


@pytest.fixture(scope="module")
def endless():
    rules = loads(ENDLESS)
    solve(rules, strategy="bfs", engine="native", max_expansions=1)
    return rules


@on_both_tiers
def test_a_search_larger_than_memory_stops_with_its_counters(endless, engine):
    limit = psutil.Process().memory_info().rss + (40 << 20)
    result = solve(endless, strategy="bfs", engine=engine, memory_limit=limit, time_limit=60)
    assert (result.status, result.reason) == ("incomplete", "memory") and result.expanded > 0


@pytest.fixture
def no_gc_callbacks():
    """Hypothesis leaves one behind, and Python drops a KeyboardInterrupt that lands in it."""
    callbacks, gc.callbacks[:] = gc.callbacks[:], []
    yield
    gc.callbacks[:] = callbacks


@on_both_tiers
@pytest.mark.usefixtures("no_gc_callbacks")
@pytest.mark.parametrize("trace", [False, True])
def test_ctrl_c_stops_a_search_with_its_counters(endless, engine, trace):
    pressed = threading.Event()

    def press(progress):
        if progress.counters.expanded > 10_000 and not pressed.is_set():  # in the run that follows a cut trace
            pressed.set()
            interrupt_main()

    with pytest.raises(Interrupted) as stop:
        solve(endless, strategy="bfs", engine=engine, trace=trace, progress=press, time_limit=60)
    result = stop.value.result
    assert (result.status, result.reason, result.trace is not None) == ("incomplete", "interrupted", trace)
    assert result.expanded > 0


def test_ctrl_c_while_plans_are_counted_keeps_the_counters(monkeypatch):
    def press(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("prodsys.search.solutions.CheapestPlans.count", press)
    with pytest.raises(Interrupted) as stop:
        solve("blocks", strategy="ucs", count=True)
    assert stop.value.result.solutions is None and stop.value.result.expanded > 0


def test_a_time_limit_stops_a_compilation(tmp_path):
    command = [sys.executable, "-m", "prodsys", "solve", "tiles", "--engine", "native", "--time-limit", "0.3", "--json"]
    stopped = subprocess.run(command, env=os.environ | {"PRODSYS_CACHE": str(tmp_path)}, capture_output=True)
    answer = json.loads(stopped.stdout)
    assert (stopped.returncode, answer["reason"], answer["expanded"]) == (3, "time", 0)


def test_a_limit_met_while_compiling_reports_the_work_of_the_python_tier(endless, monkeypatch):
    def prepare(*_):
        raise MemoryError

    monkeypatch.setattr("prodsys.search.native.engine.prepare", prepare)
    result = solve(endless, strategy="bfs")
    assert (result.reason, result.engine) == ("memory", "python") and result.stored > 0


def test_a_rule_set_may_be_searched_again():
    rules = load("textbook/eight")
    first, second = (solve(rules, trace=True) for _ in range(2))
    assert (first.plan, first.expanded, first.trace.steps) == (second.plan, second.expanded, second.trace.steps)
