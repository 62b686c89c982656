"""Running generated code for a term, where all that it reads is known. That is many times quicker than walking it."""

from collections.abc import Callable
from typing import Any

from prodsys.cases.partial import Failure, Names, Value
from prodsys.cases.regions import Region
from prodsys.compiler.fallback import compiled_term
from prodsys.errors import Mistake
from prodsys.ir.terms import Number, Term
from prodsys.ir.walk import subterms

_OFTEN = 40  # times that a term has had one value, after which its code is worth generating
_LEAST_SIZE = 4  # subterms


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
    """For one term. `credit` rises when the term has one value, and falls when its code is run in vain."""

    __slots__ = ("_code", "_term", "credit")

    def __init__(self, term: Term) -> None:
        self._term, self.credit = term, -_OFTEN
        self._code: tuple[Callable[..., Number], list[Any]] | None = None

    def value(self, names: Names, cell: Callable[[int, Region], Value], region: Region) -> Number | None:
        """None if it reads something that is not known."""
        if self._code is None:
            if sum(1 for _ in subterms(self._term)) < _LEAST_SIZE:
                self.credit = -(2**62)
                return None
            self._code = compiled_term(self._term)
        function, parameters = self._code
        arguments = [names[each] for each in parameters]
        try:
            if not any(isinstance(each, tuple) for each in arguments):
                return function(_KnownCells(cell, region), *arguments)
        except Mistake:
            raise Failure from None
        except _Unknown:
            pass
        self.credit -= 2
        return None
