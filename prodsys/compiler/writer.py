"""Writing terms as Python. A tier says how the state and tables are read; all else is the same for both.

A term becomes an expression, after any statements that it needs: loops, checks and names. Only numbers and
sanitised names reach the source, so no text of a rule file is ever run.
"""

import keyword
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, NamedTuple, Protocol

from prodsys.ir import build
from prodsys.ir.build import COMPARISONS, FAIL, OPPOSITE
from prodsys.ir.effects import Head
from prodsys.ir.model import Bind, When
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Let, Local, Lookup, LookupTable, Read, Term, Where
from prodsys.ir.walk import free_locals

# How tightly an expression binds.
CHOICE, OR, AND, NOT, COMPARE, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN, POWER, ATOM = range(14)
LEVELS = {"|": BIT_OR, "^": BIT_XOR, "&": BIT_AND, "<<": SHIFT, ">>": SHIFT, "+": SUM, "-": SUM}
LEVELS |= dict.fromkeys(("*", "/", "//", "%"), PRODUCT)
RESULTS = {"+": "total", "min": "least", "max": "most", "and": "holds", "or": "holds", "&": "mask", "|": "mask"}

# Python limits how deeply loops, indents and brackets nest. Whatever lies deeper becomes a function of its own.
MOST_LOOPS = 16
MOST_NESTING = 24
_WITHOUT_A_LOOP = (Apply, Read, Lookup, Find, Checked, Let)

RESERVED = {
    *keyword.kwlist,
    *("abs", "float", "inf", "int", "len", "list", "max", "min", "range", "sqrt", "tuple", "Ints", "Mistake"),
    *("state", "child", "children", "found", "ranks", "data", "out", "record", "records", "before", "changed", "word"),
    *("popcount", "trailing_zeros", "float_bits", "bits_float", "position", "power", "by_rank", "sort_records"),
    *("difference", "once_per_state", "rarely", "enqueue", "relax", "nearest"),
    *("fill", "fill_by_shifts", "fill_by_bits", "first_bit", "count_bits", "first_reached", "count_reached"),
}


class Text(NamedTuple):
    source: str
    level: int = ATOM
    is_truth: bool = False  # it may be a bool, where a number is 0 or 1

    def within(self, level: int) -> str:
        return self.source if self.level >= level else f"({self.source})"


def identifier(name: str) -> str:
    """It never begins with an underscore, so a writer may use such names for itself."""
    name = unicodedata.normalize("NFKC", name[:40])
    name = "".join(each if f"x{each}".isidentifier() else "_" for each in name).strip("_")
    return unicodedata.normalize("NFKC", name if name.isidentifier() else f"v{name}")


class Searches(Protocol):
    """What writes the searches behind `reachable` and `distances`."""

    def ask(self, question: Apply) -> Text: ...

    def next_function(self) -> list[str] | None: ...


