"""Preparing derived predicates for the translator.

It writes `forall` as `not exists not`, and then takes a predicate that recurs inside a `forall` for one that depends on
its own negation. So such a quantifier is first written out, as a conjunction over the objects.
"""

from collections.abc import Iterator
from itertools import product

from prodsys.pddl.forms import Form, Node, Word, descendants, head
from prodsys.pddl.lifted import Axiom, LiftedTask, Typed


def prepared_axioms(lifted: LiftedTask) -> list[Axiom]:
    """The task's axioms, followed by those of the helper predicates that they now use."""
    expander = _Expander(lifted)
    return [*map(expander.axiom, lifted.axioms), *expander.helpers]


def negating_themselves(lifted: LiftedTask) -> Iterator[Axiom]:
    """The axioms that negate their own predicate, or one that depends on it."""
    for axiom in lifted.axioms:
        if not _dependents(axiom.predicate, lifted).isdisjoint(_negated(axiom.condition, is_positive=True)):
            yield axiom


def _dependents(predicate: str, lifted: LiftedTask) -> set[str]:
    """The predicate itself, and all that are derived from it."""
    found = {predicate}
    while more := {each.predicate for each in lifted.axioms if found & _predicates_in(each.condition)} - found:
        found |= more
    return found


def _predicates_in(node: Node) -> set[str]:
    return set(map(head, descendants(node)))


def _negated(node: Node, is_positive: bool) -> Iterator[str]:
    """The first word of each form that stands under an odd number of negations."""
    if isinstance(node, Form):
        if not is_positive:
            yield head(node)
        for place, part in enumerate(node):
            yield from _negated(part, is_positive != (place == 1 and head(node) in ("not", "imply")))


class _Expander:
    def __init__(self, lifted: LiftedTask) -> None:
        self.helpers: list[Axiom] = []
        self._lifted = lifted
        self._recurring: set[str] = set()  # the dependents of the predicate in hand

    def axiom(self, axiom: Axiom) -> Axiom:
        self._recurring = _dependents(axiom.predicate, self._lifted)
        return axiom._replace(condition=self._expanded(axiom.condition, axiom.parameters, is_positive=True))

    def _expanded(self, node: Node, scope: list[Typed], is_positive: bool) -> Node:
        if self._recurring.isdisjoint(_predicates_in(node)):
            return node
        match node:
            case [Word("and" | "or") as connective, *parts]:
                return Form([connective, *(self._expanded(part, scope, is_positive) for part in parts)])
            case ["not", part]:
                return _negation(self._expanded(part, scope, not is_positive))
            case ["imply", condition, consequence]:
                return self._expanded(Form([Word("or"), _negation(condition), consequence]), scope, is_positive)
            case [Word("forall" | "exists") as quantifier, declaration, body]:
                bound = self._lifted.variables(declaration)
                outer = [each for each in scope if all(each.name != other.name for other in bound)]
                body = self._expanded(body, outer + bound, is_positive)
                if quantifier == "forall" and is_positive:
                    return self._for_all(outer, bound, body)
                if quantifier == "exists" and not is_positive:
                    return _negation(self._for_all(outer, bound, _negation(body)))
                return Form([quantifier, declaration, body])
        return node

    def _for_all(self, outer: list[Typed], bound: list[Typed], body: Node) -> Node:
        """A helper predicate stands for the body, so that the conjunction is one of atoms."""
        helper = Word(f"@each{len(self.helpers)}")
        self.helpers.append(Axiom(helper, outer + bound, body))
        choices = product(*(self._lifted.members(each.types) for each in bound))
        atoms = (Form([helper, *(each.name for each in outer), *map(Word, objects)]) for objects in choices)
        return Form([Word("and"), *atoms])


def _negation(node: Node) -> Form:
    return Form([Word("not"), node])
