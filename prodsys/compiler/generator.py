"""Writing rules as Python. A tier says how a child is written and handed back; all else is the same for both.

Effects read the old state and write a copy. Two different codes for one cell are found by going through the effects
once more: the cell can agree with only one of them.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from prodsys.compiler.clashes import clash_checks
from prodsys.compiler.nests import Bits, Loop, Nest, Require, Step, are_ranked
from prodsys.compiler.writer import MOST_LOOPS, SIGN, Writer, identifier
from prodsys.ir import build
from prodsys.ir.effects import Head, follow, walk
from prodsys.ir.model import Assign, Bind, Branch, Each, Effect, When
from prodsys.ir.terms import Apply, Term, Variable

MOST_INDENT = 60


class Generator(Writer):
    result: ClassVar[str]  # the variable that the function returns, which is false until there is a child

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.ranked = False
        self.disjoint: frozenset[Variable] = frozenset()  # of the rule that is being written

    @abstractmethod
    def copy_state(self) -> None: ...

    @abstractmethod
    def write(self, assign: Assign) -> None: ...

    @abstractmethod
    def read_child(self, assign: Assign) -> str: ...

    @abstractmethod
    def emit(self, nest: Nest) -> None:
        """Hand back the child, if it differs from the state."""

    @abstractmethod
    def start_branches(self) -> None: ...

    @abstractmethod
    def add_branch(self) -> None: ...

    @abstractmethod
    def emit_branches(self, nest: Nest) -> None:
        """Hand back the children, unless a rule has some and none differs from the state."""

    def rank(self, term: Term) -> str:
        """A number that orders as the rank does."""
        return self.value(term)

    def rules(self, nests: Sequence[Nest]) -> None:
        self.ranked = are_ranked(nests)
        inexact = any(nest.rank.is_float for nest in nests)
        for nest in nests:
            self.forget_locals()
            self.lines.append("")
            self.line(f"# {identifier(nest.name)}")
            self._rule(nest._replace(rank=build.apply("float", nest.rank)) if inexact else nest)
            self.indent, self.loops = 1, 0
        self.lines.append("")

    def _rule(self, nest: Nest) -> None:
        for step in nest.steps:
            self._step(step)
        self.disjoint = nest.disjoint
        if nest.kind == "then":
            self._child(nest.effects)
            self.emit(nest)
            if nest.ends_at_first:
                with self.block(f"if {self.result}"):
                    self.line(f"return {self.result}")
        else:
            self.start_branches()
            self._effects(nest.effects, self.write)
            self.emit_branches(nest)

    def _step(self, step: Step) -> None:
        match step:
            case Bind(local, value):
                self.bind(local, value)
            case Loop(local, first, last):
                self.open(self.counting(local, first, last))
            case Bits(local, mask):
                rest = self.store("candidates", self.value(mask))
                self.open(f"while {rest}")
                self.line(f"{self.declare(local)} = trailing_zeros({rest})")
                self.line(f"{rest} &= {rest} - 1" if mask.low >= 0 else f"{rest} ^= 1 << {self.names[local]}")
            case Require(Apply("and", conjuncts)) if self.loops:
                for conjunct in conjuncts:
                    self._step(Require(conjunct))
            case Require(condition) if self.loops:
                with self.block(f"if {self.test_fails(condition)}"):
                    self.line("continue")
            case Require(condition):
                self.open(f"if {self.test(condition)}")
                if self.indent > 10:  # later conditions then skip with `continue`, and indent no further
                    self.open("for _ in range(1)")

    def _child(self, effects: tuple[Effect, ...]) -> None:
        self.copy_state()
        self._effects(effects, self.write)
        self._effects(clash_checks(effects, self.disjoint), self._verify)

    def _verify(self, assign: Assign) -> None:
        self.mistake_if(f"{self.read_child(assign)} != {self.value(assign.code, SIGN)}")

    def _effects(self, effects: tuple[Effect, ...], assign: Callable[[Assign], None]) -> None:
        def enter(head: Head, _: None) -> Iterator[None]:
            if isinstance(head, Bind) or (self.loops < MOST_LOOPS - 2 and self.indent <= MOST_INDENT):
                yield from self.enter(head)
            else:
                for effect in self._unnested(head):
                    self._effects((effect,), assign)

        for effect, _ in follow(effects, enter, None):
            if isinstance(effect, Branch):
                self._child(effect.effects)
                self.add_branch()
            else:
                assign(effect)

    def _unnested(self, outermost: When | Each) -> Iterator[Assign | Branch]:
        """Deeper than Python nests, effects become the numbered blocks of one loop, and jump to one another."""
        label, latest = self.store("label", "0"), 0

        def start(number: int) -> None:
            nonlocal latest
            latest, self.indent = number, indent
            self.open(f"if {label} <= {number}")
            self.line("pass")

        def jump(number: int, test: str) -> None:
            with self.block(f"if {test}"):
                self.line(f"{label} = {number}")
                self.line("continue")

        def enter(head: Head, _: None) -> Iterator[None]:
            if isinstance(head, Bind):
                yield from self.enter(head)
                return
            again, end = latest + 1, latest + 2 * sum(isinstance(each, When | Each) for each, _ in walk([head]))
            if isinstance(head, When):
                jump(end, self.test_fails(head.condition))
                yield
            else:
                self.line(f"{self.declare(head.local)} = {self.value(head.first, SIGN)} - 1")
                counter, last = self.names[head.local], self.atom(head.last, "last")
                start(again)
                self.line(f"{counter} += 1")
                jump(end, f"{counter} > {last}")
                yield
                jump(again, "True")
            start(end)

        with self.block("while True"):
            indent = self.indent
            start(0)
            yield from (effect for effect, _ in follow([outermost], enter, None))
            self.line("break")
