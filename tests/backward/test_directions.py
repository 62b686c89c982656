"""Cases that other planners get wrong, limits, and the bundled rule sets."""

import pytest

import prodsys
from benchmarks.backward import expert_system
from prodsys import InputError, explore, loads, solve
from prodsys.cases import flatten
from prodsys.views.results import solve_lines
from tests.backward.test_agreement import work
from tests.teaching.reading import graph_rules

ways = pytest.mark.parametrize("direction", ["backward", "both"])
engines = pytest.mark.parametrize("engine", ["python", "native"])


@engines
@pytest.mark.parametrize("h", [None, "s: 1"])
def test_the_first_meeting_is_not_taken_for_the_cheapest(engine, h):
    result = solve(loads(graph_rules("s a 6, a t 6, s t 10", h)), direction="both", engine=engine)
    assert (result.plan, result.cost) == (("GO(t)",), 10)


@ways
@pytest.mark.parametrize("goal", ["x == 3 and y == 0", "x == 3"])
def test_a_rule_may_read_what_it_writes(direction, goal):
    rules = loads(f"state x: 0..5 state y: 0..1 rule UP when x < 5 then x := x + 1 start x = 2, y = 0 goal {goal}")
    assert solve(rules, direction=direction).plan == ("UP",)


@ways
@pytest.mark.parametrize("goal", ["at == t and not spare", "at == t"])
@pytest.mark.parametrize("deadend", ["at == a", "at == a and not spare"])
def test_a_dead_end_on_the_short_route_is_avoided(direction, goal, deadend):
    text = graph_rules("s a, a t, s b, b c, c t", goal=goal, more=f"state spare: bool deadend {deadend}")
    result = solve(loads(text, set="start at = s, spare = false"), direction=direction)
    assert result.plan == ("GO(b)", "GO(c)", "GO(t)")


@ways
def test_no_plan_begins_or_ends_at_a_dead_end(direction):
    text = "state x: 0..3 state y: bool rule UP when x < 3 then x := x + 1 goal x >= 2"
    rules = loads(f"{text} start x = 2, y = true start x = 0, y = false deadend x == 2 and y")
    assert solve(rules, direction=direction).cost == 2
    assert (
        solve(loads(f"{text} start x = 0, y = true deadend x == 2 and y"), direction=direction).status == "unsolvable"
    )


@ways
def test_independent_dead_ends_do_not_multiply(direction):
    rules = loads("""
        state on[1..40, 1..2]: bool
        rule SET(i: 1..40, j: 1..2) then on[i, j] := true
        rule CLEAR(i: 1..40, j: 1..2) then on[i, j] := false
        start on = {(1, 1)} goal on[1, 2]
        deadend any(on[i, 1] and on[i, 2] for i in 1..40)
    """)
    assert solve(rules, direction=direction, engine="python").plan == ("CLEAR(1, 1)", "SET(1, 2)")


@ways
def test_a_mistake_in_a_state_that_no_start_leads_to_is_no_error(direction):
    rules = loads("state x: 0..4 rule HALVE then x := 4 // x start x = 4 goal x == 1")
    assert solve(rules, direction=direction).plan == ("HALVE",)


def test_cells_that_span_several_words_are_regressed_alike_on_both_tiers():
    rules = loads("""
        state a: 0..70 state b: 0..70
        rule AB when a + b <= 70 then a := a + b
        rule BA when a + b <= 70 then b := a + b
        start a = 1, b = 1 goal a == 67
    """)
    python, native = (solve(rules, direction="backward", engine=engine) for engine in ("python", "native"))
    assert work(native) == work(python)
    assert native.cost == solve(rules).cost


@pytest.mark.parametrize("name", ["hanoi", "tiles"])
def test_whole_states_meet_natively_whether_they_are_short_or_long(name):
    python, native = (solve(name, direction="both", strategy="bfs", engine=engine) for engine in ("python", "native"))
    assert work(native) == work(python)


def test_a_partial_goal_is_not_listed():
    result = solve("blocks_n", problem="partial", direction="backward", engine="python")
    assert (result.cost, result.optimal) == (4, "yes")
    assert result.stored < 10_000


def test_both_ends_stop_when_the_forward_side_is_exhausted():
    rules = loads("""
        state key: bool state on[1..30]: bool
        rule FLIP(i: 1..30) when key then on[i] := not on[i]
        rule DROP then key := not key and on[1]
        start key = false, on = {} goal all(on[i] for i in 1..29)
    """)
    for strategy in ("bfs", "ucs", "astar"):
        result = solve(rules, direction="both", strategy=strategy, engine="python", max_expansions=10)
        assert result.status == "unsolvable"


def test_a_heuristic_that_knows_only_the_goal_counts_as_zero():
    result = solve(loads(graph_rules("s a 1, a t 1, s t 3", "s: 2, a: 1")), direction="backward", strategy="astar")
    assert (result.cost, result.optimal, result.heuristic) == (2, "yes", None)
    assert "counts as 0" in result.notes[0]


@pytest.mark.parametrize(
    ("rank", "resolve", "first"), [("", None, "A"), ("rank -1", None, "B"), ("", "specificity", "B")]
)
def test_conflicts_are_resolved_backward_as_forward(rank, resolve, first):
    rules = loads(f"""
        state x: 0..1 state y: bool
        rule A when x == 0 then x := 1
        rule B when x == 0 and y then x := 1 {rank}
        start x = 0, y = true goal x == 1
    """)
    assert solve(rules, direction="backward", strategy="recognize-act", resolve=resolve).plan == (first,)


