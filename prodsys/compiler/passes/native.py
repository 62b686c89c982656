"""The passes for the native tier, in order: they trade time before the search for tables and work on whole words."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from prodsys.compiler import bits
from prodsys.compiler.layout import WORD, Layout
from prodsys.compiler.nests import Bits, Loop, Nest, Require, Step
from prodsys.compiler.passes import chunks, disjoint, hoisting, lanes, lists, ranks, separation
from prodsys.compiler.passes.inlining import Inliner
from prodsys.compiler.passes.masks import Masker
from prodsys.compiler.passes.optimiser import Optimiser
from prodsys.compiler.passes.tables import SMALL_TABLE, Tabulator
from prodsys.compiler.work import work
from prodsys.ir import build
from prodsys.ir.effects import changed, rewrite_effects
from prodsys.ir.model import Each, Effect
from prodsys.ir.rewriting import loop_facts, negation, rebuild
from prodsys.ir.tabulation import size
from prodsys.ir.terms import Const, Fold, Local, Term, Where, range_size
from prodsys.ir.walk import parts

BRANCH_WORK = 16  # the work that a branch costs on average, if its outcome is hard to predict


class NativeOptimiser(Optimiser):
    budget = 3_000_000

    def __init__(self, passes: Collection[str], layout: Layout) -> None:
        super().__init__(passes)
        self.layout, self.tabulator = layout, Tabulator(self.budget)

    def term(self, term: Term) -> Term:
        with suppress(RecursionError, build.TooLarge):
            return self.finish(Inliner(self.tabulator).term(term, {}, ()) if "inlining" in self.passes else term)
        return term

    def rearranged(self, nest: Nest, is_only_rule: bool) -> Nest:
        if "inlining" in self.passes:
            nest = Inliner(self.tabulator).nest(nest)
        if "disjoint" in self.passes:
            nest = nest._replace(disjoint=disjoint.proved_disjoint(nest, self.tabulator))
        facts = [step.condition for step in nest.steps if isinstance(step, Require)]
        steps = self.narrowed(nest.steps)
        steps = self._merged(steps) if "tables" in self.passes else steps
        plain = steps
        for loop in [step for step in steps if isinstance(step, Loop)]:
            if masked := self._masked(steps, loop, plain):
                steps = masked
            elif "lists" in self.passes and range_size(loop.local) > 8:
                steps = lists.listed(steps, loop, self.tabulator) or steps
        nest = nest._replace(steps=tuple(steps))
        if "ranks" in self.passes and is_only_rule:
            nest = ranks.in_rank_order(nest, self.tabulator)
        return nest._replace(
            steps=tuple(step if isinstance(step, Bits) else changed(step, self.finish) for step in nest.steps),
            effects=rewrite_effects(nest.effects, lambda effect, _: [self._effect(effect, facts)]),
            cost=self.finish(nest.cost),
            rank=self.finish(nest.rank),
        )

    def _merged(self, steps: list[Step]) -> list[Step]:
        """Neighbouring conditions that one small table can answer become one."""
        result: list[Step] = []
        for step in steps:
            if isinstance(step, Require) and result and isinstance(result[-1], Require):
                both = (result[-1].condition, step.condition)
                inputs = self.tabulator.inputs(*both)
                one_has_all_inputs = any(self.tabulator.inputs(each) == inputs for each in both)
                if inputs and size(inputs) <= SMALL_TABLE and one_has_all_inputs:
                    result[-1] = Require(build.connect("and", both))
                    continue
            result.append(step)
        return result

    def _masked(self, steps: list[Step], loop: Loop, plain: list[Step]) -> list[Step] | None:
        """`plain` holds the steps as they were before any loop was changed."""
        if "masks" not in self.passes or loop.local.low != 0 or not 1 < range_size(loop.local) <= WORD:
            return None
        facts = [step.condition for step in plain[: plain.index(loop)] if isinstance(step, Require)]
        facts += loop_facts(loop.local, loop.first, loop.last)
        place = steps.index(loop)
        masker = Masker(loop.local, self.tabulator, self.layout, self.finish)
        live = whole = masker.between(loop.first, loop.last)
        left: list[Step] = []
        end = next((each for each in range(place + 1, len(steps)) if isinstance(steps[each], Loop | Bits)), len(steps))
        for step in steps[place + 1 : end]:
            if isinstance(step, Require) and hoisting.can_lead(left, step):
                mask = masker.narrow(step.condition, live, facts)
                spared = min(loop.most, bits.most_set(live)) * (work(step.condition) / 2 + BRANCH_WORK)
                if mask and (live is whole or work(mask) - work(live) <= spared):
                    live = mask
                    facts.append(step.condition)
                    continue
            left.append(step)
        most = min(loop.most, bits.most_set(live))
        return None if live is whole else [*steps[:place], Bits(loop.local, live, most), *left, *steps[end:]]

    def _effect(self, effect: Effect, facts: Sequence[Term]) -> Effect:
        if isinstance(effect, Each) and "lists" in self.passes:
            effect = lists.listed_effects(effect, facts, self.tabulator) or effect
        return changed(effect, self.finish)

    def finish(self, term: Term) -> Term:
        """The quickest equal of the term that a pass can find, from the root down."""
        if isinstance(term, Const | Local):
            return term
        if "tables" in self.passes and (table := self.tabulator.tabulated(term, self.finish)):
            return table
        best = self._fold(term) if isinstance(term, Fold) else None
        if best and work(best) <= work(term) / 2:
            return best
        term = rebuild(term, [self.finish(part) for part in parts(term)])
        if "lanes" in self.passes and isinstance(term, Where):
            return lanes.where(term, self.layout) or term
        return min(best, term, key=work) if best else term

    def _fold(self, term: Fold) -> Term | None:
        by_lanes = lanes.quantifier(term, self.layout, self.tabulator) if "lanes" in self.passes else None
        if "chunks" not in self.passes or (by_lanes and work(by_lanes) < 12):
            return by_lanes
        by_cells = None
        if term.operator in ("and", "or"):
            masker = Masker(separation.NO_PARAMETER, self.tabulator, self.layout, self.finish)
            if mask := masker.by_cell(term if term.operator == "and" else negation(term), build.TRUE, ()):
                by_cells = build.apply("!=" if term.operator == "and" else "==", mask, build.FALSE)
        elif term.operator in ("+", "min", "max") and not (term.may_fail or term.is_float):
            found = separation.total(term, self.tabulator)
            by_cells = chunks.looked_up(found, self.layout, self.finish) if found else None
        return min(filter(None, (by_lanes, by_cells)), key=work, default=None)
