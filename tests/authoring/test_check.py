"""`check` against a plain breadth-first search by the reference evaluator."""

import pytest
from hypothesis import assume, given, settings

import prodsys
from prodsys.analysis import advice
from prodsys.errors import InputError, Source
from prodsys.views.check import check_lines
from tests.generate import rule_files
from tests.reference import Reference, Wrong

COUNTER = "state x: 0..9999 state y: 0..1 rule UP when x < 9999 then x := x + 1 start x = 0, y = 0 "


def check(text, **options):
    return prodsys.check(prodsys.loads(text), heuristic="zero", audit_states=1, **{"engine": "python"} | options)


def of_kind(result, kind):
    return [each for each in result.warnings if each.kind == kind]


def explored(text):
    """The depth of each live state, the rules that fire, and the depth of the first state with a mistake."""
    reference, model = Reference(Source("test", text)), prodsys.loads(text).model
    queue, depths, fired = [(start, 0) for start in model.starts], {}, set()
    for state, depth in queue:
        try:
            if state not in depths and not reference.is_deadend(state):
                depths[state] = depth
                reference.is_goal(state)
                for connector in reference.connectors(state):
                    fired.add(model.instance(connector.move)[0].name)
                    queue += [(child, depth + 1) for child in connector.children]
        except Wrong:
            return reference, depths, fired, depth
    return reference, depths, fired, None


@settings(max_examples=25)
@given(rule_files())
def test_idle_rules_and_unmet_goals_are_those_of_the_reference(text):
    reference, depths, fired, _ = explored(text)
    assume(depths)
    result = check(text)
    assert (result.status, result.whole, result.states) == ("ok", True, len(depths))
    is_complete = "\nask " not in text  # other answers than those of `start` may reach more
    idle = {rule.name for rule in prodsys.loads(text).model.rules if is_complete} - fired
    assert {each.diagnostic.message.split("`")[1] for each in of_kind(result, "rule")} == idle
    nearest = min((depth for state, depth in depths.items() if reference.is_goal(state)), default=None)
    assert (result.goal and len(result.goal.moves)) == nearest
    assert bool(of_kind(result, "goal")) == (is_complete and nearest is None)


@settings(max_examples=25)
@given(rule_files(mistakes=True))
def test_a_mistake_comes_with_a_shortest_path(text):
    try:
        *_, depth = explored(text)
    except InputError:
        assume(False)
    mistakes = [each for each in of_kind(check(text), "mistake") if "heuristic" not in each.diagnostic.message]
    assert min((len(each.path.moves) for each in mistakes), default=None) == depth


def test_a_mistake_near_a_goal_that_nothing_leads_to_is_not_reported():
    result = check("state x: 0..9 rule UP when x < 3 or x == 9 then x := x + 1 start x = 0 goal x == 9")
    assert [each.kind for each in result.warnings] == ["goal"]
    assert result.audit.sampled


@pytest.mark.parametrize("engine", ["python", "native"])
def test_both_tiers_find_what_lies_deep(engine):
    late = "rule LATE when x == 700 when y == 1 then y := 0 rule RARE when x == 900 then x := 0 "
    result = check(COUNTER + late + "goal x == 600 and y == 1 invariant x != 800", engine=engine)
    assert (result.status, result.engine, result.whole, result.states) == ("failed", engine, True, 10_000)
    found = [(each.kind, each.diagnostic.span.text, each.path and len(each.path.moves)) for each in result.warnings]
    assert found == [("invariant", "x != 800", 800), ("goal", "y == 1", None), ("rule", "y == 1", 700)]


def test_never_is_said_only_of_a_whole_space():
    result = check(COUNTER + "rule FAR when x == 5000 then y := 1 goal y == 1", max_states=100)
    assert (result.status, result.whole, len(result.warnings)) == ("ok", False, 2)
    assert all("in the first" in each.diagnostic.message for each in result.warnings)


def test_a_limit_makes_it_incomplete():
    result = check(COUNTER + "goal x == 3", max_expansions=10)
    assert (result.status, result.reason, result.states) == ("incomplete", "expansions", 10)


def test_the_problems_of_a_file_are_checked_too(tmp_path):
    (path := tmp_path / "a.rules").write_text(COUNTER + "goal x == y const a = 1 const b = 2 problem p goal x == a")
    assert [each.diagnostic.span.text for each in of_kind(prodsys.check(path, max_states=5), "unused")] == ["b"]
    path.write_text(COUNTER + "goal x == 1 problem p goal x == c")
    with pytest.raises(InputError, match="with `--problem p`"):
        prodsys.check(path)


