"""The matcher on the Python tier, and its containers."""

from array import array
from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from typing import Any

from prodsys.chaining.cycle import Matcher, recognize_act
from prodsys.chaining.network import Network
from prodsys.checkpoints import checkpoint
from prodsys.ir.model import Cells
from prodsys.search.monitor import Monitor
from prodsys.search.options import AT_RANDOM, BY_REFRACTION, UNBOUNDED, Options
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
        "ages": network.ages,
        "rule_count": len(network.rules),
        "index_count": len(layout.indexes),
        "ending_function": network.ending,
        "recency_weight": network.recency_weight,
        "refracts": BY_REFRACTION in network.criteria,
        "chance": first_chance(options.seed) if AT_RANDOM in network.criteria else 0,
        "may_loop": network.may_loop,
        "joined": numbers(array("q", [0]) * len(network.joins)),
    }


class Agenda(list[Entry]):
    """A heap. Entries that are pushed in order stay in order."""

    def push(self, *entry: Any) -> None:
        heappush(self, entry)

    def pop(self) -> Entry:  # type: ignore[override]
        return heappop(self)

    entry = list.__getitem__


class Table(dict[int, int]):
    put = dict.__setitem__


class PythonMatcher(Matcher):
    memory: list[int]

    def __init__(self, network: Network, monitor: Monitor, options: Options) -> None:
        layout = network.layout
        self.network, self._functions, self._monitor = network, network.functions, monitor
        for name, value in settings(network, options, list).items():
            setattr(self, name, value)
        self.limit = UNBOUNDED
        self.expanded = self.generated = self.fired = self.digest = self.looked = self.earlier = 0
        self.change_count = self.purged = 0
        self.memory = [*network.model.starts[0], *bytes(layout.size - layout.cells)]
        for place, numbers in layout.constants:
            self.memory[place : place + len(numbers)] = numbers
        self.changes = [0] * (3 * layout.most_writes)
        self.agenda, self.spare, self.plan, self.digests, self.firings = Agenda(), Agenda(), [], Table(), Table()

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

    def resume(self) -> Outcome:
        return recognize_act(self)

    def numbers(self, first: int, count: int) -> Sequence[int]:
        return self.memory[first : first + count]

    def rule_of(self, move: int) -> int:
        return self.network.rule_of(move)

    def moves(self, first: int = 0) -> Sequence[int]:
        return self.plan[first:]  # type: ignore[no-any-return]


class SettlingMatcher(PythonMatcher):
    """For a file with automatic rules. Whether a move changes anything is known only once they have followed it.

    So the conflict set is worked out afresh in each cycle, by the file's `successors`.
    """

    def __init__(
        self, successors: Callable[[Cells], Any], network: Network, monitor: Monitor, options: Options
    ) -> None:
        super().__init__(network, monitor, options)
        self._successors = successors
        self._children: dict[int, Cells] = {}

    def match(self) -> None:
        self.count_cycle()
        state = tuple(self.numbers(0, self.network.layout.cells))
        self._children = {move: child for move, child, _ in self._successors(state)}
        self.agenda.clear()
        for move in self._children:
            self.consider(self.rule_of(move), move)

    def fire(self, move: int) -> None:
        self.note_firing(move)
        for number, variable in enumerate(self.network.model.variables):
            for cell in range(variable.first, variable.first + variable.size):
                self.store(number, cell, self._children[move][cell])
