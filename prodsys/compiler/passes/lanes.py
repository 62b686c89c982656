"""A word at a time: a test of every cell of an array, done on all the cells of a word together.

Each cell is a *lane* of its word. A test gives a word in which the lowest bit of each lane says whether that cell
passes; the other bits are rubbish until a selection of lanes masks them off.
"""

from functools import reduce

from prodsys.compiler import bits
from prodsys.compiler.layout import WORD, Layout
from prodsys.compiler.passes.tables import LARGE_TABLE, Tabulator
from prodsys.ir import build
from prodsys.ir.rewriting import conjuncts, loop_facts, negation
from prodsys.ir.tabulation import position, size
from prodsys.ir.terms import Apply, Fold, Local, Read, Term, Variable, Where, most_rounds, range_size
from prodsys.ir.walk import subterms, uses

WIDEST_LANE = 8


class Lanes:
    """The lanes of one variable. `number` counts through the words that hold it."""

    def __init__(self, layout: Layout, variable: Variable) -> None:
        self.variable, self.fields = variable, layout.of(variable)
        self.first, self.width = self.fields[0].word, self.fields[0].width
        self.words = self.fields[-1].word - self.first + 1
        self.ones = sum(1 << shift for word, shift, _ in self.fields if word == self.first)
        self.number: Term = build.local("word_number", 0, self.words - 1) if self.words > 1 else build.FALSE
        self.word = bits.word(build.apply("+", self.number, build.const(self.first)))

    def over_words(self, name: str, body: Term, initial: Term) -> Term:
        return bits.over(name, self.number, body, initial) if isinstance(self.number, Local) else body

    def code_at(self, bit: Term) -> Term:
        """The code in the cell that begins at this bit of the state."""
        word = self.word if self.words == 1 else bits.word(bits.shift_right(bit, build.const(6)))
        shift = bit if bit.high < WORD else bits.bit_and(bit, build.const(WORD - 1))
        return bits.bit_and(bits.shift_right(word, shift), build.const((1 << self.width) - 1))

    def select(self, cells: list[int]) -> list[int]:
        """For each word, the lanes of these cells."""
        masks = [0] * self.words
        for cell in cells:
            masks[self.fields[cell].word - self.first] |= 1 << self.fields[cell].shift
        return masks

    def unequal(self, code: Term) -> Term:
        """The cells that do not hold `code`, which cannot fail."""
        if code.low < 0 or code.high >= 1 << self.width:
            fitted = build.apply("max", build.apply("min", code, build.const((1 << self.width) - 1)), build.FALSE)
            return build.choose(build.apply("==", fitted, code), self.unequal(fitted), bits.constant(-1))
        everywhere = bits.lookup("everywhere", (self.ones * each for each in range(int(code.high) + 1)), code)
        difference, covered = bits.bit_xor(self.word, everywhere), 1
        while covered < self.width:
            step = min(covered, self.width - covered)
            named = build.local("lanes", difference.low, difference.high)
            difference = build.bind(named, difference, bits.bit_or(named, bits.shift_right(named, build.const(step))))
            covered += step
        return difference

    def equal(self, code: Term) -> Term:
        return _flip(self.unequal(code))


def _flip(lanes: Term) -> Term:
    return bits.bit_xor(lanes, bits.constant(-1))


def where(term: Where, layout: Layout) -> Term | None:
    if term.code.may_fail or not term.variable.size or not 0 < layout.of(term.variable)[0].width <= WIDEST_LANE:
        return None
    lanes, count = Lanes(layout, term.variable), term.variable.size
    none, last = build.const(count), build.const(count - 1)

    def first_in_word(found: Term) -> Term:
        bit = bits.trailing_zeros(bits.shift_right(found, build.const(lanes.fields[0].shift)))
        before = build.apply("*", lanes.number, build.const(lanes.ones.bit_count()))
        cell = build.apply("+", before, build.apply("//", bit, build.const(lanes.width)))
        return cell if lanes.words == 1 else build.choose(build.apply("!=", found, build.FALSE), cell, none)

    def if_any(first: Term) -> Term:
        return build.choose(build.apply("<", first, none), build.apply("min", first, last), build.const(-1))

    def search(code: Term) -> Term:
        first = build.let("lanes", bits.bit_and(lanes.equal(code), bits.constant(lanes.ones)), first_in_word)
        return build.let("first", lanes.over_words("min" if lanes.words <= 2 else "first", first, none), if_any)

    return build.let("code", term.code, search)


