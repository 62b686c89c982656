"""A slow, obvious evaluator of rule files. It walks the syntax tree with real values, and shares only the parser.

A set is a `Set`, in the order written, a list is a `List`, and an array or table is a dict. A state maps each
variable to a value or a dict. Decimals are fractions. The file is assumed to be well typed.
"""

import math
from fractions import Fraction
from itertools import islice, pairwise, product
from typing import NamedTuple

from prodsys.language import syntax
from prodsys.language.layers import merge
from tests import reference_texts
from tests.reference_values import (
    List,
    Lists,
    Set,
    Symbol,
    Wrong,
    aggregate,
    arithmetic,
    compare,
    entry,
    named_by,
    number,
    operate,
    spread,
    whole,
)


class Connector(NamedTuple):
    move: int
    kind: str
    children: list
    cost: Fraction


class Reference:
    def __init__(self, source, problem=None, overrides=()):
        self.declarations = merge(source, problem, overrides).declarations
        definitions = [each for each in self.declarations if isinstance(each, syntax.Definition)]
        self.defined = {each.name.name: each for each in definitions if each.keyword != "heuristic"}
        self.heuristics = {each.name.name: each.value for each in definitions if each.keyword == "heuristic"}
        self.rules = [each for each in self.declarations if isinstance(each, syntax.Rule)]
        self.has_gains = any(clause.keyword == "gain" for rule in self.rules for clause in rule.clauses)
        self.known = {}
        self.fields = {"row": 0, "col": 1}
        self.state = self.goal_state = {}
        for each in definitions:
            if each.keyword in ("type", "state"):
                self.value(each.value, {})  # meet the symbols in order
        self.variables = {
            each.name.name: (self.indices(each), self.value(each.value, {}))
            for each in definitions
            if each.keyword == "state"
        }

    # States

    def decode(self, cells):
        """The state whose cells, in order of declaration, hold the members at these positions of their types."""
        codes = iter(cells)

        def member(values):
            return None if (code := next(codes)) is None else values[code]

        def lists(values, count):
            """First all the lengths, and then room for the members of each list."""
            lengths, rows = list(islice(codes, count)), [list(islice(codes, values.most)) for _ in range(count)]
            pairs = zip(lengths, rows, strict=True)
            return [None if n is None else List(values.items[code] for code in row[:n]) for n, row in pairs]

        state = {}
        for name, (indices, values) in self.variables.items():
            count = 1 if indices is None else len(indices)
            held = lists(values, count) if isinstance(values, Lists) else [member(values) for _ in range(count)]
            state[name] = held[0] if indices is None else dict(zip(indices, held, strict=True))
        return state

    def encode(self, state):
        codes = []
        for name, (indices, values) in self.variables.items():
            held = [state[name]] if indices is None else state[name].values()
            codes += map(len if isinstance(values, Lists) else values.index, held)
            for each in held if isinstance(values, Lists) else ():
                codes += [*map(values.items.index, each), *[len(values.items)] * (values.most - len(each))]
        return tuple(codes)

    def statements(self, keyword, among=None):
        return [each for each in among or self.declarations if getattr(each, "keyword", None) == keyword]

    def evaluate(self, expr, cells, goal=None):
        self.state, self.goal_state = self.decode(cells), goal and self.decode(goal)
        return self.value(expr, {})

    def is_goal(self, cells):
        return any(self.evaluate(each.value, cells) for each in self.statements("goal"))

    def is_deadend(self, cells):
        return any(self.evaluate(each.value, cells) for each in self.statements("deadend"))

    def heuristic(self, name, cells, goal):
        estimate = number(self.evaluate(self.heuristics[name], cells, goal))
        if self.has_gains:
            return -estimate
        if estimate < 0 and not self.statements("maximize"):
            raise Wrong
        return estimate

    def connectors(self, cells):
        """The conflict set, with each child at rest. A gain is a negative cost."""
        found = []
        for move, kind, children, cost in self.conflict_set(cells):
            settled = [self.at_rest(child) for child in children]
            added = [each for _, each in settled] or [0]
            if not children or {child for child, _ in settled} != {cells}:
                cost += max(added) if kind == "outcome" else sum(added)
                found.append(Connector(move, kind, [child for child, _ in settled], cost))
        return found

    def at_rest(self, cells):
        """The state to which the automatic rules lead, and their cost."""
        seen, total = {cells}, 0
        while firings := self.conflict_set(cells, automatic=True):
            _, _, (cells,), cost = firings[0]
            if cells in seen:
                raise Wrong
            seen.add(cells)
            total += cost
        return cells, total

    def conflict_set(self, cells, automatic=False):
        """Without ranks, the automatic rules are tried only until one applies."""
        self.state = self.decode(cells)
        found = []
        are_ranked = any(self.statements("rank", rule.clauses) for rule in self.rules if rule.is_automatic)
        for move, (rule, scope) in enumerate(self.instances(automatic)):
            if found and automatic and not are_ranked:
                break
            if self.applies(rule, scope):
                clauses = [each for each in rule.clauses if isinstance(each, syntax.Effects)]
                kind = clauses[0].keyword if clauses else "then"
                bound = [(each, inner) for each in clauses for inner in self.bindings(each.prefix, scope)]
                children = [self.child(bound)] if kind == "then" else [self.child([each]) for each in bound]
                if not children or set(children) != {cells}:
                    cost, rank = self.amount(rule, "cost", 1 - automatic, scope), self.amount(rule, "rank", 0, scope)
                    if cost < 0:
                        raise Wrong
                    if self.has_gains:
                        cost = -self.amount(rule, "gain", 0, scope)
                    found.append((rank, Connector(move, kind, children, cost)))
        return [connector for _, connector in sorted(found)]

    def successors(self, cells):
        """Each branch is an arc, which costs its move and what follows that branch."""
        kept = {connector.move for connector in self.connectors(cells)}
        return [
            (move, child, cost + added)
            for move, _, children, cost in self.conflict_set(cells)
            if move in kept
            for child, added in map(self.at_rest, children)
        ]

    def images(self, cells):
        self.state = self.decode(cells)
        maps = [(each, scope) for each in self.statements("symmetry") for scope in self.bindings(each.prefix, {})]
        return [self.at_rest(image)[0] for image in [self.child([each]) for each in maps]]

    def instances(self, automatic=False):
        for rule in self.rules:
            if rule.is_automatic == automatic:
                for arguments in product(*(self.value(each.type, {}) for each in rule.parameters)):
                    yield rule, {each.name.name: value for each, value in zip(rule.parameters, arguments, strict=True)}

    def applies(self, rule, scope):
        for clause in rule.clauses:
            if clause.keyword == "let":
                scope.update(named_by(clause.name, self.value(clause.value, scope)))
            elif clause.keyword == "when" and not self.value(clause.value, scope):
                return False
        return True

    def amount(self, rule, keyword, default, scope):
        clauses = [each for each in rule.clauses if each.keyword == keyword]
        return number(self.value(clauses[0].value, scope)) if clauses else default

    def child(self, clauses):
        written = {}
        for clause, outer in clauses:
            for effect in clause.effects:
                for scope in self.bindings(effect.loops, outer):
                    for cell, value in self.writes(effect, scope):
                        if written.setdefault(cell, value) != value:
                            raise Wrong
        rows = {}
        for name, index, row, position in [cell for cell in written if len(cell) == 4]:  # in a list of lists
            members = rows.setdefault((name, index, row), list(self.state[name][row - 1]))
            members[position - 1] = written.pop((name, index, row, position))
        for cell, members in rows.items():
            if written.setdefault(cell, List(members)) != List(members):
                raise Wrong
        wholes = {cell for cell in written if len(cell) == 2}
        child = {name: dict(value) if isinstance(value, dict) else value for name, value in self.state.items()}
        for name, index, position in [cell for cell in written if len(cell) == 3]:  # the members of lists
            value = written.pop((name, index, position))
            if (name, index) in wholes and entry(written[name, index], position) != value:
                raise Wrong
            members = list(written.get((name, index), self.state[name] if index is None else self.state[name][index]))
            members[position - 1] = value
            written[name, index] = List(members)
        for (name, index), value in written.items():
            indices, values = self.variables[name]
            if value not in values or (indices is not None and index not in indices):
                raise Wrong
            if indices is None:
                child[name] = value
            else:
                child[name][index] = value
        return self.encode(child)

    def writes(self, effect, scope):
        name, value = effect.target.name, self.value(effect.value, scope)
        subscripts = [self.value(each, scope) for each in (effect.subscript, effect.position) if each]
        if len(subscripts) == 2 and self.variables[name][0] is None:
            entry(entry(self.state[name], subscripts[0]), subscripts[1])
            return [((name, None, *map(whole, subscripts)), value)]
        if len(subscripts) > (self.variables[name][0] is not None):
            *index, position = subscripts
            entry(list(entry(self.state[name], *index) if index else self.state[name]), position)
            return [((name, index[0] if index else None, whole(position)), value)]
        if subscripts:
            return [((name, subscripts[0]), value)]
        if (indices := self.variables[name][0]) is None:
            return [((name, None), value)]
        return [((name, index), each) for index, each in spread(value, indices).items()]

    # Expressions

    def indices(self, definition):
        types = [self.value(each, {}) for each in definition.indices]
        return None if not types else Set(types[0] if len(types) == 1 else product(*types))

    def bindings(self, loops, scope):
        if not loops:
            yield scope
        elif isinstance(loops[0], syntax.For):
            for member in self.value(loops[0].members, scope):
                yield from self.bindings(loops[1:], scope | named_by(loops[0].name, member))
        elif self.value(loops[0], scope):
            yield from self.bindings(loops[1:], scope)

    def named(self, name):
        definition = self.defined.get(name)
        if definition and definition.keyword == "state":
            return self.state[name]
        if definition and definition.keyword == "def":
            return self.value(definition.value, {})
        if name not in self.known:
            if definition is None:
                self.known[name] = Set([False, True]) if name == "bool" else Symbol(name, len(self.known))
            else:
                value, indices = self.value(definition.value, {}), self.indices(definition)
                self.known[name] = value if indices is None else spread(value, indices)
        return self.known[name]

    def value(self, expr, scope):
        match expr:
            case syntax.Literal(_, value):
                return value
            case syntax.Picture(_, rows):
                return {(r, c): mark for r, row in enumerate(rows, 1) for c, mark in enumerate(row, 1)}
            case syntax.Name(_, name):
                return scope[name] if name in scope else self.named(name)
            case syntax.Operation(_, "if", (condition, yes, no)):
                return self.value(yes if self.value(condition, scope) else no, scope)
            case syntax.Operation(_, name, operands):
                return operate(name, (self.value(each, scope) for each in operands))
            case syntax.Comparison(_, names, operands):
                pairs = pairwise(self.value(each, scope) for each in operands)
                return all(compare(name, *pair) for name, pair in zip(names, pairs, strict=True))
            case syntax.Call(_, syntax.Name(_, "reachable" | "distances" as name), (source, steps, *further)):
                start, *passed = (self.value(each, scope) for each in (source, *further))
                least = self.least_costs(start if isinstance(start, Set) else [start], steps.name, passed)
                return least if name == "distances" else Set(least)
            case syntax.Call(_, function, arguments):
                return self.call(function.name, [self.value(each, scope) for each in arguments])
            case syntax.Index(_, base, index):
                return entry(self.value(base, scope), self.value(index, scope))
            case syntax.Field(_, syntax.Name(_, "goal"), field):
                return self.goal_state[field.name]
            case syntax.Field(_, base, field):
                return self.value(base, scope)[self.fields[field.name]]
            case syntax.TupleType(_, fields):
                self.fields |= {each.name.name: place for place, each in enumerate(fields)}
                return Set(product(*(self.value(each.type, scope) for each in fields)))
            case syntax.Mapping(_, entries, default):
                table = {self.value(key, scope): self.value(value, scope) for key, value in entries}
                return table | {...: self.value(default, scope)} if default else table
            case syntax.Comprehension(_, function, key, value, loops):
                scopes = self.bindings(loops, scope)
                if key:
                    return {self.value(key, each): self.value(value, each) for each in scopes}
                values = (self.value(value, each) for each in scopes)
                return aggregate(function.name, values) if function else Set(values)

    def least_costs(self, starts, name, passed):
        """Every step from every member that has been reached is tried, until none gives a cheaper way."""
        members = self.value(self.defined[name].parameters[0].type, {})
        least, before, steps = dict.fromkeys(starts, 0), None, {}
        while before != (before := dict(least)):
            for member in before:
                if member not in steps:
                    found = self.call(name, [member, *passed])
                    steps[member] = found if isinstance(found, dict) else dict.fromkeys(found, 1)
                for target, cost in steps[member].items():
                    if number(cost) < 0:
                        raise Wrong
                    least[target] = min(least.get(target, math.inf), least[member] + cost)
        return {member: least[member] for member in members if member in least}

    def call(self, name, arguments):
        if (definition := self.defined.get(name)) and definition.keyword == "def":
            scope = {}
            for parameter, argument in zip(definition.parameters, arguments, strict=True):
                if parameter.type and argument not in self.value(parameter.type, {}):
                    raise Wrong
                scope[parameter.name.name] = argument
            return self.value(definition.value, scope)
        if name in reference_texts.FUNCTIONS:
            try:
                result = reference_texts.FUNCTIONS[name](*arguments)
            except ValueError:
                raise Wrong from None
            return List(result) if isinstance(result, list) else result
        match name, arguments:
            case "abs", [value]:
                return abs(number(value))
            case "round", [value]:
                return math.floor(number(value) + Fraction(1, 2))
            case "sqrt", [value] if number(value) >= 0:
                root = Fraction(math.sqrt(value)).limit_denominator()
                return root if root * root == value else math.sqrt(value)
            case "min" | "max" | "sum" | "product" | "distinct", _:
                return aggregate(name, arguments if len(arguments) > 1 else arguments[0])
            case "len", [members]:
                return len(members)
            case "last", [members]:
                return entry(members, len(members))
            case "reverse", [members]:
                return type(members)(members[::-1])
            case "list", [items, most]:
                return Lists(Set(items), most)
            case "where", [str() | List() as members, value]:
                return self.call("where", [dict(enumerate(members, 1)), value])
            case "distance", [first, second]:
                return sum(map(abs, arithmetic("-", first, second)))
            case "where", [array, value] if value in array.values():
                return next(index for index in array if array[index] == value)
        raise Wrong
