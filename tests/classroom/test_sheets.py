"""Exam sheets, tree search, ranks, and the best line of a game's picture."""

import re

import pytest

import prodsys
from prodsys import cli
from prodsys.search.events import Generated
from prodsys.views.latex import escaped
from prodsys.views.picture.narration import story_of

GAME = """
state at: {Start, Slow, Slower, Won}
rule DAWDLE when at in {Start, Slow} then at := Slow if at == Start else Slower
rule WIN then at := Won
start at = Start
goal at == Won
maximize true
payoff 1
"""


@pytest.mark.parametrize("form", [[], ["--json"], *(["--trace-format", f] for f in ("markdown", "latex", "jsonl"))])
@pytest.mark.parametrize("strategy", ["astar", "idastar", "hill-climbing", "backtrack-lists"])
def test_a_sheet_shows_the_answer_nowhere(strategy, form, tmp_path, capsys):
    figure, page = tmp_path / "figure.tex", tmp_path / "page.html"
    words = ["solve", "romania", "--strategy", strategy, "--names", "letters", *form]
    assert cli.run([*words, "--blank-after", "1", "--draw", str(figure)]) == 0
    assert "Arad" in (printed := capsys.readouterr().out)
    assert not re.search("Bucharest|Solved|Pitesti", printed + figure.read_text())
    if not form:
        assert cli.run([*words, "--trace", "--trace-limit", "1", "--report", str(page)]) == 0
        assert not re.search(r"GO\(Bucharest\)|Solved in", capsys.readouterr().out + page.read_text("utf-8"))
        assert cli.run([*words, "--trace-limit", "1", "--draw", str(figure)]) == 0
        assert "Bucharest" not in capsys.readouterr().out + figure.read_text()


def test_a_sheet_has_the_rows_of_its_key():
    options = {"strategy": "astar", "names": "letters", "trace": True}
    key, sheet = (prodsys.solve("textbook/eight", blank_after=n, **options).trace for n in (None, 2))
    key_rows, rows = ([r for r in each.format("markdown").split("\n") if r.startswith("|")] for each in (key, sheet))
    assert (key.names[:3], len(rows), rows[:5]) == (("s", "A", "B"), len(key_rows), key_rows[:5])
    assert all(re.fullmatch(r"\| \d+ [| ]+", row) for row in rows[5:])
    assert len(sheet.steps) == 3


def test_text_stays_text_in_latex():
    assert escaped(r"\input{x} 5% a_b") == r"\textbackslash{}input\{x\} 5\% a\textunderscore{}b"


def test_the_real_rules_of_the_pawn_give_every_node_of_the_usual_drawing():
    result = prodsys.solve("textbook/pawn", strategy="dfs", tree=True, bound=5, trace=True)
    *_, (_, scene) = result.trace.replay()
    paths = {
        " ".join("{}{}".format(*scene.nodes[n].state.at) for n in scene.path_to(node)[1:])
        for node in range(len(scene.nodes))
    }
    leaves = "11,12 22 21 31,12 22 32,12 22 23,13 12 22 21 31,13 23,13 14 24 34 44,14"
    assert set(leaves.split(",")) <= paths
    assert all(len(set(path.split())) == len(path.split()) for path in paths)
    assert [state.at for state in result.states[1:]] == [(1, 3), (1, 4), (2, 4), (3, 4), (4, 4)]


def test_a_tree_has_a_node_for_each_loop_free_path():
    result = prodsys.solve("graph", set="goal false", strategy="bfs", tree=True, trace=True)
    assert [result.trace.names[e.node] for e in result.trace if isinstance(e, Generated)] == [*"SABC", "C'", "G", "G'"]
    assert result.status == prodsys.solve("jugs", problem="six_three", strategy="dfs", tree=True).status == "unsolvable"


@pytest.mark.parametrize("strategy", ["backtrack1", "recognize-act"])
def test_ranks_are_shown_in_the_conflict_set(strategy):
    rules = prodsys.loads("state x: 0..2 rule TO(n: 1..2) when x == 0 then x := n rank 1.5 - n start x = 0 goal x == 2")
    trace = prodsys.solve(rules, strategy=strategy, trace=True).trace
    assert "TO(2)[-0.5] TO(1)[0.5]" in str(trace)
    assert "TO(1)[0.5]" in {
        text for step in story_of(trace).steps for each in step.listings for text, _ in each.entries
    }
    assert prodsys.play(rules).ranks() == (-0.5, 0.5)


@pytest.mark.parametrize(
    ("name", "strategy"),
    [(None, "minimax"), (None, "alphabeta"), ("puzzles/nim", "alphabeta"), ("puzzles/hexapawn", "minimax")],
)
def test_the_picture_of_a_game_marks_the_line_of_the_plan(name, strategy):
    rules = prodsys.load(name) if name else prodsys.loads(GAME)
    result = prodsys.solve(rules, strategy=strategy, trace=True)
    story = story_of(result.trace)
    marked = [story.arcs[arc].label for arc, style in sorted(story.last_looks()[1].items()) if style == "solution"]
    assert marked == list(result.plan)
    assert name or result.plan == ("WIN",)
