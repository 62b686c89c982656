"""Lists and the small forms: what they mean, and that every tier and direction agrees with the interpreter."""

from random import Random

import pytest

import prodsys
from prodsys.compiler.program import Program
from prodsys.errors import InputError
from prodsys.staging.containers import UnknownState
from prodsys.staging.running import term_of
from tests.compiler.tiers import Tier, outcome, random_state
from tests.language import list_expressions
from tests.language.meaning import load
from tests.language.test_lowering import agreed_successors, replayed

TUBES = """
    const filled = ["rg", "gr", ""]
    type Tube = 1..len(filled)
    state tube[Tube]: list({"r", "g"}, 2)
    rule MOVE(from: Tube, to: Tube)
      when from != to and tube[from] != [] and len(tube[to]) < 2
      then tube[from] := tube[from][1..len(tube[from]) - 1], tube[to] := tube[to] + [last(tube[from])]
    start tube = filled
    goal tube == ["rr", "gg", ""]
"""


@pytest.mark.parametrize(
    "fact",
    [
        '"ab" == ["a", "b"] and "" == [] and "ab" != ["ab"] and ["a", "b"] in {"ab"} and {"ab": 1}[["a", "b"]] == 1',
        '[5, 6, 7][0..2] == [5, 6] and [5, 6, 7][3..9] == [7] and [5, 6][2..1] == [] and "abc"[-5..-1] == ""',
        '"a" + [1] == ["a", 1] and reverse("abc") == "cba" and last([[1], [2, 3]]) == [2, 3]',
        'where([4, 5, 5], 5) == 2 and where("abc", "c") == 3 and (4, 5)[2] == 5 and "d" not in "abc"',
        "len({1, 1}) == 1 and len([1, 1]) == 2 and len({1: 2}) == 1 and len(list(bool, 2)) == 7",
        "[x for x in {3, 1, 2} & 1..2] == [1, 2] and [x for x in (1..4) - {2}] == [1, 3, 4]",
        "{1} | {2} & {3} == {1} and (0..10 ** 12) & {5, -1} == {5} and len((0..10 ** 12) - {5}) == 10 ** 12",
        "product(x for x in 1..4) == 24 and product(x for x in {}) == 1 and product([0.5, 4]) == 2",
        "distinct(x % 3 for x in 1..3) and not distinct(x % 3 for x in 1..4) and distinct(1, true)",
        "[a + b for (a, (b, _)) in [(1, (2, 0)), (3, [4, 0])]] == [3, 7]",
        "[1] < [1, 0] < [2] and min([3, 2]) == 2 and sum([]) == 0",
    ],
)
def test_constants(fact):
    prodsys.loads(f"assert {fact}  state x: bool  start x = true  goal x")


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(
    ("effects", "message"),
    [
        ("s := s + [1]", "has 3 members, too many for `list(0..3, 2)`"),
        ("s := [s[len(s) + 1]]", "there is no position 3 in the list `[1, 2]`"),
        ("s[len(s) + 1] := 0", "there is no position 3"),
        ("s := s[1..1] + [s[2] + 2]", "`4` is outside `0..3`, the type of the members of `s`"),
        ("s := s[1..1] + [3], s[1] := 0", "`s[1]` gets two values, `1` and `0`"),
        ("s := s[1..1], s := s", "`len(s)` gets two values, `1` and `2`"),
    ],
)
def test_mistakes(effects, message, engine):
    rules = prodsys.loads(f"state s: list(0..3, 2)  rule R then {effects}  start s = [1, 2]  goal s == []")
    with pytest.raises(InputError) as error:
        prodsys.solve(rules, engine=engine)
    assert message in str(error.value)


def test_python_gets_and_gives_lists():
    rules = prodsys.loads("""
        type Colour = {Red, Blue}
        state word: list({"a", "b"}, 3)  state piles[Colour]: list(Colour, 2)  state deep: list(list(0..2, 2), 2)
        rule DROP then word := word[2..3]  say word
        start word = "ab", piles = [[Blue, Red], []], deep = [[1], []]
        goal word == ""
    """)
    state = rules.starts[0]
    values = {name: state[name] for name in dir(state)}
    assert values == {"word": "ab", "piles": {"Red": ["Blue", "Red"], "Blue": []}, "deep": [[1], []]}
    assert repr(state) == 'word = "ab", piles = {Red: [Blue, Red], Blue: []}, deep = [[1], []]'
    result = prodsys.solve(rules, start=values | {"word": "bba"}, heuristic=lambda state: len(state.word))
    assert [each.word for each in result.states] == ["bba", "ba", "a", ""]
    assert list(result.said) == ["bba", "ba", "a"]
    assert result.states[-1].piles == state.piles


