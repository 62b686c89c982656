"""A fold of one-cell terms, such as Manhattan distance, by tables that each take in several neighbouring cells."""

import operator
from collections.abc import Callable, Sequence

from prodsys.compiler import bits
from prodsys.compiler.layout import Layout
from prodsys.compiler.passes.lanes import Lanes, fixed_cells
from prodsys.compiler.passes.tables import Tabulator, position
from prodsys.compiler.rewriting import span
from prodsys.language import build
from prodsys.language.model import Variable
from prodsys.language.terms import Const, Fold, Read, Term

CHUNK = 9  # the most bits that index one table
MOST_ENTRIES = 1 << 13

JOIN: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "min": min,
    "max": max,
    "and": operator.and_,
    "&": operator.and_,
    "or": operator.or_,
    "|": operator.or_,
}

Rows = dict[int, list[int]]  # for a cell of a variable, what each of its codes contributes


def rows_of(term: Fold, tabulator: Tabulator) -> tuple[Variable, Rows] | None:
    """If each round of the fold reads one cell of one variable, and nothing else."""
    if term.may_fail or term.is_float or not (isinstance(term.first, Const) and isinstance(term.last, Const)):
        return None
    match [each for each in tabulator.inputs(term.body) or () if each is not term.local]:
        case [Read() as cell] if cell.high < 1 << CHUNK and tabulator.inputs(cell.index) == (term.local,):
            values = tabulator.values(term.body, (term.local, cell))
            indices = values and tabulator.values(cell.index, (term.local,))
        case _:
            return None
    if not values or not indices:
        return None
    rows: Rows = {}
    for number in range(int(term.first.value - term.local.low), int(term.last.value - term.local.low) + 1):
        index = int(indices[number] or 0)
        row = [int(each or 0) for each in values[number * span(cell) : (number + 1) * span(cell)]]
        rows[index] = list(map(JOIN[term.operator], rows[index], row)) if index in rows else row
    return cell.variable, rows


def by_chunks(term: Fold, variable: Variable, rows: Rows, layout: Layout) -> Term | None:
    name, lanes = term.operator, Lanes(layout, variable)
    neutral = int({"and": 1, "&": -1, "min": term.body.high, "max": term.body.low}.get(name, 0))
    in_word = lanes.ones.bit_count()
    chunks = -(-in_word // (CHUNK // lanes.width))
    together = -(-in_word // chunks)
    chunk_bits = together * lanes.width
    if together == 1 or (lanes.words * chunks << chunk_bits) > MOST_ENTRIES:
        return None
    entries: list[int] = []
    for word in range(lanes.words):
        for start in range(0, chunks * together, together):
            cells = [word * in_word + lane if lane < in_word else -1 for lane in range(start, start + together)]
            entries += _joined([rows.get(cell, [neutral]) for cell in cells], lanes.width, JOIN[name])
    chunk = build.local("chunk", 0, chunks - 1)
    shift = build.apply("+", build.apply("*", chunk, build.const(chunk_bits)), build.const(lanes.fields[0].shift))
    codes = bits.both(bits.shift_down(lanes.word, shift), build.const((1 << chunk_bits) - 1))
    entry = bits.lookup("chunks", entries, position((lanes.number, chunk, codes)))
    name = {"and": "&", "or": "|"}.get(name, name)
    start_value = term.initial if lanes.words == 1 else bits.constant(neutral)
    if name in ("&", "|"):
        inner = bits.combine(name, chunk, build.FALSE, build.const(chunks - 1), lambda _: entry, start_value)
    else:
        inner = build.fold(name, chunk, build.FALSE, build.const(chunks - 1), entry, start_value)
    return lanes.over_words(name, inner, term.initial)


def _joined(rows: Sequence[list[int]], width: int, join: Callable[[int, int], int]) -> list[int]:
    """An entry for each pattern of bits in these cells. Codes that cannot occur count as code 0."""
    rows = [row + row[:1] * ((1 << width) - len(row)) for row in rows]
    entries = rows[0]
    for row in rows[1:]:
        entries = [join(lower, upper) for upper in row for lower in entries]
    return entries


def as_equality(term: Fold, variable: Variable, rows: Rows, layout: Layout) -> Term | None:
    """An `all` that leaves each cell one code, or leaves it free, needs no table."""
    fixed = {cell: row for cell, row in rows.items() if not all(row)}
    if term.operator != "and" or any(sum(row) != 1 for row in fixed.values()):
        return None
    wanted = {variable.first + cell: row.index(1) for cell, row in fixed.items()}
    return build.connect("and", (term.initial, fixed_cells(wanted, layout)))
