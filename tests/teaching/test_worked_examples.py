"""The tables and sequences that a first course in search draws by hand, taken from the traces."""

from collections import Counter

import pytest

from prodsys import explore, load, solve
from prodsys.search.events import (
    Backtracked,
    Ended,
    Entered,
    Estimated,
    Generated,
    Redirected,
    Reopened,
    Selected,
    Solved,
)
from tests.teaching.reading import after_each_selection, calls, expansions, nodes_of, textbook


def queens(state):
    return "".join(str(column) for column in state.queen.values() if column != "None")


def board(state):
    tiles = "".join(str(tile or "_") for tile in state.board.values())
    return f"{tiles[:3]}/{tiles[3:6]}/{tiles[6:]}"


def blank_moves(result):
    return "".join(move.removeprefix("SLIDE(")[0] for move in result.plan)


def cell(state):
    return f"{state.at[0]}{state.at[1]}"


def named(trace, nodes):
    return "".join(trace.names[node] for node in nodes)


def valued(trace, scene, name):
    return " ".join(f"{trace.names[node]}{scene.nodes[node].priority}" for node in scene.listed(name))


@pytest.mark.parametrize(
    ("problem", "sequence", "backtracks", "eight"),
    [
        (None, "() 1 13 14 142 2 24 241 2413", 4, (114, 105, "15863724")),
        ("diagonal", "() 2 24 241 2413", 0, (31, 22, "41582736")),
        ("any_square", 27, 22, (877, 868, "15863724")),
        ("any_square_diagonal", "() 2 21 24 241 2412 2413", 2, (205, 196, "41582736")),
    ],
)
def test_backtrack_places_the_queens(problem, sequence, backtracks, eight):
    trace = textbook("queens", "backtrack", problem=problem).trace
    made = [queens(state) or "()" for state in calls(trace)]
    assert sequence in (" ".join(made), len(made))
    assert len(nodes_of(trace, Backtracked)) == backtracks
    trace = textbook("queens", "backtrack", problem=problem, set="N=8").trace
    assert (len(calls(trace)), len(nodes_of(trace, Backtracked)), queens(calls(trace)[-1])) == eight


def test_the_diagonal_scores_of_the_squares():
    def score(row, column):
        probe = f"heuristic score = diagonal({row}, {column})"
        trace = textbook("queens", "greedy", set=probe, max_expansions=0).trace
        return next(event.h for event in trace if isinstance(event, Estimated))

    assert ["".join(str(score(r, c)) for c in range(1, 5)) for r in range(1, 5)] == ["3223", "2332", "2332", "3223"]


@pytest.mark.parametrize(("size", "made"), [(4, 9), (6, 32), (8, 108)])
def test_backjumping_on_the_queens(size, made):
    trace = textbook("queens", "backjump", set={"N": size}).trace
    returns = [(queens(trace.states[e.node]), e.why) for e in trace if isinstance(e, Backtracked)]
    assert len(calls(trace)) == made
    if size == 4:
        assert "jumped over" not in {why for _, why in returns}
    else:
        assert returns[:2] == [("13524", "no rules"), ("1352", "jumped over")]
        assert returns[2] != ("135", "jumped over")


@pytest.mark.parametrize(("bound", "made"), list(enumerate([4, 12, 27, 51, 46, 76, 130], 1)))
def test_backtrack1_on_the_eight_puzzle(bound, made):
    result = textbook("eight", "backtrack1", bound=bound)
    assert len(calls(result.trace)) == made
    assert blank_moves(result) == "UULDR" if bound >= 5 else result.reason == "bound"


def test_iterative_deepening_repeats_backtrack1():
    trace = textbook("eight", "iddfs").trace
    passes = Counter(scene.bound for event, scene in trace.follow() if isinstance(event, Entered))
    assert passes == {0: 1, 1: 4, 2: 12, 3: 27, 4: 51, 5: 46}


