"""Random rule files, as text.

`rule_files(...)` is a Hypothesis strategy, and `rule_file(random, ...)` makes one file from a seed. By default a file
has no run-time mistake in any state, at most 600 states, and a goal that may or may not be reachable.
"""

from dataclasses import dataclass
from itertools import product
from math import prod
from random import Random
from typing import NamedTuple

from hypothesis import strategies


@dataclass(frozen=True)
class Switches:
    """Each allows a feature; a given file may still lack it."""

    mistakes: bool = False  # run-time mistakes; the checker may refuse a file where it is sure of one
    partial_goals: bool = True  # otherwise the goal names one state
    deadends: bool = True
    lossy: bool = True  # otherwise no rule instance maps two states to one
    several_starts: bool = True
    costs: bool = True  # otherwise every move costs 1
    state_costs: bool = True  # costs that read the state
    decimals: bool = True
    ranks: bool = True
    wide: bool = True  # cells that are read but never change, to make a state of several words
    branches: bool = False  # `split` and `outcome`, and a `symmetry` that need not be a true one
    most_states: int = 600


def rule_files(**switches):
    return strategies.randoms(use_true_random=True).map(lambda random: rule_file(random, **switches))


def rule_file(random, **switches):
    return _Author(random, Switches(**switches)).file()


class Type(NamedTuple):
    name: str
    kind: str  # "range", "ints", "bool", "symbols", "mixed" or "cell"
    members: tuple[str, ...]


class Store(NamedTuple):
    """A state variable or a table."""

    name: str
    indices: Type | None
    values: Type


BOOL = Type("bool", "bool", ("false", "true"))


