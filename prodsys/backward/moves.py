"""What a move does, as backward search sees it: in a region, or in one state.

A move does not apply where it makes a run-time mistake or leads into a dead end. Two kinds of test count as moves that
write nothing: that the goal holds, and that a move makes a mistake.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial

from attrs import evolve

from prodsys.cases.flatten import Flattener
from prodsys.cases.ground import GroundModel
from prodsys.cases.outcomes import Outcome, Runner, Test
from prodsys.cases.partial import Varying, bounds, known
from prodsys.cases.regions import Region, region_of
from prodsys.compiler import settling
from prodsys.compiler.program import Program
from prodsys.errors import Mistake
from prodsys.ir import build
from prodsys.ir.model import Bind, Cells, Model
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Number, Term

GOAL = -1  # the number of the test that the goal holds

Made = tuple[Cells, Number] | None  # the new state and the cost, unless the move does not apply

_OFTEN = 20  # times that a move is made, after which its code is worth generating
_MOST_KEPT = 1 << 21  # cells, in the states that moves have been made in


def mistakes_of(move: int) -> int:
    """A number for the test that a move, or `GOAL`, makes a mistake. The function is its own inverse."""
    return -3 - move


class Moves:
    def __init__(self, model: Model, check: Callable[[], None]) -> None:
        self.model, self.runner = model, Runner(model, check)
        self.made = lru_cache(_MOST_KEPT // (32 + len(self.runner.sizes)))(self._made)
        self._alive = self._tests_of_life(check)
        self._guards: dict[int, list[Test]] = {}
        self._uses = Counter[int]()
        self._generated: dict[int, Callable[[Cells], Made]] = {}

    def run(self, move: int, region: Region) -> Outcome:
        if move == GOAL:
            return self.runner.test([(each.term, {}) for each in self.model.goal], region)
        if move < GOAL:
            mistake = self.run(mistakes_of(move), region).mistake
            return Outcome(region if mistake else None, undecided=mistake if isinstance(mistake, Varying) else None)
        return self.runner.run(move, region, self._guards_of(move))

    def is_alive(self, state: Cells) -> bool:
        """Whether it is no dead end."""
        tests = [test for test, _ in self._alive]
        return not tests or self.runner.test(tests, region_of(state, self.runner.sizes)).region is not None

    def step(self, state: Cells, move: int) -> Cells | None:
        made = self.made(state, move)
        return made[0] if made else None

    def _tests_of_life(self, check: Callable[[], None]) -> list[tuple[Test, set[int]]]:
        """A state is no dead end if it passes all these tests. Each comes with the cells that it reads."""
        flattener, tests = Flattener(self.model, check=check), []
        for deadend in self.model.deadends:
            for part, names in flattener.conjuncts(deadend, "or"):
                test = build.apply("not", part.term), names
                with self.runner.evaluator.watching() as reads:
                    self.runner.test([test], {})
                tests.append((test, reads))
        return tests

    def _guards_of(self, move: int) -> Sequence[Test]:
        """No move is made from a dead end, so its new state need pass only the tests of what it may change."""
        if self._alive and move not in self._guards:
            writes = self.runner.run(move, {}).writes
            self._guards[move] = [test for test, reads in self._alive if not reads.isdisjoint(writes)]
        return self._guards.get(move, ())

    def _made(self, state: Cells, move: int) -> Made:
        self.runner.evaluator.work(10)
        if code := self._generated.get(move):
            try:
                return code(state)
            except Mistake:
                return None
        self._uses[move] += 1
        if self._uses[move] == _OFTEN and move >= GOAL and not isinstance(self.model, GroundModel):
            self._generated[move] = self._code_of_goal() if move == GOAL else self._code_of(move)
        outcome = self.run(move, region_of(state, self.runner.sizes))
        if outcome.region is None:
            return None
        return tuple(known(outcome.writes.get(cell, code)) for cell, code in enumerate(state)), bounds(outcome.cost)[0]

    def _code_of_goal(self) -> Callable[[Cells], Made]:
        holds = self._program.goal().python()
        return lambda state: (state, 0) if holds(state) else None

    def _code_of(self, move: int) -> Callable[[Cells], Made]:
        rule, arguments = self.runner.instances[move]
        binds = (Bind(local, build.const(known(code))) for local, code in arguments.items())  # type: ignore[arg-type]
        instance = evolve(rule, first_move=move, parameters=(), steps=(*binds, *rule.steps))
        successors = Program(evolve(self.model, rules=(instance,)), passes=()).successors().python()
        if self.model.automatic:
            successors = settling.successors(successors, self._program.automatic().python())
        guards = build.connect("and", map(_closed, self._guards_of(move)))
        return partial(_only_arc, successors, self._program.condition(guards).python())

    @cached_property
    def _program(self) -> Program:
        """With no passes, which may take for granted what holds only in the states that a start leads to."""
        return Program(self.model, passes=())


def _closed(test: Test) -> Term:
    term, names = test
    return substitute(term, {local: build.const(known(value)) for local, value in names.items()})  # type: ignore[arg-type]


def _only_arc(successors: settling.Successors, is_alive: Callable[[Cells], object], state: Cells) -> Made:
    for _, child, cost in successors(state):
        if is_alive(child):
            return child, cost
    return None
