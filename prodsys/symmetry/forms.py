"""Terms in a normal form, in which equal forms have equal values wherever neither term makes a mistake.

A form is a table over a few atoms. An atom is a cell, or an operation on too many atoms to tabulate. Loops are
unrolled, and the operands of `and`, `+` and their like lose their order, so a term that treats two cells alike has
the same form once they are exchanged.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial, reduce
from itertools import product
from math import inf, prod
from typing import Any, NamedTuple

from prodsys.ir.budget import Budget
from prodsys.ir.build import COMPARISONS, OPERATORS
from prodsys.ir.terms import Number

Value = Number | None  # None is a mistake

_LARGEST_TABLE = 128  # over several operands
MOST_VALUES = 4096
ASSOCIATIVE = ("and", "or", "+", "*", "min", "max")


class Unprovable(Exception):
    """The rules are too large, or do something that has no normal form."""


class Form(NamedTuple):
    atoms: tuple[int, ...]
    entries: tuple[Value, ...]  # the last atom varies fastest; none for an atom with too many values


def constant(value: Value) -> Form:
    return Form((), (value,))


FALSE, TRUE = constant(0), constant(1)


class Forms:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._atoms: dict[Hashable, Form] = {}
        self._bare: list[Form] = []  # by number
        self._sizes: list[float] = []
        self._places = cache(self._places_in)
        self.apply, self._applied = cache(self._normalised), cache(self._apply)

    def atom(self, key: Hashable, values: Iterable[Value]) -> Form:
        if key not in self._atoms:
            entries = tuple(dict.fromkeys(values))
            self._atoms[key] = _simplest((len(self._sizes),), entries)
            self._bare.append(self._atoms[key])
            self._sizes.append(len(entries) or inf)
        return self._atoms[key]

    def through(self, function: Callable[[Any], Value], key: Hashable, form: Form) -> Form:
        """A function of one value, which `key` names."""
        self.budget.spend(len(form.entries))
        if not form.entries:
            return self.atom((key, form), ())
        return _simplest(form.atoms, tuple(None if each is None else function(each) for each in form.entries))

    def _normalised(self, name: str, *operands: Form) -> Form:
        if name in ("and", "or"):
            known = constant(_connect(name, *(each.entries[0] for each in operands if not each.atoms)))
            operands = tuple({each for each in operands if each.atoms})
            if not operands or known == (FALSE if name == "and" else TRUE):
                return known
        if name in (*ASSOCIATIVE, "==", "!="):
            operands = tuple(sorted(operands, key=lambda each: (each.atoms, hash(each))))
        return self._applied(name, operands)

    def select(self, index: Form, option: Callable[[Any], Form]) -> Form:
        """`option(value)`, for whichever value the index has."""
        options = {each: constant(None) if each is None else option(each) for each in values_of(index)}
        if len(set(options.values())) == 1:
            return next(iter(options.values()))
        places = {value: place for place, value in enumerate(options)}
        if table := self._tabulated(lambda value, *each: each[places[value]], (index, *options.values())):
            return table
        tables = {each.entries for each in options.values() if each.atoms}
        if len(tables) == 1 and (renamed := self._renamed_select(index, options, tables.pop())):
            return renamed
        values = [value for each in options.values() for value in each.entries]
        is_known = all(each.entries for each in options.values())
        return self.atom((index.atoms, tuple(map(options.__getitem__, index.entries))), values if is_known else ())

    def _renamed_select(self, index: Form, options: dict[Value, Form], entries: tuple[Value, ...]) -> Form | None:
        """A choice among atoms that are all seen through one table is a choice among the atoms, through that table."""
        if any(len(each.atoms) != 1 for each in options.values() if each != constant(None)):
            return None
        bare = {value: self._bare[each.atoms[0]] if each.atoms else each for value, each in options.items()}
        own = {each.entries for each in bare.values() if each.atoms}
        if bare == options or len(own) > 1:
            return None
        table = dict(zip(own.pop(), entries, strict=True))
        return None if None in table else self.through(table.get, None, self.select(index, bare.__getitem__))

    def _apply(self, name: str, operands: tuple[Form, ...]) -> Form:
        function = partial(_connect if name in ("and", "or") else _calculate, name)
        if table := self._tabulated(function, operands):
            return table
        if name in (*COMPARISONS, "and", "or", "not"):
            return self.atom((name, operands), (0, 1))
        values = set(operands[0].entries)
        for operand in operands[1:]:
            others = set(operand.entries)
            pairs = list(product(values, others)) if len(values) * len(others) <= MOST_VALUES else []
            self.budget.spend(len(pairs))
            values = {function(*pair) for pair in pairs}
        return self.atom((name, operands), values)

    def _tabulated(self, function: Callable[..., Value], operands: Sequence[Form]) -> Form | None:
        atoms = tuple(sorted({atom for each in operands for atom in each.atoms}))
        size = prod(self._sizes[atom] for atom in atoms)
        if size > max([_LARGEST_TABLE, *(len(each.entries) for each in operands)]):
            return None
        self.budget.spend(int(size) * len(operands))
        columns = [map(each.entries.__getitem__, self._places(each.atoms, atoms)) for each in operands]
        return _simplest(atoms, tuple(map(function, *columns)))

    def _places_in(self, few: tuple[int, ...], all: tuple[int, ...]) -> list[int]:
        """For each entry of a table over all the atoms, the entry that it matches in a table over a few."""
        places = [0]
        for atom in all:
            size = int(self._sizes[atom])
            places = [place * size + value if atom in few else place for place in places for value in range(size)]
        return places


def values_of(form: Form) -> list[Value]:
    if not form.entries:
        raise Unprovable
    return list(dict.fromkeys(form.entries))


def _simplest(atoms: tuple[int, ...], entries: tuple[Value, ...]) -> Form:
    return constant(entries[0]) if len(set(entries)) == 1 else Form(atoms, entries)


def _connect(name: str, *values: Value) -> Value:
    return int(all(values) if name == "and" else any(values))


def _calculate(name: str, *values: Any) -> Value:
    if None in values or (name == "**" and abs(values[1]) > MOST_VALUES and abs(values[0]) > 1):
        return None
    try:
        value: Number = reduce(OPERATORS[name], values) if name in ASSOCIATIVE else OPERATORS[name](*values)
    except (ArithmeticError, ValueError):
        return None
    return None if isinstance(value, complex) else value
