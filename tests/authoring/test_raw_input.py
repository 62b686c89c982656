"""Puzzles that are written from their raw input, against plain Python programs for the same data."""

import re
from itertools import combinations_with_replacement, count
from pathlib import Path

import pytest

import prodsys

FOLDER = Path(__file__).parent / "raw"


def fewest_moves(start, successors, is_goal):
    layer, seen = {start}, set()
    for moves in count():
        assert layer
        if any(map(is_goal, layer)):
            return moves
        seen |= layer
        layer = {child for state in layer for child in successors(state)} - seen


def valves(text):
    cave = {
        line[6:8]: (int(re.search(r"\d+", line)[0]), re.findall("[A-Z]{2}", line)[1:]) for line in text.splitlines()
    }
    best = {("AA", frozenset()): 0}
    for left in range(29, -1, -1):
        before, best = best, {}
        for (at, opened), released in before.items():
            options = [((to, opened), released) for to in cave[at][1]]
            if cave[at][0] and at not in opened:
                options.append(((at, opened | {at}), released + left * cave[at][0]))
            for state, value in options:
                best[state] = max(value, best.get(state, 0))
    return max(best.values())


def blizzards(text):
    rows = [line[1:-1] for line in text.split()[1:-1]]
    height, width = len(rows), len(rows[0])
    ways = {">": (0, 1), "<": (0, -1), "v": (1, 0), "^": (-1, 0), ".": (0, 0)}
    winds = [(r, c, *ways[mark]) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark != "."]
    ground = {(r, c) for r in range(height) for c in range(width)} | {(-1, 0), (height, width - 1)}

    def successors(state):
        (row, col), t = state[0], state[1] + 1
        calm = ground - {((r + dr * t) % height, (c + dc * t) % width) for r, c, dr, dc in winds}
        return [(to, t) for dr, dc in ways.values() if (to := (row + dr, col + dc)) in calm]

    return fewest_moves(((-1, 0), 0), successors, lambda state: state[0][0] == height)


def lift(text):
    found = [(thing, n) for n, line in enumerate(text.splitlines()) for thing in re.findall(r"\w+(?: gen|-)", line)]
    start = [floor for _, floor in sorted(found)]  # each generator, then its chip

    def successors(state):
        at, floors = state
        for pair in combinations_with_replacement([n for n, floor in enumerate(floors) if floor == at], 2):
            for to in {at - 1, at + 1} & {0, 1, 2, 3}:
                new = tuple(to if n in pair else floor for n, floor in enumerate(floors))
                if all(chip == own or chip not in new[::2] for own, chip in zip(new[::2], new[1::2], strict=True)):
                    yield to, new

    return fewest_moves((0, tuple(start)), successors, lambda state: set(state[1]) == {3})


def golf(text):
    stock, *columns = [
        tuple("A23456789TJQK".index(card) for card in re.findall(r"(\w)[CDHS]", line)) for line in text.splitlines()
    ]

    def successors(state):
        waste, stock, columns = state
        if stock:
            yield stock[0], stock[1:], columns
        for n, column in enumerate(columns):
            if column and abs(column[-1] - waste) == 1:
                yield column[-1], stock, (*columns[:n], column[:-1], *columns[n + 1 :])

    return fewest_moves((stock[0], stock[1:], tuple(columns)), successors, lambda state: not any(state[2]))


def molecule(text):
    changes, wanted = re.findall(r"(\w+) => (\w+)", text), text.split()[-1]

    def successors(word):
        grown = (
            word[: at.start()] + long + word[at.end() :] for short, long in changes for at in re.finditer(short, word)
        )
        return [each for each in grown if len(each) <= len(wanted)]

    return fewest_moves("e", successors, wanted.__eq__)


@pytest.mark.parametrize("program", [valves, blizzards, lift, golf, molecule])
def test_the_answer(program):
    result = prodsys.solve(FOLDER / f"{program.__name__}.rules", engine="python")
    assert (result.gain if program is valves else result.cost) == program(
        (FOLDER / f"{program.__name__}.txt").read_text()
    )
