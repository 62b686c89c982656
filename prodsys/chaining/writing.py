"""The generator's templates for a working memory. Terms, loops and effects are written as they are for a search.

Each rule gets a function that examines one instance, and each trigger a function that joins. Equal functions are
written once. A rule without parameters reads its numbers from the memory, so that thousands share a few functions.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from prodsys.chaining.joins import Follow, Step
from prodsys.chaining.memory import (
    ACTIVE,
    AT_DEADEND,
    AT_GOAL,
    EXAMINED,
    IDLE,
    NEWEST,
    RANK,
    UNMATCHED,
    WRITES,
    MemoryLayout,
)
from prodsys.chaining.propositions import Propositional
from prodsys.checkpoints import checkpoint
from prodsys.compiler.clashes import clash_checks
from prodsys.compiler.code import Code
from prodsys.compiler.generator import Generator
from prodsys.compiler.nests import Loop
from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.writer import PRODUCT, Searches, Text, identifier
from prodsys.ir import build
from prodsys.ir.effects import assignments
from prodsys.ir.model import Assign, Bind, Model, Rule
from prodsys.ir.searches import has_search
from prodsys.ir.terms import Const, Local, Lookup, Read, Term, Variable, Where, range_size
from prodsys.language.lowering.looks import Look

if TYPE_CHECKING:
    from prodsys.compiler.searches import search

_SHORT = 32  # entries of a table that a rule without parameters keeps among its numbers
_LONG = 1_000_000  # rounds of a loop, which must then look at the limits in each
_MOST_PURPOSES, _MOST_PLACES = 5, 40
_LEGEND = f"""\
# The matcher's functions. `state` is the working memory, whose cells have these addresses:
{{places}}
# The registers begin at {{registers}}. Other addresses hold indexes of the facts, as linked lists, and rules' numbers.
# An examiner is given an instance. It returns {UNMATCHED} if a condition is false, and {IDLE} if nothing would change.
# Otherwise it returns {ACTIVE}, and lists from {{writes}} on a variable, a cell and a code for each change.
# A join is given the cell that has changed and its `old` code, and finds the moves that may now apply."""


def may_write_twice(rule: Rule) -> bool:
    return any(loops for _, loops in assignments(rule.effects)) or bool(clash_checks(rule.effects, frozenset()))


