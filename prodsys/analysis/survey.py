"""A breadth-first look at a rule file's states, for what its author would want to know.

The survey begins in Python, where it can test everything and go on past a mistake. If the space proves large, a native
sweep takes over the questions that are still open. It only points out the states that answer one, or that raise a
mistake, and those are then inspected in Python like any other. States come in breadth-first order on both tiers, so
the path to each finding is a shortest one.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from math import inf
from time import perf_counter

from attrs import evolve

from prodsys.analysis import questions
from prodsys.analysis.inspection import Inspector
from prodsys.cases.derived import has_derived
from prodsys.compiler.program import Program
from prodsys.errors import Mistake
from prodsys.ir import build
from prodsys.ir.effects import assignments
from prodsys.ir.model import Cells, Rule
from prodsys.ir.terms import Term
from prodsys.ruleset import RuleSet
from prodsys.search.context import Context, containers_of
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED, Options
from prodsys.search.outcomes import CUTOFF, SOLVED, Outcome, Stopped
from prodsys.search.python.lists import Stack
from prodsys.search.python.tree import Tree
from prodsys.search.run import run
from prodsys.search.solutions import path_to
from prodsys.search.tiers import PATIENCE, can_go_native
from prodsys.spaces import generated

_ROUND = 256  # states inspected before the ladders are tried on them
_LARGEST_PROGRAM = 6_000  # beyond this, compiling takes longer than anyone waits for a check


class Ladder:
    """`height` rungs have been reached, the last of them first in the state `witness`."""

    def __init__(self, program: Program, rungs: Sequence[Term]) -> None:
        self.rungs, self.height = rungs, 0
        self.witness: Cells | None = None
        self._test = cache(lambda height: program.condition(rungs[height]).python())

    @property
    def open(self) -> Sequence[Term]:
        return self.rungs[self.height :]

    def climb(self, states: Iterable[Cells]) -> None:
        for state in states if self.open else ():
            with suppress(Mistake):  # the inspector reports it
                while self._test(self.height)(state):
                    self.height, self.witness = self.height + 1, state
                    if not self.open:
                        return


class Survey:
    def __init__(self, rules: RuleSet, monitor: Monitor, thorough: bool) -> None:
        """A survey that is not `thorough` leaves out what cannot explain the lack of a plan."""
        self.file, self.model, program = rules.file, rules.model, rules.program
        self.seen = 0  # states
        self.whole = False
        self.tier = "python"
        self._program, self._space, self._monitor = program, rules.space, monitor
        self.inspector = Inspector(rules, thorough)
        goal = tuple(self.model.goal)
        if any(has_derived(each.term) for each in goal):
            goal = ()  # it is tested only as a whole, by the inspector
        self.goal = Ladder(program, [build.all_of(goal[: n + 1]) for n in range(len(goal))])
        self.conjuncts = [Ladder(program, [questions.conjunct(goal, n)]) for n in range(len(goal))]
        every_rule = (*self.model.rules, *self.model.automatic)
        self.assigned = {each.variable for rule in every_rule for each, _ in assignments(rule.effects)}
        self._rules: dict[Rule, Ladder] = {}
        self._most = inf if monitor.limits.expansions is None else monitor.limits.expansions

    def idle_rules(self) -> dict[Rule, Ladder | None]:
        """The rules that have not fired, each with its ladder unless it has too many instances for one."""
        idle: dict[Rule, Ladder | None] = {}
        for rule in self.inspector.unused_rules():
            if rule not in self._rules and questions.can_ask_about(rule):
                self._rules[rule] = Ladder(self._program, questions.rule_ladder(rule))
            if (ladder := self._rules.get(rule)) is None or ladder.open:
                idle[rule] = ladder
        return idle

    def explore(self, most: int, seconds: float = inf, engine: str = "python") -> None:
        """Until `most` states are found, or Python has worked for `seconds`. At a limit, what was learnt is kept."""
        began = perf_counter()
        if engine == "auto" and not can_go_native(self._monitor):
            engine = "python"
        with suppress(Stopped):
            self._walk(most, began + {"python": seconds, "auto": PATIENCE, "native": 0}[engine])
            if engine == "python" or self.inspector.is_finished(self.seen) or len(self.inspector.states) > most:
                return
            if (asked := self._native_questions(engine)) is not None:
                self._sweep(asked, most)
            else:
                self._walk(most, began + seconds)

    def _walk(self, most: int, deadline: float) -> None:
        states, monitor = self.inspector.states, self._monitor
        while True:
            first = self.seen
            while self.seen < min(len(states), first + _ROUND) and (len(states) <= most or not self.seen):
                if monitor.spent >= self._most:
                    monitor.stop("expansions")
                if monitor.reason:
                    break
                self.inspector.inspect(states[self.seen])
                self.seen, monitor.spent = self.seen + 1, monitor.spent + 1
            self._climb(states[first : self.seen])
            self.whole = self.inspector.is_finished(self.seen) and not self.inspector.has_gaps
            monitor.check()
            if self.seen < first + _ROUND or perf_counter() > deadline:
                return

    def _climb(self, states: Sequence[Cells]) -> None:
        for ladder in [self.goal, *self.conjuncts]:
            ladder.climb(states)
        playable = [state for state in states if not self.inspector.is_over(state)]
        for idle in filter(None, self.idle_rules().values()):
            idle.climb(playable)

    def _native_questions(self, engine: str) -> list[Term] | None:
        """The rungs that are still open; or None if a sweep would stop at a known mistake, or be slow to compile."""
        idle, model = self.idle_rules(), self.model
        is_live = build.apply("not", build.all_of(model.goal)) if model.game else build.TRUE
        asked = [rung for ladder in [self.goal, *self.conjuncts] for rung in ladder.open]
        asked += [build.connect("and", [is_live, rung]) for each in idle.values() if each for rung in each.open]
        asked = list(dict.fromkeys([*asked, questions.any_false(model.invariants)]))
        is_large = engine == "auto" and self._program.size > _LARGEST_PROGRAM
        hopeless = self.inspector.faults or None in idle.values() or len(asked) > questions.MOST_BITS or is_large
        return None if hopeless or not self._space.has_native else asked

    def _sweep(self, asked: list[Term], most: int) -> None:
        program, options = self._program, Options(width=most)
        is_over = build.all_of(self.model.goal) if self.model.game else build.FALSE
        space = evolve(
            self._space,
            is_goal=generated(partial(program.condition, is_over, "is_over")),
            heuristic=generated(partial(program.number, questions.answer_bits(self.model, asked), "answers")),
        )
        context = Context("native", space, options, self._monitor, containers_of(_stack_new_answers))
        self._monitor.spent -= self.seen  # it begins again
        outcome: Outcome | None = None
        with suppress(Mistake):  # the state is on the stack, and is inspected below
            outcome = run(_stack_new_answers, space, options, self._monitor, "native", UNBOUNDED, lambda *_: context)[0]
        if self._monitor.phase == "compiling" or not (nodes := context["stack"].listed()):
            return
        for node in nodes:
            state = self.inspector.adopt(path_to(node, context["tree"], space))
            self.inspector.inspect(state)
            self._climb([state])
        self.seen, self.whole, self.tier = max(self.seen, nodes[-1] + 1), outcome == SOLVED, "native"


def _stack_new_answers(tree: Tree, stack: Stack, options: Options) -> Outcome:
    """Breadth-first search in which `h` is `answer_bits`. Stacks each node that sets a new bit, and the last node."""
    known, node, end = 0, 0, tree.starts().stop
    while node < end:
        stack.push(node)
        answers = int(tree.h(node))
        if not tree.is_goal(node):
            end = tree.expand(node).stop
        if end > options.width:
            return CUTOFF
        node += 1
        if (answers | known) == known and node < end:
            stack.pop()
        known |= answers
    return SOLVED
