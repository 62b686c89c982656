"""Testing all the values of a parameter at once: a condition becomes the bit mask of the values that meet it."""

from collections.abc import Callable, Sequence
from functools import reduce

from prodsys.compiler import bits
from prodsys.compiler.layout import Layout
from prodsys.compiler.passes import chunks, separation
from prodsys.compiler.passes.lanes import Lanes
from prodsys.compiler.passes.tables import Tabulator
from prodsys.compiler.work import work
from prodsys.ir import build
from prodsys.ir.rewriting import negation, substitute
from prodsys.ir.terms import Apply, Const, Fold, Let, Local, Read, Term, range_size
from prodsys.ir.walk import subterms, uses


class Masker:
    """For one parameter, whose codes run from 0 to at most 63. `finish` optimises a term."""

    def __init__(self, parameter: Local, tabulator: Tabulator, layout: Layout, finish: Callable[[Term], Term]) -> None:
        self.parameter, self.tabulator, self.layout, self.finish = parameter, tabulator, layout, finish
        self.width = range_size(parameter)
        self.everything = bits.constant((1 << self.width) - 1)

    def between(self, first: Term, last: Term) -> Term:
        start, end = build.apply("min", first, build.const(self.width)), build.apply("max", last, build.const(-1))
        sizes = range(self.width + 1)
        return bits.bit_and(
            self.finish(bits.lookup("from", ((1 << self.width) - (1 << each) for each in sizes), start)),
            self.finish(bits.lookup("up_to", ((1 << each) - 1 for each in sizes), build.apply("+", end, build.TRUE))),
        )

    def narrow(self, condition: Term, live: Term, facts: Sequence[Term]) -> Term | None:
        """Those of the `live` values that meet the condition. The facts hold for each of them."""
        if condition.may_fail:
            return self.by_cell(condition, live, facts)
        return self._among(live, self._mask(condition, facts))

    def _among(self, live: Term, mask: Term | None) -> Term | None:
        return mask if mask is None or live == self.everything else bits.bit_and(live, mask)

    def by_cell(self, condition: Term, live: Term, facts: Sequence[Term]) -> Term | None:
        """`narrow`, by a table for each cell. Where it might make a mistake, the condition is tested as written."""
        if not (found := separation.masks(condition, self.parameter, facts, self.tabulator)):
            return None
        no_mistake = 1 << self.width
        distinct = {row for rows in found.rows for row in rows.values()}
        if all(min(row) >= no_mistake for row in distinct):
            lowered = {row: tuple([each - no_mistake for each in row]) for row in distinct}
            rows: list[separation.Rows] = [{cell: lowered[row] for cell, row in each.items()} for each in found.rows]
            mask = chunks.looked_up(found._replace(neutral=no_mistake - 1, rows=rows), self.layout, self.finish)
            return self._among(live, mask)
        if self.width > 62 or not (mask := chunks.looked_up(found, self.layout, self.finish)):
            return None

        def either_way(live: Term, mask: Term) -> Term:
            is_live = bits.bit_and(bits.shift_right(live, self.parameter), build.TRUE)
            exact = self._each(build.connect("and", (is_live, condition)))
            return bits.usually(build.apply(">=", mask, build.const(no_mistake)), bits.bit_and(live, mask), exact)

        return build.let("live", live, lambda named: build.let("mask", mask, lambda each: either_way(named, each)))

    def _mask(self, condition: Term, facts: Sequence[Term]) -> Term | None:
        """The values that meet a condition that cannot fail."""
        if not uses(condition, self.parameter):
            return build.choose(self.finish(condition), self.everything, build.FALSE)
        ways = [self._from_flags(condition) or self.by_cell(condition, self.everything, facts)]
        if not ways[0] or work(ways[0]) > 40:
            ways += [self._from_parts(condition, facts), self._one_by_one(condition)]
        return min(filter(None, ways), key=work, default=None)

    def _from_flags(self, condition: Term) -> Term | None:
        """An array of truth values that the parameter indexes is its own mask."""
        for cell in (condition, negation(condition)):
            if isinstance(cell, Read) and cell.index is self.parameter:
                lanes = Lanes(self.layout, cell.variable)
                if lanes.words > 1:
                    return None
                mask = bits.bit_and(bits.shift_right(lanes.word, build.const(lanes.fields[0].shift)), self.everything)
                return mask if cell is condition else bits.bit_xor(mask, self.everything)
        return None

    def _from_parts(self, condition: Term, facts: Sequence[Term]) -> Term | None:
        match condition:
            case Apply("and" | "or" | "not" | "if" as name, operands):
                masks = [mask for each in operands if (mask := self._mask(each, facts))]
                if len(masks) < len(operands):
                    return None
                if name == "if":
                    return bits.bit_xor(masks[2], bits.bit_and(masks[0], bits.bit_xor(masks[1], masks[2])))
                if name == "not":
                    return bits.bit_xor(masks[0], self.everything)
                return reduce(bits.bit_and if name == "and" else bits.bit_or, masks)
            case Fold("or") if mask := self._mask(negation(condition), facts):
                return bits.bit_xor(mask, self.everything)
            case Fold("and", counter, first, last, body, Const(1)) if not any(
                uses(each, self.parameter) for each in (first, last)
            ):
                if mask := self._mask(body, facts):
                    return bits.combine("&", counter, self.finish(first), self.finish(last), mask, self.everything)
            case Let(local, value, body) if not uses(value, self.parameter):
                if mask := self._mask(body, facts):
                    return build.bind(local, self.finish(value), mask)
        return None

    def _one_by_one(self, condition: Term) -> Term | None:
        """The mask from a test of each value in turn, without a branch for the processor to guess."""
        test = self.finish(condition)
        if any(isinstance(each, Fold) and each.operator in ("and", "or") for each in subterms(test)):
            return None
        return self._each(bits.branchless(test))

    def _each(self, test: Term) -> Term:
        value = build.local(self.parameter.name, 0, self.width - 1)
        return bits.over("|", value, bits.shift_left(substitute(test, {self.parameter: value}), value), build.FALSE)
