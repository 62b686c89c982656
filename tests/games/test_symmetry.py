from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import prodsys
from prodsys.compiler.layout import Layout
from prodsys.errors import InputError
from prodsys.ir.budget import Budget
from prodsys.ir.effects import terms_of
from prodsys.ir.searches import has_search
from prodsys.ir.terms import Variable
from prodsys.native import toolchain
from prodsys.native.machine import Ints
from prodsys.symmetry import packed
from prodsys.symmetry.evaluation import FormEvaluator
from prodsys.symmetry.forms import FALSE, TRUE, Forms, constant
from prodsys.symmetry.groups import Group
from prodsys.symmetry.permutations import origin
from tests.generate import rule_files

randoms = st.randoms(use_true_random=True)

# Four dials in a ring. Each part may keep all of the maps, some, or none.
MAPS = [
    "symmetry for i in I if i < 3: d[i] := d[i + 1], d[i + 1] := d[i]",
    "symmetry d[i] := d[(i + 1) % 4] for i in I",
    "symmetry d[i] := d[3 - i] for i in I",
    "symmetry d[i] := 3 - d[i] for i in I",
    "symmetry if d[0] != d[2]: d[0] := d[2], d[2] := d[0]",
]
RULES = [
    "rule A(i: I, s: {-1, 1}) when d[i] + s in V then d[i] := d[i] + s cost 2",
    "rule B(i: I, j: I) when i != j and d[i] > 0 and d[j] < 3 then d[i] := d[i] - 1, d[j] := d[j] + 1",
    "rule C(i: I) then d[i] := 3 - d[i], d[(i + 1) % 4] := 3 - d[(i + 1) % 4] cost 1.5",
    "rule D(i: I) when d[i] == max(d[j] for j in I) then d[i] := min(d[j] for j in I) cost 1 + d[i]",
    "rule E(i: I) when d[i] < 3 then d[i] := d[i] + 1 cost 1 if i == 2 and d[0] == 2 else 3",
]
GOALS = [
    "all(d[i] == d[0] for i in I)",
    "sum(d[i] for i in I) == 9",
    "all(d[i] != d[j] for i in I for j in I if i < j)",
    "all(abs(d[i] - d[(i + 1) % 4]) == 3 for i in I)",
    "d == [3, 1, 2, 0]",
]
EXTRAS = [
    "",
    "",
    "deadend count(d[i] == 1 for i in I) > 2",
    "deadend d[1] == 2",
    "heuristic h = 0 if d[2] == 1 else 0.5",
]


def dials(random):
    lines = ["type I = 0..3  type V = 0..3  state d[I]: V", f"start d = {random.choices(range(4), k=4)}"]
    lines += [f"goal {random.choice(GOALS)}", random.choice(EXTRAS)]
    lines += random.sample(MAPS, random.randint(1, 2)) + random.choices(RULES, [5, 4, 2, 2, 1])
    return prodsys.loads("\n".join(lines))


def orbit(state, images):
    members, fresh = set(), {state}
    while fresh:
        members |= fresh
        fresh = {image for member in fresh for image in images(member)} - members
    return frozenset(members)


def is_true(rules):
    """Whether each state is like its images in every way."""
    space, images = rules.space, rules.program.images().python()
    classes = {}
    for state in product(range(4), repeat=4):
        if state not in classes:
            members = orbit(state, images)
            classes |= dict.fromkeys(members, members)

    def traits(state):
        arcs = {(classes[child], cost) for _, child, cost in space.successors.python()(state)}
        return space.is_goal.python()(state), space.is_deadend and space.is_deadend.python()(state), arcs

    return all(traits(state) == traits(min(members)) for state, members in classes.items())


@settings(max_examples=100)
@given(randoms, st.sampled_from(["ucs", "astar", "graphsearch"]))
def test_a_symmetry_keeps_the_cost_or_is_refuted(random, strategy):
    rules = dials(random)
    try:
        reduced = prodsys.solve(rules, strategy=strategy, engine="python")
    except InputError as error:
        assert "`symmetry` joins two states" in str(error)
        assert not is_true(rules)
        return
    whole = prodsys.solve(rules, strategy=strategy, engine="python", symmetry=False)
    assert (reduced.status, reduced.cost) == (whole.status, whole.cost)
    if reduced.plan is not None:
        assert prodsys.verify(rules, reduced.plan).cost == whole.cost
    if "count as one. " in reduced.notes[0]:
        assert is_true(rules)


