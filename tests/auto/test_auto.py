import json
import os
import subprocess
import sys

import pytest

import prodsys
from prodsys import files
from prodsys.cli import run
from prodsys.heuristics.abstraction import store
from prodsys.heuristics.abstraction.abstraction import exact_abstraction
from prodsys.heuristics.abstraction.intervals import intervals_for
from prodsys.heuristics.patterns import database
from prodsys.heuristics.patterns.projection import Pattern
from prodsys.heuristics.patterns.source import source_of
from prodsys.heuristics.patterns.table import build_saturated
from prodsys.heuristics.patterns.task import Task
from prodsys.search.catalog import PATH
from prodsys.search.monitor import Monitor
from prodsys.solving.audit import audit_rules
from prodsys.solving.heuristics import resolve
from tests.libraries import LIBRARIES

pytestmark = pytest.mark.usefixtures("table_cache")

FAR = "start board = [[8, 3, 0], [2, 6, 4], [1, 7, 5]]"
BLOCKS = [
    "type Block = {A, B, C, D, E}",
    "start on = {B: A, C: B, D: C, E: D, A: Table}",
    "goal on == {B: Table, C: B, D: C, E: D, A: E}",
]


def auto(name, **options):
    return prodsys.solve(name, **{"heuristic": "auto", "engine": "python"} | options)


def work(result):
    return result.plan, result.expanded, result.generated, result.stored, result.notes


@pytest.mark.parametrize(
    ("name", "overrides", "phrase"),
    [
        ("hanoi", ["N=9", "start peg = {1: 1, 2: 2, else: 3}"], "one table"),
        ("hanoi", ["N=9", "P=4", "start peg = {1: 1, 2: 2, else: 4}"], "+ peg[1]"),
        ("tiles", [FAR], "+ where board holds 0, "),
        ("pancakes", ["N=7", "start stack = [2, 4, 6, 1, 3, 7, 5]"], "+ where stack holds "),
        ("pocket_cube", [], ", with twist ("),
        ("tsp", [], "at; visited[A], visited[B]"),
    ],
)
def test_the_plan_is_proved_cheapest_and_the_patterns_are_named(name, overrides, phrase):
    result, blind = auto(name, set=overrides), auto(name, set=overrides, heuristic="zero")
    assert (result.cost, result.optimal, result.heuristic) == (blind.cost, "yes", "auto")
    assert result.expanded < blind.expanded
    assert phrase in result.notes[0]


def test_the_audit_agrees_on_every_small_bundled_puzzle():
    audited = 0
    for bundled in prodsys.rule_sets():
        if bundled.name in LIBRARIES:
            continue
        rules = prodsys.load(bundled.name)
        if rules.kind == PATH and prodsys.explore(rules, max_expansions=400, engine="python").status == "ok":
            finding = audit_rules(rules, "auto", Monitor(), "python").heuristics["auto"]
            assert (bundled.name, finding.admissible, finding.monotone) == (bundled.name, True, True)
            audited += 1
    assert audited > 20


def test_a_distance_too_great_for_a_byte_is_kept_whole():
    result = auto("hanoi", set="N=9")
    assert result.cost == result.expanded == 511


def test_a_dead_abstract_state_proves_that_there_is_no_plan():
    text = """
        state x: 0..9  state noise[1..40]: bool
        rule STEP when x < 8 then x := x + 2
        rule FLIP(i: 1..40) then noise[i] := not noise[i]
        start x = 0, noise = false  goal x == 9 and noise == true"""
    result = auto(prodsys.loads(text))
    assert (result.status, result.expanded) == ("unsolvable", 0)
    assert "dead end" in result.notes[1]


ROBOTS = """
    state at[1..3]: 0..63
    def is_taken(square) = any(at[other] == square for other in 1..3)
    def is_wall(row, col) = row not in 0..7 or col not in 0..7 or (row * 8 + col) in {11, 22, 33, 45, 50}
    rule SLIDE(r: 1..3, down: -1..1, right: -1..1)
      when abs(down) + abs(right) == 1
      let row = at[r] // 8
      let col = at[r] % 8
      let n = min(k for k in 1..8 if is_wall(row + k * down, col + k * right) or
                                 is_taken(at[r] + k * (8 * down + right)))
      then at[r] := at[r] + (n - 1) * (8 * down + right)
    start at = [0, 7, 63]  goal at[1] == 41 and at[2] == 3"""


