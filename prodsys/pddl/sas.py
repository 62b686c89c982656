"""From the translator's finite-domain output, version 3, to cases."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress, islice
from math import lcm
from typing import NamedTuple

from prodsys.cases.case import EVERYWHERE, Box, Case, Effect
from prodsys.cases.ground import Ground
from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.pddl.evaluation import cost_of
from prodsys.pddl.lifted import Atom, LiftedTask
from prodsys.pddl.translator import DONE, GOAL, KEEP

_VERSION = "3"
_FINEST = 10**6  # costs with a larger common denominator are left as floats


class Translation(NamedTuple):
    ground: Ground
    atoms: list[list[Atom | None]]  # for each cell and code, the atom that is then true
    start: Cells
    moves: list[Atom]  # by action as written, then by arguments as declared
    costs: list[Fraction]
    scale: int
    derived: Sequence[Atom | None] = ()  # for each derived cell, the atom that is true where it is 1

    def derived_atoms(self, state: Cells) -> list[Atom]:
        if not any(self.derived):
            return []
        return list(filter(None, compress(self.derived, self.ground.extended(state)[len(state) :])))


def read_sas(text: str, lifted: LiftedTask) -> Translation:
    lines = _Lines(text)
    if lines.after("begin_version") != _VERSION:
        raise InputError(Diagnostic("this translator writes an unknown format", None, "install its release 26.6"))
    layers, atoms = [], []
    for _ in range(int(lines.after("end_metric"))):
        lines.after("begin_variable")
        layers.append(lines.number())
        atoms.append(list(map(_atom, lines.counted())))
    initial = [int(lines.after("begin_state")), *(lines.number() for _ in atoms[1:])]
    basic = [number for number, layer in enumerate(layers) if layer < 0 and atoms[number][0] != (DONE,)]
    derived = sorted((number for number, layer in enumerate(layers) if layer >= 0), key=layers.__getitem__)
    cells = {number: cell for cell, number in enumerate(basic + derived)}

    def box(numbers: list[int]) -> dict[int, int]:
        """A derived cell holds 1 once an axiom has changed it."""
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        return {cells[each]: 1 << (code if layers[each] < 0 else code != initial[each]) for each, code in pairs}

    operators: dict[str, list[tuple[Box, tuple[Effect, ...]]]] = defaultdict(list)
    for _ in range(int(lines.after("end_goal"))):
        if (name := lines.after("begin_operator").strip()) != DONE and not name.startswith(KEEP):
            needed, effects = lines.facts(), []
            for _, *guard, variable, old, new in (map(int, line.split()) for line in lines.counted()):
                if old >= 0:
                    needed += variable, old
                effects.append(Effect(cells[variable], new, guard=box(guard) if guard else EVERYWHERE))
            operators[name].append((box(needed), tuple(effects)))
    definitions: list[list[Box]] = [[] for _ in derived]
    for _ in range(int(lines.after("end_operator"))):
        body = lines.facts(int(lines.after("begin_rule")))
        definitions[cells[int(next(lines.rest).split()[0])] - len(basic)].append(box(body))

    goal = [[each for each, _ in operators.pop(f"{GOAL}{number}", ())] for number in range(len(lifted.goal))]
    moves, costs = _priced([tuple(name.split()) for name in operators], lifted)
    scale = lcm(*{cost.denominator for cost in costs})
    if scale > _FINEST:
        scale = 1
    cases = [
        Case(move, needed, effects, cost.numerator * scale / cost.denominator)
        for move, (instance, cost) in enumerate(zip(moves, costs, strict=True))
        for needed, effects in operators[" ".join(instance)]
    ]
    ground = Ground.of([len(atoms[number]) for number in basic], cases, goal, definitions)
    start = tuple(initial[each] for each in basic)
    named = [atom if (atom := atoms[each][0]) and atom[0] in lifted.derived else None for each in derived]
    return Translation(ground, [atoms[each] for each in basic], start, moves, costs, scale, named)


def _priced(instances: list[Atom], lifted: LiftedTask) -> tuple[list[Atom], list[Fraction]]:
    """The instances whose cost is defined, in the order of their moves, and their costs."""
    actions, objects = ({name: place for place, name in enumerate(each)} for each in (lifted.actions, lifted.objects))
    instances.sort(key=lambda instance: (actions[instance[0]], *map(objects.__getitem__, instance[1:])))
    costs = {instance: cost for instance in instances if isinstance(cost := cost_of(instance, lifted), Fraction)}
    return list(costs), list(costs.values())


def _atom(line: str) -> Atom | None:
    """`Atom on(a, b)`. The other values say that no atom of the variable is true."""
    name, _, arguments = line.removeprefix("Atom ").partition("(")
    return (name, *arguments[:-1].replace(",", " ").split()) if line.startswith("Atom ") else None


class _Lines:
    def __init__(self, text: str) -> None:
        self.rest = iter(text.splitlines())

    def after(self, marker: str) -> str:
        while next(self.rest) != marker:
            pass
        return next(self.rest)

    def number(self) -> int:
        return int(next(self.rest))

    def counted(self) -> Iterator[str]:
        return islice(self.rest, self.number())

    def facts(self, count: int | None = None) -> list[int]:
        """Variables and their values, in turn."""
        return list(map(int, " ".join(self.counted() if count is None else islice(self.rest, count)).split()))
