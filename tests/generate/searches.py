"""`reachable` and `distances`, over the type `a.node`. The defs that they name are declared after the rules."""

from tests.generate.author import form


def _search(a, function, depth):
    """None inside the defs themselves, which must not depend on each other."""
    if a.node is None or any(name == "node" for name, _ in a.scope):
        return None
    source = a.value(a.node, depth - 1) if a.maybe(0.8) else f"({a.write('set', a.node, depth=0)})"
    steps = ["link", f"road, abs({a.number(0)}) % 3"]
    if a.variables and all(each in a.readable for each in a.variables):
        steps += ["gated", "gated", "onward", f"toll, {a.value(a.node, 0)}"]
    return f"{function}({source}, {a.pick(*steps)})"


@form("set", 1)
def reached(a, type_, depth):
    return _search(a, a.pick("reachable", "reachable", "distances"), depth) if type_ == a.node else None


@form("condition", 1)
def is_reached(a, depth):
    search = _search(a, a.pick("reachable", "distances"), depth)
    return search and f"({a.value(a.pick(a.node, a.node, a.of_kind('range')), depth - 1)} in {search})"


@form("number", 0.6)
def size_of_region(a, depth):
    search, index = _search(a, "reachable", depth), a.name("i")
    return search and a.pick(f"len({search})", f"count({index} != {a.member(a.node)} for {index} in {search})")


@form("value", 1)
def first_of_region(a, type_, depth):
    if type_ != a.node or type_.kind == "mixed" or not _search(a, "reachable", 0):
        return None
    index, steps = a.name("i"), "gated" if a.variables and all(each in a.readable for each in a.variables) else "link"
    return f"{a.pick('min', 'min', 'max')}({index} for {index} in reachable({a.value(type_, depth - 1)}, {steps}))"


@form("number", 1)
def least_cost(a, depth):
    """The costs are halves."""
    if not (search := _search(a, "distances", depth)):
        return None
    target = a.value(a.node, 0)
    return f"(2 * {search}[{target}] // 1{'' if a.risky() else f' if {target} in {search} else -1'})"


@form("extra")
def steps(a):
    name = a.node.name
    a.lines.append(f"def link(node: {name}) = near[node]")
    a.lines.append(f"def road(node: {name}, extra) = {{n: arcs[node, n] + extra for n in {name} if (node, n) in arcs}}")
    with a.reading(a.variables):
        a.scope.append(("node", a.node))
        onward = a.write("set", a.node, depth=1)
        if a.maybe():
            onward = f"{{{a.value(a.node, 1)}, {a.value(a.node, 0)}}} if {a.condition(1)} else {onward}"
        a.lines.append(f"def onward(node: {name}) = {onward}")
        a.scope.append(("n", a.node))
        a.lines.append(f"def gated(node: {name}) = {{n for n in {a.pick('near[node]', name)} if {_gate(a)}}}")
        a.scope.append(("other", a.node))
        cost = a.number(0) if a.risky() else f"{a.number(1)} % 4" + (" / 2" if a.switches.decimals else "")
        a.lines.append(f"def toll(node: {name}, other: {name}) = {{n: {cost} for n in near[node] if {_gate(a)}}}")
        del a.scope[-3:]


def _gate(a):
    """Most often a test of the cell that a step leads to."""
    arrays = [each for each in a.readable if each.indices == a.node]
    if arrays and a.maybe(0.7):
        return f"{(array := a.pick(*arrays)).name}[n] != {a.member(array.values)}"
    return a.condition(1)
