"""Letting the automatic rules fire in each child, until it is at rest.

The automatic rules are generated as a function of their own, which gives the first instance that applies. A cycle is
found by Brent's method: each state is compared with the one after the last power of two of firings.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from prodsys.errors import Mistake
from prodsys.ir.model import MOST_FIRINGS, Cells
from prodsys.search.space import Arc

Successors = Callable[[Cells], Sequence[Arc]]


def at_rest(automatic: Successors, child: Cells, parent: Cells) -> tuple[Cells, float]:
    """The state that the automatic rules lead to, and what they cost. A mistake counts as one in the parent."""
    total: float = 0
    marked, firings = child, 0
    try:
        while found := automatic(child):
            _, child, cost = found[0]
            total += cost
            firings += 1
            if child == marked or firings > MOST_FIRINGS:
                raise Mistake(parent)
            if firings & (firings - 1) == 0:
                marked = child
    except Mistake:
        raise Mistake(parent) from None
    return child, total


def successors(moves: Successors, automatic: Successors) -> Successors:
    def settled(state: Cells) -> list[Arc]:
        found = []
        for _, branches in groupby(moves(state), itemgetter(0)):
            arcs = []
            for move, child, cost in branches:
                child, added = at_rest(automatic, child, state)
                arcs.append((move, child, cost + added))
            if any(child != state for _, child, _ in arcs):
                found += arcs
        return found

    return settled


def connectors(moves: Callable[[Cells], list[Any]], automatic: Successors) -> Callable[[Cells], list[Any]]:
    """What follows every subproblem is paid for, but only the dearest of what follows the outcomes."""

    def settled(state: Cells) -> list[Any]:
        found = []
        for move, kind, children, cost in moves(state):
            if children:
                children, added = zip(*(at_rest(automatic, child, state) for child in children), strict=True)
                cost += max(added) if kind == "outcome" else sum(added)
            if not children or children.count(state) < len(children):
                found.append((move, kind, list(children), cost))
        return found

    return settled


def images(maps: Callable[[Cells], list[Cells]], automatic: Successors) -> Callable[[Cells], list[Cells]]:
    return lambda state: [at_rest(automatic, image, state)[0] for image in maps(state)]
