"""The network of a model: which rules to look at when a cell changes, and the generated code that does so.

As in TREAT, it keeps indexes of the facts and no partial matches. A rule is joined afresh from the cell that changed.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, takewhile
from math import prod
from typing import Any, NamedTuple

from prodsys.chaining.joins import Join, Planning
from prodsys.chaining.memory import AT_DEADEND, GOING_ON, MemoryLayout
from prodsys.chaining.propositions import Propositional, propositional
from prodsys.chaining.triggers import (
    Pattern,
    Test,
    Trigger,
    assigned_codes,
    can_happen,
    few_positions,
    pattern_of,
    term_of,
    triggers_of,
)
from prodsys.chaining.writing import MatchWriter, may_write_twice
from prodsys.checkpoints import checkpoint
from prodsys.collector import collector_paused
from prodsys.compiler.nests import move_of
from prodsys.compiler.specificity import specificity
from prodsys.ir import build, sparse
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Assign, Bind, Rule
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Const, Term, Variable, may_differ, most_rounds
from prodsys.language.rulebase import RuleBase
from prodsys.search.options import BY_RECENCY, BY_REFRACTION, BY_SPECIFICITY, criteria

NO_FUNCTION = -1
_UNASSIGNED = -1
_OLDEST = 2**40  # no age reaches this


class RuleRow(NamedTuple):
    examiner: int  # the number of its function
    shift: int  # what is added to a move to give that function's argument
    priority: int  # from its specificity; lower is better
    is_unexamined: int  # whether an instance goes on the agenda without being examined
    rank: int  # if so


class JoinRow(NamedTuple):
    rule: int
    finder: int  # the number of its function, or NO_FUNCTION for a rule that has one instance
    move: int  # that instance
    is_whole: int  # whether it finds every instance, whichever cell has changed


class IndexRow(NamedTuple):
    first: int  # cell of the variable
    size: int  # of the cells that may belong to it at the start
    stride: int
    extent: int
    absent: int
    codes: int  # how many the key tells apart
    heads: int  # the addresses of its columns
    following: int
    preceding: int
    background: int
    listed: int  # where those cells are in `listed`; or -1, if they are all those of the variable


def _flat(rows: Iterable[Iterable[int]]) -> "array[int]":
    return array("q", chain.from_iterable(rows))


class Network:
    """`tables` are the fields of a `Matcher` that never change. The first join of each rule is a whole one."""

    @collector_paused()
    def __init__(self, base: RuleBase, resolve: int, writer: MatchWriter) -> None:
        model = self.model = base.model
        self._base, self._writer, self.criteria = base, writer, criteria(resolve)
        self._notes_ages = BY_REFRACTION in self.criteria or BY_RECENCY in self.criteria
        self._assigned = assigned_codes(model)
        self.may_loop = None in self._assigned.values()  # otherwise no cell can change twice
        every = [rule for rule in (*model.rules, *model.automatic) if rule.size]
        self._first_moves = [rule.first_move for rule in every]
        self.rule_count = sum(bool(rule.size) for rule in model.rules)
        self._are_automatic_ranked = may_differ(rule.rank for rule in model.automatic)
        layout = self.layout = MemoryLayout(model, max(map(_most_writes, every), default=0))
        self.ages, self.cell_watchers = layout.ages if self._notes_ages else 0, 0
        large = {each: code for each, code in layout.backgrounds.items() if each.size > sparse.MOST_DENSE}
        self._planning = Planning({}, large)
        growing = {each for each in model.variables if each.codes == 2 and self._assigned.get(each, 1) == 1}
        writer.prepare(model, layout, () if model.automatic else growing)  # a move may have to be taken back
        self.rules: list[RuleRow] = []
        self.joins: list[JoinRow] = []
        self._watching: dict[int | Variable, dict[int, None]] = defaultdict(dict)  # by cell, or by variable
        whole_joins = []
        for rule, priority in zip(every, self._priorities(every), strict=True):
            checkpoint()
            whole_joins.append(len(self.joins))
            self._add(rule, priority)
        ending = build.choose(build.any_of(model.deadends), build.const(AT_DEADEND), build.all_of(model.goal))
        self.ending = NO_FUNCTION if ending == build.const(GOING_ON) else writer.ending(ending)
        self.code = writer.code()
        self.tables = {"rules": _flat(self.rules), "joins": _flat(self.joins), "whole_joins": _flat([whole_joins])}
        self.tables |= {"backgrounds": _flat([layout.backgrounds.values()]), **self._watchers(), **self._indexes()}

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
        return [places[count] * (1 if first == BY_RECENCY else _OLDEST) for count in tests]

    def _add(self, rule: Rule, priority: int) -> None:
        number, whole = len(self.rules), len(self.joins)
        is_automatic = number >= self.rule_count
        is_lazy = is_automatic and not self._are_automatic_ranked  # no instance after the first may make a mistake
        notes_ages = self._notes_ages and not is_automatic
        if not rule.parameters:
            self.joins.append(JoinRow(number, NO_FUNCTION, rule.first_move, True))
        parts = None if self._writer.has_float_ranks else propositional(rule)
        if parts and (not notes_ages or self._base.plain_rule(rule)):  # or else a read may have been folded away
            parts = parts._replace(rank=0) if is_lazy else parts
            examiner = self._writer.propositional_examiner(rule, parts, self._notes_ages)
            self.rules.append(RuleRow(*examiner, priority, False, 0))
            self._watch_propositions(parts, whole)
            return
        may_fail = any(term.may_fail for term in (*terms_of(rule.effects), rule.cost)) or may_write_twice(rule)
        has_fixed_key = isinstance(rule.rank, Const) and not self._writer.has_float_ranks and not notes_ages
        is_unexamined = is_lazy or (bool(rule.parameters) and has_fixed_key and not may_fail)
        looks = self._base.looks(rule) if notes_ages else None
        rank = int(rule.rank.low) if is_unexamined and not is_lazy else 0
        self.rules.append(RuleRow(*self._writer.examiner(rule, looks, is_lazy), priority, is_unexamined, rank))
        if rule.parameters:
            self._add_joins(rule, number, looks, is_lazy)
            return
        tests = tuple(step if isinstance(step, Bind) else step.term for step in rule.steps)
        for trigger in triggers_of(rule, Pattern((), tests, {}), looks):
            if can_happen(trigger, self._assigned):
                self._watch(trigger, whole)

    def _watch_propositions(self, parts: Propositional, join: int) -> None:
        """Those cells that may come to meet a condition, or to differ from what an effect gives them."""
        for variable, cell, code, holds in parts.conditions:
            only = self._assigned.get(variable, _UNASSIGNED)
            if only != _UNASSIGNED and (only is None or self._notes_ages or (only == code) == holds):
                self._watching[cell][join] = None
        for variable, cell, _, _ in parts.effects:
            if self._assigned[variable] is None:
                self._watching[cell][join] = None

    def _add_joins(self, rule: Rule, number: int, looks: Term | None, is_lazy: bool) -> None:
        pattern = pattern_of(rule)
        tests = (*pattern.tests, *_changes_something(rule, pattern))
        joined = pattern._replace(tests=tuple(takewhile(_is_safe, tests)) if is_lazy else tests)
        cell, old = build.local("cell", 0, self.layout.cell_count), build.local("old", 0, 0)
        move = move_of(rule)

        def add(joins: list[Join], changed: Variable | None) -> int:
            finder = self._writer.finder([each.steps for each in joins], move, cell, old)
            sentence = "Joins {} from a changed cell of {}." if changed else "Joins {} from nothing."
            self._writer.note_purpose(finder, sentence, rule.name, changed.name if changed else "")
            row = JoinRow(number, finder, 0, changed is None)
            if row not in self.joins[whole:]:
                self.joins.append(row)
            return self.joins.index(row, whole)

        whole = len(self.joins)
        add(Join(joined, 0, self._planning).planned(), None)
        for trigger in dict.fromkeys(triggers_of(rule, pattern, looks)):
            if can_happen(trigger, self._assigned):
                variable = trigger.variable
                cell = build.local("cell", variable.first, variable.first + variable.size - 1)
                old = build.local("old", 0, variable.codes - 1)
                join = Join(joined, trigger.test, self._planning)
                is_seeded = join.start_from(trigger, cell, old)
                self._watch(trigger, add(join.planned(), variable) if is_seeded else whole)

    def _watch(self, trigger: Trigger, join: int) -> None:
        positions = few_positions(trigger.position) if trigger.position else None
        if positions is None:
            self._watching[trigger.variable][join] = None
        for position in positions or ():
            self._watching[trigger.variable.first + position][join] = None

    def _watchers(self) -> "dict[str, array[int]]":
        """Lists of joins, each of which ends in -1; and for each cell and each variable, where its list begins."""
        watchers, by_variable = [-1], dict.fromkeys(self.model.variables, 0)
        for watched, joins in self._watching.items():
            if isinstance(watched, Variable):
                by_variable[watched] = len(watchers)
            else:
                self.cell_watchers = self.cell_watchers or self.layout.column(self.layout.cell_count)
                self.layout.singles.extend((self.cell_watchers + watched, len(watchers)))
            watchers += *joins, -1
        return {"watchers": _flat([watchers]), "variable_watchers": _flat([by_variable.values()])}

    def _indexes(self) -> "dict[str, array[int]]":
        """Their rows, by variable; and where those of each variable begin, which is where those of the last end."""
        rows: dict[Variable, list[IndexRow]] = {variable: [] for variable in self.model.variables}
        start, listed = self.layout.sparse_start, array("q")
        for index, columns in self.layout.indexes.items():
            variable, stride, extent, absent, _ = index
            size, background, place = variable.size, self.layout.backgrounds[variable], -1
            if start is not None and absent == background:
                place = len(listed)
                listed.extend(variable.first + position for position in start.exceptions(variable))
                size = len(listed) - place
            codes = index.lists // extent
            rows[variable].append(
                IndexRow(variable.first, size, stride, extent, absent, codes, *columns, background, place)
            )
        begins = accumulate(map(len, rows.values()), initial=0)
        return {"indexes": _flat(chain(*rows.values())), "variable_indexes": _flat([begins]), "listed": listed}


def _most_writes(rule: Rule) -> int:
    return sum(
        min(assign.variable.size, prod(most_rounds(each.first, each.last) for each in loops)) if loops else 1
        for assign, loops in assignments(rule.effects)
    )


def _is_safe(test: Test) -> bool:
    return not term_of(test).may_fail


def _changes_something(rule: Rule, pattern: Pattern) -> list[Term]:
    """The last test of a join, where it is simple: it keeps idle instances off the agenda."""
    assigns = [effect for effect in rule.effects if isinstance(effect, Assign)]
    if len(assigns) < len(rule.effects) or len(assigns) > 4 or may_write_twice(rule):
        return []
    differences = (build.apply("!=", build.read(each.variable, each.position), each.code) for each in assigns)
    test = substitute(build.connect("or", differences), pattern.named)
    return [] if test.may_fail else [test]
