"""Automatic rules: their meaning, their mistakes, and each command on a file that has them."""

from functools import partial
from math import inf
from random import Random

import pytest

import prodsys
from prodsys.errors import InputError
from prodsys.ir.model import MOST_FIRINGS
from prodsys.language.text import make_source
from tests.compiler.test_agreement import assert_file_agrees
from tests.generate import rule_file
from tests.language.test_answers import FILES, BruteForce
from tests.reference import Reference

ENGINES = ["python", "native"]

# A ball is lifted and falls to the ledge below it. The ledges are at 0, 3 and 6.
LEDGES = """
    state height: 0..8
    rule LIFT(by: 1..4) when height + by <= 8 then height := height + by
    auto rule DROP when height % 3 != 0 then height := height - 1 cost 0.5 say "from", height
    start height = 2
    goal height == 6
"""


def refusal(text, **options):
    with pytest.raises(InputError) as caught:
        prodsys.solve(prodsys.loads(text), **options)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_only_states_at_rest_exist(engine):
    rules = prodsys.loads(LEDGES)
    result = prodsys.solve(rules, engine=engine)
    assert (result.plan, result.cost, result.optimal) == (("LIFT(3)", "LIFT(3)"), 2, "yes")
    assert [state.height for state in result.states] == [0, 3, 6]
    assert prodsys.explore(rules, engine=engine).states == 3


def test_their_cost_is_added_to_the_move_but_not_at_a_start():
    assert prodsys.verify(prodsys.loads(LEDGES), ["LIFT(4)", "LIFT(3)"]).cost == 2.5


def test_a_move_that_they_undo_is_no_move():
    session = prodsys.play(prodsys.loads(LEDGES))
    assert session.moves == ("LIFT(3)", "LIFT(4)")
    assert "the automatic rules undo it" in session.why("LIFT(2)").message
    session.apply("LIFT(4)")
    assert [(name, state.height) for name, state in session.firings] == [("DROP [from 4]", 3)]


def test_a_plan_cannot_name_one():
    with pytest.raises(InputError, match="`DROP` is an automatic rule"):
        prodsys.verify(prodsys.loads(LEDGES), ["LIFT(4)", "DROP"])


def test_states_that_are_passed_through_are_not_tested():
    passing = [
        "deadend height == 4",
        "invariant height % 3 == 0",
        "rule LIFT when height < 5 then height := height + 4",
    ]
    assert prodsys.solve(prodsys.loads(LEDGES, set=passing)).cost == 3
    assert prodsys.check(prodsys.loads(LEDGES, set=passing)).status == "ok"
    assert prodsys.solve(prodsys.loads(LEDGES, set="goal height == 4")).status == "unsolvable"


@pytest.mark.parametrize(("rank", "winner"), [("", 1), ("rank -n", 3)])
def test_the_first_in_conflict_set_order_fires(rank, winner):
    text = f"state x: 0..3 auto rule SET(n: 1..3) when x == 0 then x := n {rank} start x = 0 goal true"
    assert prodsys.loads(text).starts[0].x == winner


@pytest.mark.parametrize("engine", ENGINES)
def test_a_sequence_without_end_shows_its_cycle(engine):
    text = """
        state x: 0..9
        rule KICK when x == 0 then x := 1
        auto rule ROLL when x > 0 then x := x + 1 if x < 5 else 3
        start x = 0 goal x == 9
    """
    why = refusal(text, engine=engine)
    assert "`ROLL` fires in a cycle of 3 states" in why.message
    assert sorted(note[-1] for note in why.notes if "leads to" in note) == ["3", "4", "5"]
    assert why.span.line == 4
    assert prodsys.check(prodsys.loads(text)).status == "failed"


def test_a_sequence_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("prodsys.language.automatic.MOST_FIRINGS", 50)
    text = f"state x: 0..{MOST_FIRINGS} auto rule UP when x < {{}} then x := x + 1 start x = 0 goal true"
    assert prodsys.loads(text.format(50)).starts[0].x == 50
    assert "more than 50 times in a row" in refusal(text.format(51)).message


def test_a_mistake_names_the_rule_and_the_move_before_it():
    why = refusal(LEDGES.replace("height := height - 1", "height := height + 5").replace("= 2", "= 0"))
    assert why.message.startswith("in `DROP`")
    assert why.notes[-1] == "that follows `LIFT(2)`, with: height = 0"


@pytest.mark.parametrize("keyword", ["split", "outcome"])
def test_they_cannot_branch(keyword):
    why = refusal(LEDGES.replace("then height := height - 1", f"{keyword} height := 0"))
    assert why.message == f"an automatic rule cannot have `{keyword}`"


