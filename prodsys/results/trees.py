"""The answer to an AND/OR problem."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from attrs import field, frozen

from prodsys.display import view

T = TypeVar("T")


@frozen(eq=False)
class SolutionTree:
    """A problem, the move that reduces it, and a tree for each problem that is left. A goal has no move.

    Equal subtrees are one object, so a tree may be far larger than the memory that it takes.
    """

    state: Any
    move: str | None = None
    kind: str | None = None  # "then", "split" or "outcome"
    children: tuple["SolutionTree", ...] = field(default=(), repr=False)
    cost: float = 0  # of the whole tree
    said: str | None = None  # by the move
    _is_free_split: bool = field(default=False, repr=False)  # it only names the subproblems: it is no move to make

    def subtrees(self) -> list["SolutionTree"]:
        """The distinct ones, each before its children."""
        return list(children_first(self, lambda tree: tree.children[::-1]))[::-1]

    def to_json(self) -> list[dict[str, Any]]:
        """A flat list, root first, where children are positions in the list."""
        places = {tree: place for place, tree in enumerate(self.subtrees())}
        return [
            {"state": repr(tree.state), "move": tree.move, "kind": tree.kind, "cost": tree.cost}
            | ({} if tree.said is None else {"said": tree.said})
            | {"children": [places[child] for child in tree.children]}
            for tree in places
        ]

    def __str__(self) -> str:
        return "\n".join(view("tree lines")(self))


def children_first(root: T, children: Callable[[T], Sequence[T]]) -> Iterator[T]:
    """Each node of a graph, once, and after all its children but those that lead back to it."""
    seen, stack = {root}, [(root, iter(children(root)))]
    while stack:
        child = next((each for each in stack[-1][1] if each not in seen), None)
        if child is None:
            yield stack.pop()[0]
        else:
            seen.add(child)
            stack.append((child, iter(children(child))))


def total(kind: str, cost: Any, children: Iterable[Any]) -> Any:
    """What a connector costs, given its own cost and those of its children."""
    return cost + (max(children, default=0) if kind == "outcome" else sum(children))
