"""Why a condition has the value it has, and which instances of a rule could have made a mistake."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from math import prod

from prodsys.errors import shortened
from prodsys.ir import build
from prodsys.ir.model import Assign, Bind, Branch, Cells, Each, Effect, Rule, When
from prodsys.ir.terms import Const, Local, Read, Term, Where, parts
from prodsys.ir.values import Array, Value, brief, same
from prodsys.language.interpret import Environment, Interpreter, cell_name
from prodsys.language.nodes import children
from prodsys.language.operations import COMPARISONS
from prodsys.language.syntax import Call, Comparison, Comprehension, Expr, For, Name, Operation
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
            case Comprehension(_, Name(_, name), _, body, loops) if holds == (name == "any"):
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
            case Comprehension():
                yield f"{_quoted(node.value)} is {brief(holds)} every time"
            case _:
                yield from self._values(node, environment)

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


def suspects(rule: Rule, state: Cells) -> Iterator[int]:
    """The moves of a rule, in order, less whole ranges of arguments whose bounds rule out any mistake."""
    may_clash = max(Counter(_targets(rule.effects)).values(), default=0) > 1
    pending = [[range(parameter.codes) for parameter in rule.parameters]]
    while pending:
        box = pending.pop()
        if (size := prod(map(len, box))) <= _FEW:
            first = 0
            for parameter, codes in zip(rule.parameters, box, strict=True):
                first = first * parameter.codes + codes.start
            yield from range(rule.first_move + first, rule.first_move + first + size)
        elif _is_suspect(rule, box, state, may_clash):
            n, codes = next((n, codes) for n, codes in enumerate(box) if len(codes) > 1)
            middle = len(codes) // 2
            pending += [[*box[:n], half, *box[n + 1 :]] for half in (codes[middle:], codes[:middle])]


def _targets(effects: tuple[Effect, ...]) -> Iterator[str]:
    """The variable of each assignment, twice if it is in a loop."""
    for effect in effects:
        if isinstance(effect, Assign):
            yield effect.variable.name
        elif not isinstance(effect, Bind):
            yield from list(_targets(effect.effects)) * (2 if isinstance(effect, Each) else 1)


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
    return (
        may_clash
        or _may_fail(rule.effects, known, state)
        or any(_narrowed(term, known, state).may_fail for term in (rule.cost, rule.rank))
    )


def _may_fail(effects: tuple[Effect, ...], known: dict[Local, Term], state: Cells) -> bool:
    for effect in effects:
        if any(_narrowed(term, known, state).may_fail for term in effect if isinstance(term, Term)):
            return True
        if isinstance(effect, When | Each | Branch) and _may_fail(effect.effects, known, state):
            return True
    return False


def _narrowed(term: Term, known: dict[Local, Term], state: Cells) -> Term:
    """`term`, given the state and narrower bounds for some locals."""
    if isinstance(term, Local):
        return known.get(term, term)
    new = [_narrowed(part, known, state) for part in parts(term)]
    if isinstance(term, Read) and isinstance(new[0], Const):
        return build.const(state[term.variable.first + int(new[0].value)])
    if isinstance(term, Where) and isinstance(new[0], Const):
        cells = state[term.variable.first : term.variable.first + term.variable.size]
        return build.const(cells.index(int(new[0].value)) if new[0].value in cells else -1)
    return build.rebuild(term, new)
