"""Finding mistakes in a rule file."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from prodsys.api.limits import unless_interrupted
from prodsys.api.loading import File, Overrides, as_rule_set, load
from prodsys.arguments import Report, monitor_for, several
from prodsys.errors import Diagnostic, InputError
from prodsys.results.checkup import Checkup
from prodsys.ruleset import RuleSet
from prodsys.solving.checkup import MAX_STATES, checkup, unused_names
from prodsys.solving.heuristics import Given, names
from prodsys.solving.parameters import Params, for_heuristics
from prodsys.solving.replay import Moves, started_after
from prodsys.solving.requirements import compared, own_heuristics, with_requirements

_FEW_STATES = 1000  # states to explore where only the audit is in question


def check_file(
    rules: RuleSet | File,
    *,
    problem: str | None = None,
    set: Overrides = (),
    after: Moves | None = None,
    against: RuleSet | None = None,
    require: tuple[str, ...] = (),
    max_states: int | None = None,
    heuristic: Given | Iterable[Given] = (),
    param: Params = (),
    audit_states: int | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    progress: Report | None = None,
) -> Checkup:
    """Compare with the reference, explore up to `max_states` states for mistakes, and audit the heuristics.

    Static errors raise `InputError`. Given a file and no `problem`, that includes those of its problems.
    """
    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        start = None
        with monitor.covering("loading"):
            loaded = as_rule_set(rules, problem, set)
            unused = unused_names(loaded, () if isinstance(rules, RuleSet) else _variants(rules, loaded, problem, set))
            start = started_after(loaded, after)
        if start is None:
            return unless_interrupted(Checkup(status="incomplete", reason=monitor.reason))
        heuristics = several(heuristic) or (start.heuristics if against is None else own_heuristics(start))
        heuristics = for_heuristics(param, heuristics, names(start))
        comparison = None if against is None else compared(start, against, max_states or MAX_STATES, monitor)
        if comparison and not comparison.equivalent:
            return unless_interrupted(comparison)
        if comparison and not comparison.states and require:  # it has the reference's own rules, and adds heuristics
            max_states = max_states or _FEW_STATES
        result = checkup(start, unused, max_states, heuristics, audit_states, engine, monitor)
        if comparison:
            result = evolve(result, equivalent=True, uses=comparison.uses)
        return unless_interrupted(with_requirements(result, require))


def _variants(file: File, loaded: RuleSet, problem: str | None, overrides: Overrides) -> Iterator[RuleSet]:
    """The file under each of its other problems. Their errors count only when the whole file is being checked."""
    errors: dict[tuple[str, str], Diagnostic] = {}
    for other in (None, *loaded.problems) if file != "-" else ():
        try:
            if other != problem:
                yield load(file, problem=other)
        except InputError as error:
            for each in error.diagnostics:
                noted = each._replace(notes=(*each.notes, f"with `--problem {other}`"))
                errors.setdefault((each.message, repr(each.span)), noted)
    if errors and problem is None and not overrides:
        raise InputError(*errors.values())
