"""Doing the runs that are not done yet, and saving each row as it comes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from attrs import evolve

from prodsys import inputs
from prodsys.arguments import Report
from prodsys.errors import InputError
from prodsys.experiments.jobs import Job
from prodsys.files import cache_entry
from prodsys.results.comparison import Comparison, damage_notes
from prodsys.results.rows import Row, appending, branching_factor, read_rows
from prodsys.search.monitor import Counters, Progress


class Run(NamedTuple):
    row: Row  # as yet without an answer
    job: Job


def run_all(
    runs: Sequence[Run], results: Path | None, perform: Callable[..., Any], progress: Report | None
) -> Comparison:
    """Without a results file, rows are kept in the cache until the last is in, so that this too can be resumed."""
    path = results or cache_entry("rows", *(run.row.key for run in runs))
    rows: dict[int, Row] = {}
    damaged, reason, began = 0, None, perf_counter()
    with ExitStack() as stack:
        save: Callable[[Row], None] | None = None
        harmless = () if results else (InputError, OSError)  # the cache need not be writable
        with suppress(*harmless):
            if not results:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            earlier, damaged = read_rows(path) if path.exists() else ([], 0)
            rows = dict(_resumed(runs, earlier, path))
            save = stack.enter_context(appending(path))
        resumed, left = len(rows), [run for run in runs if run.row.run not in rows]
        try:
            for position, answer in stack.enter_context(closing(perform(run.job for run in left))) if left else ():
                if answer.get("reason") == "interrupted":
                    raise KeyboardInterrupt
                row = _answered(left[position].row, answer)
                if save:
                    save(row)
                rows[row.run] = row
                if progress:
                    progress(Progress(f"{len(rows):,} of {len(runs):,} runs", perf_counter() - began, Counters()))
        except KeyboardInterrupt:
            reason = "interrupted"
    if not results and not reason:
        with suppress(OSError):
            path.unlink()
    ordered = tuple(rows[number] for number in sorted(rows))
    return Comparison(rows=ordered, reason=reason, resumed=resumed, notes=damage_notes(damaged))


def _resumed(runs: Sequence[Run], earlier: list[Row], results: Path) -> Iterator[tuple[int, Row]]:
    """An error or a crash may have been the machine's fault, so that run is tried again."""
    kept = {row.key: row for row in earlier if row.status not in ("error", "crashed")}
    for row, job in runs:
        if (old := kept.get(row.key)) and (not job.has_own_code or _files_are_unchanged(old, results)):
            place = {name: getattr(row, name) for name in ("run", "instance", "parameters", "sample", "seed")}
            yield row.run, evolve(old, **place)


def _files_are_unchanged(row: Row, results: Path) -> bool:
    """A run that was killed could not say which files it had read. Its code may name the results, which grow."""
    if row.files is None:
        return False
    changed = (name for name, version in row.files.items() if inputs.version(name) != version)
    return all(Path(name).resolve() == results.resolve() for name in changed)


def _answered(row: Row, answer: dict[str, Any]) -> Row:
    row = evolve(row, **answer)
    if row.status == "solved" and row.moves and row.generated:
        return evolve(row, branching=branching_factor(row.generated, row.moves))
    return row
