"""What each pass gains: the time of the native successors, goal test and heuristic of one state, without that pass."""

import time
from collections.abc import Iterator
from itertools import chain

import prodsys
from benchmarks.harness import ROOT, table
from prodsys.compiler.chain import chained
from prodsys.compiler.program import PASSES, Program
from prodsys.native import toolchain
from prodsys.native.machine import Ints, Record, Routine, call_int

STATES = 20_000
WORK = {
    "13 queens": ("queens", None, ["N=13"]),
    "15-puzzle": ("fifteen", None, []),
    "9 blocks": ("blocks_n", None, ["N=9"]),
    "knight": ("knight", None, ["ROWS=10", "COLS=10"]),
    "cube": ("pocket_cube", None, []),
    "Klotski": ("puzzles/klotski", None, []),
    "Rush Hour": ("puzzles/rush_hour", "hard", []),
    "sudoku": ("puzzles/sudoku", "hard", []),
    "delivery": (ROOT / "benchmarks" / "shapes" / "delivery.rules", "large", []),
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


def depth_first(rules: prodsys.RuleSet) -> list[tuple[int, ...]]:
    successors, seen, pending = rules.space.successors.python(), {}, list(rules.model.starts)
    while pending and len(seen) < STATES:
        if (state := pending.pop()) not in seen:
            seen[state] = None
            pending += [child for _, child, _ in successors(state)]
    return list(seen)


def prepared(program: Program, states: list[tuple[int, ...]]) -> Trial:
    heuristics = (program.number(term, native=True).routine() for term in program.model.heuristics.values())
    trial = Trial(
        successors=chained(program.pieces, program.layout.words),
        goal=program.goal(native=True).routine(),
        heuristic=next(heuristics, Routine()),
        states=Ints.of(chain.from_iterable(map(program.layout.pack, states))),
        words=program.layout.words,
        end=len(states) * program.layout.words,
        out=Ints.zeros(program.room),
    )
    toolchain.link(trial)
    return trial


def seconds(entry: int, trial: Trial) -> float:
    call_int(entry, trial)  # to fill the processor's caches
    began = time.thread_time()
    call_int(entry, trial)
    return time.thread_time() - began


def _rows() -> Iterator[list[str]]:
    [entry] = toolchain.compile_native(visit)
    for name, (file, problem, overrides) in WORK.items():
        rules = prodsys.load(file, problem=problem, set=overrides)
        states = depth_first(rules)
        choices = [PASSES, *(PASSES - {each} for each in sorted(PASSES)), ()]
        trials = [prepared(Program(rules.model, passes), states) for passes in choices]
        rounds = [[seconds(entry, trial) for trial in trials] for _ in range(8)]  # in turn: noise hits all alike
        yield [name, *(f"{min(times) / len(states) * 1e9:.1f}" for times in zip(*rounds, strict=True))]


def main() -> None:
    table(["ns a state", "all passes", *(f"no {each}" for each in sorted(PASSES)), "none"], _rows())
