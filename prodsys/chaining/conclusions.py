"""Which rule instances may assign a given cell: where backward chaining looks for a proof."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from prodsys.chaining.joins import Join
from prodsys.chaining.memory import MemoryLayout
from prodsys.chaining.triggers import Pattern, Trigger, few_positions, pattern_of, triggers_of
from prodsys.chaining.writing import PythonMatchWriter
from prodsys.compiler.nests import move_of
from prodsys.ir import build
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Bind, Model, Rule
from prodsys.ir.terms import Const, Read, Term, Variable, Where
from prodsys.ir.walk import subterms, variables_read


class Candidate(NamedTuple):
    move: int
    code: int | None  # that it would assign, if that is a constant


class Conclusions:
    def __init__(self, model: Model) -> None:
        self._model, self._layout = model, MemoryLayout(model)
        self._rules: dict[int | Variable, dict[Rule, None]] = defaultdict(dict)  # by cell, or by variable
        self._finders = cache(self._write_finders)
        for rule in (*model.rules, *model.automatic):
            for assign, _ in assignments(rule.effects) if rule.size else ():
                variable, positions = assign.variable, few_positions(assign.position)
                for place in [variable] if positions is None else [variable.first + each for each in positions]:
                    self._rules[place][rule] = None

    def of(self, variable: Variable, cell: int, held: int) -> list[Candidate]:
        """In the order written, without those that could only assign the code that is `held`."""
        codes: dict[int, int | None] = {}
        for rule in {**self._rules.get(cell, {}), **self._rules.get(variable, {})}:
            for code, find in self._finders(rule, variable):
                for move in find(cell) if code != held else ():
                    codes[move] = code if codes.get(move, code) == code else None
        return [Candidate(move, codes[move]) for move in sorted(codes)]

    def builds_on(self, move: int, variable: Variable) -> bool:
        """Whether a move works out a variable's new value from the old one, as in `score := score + 1`."""
        rule = self._model.instance(move)[0]
        named = [step.value for step in rule.steps if isinstance(step, Bind)]
        return variable in variables_read([*named, *terms_of(rule.effects)])

    def _write_finders(self, rule: Rule, variable: Variable) -> list[tuple[int | None, Callable[[int], list[int]]]]:
        """For each assignment to the variable: its code, and what lists the instances in which it may hit a cell."""
        pattern = pattern_of(rule)
        return [
            (int(each.old.value) if isinstance(each.old, Const) else None, self._finder(rule, variable, each.position))
            for each in triggers_of(rule, pattern)
            if each.variable is variable and each.old and each.position
        ]

    def _finder(self, rule: Rule, variable: Variable, index: Term) -> Callable[[int], list[int]]:
        if not rule.parameters:
            positions = few_positions(index)
            return lambda cell: [rule.first_move] if positions is None or cell - variable.first in positions else []
        cell, old = build.local("cell", variable.first, variable.first + variable.size - 1), build.local("old", 0, 0)
        join = Join(Pattern(tuple(each.local for each in rule.parameters), (), {}))
        if not any(isinstance(each, Read | Where) for each in subterms(index)):  # the state is not known yet
            join.start_from(Trigger(variable, index, 0), cell, old)
        writer = PythonMatchWriter("conclusions")
        writer.prepare(self._model, self._layout)
        writer.finder([each.steps for each in join.planned()], move_of(rule), cell, old)
        (find,) = writer.code().python()()
        return lambda cell: find((), cell, 0)
