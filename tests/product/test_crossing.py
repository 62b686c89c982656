"""Every strategy, direction, tier and output, over the bundled rule sets: a right answer or the expected refusal.

Each rule set meets every strategy in every direction, and the outputs take turns. The native tier runs on a few.
With PRODSYS_THOROUGH=1, which takes far longer, every rule set meets every tier and every output.
"""

import json
import os
from functools import partial
from itertools import product
from xml.etree import ElementTree

import pytest

import prodsys
from prodsys.backward import inverse
from prodsys.files import bundled_rule_sets
from prodsys.search.catalog import AND_OR, GAME, PATH
from prodsys.views.results import solve_lines
from tests.libraries import LIBRARIES

THOROUGH = bool(os.environ.get("PRODSYS_THOROUGH"))
NAMES = [name for name in bundled_rule_sets() if name not in LIBRARIES]
NATIVE = NAMES if THOROUGH else ["graph", "jugs", "tictactoe"]
WAYS = list(product([each.name for each in prodsys.strategies()], ["forward", "backward", "both"]))
OUTPUTS = ["text", "json", "trace", "markdown", "jsonl", "report", "draw"]
# Each expansion of these takes long backward, so unless the test is thorough only `bfs` goes that way.
SLOW_BACKWARD = {"puzzles/cryptarithm", "puzzles/job_shop", "puzzles/sudoku", "puzzles/falling_blocks"}
SLOW_BACKWARD |= {"puzzles/twenty_four", "puzzles/water_sort"}
NOT_FOR_GAINS = {
    "annealing",
    "rbfs",
    "hill-climbing",
    "idastar",
    "graphsearch",
    "ucs",
    "greedy",
    "modified-a",
    "aostar",
}
FROM_BOTH_ENDS = {"bfs", "ucs", "astar"}
PYTHON_ONLY = {"backjump"}
SOLVES = {"mcts": [GAME], "minimax": [GAME], "alphabeta": [GAME], "aostar": [AND_OR, PATH]}


def refusal(name, rules, strategy, direction, engine):
    """Words from the message with which this search must be refused, or None if it must run."""
    if rules.kind == PATH and not rules.model.has_goal:
        return None if (strategy, direction) == ("recognize-act", "forward") else "there is no `goal`"
    if rules.kind not in SOLVES.get(strategy, [PATH]):
        return f"`{strategy}` is for "
    if strategy in SOLVES and direction != "forward":
        return f"`--direction {direction}`"
    if rules.model.has_gains and strategy in NOT_FOR_GAINS:
        return "this file has `gain`"
    if direction == "both" and strategy not in FROM_BOTH_ENDS:
        return "cannot search from both ends"
    if engine == "native" and strategy in PYTHON_ONLY and not is_on_demand(rules, strategy, direction):
        return "runs on the Python tier only"
    return None


def is_on_demand(rules, strategy, direction):
    if direction == "forward" or (rules.model.has_gains and (strategy, direction) == ("astar", "both")):
        return False
    return inverse.from_cases(rules.program, inverse.PLAN, lambda: None) is None


def attempt(name, rules, strategy, direction, engine, limit):
    solve = partial(prodsys.solve, rules, strategy=strategy, direction=direction, engine=engine, max_expansions=limit)
    if words := refusal(name, rules, strategy, direction, engine):
        with pytest.raises(prodsys.InputError, match=words):
            solve()
        return None
    result = solve()
    tier = "python" if engine == "native" and is_on_demand(rules, strategy, direction) else engine
    assert (result.engine, result.direction) == (tier, direction)
    return result


def work(result):
    notes = [note for note in result.notes if "ran on the Python tier" not in note]
    return result.to_json() | {"engine": None, "seconds": None, "notes": notes}


def check_output(output, rules, way, folder):
    plain = prodsys.solve(rules, strategy=way[0], direction=way[1], engine="python", max_expansions=4)
    files = {"report": folder / "run.html", "draw": folder / "tree.svg"}
    asked = {output: files[output]} if output in files else {"trace": output not in ("text", "json")}
    result = prodsys.solve(rules, strategy=way[0], direction=way[1], engine="python", max_expansions=4, **asked)
    assert work(result) == work(plain)
    if output == "text":
        assert result.strategy in list(solve_lines(result))[-1]
    elif output == "json":
        assert json.loads(json.dumps(result.to_json()))["status"] == result.status
    elif output == "jsonl":
        assert all(isinstance(json.loads(line), dict) for line in result.trace.format("jsonl").splitlines())
    elif output == "report":
        assert files[output].read_text("utf-8").rstrip().endswith("</html>")
    elif output == "draw":
        assert ElementTree.parse(files[output]).getroot().tag.endswith("svg")
    else:
        assert result.trace.format("text" if output == "trace" else output)


def loss(result):
    return result.cost if result.gain is None else -result.gain


def check_claims(rules, results):
    """Every plan works, and no result contradicts another's proof."""
    costs = [loss(result) for result in results if loss(result) is not None and result.value is None]
    for result in results:
        assert result.status != "unsolvable" or not costs, result
        assert result.optimal != "yes" or result.value is not None or loss(result) == min(costs), result
    for plan in {result.plan for result in results if result.plan is not None and not result.tree}:
        assert prodsys.verify(rules, plan).status == "ok"
    assert len({result.value for result in results if result.optimal == "yes"}) <= 1


@pytest.mark.parametrize("name", NAMES)
def test_a_rule_set_under_every_strategy(name, tmp_path):
    rules, results = prodsys.load(name), []
    for turn, way in enumerate(WAYS, NAMES.index(name)):
        limit = 2000 if THOROUGH or name in NATIVE else 25
        if name in SLOW_BACKWARD and way[1] != "forward":
            if not THOROUGH and way[0] != "bfs":
                continue
            limit = 25 if THOROUGH else 2
        if (result := attempt(name, rules, *way, "python", limit)) is None:
            continue
        results.append(result)
        if name in NATIVE and (native := attempt(name, rules, *way, "native", limit)):
            assert work(native) == work(result)
        for output in OUTPUTS if THOROUGH else OUTPUTS[turn % 21 :][:1]:
            check_output(output, rules, way, tmp_path)
    assert results
    check_claims(rules, results)