def test_a_bound_from_both_ends_chooses_breadth_first_search():
    result = solve("tiles", direction="both", bound=5)
    assert (result.strategy, result.heuristic, result.cost) == ("bfs", None, 5)
    with pytest.raises(InputError, match="does not take `--bound`"):
        solve("tiles", direction="both", bound=5, heuristic="manhattan")


def test_a_backward_loop_is_not_shown_as_a_plan():
    lines = list(solve_lines(solve("blocks", direction="backward", strategy="backtrack")))
    assert lines[0].startswith("# Backward from the goal")
    assert any("move 2 leads back to the goal" in line for line in lines)


def test_exploring_backward_counts_states_by_their_distance():
    assert explore("hanoi", direction="backward").layers == (1, 2, 2, 4, 2, 4, 4, 8)
    with pytest.raises(InputError, match="one way at a time"):
        explore("hanoi", direction="both")


HARD = "sum(x[i] * i for i in 1..12) % 97 == 5"


@ways
@pytest.mark.parametrize(
    "text",
    [
        f"rule HARD(i: 1..3) when not ({HARD}) then x[i] := 0 goal x[1] == 0 and x[2] == 0",
        f"rule SET(i: 11..12, d: 0..9) then x[i] := d goal {HARD}",
        f"rule CLEAR(i: 1..3) then x[i] := 0 goal x[1] == 0 and x[2] == 0 deadend {HARD.replace('5', '77')}",
        "rule CLEAR(i: 1..2) then x[i] := 0 cost sum(x[j] * j for j in 1..12) % 7 goal x[1] == 0 and x[2] == 0",
    ],
)
def test_what_does_not_split_into_cases_is_regressed_on_demand(direction, text, monkeypatch):
    monkeypatch.setitem(flatten.Flattener.__init__.__kwdefaults__, "steps", 20_000)
    rules = loads(f"state x[1..12]: 0..9 start x = 1 {text}")
    result = solve(rules, direction=direction)
    assert (result.cost, result.optimal) == (solve(rules).cost, "yes")


def test_what_is_derived_is_kept_with_the_rule_set(monkeypatch):
    rules = prodsys.load("jugs")
    solve(rules, direction="backward")
    monkeypatch.delattr(flatten.Flattener, "cases")
    assert solve(rules, direction="both").cost == 6


def test_a_time_limit_covers_flattening():
    rules = loads(f"state x[1..12]: 0..9 start x = 1 rule HARD when {HARD} then x[1] := 0 goal x[1] == 0")
    assert solve(rules, direction="backward", time_limit=0.01).reason == "time"


def test_a_large_rule_set_is_interpreted_and_does_the_same_work():
    rules = loads(expert_system(1000))
    python, native = (solve(rules, strategy="bfs", max_expansions=11, engine=engine) for engine in ("python", "native"))
    assert (native.expanded, native.generated, native.stored) == (11, python.generated, python.stored)
    assert rules.space.successors.native().function.__module__ == "prodsys.cases.packed"


PUZZLES = """
    animals blocks blocks_n bridge graph hanoi jugs lights_out maze missionaries pancakes pocket_cube queens sokoban
    tiles tsp puzzles/chinese_rings puzzles/decanting puzzles/frogs puzzles/ice puzzles/jealous_couples puzzles/langford
    puzzles/map_colouring puzzles/monkey puzzles/peg_solitaire puzzles/wolf_goat_cabbage textbook/pawn textbook/salesman
"""


@pytest.mark.parametrize("name", PUZZLES.split())
def test_a_bundled_puzzle_costs_the_same_in_every_direction(name):
    rules = prodsys.load(name)
    costs = {solve(rules, direction=way, engine="python").cost for way in ("forward", "backward", "both")}
    assert len(costs) == 1
    assert None not in costs


@ways
@pytest.mark.parametrize("name", ["tictactoe", "counterfeit"])
def test_games_and_reductions_go_forward_only(name, direction):
    with pytest.raises(InputError, match="does not apply"):
        solve(name, direction=direction)


@pytest.mark.parametrize("options", [{"direction": "backward"}, {"direction": "both"}, {"heuristic": "hmax"}])
def test_a_mistake_near_the_start_is_no_proof_that_there_is_no_plan(options):
    rules = prodsys.loads("state x: 0..9 rule HOP then x := x + 1 + 0 // (4 - x) start x = 0 goal x == 9")
    with pytest.raises(prodsys.InputError, match="HOP"):
        prodsys.solve(rules, **options)


def hopping(last, mistake, more=""):
    return loads(f"""
        state x: 0..9000 state on[1..40]: bool
        rule HOP when x < {last} then x := x + 1 + 0 // ({mistake} - x)
        start x = 0, on = {{}} goal x == 9000 {more}
    """)


@ways
def test_a_mistake_far_from_the_start_is_found(direction):
    with pytest.raises(InputError, match="HOP"):
        solve(hopping(8500, 8000), direction=direction, engine="python")


def test_a_mistake_is_sought_backward_where_forward_search_would_not_end():
    flip, options = "rule FLIP(i: 1..40) then on[i] := not on[i]", {"direction": "backward", "engine": "python"}
    with pytest.raises(InputError, match="HOP"):
        solve(hopping(50, 30, flip), **options)
    assert solve(hopping(50, 60, flip), **options).status == "unsolvable"


def test_no_proof_is_claimed_while_a_mistake_may_lie_ahead():
    result = solve(hopping(8500, 8000), direction="backward", max_expansions=600)
    assert (result.status, result.reason) == ("incomplete", "expansions")
