"""Search time on PDDL tasks, beside Fast Downward with the same search and heuristic.

    python -m benchmarks pddl                    generated tasks, in about 2 minutes
    python -m benchmarks pddl FOLDER --quick     the largest task of each domain, in under 15 s a domain
    python -m benchmarks pddl FOLDER             every task

Where Fast Downward runs out of time, prodsys makes as many expansions as it did. Neither time includes translation.
"""

import argparse
import random
import re
import tempfile
from collections.abc import Iterator
from itertools import groupby, pairwise, permutations
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks import pddl_tasks
from benchmarks.harness import fast_downward, prodsys, table


class Task(NamedTuple):
    domain: Path
    problem: Path


class Contest(NamedTuple):
    title: str
    theirs: str
    ours: tuple[str, ...]
    per_state: bool


CONTESTS = {
    "blind": Contest("Blind A*", "astar(blind()", ("--strategy", "astar", "--heuristic", "blind"), per_state=False),
    "lmcut": Contest("A* with lmcut", "astar(lmcut()", ("--strategy", "astar", "--heuristic", "lmcut"), per_state=True),
    "ff": Contest(
        "Greedy with ff", "eager_greedy([ff()]", ("--strategy", "greedy", "--heuristic", "ff"), per_state=True
    ),
}


def tasks_in(folder: Path) -> Iterator[Task]:
    """A problem's domain is `NAME-domain.pddl`, `domain_NAME.pddl` or the like, or else `domain.pddl`."""
    for problem in sorted(path for path in folder.rglob("*.pddl") if "domain" not in path.name):
        stems = (problem.stem, problem.stem.partition("-")[0])
        names = [form.format(stem) for stem in stems for form in ("{}-domain", "domain_{}", "domain-{}")]
        domains = (problem.with_name(f"{name}.pddl") for name in (*names, "domain"))
        if domain := next((each for each in domains if each.exists()), None):
            yield Task(domain, problem)


def deliveries(places: int, trucks: int, parcels: int) -> tuple[str, str]:
    """Trucks on a ring of roads with shortcuts, and with action costs."""
    domain = """(define (domain deliveries) (:requirements :typing :action-costs) (:types place truck parcel)
      (:predicates (road ?a ?b - place) (parked ?t - truck ?a - place) (lies ?p - parcel ?a - place)
        (aboard ?p - parcel ?t - truck))
      (:functions (length ?a ?b - place) (total-cost))
      (:action drive :parameters (?t - truck ?a ?b - place) :precondition (and (parked ?t ?a) (road ?a ?b))
        :effect (and (parked ?t ?b) (not (parked ?t ?a)) (increase (total-cost) (length ?a ?b))))
      (:action load :parameters (?p - parcel ?t - truck ?a - place) :precondition (and (parked ?t ?a) (lies ?p ?a))
        :effect (and (aboard ?p ?t) (not (lies ?p ?a)) (increase (total-cost) 1)))
      (:action unload :parameters (?p - parcel ?t - truck ?a - place) :precondition (and (parked ?t ?a) (aboard ?p ?t))
        :effect (and (lies ?p ?a) (not (aboard ?p ?t)) (increase (total-cost) 1))))"""
    draw, towns = random.Random(places), [f"a{n}" for n in range(places)]
    links = {frozenset(pair) for pair in (*pairwise([*towns, towns[0]]), *(draw.sample(towns, 2) for _ in towns))}
    roads = [
        (*way, length)
        for link in sorted(map(sorted, links))
        for length in [draw.randint(5, 60)]
        for way in permutations(link)
    ]
    facts = [f"(road {a} {b}) (= (length {a} {b}) {length})" for a, b, length in roads]
    facts += [f"(parked t{n} {draw.choice(towns)})" for n in range(trucks)]
    lies, goal = (" ".join(f"(lies p{n} {draw.choice(towns)})" for n in range(parcels)) for _ in range(2))
    objects = [*towns, "- place", *(f"t{n}" for n in range(trucks)), "- truck", *(f"p{n}" for n in range(parcels))]
    return domain, (
        f"(define (problem task) (:domain deliveries) (:objects {' '.join(objects)} - parcel) "
        f"(:init {' '.join(facts)} {lies}) (:goal (and {goal})) (:metric minimize (total-cost)))"
    )


