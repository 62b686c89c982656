"""The ways in which an instance is searched: strategies × their options × heuristics × directions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import isfinite, prod
from typing import Any, NamedTuple

from prodsys.arguments import DIRECTIONS, choice
from prodsys.errors import InputError
from prodsys.experiments.instances import Instance, check_size
from prodsys.experiments.shipping import Parcel, digest, pack
from prodsys.search.catalog import AND_OR, GAME, PATH, STRATEGIES, Procedure, Strategy
from prodsys.search.own import name_of
from prodsys.search.parameters import keywords_of
from prodsys.solving import heuristics, parameters, request

_RANDOM_ON_REQUEST = ("recognize-act", "hill-climbing")  # only with an option or a parameter


class Method(NamedTuple):
    strategy: str
    options: dict[str, Any]
    heuristic: str | None
    direction: str
    parcels: tuple[Parcel, Parcel]  # the strategy and the heuristic
    digest: str
    arguments: dict[str, Any]  # of `solve`, of which `options` is the label
    is_random: bool


class Methods:
    """Checks what was asked for. A combination that makes no sense is left out, and `skipped` says why."""

    def __init__(
        self,
        instances: Sequence[Instance],
        strategies: Sequence[str | Procedure],
        given: Sequence[heuristics.Given],
        directions: Sequence[str],
        options: Mapping[str, Sequence[Any]],
        param: Mapping[str, Sequence[Any]],
        bound: int | None,
    ) -> None:
        for direction in directions:
            choice("direction", direction, DIRECTIONS)
        for name, values in ({"bound": [bound or 0]} | dict(options)).items():
            for value in values:
                request.options_from({name: value})
        self._everywhere = ["zero", *heuristics.DERIVED]
        known = list(dict.fromkeys([*(name for each in instances for name in each.heuristics), *self._everywhere]))
        written = [heuristics.written(each, known) or each for each in dict.fromkeys(given)]
        named = list(map(request.named_strategy, dict.fromkeys(strategies)))
        self._heuristics = dict(
            zip(_numbered([h if isinstance(h, str) else name_of(h) for h in written]), written, strict=True)
        )
        self._strategies = dict(zip(_numbered([each.name for each in named]), named, strict=True))
        self._directions, self._options, self._bound = list(dict.fromkeys(directions)), options, bound
        self._param = param
        takers = {name: each.parameters for name, each in self._strategies.items()}
        takers |= {name: keywords_of(each) for name, each in self._heuristics.items() if callable(each)}
        parameters.check_all_taken(param, takers)
        check_size(prod(map(len, param.values())))
        self._made: dict[object, list[Method]] = {}
        self.skipped: dict[str, None] = {}

    def of(self, instance: Instance) -> list[Method]:
        traits = instance.kind, instance.heuristics, instance.uniform_costs, instance.is_rule_set, instance.has_goal
        if traits not in self._made:
            self._made[traits] = list(self._methods(instance))
        return self._made[traits]

    def check_all_used(self, but: Sequence[str]) -> None:
        """Refuse an option that no strategy reads, `but` for those that have another use."""
        made = [method for methods in self._made.values() for method in methods]
        if not made:
            raise InputError(f"there is nothing to run: {'; '.join(self.skipped)}")
        for name, values in self._options.items():
            is_read = any(each.is_random if name == "seed" else name in each.arguments for each in made)
            if values and name not in but and not is_read:
                raise InputError(f"none of these strategies reads `--{name}`")
        if set(self._heuristics) - {"zero"} and not any(each.heuristic for each in made):
            raise InputError("none of these strategies uses a heuristic")

    def _methods(self, instance: Instance) -> Iterator[Method]:
        for label, strategy in (self._strategies or self._defaults(instance)).items():
            parcel = pack(strategy.procedure if strategy.own else strategy.name, f"the strategy `{label}`")
            axes = {name: values for name, values in self._options.items() if values and name in strategy.takes}
            axes.pop("seed", None)
            for direction, *values in product(self._directions_of(strategy), *map(dict.fromkeys, axes.values())):
                options = dict(zip(axes, values, strict=True))
                if why := _misfit(strategy, direction, options, instance):
                    self.skipped[f"`{label}` {why}"] = None
                    continue
                informed = strategy.uses_heuristic(request.options_from(options))
                informed &= instance.kind != GAME or self._bound is not None
                for name, heuristic in self._heuristics_of(instance) if informed else [(None, None)]:
                    parcels = parcel, pack(heuristic, f"the heuristic `{name}`")
                    code = [each.digest for each in parcels if each.has_code]
                    for param in self._sweep(strategy, heuristic):
                        is_random = _is_random(strategy, bool(options or param))
                        arguments = options | self._seed_for(strategy, is_random) | ({"param": param} if param else {})
                        key = digest(label, arguments, name, direction, code)
                        yield Method(label, _labels(arguments), name, direction, parcels, key, arguments, is_random)

    def _seed_for(self, strategy: Strategy, is_random: bool) -> dict[str, int]:
        """Empty where it would make no difference."""
        seeds = self._options["seed"]
        return {"seed": seeds[0]} if seeds and is_random and (seeds[0] or strategy.own) else {}

    def _directions_of(self, strategy: Strategy) -> list[str]:
        """A user's strategy that takes `meeting` has but one."""
        return ["both"] if strategy.both is strategy.procedure else self._directions

    def _sweep(self, strategy: Strategy, heuristic: heuristics.Given | None) -> Iterator[dict[str, Any]]:
        """Each combination of the values that these two take. A bad one is refused before the first run."""
        taken = strategy.parameters | (keywords_of(heuristic) if callable(heuristic) else {})
        axes = {name: values for name, values in self._param.items() if name in taken}
        for values in product(*axes.values()):
            param = dict(zip(axes, values, strict=True))
            parameters.for_strategy(strategy, param)
            if callable(heuristic):
                parameters.for_heuristic(heuristic, param)
            yield param

    def _defaults(self, instance: Instance) -> dict[str, Strategy]:
        blind = "bfs" if instance.uniform_costs else "ucs"
        paths = ["astar"] if self._heuristics else [blind, "astar", "greedy"] if instance.heuristics else [blind, "dfs"]
        if not instance.has_goal or (self._options["resolve"] and not self._heuristics):
            paths = ["recognize-act"]
        names = {PATH: paths, AND_OR: ["aostar"], GAME: ["minimax", "alphabeta"]}[instance.kind]
        return {name: STRATEGIES[name] for name in names}

    def _heuristics_of(self, instance: Instance) -> Iterator[tuple[str, heuristics.Given]]:
        for name, each in (self._heuristics or {name: name for name in instance.heuristics or ["zero"]}).items():
            if callable(each) or each in (*instance.heuristics, *self._everywhere):
                yield name, each
            else:
                self.skipped[f"`{name}` is not a heuristic of every instance"] = None


