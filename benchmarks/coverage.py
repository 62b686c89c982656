"""How many PDDL tasks are solved optimally in a few seconds each, beside Fast Downward with `lmcut` and with `ipdb`.

    python -m benchmarks coverage FOLDER                    every task below the folder, in up to 18 s each
    python -m benchmarks coverage FOLDER --each 2           the first two tasks of each domain
    python -m benchmarks coverage FOLDER --keep rows.json   run Fast Downward only on the tasks that the file lacks

The time is the CPU time of the whole process and its children, translation included. prodsys starts each task with
its machine code in the cache, as after any earlier task, and with nothing of the task itself there.
"""

import argparse
import json
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from itertools import groupby, islice
from math import ceil
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import fast_downward, measure, prodsys, table
from benchmarks.pddl import Task, deliveries, tasks_in

PEERS = {"lmcut": "astar(lmcut())", "ipdb": "astar(ipdb())"}
_OF_ONE_TASK = ("*.sas", "*.tables")  # entries of the cache
# Lamps that each need a trip, and a return that `lmcut` does not foresee: the default prunes this task.
_LAMPS = [f"l{number}" for number in range(14)]
_ERRANDS = (
    """(define (domain errands) (:predicates (away ?x) (home ?x) (lit ?x))
      (:action go :parameters (?x) :precondition (home ?x) :effect (and (away ?x) (not (home ?x))))
      (:action light :parameters (?x) :precondition (away ?x) :effect (lit ?x))
      (:action return :parameters (?x) :precondition (away ?x) :effect (and (home ?x) (not (away ?x)))))""",
    f"""(define (problem all) (:domain errands) (:objects {" ".join(_LAMPS)})
      (:init {" ".join(f"(home {each})" for each in _LAMPS)})
      (:goal (and {" ".join(f"(lit {each}) (home {each})" for each in _LAMPS)})))""",
)


class Attempt(NamedTuple):
    cost: float | None  # None if it found no plan in time
    seconds: float
    expanded: int | None

    def __str__(self) -> str:
        return "–" if self.cost is None else f"{self.seconds:.1f} s, {self.expanded:,}"


def theirs(task: Task, search: str, seconds: float) -> Attempt:
    domain, problem = (path.read_text("utf-8", "replace") for path in task)
    run = fast_downward(domain, problem, search, "--overall-time-limit", str(ceil(seconds) + 1))
    cost = re.search(r"Plan cost: (\d+)", run.output)
    if cost is None or run.cpu > seconds:
        return Attempt(None, run.cpu, None)
    return Attempt(int(cost[1]), run.cpu, int(re.findall(r"Expanded (\d+) s", run.output)[-1]))


def ours(task: Task, options: list[str], seconds: float, cache: str) -> Attempt:
    for pattern in _OF_ONE_TASK:
        for entry in Path(cache).glob(pattern):
            entry.unlink()
    limited = ["sh", "-c", f'ulimit -t {ceil(seconds)}; exec "$@"', "sh", sys.executable, "-m", "prodsys"]
    run = measure([*limited, "solve", task.domain, "--problem", task.problem, *options, "--json"], PRODSYS_CACHE=cache)
    if not run.output or run.cpu > seconds or run.answer.get("optimal") != "yes":
        return Attempt(None, run.cpu, None)
    return Attempt(run.answer["cost"], run.cpu, run.answer["expanded"])


def fill_cache(cache: str) -> None:
    """Compile the machine code, which is the same for all tasks, on tasks that are not measured."""
    with tempfile.TemporaryDirectory() as folder:
        domain, problem = Path(folder, "domain.pddl"), Path(folder, "problem.pddl")
        for texts, heuristic in ((deliveries(30, 2, 6), ["--heuristic", "auto"]), (_ERRANDS, [])):
            for path, text in zip((domain, problem), texts, strict=True):
                path.write_text(text, "utf-8")
            limits = ["--engine", "native", "--max-expansions", "100000"]
            prodsys("solve", domain, "--problem", problem, *heuristic, *limits, cache=cache)


def attempts(tasks: list[Task], given: argparse.Namespace, cache: str) -> Iterator[tuple[str, list[Attempt]]]:
    """For each task, the attempts of the peers and then ours."""
    kept = json.loads(given.keep.read_text("utf-8")) if given.keep and given.keep.exists() else {}
    for task in tasks:
        name, row = f"{task.problem.parent.name}/{task.problem.stem}", []
        for search in PEERS.values():
            key = f"{name}, {search}, {given.seconds:g} s"
            if key not in kept:
                kept[key] = theirs(task, search, given.seconds)
            row.append(Attempt(*kept[key]))
        if given.keep:
            given.keep.write_text(json.dumps(kept, indent=0), "utf-8")
        row.append(ours(task, shlex.split(given.options), given.seconds, cache))
        if len({attempt.cost for attempt in row} - {None}) > 1:
            raise RuntimeError(f"{name}: the planners disagree on the cheapest cost: {row}")
        yield name, row


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks coverage", description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=6, help="of CPU time for each attempt (default: 6)")
    parser.add_argument("--each", type=int, help="only so many tasks of each domain")
    parser.add_argument("--keep", type=Path, help="a file that keeps Fast Downward's results from run to run")
    parser.add_argument("--options", default="", help="for `prodsys solve`, such as --options='--heuristic lmcut'")
    given = parser.parse_args()
    domains = groupby(tasks_in(given.folder.resolve()), lambda task: task.problem.parent)
    tasks = [task for _, group in domains for task in islice(group, given.each)]
    solved = [0] * (len(PEERS) + 1)

    def rows(cache: str) -> Iterator[list[object]]:
        for name, row in attempts(tasks, given, cache):
            for column, attempt in enumerate(row):
                solved[column] += attempt.cost is not None
            yield [name, *row]
        yield [f"solved, of {len(tasks)}", *solved]

    with tempfile.TemporaryDirectory() as cache:
        fill_cache(cache)
        table(["task: time, expansions", *(f"Fast Downward, `{name}`" for name in PEERS), "prodsys"], rows(cache))
