"""What is said about a session, both by `play` and in the playground."""

from collections.abc import Iterator

from prodsys.errors import plural
from prodsys.session.session import Session
from prodsys.views.plans import worth
from prodsys.views.results import verdict_lines


def standing(session: Session) -> Iterator[str]:
    """How the play stands, in sentences. There are none at a dead end, or where a goal is out of reach."""
    model, made = session.rules.model, plural(session.depth, "move")
    match session.status:
        case "solved":
            has_outcomes = any(rule.kind == "outcome" for rule in model.rules)
            yield f"Solved in {made}{'' if has_outcomes else f', {worth(session.plan)}'}."
        case "over":
            yield f"The game is over. The payoff to MAX is {session.payoff}."
        case "stuck" if not model.has_goal:
            yield f"No rule applies, after {made}."
        case "playing":
            if side := session.to_move:
                yield f"{side} to move."
            if model.has_gains:
                yield f"Gained so far: {session.plan.gain}." + (" This is a goal." if session.is_goal else "")
            if session.waiting:
                yield f"{plural(session.waiting, 'more problem')} after this one."


def advice(session: Session) -> str | list[str]:
    """A good move, or else the sentences that say why there is none."""
    if session.status in ("solved", "over"):
        return ["Nothing is left to do."]
    if isinstance(hint := session.hint(), str):
        return hint
    return ["Stop here: there is nothing more to gain."] if hint.plan == () else list(verdict_lines(hint))


def no_objection(move: str | None) -> str:
    """The answer to `why`, where the session has none."""
    return f"Nothing stops `{move}`." if move else "This is a goal."
