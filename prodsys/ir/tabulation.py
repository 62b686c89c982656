"""What it takes to replace a term by a table, with an entry for each combination of its inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from math import prod

from prodsys.ir import build
from prodsys.ir.terms import Number, Term, range_size

Inputs = tuple[Term, ...]


def combinations(inputs: Inputs) -> Iterator[tuple[int, ...]]:
    return product(*(range(int(each.low), int(each.high) + 1) for each in inputs))


def size(inputs: Inputs) -> int:
    return prod(map(range_size, inputs))


def mixed_radix(digits: Iterable[Term], bases: Iterable[int]) -> Term:
    """The number that has these digits, the most significant first."""
    number: Term = build.FALSE
    for digit, base in zip(digits, bases, strict=True):
        number = build.apply("+", build.apply("*", number, build.const(base)), digit)
    return number


def position(inputs: Inputs, change: Callable[[Term], Term] = lambda each: each) -> Term:
    """The place of the inputs' values among their `combinations`, with `change` applied to each input."""
    digits = (build.apply("-", change(each), build.const(each.low)) for each in inputs)
    return mixed_radix(digits, map(range_size, inputs))


def entry_at(index: Term, name: str, entries: Sequence[Number | None]) -> Term:
    """A lookup in a new table. An entry of None stands for a mistake."""
    least = min((each for each in entries if each is not None), default=None)
    if least is None:
        return build.FAIL
    data = build.table(name, (least - 1 if each is None else each for each in entries))
    return build.checked(build.lookup(data, index), least, data.high)
