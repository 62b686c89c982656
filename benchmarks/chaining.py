"""Forward chaining beside CLIPS, on the same rules and facts; and how its time and memory grow with the facts.

Matching and firing are timed from the moment that the rules are compiled. They include taking in the initial facts,
which for CLIPS is its `reset`. Both must fire equally many rules. Needs `clipspy`.
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random
from statistics import median as middle
from time import time_ns
from typing import NamedTuple

import prodsys
from benchmarks import harness
from benchmarks.harness import table, timed

RUNS = 5

KIN = """
const N = {people}
type Person = 1..N
state parent[Person, Person]: bool
state ancestor[Person, Person]: bool
rule PARENT(x: Person, y: Person) when parent[x, y] then ancestor[x, y] := true
rule CHAIN(x: Person, y: Person, z: Person) when parent[x, y] and ancestor[y, z] then ancestor[x, z] := true
start parent = {{(x, x + k) for x in Person for k in {{2, 5}} if x + k <= N and x * (x + k) % 7 != 0}}, ancestor = false
"""
KIN_IN_CLIPS = """
(defrule parent (parent ?x ?y) (not (ancestor ?x ?y)) => (assert (ancestor ?x ?y)))
(defrule chain (parent ?x ?y) (ancestor ?y ?z) (not (ancestor ?x ?z)) => (assert (ancestor ?x ?z)))
"""
SEATING_IN_CLIPS = """
(defrule seat
  ?next <- (next ?chair ?before&:(<= ?chair {guests}))
  (sits ?before ?beside) (family ?beside ?family) (likes ?beside ?hobby)
  (likes ?guest ?hobby) (family ?guest ~?family) ?waiting <- (waiting ?guest) (not (tried ?chair ?guest))
  => (retract ?next ?waiting) (assert (sits ?chair ?guest) (tried ?chair ?guest) (next (+ ?chair 1) ?chair)))
(defrule unseat (declare (salience -1))
  ?next <- (next ?chair&:(<= 3 ?chair {guests}) ?before) ?sits <- (sits ?before ?guest)
  => (retract ?next ?sits) (do-for-all-facts ((?f tried)) (= (nth$ 1 ?f:implied) ?chair) (retract ?f))
     (assert (waiting ?guest) (next ?before (- ?before 1))))