def _is_random(strategy: Strategy, is_tuned: bool) -> bool:
    return "seed" in strategy.takes and (is_tuned or strategy.own or strategy.name not in _RANDOM_ON_REQUEST)


def _labels(arguments: dict[str, Any]) -> dict[str, Any]:
    """The options and parameters side by side, as values that JSON can hold."""
    labels = {name: value for name, value in arguments.items() if name != "param"}
    for name, given in arguments.get("param", {}).items():
        value = given.item() if getattr(given, "shape", None) == () else given
        is_plain = isinstance(value, int | str) or (isinstance(value, float) and isfinite(value))
        labels[f"param.{name}" if name in labels else name] = (
            value if is_plain else getattr(value, "__name__", repr(value))
        )
    return labels


def _misfit(strategy: Strategy, direction: str, options: dict[str, Any], instance: Instance) -> str | None:
    if instance.kind not in strategy.solves:
        return f"is not for {instance.kind}"
    if not instance.has_goal and strategy.name != "recognize-act":
        return "needs a `goal`; without one, compare the ways in which `recognize-act` can `--resolve` conflicts"
    if direction != "forward" and (strategy.solves != (PATH,) or not (instance.is_rule_set and instance.has_goal)):
        return "searches only forward here"
    if direction == "both" and (strategy.both is None or "weight" in options):
        return f"cannot search from both ends{' with a weight' if strategy.both else ''}"
    return None


def _numbered(names: Sequence[str]) -> list[str]:
    """Namesakes are numbered."""
    return [
        f"{name}#{names[:place].count(name) + 1}" if name in names[:place] else name for place, name in enumerate(names)
    ]
