"""Choosing starts for a pack of levels, or for the variants of an exercise."""

from collections.abc import Callable, Iterator
from math import inf
from random import Random
from typing import Any

from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.api.solve import solve
from prodsys.arguments import Report, choice, monitor_for, whole
from prodsys.errors import InputError, plural
from prodsys.experiments import starts
from prodsys.experiments.compare import INSTANCES, TIME_LIMIT
from prodsys.experiments.instances import numbers
from prodsys.ir.model import Cells
from prodsys.language.given import Input
from prodsys.results.answers import Interrupted
from prodsys.results.samples import Sample
from prodsys.ruleset import RuleSet, reloaded
from prodsys.search.catalog import PATH, Procedure
from prodsys.search.monitor import Limits
from prodsys.search.run import ENGINES
from prodsys.solving.heuristics import Given
from prodsys.solving.replay import Moves, started_after


def sample(
    rules: RuleSet | File,
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: Moves | None = None,
    instances: int = INSTANCES,
    depth: int | str | None = None,
    walk: int | None = None,
    seed: int = 0,
    expanded: int | str | range | None = None,
    strategy: str | Procedure | None = None,
    heuristic: Given | None = None,
    ties: str | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    progress: Report | None = None,
) -> Sample:
    """Choose distinct starts at random: `depth` moves from a goal (or "max"), or after a `walk` of so many moves.

    With `expanded`, only those are kept which `strategy` solves with such a number of expansions.
    """
    choice("engine", engine, ENGINES)
    wanted, random = whole("instances", instances, least=1), Random(whole("seed", seed))
    if depth is not None and walk is not None:
        raise InputError("`--depth` and `--walk` each say how far from a goal to start: give one")
    if expanded is None and (strategy or heuristic or ties):
        raise InputError("`--strategy`, `--heuristic` and `--ties` say how `--expanded` is counted, and need it")
    efforts = None if expanded is None else _efforts(expanded)
    loaded = as_rule_set(rules, problem, layered(input, set))
    loaded.file.require_rules("`sample`")
    if loaded.kind != PATH or not loaded.model.has_goal:
        raise InputError(f"`sample` needs a rule file that poses {PATH} to a `goal`, and `{loaded.name}` does not")
    loaded, chosen = started_after(loaded, after), list[Cells]()
    method = {"strategy": strategy, "heuristic": heuristic, "ties": ties, "engine": engine}
    with monitor_for(TIME_LIMIT if time_limit is None else time_limit, memory_limit, None, progress) as monitor:
        monitor.phase, moves = "sampling", None
        with monitor.stoppable():
            if walk is None:
                moves, offered = _by_depth(loaded, depth, efforts, random, engine, monitor.limits)
            else:
                offered = starts.scrambled(loaded, whole("walk", walk, least=1), random, engine, monitor.limits)
            fits = _effort_test(loaded, efforts, method, monitor.limits) if efforts else lambda _: True
            while len(chosen) < wanted and (state := next(offered, None)) is not None:
                monitor.check()
                chosen += [state] if fits(state) else []
    reason = monitor.reason if len(chosen) < wanted else None
    if not chosen and not reason:
        raise InputError("no start was found that meets all these conditions")
    shortfall = f"{f'Only {len(chosen)}' if chosen else 'None'} of the {plural(wanted, 'start')} could be found"
    result = Sample(
        status="incomplete" if reason else "ok",
        reason=reason,
        starts=tuple(map(loaded.state, chosen)),
        depth=moves,
        notes=(f"{shortfall}{' before the search was stopped' if reason else ''}.",) * (len(chosen) < wanted),
        overrides=() if isinstance(rules, RuleSet) else _overrides(loaded),
    )
    if reason == "interrupted":
        raise Interrupted(result)
    return result


def _efforts(given: int | str | range) -> list[int]:
    if not (efforts := list(given) if isinstance(given, range) else numbers(str(given))) or min(efforts) < 0:
        raise InputError(f"`--expanded` must be a whole number or a range such as 6..8, not {given!r}")
    return efforts


def _by_depth(
    rules: RuleSet, depth: int | str | None, efforts: list[int] | None, random: Random, engine: str, limits: Limits
) -> tuple[int | None, Iterator[Cells]]:
    """The depth as a number, and the states at it in a random order. Without a depth, any state that has a plan."""
    if isinstance(depth, str) and depth != "max":
        if not depth.isdecimal():
            raise InputError(f"`--depth` must be a whole number or `max`, not {depth!r}")
        depth = int(depth)
    moves = None if depth is None or isinstance(depth, str) else whole("depth", depth)
    if (graph := starts.measured(rules, engine, limits)) is None:
        if moves is None:
            raise starts.too_large_for("this choice", "give `--depth N` or `--walk N`")
        return moves, starts.by_walking(rules, moves, random, engine, limits)
    if (farthest := graph.farthest) is None:
        raise InputError("no goal can be reached, so no start has a plan")
    if depth is None:
        most = max(efforts) if efforts else inf  # a search expands at least one state for each move of its plan
        nodes = ((graph.distances > 0) & (graph.distances <= min(most, farthest))).nonzero()[0].tolist()
        random.shuffle(nodes)
        return None, (state for node in nodes for state in graph.states([node]))
    moves = int(farthest) if moves is None else moves
    if efforts and max(efforts) < moves:
        raise InputError(f"a plan of {moves} moves takes at least {moves} expansions, so no start can fit")
    random.shuffle(states := starts.at_depth(graph, moves))
    return moves, iter(states)


def _effort_test(rules: RuleSet, efforts: list[int], method: dict[str, Any], limits: Limits) -> Callable[[Cells], bool]:
    within: dict[str, Any] = {"max_expansions": max(efforts), "time_limit": limits.seconds}

    def fits(state: Cells) -> bool:
        result = solve(rules.starting_at([state]), memory_limit=limits.memory, **method, **within)
        return result.status == "solved" and result.expanded in efforts

    return fits


def _overrides(rules: RuleSet) -> tuple[str, ...]:
    """The declarations, other than the start, by which `problem` and `set` have changed the file."""
    origin = rules._origin
    assert origin is not None
    given = tuple(each for each in origin.overrides if isinstance(each, Input))
    if origin.problem is None and given == origin.overrides:
        return ()
    plain = reloaded(origin._replace(problem=None, overrides=given), None)
    own = {text for _, text in plain.file.declarations_in_force()}
    texts = (text for _, text in rules.file.declarations_in_force())
    return tuple(text for text in texts if text not in own and text.split()[0] != "start")
