"""Integer terms as sums. The index of `parent[x, y]` is `400 * x + y`, from which a cell's number gives x and y."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from prodsys.ir import build
from prodsys.ir.terms import Apply, Const, Term, Variable
from prodsys.ir.values import Domain, Product


class Sum(NamedTuple):
    """`offset`, plus each part times its factor. No part is itself a sum."""

    factors: dict[Term, int]
    offset: int = 0

    @classmethod
    def of(cls, term: Term) -> "Sum":
        factors: dict[Term, int] = {}
        offset, pending = 0, [(term, 1)]
        while pending:
            part, factor = pending.pop()
            match part:
                case Const(value):
                    offset += factor * int(value)
                case Apply("+" | "-" as sign, (left, right)):
                    pending += [(right, factor if sign == "+" else -factor), (left, factor)]
                case Apply("*", (inner, Const(value))):
                    pending.append((inner, factor * int(value)))
                case _:
                    factors[part] = factors.get(part, 0) + factor
        return cls({part: factor for part, factor in factors.items() if factor}, offset)

    def split(self, is_known: Callable[[Term], bool]) -> tuple["Sum", "Sum"]:
        """The known parts with the offset, and the other parts."""
        known = {part: factor for part, factor in self.factors.items() if is_known(part)}
        return Sum(known, self.offset), Sum({part: n for part, n in self.factors.items() if part not in known})

    def bounds(self) -> tuple[int, int]:
        ends = [sorted((factor * int(part.low), factor * int(part.high))) for part, factor in self.factors.items()]
        return self.offset + sum(low for low, _ in ends), self.offset + sum(high for _, high in ends)

    def term(self) -> Term:
        total: Term = build.const(self.offset)
        for part, factor in self.factors.items():
            total = build.apply("+", total, build.apply("*", part, build.const(factor)))
        return total

    def digits(self) -> list[tuple[Term, int]] | None:
        """The parts and their factors, largest first, if the value of the sum decides the value of every part."""
        digits = sorted(self.factors.items(), key=lambda each: abs(each[1]))
        below = 0
        for part, factor in digits:
            if abs(factor) <= below:
                return None
            below += abs(factor) * int(part.high - part.low)
        return digits[::-1]


def known_digits(variable: Variable, index: Sum, is_known: Callable[[Term], bool]) -> tuple[int, int, Term]:
    """The longest run of an array's dimensions that the known parts of an index fix.

    Gives `stride`, `extent` and a term that equals `index // stride % extent`, whatever the unknown parts are.
    """
    strides = _strides(variable.indices)
    runs = [(low, high) for low in strides for high in strides if high > low]
    for stride, end in sorted(runs, key=lambda run: run[0] / run[1]):
        inside = {part: factor for part, factor in index.factors.items() if factor % end or end == strides[-1]}
        whole = {part: factor // stride for part, factor in inside.items() if factor % stride == 0 and is_known(part)}
        rest = Sum({part: factor for part, factor in inside.items() if part not in whole}, index.offset)
        low, high = rest.bounds()
        if low // stride == high // stride:
            digits, extent = Sum(whole, low // stride).term(), end // stride
            return stride, extent, within(digits, extent)
    return 1, 1, build.FALSE


def within(term: Term, count: int) -> Term:
    """The remainder of a term, which lies from 0 to `count` - 1."""
    return term if term.low >= 0 and term.high < count else build.apply("%", term, build.const(count))


def _strides(indices: Domain | None) -> list[int]:
    strides = [1]
    for size in reversed(list(_dimensions(indices))):
        strides.append(strides[-1] * size)
    return strides


def _dimensions(indices: Domain | None) -> Iterable[int]:
    if isinstance(indices, Product):
        return [size for factor in indices.factors for size in _dimensions(factor)]
    return [] if indices is None else [indices.size]
