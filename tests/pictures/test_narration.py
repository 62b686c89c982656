"""Sentences are true, and hold what a student needs in order to check them."""

import re

import pytest

import prodsys
from prodsys.search.events import Selected, Solved
from prodsys.search.outcomes import FAIL
from prodsys.views.picture.cards import label_lines
from prodsys.views.picture.narration import story_of


def story(rules, **options):
    return story_of(prodsys.solve(rules, trace=True, engine="python", **options).trace)


def sentences(told):
    return " ".join(step.sentence for step in told.steps)


def reasons(told):
    return {choice.reason for step in told.steps if step.question for choice in step.question.choices}


def test_a_cut_off_states_its_comparison_and_where_its_limit_comes_from():
    at_root = story("puzzles/nim").steps[-2].sentence
    assert "v = 1 ≥ β = 1, the most that any position is worth, so 10 other moves are cut off" in at_root
    told = story("tictactoe", bound=2)
    assert "v = -1 ≤ α = 1, which MAX is sure of at S0" in sentences(told)
    assert "α cut-off: -1 ≤ 1" in {arc.label for arc in told.arcs}
    assert "MIN now has v = -1, which is ≤ α = 1." in reasons(told)


def test_the_question_about_a_cut_off_has_the_search_s_answer():
    steps = [step for step in story("puzzles/nim", problem="balanced").steps if "cut off?" in str(step.question)]
    answers = [step.question.choices[0].text == "cut-off" for step in steps]
    assert answers == ["cut off" in step.sentence for step in steps]
    assert set(answers) == {True, False}


def test_a_card_has_the_current_window():
    windows = [step.looks[0].values[1] for step in story("tictactoe", bound=2).steps if 0 in step.looks]
    assert (windows[0], windows[-1]) == ("α=-10  β=10", "α=1  β=10")


def test_a_value_from_the_table_names_the_position_that_gave_it():
    assert "leads to S3; it is symmetric to S2, which has been valued" in sentences(story("tictactoe", bound=2))
    again = re.findall(r"leads to (\w+); (\w+) has been valued before", sentences(story("puzzles/nim")))
    assert again
    assert all(name == earlier for name, earlier in again)


@pytest.mark.parametrize("strategy", ["backtrack-lists", "backtrack1", "astar", "dfs"])
def test_a_node_at_the_bound_is_not_said_to_have_no_rules(strategy):
    told = story("tiles", strategy=strategy, bound=1)
    assert "lies at the bound" in sentences(told)
    assert not re.search("no rule applies|no successors", sentences(told) + str(told.last_looks()))


def test_backjumping_never_clears_a_move_that_it_has_just_blamed():
    steps = story("textbook/queens", set="N=6", strategy="backjump").steps
    assert steps[6].sentence.endswith("PLACE(3, 5) and PLACE(4, 2), but not with PLACE(5, 4).")
    assert steps[7].sentence.startswith("S4 is jumped over: PLACE(5, 4) was not to blame")


def test_a_goal_from_a_strategy_s_own_list_has_its_own_step():
    def oldest_first(tree):
        waiting = list(tree.starts())
        for node in waiting:
            if tree.is_goal(node):
                return tree.solution(node)
            waiting += tree.expand(node)
        return FAIL

    trace = prodsys.solve("blocks", strategy=oldest_first, trace=True).trace
    assert trace.steps[-1][:2] == (Selected(10, None), Solved(10))
    assert re.search(r"\| 11 +\| S10 +\| goal", str(trace))
    assert story_of(trace).steps[-1].sentence.startswith("S10 is selected; S10 is a goal")


def test_each_pass_has_its_bound_and_each_cut_its_comparison():
    told = story("textbook/eight", strategy="idastar")
    assert list(dict.fromkeys(step.standing for step in told.steps)) == ["pass 1, f ≤ 4", "pass 2, f ≤ 5"]
    assert "is cut off, since f = 6 > 5" in sentences(told)
    told = story("blocks", strategy="iddfs")
    assert told.steps[-1].standing == "pass 4, depth ≤ 3"
    assert "would make the depth 3 > 2" in sentences(told)
    assert "f = 400 ≥ 375" in sentences(story("textbook/salesman", strategy="branch-and-bound"))


