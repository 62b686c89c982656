"""Finding mistakes in a rule file."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from prodsys.api.limits import finished
from prodsys.api.loading import File, Overrides, as_rule_set, layered, load
from prodsys.arguments import Report, choice, monitor_for, whole
from prodsys.errors import Diagnostic, InputError
from prodsys.results.audit import Audit
from prodsys.results.checkup import Checkup
from prodsys.ruleset import RuleSet
from prodsys.search.run import ENGINES
from prodsys.solving.checkup import checkup, unused_names
from prodsys.solving.heuristics import Given
from prodsys.solving.replay import Moves, started_after

_NOTHING = Checkup(
    status="incomplete", warnings=(), whole=False, states=0, goal=None, audit=Audit(), engine="python", seconds=0
)


def check(
    rules: RuleSet | File,
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: Moves | None = None,
    max_states: int | None = None,
    heuristic: Given | Iterable[Given] = (),
    audit_states: int | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    progress: Report | None = None,
) -> Checkup:
    """Explore up to `max_states` states in search of mistakes, then audit the heuristics.

    Static errors raise `InputError`. Given a file and no `problem`, that includes those of its problems.
    """
    choice("engine", engine, ENGINES)
    most = None if max_states is None else whole("max-states", max_states, least=1)
    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        start = None
        with monitor.covering("loading"):
            set = layered(input, set)
            loaded = as_rule_set(rules, problem, set)
            unused = unused_names(loaded, () if isinstance(rules, RuleSet) else _variants(rules, loaded, problem, set))
            start = started_after(loaded, after)
        if start is None:
            return finished(evolve(_NOTHING, reason=monitor.reason))
        return finished(checkup(start, unused, most, heuristic, audit_states, engine, monitor))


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