class Writer(ABC):
    """Writes one function, and any that its deepest terms need."""

    mistake: ClassVar[str]

    def __init__(self, name: str) -> None:
        self.taken = set(RESERVED)
        self.suffixes: dict[str, int] = {}
        self.name = self.fresh(name)
        self.global_names: set[str] = set()
        self.names: dict[Local, str] = {}
        self.tables: dict[tuple[LookupTable, bool], str] = {}
        self.lines: list[str] = []
        self.indent = 1
        self.loops = 0
        self.nesting = 0
        self.postponed: list[tuple[str, list[Local], Term]] = []
        self.searches: Searches | None = None

    @abstractmethod
    def read(self, term: Read) -> Text: ...

    @abstractmethod
    def where(self, term: Where) -> Text: ...

    @abstractmethod
    def lookup(self, term: Lookup) -> Text: ...

    @abstractmethod
    def find(self, term: Find) -> Text: ...

    @abstractmethod
    def power(self, term: Apply) -> Text: ...

    @abstractmethod
    def as_number(self, truth: Text) -> Text: ...

    @abstractmethod
    def call(self, name: str, arguments: list[str]) -> str:
        """A call of a function that `define` wrote."""

    @abstractmethod
    def define(self, name: str, parameters: list[Local], result: str) -> list[str]:
        """A function whose body is `self.lines`."""

    def function(self, term: Term, parameters: list[Local], result: str, name: str | None = None) -> list[str]:
        self.lines, self.names = [], {}
        for each in parameters:
            self.declare(each)
        self.line(f"return {self.text(term).source if result == 'bool' else self.value(term)}")
        return self.define(name or self.name, parameters, result)

    def source(self, main: list[str]) -> str:
        functions = [main]
        while function := self._next_function():
            functions.append(function)
        return "\n\n\n".join(map("\n".join, reversed(functions))) + "\n"

    def _next_function(self) -> list[str] | None:
        """The lines of a function that is called, and has not been written yet."""
        if not self.postponed:
            return self.searches.next_function() if self.searches else None
        name, parameters, term = self.postponed.pop()
        return self.function(term, parameters, "float" if term.is_float else "int", name)

    def line(self, text: str) -> None:
        self.lines.append("    " * self.indent + text)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        outside = self.indent, self.loops
        self.open(head)
        length = len(self.lines)
        yield
        if len(self.lines) == length:
            self.line("pass")
        self.indent, self.loops = outside

    def open(self, head: str) -> None:
        self.line(f"{head}:")
        self.indent += 1
        if head.startswith(("for ", "while ")):
            self.loops += 1

    def fresh(self, name: str) -> str:
        name = stem = identifier(name)
        while name in self.taken:
            self.suffixes[stem] = self.suffixes.get(stem, 1) + 1
            name = f"{stem}_{self.suffixes[stem]}"
        self.taken.add(name)
        return name

    def forget_locals(self) -> None:
        self.taken, self.suffixes = RESERVED | {self.name}, {}

    def global_name(self, name: str) -> str:
        """A name for a table or function. It ends in an underscore, as that of a local never does."""
        name = f"{identifier(name)}_"
        while name in self.global_names:
            name += f"{len(self.global_names)}_"
        self.global_names.add(name)
        return name

    def declare(self, local: Local) -> str:
        self.names[local] = self.fresh(local.name)
        return self.names[local]

    def bind(self, local: Local, term: Term) -> None:
        value = self._check(term, local.name).source if isinstance(term, Checked) else self.value(term)
        if value.isidentifier():
            self.names[local] = value
        else:
            self.line(f"{self.declare(local)} = {value}")

    def store(self, name: str, source: str) -> str:
        name = self.fresh(name)
        self.line(f"{name} = {source}")
        return name

    def atom(self, term: Term, name: str = "value") -> str:
        """A name or a number, which can be written twice."""
        source = self.value(term)
        return source if source.isidentifier() or source.isdigit() else self.store(name, source)

    def value(self, term: Term, level: int = CHOICE) -> str:
        text = self.text(term)
        return (self.as_number(text) if text.is_truth else text).within(level)

    def test(self, term: Term, level: int = CHOICE) -> str:
        return self.text(term).within(level)

    def test_fails(self, term: Term) -> str:
        match term:
            case Apply("not", (condition,)):
                return self.test(condition)
            case Apply(name, (left, right)) if name in OPPOSITE and not left.is_float:
                return f"{self.value(left, BIT_OR)} {OPPOSITE[name]} {self.value(right, BIT_OR)}"
        return f"not {self.test(term, NOT)}"

    def mistake_if(self, test: str) -> None:
        with self.block(f"if {test}"):
            self.line(f"raise {self.mistake}")

    def counting(self, local: Local, first: Term, last: Term) -> str:
        """The head of a loop."""
        start = "" if first == build.FALSE else f"{self.value(first)}, "
        match last:
            case Const(value):
                stop = str(value + 1)
            case Apply("+", (_, Const())):
                stop = self.value(build.apply("+", last, build.TRUE))
            case _:
                stop = f"{self.value(last, SUM)} + 1"
        return f"for {self.declare(local)} in range({start}{stop})"

    def enter(self, head: Head) -> Iterator[None]:
        """For `follow`: writes the head, and yields once, where the effects under it are to be written."""
        if isinstance(head, Bind):
            self.bind(*head)
            yield
        else:
            with self.block(f"if {self.test(head.condition)}" if isinstance(head, When) else self.counting(*head[:3])):
                yield

    def text(self, term: Term) -> Text:
        if isinstance(term, Const):
            return Text(repr(term.value), SIGN if repr(term.value).startswith("-") else ATOM)
        if isinstance(term, Local):
            return Text(self.names[term])
        if self.nesting >= MOST_NESTING or (self.loops >= MOST_LOOPS and not isinstance(term, _WITHOUT_A_LOOP)):
            name, parameters = self.global_name(f"part{len(self.global_names)}"), free_locals(term)
            self.postponed.append((name, parameters, term))
            return Text(self.call(name, [self.names[each] for each in parameters]))
        self.nesting += 1
        text = self._compound(term)
        self.nesting -= 1
        return text

    def _compound(self, term: Term) -> Text:
        match term:
            case Apply("and" | "or"):
                return self._connect(term)
            case Apply("if"):
                return self._choose(*term.operands)
            case Apply("distance" | "first" | "count") if self.searches:
                return self.searches.ask(term)
            case Apply():
                return self.apply(term)
            case Read():
                return self.read(term)
            case Lookup():
                return self.lookup(term)
            case Checked():
                return self._check(term)
            case Let(local, value, body):
                outer = self.names.get(local)
                self.bind(local, value)
                text = self.text(body)
                self.names[local] = outer or self.names[local]
                return text
            case Fold():
                return self._fold(term)
            case Where():
                return self.where(term)
            case Find():
                return self.find(term)
        raise NotImplementedError(f"no code is written for a term of the kind {type(term).__name__}")

    def apply(self, term: Apply) -> Text:
        name, left, right = term.operator, term.operands[0], term.operands[-1]
        if name == "not":
            return Text(self.test_fails(left), NOT, True)
        if name in COMPARISONS:
            return Text(f"{self.value(left, BIT_OR)} {name} {self.value(right, BIT_OR)}", COMPARE, True)
        if name == "**":
            return self.power(term)
        if name not in LEVELS:
            return Text(f"{name}({', '.join(map(self.value, term.operands))})")
        if name == "+" and isinstance(right, Const) and right.value < 0:
            return Text(f"{self.value(left, SUM)} - {-right.value!r}", SUM)
        level = LEVELS[name]
        first = self.value(left, level if level >= SUM else SIGN)
        if name in ("/", "//", "%") and right.low <= 0 <= right.high:
            divisor = self.atom(right, "divisor")
            self.mistake_if(f"{divisor} == 0")
            return Text(f"{first} {name} {divisor}", level)
        return Text(f"{first} {name} {self.value(right, level + 1 if level >= SUM else SIGN)}", level)

    def _check(self, term: Checked, name: str = "value") -> Text:
        if term == FAIL:
            self.mistake_if("True")
            return Text("0")
        value = self.atom(term.value, name)
        low = f"{term.low!r} <= " if term.value.low < term.low else ""
        high = f" <= {term.high!r}" if term.value.high > term.high else ""
        self.mistake_if(f"not {low}{value}{high}")
        return Text(value)

    def _indented(self, term: Term, as_number: bool) -> tuple[list[str], Text]:
        """The term's statements, kept aside to go inside an `if`, and its expression."""
        outside, self.lines = self.lines, []
        self.indent += 1
        text = self.text(term)
        self.indent -= 1
        inside, self.lines = self.lines, outside
        return inside, self.as_number(text) if as_number and text.is_truth else text

    def _connect(self, term: Apply) -> Text:
        level = AND if term.operator == "and" else OR
        groups: list[tuple[list[str], list[str]]] = [([], [self.test(term.operands[0], level)])]
        for operand in term.operands[1:]:
            statements, text = self._indented(operand, as_number=False)
            if statements:
                groups.append((statements, []))
            groups[-1][1].append(text.within(level))
        joined = [f" {term.operator} ".join(tests) for _, tests in groups]
        if len(groups) == 1:
            return Text(joined[0], level, True)
        holds = self.store("holds", joined[0])
        for (statements, _), tests in zip(groups[1:], joined[1:], strict=True):
            with self.block(f"if {holds}" if term.operator == "and" else f"if not {holds}"):
                self.lines += statements
                self.line(f"{holds} = {tests}")
        return Text(holds, ATOM, True)

    def _choose(self, condition: Term, yes: Term, no: Term) -> Text:
        test = self.test(condition, OR)
        yes_lines, yes_text = self._indented(yes, as_number=True)
        no_lines, no_text = self._indented(no, as_number=True)
        if not yes_lines and not no_lines:
            return Text(f"{yes_text.within(OR)} if {test} else {no_text.source}", CHOICE)
        chosen = self.fresh("chosen")
        for head, statements, text in ((f"if {test}", yes_lines, yes_text), ("else", no_lines, no_text)):
            with self.block(head):
                self.lines += statements
                self.line(f"{chosen} = {text.source}")
        return Text(chosen)

    def _fold(self, term: Fold) -> Text:
        name, body = term.operator, term.body
        result = self.store(RESULTS.get(name, name), self.value(term.initial))
        with self.block(self.counting(term.local, term.first, term.last)):
            if name in ("and", "or"):
                with self.block(f"if {self.test(body) if name == 'or' else self.test_fails(body)}"):
                    self.line(f"{result} = {int(name == 'or')}")
                    self.line("break")
            elif name == "first":
                self.line(f"{result} = {self.value(body)}")
                with self.block(f"if {result} != {self.value(term.initial, BIT_OR)}"):
                    self.line("break")
            elif name in ("min", "max"):
                self.line(f"{result} = {name}({result}, {self.value(body)})")
            else:
                self.line(f"{result} {name}= {self.value(body)}")
        return Text(result)
