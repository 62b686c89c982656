"""Writing a search as a function of its own, which the questions to it call. A tier says where its arrays lie."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import accumulate

from prodsys.compiler.searches.search import Arc, Graph, Question, Search, Steps
from prodsys.compiler.searches.shortcuts import shortened
from prodsys.compiler.writer import SUM, Text, Writer
from prodsys.ir.effects import changed, follow, walk
from prodsys.ir.searches import Step
from prodsys.ir.terms import Apply, Term


class SearchWriter(ABC):
    """The `searches` of a writer, which hands it each `Question`. `optimised` gives a quicker equal of a term."""

    stored_float = loaded_float = "{}"  # templates that put a float into an array, and take it out

    def __init__(self, writer: Writer, optimised: Callable[[Term], Term] = lambda term: term) -> None:
        self.writer, self.optimised = writer, optimised
        self.names: dict[Search, str] = {}
        self._unwritten: dict[Search, frozenset[int] | None] = {}  # each with the members asked about, if few

    @abstractmethod
    def answer(self, question: Question, member: str, arguments: list[str]) -> Text:
        """Calls the search, unless that has been done for this state and these arguments, and reads the result."""

    @abstractmethod
    def function(self, search: Search, asked: frozenset[int] | None) -> list[str]: ...

    @abstractmethod
    def table(self, name: str, entries: Iterable[int]) -> str: ...

    @abstractmethod
    def array(self, name: str, length: int) -> str:
        """Room to work in. What it holds at first is not known."""

    def ask(self, question: Apply) -> Text:
        assert isinstance(question, Question)
        search, writer = question.search, self.writer
        if search not in self.names:
            self.names[search] = writer.global_name("distances" if search.measures else "reachable")
        asked = self._unwritten.get(search, frozenset())
        self._unwritten[search] = None if asked is None or question.among is None else asked | question.among
        member, *arguments = (writer.atom(each, "member") for each in question.operands)
        return self.answer(question, member, arguments)

    def next_function(self) -> list[str] | None:
        """A search is written after all those that may ask it, so that every question to it is known."""
        if not self._unwritten:
            return None
        search = max(self._unwritten, key=lambda each: each.number)
        self.writer.lines, self.writer.names = [], {}
        self.writer.forget_locals()
        for each in search.parameters:
            self.writer.declare(each)
        return self.function(search, self._unwritten.pop(search))

    def write_search(self, search: Search, least: str, asked: frozenset[int] | None) -> None:
        """Breadth-first search or Dijkstra's algorithm. It fills in the array `least`, which holds -1 everywhere."""
        writer, is_float = self.writer, search.term.is_float
        graph = None if is_float else search.graph
        if graph and asked is not None:
            graph = search.shortened[asked] = search.shortened.get(asked) or shortened(graph, asked)
        is_uniform = not is_float and len(_costs(search, graph)) <= 1
        frontier = self.array("frontier", search.size + 1)
        arrays = f"{least}, {frontier}" if is_uniform else f"{least}, {frontier}, {self.array('places', search.size)}"

        def reach(target: str, total: str) -> None:
            total = self.stored_float.format(total) if is_float else total
            writer.line(f"{'enqueue' if is_uniform else 'relax'}({arrays}, {target}, {total})")

        writer.line(f"{frontier}[0] = 0")
        self.write_steps(search.sources, lambda step: reach(self.value(step.target), "0.0" if is_float else "0"))
        taken = writer.store("taken", "0") if is_uniform else ""
        with writer.block(f"while {taken} < {frontier}[0]" if is_uniform else f"while {frontier}[0]"):
            node = writer.declare(search.node)
            if is_uniform:
                writer.line(f"{taken} += 1")
            writer.line(f"{node} = {frontier}[{taken}]" if is_uniform else f"{node} = nearest({arrays})")
            so_far = writer.store("so_far", (self.loaded_float if is_float else "{}").format(f"{least}[{node}]"))
            if graph:
                self._write_listed(graph, node, so_far, least, reach)
            else:
                self.write_steps(
                    search.steps,
                    lambda step: reach(self.value(step.target), f"{so_far} + {self.value(step.cost, SUM + 1)}"),
                )

    def _write_listed(
        self, graph: Graph, node: str, so_far: str, least: str, reach: Callable[[str, str], None]
    ) -> None:
        """The arcs that leave a node. A guard is tested only if its arc would give a cheaper way."""
        writer, arcs = self.writer, [arc for leaving in graph.arcs for arc in leaving] or [Arc(0, 0, 0)]
        first, arc = self.table("first_arc", accumulate(map(len, graph.arcs), initial=0)), writer.fresh("arc")
        targets, costs, guards = ([int(number) for number in column] for column in zip(*arcs, strict=True))
        is_uniform = len(set(costs)) == 1
        total = f"{so_far} + {costs[0] if is_uniform else self.table('costs', costs) + f'[{arc}]'}"
        with writer.block(f"for {arc} in range({first}[{node}], {first}[{node} + 1])"):
            target = writer.store("target", f"{self.table('targets', targets)}[{arc}]")
            with writer.block(f"if {least}[{target}] < 0" + ("" if is_uniform else f" or {total} < {least}[{target}]")):
                if graph.families:
                    self.write_guard(graph, writer.store("guard", f"{self.table('guards', guards)}[{arc}]"), "continue")
                reach(target, total)

    def write_guard(self, graph: Graph, number: str, otherwise: str) -> None:
        """Runs the statement `otherwise` unless the guard with this number holds."""
        writer = self.writer
        for guard, condition in reversed(graph.families):
            writer.names[guard] = number
            is_last = guard is graph.families[-1].local
            with (
                writer.block(f"{'if' if is_last else 'elif'} {number} >= {guard.low}"),
                writer.block(f"if {writer.test_fails(self.optimised(condition))}"),
            ):
                writer.line(otherwise)

    def write_steps(self, steps: Steps, take: Callable[[Step], None]) -> None:
        for step, _ in follow(steps, lambda head, _: self.writer.enter(changed(head, self.optimised)), None):
            take(step)

    def value(self, term: Term, level: int = 0) -> str:
        return self.writer.value(self.optimised(term), level)


def _costs(search: Search, graph: Graph | None) -> set[float]:
    """A set of costs, which has just one member exactly if all the arcs are known to cost the same."""
    if graph:
        return {arc.cost for leaving in graph.arcs for arc in leaving}
    costs = (step.cost for step, _ in walk(search.steps) if isinstance(step, Step))
    return {bound for cost in costs for bound in (cost.low, cost.high)}
