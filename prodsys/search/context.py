"""One run of one strategy: its containers, each made when first named."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from inspect import signature
from typing import Any

from prodsys.search.monitor import Monitor
from prodsys.search.options import Options
from prodsys.search.space import Space

# What a strategy may name as a parameter, and the module and class that serve it in each tier's package.
CONTAINERS = {
    "options": ("basics", "Settings"),
    "meter": ("basics", "Meter"),
    "tree": ("tree", "Tree"),
    "graph": ("graph", "Graph"),
    "frontier": ("frontier", "Frontier"),
    "nest": ("frontier", "Nest"),
    "queue": ("lists", "Queue"),
    "pending": ("lists", "Queue"),
    "layer": ("lists", "Queue"),
    "stack": ("lists", "Stack"),
    "ps": ("lists", "Stack"),
    "nps": ("lists", "Stack"),
    "nss": ("lists", "Stack"),
    "marks": ("lists", "Marks"),
    "path": ("path", "Path"),
    "blame": ("blame", "Blame"),
    "meeting": ("meeting", "Meeting"),
    "census": ("tree", "Census"),
    "andor": ("andor", "AndOrGraph"),
    "game": ("game", "GameTree"),
    "random": ("random", "Random"),
    "note": ("numbers", "Note"),
}
OF = "_of"  # any name that ends so asks for an array of numbers, as in `visits_of[node]`
BACK = "back_"  # before a name, it asks for that container of the backward side


def home_of(name: str) -> tuple[str, str]:
    """The module and class of a container."""
    return ("numbers", "Numbers") if name.endswith(OF) else CONTAINERS[name.removeprefix(BACK)]


def containers_of(procedure: Callable[..., object]) -> tuple[str, ...]:
    """The names of those that a strategy asks for."""
    parameters = signature(procedure).parameters.values()
    return tuple(each.name for each in parameters if each.default is each.empty and each.kind != each.KEYWORD_ONLY)


class Context:
    def __init__(self, tier: str, space: Space, options: Options, monitor: Monitor, names: tuple[str, ...]) -> None:
        self.tier = tier
        self.space = space
        self.options = options
        self.monitor = monitor
        self.names = names  # those that the strategy asks for
        self.made: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self.made:
            is_back = name.startswith(BACK) and not name.endswith(OF)
            self.made[name] = self.opposite[name.removeprefix(BACK)] if is_back else self.make(name)
        return self.made[name]

    @cached_property
    def opposite(self) -> "Context":
        assert self.space.opposite is not None
        names = tuple(name for name in self.names if not name.startswith(BACK))  # the sides are alike
        context = self.for_side(self.space.opposite.space, names)
        if self.tier == "native":  # whichever side runs out of memory, the forward meter must know
            context["meter"].memory = self["meter"].memory
        return context

    def for_side(self, space: Space, names: tuple[str, ...]) -> "Context":
        return Context(self.tier, space, self.options, self.monitor, names)

    def make(self, name: str) -> Any:
        return self.kind(name)(self)

    def kind(self, name: str) -> Any:
        """The class of a container on this tier."""
        module, kind = home_of(name)
        return getattr(import_module(f"prodsys.search.{self.tier}.{module}"), kind)
