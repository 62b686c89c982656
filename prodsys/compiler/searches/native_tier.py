"""Searches in native code. They work in `data`, so a function that has one cannot be shared between threads.

Each call of the function has a number. An answer lies in a *slot*, after the number of the call and the arguments for
which it holds. It is the least cost of each node or, for a board, the words with the bits that are reached.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain
from math import prod
from typing import NamedTuple

from prodsys.compiler.native_tier import NativeTier
from prodsys.compiler.searches.boards import Board, blockers, board_of
from prodsys.compiler.searches.runtime import BITS
from prodsys.compiler.searches.search import Graph, Question, Search
from prodsys.compiler.searches.writing import SearchWriter
from prodsys.compiler.writer import Text
from prodsys.ir import build
from prodsys.ir.searches import Step
from prodsys.ir.terms import Local, Term, range_size

_WORDS_OF_SLOTS = 1 << 20  # the most that the answers of one search take, unless a single one is larger
_ALL_BITS = (1 << BITS) - 1


class _Slots(NamedTuple):
    offset: int
    length: int
    keys: list[Local]  # the parameters whose values choose the slot. For any others, only the latest answer is kept
    board: Board | None


class NativeSearches(SearchWriter):
    stored_float, loaded_float = "float_bits({})", "bits_float({})"

    def __init__(self, tier: NativeTier, optimised: Callable[[Term], Term]) -> None:
        super().__init__(tier, optimised)
        self.tier = tier
        self._slots: dict[Search, _Slots] = {}
        self._call_number = f"data[{tier.reserve(1)}]"
        tier.prologue.append(f"{self._call_number} += 1")

    def _slots_of(self, search: Search) -> _Slots:
        if search not in self._slots:
            board = board_of(search, search.graph) if search.graph and not search.measures else None
            length, keys = 1 + len(search.parameters) + (board.words if board else search.size), list[Local]()
            for each in search.parameters:
                if not each.is_float and length * prod(map(range_size, [*keys, each])) <= _WORDS_OF_SLOTS:
                    keys.append(each)
            self._slots[search] = _Slots(self.tier.reserve(length * prod(map(range_size, keys))), length, keys, board)
        return self._slots[search]

    def answer(self, question: Question, member: str, arguments: list[str]) -> Text:
        tier, search = self.tier, question.search
        slots, values = self._slots_of(search), dict(zip(search.parameters, arguments, strict=True))
        strides = accumulate(map(range_size, slots.keys), lambda a, b: a * b, initial=slots.length)
        steps = (f"({values[key]} - {key.low}) * {stride}" for key, stride in zip(slots.keys, strides, strict=False))
        slot = tier.store("slot", f"data.at({' + '.join([str(slots.offset), *steps])})")
        label = [self._call_number, *(f"float_bits({v})" if each.is_float else v for each, v in values.items())]
        answer = tier.store("answer", f"{slot}.at({len(label)})")
        with tier.block("if " + " or ".join(f"{slot}[{number}] != {each}" for number, each in enumerate(label))):
            tier.line(tier.call(self.names[search], [answer, *arguments]))
            for number, each in enumerate(label):
                tier.line(f"{slot}[{number}] = {each}")
        if slots.board:
            return Text(tier.store("found", self._read_board(question, slots.board, answer, member)))
        if question.operator != "distance":
            return Text(tier.store("found", f"{question.operator}_reached({answer}, {search.size})"))
        found = tier.store("found", f"{answer}[{member}]")
        return Text(f"(bits_float({found}) if {found} >= 0 else -1.0)" if question.is_float else found)

    def _read_board(self, question: Question, board: Board, reached: str, member: str) -> str:
        if question.operator == "distance":
            word, bit = self._place(board, member)
            return f"({reached}[{word}] >> {bit} & 1) - 1"
        if question.operator == "count":
            return f"count_bits({reached}, {board.words})"
        nodes = [0] * (board.words * BITS)
        for node, (its_word, its_bit) in enumerate(board.places):
            nodes[its_word * BITS + its_bit] = node
        return f"first_bit({reached}, {board.words}, {self.table('node_at', nodes)})"

    def _place(self, board: Board, node: str) -> tuple[str, str]:
        if board.words == 1:
            return "0", node
        words, bits = zip(*board.places, strict=True)
        return f"{self.table('word_of', words)}[{node}]", f"{self.table('bit_of', bits)}[{node}]"

    def function(self, search: Search, asked: frozenset[int] | None) -> list[str]:
        tier, board = self.tier, self._slots[search].board
        answer = tier.fresh("reached" if board else "least")
        with tier.block(f"for _ in range({board.words if board else search.size})"):
            tier.line(f"{answer}[_] = {0 if board else -1}")
        if board and search.graph:
            self._write_fill(search, search.graph, board, answer)
        else:
            self.write_search(search, answer, asked)
        return ["@rarely", *tier.define(self.names[search], search.parameters, "None", pointers=[answer])]

    def _write_fill(self, search: Search, graph: Graph, board: Board, reached: str) -> None:
        tier = self.tier

        def begin_at(step: Step) -> None:
            word, bit = self._place(board, tier.atom(self.optimised(step.target), "source"))
            tier.line(f"{reached}[{word}] |= 1 << {bit}")

        self.write_steps(search.sources, begin_at)
        free = self._write_free(graph, board)
        tables = board.tables()
        if board.words > 1:
            first = self.table("first_shift", accumulate(map(len, tables), initial=0))
            room = f"{self.array('spread', board.words)}, {self.array('pending', board.words + 1)}"
            tier.line(
                f"fill({reached}, {free}, {room}, {board.words}, {first}, {self.table('shifts', chain(*tables))})"
            )
        elif len(tables[0]) == 8:
            tier.line(f"{reached}[0] = fill_by_shifts({reached}[0], {free}[0], {self.table('ways', tables[0])})")
        else:
            masks = (sum({1 << arc.target for arc in leaving}) for leaving in graph.arcs)
            tier.line(f"{reached}[0] = fill_by_bits({reached}[0], {free}[0], {self.table('neighbours', masks)})")

    def _write_free(self, graph: Graph, board: Board) -> str:
        """An array with the bits of the nodes that may be entered."""
        tier, free = self.tier, self.array("free", board.words)
        with tier.block(f"for _ in range({board.words})"):
            tier.line(f"{free}[_] = {_ALL_BITS}")
        if (found := blockers(board, graph, tier.layout)) is None:
            with self._each("gate", [(guard, *board.places[node]) for node, guard in board.gates.items()]) as gate:
                self.write_guard(graph, tier.store("guard", f"{gate}[0]"), f"{free}[{gate}[1]] ^= 1 << {gate}[2]")
        elif found:
            with self._each("blocker", [(*shift, flip) for shift, flip in found]) as row:
                tier.line(f"{free}[{row}[1]] &= ~((state[{row}[0]] ^ {row}[5]) >> {row}[2] << {row}[3] & {row}[4])")
        return free

    @contextmanager
    def _each(self, name: str, rows: Sequence[tuple[int, ...]]) -> Iterator[str]:
        """A loop over the rows of a table. Gives the name of the row."""
        table, number = self.table(f"{name}s", chain(*rows)), self.tier.fresh("number")
        with self.tier.block(f"for {number} in range({len(rows)})"):
            yield self.tier.store(name, f"{table}.at({len(rows[0])} * {number})")

    def table(self, name: str, entries: Iterable[int]) -> str:
        return self.tier.table(build.table(name, entries))

    def array(self, name: str, length: int) -> str:
        return self.tier.store(name, f"data.at({self.tier.reserve(length)})")
