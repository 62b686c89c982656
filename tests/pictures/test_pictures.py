"""Pictures in files, and the stories and layouts behind them."""

import json
import shlex
import sys
from io import BytesIO
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import pygraphviz
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

import prodsys
from prodsys import cli
from prodsys.search.catalog import PATH, STRATEGIES
from prodsys.search.outcomes import FAIL
from prodsys.views.picture.cards import ARCS, NODES, Cards
from prodsys.views.picture.layout import lay_out
from prodsys.views.picture.narration import story_of
from prodsys.views.picture.painting import paint
from prodsys.views.picture.shapes import Box, Sprite, Text, padded, text_width

ROOT = Path(__file__).parents[2]
SVG = "{http://www.w3.org/2000/svg}"
README_PICTURE = "prodsys solve textbook/eight --strategy astar --ties earliest --draw docs/images/search.svg"


def texts(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def story(rules, **options):
    return story_of(prodsys.solve(rules, trace=True, engine="python", **options).trace)


def named(told, arc):
    return told.nodes[arc.tail].name, *(told.nodes[head].name for head in arc.heads)


def arcs_in_style(told, style):
    return {named(told, told.arcs[arc]) for arc, its in told.last_looks()[1].items() if its == style}


def laid_out(told):
    sizes = Cards(told).sizes
    return sizes, lay_out(told, sizes, range(len(told.nodes)), range(len(told.arcs)))


class Network:
    def __init__(self, arcs, estimates):
        self.arcs, self.estimates = arcs, estimates

    def starts(self):
        return [0]

    def successors(self, state):
        return [(f"to {head}", head, cost) for tail, head, cost in self.arcs if tail == state]

    def is_goal(self, state):
        return state == 5

    def heuristic(self, state):
        return self.estimates[state]


@settings(max_examples=120)
@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5), st.integers(0, 6)), min_size=4, max_size=12),
    st.lists(st.integers(0, 6), min_size=6, max_size=6),
    st.sampled_from([name for name, each in STRATEGIES.items() if each.solves == (PATH,) and name != "backjump"]),
)
def test_any_search_of_any_graph_is_drawn_apart_with_its_plan_marked(arcs, estimates, strategy):
    result = prodsys.solve(Network(arcs, estimates), strategy=strategy, trace=True, max_expansions=30)
    told = story_of(result.trace)
    states = list(map(str, result.states or ()))
    assert arcs_in_style(told, "solution") == set(pairwise(states))
    sizes, layout = laid_out(told)
    boxes = [(*corner, *sizes[node]) for node, corner in layout.corners.items()]
    assert all(0 <= x <= layout.width - w and 0 <= y <= layout.height - h for x, y, w, h in boxes)
    for a, b in combinations(boxes, 2):
        assert any(a[n] + a[n + 2] < b[n] or b[n] + b[n + 2] < a[n] for n in (0, 1))
    for before, step in pairwise(told.steps):
        assert step.named <= set(step.nodes)
        if step.question:
            assert [choice.verdict for choice in step.question.choices].count("right") == 1
            assert all(choice.node in (None, *before.nodes) for choice in step.question.choices)
            assert all(choice.reason for choice in step.question.choices if choice.verdict != "right")


def test_no_two_statuses_or_styles_differ_by_colour_alone():
    def greyed(fill, pen):
        return int(fill[3:5], 16) > 240, pen.width, pen.dash

    assert len({greyed(*look) for look in NODES.values()}) == len(NODES)
    pens = [pen[1:] for name, pen in ARCS.items() if name != "cut"]  # which ends in a note, and has no arrow
    assert len(set(pens)) == len(pens)


def test_pointers_are_redirected_and_expansions_numbered():
    told = story("textbook/reexpansion")
    assert arcs_in_style(told, "dropped") == {("s", "A"), ("s", "B")}
    orders = {told.nodes[node].name: look.order for node, look in told.last_looks()[0].items()}
    assert orders == {"s": "1", "A": "2,4,7", "B": "3,6", "C": "5", "G": ""}
    assert "its pointer turns from s to B, and it goes back to OPEN" in told.steps[3].sentence


