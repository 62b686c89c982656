"""A graph as a bitboard: each node is a bit, and the arcs that lead equally far are taken together, by one shift.

That works where all the arcs into a node have one guard, so that the node itself is *free* or not. The cells of a grid
are laid out as they lie, so that there is one shift for each direction. No word uses its sign bit.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from prodsys.compiler.layout import Field, Layout
from prodsys.compiler.searches.runtime import BITS
from prodsys.compiler.searches.search import Graph, Search
from prodsys.ir.rewriting import conjuncts
from prodsys.ir.terms import Apply, Const, Read, Term

_ARCS_PER_SHIFT = 4  # with fewer, it is quicker to take the arcs one by one


class Place(NamedTuple):
    word: int
    bit: int


class Shift(NamedTuple):
    """Takes bits of the word `source` to those of `mask` in the word `target`."""

    source: int
    target: int
    down: int
    up: int
    mask: int


class Board(NamedTuple):
    places: list[Place]  # of each node, ascending
    shifts: list[Shift]  # the arcs, in the order of their words
    gates: dict[int, int]  # the guard of each node that has one

    @property
    def words(self) -> int:
        return self.places[-1].word + 1

    def tables(self) -> list[list[int]]:
        """For each word in turn, its ways within the word and its shifts to others, as `runtime.fill` reads them."""
        by_word: list[list[Shift]] = [[] for _ in range(self.words)]
        for shift in self.shifts:
            by_word[shift.source].append(shift)
        found = []
        for leaving in by_word:
            found.append(_in_fours([shift for shift in leaving if shift.target == shift.source]))
            found.append([number for shift in leaving if shift.target != shift.source for number in shift[1:]])
        return found


def _in_fours(within: list[Shift]) -> list[int]:
    """Two shifts up and then two down, as often as it takes and at least once. An empty mask fills a gap."""
    up, down = ([(each.up or each.down, each.mask) for each in within if bool(each.up) == way] for way in (True, False))
    numbers: list[int] = []
    for start in range(0, max(len(up), len(down), 1), 2):
        for ways in up, down:
            numbers += chain(*[*ways[start : start + 2], (0, 0), (0, 0)][:2])
    return numbers


def shifts(pairs: Iterable[tuple[tuple[int, int], Place]]) -> list[Shift]:
    """The fewest that take each bit to its partner."""
    masks = defaultdict[tuple[int, int, int], int](int)
    for (word, bit), target in pairs:
        masks[word, target.word, target.bit - bit] |= 1 << target.bit
    return [Shift(a, b, max(-by, 0), max(by, 0), mask) for (a, b, by), mask in sorted(masks.items())]


def board_of(search: Search, graph: Graph) -> Board | None:
    gates: dict[int, int] = {}
    if any(gates.setdefault(arc.target, arc.guard) != arc.guard for leaving in graph.arcs for arc in leaving):
        return None
    gates = {node: guard for node, guard in gates.items() if guard}
    pairs = [(node, arc.target) for node, leaving in enumerate(graph.arcs) for arc in leaving]
    boards = [Board(each, shifts((each[a], each[b]) for a, b in pairs), gates) for each in _layouts(search)]
    best = min(boards, key=lambda board: len(board.shifts) + board.words)
    return best if best.words == 1 or len(best.shifts) * _ARCS_PER_SHIFT <= len(pairs) else None


def _layouts(search: Search) -> Iterable[list[Place]]:
    """The nodes in a row, and as they lie in their grid. Where rows of the grid fit in a word, none is cut in two."""
    yield [Place(*divmod(node, BITS)) for node in range(search.size)]
    rows, columns = search.term.rows, search.term.columns
    if search.size <= BITS or not rows or not columns:
        return
    width = int(columns.high) + 1
    if (rows.high + 1) * width <= BITS * search.size:
        used = BITS // width * width or BITS
        stride = width if width <= BITS else -(-width // BITS) * BITS
        yield [Place(*divmod(int(r * stride + c), used)) for r, c in zip(rows.entries, columns.entries, strict=True)]


def blockers(board: Board, graph: Graph, layout: Layout) -> list[tuple[Shift, int]] | None:
    """Shifts from the cells of the state to the nodes that they block, if the guards only test cells of one bit.

    Each comes with a word to flip the bits of the state by, so that those that block are set.
    """
    pairs: dict[int, list[tuple[tuple[int, int], Place]]] = {0: [], -1: []}
    for node, guard in board.gates.items():
        for condition in conjuncts(graph.conditions[guard]):
            is_negated = isinstance(condition, Apply) and condition.operator == "not"
            cell = _one_bit(condition.operands[0] if isinstance(condition, Apply) and is_negated else condition, layout)
            if cell is None:
                return None
            pairs[0 if is_negated else -1].append(((cell.word, cell.shift), board.places[node]))
    return [(shift, flip) for flip, its_pairs in pairs.items() for shift in shifts(its_pairs)]


def _one_bit(term: Term, layout: Layout) -> Field | None:
    if not (isinstance(term, Read) and isinstance(term.index, Const)):
        return None
    cell = layout.fields[term.variable.first + int(term.index.value)]
    return cell if cell.width == 1 else None
