"""`check`, of one file or of many. Each of many is a stranger's: it gets its own limits, and cannot read the others."""

import os
import pickle
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Any

from attrs import evolve

from prodsys.api.check import check_file
from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.arguments import Report, choice, monitor_for, several, whole
from prodsys.errors import Diagnostic, InputError
from prodsys.experiments.folders import Homework, files_of, is_folder
from prodsys.language.confinement import CONFINEMENT, Confinement
from prodsys.results.answers import Interrupted, Json
from prodsys.results.marks import Mark, Marking
from prodsys.ruleset import RuleSet
from prodsys.scoped import setting
from prodsys.search.monitor import Counters, Progress
from prodsys.search.run import ENGINES
from prodsys.solving.heuristics import Given
from prodsys.solving.parameters import Params, values_of
from prodsys.solving.replay import Moves
from prodsys.solving.requirements import required
from prodsys.views.results import STOPPED
from prodsys.views.saving import check_new_target

TIME_LIMIT, MEMORY_LIMIT = 20.0, "2G"  # for each of several files


def check(
    rules: RuleSet | File | Iterable[File],
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: Moves | None = None,
    against: RuleSet | File | None = None,
    require: str | Iterable[str] = (),
    max_states: int | None = None,
    heuristic: Given | Iterable[Given] = (),
    param: Params = (),
    audit_states: int | None = None,
    strategy: str | None = None,
    ties: str | None = None,
    csv: File | None = None,
    overwrite: bool = False,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    jobs: int | None = None,
    progress: Report | None = None,
) -> Any:
    """Look for mistakes, compare with the reference `against`, and audit the heuristics.

    One file gives a `Checkup`, and its static errors raise `InputError`. A list or a folder gives a `Marking`. There,
    a file without rules is verified against the reference: as an order of selection for `strategy`, or else as a plan.
    """
    choice("engine", engine, ENGINES)
    options: dict[str, Any] = {"problem": problem, "set": layered(input, set), "after": after, "engine": engine}
    options |= {"require": required(require), "heuristic": several(heuristic), "max_expansions": max_expansions}
    options["param"] = values_of(param)
    for name, most in {"max_states": max_states, "audit_states": audit_states}.items():
        options[name] = None if most is None else whole(name.replace("_", "-"), most, least=1)
    if against is not None and after is not None:
        raise InputError("`--after` names moves, and under `--against` each file has names of its own")
    if (strategy and against is None) or (ties and not strategy):
        hint = (
            "to test a strategy of your own, call `prodsys.testing.check_strategy`" if ":" in (strategy or "") else None
        )
        message = "an order of selection is marked with `--against REFERENCE --strategy NAME`"
        raise InputError(Diagnostic(message, None, hint))
    if csv is not None:
        check_new_target(Path(csv), overwrite, *several(rules), against, input)
    reference = against if isinstance(against, RuleSet | None) else as_rule_set(against, problem, options["set"])
    if isinstance(rules, RuleSet) or (isinstance(rules, str | os.PathLike) and not strategy and not is_folder(rules)):
        is_submitted = reference is not None and not isinstance(rules, RuleSet)
        confinement = Confinement(_path_of(rules), handouts=files_of(reference)) if is_submitted else None
        with setting(CONFINEMENT, confinement):
            limits: dict[str, Any] = {"time_limit": time_limit, "memory_limit": memory_limit, "progress": progress}
            result = check_file(rules, against=reference, **options, **limits)
        if csv is not None:
            from prodsys.experiments.submissions import details_of

            _write(csv, [_mark(rules.name if isinstance(rules, RuleSet) else os.fspath(rules), details_of(result))])
        return result
    seconds = TIME_LIMIT if time_limit is None else time_limit
    own = monitor_for(seconds, memory_limit or MEMORY_LIMIT, max_expansions, None).limits
    options |= {"time_limit": own.seconds, "memory_limit": own.memory}
    method = _method(reference, strategy, ties)
    homework, is_graded = Homework(several(rules), reference, bool(method)), bool(reference or options["require"])
    marking = _marked(homework.confinements(is_graded), reference, options, method, jobs, progress)
    marking = evolve(marking, skipped=homework.skipped(csv, input, problem) if is_graded else ())
    if marking.reason:
        raise Interrupted(marking)
    if csv is not None:
        check_new_target(Path(csv), overwrite, *(each.file for each in marking.files))
        _write(csv, marking.files)
    return marking


def _path_of(file: Any) -> str:
    from prodsys.language.layers import find_rule_file

    return "-" if file == "-" else str(find_rule_file(os.fspath(file), Path(), None))


def _method(reference: RuleSet | None, strategy: str | None, ties: str | None) -> dict[str, Any]:
    """A strategy that does not fit is the marker's mistake, and is not to be held against each file."""
    from prodsys.api.verify import verify

    if reference is None or strategy is None:
        return {}
    verify(reference, [], strategy=strategy, ties=ties)
    return {"strategy": strategy, "ties": ties}


def _marked(
    confinements: Sequence[Confinement],
    reference: RuleSet | None,
    options: dict[str, Any],
    method: dict[str, Any],
    jobs: int | None,
    progress: Report | None,
) -> Marking:
    from prodsys.experiments.executors import answers
    from prodsys.experiments.submissions import Submission

    pickled = pickle.dumps(reference) if reference else None
    submissions = [Submission(each, pickled, options, method) for each in confinements]
    marks, reason, began = dict[int, Mark](), None, perf_counter()
    finished: Any = answers(submissions, jobs if jobs is None else whole("jobs", jobs, 1), None, None)
    try:
        with closing(finished):
            for position, answer in finished:
                marks[position] = _mark(submissions[position].confinement.file, answer)
                if progress:
                    done = f"{len(marks):,} of {len(submissions):,} files"
                    progress(Progress(done, perf_counter() - began, Counters()))
    except KeyboardInterrupt:
        reason = "interrupted"
    return Marking(files=tuple(marks[position] for position in sorted(marks)), reason=reason)


def _mark(file: str, answer: Json) -> Mark:
    message = answer.get("message") or STOPPED.get(answer.get("reason", ""), "")
    return Mark(file=file, kind=answer.get("kind", "rules"), status=answer["status"], message=message, details=answer)


def _write(csv: File, marks: Sequence[Mark]) -> None:
    from prodsys.views.marks import marks_csv
    from prodsys.views.spreadsheet import save_csv

    save_csv(Path(csv), marks_csv(marks))
