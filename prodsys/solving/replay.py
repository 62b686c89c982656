"""Replaying moves by the rule file's own text, with no generated code."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from os import PathLike, fspath
from os.path import isfile, splitext
from typing import TYPE_CHECKING, NamedTuple

from prodsys.checkpoints import checkpoint
from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError, Source, does_not_work
from prodsys.ir.model import Cells
from prodsys.language.plans import read_plan
from prodsys.language.text import make_source
from prodsys.results.answers import Plan
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH

if TYPE_CHECKING:
    from prodsys.results.changes import Changes

_LARGE, _MOST_CELLS = 200, 10_000_000  # of one state, and of all those along a plan

# Moves, the text of a plan file, or the path of one.
Moves = str | PathLike[str] | Iterable[str] | Source


class Replay(NamedTuple):
    moves: Sequence[int]  # those that could be made
    states: list[Cells]  # with `changes`, only the last
    cost: Fraction | float
    refusal: Diagnostic | None  # why the next could not
    changes: "Changes | None" = None  # in place of states that would take too much memory

    def plan(self, rules: RuleSet) -> Plan:
        if self.changes:
            moves, states, said = self.changes.path()
        else:
            names = {move: rules.file.move_name(move) for move in set(self.moves)}
            moves, states = tuple(map(names.__getitem__, self.moves)), tuple(map(rules.state, self.states))
            said = tuple(map(rules.file.said, self.states, self.moves)) if rules.file.has_sayings else None
        if rules.model.has_gains:
            return Plan(moves, states, None, as_number(-self.cost), said)
        return Plan(moves, states, as_number(self.cost), None, said)


def as_number(number: Fraction | float) -> float:
    """An exact number as an int where it is whole, and otherwise as the nearest float."""
    return int(number) if number == int(number) else float(number)


def _replay_in_place(rules: RuleSet, start: Cells, moves: Sequence[int]) -> Replay:
    from prodsys.chaining.history import as_far_as_possible
    from prodsys.results.changes import Changes

    history = as_far_as_possible(rules._rule_base, start, moves)
    last = history.state_at(made := len(history.moves))
    refusal = replay(rules, last, moves[made : made + 1]).refusal if made < len(moves) else None
    return Replay(history.moves, [last], sum(history.costs), refusal, Changes(rules, history))


def read_moves(rules: RuleSet, plan: Moves) -> list[int]:
    return rules.file.read_plan(source_of(plan))


def source_of(plan: Moves) -> Source:
    if isinstance(plan, PathLike) or (isinstance(plan, str) and splitext(plan)[1] and isfile(plan)):
        plan = read_plan(fspath(plan))
    elif isinstance(plan, Plan) or not isinstance(plan, Iterable):
        raise InputError(f"expected moves, such as the `plan` of a solved result, not a `{type(plan).__name__}`")
    elif not isinstance(plan, Source):
        plan = make_source("<plan>", plan if isinstance(plan, str) else "\n".join(plan))
    return plan


def initial_cost(rules: RuleSet, start: Cells) -> Fraction | float:
    """What a plan has cost before its first move. Only the file's own start may come with a cost."""
    return rules.file.initial_cost if (start,) == rules.file.model.starts else 0


def replay(rules: RuleSet, start: Cells, moves: Sequence[int]) -> Replay:
    is_large = len(start) > _LARGE and (len(moves) - 1) * len(start) > _MOST_CELLS
    if is_large and rules.kind == PATH and rules._suits_matcher():
        return _replay_in_place(rules, start, moves)
    states = [start]
    cost: Fraction | float = initial_cost(rules, start)
    for step, move in enumerate(moves):
        checkpoint()
        made = why_no_move(rules, states[-1]) or rules.file.apply(states[-1], move)
        if not isinstance(made, Diagnostic) and len(made.states) != 1:
            made = Diagnostic("this move leads to several states, so a list of moves cannot follow it")
        if isinstance(made, Diagnostic):
            return Replay(moves[:step], states, cost, made)
        states.append(made.states[0])
        cost += Fraction(made.cost) if isinstance(made.cost, float) else made.cost  # exactly, so in any order
    return Replay(moves, states, cost, None)


def why_no_move(rules: RuleSet, state: Cells) -> Diagnostic | None:
    """The state may be a dead end, or the end of a game."""
    if why := rules.file.deadend(state):
        return why
    is_over = rules.model.game and not rules.file.unmet_goal(state)
    return Diagnostic("the game is over", rules.model.goal[0].span) if is_over else None


def why_no_solution(rules: RuleSet, replayed: Replay) -> Diagnostic | None:
    """In a game, or without a goal, any line of legal moves counts as a solution."""
    if rules.model.game or not rules.model.has_goal:
        return replayed.refusal
    last = replayed.states[-1]
    return replayed.refusal or rules.file.deadend(last) or rules.file.unmet_goal(last)


@collector_paused()
def proven_plan(rules: RuleSet, start: Cells, moves: Sequence[int]) -> Plan:
    """A plan that a search has found, once the rule file has agreed to it."""
    replayed = replay(rules, start, moves)
    if why := why_no_solution(rules, replayed):
        raise does_not_work(why)
    return replayed.plan(rules)


def started_after(rules: RuleSet, plan: Moves | None) -> RuleSet:
    """The same rules, starting wherever the moves lead."""
    if plan is None:
        return rules
    moves = read_moves(rules, plan)
    replays = [replay(rules, start, moves) for start in rules.model.starts]
    if reached := tuple(dict.fromkeys(each.states[-1] for each in replays if not each.refusal)):
        return rules.starting_at(reached)
    furthest = max(replays, key=lambda each: len(each.moves))
    assert furthest.refusal is not None
    message = f"step {len(furthest.moves) + 1} of `--after` fails: {furthest.refusal.message}"
    raise InputError(furthest.refusal._replace(message=message))
