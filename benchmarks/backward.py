"""Backward and bidirectional search beside forward search, and a rule set that is too large to compile."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.harness import Measured, prodsys, table, warm

# Two corners have changed places, which takes 13 quarter turns to mend. No cube needs more than 14.
DEEP_CUBE = "start piece = [UFL, URF, ULB, UBR, DFR, DLF, DRB], twist = 0"


def expert_system(rules: int, seed: int = 0) -> str:
    """Each rule draws a conclusion from two or three earlier facts, and each conclusion has two rules."""
    random, observed = Random(seed), rules // 10
    facts = [f"F{number}" for number in range(observed + rules // 2)]
    lines = [f"type Fact = {{{', '.join(facts)}}}", "state known[Fact]: bool"]
    for number in range(rules):
        conclusion = observed + number // 2
        premises = random.sample(facts[max(conclusion - 2 * observed, 0) : conclusion], random.randint(2, 3))
        condition = " and ".join(f"known[{premise}]" for premise in premises)
        lines.append(f"rule R{number} when {condition} then known[{facts[conclusion]}] := true")
    lines += [f"start known = {{{', '.join(facts[:observed])}}}", f"goal known[{facts[-1]}]"]
    return "\n".join(lines) + "\n"


def _agreeing(*runs: Measured) -> None:
    if len({run.answer.get("cost") for run in runs}) > 1 or runs[0].answer["status"] != "solved":
        raise RuntimeError("the directions do not find plans of one cost")


def _searches() -> Iterator[list[str]]:
    ahead, back = (
        warm("solve", "fifteen", "--problem", "korf2", "--direction", way) for way in ("forward", "backward")
    )
    _agreeing(ahead, back)
    forward, backward = (run.answer["generated"] / run.answer["seconds"] / 1e6 for run in (ahead, back))
    rates = f"{backward:.1f} M/s backward, {forward:.1f} M/s forward: {backward / forward:.2f}×"
    yield ["A* on Korf 2: states generated", rates, "at least 0.5×"]

    cube = ("solve", "pocket_cube", "--set", DEEP_CUBE, "--heuristic", "zero", "--engine", "native", "--direction")
    ahead, both = warm(*cube, "forward", seconds=3), warm(*cube, "both", seconds=3)
    _agreeing(ahead, both)
    slow, fast = ahead.answer["seconds"], both.answer["seconds"]
    times = f"{fast:.3f} s from both ends, {slow:.2f} s forward: {slow / fast:.0f}×"
    yield ["pocket cube, 13 turns, no heuristic: search time", times, "at least 10×"]

    blind = warm("solve", "fifteen", "--heuristic", "zero", "--direction", "both")
    _agreeing(blind, prodsys("solve", "fifteen"))
    size = f"{blind.answer['stored'] / 1e6:.0f} M states in {blind.peak / 2**30:.1f} GiB"
    yield ["Korf 12 from both ends, no heuristic: whole run", f"{blind.wall:.1f} s, {size}", "30 s"]

    partial = warm("solve", "blocks_n", "--problem", "partial", "--direction", "backward", seconds=2)
    _agreeing(partial)
    yield ["12 blocks, partial goal, backward: whole run", f"{partial.wall:.2f} s", "1 s"]


def _large_rule_sets(folder: Path) -> Iterator[list[str]]:
    def first_expansion(rules: int, seed: int, direction: str) -> str:
        (file := folder / "expert.rules").write_text(expert_system(rules, seed), "utf-8")
        options = f"--heuristic zero --engine native --max-expansions 1 --direction {direction}".split()
        return f"{prodsys('solve', file, *options, cache=str(folder)).wall:.1f} s"

    yield ["1,000 rules, empty cache", first_expansion(1000, 0, "forward"), ""]
    first_expansion(1000, 0, "backward")
    for rules in (100, 300, 1000, 5000):
        yield [f"{rules:,} rules, a new file", *(first_expansion(rules, 1, way) for way in ("forward", "backward"))]


def main() -> None:
    table(["work", "measured", "target"], _searches())
    with tempfile.TemporaryDirectory() as folder:
        table(["expert system, until it searches natively", "forward", "backward"], _large_rule_sets(Path(folder)))