@given(rule_files(wide=False), randoms)
def test_the_reader_runs_rules_as_generated_code_does(text, random):
    rules = prodsys.loads(text)
    terms = (term for rule in rules.model.rules for term in (*terms_of((*rule.steps, *rule.effects)), rule.cost))
    assume(not has_search(terms))  # the reader claims nothing of one
    state = tuple(random.randrange(each.codes) for each in rules.model.variables for _ in range(each.size))
    reader, children = FormEvaluator(Forms(Budget(10**9)), list(map(constant, state))), set()
    for condition, cost, writes in (child for rule in rules.model.rules for child in reader.children(rule)):
        assert condition in (TRUE, FALSE)
        if condition == TRUE and writes:
            changed = dict(enumerate(state)) | {cell: code.entries[0] for _, cell, code in writes}
            children.add((tuple(changed.values()), cost.entries[0]))
    assert children == {arc[1:] for arc in rules.space.successors.python()(state)}


def reordering(order, codes):
    """Four objects of two cells each, and two cells that name an object."""
    names = [*map(order.index, range(4)), *range(4, codes)]
    return (*(origin(2 * order[cell // 2] + cell % 2) for cell in range(8)), origin(8, names), origin(9, names))


@given(randoms, st.sampled_from([4, 100]))
def test_a_class_has_one_representative_on_both_tiers(random, codes):
    choices = [reordering(order, codes) for order in ([1, 0, 2, 3], [0, 2, 1, 3], [3, 1, 2, 0], [1, 2, 3, 0])]
    choices += [tuple(origin(cell ^ 1) for cell in range(10))]
    choices += [tuple(origin(cell, [1, 2, 0, *range(3, codes)] if cell in (1, 3, 5, 7) else ()) for cell in range(10))]
    permutations = random.sample(choices, random.randint(1, 4))
    group, state = Group(permutations, [codes] * 10, int), tuple(random.choices(range(4), k=10))
    assume(group.is_whole)

    def images(state):
        return [tuple(table[state[at]] if table else state[at] for at, table in each) for each in permutations]

    members = sorted(orbit(state, images))
    (least,) = set(map(group.representative(), [state, *random.choices(members, k=20)]))
    assert least in members
    layout = Layout([Variable("x", 0, 10, codes, None, None)])
    routine, words = packed.representative(group, layout), Ints.of(layout.pack(state))
    toolchain.link(routine)
    routine.fill(words, words)
    assert layout.unpack(words.read(layout.words)) == least


def test_ten_interchangeable_values():
    rules = prodsys.loads("""
        type Bin = 1..10  type Item = 1..6  state bin[Item]: Bin | {Out}  state load[Bin]: 0..6
        rule PUT(i: Item, b: Bin) when bin[i] == Out then bin[i] := b, load[b] := load[b] + 1
        start bin = Out, load = 0  goal all(bin[i] != Out for i in Item)
        symmetry for b in 1..9: load[b] := load[b + 1], load[b + 1] := load[b],
          bin[i] := b + 1 if bin[i] == b else b if bin[i] == b + 1 else bin[i] for i in Item
    """)
    found = prodsys.explore(rules, engine="python")
    assert (found.goals, found.states) == (203, 877)  # the partitions of six things, and of seven


LAMPS = """
    type I = 1..12  state level[I]: 0..2
    rule UP(i: I) when level[i] < 2 then level[i] := level[i] + 1
    start level = 0  goal all(level[i] == 2 for i in I)
"""


@pytest.mark.parametrize(
    "maps",
    [
        "symmetry for i in I for j in I if i < j: level[i] := level[j], level[j] := level[i]",
        "symmetry level[1] := level[2], level[2] := level[1]  symmetry level[i] := level[i % 12 + 1] for i in I",
    ],
)
def test_a_huge_group_is_never_listed(maps):
    assert prodsys.explore(prodsys.loads(LAMPS + maps), engine="python").states == 13 * 14 // 2


def test_ten_tubes():
    tubes = 'const tubes = """\nabcd......\ncdab......\ndcba......\n"""'
    rules = prodsys.load("puzzles/water_sort", set=tubes)
    result = prodsys.solve(rules, engine="python", max_expansions=5000)
    assert result.optimal == "yes"
    assert prodsys.verify(rules, result.plan).status == "ok"


def test_a_huge_group_without_a_proof_is_not_trusted():
    maps = "symmetry for i in I if i < 12: level[i] := level[i + 1], level[i + 1] := level[i]"
    rules = prodsys.loads(LAMPS + maps, set="goal level == {1: 1, 5: 1, 9: 1, else: 0}")
    with pytest.raises(InputError, match="meeting the goal"):
        prodsys.solve(rules, engine="python")


EIGHT = """
    type Cell = (row: 1..3, col: 1..3)  state board[Cell]: 0..2
    rule SLIDE(d: {(0, 1), (1, 0), (0, -1), (-1, 0)})
      let blank = where(board, 0)
      when blank + d in Cell
      then board[blank] := board[blank + d], board[blank + d] := 0
    start board = [0, 1, 1, 1, 2, 2, 2, 1, 1]  goal board[3, 3] == 0
    symmetry board[c] := board[c.col, c.row] for c in Cell
"""


def test_a_symmetry_of_the_reachable_states_is_tested_on_both_tiers():
    whole = prodsys.explore(prodsys.loads(EIGHT), symmetry=False, engine="python")
    python, native = (prodsys.explore(prodsys.loads(EIGHT), engine=engine) for engine in ("python", "native"))
    assert "each class was tested" in python.notes[0]
    assert python.layers == native.layers
    assert (whole.states, python.states) == (504, (504 + 3 * 6) // 2)


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(
    ("change", "what"),
    [("goal board[3, 2] == 0", "meeting the goal"), ("deadend board[3, 2] == 0", "being a dead end")],
)
def test_a_false_symmetry_is_shown_with_a_counterexample(engine, change, what):
    with pytest.raises(InputError, match=f"differ in {what}\nit maps: board = .*\nto: board = "):
        prodsys.explore(prodsys.loads(EIGHT, set=change), engine=engine)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_map_that_cannot_be_undone_hides_no_goal(engine):
    counter = "state x: 0..3  start x = 0  goal x == 3  rule UP when x < 3 then x := x + 1  symmetry x := 0"
    result = prodsys.solve(prodsys.loads(counter), engine=engine)
    assert (result.cost, result.notes) == (3, ("The symmetries were not used: one of the maps cannot be undone.",))


def test_a_false_symmetry_of_a_game():
    with pytest.raises(InputError, match="differ in payoff"):
        prodsys.solve("tictactoe", set="payoff 1 if board[1, 2] == X else 0", engine="python")


def test_a_lopsided_heuristic_keeps_its_value():
    rules = prodsys.load("tictactoe", set="heuristic open_lines = 3 if board[3, 2] == X else 0")
    result = prodsys.solve(rules, bound=2)
    assert (result.value, result.move) == (3, "MARK((3, 2))")
    assert "not used" in result.notes[-1]


def test_a_heuristic_need_only_hold_where_the_start_leads():
    rules = prodsys.loads("""
        state at: -4..4  start at = 1  goal abs(at) == 4  symmetry at := -at
        rule STEP when 0 < abs(at) < 4 then at := at + (1 if at > 0 else -1)
        rule LEAP when abs(at) == 1 then at := 4 * at cost 5
        heuristic h = 4 - at if at > 0 else 0 if at == -4 else 9
    """)
    assert prodsys.solve(rules).cost == 3


def test_a_derived_heuristic_joins_the_symmetry():
    maps = "symmetry for i in I if i < 12: level[i] := level[i + 1], level[i + 1] := level[i]"
    rules = prodsys.loads(LAMPS + maps, set="start level = {3: 1, else: 0}")
    result = prodsys.solve(rules, heuristic="hmax", engine="python", max_expansions=100)
    assert (result.cost, result.optimal) == (23, "yes")


@pytest.mark.parametrize("options", [{"count": True}, {"direction": "backward"}, {"strategy": "iddfs"}])
def test_other_searches_see_every_state(options):
    maps = "symmetry for i in I if i < 2: level[i] := level[i + 1], level[i + 1] := level[i]"
    rules = prodsys.loads(LAMPS + maps, set="type I = 1..2")
    given, plain = (prodsys.solve(rules, symmetry=each, engine="python", **options) for each in (True, False))
    assert (given.plan, given.solutions, given.generated) == (plain.plan, plain.solutions, plain.generated)
