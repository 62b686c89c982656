"""What each pass gains: the time of the successors of one state, with the pass and without it.

Each pass names a puzzle and a tier that it speeds up. On the native tier the time includes the goal test and the
heuristic. Give the names of passes as arguments to measure only those.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

import prodsys
from benchmarks.harness import table
from prodsys.compiler.chain import chained
from prodsys.compiler.program import PASSES, Program
from prodsys.native import toolchain
from prodsys.native.machine import Ints, Record, Routine, call_int

STATES = {"native": 20_000, "python": 500}
PUZZLES = {
    "13 queens": ("queens", None, ["N=13"]),
    "15-puzzle": ("fifteen", None, []),
    "9 blocks": ("blocks_n", None, ["N=9"]),
    "knight": ("knight", None, ["ROWS=10", "COLS=10"]),
    "cube": ("pocket_cube", None, []),
    "crates": (Path(__file__).parent / "shapes" / "crates.rules", None, []),
    "Klotski": ("puzzles/klotski", None, []),
    "Sokoban": ("puzzles/sokoban_pushes", "store", []),
    "sudoku": ("puzzles/sudoku", "hard", []),
}
SPEEDS_UP = {
    "chunks": ("15-puzzle", "native"),
    "disjoint": ("cube", "native"),
    "graphs": ("Sokoban", "native"),
    "hoisting": ("9 blocks", "python"),
    "inlining": ("15-puzzle", "native"),
    "joins": ("crates", "python"),
    "lanes": ("sudoku", "native"),
    "lists": ("knight", "native"),
    "masks": ("13 queens", "native"),
    "ranges": ("13 queens", "native"),
    "ranks": ("13 queens", "native"),
    "sharing": ("15-puzzle", "python"),
    "tables": ("Klotski", "native"),
}


class Trial(Record):
    successors: Routine
    goal: Routine
    heuristic: Routine
    states: Ints
    words: int
    end: int
    out: Ints


def visit(trial: Trial) -> None:
    for place in range(0, trial.end, trial.words):
        state = trial.states.at(place)
        trial.successors.fill(state, trial.out)
        trial.goal.test(state)
        if trial.heuristic:
            trial.heuristic.measure(state)


def depth_first(rules: prodsys.RuleSet, most: int) -> list[tuple[int, ...]]:
    successors, seen, pending = rules.space.successors.python(), {}, list(rules.model.starts)
    while pending and len(seen) < most:
        if (state := pending.pop()) not in seen:
            seen[state] = None
            pending += [child for _, child, _ in successors(state)]
    return list(seen)


def prepared(program: Program, states: list[tuple[int, ...]]) -> Trial:
    heuristics = (program.number(term, native=True).routine() for term in program.model.heuristics.values())
    trial = Trial(
        successors=chained(program.pieces(), program.layout.words),
        goal=program.goal(native=True).routine(),
        heuristic=next(heuristics, Routine()),
        states=Ints.of(chain.from_iterable(map(program.layout.pack, states))),
        words=program.layout.words,
        end=len(states) * program.layout.words,
        out=Ints.zeros(program.room),
    )
    toolchain.link(trial)
    return trial


def runner(program: Program, states: list[tuple[int, ...]], tier: str) -> Callable[[], object]:
    if tier == "native":
        entry = toolchain.Compilation(visit).address()
        return partial(call_int, entry, prepared(program, states))
    successors = program.successors().python()
    return lambda: sum(len(successors(state)) for state in states)


def seconds(run: Callable[[], object]) -> float:
    run()  # to fill the processor's caches
    began = time.thread_time()
    run()
    return time.thread_time() - began


def row(name: str, puzzle: str, tier: str) -> list[str]:
    file, problem, overrides = PUZZLES[puzzle]
    rules = prodsys.load(file, problem=problem, set=overrides)
    states = depth_first(rules, STATES[tier])
    runs = [runner(Program(rules.model, passes), states, tier) for passes in (PASSES, PASSES - {name})]
    rounds = [list(map(seconds, runs)) for _ in range(8)]  # in turn: noise hits both alike
    with_it, without = (min(times) / len(states) * 1e9 for times in zip(*rounds, strict=True))
    return [name, puzzle, tier, f"{with_it:,.1f}", f"{without:,.1f}", f"{without / with_it:.2f}"]


def main() -> None:
    rows = (row(name, *SPEEDS_UP[name]) for name in sys.argv[1:] or sorted(PASSES))
    table(["pass", "puzzle", "tier", "ns a state", "without the pass", "gain"], rows)
