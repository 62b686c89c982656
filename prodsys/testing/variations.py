"""The values of its options and parameters under which a strategy is tested."""

from collections.abc import Mapping, Sequence
from typing import Any

from prodsys.arguments import choice
from prodsys.search.catalog import Strategy
from prodsys.search.options import ORDERS, TIES, Options
from prodsys.search.parameters import REQUIRED
from prodsys.solving.parameters import for_strategy
from prodsys.solving.request import options_from

_TRIED: Mapping[str, Sequence[Any]] = {
    "weight": (3, 0.5),
    "width": (1, 2),
    "ties": TIES[1:],
    "order": ORDERS[1:],
    "seed": (1, 2),
}


def variations_of(
    strategy: Strategy, named: Mapping[str, Sequence[Any]]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The plainest options of `solve` for the strategy, and others that differ from those in one value."""
    defaults = strategy.parameters
    for name in named:
        choice("option or parameter", name, [*dict.fromkeys([*_TRIED, "resolve", "bound", *defaults])])
    required = {name: named[name][0] for name, default in defaults.items() if default is REQUIRED and named.get(name)}
    plain = {"param": required} if required else {}
    variations = [
        plain | {name: value}
        for name, values in {**_TRIED, **named}.items()
        if name in strategy.takes
        for value in values
    ]
    variations += [
        {"param": required | {name: value}}
        for name, default in defaults.items()
        for value in named.get(name, _near(default))
    ]
    for given in (plain, *variations):  # a bad value is the caller's fault, and no refutation
        options_of(strategy, given)
    return plain, variations


def _near(default: object) -> Sequence[Any]:
    """Other values for a parameter. A fraction stays a fraction, and a positive number stays positive."""
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, int):
        return [value for value in dict.fromkeys([1, max(default // 2, 2), 3 * default]) if value != default]
    if isinstance(default, float):
        return [default / 2, default**2] if 0 < default < 1 else [default / 2, 3 * default] if default else [0.5, 2.0]
    return []


def options_of(strategy: Strategy, given: dict[str, Any]) -> Options:
    options = options_from({name: value for name, value in given.items() if name != "param"})
    return options._replace(param=for_strategy(strategy, given.get("param", {})))
