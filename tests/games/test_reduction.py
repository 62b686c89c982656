import random
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

import prodsys
from prodsys.errors import InputError
from prodsys.search.events import Expanded, Revised

TIERS = ("python", "native")
TANGLE = """
const width[0..149] = 0
const guess[0..149] = 0
const arc[0..149, 0..39, 0..3] = 0     # a kind and a cost in one, then the steps to three children
state at: 0..149
def child(c, k) = max(0, min(149, at + arc[at, c, k]))
rule ALL(c: 0..39) when c < width[at] and arc[at, c, 0] < 0
  split at := child(c, 1) split at := child(c, 2) cost arc[at, c, 0] + 2
rule ANY(c: 0..39) when c < width[at] and arc[at, c, 0] >= 0
  outcome at := child(c, 1) outcome at := child(c, 2) outcome if c > 1: at := child(c, 3) cost arc[at, c, 0]
start for first in 0..2: at = first
goal at > 120
heuristic h = guess[at]
"""
NODES = 7
nodes = st.integers(0, NODES - 1)
connectors = st.lists(
    st.tuples(nodes, st.sampled_from(["split", "outcome"]), st.lists(nodes, max_size=3), st.integers(0, 4)),
    min_size=6,
    max_size=16,
)


def value_iteration(graph, deadend, rounds):
    """The cheapest solution tree of at most that height, from each node. The last node is the goal."""
    cost = [inf] * (NODES - 1) + [0]
    for _ in range(rounds):
        old = list(cost)
        for node, kind, children, own in graph:
            below = [old[child] for child in children]
            if node != deadend:
                cost[node] = min(cost[node], own + (sum(below) if kind == "split" else max(below, default=0)))
    return cost


def text_of(graph, deadend, h):
    lines = [f"state at: 0..{NODES - 1}", "start at = 0", f"goal at == {NODES - 1}", f"deadend at == {deadend}"]
    for number, (node, kind, children, cost) in enumerate(graph):
        clauses = " ".join(f"{kind} at := {child}" for child in children) or f"{kind} if at < 0: at := 0"
        lines.append(f"rule R{number} when at == {node} {clauses} cost {cost}")
    return "\n".join([*lines, f"const guess[0..{NODES - 1}] = {h}", "heuristic h = guess[at]"])


@given(connectors, st.integers(1, NODES - 2), st.lists(st.integers(0, 12), min_size=NODES, max_size=NODES), nodes)
def test_aostar_agrees_with_value_iteration(graph, deadend, guesses, bound):
    true = value_iteration(graph, deadend, NODES)
    rules = prodsys.loads(text_of(graph, deadend, list(map(min, guesses, true))))
    result = prodsys.solve(rules, trace=True)
    assert (result.status, result.cost) == (("unsolvable", None) if true[0] == inf else ("solved", true[0]))
    *_, (_, scene) = result.trace.replay()
    assert scene.nodes[0].labels["q"] == true[0]
    if result.tree:
        assert prodsys.verify(rules, str(result.tree)).cost == true[0]

    within, bounded = value_iteration(graph, deadend, bound)[0], prodsys.solve(rules, bound=bound)
    assert bounded.cost == (None if within == inf else within)
    assert bounded.status != "unsolvable" or true[0] == inf


def work(result):
    return result.status, result.cost, str(result.tree), result.expanded, result.generated, result.stored


def on_both_tiers(rules, **options):
    python, native = (work(prodsys.solve(rules, strategy="aostar", engine=each, **options)) for each in TIERS)
    assert native == python
    return native


@pytest.mark.parametrize("seed", range(3))
def test_the_tiers_agree_with_cycles_wide_nodes_and_any_heuristic(seed):
    chance, size = random.Random(seed), 150
    widths = [chance.choice([0, 4, 5, 5, 6, 6, 8, 40]) for _ in range(size)]
    arcs = [[[chance.randrange(-2, 3), *chance.choices(range(-6, 24), k=3)] for _ in range(40)] for _ in range(size)]
    guesses = [chance.randrange(6) * (seed % 3) for _ in range(size)]
    rules = prodsys.loads(TANGLE, set={"width": widths, "arc": arcs, "guess": guesses})
    assert on_both_tiers(rules)[0] == "solved"
    on_both_tiers(rules, bound=15)


@pytest.mark.parametrize("kind", ["split", "outcome"])
def test_the_tiers_agree_on_automatic_rules_and_connectors_without_children(kind):
    rules = prodsys.loads(
        f"""
        state n: 0..9
        rule HALVE when n > 2 {kind} n := n // 2 {kind} n := n - n // 2 cost 10
        rule KNOWN(price: 1..2) when n <= 2 {kind} if n > 2: n := 0 cost 3 - price rank -price
        auto rule ROUND when n % 2 == 1 and n > 1 then n := n - 1 cost n
        start n = 6
        goal n == 9
        """
    )
    assert on_both_tiers(rules)[1] == {"split": 10 + 2 * (3 + 1), "outcome": 10 + 3 + 1}[kind]


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("counterfeit", {}),
        ("hanoi_reduction", {"set": "N=9"}),
        ("tiles", {"problem": "hardest", "max_expansions": 400}),
    ],
)
def test_the_tiers_agree_on_bundled_rule_sets(file, options):
    on_both_tiers(file, **options)


@pytest.mark.parametrize("engine", TIERS)
def test_a_cost_too_large_for_a_float_is_refused(engine):
    with pytest.raises(InputError, match="which is the limit"):
        prodsys.solve("hanoi_reduction", set="N=1100", engine=engine)


def test_the_textbook_graph_step_by_step():
    result = prodsys.solve("textbook/andor", trace=True)
    trace = result.trace
    assert [trace.names[event.node] for event in trace if isinstance(event, Expanded)] == ["n0", "n1", "n4", "n5"]
    assert [event.q for event in trace if isinstance(event, Revised) and event.node == 0] == [0, 3, 4, 5]
    *_, (_, scene) = trace.replay()
    solved = {trace.names[number] for number, node in enumerate(scene.nodes) if node.labels.get("solved")}
    assert solved == {"n0", "n4", "n5", "n7", "n8"}
    assert (result.cost, result.optimal) == (5, "if-admissible")


def test_hanoi_gives_its_moves_in_order():
    pegs = [(1, 3), (1, 2), (3, 2), (1, 3), (2, 1), (2, 3), (1, 3)]
    assert prodsys.solve("hanoi_reduction").plan == tuple(f"MOVE({a}, {b})" for a, b in pegs)


def test_shared_subproblems_are_solved_once():
    result = prodsys.solve("hanoi_reduction", set="N=40")
    assert result.cost == 2**40 - 1
    assert result.expanded <= 6 * 40
    assert result.plan is None
    assert len(str(result.tree).splitlines()) < 1000


@pytest.mark.parametrize(("coins", "weighings"), [(3, 2), (12, 3), (13, 4)])
def test_counterfeit_coins(coins, weighings):
    result = prodsys.solve("counterfeit", set={"N": coins})
    assert (result.cost, result.plan, result.strategy) == (weighings, None, "aostar")


@pytest.mark.parametrize(
    ("file", "strategy", "fitting"),
    [("counterfeit", "astar", "aostar"), ("tictactoe", "aostar", "alphabeta"), ("jugs", "minimax", "bfs")],
)
def test_a_strategy_that_does_not_fit_names_those_that_do(file, strategy, fitting):
    with pytest.raises(InputError, match=f"`{fitting}`"):
        prodsys.solve(file, strategy=strategy)
