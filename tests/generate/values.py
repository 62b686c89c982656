"""Members of a type, and sets within one."""

from tests.generate.author import form


@form("value", 24, leaf=True)
def local(a, type_, depth):
    names = [name for name, each in a.scope if each == type_]
    return a.pick(names[-1], *names) if names else None


@form("value", 12, leaf=True)
def stored(a, type_, depth):
    stores = [each for each in a.readable + a.tables if each.values == type_ and depth >= bool(each.indices)]
    return a.read(a.pick(*stores), depth) if stores else None


@form("value", 3, leaf=True)
def constant(a, type_, depth):
    return a.member(type_)


@form("value", 3)
def where(a, type_, depth):
    if not (arrays := [each for each in a.readable if each.indices == type_]):
        return None
    name, wanted, index = arrays[0].name, a.value(arrays[0].values, 0), a.name("i")
    guard = f" if any({name}[{index}] == {wanted} for {index} in {type_.name}) else {a.member(type_)}"
    return f"(where({name}, {wanted}){'' if a.switches.mistakes and a.maybe() else guard})"


@form("value", 6)
def confined(a, type_, depth):
    if type_.kind != "range":
        return None
    if a.risky():
        return f"({a.value(type_, depth - 1)} + {a.number(0)} % 2)"
    low, high, number = type_.members[0], type_.members[-1], a.number(depth - 1)
    return a.pick(f"({low} + {number} % {len(type_.members)})", f"min(max({number}, {low}), {high})")


@form("value", needs="decimals")
def whole_quotient(a, type_, depth):
    if type_.kind != "range":
        return None
    value, divisor = a.value(type_, depth - 1), f"(1 + {a.number(0)} % {a.pick(3, 50)})"
    return f"({value} / {divisor})" if a.risky() else f"({value} / {divisor} * {divisor})"


@form("value", 6)
def neighbour(a, type_, depth):
    if type_.kind != "cell":
        return None
    cell = a.value(type_, depth - 1)
    moved = cell + a.pick(" + (0, 1)", " + (1, 0,)", " - (0, 1)", " + (-1, 1)", " + -(1, 0)", " + 2 * (0, 1)")
    return f"({moved})" if a.risky() else f"({moved} if {moved} in Cell else {cell})"


@form("value", 6)
def truth(a, type_, depth):
    return a.condition(depth - 1) if type_.kind == "bool" else None


@form("value", 3)
def part_of_union(a, type_, depth):
    return a.value(a.types[2], depth) if type_.kind == "mixed" else None


@form("value", 2)
def conditional(a, type_, depth):
    return f"({a.value(type_, depth - 1)} if {a.condition(depth - 1)} else {a.value(type_, depth - 1)})"


@form("value", 0.5)
def passed_through_a_def(a, type_, depth):
    return f"either({a.items([a.condition(depth - 1), a.value(type_, depth - 1), a.value(type_, 0)])})"


@form("value", 3)
def from_the_picture(a, type_, depth):
    if type_.kind != "strings":
        return None
    return f"map[{a.items(f'1 + {a.number(depth - 1)} % 2' for _ in range(2))}]"


@form("set", 3, leaf=True)
def whole_type(a, type_, depth):
    return type_.name


@form("set", leaf=True)
def listed(a, type_, depth):
    return a.subset(type_)


@form("set", 2, leaf=True)
def span(a, type_, depth):
    return f"{type_.members[0]}..{a.value(type_, depth - 1)} - {a.pick(0, 1)}" if type_.kind == "range" else None


@form("set", 2, leaf=True)
def near(a, type_, depth):
    return f"near[{a.value(type_, depth - 1)}]" if type_ == a.node else None


@form("set", 0.3)
def union(a, type_, depth):
    return " | ".join([f"{{{a.value(type_, 0)}}}", *(a.subset(type_) for _ in range(a.pick(1, 2)))])


@form("set", 0.3)
def comprehension(a, type_, depth):
    with a.loop(type_, depth - 1) as (name, loop):
        return f"{{{name} {loop}}}"