class MatchWriter(Generator):
    """Every function takes `argument` and `old`. The methods that write one give its number."""

    def prepare(self, model: Model, layout: MemoryLayout, growing: Collection[Variable] = ()) -> None:
        """The cells of the `growing` variables change at most once, from 0."""
        self.memory, self._growing = layout, growing
        self._variables = {variable: number for number, variable in enumerate(model.variables)}
        self.has_float_ranks = any(rule.rank.is_float for rule in (*model.rules, *model.automatic) if rule.size)
        self.functions: dict[tuple[str, ...], int] = {}  # the lines of each, without its name
        self._purposes: dict[int, dict[str, None]] = defaultdict(dict)
        self._numbers: list[int] | None = None  # of a rule without parameters, while it is being written
        self._propositional: int | None = None  # the function for all such rules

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
    def code(self) -> Code: ...

    def loaded(self, address: str) -> str:
        """What a column holds."""
        return f"state[{address}]"

    def register(self, register: int) -> str:
        return f"state[{self.memory.registers + register}]"

    def definitions(self) -> list[str]:
        """The functions, after those that their deepest terms and their searches have become."""
        self.indent, self.loops = 1, 0
        parts = ["\n".join(lines) for lines in iter(self._next_function, None)]
        for lines, number in self.functions.items():
            purposes = list(self._purposes.get(number, ()))
            if len(purposes) > _MOST_PURPOSES:
                purposes[_MOST_PURPOSES - 1 :] = [f"And {len(purposes) - _MOST_PURPOSES + 1:,} more."]
            head = lines[0].replace("def _(", f"def _f{number}(", 1)
            parts.append("\n".join([*(f"# {each}" for each in purposes), head, *lines[1:]]))
        return [self._legend(), *parts]

    def note_purpose(self, function: int, sentence: str, *names: str) -> None:
        """For a comment. The names go in place of `{}`."""
        self._purposes[function][sentence.format(*map(identifier, names))] = None

    def _legend(self) -> str:
        memory, places = self.memory, []
        for each in list(self._variables)[:_MOST_PLACES]:
            first = memory.cells + each.first
            places.append(f"#   {identifier(each.name)}: {first}" + (f" to {first + each.size - 1}" * (each.size > 1)))
        return _LEGEND.format(places="\n".join(places), registers=memory.registers, writes=memory.writes)

    def forget_locals(self) -> None:
        super().forget_locals()
        self.taken |= {"argument", "old", "checkpoint", "load_shared", "fetch", "next"}

    def _begin(self) -> None:
        self.forget_locals()
        self.lines, self.names, self.indent, self.loops = [], {}, 1, 0

    def _end(self) -> int:
        self._numbers = None
        return self.functions.setdefault(tuple(self.definition("_")), len(self.functions))

    def ending(self, term: Term) -> int:
        self._begin()
        self.line(f"return {self.value(term)}")
        self.note_purpose(function := self._end(), f"Gives {AT_GOAL} at a goal, and {AT_DEADEND} at a dead end.")
        return function

    def examiner(self, rule: Rule, looks: Term | None, is_unranked: bool) -> tuple[int, int]:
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
        ranked = build.FALSE if is_unranked else rule.rank
        rank = self.rank(build.apply("float", ranked) if self.has_float_ranks else ranked)
        self.line(f"{self.register(RANK)} = {rank}")
        self.line(f"return {ACTIVE}")
        self.note_purpose(function := self._end(), "Examines {}.", rule.name)
        return function, (0 if numbers is None else self.memory.keep(numbers)) - rule.first_move

    def propositional_examiner(self, rule: Rule, parts: Propositional, notes_ages: bool) -> tuple[int, int]:
        """Likewise. The numbers say how many conditions and effects there are, and then give each, and the rank."""
        backgrounds = self.memory.backgrounds
        numbers = [len(parts.conditions), len(parts.effects), parts.rank]
        for variable, cell, code, holds in parts.conditions:
            numbers += cell, code ^ backgrounds[variable], holds
        for variable, cell, code, _ in parts.effects:
            numbers += cell, code ^ backgrounds[variable], code, self._variables[variable]
        if self._propositional is None:
            self._propositional = self._examine_propositions(notes_ages)
        return self._propositional, self.memory.keep(numbers) - rule.first_move

    def _examine_propositions(self, notes_ages: bool) -> int:
        self._begin()
        held, newest = self.loaded(f"state[place] + {self.memory.cells}"), self.register(NEWEST)
        self.line(f"{newest} = 0")
        self.line("place = argument + 3")
        with self.block("for _ in range(state[argument])"):
            with self.block(f"if ({held} == state[place + 1]) != (state[place + 2] == 1)"):
                self.line(f"return {UNMATCHED}")
            if notes_ages:
                self.line(f"{newest} = max({newest}, {self.loaded(f'state[place] + {self.memory.ages}')})")
            self.line("place += 3")
        self.line(f"end = {self.memory.writes}")
        with self.block("for _ in range(state[argument + 1])"):
            with self.block(f"if {held} != state[place + 1]"):
                self._list_write("end", "state[place + 3]", "state[place]", "state[place + 2]")
            self.line("place += 4")
        self._end_writes("end")
        self.line(f"{self.register(RANK)} = state[argument + 2]")
        self.line(f"return {ACTIVE}")
        self.note_purpose(function := self._end(), "Examines any propositional rule, from its numbers at `argument`.")
        return function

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

        def write(assign: Assign) -> None:
            cell = self.atom(_cell(assign.variable, assign.position), "cell")
            code = self.atom(assign.code, "code")
            held = self._code_at(assign.variable, f"{cell} + {self.memory.cells}" if self.memory.cells else cell)
            mark = self._find_mark(cell, ticket) if ticket else None
            with self.block(f"if state[{mark}] != {ticket}") if mark else nullcontext():
                if mark:
                    self.line(f"state[{mark}], state[{mark} + 1], state[{mark} + 2] = {ticket}, {cell}, {code}")
                with self.block(f"if {held} != {code}"):
                    self._list_write(end, self.value(build.const(self._variables[assign.variable])), cell, code)
            if mark:
                self.mistake_if(f"state[{mark} + 2] != {code}")

        self._effects(rule.effects, write)
        self._end_writes(end)

    def _find_mark(self, cell: str, ticket: str) -> str:
        """The slot in which this examination has noted a write to the cell, or else a free one."""
        first, size = self.memory.marks
        mark = self.store("mark", f"{first} + {cell} % {size} * 3")
        with self.block(f"while state[{mark}] == {ticket} and state[{mark} + 1] != {cell}"):
            self.line(f"{mark} = {first} + ({mark} - {first - 3}) % {3 * size}")
        return mark

    def _list_write(self, end: str, variable: str, cell: str, code: str) -> None:
        self.line(f"state[{end}], state[{end} + 1], state[{end} + 2] = {variable}, {cell}, {code}")
        self.line(f"{end} += 3")

    def _end_writes(self, end: str) -> None:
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
                if isinstance(step, Loop) and range_size(step.local) > _LONG:
                    self.heed_limits()
            self.find_move(self.value(move))
            self.indent, self.loops = 1, 0
        self.line(f"return {self.result}")
        return self._end()

    def _follow(self, step: Follow) -> None:
        may_lose = step.through.absent != 0 or step.through.variable not in self._growing
        heads, following, _ = self.memory.index(step.through, may_lose)
        link = self.store("link", self.loaded(self.value(build.apply("+", step.key, build.const(heads)))))
        self.open(f"while {link} != 0")
        self.line(f"{self.declare(step.local)} = {link} - 1")
        self.line(f"{link} = {self.loaded(f'{link} + {following - 1}')}")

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
        return Text(self._code_at(term.variable, self.value(_cell(term.variable, term.index, self.memory.cells))))

    def _code_at(self, variable: Variable, address: str) -> str:
        background = self.memory.backgrounds[variable]
        return f"({self.loaded(address)} ^ {background})" if background else self.loaded(address)

    def _look(self, term: Look) -> Text:
        if isinstance(term.cell, Read):
            newest, age = self.register(NEWEST), _cell(term.cell.variable, term.cell.index, self.memory.ages)
            self.line(f"{newest} = max({newest}, {self.loaded(self.value(age))})")
        return Text("0")


