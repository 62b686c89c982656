"""Parameters, seeds and statistics; users' strategies for games and from both ends; problems written in Python."""

import json
import warnings
from collections import Counter
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import prodsys
from prodsys import Comparison, InputError, cli
from prodsys.cli import commands
from prodsys.results.rows import Row
from prodsys.search import Options, Random, events
from prodsys.search.strategies.best_first import astar
from prodsys.search.strategies.mcts import mcts
from prodsys.testing import Refuted, check_strategy
from tests.lab import research

FILE = research.__file__
TILES = prodsys.load("tiles")
NIM = prodsys.loads("""
state pile: 0..10
state first: bool
rule TAKE(n: 1..3) when n <= pile then pile := pile - n, first := not first
start pile = 10, first = true
goal pile == 0
maximize first
payoff -1 if first else 1
""")


def work(result):
    return result.to_json() | {"engine": None, "seconds": None}


def test_the_generator_is_xoshiro_and_is_even():
    random = Random(SimpleNamespace(options=Options(seed=1)))
    assert all(900 < count < 1100 for count in Counter(random.randrange(5) for _ in range(5000)).values())
    random.s0, random.s1, random.s2, random.s3 = 1, 2, 3, 4
    assert [random.next_word() for _ in range(4)] == [11520, 0, 5927040, 70819200]


def test_parameters_and_seeds_do_the_same_on_both_tiers():
    counts = set()
    for param, seed in [({}, 0), ({}, 1), ({"w": 0}, 1), (["w=0.5", "most=3"], 1), ("shuffle=false", 2)]:
        python, native = (
            prodsys.solve(
                TILES,
                strategy=research.noisy,
                heuristic="zero" if not param else None,
                param=param,
                seed=seed,
                engine=engine,
            )
            for engine in ("python", "native")
        )
        assert work(python) == work(native)
        assert (python.optimal == "unknown") == bool(param)
        counts.add(python.expanded)
    assert len(counts) >= 4


def test_a_heuristic_has_parameters_too():
    def expanded(**options):
        return prodsys.solve(TILES, strategy="astar", **options).expanded

    for engine in ("python", "native"):
        blind = expanded(heuristic=research.misplaced, param={"times": 0}, engine=engine)
        assert blind == expanded(heuristic="zero") > expanded(heuristic=research.misplaced, engine=engine)


@pytest.mark.parametrize(
    ("strategy", "param", "words"),
    [
        ("annealing", "coolin=0.5", "did you mean `cooling`"),
        ("annealing", "cooling", "NAME=VALUE"),
        ("annealing", "cooling=0,5", "must be a number"),
        ("annealing", "cooling=nan", "must be a number"),
        ("hill-climbing", "restarts=1.5", "whole number"),
        ("hill-climbing", "restarts=-1", "at least 0"),
        ("hill-climbing", "restarts=1e30", "62 bits"),
        ("annealing", {"cooling": 10**400}, "62 bits"),
        (None, "x=1", "default strategy"),
        (lambda tree, *, size: 0, (), "no default for `size`"),
    ],
)
def test_a_bad_parameter_is_explained(strategy, param, words):
    with pytest.raises(InputError, match=words):
        prodsys.solve(TILES, strategy=strategy, param=param)


def test_notes_are_in_the_trace_and_on_the_page(tmp_path):
    trace = prodsys.solve(TILES, strategy=research.noisy, trace=True, report=tmp_path / "run.html").trace
    assert events.Noted(1, "pushes", 1) in list(trace) and "most(S1)=1000" in str(trace)
    assert "pushes=1" in (tmp_path / "run.html").read_text("utf-8")


def test_check_audits_a_heuristic_with_its_parameters():
    def status(times):
        options = {"heuristic": research.misplaced, "param": {"times": times}, "require": "admissible"}
        return prodsys.check("tiles", problem="tiny", **options).status

    assert (status(1), status(9)) == ("ok", "failed")


def test_sideways_moves_and_restarts_get_past_a_plateau():
    def solved(**param):
        runs = (
            prodsys.solve("textbook/eight", strategy="hill-climbing", heuristic="W", param=param, seed=seed)
            for seed in range(8)
        )
        return [run for run in runs if run.status == "solved"]

    assert not solved() and solved(sideways=5)
    restarted = solved(restarts=500)
    assert len(restarted) == 8 and all(len(set(run.states)) == len(run.states) for run in restarted)


def test_mcts_finds_the_winning_move_and_claims_nothing(tmp_path):
    result = prodsys.solve(NIM, strategy="mcts", param={"playouts": 2000}, engine="python")
    assert (result.move, result.optimal) == (prodsys.solve(NIM).move, "unknown")
    traced = prodsys.solve(NIM, strategy="mcts", param={"playouts": 5}, trace=True, report=tmp_path / "run.html")
    assert "visits(S0)=5" in str(traced.trace)
    check_strategy(partial(mcts, playouts=20), examples=20)


