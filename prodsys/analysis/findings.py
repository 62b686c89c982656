"""What a survey found, in words. "Never" is said only where that is proved."""

from collections import Counter
from collections.abc import Container, Iterator
from operator import eq

from prodsys.analysis import questions
from prodsys.analysis.inspection import Found
from prodsys.analysis.survey import Ladder, Survey
from prodsys.errors import Diagnostic, InputError, Span, plural
from prodsys.ir import build
from prodsys.ir.model import Cells, Model, Rule
from prodsys.ir.notation import brief
from prodsys.ir.terms import Term, Variable
from prodsys.ir.walk import variables_read
from prodsys.language.cells import place_name
from prodsys.language.problem_file import ProblemFile
from prodsys.ruleset import RuleSet

_MOST_TRIED = 20_000  # instances that the interpreter tries in search of an example
_MOST_EXAMPLES = 10
_QUOTED = 60  # characters of a condition
_MOST_RECOUNTED = 3_000  # states that must all hold the same values, if moves are said only to rearrange them


def findings(survey: Survey, suspects: Container[str] | None = None, is_unsolvable: bool = False) -> Iterator[Found]:
    """Errors, then the goal, then the rules that never fire: all of them, or only the `suspects`."""
    yield from survey.inspector.faults
    if not survey.inspector.states:
        for start in survey.inspector.deadends[:1]:
            if why := survey.file.deadend(start):
                message = f"{'the' if len(survey.model.starts) == 1 else 'every'} start is a dead end"
                yield Found("deadend", "warning", why._replace(message=message), start)
    elif survey.seen and (is_unsolvable or not survey.file.has_questions):  # other answers may reach more
        yield from _goal(survey, is_unsolvable)
        idle = (each for each in survey.idle_rules().items() if suspects is None or each[0].name in suspects)
        for number, (rule, ladder) in enumerate(idle):
            yield _idle(survey, rule, ladder, with_example=number < _MOST_EXAMPLES)
        yield from _idle_automatic(survey)


def _how_far(survey: Survey) -> str:
    return "" if survey.whole else f" in the first {plural(survey.seen, 'state')}"


def _not_firing(survey: Survey) -> str:
    return "never fires" if survey.whole else f"does not fire{_how_far(survey)}"


def _idle_automatic(survey: Survey) -> Iterator[Found]:
    """The automatic rules that never fire. Only a survey that stayed in Python can tell."""
    if survey.tier == "python" and not survey.inspector.has_gaps:
        hint = "it fires only where it changes something, and where no earlier automatic rule does"
        for rule in survey.inspector.idle_automatic:
            message = f"the automatic rule `{rule.name}` {_not_firing(survey)}"
            yield Found("rule", "warning", Diagnostic(message, _first_line(rule.span), hint))


def _idle(survey: Survey, rule: Rule, ladder: Ladder | None, with_example: bool) -> Found:
    verdict = _not_firing(survey)
    if explained := survey.file.explain_idle(rule.name, verdict, survey.inspector.states[: survey.seen]):
        return Found("rule", "warning", explained)
    message = f"the rule `{rule.name}` {verdict}"
    heading, conditions = _first_line(rule.span), questions.preconditions(rule)
    if empty := next((each for each in rule.parameters if not each.codes), None):
        message = f"the rule `{rule.name}` never fires: the type of `{empty.local.name}` is empty"
    if empty or ladder is None:
        return Found("rule", "warning", Diagnostic(message, heading))
    if ladder.height == len(conditions):
        span, cause = heading, f"{'where its preconditions hold, ' if conditions else ''}its effects change nothing"
        hint: str | None = "an instance that changes nothing is not a move"
    else:
        stopper = conditions[ladder.height]
        span, hint = stopper.span, _hint_if_constant(survey, stopper.term)
        cause = (
            f"`{span.excerpt(_QUOTED)}` is false{' wherever the preconditions before it hold' if ladder.height else ''}"
        )
    state = ladder.witness or survey.inspector.states[0]
    diagnostic = Diagnostic(f"{message}: {cause}", span, hint)
    miss = nearest_miss(survey.file, rule, state, ladder.height) if with_example else None
    if miss is None or not miss[1].notes:
        return Found("rule", "warning", diagnostic)
    instance = f"for `{survey.file.move_name(miss[0])}` " if rule.parameters else ""
    notes = (f"for example, {instance}in the state below:", *miss[1].notes)
    return Found("rule", "warning", diagnostic._replace(notes=notes), state)


def nearest_miss(
    file: ProblemFile, rule: Rule, state: Cells, enough: int | None = None
) -> tuple[int, Diagnostic] | None:
    """The instance that passes the most preconditions and is still refused, with the reason.

    Given `enough`, it is the first instance that passes just so many, or None.
    """
    places = {each.span: number for number, each in enumerate(questions.preconditions(rule))}
    best, most = None, -1
    for move in range(rule.first_move, rule.first_move + min(rule.size, _MOST_TRIED)):
        try:
            why = file.apply(state, move)
        except InputError:
            continue
        if isinstance(why, Diagnostic) and (passed := places.get(why.span, len(places)) if why.span else 0) > most:
            best, most = (move, why), passed
            if passed == enough:
                break
    return best if enough in (None, most) else None


def false_goals(rules: RuleSet) -> Iterator[Found]:
    """The parts of the goal that are false in any state, which takes no survey to find."""
    for part, (term, span) in enumerate(rules.model.goal):
        if term == build.FALSE:
            message = f"{_goal_part(rules.model, part)} is never met"
            yield Found("goal", "warning", Diagnostic(message, span, rules.file.explain_false()))


