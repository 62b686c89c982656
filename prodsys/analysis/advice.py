"""The findings of a short survey, as the lines that come with an `unsolvable` result."""

from prodsys.analysis import questions
from prodsys.analysis.findings import findings
from prodsys.analysis.survey import Reach, Survey
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Limits, Monitor

_MOST_STATES = 3_000
_MOST_WORK = 300_000  # instances and cells, over all the states
_MOST_SECONDS = 1.0
_MOST_LINES = 5


def advice(rules: RuleSet) -> tuple[str, ...]:
    """A few lines on why there may be no plan. The work allowed is small, however large the search was."""
    work = sum(map(questions.instances, rules.model.rules)) + len(rules.model.goal_codes)
    if work > _MOST_WORK:
        return ("`prodsys check` looks for the cause.",)
    with Monitor(Limits(_MOST_SECONDS)) as monitor:
        survey = Survey(rules, monitor, thorough=False)
        survey.explore(Reach(min(_MOST_STATES, _MOST_WORK // (work + 1))))
    lines: list[str] = []
    for found in findings(survey):
        message, span, hint, notes = found.diagnostic
        if len(lines) == _MOST_LINES:
            break
        if survey.whole or found.kind != "goal" or len(rules.model.goal) > 1 or notes:
            details = [*(() if found.state else notes[:1]), *([hint] if hint and found.severity != "error" else [])]
            lines.append(f"{f'{span!r}: ' if span else ''}{'; '.join([message, *details])}.")
    more = "shows more" if survey.whole else "looks further"
    return (*lines, f"`prodsys check` {more}.")
