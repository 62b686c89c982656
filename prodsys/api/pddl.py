"""A PDDL task as a rule set."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from attrs import evolve

from prodsys.cases.ground import Ground, GroundModel
from prodsys.cases.ground_space import space_of
from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError, Source
from prodsys.ir.model import Cells
from prodsys.language.rulefile import Transition
from prodsys.pddl.outline import Outline
from prodsys.pddl.sas import Translation, read_sas
from prodsys.pddl.taskfile import TaskFile, bracketed
from prodsys.pddl.translator import translate
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import CURRENT
from prodsys.search.space import Space

if TYPE_CHECKING:
    from prodsys.views.artist import Artist
    from prodsys.views.drawing import Drawing


class Task(RuleSet):
    """In its states a predicate is the set of its true arguments: `("a", "b") in state.on`, `"a" in state.clear`."""

    file: TaskFile
    model: GroundModel
    notation = "pddl"
    _default_heuristic = "lmcut"

    @property
    def uniform_costs(self) -> bool:
        return len({case.cost for case in self.model.ground.cases}) <= 1

    @cached_property
    def space(self) -> Space:
        return space_of(self.model.ground, self.model.starts, self.program.layout)

    def _for_goal(self, is_watched: bool) -> RuleSet:
        return Task(self.file, evolve(self.model, ground=self.model.ground.relevant(keeping_effects=is_watched)))

    @cached_property
    def _readers(self) -> dict[str, Callable[[Cells], Any]]:
        return {name: self._reader(name, arity) for name, arity in self.file.outline.arities.items()}

    def _reader(self, name: str, arity: int) -> Callable[[Cells], Any]:
        def own(atoms: Any) -> dict[int, Any]:
            found = ((code, atom) for code, atom in enumerate(atoms) if atom and atom[0] == name)
            return {code: str(atom[1]) if arity == 1 else tuple(map(str, atom[1:])) for code, atom in found}

        constant = frozenset(own(self.file.constant_atoms).values())
        places = [(cell, table) for cell, table in enumerate(map(own, self.file.translation.atoms)) if table]

        def read(cells: Cells) -> Any:
            true = constant.union([table[cells[cell]] for cell, table in places if cells[cell] in table])
            return true if arity else bool(true)

        return read

    @cached_property
    def _artist(self) -> "Artist":
        return cast("Artist", _Lister(self.file))

    def _condition(self, sets: Sequence[int]) -> str:
        return self.file.condition(sets)

    def code(self, native: bool = False) -> str:
        raise InputError("no code is generated for a PDDL task: one precompiled interpreter runs them all")


class _Lister:
    """Draws a state as its true atoms, leaving out those that never change."""

    def __init__(self, file: TaskFile) -> None:
        self._file = file

    def draw(self, cells: Cells) -> "Drawing":
        from prodsys.views.drawing import Drawing

        return Drawing((), tuple(("", bracketed(atom)) for atom in self._file.changing_atoms(cells)))


class _Untranslated(TaskFile):
    """Stands in when a limit stops the translator. The job's searches then stop before they begin."""

    def __init__(self, outline: Outline) -> None:
        super().__init__(outline, Translation(Ground.of([], [], [[] for _ in outline.goal]), [], (), [], [], 1))

    def apply(self, state: Cells, move: int) -> Transition:
        return Transition((state,), 0)


@collector_paused()
def load_task(domain: Source, problem: Source | None, overrides: Sequence[str]) -> Task:
    if overrides:
        raise InputError(Diagnostic("`--set` does not apply to PDDL", None, "edit the problem file instead"))
    outline, monitor = Outline(domain, problem), CURRENT.get()
    with monitor.stoppable() if monitor else nullcontext():
        return Task(TaskFile(outline, read_sas(translate(outline, monitor), outline)))
    return Task(_Untranslated(outline))
