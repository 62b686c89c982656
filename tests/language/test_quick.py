"""Expressions that are written out as Python, against the interpreter."""

from random import Random

import pytest

import prodsys
from prodsys.errors import InputError
from prodsys.ir.notation import show
from prodsys.ir.values import Table
from prodsys.language import limits
from prodsys.language.faults import Fault
from prodsys.language.interpret import STATE
from prodsys.language.quick import interpreter as quick
from prodsys.language.quick.writer import written
from tests.compiler.tiers import random_state
from tests.generate import Switches, declarations
from tests.generate.author import FORMS, Author

NEVER = 10**12
PRELUDE = """
type Colour = {Red, Green}
type Cell = (row: 1..2, col: 1..3)
const map = picture(["a#b", "..c"])
const heights[Cell] = {(1, 1): 7, else: 0}
const ragged = [[1, 2], [], [3]]
const mixed = [1, true, "a", Red, 0.5, (1, 2), [1], {1}]
const names = {1: "one", 2: "two"}
def half(n: 0..3) = n / 2
def bit(p, i) = p // 2 ** i % 2
state x: bool
start x = false
goal x
"""

VALUES = [
    "[(a + b, a - b, a * b, a // b, a % b, a / b, -a, abs(a), min(a, b), max(a, b)) for a in -3..3 for b in {-2, 3}]",
    "[a ** b for a in -3..3 for b in {0, 1, 5, 70}]",
    "[2 ** b + 1 for b in {3, 64, -1, 2}]",
    "[a == b for a in mixed for b in mixed]",
    "[(a in {1, 2}, a in 0..1, a in mixed, a not in names, a in Cell, a in 'ab') for a in mixed]",
    "[(a in {true}, a in [true, 2], (a == 1) == (a > 0), (a == 1) in 0..1, a in names) for a in 0..2]",
    "{c + d * 2 - c for c in Cell for d in Cell if c + d in Cell or distance(c, d) == 3}",
    "{c: (map[c], heights[c], c.row, c[2]) for c in map if map[c] not in '#.' and c != (1, 3)}",
    "{a % 2: a % 2 == 0 for a in 1..5}",
    "{(a > 1, a % 2) for a in 0..3} | {a > 1 for a in 0..3} | {a for a in mixed}",
    "[(len(s), sum(n for n in s), reverse(s) + s[1..1], [s[i] for i in 1..len(s)]) for s in ragged]",
    "[(a, b) for (a, (b, _)) in {(1, (2, 3)), (4, (5, 6))}] + [a + b for (a, b) in ['xy', [1, 2]]]",
    "[(any(a * b == 6 for b in 1..10 ** 12 if 1 < b or 0 < a < 9), all(b < a for b in 1..2)) for a in 1..3]",
    "[(min(half(b) for b in 0..a), max(b for b in 0..a), sum(b / 3 for b in 0..a)) for a in 0..3]",
    "[max((k, z) for k in 0..a for z in {Red, 1} if k < a or z == 1) for a in 0..2]",
    "[product(b for b in 1..a) for a in 0..3]",
    "[(count(bit(p, i) == 1 for i in 0..3), distinct(bit(p, i) for i in 0..1), 1 if p > 2 else 'a') for p in 0..7]",
    "[any(a + b == n for a in 1..3 for b in a..3) for n in 0..7] + [max(k for k in Colour) for _ in 1..2]",
    "[1 // 0 if a > 5 else a + sum(b for b in 1..3) for a in 1..2]",
]
MISTAKES = [
    "[6 // a for a in -1..1]",
    "[6 % half(a) for a in 0..1]",
    "[half(a + 1) for a in 0..3]",
    "[names[a] for a in 1..3]",
    "[heights[c + (1, 0)] for c in Cell]",
    "[ragged[a][1] for a in 1..3]",
    "[ragged[a] for a in 0..1]",
    "[a for a in 1..3 if a]",
    "[b for a in 1..3 for b in a]",
    "[b for a in {0.5} for b in 1..a]",
    "[a + 1 for a in {true}]",
    "[a < 'b' for a in 1..2]",
    "[a.col for a in 1..2]",
    "[a for (a, b) in ragged]",
    "[min(b for b in 1..a) for a in 0..1]",
    "max((1, z) for z in {Red, 1})",
    "sum(names)",
    "sum(a > 1 for a in 1..2)",
    "{a % 2: a for a in 1..3}",
    "[(2 ** 3000 + a) * (2 ** 3000 + a) for a in 1..2]",
    "[a ** 5000 for a in 1..3]",
    "[0 ** a for a in -1..0]",
    "['ab' in a for a in {'abc'}]",
    "[1 // 0 for a in 1..2]",
]


def loaded(expression, trial, monkeypatch):
    """The constant as text, which tells `true` from 1, or else the error."""
    monkeypatch.setattr(quick, "TRIAL", trial)
    try:
        value = prodsys.loads(f"{PRELUDE}const answer = {expression}").file._interpreter.constants["answer"]
    except InputError as error:
        return [(each.message, each.hint, each.span.start, each.span.end) for each in error.diagnostics]
    return show(value), isinstance(value, Table) and value.selective


@pytest.mark.parametrize("expression", VALUES + MISTAKES)
def test_the_value_or_the_error_is_that_of_the_interpreter(expression, monkeypatch):
    expected = loaded(expression, NEVER, monkeypatch)
    assert isinstance(expected, list) == (expression in MISTAKES), expected
    assert loaded(expression, -1, monkeypatch) == expected


def outcome(code, state):
    try:
        return show(code({STATE: state}))
    except Fault as fault:
        return fault.message, fault.span


@pytest.mark.parametrize("seed", range(6))
def test_every_form_in_random_states(seed, monkeypatch):
    monkeypatch.setattr(quick, "TRIAL", NEVER)
    random = Random(seed)
    author = Author(random, Switches(large=True, roots=True, wide=False, lists=seed % 2))
    text = declarations.file(author)
    forms = filter(None, (each[0](author, 2) for sort in ("condition", "number", "fraction") for each in FORMS[sort]))
    rules = prodsys.loads(text, set=[f"def form{number} = {each}" for number, each in enumerate(forms)])
    interpreter, states = rules.file._interpreter, [random_state(rules.model, random) for _ in range(4)]
    bodies = [each.value for name, each in interpreter.names.definitions.items() if name.startswith("form")]
    assert len(bodies) > 20
    for body in bodies:
        code = written(interpreter, body, {}, whole_powers=False)
        for state in states:
            assert outcome(code, state) == outcome(interpreter.code(body), state)


def test_a_loop_that_is_written_out_may_take_more_steps(monkeypatch):
    monkeypatch.setattr(limits, "WORK", 1_000_000)
    expression = "count(bit(p, i) == 1 for p in 0..2 ** 13 - 1 for i in 0..12)"
    assert "steps" in loaded(expression, NEVER, monkeypatch)[0][0]
    assert loaded(expression, 1000, monkeypatch) == (str(13 * 2**12), False)


def test_loops_that_are_too_deep_for_python_stay_with_the_interpreter(monkeypatch):
    loops = " ".join(f"for a{n} in 1..{1 + (n < 3)}" for n in range(25))
    assert loaded(f"sum(a0 {loops})", -1, monkeypatch) == ("12", False)


def test_the_steps_of_a_search_are_written_out(monkeypatch):
    monkeypatch.setattr(quick, "TRIAL", 50)
    assert prodsys.solve("puzzles/keys_and_doors", set="const fresh = 1", engine="python").cost == 104
