"""Remembering what a term came to in a box.

The parts of a box differ in a cell or two, and most terms read other cells. So an answer is kept under the sets of the
cells that the term has been seen to read, and serves in any box that gives them the same sets. No answer depends on
what is remembered.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import islice
from typing import Any

from prodsys.cases.case import Box
from prodsys.cases.partial import Failure, Names, Split, Value
from prodsys.ir.terms import Local, Term
from prodsys.ir.walk import free_locals, subterms

Method = Callable[[Any, Names, Box], Value]  # evaluates a term afresh
_Answer = tuple[Value | Split | Failure, frozenset[int]]  # with the cells that were read for it

PARTNERS = -1  # counts as a cell that is read, where an answer depends on the `Partners`

_LEAST_SIZE = 6  # subterms; a smaller term is as quick to evaluate as to look up
_FIRST_USES = 3  # of a term, before it is worth finding its free names
_FIRST_CREDIT, _REWARD = 200, 4  # a term is looked up until its credit is gone. Each miss takes 1, and a hit adds more
_MOST_KEPT = 2_000_000  # cells in all keys together, after which everything is forgotten


def _is_large(term: Term) -> bool:
    return next(islice(subterms(term), _LEAST_SIZE - 1, None), None) is not None


class Partners:
    """The cells that each cell has been combined with. They help to choose which of two cells to split by."""

    def __init__(self) -> None:
        self._of: dict[int, set[int]] = defaultdict(set)
        self.version: object = None  # another one after each change

    def pair(self, left: int, right: int) -> None:
        if right not in self._of[left]:
            self._of[left].add(right)
            self._of[right].add(left)
            self.version = object()

    def of(self, cell: int) -> set[int]:
        return self._of[cell]


class _Memo:
    """The answers of one term, for one choice of values for its names."""

    __slots__ = ("answers", "cells")

    def __init__(self) -> None:
        self.cells: frozenset[int] = frozenset()  # all that any of its evaluations has read
        self.answers: dict[Hashable, _Answer] = {}


class Memory:
    """What is kept for one term."""

    __slots__ = ("_locals", "_uses", "credit", "memos", "method", "term")

    def __init__(self, term: Term, method: Method) -> None:
        self.term, self.method = term, method
        self.credit = _FIRST_CREDIT if _is_large(term) else 0
        self.memos: dict[Hashable, _Memo] = {}
        self._locals: list[Local] | None = None
        self._uses = 0

    def memo(self, names: Names) -> _Memo | None:
        """None if the term is still new, or if one of its names has no single value."""
        if self._locals is None:
            self._uses += 1
            if self._uses < _FIRST_USES:
                return None
            self._locals = free_locals(self.term)
        arguments = tuple(map(names.__getitem__, self._locals))
        for each in arguments:
            if isinstance(each, tuple):
                return None
        if arguments not in self.memos:
            self.memos[arguments] = _Memo()
            self.credit += 1  # the first miss is not held against the term
        return self.memos[arguments]


class Remembering:
    """The part of an evaluator that remembers. The rest must add each cell that it looks at to `reads`."""

    def __init__(self) -> None:
        self.reads: set[int] = set()
        self.partners = Partners()
        self.memories: dict[int, Memory] = {}  # by the identity of the term
        self._kept = 0

    def new_memory(self, term: Term, method: Method) -> Memory:
        memory = self.memories[id(term)] = Memory(term, method)
        return memory

    def recalled(self, memory: Memory, names: Names, box: Box) -> Value:
        if (memo := memory.memo(names)) is None:
            return memory.method(memory.term, names, box)
        if answer := memo.answers.get(self._key(memo.cells, box)):
            memory.credit += _REWARD
        else:
            memory.credit -= 1
            answer = self._learn(memory, memo, names, box)
        result, reads = answer
        self.reads |= reads
        if isinstance(result, Split | Failure):
            raise Split(result.by) if isinstance(result, Split) else Failure
        return result

    def _key(self, cells: frozenset[int], box: Box) -> Hashable:
        """All that an answer can depend on."""
        return PARTNERS in cells and self.partners.version, *map(box.get, cells)

    def _learn(self, memory: Memory, memo: _Memo, names: Names, box: Box) -> _Answer:
        outer, self.reads, version = self.reads, set(), self.partners.version
        result: Value | Split | Failure
        try:
            result = memory.method(memory.term, names, box)
        except Split as split:
            result = Split(split.by)  # a new one, which holds no frames
        except Failure:
            result = Failure()
        finally:
            reads, self.reads = self.reads, outer
        if not reads <= memo.cells:  # the keys of the earlier answers leave a cell out
            memo.cells, memo.answers = memo.cells | reads, {}
        answer = result, memo.cells if len(reads) == len(memo.cells) else frozenset(reads)
        if version is self.partners.version:
            memo.answers[self._key(memo.cells, box)] = answer
        self._kept += 16 + len(memo.cells)
        if self._kept > _MOST_KEPT:
            self._kept = 0
            for each in self.memories.values():
                each.memos.clear()
        return answer
