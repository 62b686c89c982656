"""A rule file as a game."""

from functools import partial
from math import inf, isfinite

from attrs import asdict, evolve

from prodsys.errors import Diagnostic, InputError
from prodsys.ir.terms import Apply, Const, Let, Term
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import Strategy
from prodsys.search.games import GameSpace, principal_line
from prodsys.search.options import Options
from prodsys.search.outcomes import FAIL, LOOP, SOLVED
from prodsys.search.python.game import GameTree
from prodsys.search.run import Findings, Run, run
from prodsys.search.space import Solution
from prodsys.search.strategies.games import alphabeta
from prodsys.solving.formulation import Formulation, forward
from prodsys.solving.heuristics import Heuristic
from prodsys.solving.replay import as_number, replay
from prodsys.spaces import generated


def pose(rules: RuleSet, heuristic: Heuristic, bounded: bool, engine: str) -> Formulation:
    game, program, posed = rules.model.game, rules.program, forward(rules, heuristic)
    assert game is not None
    if len(rules.model.starts) != 1:
        hint = 'keep one with `--set "start ..."`'
        raise InputError(Diagnostic(f"a game needs one start, and this has {len(rules.model.starts)}", None, hint))
    worst, best = _extremes(rules, game.payoff, heuristic, bounded)
    space = GameSpace(
        **asdict(posed.space, recurse=False),
        maximizes=generated(partial(program.condition, game.maximize, "maximizes")),
        payoff=generated(partial(program.number, game.payoff, "payoff")),
        worst=worst,
        best=best,
    )
    return posed._replace(space=space, conclude=partial(_conclude, rules, engine))


def _extremes(rules: RuleSet, payoff: Term, heuristic: Heuristic, bounded: bool) -> tuple[float, float]:
    """The window that alpha-beta starts with. If a game is just won, drawn or lost, a win then cuts off at once."""
    if not _is_verdict(payoff) or (heuristic.function and not heuristic.in_file):
        return -inf, inf
    values = [payoff.low, payoff.high]
    if bounded:
        estimate = rules.model.heuristics[heuristic.name] if heuristic.function else None
        values += [estimate.low, estimate.high] if estimate else [0]
    return (float(min(values)), float(max(values))) if min(values) < max(values) else (-inf, inf)


def _is_verdict(payoff: Term) -> bool:
    """Whether it chooses among a few constants: win, draw or loss."""
    match payoff:
        case Apply("if", (_, yes, no)):
            return all(isinstance(each, Const) or _is_verdict(each) for each in (yes, no))
        case Let(_, _, body):
            return _is_verdict(body)
    return not payoff.is_float and payoff.high - payoff.low <= 2


def _conclude(rules: RuleSet, engine: str, result: Result, found: Findings) -> Result:
    outcome, context, counters, _ = found.run
    assert found.strategy is not None
    result = evolve(result, visited=counters.visited, reopened=None)
    if outcome == LOOP:
        note = "Play could go on for ever. Give `--bound N`, or count moves in the state and end the game at a limit."
        return evolve(result, trail=forward(rules).trail(context["game"].trail()), notes=(*result.notes, note))
    if outcome == FAIL:
        raise InputError(f"`{result.strategy}` returned FAIL, but every game has a value")
    if outcome != SOLVED:
        return result
    assert isinstance(context.space, GameSpace)
    game, line = context["game"], _best_line(context.space, context["game"], found.strategy, counters.generated)
    is_exact = found.strategy.claim(context.options, True, True) == "yes"
    is_estimate = game.estimated
    if is_exact and not found.strategy.own and game.value() != 0 and line.moves:
        timed, needed_estimate = _quickest_win(found.run, engine)
        result = evolve(result, seconds=round(found.run.seconds + timed.seconds, 6))
        if timed.outcome == SOLVED:
            line, is_estimate = principal_line(context.space, timed.context["game"]), is_estimate or needed_estimate
        else:
            note = "The line shown has that value, but may not be the quickest win against the longest defence."
            result = evolve(result, notes=(note, *result.notes))
        if timed.outcome is None:
            result = evolve(result, status="incomplete", reason=context.monitor.reason)
    replayed = replay(rules, line.states[0], line.moves)
    if why := replayed.refusal:
        raise InputError(
            Diagnostic("the strategy reported a line that cannot be played", why.span, None, (why.message,))
        )
    value = game.value() / rules.model.scale
    value = value if is_exact else round(value, 6)
    horizon = f"`{result.heuristic}`" if result.heuristic else "0"
    note = f"It is an estimate: positions at the bound where play goes on were valued by {horizon}."
    if not is_exact:
        note = f"It is an estimate: `{result.strategy}` does not promise the exact value."
    return evolve(
        result,
        notes=(note, *result.notes) if is_estimate or not is_exact else result.notes,
        plans=(replayed.plan(rules),),
        value=as_number(value) if isfinite(value) else value,
        to_move="MAX" if context.space.maximizes.python()(line.states[0]) else "MIN",
        optimal="yes" if is_exact and not is_estimate else "unknown",
    )


def _best_line(space: GameSpace, game: GameTree, strategy: Strategy, moves_seen: int) -> Solution:
    """A user's strategy may have left the search unfinished."""
    if strategy.own and game.depth() != 0:
        hint = "call `game.begin` first, and `game.retreat` after each `game.advance`"
        raise InputError(Diagnostic(f"`{strategy.name}` returned SOLVED, but is not at the start", None, hint))
    line = principal_line(space, game)
    if strategy.own and not line.moves and moves_seen:
        hint = "call `game.prefer` for the best move, and then `game.remember`"
        raise InputError(Diagnostic(f"`{strategy.name}` returned SOLVED without choosing a move", None, hint))
    return line


def _quickest_win(valued: Run, engine: str) -> tuple[Run, bool]:
    """A second search, among the lines that have the value; and whether its choice may rest on an estimate."""
    from prodsys.search.game_length import is_outright_win, length_game

    context, value = valued.context, valued.context["game"].value()
    assert isinstance(context.space, GameSpace)
    space, is_outright = length_game(context.space, value), is_outright_win(context.space, value)
    search = partial(
        run, alphabeta, space, monitor=context.monitor, engine="native" if context.tier == "native" else engine
    )
    timed = search(context.options)
    if timed.outcome == LOOP and is_outright:  # the winner needs no loop, so look ever deeper until the win is seen
        bound = 1
        while (timed := search(Options(bound=bound))).outcome and not isfinite(timed.context["game"].value()):
            bound *= 2
    return timed, not is_outright and timed.outcome == SOLVED and timed.context["game"].estimated
