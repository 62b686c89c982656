"""A position of `play` in words."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from prodsys.session.session import Session
from prodsys.session.words import standing
from prodsys.views.plans import with_saying
from prodsys.views.text import behind, columns, flush_left

MOST_LISTED = 40
_WIDTH = 100


def position_lines(session: Session) -> Iterator[str]:
    yield from behind("  | ", str(session.state))
    yield from (sentences := list(standing(session)))
    if (status := session.status) == "playing":
        yield from offered(session, MOST_LISTED)
    elif not sentences:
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
