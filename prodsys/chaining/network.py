"""The network of a model: which rules to look at when a cell changes, and the generated code that does so.

As in TREAT, it keeps indexes of the facts and no partial matches. A rule is joined afresh from the cell that changed.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple

from prodsys.chaining import relations
from prodsys.chaining.joins import BY_CODE, Join
from prodsys.chaining.memory import AT_DEADEND, GOING_ON, MemoryLayout
from prodsys.chaining.triggers import (
    Pattern,
    Trigger,
    assigned_codes,
    can_happen,
    few_positions,
    pattern_of,
    triggers_of,
)
from prodsys.chaining.writing import MatchWriter, may_write_twice
from prodsys.checkpoints import checkpoint
from prodsys.collector import collector_paused
from prodsys.compiler.nests import move_of
from prodsys.compiler.specificity import specificity
from prodsys.ir import build
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Assign, Bind, Rule
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Const, Term, Variable
from prodsys.language.rulebase import RuleBase
from prodsys.search.options import BY_RECENCY, BY_REFRACTION, BY_SPECIFICITY, criteria

NO_FUNCTION = -1
_MOST_FIRINGS = 2**40


class RuleRow(NamedTuple):
    examiner: int  # the number of its function
    shift: int  # what is added to a move to give that function's argument
    priority: int  # from its specificity; lower is better
    is_settled: int  # whether a join says all that there is to know of an instance, so that it need not be examined
    rank: int  # if it is settled


class JoinRow(NamedTuple):
    rule: int
    finder: int  # the number of its function, or NO_FUNCTION for a rule that has one instance
    move: int  # that instance
    is_whole: int  # whether it finds every instance, whichever cell has changed


class IndexRow(NamedTuple):
    first: int  # cell of the variable
    size: int
    stride: int
    extent: int
    absent: int
    codes: int  # how many the key tells apart
    heads: int  # places in the memory
    following: int
    preceding: int


def _flat(rows: Iterable[Iterable[int]]) -> "array[int]":
    return array("q", chain.from_iterable(rows))


class Network:
    """`tables` are the fields of a `Matcher` that never change. The first join of each rule is a whole one."""

    @collector_paused()
    def __init__(self, base: RuleBase, resolve: int, writer: MatchWriter) -> None:
        model = self.model = base.model
        self._base, self.criteria = base, criteria(resolve)
        self.notes_ages = BY_REFRACTION in self.criteria or BY_RECENCY in self.criteria
        self._assigned = assigned_codes(model)
        self.may_loop = None in self._assigned.values()  # otherwise no cell can change twice
        self.layout = MemoryLayout(len(model.starts[0]), max(map(_most_writes, model.rules), default=0))
        self._writer = writer
        writer.prepare(model, self.layout)
        self.ages = self.layout.ages if self.notes_ages else 0
        self.rules: list[RuleRow] = []
        self.joins: list[JoinRow] = []
        self.whole_joins: list[int] = []
        self._watching: dict[int | Variable, dict[int, None]] = defaultdict(dict)  # by cell, or by variable
        self._tabulated: dict[object, relations.Relation | None] = {}
        self._has_float_ranks = any(rule.rank.is_float for rule in model.rules)
        rules = [rule for rule in model.rules if rule.size]
        self._first_moves = [rule.first_move for rule in rules]
        for rule, priority in zip(rules, self._priorities(rules), strict=True):
            checkpoint()
            self._add(rule, priority)
        ending = build.choose(build.any_of(model.deadends), build.const(AT_DEADEND), build.all_of(model.goal))
        self.ending = NO_FUNCTION if ending == build.const(GOING_ON) else writer.ending(ending)
        self.code = writer.code()
        self.tables = {"rules": _flat(self.rules), "joins": _flat(self.joins), "whole_joins": _flat([self.whole_joins])}
        self.tables |= self._watchers() | self._indexes()

    @cached_property
    def functions(self) -> list[Callable[..., Any]]:
        """On the Python tier."""
        functions: list[Callable[..., Any]] = self.code.python()()
        return functions

    def rule_of(self, move: int) -> int:
        """The number of its row."""
        return bisect_right(self._first_moves, move) - 1

    def _priorities(self, rules: Sequence[Rule]) -> list[int]:
        """An instance's priority is its rule's, less `recency_weight` times the age of its newest cell."""
        tests = [specificity(rule) if BY_SPECIFICITY in self.criteria else 0 for rule in rules]
        places = {count: place for place, count in enumerate(sorted(set(tests), reverse=True))}
        first = next((each for each in self.criteria if each in (BY_RECENCY, BY_SPECIFICITY)), None)
        self.recency_weight = len(places) if first == BY_RECENCY else int(BY_RECENCY in self.criteria)
        return [places[count] * (1 if first == BY_RECENCY else _MOST_FIRINGS) for count in tests]

    def _add(self, rule: Rule, priority: int) -> None:
        number, whole = len(self.rules), len(self.joins)
        may_fail = any(term.may_fail for term in (*terms_of(rule.effects), rule.cost)) or may_write_twice(rule)
        has_fixed_key = isinstance(rule.rank, Const) and not self._has_float_ranks and not self.notes_ages
        is_settled = bool(rule.parameters) and has_fixed_key and not may_fail
        looks = self._base.looks(rule) if self.notes_ages else None
        self.rules.append(
            RuleRow(*self._writer.examiner(rule, looks), priority, is_settled, is_settled and int(rule.rank.low))
        )
        self.whole_joins.append(whole)
        if self.model.automatic:  # see `SettlingMatcher`
            return
        if rule.parameters:
            self._add_joins(rule, number, looks)
            return
        self.joins.append(JoinRow(number, NO_FUNCTION, rule.first_move, True))
        tests = tuple(step if isinstance(step, Bind) else step.term for step in rule.steps)
        for trigger in triggers_of(rule, Pattern((), tests, {}), looks):
            if can_happen(trigger, self._assigned):
                self._watch(trigger, whole)

    def _add_joins(self, rule: Rule, number: int, looks: Term | None) -> None:
        pattern = pattern_of(rule)
        joined = pattern._replace(tests=(*pattern.tests, *_changes_something(rule, pattern)))
        cell, old = build.local("cell", 0, self.layout.cells), build.local("old", 0, 0)
        move = move_of(rule)

        def add(joins: list[Join], is_whole: bool) -> int:
            row = JoinRow(number, self._writer.finder([each.steps for each in joins], move, cell, old), 0, is_whole)
            if row not in self.joins[whole:]:
                self.joins.append(row)
            return self.joins.index(row, whole)

        whole = len(self.joins)
        add(Join(joined, 0, self._tabulated).planned(), is_whole=True)
        for trigger in dict.fromkeys(triggers_of(rule, pattern, looks)):
            if can_happen(trigger, self._assigned):
                variable = trigger.variable
                cell = build.local("cell", variable.first, variable.first + variable.size - 1)
                old = build.local("old", 0, variable.codes - 1)
                join = Join(joined, trigger.test, self._tabulated)
                is_seeded = join.start_from(trigger, cell, old)
                self._watch(trigger, add(join.planned(), is_whole=False) if is_seeded else whole)

    def _watch(self, trigger: Trigger, join: int) -> None:
        positions = few_positions(trigger.position) if trigger.position else None
        if positions is None:
            self._watching[trigger.variable][join] = None
        for position in positions or ():
            self._watching[trigger.variable.first + position][join] = None

    def _watchers(self) -> "dict[str, array[int]]":
        """Lists of joins, each of which ends in -1; and for each cell and each variable, where its list begins."""
        watchers = array("q", [-1])
        by_cell, by_variable = array("q", [0]) * self.layout.cells, array("q", [0]) * len(self.model.variables)
        numbers = {variable: number for number, variable in enumerate(self.model.variables)}
        for watched, joins in self._watching.items():
            if isinstance(watched, Variable):
                by_variable[numbers[watched]] = len(watchers)
            else:
                by_cell[watched] = len(watchers)
            watchers.extend([*joins, -1])
        return {"watchers": watchers, "cell_watchers": by_cell, "variable_watchers": by_variable}

    def _indexes(self) -> "dict[str, array[int]]":
        """Their rows, by variable; and where those of each variable begin, which is where those of the last end."""
        rows: dict[Variable, list[IndexRow]] = {variable: [] for variable in self.model.variables}
        for index, heads in self.layout.indexes.items():
            variable, stride, extent, absent = index
            first, size, links = variable.first, variable.size, heads + index.lists
            codes = index.lists // extent if absent == BY_CODE else 1
            rows[variable].append(IndexRow(first, size, stride, extent, absent, codes, heads, links, links + size))
        begins = accumulate(map(len, rows.values()), initial=0)
        return {"indexes": _flat(chain.from_iterable(rows.values())), "variable_indexes": _flat([begins])}


def _most_writes(rule: Rule) -> int:
    return sum(assign.variable.size if loops else 1 for assign, loops in assignments(rule.effects))


def _changes_something(rule: Rule, pattern: Pattern) -> list[Term]:
    """The last test of a join, where it is simple: it keeps idle instances off the agenda."""
    assigns = [effect for effect in rule.effects if isinstance(effect, Assign)]
    if len(assigns) < len(rule.effects) or len(assigns) > 4 or may_write_twice(rule):
        return []
    differences = (build.apply("!=", build.read(each.variable, each.position), each.code) for each in assigns)
    test = substitute(build.connect("or", differences), pattern.named)
    return [] if test.may_fail else [test]
