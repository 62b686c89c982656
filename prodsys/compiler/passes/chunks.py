"""Turning a term that `separation` has split by cell into a fixed number of table lookups, with no branch."""

from collections.abc import Callable, Sequence
from itertools import product
from math import ceil

from prodsys.compiler import bits
from prodsys.compiler.layout import WORD, Layout
from prodsys.compiler.passes.lanes import Lanes, fixed_cells
from prodsys.compiler.passes.leaves import NO_CELL
from prodsys.compiler.passes.separation import JOIN, Rows, Separated
from prodsys.compiler.passes.tables import LARGE_TABLE
from prodsys.compiler.work import work
from prodsys.ir import build
from prodsys.ir.tabulation import position
from prodsys.ir.terms import Const, Local, Term, Variable

CHUNK = 9  # the most bits that index one table
MOST_ENTRIES = 1 << 15


def looked_up(term: Separated, layout: Layout, finish: Callable[[Term], Term]) -> Term | None:
    key = position(term.key, finish)
    rests = [rows.get(NO_CELL, [term.neutral])[0] for rows in term.rows]
    counted: list[Rows] = [
        {cell: row for cell, row in rows.items() if cell != NO_CELL and row.count(term.neutral) < len(row)}
        for rows in term.rows
    ]
    if term.variable is None or not any(counted):
        return bits.lookup("by_key", rests, key)
    named = key if isinstance(key, Const | Local) else build.local("key", key.low, key.high)
    lanes, rest = Lanes(layout, term.variable), bits.lookup("by_key", rests, named)
    term = term._replace(rows=counted)
    ways = (_by_chunks(term, lanes, named, rest), _by_cells(term, lanes, named, rest))
    best = _as_equality(term, lanes.variable, layout, rest) or min(filter(None, ways), key=work, default=None)
    if best and named is not key and isinstance(named, Local):
        return build.bind(named, key, best)
    return best


def _by_chunks(term: Separated, lanes: Lanes, key: Term, rest: Term) -> Term | None:
    """One lookup for each run of neighbouring cells, whose bits together are the index."""
    in_word = lanes.ones.bit_count()
    for most in range(CHUNK // lanes.width, 0, -1):
        chunks = ceil(in_word / most)
        together = ceil(in_word / chunks)
        chunk_bits = together * lanes.width
        if (len(term.rows) * lanes.words * chunks << chunk_bits) <= MOST_ENTRIES:
            break
    else:
        return None
    entries: list[int] = []
    for rows, word, start in product(term.rows, range(lanes.words), range(0, chunks * together, together)):
        cells = [word * in_word + lane if lane < in_word else NO_CELL for lane in range(start, start + together)]
        entries += _joined([rows.get(cell, [term.neutral]) for cell in cells], lanes.width, JOIN[term.operator])
    chunk = build.local("chunk", 0, chunks - 1)
    shift = build.apply("+", build.apply("*", chunk, build.const(chunk_bits)), build.const(lanes.fields[0].shift))
    codes = bits.bit_and(bits.shift_right(lanes.word, shift), build.const((1 << chunk_bits) - 1))
    entry = bits.lookup("chunks", entries, position((key, lanes.number, chunk, codes)))
    inner = bits.over(term.operator, chunk, entry, rest if lanes.words == 1 else bits.constant(term.neutral))
    return lanes.over_words(term.operator, inner, rest)


def _joined(rows: Sequence[Sequence[int]], width: int, join: Callable[[int, int], int]) -> list[int]:
    """An entry for each pattern of bits in these cells. Codes that cannot occur count as code 0."""
    entries, *others = ([*row, *[row[0]] * ((1 << width) - len(row))] for row in rows)
    for row in others:
        entries = [join(lower, upper) for upper in row for lower in entries]
    return entries


def _by_cells(term: Separated, lanes: Lanes, key: Term, rest: Term) -> Term | None:
    """One lookup for each cell that counts. Every key's list of those is padded to the length of the longest."""
    lengths = [len(rows) for rows in term.rows if rows]
    most, codes = max(lengths), lanes.variable.codes
    if most > 2 * sum(lengths) / len(lengths) + 8 or most * len(term.rows) > LARGE_TABLE:
        return None
    padding = [(0, (term.neutral,) * codes)] * most
    slots = [slot for rows in term.rows for slot in [*rows.items(), *padding][:most]]
    starts = {row: number * codes for number, row in enumerate(dict.fromkeys(row for _, row in slots))}
    turn = build.local("turn", 0, most - 1)
    slot = position((key, turn))
    places = (lanes.fields[cell].word * WORD + lanes.fields[cell].shift for cell, _ in slots)
    code = build.let("bit", bits.lookup("bit", places, slot), lanes.code_at)
    start = bits.lookup("row", (starts[row] for _, row in slots), slot)
    entries = [entry for row in starts for entry in row] + [term.neutral] * ((1 << lanes.width) - codes)
    return bits.over(term.operator, turn, bits.lookup("rows", entries, build.apply("+", start, code)), rest)


def _as_equality(term: Separated, variable: Variable, layout: Layout, rest: Term) -> Term | None:
    """A condition that leaves each cell one code, or leaves it free, needs no table."""
    rows: Rows = term.rows[0]
    if (term.operator, term.neutral, term.key) != ("&", 1, ()) or any(sum(row) != 1 for row in rows.values()):
        return None
    wanted = {variable.first + cell: row.index(1) for cell, row in rows.items()}
    return build.connect("and", (rest, fixed_cells(wanted, layout)))