def estimate_at_start(rules, name="auto"):
    return resolve(rules, name, Monitor()).function.python()(rules.model.starts[0]) / rules.model.scale


def test_a_sliding_robot_may_stop_anywhere():
    rules = prodsys.loads(ROBOTS)
    assert estimate_at_start(rules) == 3  # two lines for the first robot, and one for the second
    result, blind = auto(rules), auto(rules, heuristic="zero", engine="native")
    assert (result.cost, result.optimal) == (blind.cost, "yes")
    assert result.generated * 5 < blind.generated


@pytest.mark.parametrize(
    "name", ["queens", "knight", "animals", "maze", "puzzles/klotski", "puzzles/sokoban_pushes", "puzzles/cryptarithm"]
)
def test_it_is_above_zero_despite_mistakes_alternatives_and_automatic_rules(name):
    assert estimate_at_start(prodsys.load(name)) > 0


def test_each_alternative_of_a_wide_goal_gets_tables_of_its_own():
    rules = prodsys.load("chaining/diagnosis")
    assert estimate_at_start(rules) == 3
    for engine in ("python", "native"):
        result = auto(rules, engine=engine)
        assert (result.cost, result.expanded, "the least of 19 estimates" in result.notes[0]) == (3, 3, True)


def test_a_walk_is_no_shorter_than_with_every_door_open():
    rules = prodsys.load("puzzles/keys_and_doors", problem="large")
    assert 100 < estimate_at_start(rules) <= 366


def test_a_schedule_takes_at_least_as_long_as_one_job():
    rules = prodsys.load("puzzles/job_shop")
    assert 11 <= estimate_at_start(rules) <= 24
    result = auto(rules, engine="native")
    assert (result.cost, work(result)) == (24, work(auto(rules)))


def test_backward_it_bounds_the_gain_so_far():
    options = {"problem": "small_bag", "direction": "backward"}
    result, blind = auto("puzzles/knapsack", **options), auto("puzzles/knapsack", heuristic="zero", **options)
    assert (result.gain, result.optimal, result.heuristic) == (blind.gain, "yes", "auto")
    assert result.expanded < blind.expanded


def test_an_abstraction_is_derived_once(monkeypatch):
    first = auto(prodsys.loads(ROBOTS))
    monkeypatch.setattr(store, "abstraction_of", None)
    assert work(auto(prodsys.loads(ROBOTS))) == work(first)


def test_other_starts_use_the_tables_in_memory_unless_their_tokens_differ(monkeypatch):
    rules = prodsys.load("tiles")
    first, doubled = auto(rules), {"board": [1, 2, 3, 8, 4, 0, 7, 5, 5]}
    with monkeypatch.context() as patch:
        patch.setattr(database, "read_cached", None)
        assert auto(rules, start={"board": [5, 6, 7, 4, 0, 8, 3, 2, 1]}).cost == 30
    assert auto(rules, start=doubled, max_expansions=10).notes[0] != first.notes[0]
    assert work(auto(rules)) == work(first)


def test_a_goal_may_cut_a_wide_cell_at_every_code():
    assert intervals_for([2000], [{0: range(code, code + 1)} for code in range(0, 2000, 2)]).count(0) == 2000


def test_a_rule_with_very_many_instances_is_run_once():
    text = """
        state x: 0..99  state step: 0..9
        rule SET(a: 0..999, b: 0..999) when step < 9 and a * b % 100 == x then x := (a + b) % 100, step := step + 1
        start x = 1, step = 0  goal step == 7"""
    assert estimate_at_start(prodsys.loads(text)) == 7


@pytest.mark.parametrize("name", ["auto", "hmax", "lmcut"])
def test_with_gains_it_is_an_upper_bound(name):
    rules = prodsys.load("puzzles/knapsack")
    result, blind = auto(rules, heuristic=name), auto(rules, heuristic="zero")
    assert (result.gain, result.optimal, result.heuristic) == (blind.gain, "yes", name)
    assert blind.gain <= -estimate_at_start(rules, name) < 10 * blind.gain


