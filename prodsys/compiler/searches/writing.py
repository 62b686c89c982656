"""Writing a search as a function of its own, which the questions to it call. A tier says where its arrays lie."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import accumulate

from prodsys.compiler.nests import Loop
from prodsys.compiler.searches.search import Graph, Outline, Question, Search, steps_in
from prodsys.compiler.searches.shortcuts import shortened
from prodsys.compiler.writer import SUM, Text, Writer
from prodsys.ir.model import Bind
from prodsys.ir.searches import Step
from prodsys.ir.terms import Apply, Term


class SearchWriter(ABC):
    """The `searches` of a writer, which hands it each `Question`. `optimised` gives a quicker equal of a term."""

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
    def array(self, name: str, length: int, initial: int = 0) -> str:
        """Room to work in. An entry that the search never writes holds `initial`."""

    @abstractmethod
    def stored_float(self, source: str) -> str: ...

    @abstractmethod
    def loaded_float(self, source: str) -> str: ...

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
        """Fills in the array `least`, which holds -1 everywhere."""
        writer, graph = self.writer, None if search.term.is_float else search.graph
        if graph and asked is not None:
            graph = shortened(graph, asked)
        if graph:
            costs = {arc.cost for leaving in graph.arcs for arc in leaving}
        else:
            costs = {bound for step in steps_in(search.steps) for bound in (step.cost.low, step.cost.high)}
        is_uniform = len(costs) <= 1 and not search.term.is_float
        frontier = self.array("frontier", search.size + 1)
        arrays = f"{least}, {frontier}" if is_uniform else f"{least}, {frontier}, {self.array('places', search.size)}"
        reach = "enqueue" if is_uniform else "relax"
        writer.line(f"{frontier}[0] = 0")
        self.write_steps(search.sources, lambda step: writer.line(f"{reach}({arrays}, {self.value(step.target)}, 0)"))
        if graph is None:
            self._write_loop(search, least, frontier, arrays, is_uniform)
        elif is_uniform:
            writer.line(f"breadth_first({arrays}, {self._listed(graph)}, {min(costs, default=0)})")
        else:
            writer.line(f"dijkstra({arrays}, {self._listed(graph)})")

    def _listed(self, graph: Graph) -> str:
        first = self.table("first_arc", accumulate((3 * len(leaving) for leaving in graph.arcs), initial=0))
        numbers = [int(each) for leaving in graph.arcs for arc in leaving for each in (arc.target, arc.guard, arc.cost)]
        return f"{first}, {self.table('arcs', numbers or [0])}, {self.write_guards(graph)}"

    def write_guards(self, graph: Graph) -> str:
        """An array that says whether each guard holds."""
        writer, is_open = self.writer, self.array("is_open", len(graph.conditions), 1)
        for guard, condition in graph.families:
            with writer.block(f"for {writer.declare(guard)} in range({guard.low}, {guard.high + 1})"):
                writer.line(f"{is_open}[{writer.names[guard]}] = {self.value(condition)}")
        return is_open

    def _write_loop(self, search: Search, least: str, frontier: str, arrays: str, is_uniform: bool) -> None:
        """A search that works out the steps from each node as it comes to it."""
        writer, is_float = self.writer, search.term.is_float
        taken = writer.store("taken", "0") if is_uniform else ""
        with writer.block(f"while {taken} < {frontier}[0]" if is_uniform else f"while {frontier}[0]"):
            node = writer.declare(search.node)
            if is_uniform:
                writer.line(f"{taken} += 1")
            writer.line(f"{node} = {frontier}[{taken}]" if is_uniform else f"{node} = nearest({arrays})")
            so_far = writer.store("so_far", self.loaded_float(f"{least}[{node}]") if is_float else f"{least}[{node}]")

            def take(step: Step) -> None:
                target, total = self.value(step.target), f"{so_far} + {self.value(step.cost, SUM + 1)}"
                total = self.stored_float(total) if is_float else total
                writer.line(f"{'enqueue' if is_uniform else 'relax'}({arrays}, {target}, {total})")

            self.write_steps(search.steps, take)

    def write_steps(self, items: Outline, take: Callable[[Step], None]) -> None:
        writer = self.writer
        for item in items:
            if isinstance(item, Step):
                take(item)
            elif isinstance(head := item.head, Bind):
                writer.bind(head.local, self.optimised(head.value))
                self.write_steps(item.inside, take)
            elif isinstance(head, Loop):
                with writer.block(writer.counting(head.local, self.optimised(head.first), self.optimised(head.last))):
                    self.write_steps(item.inside, take)
            else:
                with writer.block(f"if {writer.test(self.optimised(head.condition))}"):
                    self.write_steps(item.inside, take)

    def value(self, term: Term, level: int = 0) -> str:
        return self.writer.value(self.optimised(term), level)
