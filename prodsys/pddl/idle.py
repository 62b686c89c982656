"""Why an action is never applied: the first of its preconditions that no arguments meet, along with those before."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from math import prod

from prodsys.errors import Diagnostic
from prodsys.ir.budget import Budget, OverBudget
from prodsys.ir.model import Cells
from prodsys.pddl.evaluation import Binding, Evaluator
from prodsys.pddl.forms import Node, Word, descendants, head, written
from prodsys.pddl.lifted import Action, LiftedTask

MOST_TRIES = 200_000


def explain_idle(
    message: str,
    lifted: LiftedTask,
    action: Action,
    changing: set[str],
    states: Sequence[Cells],
    evaluator_in: Callable[[Cells], Evaluator],
) -> Diagnostic:
    """Preconditions without any of the `changing` predicates are tried first, since one state settles them."""
    fixed = [node for node in action.preconditions if changing.isdisjoint(map(head, descendants(node)))]
    choices: dict[str, list[str]] = {name: lifted.members(types) for name, types in action.parameters}
    with suppress(OverBudget):
        for nodes, tried in ((fixed, states[:1]), (action.preconditions, states)):
            furthest = partial(_furthest, nodes, choices, Budget(MOST_TRIES))
            if (position := max(map(furthest, map(evaluator_in, tried)))) < len(nodes):
                cause = f"`{written(nodes[position])}` is false{' wherever those before it hold' if position else ''}"
                return Diagnostic(f"{message}: {cause}", nodes[position].span)
        cause = "where its preconditions hold, it changes nothing" + (" or has no defined cost" if action.costs else "")
        return Diagnostic(f"{message}: {cause}", action.name.span)
    return Diagnostic(message, action.name.span)


def _furthest(nodes: Sequence[Node], choices: dict[str, list[str]], budget: Budget, evaluator: Evaluator) -> int:
    """How many of the conditions some arguments meet. `choices` has the objects that each parameter may be."""
    bindings: list[Binding] = [{}]
    for position, node in enumerate(nodes):
        words = {word for word in descendants(node) if isinstance(word, Word)}
        names = [name for name in choices if name in words and name not in bindings[0]]
        budget.spend(len(bindings) * prod(len(choices[name]) for name in names))
        chosen = [dict(zip(names, objects, strict=True)) for objects in product(*map(choices.__getitem__, names))]
        if not (bindings := [old | new for old in bindings for new in chosen if evaluator.holds(node, old | new)]):
            return position
    return len(nodes)