def test_a_users_strategy_plays_a_game():
    mine = prodsys.solve(NIM, strategy=research.negamax)
    assert (mine.value, mine.move, mine.optimal) == (1, "TAKE(2)", "yes")
    with pytest.raises(InputError, match="is not at the start"):
        prodsys.solve(NIM, strategy=research.forgetful)
    with pytest.raises(InputError, match="does not take `--bound`"):
        prodsys.solve(NIM, strategy=research.forgetful, bound=2)


def test_the_kit_tests_games_and_varies_parameters():
    for name in ("minimax", "alphabeta"):
        check_strategy(name, examples=100)
    check_strategy(research.negamax, options={"slack": []}, examples=50)
    with pytest.raises(Refuted, match=r"(?s)with the slack 1.*minimax gives.*--param slack=1") as caught:
        check_strategy(research.negamax, options={"slack": [1]})
    rules, options = prodsys.loads(caught.value.rules), caught.value.options
    assert len(caught.value.graph.positions) <= 5
    wrong = prodsys.solve(rules, strategy=research.negamax, **options)
    assert wrong.value != prodsys.solve(rules, bound=caught.value.bound).value
    with pytest.raises(Refuted, match=r"with the w 3\.0, found"):
        check_strategy(lambda graph, frontier, *, w=1.0: astar(graph, frontier, Options(weight=w)), optimal=True)


def test_a_users_strategy_searches_from_both_ends():
    mine = prodsys.solve("textbook/salesman", strategy=research.alternating, trace=True)
    assert (mine.cost, mine.direction, mine.optimal) == (375, "both", "yes") and "meets" in str(mine.trace)
    check_strategy(research.alternating, options={"hasty": []}, examples=150)
    with pytest.raises(Refuted, match="with the hasty True, found"):
        check_strategy(research.alternating)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("with_global", r"(?s)uses `CACHE`.*ends in `_of`"),
        ("with_two_types", r"(?s)`best` holds both.*one type throughout"),
        ("with_open_end", "may end without `return`"),
        ("with_wrong_call", "wrong arguments"),
        ("with_unknown_method", "`Tree` has no `children`"),
    ],
)
def test_numbas_refusal_says_what_to_change(name, words):
    with pytest.raises(InputError, match=words):
        prodsys.solve(TILES, strategy=getattr(research, name), engine="native")


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.uint8, np.int64, np.bool_, np.array])
def test_a_heuristic_may_give_numpys_numbers(kind):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert prodsys.solve(TILES, heuristic=lambda state: kind(0)).cost == 5
        problem = research.Climb()
        problem.heuristic = lambda n: kind(n < 10)
        assert prodsys.solve(problem).cost == 4


def command(capsys, *words):
    cli.run([*words, "--json"])
    return json.loads(capsys.readouterr().out)


def test_a_problem_in_python_is_named_on_the_command_line(capsys):
    assert command(capsys, "solve", f"{FILE}:Climb", "--set", "top=9")["cost"] == 4
    assert command(capsys, "explore", f"{FILE}:climbs", "--problem", "low#2")["states"] == 7
    for words, message in [
        (("solve", f"{FILE}:climbs"), "makes 3 problems"),
        (("solve", f"{FILE}:Climb", "--set", "top=0"), "`is_goal` raised ZeroDivisionError"),
        (("solve", f"{FILE}:Climb", "--set", "size=1"), "unexpected keyword"),
        (("solve", FILE), "names no function"),
        (("check", f"{FILE}:Climb"), "is not a rule file"),
    ]:
        assert message in json.dumps(command(capsys, *words))


def test_its_instances_are_named_and_averaged(capsys):
    found = command(capsys, "compare", f"{FILE}:climbs", "--set", "step=1,2", "--strategy", "bfs", "--jobs", "1")
    costs = {
        each["instance"].removeprefix(f"{FILE}:climbs "): (each["runs"], each["cost"]) for each in found["summaries"]
    }
    assert costs == {"low step=1": (2, 3), "high step=1": (1, 6), "low step=2": (2, 4), "high step=2": (1, 7)}


def test_a_sweep_is_repeated_with_seeds_and_resumed(tmp_path):
    options = {"strategy": ["annealing", "astar"], "heuristic": "manhattan", "param": "cooling=0.5,0.99", "jobs": 1}
    options |= {"depth": 6, "instances": 2, "results": tmp_path / "runs.jsonl", "engine": "python"}
    few, more = (prodsys.compare(TILES, repeat=repeat, **options) for repeat in (2, 3))
    assert (more.resumed, len(more.rows)) == (len(few.rows), 2 * 3 * 3)
    assert {row.start for row in few.rows} == {row.start for row in more.rows}
    assert [each.method for each in more.summaries][:2] == [f"annealing cooling={c} manhattan" for c in (0.5, 0.99)]
    assert {row.key for row in Comparison.read(options["results"]).rows} == {row.key for row in more.rows}
    found = prodsys.compare(TILES, repeat=3, seed=5, strategy="annealing", heuristic="manhattan", jobs=1)
    alone = [prodsys.solve(TILES, strategy="annealing", seed=seed).expanded for seed in (5, 6, 7)]
    assert [row.expanded for row in found.rows] == alone and len(set(alone)) > 1


