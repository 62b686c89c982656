"""A position of `play` in words."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from prodsys.errors import plural
from prodsys.session import Session
from prodsys.views.plans import with_saying, worth
from prodsys.views.text import behind, columns, flush_left

MOST_LISTED = 40
_WIDTH = 100


def position_lines(session: Session) -> Iterator[str]:
    yield from behind("  | ", str(session.state))
    status = session.status
    if status == "playing":
        if side := session.to_move:
            yield f"{side} to move."
        if session.rules.model.has_gains:
            yield f"Gained so far: {session.plan.gain}." + (" This is a goal." if session.is_goal else "")
        if session.waiting:
            yield f"{plural(session.waiting, 'more problem')} after this one."
        yield from offered(session, MOST_LISTED)
    elif status == "solved":
        plan, has_outcomes = session.plan, any(rule.kind == "outcome" for rule in session.rules.model.rules)
        yield f"Solved in {plural(len(plan.moves), 'move')}{'' if has_outcomes else f', {worth(plan)}'}."
    elif status == "over":
        yield f"The game is over. The payoff to MAX is {session.payoff}."
    else:
        yield f"{'A dead end' if status == 'deadend' else 'No move can be made'}: try `why` or `undo`."


def offered(session: Session, most: int | None = None) -> Iterator[str]:
    """The conflict set, with the rank of each move and what it would say."""
    entries = []
    for move, rank, said in zip_longest(session.moves, session.ranks(most), session.said(most)):
        remarks = [*([] if rank is None else [f"rank {rank:g}"]), *([] if said is None else [said])]
        entries.append(with_saying(move, "; ".join(remarks) if remarks else None))
    return numbered(entries, most)


def numbered(moves: Sequence[str], most: int | None = None) -> Iterator[str]:
    """The moves with their numbers, in columns that are read row by row."""
    shown = moves[:most]
    entries = [f"{number:>{len(str(len(shown))) + 2}}. {move}" for number, move in enumerate(shown, 1)]
    width = max(map(columns, entries), default=1)
    across = max(1, _WIDTH // width) if len(entries) > 6 else 1
    for first in range(0, len(entries), across):
        yield "".join(flush_left(each, width) for each in entries[first : first + across]).rstrip()
    if len(moves) > len(shown):
        yield f"  ... and {len(moves) - len(shown):,} more, which `moves` lists."
