"""What AO* searches: a space whose moves are connectors."""

from collections.abc import Sequence

from attrs import asdict, frozen

from prodsys.search.space import Function, Move, Space, State

Connector = tuple[Move, str, Sequence[State], float]  # the string is "then", "split" or "outcome"
CHILDLESS, SPLIT, OUTCOME = 1 << 60, 1 << 61, 1 << 62  # in a native record, above the move


@frozen(kw_only=True)
class AndOrSpace(Space):
    """A connector costs its own cost plus that of its dearest "outcome", or else of all its children.

    Natively `successors` gives the connectors. One that is flagged `SPLIT` or `OUTCOME` is neighbouring records of one
    move, whose costs are combined as its children's are. One that is `CHILDLESS` has the state itself in its record.
    """

    connectors: Function[Sequence[Connector]]


def and_or_of_paths(space: Space) -> AndOrSpace:
    """Each arc as a connector with one child, so that a solution tree is a path."""

    def connectors(state: State) -> Sequence[Connector]:
        return [(move, "then", (child,), cost) for move, child, cost in space.successors.python()(state)]

    return AndOrSpace(**asdict(space, recurse=False), connectors=Function.plain(connectors))
