"""Values that depend on the state, and operations on them.

A cell has few values, so any Python operation on it can be tabulated. Only sums over many cells need arithmetic.
"""

import math
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, NoReturn

from prodsys.ir import build
from prodsys.ir.model import Bind
from prodsys.ir.tabulation import mixed_radix
from prodsys.ir.terms import Const, Local, Read, Term

_MOST_ENTRIES = 1 << 16
_MOST_STEPS = 1500


class Unsupported(BaseException):
    """The function cannot be made a term. It is no `Exception`, so that no handler in the user's code hides it."""


class AlwaysRaises(BaseException):
    """The function raises on this path, and that has been recorded."""


class Unknown:
    """A value that depends on the state. Python itself must not test, hash or print it, so all that is refused."""

    def _refuse(self, *_: object) -> NoReturn:
        raise Unsupported("this needs a value that depends on the state")

    __bool__ = __eq__ = __hash__ = __repr__ = __iter__ = __index__ = __float__ = _refuse


class UnknownNumber(Unknown):
    def __init__(self, term: Term) -> None:
        self.term = term


class Choice(Unknown):
    """One of a few Python values, `values[index]`, where only the index depends on the state."""

    def __init__(self, index: Term, values: Iterable[Any]) -> None:
        self.index, self.values = index, list(values)


def is_known(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(is_known, value.values()))
    return all(map(is_known, value)) if isinstance(value, list | tuple) else not isinstance(value, Unknown)


def is_number(value: object) -> bool:
    values = value.values if isinstance(value, Choice) else [value]
    return all(isinstance(each, UnknownNumber | int | float) for each in values)


