"""A comparison as a Matplotlib figure: lines over a number that was varied, marks for each instance, or a cactus."""

from collections.abc import Callable, Sequence
from math import isnan, nan
from typing import TYPE_CHECKING, Any

from prodsys.errors import InputError, missing_extra
from prodsys.results.comparison import Comparison, Summary, quartiles
from prodsys.results.rows import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LABELS = {"branching": "effective branching factor b*", "memory": "memory (bytes)", "seconds": "seconds of search"}
_MARKERS = "osD^vP*"  # 7 of these and 10 colours tell 70 series apart
_MOST_NAMED = 60  # instances
_BARS = {"iqr": "Bars join the quartiles.", "sd": "Bars reach one standard deviation from the mean."}

Series = dict[str, list[tuple[float, Summary]]]  # by label, each with its place on the axis


def check_installed() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise InputError(missing_extra("a plot needs Matplotlib", "pictures")) from None


def figure(comparison: Comparison, measures: Sequence[str], kind: str) -> "Figure":
    check_installed()
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    class Shown(Figure):
        def _repr_png_(self) -> bytes:
            """Jupyter shows a plain figure only once pyplot has been used."""
            from io import BytesIO

            self.savefig(image := BytesIO(), format="png")
            return image.getvalue()

    with rc_context({"text.usetex": False}):
        drawn = Shown((4.5 * len(measures) + 2.5, 3.8), layout="constrained")
        handles = (_draw_cacti if kind == "cactus" else _draw_summaries)(drawn, comparison, measures)
        drawn.set_figheight(max(drawn.get_figheight(), 0.25 * len(handles) + 0.8))
        if handles:
            labels = [f" {label}" for label in handles]
            for text in drawn.legend(handles.values(), labels, loc="outside right upper", frameon=False).get_texts():
                text.set_parse_math(False)
    return drawn