def test_ao_star_gives_its_sums_from_the_bottom_up():
    step = story("textbook/andor").steps[2]
    assert "bottom-up, q(n1) = 1 + 4 = 5, then q(n0) = 2 + 1 + 1 = 4 (its mark moves to REDUCE(2))" in step.sentence
    assert [text for text, _ in step.listings[0].entries][2:] == [
        "n0, REDUCE(1): 1 + 5 = 6",
        "n0, REDUCE(2): 2 + 1 + 1 = 4 ✓",
    ]


def test_arcs_have_their_costs_unless_all_are_one(tmp_path):
    rules = prodsys.loads("""
        state x: 0..2
        rule DEAR when x == 0 then x := 1 cost 5
        rule CHEAP when x == 0 then x := 1 cost 0.5
        rule ON when x == 1 then x := 2
        start x = 0
        goal x == 2
    """)
    assert [label_lines(arc) for arc in story(rules, strategy="ucs").arcs] == [["CHEAP +0.5"], ["ON +1"]]
    prodsys.explore(rules, draw=tmp_path / "a.svg")
    assert ">CHEAP +0.5; DEAR +5<" in (tmp_path / "a.svg").read_text("utf-8")
    assert all(label_lines(arc) == [arc.label] for arc in story("blocks").arcs)


@pytest.mark.parametrize(
    "options",
    [
        {"strategy": "bfs"},
        {"strategy": "dfs", "bound": 5},
        {"strategy": "beam", "width": 2},
        {"strategy": "bfs", "direction": "both"},
    ],
)
def test_the_nodes_drawn_as_open_are_those_in_the_lists(options):
    trace = prodsys.solve("textbook/eight", trace=True, **options).trace
    statuses = {}
    for step, (_, scene) in zip(story_of(trace).steps, trace.replay(), strict=False):
        statuses |= {node: look.status for node, look in step.looks.items()}
        listed = {node for (name, _), nodes in scene.lists.items() if name != "CLOSED" for node in nodes}
        assert {node for node, status in statuses.items() if status == "open"} == listed


@pytest.mark.parametrize("rules", ["textbook/eight", "graph"])
def test_the_two_sides_share_no_name(rules):
    names = [node.name for node in story(rules, direction="both").nodes]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("rules", "options", "reason"),
    [
        ("blocks", {"strategy": "bfs"}, "Another node joined OPEN before S2."),
        ("blocks", {"strategy": "bfs"}, "S4 is at depth 2, and another is shallower."),
        ("blocks", {"strategy": "dfs"}, "S2 is at depth 1, and another is deeper."),
        ("textbook/queens", {"strategy": "backtrack"}, "PLACE(2, 3) has been tried already."),
        ("textbook/eight", {"strategy": "idastar"}, "S1 is cut off, since f = 6 > 4."),
        ("textbook/reexpansion", {"strategy": "modified-a"}, "A has g = 6, and another has less."),
        ("textbook/eight", {"strategy": "beam", "width": 2}, "S4 is not in LAYER, which goes first."),
        ("textbook/andor", {}, "n4 is not under the marks."),
        ("tictactoe", {"strategy": "minimax", "bound": 2}, "MIN keeps the lesser of the two."),
    ],
)
def test_a_wrong_answer_has_its_own_reason(rules, options, reason):
    assert reason in reasons(story(rules, **options))


@pytest.mark.parametrize("rules", ["textbook/eight", "textbook/queens", "textbook/andor", "puzzles/hexapawn"])
def test_every_step_has_a_sentence(rules):
    assert all(step.sentence.endswith(".") and step.named for step in story(rules).steps)


def test_a_box_on_a_target_looks_unlike_any_other():
    states = prodsys.solve("sokoban", problem="corridor").states
    assert ["$" in str(state) for state in states] == [True, True, False]
    assert "*" in str(states[-1])
