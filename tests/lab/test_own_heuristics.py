from random import Random

import pytest

import prodsys
from prodsys.analysis.sample import walk
from prodsys.native import toolchain
from prodsys.native.machine import Ints
from prodsys.search.monitor import Monitor
from prodsys.solving.heuristics import resolve
from tests.lab import estimates

TILES = prodsys.load("tiles")
BLOCKS = prodsys.load("blocks", set="rule MOVE(X: Block, Y: Place) when X != Y then on[X] := Y cost 0.07")


def assert_tiers_agree(rules, function):
    routine = function.native()
    toolchain.link(routine)
    states = walk(rules.space, rules.model.starts[0], 600, Random(1))
    expected = list(map(function.python(), states))
    assert [routine.measure(Ints.of(rules.program.layout.pack(each))) for each in states] == expected
    assert len(set(expected)) > 3


@pytest.mark.parametrize(
    "name",
    [
        "with_statements",
        "inversions",
        "extremes",
        "looked_up",
        "stopping_early",
        "with_next",
        "with_iterators_used_once",
        "towers",
    ],
)
def test_a_compiled_heuristic_gives_the_values_of_python(name):
    rules = BLOCKS if name == "towers" else TILES
    assert_tiers_agree(rules, resolve(rules, getattr(estimates, name), Monitor()).function)


def test_it_is_compiled_backward_too():
    assert_tiers_agree(TILES, resolve(TILES, estimates.manhattan, Monitor()).from_start(TILES.model.starts[0]))


@pytest.mark.parametrize(
    ("direction", "engine"), [("forward", "native"), ("forward", "python"), ("backward", "python")]
)
def test_a_python_heuristic_searches_like_the_files(direction, engine):
    own = prodsys.solve(TILES, heuristic=estimates.manhattan, direction=direction, engine=engine)
    files = prodsys.solve(TILES, heuristic="manhattan", direction=direction)
    assert (own.plan, own.expanded, own.optimal, own.engine) == (files.plan, files.expanded, "if-admissible", engine)


@pytest.mark.parametrize(
    ("name", "message", "line"),
    [
        ("with_while", "cannot be compiled", "while state"),
        ("without_end", "more than 1,000,000 items", "for steps"),
        ("with_next_twice", "used a second time", "return 10"),
        ("with_iterator_in_pairs", "used a second time", "return sum"),
        ("with_used_up_iterator", "used a second time", "return large"),
        ("with_conditional_change", "cannot be compiled", "found.append"),
        ("with_sorting", "cannot be compiled", "return sorted"),
        ("with_hidden_change", "arguments alone", "with_hidden_change"),
        ("forgetful", "raised KeyError", "return sum"),
    ],
)
def test_what_goes_wrong_natively_is_shown_at_its_line(name, message, line):
    with pytest.raises(prodsys.InputError, match=message) as caught:
        prodsys.solve(TILES, heuristic=getattr(estimates, name), engine="native")
    assert caught.value.diagnostics[0].span.text.startswith(line)


def test_a_negative_estimate_names_the_heuristic():
    with pytest.raises(prodsys.InputError, match="`negative` gives -1"):
        prodsys.solve(TILES, heuristic=estimates.negative)
