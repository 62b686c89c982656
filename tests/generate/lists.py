"""Lists, in expressions and in the state, and the small forms: `product`, `distinct`, unpacking, `&` and `-`."""

from itertools import product

from tests.generate.author import Store, Type, form


def _list_type(a, items, most):
    lists = (each for length in range(most + 1) for each in product(items.members, repeat=length))
    type_ = Type(a.name("Queue"), "list", tuple(f"[{', '.join(each)}]" for each in lists), items)
    a.lines.append(f"type {type_.name} = list({items.name}, {most})")
    return type_


def variable(a):
    """A variable or array of lists, or a list of lists, with a type of its own."""
    if a.maybe(0.2):
        rows = _list_type(a, a.pick(*(each for each in a.types if len(each.members) <= 2)), 2)
        return Store(a.name("v"), None, _list_type(a, rows, a.pick(1, 2, 2)))
    type_ = _list_type(a, a.pick(*(each for each in a.types if len(each.members) <= 4)), a.pick(1, 2, 2, 3))
    may_be_array = len(type_.members) ** 2 <= a.switches.most_states
    return Store(a.name("v"), a.types[0] if may_be_array and a.maybe(0.7) else None, type_)


def most(type_):
    return next(n for n in range(9) if sum(len(type_.items.members) ** k for k in range(n + 1)) == len(type_.members))


def any_list(a, depth, *kinds):
    """A list and the type of its members, which is most often that of a variable's."""
    types = [each.values.items for each in a.readable if each.values.items] * 9 + a.types
    items = a.pick(*(each for each in types if not kinds or each.kind in kinds))
    return a.write("list", items, depth=depth), items


def position(a):
    return a.pick("1", "2", f"{a.number(0)} % 4")


@form("list", 12, leaf=True)
def stored(a, items, depth):
    stores = [each for each in a.readable if each.values.items == items]
    return a.read(a.pick(*stores), 1) if stores else None


@form("list", 2, leaf=True)
def written(a, items, depth):
    return f"[{a.items(a.value(items, depth - 1) for _ in range(a.pick(0, 1, 2, 3)))}]"


@form("list", 2, leaf=True)
def string(a, items, depth):
    return '"' + "".join(a.random.choices("ab#", k=a.pick(0, 1, 3))) + '"' if items.kind == "strings" else None


@form("list", 2)
def joined(a, items, depth):
    return f"({a.write('list', items, depth=depth - 1)} + {a.write('list', items, depth=0)})"


@form("list", 2)
def sliced(a, items, depth):
    return f"{a.write('list', items, depth=depth - 1)}[{position(a)}..{position(a)}]"


@form("list")
def reversed_list(a, items, depth):
    return f"reverse({a.write('list', items, depth=depth - 1)})"


@form("list")
def comprehension(a, items, depth):
    with a.loop(items, depth - 1) as (_, loop):
        return f"[{a.value(items, 0)} {loop}]"


@form("number", 0.7)
def of_a_list(a, depth):
    numbers, items = any_list(a, depth - 1, "range", "ints")
    wanted, index = a.value(items, 0), a.name("i")
    found = f"where({numbers}, {wanted})"
    return a.pick(
        f"len({any_list(a, depth - 1)[0]})",
        f"len({a.write('set', a.pick(*a.types), depth=1)})",
        f"sum({numbers})",
        f"count({index} > {wanted} for {index} in {numbers})",
        found if a.risky() else f"({found} if {wanted} in {numbers} else 0)",
    )


@form("number", 0.3)
def multiplied(a, depth):
    index = a.name("i")
    several = f"product({a.number(0)} % 3, {a.number(0)} % 5)"
    return a.pick(
        several, f"product(({index} + {a.number(0)}) % 4 for {index} in {a.write('set', a.types[3], depth=1)})"
    )


@form("number", 0.4)
def taken_apart(a, depth):
    row, col, cells = a.name("i"), a.name("i"), a.write("set", a.of_kind("cell"), depth=1)
    pattern, members = a.pick(
        (f"({row}, {col})", cells),
        (f"({row}, {col},)", cells),
        (f"(_, ({row}, {col}), _)", f"[(1, {a.value(a.of_kind('cell'), 0)}, 2)]"),
    )
    position = f"{a.value(a.of_kind('cell'), 0)}[1 + {a.number(0)} % 2]"
    return a.pick(position, *[f"sum({row} * 3 - {col} for {pattern} in {members})"] * 3)


@form("condition", 0.7)
def about_lists(a, depth):
    ours, items = any_list(a, depth - 1, "range", "ints", "symbols", "strings", "cell")
    theirs = a.write("list", items, depth=0)
    return a.pick(f"({ours} {a.order()} {theirs})", f"({a.value(items, 0)} in {ours})", f"distinct({ours})")


@form("condition", 0.3)
def all_different(a, depth):
    return f"distinct({a.quantified(depth, a.number)})"


@form("value", 1)
def member(a, type_, depth):
    if type_.kind in ("list", "large"):
        return None
    members = a.write("list", type_, depth=depth - 1)
    members = members if a.risky() else f"([{a.member(type_)}] + {members})"
    return a.pick(f"last({members})", f"{members}[1 + {a.number(0)} % max(len({members}), 1)]")


@form("value", 30)
def fitting(a, type_, depth):
    if type_.kind != "list":
        return None
    members = a.write("list", type_.items, depth=depth)
    return members if a.risky() else f"{members}[1..{most(type_)}]"


@form("set", 0.3)
def narrowed(a, type_, depth):
    return f"({a.write('set', type_, depth=depth - 1)}) {a.pick('&', '-')} ({a.write('set', type_, depth=0)})"


@form("set", 0.1)
def narrowed_twice(a, type_, depth):
    return " & ".join(f"({a.write('set', type_, depth=0)})" for _ in range(3))


@form("effect", 12)
def stack_operation(a, variable):
    if not (items := variable.values.items):
        return None
    stack, item, place, room = a.read(variable, 1), a.value(items, 1), position(a), most(variable.values)
    guard, effect = a.pick(
        (f"len({stack}) < {room}", f"{stack} := {stack} + [{item}]"),
        (f"len({stack}) < {room}", f"{stack} := [{item}] + {stack}"),
        ("true", f"{stack} := {stack}[1..len({stack}) - 1]"),
        ("true", f"{stack} := {stack}[2..{room}]"),
        (f"{place} in 1..len({stack})", f"{stack}[{place}] := {item}"),
    )
    return effect if a.risky() else f"if {guard}: {effect}"


@form("effect", 24)
def in_an_inner_list(a, variable):
    """One write or several. Those to one row are a single write of that row."""
    if not (rows := variable.values.items) or not rows.items:
        return None
    name, row = variable.name, f"1 + {a.number(0)} % 2"
    first, second, index = f"{name}[{row}][1]", f"{name}[{row}][2]", a.name("i")
    effect = a.pick(
        f"{second} := {a.value(rows.items, 1)}",
        f"{first} := {second}, {second} := {first}",
        f"{name}[{row}][{index}] := {a.value(rows.items, 1)} for {index} in 1..len({name}[{row}])",
    )
    return effect if a.risky() else f"if {row} <= len({name}) and len({name}[{row}]) == 2: {effect}"