@pytest.mark.parametrize("name", ["auto", "lmcut", "blind"])
def test_gains_that_nothing_bounds_get_no_estimate(name):
    text = """
        state has: bool
        rule BUY then has := true gain -3  rule SELL then has := false gain 2
        start has = true  goal true"""
    result = auto(prodsys.loads(text), heuristic=name)
    assert (result.gain, result.optimal, result.heuristic) == (2, "yes", None)
    assert "gives no estimate" in result.notes[0]


@pytest.mark.parametrize("engine", ["python", "native"])
def test_it_guides_a_search_of_subgoals(engine):
    options = {"set": "goal board[1, 1] == 5 and board[3, 3] == 1", "direction": "backward", "engine": engine}
    result, blind = auto("tiles", **options), auto("tiles", heuristic="zero", **options)
    assert (result.cost, result.optimal, result.heuristic) == (blind.cost, "yes", "auto")
    assert result.expanded * 2 < blind.expanded


def test_saturation_passes_on_the_costs_that_a_table_does_not_need():
    text = """
        state x: bool  state y: bool
        rule X then x := true cost 1  rule Y then y := true cost 4  rule BOTH then x := true, y := true cost 4
        start x = false, y = false  goal x and y"""
    model, monitor = prodsys.loads(text).model, Monitor()
    task = Task(source_of(exact_abstraction(model, 10**5, monitor.check), model), monitor.check)
    tables = build_saturated(task, [Pattern((0,)), Pattern((1,))], monitor)
    assert [list(table.entries) for table in tables] == [[1, 0], [3, 0]]


def test_a_mistake_is_not_hidden_behind_a_dead_end():
    with pytest.raises(prodsys.InputError, match="STEP"):
        auto(prodsys.loads("state x: 0..9 rule STEP then x := x + 2 start x = 0 goal x == 9"))


@pytest.mark.usefixtures("small_budgets")
@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
def test_tables_grow_in_every_direction(direction):
    result = auto("tiles", problem="hardest", direction=direction)
    assert (result.cost, result.optimal, result.heuristic) == (30, "yes", "auto")
    assert "with smaller tables, then" in result.notes[-1]
    assert ("from the start" in "".join(result.notes)) == (direction != "forward")
    assert result.expanded < 5000


@pytest.mark.usefixtures("small_budgets")
def test_a_run_repeats_on_either_tier_and_whatever_the_cache_holds(table_cache):
    first = auto("blocks", set=BLOCKS, heuristic=None)
    assert (first.strategy, first.heuristic, first.optimal) == ("astar", "auto", "yes")
    assert "given up: 50 blind" in first.notes[-1]
    assert first.cost == auto("blocks", set=BLOCKS, heuristic="zero").cost
    assert work(auto("blocks", set=BLOCKS, heuristic=None, engine="native")) == work(first)
    entries = {entry: entry.read_bytes() for entry in table_cache.iterdir()}
    for entry, content in entries.items():
        entry.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert work(auto("blocks", set=BLOCKS, heuristic=None)) == work(first)
    assert entries and entries == {entry: entry.read_bytes() for entry in table_cache.iterdir()}


def test_instances_with_the_same_rules_and_goal_share_tables(table_cache, monkeypatch):
    auto("tiles")
    with monkeypatch.context() as patch:
        patch.setattr(database, "Chooser", None)
        assert auto("tiles", problem="hardest").cost == 30
    auto("tiles", set="goal board == [[2, 8, 3], [1, 0, 4], [7, 6, 5]]")
    assert len(list(table_cache.iterdir())) == 2


@pytest.mark.usefixtures("small_budgets")
@pytest.mark.parametrize("heuristic", [None, "auto"])
def test_a_trace_changes_no_round(heuristic):
    plain, traced = (auto("blocks", set=BLOCKS, heuristic=heuristic, trace=trace) for trace in (False, True))
    assert (traced.plan, traced.expanded, traced.notes) == (plain.plan, plain.expanded, plain.notes)
    assert plain.heuristic == "auto" and str(traced.trace)


