"""What a survey asks of each state, as terms, so that either tier can answer.

A *ladder* is a list of conditions, each of which implies the one before. The highest rung that any state reaches
shows where a rule or a goal is stopped.
"""

from collections.abc import Iterable, Iterator, Sequence

from prodsys.ir import build
from prodsys.ir.effects import Heads, follow, somewhere, terms_of
from prodsys.ir.model import Assign, Bind, Branch, Condition, Each, Effect, Model, Rule, When
from prodsys.ir.terms import Term

MOST_INSTANCES = 1_000_000  # of one rule that can be asked about: a question tries them all
MOST_BITS = 52  # what a float carries exactly


def preconditions(rule: Rule) -> list[Condition]:
    return [step for step in rule.steps if isinstance(step, Condition)]


def can_ask_about(rule: Rule) -> bool:
    """A rule whose first step always fails cannot be run. PDDL has such rules, which only number the moves."""
    return rule.size <= MOST_INSTANCES and terms_of(rule.steps[:1]) != [build.FAIL]


def rule_ladder(rule: Rule) -> list[Term]:
    """A rung for each precondition, which some instance meets along with those before it; then one for firing."""
    lengths = [length for length, step in enumerate(rule.steps, 1) if isinstance(step, Condition)]
    return [*(_some_instance(rule, length, build.TRUE) for length in lengths), fires(rule)]


def fires(rule: Rule) -> Term:
    """Whether some instance is a move: it changes a cell, or it is a `split` or `outcome` that leaves no problem."""
    changes = list(_changes(rule.effects))
    if rule.kind != "then":
        has_branch = build.connect("or", (somewhere(heads, build.TRUE) for _, heads in _reached(rule.effects)))
        changes.append(build.apply("not", has_branch))
    return _some_instance(rule, len(rule.steps), build.connect("or", changes))


def _some_instance(rule: Rule, steps: int, term: Term) -> Term:
    loops = [Each(each.local, build.FALSE, build.const(each.codes - 1), ()) for each in rule.parameters]
    tests = [step if isinstance(step, Bind) else When(step.term, ()) for step in rule.steps[:steps]]
    return somewhere([*loops, *tests], term)


def _reached(effects: Iterable[Effect], outer: Heads = ()) -> Iterator[tuple[Assign | Branch, Heads]]:
    return follow(effects, lambda head, heads: [(*heads, head)], outer)


def _changes(effects: Iterable[Effect], outer: Heads = ()) -> Iterator[Term]:
    """For each assignment, whether it changes a cell."""
    for effect, heads in _reached(effects, outer):
        if isinstance(effect, Branch):
            yield from _changes(effect.effects, heads)
        else:
            yield somewhere(heads, build.apply("!=", build.read(effect.variable, effect.position), effect.code))


def any_false(conditions: Sequence[Condition]) -> Term:
    return build.apply("not", build.all_of(conditions))


def conjunct(conditions: Sequence[Condition], n: int) -> Term:
    """Conjunct n on its own. One that may fail keeps the earlier conjuncts, because they may be what guards it."""
    return build.all_of(conditions[: n + 1]) if conditions[n].term.may_fail else conditions[n].term


def answer_bits(model: Model, questions: Sequence[Term]) -> Term:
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
