"""Testing all the values of a parameter at once: a condition becomes the bit mask of the values that meet it.

`and`, `or`, `not`, `all` and `any` become operations on masks, and what lies below them becomes a table of masks.
A condition that may fail is given the mask of the values that are still `live`, and fails only for one of those.
"""

from collections.abc import Callable, Sequence
from functools import reduce

from prodsys.compiler import bits
from prodsys.compiler.layout import Layout
from prodsys.compiler.passes import chunks
from prodsys.compiler.passes.lanes import Lanes
from prodsys.compiler.passes.tables import SMALL_TABLE, Inputs, Tabulator, position, size
from prodsys.compiler.rewriting import negation, span, substitute, uses, work
from prodsys.language import build
from prodsys.language.terms import Apply, Const, Fold, Let, Local, Number, Read, Term, parts, subterms

MOST_MASKS = 4 * SMALL_TABLE


class Masker:
    """For one parameter, whose codes run from 0 to at most 63. `finish` optimises a term."""

    def __init__(self, parameter: Local, tabulator: Tabulator, layout: Layout, finish: Callable[[Term], Term]) -> None:
        self.parameter, self.tabulator, self.layout, self.finish = parameter, tabulator, layout, finish
        self.width = span(parameter)
        self.everything = bits.constant((1 << self.width) - 1)

    def between(self, first: Term, last: Term) -> Term:
        from_first = bits.lookup(
            "from",
            ((1 << self.width) - (1 << each) for each in range(self.width + 1)),
            build.apply("min", first, build.const(self.width)),
        )
        to_last = bits.lookup(
            "up_to",
            ((1 << each) - 1 for each in range(self.width + 1)),
            build.apply("+", build.apply("max", last, build.const(-1)), build.TRUE),
        )
        return bits.both(from_first, to_last)

    def narrow(self, condition: Term, live: Term) -> Term | None:
        """Those of the `live` values that meet the condition."""
        if not condition.may_fail:
            mask = self.mask(condition)
            return mask and (mask if live == self.everything else bits.both(live, mask))
        named = live if isinstance(live, Const | Local) else build.local("live", live.low, live.high)
        mask = self._narrow(condition, named)
        return build.bind(named, live, mask) if mask and named is not live and isinstance(named, Local) else mask

    def _narrow(self, condition: Term, live: Term) -> Term | None:
        if not uses(condition, self.parameter):
            reached = build.connect("and", (build.apply("!=", live, build.FALSE), self.finish(condition)))
            return build.choose(reached, live, build.FALSE)
        if tables := self._tables(condition):
            check = build.checked(bits.both(live, tables[1]), 0, 0)
            return build.let("wrong", check, lambda _: bits.both(live, tables[0]))
        match condition:
            case Apply("and", operands):
                mask: Term | None = live
                for operand in operands:
                    mask = mask and self.narrow(operand, mask)
                return mask
            case Fold("and", counter, first, last, body, Const(1)) if self._fixed(first, last):
                so_far = build.local(
                    "mask", live.low if live.low < 0 else 0, live.high if live.low >= 0 else bits.LARGEST
                )
                mask = self.narrow(body, so_far)
                return mask and bits.combine(
                    "&",
                    counter,
                    self.finish(first),
                    self.finish(last),
                    lambda each: substitute(mask, {so_far: each}),
                    live,
                )
            case Apply("or" | "not") | Fold("or"):
                mask = self.narrow(negation(condition), live)
                return mask and bits.differ(live, mask)
            case Let(local, value, body) if not uses(value, self.parameter):
                mask = self.narrow(body, live)
                reached = build.apply("!=", live, build.FALSE)
                return mask and build.choose(reached, build.bind(local, self.finish(value), mask), build.FALSE)
        return None

    def _fixed(self, *terms: Term) -> bool:
        return not any(term.may_fail or uses(term, self.parameter) for term in terms)

    def mask(self, condition: Term) -> Term | None:
        """The values that meet a condition that cannot fail."""
        if not uses(condition, self.parameter):
            return build.choose(self.finish(condition), self.everything, build.FALSE)
        if tables := self._tables(condition):
            return tables[0]
        if mask := self._from_array(condition):
            return mask
        ways = [each for each in (self._from_parts(condition), self._one_by_one(condition)) if each]
        return min(ways, key=work, default=None)

    def _from_parts(self, condition: Term) -> Term | None:
        match condition:
            case Apply("and" | "or" | "not" | "if" as name, operands):
                masks = [mask for each in operands if (mask := self.mask(each))]
                if len(masks) < len(operands):
                    return None
                if name == "if":
                    return bits.differ(masks[2], bits.both(masks[0], bits.differ(masks[1], masks[2])))
                return (
                    bits.differ(masks[0], self.everything)
                    if name == "not"
                    else reduce(bits.both if name == "and" else bits.either, masks)
                )
            case Fold("and" | "or" as name, counter, first, last, body, initial) if self._fixed(first, last):
                start, each_round = self.mask(initial), self.mask(body)
                if start and each_round:
                    return self.finish(
                        bits.combine("&" if name == "and" else "|", counter, first, last, lambda _: each_round, start)
                    )
            case Let(local, value, body) if not uses(value, self.parameter):
                mask = self.mask(body)
                return mask and build.bind(local, self.finish(value), mask)
        return None

    def _from_array(self, condition: Term) -> Term | None:
        """For a test of the one cell that the parameter picks."""
        match [each for each in self.tabulator.inputs(condition) or () if each is not self.parameter]:
            case [Read(variable, index) as cell] if cell.high < 1 << chunks.CHUNK:
                lanes = Lanes(self.layout, variable)
            case _:
                return None
        if lanes.width == lanes.words == 1 and index is self.parameter and condition in (cell, negation(cell)):
            mask = bits.both(bits.shift_down(lanes.word, build.const(lanes.fields[0].shift)), self.everything)
            return mask if condition == cell else bits.differ(mask, self.everything)
        bit = bits.lookup("bit", (1 << each for each in range(self.width)), self.parameter)
        last = build.const(self.width - 1)
        fold = bits.combine(
            "|", self.parameter, build.FALSE, last, lambda _: build.choose(condition, bit, build.FALSE), build.FALSE
        )
        rows = chunks.rows_of(fold, self.tabulator)
        return rows and chunks.by_chunks(fold, *rows, self.layout)

    def _one_by_one(self, condition: Term) -> Term | None:
        """Without a branch, so that the processor has no outcome to guess."""
        each = build.local(self.parameter.name, 0, self.width - 1)
        test = self.finish(substitute(condition, {self.parameter: each}))
        if any(
            isinstance(term, Fold) and not isinstance(term, bits.Combine) and term.operator != "+"
            for term in subterms(test)
        ):
            return None
        bit = bits.shift_up(bits.branchless(test), each)
        return bits.combine("|", each, build.FALSE, build.const(self.width - 1), lambda _: bit, build.FALSE)

    def _tables(self, condition: Term) -> tuple[Term, Term] | None:
        """The masks of the values that meet a condition, and of those that make it fail."""
        inputs = self.tabulator.inputs(condition)
        if inputs is None or any(each is not self.parameter and uses(each, self.parameter) for each in inputs):
            return None
        others = tuple(each for each in inputs if each is not self.parameter)
        if size(others) > 256:
            others = min(others, self._largest_fixed(condition), key=size)
        if size(others) > MOST_MASKS or not (values := self.tabulator.values(condition, (*others, self.parameter))):
            return None
        rows = [values[start : start + self.width] for start in range(0, len(values), self.width)]
        index = position(others, self.finish)
        wrong = bits.lookup("wrong", (_packed(row, None) for row in rows), index) if None in values else build.FALSE
        return bits.lookup(f"which_{self.parameter.name}", (_packed(row, 1) for row in rows), index), wrong

    def _largest_fixed(self, term: Term) -> Inputs:
        """Inputs as near to the root as may be: `r - q` takes fewer values than `r` and `q` do."""
        own = tuple(each for each in self.tabulator.inputs(term) or () if each is not self.parameter)
        if isinstance(term, Let | Fold) or own == (term,):
            return own
        if self._fixed(term) and not term.is_float and span(term) < size(own):
            return (term,)
        return tuple(dict.fromkeys(each for part in parts(term) for each in self._largest_fixed(part)))


def _packed(row: Sequence[Number | None], wanted: int | None) -> int:
    return sum([1 << place for place, value in enumerate(row) if value == wanted])
