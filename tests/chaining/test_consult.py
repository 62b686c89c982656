"""Backward chaining with questions."""

import io
import json
from random import Random

import pytest

from prodsys import InputError, check, consult, loads, solve
from prodsys.cli import run

ZOO = """use "animals.rules"
ask known[Hair], "Has it hair?"
ask known[s] for s in {Milk, Feathers, EatsMeat, Claws, Fangs, Hooves, Tawny, Spots, Stripes, Swims, Flightless}
start known = false
"""
CLINIC = """
type Illness = {Unknown, Cold, Flu}
state age: 0..120  state cough: {Dry, Wet, None}  state fever: bool  state illness: Illness
ask age, "How old?"  ask cough  ask fever
rule COLD when illness == Unknown and cough == Wet then illness := Cold
rule FLU when illness == Unknown and fever and age > 10 then illness := Flu
start age = 0, cough = None, fever = false, illness = Unknown
goal illness != Unknown
"""


def answered(rules, answers, **options):
    consultation = consult(rules, **options)
    while consultation.question:
        consultation.answer(answers(consultation.question.cell))
    return consultation.result()


def test_only_what_the_proof_needs_is_asked():
    finding = answered(loads(ZOO), lambda cell: cell != "known[Spots]")
    assert finding.asked == tuple(f"known[{each}]" for each in ("Hair", "EatsMeat", "Tawny", "Spots", "Stripes"))
    assert (finding.plan, finding.proof.fact) == (("MAMMAL", "CARNIVORE", "TIGER"), "known[Tiger]")


def test_values_are_asked_for_and_concluded():
    answers = {"cough": "dry.", "fever": "Y", "age": " 42 "}.get
    assert answered(loads(CLINIC), answers).plan == ("FLU",)
    assert answered(loads(CLINIC, set="goal illness == Flu"), answers).asked == ("fever", "age")
    assert answered(loads(CLINIC, set="goal illness == Cold"), answers).status == "unsolvable"


@pytest.mark.parametrize(
    ("typed", "hint"), [("wett", "did you mean `Wet`"), ("", "Dry/Wet/None"), ("fever", "Dry/Wet")]
)
def test_a_mistyped_answer_changes_nothing(typed, hint):
    consultation = consult(loads(CLINIC))
    with pytest.raises(InputError, match=hint):
        consultation.answer(typed)
    assert (consultation.question.cell, consultation.result().reason) == ("cough", "input")


def test_rules_that_need_a_search_prove_nothing():
    counter = loads("state n: 0..3 rule UP when n < 3 then n := n + 1 start n = 0 goal n == 3")
    assert consult("blocks").result().status != "unsolvable"
    assert consult(counter).result().reason == "stuck"


def test_a_long_chain_and_recursion():
    chain = "state k[0..1500]: bool rule R(i: 1..1500) when k[i - 1] then k[i] := true start k = {0} goal k[1500]"
    assert len(consult(loads(chain)).result().plan) == 1500
    assert len(consult("chaining/family", set="goal ancestor[Ada, Gus]").result().plan) == 3
    assert consult("chaining/family", set="goal ancestor[Gus, Ada]").result().status == "unsolvable"


@pytest.mark.parametrize("seed", range(40))
def test_it_proves_just_what_forward_chaining_does(seed):
    """The rules go round in circles, and negate only what is given."""
    random = Random(seed)

    def premise():
        return random.choice([f"k[{random.randint(1, 10)}]"] * 4 + [f"not k[{random.randint(1, 4)}]"])

    rules = [f"rule R{n} when {premise()} and {premise()} then k[{random.randint(5, 10)}] := true" for n in range(16)]
    text = " ".join(["state k[1..10]: bool start k = {1, 3} ask k[i] for i in 1..4", *rules])
    known = solve(loads(text)).state.k
    for fact in 8, 9, 10:
        finding = answered(loads(f"{text} goal k[{fact}]"), {f"k[{each}]": known[each] for each in known}.get)
        assert finding.status == ("solved" if known[fact] else "unsolvable")
        assert len(set(finding.asked)) == len(finding.asked)


@pytest.mark.parametrize(
    ("declaration", "words"),
    [("ask 3", "takes a state variable"), ("ask age[1]", "not an array")],
)
def test_a_bad_ask(declaration, words):
    with pytest.raises(InputError, match=words):
        loads(CLINIC + declaration)


def talk(typed, tmp_path, monkeypatch, capsys, *options):
    (path := tmp_path / "zoo.rules").write_text(ZOO, "utf-8")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed), newline="\n"))  # as Python opens it
    return run(["consult", str(path), *options]), capsys.readouterr()


