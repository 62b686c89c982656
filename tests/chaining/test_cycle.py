"""Forward chaining as its users see it: results, conflict resolution, traces, proofs and limits."""

import json
from time import perf_counter
from xml.etree import ElementTree

import pytest

import prodsys
from prodsys import InputError, loads, solve
from prodsys.cli import run
from prodsys.compiler.passes.joins import joined
from prodsys.compiler.program import PASSES, Program
from prodsys.search.events import Expanded, Fired

KETTLE = """
type Fact = {Thirsty, Water, Boiling, Tea, Tidy}
state known[Fact]: bool
state beeps: 0..3
rule FILL when known[Thirsty] then known[Water] := true
rule TIDY when known[Thirsty] then known[Tidy] := true
rule BOIL when known[Water] then known[Boiling] := true
rule BEEP when known[Boiling] then beeps := min(beeps + 1, 3)
rule BREW when known[Boiling] and known[Water] then known[Tea] := true
start known = {Thirsty}, beeps = 0
"""
SWITCH = "state on: bool rule UP when not on then on := true rule DOWN when on then on := false start on = false"
PATHS = """
const N = 300
type T = 1..N
state edge[T, T]: bool
state far[T, T]: bool
rule FAR(a: T, d: T, b: T, c: T) when edge[a, b] and edge[b, c] and edge[c, d] then far[a, d] := true
start edge = {(a, a + 1) for a in 1..5}, far = false
"""


@pytest.mark.parametrize(
    ("resolve", "plan"),
    [
        (None, "FILL TIDY BOIL BEEP BEEP BEEP BREW"),
        ("refraction", "FILL TIDY BOIL BEEP BREW"),
        ("refraction, recency", "FILL BOIL BEEP BREW TIDY"),
        (["recency", "refraction"], "FILL BOIL BEEP BREW TIDY"),
        ("recency+specificity+refraction", "FILL BOIL BREW BEEP TIDY"),
    ],
)
def test_conflict_resolution(resolve, plan):
    result = solve(loads(KETTLE), resolve=resolve)
    assert (result.status, result.plan, result.fired) == ("ok", tuple(plan.split()), len(plan.split()))
    assert prodsys.verify(loads(KETTLE), result.plan)


def test_rank_may_come_before_recency():
    rules = loads(KETTLE.replace("rule FILL", "rule FILL rank -2").replace("rule TIDY", "rule TIDY rank -1"))
    assert solve(rules, resolve="recency").plan[:2] == ("FILL", "BOIL")
    result = solve(rules, resolve="rank,recency", trace=True)
    assert result.plan[:3] == ("FILL", "TIDY", "BOIL")
    assert [event.decided_by for event in result.trace if isinstance(event, Fired)][1] == ("rank",)


def test_the_final_state():
    result = solve(loads(KETTLE))
    assert result.to_json()["state"] == {"known": ["Thirsty", "Water", "Boiling", "Tea", "Tidy"], "beeps": 3}
    assert [state.beeps for state in reversed(result.states)] == [3, 3, 2, 1, 0, 0, 0, 0]
    assert "no goal" in str(result)
    assert solve("chaining/sorting").to_json()["state"] == {"s": "aabcc"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"strategy": "bfs"}, "there is no `goal`, which `bfs` needs"),
        ({"direction": "backward"}, "there is no `goal`"),
        ({"count": True}, "there is no `goal`"),
        ({"resolve": "recent"}, "did you mean `recency`"),
        ({"resolve": "random,recency"}, "nothing can follow it"),
        ({"resolve": "recency,recency"}, "twice"),
        ({"resolve": "recency,rank"}, "put it first"),
        ({"resolve": "salience"}, "give rules a `rank`"),
        ({"how": "knwon[Tea]"}, "did you mean `known`"),
    ],
)
def test_what_cannot_be_done_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        solve(loads(KETTLE), **options)


@pytest.mark.parametrize("resolve", [None, "refraction", "recency"])
def test_a_loop(resolve):
    result = solve(loads(SWITCH), resolve=resolve)
    assert (result.status, result.reason, len(result.trail.moves)) == ("incomplete", "loop", 2)
    assert "leads back to the start" in str(result)


def test_an_old_state_with_a_new_memory_is_no_loop():
    rules = loads("state on: bool rule UP then on := true rule DOWN when on then on := false start on = false")
    assert solve(rules, resolve="refraction").plan == ("UP", "DOWN")


def test_a_trace_tells_changes_and_what_decided(tmp_path):
    result = solve(loads(KETTLE), resolve="refraction,recency", trace=True, report=tmp_path / "run.html")
    firings = [event for event in result.trace if isinstance(event, Fired)]
    assert firings[2] == Fired(3, ("beeps == 1",), ("beeps == 0",), ("recency", "order"))
    assert [each.decided_by for each in firings[3:]] == [("refraction", "recency"), ("refraction",)]
    assert [("state" in json.loads(line)) for line in result.trace.format("jsonl").splitlines()].count(True) == 1
    page = (tmp_path / "run.html").read_text("utf-8")
    assert "it adds known[Tea]" in page
    assert "{Thirsty, Water" not in page


def test_a_proof_has_only_what_it_rests_on(tmp_path):
    def leaf(fact):
        return {"fact": fact, "rule": None, "from": []}

    result = solve("animals", strategy="recognize-act", how="known[Carnivore]", draw=tmp_path / "proof.svg")
    mammal = {"fact": "known[Mammal]", "rule": "MAMMAL", "from": [leaf("known[Hair]")]}
    assert result.to_json()["proof"]["from"] == [mammal, leaf("known[Claws]"), leaf("known[Fangs]")]
    assert "by CARNIVORE" in "".join(ElementTree.parse(tmp_path / "proof.svg").getroot().itertext())
    assert solve("animals", how="known[Zebra]").proof.to_json() == leaf("not known[Zebra]")


