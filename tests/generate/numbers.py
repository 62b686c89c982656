"""Integers, fractions and costs."""

from tests.generate.author import form


@form("number", 6, leaf=True)
def numeric_value(a, depth):
    if a.risky():
        scalars = a.scope + [(each.name, each.values) for each in a.readable if not each.indices]
        return a.pick(*[name for name, each in scalars if each.kind == "mixed"], "1")
    known = [each for _, each in a.scope] + [each.values for each in a.readable]
    numeric = [each for each in known if each.kind in ("range", "ints")] or [a.of_kind("range")]
    return f"({a.value(a.pick(*numeric), depth)})"


@form("number", 4)
def binary(a, depth):
    return f"({a.number(depth - 1)} {a.pick('+', '-', '*')} {a.number(depth - 1)})"


@form("number", 0.5)
def signed(a, depth):
    return (
        f"({a.pick('+', '-')}{a.number(depth - 1)} + {a.number(0)} {a.pick('+', '-')} {a.pick('1', 'three', 'four()')})"
    )


@form("number", 2)
def integer_division(a, depth):
    divisor = a.number(depth - 1) if a.risky() else a.pick("2", "3", "-2", f"(1 + abs({a.number(0)}))")
    return f"({a.number(depth - 1)} {a.pick('//', '%')} {divisor})"


@form("number", 2)
def of_cells(a, depth):
    cell, other = (a.value(a.of_kind("cell"), depth - 1) for _ in range(2))
    return a.pick(f"{cell}.row", f"{cell}.col", f"distance({cell}, {other})")


@form("number")
def arc(a, depth):
    pair = f"({a.value(a.node, depth - 1)}, {a.value(a.node, depth - 1)})"
    return f"arcs[{pair}]" if a.risky() else f"(arcs[{pair}] if {pair} in arcs else -1)"


@form("number")
def function(a, depth):
    return a.pick(f"max({a.number(depth - 1)}, {a.number(0)})", f"({a.number(0)} ** 2)", f"twice({a.number(0)} % 3)")


@form("number", 4)
def aggregate(a, depth):
    name = a.pick("min", "max") if a.risky() else a.pick("count", "sum")
    return f"{name}({a.quantified(depth, a.condition if name == 'count' else a.number)})"


@form("number")
def extreme(a, depth):
    index = a.name("i")
    return f"{a.pick('min', 'max')}({a.number(depth - 1)} * {index} for {index} in Odd)"


@form("number", needs="decimals")
def floor(a, depth):
    return f"({a.fraction(1)} // {a.pick('1', '0.3', '(1 / 3)')} % 7)"


@form("number", 0.5, needs="decimals")
def rounded(a, depth):
    return f"(round({a.fraction(0)}) % 7)"


@form("number", 0.3, needs="roots")
def integer_root(a, depth):
    return f"(sqrt({a.number(0)} % 30) // 1)"


def divisor(a):
    """Never 0, unless mistakes are allowed. Its range may be wide, though it takes few values."""
    if a.risky():
        return a.number(0)
    if any(each.name == "big" for each in a.readable) and a.maybe():
        return "big"
    size = f"({a.pick(1, 3, 7)} + {a.number(0)} % {a.pick(3, 20, 50, 1000)})"
    return a.pick(size, size, size, f"(-{size})")


@form("fraction", 2, leaf=True)
def decimal(a, depth):
    return f"({a.number(0)} * {a.pick('0.1', '0.35', '2.5', '1')})"


@form("fraction", 4, leaf=True)
def quotient(a, depth):
    return f"({a.number(0)} / {divisor(a)})"


@form("fraction", leaf=True)
def tabled(a, depth):
    return f"share[{a.value(a.node, 0)}]"


@form("fraction", 3)
def combined(a, depth):
    return f"({a.fraction(depth - 1)} {a.pick('+', '-', '*')} {a.fraction(0)})"


@form("fraction")
def remainder(a, depth):
    return f"({a.fraction(0)} % {a.pick('0.75', '(-1 / 3)', f'(2 / {divisor(a)})')})"


@form("fraction")
def power(a, depth):
    base = a.pick("1.05", "2", "0.5", f"(2 + {a.number(0)} % 3)")
    return f"({base} ** ({a.number(0)} % 4 - {a.pick(0, 2)}))"


@form("fraction", 2)
def chosen(a, depth):
    first, second = a.fraction(depth - 1), a.fraction(0)
    return a.pick(f"({first} if {a.condition(0)} else {second})", f"{a.pick('min', 'max')}({first}, abs({second}))")


@form("fraction", 3)
def gathered(a, depth):
    index = a.name("i")
    body = f"({a.number(0)} + {index}) / ({index} + {a.number(0)} % {a.pick(3, 50)})"
    return f"{a.pick('sum', 'min', 'max')}({body} for {index} in 1..1 + {a.number(0)} % 3)"


def amount(a):
    with a.reading(a.readable if a.switches.state_costs else []):
        return a.number(1)


@form("cost", 7)
def whole_cost(a):
    number = amount(a)
    return number if a.risky() else a.pick(f"abs({number})", f"1 + {number} % 3", a.pick("0", "2", "5"))


@form("cost", 3, needs="decimals")
def decimal_cost(a):
    return f"({whole_cost(a)}) * {a.pick('0.1', '2.5')} + 0.2"


@form("cost", needs="decimals")
def reciprocal_cost(a):
    return f"1 / (1 + {amount(a)} % 4)"


@form("cost", 8, needs="roots")
def irrational_cost(a):
    return a.pick("sqrt(2)", "sqrt(3)", f"sqrt(1 + {amount(a)} % 3)")