def test_a_connector_has_a_bow_and_the_solution_graph_is_marked():
    told = story("textbook/andor")
    assert arcs_in_style(told, "solution") == {("n0", "n4", "n5"), ("n4", "n8"), ("n5", "n7", "n8")}
    for arc, route in laid_out(told)[1].routes.items():
        heads = len(told.arcs[arc].heads)
        assert (len(route.arrows), len(route.curves)) == (heads, 1 + heads + (heads > 1))


def test_of_many_connectors_those_never_used_are_only_counted():
    rules = prodsys.loads(
        "state x: 0..20 rule R(v: 1..9) when x == 0 split x := v split x := v + 10 cost v start x = 0 goal x > 0"
    )
    told = story(rules)
    assert [named(told, arc) for arc in told.arcs] == [("0", "1", "11"), ("0", "8 more")]


def test_only_alpha_beta_cuts_off():
    assert not arcs_in_style(story("tictactoe", bound=2, strategy="minimax"), "cut")
    told, result = story("tictactoe", bound=2), prodsys.solve("tictactoe", bound=2)
    assert arcs_in_style(told, "cut")
    looks, styles = told.last_looks()
    assert tuple(told.arcs[arc].label for arc, style in styles.items() if style == "solution") == result.plan
    assert looks[0].values[0] == f"v = {result.value}"


def test_the_backward_tree_of_a_bidirectional_search_lies_under_the_forward_one():
    told = story("textbook/eight", direction="both", strategy="bfs")
    corners = laid_out(told)[1].corners
    forward, backward = ([y for n, (_, y) in corners.items() if told.nodes[n].backward == way] for way in (False, True))
    assert max(forward) < min(backward)
    assert len(arcs_in_style(told, "solution")) == 5 + 1  # the moves, and the meeting


def test_a_subgoal_is_drawn_as_its_conjuncts(tmp_path):
    prodsys.solve("blocks", set="goal on[A] == C and on[C] == B", direction="backward", draw=tmp_path / "a.svg")
    assert {"G0", "on[A] == C", "on[C] == B"} <= set(texts(tmp_path / "a.svg"))


def test_a_user_s_strategy_is_drawn(tmp_path):
    def newest_first(tree, stack):
        for start in tree.starts():
            stack.push(start)
        while stack:
            if tree.is_goal(node := stack.pop()):
                return tree.solution(node)
            for child in tree.expand(node):
                stack.push(child)
        return FAIL

    result = prodsys.solve("blocks", strategy=newest_first, draw=tmp_path / "a.svg")
    assert set(result.plan) < set(texts(tmp_path / "a.svg"))


def test_a_pddl_task_is_drawn_with_its_actions(tmp_path):
    action = "(:action walk :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))"
    task = prodsys.loads(
        f"(define (domain d) (:predicates (at ?x)) {action})",
        problem="(define (problem p) (:domain d) (:objects x y) (:init (at x)) (:goal (at y)))",
    )
    prodsys.solve(task, strategy="bfs", draw=tmp_path / "a.svg", report=tmp_path / "a.html")
    assert {"(at x)", "(at y)", "(walk x y)"} <= set(texts(tmp_path / "a.svg"))
    page = (tmp_path / "a.html").read_text("utf-8")
    assert '"fired":[["(walk x y)",0]]' in page
    assert 'data-rule="0"' in page


