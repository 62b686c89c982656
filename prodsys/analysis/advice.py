"""The findings of a short survey, as the lines that come with an `unsolvable` result."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from prodsys.analysis.findings import false_goals, findings
from prodsys.analysis.inspection import Found
from prodsys.analysis.survey import Survey
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.monitor import Limits, Monitor

_MOST_STATES = 3_000
_MOST_WORK = 300_000  # instances and cells, over all the states
_MOST_SECONDS = 1.0
_MOST_LINES = 5


def advice(rules: RuleSet) -> tuple[str, ...]:
    """A few lines on why there is no plan. The work allowed is small, however large the search was."""
    model = rules.model
    work_per_state = sum(rule.size for rule in model.rules) + len(model.goal_codes)
    if work_per_state > _MOST_WORK:
        return (*map(_line, islice(false_goals(rules), _MOST_LINES)), "`prodsys check` looks for the cause.")
    with Monitor(Limits(_MOST_SECONDS)) as monitor:
        survey = Survey(rules, monitor, thorough=False)
        survey.explore(min(_MOST_STATES, _MOST_WORK // (work_per_state + 1)))
    unmet = [part for part, ladder in enumerate(survey.conjuncts) if ladder.open] or range(len(model.goal))
    suspects = _rules_that_matter(rules, unmet) if rules.kind == PATH else None
    found = islice(findings(survey, suspects, is_unsolvable=True), _MOST_LINES)
    return (*map(_line, found), f"`prodsys check` {'shows more' if survey.whole else 'looks further'}.")


def _rules_that_matter(rules: RuleSet, goal_parts: Iterable[int]) -> set[str]:
    """The rules that change what these parts of the goal read, those that change what they read, and so on."""
    needed = set[str]().union(*map(rules.file.goal_reads, goal_parts))
    footprints, matter = rules.file.footprints(), set[str]()
    writers = defaultdict(list)
    for name, footprint in footprints.items():
        for written in footprint.writes:
            writers[written].append(name)
    while needed:
        for name in writers.pop(needed.pop(), ()):
            matter.add(name)
            needed |= footprints[name].reads
    return matter


def _line(found: Found) -> str:
    """Notes that refer to a drawn state are left out, since a line has no drawing."""
    message, span, hint, notes = found.diagnostic
    parts = [message]
    if notes and not found.state:
        parts.append(notes[0])
    if hint and found.severity != "error":
        parts.append(hint)
    place = f"{span!r}: " if span else ""
    return f"{place}{'; '.join(parts)}."
