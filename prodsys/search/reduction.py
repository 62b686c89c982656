"""What AO* searches: a space whose moves are connectors."""

from collections.abc import Callable, Sequence

from attrs import asdict, frozen

from prodsys.search.space import Function, Move, Space, State

Connector = tuple[Move, str, Sequence[State], float]  # the string is "then", "split" or "outcome"


@frozen(kw_only=True)
class AndOrSpace(Space):
    """A connector costs its own cost plus that of its dearest "outcome", or else of all its children.

    Natively, a connector is neighbouring records of one move; or, without children, one whose move is `~move`.
    """

    connectors: Function[Sequence[Connector]]
    kind: Callable[[Move], str]


def and_or_of_paths(space: Space) -> AndOrSpace:
    """Each arc as a connector with one child, so that a solution tree is a path."""

    def connectors(state: State) -> Sequence[Connector]:
        return [(move, "then", (child,), cost) for move, child, cost in space.successors.python()(state)]

    return AndOrSpace(**asdict(space, recurse=False), connectors=Function.plain(connectors), kind=lambda _: "then")
