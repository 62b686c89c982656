"""How each operator and built-in function is lowered, when an operand is not constant."""

from collections.abc import Callable
from functools import partial

from prodsys.ir.build import apply
from prodsys.ir.terms import Term
from prodsys.language.functions import OF_VALUES, TABULATED
from prodsys.language.lowering import arrays, comparisons, lists, scalars, sets, tabulate
from prodsys.language.lowering.shapes import Bound, Choice, Shape, Truth, kinds, plain_number, through_both, tuple_of
from prodsys.language.operations import is_joining


def _plus(left: Shape, right: Shape) -> Shape:
    return lists.plus(left, right) if is_joining(kinds(left), kinds(right)) else scalars.arithmetic("+", left, right)


def _minus(left: Shape, right: Shape) -> Shape:
    return sets.difference(left, right) if "set" in kinds(left) + kinds(right) else scalars.arithmetic("-", left, right)


def _compared(name: str, left: Shape, right: Shape) -> Term:
    if (a := plain_number(left)) and (b := plain_number(right)):
        return comparisons.compare_roughly(name, a, b)
    if "number" in kinds(left) and "number" in kinds(right) and {Choice, Bound} & {type(left), type(right)}:
        return scalars.as_condition(through_both(left, right, lambda a, b: Truth(_compared(name, a, b))))
    return arrays.equal(left, right) if name == "==" else scalars.compare(name, left, right)


# The keys are those of `functions.STRICT`.
STRICT: dict[str, Callable[..., Shape]] = {
    **{name: partial(scalars.arithmetic, name) for name in ["*", "/", "//", "%", "**"]},
    **{name: partial(lists.aggregate, name) for name in OF_VALUES},
    **{name: partial(tabulate.tabulated_call, name, each.meaning) for name, each in TABULATED.items()},
    **{name: partial(tabulate.in_case, name, TABULATED[name].meaning) for name in ["upper", "lower"]},
    "int": tabulate.whole_number,
    "+": _plus,
    "-": _minus,
    "negative": scalars.negative,
    "..": sets.span,
    "|": sets.union,
    "&": sets.intersection,
    "()": lambda *parts: tuple_of(map(sets.single, parts)),
    "[]": lists.written,
    "{}": sets.enumerated,
    "abs": scalars.absolute,
    "round": scalars.rounded,
    "sqrt": scalars.sqrt,
    "distance": scalars.distance,
    "where": lists.where,
    "len": lists.length,
    "last": lists.last,
    "reverse": lists.reverse,
    "list": lists.list_type,
    "index": lists.indexed,
    "tuple type": sets.product,
    "mapping": arrays.mapping,
}

COMPARISONS: dict[str, Callable[[Shape, Shape], Term]] = {
    **{name: partial(_compared, name) for name in ["<", "<=", ">", ">=", "=="]},
    "!=": lambda a, b: apply("not", _compared("==", a, b)),
    "in": sets.contains,
    "not in": lambda a, b: apply("not", sets.contains(a, b)),
}
