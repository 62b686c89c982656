"""The three kinds of problem that a file can pose: a path, an AND/OR problem or a game. Each has its own strategies."""

from contextlib import suppress
from typing import Any

from prodsys.errors import Diagnostic, InputError, quoted
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import AND_OR, GAME, PATH, STRATEGIES, Strategy
from prodsys.search.monitor import Monitor
from prodsys.search.options import FIRST, UNBOUNDED, Options
from prodsys.search.outcomes import Stopped
from prodsys.solving import formulation, heuristics
from prodsys.solving.formulation import Formulation
from prodsys.solving.request import misfit

_DEFAULTS = {AND_OR: "aostar", GAME: "alphabeta"}
_BECAUSE = {
    PATH: "this problem has no `maximize`, `split` or `outcome`",
    AND_OR: "this file has rules with `split` or `outcome`",
    GAME: "this file has `maximize`",
}


def fitting_strategy(
    named: Strategy | None, rules: RuleSet | None, given: dict[str, Any], options: Options, direction: str
) -> Strategy | None:
    """The named strategy, which must suit the kind of problem, or else the default for that kind.

    For a path there is no default yet, since it depends on the heuristic, and the answer is None.
    """
    kind = rules.kind if rules else PATH
    if rules and kind == PATH and not rules.model.has_goal:
        return _without_goal(named, rules, options, direction)

    def fits(strategy: Strategy) -> bool:
        return kind in strategy.solves and (rules is not None or strategy.solves == (PATH,))

    fitting = list(filter(fits, STRATEGIES.values()))
    if named and not fits(named):
        problem = "needs a rule file" if kind in named.solves else f"is for {named.solves[0]}, and {_BECAUSE[kind]}"
        raise misfit(named, problem, fitting)
    chosen = named or (None if kind == PATH else STRATEGIES[_DEFAULTS[kind]])
    if chosen is None or chosen.solves == (PATH,):
        return chosen
    unread = [f"--{option}" for option in given if option not in chosen.takes]
    if options.wanted != FIRST:
        unread.append("--all` or `--count")
    if direction != "forward":
        unread.append(f"--direction {direction}")
    others = [each for each in fitting if each is not chosen and (kind == PATH or set(given) <= set(each.takes))]
    if unread and others and (kind == PATH or not set(given) <= set(chosen.takes)):
        raise misfit(chosen, f"does not take `{unread[0]}`", others)
    if unread:
        names = quoted((each.name for each in fitting), " or ")
        hint = f"leave it out: {kind} is searched forward for one best answer, by {names}"
        raise InputError(Diagnostic(f"`{unread[0]}` does not apply, because {_BECAUSE[kind]}", None, hint))
    return chosen


def _without_goal(named: Strategy | None, rules: RuleSet, options: Options, direction: str) -> Strategy:
    cycle = STRATEGIES["recognize-act"]
    needs = f"`{named.name}`" if named and named is not cycle else None
    needs = needs or ("`--all` or `--count`" if options.wanted != FIRST else None)
    if needs := needs or (None if direction == "forward" else f"`--direction {direction}`"):
        hint = f"say when to stop, as in `goal x == 3`, or leave out {needs} to fire rules until none applies"
        raise InputError(Diagnostic(f"there is no `goal`, which {needs} needs", rules.model.goal[0].span, hint))
    return cycle


def pose(
    rules: RuleSet, given: heuristics.Given | None, options: Options, engine: str, monitor: Monitor
) -> Formulation:
    """The problem as a game or as an AND/OR graph, for a strategy that does not look for a path."""
    if given in heuristics.DERIVED and given not in rules.heuristics and rules.kind != PATH:
        hint = "use one of " + quoted((*rules.heuristics, "zero"))
        raise InputError(Diagnostic(f"`{given}` estimates the cost of a path, and {_BECAUSE[rules.kind]}", None, hint))
    if given is None and rules.kind != PATH:
        given = next(iter(rules.heuristics), "zero")
    heuristic = heuristics.resolve(rules, given, monitor)
    if rules.kind == GAME:
        from prodsys.solving import games

        bounded = options.bound < UNBOUNDED
        return games.pose(rules, heuristic if bounded else heuristics.ZERO, bounded, engine)
    from prodsys.solving import reduction

    return reduction.pose(rules, heuristic)


def reachable(rules: RuleSet) -> Formulation:
    """What `explore` enumerates. Each subproblem and outcome is a successor, and a game stops at its goals."""
    posed = formulation.forward(rules)
    if rules.kind != GAME:
        return posed
    from prodsys.search.halting import halting

    return posed._replace(space=halting(posed.space))


def up_to_symmetry(
    rules: RuleSet, posed: Formulation, heuristic: heuristics.Given | None, monitor: Monitor
) -> Formulation:
    """The problem with one state for each class of symmetric states, if the rules declare a symmetry.

    This call, or a search of what it returns, may raise `UnusableSymmetry`.
    """
    if rules.model.symmetries:
        from prodsys.solving.symmetry import by_class

        with suppress(Stopped):  # any search now stops before it begins
            return by_class(rules, posed, heuristic, monitor)
    return posed
