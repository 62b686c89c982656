"""Five of the untuned puzzles, as a Python programmer would solve them. Run as `plain_solvers.py NAME`."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from operator import itemgetter
from typing import TypeVar

State = TypeVar("State", bound=Hashable)


def breadth_first(start: State, goal: State, successors: Callable[[State], Iterable[State]]) -> int:
    seen, layer, depth = {start}, [start], 0
    while layer:
        following, depth = [], depth + 1
        for state in layer:
            for child in successors(state):
                if child not in seen:
                    if child == goal:
                        return depth
                    seen.add(child)
                    following.append(child)
        layer = following
    raise ValueError("there is no plan")


def top_spin() -> int:
    spins = []
    for first in range(9):
        places = list(range(9))
        for i in range(4):
            places[(first + i) % 9] = (first + 3 - i) % 9
        spins.append(itemgetter(*places))
    return breadth_first((9, 4, 7, 2, 5, 8, 3, 6, 1), tuple(range(1, 10)), lambda ring: [spin(ring) for spin in spins])


def burnt_pancakes() -> int:
    def flips(stack: tuple[int, ...]) -> list[tuple[int, ...]]:
        upside_down = tuple([-each for each in reversed(stack)])
        return [upside_down[7 - k :] + stack[k:] for k in range(1, 8)]

    return breadth_first(tuple(range(-1, -8, -1)), tuple(range(1, 8)), flips)


def calculator() -> int:
    def keys(shown: int) -> Iterator[int]:
        if shown + 7 <= 999_999:
            yield shown + 7
        if shown * 3 <= 999_999:
            yield shown * 3
        if shown % 2 == 0:
            yield shown // 2
        yield shown % 10 * 100_000 + shown // 10

    return breadth_first(1, 271_828, keys)


def crucible() -> int:
    blocks = range(1, 141)
    loss = {(r, c): (r * r * 7 + c * c * 13 + r * c * 5) % 97 % 9 + 1 for r in blocks for c in blocks}
    frontier, closed = [(0, 1, 1, False), (0, 1, 1, True)], set()
    while True:
        lost, row, col, across = heappop(frontier)
        if row == col == 140:
            return lost
        if (row, col, across) not in closed:
            closed.add((row, col, across))
            for down, right in ((0, 1), (0, -1)) if across else ((1, 0), (-1, 0)):
                total = lost
                for far in (1, 2, 3):
                    if (to := (row + down * far, col + right * far)) in loss:
                        total += loss[to]
                        heappush(frontier, (total, *to, not across))


def costas() -> int:
    def count(dots: list[int], vectors: set[tuple[int, int]]) -> int:
        if len(dots) == 9:
            return 1
        total = 0
        for value in range(9):
            if value not in dots:
                new = {(len(dots) - i, value - dot) for i, dot in enumerate(dots)}
                if new.isdisjoint(vectors):
                    total += count([*dots, value], vectors | new)
        return total

    return count([], set())


SOLVERS = {each.__name__: each for each in (top_spin, burnt_pancakes, calculator, crucible, costas)}

if __name__ == "__main__":
    print(SOLVERS[sys.argv[1]]())
