"""The outcome of an experiment: its rows, their means, and where they contradict each other."""

from collections.abc import Callable, Hashable, Iterable
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from attrs import field, frozen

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


class Summary(NamedTuple):
    """One method on one instance, or on all its starts of one depth."""

    instance: str
    method: str
    rows: tuple[Row, ...]

    @property
    def solved(self) -> int:
        return sum(row.is_solved for row in self.rows)

    def mean(self, measure: str) -> float | None:
        """Over the runs that finished; or, if none did, over how far the others had come."""
        rows = [row for row in self.rows if row.finished] or self.rows
        values = [value for row in rows if (value := getattr(row, measure)) is not None]
        return fmean(values) if values else None

    def to_json(self) -> Json:
        means = {name: mean for name in MEASURES if (mean := self.mean(name)) is not None}
        return present(self, "instance method solved") | {"runs": len(self.rows)} | means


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
    """A row for each run, their means in `summaries`, and `disagreements`. It shows itself as a table."""

    rows: tuple[Row, ...]
    reason: str | None = None  # why some runs were not done
    resumed: int = 0  # rows that were taken from an earlier attempt
    notes: tuple[str, ...] = ()
    summaries: tuple[Summary, ...] = field(init=False)
    disagreements: tuple[Disagreement, ...] = field(init=False)

    @summaries.default
    def _summaries(self) -> tuple[Summary, ...]:
        groups = grouped(self.rows, lambda row: (row.instance, row.method))
        return tuple(Summary(*names, tuple(rows)) for names, rows in groups.items())

    @disagreements.default
    def _disagreements(self) -> tuple[Disagreement, ...]:
        return tuple(each for rows in grouped(self.rows, lambda row: row.task).values() for each in _refuted(rows))

    @classmethod
    def read(cls, results: str | PathLike[str]) -> Self:
        """What a results file holds. Of the rows for one method and instance, the last is taken."""
        rows, damaged = read_rows(Path(results))
        latest = {(row.instance, row.sample, row.method): row for row in rows}.values()
        first = {name: place for place, name in enumerate(grouped(sorted(latest, key=_run), lambda row: row.instance))}
        ordered = sorted(latest, key=lambda row: (first[row.instance], row.run))
        return cls(rows=tuple(ordered), notes=damage_notes(damaged))

    @property
    def status(self) -> str:
        """`failed` if a proof is refuted, or if nothing ran at all. A run that fails among others is only a row."""
        if self.reason:
            return "incomplete"
        refuted = any(each.row.optimal != "if-admissible" for each in self.disagreements)
        return "failed" if refuted or all(row.status in ("error", "crashed") for row in self.rows) else "ok"

    def to_json(self) -> Json:
        lists = {
            name: [each.to_json() for each in getattr(self, name)] for name in ("summaries", "disagreements", "rows")
        }
        return {"format": FORMAT, "version": VERSION} | present(self, "status reason resumed notes") | lists

    def to_csv(self) -> str:
        """One line for each run."""
        return str(view("comparison csv")(self))

    def plot(self, measure: str | Iterable[str] = PLOTTED) -> "Figure":
        """A Matplotlib figure with a panel for each measure."""
        figure: Figure = view("comparison plot")(self, measure)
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


def _run(row: Row) -> int:
    return row.run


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
