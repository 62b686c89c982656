"""The events of a run, gathered into steps until there are enough."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from math import inf, isfinite
from typing import Any, NamedTuple

from prodsys.search.bounded import AtDepth
from prodsys.search.context import Context, home_of
from prodsys.search.events import Event, Expanded, Generated
from prodsys.search.outcomes import Stopped
from prodsys.search.scene import BACKWARD, FORWARD
from prodsys.search.space import Move, Space, State

EVENTS_PER_STEP = 100  # allowed on average, so that a few steps with very many successors cannot fill the memory
_FEWEST_EVENTS = 100_000


class Recorder:
    """Step 0 holds what comes before the first choice. When the recorder is full it stops the search."""

    def __init__(self, limit: int, most_nodes: float = inf) -> None:
        self.steps: list[list[Event]] = [[]]
        self.notation = "graph"  # a container that calls for another says so
        self.cut = False
        self.nodes, self._most_nodes = 0, most_nodes
        self._limit, self._room = limit, max(limit * EVENTS_PER_STEP, _FEWEST_EVENTS)

    def step(self) -> None:
        self._stop_if(len(self.steps) > self._limit or self.nodes > self._most_nodes)
        self.steps.append([])

    def note(self, event: Event) -> None:
        self._room -= 1 + (len(event.moves) if isinstance(event, Expanded) else 0)
        if self._room < 0 and not self.cut:
            self.steps[-1:] = [] if len(self.steps) > 1 else [[]]  # half a step would mislead
        self._stop_if(self._room < 0)
        self.steps[-1].append(event)

    def _stop_if(self, full: bool) -> None:
        if full or self.cut:
            self.cut = True
            raise Stopped


class Terms(NamedTuple):
    """How users see the states, moves and costs of one side of a search."""

    state: Callable[[State], Any]
    move: Callable[[Move], Any]
    scale: int = 1
    side: str = FORWARD


class RecordingContext(Context):
    """A container's recording variant is its namesake in this package, if there is one."""

    def __init__(self, recorder: Recorder, terms: Terms, *context: Any) -> None:
        super().__init__(*context)
        self.recorder, self.terms = recorder, terms
        self.making = ""  # the name of the container being made
        self.current: int | None = None  # the node that this step is about
        self.closed: set[int] = set()

    def for_side(self, space: Space, names: tuple[str, ...]) -> Context:
        terms = self.terms._replace(side=BACKWARD)
        return RecordingContext(self.recorder, terms, self.tier, space, self.options, self.monitor, names)

    def make(self, name: str) -> Any:
        module, kind = home_of(name)
        home = f"{__package__}.{module}"
        if find_spec(home) and (variant := getattr(import_module(home), kind, None)):
            self.making = name
            return variant(self)
        return super().make(name)

    @cached_property
    def nodes(self) -> Any:
        """The tree or graph whose nodes the lists hold."""
        return self["graph" if "graph" in self.names else "tree"]

    def generate(self, state: State, parent: int | None, move: Move, g: float, deadend: bool = False) -> int:
        """Note a new node, and give its number in the trace."""
        node, shown = self.recorder.nodes, self.terms.state(state.state if isinstance(state, AtDepth) else state)
        move = None if parent is None else self.terms.move(move)
        self.recorder.note(Generated(node, shown, parent, move, self.cost(g), deadend, self.terms.side))
        self.recorder.nodes += 1
        return node

    def cost(self, scaled: float) -> float:
        cost = float(scaled / self.terms.scale)  # a problem in Python may have fractions
        return int(cost) if isfinite(cost) and cost == int(cost) else cost