def test_a_proof_names_the_values_of_its_time():
    session = prodsys.play("jugs")
    session.finish()
    assert session.how("water[Big]").rule == session.plan.moves[-1]
    lines = str(solve(loads(KETTLE), how="beeps").proof).splitlines()
    assert [line.strip(" │├└─") for line in lines if "beeps" in line] == [
        *(f"beeps == {count}, by BEEP" for count in (3, 2, 1)),
        "beeps == 0, at the start",
    ]


def test_a_deep_proof_with_shared_parts_stays_small():
    text = "state k[0..600]: bool rule R(i: 2..600) when k[i - 1] and k[i - 2] then k[i] := true start k = {0, 1}"
    result = solve(loads(text), how="k[600]")
    assert len(str(result.proof).splitlines()) < 1500
    assert len(json.loads(json.dumps(result.to_json()))["proof"]["continued"]) >= 2


def test_automatic_rules_and_sayings():
    rules = loads(
        """state n: 0..4 state even: bool start n = 0, even = true
        rule UP when n < 4 then n := n + 1 say "from", n
        auto rule PARITY then even := n % 2 == 0"""
    )
    result = solve(rules, resolve="refraction", how="even")
    assert (result.said, result.state.even) == (("from 0", "from 1", "from 2", "from 3"), True)
    assert (result.proof.rule, result.proof.premises[0].fact) == ("PARITY", "n == 4")
    assert "| then PARITY" in str(result)


def test_a_trace_leaves_out_what_is_undone_and_passes_over_mistakes_that_do_not_follow():
    rules = loads(
        """state n: 0..3 start n = 0
        rule UNDONE when n == 0 then n := 2  rule GOOD when n == 0 then n := 1  rule BAD when n == 0 then n := 3
        auto rule BACK when n == 2 then n := 0  auto rule OVER when n == 3 then n := n + 1"""
    )
    result = solve(rules, trace=True)
    assert result.plan == ("GOOD",)
    assert next(event for event in result.trace if isinstance(event, Expanded)) == Expanded(0, ("GOOD", "BAD"))


def test_a_mistake_is_explained():
    with pytest.raises(InputError, match=r"in `UP\(3\)`"):
        solve(loads("state k[1..3]: bool rule UP(i: 1..3) when k[i] then k[i + 1] := true start k = {1}"))


def test_joins_are_not_held_to_the_limit_on_instances():
    assert solve(loads(PATHS)).plan == ("FAR(1, 4, 2, 3)", "FAR(2, 5, 3, 4)", "FAR(3, 6, 4, 5)")
    assert solve(loads(PATHS + "goal far[2, 5]"), heuristic="zero").plan == ("FAR(2, 5, 3, 4)",)
    with pytest.raises(InputError, match="more than 100,000,000 instances"):
        loads(PATHS.replace("edge[a, b] and edge[b, c] and edge[c, d]", "a < b < c < d"))


def test_search_keeps_the_order_of_moves_when_it_joins():
    ranked = "rule BACK(a: T) when edge[a, 3] then edge[3, a] := true rank a % 2 - 1"
    model = loads(
        PATHS + ranked, set=["N=9", "start edge = {(a, a * b % 9 + 1) for a in T for b in 1..3}, far = false"]
    ).model
    assert joined(model.rules)
    with_joins, without = (Program(model, each).function("successors") for each in (PASSES, PASSES - {"joins"}))
    assert with_joins(model.starts[0]) == without(model.starts[0])


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_long_join_stops_at_the_time_limit(engine):
    rules = loads(
        """type T = 1..200 state k[T, T]: bool state n: 0..1 start k = true, n = 1
        rule R(a: T, b: T, c: T, d: T, e: T)
          when k[a, b] and k[b, c] and k[c, d] and k[d, e] and (a * e + b * d) % (c + 1) < 1 - n
          then n := 0"""
    )
    solve(loads(SWITCH), engine=engine)
    began = perf_counter()
    assert solve(rules, engine=engine, time_limit=0.5).reason == "time"
    assert perf_counter() - began < 20


def test_a_proof_goes_through_what_settled_the_start():
    rules = loads(KETTLE.replace("rule FILL", "auto rule FILL"))
    assert solve(rules, how="known[Water]").proof.rule == "FILL"


def test_the_code_is_the_matchers():
    assert "# Joins FAR from nothing." in loads(PATHS).code()
    assert "-> int:" in loads(PATHS).code(native=True)


def test_show_code_follows_the_options(capsys):
    run(["solve", "animals", "--show-code", "--strategy", "recognize-act"])
    assert "# Examines" in capsys.readouterr().out


@pytest.mark.parametrize("engine", ["python", "native"])
def test_rules_with_branches_have_no_matcher_to_show(engine, capsys):
    run(["solve", "counterfeit", "--show-code", "--strategy", "recognize-act", "--engine", engine])
    assert "def successors" in capsys.readouterr().out


def test_compare_fires_rules_where_there_is_no_goal():
    rows = prodsys.compare(loads(KETTLE), resolve=["order", "refraction"], jobs=1).rows
    assert [(row.strategy, row.status, row.moves) for row in rows] == [("recognize-act", "ok", n) for n in (7, 5)]


def test_a_long_plan_over_a_large_state_is_verified_in_place():
    rules = loads("state k[0..4000]: bool rule R(i: 1..4000) when k[i - 1] then k[i] := true start k = {0}")
    plan = solve(rules).plan
    assert prodsys.verify(rules, plan).cost == 4000
    verdict = prodsys.verify(rules, plan[:3000] + plan[3001:])
    assert (verdict.step, verdict.replayed.states[-1].k[3000]) == (3001, True)