def _goal_part(model: Model, part: int) -> str:
    text = model.goal[part].span.excerpt(_QUOTED)
    return f"the goal `{text}`" if len(model.goal) == 1 else f"this part of the goal, `{text}`,"


def _goal(survey: Survey, is_unsolvable: bool) -> Iterator[Found]:
    model, ladder, inspector = survey.model, survey.goal, survey.inspector
    is_optional = model.game is not None or any(rule.kind != "then" for rule in model.rules)
    is_absent = not model.has_goal or (is_optional and build.all_of(model.goal) == build.FALSE)
    if is_absent or not ladder.open or inspector.has_gaps or "goal" in inspector.reported:
        return
    unmet = [part for part, each in enumerate(survey.conjuncts) if each.open]
    unmet = [part for part in unmet if part == unmet[0] or not model.goal[part].term.may_fail]
    is_proved = survey.whole or (is_unsolvable and len(model.goal) == 1 and not is_optional)
    found = [_unmet_part(survey, part, is_proved) for part in unmet]
    # Where the survey stopped early, many parts may be unmet. Those with a known cause come first.
    yield from found if survey.whole else sorted(found, key=lambda each: each.diagnostic.hint is None)
    if not unmet and ladder.witness and (why := survey.file.unmet_goal(ladder.witness)):
        severity, never = _not_met(survey, survey.whole)
        message = (
            f"`{model.goal[ladder.height].span.excerpt(_QUOTED)}` {never} together with the parts of the goal before it"
        )
        notes = ("each part is met somewhere; the earlier ones are met in the state below, where:", *why.notes)
        yield Found("goal", severity, why._replace(message=message, notes=notes), ladder.witness)
    if survey.whole and (state := inspector.dead_goal()) and (why := survey.file.deadend(state)):
        yield Found("deadend", "warning", why._replace(message="a state meets the goal, but is a dead end"), state)


def _not_met(survey: Survey, is_proved: bool) -> tuple[str, str]:
    """The severity, and the words."""
    return ("warning", "is never met") if is_proved else ("note", f"is not met{_how_far(survey)}")


def _unmet_part(survey: Survey, part: int, is_proved: bool) -> Found:
    model = survey.model
    term, span = model.goal[part]
    severity, never = _not_met(survey, is_proved or term == build.FALSE)
    guarded = " together with the parts before it" if part and term.may_fail else ""
    notes = (*_miscounts(survey, term), *(_goal_notes(survey, term) if survey.whole else ()))
    nearest = _nearest(survey) if survey.whole and len(model.goal) == 1 and not notes else None
    if nearest and (why := survey.file.unmet_goal(nearest)):
        notes = ("no state comes nearer than the one below, where:", *why.notes)
    diagnostic = Diagnostic(f"{_goal_part(model, part)} {never}{guarded}", span, _hint_if_constant(survey, term), notes)
    return Found("goal", severity, diagnostic, nearest)


def _nearest(survey: Survey) -> Cells | None:
    """The first state with the most cells as the goal wants them, if all the states are at hand."""
    wanted = survey.model.goal_codes
    if survey.tier != "python" or len(wanted) - wanted.count(None) < 2:
        return None
    return max(survey.inspector.states, key=lambda state: sum(map(eq, state, wanted)))


def _miscounts(survey: Survey, term: Term) -> Iterator[str]:
    """If the moves seem only to rearrange an array, a note on a value of which the goal wants too many."""
    states = survey.inspector.states[:_MOST_RECOUNTED]
    for variable in (each for each in _variables(survey, term) if not each.lists):
        cells = slice(variable.first, variable.first + variable.size)
        held, wanted = Counter(states[0][cells]), Counter(survey.model.goal_codes[cells])
        extra = next((code for code in wanted if code is not None and wanted[code] > held[code]), None)
        is_moved = any(state[cells] != states[0][cells] for state in states)
        if extra is not None and is_moved and all(Counter(state[cells]) == held for state in states):
            what = f"{brief(variable.values[extra])} in {plural(wanted[extra], 'cell')}"
            counts = f"the goal wants {what}, and the start has it in {held[extra]}"
            yield f"the moves seen only rearrange `{variable.name}`: {counts}"


def _goal_notes(survey: Survey, term: Term) -> Iterator[str]:
    """The cells that never hold what the goal wants of them, if all the states are at hand."""
    if survey.tier != "python":
        return
    states, shown = survey.inspector.states, 0
    aside = " (dead ends aside)" if survey.inspector.deadends else ""
    for variable in _variables(survey, term):
        for cell in range(variable.first, variable.first + variable.size):
            wanted = survey.model.goal_codes[cell]
            if wanted is not None and shown < 3 and all(state[cell] != wanted for state in states):
                shown += 1
                held = sorted({state[cell] for state in states})
                values = ", ".join(brief(variable.values[code]) for code in held[:12]) + (", ..." if held[12:] else "")
                name = place_name(variable, cell - variable.first)
                yield f"`{name}` is never {brief(variable.values[wanted])}, only {values}{aside}"


def _variables(survey: Survey, term: Term) -> list[Variable]:
    """The variables that the term reads, and that the file's author knows by name."""
    return [variable for variable in variables_read([term]) if survey.file.declares(variable.name)]


def _hint_if_constant(survey: Survey, term: Term) -> str | None:
    if term == build.FALSE:
        return survey.file.explain_false()
    frozen = [f"`{each.name}`" for each in _variables(survey, term) if each not in survey.assigned]
    return f"no rule changes {' or '.join(frozen)}" if frozen else None


def _first_line(span: Span) -> Span:
    return span._replace(end=span.start + len(span.text.partition("\n")[0].rstrip()))