def test_auto_is_still_a_name():
    text = "state auto: 0..1 rule auto then auto := 1 auto rule say when auto > 1 then auto := auto start auto = 0"
    assert prodsys.solve(prodsys.loads(f"{text} goal 1 == auto")).plan == ("auto",)


def test_check_names_one_that_never_fires():
    rules = prodsys.loads(LEDGES, set="auto rule BOUNCE when height == 7 and false then height := 8")
    assert [each.diagnostic.message for each in prodsys.check(rules).warnings] == [
        "the automatic rule `BOUNCE` never fires"
    ]


def test_the_page_tells_what_fired(tmp_path):
    rules = prodsys.loads(LEDGES, set="rule LIFT when height < 4 then height := height + 5")
    prodsys.solve(rules, report=tmp_path / "run.html")
    assert "followed automatically" in (tmp_path / "run.html").read_text("utf-8")


def test_they_follow_the_moves_of_a_game():
    """Whoever leaves a multiple of three loses another stone, so taking the fourth-last stone no longer wins."""
    text = """
        state stones: 0..9 state mine: bool
        rule TAKE(n: 1..2) when n <= stones then stones := stones - n, mine := not mine
        auto rule ROT when stones == 3 then stones := 2
        start stones = 4, mine = true maximize mine payoff -1 if mine else 1
    """
    assert prodsys.solve(prodsys.loads(text)).value == -1


MIRRORED = """
    state lit[1..5]: bool
    state at: 1..5
    rule LIGHT(c: 1..5) when not lit[c] then lit[c] := true, at := c cost abs(c - 3) + 1
    auto rule {}
    start lit = {{}}, at = 3
    goal lit == true
    symmetry lit[c] := lit[6 - c] for c in 1..5, at := 6 - at
"""


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("rule", "is_proved"),
    [("HOME then at := 3", True), ("LEFTMOST when lit[at] then at := where(lit, true)", False)],
)
def test_symmetry_joins_states_at_rest(rule, is_proved, engine):
    rules = prodsys.loads(MIRRORED.format(rule))
    reduced, plain = (prodsys.solve(rules, engine=engine, symmetry=each) for each in (True, False))
    assert (reduced.cost, reduced.stored < plain.stored) == (plain.cost, True)
    assert ("each class was tested" not in reduced.notes[0]) == is_proved


def test_a_symmetry_that_only_their_order_breaks_is_refuted():
    rule = "SPARK(c: {1, 5}) when lit[3] and not lit[1] and not lit[5] then lit[c] := true, lit[2] := true"
    assert "joins two states that differ" in refusal(MIRRORED.format(rule)).message


def random_file(seed, **switches):
    text = rule_file(Random(seed), automatic=True, **switches)
    print(text)
    return text


@pytest.mark.parametrize("first", range(0, FILES // 2, 20))
def test_generated_code_agrees_with_the_reference(first):
    loaded = 0
    for seed in range(first, first + 20):
        text = random_file(seed, mistakes=seed % 2 == 0, branches=seed % 5 == 0, gains=seed % 5 == 1)
        try:
            prodsys.loads(text)
        except InputError:  # the checker is sure of a mistake, or a start does not come to rest
            assert seed % 2 == 0
            continue
        assert_file_agrees(text, ["python", "native"] if seed % 20 == 5 else ["python"])
        loaded += 1
    assert loaded > 10


@pytest.mark.parametrize("first", range(0, FILES, 40))
def test_answers_agree_with_a_brute_force(first):
    changed = 0
    for seed in range(first, first + 40):
        text = random_file(seed, wide=False, most_states=16)
        rules, reference = prodsys.loads(text), Reference(make_source("<rules>", text))
        brute, solve = BruteForce(rules), partial(prodsys.solve, rules, engine="python")
        for state, arcs in list(brute.arcs.items())[-2:]:
            assert reference.at_rest(state)[0] == state
            assert sorted(arcs) == sorted((child, cost) for _, child, cost in reference.successors(state))
            changed += sorted(arcs) != sorted((*each.children, each.cost) for each in reference.conflict_set(state))
        cost, plans = brute.solve({state for state in brute.arcs if reference.is_goal(state)})
        assert prodsys.explore(rules, engine="python").states == len(brute.arcs)
        for heuristic in ("zero", "auto"):
            assert solve(heuristic=heuristic).cost == (pytest.approx(cost) if cost < inf else None)
        assert solve(strategy="backjump", max_expansions=300).status != ("solved" if cost == inf else "unsolvable")
        assert plans in (None, solve(strategy="ucs", count=True).solutions)
    assert changed >= 6
