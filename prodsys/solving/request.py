"""From the arguments of `solve` to a strategy and its options."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from prodsys.arguments import choice, positive, several, whole
from prodsys.errors import Diagnostic, InputError, quoted
from prodsys.search.catalog import STRATEGIES, Cheapest, Procedure, Strategy
from prodsys.search.options import ALL, COUNT, FIRST, ORDERS, RESOLUTIONS, TIES, Options, combined
from prodsys.search.own import strategy_of

_IN_CLIPS = {
    "salience": "give rules a `rank`, of which the lowest goes first, and write `--resolve rank`",
    "depth": "the nearest is `rank,refraction,recency`",
    **dict.fromkeys(["lex", "mea"], "the nearest is `rank,refraction,recency,specificity`"),
    "complexity": "the nearest is `rank,refraction,specificity`",
}


def tuning(**options: Any) -> dict[str, Any]:
    """The options that were not left out."""
    return {name: value for name, value in options.items() if value is not None}


def options_from(given: dict[str, Any], all: bool = False, count: bool = False) -> Options:
    read: dict[str, Callable[[Any], Any]] = {
        "bound": lambda bound: whole("bound", bound),
        "weight": lambda weight: positive("weight", weight),
        "width": lambda width: whole("width", width, least=1),
        "seed": lambda seed: whole("seed", seed),
        "ties": lambda name: choice("rule for ties", name, TIES),
        "order": lambda name: choice("order", name, ORDERS),
        "resolve": _resolution,
    }
    values = {name: read[name](value) for name, value in given.items()}
    return Options(wanted=ALL if all else COUNT if count else FIRST, **values)


def _resolution(given: str | Iterable[str]) -> int:
    """Names with commas between them. `compare` takes commas for several methods, so `+` will do too."""
    words = re.split("[,+]", given) if isinstance(given, str) else list(several(given))
    names = [str(word).strip() for word in words]
    for name in filter(_IN_CLIPS.__contains__, names):
        raise InputError(Diagnostic(f"there is no conflict resolution called `{name}`", None, _IN_CLIPS[name]))
    chosen = [choice("conflict resolution", name, RESOLUTIONS) for name in names]
    for place, name in enumerate(names):
        if name in names[:place]:
            raise InputError(f"`--resolve` names `{name}` twice")
        if name in ("order", "random") and names[place + 1 :]:
            raise InputError(Diagnostic(f"`{name}` leaves one rule, so nothing can follow it", None, "put it last"))
        if name == "rank" and {"recency", "specificity"}.intersection(names[:place]):
            hint = "put it first; if it is left out, it decides after the others"
            raise InputError(Diagnostic("`rank` cannot follow `recency` or `specificity`", None, hint))
    return combined(chosen)


def default_strategy(given: dict[str, Any], options: Options, informed: bool, uniform_costs: bool) -> Strategy:
    """A strategy that is complete and finds a cheapest plan, unless a given option belongs to another."""
    plain = "astar" if informed else "bfs" if uniform_costs and options.wanted == FIRST else "ucs"
    candidates = [STRATEGIES[plain], STRATEGIES["astar" if informed else "ucs"], STRATEGIES["astar"]]
    return next((each for each in candidates if not _unread(each, given)), candidates[0])


def named_strategy(given: str | Procedure) -> Strategy:
    """One of ours, or a user's: a function, `file.py:function`, or the name of an entry point."""
    if callable(given):
        return strategy_of(given)
    if given in STRATEGIES:
        return STRATEGIES[given]
    from prodsys.solving import plugins

    if not (function := plugins.find(str(given), plugins.STRATEGIES)):
        choice("strategy", given, [*STRATEGIES, *plugins.installed(plugins.STRATEGIES)])
    assert function is not None
    return strategy_of(function, name=None if ":" in given else given)


def check_fit(strategy: Strategy, given: dict[str, Any], options: Options, uniform_costs: bool) -> None:
    """An option that would be ignored is refused."""
    for option in _unread(strategy, given):
        raise misfit(strategy, f"does not read `--{option}`", [s for s in STRATEGIES.values() if option in s.takes])
    if options.wanted == FIRST:
        return
    listers = [each for each in STRATEGIES.values() if each.every]
    if strategy.every is None:
        raise misfit(strategy, "stops at its first plan, so it cannot list or count", listers)
    finds_cheapest = strategy.is_provided(options) and (strategy.cheapest is not Cheapest.IF_UNIFORM or uniform_costs)
    if strategy.every is not strategy.procedure and not finds_cheapest:
        listers.remove(strategy)
        raise misfit(strategy, f"lists cheapest plans, and finds those only {strategy.optimal}", listers)


def misfit(strategy: Strategy, problem: str, fitting: list[Strategy]) -> InputError:
    """The error for a strategy that does not suit the request. Its hint names those that do."""
    hint = "use `--strategy` with " + quoted(each.name for each in fitting)
    return InputError(Diagnostic(f"`{strategy.name}` {problem}", None, hint))


def _unread(strategy: Strategy, given: dict[str, Any]) -> list[str]:
    return [option for option in given if option != "bound" and option not in strategy.takes]
