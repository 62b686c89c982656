"""What a condition or a cost comes to, read straight from its text."""

import operator
from collections.abc import Callable, Container, Iterator
from fractions import Fraction
from functools import reduce
from itertools import product

from prodsys.pddl.forms import Form, Node, Word, error, head, written
from prodsys.pddl.lifted import NUMBER, Action, Atom, LiftedTask

Binding = dict[str, str]

_ARITHMETIC: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


def atom_of(node: Node, binding: Binding) -> Atom:
    return tuple([written(part, binding) for part in node]) if isinstance(node, Form) else (node,)


def binding_of(action: Action, instance: Atom) -> Binding:
    return {parameter.name: name for parameter, name in zip(action.parameters, instance[1:], strict=True)}


class Evaluator:
    """Evaluates conditions in the state where just the atoms `true` hold. The translator has checked their form."""

    def __init__(self, lifted: LiftedTask, true: Container[Atom]) -> None:
        self._lifted, self._true = lifted, true

    def holds(self, node: Node, binding: Binding) -> bool:
        if head(node) in ("and", "forall", "or", "exists") or not node:
            truths = (self.holds(*each) for each in self._parts(node, binding))
            return any(truths) if head(node) in ("or", "exists") else all(truths)
        match node:
            case ["not", inner]:
                return not self.holds(inner, binding)
            case ["imply", condition, consequence]:
                return not self.holds(condition, binding) or self.holds(consequence, binding)
            case ["=", left, right]:
                return written(left, binding) == written(right, binding)
        return atom_of(node, binding) in self._true

    def false_part(self, node: Node, binding: Binding) -> str:
        """The smallest part of a false condition that is enough to make it so, with its variables filled in."""
        if head(node) in ("and", "forall"):
            return self.false_part(*next(each for each in self._parts(node, binding) if not self.holds(*each)))
        return written(node, binding)

    def _parts(self, node: Node, binding: Binding) -> Iterator[tuple[Node, Binding]]:
        assert isinstance(node, Form)
        if head(node) not in ("forall", "exists"):
            return ((part, binding) for part in node[1:])
        variables = self._lifted.variables(node[1])
        names, choices = [each.name for each in variables], [self._lifted.members(each.types) for each in variables]
        return ((node[2], binding | dict(zip(names, chosen, strict=True))) for chosen in product(*choices))


def cost_of(instance: Atom, lifted: LiftedTask) -> Fraction | Node:
    """The cost of an action's instance; or the part of it that has no value, if the action cannot be applied."""
    action, total = lifted.actions[instance[0]], Fraction(0)
    for amount in action.costs:
        if (value := _value(amount, binding_of(action, instance), lifted)) is None:
            return amount
        if value < 0 and lifted.has_metric:
            raise error(f"the cost of `({' '.join(instance)})` is negative: {float(value):g}", amount)
        total += value
    return total if lifted.has_metric else Fraction(1)


def _value(node: Node, binding: Binding, lifted: LiftedTask) -> Fraction | None:
    if isinstance(node, Word) and NUMBER.fullmatch(node):
        return Fraction(node)
    if isinstance(node, Word) or head(node) not in _ARITHMETIC:
        return lifted.numbers.get(atom_of(node, binding))
    values = [value for part in node[1:] if (value := _value(part, binding, lifted)) is not None]
    if len(values) < len(node) - 1 or (head(node) == "/" and 0 in values[1:]):
        return None
    return -values[0] if head(node) == "-" and len(values) == 1 else reduce(_ARITHMETIC[head(node)], values)
