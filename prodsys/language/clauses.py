"""The plain meaning of a rule. Its cells need not be a whole state: they may be a working memory, or some answers."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, cast

from prodsys.ir.model import Cells, Look, Rule, WatchedCells
from prodsys.ir.notation import show
from prodsys.ir.values import Value, as_shown
from prodsys.language import syntax
from prodsys.language.assignment import Writes, merged, write_effect
from prodsys.language.faults import Fault
from prodsys.language.interpret import STATE, Environment, Interpreter, bind
from prodsys.language.nodes import children, conjuncts
from prodsys.language.operations import Numeric
from prodsys.language.plain_facts import PlainFacts
from prodsys.language.syntax import Definition, Effect, Effects, Expr, Statement

_INSTANCE = " instance"  # the key, which is no name, of an instance's number among those of its rule
_MOST_LISTED = 2000  # values of a parameter

Step = Callable[[Environment], Any]  # false if the rule does not apply
Write = Callable[[Environment, Writes], None]


def watching(environment: Environment, look: Look) -> Environment:
    return {**environment, STATE: cast(Cells, WatchedCells(look))}


def branches(interpreter: Interpreter, clause: Effects, environment: Environment) -> Iterator[Writes]:
    """A `split`, an `outcome` or a `symmetry` makes one state for each round of its loops."""
    for inner in interpreter.bindings(clause.prefix, environment):
        writes: Writes = {}
        for effect in clause.effects:
            write_effect(interpreter, effect, inner, writes)
        yield merged(writes)


class Clauses:
    """Make an environment with `arguments`, test it with `unmet`, and then ask what the instance does.

    The methods raise `Fault` at a mistake.
    """

    def __init__(self, interpreter: Interpreter, written: syntax.Rule, rule: Rule, usual_cost: Numeric) -> None:
        self._interpreter, self.written, self.rule, self._usual_cost = interpreter, written, rule, usual_cost
        self._parameters, self._plain = _parameters(rule), PlainFacts(interpreter, written, rule)
        self._steps: list[tuple[Expr, Step]] = []
        self._statements: dict[str, Statement] = {}
        self.changes: list[Effects] = []
        self._scopes: dict[Statement | Effects, str] = {}  # of each clause before a `let`: see `_let`
        for clause in written.clauses:
            if isinstance(clause, Definition):
                earlier: list[Statement | Effects] = [*self._statements.values(), *self.changes]
                key = f" before {len(self._steps)}" if earlier else None
                self._scopes = dict.fromkeys(earlier, key or "") | self._scopes
                self._steps.append((clause.value, partial(self._let, clause, key)))
            elif isinstance(clause, Effects):
                self.changes.append(clause)
            elif clause.keyword == "when":
                self._steps += [(node, self._test(node)) for node in conjuncts(clause.value)]
            else:
                self._statements[clause.keyword] = clause

    def arguments(self, move: int, cells: Any) -> Environment:
        """It also begins a new count of the interpreter's work."""
        self._interpreter.meter.reset()
        number = move - self.rule.first_move
        environment: Environment = {STATE: cells, _INSTANCE: number}
        for name, stride, count, value_of in self._parameters:
            environment[name] = value_of(number // stride % count)
        return environment

    def unmet(self, environment: Environment) -> Expr | None:
        """The first condition that is false. The names of the `let`s before it are added to the environment."""
        for node, step in self._steps:
            if not step(environment):
                return node
        return None

    @cached_property
    def alike(self) -> dict[Expr, int]:
        """For each condition, how many instances in a row agree in all the parameters that are used up to there."""
        found, stride = {}, self.rule.size
        for node, _ in self._steps:
            used = self._interpreter.names.needs(node).locals
            found[node] = stride = min([stride, *(each for name, each, _, _ in self._parameters if name in used)])
        return found

    @cached_property
    def most_alike(self) -> int:
        """Of the first condition that uses a parameter."""
        return max((each for each in self.alike.values() if each < self.rule.size), default=1)

    def in_turn(self, environment: Environment) -> Iterator[tuple[Expr, bool]]:
        """Each `let`'s value and each conjunct, and whether it is a conjunct. A `let` is made once it is passed."""
        named = {clause.value for clause in self.written.clauses if isinstance(clause, Definition)}
        for node, step in self._steps:
            yield node, node not in named
            if node in named:
                step(environment)

    def writes(self, environment: Environment) -> Writes:
        """Of a rule with `then`."""
        writes: Writes = {}
        for clause, writers in self._writers:
            scope = self._scope(clause, environment) if self._scopes else environment
            for inner in self._interpreter.bindings(clause.prefix, scope) if clause.prefix else (scope,):
                for write in writers:
                    write(inner, writes)
        return merged(writes)

    def outcomes(self, environment: Environment) -> list[Writes]:
        """The writes of each state that the instance leads to."""
        if self.rule.kind == "then":
            return [self.writes(environment)]
        every = (branches(self._interpreter, clause, self._scope(clause, environment)) for clause in self.changes)
        return [writes for each in every for writes in each]

    def cost(self, environment: Environment) -> Numeric:
        """Or minus its gain."""
        if "gain" in self._statements:
            return -self._number("gain", environment)
        if "cost" not in self._statements:
            return self._usual_cost
        if not (cost := self._number("cost", environment)) >= 0:
            raise Fault(f"the cost is `{show(cost)}`", "a cost is at least 0").at(self._statements["cost"].value.span)
        return cost

    def rank(self, environment: Environment) -> Numeric:
        return self._number("rank", environment) if "rank" in self._statements else 0

    def said(self, environment: Environment) -> str | None:
        if (clause := self._statements.get("say")) is None:
            return None
        scope = self._scope(clause, environment)
        values = [as_shown(self._interpreter.value(node, scope)) for node in children(clause.value)]
        return " ".join(value if isinstance(value, str) else show(value) for value in values)

    def _let(self, clause: Definition, key: str | None, environment: Environment) -> bool:
        """An effect before a `let` is evaluated after it. For its sake, the names are kept under `key` as they were."""
        if key:
            environment[key] = cast(Value, dict(environment))
        bind(clause.name, self._interpreter.value(clause.value, environment), environment)
        return True

    def _scope(self, clause: Statement | Effects, environment: Environment) -> Environment:
        if clause not in self._scopes:
            return environment
        return {**cast(Environment, environment[self._scopes[clause]]), STATE: environment[STATE]}

    def _number(self, keyword: str, environment: Environment) -> Numeric:
        clause = self._statements[keyword]
        return self._interpreter.number(clause.value, self._scope(clause, environment))

    @cached_property
    def _writers(self) -> list[tuple[Effects, list[Write]]]:
        return [(clause, list(map(self._writer, clause.effects))) for clause in self.changes]

    def _test(self, node: Expr) -> Step:
        if not (fact := self._plain.tested(node)):
            return partial(self._interpreter.holds, node)
        return lambda environment: environment[STATE][fact.cell(environment[_INSTANCE])] == fact.code  # type: ignore[index, arg-type]

    def _writer(self, effect: Effect) -> Write:
        write = partial(write_effect, self._interpreter, effect)
        if not (fact := self._plain.assigned(effect)):
            return write

        def write_fact(environment: Environment, writes: Writes) -> None:
            if writes.setdefault(fact.cell(cast(int, environment[_INSTANCE])), fact.code) != fact.code:
                write(environment, writes)  # which says what is wrong

        return write_fact


def _parameters(rule: Rule) -> list[tuple[str, int, int, Callable[[int], Value]]]:
    """Each one's name, its stride in the number of an instance, how many values it has, and what gives a value."""
    return [
        (local.name, stride, codes, (list(values) if codes <= _MOST_LISTED else values).__getitem__)
        for (local, codes, values), stride in zip(rule.parameters, rule.strides, strict=True)
    ]


def move_namer(rule: Rule) -> Callable[[Sequence[int]], list[str]]:
    """What names moves of one rule. It is quicker than naming each by itself, since each argument is written once."""
    texts = [dict[int, str]() for _ in rule.parameters]

    def names(moves: Sequence[int]) -> list[str]:
        instances, columns = [move - rule.first_move for move in moves], []
        for (_, size, values), stride, known in zip(rule.parameters, rule.strides, texts, strict=True):
            before, after = f"{rule.name}(" if known is texts[0] else "", ")" if known is texts[-1] else ""
            codes = [instance // stride % size for instance in instances]
            known |= {code: before + show(values[code]) + after for code in set(codes).difference(known)}
            columns.append(map(known.__getitem__, codes))
        return list(map(", ".join, zip(*columns, strict=True))) if columns else [rule.name] * len(moves)

    return names