class _Author:
    def __init__(self, random: Random, switches: Switches):
        self.random, self.switches = random, switches
        self.lines, self.types, self.tables, self.variables = [], [BOOL], [], []
        self.scope = []  # (name, type) of each parameter and loop variable
        self.readable = []
        self.names = 0

    def pick(self, *options):
        return self.random.choice(options)

    def maybe(self, chance=0.5):
        return self.random.random() < chance

    def risky(self):
        return self.switches.mistakes and self.maybe(0.12)

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def member(self, type_):
        return self.random.choice(type_.members)

    def of_kind(self, *kinds):
        return self.random.choice([each for each in self.types if each.kind in kinds])

    # Declarations

    def file(self):
        self.declare_types()
        self.declare_tables()
        fixed = self.declare_variables()
        for _ in range(self.random.randint(1, 3)):
            self.rule()
        for _ in range(self.random.randint(1, 3) if self.switches.several_starts and self.maybe(0.3) else 1):
            self.lines.append(
                "start "
                + ", ".join(
                    [f"{each.name} = {self.whole(each)}" for each in self.variables]
                    + [f"{name} = {value}" for name, value in fixed]
                )
            )
        self.goal(fixed)
        if self.switches.deadends and self.maybe(0.3):
            self.lines.append(f"deadend {self.condition(1)} and {self.condition(1)}")
        self.lines.append(f"heuristic guess = abs({self.aggregate(2)})")
        if self.switches.branches:
            self.lines.append(f"symmetry {self.clause(self.pick(*self.variables))}")
        return "\n".join(self.lines) + "\n"

    def declare_type(self, name, kind, text, members):
        self.lines.append(f"type {name} = {text}")
        self.types.append(Type(name, kind, tuple(map(str, members))))
        return self.types[-1]

    def declare_types(self):
        longest = 5 if self.switches.most_states < 10**6 else self.pick(5, 9, 17)
        for name in ("Low", "High"):
            low, size = self.random.randint(-3, 2), self.random.randint(1 + (name == "High"), longest)
            self.declare_type(name, "range", f"{low}..{low + size - 1}", range(low, low + size))
        odd = sorted(self.random.sample(range(-6, 12), self.random.randint(2, 4)))
        self.declare_type("Odd", "ints", "{" + ", ".join(map(str, odd)) + "}", odd)
        colors = ["Red", "Green", "Blue", "Grey"][: self.random.randint(2, 4)]
        self.declare_type("Color", "symbols", "{" + ", ".join(colors) + "}", colors)
        self.declare_type("Maybe", "mixed", "High | {None}", (*self.types[2].members, "None"))
        rows, cols = self.random.randint(1, longest // 2), self.random.randint(2, longest // 2 + 1)
        cells = product(range(1, rows + 1), range(-1, cols - 1))
        self.declare_type("Cell", "cell", f"(row: 1..{rows}, col: -1..{cols - 2})", cells)

    def declare_tables(self):
        for _ in range(2):
            table = Store(self.name("table"), self.pick(*self.types[1:]), self.pick(*self.types))
            self.lines.append(f"const {table.name}[{table.indices.name}] = {self.whole(table)}")
            self.tables.append(table)
        self.node = self.pick(*self.types[1:])
        pairs = list(product(self.node.members, repeat=2))
        arcs = self.random.sample(pairs, self.random.randint(1, min(len(pairs), 2 * len(self.node.members))))
        entries = ", ".join(f"({a}, {b}): {self.random.randint(0, 9)}" for a, b in arcs)
        self.lines.append(f"const arcs[{self.node.name}, {self.node.name}] = {{{entries}}}")
        near = ", ".join(f"{each}: {self.subset(self.node)}" for each in self.node.members)
        self.lines.append(f"const near[{self.node.name}] = {{{near}}}")

    def declare_variables(self):
        """Gives the names and values of the variables that never change."""
        for _ in range(12):
            variable = Store(self.name("v"), self.pick(None, self.pick(*self.types[1:])), self.pick(*self.types))
            chosen = [*self.variables, variable]
            states = prod(
                len(each.values.members) ** (len(each.indices.members) if each.indices else 1) for each in chosen
            )
            if len(chosen) <= 4 and states <= self.switches.most_states:
                self.variables = chosen
        self.variables = self.variables or [Store("flag", None, BOOL)]
        self.readable, fixed = list(self.variables), []
        if self.switches.wide and self.maybe(0.3):
            size = self.random.randint(12, 70)
            ballast = Store(
                "ballast", Type(f"1..{size}", "range", tuple(map(str, range(1, size + 1)))), self.pick(*self.types)
            )
            self.readable.insert(self.random.randint(0, len(self.readable)), ballast)
            fixed.append((ballast.name, self.whole(ballast)))
        for name, indices, values in self.readable:
            self.lines.append(f"state {name}{f'[{indices.name}]' if indices else ''}: {values.name}")
        return fixed

    def whole(self, store):
        if store.indices is None:
            return self.member(store.values)
        return "{" + ", ".join(f"{index}: {self.member(store.values)}" for index in store.indices.members) + "}"

    def subset(self, type_):
        kept = [each for each in type_.members if self.maybe()] or [self.member(type_)]
        return "{" + ", ".join(kept) + "}"

    def goal(self, fixed):
        conjuncts = [f"{each.name} == {self.whole(each)}" for each in self.variables]
        if self.switches.partial_goals and self.maybe(0.7):
            conjuncts = [each for each in conjuncts if self.maybe(0.3)] + [self.condition(2)]
        else:
            conjuncts += [f"{name} == {value}" for name, value in fixed]
        self.lines.append("goal " + " and ".join(conjuncts))

    # Rules

    def rule(self):
        self.scope = [(self.name("p"), self.pick(self.node, *self.types)) for _ in range(self.pick(0, 1, 1, 2, 2, 3))]
        while prod(len(type_.members) for _, type_ in self.scope) > 200:
            self.scope.pop()
        parameters = ", ".join(f"{name}: {type_.name}" for name, type_ in self.scope)
        self.lines.append(f"rule {self.name('RULE')}" + (f"({parameters})" if parameters else ""))
        for _ in range(self.pick(0, 1, 1, 2, 3)):
            if self.maybe(0.25):
                type_ = self.pick(*self.types)
                value = self.value(type_, 2)
                self.scope.append((self.name("x"), type_))
                self.lines.append(f"  let {self.scope[-1][0]} = {value}")
            else:
                self.lines.append(f"  when {self.restriction() if self.scope and self.maybe() else self.condition(2)}")
        keyword = self.pick("then", "split", "outcome") if self.switches.branches else "then"
        targets = self.random.sample(self.variables, self.random.randint(1, min(2, len(self.variables))))
        for variable in targets + [each for each in targets if self.risky()]:
            self.lines.append(
                f"  {keyword} {self.clause(variable) if self.switches.lossy else self.reversible(variable)}"
            )
        if self.switches.costs and self.maybe():
            self.lines.append(f"  cost {self.cost()}")
        if self.switches.ranks and self.maybe(0.3):
            rank = self.without_state(self.number, 2) if self.maybe() else self.number(2)
            self.lines.append(f"  rank {rank}{self.pick('', '', ' / 4', ' * 0.5') if self.switches.decimals else ''}")
        self.scope = []

    def without_state(self, write, *arguments):
        readable, self.readable = self.readable, []
        text = write(*arguments)
        self.readable = readable
        return text

    def cost(self):
        amount = self.number(1) if self.switches.state_costs else self.without_state(self.number, 1)
        amount = amount if self.risky() else self.pick(f"abs({amount})", f"1 + {amount} % 3", self.pick("0", "2", "5"))
        return f"({amount}) * {self.pick('0.1', '2.5')} + 0.2" if self.switches.decimals and self.maybe(0.3) else amount

    def restriction(self):
        """The kinds of precondition that leave a parameter few values."""
        name, type_ = self.pick(*self.scope)
        arrays = [each for each in self.readable if each.indices]
        options = [f"{name} {self.pick('==', '!=')} {self.value(type_, 2)}"]
        if type_.kind == "range":
            options += [f"{name} {self.pick('+', '-')} {self.number(0)} {self.order()} {self.number(1)}"] * 2
        if type_ == self.node:
            options += [f"({self.value(type_, 1)}, {name}) in arcs", f"{name} in near[{self.value(type_, 1)}]"]
        for array in arrays:
            if array.indices == type_:
                options.append(f"{array.name}[{name}] {self.pick('==', '!=')} {self.value(array.values, 0)}")
            if array.values == type_ or (array.values.kind, type_.name) == ("mixed", "High"):
                index = self.name("i")
                test = f"{array.name}[{index}] != {name}"
                if type_.kind == "range" and (array.values == type_ or self.switches.mistakes):
                    test += self.pick("", f" and abs({array.name}[{index}] - {name}) != {self.number(0)}")
                options.append(
                    f"{self.pick('all', 'all', 'any')}({test} for {index} in {self.members(array.indices, 1)})"
                )
        return self.pick(*options)

    def clause(self, variable):
        """Effects on one variable that agree with each other, unless mistakes are allowed."""
        name, indices, values = variable
        prefix = f"if {self.condition(1)}: " if self.maybe(0.25) else ""
        if indices is None:
            return f"{prefix}{name} := {self.value(values, 2)}"
        if self.maybe(0.2):
            return prefix + self.reversible(variable)
        if self.maybe():
            return f"{prefix}{name}[{self.value(indices, 1)}] := {self.value(values, 2)}"
        index, loop = self.enter(indices, 1)
        effect = f"{name}[{self.value(indices, 1) if self.risky() else index}] := {self.value(values, 2)}"
        self.scope.pop()
        return f"{loop}: {effect}" if self.maybe() else f"{prefix}{effect} {loop}"

    def reversible(self, variable):
        name, indices, values = variable
        if indices and self.maybe():
            first, second = (self.without_state(self.value, indices, 0) for _ in range(2))
            return f"{name}[{first}] := {name}[{second}], {name}[{second}] := {name}[{first}]"
        cell = f"{name}[{self.without_state(self.value, indices, 0)}]" if indices else name
        if values.kind == "range":
            return f"{cell} := {values.members[0]} + ({cell} + {self.pick(1, 2, 3)}) % {len(values.members)}"
        first, last = values.members[0], values.members[-1]
        return f"{cell} := {first} if {cell} == {last} else {last} if {cell} == {first} else {cell}"

    # Expressions

    def order(self):
        return self.pick("==", "!=", "<", "<=", ">", ">=")

    def members(self, type_, depth):
        """A set within a type."""
        options = [type_.name] * 3 + [self.subset(type_)]
        if type_.kind == "range":
            options += [f"{type_.members[0]}..{self.value(type_, depth - 1)} - {self.pick(0, 1)}"] * 2
        if type_ == self.node:
            options += [f"near[{self.value(type_, depth - 1)}]"] * 2
        return self.pick(*options)

    def enter(self, type_, depth):
        """Brings a loop variable into scope."""
        name = self.name("i")
        loop = f"for {name} in {self.members(type_, depth)}"
        self.scope.append((name, type_))
        return name, loop + (f" if {self.condition(depth - 1)}" if self.maybe(0.3) else "")

    def read(self, store, depth):
        return f"{store.name}[{self.value(store.indices, depth - 1)}]" if store.indices else store.name

    def value(self, type_, depth):
        """An expression whose value belongs to a type."""
        names = [name for name, each in self.scope if each == type_]
        stores = [each for each in self.readable + self.tables if each.values == type_ and depth >= bool(each.indices)]
        if names and self.maybe(0.6):
            return self.pick(names[-1], *names)
        if stores and self.maybe(0.6):
            return self.read(self.pick(*stores), depth)
        if depth <= 0 or self.maybe(0.15):
            return self.member(type_)
        if arrays := [each for each in self.readable if each.indices == type_ and self.maybe(0.4)]:
            name, wanted, index = arrays[0].name, self.value(arrays[0].values, 0), self.name("i")
            guard = f" if any({name}[{index}] == {wanted} for {index} in {type_.name}) else {self.member(type_)}"
            return f"(where({name}, {wanted}){'' if self.switches.mistakes and self.maybe() else guard})"
        if type_.kind == "range" and self.maybe(0.8):
            low, high, number = type_.members[0], type_.members[-1], self.number(depth - 1)
            if self.risky():
                return f"({self.value(type_, depth - 1)} + {self.number(0)} % 2)"
            return self.pick(f"({low} + {number} % {len(type_.members)})", f"min(max({number}, {low}), {high})")
        if type_.kind == "cell" and self.maybe(0.8):
            cell = self.value(type_, depth - 1)
            moved = f"{cell} + {self.pick('(0, 1)', '(1, 0)', '(0, -1)', '(-1, 1)')}"
            return f"({moved})" if self.risky() else f"({moved} if {moved} in Cell else {cell})"
        if type_.kind == "bool":
            return self.condition(depth - 1)
        if type_.kind == "mixed" and self.maybe():
            return self.value(self.types[2], depth)
        return f"({self.value(type_, depth - 1)} if {self.condition(depth - 1)} else {self.value(type_, depth - 1)})"

    def number(self, depth):
        choice = self.random.randrange(10) if depth > 0 else 0
        if choice < 3:
            if self.risky():
                return self.pick(
                    *[
                        name
                        for name, each in self.scope
                        + [(each.name, each.values) for each in self.readable if not each.indices]
                        if each.kind == "mixed"
                    ],
                    "1",
                )
            known = [each for _, each in self.scope] + [each.values for each in self.readable]
            numeric = [each for each in known if each.kind in ("range", "ints")] or [self.of_kind("range")]
            return f"({self.value(self.pick(*numeric), depth)})"
        if choice < 5:
            return f"({self.number(depth - 1)} {self.pick('+', '-', '*')} {self.number(depth - 1)})"
        if choice == 5:
            divisor = (
                self.number(depth - 1) if self.risky() else self.pick("2", "3", "-2", f"(1 + abs({self.number(0)}))")
            )
            return f"({self.number(depth - 1)} {self.pick('//', '%')} {divisor})"
        if choice == 6:
            cell, other = (self.value(self.of_kind("cell"), depth - 1) for _ in range(2))
            return self.pick(f"{cell}.row", f"{cell}.col", f"distance({cell}, {other})")
        if choice == 7:
            pair = f"({self.value(self.node, depth - 1)}, {self.value(self.node, depth - 1)})"
            arc = f"arcs[{pair}]" if self.risky() else f"(arcs[{pair}] if {pair} in arcs else -1)"
            return self.pick(arc, f"max({self.number(depth - 1)}, {self.number(0)})", f"({self.number(0)} ** 2)")
        return self.aggregate(depth)

    def quantified(self, depth, body):
        """`body for …`, most often about the cells of one array."""
        arrays = [each for each in self.readable if each.indices]
        array = self.pick(*arrays) if arrays and self.maybe(0.8) else None
        index, loop = self.enter(array.indices if array else self.pick(*self.types), depth)
        if array:
            self.scope.append((f"{array.name}[{index}]", array.values))
        text = body(depth - 1)
        if array:
            self.scope.pop()
        self.scope.pop()
        return f"{text} {loop}"

    def aggregate(self, depth):
        function = self.pick("min", "max") if self.risky() else self.pick("count", "sum")
        return f"{function}({self.quantified(depth, self.condition if function == 'count' else self.number)})"

    def condition(self, depth):
        choice = self.random.randrange(10 if depth > 0 else 5)
        if choice < 3:
            known = [(name, each) for name, each in self.scope[-2:]]
            known += (
                [(self.read(each, 1), each.values) for each in self.readable if not known or self.maybe(0.2)]
                if depth >= 0
                else []
            )
            text, type_ = self.pick(*known) if known else ("true", BOOL)
            if choice == 0:
                return f"({text} {self.pick('in', 'not in')} {self.subset(type_)})"
            return f"({text} {self.pick('==', '!=')} {self.value(type_, min(depth, 1))})"
        if choice < 5:
            chain = f" {self.order()} {self.number(0)}" if self.maybe(0.1) else ""
            return f"({self.number(depth)} {self.order()} {self.number(depth - 1)}{chain})"
        if choice < 7:
            return f"({self.condition(depth - 1)} {self.pick('and', 'or', 'and not')} {self.condition(depth - 1)})"
        if choice == 7:
            type_ = self.of_kind("cell", "symbols")
            return f"({self.value(type_, depth - 1)} {self.order()} {self.value(type_, depth - 1)})"
        return f"{self.pick('all', 'any')}({self.quantified(depth, self.condition)})"
