"""The ways in which an instance is searched: strategies × their options × heuristics × directions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from prodsys.arguments import DIRECTIONS, choice
from prodsys.errors import InputError
from prodsys.experiments.instances import Instance
from prodsys.experiments.shipping import Parcel, digest, pack
from prodsys.search.catalog import AND_OR, GAME, PATH, STRATEGIES, Procedure, Strategy
from prodsys.search.own import name_of
from prodsys.solving import heuristics, request


class Method(NamedTuple):
    strategy: str
    options: dict[str, Any]
    heuristic: str | None
    direction: str
    parcels: tuple[Parcel, Parcel]  # the strategy and the heuristic
    digest: str


class Methods:
    """Checks what was asked for. A combination that makes no sense is left out, and `skipped` says why."""

    def __init__(
        self,
        instances: Sequence[Instance],
        strategies: Sequence[str | Procedure],
        given: Sequence[heuristics.Given],
        directions: Sequence[str],
        options: Mapping[str, Sequence[Any]],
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
        self._made: dict[object, list[Method]] = {}
        self.skipped: dict[str, None] = {}

    def of(self, instance: Instance) -> list[Method]:
        traits = instance.kind, instance.heuristics, instance.uniform_costs, instance.is_rule_set
        if traits not in self._made:
            self._made[traits] = list(self._methods(instance))
        return self._made[traits]

    def check_all_used(self, but: Sequence[str]) -> None:
        """Refuse an option that no strategy reads, `but` for those that have another use."""
        made = [method for methods in self._made.values() for method in methods]
        if not made:
            raise InputError(f"there is nothing to run: {'; '.join(self.skipped)}")
        for name, values in self._options.items():
            if values and name not in but and not any(name in each.options for each in made):
                raise InputError(f"none of these strategies reads `--{name}`")
        if set(self._heuristics) - {"zero"} and not any(each.heuristic for each in made):
            raise InputError("none of these strategies uses a heuristic")

    def _methods(self, instance: Instance) -> Iterator[Method]:
        for label, strategy in (self._strategies or self._defaults(instance)).items():
            parcel = pack(strategy.procedure if strategy.own else strategy.name, f"the strategy `{label}`")
            axes = {name: values for name, values in self._options.items() if values and name in strategy.takes}
            if not strategy.own and not ("resolve" in axes and any(axes.get("seed", ()))):
                axes.pop("seed", None)  # it would make no difference
            for direction, *values in product(self._directions, *map(dict.fromkeys, axes.values())):
                options = dict(zip(axes, values, strict=True))
                if why := _misfit(strategy, direction, options, instance):
                    self.skipped[f"`{label}` {why}"] = None
                    continue
                informed = strategy.uses_heuristic(request.options_from(options))
                informed &= instance.kind != GAME or self._bound is not None
                for name, heuristic in self._heuristics_of(instance) if informed else [(None, None)]:
                    parcels = parcel, pack(heuristic, f"the heuristic `{name}`")
                    code = [each.digest for each in parcels if each.has_code]
                    key = digest(label, options, name, direction, code)
                    yield Method(label, options, name, direction, parcels, key)

    def _defaults(self, instance: Instance) -> dict[str, Strategy]:
        blind = "bfs" if instance.uniform_costs else "ucs"
        paths = ["astar"] if self._heuristics else [blind, "astar", "greedy"] if instance.heuristics else [blind, "dfs"]
        names = {PATH: paths, AND_OR: ["aostar"], GAME: ["minimax", "alphabeta"]}[instance.kind]
        return {name: STRATEGIES[name] for name in names}

    def _heuristics_of(self, instance: Instance) -> Iterator[tuple[str, heuristics.Given]]:
        for name, each in (self._heuristics or {name: name for name in instance.heuristics or ["zero"]}).items():
            if callable(each) or each in (*instance.heuristics, *self._everywhere):
                yield name, each
            else:
                self.skipped[f"`{name}` is not a heuristic of every instance"] = None


def _misfit(strategy: Strategy, direction: str, options: dict[str, Any], instance: Instance) -> str | None:
    if instance.kind not in strategy.solves:
        return f"is not for {instance.kind}"
    if direction != "forward" and (strategy.solves != (PATH,) or not instance.is_rule_set):
        return "searches only forward here"
    if direction == "both" and (strategy.both is None or "weight" in options):
        return f"cannot search from both ends{' with a weight' if strategy.both else ''}"
    return None


def _numbered(names: Sequence[str]) -> list[str]:
    """Namesakes are numbered."""
    return [
        f"{name}#{names[:place].count(name) + 1}" if name in names[:place] else name for place, name in enumerate(names)
    ]
