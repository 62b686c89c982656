"""Narrowing a parameter's loop to what a linear precondition allows, such as `r == placed + 1` or `a + b <= total`."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from prodsys.compiler.nests import Loop, Require, Step
from prodsys.compiler.passes.hoisting import leading_conditions
from prodsys.ir import build
from prodsys.ir.model import Bind
from prodsys.ir.terms import Apply, Const, Local, Term
from prodsys.ir.walk import uses

MIRRORED = {"==": "==", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def narrowed(steps: Sequence[Step], hoist: Callable[[Sequence[Step]], list[Step]]) -> list[Step]:
    """Narrows the innermost loop first. The test that its range is not empty may then narrow an outer loop."""
    result, hints = hoist(steps), list[Step]()
    for loop in reversed([step for step in result if isinstance(step, Loop)]):
        place = next(place for place, step in enumerate(result) if step is loop)
        result = hoist(_narrow(result, place, loop, hints))
    return [step for step in result if not any(step is hint for hint in hints)]


def _narrow(steps: list[Step], place: int, loop: Loop, hints: list[Step]) -> list[Step]:
    lower, upper, used = [loop.first], [loop.last], set()
    for index, condition in leading_conditions(steps, place):
        match _solved(condition, loop.local):
            case "==", value:
                named = build.local(f"only_{loop.local.name}", value.low, value.high)
                inside = [Require(build.apply("<=", *pair)) for pair in ((loop.first, named), (named, loop.last))]
                binding: list[Step] = [
                    Bind(named, value),
                    *(each for each in inside if each.condition != build.TRUE),
                    Bind(loop.local, build.checked(named, loop.local.low, loop.local.high)),
                ]
                return [*steps[:place], *binding, *steps[place + 1 : index], *steps[index + 1 :]]
            case name, value if not value.may_fail:
                strict = build.const({"<": -1, ">": 1}.get(name, 0))
                (upper if "<" in name else lower).append(build.apply("+", value, strict))
                used.add(index)
    if not used:
        return steps
    not_empty = [*((loop.first, high) for high in upper[1:]), *((low, loop.last) for low in lower[1:])]
    new_hints = [Require(build.apply("<=", low, high)) for low, high in not_empty]
    hints += new_hints
    first, last = reduce(partial(build.apply, "max"), lower), reduce(partial(build.apply, "min"), upper)
    rest = (step for index, step in enumerate(steps) if index > place and index not in used)
    return [*steps[:place], *new_hints, Loop(loop.local, first, last, loop.most), *rest]


def _solved(condition: Term, local: Local) -> tuple[str, Term] | None:
    """The condition as `local`, a comparison and a value."""
    match condition:
        case Apply(name, (left, right)) if name in MIRRORED and not left.is_float:
            match linear(build.apply("-", left, right), local):
                case 1, rest:
                    return name, _negative(rest)
                case -1, rest:
                    return MIRRORED[name], rest
        case Local() if condition is local:
            return "==", build.TRUE
    return None


def _negative(term: Term) -> Term:
    match term:
        case Apply("-", (left, right)):
            return build.apply("-", right, left)
        case Apply("+", (left, Const() as right)):
            return build.apply("-", _negative(left), right)
    return build.apply("-", build.FALSE, term)


class Linear(NamedTuple):
    factor: int
    rest: Term


def linear(term: Term, local: Local) -> Linear | None:
    """The term as `factor * local + rest`."""
    if term is local:
        return Linear(1, build.FALSE)
    if not uses(term, local):
        return Linear(0, term)
    match term:
        case Apply("+" | "-" as name, (left, right)) if (a := linear(left, local)) and (b := linear(right, local)):
            factor = a.factor + b.factor if name == "+" else a.factor - b.factor
            return Linear(factor, build.apply(name, a.rest, b.rest))
        case Apply("*", (left, Const(int(factor)) as right)) if a := linear(left, local):
            return Linear(a.factor * factor, build.apply("*", a.rest, right))
    return None