class Recorder:
    """Records operations as terms. `guard`, a bool or an unknown one, says when the code being run is reached."""

    def __init__(self) -> None:
        self.guard: Any = True
        self.skipped: Term = build.FALSE  # where Python has stopped taking members from the generator being run
        self._steps: list[Bind] = []

    def finished(self, term: Term) -> Term:
        return build.under(self._steps, term)

    def named(self, term: Term) -> Term:
        """A name for the term, which is evaluated once. If it may fail, that happens only where the guard holds."""
        if isinstance(term, Const | Local | Read) and not term.may_fail:
            return term
        if len(self._steps) > _MOST_STEPS:
            raise Unsupported(f"with its loops written out it has more than {_MOST_STEPS} steps")
        if term.may_fail:
            self.skipped = self.named(self.skipped)
            is_reached = build.connect("and", [self.term(self.guard), build.apply("not", self.skipped)])
            term = build.choose(is_reached, term, build.const(min(max(0, term.low), term.high)))
        local = build.local("step", term.low, term.high)
        self._steps.append(Bind(local, term))
        return local

    def number(self, term: Term) -> Any:
        return term.value if isinstance(term := self.named(term), Const) else UnknownNumber(term)

    def term(self, value: Any) -> Term:
        if not is_number(value):
            raise Unsupported("this must be a number in every state")
        if isinstance(value, Choice):
            return build.lookup(build.table("table", value.values), value.index)
        return value.term if isinstance(value, UnknownNumber) else build.const(value)

    def require(self, condition: Any) -> None:
        """Record that the user's function raises wherever the condition is false."""
        if (holds := self.select(self.guard, condition, True)) is not True:
            guard, self.guard = self.guard, True
            self.named(build.checked(self.term(holds), 1, 1))
            self.guard = guard
        if condition is False:
            raise AlwaysRaises

    def choice(self, value: Any) -> Choice:
        if isinstance(value, UnknownNumber):
            low, high = value.term.low, value.term.high
            if value.term.is_float or high - low > _MOST_ENTRIES:
                raise Unsupported("this is done by a table, and the number has too many possible values")
            index = self.named(build.apply("-", value.term, build.const(low)))
            return Choice(index, range(int(low), int(high) + 1))
        if isinstance(value, tuple) and not is_known(value):
            return self.choice(self.tabulate(lambda *parts: parts, *value))
        if isinstance(value, Unknown) and not isinstance(value, Choice):
            raise Unsupported("the state, or a collection whose members depend on it, cannot be used like this")
        return value if isinstance(value, Choice) else Choice(build.FALSE, [value])

    def tabulate(self, function: Callable[..., Any], *operands: Any) -> Any:
        """The function's result for every value of its operands."""
        index, rows = self._joint(list(map(self.choice, operands)))
        results: dict[int, Any] = {}
        for place, row in enumerate(rows):
            try:
                results[place] = _plain(function(*row))
            except Exception as error:
                if not is_known(row) and not isinstance(error, LookupError):
                    raise Unsupported("this cannot be done with values that depend on the state") from error
        if len(results) < len(rows):
            self.require(_settled(Choice(index, (place in results for place in range(len(rows))))))
        filler = next(iter(results.values()))
        values = [results.get(place, filler) for place in range(len(rows))]
        if len(values) == 1 or all(map(is_known, values)):
            return _settled(Choice(index, values))
        for place, value in results.items():
            filler = self.select(Choice(index, (each == place for each in range(len(rows)))), value, filler)
        return filler

    def _joint(self, choices: list[Choice]) -> tuple[Term, list[tuple[Any, ...]]]:
        """One index that numbers the combinations of all the choices, and the values in each combination."""
        sizes = {each.index: len(each.values) for each in choices if len(each.values) > 1}
        if len(sizes) > 1:
            choices = list(map(self._distinct, choices))
            sizes = {each.index: len(each.values) for each in choices if len(each.values) > 1}
            if math.prod(sizes.values()) > _MOST_ENTRIES:
                raise Unsupported(f"this is done by a table, which would have more than {_MOST_ENTRIES:,} entries")
        index = next(iter(sizes)) if len(sizes) == 1 else mixed_radix(sizes, sizes.values())
        places = (dict(zip(sizes, each, strict=True)) for each in product(*map(range, sizes.values())))
        return self.named(index), [tuple(each.values[at.get(each.index, 0)] for each in choices) for at in places]

    def _distinct(self, choice: Choice) -> Choice:
        values = {_identity(value): value for value in choice.values}
        if len(values) == len(choice.values):
            return choice
        places = {key: place for place, key in enumerate(values)}
        index = self.term(Choice(choice.index, (places[_identity(value)] for value in choice.values)))
        return Choice(self.named(index), values.values())

    def operate(self, name: str, function: Callable[..., Any], *operands: Any) -> Any:
        """`name` is the operator of terms that does what `function` does to numbers."""
        if name not in build.OPERATORS or _share_one_index(operands) or not all(map(is_number, operands)):
            return self.tabulate(function, *operands)
        return self.number(build.apply(name, *map(self.term, operands)))

    def truth(self, value: Any) -> Any:
        if isinstance(value, UnknownNumber):
            return self.operate("!=", bool, value, 0)
        return self.tabulate(bool, value) if isinstance(value, Unknown) else bool(value)

    def negation(self, condition: Any) -> Any:
        return self.operate("not", lambda truth: not truth, condition)

    def both(self, first: Any, second: Any) -> Any:
        return first if second is True else self.select(first, second, False)

    def select(self, condition: Any, yes: Any, no: Any) -> Any:
        if not isinstance(condition, Unknown):
            return yes if condition else no
        if _identity(yes) == _identity(no):
            return yes
        if _share_one_index([condition, yes, no]):
            return self.tabulate(lambda condition, yes, no: yes if condition else no, condition, yes, no)
        if isinstance(yes, tuple) and isinstance(no, tuple) and len(yes) == len(no):
            return tuple(self.select(condition, *pair) for pair in zip(yes, no, strict=True))
        if is_number(yes) and is_number(no):
            return self.number(build.choose(*map(self.term, (condition, yes, no))))
        first, second = self._distinct(self.choice(yes)), self._distinct(self.choice(no))
        if not is_known(values := first.values + second.values):
            raise Unsupported("which collection this is depends on the state")
        later = build.apply("+", second.index, build.const(len(first.values)))
        return Choice(self.named(build.choose(self.term(condition), first.index, later)), values)


def is_small(operands: list[Any]) -> bool:
    """Whether a function of them is best tabulated whole."""
    sizes = [len(each.values) for each in operands if isinstance(each, Choice)]
    plain = all(isinstance(each, Choice | int | float | str | tuple) for each in operands)
    return plain and is_known([x for x in operands if not isinstance(x, Choice)]) and math.prod(sizes) <= 1024


def _share_one_index(operands: Iterable[Any]) -> bool:
    """Whether the unknown operands are all choices by the same index."""
    unknown = [each for each in operands if not is_known(each)]
    return all(isinstance(each, Choice) and each.index == unknown[0].index for each in unknown)


def _plain(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if type(value).__module__ == "numpy" and getattr(value, "shape", None) == () else value


def _identity(value: object) -> object:
    if type(value) is tuple:
        return tuple(map(_identity, value))
    return (type(value), value) if isinstance(value, int | float | str) else id(value)


def _settled(choice: Choice) -> Any:
    return choice if len(set(map(_identity, choice.values))) > 1 else choice.values[0]