def _cell(variable: Variable, position: Term, column: int = 0) -> Term:
    """Its number, or its address in a column."""
    return build.apply("+", position, build.const(column + variable.first))


class PythonMatchWriter(MatchWriter, PythonTier):
    """Its code gives the list of the functions. One that joins gives a list of moves."""

    def definition(self, name: str) -> list[str]:
        forgetting = ["    _answers.clear()"] if self.searches else []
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

        self.namespace |= {"once_per_state": once_per_call, "_answers": answers}
        return writer

    def where(self, term: Where) -> Text:
        if self.memory.sparse_start is None:
            return super().where(term)
        code, index = self.atom(term.code, "code"), self.fresh("index")
        held = self._code_at(term.variable, f"{index} + {self.memory.cells + term.variable.first}")
        return Text(f"next(({index} for {index} in range({term.variable.size}) if {held} == {code}), -1)")

    def start_finding(self) -> None:
        self.line("found = []")

    def find_move(self, move: str) -> None:
        self.line(f"found.append({move})")

    def heed_limits(self) -> None:
        self.line("checkpoint()")

    def code(self) -> Code:
        self.namespace["checkpoint"] = checkpoint
        names = ", ".join(f"_f{number}" for number in self.functions.values())
        return self._code(["\n\n\n".join([*self.definitions(), f"def {self.name}():\n    return [{names}]"])])
