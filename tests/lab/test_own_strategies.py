import inspect
import sys

import pytest

import prodsys
from prodsys.solving import plugins
from tests.lab import own

TILES = prodsys.load("tiles")


@pytest.mark.parametrize(
    ("direction", "engine"), [("forward", "python"), ("backward", "python"), ("forward", "native")]
)
def test_a_users_strategy_works_like_ours(direction, engine):
    mine = prodsys.solve(TILES, strategy=f"{own.__file__}:best_first", direction=direction, engine=engine)
    ours = prodsys.solve(TILES, strategy="astar", direction=direction)
    assert (mine.plan, mine.expanded, mine.stored, mine.optimal) == (
        ours.plan,
        ours.expanded,
        ours.stored,
        ours.optimal,
    )
    assert mine.engine == engine


def test_it_gets_limits_a_bound_and_a_trace():
    def solve(**options):
        return prodsys.solve(TILES, strategy=own.best_first, **options)

    assert (solve(max_expansions=2).reason, solve(bound=4).reason, solve(bound=5).cost) == ("expansions", "bound", 5)
    assert str(solve(trace=True).trace) == str(prodsys.solve(TILES, strategy="astar", trace=True).trace)


def test_it_is_found_by_an_entry_point(tmp_path, monkeypatch):
    (folder := tmp_path / "mine-1.0.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (folder / "entry_points.txt").write_text("[prodsys.strategies]\nmine = tests.lab.own:best_first\n")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(plugins, "installed", plugins.installed.__wrapped__)
    result = prodsys.solve(TILES, strategy="mine")
    assert (result.strategy, result.cost) == ("mine", 5)


def test_failure_is_a_proof_only_where_it_is_declared():
    assert prodsys.solve(TILES, strategy=own.undeclared).status == "incomplete"
    assert prodsys.solve(TILES, strategy=own.defeatist).status == "unsolvable"


@pytest.mark.parametrize(
    ("name", "engine", "message", "line"),
    [
        ("uncompilable", "native", "Numba cannot compile", 3),
        ("boastful", "auto", "a plan that does not work", 0),
        ("unlinked", "auto", "do not lead back to a start", 0),
        ("returning_a_node", "python", "must return SOLVED", 1),
        ("returning_a_node", "native", "must return SOLVED", 1),
        ("empty_handed", "auto", "without reporting a solution", 0),
        ("raising", "auto", "ZeroDivisionError", 1),
        ("misnamed", "auto", "did you mean `frontier`", 0),
    ],
)
def test_a_fault_is_shown_at_its_line(name, engine, message, line):
    function = getattr(own, name)
    with pytest.raises(prodsys.InputError, match=message) as caught:
        prodsys.solve(TILES, strategy=function, engine=engine)
    span = caught.value.diagnostics[0].span
    assert (span.source.name, span.line) == (own.__file__, inspect.getsourcelines(function)[1] + line)


@pytest.mark.parametrize(
    ("rules", "options"),
    [(TILES, {"direction": "backward"}), (TILES, {"bound": 6}), (own.Doubling(5), {})],
)
def test_a_plan_begins_at_a_start_in_every_space(rules, options):
    assert prodsys.solve(rules, strategy=own.best_first, **options).cost in (3, 5)
    with pytest.raises(prodsys.InputError, match="do not lead back to a start"):
        prodsys.solve(rules, strategy=own.unlinked, **options)


@pytest.mark.parametrize(
    ("use", "hint"),
    [
        (lambda frontier, node: frontier.append(node), "`pop`, `push`"),
        (lambda frontier, node: frontier.push(node, (1, 2)), "a priority is one number"),
    ],
)
def test_a_container_that_is_used_like_one_of_pythons_gets_a_hint(use, hint):
    with pytest.raises(prodsys.InputError) as caught:
        prodsys.solve(TILES, strategy=lambda graph, frontier: use(frontier, graph.starts()[0]))
    assert hint in caught.value.diagnostics[0].hint
