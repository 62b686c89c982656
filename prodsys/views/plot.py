"""A comparison as a Matplotlib figure: lines over a number that was varied, or else marks for each instance."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from math import isnan, nan
from typing import TYPE_CHECKING, Any

from prodsys.arguments import choice, several
from prodsys.errors import InputError, missing_extra
from prodsys.results.comparison import MEASURES, Comparison, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LABELS = {"branching": "effective branching factor b*", "memory": "memory (bytes)", "seconds": "seconds of search"}
_MARKERS = "osD^vP*"  # 7 of these and 10 colours tell 70 series apart
_MOST_NAMED = 60  # instances


def checked_measures(given: str | Iterable[str]) -> Sequence[str]:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise InputError(missing_extra("a plot needs Matplotlib", "pictures")) from None
    return [MEASURES[choice("measure", each, MEASURES)] for each in several(given)]


def figure(comparison: Comparison, given: str | Iterable[str]) -> "Figure":
    measures = checked_measures(given)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    class Shown(Figure):
        def _repr_png_(self) -> bytes:
            """Jupyter shows a plain figure only once pyplot has been used."""
            from io import BytesIO

            self.savefig(image := BytesIO(), format="png")
            return image.getvalue()

    summaries, axis = comparison.summaries, _axis(comparison.summaries)
    places = {name: place for place, name in enumerate(dict.fromkeys(each.instance for each in summaries))}
    series: dict[str, list[tuple[float, Summary]]] = {}
    rests = {each.instance: _rest(each, axis) for each in summaries} if axis else {}
    for each in summaries:
        label = f"{each.method}, {rests[each.instance]}" if len(set(rests.values())) > 1 else each.method
        series.setdefault(label, []).append((each.rows[0].parameters[axis] if axis else places[each.instance], each))
    height = 3.8 if axis else 1.5 + 0.4 * min(len(places), _MOST_NAMED)
    with rc_context({"text.usetex": False}):
        drawn = Shown((4.5 * len(measures) + 2.5, max(height, 0.25 * len(series) + 0.8)), layout="constrained")
        panels = drawn.subplots(1, max(len(measures), 1), squeeze=False, sharey=axis is None)[0]
        handles = [_panel(panel, series, measure, axis) for panel, measure in zip(panels, measures, strict=False)]
        if axis is None:
            named = list(places.items())[:: len(places) // _MOST_NAMED + 1]
            panels[0].set_yticks([place for _, place in named], [name for name, _ in named], parse_math=False)
            panels[0].set_ylim(len(places) - 0.5, -0.5)
        if handles and series:
            legend = drawn.legend(
                handles[0], [f" {label}" for label in series], loc="outside right upper", frameon=False
            )
            for text in legend.get_texts():
                text.set_parse_math(False)
        if not all(row.finished for row in comparison.rows):
            drawn.supxlabel(
                "A hollow mark leaves out runs that did not finish; where none did, there is no mark.", size=8
            )
    return drawn


def _axis(summaries: Sequence[Summary]) -> str | None:
    """The parameter that takes the most values, of those that every instance has."""
    tables = [each.rows[0].parameters for each in summaries]
    counts = {name: len({t[name] for t in tables}) for name in (tables or [{}])[0] if all(name in t for t in tables)}
    return max((name for name in counts if counts[name] > 1), key=counts.__getitem__, default=None)


def _rest(summary: Summary, axis: str) -> str:
    word = f"{axis}={summary.rows[0].parameters[axis]}"
    return " ".join(each for each in summary.instance.split(" ") if each != word)


def _panel(panel: "Axes", series: dict[str, list[tuple[float, Summary]]], measure: str, axis: str | None) -> list[Any]:
    handles, values = [], []
    for number, (points, marker) in enumerate(zip(series.values(), cycle(_MARKERS), strict=False)):
        shift = 0 if axis else 0.6 * ((number + 0.5) / len(series) - 0.5)
        marks = []
        for place, each in sorted(points, key=lambda point: point[0]):
            mean, finished = each.mean(measure), [row.finished for row in each.rows]
            value = mean if mean is not None and any(finished) else nan
            marks.append(((place, value) if axis else (value, place + shift), all(finished)))
            if not isnan(value):
                values.append(value)
        style: dict[str, Any] = {"color": f"C{number % 10}", "marker": marker, "linestyle": "-" if axis else ""}
        handles += panel.plot(*zip(*(point for point, _ in marks), strict=True), **style)
        if partial := [point for point, whole in marks if not whole]:
            panel.plot(*zip(*partial, strict=True), **style).pop().set(linestyle="", markerfacecolor="white")
    along, across = (panel.yaxis, panel.xaxis) if axis else (panel.xaxis, panel.yaxis)
    if values and min(values) >= 0 and max(values) > 20 * (least := min(filter(None, values), default=0)):
        scale = panel.set_yscale if axis else panel.set_xscale
        if min(values):
            scale("log")
        else:
            scale("symlog", linthresh=least)
    along.set_label_text(_LABELS.get(measure, measure))
    if axis:
        across.set_label_text(axis, parse_math=False)
        across.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    panel.grid(alpha=0.3)
    return handles
