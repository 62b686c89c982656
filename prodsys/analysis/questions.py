"""What a survey asks of each state, as terms, so that either tier can answer.

A *ladder* is a list of conditions, each of which implies the one before. The highest rung that any state reaches
shows where a rule or a goal is stopped.
"""

from collections.abc import Callable, Sequence

from prodsys.ir import build
from prodsys.ir.model import Assign, Bind, Branch, Condition, Each, Effect, Model, Rule, When
from prodsys.ir.terms import Local, Term

MOST_INSTANCES = 1_000_000  # of one rule that can be asked about: a question tries them all
MOST_BITS = 52  # what a float carries exactly


def preconditions(rule: Rule) -> list[Condition]:
    return [step for step in rule.steps if isinstance(step, Condition)]


def rule_ladder(rule: Rule) -> list[Term]:
    """A rung for each precondition, which some instance meets along with those before it; then one for firing."""
    lengths = [length for length, step in enumerate(rule.steps, 1) if isinstance(step, Condition)]
    return [*(_some_instance(rule, length, build.TRUE) for length in lengths), fires(rule)]


def fires(rule: Rule) -> Term:
    """Whether some instance is a move: it changes a cell, or it is a `split` or `outcome` that leaves no problem."""
    is_move = _some_effect(rule.effects, _changes)
    if rule.kind != "then":
        has_branch = _some_effect(rule.effects, lambda _: build.TRUE)
        is_move = build.connect("or", [is_move, build.apply("not", has_branch)])
    return _some_instance(rule, len(rule.steps), is_move)


def _some_instance(rule: Rule, steps: int, term: Term) -> Term:
    for step in reversed(rule.steps[:steps]):
        term = build.bind(*step, term) if isinstance(step, Bind) else build.connect("and", [step.term, term])
    for each in reversed(rule.parameters):
        term = _some(each.local, build.const(0), build.const(each.codes - 1), term)
    return term


def _some(local: Local, first: Term, last: Term, term: Term) -> Term:
    return build.fold("or", local, first, last, term, build.FALSE)


def _changes(effect: Assign | Branch) -> Term:
    if isinstance(effect, Branch):
        return _some_effect(effect.effects, _changes)
    return build.apply("!=", build.read(effect.variable, effect.position), effect.code)


def _some_effect(effects: Sequence[Effect], test: Callable[[Assign | Branch], Term]) -> Term:
    """Whether an assignment or a branch is reached that passes the test."""
    later: list[Term] = []
    for effect in reversed(effects):
        match effect:
            case Assign() | Branch():
                later.append(test(effect))
            case When(condition, inner):
                later.append(build.connect("and", [condition, _some_effect(inner, test)]))
            case Each(local, first, last, inner):
                later.append(_some(local, first, last, _some_effect(inner, test)))
            case Bind(local, value):
                later = [build.bind(local, value, build.connect("or", reversed(later)))]
    return build.connect("or", reversed(later))


def broken(conditions: Sequence[Condition]) -> Term:
    return build.apply("not", build.all_of(conditions))


def alone(conditions: Sequence[Condition], n: int) -> Term:
    """Conjunct n on its own. One that may fail keeps the earlier conjuncts, because they may be what guards it."""
    return build.all_of(conditions[: n + 1]) if conditions[n].term.may_fail else conditions[n].term


def bits(model: Model, questions: Sequence[Term]) -> Term:
    """A number with a bit for each question that holds. It also makes every mistake that a search could meet here."""
    total: Term = build.FALSE
    for n, question in enumerate(questions):
        total = build.apply("+", total, build.choose(question, build.const(1 << n), build.FALSE))
    goal = build.all_of(model.goal)
    risks = [goal, *model.heuristics.values()]
    if model.game and (model.game.payoff.may_fail or model.game.maximize.may_fail):
        is_over = build.connect("or", [goal, build.apply("not", build.connect("or", map(fires, model.rules)))])
        risks += [build.choose(is_over, model.game.payoff, model.game.maximize)]
    for risk in risks:
        total = build.bind(build.local("tried", risk.low, risk.high), risk, total) if risk.may_fail else total
    return total
