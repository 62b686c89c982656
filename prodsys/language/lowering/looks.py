"""What a condition that always holds, such as `n >= 0`, looks at. Refraction and recency count those cells as read."""

from prodsys.ir.build import FALSE, apply, choose, const, local, under
from prodsys.ir.model import Bind
from prodsys.ir.terms import Const, Term
from prodsys.language.lowering import walks
from prodsys.language.lowering.errors import Scope
from prodsys.language.lowering.lower import Lowerer
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import Items, Member, Shape, Truth, term_through
from prodsys.language.nodes import children
from prodsys.language.syntax import Call, Comprehension, Expr, Index, Name, Operation


def look_of(lowerer: Lowerer, condition: Expr, scope: Scope) -> Bind | None:
    """A step that makes the condition's reads, if it has any."""
    if lowerer.errors or not lowerer.names.needs(condition).state:
        return None
    term = lowerer.attempt(condition, scope, lambda: looking(lowerer, condition, scope), FALSE)
    lowerer.errors.clear()  # the condition itself had none
    return None if isinstance(term, Const) or term.may_fail else Bind(local("looked", term.low, term.high), term)


def looking(lowerer: Lowerer, node: Expr, scope: Scope) -> Term:
    """A term that reads the cells that an expression reads. Its value means nothing."""
    names = lowerer.names

    def all_of(nodes: tuple[Expr, ...]) -> Term:
        return walks.folded("+", walks.of(*nodes), lambda each: looking(lowerer, each, scope))

    match node:
        case _ if not names.needs(node).state:
            return FALSE
        case (Name() as name) | Index(_, Name() as name) if names.definition(name, "state"):
            return term_through(lowerer.shape(node, scope), _test_of)
        case Operation(_, "and" | "or" | "if" as operator, (first, *rest)):
            holds = lowerer.condition(first, scope)
            goes_on = apply("not", holds) if operator == "or" else holds
            second = looking(lowerer, rest[0], scope.given(goes_on))
            other = looking(lowerer, rest[1], scope.given(apply("not", holds))) if operator == "if" else FALSE
            return apply("+", looking(lowerer, first, scope), choose(goes_on, second, other))
        case Comprehension(_, _, _, body, loops):
            rounds = lowerer.loops(loops, scope, lambda inner: walks.of(looking(lowerer, body, inner)))
            return walks.folded("+", rounds, lambda term: term)
        case Call(_, _, (sources, _, *passed_on)) if names.is_search(node):
            return all_of((sources, *passed_on))
        case Name() | Call() if definition := (
            names.function(node) if isinstance(node, Call) else names.definition(node, "def")
        ):
            binds: list[Bind] = []
            inner = lowerer.passed(definition, children(node), scope, binds)
            inside = FALSE if inner is None else looking(lowerer, definition.value, scope._replace(locals=inner))
            return apply("+", all_of(children(node)), under(binds, inside))
    return all_of(children(node))


def _test_of(value: Shape) -> Term:
    match value:
        case Num(term) | Truth(term) | Member(_, term) | Items(length=term):
            return apply("==", term, const(term.high))
    return FALSE
