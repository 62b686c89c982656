"""A whole file: its types, constants, variables, starts, goal and heuristics."""

from itertools import product
from math import prod

from tests.generate import lists, numbers, rules
from tests.generate.author import BOOL, Store, Type, form


def file(a):
    _types(a)
    for declare, *_ in a.allowed("constant"):
        declare(a)
    _variables(a)
    for _ in range(a.random.randint(1, 3) * a.switches.rule_factor):
        if a.switches.automatic and a.maybe():
            rules.rule(a, is_automatic=True)
        rules.rule(a)
    if a.switches.automatic:
        rules.rule(a, is_automatic=True)
    for _ in range(a.random.randint(1, 3) if a.switches.several_starts and a.maybe(0.3) else 1):
        _start(a)
    _goal(a)
    for declare, *_ in a.allowed("extra"):
        declare(a)
    for _ in range(a.pick(0, 0, 0, 1, 2)):  # none of them is chosen
        a.lines.append(f"problem {a.name('other')}" + a.pick("", f" goal {a.condition(1)}"))
    return "\n".join(a.lines) + "\n"


def _type(a, name, kind, text, members):
    a.lines.append(f"type {name} = {text}")
    a.types.append(Type(name, kind, tuple(map(str, members))))


def _types(a):
    longest = 5 if a.switches.most_states < 10**6 else a.pick(5, 9, 17)
    for name in ("Low", "High"):
        low, size = a.pick(0, a.random.randint(-3, 2)), a.random.randint(1 + (name == "High"), longest)
        _type(a, name, "range", f"{low}..{low + size - 1}", range(low, low + size))
    odd = sorted(a.random.sample(range(-6, 12), a.random.randint(2, 4)))
    _type(a, "Odd", "ints", "{" + a.items(map(str, odd)) + "}", odd)
    colors = ["Red", "Green", "Blue", "Grey"][: a.random.randint(2, 4)]
    _type(a, "Color", "symbols", "{" + a.items(colors) + "}", colors)
    _type(a, "Maybe", "mixed", "High | {None}", (*a.types[2].members, "None"))
    rows, cols = a.random.randint(1, longest // 2), a.random.randint(2, longest // 2 + 1)
    fields = a.items([f"row: 1..{rows}", f"col: -1..{cols - 2}"])
    _type(a, "Cell", "cell", f"({fields})", product(range(1, rows + 1), range(-1, cols - 1)))
    _type(a, "Mark", "strings", """{"b", 'a', "#"}""", ['"b"', '"a"', '"#"'])


def whole(a, store):
    """A constant value for a variable or a table, in one of the ways to write it."""
    _, indices, values = store
    if indices is None:
        return a.pick(values.members[0], a.member(values), a.member(values))
    if a.maybe(0.15):
        return "[" + a.items(a.member(values) for _ in indices.members) + "]"
    if a.maybe(0.1):
        return f"{{{a.member(indices)}: {a.member(values)}, else: {values.members[0]}}}"
    if values == BOOL and a.maybe(0.3):
        return a.pick("{}", a.subset(indices))
    return "{" + a.items(f"{index}: {a.member(values)}" for index in indices.members) + "}"


@form("constant")
def tables(a):
    for _ in range(2):
        table = Store(a.name("table"), a.pick(*a.types[1:]), a.pick(*a.types))
        a.lines.append(f"const {table.name}[{a.items([table.indices.name])}] = {whole(a, table)}")
        a.tables.append(table)
    a.lines.append('const map = """\n  ab\n  #a\n"""')


@form("constant")
def graph(a):
    node = a.node = a.pick(*a.types[1:])
    pairs = list(product(node.members, repeat=2))
    arcs = a.random.sample(pairs, a.random.randint(1, min(len(pairs), 2 * len(node.members))))
    entries = a.items(f"({tail}, {head}): {a.random.randint(0, 9)}" for tail, head in arcs)
    a.lines.append(f"const arcs[{node.name}, {node.name}] = {{{entries}}}")
    a.lines.append(f"const near[{node.name}] = {{{a.items(f'{each}: {a.subset(node)}' for each in node.members)}}}")
    shares = (f"{a.random.randint(-3, 9)} / {a.pick(2, 10, 997, 1009, 1013, 1019)}" for _ in node.members)
    a.lines.append(f"const share[{node.name}] = [{a.items(shares)}]")


@form("constant")
def definitions(a):
    a.lines.append(f"def either({a.items([a.pick('c', 'c: bool'), 'yes', 'no'])}) = yes if c else no")
    a.lines.append("def twice(n: 0..2) = n + n  def three = 3  def four() = 4")
    if a.maybe(0.1):
        a.lines.append('use "grid.rules"  const nothing[1..0] = []')


def _variables(a):
    if a.switches.lists:
        a.variables = [lists.variable(a)]
    for _ in range(12):
        chosen = [*a.variables, Store(a.name("v"), a.pick(None, a.pick(*a.types[1:])), a.pick(*a.types))]
        states = prod(len(each.values.members) ** (len(each.indices.members) if each.indices else 1) for each in chosen)
        if len(chosen) <= 4 and states <= a.switches.most_states:
            a.variables = chosen
    a.variables = a.variables or [Store("flag", None, BOOL)]
    a.readable = list(a.variables)
    if a.switches.wide and a.maybe(0.3):
        size = a.random.randint(12, 70)
        places = Type(f"1..{size}", "range", tuple(map(str, range(1, size + 1))))
        _fixed(a, Store("ballast", places, a.pick(*a.types)))
    if a.switches.large and a.maybe():
        high = a.pick(17, 50, 1000, 10**6)
        _fixed(a, Store("big", None, Type(f"1..{high}", "large", ("3", "7", "10", str(high - 1)))))
    for name, indices, values in a.readable:
        a.lines.append(f"state {name}{f'[{indices.name}]' if indices else ''}: {values.name}")


def _fixed(a, store):
    a.readable.insert(a.random.randint(0, len(a.readable)), store)
    a.fixed.append((store.name, whole(a, store)))


def _start(a):
    prefix, settings = "", [f"{name} = {value}" for name, value in a.fixed]
    for variable in a.variables:
        name, indices, values = variable
        index = a.name("i")
        if indices and a.maybe(0.1):
            settings.append(f"{name}[{index}] = {a.member(values)} for {index} in {indices.name}")
        elif indices and a.maybe(0.1):
            settings.append(f"{name} = {{{index}: {a.member(values)} for {index} in {indices.name}}}")
        elif not (indices or prefix) and a.switches.several_starts and a.maybe(0.05):
            prefix = f"for {index} in {a.subset(values)}: "
            settings.append(f"{name} = {index}")
        else:
            settings.append(f"{name} = {whole(a, variable)}")
    a.lines.append(f"start {prefix}{', '.join(settings)}")


def _goal(a):
    conjuncts = [f"{each.name} == {whole(a, each)}" for each in a.variables]
    if a.switches.partial_goals and a.maybe(0.7):
        conjuncts = [each for each in conjuncts if a.maybe(0.3)] + [a.condition(2)]
    else:
        conjuncts += [f"{name} == {value}" for name, value in a.fixed]
    a.lines.append("goal " + " and ".join(conjuncts))


@form("extra")
def heuristic(a):
    a.lines.append(f"heuristic guess = abs({numbers.aggregate(a, 2)})")


@form("extra", needs="goal_reads")
def heuristic_between_states(a):
    if a.switches.partial_goals:
        return
    differences = []
    for name, indices, values in a.variables:
        cell = f"{name}[k]" if indices else name
        numeric = values.kind in ("range", "ints")
        difference = f"abs(goal.{cell} - {cell})" if numeric else f"(1 if goal.{cell} != {cell} else 0)"
        differences.append(f"sum({difference} for k in {indices.name})" if indices else difference)
    with a.reading([*a.variables, *(each._replace(name=f"goal.{each.name}") for each in a.variables)]):
        differences.append(f"abs({a.fraction(1) if a.switches.decimals and a.maybe(0.3) else a.number(2)})")
    total = " + ".join(differences)
    a.lines.append(f"heuristic between = {f'sqrt({total})' if a.switches.roots and a.maybe(0.3) else total}")


@form("extra", needs="deadends")
def deadend(a):
    if a.maybe(0.3):
        a.lines.append(f"deadend {a.condition(1)} and {a.condition(1)}")


@form("extra")
def invariant_and_drawing(a):
    name, indices, values = a.pick(*a.variables)
    if indices is None and a.maybe(0.2):
        a.lines.append(f"invariant {name} in {values.name}")
    if a.maybe(0.2):
        a.lines.append(f"show {name}[k] for k in {indices.name}" if indices else f"show {name}")


@form("extra")
def questions(a):
    """Only `consult` heeds them. They depend on the file so far, and draw nothing from its random numbers."""
    name, indices, values = a.variables[0]
    if values.kind != "list" and not a.switches.lists and len(a.lines) % 2:
        cells = f"{name}[asked]" if indices else name
        question = ', "What is it?"' if len(a.lines) % 4 == 1 else ""
        a.lines.append(f"ask {cells}{question}" + (f" for asked in {indices.name}" if indices else ""))


@form("extra", needs="branches")
def symmetry(a):
    a.lines.append(f"symmetry {a.write('effect', a.pick(*a.variables))}")


@form("extra", needs="games")
def game(a):
    a.lines.append(f"maximize {a.condition(1)}  payoff {a.number(1)}")
