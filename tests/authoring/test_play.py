import json
import subprocess
import sys
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings

import prodsys
from prodsys.cli.dialogue import COMMANDS, Dialogue
from prodsys.errors import InputError, Source
from tests.generate import rule_files
from tests.reference import Reference


@settings(max_examples=30)
@given(rule_files())
def test_a_walk_agrees_with_the_reference_and_can_be_undone(text):
    rules, reference, random = prodsys.loads(text), Reference(Source("test", text)), Random(0)
    session, states = prodsys.play(rules), [rules.model.starts[0]]
    for _ in range(5):
        legal = [] if reference.is_deadend(states[-1]) else reference.connectors(states[-1])
        assert session.moves == tuple(rules.file.move_name(each.move) for each in legal)
        for name in map(rules.file.move_name, [rule.first_move for rule in rules.model.rules]):
            assert (session.why(name) is None) == (name in session.moves)
        if legal:
            session.apply(1 + (place := random.randrange(len(legal))))
            states += legal[place].children
    assert session.plan.states == tuple(map(rules.state, states))
    before = session.plan
    if failure := session.finish():
        assert (failure.status, session.plan) == ("unsolvable", before)
    else:
        assert prodsys.verify(rules, session.plan.moves).status == "ok"
    session.undo(session.depth)
    assert session.state == rules.starts[0]


def test_moves_that_fail_change_nothing():
    session = prodsys.play("blocks")
    with pytest.raises(InputError, match="precondition of `MOVE\\(A, A\\)`"):
        session.apply("MOVE(A, Table), MOVE(A, A)")
    assert session.depth == 0


def test_values_are_plain():
    session = prodsys.play("blocks", after="MOVE(A, C)")
    values = map(session.evaluate, ["on[A]", "on", "{b for b in Block if clear(b)}", "1 / 4", "0..10**9"])
    assert list(values) == ["C", {"A": "C", "B": "Table", "C": "Table"}, ("A", "B"), 0.25, range(10**9 + 1)]


def test_after_picks_a_start_that_allows_it():
    session = prodsys.play("one_stroke", after='DRAW(8, "E")')
    assert session.plan.states[0].pen == "D"


@pytest.mark.parametrize(("name", "cost"), [("hanoi_reduction", 7), ("counterfeit", 3), ("egg_drop", 4)])
def test_subproblems_are_played_in_the_order_that_verify_reads(name, cost):
    session = prodsys.play(name)
    assert session.finish() is None
    assert (session.status, session.moves) == ("solved", ())
    assert prodsys.verify(name, session.plan.moves).cost == cost


@pytest.mark.parametrize("seed", range(4))
def test_hints_never_lose_a_game_that_is_won(seed):
    session, random = prodsys.play("nim", set="size=[2, 3, 4]", engine="python"), Random(seed)
    while session.status == "playing":
        session.apply(session.hint() if session.to_move == "MAX" else random.choice(session.moves))
    assert session.payoff == 1


def test_an_endless_game_gets_a_move_in_the_time_given():
    text = "state x: 0..2 rule SET(v: 0..2) then x := v start x = 0 maximize x == 0 payoff 0"
    assert prodsys.play(prodsys.loads(text), time_limit=0.05, engine="python").hint() == "SET(1)"


@pytest.mark.parametrize("name", ["blocks", "hanoi_reduction", "one_stroke", "nim"])
def test_any_line_gets_an_answer_or_an_input_error(name):
    session, random = prodsys.play(name, engine="python"), Random(0)
    dialogue, answered = Dialogue(session, "MIN", []), 0
    words = [each for each in COMMANDS if each not in ("save", "quit")]
    words += [*session.moves, *(rule.name for rule in session.rules.model.rules), *dir(session.state)]
    words += ["", "0", "1", "2", "-1", "9" * 30, "(", ",", ";", "#", '"', "[1]", "{", "goal", "not", "²", "|"]
    for _ in range(400):
        with suppress(InputError):
            answered += bool(list(dialogue.answer(" ".join(random.choices(words, k=random.randint(1, 3))))))
    assert answered > 20


def test_a_pipe_gives_one_json_object_and_reports_a_failed_line():
    command = [sys.executable, "-m", "prodsys", "play", "blocks", "--json"]
    done = subprocess.run(command, input=b"\xef\xbb\xbf2\r\n\xff\r\non[A]", capture_output=True)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["status"], answer["plan"]) == (1, "failed", ["MOVE(A, Table)"])
    assert "not UTF-8" in answer["log"][2]["error"]["message"]
    assert answer["log"][3]["output"] == ["Table"]
