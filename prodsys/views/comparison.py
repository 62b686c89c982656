"""A comparison as a table: in text, in HTML and as CSV."""

from collections import Counter
from collections.abc import Iterator
from html import escape

from attrs import fields_dict

from prodsys.errors import plural
from prodsys.results.comparison import COUNTERS, Comparison, Summary, grouped
from prodsys.results.rows import Row
from prodsys.views.spreadsheet import as_csv
from prodsys.views.text import columns, flush_left, flush_right

_WORDS = ("instance", "method", "tier", "remarks")  # the columns that are not numbers
_MOST_SHOWN = 10


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    aligned = []
    for heading, cells in _columns(comparison).items():
        width = max(map(columns, [heading, *cells]))
        flush = flush_left if heading in _WORDS else flush_right
        aligned.append([flush(cell, width) for cell in (heading, *cells)])
    yield from ("  ".join(line).rstrip() for line in zip(*aligned, strict=True))
    yield from (f"# {line}" for remark in _remarks(comparison) for line in remark.split("\n"))


def comparison_html(comparison: Comparison) -> str:
    def cell(tag: str, heading: str, text: str) -> str:
        return f'<{tag} style="text-align:{"left" if heading in _WORDS else "right"}">{escape(text)}</{tag}>'

    by_heading = _columns(comparison)
    head = "".join(cell("th", heading, heading) for heading in by_heading)
    cells = [[cell("td", heading, text) for text in texts] for heading, texts in by_heading.items()]
    body = "".join(f"<tr>{''.join(line)}</tr>" for line in zip(*cells, strict=True))
    remarks = "".join(f'<p style="white-space:pre-wrap">{escape(each)}</p>' for each in _remarks(comparison))
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}{remarks}</div>'


def _columns(comparison: Comparison) -> dict[str, list[str]]:
    """The cells of each column, by heading. An empty column is left out."""
    summaries, flagged = comparison.summaries, {each.row.key for each in comparison.disagreements}

    def means(measure: str, places: int, unit: int = 1, trimmed: bool = False) -> list[str]:
        values = [each.mean(measure) for each in summaries]
        places = 0 if trimmed and all(value is None or value.is_integer() for value in values) else places
        return ["" if value is None else f"{value / unit:,.{places}f}" for value in values]

    names = [each.instance for each in summaries]
    by_heading = {
        "instance": [name if name != above else "" for name, above in zip(names, ["", *names], strict=False)],
        "method": [each.method for each in summaries],
        "solved": [f"{each.solved}/{len(each.rows)}" for each in summaries],
        **{name: means(name, 2, trimmed=True) for name in ("cost", "gain", "value")},
        **{name: means(name, 2, trimmed=True) for name in COUNTERS if any(each.mean(name) for each in summaries)},
        "b*": means("branching", 3),
        "seconds": means("seconds", 4),
        "MiB": means("memory", 1, 1 << 20),
        "tier": ["+".join(sorted({row.engine for row in each.rows if row.engine})) for each in summaries],
        "remarks": [_outcomes(each, flagged) for each in summaries],
    }
    return {heading: cells for heading, cells in by_heading.items() if any(cells)}


def _outcomes(summary: Summary, flagged: set[str]) -> str:
    words = Counter(row.reason or row.status for row in summary.rows if not row.is_solved)
    words.update("DISAGREES" for row in summary.rows if row.key in flagged)
    return ", ".join(f"{word} ({count})" if len(summary.rows) > 1 else word for word, count in words.items())


def _remarks(comparison: Comparison) -> Iterator[str]:
    rows, methods = comparison.rows, grouped(comparison.rows, lambda row: row.method)
    yield from _plans(comparison)
    if any(len(each.rows) > 1 for each in comparison.summaries):
        yield "Figures are means over the runs that finished."
    if len(comparison.summaries) > len(methods) and not all(row.is_solved for row in rows):
        totals = (Summary("", method, tuple(own)) for method, own in methods.items())
        yield f"Solved in all: {', '.join(f'{each.method} {each.solved}/{len(each.rows)}' for each in totals)}."
    yield from _first_few([str(each) for each in comparison.disagreements], "disagreement")
    failures = grouped((row for row in rows if row.message), lambda row: f"`{row.method}`: {row.message}")
    yield from _first_few(
        [f"{own[0].instance}{' and others' if len(own) > 1 else ''}, {text}" for text, own in failures.items()],
        "failure",
    )
    yield from _first_few(list({note: None for row in rows for note in row.notes if "\n" not in note}), "note")
    yield from comparison.notes
    if comparison.resumed:
        yield f"Resumed: {plural(comparison.resumed, 'run')} had been done before."
    if comparison.reason:
        yield f"Interrupted after {plural(len(rows), 'run')}. The same command goes on from here."


def _first_few(texts: list[str], noun: str) -> Iterator[str]:
    yield from texts[:_MOST_SHOWN]
    if len(texts) > _MOST_SHOWN:
        yield f"And {plural(len(texts) - _MOST_SHOWN, f'more {noun}')}, which the JSON holds."


def csv_text(comparison: Comparison) -> str:
    """Each parameter and option has a column of its own."""
    flagged = {each.row.key for each in comparison.disagreements}
    names: list[str] = []
    for name in fields_dict(Row):
        if name in ("parameters", "options"):
            names += {f"{name}.{key}": None for row in comparison.rows for key in getattr(row, name)}
        elif name not in ("files", "task", "key", "plan"):
            names.append(name)
    plans = ["plan"] if any(row.plan is not None for row in comparison.rows) else []
    lines = [
        [*(_csv_cell(row, *name.split(".", 1)) for name in names), int(row.key in flagged)]
        + [_plan_text(row)] * len(plans)
        for row in comparison.rows
    ]
    return as_csv([[*names, "disagrees", *plans], *lines])


def _csv_cell(row: Row, name: str, key: str | None = None) -> object:
    return getattr(row, name).get(key) if key else " ".join(row.notes) if name == "notes" else getattr(row, name)


def _plan_text(row: Row) -> str:
    """As `--after` and `verify` read it."""
    return ", ".join(row.plan or ())


def _plans(comparison: Comparison) -> Iterator[str]:
    has_one_method = len({row.method for row in comparison.rows}) == 1
    for row in comparison.rows:
        if row.plan is not None:
            name = row.instance + (f" #{row.sample}" if row.sample else "")
            yield f"{name}{'' if has_one_method else f', {row.method}'}: {_plan_text(row) or '(no move)'}"
