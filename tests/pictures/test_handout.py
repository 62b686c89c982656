"""A page is handed to students, so it holds nothing of the author's but the problem."""

import html
import re

import pytest

import prodsys
from prodsys import cli
from prodsys.files import bundled_rule_sets


def page_of(folder, *arguments):
    cli.run(["solve", *map(str, arguments), "--engine", "python", "--report", str(folder / "run.html")])
    return (folder / "run.html").read_text("utf-8")


def source_in(page):
    return html.unescape(re.sub("<[^>]*>", "", re.search('<pre id="source"[^>]*>(.*?)</pre>', page, re.DOTALL)[1]))


@pytest.mark.parametrize("more", [[], ["--set", "goal x > 99"], ["--heuristic", "FOLDER/mine.py:h"]])
def test_no_comment_path_or_other_problem_is_on_the_page(tmp_path, more):
    (tmp_path / "mine.py").write_text("def h(state): return 0")
    (tmp_path / "base.rules").write_text('const N = 7777\nconst sign = "#" # SECRET\nstate x: 0..9\n')
    (tmp_path / "main.rules").write_text(
        f"""# SECRET
        use "{tmp_path}/base.rules"
        rule UP  # SECRET
          ＃ SECRET
          when x < N
          then x := x + 1  # SECRET
        start x = 0
        goal x == 8888
        problem near
          goal x == N
        problem SECRET
          start x = 5
        """,
        "utf-8",
    )
    more = [word.replace("FOLDER", str(tmp_path)) for word in more]
    page = page_of(tmp_path, tmp_path / "main.rules", "--problem", "near", "--set", "N=3", *more)
    assert not [text for text in ("SECRET", "7777", "8888", tmp_path.name, "prodsys check") if text in page]
    assert source_in(page).startswith('const N = 3\nconst sign = "#"\nstate x: 0..9\nrule UP\n  when x < N\n')


def test_a_table_that_replaces_another_is_the_one_shown(tmp_path):
    source = source_in(page_of(tmp_path, "textbook/salesman", "--trace-limit", 1))
    assert "[  0, 100, 125, 100,  75]" in source
    assert "11" not in source


@pytest.mark.parametrize("name", [name for name in bundled_rule_sets() if "textbook" in name] + ["sokoban"])
def test_the_declarations_shown_are_the_same_problem(name):
    rules = prodsys.load(name)
    shown = prodsys.loads("\n".join(text for _, text in rules.file.declarations_in_force()))
    assert (shown.code(), shown.model.starts) == (rules.code(), rules.model.starts)


def test_a_pddl_task_loses_its_comments(tmp_path):
    action = "(:action walk :parameters (?a ?b) ; SECRET\n :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))"
    (tmp_path / "d.pddl").write_text(f"; SECRET\n(define (domain d) (:predicates (at ?x)) {action})")
    (tmp_path / "p.pddl").write_text("(define (problem p) (:domain d) (:objects x y) (:init (at x)) (:goal (at y)))")
    page = page_of(tmp_path, tmp_path / "d.pddl", "--problem", tmp_path / "p.pddl", "--strategy", "bfs")
    assert "SECRET" not in page
    assert tmp_path.name not in page
    assert "(:goal (at y))" in source_in(page)


def test_advice_for_a_terminal_stays_off_the_page(tmp_path):
    outcome = re.search('<p id="outcome">(.*?)</p>', page_of(tmp_path, "tictactoe", "--problem", "edge_reply"))[1]
    assert outcome.endswith("the line shown is best play on both sides. Symmetric states count as one.")
