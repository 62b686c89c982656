"""What the writer of one random file knows, and the register of the forms from which it chooses."""

from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple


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
    roots: bool = False  # irrational costs and estimates
    ranks: bool = True
    wide: bool = True  # cells that are read but never change, to make a state of several words
    large: bool = False  # one more such cell, whose type has up to a million members
    goal_reads: bool = False  # a heuristic `between` that reads `goal.x`, if the goal names one state
    branches: bool = False  # `split` and `outcome`, and a `symmetry` that need not be a true one
    games: bool = False  # `maximize` and `payoff`; not together with `branches`
    automatic: bool = False  # rules that come to rest, unless there may be `mistakes`
    gains: bool = False  # in place of costs; a cycle may gain. Not together with `branches` or `games`
    lists: bool = False  # a variable of lists, so that not every tuple of codes is a state
    most_states: int = 600
    rule_factor: int = 1  # a file has one to three times this many rules


class Type(NamedTuple):
    name: str
    kind: str  # "range", "ints", "bool", "symbols", "strings", "mixed", "cell" or "list"
    members: tuple[str, ...]
    items: "Type | None" = None  # the type of the members of a list


class Store(NamedTuple):
    """A state variable or a table."""

    name: str
    indices: Type | None
    values: Type


BOOL = Type("bool", "bool", ("false", "true"))
FORMS = defaultdict(list)


def form(sort, weight=1, needs=None, leaf=False):
    """Register a function that writes one form of a sort, or gives None where it does not apply.

    `needs` names a switch. Only a `leaf` is tried once the depth is used up. After the author, the function takes:

    | sort | arguments | writes |
    |---|---|---|
    | "number", "fraction", "condition" | depth | an integer; any exact number; a truth value |
    | "value", "set" | type, depth | a member of the type; a set within it |
    | "list" | type, depth | a list of members of the type |
    | "effect" | variable | effects on it that agree with each other |
    | "cost" | | an amount that is at least 0 |
    | "constant", "extra" | | declarations, before the rules and after them. Every such form is called once |
    """

    def register(function):
        FORMS[sort].append((function, weight, needs, leaf))
        return function

    return register


class Author:
    def __init__(self, random, switches):
        self.random, self.switches = random, switches
        self.lines, self.types, self.tables = [], [BOOL], []
        self.variables = []  # those that rules change
        self.fixed = []  # (name, value) of those that they do not
        self.readable = []  # the variables that an expression may read here
        self.scope = []  # (name, type) of each parameter and loop variable
        self.node = None  # the type that indexes the tables `arcs` and `near`
        self.names = 0

    def pick(self, *options):
        return self.random.choice(options)

    def maybe(self, chance=0.5):
        return self.random.random() < chance

    def risky(self):
        """Whether to write something that may be a run-time mistake."""
        return self.switches.mistakes and self.maybe(0.12)

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def member(self, type_):
        return self.random.choice(type_.members)

    def of_kind(self, *kinds):
        return self.random.choice([each for each in self.types if each.kind in kinds])

    def items(self, texts):
        """What goes between brackets, at times with a comma at its end."""
        return ", ".join(texts := list(texts)) + ("," if texts and self.maybe(0.15) else "")

    def order(self):
        return self.pick("==", "!=", "<", "<=", ">", ">=")

    def subset(self, type_):
        return "{" + self.items([each for each in type_.members if self.maybe()] or [self.member(type_)]) + "}"

    def allowed(self, sort):
        return [each for each in FORMS[sort] if each[2] is None or getattr(self.switches, each[2])]

    def write(self, sort, *arguments, depth=None):
        """One of the forms of a sort, chosen by weight among those that apply."""
        forms = [
            (function, weight) for function, weight, _, leaf in self.allowed(sort) if depth is None or depth > 0 or leaf
        ]
        while True:
            (chosen,) = self.random.choices(forms, [weight for _, weight in forms])
            if (text := chosen[0](self, *arguments, *([] if depth is None else [depth]))) is not None:
                return text
            forms.remove(chosen)

    def number(self, depth):
        return self.write("number", depth=depth)

    def fraction(self, depth):
        return self.write("fraction", depth=depth)

    def condition(self, depth):
        return self.write("condition", depth=depth)

    def value(self, type_, depth):
        return self.write("value", type_, depth=depth)

    def read(self, store, depth):
        return f"{store.name}[{self.value(store.indices, depth - 1)}]" if store.indices else store.name

    @contextmanager
    def reading(self, variables):
        """Inside, expressions read only these variables."""
        before, self.readable = self.readable, variables
        yield
        self.readable = before

    @contextmanager
    def loop(self, type_, depth):
        """Gives a new variable, which is in scope inside, and the `for` that binds it."""
        name, length = self.name("i"), len(self.scope)
        text = f"for {name} in {self.write('set', type_, depth=depth)}"
        self.scope.append((name, type_))
        while self.maybe(0.25):
            text += f" if {self.condition(depth - 1)}"
        yield name, text
        del self.scope[length:]

    def quantified(self, depth, body):
        """`body for …`, most often about the cells of one array."""
        arrays = [each for each in self.readable if each.indices]
        array = self.pick(*arrays) if arrays and self.maybe(0.8) else None
        with self.loop(array.indices if array else self.pick(*self.types), depth) as (index, loop):
            if array:
                self.scope.append((f"{array.name}[{index}]", array.values))
            return f"{body(depth - 1)} {loop}"
