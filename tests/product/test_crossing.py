"""Every strategy, direction, tier and output, over the bundled rule sets: a right answer or a clear refusal.

Each rule set meets every strategy in every direction, and the outputs take turns. The native tier runs on a few.
With PRODSYS_THOROUGH=1, which takes far longer, every rule set meets every tier and every output.
"""

import json
import os
from itertools import product
from xml.etree import ElementTree

import pytest

import prodsys
from prodsys.files import bundled_rule_sets
from prodsys.views.results import solve_lines

THOROUGH = bool(os.environ.get("PRODSYS_THOROUGH"))
NAMES = [name for name in bundled_rule_sets() if name != "grid"]  # which is only for `use`
NATIVE = NAMES if THOROUGH else ["graph", "jugs", "tictactoe"]
WAYS = list(product([each.name for each in prodsys.strategies()], ["forward", "backward", "both"]))
OUTPUTS = ["text", "json", "trace", "markdown", "jsonl", "report", "draw"]


def attempt(rules, strategy, direction, **options):
    try:
        return prodsys.solve(rules, strategy=strategy, direction=direction, **options)
    except prodsys.InputError as error:
        assert "does not work" not in str(error)
        return None


def work(result):
    return result.to_json() | {"engine": None, "seconds": None}


def check_output(output, rules, way, folder):
    plain = attempt(rules, *way, engine="python", max_expansions=4)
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


def check_claims(rules, results):
    """Every plan works, and no result contradicts another's proof."""
    costs = [result.cost for result in results if result.cost is not None and result.value is None]
    for result in results:
        assert result.status != "unsolvable" or not costs, result
        assert result.optimal != "yes" or result.value is not None or result.cost == min(costs), result
    for plan in {result.plan for result in results if result.plan is not None and not result.tree}:
        assert prodsys.verify(rules, plan).status == "ok"
    assert len({result.value for result in results if result.optimal == "yes"}) <= 1


@pytest.mark.parametrize("name", NAMES)
def test_a_rule_set_under_every_strategy(name, tmp_path):
    rules, results = prodsys.load(name), []
    limit = 2000 if THOROUGH or name in NATIVE else 25
    for turn, way in enumerate(WAYS, NAMES.index(name)):
        if not (result := attempt(rules, *way, engine="python", max_expansions=limit)):
            continue
        results.append(result)
        if name in NATIVE and (native := attempt(rules, *way, engine="native", max_expansions=limit)):
            assert work(native) == work(result)
        for output in OUTPUTS if THOROUGH else OUTPUTS[turn % 21 :][:1]:
            check_output(output, rules, way, tmp_path)
    assert results
    check_claims(rules, results)
