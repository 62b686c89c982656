"""The sum, the product, the least and the greatest of the numbers that a walk meets."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce

from prodsys.ir import build
from prodsys.ir.build import apply, checked, choose, const, under
from prodsys.ir.model import Bind
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Term
from prodsys.language import limits
from prodsys.language.faults import Excess
from prodsys.language.lowering import numbers, walks
from prodsys.language.lowering.numbers import Exact, Formula, Num, formula_of, inexact
from prodsys.language.lowering.walks import Leaf, Over, Walk

_MOST_ADDED = 64  # numbers without a common denominator that are added as fractions
_MOST_IN_A_FORMULA = 1000  # fractions
_ON_VALUES: dict[str, Callable[..., object]] = {"+": sum, "min": min, "max": max}
_ZERO, _ONE = Num(const(0)), Num(const(1))


def combined(name: str, walk: Walk[Num]) -> Num:
    """`name` is `+`, `min` or `max`."""
    leaves = list(walks.leaves(walk))
    try:
        terms, denominator = numbers.common_denominator(leaves)
        return Num(_folded(name, walk, terms), denominator)
    except build.TooLarge:
        if all(each.is_integer for each in leaves):
            raise
    if name != "+" and _floats_keep_order(leaves):
        return _extreme_fraction(name, walk, leaves)
    rounded = _folded(name, walk, list(map(inexact, leaves)))
    formula = Formula((), None, all(formula_of(each).is_rational for each in leaves))
    if name == "+" and _size(walk) <= _MOST_ADDED:
        with suppress(build.TooLarge):
            total = reduce(partial(numbers.arithmetic, "+"), _written_out(walk, _ZERO))
            if not total.formula:
                return total
            formula = total.formula
    elif name == "+" and formula.is_rational and _size(walk) <= _MOST_IN_A_FORMULA:
        formula = numbers.composed(lambda *values: sum(values), *_written_out(walk, _ZERO))
    elif all(isinstance(each, Leaf) for each in walk):
        formula = numbers.composed(lambda *values: _ON_VALUES[name](values), *leaves)
    exactly = partial(_exact_sum, walk) if name == "+" else partial(_exact_extreme, name, walk, rounded)
    return Num(rounded, 1, formula._replace(exactly=formula.exactly or exactly))


def _exact_sum(walk: Walk[Num]) -> Exact:
    """A sum of roots is a fraction where they all come out even."""
    parts = walks.expanded(walk, lambda leaf: walks.of(numbers.exactly(leaf)))
    total = combined("+", walks.expanded(parts, lambda part: walks.of(part.number)))
    if total.formula:
        raise build.TooLarge
    return Exact(walks.folded("and", parts, lambda part: part.condition), total)


def _exact_extreme(name: str, walk: Walk[Num], rounded: Term) -> Exact:
    """The least or greatest of some roots is a fraction where it is one of those that come out even."""
    best = Bind(build.local("best", rounded.low, rounded.high), rounded)

    def if_best(leaf: Num) -> Walk[Num]:
        part = numbers.exactly(leaf)
        return walks.given(apply("and", apply("==", inexact(leaf), best.local), part.condition), walks.of(part.number))

    winners = walks.expanded(walk, if_best)
    extreme = combined(name, winners)
    if extreme.formula:
        raise build.TooLarge
    return Exact(walks.folded("or", winners, lambda _: build.TRUE), extreme).mapped(partial(under, [best]))


def _folded(name: str, walk: Walk[Num], terms: list[Term]) -> Term:
    """Combine one term for each leaf."""
    in_order = iter(terms)
    if name == "+" or not terms:
        return walks.folded(name, walk, lambda leaf: next(in_order))
    low, high = min(term.low for term in terms), max(term.high for term in terms)
    below, above = low - 1, high + 1
    if isinstance(low, float):
        low, high, below, above = max(low, -1e308), min(high, 1e308), -math.inf, math.inf
    nothing = const(above if name == "min" else below)
    return checked(walks.folded(name, walk, lambda leaf: next(in_order), nothing), low, high)


def _floats_keep_order(leaves: list[Num]) -> bool:
    """Whether two of these fractions round to the same float only if they are equal."""
    largest = max(max(-each.term.low, each.term.high, 1) for each in leaves)
    return not any(each.formula for each in leaves) and largest * max(each.divisor.high for each in leaves) < 2**51


def _extreme_fraction(name: str, walk: Walk[Num], leaves: list[Num]) -> Num:
    """Find the extreme among the rounded values, and then a denominator and a numerator that give it."""
    rounded = _folded(name, walk, list(map(inexact, leaves)))
    best = Bind(build.local("best", rounded.low, rounded.high), rounded)

    def greatest(part: Callable[[Num], Term], is_wanted: Callable[[Num], Term]) -> Term:
        least = const(min(part(each).low for each in leaves))
        return walks.folded("max", walk, lambda leaf: choose(is_wanted(leaf), part(leaf), least), least)

    def is_best(leaf: Num) -> Term:
        return apply("==", inexact(leaf), best.local)

    denominator = greatest(lambda leaf: leaf.divisor, is_best)
    found = Bind(build.local("denominator", denominator.low, denominator.high), denominator)
    numerator = greatest(
        lambda leaf: leaf.term, lambda leaf: apply("and", is_best(leaf), apply("==", leaf.divisor, found.local))
    )
    return numbers.fraction(under([best, found], numerator), under([best], denominator))


def _size(walk: Walk[Num]) -> int:
    """The most leaves that a walk can meet."""
    size = 0
    for each in walk:
        if isinstance(each, Leaf):
            size += 1
        else:
            rounds = int(each.step.local.high - each.step.local.low) + 1 if isinstance(each.step, Over) else 1
            size += rounds * _size(each.inner)
    return size


def multiplied(walk: Walk[Num]) -> Num:
    """The product, written out without loops: few factors other than 0, 1 and -1 fit in 64 bits in any case."""
    if _size(walk) > limits.COPIES:
        raise Excess(f"this product may have more than {limits.COPIES:,} factors, which is the limit")
    return walks.balanced(partial(numbers.arithmetic, "*"), _written_out(walk, _ONE))


def _written_out(walk: Walk[Num], neutral: Num) -> list[Num]:
    """The leaves without loops, which cannot carry both a numerator and a denominator. One not met is `neutral`."""
    found: list[Num] = []
    for each in walk:
        if isinstance(each, Leaf):
            found.append(each.value)
        else:
            found += [new for inner in _written_out(each.inner, neutral) for new in _rounds(each.step, inner, neutral)]
    return found or [neutral]


def _rounds(step: Over | Bind | Term, body: Num, neutral: Num) -> list[Num]:
    if isinstance(step, Bind):
        return [body.mapped(partial(under, [step]))]
    if not isinstance(step, Over):
        return [numbers.chosen(step, body, neutral)]
    rounds = []
    for value in map(const, range(int(step.local.low), int(step.local.high) + 1)):
        is_reached = apply("min", apply("<=", step.first, value), apply("<=", value, step.last))
        this_round = body.mapped(partial(substitute, replacements={step.local: value}))
        rounds.append(numbers.chosen(is_reached, this_round, neutral))
    return rounds