def _draw_cacti(drawn: "Figure", comparison: Comparison, measures: Sequence[str]) -> dict[str, Any]:
    """For each method, its solved runs from the easiest on. Gives the line of each."""
    solved: dict[str, list[Row]] = {}
    for each in comparison.summaries:
        counted = each.rows if each.common is None else each.common
        solved.setdefault(each.method, []).extend(row for row in counted if row.is_solved)
    lines = {}
    for panel, measure in zip(drawn.subplots(1, max(len(measures), 1), squeeze=False)[0], measures, strict=False):
        shown = []
        for number, (method, rows) in enumerate(solved.items()):
            values = sorted(value for row in rows if (value := getattr(row, measure)) is not None)
            marks = {"markersize": 4, "markevery": list(range(len(values) - 1, -1, -(len(values) // 20 + 1)))}
            (lines[method],) = panel.plot(range(1, len(values) + 1), values, **_style(number), **marks)
            shown += values
        _choose_scale(panel.set_yscale, shown)
        panel.set(xlabel="runs solved", ylabel=_LABELS.get(measure, measure), xlim=(0, None))
        panel.xaxis.get_major_locator().set_params(integer=True)
        panel.grid(alpha=0.3)
    return lines


def _draw_summaries(drawn: "Figure", comparison: Comparison, measures: Sequence[str]) -> dict[str, Any]:
    """Gives the line of each series."""
    summaries, axis = comparison.summaries, _axis(comparison.summaries)
    places = {name: place for place, name in enumerate(dict.fromkeys(each.instance for each in summaries))}
    series: Series = {}
    rests = {each.instance: _rest(each, axis) for each in summaries} if axis else {}
    for each in summaries:
        label = f"{each.method}, {rests[each.instance]}" if len(set(rests.values())) > 1 else each.method
        series.setdefault(label, []).append((each.rows[0].parameters[axis] if axis else places[each.instance], each))
    panels = drawn.subplots(1, max(len(measures), 1), squeeze=False, sharey=axis is None)[0]
    lines = [_panel(panel, series, name, axis, comparison.stat) for panel, name in zip(panels, measures, strict=False)]
    if axis is None:
        drawn.set_figheight(1.5 + 0.4 * min(len(places), _MOST_NAMED))
        named = list(places.items())[:: len(places) // _MOST_NAMED + 1]
        panels[0].set_yticks([place for _, place in named], [name for name, _ in named], parse_math=False)
        panels[0].set_ylim(len(places) - 0.5, -0.5)
    captions = [f"Marks show the {comparison.stat[0]}."] if comparison.stat != ("mean",) else []
    captions += [_BARS[each] for each in comparison.stat[1:2] if each in _BARS]
    if comparison.common:
        captions.append("Only what every method solved counts.")
    elif not all(row.finished for row in comparison.rows):
        captions.append("A hollow mark leaves out runs that did not finish; where none did, there is no mark.")
    if captions:
        drawn.supxlabel(" ".join(captions), size=8, wrap=True)
    return dict(zip(series, lines[0], strict=True)) if lines else {}


def _axis(summaries: Sequence[Summary]) -> str | None:
    """The parameter that takes the most values, of those that every instance has."""
    tables = [each.rows[0].parameters for each in summaries]
    counts = {name: len({t[name] for t in tables}) for name in (tables or [{}])[0] if all(name in t for t in tables)}
    return max((name for name in counts if counts[name] > 1), key=counts.__getitem__, default=None)


def _rest(summary: Summary, axis: str) -> str:
    word = f"{axis}={summary.rows[0].parameters[axis]}"
    return " ".join(each for each in summary.instance.split(" ") if each != word)


def _panel(panel: "Axes", series: Series, measure: str, axis: str | None, statistics: Sequence[str]) -> list[Any]:
    handles, values = [], []
    draw_bar = panel.vlines if axis else panel.hlines
    for number, points in enumerate(series.values()):
        shift = 0 if axis else 0.6 * ((number + 0.5) / len(series) - 0.5)
        style: dict[str, Any] = {**_style(number), "linestyle": "-" if axis else ""}
        marks = []
        for place, each in sorted(points, key=lambda point: point[0]):
            centre, finished = each.stat(statistics[0], measure), [row.finished for row in each.rows]
            value = centre if centre is not None and any(finished) else nan
            marks.append(((place, value) if axis else (value, place + shift), all(finished) or bool(each.common)))
            if not isnan(value):
                values.append(value)
                if ends := _bar(each, measure, statistics):
                    draw_bar(place + shift, ends[0], ends[1], color=style["color"], alpha=0.5)
        handles += panel.plot(*zip(*(point for point, _ in marks), strict=True), **style)
        if partial := [point for point, whole in marks if not whole]:
            panel.plot(*zip(*partial, strict=True), **style).pop().set(linestyle="", markerfacecolor="white")
    along, across = (panel.yaxis, panel.xaxis) if axis else (panel.xaxis, panel.yaxis)
    _choose_scale(panel.set_yscale if axis else panel.set_xscale, values)
    if not axis and panel.get_xscale() == "linear":
        panel.locator_params(axis="x", nbins=5)  # or else long numbers would touch
    along.set_label_text(_LABELS.get(measure, measure))
    if axis:
        across.set_label_text(axis, parse_math=False)
        across.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    panel.grid(alpha=0.3)
    return handles


def _bar(summary: Summary, measure: str, statistics: Sequence[str]) -> Sequence[float]:
    """The ends of the bar for the second statistic, if that is a spread."""
    kind = statistics[1] if statistics[1:] else ""
    if kind not in _BARS or not (spread := summary.stat(kind, measure)):
        return ()
    mean = summary.mean(measure) or 0
    return quartiles(summary.values(measure))[::2] if kind == "iqr" else (mean - spread, mean + spread)


def _style(number: int) -> dict[str, Any]:
    return {"color": f"C{number % 10}", "marker": _MARKERS[number % len(_MARKERS)]}


def _choose_scale(set_scale: Callable[..., None], values: Sequence[float]) -> None:
    """Logarithmic, where the values differ widely."""
    if values and min(values) >= 0 and max(values) > 20 * (least := min(filter(None, values), default=0)):
        if min(values):
            set_scale("log")
        else:
            set_scale("symlog", linthresh=least)
