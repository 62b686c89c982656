"""The outcome of an experiment: its rows, their statistics, and where they contradict each other."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from math import isfinite
from os import PathLike
from pathlib import Path
from statistics import fmean, median, quantiles, stdev
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from attrs import field, frozen

from prodsys.arguments import choice, several
from prodsys.display import view
from prodsys.results.answers import Json, present
from prodsys.results.rows import FORMAT, VERSION, Row, read_rows
from prodsys.search.monitor import Counters

if TYPE_CHECKING:
    from matplotlib.figure import Figure

K = TypeVar("K", bound=Hashable)

COUNTERS = Counters._fields
MEASURES = ("cost", "gain", "moves", "value", *COUNTERS, "branching", "seconds", "memory")
PLOTTED = ("expanded", "seconds")
TABULATED = ("cost", "gain", "value", *PLOTTED)
TABLES, PLOT_KINDS = ("text", "markdown", "latex"), ("summary", "cactus")


def checked_measures(given: str | Iterable[str]) -> list[str]:
    return [MEASURES[choice("measure", each, MEASURES)] for each in several(given)]


def quartiles(values: Sequence[float]) -> list[float]:
    """Interpolated between the values, as NumPy and R do by default."""
    return quantiles(values, method="inclusive")


# A spread needs at least two values.
SPREADS: dict[str, Callable[[Sequence[float]], float]] = {
    "sd": stdev,
    "iqr": lambda values: quartiles(values)[2] - quartiles(values)[0],
}
STATISTICS: dict[str, Callable[[Sequence[float]], float]] = {"mean": fmean, "median": median, "min": min, "max": max}
STATISTICS |= SPREADS


def checked_statistics(given: str | Iterable[str]) -> tuple[str, ...]:
    """The first is never a spread, so `sd` alone comes with the mean, and `iqr` with the median."""
    names = [name.strip() for each in several(given) for name in str(each).split(",")]
    for name in names:
        choice("statistic", name, STATISTICS)
    centre = next((name for name in names if name not in SPREADS), "median" if names[:1] == ["iqr"] else "mean")
    return tuple(dict.fromkeys([centre, *names]))


class Summary(NamedTuple):
    """One method on one instance: on all its samples, such as the starts of one depth, and with every seed."""

    instance: str
    method: str
    rows: tuple[Row, ...]
    common: tuple[Row, ...] | None = None  # if only those count that every method solved

    @property
    def solved(self) -> int:
        return sum(row.is_solved for row in self.rows)

    def values(self, measure: str) -> list[float]:
        """The measure in each run that finished or, if none did, in each that was stopped."""
        rows = ([row for row in self.rows if row.finished] or self.rows) if self.common is None else self.common
        return [value for row in rows if (value := getattr(row, measure)) is not None]

    def stat(self, statistic: str, measure: str) -> float | None:
        values = self.values(measure)
        is_defined = len(values) > 1 and all(map(isfinite, values)) if statistic in SPREADS else values
        return float(STATISTICS[statistic](values)) if is_defined else None

    def mean(self, measure: str) -> float | None:
        return self.stat("mean", measure)

    def to_json(self, statistics: Iterable[str] = ()) -> Json:
        def figures(statistic: str) -> Json:
            return {name: value for name in MEASURES if (value := self.stat(statistic, name)) is not None}

        counts = {"runs": len(self.rows)} | ({} if self.common is None else {"common": len(self.common)})
        others = {each: figures(each) for each in statistics if each != "mean"}
        return present(self, "instance method solved") | counts | figures("mean") | others


class Disagreement(NamedTuple):
    """`row` claims a cheapest plan, an exact value or that there is no plan, and `witness` shows otherwise."""

    row: Row
    witness: Row

    def to_json(self) -> Json:
        return {"run": self.row.run, "witness": self.witness.run, "message": str(self)}

    def __str__(self) -> str:
        row, witness = self
        where = row.instance + (f" #{row.sample}" if row.sample else "")
        if row.value is not None:
            return f"{where}: `{row.method}` gives the value {row.value}, but `{witness.method}` {witness.value}."
        if witness.gain is None:
            claim, found = f"{row.cost} is the least cost", f"cost {witness.cost}"
        else:
            claim, found = f"{row.gain} is the greatest gain", f"gain {witness.gain}"
        claim = "there is no plan" if row.status == "unsolvable" else claim
        cause = (
            " The heuristic is not admissible, or the strategy is at fault." if row.optimal == "if-admissible" else ""
        )
        return f"{where}: `{row.method}` says {claim}, but `{witness.method}` found a plan of {found}.{cause}"


@frozen(kw_only=True, repr=False)
class Comparison:
    """A row for each run, their statistics in `summaries`, and `disagreements`. It shows itself as a table."""

    rows: tuple[Row, ...]
    reason: str | None = None  # why some runs were not done
    resumed: int = 0  # rows that were taken from an earlier attempt
    notes: tuple[str, ...] = ()
    stat: tuple[str, ...] = field(default=("mean",), converter=checked_statistics)  # what tables and plots show
    common: bool = False  # whether only what every method solved counts
    summaries: tuple[Summary, ...] = field(init=False)
    disagreements: tuple[Disagreement, ...] = field(init=False)

    @summaries.default
    def _summaries(self) -> tuple[Summary, ...]:
        groups = grouped(self.rows, lambda row: (row.instance, row.method))
        if not self.common:
            return tuple(Summary(*names, tuple(rows)) for names, rows in groups.items())
        solved = _solved_by_all(self.rows)
        return tuple(
            Summary(*names, tuple(rows), tuple(row for row in rows if _trial(row) in solved))
            for names, rows in groups.items()
        )

    @disagreements.default
    def _disagreements(self) -> tuple[Disagreement, ...]:
        return tuple(each for rows in grouped(self.rows, lambda row: row.task).values() for each in _refuted(rows))

    @classmethod
    def read(cls, results: str | PathLike[str], *, stat: str | Iterable[str] = (), common: bool = False) -> Self:
        """What a results file holds. Of the rows for one method, instance and seed, the last is taken."""
        rows, damaged = read_rows(Path(results))
        latest = {(row.instance, row.sample, row.method, row.seed or 0): row for row in rows}.values()
        by_instance = grouped(sorted(latest, key=lambda row: row.run), lambda row: row.instance)
        ordered = tuple(row for own in by_instance.values() for row in own)
        return cls(rows=ordered, notes=damage_notes(damaged), stat=stat, common=common)

    @property
    def status(self) -> str:
        """`failed` if a proof is refuted, or if nothing ran at all. A run that fails among others is only a row."""
        if self.reason:
            return "incomplete"
        refuted = any(each.row.optimal != "if-admissible" for each in self.disagreements)
        return "failed" if refuted or all(row.status in ("error", "crashed") for row in self.rows) else "ok"

    def to_json(self) -> Json:
        lists = {"summaries": [each.to_json(self.stat) for each in self.summaries]}
        lists |= {name: [each.to_json() for each in getattr(self, name)] for name in ("disagreements", "rows")}
        return {"format": FORMAT, "version": VERSION} | present(self, "status reason resumed notes") | lists

    def to_csv(self) -> str:
        """One line for each run."""
        return str(view("comparison csv")(self))

    def table(self, format: str = "text", measure: str | Iterable[str] = TABULATED) -> str:
        """A table for a paper, as "text", "markdown" or "latex", with a column for each measure that has a value."""
        choice("form of table", format, TABLES)
        return "".join(f"{line}\n" for line in view("comparison lines")(self, format, checked_measures(measure)))

    def plot(self, measure: str | Iterable[str] = PLOTTED, kind: str = "summary") -> "Figure":
        """A Matplotlib figure with a panel for each measure. A "cactus" shows how many runs are solved within each."""
        choice("kind of plot", kind, PLOT_KINDS)
        figure: Figure = view("comparison plot")(self, checked_measures(measure), kind)
        return figure

    def __repr__(self) -> str:
        return "\n".join(view("comparison lines")(self))

    def _repr_html_(self) -> str:
        return str(view("comparison html")(self))


def damage_notes(lines: int) -> tuple[str, ...]:
    return (f"Damaged lines of the results file were passed over: {lines}.",) if lines else ()


def grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups: dict[K, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def _solved_by_all(rows: Iterable[Row]) -> set[Hashable]:
    """The trials that were solved by every method that was run on them."""
    trials = grouped(rows, _trial).items()
    return {trial for trial, runs in trials if all(row.is_solved for row in runs)}


def _trial(row: Row) -> Hashable:
    return row.instance, row.sample, row.seed or 0


def _refuted(rows: list[Row]) -> list[Disagreement]:
    """Every plan has been replayed, so any plan is a witness, whoever found it."""
    exact = [row for row in rows if row.value is not None and row.optimal == "yes"]
    found = [Disagreement(row, exact[0]) for row in exact if row.value != exact[0].value]
    if best := min((row for row in rows if row.cost is not None or row.gain is not None), key=_loss, default=None):
        claims = [row for row in rows if row.status == "unsolvable" or row.optimal in ("yes", "if-admissible")]
        found += [
            Disagreement(row, best) for row in claims if row.status == "unsolvable" or _dearer(_loss(row), _loss(best))
        ]
    return found


def _loss(row: Row) -> float:
    """What the best plan has least of."""
    return (row.cost or 0) - (row.gain or 0)


def _dearer(cost: float, least: float) -> bool:
    """Costs with roots in them may differ in the last place when added in another order."""
    return cost > least if isinstance(cost, int) and isinstance(least, int) else cost > least + abs(least) * 1e-12
