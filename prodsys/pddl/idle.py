"""Why an action is never applied: the first of its preconditions that no arguments meet, along with those before."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from prodsys.errors import Diagnostic
from prodsys.ir.budget import Budget, OverBudget
from prodsys.ir.model import Cells
from prodsys.pddl.forms import Node, Word, descendants, head, written
from prodsys.pddl.meaning import Binding, Reading
from prodsys.pddl.outline import Action, Outline

MOST_TRIES = 200_000


def explain_idle(
    message: str,
    outline: Outline,
    action: Action,
    changing: set[str],
    states: Sequence[Cells],
    read: Callable[[Cells], Reading],
) -> Diagnostic:
    """Preconditions without any of the `changing` predicates are tried first, since one state settles them."""
    fixed = [node for node in action.preconditions if changing.isdisjoint(map(head, descendants(node)))]
    with suppress(OverBudget):
        for nodes, tried in ((fixed, states[:1]), (action.preconditions, states)):
            search = _Search(outline, action, nodes)
            if (position := max(map(search.furthest, map(read, tried)))) < len(nodes):
                cause = f"`{written(nodes[position])}` is false{' wherever those before it hold' if position else ''}"
                return Diagnostic(f"{message}: {cause}", nodes[position].span)
        cause = "where its preconditions hold, it changes nothing" + (" or has no defined cost" if action.costs else "")
        return Diagnostic(f"{message}: {cause}", action.name.span)
    return Diagnostic(message, action.name.span)


class _Search:
    def __init__(self, outline: Outline, action: Action, nodes: Sequence[Node]) -> None:
        self._nodes, self._budget = nodes, Budget(MOST_TRIES)
        self._choices: dict[str, list[str]] = {name: outline.members(types) for name, types in action.parameters}

    def furthest(self, reading: Reading) -> int:
        """How many of the conditions some arguments meet."""
        bindings: list[Binding] = [{}]
        for position, node in enumerate(self._nodes):
            words = {word for word in descendants(node) if isinstance(word, Word)}
            names = [name for name in self._choices if name in words and name not in bindings[0]]
            wider = (each for binding in bindings for each in self._extensions(binding, names))
            if not (bindings := [each for each in wider if reading.holds(node, each)]):
                return position
        return len(self._nodes)

    def _extensions(self, binding: Binding, names: list[str]) -> Iterator[Binding]:
        for chosen in product(*map(self._choices.__getitem__, names)):
            self._budget.spend()
            yield binding | dict(zip(names, chosen, strict=True))
