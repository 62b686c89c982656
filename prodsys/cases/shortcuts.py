"""Running generated code for a term, where all that it reads is known. That is many times quicker than walking it."""

from collections.abc import Callable
from math import inf
from typing import Any

from prodsys.cases.derived import has_derived
from prodsys.cases.memory import Method
from prodsys.cases.partial import Failure, Names, Value
from prodsys.cases.regions import Region
from prodsys.compiler.fallback import compiled_term
from prodsys.errors import Mistake
from prodsys.ir.terms import Number, Term

_OFTEN = 40  # times that a term has had one value, after which its code is worth generating
_PENALTY = 4  # for each run in vain


class _Unknown(Exception):
    pass


class _KnownCells:
    """Stands in for a state."""

    def __init__(self, cell: Callable[[int, Region], Value], region: Region) -> None:
        self._cell, self._region = cell, region

    def __getitem__(self, cell: int | slice) -> Any:
        if isinstance(cell, slice):
            return list(map(self.__getitem__, range(cell.start, cell.stop)))
        if isinstance(code := self._cell(cell, self._region), tuple):
            raise _Unknown
        return code


class Shortcut:
    """For one term. Its credit rises when the term has one value, and falls when its code is run in vain."""

    __slots__ = ("_cell", "_code", "_credit", "_walk")

    def __init__(self, walk: Method, cell: Callable[[int, Region], Value]) -> None:
        self._walk, self._cell = walk, cell
        self._credit: float = -_OFTEN
        self._code: tuple[Callable[..., Number], list[Any]] | None = None

    def value(self, term: Term, names: Names, region: Region) -> Value:
        if self._credit > 0 and (number := self._run(term, names, region)) is not None:
            return number
        value = self._walk(term, names, region)
        self._credit += not isinstance(value, tuple)
        return value

    def _run(self, term: Term, names: Names, region: Region) -> Number | None:
        """None if it reads something that is not known."""
        if self._code is None:
            if has_derived(term):  # it has no code
                self._credit = -inf
                return None
            self._code = compiled_term(term)
        function, parameters = self._code
        arguments = [names[each] for each in parameters]
        try:
            if not any(isinstance(each, tuple) for each in arguments):
                return function(_KnownCells(self._cell, region), *arguments)
        except Mistake:
            raise Failure from None
        except _Unknown:
            pass
        self._credit -= _PENALTY
        return None