def test_ps_nps_and_nss():
    trace = textbook("lists", "backtrack-lists", problem="no_goal").trace
    rows = [
        " ".join(named(trace, each) for each in (scene.path[::-1], scene.listed("NPS"), scene.listed("NSS"))).strip()
        for event, scene in trace.follow()
        if isinstance(event, Entered | Ended)
    ]
    assert rows == [
        "A A",
        "BA BCDA",
        "EBA EFBCDA",
        "IEBA IJEFBCDA",
        "JEBA JEFBCDA I",
        "FBA FBCDA EJI",
        "KFBA KFBCDA EJI",
        "CA CDA BFKEJI",
        "GCA GHCDA BFKEJI",
        "HCA HCDA GBFKEJI",
        "DA DA CHGBFKEJI",
        "ADCHGBFKEJI",
    ]
    assert trace[-1] == Ended("fail")
    assert [state.at for state in textbook("lists", "backtrack-lists").states] == ["A", "C", "G"]


def test_graphsearch_passes_an_improvement_on():
    trace = textbook("pointers", "graphsearch", order="h").trace
    rows = {}
    for name, scene in after_each_selection(trace):
        nodes = {trace.names[number]: node for number, node in enumerate(scene.nodes) if node.parent is not None}
        assert {trace.names[nodes[each].parent] for each in "136"} == {"s"}
        rows[name] = [f"{trace.names[nodes[each].parent]}({nodes[each].g})" for each in "245" if each in nodes]
    assert list(rows.items())[:5] == [
        ("s", []),
        ("3", ["3(4)"]),
        ("2", ["3(4)", "2(5)", "2(5)"]),
        ("6", ["3(4)", "6(4)", "2(5)"]),
        ("1", ["1(2)", "2(3)", "2(3)"]),
    ]
    assert not nodes_of(trace, Reopened)


@pytest.mark.parametrize("order", ["Up, Down, Left, Right", "Down, Up, Left, Right", "Down, Left, Right, Up"])
def test_depth_first_search_on_the_eight_puzzle(order):
    result = textbook("eight", "dfs", problem="blind", bound=4, set=f"type Dir = {{{order}}}")
    expected = (
        "2_3/184/765 283/1_4/765 283/164/7_5 283/164/_75 283/164/75_ 283/_14/765 _83/214/765 283/714/_65 "
        "283/14_/765 28_/143/765 283/145/76_ _23/184/765 123/_84/765"
    )
    arranged = list if order.startswith("Up") else sorted
    assert arranged(map(board, expansions(result.trace))) == arranged(expected.split())
    assert (len(result.trace.states), len(nodes_of(result.trace, Selected)), blank_moves(result)) == (22, 19, "LDR")


def test_depth_first_search_with_lower_bounds():
    trace = textbook("eight", "dfs", problem="blind", bound=3).trace
    assert (len(expansions(trace)), len(trace.states)) == (7, 16)
    assert textbook("eight", "dfs", problem="blind", bound=2).trace[-1] == Ended("cutoff")


def test_breadth_first_search_on_the_eight_puzzle():
    result = textbook("eight", "bfs", problem="blind")
    assert " ".join(map(board, expansions(result.trace))) == (
        "2_3/184/765 283/1_4/765 _23/184/765 23_/184/765 283/164/7_5 283/_14/765 283/14_/765 123/_84/765"
    )
    assert (len(result.trace.states), blank_moves(result)) == (17, "LDR")


LETTERS = "sABCDEFGHIJKLM"  # the nodes of algorithm A, in the order of generation


def test_algorithm_a_on_the_eight_puzzle():
    result = textbook("eight", "astar", ties="earliest")
    trace, rows = result.trace, []
    for _, scene in after_each_selection(trace):
        rows.append(tuple("".join(LETTERS[node] for node in scene.listed(name)) for name in ("CLOSED", "OPEN")))
    assert rows[:-1] == [
        ("s", "BAC"),
        ("sB", "DEACF"),
        ("sBD", "EACFGH"),
        ("sBDE", "IACFGHJ"),
        ("sBDEI", "KACFGHJ"),
        ("sBDEIK", "LACFGHJM"),
    ]
    assert " ".join(f"{board(node.state)}={node.priority}" for node in scene.nodes) == (
        "283/164/7_5=4 283/164/_75=6 283/1_4/765=4 283/164/75_=6 283/_14/765=5 2_3/184/765=5 283/14_/765=6 "
        "_83/214/765=6 283/714/_65=7 _23/184/765=5 23_/184/765=7 123/_84/765=5 123/8_4/765=5 123/784/_65=7"
    )
    assert ("".join(LETTERS[node] for node in scene.path_to(*scene.solutions)), result.cost) == ("sBEIKL", 5)


