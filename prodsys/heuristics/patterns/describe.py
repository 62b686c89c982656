"""The patterns in the language's own terms."""

from collections.abc import Iterator, Sequence

from prodsys.heuristics.patterns.database import Database
from prodsys.heuristics.patterns.source import Feature, Source
from prodsys.heuristics.patterns.table import PatternTable
from prodsys.ir.model import Model
from prodsys.ir.notation import show
from prodsys.ir.terms import Variable
from prodsys.language.cells import place_name


def summary(database: Database, source: Source, model: Model) -> str:
    """A heading, then a line for each table."""
    (sums, *others), what = database.alternatives, "from the start" if source.backward else "to the goal"
    if not sums:
        return f"`auto` has no table of the distances {what}: they would be 0 for every pattern that it tried."
    is_added = any(len(tables) > 1 for tables in sums)
    if len(sums) > 1:
        how = f"the greatest of {len(sums)} " + ("sums of tables" if is_added else "tables")
    else:
        how = "a sum of tables" if is_added else "one table"
    each = "Each" if is_added or len(sums) > 1 else "It"
    if others:
        how = f"the least of {len(others) + 1} estimates, one for each way to meet the goal. The first is {how}"
    lines = [f"`auto` is {how}. {each} holds the distances {what} for one pattern:"]
    for tables in sums:
        for number, table in enumerate(tables):
            mean = table.mean * database.unit / model.scale
            says = f"mean {mean:.2f}" if mean else "dead ends only"
            facts = f"{table.size:,} entries, {says}"
            lines.append(f"  {'+' if number else ' '} {'; '.join(_parts(table, source, model)) or 'nothing'} ({facts})")
    if model.has_gains:
        lines.append("A distance here is gain that must be given up, out of the most that each move could have.")
    return "\n".join(lines)


def _parts(table: PatternTable, source: Source, model: Model) -> Iterator[str]:
    features = [source.features[each] for each in table.features]
    for variable in model.variables:
        own = [each for each in features if 0 <= each.cell - variable.first < variable.size]
        if cells := [_cell_name(variable, each) for each in own if each.code is None]:
            yield ", ".join(cells)
        if codes := [each.code for each in own if each.code is not None]:
            values = ", ".join(show(variable.values[code]) for code in codes)
            yield f"where {variable.name} holds {values}{_companion(variable.first, source, model.variables)}"


def _cell_name(variable: Variable, feature: Feature) -> str:
    name = place_name(variable, feature.cell - variable.first)
    return f"{name} in {feature.digits} intervals" if feature.digits < variable.codes else name


def _companion(first: int, source: Source, variables: Sequence[Variable]) -> str:
    companion = next(each.companion for each in source.tokens if each.first == first)
    return "".join(f", with {each.name}" for each in variables if each.first == companion and each.size)
