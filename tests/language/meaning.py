"""What the typed model says, by walking its terms. Every term is held to its bounds and to its `may_fail`."""

from fractions import Fraction
from math import inf

from prodsys.errors import Mistake, Source
from prodsys.ir import build
from prodsys.ir.model import Assign, Bind, Branch, Each, When
from prodsys.ir.searches import Distance, Step
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Let, Local, Lookup, Read, Where
from prodsys.language.rulefile import load_source


def load(text, problem=None, overrides=()):
    return load_source(Source("test.rules", text), problem, overrides)


class Meaning:
    def __init__(self, model, state):
        self.model, self.state = model, state

    def value(self, term, names):
        try:
            value = self._value(term, names)
        except Mistake:
            assert term.may_fail, term
            raise
        assert term.low <= value <= term.high, term
        assert isinstance(value, float) == term.is_float, term
        return value

    def _value(self, term, names):
        def of(part):
            return self.value(part, names)

        match term:
            case Const(value):
                return value
            case Local():
                return names[term]
            case Read(variable, index, in_goal):
                return self._cells(variable, in_goal)[of(index)]
            case Where(variable, code, in_goal):
                return _position(self._cells(variable, in_goal), of(code))
            case Lookup(table, index):
                return table.entries[of(index)]
            case Find(table, key):
                assert list(table.entries) == sorted(table.entries)
                return _position(table.entries, of(key))
            case Checked(value):
                if not term.low <= (result := of(value)) <= term.high:
                    raise Mistake
                return result
            case Let(local, value, body):
                return self.value(body, names | {local: of(value)})
            case Fold(name, local, first, last, body, initial):
                assert local not in names, "generated code has one variable for each counter"
                values = (self.value(body, names | {local: n}) for n in range(of(first), of(last) + 1))
                if name in ("and", "or"):
                    return int(of(initial) and all(values) if name == "and" else of(initial) or any(values))
                return {"+": sum, "min": min, "max": max}[name]([of(initial), *values])
            case Apply("if", (condition, yes, no)):
                return of(yes if of(condition) else no)
            case Apply("and" | "or" as name, operands):
                return int((all if name == "and" else any)(map(of, operands)))
            case Apply(name, operands):
                try:
                    result = build.OPERATORS[name](*map(of, operands))
                except ArithmeticError:
                    raise Mistake from None
                if isinstance(result, complex):
                    raise Mistake
                return result
            case Step(target, cost):
                arc = of(target), of(cost)
                names[Step].append(arc)
                return 1
            case Distance():
                member = of(term.member)
                return type(term.low)(self._distances(term, names).get(member, -1))
        raise NotImplementedError(term)

    def _distances(self, term, names):
        def arcs(count, more):
            self.value(count, names | more | {Step: (found := [])})
            return found

        least, pending = {}, arcs(term.sources, {})
        while pending:
            node, cost = pending.pop()
            if cost < least.get(node, inf):
                least[node] = cost
                pending += [(target, cost + step) for target, step in arcs(term.steps, {term.local: node})]
        return least

    def _cells(self, variable, in_goal):
        return (self.model.goal_codes if in_goal else self.state)[variable.first : variable.first + variable.size]

    def unscaled(self, term, names):
        value = self.value(term, names)
        return value / self.model.scale if term.is_float else Fraction(value, self.model.scale)

    def transition(self, move):
        """The states and cost of a move, or None if it is not in the conflict set."""
        rule, codes = self.model.instance(move)
        names = {parameter.local: code for parameter, code in zip(rule.parameters, codes, strict=True)}
        for step in rule.steps:
            if isinstance(step, Bind):
                names[step.local] = self.value(step.value, names)
            elif not self.value(step.term, names):
                return None
        branches = [{}] if rule.kind == "then" else []
        self._run(rule.effects, names, branches)
        states = tuple(tuple(writes.get(n, code) for n, code in enumerate(self.state)) for writes in branches)
        if set(states) == {self.state}:
            return None
        self.value(rule.rank, names)
        return states, self.unscaled(rule.cost, names)

    def _run(self, effects, names, branches):
        for effect in effects:
            match effect:
                case Bind(local, value):
                    names = names | {local: self.value(value, names)}
                case Assign(variable, position, code):
                    position, code = self.value(position, names), self.value(code, names)
                    assert 0 <= position < variable.size and 0 <= code < variable.codes
                    if branches[-1].setdefault(variable.first + position, code) != code:
                        raise Mistake
                case When(condition, inner) if self.value(condition, names):
                    self._run(inner, names, branches)
                case Each(local, first, last, inner):
                    for n in range(self.value(first, names), self.value(last, names) + 1):
                        self._run(inner, names | {local: n}, branches)
                case Branch(inner):
                    branches.append({})
                    self._run(inner, names, branches)


def _position(entries, wanted):
    return entries.index(wanted) if wanted in entries else -1