@pytest.mark.parametrize(
    "function",
    [
        lambda state: sum(len(tube) for place, tube in state.tube.items() if place > 1),
        lambda state: sum(ball == "r" for ball in state.tube[2]) + ("g" in state.tube[1]),
        lambda state: sum(len(tube) > 0 and tube[0] != tube[-1] for tube in state.tube.values()),
    ],
)
def test_a_python_heuristic_on_lists_becomes_a_term(function):
    rules, random = prodsys.loads(TUBES), Random(0)
    term = term_of(function, [UnknownState(rules.model.variables)], 1)
    for cells in (random_state(rules.model, random) for _ in range(30)):
        assert rules.program.number(term).python()(cells) == function(rules.state(cells))


def test_an_array_of_lists_is_drawn_as_stacks():
    assert str(prodsys.loads(TUBES).starts[0]).splitlines() == [" g   r", " r   g", "=1= =2= =3="]


def test_backward_search_meets_only_lists():
    """Two balls of each colour lie in three tubes of two in 6 * 6 ways, and every move can be undone."""
    rules = prodsys.loads(TUBES)
    assert prodsys.explore(rules).states == prodsys.explore(rules, direction="backward").states == 36


def test_a_swap_of_lists_is_a_symmetry():
    swap = "symmetry for t in 1..2: tube[t] := tube[t + 1], tube[t + 1] := tube[t]"
    rules = prodsys.loads(TUBES, set=[swap, 'goal all(tube[t] in {"", "rr", "gg"} for t in Tube)'])
    assert prodsys.explore(rules, symmetry=True).states == 4 + 4  # with and without an empty tube


def test_a_long_list_is_cells_and_a_push_writes_few_of_them():
    rules = prodsys.loads("""
        state s: list(0..999, 5000)
        rule PUSH then s := s + [len(s)]
        start s = []  goal len(s) == 3
    """)
    assert prodsys.solve(rules).states[-1].s == [0, 1, 2]
    assert "for " not in rules.code()


def test_a_def_or_let_may_hold_an_array():
    rules = prodsys.loads("""
        state a[1..3]: 0..9
        def raised(by) = {i: a[i] + by for i in 1..3}
        rule UP let next = raised(2) when next[3] <= 9 then a := next
        start a = [0, 1, 2]  goal a == [4, 5, 6]
    """)
    assert prodsys.solve(rules).plan == ("UP", "UP")


def check_random_rule(seed, tiers=()):
    """How many moves the rule made, or None if it was refused."""
    random = Random(seed)
    try:
        rules = load(list_expressions.PRELUDE + list_expressions.rule(random))
    except InputError:
        return None
    program, moves, made = Program(rules.model), range(21), 0
    compiled = [Tier(program, tier) for tier in tiers]
    for _ in range(12):
        state = random_state(rules.model, random)
        made += len(agreed_successors(rules, state, random.sample(moves, 2)))
        for tier in compiled:
            assert outcome(tier.successors, state) == replayed(rules, state, moves)
    return made


def test_random_rules_mean_what_the_interpreter_does():
    made = [check_random_rule(seed, ["python", "simulated"] if seed % 4 == 0 else []) for seed in range(120)]
    assert sum(map(bool, made)) > 60


def test_several_members_of_a_list_in_a_list_are_replaced_at_once():
    text = """
        state g: list(list(0..5, 3), 2)  start g = [[0, 1, 2], [3, 4, 5]]  goal g == [[2, 0, 1], [3, 4, 5]]
        rule SWAP(r: 1..2, c: 1..2) then g[r][c] := g[r][c + 1], g[r][c + 1] := g[r][c]
    """
    assert prodsys.solve(prodsys.loads(text)).plan == ("SWAP(1, 2)", "SWAP(1, 1)")
    with pytest.raises(InputError, match=r"`g\[1\]\[2\]` gets two values, `1` and `4`"):
        prodsys.solve(prodsys.loads(text + "rule BOTH then g[1][2] := 1, g[1][2] := 4"))


def test_tables_that_differ_only_in_their_else_are_different():
    tables = "{{1: 0, else: 1}, {1: 0, else: 2}, {1: 0, 2: 2, else: 2}}"
    rules = prodsys.loads(f"state a[1..2]: 0..2  start for t in {tables}: a = t  const N = len({tables})  goal N == 2")
    assert [each.a for each in rules.starts] == [{1: 0, 2: 1}, {1: 0, 2: 2}]
    assert prodsys.solve(rules).cost == 0


@pytest.mark.parametrize("room", [3, 30])
@pytest.mark.parametrize(("name", "result"), [("min", "aa"), ("max", "bb")])
def test_the_extreme_of_strings_and_lists_together(name, result, room):
    rules = f"""
        state s: list({{"a", "b"}}, {room})
        rule PICK when len(s) == 1 then s := {name}(s + "a" if i == 1 else "bb" for i in 1..2)
        start s = "a"
        goal s == "{result}"
    """
    assert prodsys.solve(prodsys.loads(rules)).plan == ("PICK",)
