"""Whole state spaces of puzzles about lists: written with `list`, with an array in its place, and in plain Python."""

import time
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

import prodsys
from benchmarks.harness import table

T = TypeVar("T", bound=Hashable)

FILLED, DEPTH, LETTERS = ("rgby", "gbyr", "byrg", "ygrb", "", "", ""), 4, 22

TUBES = f"""
const filled = {list(FILLED)}
type Tube = 1..len(filled)
type Ball = {{"r", "g", "b", "y"}}
goal false
"""
TUBES_AS_LISTS = f"""{TUBES}
state tube[Tube]: list(Ball, {DEPTH})
rule MOVE(from: Tube, to: Tube)
  when from != to and tube[from] != [] and len(tube[to]) < {DEPTH}
  let ball = last(tube[from])
  when tube[to] == [] or last(tube[to]) == ball
  then tube[from] := tube[from][1..len(tube[from]) - 1], tube[to] := tube[to] + [ball]
start tube = filled
"""
TUBES_AS_ARRAYS = f"""{TUBES}
state slot[Tube, 1..{DEPTH}]: Ball | {{"."}}
state height[Tube]: 0..{DEPTH}
rule MOVE(from: Tube, to: Tube)
  when from != to and height[from] > 0 and height[to] < {DEPTH}
  let ball = slot[from, height[from]]
  when height[to] == 0 or slot[to, height[to]] == ball
  then slot[from, height[from]] := ".", slot[to, height[to] + 1] := ball
  then height[from] := height[from] - 1, height[to] := height[to] + 1
start slot = {{(t, i): (filled[t] + "....")[i] for t in Tube for i in 1..{DEPTH}}},
  height = {{t: len(filled[t]) for t in Tube}}
"""
MIU = f'use "puzzles/miu"  const N = {LETTERS}  goal false'


def ball_moves(tubes: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for source, balls in enumerate(tubes):
        for target, others in enumerate(tubes) if balls else ():
            if source != target and len(others) < DEPTH and (not others or others[-1] == balls[-1]):
                child = list(tubes)
                child[source], child[target] = balls[:-1], others + balls[-1]
                yield tuple(child)


def miu_moves(text: str) -> Iterator[str]:
    if text[-1] == "I" and len(text) < LETTERS:
        yield text + "U"
    if 2 * len(text) - 1 <= LETTERS:
        yield text + text[1:]
    for old, new in ("III", "U"), ("UU", ""):
        place = text.find(old)
        while place >= 0:
            yield text[:place] + new + text[place + len(old) :]
            place = text.find(old, place + 1)


def by_hand(start: T, moves: Callable[[T], Iterator[T]]) -> tuple[int, float]:
    began, states, seen = time.perf_counter(), [start], {start}
    for state in states:
        for child in moves(state):
            if child not in seen:
                seen.add(child)
                states.append(child)
    return len(states), time.perf_counter() - began


def by_rules(text: str, states: int) -> float:
    """The best of three, of which the first may have to compile."""
    rules = prodsys.loads(text)
    runs = [prodsys.explore(rules, engine="native") for _ in range(3)]
    if runs[0].states != states:
        raise RuntimeError(f"there are {states} states, not {runs[0].states}")
    return min(each.seconds for each in runs)


def row(name: str, python: tuple[int, float], with_lists: str, with_arrays: str | None = None) -> list[str]:
    states, seconds = python
    ours, arrays = by_rules(with_lists, states), f"{by_rules(with_arrays, states):.3f} s" if with_arrays else ""
    return [name, f"{states:,}", f"{ours:.3f} s", arrays, f"{seconds:.3f} s", f"{seconds / ours:.1f}×"]


def main() -> None:
    rows = [
        row("ball sort, seven tubes", by_hand(FILLED, ball_moves), TUBES_AS_LISTS, TUBES_AS_ARRAYS),
        row(f"MIU, {LETTERS} letters", by_hand("MI", miu_moves), MIU),
    ]
    table(["puzzle", "states", "with lists", "with arrays", "plain Python", "ratio"], rows)
