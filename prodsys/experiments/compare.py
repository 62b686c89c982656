"""From the arguments of `compare` to its runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from attrs import evolve

from prodsys.api.loading import File, Overrides
from prodsys.arguments import Report, choice, monitor_for, several, whole
from prodsys.errors import InputError
from prodsys.experiments import instances as sources
from prodsys.experiments.executors import answers
from prodsys.experiments.instances import Instance, Starts, Subject, check_size
from prodsys.experiments.jobs import Job
from prodsys.experiments.methods import Method, Methods
from prodsys.experiments.runner import Run, run_all
from prodsys.experiments.shipping import digest
from prodsys.experiments.starts import PICKS, at_depths
from prodsys.results.answers import Interrupted
from prodsys.results.comparison import Comparison, checked_statistics
from prodsys.results.rows import Row
from prodsys.search.catalog import Procedure
from prodsys.search.monitor import Limits
from prodsys.search.problem import Problem
from prodsys.search.run import ENGINES
from prodsys.solving.heuristics import Given
from prodsys.solving.parameters import Params, values_of
from prodsys.solving.replay import Moves

TIME_LIMIT = 60.0
INSTANCES = 10


def compare(
    rules: Subject | Iterable[Subject],
    *,
    problem: str | Iterable[str] = (),
    all_problems: bool = False,
    set: Overrides = (),
    input: File | Iterable[File] = (),
    after: Moves | None = None,
    depth: int | Iterable[int] = (),
    instances: int | None = None,
    pick: str | None = None,
    seed: int | None = None,
    repeat: int | None = None,
    strategy: str | Procedure | Iterable[str | Procedure] = (),
    heuristic: Given | Iterable[Given] = (),
    direction: str | Iterable[str] = (),
    weight: float | Iterable[float] = (),
    width: int | Iterable[int] = (),
    ties: str | Iterable[str] = (),
    order: str | Iterable[str] = (),
    resolve: str | Iterable[str] = (),
    param: Params = (),
    bound: int | None = None,
    symmetry: bool = True,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    plans: bool = False,
    stat: str | Iterable[str] = (),
    common: bool = False,
    results: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    fresh: bool = False,
    progress: Report | None = None,
) -> Comparison:
    """Run every strategy, with every heuristic and in every direction, on every instance. Limits are for each run.

    The options are those of the command; in `set`, a `range` varies a constant, and in `param` a list or range is
    swept. Runs that `results` already holds are not done again.
    Raises `InputError` for bad input, and `Interrupted` after Ctrl-C.
    """
    choice("engine", engine, ENGINES)
    statistics = checked_statistics(stat)
    limits = monitor_for(TIME_LIMIT if time_limit is None else time_limit, memory_limit, max_expansions, None).limits
    if sum(each is not None for each in (jobs, scheduler, executor)) > 1:
        raise InputError("`--jobs`, `--scheduler` and `executor` each say where to run: give one")
    wanted = INSTANCES if instances is None else whole("instances", instances, least=1)
    choose = _chooser(several(depth), wanted, pick, whole("seed", seed or 0), engine, limits)
    if not choose and (instances is not None or pick):
        raise InputError("`--instances` and `--pick` choose starts, and need `--depth`")
    subjects = (rules,) if isinstance(rules, Problem | Mapping) else several(rules)
    found = sources.instances(subjects, several(problem), all_problems, several(input), set, after, choose)
    if not (listed := _distinct(islice(found, sources.MOST_RUNS + 1))):
        raise InputError("there is no rule file to compare on")
    tuning: dict[str, Any] = {"weight": weight, "width": width, "ties": ties, "order": order, "resolve": resolve}
    axes = {name: (several if name == "resolve" else _listed)(values) for name, values in tuning.items()}
    axes["seed"] = () if seed is None or repeat else (seed,)
    directions = _listed(direction) or ["forward"]
    methods = Methods(listed, _listed(strategy), _listed(heuristic), directions, axes, _sweeps(param), bound)
    seeds = [None] if repeat is None else range(seed or 0, (seed or 0) + whole("repeat", repeat, least=1))
    check_size(sum(len(methods.of(each)) for each in listed) * len(seeds))
    methods.check_all_used(but=["seed"] if choose or resolve else [])
    shared = {"bound": bound, "symmetry": symmetry, "engine": engine, "time_limit": limits.seconds}
    shared |= {"memory_limit": limits.memory, "max_expansions": limits.expansions}
    triples = ((each, method, seed) for each in listed for method in methods.of(each) for seed in seeds)
    runs = [_run(number, *triple, shared, fresh, plans) for number, triple in enumerate(triples, 1)]
    jobs = jobs if jobs is None else whole("jobs", jobs, 1)
    perform = partial(answers, jobs=jobs, scheduler=scheduler, executor=executor)
    comparison = run_all(runs, None if results is None else Path(results), perform, progress)
    notes = [*(_shortfalls(listed, wanted) if choose else ()), *(f"Left out: {why}." for why in methods.skipped)]
    comparison = evolve(comparison, notes=(*notes, *comparison.notes), stat=statistics, common=common)
    if comparison.reason:
        raise Interrupted(comparison)
    return comparison


def _listed(given: Any) -> tuple[Any, ...]:
    """One string may hold several names with commas between them, as on the command line."""
    return tuple(map(str.strip, given.split(","))) if isinstance(given, str) else several(given)


def _chooser(
    given: Iterable[int], wanted: int, pick: str | None, seed: int, engine: str, limits: Limits
) -> Starts | None:
    """What chooses the starts at each of the given depths, or None if there is no depth."""
    if not (depths := list(dict.fromkeys(whole("depth", each) for each in given))):
        return None
    choice("way to pick starts", pick := pick or "random", PICKS)
    check_size(wanted * len(depths))
    roomy = limits._replace(expansions=None, seconds=max(limits.seconds or 0, TIME_LIMIT))
    return partial(at_depths, depths=depths, wanted=wanted, pick=pick, seed=seed, engine=engine, limits=roomy)


def _shortfalls(instances: Sequence[Instance], wanted: int) -> Iterator[str]:
    for name, count in {each.name: each.sample for each in instances if each.sample}.items():
        if count < wanted:
            yield f"For {name}, only {count} of the {wanted} starts could be found."


def _sweeps(param: Params) -> dict[str, Sequence[Any]]:
    """The values of each parameter. A tuple or a string is one value."""
    sweeps: dict[str, Sequence[Any]] = {}
    for name, given in values_of(param, sources.swept).items():
        is_list = isinstance(given, list | range) or getattr(given, "ndim", 0) > 0
        values = list(islice(given, sources.MOST_RUNS + 1)) if is_list else [given]
        if not values:
            raise InputError(f"the list of values for the parameter `{name}` is empty")
        sweeps[name] = list({repr(value): value for value in values}.values())
    return sweeps


def _distinct(instances: Iterable[Instance]) -> list[Instance]:
    """One that is given twice is run once. Different ones of the same name are numbered."""
    tasks: dict[tuple[str, int | None], dict[str, int]] = {}
    kept = []
    for each in instances:
        if each.task not in (namesakes := tasks.setdefault((each.name, each.sample), {})):
            number = namesakes[each.task] = len(namesakes) + 1
            kept.append(each._replace(name=f"{each.name}#{number}") if number > 1 else each)
    return kept


def _run(
    number: int, instance: Instance, method: Method, seed: int | None, shared: dict[str, Any], fresh: bool, plans: bool
) -> Run:
    task = digest(instance.task, shared["bound"])
    row = Row(
        run=number,
        instance=instance.name,
        parameters=instance.parameters,
        sample=instance.sample,
        start=instance.described,
        strategy=method.strategy,
        options=method.options,
        heuristic=method.heuristic,
        direction=method.direction,
        seed=seed,
        status="incomplete",
        task=task,
        key=digest(task, method.digest, shared, fresh, *(["plans"] if plans else []), *([seed] if seed else [])),
    )
    options = shared | method.arguments | {"direction": method.direction}
    options |= {"seed": seed} if seed is not None and method.is_random else {}
    return Run(row, Job(instance.subject, instance.is_rule_set, instance.start, *method.parcels, options, fresh, plans))
