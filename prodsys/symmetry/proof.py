"""Showing from the text of the rules that a permutation keeps the goal, the dead ends and the moves of every state."""

from collections.abc import Callable, Sequence
from functools import cached_property

from prodsys.cases.case import sizes_of
from prodsys.ir import build
from prodsys.ir.budget import Budget
from prodsys.ir.model import Model, Rule
from prodsys.ir.rewriting import with_goal
from prodsys.ir.terms import Const, Term
from prodsys.symmetry.evaluation import Child, FormEvaluator, Write
from prodsys.symmetry.forms import MOST_VALUES, TRUE, Form, Forms, Unprovable
from prodsys.symmetry.permutations import Origin, Permutation, origin

_BUDGET = 12_000_000  # entries of tables: a few seconds


def _children(evaluator: FormEvaluator, rules: Sequence[Rule]) -> list[Child]:
    return [child for rule in rules for child in evaluator.children(rule)]


class Prover:
    """Its methods raise `Unprovable` where they cannot tell."""

    def __init__(self, model: Model, check: Callable[[], None]) -> None:
        self._model = model
        self._forms = Forms(Budget(_BUDGET, check, Unprovable))
        self.codes = sizes_of(model.variables)
        self._cells = [
            self._forms.atom(cell, range(codes) if codes <= MOST_VALUES else ())
            for cell, codes in enumerate(self.codes)
        ]
        self._plain = FormEvaluator(self._forms, self._cells)

    def permutations(self) -> list[Permutation]:
        """The declared maps, if each only moves cells and renames their values."""
        found: dict[Permutation, None] = {}
        for symmetry in self._model.symmetries:
            for condition, writes in self._plain.branches(symmetry.effects, {}):
                written = {write.cell: self._origin(write) for write in writes}
                permutation = tuple(written.get(cell) or Origin(cell, None) for cell in range(len(self._cells)))
                is_onto = len({source for source, _ in permutation}) == len(permutation)
                if condition != TRUE or len(written) < len(writes) or not is_onto:
                    raise Unprovable
                found[permutation] = None
        return list(found)

    def keeps(self, permutation: Permutation, others: Sequence[Term]) -> bool:
        """Whether it is proved to keep the problem, and the values of the other terms. False is no disproof."""
        model = self._model
        cells = [self._renamed(table, self._cells[source]) for source, table in permutation]
        image = FormEvaluator(self._forms, cells)
        goal, deadend = build.all_of(model.goal), build.any_of(model.deadends)
        terms = (with_goal(term, model.goal_codes) for term in (goal, deadend, *others))
        if any(image.value(term, {}) != self._plain.value(term, {}) for term in terms):
            return False
        targets = {source: (cell, table) for cell, (source, table) in enumerate(permutation)}

        def moved(write: Write) -> Write:
            cell, table = targets[write.cell]
            return Write(write.condition, cell, self._renamed(table, write.code))

        def mapped(children: list[Child]) -> list[Child]:
            return [child._replace(writes=frozenset(map(moved, child.writes))) for child in children]

        # Only the first automatic instance fires, so those must keep their order too.
        if not all(isinstance(rule.rank, Const) for rule in model.automatic):
            return False
        if mapped(_children(self._plain, model.automatic)) != _children(image, model.automatic):
            return False
        return set(mapped(self._children)) == set(_children(image, model.rules))

    @cached_property
    def _children(self) -> list[Child]:
        return _children(self._plain, self._model.rules)

    def _origin(self, write: Write) -> Origin:
        atoms, entries = write.code
        if write.condition != TRUE or len(atoms) != 1 or atoms[0] >= len(self._cells):
            raise Unprovable
        codes = self.codes[write.cell]
        if self.codes[atoms[0]] != codes or (entries and set(entries) != set(range(codes))):
            raise Unprovable
        return origin(atoms[0], [int(each or 0) for each in entries])

    def _renamed(self, table: tuple[int, ...] | None, form: Form) -> Form:
        return self._forms.through(dict(enumerate(table)).get, table, form) if table else form
