"""Rules, with their preconditions and effects."""

from math import prod

from tests.generate.author import form


def rule(a, is_automatic=False):
    a.scope = [(a.name("p"), a.pick(a.node, *a.types)) for _ in range(a.pick(0, 1, 1, 2, 2, 3))]
    while prod(len(type_.members) for _, type_ in a.scope) > 200:
        a.scope.pop()
    parameters = a.items(f"{name}: {type_.name}" for name, type_ in a.scope)
    heading = f"{'auto ' * is_automatic}rule {a.name('RULE')}"
    a.lines.append(heading + (f"({parameters})" if parameters or a.maybe(0.2) else ""))
    for _ in range(a.pick(0, 1, 1, 2, 3)):
        a.lines.append(f"  {_step(a)}")
    keyword = a.pick("then", "split", "outcome") if a.switches.branches and not is_automatic else "then"
    targets = a.random.sample(a.variables, a.random.randint(1, min(2, len(a.variables))))
    for variable in targets + [each for each in targets if a.risky()]:
        if is_automatic and not a.risky():
            effect = _lowering(a, variable)
        else:
            effect = a.write("effect", variable) if a.switches.lossy else reversible(a, variable)
        a.lines.append(f"  {keyword} {effect}")
    if a.switches.gains:
        amount = a.write("cost")
        a.lines.append(f"  gain {a.pick(amount, f'-({amount})', f'-({amount})', f'1 - ({amount})')}")
    elif a.switches.costs and a.maybe():
        a.lines.append(f"  cost {a.write('cost')}")
    if a.maybe(0.15):
        a.lines.append("  say " + ", ".join(a.value(a.pick(*a.types), 1) for _ in range(a.pick(1, 2, 3))))
    if a.switches.ranks and a.maybe(0.3):
        with a.reading(a.pick([], a.readable)):
            scaling = a.pick("", "", " / 4", " * 0.5", f" / (1 + {a.number(0)} % 50)") if a.switches.decimals else ""
            a.lines.append(f"  rank {a.number(2)}{scaling}")
    a.scope = []


def _lowering(a, variable):
    """An effect that gives a cell an earlier member of its type, which cannot go on for ever."""
    members, cell = variable.values.members, a.read(variable, 1)
    earlier, later = sorted(a.random.sample(range(len(members)), 2)) if len(members) > 1 else (0, 0)
    return f"if {cell} == {members[later]}: {cell} := {members[earlier]}"


def _step(a):
    if a.maybe(0.75):
        return f"when {_restriction(a) if a.scope and a.maybe() else a.condition(2)}"
    type_ = a.pick(*a.types)
    value = a.value(type_, 2)
    a.scope.append((a.name("x"), type_))
    return f"let {a.scope[-1][0]} = {value}"


def _restriction(a):
    """The kinds of precondition that leave a parameter few values."""
    name, type_ = a.pick(*a.scope)
    options = [f"{name} {a.pick('==', '!=')} {a.value(type_, 2)}"]
    if type_.kind == "range":
        options += [f"{name} {a.pick('+', '-')} {a.number(0)} {a.order()} {a.number(1)}"] * 2
    if type_ == a.node:
        options += [f"({a.value(type_, 1)}, {name}) in arcs", f"{name} in near[{a.value(type_, 1)}]"]
    for array in (each for each in a.readable if each.indices):
        if array.indices == type_:
            options.append(f"{array.name}[{name}] {a.pick('==', '!=')} {a.value(array.values, 0)}")
        if array.values == type_ or (array.values.kind, type_.name) == ("mixed", "High"):
            index = a.name("i")
            test = f"{array.name}[{index}] != {name}"
            if type_.kind == "range" and (array.values == type_ or a.switches.mistakes):
                test += a.pick("", f" and abs({array.name}[{index}] - {name}) != {a.number(0)}")
            members = a.write("set", array.indices, depth=1)
            options.append(f"{a.pick('all', 'all', 'any')}({test} for {index} in {members})")
    return a.pick(*options)


def _prefix(a):
    return f"if {a.condition(1)}: " if a.maybe(0.25) else ""


@form("effect", 4)
def one_cell(a, variable):
    return f"{_prefix(a)}{a.read(variable, 2)} := {a.value(variable.values, 2)}"


@form("effect", 4)
def many_cells(a, variable):
    name, indices, values = variable
    if indices is None:
        return None
    prefix = _prefix(a)
    with a.loop(indices, 1) as (index, loop):
        effect = f"{name}[{a.value(indices, 1) if a.risky() else index}] := {a.value(values, 2)}"
    return f"{loop}: {effect}" if a.maybe() else f"{prefix}{effect} {loop}"


@form("effect")
def whole_array(a, variable):
    name, indices, values = variable
    if indices is None:
        return None
    listed = "[" + a.items(a.value(values, 0) for _ in indices.members) + "]"
    by_key = f"{{{a.value(indices, 0)}: {a.value(values, 1)}, else: {a.value(values, 0)}}}"
    return f"{_prefix(a)}{name} := {a.pick(listed, by_key)}"


@form("effect", 2)
def guarded_reversible(a, variable):
    return _prefix(a) + reversible(a, variable) if variable.indices else None


def reversible(a, variable):
    _, indices, values = variable
    with a.reading([]):
        cell, other = a.read(variable, 1), a.read(variable, 1)
    if indices and a.maybe():
        return f"{cell} := {other}, {other} := {cell}"
    if values.kind == "range":
        return f"{cell} := {values.members[0]} + ({cell} + {a.pick(1, 2, 3)}) % {len(values.members)}"
    first, last = values.members[0], values.members[-1]
    return f"{cell} := {first} if {cell} == {last} else {last} if {cell} == {first} else {cell}"
