"""A domain and a problem, as a `ProblemFile`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, starmap
from math import inf
from typing import Any

from prodsys.cases import interpreter
from prodsys.cases.case import Case, contains, every, is_single, members, only
from prodsys.cases.ground import Goal, GroundModel
from prodsys.errors import Diagnostic, InputError, Source, Span, plural, similar
from prodsys.ir import build
from prodsys.ir.model import Cells, Condition, Parameter, Rule
from prodsys.ir.terms import Variable
from prodsys.ir.values import Listed, Range, Symbol, Value
from prodsys.language.problem_file import Footprint, ProblemFile, Transition
from prodsys.pddl.evaluation import Evaluator, atom_of, binding_of, cost_of
from prodsys.pddl.forms import Form, Node, Word, descendants, error, head, read_forms, written
from prodsys.pddl.lifted import Atom, LiftedTask
from prodsys.pddl.sas import Translation

_OPERAND_COUNTS = {"not": 1, "imply": 2, "=": 2, "forall": 2, "exists": 2}


def bracketed(atom: Atom) -> str:
    return f"({' '.join(atom)})"


class TaskFile(ProblemFile):
    """A plan may name instances that the translator has ruled out. They get numbers beyond those of the model."""

    model: GroundModel
    notation = "pddl"
    default_heuristic = "lmcut"

    def __init__(self, lifted: LiftedTask, translation: Translation) -> None:
        self.name, self.lifted = lifted.domain_name.span.source.name, lifted
        self.translation, self._moves = translation, list(translation.moves)
        self.model = _model(lifted, translation)
        self.initial_cost = lifted.initial_cost
        self.has_unit_costs = not self.initial_cost and all(cost == 1 for cost in translation.costs)

    @cached_property
    def constant_atoms(self) -> frozenset[Atom]:
        """The atoms that are true in every state."""
        initial = {atom_of(fact, {}) for fact in self.lifted.init if head(fact) != "not"}
        return frozenset(initial.difference(chain.from_iterable(self.translation.atoms)))

    def changing_atoms(self, state: Sequence[int | None]) -> list[Atom]:
        """The true atoms that are not constant."""
        held = (atoms[code] for atoms, code in zip(self.translation.atoms, state, strict=True) if code is not None)
        return sorted(filter(None, held))

    def evaluator(self, state: Cells) -> Evaluator:
        derived = self.translation.derived_atoms(state)
        return Evaluator(self.lifted, self.constant_atoms.union(self.changing_atoms(state), derived))

    def declarations_in_force(self) -> list[tuple[Span, str]]:
        """The sections of the domain and of the problem, each with its text, without comments."""
        sections: list[Node] = []
        for name in (self.lifted.domain_name, self.lifted.problem_name):
            [definition] = read_forms(name.span.source)
            assert isinstance(definition, Form)
            sections += definition[2:]
        return [(section.span, re.sub(r"\s*;.*", "", section.span.text)) for section in sections]

    def move_name(self, move: int) -> str:
        return bracketed(self._moves[move])

    def read_plan(self, source: Source) -> list[int]:
        from prodsys.pddl.plans import read_plan

        moves = []
        for instance in read_plan(source, self.lifted):
            if instance not in self._numbers:
                self._numbers[instance] = len(self._moves)
                self._moves.append(instance)
            moves.append(self._numbers[instance])
        return moves

    @cached_property
    def _numbers(self) -> dict[Atom, int]:
        return {instance: move for move, instance in enumerate(self._moves)}

    @cached_property
    def _cases(self) -> dict[int, list[Case]]:
        by_move = defaultdict(list)
        for case in self.model.ground.cases:
            by_move[case.move].append(case)
        return by_move

    def apply(self, state: Cells, move: int) -> Transition | Diagnostic:
        """Unlike a rule, an action may be applied where it changes nothing."""
        extended = self.model.ground.extended(state)
        for case in self._cases.get(move, ()):
            if contains(case.box, extended):
                return Transition((interpreter.apply(case, extended)[: len(state)],), self.translation.costs[move])
        instance, name, evaluator = self._moves[move], self.move_name(move), self.evaluator(state)
        action = self.lifted.actions[instance[0]]
        binding = binding_of(action, instance)
        for node in action.preconditions:
            if not evaluator.holds(node, binding):
                notes = (f"`{evaluator.false_part(node, binding)}` is false",)
                return Diagnostic(f"a precondition of `{name}` is false", node.span, None, notes)
        if not isinstance(amount := cost_of(instance, self.lifted), Fraction):
            notes = (f"`{written(amount, binding)}` has no value",)
            return Diagnostic(f"the cost of `{name}` is undefined", amount.span, None, notes)
        return Diagnostic(f"the translator rules out `{name}` here", action.name.span)

    def unmet_goal(self, state: Cells) -> Diagnostic | None:
        evaluator = self.evaluator(state)
        for node in self.lifted.goal:
            if not evaluator.holds(node, {}):
                return Diagnostic(
                    "the goal is not met", node.span, None, (f"`{evaluator.false_part(node, {})}` is false",)
                )
        return None

    def evaluate(self, source: Source, state: Cells) -> Value:
        """The truth of a condition."""
        nodes = read_forms(source)
        node = nodes[0] if len(nodes) == 1 and isinstance(nodes[0], Form) else nodes
        self._check_condition(node, set(self.lifted.objects))
        return self.evaluator(state).holds(node, {})

    def _check_condition(self, node: Node, names: set[str]) -> None:
        """`names` are the objects, and the variables of the quantifiers around it."""
        known, name = self.lifted.arities | _OPERAND_COUNTS, head(node)
        if not isinstance(node, Form) or (name not in known and name not in ("and", "or")):
            raise error("expected a condition, such as `(on a b)`", node, similar(name, list(known)))
        if len(node) - 1 != known.get(name, len(node) - 1):
            raise error(f"`{name}` takes {plural(known[name], 'argument')}, not {len(node) - 1}", node)
        if name in ("forall", "exists"):
            self._check_condition(node[2], names | {each.name for each in self.lifted.variables(node[1])})
        elif name in ("and", "or", "not", "imply"):
            for part in node[1:]:
                self._check_condition(part, names)
        elif unknown := [part for part in node[1:] if not isinstance(part, Word) or part not in names]:
            raise error(f"there is no object `{written(unknown[0])}`", unknown[0])

    def facts(self, state: Cells) -> list[str]:
        """The atoms that never change are left out."""
        return list(map(bracketed, self.changing_atoms(state)))

    def describe(self, state: Cells) -> str:
        return " ".join(self.facts(state))

    def condition(self, sets: Sequence[int]) -> str:
        """The condition that each cell holds a code of its set."""
        return " ".join(sorted(chain.from_iterable(map(_literals, sets, self.translation.atoms)))) or "(and)"

    def readers(self) -> dict[str, Callable[[Cells], Any]]:
        """A predicate is the set of its true arguments: `("a", "b") in state.on`, `"a" in state.clear`."""
        return {name: self._reader(name, arity) for name, arity in self.lifted.arities.items()}

    def _reader(self, predicate: str, arity: int) -> Callable[[Cells], Any]:
        def arguments_by_code(atoms: Iterable[Atom | None]) -> dict[int, Any]:
            found = ((code, atom) for code, atom in enumerate(atoms) if atom and atom[0] == predicate)
            return {code: str(atom[1]) if arity == 1 else tuple(map(str, atom[1:])) for code, atom in found}

        constant = frozenset(arguments_by_code(self.constant_atoms).values())
        atoms = [*self.translation.atoms, *([None, atom] for atom in self.translation.derived)]
        places = [(cell, table) for cell, table in enumerate(map(arguments_by_code, atoms)) if table]

        def read(state: Cells) -> Any:
            cells = self.translation.ground.extended(state) if predicate in self.lifted.derived else state
            true = constant.union([table[cells[cell]] for cell, table in places if cells[cell] in table])
            return true if arity else bool(true)

        return read

    def unused(self) -> list[Diagnostic]:
        lifted = self.lifted
        parts = [*lifted.goal, *(action.form for action in lifted.actions.values())]
        parts += [axiom.condition for axiom in lifted.axioms]
        used = {head(node) for part in parts for node in descendants(part)}
        idle = [each for each in lifted.predicates if head(each) not in used]
        return [Diagnostic(f"the predicate `{head(each)}` is never used", each.span) for each in idle]

    def explain_idle(self, name: str, verdict: str, states: Sequence[Cells]) -> Diagnostic:
        from prodsys.pddl.idle import explain_idle

        changing = {atom[0] for atoms in self.translation.atoms for atom in atoms if atom}.union(self.lifted.derived)
        message = f"the action `{name}` {verdict}"
        return explain_idle(message, self.lifted, self.lifted.actions[name], changing, states, self.evaluator)

    def require_rules(self, what: str) -> None:
        raise InputError(f"{what} needs a rule file, not PDDL")

    def first_word(self, move: str) -> str:
        return super().first_word(move.removeprefix("(").lower())

    def goal_reads(self, part: int) -> set[str]:
        return self._predicates(self.lifted.goal[part : part + 1])

    def footprints(self) -> dict[str, Footprint]:
        """The condition of a `when` counts as changed too, which errs on the safe side."""
        return {
            name: Footprint(self._predicates([*each.preconditions, *each.effects]), self._predicates(each.effects))
            for name, each in self.lifted.actions.items()
        }

    def _predicates(self, nodes: Iterable[Node]) -> set[str]:
        """The predicates that the nodes mention, and those from which these are derived."""
        found, pending = set[str](), list(nodes)
        while pending:
            new = (self.lifted.arities.keys() & map(head, descendants(pending.pop()))) - found
            found |= new
            pending += [axiom.condition for axiom in self.lifted.axioms if axiom.predicate in new]
        return found

    def explain_false(self) -> str:
        return "no sequence of actions can make it true"


def _literals(codes: int, atoms: Sequence[Atom | None]) -> list[str]:
    """Literals that say that a cell has one of these codes: the atoms that it allows, or those that it excludes."""
    allowed = [atoms[code] for code in members(codes)]
    others = [atoms[code] for code in members(every(len(atoms)) ^ codes)]
    if None in allowed or (None not in others and len(others) < len(allowed)):
        return [f"(not {bracketed(atom)})" for atom in others if atom]
    names = [bracketed(atom) for atom in allowed if atom]
    return names if len(names) == 1 else [f"(or {' '.join(names)})"]


def _model(lifted: LiftedTask, translation: Translation) -> GroundModel:
    ground, variables = translation.ground, tuple(starmap(_variable, enumerate(translation.atoms)))
    wanted = {cell: only(codes) for box in ground.goal for cell, codes in box.items() if is_single(codes)}
    return GroundModel(
        variables=variables,
        rules=tuple(_rules(lifted, translation)),
        starts=(translation.start,),
        goal=Goal(ground, variables, [node.span for node in lifted.goal or [lifted.goal_form]]),
        goal_codes=tuple(map(wanted.get, range(len(variables)))),
        deadends=(),
        invariants=(),
        heuristics={},
        scale=translation.scale,
        symmetries=(),
        game=None,
        ground=ground,
    )


def _rules(lifted: LiftedTask, translation: Translation) -> Iterator[Rule]:
    """A stand-in for each action, which numbers its moves and bounds their costs. To run it is a mistake."""
    costs: dict[str, list[float]] = {name: [] for name in lifted.actions}
    for instance, cost in zip(translation.moves, translation.costs, strict=True):
        costs[instance[0]].append(cost.numerator * translation.scale / cost.denominator)
    first = 0
    for name, own in costs.items():
        which = Parameter(build.local("instance", 0, len(own) - 1), len(own), Range(0, len(own) - 1))
        price, span = build.local("cost", min(own, default=inf), max(own, default=inf)), lifted.actions[name].form.span
        yield Rule(name, first, (which,), (Condition(build.FAIL, span),), "then", (), price, build.FALSE, span)
        first += len(own)


def _variable(cell: int, atoms: Sequence[Atom | None]) -> Variable:
    """The variable of a cell, named by what its atoms share: `(at ball1 *)/(carry ball1 *)`."""
    by_predicate = defaultdict(list)
    for atom in filter(None, atoms):
        by_predicate[atom[0]].append(atom)
    name = "/".join(bracketed(_pattern(group)) for group in by_predicate.values())
    values = Listed([Symbol(bracketed(atom) if atom else "none", code) for code, atom in enumerate(atoms)])
    return Variable(name, cell, 1, len(atoms), None, values)


def _pattern(atoms: Sequence[Atom]) -> Atom:
    """The atoms as one, with `*` at each place in which they differ."""
    return tuple(words[0] if len(set(words)) == 1 else "*" for words in zip(*atoms, strict=True))
