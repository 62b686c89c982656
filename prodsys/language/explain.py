"""Why a condition has the value it has, and which instances of a rule could have made a mistake."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from math import prod

from prodsys.errors import shortened
from prodsys.ir import build
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Bind, Cells, Rule
from prodsys.ir.rewriting import rewrite
from prodsys.ir.terms import Const, Let, Local, Read, Term, Where
from prodsys.ir.values import Array, Value, brief, key, same
from prodsys.language.cells import cell_name
from prodsys.language.interpret import Environment, Interpreter
from prodsys.language.nodes import children
from prodsys.language.operations import COMPARISONS
from prodsys.language.syntax import Call, Comparison, Comprehension, Expr, For, Loops, Name, Operation
from prodsys.language.tables import cell_values

_MOST_NOTES = 8
_FEW = 64  # instances that are quicker to try than to rule out


def reasons(interpreter: Interpreter, node: Expr, environment: Environment, holds: bool) -> tuple[str, ...]:
    """Notes on the parts that make a condition true or false."""
    notes = islice(_Explainer(interpreter).why(node, environment, holds), 4 * _MOST_NOTES)
    return tuple(dict.fromkeys(notes))[:_MOST_NOTES]


def _quoted(node: Expr) -> str:
    text = " ".join(node.span.text.split())
    return f"`{shortened(text, 70)}`"


class _Explainer:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, self.names = interpreter, interpreter.names
        self._said: dict[str, str] = {}  # the value last given for each local name

    def _naming(self, names: Iterable[str], environment: Environment) -> str:
        values = {name: brief(environment[name]) for name in names}
        self._said |= values
        return ", ".join(f"{name} = {value}" for name, value in values.items())

    def why(self, node: Expr, environment: Environment, holds: bool) -> Iterator[str]:
        value = self.interpreter.holds
        definition = self.names.function(node) if isinstance(node, Call) else None
        definition = self.names.definition(node, "def") if isinstance(node, Name) else definition
        match node:
            case Operation(_, "not", (operand,)):
                yield from self.why(operand, environment, not holds)
            case Operation(_, "and" | "or" as name, operands):
                if holds == (name == "or"):
                    operands = (next(each for each in operands if value(each, environment) == holds),)
                for operand in operands:
                    yield from self.why(operand, environment, holds)
            case Operation(_, "if", (condition, yes, no)):
                yield from self.why(condition, environment, chosen := value(condition, environment))
                yield from self.why(yes if chosen else no, environment, holds)
            case Comprehension(_, Name(_, "all" | "any" as name), _, body, loops) if holds == (name == "any"):
                witness = next(
                    each for each in self.interpreter.bindings(loops, environment) if value(body, each) == holds
                )
                where = self._naming((loop.name.name for loop in loops if isinstance(loop, For)), witness)
                yield f"{_quoted(body)} is {brief(holds)} for {where}"
                yield from self.why(body, witness, holds)
            case _ if definition:
                inner = self.interpreter.arguments(definition, children(node), environment)
                where = self._naming((name.name for name, _ in definition.parameters), inner)
                yield f"{_quoted(node)} is {brief(holds)}{', with ' if where else ''}{where}"
                yield from self.why(definition.value, inner, holds)
            case Comparison():
                yield from self._comparison(node, environment)
            case Comprehension(_, Name(_, "distinct"), _, body, loops):
                yield from () if holds else self._repeat(body, loops, environment)
            case Comprehension():
                yield f"{_quoted(node.value)} is {brief(holds)} every time"
            case _:
                yield from self._values(node, environment)

    def _repeat(self, body: Expr, loops: Loops, environment: Environment) -> Iterator[str]:
        """The first two bindings that give one value."""
        seen: dict[Hashable, str] = {}
        for each in self.interpreter.bindings(loops, environment):
            value = self.interpreter.value(body, each)
            where = self._naming((loop.name.name for loop in loops if isinstance(loop, For)), each)
            if key(value) in seen:
                yield f"{_quoted(body)} is {brief(value)} for {seen[key(value)]} and for {where}"
                return
            seen[key(value)] = where

    def _comparison(self, node: Comparison, environment: Environment) -> Iterator[str]:
        for name, left, right in zip(node.operators, node.operands, node.operands[1:], strict=False):
            a, b = self.interpreter.value(left, environment), self.interpreter.value(right, environment)
            holds = COMPARISONS[name](a, b)
            if isinstance(a, Array) or isinstance(b, Array):
                yield from islice(_differences(a, b), 3)
            else:
                yield from self._values(left, environment)
                yield from self._values(right, environment)
            if not holds:
                return

    def _values(self, node: Expr, environment: Environment) -> Iterator[str]:
        """The value of an expression, unless it is plain to see, and of the local names in it."""
        needs = self.names.needs(node)
        if needs.state or needs.locals or isinstance(node, Name | Call):
            text, said = brief(self.interpreter.value(node, environment)), self._said.get(node.span.text)
            if text not in (node.span.text, said):
                yield f"{_quoted(node)} is {text}"
        for name in sorted(needs.locals):
            if (text := brief(environment[name])) != self._said.get(name):
                yield f"`{name}` is {text}"


def _differences(left: Value, right: Value) -> Iterator[str]:
    array, other = (left, right) if isinstance(left, Array) else (right, left)
    assert isinstance(array, Array)
    wanted = cell_values(other, array.keys, array.values, "")
    for index, old, new in zip(array.keys, array.entries, wanted, strict=True):
        if new is not None and not same(old, new):
            yield f"`{cell_name(array.name or '', index)}` is {brief(old)}, not {brief(new)}"


def suspects(rule: Rule, state: Cells, if_it_fires: bool = False) -> Iterator[int]:
    """The moves of a rule, in order, less whole ranges of arguments whose bounds rule out any mistake.

    `if_it_fires` keeps every move whose preconditions may hold.
    """
    writes = assignments(rule.effects)
    may_clash = any(loops for _, loops in writes) or len({each.variable for each, _ in writes}) < len(writes)
    pending = [[range(parameter.codes) for parameter in rule.parameters]]
    while pending:
        box = pending.pop()
        if (size := prod(map(len, box))) <= _FEW:
            first = 0
            for parameter, codes in zip(rule.parameters, box, strict=True):
                first = first * parameter.codes + codes.start
            yield from range(rule.first_move + first, rule.first_move + first + size)
        elif _is_suspect(rule, box, state, may_clash or if_it_fires):
            n, codes = next((n, codes) for n, codes in enumerate(box) if len(codes) > 1)
            middle = len(codes) // 2
            pending += [[*box[:n], half, *box[n + 1 :]] for half in (codes[middle:], codes[:middle])]


def _is_suspect(rule: Rule, box: list[range], state: Cells, may_clash: bool) -> bool:
    known: dict[Local, Term] = {}
    for parameter, codes in zip(rule.parameters, box, strict=True):
        known[parameter.local] = build.local("", codes[0], codes[-1]) if len(codes) > 1 else build.const(codes[0])
    for step in rule.steps:
        term = _narrowed(step.value if isinstance(step, Bind) else step.term, known, state)
        if term.may_fail:
            return True
        if isinstance(step, Bind):
            known[step.local] = term if isinstance(term, Const) else build.local("", term.low, term.high)
        elif term == build.FALSE:
            return False
    terms = (*terms_of(rule.effects), rule.cost, rule.rank)
    return may_clash or any(_narrowed(term, known, state).may_fail for term in terms)


def _narrowed(term: Term, known: dict[Local, Term], state: Cells) -> Term:
    """`term`, given the state and narrower bounds for some locals."""

    def change(each: Term) -> Term:
        match each:
            case Local():
                return known.get(each, each)
            case Let(local, Const() | Local() as value, body):
                return _narrowed(body, {local: value}, state)
            case Read(variable, Const(index)):
                return build.const(state[variable.first + int(index)])
            case Read(variable, index) if not index.may_fail:  # a stretch of a relation that holds no fact, say
                cells = state[variable.first + int(index.low) : variable.first + int(index.high) + 1]
                return build.const(cells[0]) if cells.count(cells[0]) == len(cells) else each
            case Where(variable, Const(code)):
                cells = state[variable.first : variable.first + variable.size]
                return build.const(cells.index(int(code)) if code in cells else -1)
        return each

    return rewrite(term, change)