def quantifier(term: Fold, layout: Layout, tabulator: Tabulator) -> Term | None:
    """`count`, `any` or `all` over cells that are picked without reading the array, and compared with one value."""
    is_truth = term.body.low >= 0 and term.body.high <= 1
    if term.may_fail or term.is_float or term.operator not in ("+", "and", "or") or not is_truth:
        return None
    body = negation(term.body) if term.operator == "and" else term.body
    reads = {each for each in subterms(body) if isinstance(each, Read) and uses(each, term.local)}
    if len(reads) != 1 or not 0 < layout.of((cell := reads.pop()).variable)[0].width <= WIDEST_LANE:
        return None
    tests = [each for each in conjuncts(body) if cell in subterms(each)]
    guard = build.connect("and", (each for each in conjuncts(body) if each not in tests))
    lanes = Lanes(layout, cell.variable)
    passing = _test(build.connect("and", tests), cell, term.local, lanes)
    if passing is None or (chosen := _selection(term, guard, cell.index, lanes, tabulator)) is None:
        return None
    found = bits.bit_and(passing, chosen)
    if term.operator == "+":
        most = min(most_rounds(term.first, term.last), lanes.ones.bit_count())
        return build.apply("+", term.initial, lanes.over_words("+", bits.popcount(found, most), build.FALSE))
    found = lanes.over_words("|", found, build.FALSE)
    holds = build.apply("!=" if term.operator == "or" else "==", found, build.FALSE)
    return build.connect(term.operator, (term.initial, holds))


def _test(condition: Term, cell: Read, counter: Local, lanes: Lanes) -> Term | None:
    """The lanes that meet a condition, if that only compares the cell with values that the loop does not change."""
    match condition:
        case Apply("==" | "!=" as name, (left, right)) if cell in (left, right):
            code = right if left == cell else left
            if not uses(code, counter):
                return lanes.equal(code) if name == "==" else lanes.unequal(code)
        case Apply("and" | "or" | "not" as connective, operands):
            tests = [test for each in operands if (test := _test(each, cell, counter, lanes))]
            if len(tests) == len(operands):
                join = bits.bit_and if connective == "and" else bits.bit_or
                return _flip(tests[0]) if connective == "not" else reduce(join, tests)
    return None


def _selection(term: Fold, guard: Term, index: Term, lanes: Lanes, tabulator: Tabulator) -> Term | None:
    """The lanes that the fold visits, as a table over whatever else decides that."""
    counter = term.local
    inside = (*loop_facts(counter, term.first, term.last), guard)
    visited = build.choose(build.connect("and", inside), index, build.const(-1))
    if (inputs := tabulator.inputs(visited)) is None:
        return None
    others = tuple(each for each in inputs if each is not counter)
    if any(uses(each, counter) for each in others) or size(others) * lanes.words > LARGE_TABLE:
        return None
    if (cells := tabulator.values(visited, (*others, counter))) is None:
        return None
    masks: list[int] = []
    for start in range(0, len(cells), range_size(counter)):
        row = [int(each) for each in cells[start : start + range_size(counter)] if each is not None and each >= 0]
        if term.operator == "+" and len(set(row)) < len(row):
            return None
        masks += lanes.select(row)
    return bits.lookup("lanes", masks, position((*others, lanes.number)))


def fixed_cells(wanted: dict[int, int], layout: Layout) -> Term:
    """Whether cells hold the `wanted` codes."""
    masks, codes = [0] * layout.words, [0] * layout.words
    for word, (mask, code) in layout.by_word(wanted.items()).items():
        masks[word], codes[word] = mask, code

    def holds(number: Term, mask: Term, code: Term) -> Term:
        return build.apply("==", bits.bit_and(bits.word(number), mask), code)

    used = [word for word, mask in enumerate(masks) if mask]
    if len(used) <= 2:
        tests = (
            holds(build.const(word), bits.constant(masks[word]), bits.datum("wanted", codes[word])) for word in used
        )
        return build.connect("and", tests)
    number = build.local("word_number", 0, used[-1])
    test = holds(number, bits.lookup("cells", masks, number), bits.lookup("wanted", codes, number))
    return build.fold("and", number, build.const(used[0]), build.const(used[-1]), test, build.TRUE)
