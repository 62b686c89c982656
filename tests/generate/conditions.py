"""Conditions."""

from tests.generate.author import BOOL, form
from tests.generate.numbers import divisor


def _subject(a, depth):
    """Something to ask about, and its type: most often the newest local."""
    known = a.scope[-2:]
    if depth >= 0:
        known += [(a.read(each, 1), each.values) for each in a.readable if not known or a.maybe(0.2)]
    return a.pick(*known) if known else ("true", BOOL)


@form("condition", 2, leaf=True)
def membership(a, depth):
    text, type_ = _subject(a, depth)
    return f"({text} {a.pick('in', 'not in')} {a.subset(type_)})"


@form("condition", 4, leaf=True)
def equality(a, depth):
    text, type_ = _subject(a, depth)
    return f"({text} {a.pick('==', '!=')} {a.value(type_, min(depth, 1))})"


@form("condition", 4, leaf=True)
def comparison(a, depth):
    chain = f" {a.order()} {a.number(0)}" if a.maybe(0.1) else ""
    return f"({a.number(depth)} {a.order()} {a.number(depth - 1)}{chain})"


@form("condition", 4)
def connected(a, depth):
    operands = [a.condition(depth - 1) for _ in range(a.pick(2, 2, 2, 3))]
    return "(" + f" {a.pick('and', 'or', 'and not')} ".join(operands) + ")"


@form("condition", 2)
def ordered(a, depth):
    type_ = a.of_kind("cell", "symbols", "strings")
    return f"({a.value(type_, depth - 1)} {a.order()} {a.value(type_, depth - 1)})"


@form("condition", 4)
def quantified(a, depth):
    return f"{a.pick('all', 'any')}({a.quantified(depth, a.condition)})"


@form("condition", 0.2)
def tuple_of_one(a, depth):
    return f"(({a.number(0)},) {a.order()} ({a.number(0)},))"


@form("condition", 0.5)
def same_table(a, depth):
    """A table that depends on the state, against an array, a constant table or another such table."""
    name, indices, values = a.pick(*(each for each in a.readable + a.tables if each.indices))

    def computed(keys):
        index = a.name("i")
        a.scope.append((index, indices))
        text = f"{{{index}: {a.pick(f'{name}[{index}]', a.value(values, 1))} for {index} in {keys}}}"
        a.scope.pop()
        return text

    if a.maybe():
        return f"({name} {a.pick('==', '!=')} {computed(indices.name)})"
    return f"({computed(indices.name)} {a.pick('==', '!=')} {computed(a.write('set', indices, depth=0))})"


@form("condition", needs="decimals")
def fractions(a, depth):
    return f"({a.fraction(min(depth - 1, 1))} {a.order()} {a.fraction(0)})"


@form("condition", needs="decimals")
def equal_on_paper(a, depth):
    """The two sides are equal, so that any rounding shows."""
    p, q, d, e = a.number(0), a.number(0), divisor(a), divisor(a)
    left, right = a.pick(
        (f"{p} / {d} + {q} / {e}", f"({p} * {e} + {q} * {d}) / ({d} * {e})"),
        (f"{p} / {d} * 100", f"100 * {p} / {d}"),
        (f"{p} / {d} + 0.1 + 0.2", f"0.3 + {p} / {d}"),
        (f"({p} % 9 + 10 ** 11) / {d}", f"({p} % 9 + 10 ** 11) * 1009 / ({d} * 1009)"),
    )
    return f"({left} {a.order()} {right})"


@form("condition", 0.5, needs="decimals")
def growth(a, depth):
    """The fraction needs more than 64 bits."""
    return f"(1.05 ** ({a.number(0)} % 30) {a.order()} {a.pick('1', '1.1025', '1.157625')})"


@form("condition", 0.3, needs="decimals")
def interest(a, depth):
    """Too many combinations of values to list, if the amount is a cell of a large type."""
    amount = "big" if any(each.name == "big" for each in a.readable) else f"({a.number(0)} % 20)"
    return f"({amount} * 1.05 ** ({a.number(0)} % 30) {a.order()} {a.pick('3', '7.35', '11.025')})"


@form("condition", 0.3, needs="decimals")
def long_sum(a, depth):
    """The terms have no common denominator of 64 bits. Their sum is `1 / low - 1 / (low + 50)`."""
    index, low = a.name("i"), f"(1 + {a.number(0)} % 9)"
    total = f"sum(1 / ({low} + {index}) / ({low} + {index} + 1) for {index} in 0..49)"
    return f"({total} {a.order()} {a.pick('1 - 1 / 51', '1 / 2 - 1 / 52', '0.3')})"


@form("condition", 0.5, needs="roots")
def root(a, depth):
    index = a.name("i")
    some = f"sqrt({a.number(0)} % 10 * {index}) for {index} in 1..4"
    value = a.pick(f"sqrt({a.number(0)} % 10)", f"min({some})", f"max({some})")
    return f"({value} * 0.1 {a.order()} {a.pick('0.1', '0.15', '0.3')})"
