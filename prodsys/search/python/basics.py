"""What every container shares."""

from collections.abc import Sequence

from prodsys.search.context import Context
from prodsys.search.options import Options
from prodsys.search.space import Arc, State


def Settings(context: Context) -> Options:
    return context.options


class Meter:
    """The space as the containers see it, with a count of their work."""

    def __init__(self, context: Context) -> None:
        space = context.space
        self.monitor = context.monitor
        self.starts = space.starts
        self.arcs = context.monitor.polling(space.successors.python())
        self.is_goal = context.monitor.polling(space.is_goal.python())
        self.is_deadend = space.is_deadend.python() if space.is_deadend else None
        self.h = space.heuristic.python() if space.heuristic else lambda state: 0
        self.expanded = self.generated = self.stored = self.reopened = self.visited = self.backtracks = 0
        self.limit = 0

    def expand(self, state: State) -> Sequence[Arc]:
        if self.expanded >= self.limit:
            self.monitor.at_limit(self)
        arcs = self.arcs(state)
        self.expanded += 1
        self.generated += len(arcs)
        return arcs
