"""The work behind `check --against` and `check --require`."""

import re
from collections.abc import Iterable
from time import perf_counter

from attrs import evolve

from prodsys.analysis.equivalence import Comparer
from prodsys.arguments import choice, several
from prodsys.errors import Source
from prodsys.files import bundled_rule_sets
from prodsys.results.checkup import Checkup, Remark
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.solving.formulation import forward

PROPERTIES = ("admissible", "monotone")


def required(given: str | Iterable[str]) -> tuple[str, ...]:
    names = [name.strip() for each in several(given) for name in str(each).split(",")]
    return tuple(dict.fromkeys(PROPERTIES[choice("requirement", name, PROPERTIES)] for name in names))


def compared(rules: RuleSet, reference: RuleSet, most: int, monitor: Monitor) -> Checkup:
    """The verdict of `--against`. Its `equivalent` is None if a limit came first."""
    began, comparer, mismatch, difference = perf_counter(), Comparer(rules, reference), None, None
    monitor.phase = "comparing"
    with monitor.stoppable():
        mismatch = comparer.first_mismatch(most, monitor)
    if mismatch:
        path = forward(reference).trail(mismatch.path)
        difference = Remark(kind=mismatch.kind, severity="error", diagnostic=mismatch.diagnostic, path=path)
    is_known = mismatch is not None or comparer.is_whole
    return Checkup(
        status="failed" if mismatch else "ok" if is_known else "incomplete",
        reason=None if is_known else monitor.reason or "bound",
        equivalent=mismatch is None if is_known else None,
        difference=difference,
        uses=_files_read(rules),
        whole=is_known and not mismatch,
        states=comparer.compared,
        seconds=round(perf_counter() - began, 6),
    )


def _files_read(rules: RuleSet) -> tuple[str, ...]:
    """The other files that the rule file has read. Bundled ones go by their names."""
    snapshot = rules._origin.snapshot if rules._origin else {}
    bundled = {str(path): name for name, path in bundled_rule_sets().items()}
    paths = dict.fromkeys(each.name for each in snapshot.values() if isinstance(each, Source))
    return tuple(bundled.get(path, path) for path in paths if path != rules.name)


def own_heuristics(rules: RuleSet) -> list[str]:
    """The heuristics that the file declares itself, and does not get by `use`."""
    texts = (text for span, text in rules.file.declarations_in_force() if span.source.name in (rules.name, "--set"))
    declared = {match[1] for text in texts if (match := re.match(r"heuristic\s+([^\s=]+)", text))}
    return [name for name in rules.heuristics if name in declared]


def with_requirements(result: Checkup, requirements: tuple[str, ...]) -> Checkup:
    """A sample proves nothing, so a heuristic that only a sample has tried leaves the check incomplete."""
    if not requirements or result.status != "ok":
        return result
    verdicts = {
        f"`{name}` is not {each}": getattr(finding, each)
        for name, finding in result.heuristics.items()
        for each in requirements
    }
    unmet = tuple(words for words, holds in verdicts.items() if holds is False)
    if unmet or not verdicts:
        return evolve(result, status="failed", unmet=unmet or ("it has no heuristic of its own that can be audited",))
    return result if all(verdicts.values()) else evolve(result, status="incomplete", reason="bound")
