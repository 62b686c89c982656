"""The generator's templates for a working memory. Terms, loops and effects are written as they are for a search.

Each rule gets a function that examines one instance, and each trigger a function that joins. Equal functions are
written once. A rule without parameters reads its numbers from the memory, so that thousands share a few functions.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from prodsys.chaining.joins import Follow, Step
from prodsys.chaining.memory import ACTIVE, EXAMINED, IDLE, NEWEST, RANK, UNMATCHED, WRITES, MemoryLayout
from prodsys.checkpoints import checkpoint
from prodsys.compiler.clashes import clash_checks
from prodsys.compiler.code import Code
from prodsys.compiler.generator import Generator
from prodsys.compiler.nests import Loop
from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.writer import PRODUCT, Searches, Text
from prodsys.ir import build
from prodsys.ir.effects import assignments
from prodsys.ir.model import Assign, Bind, Model, Rule
from prodsys.ir.searches import has_search
from prodsys.ir.terms import Const, Local, Lookup, Read, Term, Variable
from prodsys.language.lowering.looks import Look

if TYPE_CHECKING:
    from prodsys.compiler.searches import search

_SHORT = 32  # entries of a table that a rule without parameters keeps among its numbers


def may_write_twice(rule: Rule) -> bool:
    return any(loops for _, loops in assignments(rule.effects)) or bool(clash_checks(rule.effects, frozenset()))


class MatchWriter(Generator):
    """Every function takes `argument` and `old`. The methods that write one give its number."""

    def prepare(self, model: Model, layout: MemoryLayout) -> None:
        self.memory = layout
        self._variables = {variable: number for number, variable in enumerate(model.variables)}
        self._has_float_ranks = any(rule.rank.is_float for rule in model.rules)
        self.functions: dict[tuple[str, ...], int] = {}  # the lines of each, without its name
        self._numbers: list[int] | None = None  # of a rule without parameters, while it is being written

    @abstractmethod
    def definition(self, name: str) -> list[str]: ...

    @abstractmethod
    def search_writer(self) -> Searches:
        """The answer of a search holds for one call of a function, since the memory changes in place."""

    @abstractmethod
    def start_finding(self) -> None: ...

    @abstractmethod
    def find_move(self, move: str) -> None: ...

    @abstractmethod
    def heed_limits(self) -> None: ...

    @abstractmethod
    def ordered(self, rank: str) -> str:
        """A float, as a register can hold it and keep its order."""

    @abstractmethod
    def code(self) -> Code: ...

    def register(self, register: int) -> str:
        return f"state[{self.memory.registers + register}]"

    def definitions(self) -> list[str]:
        """The functions, after those that their deepest terms and their searches have become."""
        self.indent, self.loops = 1, 0
        parts = ["\n".join(lines) for lines in iter(self._next_function, None)]
        named = ["\n".join(lines).replace("def _(", f"def f{n}_(", 1) for lines, n in self.functions.items()]
        return [*parts, *named]

    def _begin(self) -> None:
        self.forget_locals()
        self.global_names.add("answers_")
        self.taken |= {"argument", "old", "checkpoint", "load_shared"}
        self.lines, self.names, self.indent, self.loops = [], {}, 1, 0

    def _end(self) -> int:
        self._numbers = None
        return self.functions.setdefault(tuple(self.definition("_")), len(self.functions))

    def ending(self, term: Term) -> int:
        self._begin()
        self.line(f"return {self.value(term)}")
        return self._end()

    def examiner(self, rule: Rule, looks: Term | None) -> tuple[int, int]:
        """The function, and what must be added to a move to give its argument. `looks` find the newest cell."""
        self._begin()
        numbers: list[int] | None = None if rule.parameters else []
        self._numbers = numbers
        self._take_arguments(rule)
        for step in rule.steps:
            if isinstance(step, Bind):
                self.bind(step.local, step.value)
            else:
                with self.block(f"if {self.test_fails(step.term)}"):
                    self.line(f"return {UNMATCHED}")
        if looks is not None:
            self.line(f"{self.register(NEWEST)} = 0")
            self.store("looked", self.value(looks))
        self._list_writes(rule)
        if rule.cost.may_fail:
            self.store("cost", self.value(rule.cost))
        rank = self.value(build.apply("float", rule.rank) if self._has_float_ranks else rule.rank)
        self.line(f"{self.register(RANK)} = {self.ordered(rank) if self._has_float_ranks else rank}")
        self.line(f"return {ACTIVE}")
        return self._end(), (0 if numbers is None else self.memory.keep(numbers)) - rule.first_move

    def _take_arguments(self, rule: Rule) -> None:
        for parameter in reversed(rule.parameters[1:]):
            self.line(f"{self.declare(parameter.local)} = argument % {parameter.codes}")
            self.line(f"argument = argument // {parameter.codes}")
        if rule.parameters:
            self.names[rule.parameters[0].local] = "argument"

    def _list_writes(self, rule: Rule) -> None:
        end = self.store("end", str(self.memory.writes))
        ticket = self.store("ticket", f"{self.register(EXAMINED)} + 1") if may_write_twice(rule) else None
        if ticket:
            self.line(f"{self.register(EXAMINED)} = {ticket}")

        def list_if_it_changes(assign: Assign, cell: str, code: str) -> None:
            with self.block(f"if state[{cell}] != {code}"):
                self.line(f"state[{end}] = {self.value(build.const(self._variables[assign.variable]))}")
                self.line(f"state[{end} + 1] = {cell}")
                self.line(f"state[{end} + 2] = {code}")
                self.line(f"{end} += 3")

        def write(assign: Assign) -> None:
            cell = self.atom(_cell(assign.variable, assign.position), "cell")
            code = self.atom(assign.code, "code")
            if not ticket:
                list_if_it_changes(assign, cell, code)
                return
            mark = self.store("mark", f"{self.memory.marks} + 2 * {cell}")
            with self.block(f"if state[{mark}] != {ticket}"):
                self.line(f"state[{mark}] = {ticket}")
                self.line(f"state[{mark} + 1] = {code}")
                list_if_it_changes(assign, cell, code)
            self.mistake_if(f"state[{mark} + 1] != {code}")

        self._effects(rule.effects, write)
        with self.block(f"if {end} == {self.memory.writes}"):
            self.line(f"return {IDLE}")
        self.line(f"{self.register(WRITES)} = {end}")

    def finder(self, joins: Sequence[Sequence[Step]], move: Term, cell: Local, old: Local) -> int:
        """A function that lists the moves which the joins find, after a change of `cell` from the code `old`."""
        self._begin()
        self.start_finding()
        for steps in joins:
            self.names = {cell: "argument", old: "old"}
            loops = [step for step in steps if isinstance(step, Loop | Follow)]
            for step in steps:
                if len(loops) > 1 and step is loops[-1]:
                    self.heed_limits()
                if isinstance(step, Follow):
                    self._follow(step)
                else:
                    self._step(step)
            self.find_move(self.value(move))
            self.indent, self.loops = 1, 0
        self.line(f"return {self.result}")
        return self._end()

    def _follow(self, step: Follow) -> None:
        heads = self.memory.index(step.through)
        link = self.store("link", f"state[{self.value(build.apply('+', step.key, build.const(heads)))}]")
        self.open(f"while {link} != 0")
        self.line(f"{self.declare(step.local)} = {link} - 1")
        self.line(f"{link} = state[{link} + {heads + step.through.lists - 1}]")

    def text(self, term: Term) -> Text:
        if self._numbers is not None and isinstance(term, Const) and not term.is_float:
            self._numbers.append(int(term.value))
            return Text(f"state[argument + {len(self._numbers) - 1}]")
        if not self.nesting and has_search([term]):
            self.searches = self.searches or self.search_writer()
            term = self._questions.term(term)
        return self._look(term) if isinstance(term, Look) else super().text(term)

    @cached_property
    def _questions(self) -> "search.Searches":
        """What rewrites `reachable` and `distances`."""
        from prodsys.compiler.searches import search

        return search.Searches()

    def lookup(self, term: Lookup) -> Text:
        if self._numbers is None or term.is_float or len(term.table.entries) > _SHORT:
            return super().lookup(term)  # type: ignore[safe-super]
        first = len(self._numbers)
        self._numbers += map(int, term.table.entries)
        return Text(f"state[argument + {first} + {self.value(term.index, PRODUCT)}]")

    def read(self, term: Read) -> Text:
        return Text(f"state[{self.value(_cell(term.variable, term.index))}]")

    def _look(self, term: Look) -> Text:
        if isinstance(term.cell, Read):
            newest, cell = self.register(NEWEST), self.value(_cell(term.cell.variable, term.cell.index))
            self.line(f"{newest} = max({newest}, state[{cell} + {self.memory.ages}])")
        return Text("0")


def _cell(variable: Variable, position: Term) -> Term:
    if isinstance(position, Const):
        return build.const(variable.first + position.value)
    return build.apply("+", position, build.const(variable.first))


class PythonMatchWriter(MatchWriter, PythonTier):
    """Its code gives the list of the functions. One that joins gives a list of moves."""

    def definition(self, name: str) -> list[str]:
        forgetting = ["    answers_.clear()"] if self.searches else []
        return [f"def {name}(state, argument, old):", *forgetting, *self.lines]

    def search_writer(self) -> Searches:
        from prodsys.compiler.searches.python_tier import PythonSearches

        writer, answers = PythonSearches(self), dict[object, object]()

        def once_per_call(search: Callable[..., object]) -> Callable[..., object]:
            def remembering(state: list[int], *arguments: object) -> object:
                if (search, arguments) not in answers:
                    answers[search, arguments] = search(state, *arguments)
                return answers[search, arguments]

            return remembering

        self.namespace |= {"once_per_state": once_per_call, "answers_": answers}
        return writer

    def start_finding(self) -> None:
        self.line("found = []")

    def find_move(self, move: str) -> None:
        self.line(f"found.append({move})")

    def heed_limits(self) -> None:
        self.line("checkpoint()")

    def ordered(self, rank: str) -> str:
        return rank

    def code(self) -> Code:
        self.namespace["checkpoint"] = checkpoint
        names = ", ".join(f"f{number}_" for number in self.functions.values())
        return self._code(["\n\n\n".join([*self.definitions(), f"def {self.name}():\n    return [{names}]"])])
