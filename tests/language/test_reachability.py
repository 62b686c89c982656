"""`reachable` and `distances`: their values, their errors, and each way in which their code is generated."""

import os
from random import Random

import pytest

import prodsys
from prodsys.compiler.searches import runtime
from prodsys.errors import InputError
from prodsys.language.text import make_source
from tests.compiler.tiers import Tier, assert_agrees, assert_agrees_on_walk, outcome
from tests.generate import Switches, declarations, searches
from tests.generate.author import Author
from tests.reference import Reference

TOWNS = """
type Town = {Ash, Bay, Cove, Dale, Elm}
const km = {(Ash, Cove): 4, (Cove, Bay): 0.5, (Ash, Bay): 5, (Bay, Dale): 0}
def road(a: Town) = {b: km[a, b] for b in Town if (a, b) in km}
def hop(n: 1..9, by) = {n + by} & (1..9)
state at: Town
start at = Ash
goal true
"""


@pytest.mark.parametrize(
    "claim",
    [
        "[t for t in reachable(Ash, road)] == [Ash, Bay, Cove, Dale]",
        "distances(Ash, road) == {Ash: 0, Bay: 4.5, Cove: 4, Dale: 4.5}",
        "distances({Cove, Elm}, road) == {Bay: 0.5, Cove: 0, Dale: 0.5, Elm: 0}",
        "Elm not in distances(Ash, road) and reachable({}, road) == {}",
        "distances(2, hop, 3) == {2: 0, 5: 1, 8: 2}",
        "{a: distances(a, road) for a in Town}[Cove][Dale] == 0.5",
        "distances(at, road)[Dale] == 4.5 and len(reachable(at, road)) == 4",
        "Elm not in distances(at, road) and 7 not in reachable(at, road)",
        "sum(distances(at, road)[t] for t in distances(at, road)) == 13",
        "reachable(reachable(at, road), road) == reachable(Ash, road)",
        "reachable(1, hop, 4 if at == Ash else 1) == {1, 5, 9}",
    ],
)
def test_values(claim):
    assert prodsys.solve(prodsys.loads(TOWNS, set=[f"goal {claim}"])).status == "solved"


def test_a_constant_search_lists_only_what_it_reaches():
    text = "def double(n: 1..10 ** 18) = {2 * n} if n < 1000 else {}  type T = reachable(3, double)"
    assert prodsys.loads(f"{text} state x: T start x = 3 goal x == 1536").model.variables[0].codes == 10


@pytest.mark.parametrize(
    ("declarations", "message", "place"),
    [
        ("const c = reachable(Ash)", "at least 2 arguments", "reachable(Ash)"),
        ("const c = reachable(Ash, km)", "the name of a `def`", "km"),
        ("const c = reachable(Ash, road(Ash))", "the name of a `def`", "road(Ash)"),
        ("def f(x) = {x}  const c = reachable(1, f)", "that has a type", "f"),
        ("const c = reachable(1, hop)", "takes 1 argument after the first, but is passed 0", "reachable(1, hop)"),
        ("const c = reachable(12, hop, 1)", "`12` is outside", "12"),
        ("const c = reachable([1, 2], hop, 1)", "or a set of members", "[1, 2]"),
        ("def f(n: 1..3) = n + 1  const c = reachable(1, f)", "must give a set", "n + 1"),
        ("def f(n: 1..3) = {n + 1}  const c = reachable(1, f)", "in the steps from `3`", "{n + 1}"),
        ("def f(n: 1..3) = {3: -1}  const c = distances(1, f)", "negative cost", "{3: -1}"),
        ("def f(n: 1..3) = {3: 1, else: 2}  const c = distances(1, f)", "without `else`", "{3: 1, else: 2}"),
        ("def f(t: Town) = {at}  type T = reachable(Ash, f)", "depends on the state", "f"),
        ("def f(t: Town) = reachable(t, f)", "in terms of itself", "f"),
        ("def f(t: Town) = at  deadend Elm in reachable(Ash, f)", "must give a set", "at"),
        ("deadend 1 in reachable(at, hop, 1)", "expected a member", "at"),
        ("def f(n: 1..10 ** 9) = {n}  deadend 1 in reachable(1 if at == Ash else 2, f)", "1,000,000 members", None),
    ],
)
def test_errors_have_their_place(declarations, message, place):
    with pytest.raises(InputError) as raised:
        prodsys.loads(TOWNS + declarations)
    diagnostic = raised.value.diagnostics[0]
    assert message in diagnostic.message
    assert place in (diagnostic.span.text, None)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_step_is_a_mistake_only_once_it_is_reached(engine):
    text = """
    state limit: 1..5
    def up(n: 1..4) = {n + 1} if n < limit else {}
    rule RAISE when limit in reachable(1, up) then limit := limit + 1
    start limit = 1
    goal limit == GOAL
    """
    assert prodsys.solve(prodsys.loads(text.replace("GOAL", "4")), strategy="ucs", engine=engine).cost == 3
    with pytest.raises(InputError, match=r"in `RAISE`: `5` is outside .* in the steps from `4`"):
        prodsys.solve(prodsys.loads(text.replace("GOAL", "0")), strategy="ucs", engine=engine)


def test_a_search_is_made_once_for_a_state(monkeypatch):
    calls = []

    def enqueue(least, frontier, node, cost):
        calls.append(node)
        return runtime.enqueue(least, frontier, node, cost)

    monkeypatch.setattr(runtime, "CALLED", (*runtime.CALLED, enqueue))
    rules = prodsys.loads(grid(4, 4, "not wall[n]", "rule AGAIN(c: Cell) when c in reachable(at, walk) then at := c"))
    assert len(rules.program.function("successors")(rules.model.starts[0])) == 30
    assert sorted(calls) == list(range(16))


