"""A knapsack and a salesman with gains, beside DIDPPy: whole processes, on the same model and the same bound."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from math import dist
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.harness import ROOT, Measured, cold, measure, table, warm

Instance = dict[str, Any]

SOLVERS = ("CABS", "CAASDy")  # of DIDPPy; the quickest counts


def knapsack(items: int, heaviest: int) -> Instance:
    """Each value is close to its weight, which makes bounds weak. The best for their weight come first."""
    random = Random(items)
    weights = [random.randint(1, heaviest) for _ in range(items)]
    pairs = sorted(((each, each + heaviest // 10) for each in weights), key=lambda pair: pair[0] / pair[1])
    return {"weight": [each for each, _ in pairs], "value": [each for _, each in pairs], "CAPACITY": sum(weights) // 2}


def salesman(towns: int, hours: int) -> Instance:
    random = Random(towns)
    places = [(random.randint(0, 100), random.randint(0, 100)) for _ in range(towns)]
    far = [[int(dist(a, b)) + (a != b) for b in places] for a in places]
    return {"far": far, "prize": [0, *(random.randint(1, 30) for _ in places[1:])], "HOURS": hours}


def _as_rules(kind: str, instance: Instance) -> str:
    declarations = [f"const {name} = {value}" for name, value in instance.items()]
    if kind == "salesman":
        declarations.append(f"type Town = 1..{len(instance['prize'])}")
    return "\n".join(['use "model.rules"', *declarations])


def _didppy(kind: str, data: Path) -> tuple[str, Measured]:
    runs = {each: measure([sys.executable, "-m", "benchmarks.didp_models", kind, data, each]) for each in SOLVERS}
    finished = {name: run for name, run in runs.items() if run.answer["is_optimal"]}
    return min(finished.items(), key=lambda each: each[1].wall)


def _rows(work: list[tuple[str, str, Instance]]) -> Iterator[list[str]]:
    for name, kind, instance in work:
        with tempfile.TemporaryDirectory() as folder:
            data, rules = Path(folder, "instance.json"), Path(folder, "instance.rules")
            data.write_text(json.dumps(instance), "utf-8")
            rules.write_text(_as_rules(kind, instance), "utf-8")
            shutil.copy(ROOT / "benchmarks" / "shapes" / f"{kind}.rules", Path(folder, "model.rules"))
            (solver, theirs), ours, first = _didppy(kind, data), warm("solve", rules, seconds=1), cold("solve", rules)
        if ours.answer["gain"] != theirs.answer["gain"]:
            raise RuntimeError(f"{name}: the two disagree on the gain")
        figures = (f"{each.wall:.2f} s, {theirs.wall / each.wall:.1f}×" for each in (ours, first))
        yield [name, f"{theirs.wall:.2f} s, {solver}", *figures]


def main() -> None:
    work = [
        ("knapsack, 100 items", "knapsack", knapsack(100, 1000)),
        ("knapsack, 200 items", "knapsack", knapsack(200, 1000)),
        ("salesman, 24 towns", "salesman", salesman(24, 270)),
        ("salesman, 26 towns", "salesman", salesman(26, 290)),
    ]
    chosen = [each for each in work if all(word in each[0] for word in sys.argv[1:])]
    table(["work", "DIDPPy, its quickest solver", "prodsys, warm cache", "cold cache"], _rows(chosen))
