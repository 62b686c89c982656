"""Traces as the command prints them. The manual's course shows a whole table of each notation."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from prodsys import cli, solve, verify
from prodsys.files import bundled_rule_sets
from prodsys.views.trace import table
from tests.teaching.reading import textbook

TEXTBOOK = {name: path for name, path in bundled_rule_sets().items() if name.startswith("textbook/")}
AWKWARD = ["<b>|</b>", "*a*_b_`c`", "[x](y)\\", "&lt;```", "\x1b[2J", "http://a.b"]


class Awkward:
    def starts(self):
        return [(AWKWARD[0],)]

    def successors(self, state):
        return [(text, (text,), 1) for text in AWKWARD if text not in state]

    def is_goal(self, state):
        return AWKWARD[-1] in state


@pytest.fixture
def printed(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a command may draw a picture

    def run(command, code=0):
        assert cli.run(["solve", *shlex.split(command)]) == code
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", sorted(TEXTBOOK.keys() - {"textbook/andor"}))
def test_the_commands_in_a_textbook_file_print_a_trace_and_a_plan_that_verifies(name, printed):
    commands = re.findall(r"^# +prodsys solve (.*)", TEXTBOOK[name].read_text("utf-8"), re.MULTILINE)
    assert commands
    for command in commands:
        text = printed(command)
        assert text.startswith("| ")
        assert "--all" in command or verify(name, text).status == "ok"


def test_json_lines_hold_the_events_and_then_the_result(printed):
    *events, result = map(json.loads, printed("textbook/reexpansion --trace-format jsonl").splitlines())
    assert len(events) == len(textbook("reexpansion", "astar").trace)
    redirection = {"step": 3, "event": "redirected", "node": 1, "parent": 2, "move": "GO(A)", "g": 4}
    assert redirection | {"old_parent": 0, "old_g": 6} in events
    assert (events[0]["name"], events[0]["state"], result["event"], result["cost"]) == ("s", "at = s", "result", 11)
    assert json.loads(printed("textbook/reexpansion --trace --json"))["trace"] == events
    assert json.loads(printed("textbook/reexpansion --trace-format markdown --json"))["trace"].startswith("| Step |")
    assert "trace" not in json.loads(printed("textbook/reexpansion --json"))


def test_json_lines_say_when_they_are_cut(printed):
    assert json.loads(printed("blocks --trace-limit 1 --json"))["trace"][-1] == {"step": 2, "event": "cut"}


def test_the_exit_code_is_that_of_the_search(printed):
    assert "| fail" in printed("textbook/lists --problem no_goal --strategy backtrack-lists --trace", 1)
    assert "loop: it would never end" in printed("blocks --strategy backtrack --trace-format markdown", 3)


def test_users_text_stays_text():
    trace = solve(Awkward(), strategy="bfs", trace=True).trace
    assert "\x1b" not in str(trace) + trace.format("markdown")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(trace.format("markdown"))
    parts = [part for token in tokens for part in token.children or ()]
    assert {part.content for part in parts if part.type != "text"} == {"<br>"}
    moves = [part.content.split(" -> ")[0] for part in parts if " -> " in part.content]
    assert moves == [text.replace("\x1b", "<U+001B>") for text in AWKWARD[1:]]
    assert [token.type for token in tokens].count("fence") == 1 and tokens[-1].type == "fence"


def test_chinese_names_line_up(tmp_path, printed):
    file = tmp_path / "城市.rules"
    rules = "type 城 = {北京, 上海, X, 乌鲁木齐} state 在: 城"
    rules += " rule 去(到: 城) then 在 := 到 start 在 = 北京 goal 在 == 乌鲁木齐"
    file.write_text(rules, "utf-8")
    lines = printed(f"'{file}' --strategy ucs --trace").split("\n\n")[0].splitlines()
    assert "去(上海) -> 上海" in "".join(lines)
    assert len({tuple(map(cell_len, line.split("|"))) for line in lines}) == 1


def test_a_long_list_is_shortened_and_a_wide_table_wrapped():
    trace = textbook("eight", "bfs", problem="far", trace_limit=80).trace
    assert re.search(r" \(\d+ more\)$", table(trace).rows[-1][-2]) and table(trace).rows[-1][-1].startswith("(50 more)")
    assert max(map(len, str(trace).splitlines())) <= 120


@pytest.mark.parametrize(
    ("name", "strategy", "options", "words"),
    [
        ("eight", "hill-climbing", {}, "(stuck: no move lowers h)"),
        ("eight", "recognize-act", {}, "(loop: this state came before)"),
        ("queens", "recognize-act", {}, "(stuck: no rule applies)"),
        ("pawn", "recognize-act", {}, "(stuck: dead end)"),
        ("pawn", "backtrack1", {}, "loop: back to (2,1)"),
        ("pawn", "backtrack1", {"bound": 1}, "at the bound: back to Outside"),
        ("pawn", "bfs", {}, "ENTER(1) -> (1,1): dead end"),
        ("pawn_tree", "dfs", {"bound": 5}, "at the bound"),
        ("reexpansion", "idastar", {}, "new pass: f up to 11"),
        ("reexpansion", "astar", {"weight": 2}, "GO(B) -> B g=3 h=5 f=13"),
        ("reexpansion", "astar", {}, "GO(A) -> A g=4 h=1 f=5: was g=6 via s, reopened"),
        ("reexpansion", "modified-a", {}, "C(1) B(3) A(6)"),
        ("best_first", "beam", {"width": 2}, "dropped: G(4) E(5)"),
        ("pointers", "graphsearch", {"order": "h"}, "GO(2) -> 2 g=4 h=2"),
        ("pointers", "graphsearch", {"order": "h"}, "then 2 -> 4 g=3 h=5: was g=4 via 6"),
    ],
)
def test_a_table_says_what_happened(name, strategy, options, words):
    assert any(words in cell for row in table(textbook(name, strategy, **options).trace).rows for cell in row)


def test_an_untraced_search_loads_nothing_for_traces():
    code = "import sys; from prodsys import cli; cli.run(['solve', 'blocks']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "prodsys.search.run" in modules
    assert not [name for name in modules if name.startswith(("prodsys.search.recording", "prodsys.views.trace"))]