def test_unsolvable_names_the_conjunct_and_only_when_asked(monkeypatch):
    surveys, survey = [], advice.Survey
    monkeypatch.setattr(advice, "Survey", lambda *a, **k: surveys.append(survey(*a, **k)) or surveys[-1])
    result = prodsys.solve(prodsys.loads(COUNTER + "goal x == 3 and y == 1"), engine="python")
    assert (result.status, result.stored, surveys) == ("unsolvable", 10_000, [])
    assert "`y == 1`" in result.advice[0]
    assert "no rule changes `y`" in result.to_json()["advice"][0]
    [made] = surveys
    assert made.seen <= 3000


@settings(max_examples=25)
@given(rule_files())
def test_every_unsolvable_file_gets_advice(text):
    result = prodsys.solve(prodsys.loads(text), engine="python")
    assert len(result.advice) > 1 if result.status == "unsolvable" else result.advice == ()


@pytest.mark.parametrize("keyword", ["split", "outcome"])
def test_a_rule_whose_branches_change_nothing_never_fires(keyword):
    rules = prodsys.loads(f"""
        state x: 0..2  start x = 0  goal x == 2
        rule IDLE {keyword} x := x {keyword} x := x * 1
        rule MOVE when x == 0 {keyword} x := 0 {keyword} x := 1
        rule SOLVE when x == 1 {keyword} if x == 0: x := x
    """)
    messages = [each.diagnostic.message for each in prodsys.check(rules).warnings]
    assert [each for each in messages if "fire" in each] == ["the rule `IDLE` never fires: its effects change nothing"]


def test_advice_names_the_goal_and_only_the_rules_that_could_help():
    rules = """
        state x: 0..9999 state key: bool state door: bool state coin: bool
        rule UP when x < 9999 then x := x + 1
        rule SPEND when coin then coin := false
        rule TAKE when x > 5 and key and not key then key := true
        rule OPEN when key then door := true
        start x = 0, key = false, door = false, coin = false
        goal door
    """
    first, *others = prodsys.solve(prodsys.loads(rules), engine="python").advice
    assert "the goal `door` is never met" in first
    assert [name for name in ("SPEND", "TAKE", "OPEN") if f"`{name}`" in " ".join(others)] == ["TAKE", "OPEN"]


@pytest.mark.parametrize("most_work", [0, 50, 300_000])
def test_advice_for_pddl_names_the_goal_however_little_is_surveyed(monkeypatch, most_work):
    monkeypatch.setattr(advice, "_MOST_WORK", most_work)
    domain = """(define (domain d) (:predicates (at ?x) (open ?x) (coin ?x) (rich))
        (:action jump :parameters (?x ?y) :precondition (and (at ?x) (open ?y)) :effect (and (not (at ?x)) (at ?y)))
        (:action grab :parameters (?x) :precondition (and (at ?x) (coin ?x)) :effect (rich)))"""
    problem = """(define (problem p) (:domain d) (:objects a b c d vault)
        (:init (at a) (open a) (open b) (open c) (open d)) (:goal (at vault)))"""
    lines = prodsys.solve(prodsys.loads(domain, problem=problem), engine="python").advice
    assert "the goal `(at vault)` is never met" in lines[0]
    assert "grab" not in " ".join(lines)


@pytest.mark.parametrize(("read", "unused"), [("clue.target", []), ("3", ["Clue"]), ("clue.row", ["Clue"])])
def test_a_type_is_used_if_one_of_its_fields_is_read(read, unused):
    rules = "type Clue = (target: 1..9, n: 1..3) const clue = (3, 2) state x: 0..9 start x = 0 goal clue != (0, x) "
    found = of_kind(prodsys.check(prodsys.loads(f"{rules} rule R then x := {read}")), "unused")
    assert [each.diagnostic.span.text for each in found] == unused


@pytest.mark.parametrize(("h", "last"), [("1 - x", "no mistakes"), ("2 - 2 * x", "1 inadmissible heuristic")])
def test_the_last_line_counts_heuristics_that_overestimate(h, last):
    rules = prodsys.loads(f"state x: 0..1 rule R then x := 1 start x = 0 goal x == 1 heuristic h = {h}")
    assert list(check_lines(prodsys.check(rules)))[-1] == f"Found {last}."
