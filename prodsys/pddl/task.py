"""A PDDL task as a rule set."""

from collections.abc import Callable, Sequence
from functools import cached_property

from attrs import evolve

from prodsys.cases.ground import GroundModel
from prodsys.cases.ground_space import space_of
from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError, Source
from prodsys.pddl.lifted import LiftedTask
from prodsys.pddl.sas import read_sas
from prodsys.pddl.taskfile import TaskFile
from prodsys.pddl.translator import translate
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import CURRENT
from prodsys.search.space import Space


class Task(RuleSet):
    """A rule set whose moves are cases, which one precompiled interpreter runs in place of generated code."""

    file: TaskFile
    model: GroundModel

    @property
    def uniform_costs(self) -> bool:
        return len({case.cost for case in self.model.ground.cases}) <= 1

    @cached_property
    def space(self) -> Space:
        return space_of(self.model.ground, self.model.starts, self.program.layout)

    def _for_goal(self, is_watched: bool) -> RuleSet:
        return Task(self.file, evolve(self.model, ground=self.model.ground.relevant(keeping_effects=is_watched)))

    def pruned(self, check: Callable[[], None]) -> "Task":
        """The task without actions that are in no plan, or needless orders of actions. It keeps one cheapest plan."""
        from prodsys.cases import stubborn
        from prodsys.cases.mutexes import without_useless_cases

        task, ground = self, without_useless_cases(self.model.ground, self.model.starts, check)
        if len(ground.cases) < len(self.model.ground.cases):
            task = Task(self.file, evolve(self.model, ground=ground.relevant(keeping_effects=False)))
        given = task.space.successors, task.model.ground, task.program.layout
        if task.model.ground.is_strips and stubborn.is_worthwhile(*given, self.model.starts[0]):
            space, task = task.space, Task(self.file, task.model)
            task.space = evolve(space, successors=stubborn.reduced(*given))
        return task

    def _suits_matcher(self) -> bool:
        return False

    def _may_make_a_mistake(self) -> bool:
        return False

    def _condition(self, sets: Sequence[int]) -> str:
        return self.file.condition(sets)

    def code(self, native: bool = False) -> str:
        raise InputError("no code is generated for a PDDL task: one precompiled interpreter runs them all")


@collector_paused()
def load_task(domain: Source, problem: Source | None, overrides: Sequence[object]) -> Task:
    if overrides:
        raise InputError(
            Diagnostic("`--set` does not apply to PDDL, nor does `--input`", None, "edit the problem file instead")
        )
    lifted = LiftedTask(domain, problem)
    return Task(TaskFile(lifted, read_sas(translate(lifted, CURRENT.get()), lifted)))
