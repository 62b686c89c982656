"""`--heuristic auto`: whole processes, with the files' own heuristics unused and machine code in the cache."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import prodsys as api
from benchmarks import pddl_tasks
from benchmarks.harness import Measured, fast_downward, median, prodsys, table, warm
from prodsys.files import cache_entries
from prodsys.search.catalog import PATH
from prodsys.solving.solver import BLIND_EXPANSIONS

AUTO = ("--heuristic", "auto")
BLIND_SECONDS = "6"


def _with_new_tables(*arguments: str) -> tuple[Measured, Measured]:
    """A run that builds its tables, and one that finds them."""
    with tempfile.TemporaryDirectory() as cache:
        prodsys(*arguments, "--engine", "native", "--max-expansions", "1")
        for entry in cache_entries():
            if entry.suffix != ".tables":
                shutil.copy(entry, Path(cache, entry.name))
        return prodsys(*arguments, cache=cache), median(lambda: prodsys(*arguments, cache=cache), seconds=2)


def _cube(random: Random) -> str:
    corners = random.sample(["URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DRB"], 7)
    twists = [random.randrange(3) for _ in range(6)]
    return f"start piece = [{', '.join(corners)}], twist = {[*twists, -sum(twists) % 3]}"


def _hard() -> Iterator[tuple[str, list[str]]]:
    random = Random(1)
    yield "Korf 1", ["fifteen", "--problem", "korf1"]
    yield "Korf 2", ["fifteen", "--problem", "korf2"]
    yield "Hanoi, 13 discs, 4 pegs", ["hanoi", "--set", "N=13", "--set", "P=4"]
    for number in (1, 2, 3):
        stack = f"start stack = {random.sample(range(1, 15), 14)}"
        yield f"14 pancakes, random stack {number}", ["pancakes", "--set", "N=14", "--set", stack]
    for number in (1, 2, 3):
        yield f"pocket cube, random state {number}", ["pocket_cube", "--set", _cube(random)]


def _solved(runs: dict[str, tuple[Measured, Measured]]) -> Iterator[list[str]]:
    for name, arguments in _hard():
        first, later = runs[name] = _with_new_tables("solve", *arguments, *AUTO)
        answer = first.answer
        if answer["optimal"] != "yes" or answer["generated"] != later.answer["generated"]:
            raise RuntimeError(f"{name}: not proved cheapest, or not repeated")
        times = [f"{first.wall:.2f} s", f"{later.wall:.2f} s"]
        yield [name, answer["cost"], f"{answer['generated']:,}", *times, f"{first.peak / 1e6:.0f} MB"]


def _beside_others(runs: dict[str, tuple[Measured, Measured]]) -> Iterator[list[str]]:
    theirs = fast_downward(*pddl_tasks.tiles(pddl_tasks.KORF_2, range(16)), "astar(ipdb())")
    for tables, ours in zip(("built", "cached"), runs["Korf 2"], strict=True):
        if re.findall(r"Plan cost: (\d+)", theirs.output) != [str(ours.answer["cost"])]:
            raise RuntimeError("the two disagree on the cost")
        name = f"Korf 2, tables {tables}, beside Fast Downward's `astar(ipdb())`"
        yield [name, f"{ours.wall:.2f} s", f"{theirs.wall:.2f} s", f"{theirs.wall / ours.wall:.1f}×"]
    own, plain = runs["Korf 1"][0].answer["generated"], prodsys("solve", "fifteen", "--problem", "korf1")
    other = plain.answer["generated"]
    yield ["Korf 1, states generated, beside Manhattan distance", f"{own:,}", f"{other:,}", f"{other / own:.0f}×"]


def _without_heuristics() -> Iterator[tuple[api.RuleSet, list[str]]]:
    for bundled in api.rule_sets():
        for problem in (None, *bundled.problems):
            try:
                rules = api.load(bundled.name, problem=problem)
            except api.InputError:  # a file that is only for others to use
                continue
            if rules.kind == PATH and not rules.heuristics:
                yield rules, [bundled.name, *(["--problem", problem] if problem else [])]


def _default_beside_blind() -> Iterator[list[str]]:
    """Until blind search has proved slow the two are the same search, so only the others are timed, by turns."""
    same = 0
    for rules, arguments in _without_heuristics():
        name, blindly = " ".join(arguments), ("solve", *arguments, "--heuristic", "zero", "--time-limit", BLIND_SECONDS)
        if api.solve(rules, max_expansions=BLIND_EXPANSIONS).reason is None:
            same += 1
        elif warm(*blindly, seconds=0).answer["status"] == "incomplete":
            yield [name, f"over {BLIND_SECONDS} s", "", "", ""]
        else:
            turns = [(prodsys(*blindly), *_with_new_tables("solve", *arguments)) for _ in range(7)]
            blind, first, later = (sorted(runs)[3] for runs in zip(*turns, strict=True))
            yield [name, *(f"{each:.2f} s" for each in (blind.wall, first.wall, later.wall, 1.5 * blind.wall + 0.3))]
    yield [f"{same} others", "the same search", "", "", ""]


def main() -> None:
    runs: dict[str, tuple[Measured, Measured]] = {}
    table(["problem", "cost", "generated", "tables built", "tables cached", "peak"], _solved(runs))
    table(["measure", "auto", "the other", "ratio"], _beside_others(runs))
    header = ["bundled, with no heuristic", "blind", "default, tables built", "tables cached", "1.5 × blind + 0.3 s"]
    table(header, _default_beside_blind())
