"""Which instances of a rule could have made a mistake in a state, found by halving the ranges of its arguments."""

from collections.abc import Iterator
from math import prod

from prodsys.ir import build
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Bind, Cells, Rule
from prodsys.ir.rewriting import rewrite
from prodsys.ir.sparse import only_code
from prodsys.ir.terms import Const, Let, Local, Read, Term, Where

_FEW = 64  # instances that are quicker to try than to rule out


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
            first = rule.first_move + sum(codes.start * stride for codes, stride in zip(box, rule.strides, strict=True))
            yield from range(first, first + size)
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
                only = only_code(state, variable.first + int(index.low), variable.first + int(index.high) + 1)
                return each if only is None else build.const(only)
            case Where(variable, Const(code)):
                cells = state[variable.first : variable.first + variable.size]
                return build.const(cells.index(int(code)) if code in cells else -1)
        return each

    return rewrite(term, change)
