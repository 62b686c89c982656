"""Rule bases whose states have too many cells to list."""

import json

import pytest

import prodsys
from prodsys import InputError, loads, solve

KIN = """
type Person = 1..100000
state parent[Person, Person]: bool
state ancestor[Person, Person]: bool
state gap[Person, Person]: 1..9 | {Unknown}
rule PARENT(x: Person, y: Person) when parent[x, y] then ancestor[x, y] := true, gap[x, y] := 1
rule CHAIN(x: Person, y: Person, z: Person) when parent[x, y] and ancestor[y, z] then ancestor[x, z] := true
start parent = {(1, 500), (500, 100000)}, ancestor = false, gap = {(7, 7): 2, else: Unknown}
"""
PLAN = ("PARENT(1, 500)", "PARENT(500, 100000)", "CHAIN(1, 500, 100000)")


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("resolve", [None, "refraction,specificity,recency"])
def test_only_the_facts_take_room(engine, resolve):
    result = solve(loads(KIN), engine=engine, resolve=resolve, how="ancestor[1, 100000]", trace=True)
    assert sorted(result.plan) == sorted(PLAN)
    assert json.loads(json.dumps(result.to_json()))["state"] == {
        "parent": [[1, 500], [500, 100000]],
        "ancestor": [[1, 500], [1, 100000], [500, 100000]],
        "gap": {"(1, 500)": 1, "(7, 7)": 2, "(500, 100000)": 1, "else": "Unknown"},
    }
    assert (result.state.ancestor[1, 100000], result.state.gap[2, 3]) == (True, "Unknown")
    assert result.proof.rule == PLAN[-1]
    assert result.states[0] == result.start != result.state


def test_such_a_state_is_verified_and_consulted():
    rules = loads(KIN + "goal ancestor[1, 100000]")
    assert prodsys.verify(rules, PLAN)
    verdict = prodsys.verify(rules, PLAN[::-1])
    assert (verdict.status, verdict.step) == ("failed", 1)
    assert "(500, 100000)" in str(verdict.replayed.states[-1])
    assert prodsys.consult(loads(KIN + "goal ancestor[1, 500]")).result().plan == PLAN[:1]


def test_a_join_does_not_go_through_the_background():
    rules = loads(KIN + "rule FAR(x: Person, y: Person, n: 2..9) when gap[x, y] == n then gap[x, y] := Unknown")
    assert solve(rules, time_limit=20).plan == (*PLAN, "FAR(7, 7, 2)")


def test_a_mistake_in_such_a_state_is_explained():
    rules = loads(
        KIN + "rule OLDER(x: Person, y: Person) when parent[x, y] and x > 1 then parent[x, y + 1] := true rank -1"
    )
    with pytest.raises(InputError, match=r"in `OLDER\(500, 100000\)`"):
        solve(rules)


@pytest.mark.parametrize("command", [solve, prodsys.explore, prodsys.check, prodsys.play])
def test_it_is_not_searched(command):
    with pytest.raises(InputError, match="with `parent`, the state has more than 1,000,000 cells"):
        command(loads(KIN + "goal ancestor[1, 100000]"))


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("name", ["f0", "f1", "answers", "next", "fetch"])
def test_no_name_clashes_with_the_matchers_own(name, engine):
    text = f"""
        type Node = 0..3
        const {name}[Node] = [2, 3, 1, 3]
        state unused[1..2000000]: bool
        state seat[Node]: Node
        state seen[Node]: bool
        def beside(node: Node) = {{{name}[node]}}
        def seated(node: Node) = {{{name} for {name} in Node if where(seat, {name}) == node}}
        rule SEE(node: Node) when node in reachable(seat[1], beside) & reachable(seat[0], seated)
          then seen[node] := true
        rule MARK(node: Node) when seen[node] then unused[1 + {name}[node]] := true
        start unused = false, seat = [1, 2, 3, 0], seen = false
    """
    assert solve(loads(text), engine=engine).plan == ("SEE(1)", "SEE(2)", "SEE(3)", "MARK(1)", "MARK(2)")