def grid(rows, columns, gate, more="", steps="n"):
    return f"""
    use "grid.rules"
    type Cell = {{c for c in (row: 1..{rows}, col: 1..{columns}) if c.row < 5 or (c.row + 2 * c.col) % 7 != 0}}
    state at: Cell
    state wall[Cell]: bool
    state mud[Cell]: 0..2
    def walk(c: Cell) = {{{steps} for n in {{c + step[d] for d in Dir}} & Cell if {gate}}}
    rule GO(c: Cell) when c in reachable(at, walk) then at := c
    heuristic region = len(reachable(at, walk)) + min(c for c in reachable(at, walk)).col
    start at = (1, 1), wall = false, mud = 0
    goal at == (2, 2)
    {more}
    """


FAR = "heuristic far = sum(distances(at, walk)[c] for c in {(1, 3), (3, 2)} if c in distances(at, walk))"
EACH = "heuristic each = sum(len(reachable(c, walk)) * c.col for c in {(1, 1), (2, 3), at})"


@pytest.mark.parametrize(
    ("text", "calls", "tier"),
    [
        (grid(4, 6, "not wall[n]", EACH), "fill_by_shifts(", "simulated"),
        (grid(12, 5, "not wall[n]"), "fill_by_bits(", "simulated"),
        (grid(9, 12, "not wall[n]"), "fill(", "native"),
        (grid(2, 70, "not wall[n] or mud[n] == 1"), "fill(", "simulated"),
        (grid(9, 9, "not wall[n] or wall[c]", FAR), "enqueue(", "simulated"),
        (grid(9, 9, "n.row != 2 or n.col > 3 or wall[n]", FAR), "costs_[", "native"),
        (grid(5, 5, "not wall[n]", FAR, "n: (n.row + c.col) / 4"), "costs_[", "simulated"),
        (grid(5, 5, "not wall[n]", FAR, "n: mud[n]"), "relax(", "native"),
        (grid(5, 5, "not wall[n]", FAR, "n: sqrt(n.row + mud[n])"), "bits_float(", "simulated"),
        (grid(5, 5, "6 // (mud[n] + n.row + n.col - 10) < 0"), "enqueue(", "simulated"),
    ],
    ids=["word", "ragged", "words", "wide", "guards", "shortcuts", "fractions", "costs", "roots", "mistakes"],
)
def test_each_kind_of_code_agrees_with_the_reference(text, calls, tier):
    program, reference, random = prodsys.loads(text).program, Reference(make_source("<rules>", text)), Random(0)
    model = program.model
    assert calls in "".join(program.number(term, native=True).source for term in model.heuristics.values())
    tiers = Tier(program, "python"), Tier(program, tier)
    size = model.variables[1].size
    for attempt in range(3):
        walls, mud = [int(random.random() < 0.3) for _ in range(size)], [random.randrange(3) for _ in range(size)]
        cells = (random.randrange(size), *walls, *mud)
        if size < 40 and attempt == 0:
            assert_agrees(tiers[1], reference, cells)
        for name in model.heuristics:
            expected = outcome(reference.heuristic, name, cells, model.goal_codes)
            expected = expected if isinstance(expected, str) else pytest.approx(float(expected * model.scale))
            assert [outcome(each.heuristic, name, cells) for each in tiers] == [expected] * 2
        assert outcome(tiers[0].successors, cells) == outcome(tiers[1].successors, cells)


DOORS = """
type Room = 1..5
state at: Room
state open[Room]: bool
def beside(r: Room) = {n for n in Room if abs(n - r) == 1 and open[n]}
rule UNLOCK(r: Room) when r - 1 in distances(at, beside) and not open[r]
  then open[r] := true, at := r - 1  cost distances(at, beside)[r - 1] + 1
start at = 1, open = {1, 3}
goal open == true
"""


@pytest.mark.parametrize(
    "options",
    [
        {"strategy": "ucs", "direction": "backward"},
        {"strategy": "ucs", "direction": "both"},
        {"strategy": "backjump"},
        *({"strategy": "astar", "heuristic": name} for name in ("auto", "hmax", "lmcut")),
    ],
    ids=str,
)
def test_the_analyses_keep_its_meaning(options):
    assert prodsys.solve(prodsys.loads(DOORS), **options).cost == 6


@pytest.mark.parametrize("seed", range(300 if os.environ.get("PRODSYS_THOROUGH") else 8))
def test_random_searches(seed):
    """In a whole random file a search is rare, and its value may never matter. Here each is read as a heuristic."""
    random = Random(seed)
    author = Author(random, Switches(mistakes=seed % 3 == 0, wide=False, most_states=10**6))
    text = declarations.file(author)
    numbers = [f"abs({write(author, 1)})" for write in (searches.size_of_region, searches.least_cost) * 3]
    numbers += [f"1 if {searches.is_reached(author, 1)} else 0" for _ in range(3)]
    firsts = filter(None, (searches.first_of_region(author, author.node, 1) for _ in range(2)))
    numbers += [f"count(k < {first} for k in {author.node.name})" for first in firsts]
    overrides = [f"heuristic h{number} = {each}" for number, each in enumerate(numbers)]
    print(text, *overrides, sep="\n")
    try:
        rules = prodsys.loads(text, set=overrides)
    except InputError:
        assert author.switches.mistakes  # the checker is sure of one
        return
    reference = Reference(make_source("<rules>", text), None, overrides)
    for tier in ("python", "simulated"):
        assert_agrees_on_walk(Tier(rules.program, tier), reference, random, 6)
