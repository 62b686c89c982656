"""Random PDDL tasks as nested tuples, and what they mean by the standard, worked out in the plainest way."""

import heapq
from fractions import Fraction
from itertools import count, product

MEMBERS = {"object": "a b c", "left": "a b", "inner": "a", "right": "c", ("either", "inner", "right"): "a c"}
ARITIES = {"p": 0, "q": 1, "r": 1, "fixed": 2}
DERIVED = {"lower": 1, "upper": 1}  # each may use itself, but not under a negation; `upper` may use `lower` freely
CHANGING = ("p", "q", "r")


def text(node):
    return f"({' '.join(map(text, node))})" if isinstance(node, tuple) else node


class Task:
    def __init__(self, random):
        self._random, self._fresh = random, count()
        self._usable, self.axioms = [], {}
        for name in DERIVED if random.random() < 0.5 else ():
            self.axioms[name] = [self._axiom(name) for _ in range(random.randint(1, 3))]
            self._usable += [name] * 3
        self.actions = {f"act{n}": self._action() for n in range(random.randint(2, 4))}
        atoms = [(name, *objects) for name, arity in ARITIES.items() for objects in product("abc", repeat=arity)]
        self.start = frozenset(atom for atom in atoms if random.random() < 0.4)
        self.goal = ("and", *(self._condition([], 2) for _ in range(random.randint(1, 3))))

    def _variable(self):
        return f"?v{next(self._fresh)}", "-", self._random.choice(list(MEMBERS))

    def _atom(self, variables, names):
        name = self._random.choice(names)
        return name, *(self._random.choice([*variables * 4, *"abc"]) for _ in range((ARITIES | DERIVED).get(name, 2)))

    def _condition(self, variables, depth):
        kind = self._random.choice(["atom"] * 4 + ["not", "and", "or", "imply", "forall", "exists"] * (depth > 0))
        if kind == "atom":
            return self._atom(variables, [*CHANGING * 3, *self._usable, "fixed", "="])
        if kind in ("forall", "exists"):
            variable = self._variable()
            return kind, variable, self._condition([*variables, variable[0]], depth - 1)
        return kind, *(self._condition(variables, depth - 1) for _ in range(1 if kind == "not" else 2))

    def _axiom(self, name):
        variable, other = self._variable(), self._variable()
        guard, recursion = self._condition([variable[0], other[0]], 1), (name, other[0])
        bodies = [
            self._condition([variable[0]], 2),
            ("exists", other, ("and", guard, recursion)),
            ("forall", other, ("imply", guard, recursion)),
            ("not", ("exists", other, ("and", guard, ("not", recursion)))),
        ]
        return variable, self._random.choices(bodies, [3, 3, 1, 1])[0]

    def closure(self, state):
        """With the derived atoms: the least fixed point of each predicate in turn."""
        for name, axioms in self.axioms.items():
            for _ in "abc":
                for (variable, _, kind), body in axioms:
                    state |= {(name, each) for each in MEMBERS[kind].split() if holds(body, state, {variable: each})}
        return state

    def _literal(self, variables):
        atom = self._atom(variables, CHANGING)
        return self._random.choice([atom, ("not", atom)])

    def _effect(self, variables):
        kind = self._random.choice(["literal", "literal", "shift", "when", "forall"])
        if kind == "shift":  # these give the translator variables with many values
            return "and", self._atom(variables, ["q"]), ("not", self._atom(variables, ["q"]))
        if kind == "forall":
            variable = self._variable()
            return kind, variable, self._effect([*variables, variable[0]])
        literal = self._literal(variables)
        return literal if kind == "literal" else (kind, self._condition(variables, 1), literal)

    def _action(self):
        parameters = [self._variable() for _ in range(self._random.randint(0, 2))]
        variables = [each[0] for each in parameters]
        effect = ("and", *(self._effect(variables) for _ in range(self._random.randint(0, 3))))
        return parameters, self._condition(variables, 2), effect, self._random.choice(["0", "1", "1", "2.5", "7"])

    def texts(self):
        actions = [
            f"(:action {name} :parameters {text(sum(parameters, ()))} :precondition {text(precondition)} "
            f":effect (and {text(effect)} (increase (total-cost) {cost})))"
            for name, (parameters, precondition, effect, cost) in self.actions.items()
        ]
        actions += [
            f"(:derived {text((name, *variable))} {text(body)})"
            for name, axioms in self.axioms.items()
            for variable, body in axioms
        ]
        domain = (
            "(define (domain random) (:requirements :adl :action-costs) (:types inner - left right)\n"
            "(:constants a - inner b - left c - right) (:predicates (p) (q ?x) (r ?x) (fixed ?x ?y)\n"
            "(lower ?x) (upper ?x)) (:functions (total-cost))\n" + "\n".join(actions) + ")"
        )
        init = " ".join(map(text, sorted(self.start)))
        problem = f"(:init {init}) (:goal {text(self.goal)}) (:metric minimize (total-cost))"
        return domain, f"(define (problem random) (:domain random) {problem})"

    def instances(self):
        for name, (parameters, *_) in self.actions.items():
            for objects in product(*(MEMBERS[each[2]].split() for each in parameters)):
                yield name, *objects

    def after(self, state, instance):
        """The next state and the cost; None if the action cannot be applied."""
        parameters, precondition, effect, cost = self.actions[instance[0]]
        binding = {parameter[0]: name for parameter, name in zip(parameters, instance[1:], strict=True)}
        if not holds(precondition, closure := self.closure(state), binding):
            return None
        changes = list(_changes(effect, closure, binding))
        kept = state - {atom for atom, truth in changes if not truth}
        return kept | {atom for atom, truth in changes if truth}, Fraction(cost)

    def distances(self):
        """From the start to every state that it reaches."""
        found, order = {}, count()
        pending = [(0, 0, self.start)]
        while pending:
            distance, _, state = heapq.heappop(pending)
            if state not in found:
                found[state] = distance
                for child, cost in filter(None, (self.after(state, each) for each in self.instances())):
                    heapq.heappush(pending, (distance + cost, next(order), child))
        return found


def holds(node, state, binding):
    match node:
        case ("and" | "or" as kind, *parts):
            return (all if kind == "and" else any)(holds(part, state, binding) for part in parts)
        case ("not", part):
            return not holds(part, state, binding)
        case ("imply", left, right):
            return holds(("or", ("not", left), right), state, binding)
        case ("forall" | "exists" as kind, (variable, _, members), part):
            truths = (holds(part, state, binding | {variable: each}) for each in MEMBERS[members].split())
            return (all if kind == "forall" else any)(truths)
    atom = tuple(binding.get(word, word) for word in node)
    return atom[1] == atom[2] if atom[0] == "=" else atom in state


def _changes(node, state, binding):
    match node:
        case ("and", *parts):
            yield from (change for part in parts for change in _changes(part, state, binding))
        case ("forall", (variable, _, members), part):
            for each in MEMBERS[members].split():
                yield from _changes(part, state, binding | {variable: each})
        case ("when", condition, part):
            yield from _changes(part, state, binding) if holds(condition, state, binding) else ()
        case ("not", atom):
            yield tuple(binding.get(word, word) for word in atom), False
        case _:
            yield tuple(binding.get(word, word) for word in node), True