def generate(folder: Path) -> None:
    tasks = {
        "blocks": pddl_tasks.all_blocks(12),
        "deliveries": deliveries(30, 3, 25),
        "hanoi": pddl_tasks.all_hanoi(14, 4),
        "tiles": pddl_tasks.tiles((0, 2, 1, *range(3, 16)), range(16)),
    }
    for name, texts in tasks.items():
        (folder / name).mkdir()
        for file, text in zip(("domain.pddl", "problem.pddl"), texts, strict=True):
            (folder / name / file).write_text(text, "utf-8")


def race(task: Task, contest: Contest, seconds: float, least: float, ratios: list[float]) -> list[object] | None:
    """None where Fast Downward is too quick to time, or does not support the task."""
    texts = (path.read_text("utf-8", "replace") for path in task)
    log = fast_downward(*texts, f"{contest.theirs}, max_time={seconds})").output
    found = [re.findall(pattern, log) for pattern in (r"Search time: (.+)s", r"Expanded (\d+) s", r"Evaluated (\d+) s")]
    if not all(found) or float(found[0][-1]) < least:
        return None
    time, expanded, evaluated = float(found[0][-1]), int(found[1][-1]), int(found[2][-1])
    cost = re.search(r"Plan cost: (\d+)", log)
    limit = ("--time-limit", str(60 + 10 * seconds)) if cost else ("--max-expansions", str(expanded))
    ours = prodsys("solve", task.domain, "--problem", task.problem, *contest.ours, "--engine", "native", *limit).answer
    if cost and ours.get("optimal") == "yes" and ours["cost"] != int(cost[1]):
        raise RuntimeError(f"{task.problem}: the cheapest plans cost {ours['cost']} and {cost[1]}")
    ratios.append(time / ours["seconds"] * (ours["stored"] / evaluated if contest.per_state else 1))
    name = f"{task.problem.parent.name}/{task.problem.stem}" + ("" if cost else " (cut short)")
    return [
        name,
        f"{time:.2f}",
        f"{ours['seconds']:.2f}",
        f"{evaluated:,}",
        f"{ours['stored']:,}",
        f"{ratios[-1]:.2f}×",
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks pddl", description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--quick", action="store_true", help="only the largest problem file of each domain")
    parser.add_argument("--seconds", type=float, help="for each search of Fast Downward's (default: 4, or 30 for all)")
    parser.add_argument("--least", type=float, default=1.0, help="leave out tasks that take it less (default: 1)")
    parser.add_argument("--only", choices=CONTESTS)
    given = parser.parse_args()
    seconds = given.seconds or (4 if given.quick or not given.folder else 30)
    with tempfile.TemporaryDirectory() as scratch:
        if given.folder is None:
            generate(Path(scratch))
        tasks = list(tasks_in(given.folder.resolve() if given.folder else Path(scratch)))
        if given.quick:
            domains = groupby(tasks, lambda task: task.problem.parent)
            tasks = [max(group, key=lambda task: task.problem.stat().st_size) for _, group in domains]
        for contest in [CONTESTS[given.only]] if given.only else CONTESTS.values():
            print(f"### {contest.title}\n")
            ratios: list[float] = []
            speed = "speed per state" if contest.per_state else "speed"
            header = ("task", "Fast Downward, s", "prodsys, s", "its states", "our states", speed)
            table(header, filter(None, (race(task, contest, seconds, given.least, ratios) for task in tasks)))
            mean = f"{geometric_mean(ratios):.2f}× in the geometric mean" if ratios else "nothing to compare"
            print(f"{len(ratios)} of {len(tasks)} tasks take Fast Downward {given.least:g} s or more: {mean}.\n")