def test_ties_and_heuristics_change_what_algorithm_a_expands():
    def expanded(**options):
        trace = textbook("eight", "astar", **options).trace
        return list(map(board, expansions(trace))), len(trace.states)

    (s, b, d, e, i, k), nodes = expanded(ties="earliest")
    assert expanded() == ([s, b, d, e, i, k], nodes)
    assert expanded(ties="latest") == expanded(ties="earliest", heuristic="P") == ([s, b, e, i, k], 12)
    assert expanded(ties="earliest", set="type Dir = {Up, Left, Down, Right}")[0][2:4] == [e, d]


def test_a_star_reopens():
    result = textbook("reexpansion", "astar")
    trace = result.trace
    rows = [(name, valued(trace, s, "OPEN"), valued(trace, s, "CLOSED")) for name, s in after_each_selection(trace)]
    assert rows[:-1] == [
        ("s", "A7 B8 C9", "s10"),
        ("A", "B8 C9 G14", "s10 A7"),
        ("B", "A5 C9 G14", "s10 B8"),
        ("A", "C9 G12", "s10 B8 A5"),
        ("C", "B7 G12", "s10 A5 C9"),
        ("B", "A4 G12", "s10 C9 B7"),
        ("A", "G11", "s10 C9 B7 A4"),
    ]
    assert (named(trace, nodes_of(trace, Reopened)), named(trace, nodes_of(trace, Redirected))) == ("ABA", "AGBAG")
    assert ("".join(state.at for state in result.states), result.cost) == ("sCBAG", 11)


def test_modified_a_does_not():
    result = textbook("reexpansion", "modified-a")
    trace, rows, before = result.trace, [], None
    for step, scene in trace.replay():
        if before:
            rows.append((*before, trace.names[step[0].node], scene.f_m))
        before = valued(trace, scene, "OPEN"), "".join(sorted(named(trace, scene.listed("NEST"))))
    assert rows == [
        ("s10", "", "s", 10),
        ("A7 B8 C9", "ABC", "C", 10),
        ("A7 B7", "AB", "B", 10),
        ("A4", "A", "A", 10),
        ("G11", "", "G", 11),
    ]
    assert ("".join(state.at for state in result.states), result.cost, len(expansions(trace))) == ("sCBAG", 11, 4)


@pytest.mark.parametrize(("strategy", "expanded"), [("astar", "sba"), ("modified-a", "sabc")])
def test_a_tie_may_cost_modified_a_an_expansion(strategy, expanded):
    trace = textbook("reexpansion", strategy, problem="ties", ties="earliest").trace
    assert "".join(state.at for state in expansions(trace)) == expanded


def test_the_tree_of_the_blocks_world():
    result = textbook("blocks", "bfs")
    arcs = [f"S{e.parent} {e.move[4:]} S{e.node}" for e in result.trace if isinstance(e, Generated) and e.node]
    assert arcs == [
        *("S0 (A, Table) S1", "S0 (A, C) S2", "S0 (C, A) S3"),
        *("S1 (B, A) S4", "S1 (B, C) S5", "S1 (C, A) S6", "S1 (C, B) S7"),
        *("S2 (B, A) S8", "S4 (C, B) S9", "S5 (A, B) S10"),
    ]
    assert result.trace.names == tuple(f"S{node}" for node in range(11))
    assert (len(expansions(result.trace)), explore("textbook/blocks").states) == (6, 13)
    assert result.plan == ("MOVE(A, Table)", "MOVE(B, C)", "MOVE(A, B)")


