"""A comparison as a table: in text, Markdown, LaTeX or HTML, and as CSV."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from attrs import fields_dict

from prodsys.errors import one_line, plural
from prodsys.results.comparison import COUNTERS, Comparison, Summary, grouped
from prodsys.results.rows import Row
from prodsys.views.spreadsheet import as_csv
from prodsys.views.tables import TextTable, escaped, markdown_table
from prodsys.views.text import columns, flush_left, flush_right, visible

_WORDS = ("instance", "method", "tier", "remarks")  # the columns that are not numbers
_HEADINGS = {"branching": "b*", "memory": "MiB"}
_PLACES = {"branching": 3, "seconds": 4, "memory": 1}
_STATISTICS = {
    "mean": "means",
    "median": "medians",
    "min": "least values",
    "max": "greatest values",
    "sd": "standard deviations",
    "iqr": "interquartile ranges",
}
_MOST_SHOWN = 10


def comparison_lines(
    comparison: Comparison, format: str = "text", measures: Sequence[str] | None = None
) -> Iterator[str]:
    """Without `measures`, all that is known."""
    by_heading = _columns(comparison, measures)
    if format == "latex":
        yield from _latex(by_heading)
        yield from (f"% {visible(line)}" for remark in _remarks(comparison) for line in remark.splitlines())
        return
    if format == "markdown":
        yield from markdown_table(TextTable(list(by_heading), list(zip(*by_heading.values(), strict=True))))
        yield from (line for remark in _remarks(comparison) for line in ("", escaped(visible(one_line(remark)))))
        return
    aligned = []
    for heading, cells in by_heading.items():
        width = max(map(columns, [heading, *cells]))
        flush = flush_left if heading in _WORDS else flush_right
        aligned.append([flush(cell, width) for cell in (heading, *cells)])
    yield from ("  ".join(line).rstrip() for line in zip(*aligned, strict=True))
    yield from (f"# {line}" for remark in _remarks(comparison) for line in remark.split("\n"))


def _latex(by_heading: dict[str, list[str]]) -> Iterator[str]:
    """It needs no package. There is a rule above each instance."""
    from prodsys.views import latex

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(latex.escaped, cells)) + r" \\"

    yield rf"\begin{{tabular}}{{{''.join('l' if heading in _WORDS else 'r' for heading in by_heading)}}}"
    yield from (r"\hline", line(by_heading))
    for cells in zip(*by_heading.values(), strict=True):
        yield from [r"\hline", line(cells)] if cells[0] else [line(cells)]
    yield from (r"\hline", r"\end{tabular}")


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


def _columns(comparison: Comparison, measures: Sequence[str] | None = None) -> dict[str, list[str]]:
    """The cells of each column, by heading. An empty column is left out."""
    summaries, flagged = comparison.summaries, {each.row.key for each in comparison.disagreements}
    counted = [name for name in COUNTERS if any(each.mean(name) for each in summaries)]
    shown = ("cost", "gain", "value", *counted, "branching", "seconds", "memory") if measures is None else measures
    names = [each.instance for each in summaries]
    by_heading = {
        "instance": [name if name != above else "" for name, above in zip(names, ["", *names], strict=False)],
        "method": [each.method for each in summaries],
        "solved": [f"{each.solved}/{len(each.rows)}" for each in summaries],
        "common": ["" if each.common is None else str(len(each.common)) for each in summaries],
        **{_HEADINGS.get(name, name): _figures(comparison, name) for name in shown},
    }
    if measures is None:
        by_heading["tier"] = ["+".join(sorted({row.engine for row in each.rows if row.engine})) for each in summaries]
    if measures is None or flagged:
        by_heading["remarks"] = [_outcomes(each, flagged) for each in summaries]
    return {heading: cells for heading, cells in by_heading.items() if any(cells)}


def _figures(comparison: Comparison, measure: str) -> list[str]:
    """For each summary, its first statistic, and the others in brackets."""
    texts = []
    for statistic in comparison.stat:
        values = [each.stat(statistic, measure) for each in comparison.summaries]
        places = _PLACES.get(measure, 0 if all(value is None or value.is_integer() for value in values) else 2)
        unit = 1 << 20 if measure == "memory" else 1
        texts.append(["" if value is None else f"{value / unit:,.{places}f}" for value in values])
    return [
        f"{first} ({'; '.join(each or '-' for each in others)})" if any(others) else first
        for first, *others in zip(*texts, strict=True)
    ]


def _outcomes(summary: Summary, flagged: set[str]) -> str:
    words = Counter(row.reason or row.status for row in summary.rows if not row.is_solved)
    words.update("DISAGREES" for row in summary.rows if row.key in flagged)
    return ", ".join(f"{word} ({count})" if len(summary.rows) > 1 else word for word, count in words.items())


def _remarks(comparison: Comparison) -> Iterator[str]:
    rows, methods = comparison.rows, grouped(comparison.rows, lambda row: row.method)
    yield from _plans(comparison)
    if comparison.common or any(len(each.rows) > 1 for each in comparison.summaries):
        first, *others = map(_STATISTICS.__getitem__, comparison.stat)
        over = "what every method solved" if comparison.common else "the runs that finished"
        yield f"Figures are {first} over {over}" + (f", with {'; '.join(others)} in brackets." if others else ".")
    if not comparison.common and _are_over_different_runs(comparison):
        yield "The methods did not finish the same runs. `--common` compares them on those that all solved."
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


def _are_over_different_runs(comparison: Comparison) -> bool:
    finished: dict[str, set[frozenset[object]]] = {}
    for each in comparison.summaries:
        if runs := frozenset((row.sample, row.seed) for row in each.rows if row.finished):
            finished.setdefault(each.instance, set()).add(runs)
    return any(len(sets) > 1 for sets in finished.values())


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
        elif name not in ("files", "task", "key", "plan", "seed"):
            names.append(name)
    names += ["seed"] if any(row.seed is not None for row in comparison.rows) else []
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
            name += "" if row.seed is None else f" seed={row.seed}"
            yield f"{name}{'' if has_one_method else f', {row.method}'}: {_plan_text(row) or '(no move)'}"
