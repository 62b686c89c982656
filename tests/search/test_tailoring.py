"""A long backtracking search begins again with the rules linked into its strategy, and nobody can tell."""

import pytest

import prodsys
from prodsys.search.native import tailoring

WIDE = """
state filler[1..9]: 0..255
state x: 0..40
rule ADD(n: 1..2) when x + n <= 40 then x := x + n + 0 // (BAD - x) cost n
start x = 0, filler = 7
deadend x == 13
goal x == 40
const BAD = 99
"""


@pytest.fixture
def restarts(monkeypatch):
    """The general code goes on until it is stopped, as if the search were long."""
    begun, search_with_best_code = [], tailoring.search_with_best_code

    def held_back(search, general, special, context):
        monkeypatch.setattr(special, "is_cached", lambda: False)

        def slowly(entry):
            begun.append(entry == general)
            if entry == general:
                context["meter"].expanded = 5
                while context["meter"].limit >= 0:
                    tailoring.Event().wait(0.01)
            return search(entry)

        return search_with_best_code(slowly, general, special, context)

    monkeypatch.setattr(tailoring, "search_with_best_code", held_back)
    return begun


def summary(result):
    return result.status, result.plan, result.solutions, result.expanded, result.generated, result.backtracks


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        (lambda: prodsys.load("textbook/eight"), {"strategy": "idastar"}),
        (lambda: prodsys.load("queens", set={"N": 7}), {"strategy": "backtrack", "count": True}),
        (lambda: prodsys.loads(WIDE), {"strategy": "backtrack", "count": True, "max_expansions": 999}),
    ],
)
def test_the_work_is_that_of_the_python_tier(rules, options, restarts):
    python, native = (prodsys.solve(rules(), engine=tier, **options) for tier in ("python", "native"))
    assert restarts == [True, False]
    assert summary(native) == summary(python)


def test_a_mistake_is_still_explained(restarts):
    with pytest.raises(prodsys.InputError, match="division by zero"):
        prodsys.solve(prodsys.loads(WIDE, set={"BAD": 7}), strategy="backtrack", engine="native")
    assert restarts == [True, False]


def test_the_next_run_starts_with_the_tailored_code(monkeypatch):
    monkeypatch.setattr(tailoring, "LONG", 0)
    rules = prodsys.load("queens", set={"N": 12})
    first = prodsys.solve(rules, strategy="backtrack", count=True, engine="native")
    monkeypatch.setattr(tailoring, "Task", None)
    again = prodsys.solve(rules, strategy="backtrack", count=True, engine="native")
    assert again.solutions == 14_200
    assert summary(again) == summary(first)