def made_up(**options):
    """The quick method solves only the easier half."""
    expanded = {"sure_1%": [1, 2, 4, 8, 100, 1000], "quick": [3, 5, 10, None, None, None]}
    rows = [
        Row(
            run=1,
            instance="x",
            sample=n,
            strategy=name,
            status="solved" if count else "incomplete",
            expanded=count or 7,
            task=str(n),
            key=f"{name}{n}",
        )
        for name, counts in expanded.items()
        for n, count in enumerate(counts, 1)
    ]
    return Comparison(rows=tuple(rows), **options)


def test_statistics_are_numpys_and_may_be_over_what_all_solved():
    sure, values = made_up().summaries[0], [1, 2, 4, 8, 100, 1000]
    expected = {
        "median": np.median(values),
        "sd": np.std(values, ddof=1),
        "iqr": np.ptp(np.percentile(values, [25, 75])),
    }
    assert {name: sure.stat(name, "expanded") for name in expected} == pytest.approx(expected)
    assert "--common" in repr(made_up())
    common = made_up(stat="iqr", common=True)
    assert [each["median"]["expanded"] for each in common.to_json()["summaries"]] == [2, 5]
    assert r"x & sure\textunderscore{}1\% & 6/6 & 3 & 2 (1.50) \\" in common.table("latex")
    assert r"| x | sure\_1% | 6/6 | 3 | 2 (1.50) |" in common.table("markdown")


def test_a_cactus_has_each_methods_solved_runs_in_order():
    lines = made_up().plot("expanded", kind="cactus").axes[0].lines
    assert [list(line.get_ydata()) for line in lines] == [[1, 2, 4, 8, 100, 1000], [3, 5, 10]]
    (bar, _) = made_up(stat="median,iqr").plot("expanded").axes[0].collections
    assert [x for x, _ in bar.get_segments()[0]] == [2.5, 77]


@pytest.mark.parametrize("name", ["solve", "explore", "compare", "check", "sample"])
def test_help_groups_every_option(name, capsys):
    cli.run([name, "--help"])
    text = capsys.readouterr().out
    assert text.index("The problem:") < text.index("--set ") < text.index("Limits:") < text.index("--time-limit")
    assert all(each.opts[0] in text for each in commands.load(name).params if each.opts[0].startswith("--"))


def test_a_problem_in_python_with_fractions_for_costs_can_be_traced_and_drawn(tmp_path):
    class Tenths:
        def starts(self):
            return [0]

        def successors(self, n):
            return [("up", n + 1, Fraction(1, 10))]

        def is_goal(self, n):
            return n == 1

    assert "up -> 1 g=0.1" in prodsys.solve(Tenths(), strategy="ucs", trace=True).trace.format("text")
    prodsys.explore(Tenths(), bound=1, draw=tmp_path / "space.dot")
    assert "up +0.1" in (tmp_path / "space.dot").read_text("utf-8")


@pytest.mark.parametrize("make_move", [lambda: Counter, lambda: (object(), 1), lambda: (np.arange(3), 1), lambda: "up"])
@pytest.mark.parametrize("cost", [1, True])
def test_a_move_may_be_anything_and_a_cost_any_number(make_move, cost):
    problem = SimpleNamespace(
        starts=lambda: [0], successors=lambda n: [(make_move(), n + 1, cost)], is_goal=lambda n: n == 2
    )
    assert prodsys.solve(problem).cost == 2


def test_a_move_is_told_from_its_parallels_and_must_not_vary():
    arcs = [(("go", "slowly"), 1, 5), (("go", "fast"), 1, 2)]
    problem = SimpleNamespace(starts=lambda: [0], successors=lambda _: arcs, is_goal=bool)
    assert prodsys.solve(problem, strategy="backtrack").cost == 5
    names = iter("abc")
    problem.successors = lambda _: [(next(names), 1, 1)]
    with pytest.raises(InputError, match="must not vary"):
        prodsys.solve(problem, strategy="backtrack")


@pytest.mark.parametrize("option", ["--json", "--trace-format=jsonl"])
def test_json_holds_a_move_whose_keys_are_not_texts(option, tmp_path, capsys):
    (file := tmp_path / "marks.py").write_text(
        "class Marks:\n"
        "    def starts(self): return [0]\n"
        "    def successors(self, n): return [({(0, 1): 'X'}, 1, 1)]\n"
        "    def is_goal(self, n): return n == 1\n"
    )
    assert cli.run(["solve", f"{file}:Marks", option]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["plan"] == [{"(0, 1)": "X"}]


@pytest.mark.parametrize("strategy", ["recognize-act", "hill-climbing", "annealing"])
def test_a_problem_without_a_start_leaves_no_trail(strategy, tmp_path):
    problem = SimpleNamespace(starts=list, successors=lambda _: [], is_goal=bool)
    result = prodsys.solve(problem, strategy=strategy, report=tmp_path / "run.html")
    assert (result.reason, result.trail, result.state) == ("stuck", None, None)
