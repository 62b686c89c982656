"""How a fact came to be so: the rule that last changed its cell, and in turn the facts on which that rule rested."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from attrs import Factory, define

from prodsys.chaining.history import History, replayed
from prodsys.checkpoints import checkpoint
from prodsys.display import view
from prodsys.errors import InputError
from prodsys.ir.model import Cells
from prodsys.ir.notation import brief
from prodsys.language.clauses import watching
from prodsys.language.faults import Fault
from prodsys.language.interpret import STATE, Environment
from prodsys.language.rulebase import RuleBase
from prodsys.language.support import support
from prodsys.language.syntax import Expr, Index, Name

_MOST_WRITTEN_OUT = 10_000  # facts in JSON, beyond which a proof that is needed twice is given once
_DEEPEST = 200  # levels in JSON: readers of it recurse


@define(eq=False, repr=False)
class Proof:
    """A fact, the rule that made it so, and the proofs of what that rested on. One proof may be a premise twice."""

    fact: str
    rule: str | None  # None for a fact of the start, and for an expression
    premises: list["Proof"] = Factory(list)
    is_answer: bool = False  # whether the user said so

    def to_json(self) -> dict[str, Any]:
        """Where `from` is left out, `"see"` says where it is: `"above"`, or in the list `"continued"` at the top."""
        given: set[Proof] = set()
        postponed, is_small = [self], self._is_small()

        def tree(proof: Proof, depth: int) -> dict[str, Any]:
            head: dict[str, Any] = {"fact": proof.fact, "rule": proof.rule}
            if proof.premises and depth and proof in given and not is_small:
                return head | {"see": "above"}
            given.add(proof)
            if proof.premises and depth == _DEEPEST:
                postponed.append(proof)
                return head | {"see": "continued"}
            return head | {"from": [tree(each, depth + 1) for each in proof.premises]}

        first, *others = (tree(each, 0) for each in postponed)
        return first | ({"continued": others} if others else {})

    def _is_small(self) -> bool:
        facts = [self]
        for each in facts:
            facts += each.premises
            if len(facts) > _MOST_WRITTEN_OUT:
                return False
        return True

    def __str__(self) -> str:
        return "\n".join(view("proof lines")(self))

    def __repr__(self) -> str:
        return f"<Proof of {self.fact}>"

    def _repr_svg_(self) -> str:
        return str(view("proof svg")(self))


def prove(
    base: RuleBase,
    history: History,
    node: Expr,
    answered: Collection[int] = (),
    is_goal: bool = False,
    origin: Cells | None = None,
) -> Proof:
    """How an expression came to have its value at the end of a history. A goal that one fact meets is that fact.

    `origin` is the start before automatic rules brought it to rest, if it is none of the file's.
    """
    if base.model.automatic:
        history = with_automatic_rules(base, origin or base.as_written(history.start), history.moves)
    environment: Environment = {STATE: history.state_at(len(history.moves))}
    try:
        base.interpreter.meter.reset()
        value, cells = base.interpreter.value(node, environment), support(base.interpreter, node, environment)
    except Fault as fault:
        raise InputError(fault.at(node.span).diagnostic()) from None
    premises = _Tracer(base, history, answered).proofs(cells, len(history.moves))
    if len(premises) == 1 and (is_goal or _is_cell(base, node)):
        return premises[0]
    text = " ".join(node.span.text.split())
    fact = text if value is True else f"not ({text})" if value is False else f"({text}) == {brief(value)}"
    return Proof(fact, None, premises)


def _is_cell(base: RuleBase, node: Expr) -> bool:
    name = node.base if isinstance(node, Index) else node
    return isinstance(name, Name) and bool(base.interpreter.names.definition(name, "state"))


class _Tracer:
    def __init__(self, base: RuleBase, history: History, answered: Collection[int]) -> None:
        self._answered = set(answered)
        self._base, self._history, self._facts = base, history, base.facts
        self._changed: dict[int, list[int]] = defaultdict(list)  # the steps at which each fact changed
        for step in range(1, len(history.moves) + 1):
            for cell in history.cells_changed(step):
                self._changed[self._facts.first_cell(cell)].append(step)
        self._made: dict[tuple[int, int], Proof] = {}  # by cell, and the step that gave it its value
        self._open: dict[int, list[Proof]] = defaultdict(list)  # those without their premises yet, by that step

    def proofs(self, cells: list[int], step: int) -> list[Proof]:
        """Going back through the history once."""
        found = self._as_after(cells, step)
        for earlier in range(step, 0, -1):
            if waiting := self._open.pop(earlier, None):
                checkpoint()
                premises = self._as_after(self._read_by(earlier), earlier - 1)
                for each in waiting:
                    each.premises.extend(premises)
        return found

    def _as_after(self, cells: list[int], step: int) -> list[Proof]:
        state, found = self._history.cells_at(step), dict[str, Proof]()
        for cell in dict.fromkeys(map(self._facts.first_cell, cells)):
            steps = self._changed.get(cell, [])
            last = steps[place - 1] if (place := bisect_left(steps, step + 1)) else 0
            if (cell, last) not in self._made:
                rule = self._base.file.move_name(self._history.moves[last - 1]) if last else None
                self._made[cell, last] = made = Proof(
                    self._facts.fact(cell, state), rule, [], not last and cell in self._answered
                )
                self._open[last].append(made)
            found.setdefault(self._made[cell, last].fact, self._made[cell, last])
        return list(found.values())

    def _read_by(self, step: int) -> list[int]:
        """The cells on which the conditions of a move rested, and those from which its effects took their values."""
        move, state = self._history.moves[step - 1], self._history.cells_at(step - 1)
        interpreter, clauses, read = self._base.interpreter, self._base.file.clauses(move), list[int]()
        environment = clauses.arguments(move, state)
        for node, _ in clauses.in_turn(environment):
            read += support(interpreter, node, environment)

        def look(cell: int) -> int:
            read.append(cell)
            return state[cell]

        clauses.writes(watching(environment, look))
        return list(dict.fromkeys(read))


def with_automatic_rules(base: RuleBase, origin: Cells, chosen: Sequence[int]) -> History:
    """With each firing of an automatic rule as a step of its own. The chosen moves have been replayed already."""
    automatic = base.automatic(origin)
    moves = [each.move for each in automatic.settle({})]
    for move in chosen:
        clauses = base.file.clauses(move)
        clauses.unmet(environment := clauses.arguments(move, automatic.settler.cells))
        automatic.write(clauses.writes(environment), {})
        moves += [move, *(each.move for each in automatic.settle({}))]
    return replayed(base, origin, moves, settling=False)
