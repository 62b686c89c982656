"""The generator's templates for CPython, where a state is a tuple of codes."""

import math
from array import array
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TypeVar

from prodsys.compiler.code import Code
from prodsys.compiler.generator import Generator
from prodsys.compiler.nests import Nest
from prodsys.compiler.writer import ATOM, CHOICE, OR, POWER, Text
from prodsys.errors import Mistake
from prodsys.ir import build
from prodsys.ir.model import Assign, Cells
from prodsys.ir.terms import Apply, Find, Local, Lookup, LookupTable, Number, Read, Term, Variable, Where

Item = TypeVar("Item")


def by_rank(found: list[Item], ranks: list[Number]) -> list[Item]:
    return [found[index] for index in sorted(range(len(found)), key=ranks.__getitem__)] if len(found) > 1 else found


def power(state: Cells, base: float, exponent: float) -> float:
    try:
        result = math.pow(base, exponent)
    except (OverflowError, ValueError):
        raise Mistake(state) from None
    if not math.isfinite(result):
        raise Mistake(state)
    return result


_CALLED = {"Mistake": Mistake, "by_rank": by_rank, "power": power, "sqrt": math.sqrt, "inf": math.inf}


class PythonTier(Generator):
    mistake = "Mistake(state)"
    result = "found"

    def __init__(self, name: str, grouped: bool = False) -> None:
        super().__init__(name)
        self.grouped = grouped  # whether the children of one rule instance make one connector
        self.namespace: dict[str, object] = dict(_CALLED)

    def term_code(self, term: Term, result: str, parameters: Sequence[Local] = ()) -> Code:
        return self._code(self.function(term, list(parameters), result))

    def rules_code(self, nests: Sequence[Nest]) -> Code:
        self.rules(nests)
        self.lines[:0] = ["    found = []", "    ranks = []"] if self.ranked else ["    found = []"]
        self.line("return by_rank(found, ranks)" if self.ranked else "return found")
        return self._code(self.define(self.name, [], "list"))

    def _code(self, main: list[str]) -> Code:
        return Code(self.name, self.source(main), self.namespace, array("q"))

    def define(self, name: str, parameters: list[Local], result: str) -> list[str]:
        return [f"def {self.call(name, [self.names[each] for each in parameters])}:", *self.lines]

    def call(self, name: str, arguments: list[str]) -> str:
        return f"{name}({', '.join(['state', *arguments])})"

    def as_number(self, truth: Text) -> Text:
        return Text(f"1 if {truth.within(OR)} else 0", CHOICE)

    def power(self, term: Apply) -> Text:
        base, exponent = (self.value(each, ATOM) for each in term.operands)
        return Text(f"power(state, {base}, {exponent})") if term.is_float else Text(f"{base} ** {exponent}", POWER)

    def lookup(self, term: Lookup) -> Text:
        return Text(f"{self._table(term.table, inverse=False)}[{self.value(term.index)}]")

    def find(self, term: Find) -> Text:
        return Text(f"{self._table(term.table, inverse=True)}.get({self.value(term.key)}, -1)")

    def _table(self, table: LookupTable, inverse: bool) -> str:
        if (table, inverse) not in self.tables:
            name = self.tables[table, inverse] = self.global_name(table.name)
            self.namespace[name] = {key: index for index, key in enumerate(table.entries)} if inverse else table.entries
        return self.tables[table, inverse]

    def _cell(self, variable: Variable, index: Term) -> str:
        return self.value(build.apply("+", index, build.const(variable.first)))

    def read(self, term: Read) -> Text:
        return Text(f"state[{self._cell(term.variable, term.index)}]")

    def where(self, term: Where) -> Text:
        first, size = term.variable.first, term.variable.size
        code = self.atom(term.code, "code")
        cells = self.store(term.variable.name, f"state[{first}:{first + size}]")
        return Text(f"{cells}.index({code}) if {code} in {cells} else -1", CHOICE)

    def copy_state(self) -> None:
        self.line("child = list(state)")

    def write(self, assign: Assign) -> None:
        self.line(f"{self.read_child(assign)} = {self.value(assign.code)}")

    def read_child(self, assign: Assign) -> str:
        return f"child[{self._cell(assign.variable, assign.position)}]"

    def emit(self, nest: Nest) -> None:
        self.line("child = tuple(child)")
        with self.block("if child != state"):
            self._found(nest, '"then", [child]' if self.grouped else "child")

    def start_branches(self) -> None:
        self.line("children = []")

    def add_branch(self) -> None:
        self.line("children.append(tuple(child))")

    def emit_branches(self, nest: Nest) -> None:
        if nest.kind == "symmetry":
            self.line("found += children")
            return
        with self.block("if not children or children.count(state) < len(children)"):
            if self.grouped:
                self._found(nest, '"split", children' if nest.kind == "split" else '"outcome", children')
            else:
                self._found(nest, "child", loop="for child in children")

    def _found(self, nest: Nest, middle: str, loop: str | None = None) -> None:
        move, cost, rank = self.value(nest.move), self.value(nest.cost), self.value(nest.rank)
        with self.block(loop) if loop else nullcontext():
            self.line(f"found.append(({move}, {middle}, {cost}))")
            if self.ranked:
                self.line(f"ranks.append({rank})")