@pytest.mark.parametrize("line_end", [b"\r\n", b"\n", b"\r"])
def test_a_conversation_from_a_pipe(line_end, tmp_path, monkeypatch, capsys):
    typed = b"\xef\xbb\xbfyse\r\nYes\r\nwhy?\r\n\r\ny\r\n\xff\r\nyes\r\nno\r\nyes\r\nhow\r\n"
    code, printed = talk(typed.replace(b"\r\n", line_end), tmp_path, monkeypatch, capsys)
    assert code == 0
    for words in "did you mean `yes`", "CARNIVORE needs known[EatsMeat]", "Proved: known[Tiger].", "as you said":
        assert words in printed.out


def test_input_that_ends_early(tmp_path, monkeypatch, capsys):
    code, printed = talk(b"yes\n", tmp_path, monkeypatch, capsys, "--json")
    assert (code, json.loads(printed.out)) == (3, {"status": "incomplete", "reason": "input", "asked": ["known[Hair]"]})
    assert "Has it hair?" in printed.err


SCORED = """
    type Sign = {Cough, Fever, Ache}
    state has[Sign]: bool  state seen[Sign]: bool  state score: 0..3  state ill: bool
    ask has[s] for s in Sign
    rule COUNT(s: Sign) when has[s] and not seen[s] then seen[s] := true, score := score + 1
    rule JUDGE then ill := score >= 2
    start has = {}, seen = {}, score = 0, ill = false  goal ill
"""
LISTED = """
    state sick: bool  state advice: list({Rest, Drink}, 2)  ask sick
    rule REST when sick and Rest not in advice then advice := advice + [Rest]
    rule DRINK when Rest in advice and Drink not in advice then advice := advice + [Drink]
    start sick = false, advice = []  goal Drink in advice
"""


@pytest.mark.parametrize(
    ("text", "answers", "status", "plan"),
    [
        (SCORED, "yny", "solved", ("COUNT(Cough)", "COUNT(Ache)", "JUDGE")),
        (SCORED, "nny", "unsolvable", None),
        (LISTED, "y", "solved", ("REST", "DRINK")),
        (LISTED, "n", "unsolvable", None),
    ],
)
def test_rules_that_work_out_a_value(text, answers, status, plan):
    consultation = consult(loads(text))
    for answer in answers:
        consultation.answer(answer)
    assert (consultation.result().status, consultation.result().plan) == (status, plan)


WARD = """
state fever: bool  state allergic: bool  state ill: bool  state pill: bool  state rest: bool  state treated: bool
ask fever  ask allergic
auto rule ILL when fever then ill := true
rule PILL when ill then pill := true
rule REST when ill then rest := true
rule BY_PILL when pill then treated := true
rule BY_REST when rest then treated := true
start fever = false, allergic = false, ill = false, pill = false, rest = false, treated = false
goal treated
"""


@pytest.mark.parametrize(
    "veto", ["deadend pill and allergic", "auto rule VETO when pill and allergic then pill := false"]
)
@pytest.mark.parametrize(("allergic", "plan"), [("no", ("PILL", "BY_PILL")), ("yes", ("REST", "BY_REST"))])
def test_automatic_rules_and_dead_ends_have_their_say(veto, allergic, plan):
    talk = consult(loads(WARD + veto))
    assert talk.why() == ["ILL needs fever: an automatic rule fires as soon as it can."]
    talk.answer("yes")
    assert talk.question.cell == "allergic"
    talk.answer(allergic)
    assert talk.result().plan == plan
    assert str(talk.how("ill")) == "ill, by ILL\n└─ fever, as you said"


def test_automatic_rules_wait_for_the_answers():
    talk = consult(loads(WARD + "auto rule WELL when not fever then treated := true"))
    talk.answer("yes")
    assert talk.result().plan == ("PILL", "BY_PILL")


def test_a_start_that_is_a_dead_end_proves_nothing():
    talk = consult(loads(WARD + "deadend ill"))
    talk.answer("yes")
    assert talk.result().status == "unsolvable"


def test_the_rules_say_their_words():
    talk = consult(
        loads(WARD.replace("then pill := true", 'then pill := true say "Take", 2').replace("ILL", 'ILL say "Oh"', 1))
    )
    talk.answer("yes")
    assert talk.result().said == ("Oh", "Take 2")


def test_a_number_may_have_commas():
    talk = consult(loads("state miles: 0..500000 ask miles start miles = 0 goal miles == 90000"))
    talk.answer("90,000")
    assert talk.result().status == "solved"


def test_check_allows_for_other_answers():
    assert check(loads(WARD)).to_json()["status"] == "ok"
    assert "never fires" not in str(check(loads(WARD)).to_json())
