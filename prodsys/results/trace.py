"""A search, step by step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import isclose
from typing import Any, overload

from prodsys.arguments import TRACE_FORMATS, choice
from prodsys.display import view
from prodsys.ir.model import Cells
from prodsys.language.text import make_source
from prodsys.results.subgoal import Subgoal
from prodsys.ruleset import RuleSet, State
from prodsys.search.events import Estimated, Event, Generated, Queued
from prodsys.search.options import Options
from prodsys.search.scene import FORWARD, Scene
from prodsys.search.space import Solution

_LONGEST_NAME = 16


class Trace(Sequence[Event]):
    """The events of a search, in order. `steps` holds the same events in groups; step 0 sets the search up.

    `notation` is "cycle" (irrevocable), "path" (backtracking), "lists" (PS, NPS and NSS) or "graph" (OPEN and CLOSED),
    or that of another family. `cut` says that the search went on beyond the last step.
    """

    rules: RuleSet | None = None  # that were searched
    draws_each_state = True
    in_letters = False  # whether the states are called s, A, B, …
    hides_answer = False  # whether it was cut on purpose, so that nothing which is shown with it may tell the answer
    plan: Solution | None = None  # of a game: the best line
    blanks: "tuple[Trace, int] | None" = None  # on an exam sheet: the whole trace, and the last row to fill in

    def __init__(
        self, steps: Sequence[Sequence[Event]], notation: str, cut: bool, options: Options | None = None
    ) -> None:
        self.steps = tuple(map(tuple, steps))
        self.notation, self.cut = notation, cut
        self.options = options or Options()
        self._events = tuple(chain.from_iterable(self.steps))

    def beginning(self, steps: int) -> "Trace":
        """Step 0, and so many more."""
        part = Trace(self.steps[: steps + 1], self.notation, self.cut or steps + 1 < len(self.steps), self.options)
        part.rules, part.draws_each_state, part.in_letters = self.rules, self.draws_each_state, self.in_letters
        return part

    def replay(self) -> Iterator[tuple[tuple[Event, ...], Scene]]:
        """Each step, with the scene after it. It is one scene, which changes: copy what you keep."""
        scene = Scene()
        for step in self.steps:
            for event in step:
                event.apply(scene)
            yield step, scene

    def follow(self) -> Iterator[tuple[Event, Scene]]:
        """Like `replay`, event by event."""
        scene = Scene()
        for event in self._events:
            event.apply(scene)
            yield event, scene

    @cached_property
    def births(self) -> tuple[Generated, ...]:
        """The event that generated each node."""
        return tuple(event for event in self if isinstance(event, Generated))

    @cached_property
    def states(self) -> tuple[Any, ...]:
        """The state of each node."""
        return tuple(birth.state for birth in self.births)

    @cached_property
    def sides(self) -> tuple[str, ...]:
        """The sides of the search that have nodes: "forward", "backward" or both."""
        return tuple(sorted({birth.side for birth in self.births}, reverse=True))

    @cached_property
    def whole_states(self) -> tuple[Any, ...]:
        """The states, each once, and without the subgoals of a backward search."""
        return tuple(state for state in dict.fromkeys(self.states) if not isinstance(state, Subgoal))

    @cached_property
    def has_own_names(self) -> bool:
        if self.in_letters:
            return False
        subgoals = (f"G{n}" for n in range(len(set(self.states)) - len(self.whole_states)))
        return len(set(map(own_name, self.whole_states)).difference([""], subgoals)) == len(self.whole_states)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each node: its state's own name where that is one symbol or number, or else S0, S1, …
        Subgoals are G0, G1, …

        Where nodes are visits, those of one state share a name. Otherwise its later nodes are A', A'', …
        """
        numbered = letter_name if self.in_letters else "S{}".format
        names = {s: own_name(s) if self.has_own_names else numbered(n) for n, s in enumerate(self.whole_states)}
        names |= {each: f"G{n}" for n, each in enumerate(dict.fromkeys(s for s in self.states if s not in names))}
        if self.notation not in ("graph", "lists"):
            return tuple(map(names.__getitem__, self.states))
        seen: Counter[tuple[Any, str]] = Counter()
        primed = []
        for birth in self.births:
            earlier = seen[birth.state, birth.side]
            primed.append(names[birth.state] + ("'" * earlier if earlier < 3 else f"'{earlier}"))
            seen[birth.state, birth.side] += 1
        return tuple(primed)

    @cached_property
    def ordered_by(self) -> str | None:
        """What the priorities in OPEN are: "g", "h", "f" or "max(f, 2g)"; or None, where they only keep an order."""
        fitting, informed, any_priority = ["g", "h"], False, False
        if len(self.sides) > 1 and any(isinstance(event, Estimated) for event in self):
            return "max(f, 2g)"
        for event, scene in self.follow():
            if isinstance(event, Queued) and event.into == "OPEN" and event.priority is not None:
                node, any_priority = scene.nodes[event.node], True
                informed |= node.h is not None
                values = {"g": node.g, "h": node.h}
                fitting = [n for n in fitting if (v := values[n]) is not None and isclose(v, event.priority)]
        if informed:
            return "h" if fitting == ["h"] else "f"
        return "g" if any_priority and fitting else None

    @property
    def has_gains(self) -> bool:
        """Then g, h and f are gains, and the greatest is best."""
        return self.rules is not None and self.rules.model.has_gains

    def said(self, parent: int | None, move: Any) -> str | None:
        """What a move from a node says."""
        if self.rules and self.rules.file.has_sayings and (made := self._state_and_move(self.rules, parent, move)):
            return self.rules.file.said(*made)
        return None

    def firings(self, parent: int | None, move: Any) -> list[str]:
        """The automatic rules that follow a move from a node."""
        if self.rules and self.rules.model.automatic and (made := self._state_and_move(self.rules, parent, move)):
            return list(map(self.rules.file.firing_name, self.rules.file.firings_after(*made)))
        return []

    @property
    def is_ranked(self) -> bool:
        return self.rules is not None and self.rules.is_ranked and FORWARD in self.sides

    def ranked(self, node: int, move: Any) -> str:
        """A move of the node's conflict set, with its rank where the rules have ranks."""
        made = self._state_and_move(self.rules, node, move) if self.rules and self.is_ranked else None
        rank = self.rules.rank(*made) if self.rules and made else None
        return str(move) if rank is None else f"{move}[{rank:g}]"

    def _state_and_move(self, rules: RuleSet, parent: int | None, move: Any) -> tuple[Cells, int] | None:
        """The state and the number of a move. Backward, the state in which it is made need not be a whole one."""
        if parent is None or self.births[parent].side != FORWARD:
            return None
        return self.states[parent]._cells, rules.file.read_plan(make_source("<trace>", move))[0]

    def format(self, format: str = "text") -> str:
        """As a table for the terminal, as Markdown or LaTeX, or as JSON Lines."""
        choice("trace format", format, TRACE_FORMATS)
        return "".join(f"{line}\n" for line in view("trace lines")(self, format))

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | Sequence[Event]:
        return self._events[index]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._events)

    def __str__(self) -> str:
        return self.format().rstrip("\n")

    def _repr_html_(self) -> str:
        return str(view("trace html")(self))

    def __repr__(self) -> str:
        return f"<Trace of {len(self.steps) - 1} steps{', cut' if self.cut else ''}>"


def letter_name(number: int) -> str:
    """s, A, B, … Z, AA, AB, …"""
    name = ""
    while number:
        number, letter = divmod(number - 1, 26)
        name = chr(ord("A") + letter) + name
    return name or "s"


def own_name(state: Any) -> str:
    """A short name that the state has by itself, such as `A` or `(1,2)`, or else the empty string."""
    if isinstance(state, State):
        variables = dir(state)
        state = state[variables[0]] if len(variables) == 1 else None
    if isinstance(state, tuple) and len(state) == 2 and all(type(part) is int for part in state):
        state = f"({state[0]},{state[1]})"
    name = str(state) if isinstance(state, str | int) and not isinstance(state, bool) else ""
    return name if len(name) <= _LONGEST_NAME and name.isprintable() and name.split() == [name] else ""