def test_every_format_holds_the_picture_and_users_text_as_text(tmp_path):
    odd = "<b>&amp;\\N 中"
    rules = prodsys.loads(
        f'state a[1..2]: {{"x", "{odd}"}} rule SET(v: {{"{odd}"}}) then a[1] := v start a = "x" goal a[1] != "x"'
    )
    for suffix in ("svg", "png", "pdf", "dot"):
        result = prodsys.solve(rules, draw=tmp_path / f"a.{suffix}")
    assert {odd, *result.plan} <= set(texts(tmp_path / "a.svg"))
    pygraphviz.AGraph(str(tmp_path / "a.dot")).draw(str(tmp_path / "b.svg"), prog="dot")
    assert {odd, *result.plan} <= set(texts(tmp_path / "b.svg"))
    size = [2 * float(ElementTree.parse(tmp_path / "a.svg").getroot().get(side)) for side in ("width", "height")]
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == pytest.approx(size, abs=4)
        assert (0x15, 0x80, 0x3D) in {colour for _, colour in image.convert("RGB").getcolors(1 << 20)}
    assert b"/Font" in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ("blocks", {}),
        ("blocks", {"bound": 1}),
        ("missionaries", {}),
        ("jugs", {}),
        ("hanoi", {"direction": "backward"}),
    ],
)
def test_explore_draws_each_state_that_it_counts(tmp_path, rules, options):
    found = prodsys.explore(rules, draw=tmp_path / "a.svg", **options)
    names = [text for text in texts(tmp_path / "a.svg") if text[0] == "S" and text[1:].isdigit()]
    assert len(names) == found.states + found.deadends
    prodsys.explore(rules, draw=tmp_path / "a.dot", **options)
    assert (tmp_path / "a.dot").read_text("utf-8").count(">dead end<") == found.deadends


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("word", ["Internationalisation_Ministry", "rrrrttttffffrrrr", "W = <W> & W"])
def test_a_long_name_keeps_to_its_room_in_whatever_font_is_installed(word, bold):
    text = Sprite(text_width(word, 16, bold), 20, [Text(0, 10, word, 16, bold=bold, anchor="start")])
    with Image.open(BytesIO(paint(padded(text, 60), "png"))) as image:
        left, _, right, _ = ImageOps.invert(image.convert("L")).getbbox()
    assert 0.8 * text.width < (right - left) / 2 <= text.width + 2


@pytest.mark.parametrize("rules", ["textbook/andor", "hanoi_reduction", "textbook/reexpansion"])
def test_tags_and_numbers_lie_inside_the_cards_of_a_graph_and_hide_no_arrowhead(rules):
    told = story(rules)
    cards = Cards(told)
    for node, look in told.last_looks()[0].items():
        width, height = cards.sizes[node]
        for box in (shape for shape in cards.card(node, look) if isinstance(shape, Box)):
            assert 0 <= box.x <= width - box.width
            assert 0 <= box.y <= height - box.height


def test_a_large_picture_is_made_in_silence(tmp_path, capfd):
    rules = prodsys.loads("state x: 0..1100 rule R(v: 1..1100) when x == 0 then x := v start x = 0 goal x == 1100")
    prodsys.solve(rules, strategy="bfs", draw=tmp_path / "a.svg", engine="python")
    assert len(texts(tmp_path / "a.svg")) > 1000
    assert not capfd.readouterr().err


def test_explore_draws_each_move(tmp_path):
    prodsys.explore("blocks", draw=tmp_path / "a.svg")
    assert sum("MOVE(" in text for text in texts(tmp_path / "a.svg")) == 30


def test_a_picture_that_is_cut_short_says_so(tmp_path, capsys):
    picture = str(tmp_path / "a.svg")
    assert cli.run(["explore", "hanoi", "--set", "N=5", "--draw", picture]) == 0
    assert texts(picture)[-1].endswith("states of 243 are shown.")
    assert cli.run(["solve", "textbook/eight", "--trace-limit", "2", "--draw", picture]) == 0
    assert texts(picture)[-1].startswith("Only the first part of the search is shown: 2 steps and 7 nodes.")
    assert "OPEN" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("solve mine.svg --draw mine.svg", "not overwritten"),
        ("solve blocks --draw tree.jpg", "`.svg`"),
        ("solve blocks --report run.rules", "`.html`"),
        ("explore blocks --draw nowhere/a.svg", "no folder"),
        ("solve blocks --report run.html", 'pip install \\".[pictures]\\"'),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    Path("mine.svg").write_text(source := "state x: bool start x = true goal x")
    assert cli.run([*arguments.split(), "--json"]) == 2
    assert words in json.dumps(json.loads(capsys.readouterr().out))
    assert [path.read_text() for path in tmp_path.iterdir()] == [source]


def test_the_picture_in_the_manual_is_what_its_command_makes(tmp_path, monkeypatch):
    assert README_PICTURE in (ROOT / "docs/pictures.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("docs/images").mkdir(parents=True)
    assert cli.run((words := shlex.split(README_PICTURE))[1:]) == 0

    def content(path):  # without places, which vary with the release of Graphviz
        return [(e.tag, e.text, e.get("fill"), e.get("stroke")) for e in ElementTree.parse(path).iter()]

    assert content(words[-1]) == content(ROOT / words[-1])
