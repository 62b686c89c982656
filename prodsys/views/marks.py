"""The marks of several files, in words and as CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence

from prodsys.errors import plural
from prodsys.results.marks import Mark, Marking
from prodsys.views.spreadsheet import as_csv
from prodsys.views.text import columns, comma_lines, flush_left

_COLUMNS = "file kind status message line equivalent difference path admissible monotone mean_ratio step cost uses"
_MOST_SKIPPED = 30


def marking_lines(marking: Marking) -> Iterator[str]:
    width = max((columns(each.file) for each in marking.files), default=0)
    for mark in marking.files:
        uses = f"(uses {', '.join(used)})" if (used := mark.details.get("uses")) else ""
        step = f"step {number}:" if (number := mark.details.get("step")) else ""
        words = " ".join(filter(None, [step, mark.message, uses]))
        yield f"{flush_left(mark.file, width)}  {mark.status:10}  {words}".rstrip()
    tally = ", ".join(f"{count:,} {status}" for status, count in Counter(each.status for each in marking.files).items())
    yield f"{plural(len(marking.files), 'file')}: {tally or 'none'}."
    if marking.skipped:
        yield f"Skipped {plural(len(marking.skipped), 'file')} with another ending. To mark one, give its name:"
        yield from (f"  {line}" for line in comma_lines(marking.skipped[:_MOST_SKIPPED], 100))
        yield from ["  ... and more, which --json lists."] if marking.skipped[_MOST_SKIPPED:] else []
    if marking.reason:
        yield "Interrupted, so the other files were not checked."


def marks_csv(marks: Sequence[Mark]) -> str:
    names = _COLUMNS.split()
    return as_csv([names, *(map(_cells(mark).get, names) for mark in marks)])


def _cells(mark: Mark) -> dict[str, object]:
    """Of several heuristics, the worst verdict and the best ratio are shown."""
    difference, findings = mark.details.get("difference", {}), mark.details.get("heuristics", {}).values()
    cells = mark.to_json() | {"difference": difference.get("kind"), "path": ", ".join(difference.get("path", ()))}
    cells |= {"uses": ", ".join(cells.get("uses", ())), "line": cells.get("line", difference.get("line"))}
    for name in ("admissible", "monotone") if findings else ():
        verdicts = [each[name] for each in findings]
        cells[name] = False if False in verdicts else all(verdicts) or None
    ratios = [each["mean_ratio"] for each in findings if isinstance(each["mean_ratio"], float)]
    cells["mean_ratio"] = round(max(ratios), 4) if ratios else None
    return {name: ("no", "yes")[value] if isinstance(value, bool) else value for name, value in cells.items()}
