"""The generator's templates for machine code, where a state is a few packed words and tables lie in `data`.

A child is built where it will stay, in the next free record of `out`, or in a local if it is a single word.
"""

from array import array
from collections.abc import Sequence

from prodsys.compiler.code import Code
from prodsys.compiler.generator import Generator
from prodsys.compiler.layout import WORD, Layout, signed
from prodsys.compiler.nests import Nest
from prodsys.compiler.runtime import NAMESPACE
from prodsys.compiler.writer import ATOM, BIT_AND, POWER, SIGN, Text
from prodsys.ir import build
from prodsys.ir.model import Assign
from prodsys.ir.terms import Apply, Find, Local, Lookup, LookupTable, Read, Term, Variable, Where
from prodsys.search.reduction import CHILDLESS, OUTCOME, SPLIT


def _scaled(index: Term, factor: int, offset: int) -> Term:
    return build.apply("+", build.apply("*", index, build.const(factor)), build.const(offset))


class NativeTier(Generator):
    mistake = "Mistake"
    result = "records"

    def __init__(self, name: str, layout: Layout) -> None:
        super().__init__(name)
        self.layout = layout
        self.stride = 2 + layout.words
        self.data = array("q")
        self.offsets: dict[str, int] = {}
        self.prologue: list[str] = []  # what the main function does before all else
        self.is_pure = True
        self.used: dict[str, int] = {}  # the offsets of the tables that the current function reads

    def term_code(self, term: Term, result: str) -> Code:
        return self._code(self.function(build.apply("float", term) if result == "float" else term, [], result))

    def rules_code(self, nests: Sequence[Nest]) -> Code:
        self.rules(nests)
        capacity = sum(nest.capacity for nest in nests)
        self.lines.insert(0, "    records = 0")
        if self.ranked:
            self.lines.insert(1, f"    ranks = out.at({capacity * self.stride})")
            with self.block("if records > 1"):
                self.line(f"sort_records(out, records, {self.stride}, ranks)")
        self.line("return records")
        return self._code(self._define(self.name, ["out: Ints"], "int"), capacity)

    def _code(self, main: list[str], capacity: int = 0) -> Code:
        source = self.source([main[0], *(f"    {line}" for line in self.prologue), *main[1:]])
        return Code(self.name, source, NAMESPACE, self.data or array("q", [0]), capacity, self.is_pure)

    def define(self, name: str, parameters: list[Local], result: str, pointers: Sequence[str] = ()) -> list[str]:
        typed = [f"{self.names[each]}: {'float' if each.is_float else 'int'}" for each in parameters]
        return self._define(name, [*(f"{each}: Ints" for each in pointers), *typed], result)

    def _define(self, name: str, parameters: list[str], result: str) -> list[str]:
        head = [f"def {name}({', '.join(['data: Ints', 'state: Ints', *parameters])}) -> {result}:"]
        head += [f"    {table} = data.at({offset})" for table, offset in self.used.items()]
        self.used = {}
        return [*head, *(["    word = state[0]"] if self.layout.words == 1 else []), *self.lines]

    def call(self, name: str, arguments: list[str]) -> str:
        return f"{name}({', '.join(['data', 'state', *arguments])})"

    def as_number(self, truth: Text) -> Text:
        return Text(f"int({truth.source})")

    def apply(self, term: Apply) -> Text:
        if term.operator == "word":
            return Text(self._state_word(self.value(term.operands[0])))
        return super().apply(term)

    def power(self, term: Apply) -> Text:
        text = Text(" ** ".join(self.value(each, ATOM) for each in term.operands), POWER)
        if term.is_float:
            text = Text(self.store("value", text.source))
            self.mistake_if(f"not abs({text.source}) < inf")
        return text

    def lookup(self, term: Lookup) -> Text:
        entry = f"{self.table(term.table)}[{self.value(term.index)}]"
        return Text(f"bits_float({entry})" if term.is_float else entry)

    def find(self, term: Find) -> Text:
        return Text(f"position({self.table(term.table)}, {len(term.table.entries)}, {self.value(term.key)})")

    def reserve(self, length: int) -> int:
        """The offset of some room in `data` that the function may write to."""
        self.is_pure = False
        self.data += array("q", [0]) * length
        return len(self.data) - length

    def table(self, table: LookupTable) -> str:
        if (table, False) not in self.tables:
            name = self.tables[table, False] = self.global_name(table.name)
            self.offsets[name] = len(self.data)
            self.data.frombytes(array("d" if isinstance(table.low, float) else "q", table.entries).tobytes())
        name = self.tables[table, False]
        self.used[name] = self.offsets[name]
        return name

    def _locate(self, variable: Variable, index: Term) -> tuple[str, str, int]:
        """The number of a cell's word, its shift, and the mask of its width."""
        fields, low = self.layout.fields, int(index.low)
        first, last = fields[variable.first + low], fields[variable.first + int(index.high)]
        mask = first.mask
        if first.word == last.word:
            shift = _scaled(index, first.width, first.shift - low * first.width)
            return str(first.word), self.value(shift, SIGN), mask
        if WORD % first.width:
            places = (word * WORD + shift for word, shift, _ in self.layout.of(variable))
            place = build.lookup(build.table(f"{variable.name}_bit", places), index)
        else:
            place = _scaled(index, first.width, fields[variable.first].word * WORD)
        bit = self.atom(place, "bit")
        return f"{bit} >> 6", f"({bit} & 63)", mask

    def _state_word(self, number: str) -> str:
        return "word" if self.layout.words == 1 else f"state[{number}]"

    def _child_word(self, number: str) -> str:
        return "child" if self.layout.words == 1 else f"child[{number}]"

    def read(self, term: Read) -> Text:
        number, shift, mask = self._locate(term.variable, term.index)
        return Text(f"{self._state_word(number)}{'' if shift == '0' else f' >> {shift}'} & {mask}", BIT_AND)

    def where(self, term: Where) -> Text:
        code, index = self.atom(term.code, "code"), build.local("index", 0, term.variable.size - 1)
        first = self.store("first", "-1")
        with (
            self.block(self.counting(index, build.FALSE, build.const(term.variable.size - 1))),
            self.block(f"if {self.value(build.read(term.variable, index), SIGN)} == {code}"),
        ):
            self.line(f"{first} = {self.names[index]}")
            self.line("break")
        return Text(first)

    def copy_state(self) -> None:
        self.line(f"record = out.at(records * {self.stride})")
        if self.layout.words == 1:
            self.line("child = word")
        else:
            self.line("child = record.at(2)")
            with self.block(f"for _ in range({self.layout.words})"):
                self.line("child[_] = state[_]")
            self.line("difference = 0")

    def write(self, assign: Assign) -> None:
        number, shift, mask = self._locate(assign.variable, assign.position)
        word = self._child_word(number)
        code = self.value(assign.code, SIGN) if self.layout.words == 1 else self.atom(assign.code, "code")
        if not (shift.isdigit() or shift.isidentifier()):
            shift = self.store("shift", shift)
        keep = signed(~(mask << int(shift))) if shift.isdigit() else f"~({mask} << {shift})"
        self.line(f"{word} = {word} & {keep}" + ("" if code == "0" else f" | {code} << {shift}"))
        if self.layout.words > 1:
            self.line(f"difference |= (state[{number}] >> {shift} & {mask}) ^ {code}")

    def read_child(self, assign: Assign) -> str:
        number, shift, mask = self._locate(assign.variable, assign.position)
        return f"({self._child_word(number)} >> {shift} & {mask})"

    def _finish_child(self) -> str:
        """Whether the child differs from the state."""
        if self.layout.words == 1:
            self.line("record[2] = child")
            return "child != word"
        return "difference != 0"

    def emit(self, nest: Nest) -> None:
        """A branch, and not a sum: the place of the next record must not wait for this child to be worked out."""
        with self.block(f"if {self._finish_child()}"):
            self._label("records", *self._labels(nest))
            self.line("records += 1")

    def start_branches(self) -> None:
        self.line("before = records")
        self.line("changed = 0")

    def add_branch(self) -> None:
        self.line(f"changed |= int({self._finish_child()})")
        self.line("records += 1")

    def emit_branches(self, nest: Nest) -> None:
        with self.block("if True" if nest.kind == "symmetry" else "if changed or records == before"):
            move, cost, rank = self._labels(nest)
            index = self.fresh("branch")
            if self.name == "connectors":
                move = self._flagged(move, nest.kind)
                cost = f"({cost} if {index} == before else 0.0)" if nest.kind == "split" else cost
            with self.block(f"for {index} in range(before, records)"):
                self.line(f"record = out.at({index} * {self.stride})")
                self._label(index, move, cost, rank)
        with self.block("else"):
            self.line("records = before")

    def _flagged(self, move: str, kind: str) -> str:
        """The move of a connector, as `AndOrSpace` describes it. One without children is given its record."""
        flags = self.store("flags", str(SPLIT if kind == "split" else OUTCOME))
        with self.block("if records == before"):
            self.line(f"{flags} |= {CHILDLESS}")
            self.copy_state()
            self.add_branch()
        return f"({move}) | {flags}"

    def _labels(self, nest: Nest) -> tuple[str, str, str]:
        """The move, the cost and the rank."""
        move, cost = self.value(nest.move), self.value(build.apply("float", nest.cost))
        return move, cost, self.rank(nest.rank) if self.ranked else ""

    def rank(self, term: Term) -> str:
        """It is always an integer."""
        if not term.is_float:
            return self.value(term, SIGN)
        bits = self.store("rank", f"float_bits({self.value(term, SIGN)} + 0.0)")
        return f"{bits} ^ ({bits} >> 63 & {build.LARGEST})"

    def _label(self, index: str, move: str, cost: str, rank: str) -> None:
        self.line(f"record[0] = {move}")
        self.line(f"record[1] = float_bits({cost})")
        if self.ranked:
            self.line(f"ranks[2 * {index}] = {rank}")
            self.line(f"ranks[2 * {index} + 1] = {index}")
