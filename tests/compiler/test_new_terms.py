"""Two made-up kinds of term, which only the writer is taught, go rightly through every pass and analysis."""

from random import Random
from typing import get_type_hints

import pytest
from attrs import fields, frozen
from hypothesis import assume, given, settings

import prodsys
from prodsys.cases import interpreter
from prodsys.cases.flatten import Flattener
from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.writer import Writer
from prodsys.errors import InputError
from prodsys.ir import build
from prodsys.ir.searches import Step
from prodsys.ir.terms import CORE, Apply, Fold, Local, Read, Term, Where
from prodsys.ir.walk import free_locals, subterms
from prodsys.language.text import make_source
from prodsys.symmetry.forms import Unprovable
from prodsys.symmetry.proof import Prover
from tests.backward.test_cases import all_states, attempt
from tests.compiler.tiers import Tier, assert_agrees_on_walk
from tests.generate import rule_files
from tests.reference import Reference


@frozen(cache_hash=True)
class Gather(Term):
    """A fold in disguise: it binds a name, loops, and has a field that is no part."""

    body: Term
    counter_local: Local
    others: tuple[Term, ...]
    how: str


@frozen(cache_hash=True)
class Unless(Term):
    """An `if` in disguise: it evaluates only some of its parts, and not the first one first."""

    no: Term
    yes: Term
    condition: Term


def bounds(term):
    return {"low": term.low, "high": term.high, "may_fail": term.may_fail}


def disguised(term):
    if any(isinstance(each, Step) for each in subterms(term)):  # the sums that list a search's arcs are its own parts
        return term
    match term:
        case Fold(how, counter, first, last, body, initial):
            return Gather(body, counter, (first, last, initial), how, **bounds(term))
        case Apply("if", (condition, yes, no)):
            return Unless(no, yes, condition, **bounds(term))
    return term


def revealed(term):
    match term:
        case Gather(body, counter, (first, last, initial), how):
            return Fold(how, counter, first, last, body, initial, **bounds(term))
        case Unless(no, yes, condition):
            return Apply("if", (condition, yes, no), **bounds(term))
    return term


@pytest.fixture(scope="module")
def loads():
    """Loads a rule file so that it has the made-up terms in place of every fold and `if`."""
    settled, write = build._const_if_fixed, Writer._compound

    def loads(text):
        with pytest.MonkeyPatch.context() as lowering:
            lowering.setattr(build, "_const_if_fixed", lambda term: disguised(settled(term)))
            return prodsys.loads(text)

    with pytest.MonkeyPatch.context() as writing:
        writing.setattr(Writer, "_compound", lambda writer, term: write(writer, revealed(term)))
        yield loads


def valid(loads, text):
    try:
        return loads(text)
    except InputError:
        assume(False)


@settings(max_examples=30)
@given(text=rule_files(mistakes=True, branches=True))
def test_the_passes_keep_their_meaning(loads, text):
    rules, reference = valid(loads, text), Reference(make_source("<rules>", text))
    for tier in ("python", "simulated"):
        assert_agrees_on_walk(Tier(rules.program, tier), reference, Random(0), 6)


@settings(max_examples=30)
@given(text=rule_files(mistakes=True, wide=False, most_states=100))
def test_their_cases_are_exact(loads, text):
    rules, plain = valid(loads, text), valid(prodsys.loads, text).space.successors.python()
    flattener = Flattener(rules.model)
    by_cases = interpreter.successors(flattener.cases(), flattener.sizes, rules.program.layout).python()
    for state in all_states(flattener.sizes):
        assert attempt(by_cases, state) == attempt(plain, state)


COLOURS = """
type V = 1..5
state x[V]: 0..2
state next: 1..6
rule FILL(d: 1..2) when next in V when (x[1] == 2 if next == 5 else true) then x[next] := d, next := next + 1
start x = 0, next = 1
goal next == 6 and sum(x[v] for v in 4..5) == 3
"""


def test_they_blame_just_the_cells_that_they_read(loads):
    rules = loads(COLOURS)
    jumping, stepping = (prodsys.solve(rules, strategy=name, all=True) for name in ("backjump", "backtrack1"))
    assert jumping.plans == stepping.plans and jumping.solutions == 8
    assert jumping.visited < stepping.visited


@pytest.mark.parametrize("options", [{"direction": "backward"}, {"heuristic": "auto"}, {"heuristic": "hmax"}])
def test_what_is_built_on_cases_finds_a_plan(loads, options):
    assert prodsys.solve(loads(COLOURS), strategy="astar", **options).cost == 5


def test_no_symmetry_is_proved_of_them(loads):
    text = """
    state x[1..2]: 0..2
    rule UP(i: 1..2) when x[i] < 2 then x[i] := x[i] + 1
    symmetry x[1] := x[2], x[2] := x[1]
    start x = 0
    goal sum(x[i] for i in 1..2) == 3
    """
    prover = Prover(prodsys.loads(text).model, lambda: None)
    [swap] = prover.permutations()
    assert prover.keeps(swap, ())
    with pytest.raises(Unprovable):
        Prover(loads(text).model, lambda: None).keeps(swap, ())
    assert prodsys.solve(loads(text)).cost == 3


def test_a_mistake_inside_one_is_found_and_explained(loads):
    text = """
    state x[1..3]: 0..1
    rule R(i: 1..500) when sum(x[j] for j in 1..(4 if i == 321 else 3)) == 0 then x[1] := 1
    start x = 0
    goal x[2] == 1
    """
    with pytest.raises(InputError, match=r"R\(321\)"):
        prodsys.solve(loads(text))


def test_the_name_that_one_binds_is_not_free():
    counter, last = build.local("counter", 0, 3), build.local("last", 0, 3)
    assert free_locals(disguised(build.fold("+", counter, build.FALSE, last, counter, build.FALSE))) == [last]


def test_the_writer_refuses_a_kind_that_it_was_not_taught():
    @frozen
    class Untaught(Term):
        pass

    with pytest.raises(NotImplementedError, match="Untaught"):
        PythonTier("f").term_code(Untaught(low=0, high=1), "number")


def test_no_kind_of_term_hides_a_part_or_a_read_from_the_walker():
    kinds = [kind for kind in Term.__subclasses__() if kind.__module__.startswith("prodsys.")]
    assert set(kinds) >= CORE
    for kind in kinds:
        hints = get_type_hints(kind)
        for name in (each.name for each in fields(kind)):
            if name.endswith("local"):
                assert hints[name] is Local, (kind, name)
            elif "Term" in repr(hints[name]) or "Local" in repr(hints[name]):
                assert hints[name] in (Term, tuple[Term, ...]), (kind, name)
            assert "Variable" not in repr(hints[name]) or kind in (Read, Where), (kind, name)
