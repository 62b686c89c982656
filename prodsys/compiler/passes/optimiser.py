"""The passes, in order."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from prodsys.compiler.layout import WORD, Layout
from prodsys.compiler.nests import Bits, Loop, Nest, Require, Step, changed
from prodsys.compiler.passes import apart, chunks, hoisting, lanes, lists, ranges, ranks, sharing
from prodsys.compiler.passes.masks import Masker
from prodsys.compiler.passes.tables import SMALL_TABLE, Tabulator, size
from prodsys.compiler.rewriting import conjuncts, free_locals, negation, rebuild, span, substitute, within, work
from prodsys.language import build
from prodsys.language.model import Assign, Bind, Each, Effect, When
from prodsys.language.terms import Apply, Checked, Const, Fold, Let, Local, Read, Term, Where, parts

SMALL_TERM = 40  # the most work that is repeated by writing out a name's value in its place


class Optimiser:
    def __init__(self, layout: Layout, passes: Collection[str], budget: float) -> None:
        self.layout, self.passes, self.tabulator = layout, passes, Tabulator(budget)

    def term(self, term: Term) -> Term:
        with suppress(RecursionError, build.TooLarge):  # what is too deep or wide to rearrange stays as it is
            return self.finish(self._opened(term, {}, ()))
        return term

    def nests(self, nests: Sequence[Nest]) -> list[Nest]:
        result = list(nests)
        for number, nest in enumerate(nests):
            with suppress(RecursionError, build.TooLarge):
                result[number] = self._nest(nest, alone=len(nests) == 1)
        return result

    def _nest(self, nest: Nest, alone: bool) -> Nest:
        nest = self._opened_nest(nest)
        if "apart" in self.passes:
            nest = nest._replace(apart=apart.proved_apart(nest, self.tabulator))
        steps = hoisting.hoisted(nest.steps) if "hoisting" in self.passes else list(nest.steps)
        steps = ranges.narrowed(steps) if "ranges" in self.passes else steps
        steps = self._merged(steps) if "tables" in self.passes else steps
        place = 0
        while place < len(steps):
            if isinstance(loop := steps[place], Loop):
                steps = self._masked(steps, place, loop) or self._listed(steps, place, loop) or steps
            place += 1
        nest = nest._replace(steps=tuple(steps))
        if "ranks" in self.passes and alone:
            nest = ranks.in_rank_order(nest, self.tabulator)
        nest = nest._replace(
            steps=tuple(step if isinstance(step, Bits) else changed(step, self.finish) for step in nest.steps),
            effects=self._finished_effects(nest.effects),
            cost=self.finish(nest.cost),
            rank=self.finish(nest.rank),
        )
        if "hoisting" in self.passes:
            nest = sharing.shared(nest)
            nest = nest._replace(steps=tuple(hoisting.hoisted(nest.steps)))
        return nest

    def _merged(self, steps: list[Step]) -> list[Step]:
        """Neighbouring conditions that one small table can answer become one."""
        result: list[Step] = []
        for step in steps:
            if isinstance(step, Require) and result and isinstance(result[-1], Require):
                both = (result[-1].condition, step.condition)
                inputs = self.tabulator.inputs(*both)
                if (
                    inputs
                    and size(inputs) <= SMALL_TABLE
                    and any(self.tabulator.inputs(each) == inputs for each in both)
                ):
                    result[-1] = Require(build.connect("and", both))
                    continue
            result.append(step)
        return result

    # First small names are written out, so that whole chains can be tabulated, and needless checks go.

    def _opened_nest(self, nest: Nest) -> Nest:
        values: dict[Term, Term] = {}
        facts: list[Term] = []
        steps: list[Step] = []
        for step in nest.steps:
            step = changed(step, partial(self._opened, values=values, facts=facts))
            if isinstance(step, Require):
                facts += conjuncts(step.condition)
                steps += [Require(each) for each in conjuncts(step.condition) if each != build.TRUE]
            elif isinstance(step, Bind) and self._is_small(step.value):
                values[step.local] = step.value
            else:
                steps.append(step)
        move, cost, rank = (self._opened(each, values, facts) for each in (nest.move, nest.cost, nest.rank))
        return Nest(
            nest.name, tuple(steps), nest.kind, self._opened_effects(nest.effects, values, facts), move, cost, rank
        )

    def _opened_effects(
        self, effects: Sequence[Effect], values: dict[Term, Term], facts: Sequence[Term]
    ) -> tuple[Effect, ...]:
        result: list[Effect] = []
        for effect in effects:
            effect = changed(effect, lambda term: self._opened(term, values, facts))
            if isinstance(effect, Bind) and self._is_small(effect.value):
                values[effect.local] = effect.value
            elif isinstance(effect, Bind | Assign):
                result.append(effect)
            else:
                known = conjuncts(effect.condition) if isinstance(effect, When) else ()
                known = within(effect.local, effect.first, effect.last) if isinstance(effect, Each) else known
                result.append(effect._replace(effects=self._opened_effects(effect.effects, values, [*facts, *known])))
        return tuple(result)

    def _is_small(self, value: Term) -> bool:
        if isinstance(value, Const | Local):
            return True
        inputs = self.tabulator.inputs(value) if "tables" in self.passes and not value.may_fail else None
        return (
            inputs is not None and all(isinstance(each, Local | Read) for each in inputs) and work(value) <= SMALL_TERM
        )

    def _opened(self, term: Term, values: dict[Term, Term], facts: Sequence[Term]) -> Term:
        is_number = isinstance(term, Checked) or (term.low, term.high) != (0, 1)  # a condition keeps its parts
        if term.may_fail and is_number and "tables" in self.passes and self.tabulator.inputs(term) is not None:
            term = substitute(term, values)
            if sound := self.tabulator.without_check(term, facts):
                return sound
        match term:
            case Local():
                return values.get(term, term)
            case Let(local, value, body):
                value = self._opened(value, values, facts)
                if self._is_small(value):
                    return self._opened(body, values | {local: value}, facts)
                return build.bind(local, value, self._opened(body, values, facts))
            case Apply("not", (Apply("and" | "or") | Fold("and" | "or") as inner,)):
                return self._opened(negation(inner), values, facts)
            case Apply("and" | "or" | "if" as name, operands) if term.may_fail:
                new: list[Term] = []
                for operand in operands:
                    earlier = new[:1] if name == "if" else new[-8:]
                    holds = name == "and" or (name == "if" and len(new) == 1)
                    known = (
                        [fact for each in earlier for fact in conjuncts(each if holds else negation(each))]
                        if operand.may_fail
                        else []
                    )
                    new.append(self._opened(operand, values, [*facts, *known]))
                return rebuild(term, new)
            case Fold(_, counter, first, last, body, initial):
                first, last, initial = (self._opened(each, values, facts) for each in (first, last, initial))
                known_inside = within(counter, first, last) if body.may_fail else ()
                term = rebuild(term, (first, last, self._opened(body, values, [*facts, *known_inside]), initial))
                return _split(term)
        new_term = rebuild(term, [self._opened(part, values, facts) for part in parts(term)])
        if isinstance(new_term, Checked) and "tables" in self.passes:
            return self.tabulator.without_check(new_term, facts) or new_term
        return new_term

    # Then loops come to visit fewer values.

    def _masked(self, steps: list[Step], place: int, loop: Loop) -> list[Step] | None:
        if "masks" not in self.passes or loop.local.low != 0 or not 1 < span(loop.local) <= WORD:
            return None
        masker = Masker(loop.local, self.tabulator, self.layout, self.finish)
        live = whole = masker.between(self.finish(loop.first), self.finish(loop.last))
        left: list[Step] = []
        end = next((each for each in range(place + 1, len(steps)) if isinstance(steps[each], Loop | Bits)), len(steps))
        for step in steps[place + 1 : end]:
            mask = isinstance(step, Require) and hoisting.can_lead(left, step) and masker.narrow(step.condition, live)
            if mask and (live is whole or work(mask) - work(live) <= 20 + loop.most * work(step[0]) / 4):
                live = mask
            else:
                left.append(step)
        return None if live is whole else [*steps[:place], Bits(loop.local, live, loop.most), *left, *steps[end:]]

    def _listed(self, steps: list[Step], place: int, loop: Loop) -> list[Step] | None:
        if "lists" in self.passes and _is_whole(loop):
            for index, condition in hoisting.leading_conditions(steps, place):
                if found := lists.listing(condition, loop.local, self.tabulator):
                    head = [found.loop, Bind(loop.local, found.value)]
                    return [*steps[:place], *head, *steps[place + 1 : index], *steps[index + 1 :]]
        return None

    def _finished_effects(self, effects: Sequence[Effect]) -> tuple[Effect, ...]:
        result: list[Effect] = []
        for effect in effects:
            match effect:
                case Each(local, _, _, (When(condition, inside),)) if (
                    "lists" in self.passes
                    and _is_whole(effect)
                    and (found := lists.listing(condition, local, self.tabulator))
                ):
                    effect = Each(*found.loop[:3], (Bind(local, found.value), *inside))
            effect = changed(effect, self.finish)
            result.append(
                effect
                if isinstance(effect, Bind | Assign)
                else effect._replace(effects=self._finished_effects(effect.effects))
            )
        return tuple(result)

    # Last, each term is replaced by the quickest equal that a pass can find, from the root down.

    def finish(self, term: Term) -> Term:
        if isinstance(term, Const | Local):
            return term
        if "tables" in self.passes and (table := self.tabulator.tabulated(term, self.finish)):
            return table
        if isinstance(term, Fold) and (ways := self._folds(term)):
            plain = (
                rebuild(term, [self.finish(part) for part in parts(term)]) if work(ways[0]) > work(term) / 4 else term
            )
            return min([*ways, plain], key=work)
        if "lanes" in self.passes and isinstance(term, Apply) and term.operator == "and":
            term = lanes.gathered(term, self.layout)
        term = rebuild(term, [self.finish(part) for part in parts(term)])
        return ("lanes" in self.passes and isinstance(term, Where) and lanes.where(term, self.layout)) or term

    def _folds(self, term: Fold) -> list[Term]:
        ways: list[Term | None] = []
        if "lanes" in self.passes:
            ways.append(lanes.quantifier(term, self.layout, self.tabulator))
        if (
            "chunks" in self.passes
            and not (ways and ways[0] and work(ways[0]) < 12)
            and (rows := chunks.rows_of(term, self.tabulator))
        ):
            ways += [chunks.as_equality(term, *rows, self.layout) or chunks.by_chunks(term, *rows, self.layout)]
        return [way for way in ways if way]


def _is_whole(loop: Loop | Each) -> bool:
    return span(loop.local) > 8 and (loop.first, loop.last) == (
        build.const(loop.local.low),
        build.const(loop.local.high),
    )


def _split(term: Term) -> Term:
    """`all(a and b)` as `all(a) and all(b)`, where `a` depends on fewer parameters and so can be tested sooner."""
    match term:
        case Fold("and", counter, first, last, Apply("and", operands), Const(1)) if not term.may_fail:
            groups: dict[frozenset[Local], list[Term]] = {}
            outer = {*free_locals(first), *free_locals(last), counter}
            for each in operands:
                groups.setdefault(frozenset(free_locals(each)) - outer, []).append(each)
            if 1 < len(groups) <= 3:
                return build.connect(
                    "and",
                    (
                        build.fold("and", counter, first, last, build.connect("and", group), build.TRUE)
                        for group in groups.values()
                    ),
                )
    return term