def test_the_tours_of_the_salesman():
    tours = {}
    for event, scene in textbook("salesman", "backtrack", all=True).trace.follow():
        if isinstance(event, Solved):
            nodes = [scene.nodes[node] for node in scene.path]
            tours["".join(node.state.at for node in nodes)] = [node.g for node in nodes[1:]]
    assert list(tours.items())[:4] == [
        ("ABCDEA", [100, 150, 250, 300, 375]),
        ("ABCEDA", [100, 150, 275, 325, 425]),
        ("ABDCEA", [100, 175, 275, 400, 475]),
        ("ABDECA", [100, 175, 225, 350, 475]),
    ]
    assert Counter(costs[-1] for costs in tours.values()) == dict.fromkeys([375, 425, 450, 475, 500, 550], 4)
    cheapest = {"".join(state.at for state in plan.states) for plan in solve("textbook/salesman", all=True).plans}
    assert cheapest == {"ABCDEA", "ACBDEA", "AEDCBA", "AEDBCA"}
    assert solve("textbook/salesman", strategy="branch-and-bound").cost == 375


def test_the_pawn_crosses():
    def visits(result):
        looped = {event.node for event in result.trace if isinstance(event, Backtracked) and event.why == "loop"}
        return [cell(result.trace.states[node]) for node in nodes_of(result.trace, Entered)[1:] if node not in looped]

    def route(result):
        return " ".join(map(cell, result.states[1:]))

    result = textbook("pawn", "backtrack1", bound=5)
    assert " ".join(visits(result)) == (
        "11 12 11 22 21 31 41 32 32 23 13 23 14 24 23 34 13 12 11 22 21 31 32 23 23 14 24 23 34 33 44"
    )
    careful = textbook("pawn", "backtrack1", bound=5, problem="careful")
    assert (route(result), route(careful), len(visits(careful))) == ("13 14 24 34 44", "13 14 24 34 44", 18)
    assert route(solve("textbook/pawn", strategy="backtrack-lists")) == "14 24 34 33 43"
    assert route(solve("textbook/pawn")) == "14 24 34 44"


def test_the_drawn_tree_of_the_pawn():
    trace = textbook("pawn_tree", "dfs", bound=5).trace
    *_, (_, scene) = trace.replay()
    assert [trace.names[node] for node in scene.listed("CLOSED")] == [f"S{number}" for number in range(17)]
    assert [trace.names[node] for node in scene.solutions + scene.listed("OPEN")] == ["S17", "S18"]


def estimate(heuristic, tiles):
    start = f"start board = {[int(tile) for tile in tiles.replace('_', '0').replace('/', '')]}"
    trace = textbook(
        "eight", "greedy", heuristic=heuristic, set=[start, "heuristic S = sequence"], max_expansions=0
    ).trace
    return next(event.h for event in trace if isinstance(event, Estimated))


def test_the_evaluation_functions_of_the_eight_puzzle():
    assert [estimate(name, "283/164/7_5") for name in "WP"] == [4, 5]
    assert [estimate(name, "216/4_8/753") for name in ("W", "P", "R", "S", "kR", "W3R", "P3S")] == [
        7,
        12,
        1,
        16,
        2,
        10,
        60,
    ]
    assert solve(load("textbook/eight", problem="far"), heuristic="P").cost == 18


def test_the_counterexamples_to_the_evaluation_functions():
    assert [estimate(name, tiles) for name in ("kR", "W3R") for tiles in ("2_4/153/876", "24_/153/876")] == [
        2,
        0,
        11,
        8,
    ]
    assert solve("textbook/eight", set="start board = [2, 0, 4, 1, 5, 3, 8, 7, 6]").cost == 11
    assert estimate("P3S", "1_3/824/765") == 10


def test_the_best_first_tree():
    result = textbook("best_first", "greedy", ties="earliest")
    trace = result.trace
    rows = [(name, named(trace, scene.listed("OPEN"))) for name, scene in after_each_selection(trace)]
    assert rows[:-1] == [
        ("A", "BCD"),
        ("B", "FCED"),
        ("F", "CELMD"),
        ("C", "HGELMD"),
        ("H", "OPGELMD"),
        ("O", "PGELMD"),
        ("P", "UGELMD"),
    ]
    assert ("".join(sorted(trace.names)), "".join(state.at for state in result.states)) == ("ABCDEFGHLMOPU", "ACHPU")
    luger = textbook("best_first", "greedy", ties="earliest", problem="luger").trace
    assert "".join(state.at for state in expansions(luger)) == "ABCHO"