@pytest.mark.usefixtures("small_budgets")
def test_the_default_stays_blind_where_it_was_asked_to_or_tables_say_little():
    for options in ({"heuristic": "zero"}, {"strategy": "bfs"}, {"bound": 9}):
        result = auto("blocks", set=BLOCKS, **{"heuristic": None} | options)
        assert (result.status, result.heuristic, result.notes) == ("solved", None, ())
    result = auto("queens", set="N=6", heuristic=None)
    assert (result.status, result.strategy, result.heuristic) == ("solved", "bfs", None)
    assert "say too little" in result.notes[0]


@pytest.mark.usefixtures("small_budgets")
@pytest.mark.parametrize("heuristic", [None, "auto"])
def test_a_cell_of_very_many_values_is_grouped_into_intervals(heuristic):
    text = "state x: 0..10**9 rule UP then x := x + 1 start x = 0 goal x == 300"
    result = auto(prodsys.loads(text), heuristic=heuristic)
    assert (result.cost, result.optimal, result.heuristic) == (300, "yes", "auto")
    assert "x in 61 intervals" in result.notes[0]


@pytest.mark.usefixtures("small_budgets")
def test_no_tables_are_built_while_a_blind_search_has_cost_far_less(monkeypatch):
    monkeypatch.setattr("prodsys.solving.heuristics.auto.BLIND_GENERATED", 400)
    monkeypatch.setattr(database, "Chooser", None)
    result = auto(prodsys.loads("state x: 0..999 rule UP then x := x + 1 start x = 0 goal x == 300"), heuristic=None)
    assert (result.cost, result.heuristic, result.expanded) == (300, None, 350)


@pytest.mark.usefixtures("small_budgets")
def test_limits_cover_every_round_and_the_tables():
    result = auto("tiles", problem="hardest", max_expansions=30)
    assert (result.reason, result.expanded) == ("expansions", 30)
    assert auto("fifteen", time_limit=1e-6).reason == "time"


@pytest.mark.usefixtures("small_budgets")
def test_a_stop_between_rounds_reports_the_last_one(monkeypatch):
    def refuse(*_):
        raise MemoryError

    monkeypatch.setattr(database, "Chooser", refuse)
    result = auto("blocks", set=BLOCKS, heuristic=None)
    assert (result.status, result.reason, result.strategy, result.expanded) == ("incomplete", "memory", "bfs", 50)


def test_other_strategies_and_jobs_take_it():
    assert auto("tiles", set=FAR, strategy="idastar").optimal == "yes"
    assert auto("blocks", strategy="aostar").cost == 3
    assert auto("lights_out", count=True).solutions == 120
    assert auto("tiles", trace=True).trace is not None
    assert prodsys.check("jugs", heuristic="auto", engine="python").heuristics["auto"].mean_ratio == 1


def test_a_heuristic_of_the_file_that_is_called_auto_comes_first():
    assert auto("blocks", set="heuristic auto = 1").optimal == "if-admissible"


def test_an_easy_problem_imports_nothing_of_it():
    script = "import sys, prodsys; prodsys.solve('blocks'); print([m for m in sys.modules if '.patterns' in m])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_the_cache_command_shows_and_clears_only_its_own_files(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    (tmp_path / f"{'a' * 40}.tables").write_bytes(bytes(100))
    (tmp_path / "notes.txt").write_text("mine")
    assert run(["cache", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["kinds"] == {"tables": {"entries": 1, "bytes": 100}}
    assert run(["cache", "--clear"]) == 0
    assert "Removed" in capsys.readouterr().out
    assert (prodsys.cache().bytes, [each.name for each in tmp_path.iterdir()]) == (0, ["notes.txt"])


def test_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    monkeypatch.setattr(files, "CACHE_LIMIT", 2500)
    first, second, third = (files.cache_entry("tables", name) for name in "abc")
    for age, entry in enumerate((first, second)):
        files.write_cached(entry, bytes(1000))
        os.utime(entry, (age, age))
    files.read_cached(first)
    files.write_cached(third, bytes(1000))
    assert set(files.cache_entries()) == {first, third}
