"""What it takes to replace a term by a table, with an entry for each combination of its inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from prodsys.ir import build
from prodsys.ir.rewriting import rewrite, substitute
from prodsys.ir.terms import Apply, Checked, Const, Find, Let, Lookup, Number, Term, range_size
from prodsys.ir.walk import parts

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


class Derived(NamedTuple):
    """An integer term as a function of some others, which gives None for a mistake."""

    sources: Inputs
    value: Callable[..., int | None]


def made_from(term: Term) -> Derived:
    """The sources are the cells, locals and loops in the term. If one of those may fail, the term is its own source."""

    def inlined(each: Term) -> Term:
        if isinstance(each, Let) and not each.value.may_fail:
            return substitute(each.body, {each.local: each.value})
        return each

    @cache
    def value(*values: int) -> int | None:
        result = substitute(written_out, dict(zip(sources, map(build.const, values), strict=True)))
        return int(result.value) if isinstance(result, Const) else None

    written_out = rewrite(term, inlined)
    sources = tuple(dict.fromkeys(_sources(written_out)))
    is_sound = not any(each.may_fail or each.is_float for each in sources)
    return Derived(sources, value) if is_sound else Derived((term,), int)


def _sources(term: Term) -> list[Term]:
    if isinstance(term, Const | Apply | Checked | Lookup | Find):
        return [source for part in parts(term) for source in _sources(part)]
    return [term]