"""


class RuleBase(NamedTuple):
    name: str
    ours: str
    theirs: str  # the rules in CLIPS
    facts: list[str]


def kin(people: int) -> RuleBase:
    pairs = [(x, x + k) for x, k in product(range(1, people + 1), (2, 5)) if x + k <= people and x * (x + k) % 7]
    facts = [f"(parent {x} {y})" for x, y in pairs]
    return RuleBase(f"ancestors of {people} people", KIN.format(people=people), KIN_IN_CLIPS, facts)


def families(people: int) -> RuleBase:
    """The same rules, where the facts grow with the people and the cells with their square. It is not run in CLIPS."""
    start = "start parent = {(x, x + 1) for x in 1..N - 1 if x % 4 != 0}, ancestor = false"
    return RuleBase(
        f"{people:,} people in families of four", KIN.format(people=people).split("start")[0] + start, "", []
    )


def seating(guests: int) -> RuleBase:
    random, everybody = Random(1), range(1, guests + 1)
    likes = [(guest, hobby) for guest in everybody for hobby in random.sample((1, 2, 3), random.choice((2, 3)))]
    ours = f'use "chaining/seating" const N = {guests} const HOBBIES = 3 def interests = {set(likes)}'
    facts = [f"(likes {guest} {hobby})" for guest, hobby in likes] + [
        f"(family {each} {each % 2})" for each in everybody
    ]
    facts += [*(f"(waiting {each})" for each in everybody[1:]), "(sits 1 1)", "(next 2 1)"]
    return RuleBase(f"seating {guests} guests", ours, SEATING_IN_CLIPS.format(guests=guests), facts)


def propositions(count: int, given: int = 50) -> RuleBase:
    """Each rule concludes a fact of its own from two to four earlier ones. They are written in a random order."""
    random = Random(1)
    rules = [(fact, random.sample(range(fact), random.randint(2, 4))) for fact in range(given, given + count)]
    random.shuffle(rules)
    ours = [f"state known[0..{given + count - 1}]: bool start known = 0..{given - 1}"]
    theirs = []
    for fact, premises in rules:
        ours.append(
            f"rule R{fact} when {' and '.join(f'known[{each}]' for each in premises)} then known[{fact}] := true"
        )
        theirs.append(f"(defrule r{fact} {' '.join(f'(f{each})' for each in premises)} => (assert (f{fact})))")
    facts = [f"(f{each})" for each in range(given)]
    return RuleBase(f"{count:,} propositional rules", "\n".join(ours), "\n".join(theirs), facts)


def in_clips(base: RuleBase, folder: Path) -> tuple[int, float]:
    """The firings, and the median seconds."""
    try:
        import clips
    except ImportError:
        sys.exit('this benchmark needs CLIPS: pip install ".[benchmarks]"')
    (path := folder / "rules.clp").write_text(f"(deffacts given {' '.join(base.facts)})\n{base.theirs}", "utf-8")
    runs = []
    for _ in range(RUNS):  # a fresh environment each time, since a second `reset` would first retract everything
        environment = clips.Environment()
        environment.load(str(path))
        runs.append(timed(lambda fresh: fresh.reset() or fresh.run(), environment))
    return runs[0][0], middle(seconds for _, seconds in runs)


def beside_clips(folder: Path) -> Iterator[list[object]]:
    for base in kin(400), seating(400), propositions(5000):
        fired, theirs = in_clips(base, folder)
        rules = prodsys.loads(base.ours)
        runs = [prodsys.solve(rules, engine="native") for _ in range(RUNS)]
        assert (runs[0].status, runs[0].fired) == ("ok", fired), (base.name, runs[0].fired, fired)
        ours = middle(each.seconds for each in runs)
        whole = whole_process(base, folder).wall
        edited = f"{whole_process(base, folder, is_edited=True).wall:.2f}" if "start " in base.ours else "not run"
        yield [
            base.name,
            f"{fired:,}",
            f"{theirs * 1000:.1f}",
            f"{ours * 1000:.1f}",
            f"{theirs / ours:.1f}×",
            f"{whole:.2f}",
            edited,
        ]


def whole_process(base: RuleBase, folder: Path, is_edited: bool = False) -> harness.Measured:
    """With the default engine and the output as text. An edit adds a rule that never fires, so the code is new."""
    path = folder / "base.rules"

    def measure() -> harness.Measured:
        edit = (
            f"\nstate edit: 0..2**40 rule EDIT(k: 0..1) when edit + k > {time_ns() % 2**39 + 2} then edit := 0"
            * is_edited
        )
        path.write_text(base.ours.replace("start ", "start edit = 0, ", is_edited) + edit, "utf-8")
        return harness.measure([sys.executable, "-m", "prodsys", "solve", path])

    return harness.median(measure)


def growth(folder: Path) -> Iterator[list[object]]:
    bases = [*map(kin, (221, 700, 2000)), *map(families, (2000, 20_000, 200_000))]
    wholes = [whole_process(base, folder) for base in bases]  # before this process has grown by reading their answers
    for base, whole in zip(bases, wholes, strict=True):
        (folder / "base.rules").write_text(base.ours, "utf-8")
        run = harness.prodsys("solve", folder / "base.rules", "--engine", "native").answer
        yield [base.name, f"{run['fired']:,}", f"{run['seconds'] * 1000:.1f}", f"{whole.wall:.2f}", whole.peak >> 20]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        (first := Path(name, "base.rules")).write_text(kin(10).ours, "utf-8")
        harness.prodsys("solve", first, "--engine", "native")  # fills the cache
        # This comes first, since a child's peak of memory is never less than what this process holds.
        table(["rule base", "firings", "matching and firing, ms", "whole process, s", "peak, MB"], growth(Path(name)))
        table(
            ["rule base", "firings", "CLIPS, ms", "prodsys, ms", "lead", "whole process, s", "just edited, s"],
            beside_clips(Path(name)),
        )
