"""The matcher on the Python tier, and its containers."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from typing import Any

from prodsys.chaining.cycle import Matcher, recognize_act
from prodsys.chaining.network import Network
from prodsys.checkpoints import checkpoint
from prodsys.search.monitor import Monitor
from prodsys.search.options import AT_RANDOM, BY_RANK, BY_REFRACTION, UNBOUNDED, Options
from prodsys.search.outcomes import Outcome
from prodsys.search.strategies.irrevocable import first_chance

Entry = tuple[int, float, int, int]


def settings(network: Network, options: Options, numbers: Callable[[Any], Any]) -> dict[str, Any]:
    """The fields of a matcher that its network decides, on either tier. `numbers` makes the tier's arrays."""
    layout = network.layout
    return {
        **{name: numbers(table) for name, table in network.tables.items()},
        "bound": options.bound,
        "registers": layout.registers,
        "writes": layout.writes,
        "cells": layout.cells,
        "ages": network.ages,
        "cell_watchers": network.cell_watchers,
        "rule_count": network.rule_count,
        "has_automatic": bool(network.model.automatic),
        "index_count": len(layout.indexes),
        "ending_function": network.ending,
        "recency_weight": network.recency_weight,
        "ranks_first": BY_RANK in network.criteria,
        "refracts": BY_REFRACTION in network.criteria,
        "chance": first_chance(options.seed) if AT_RANDOM in network.criteria else 0,
        "may_loop": network.may_loop,
        "joined": numbers(array("q", [0]) * len(network.joins)),
    }


def column_of(pairs: Iterable[tuple[int, int]], address: int, count: int) -> dict[int, int]:
    """Of the numbers by address, those other than 0 in one column, by position."""
    return {place - address: number for place, number in pairs if number and address <= place < address + count}


class Agenda(list[Entry]):
    """A heap. Entries that are pushed in order stay in order."""

    def push(self, *entry: Any) -> None:
        heappush(self, entry)

    def pop(self) -> Entry:  # type: ignore[override]
        return heappop(self)

    entry = list.__getitem__


class HashMap(dict[int, int]):
    put = dict.__setitem__


class Changes(list[tuple[int, int, int]]):
    entry, take = list.__getitem__, list.pop

    def add(self, *change: Any) -> None:
        self.append(change)

    def put(self, place: int, *change: Any) -> None:
        self[place] = change

    def shorten(self, count: int) -> None:
        del self[count:]


class _SparseMemory(dict[int, int]):
    def __missing__(self, address: int) -> int:
        return 0


class PythonMatcher(Matcher):
    memory: Any

    def __init__(self, network: Network, monitor: Monitor, options: Options) -> None:
        layout = network.layout
        self._functions, self._monitor = network.functions, monitor
        for name, value in settings(network, options, list).items():
            setattr(self, name, value)
        self.limit, self.is_settling = UNBOUNDED, False
        self.expanded = self.generated = self.fired = self.digest = self.looked = self.earlier = 0
        self.round = self.purged = 0
        self.memory = memory = [0] * layout.size if layout.sparse_start is None else _SparseMemory()
        for address, numbers in layout.runs:
            if isinstance(memory, list):
                memory[address : address + len(numbers)] = numbers
            else:
                memory.update(enumerate(numbers, address))
        for address, number in zip(layout.singles[::2], layout.singles[1::2], strict=True):
            memory[address] = number
        self.load, self.save = memory.__getitem__, memory.__setitem__  # type: ignore[method-assign, assignment]
        self.agenda, self.automatic, self.spare, self.changes, self.plan = Agenda(), Agenda(), Agenda(), Changes(), []
        self.noted, self.digests, self.firings = HashMap(), HashMap(), HashMap()

    def call(self, function: int, argument: int) -> int:
        return self._functions[function](self.memory, argument, 0)  # type: ignore[no-any-return]

    def find(self, function: int, cell: int, old: int) -> Any:
        return self._functions[function](self.memory, cell, old)

    def count_cycle(self) -> None:
        if self.expanded >= self.limit:
            self._monitor.at_limit(self)
        if not self.expanded & 0xFF:
            checkpoint()
        self.expanded += 1

    def heed_limits(self) -> None:
        checkpoint()

    def resume(self) -> Outcome:
        return recognize_act(self)

    def column(self, address: int, count: int) -> dict[int, int]:
        pairs = self.memory.items() if address < 0 else enumerate(self.memory[address : address + count], address)
        return column_of(pairs, address, count)

    def moves(self, first: int = 0) -> Sequence[int]:
        return self.plan[first:]  # type: ignore[no-any-return]
