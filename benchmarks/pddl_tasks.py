"""The benchmark puzzles as PDDL, for Fast Downward. Each function gives a domain and a problem."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, permutations
from math import isqrt

KORF_1 = (14, 13, 15, 7, 11, 12, 9, 5, 6, 0, 2, 1, 4, 8, 10, 3)
KORF_2 = (13, 5, 4, 10, 9, 12, 8, 14, 2, 3, 7, 1, 0, 15, 11, 6)


def _task(domain: str, objects: Iterable[str], facts: Iterable[str], goal: Iterable[str]) -> tuple[str, str]:
    parts = f"(:objects {' '.join(objects)}) (:init {' '.join(facts)}) (:goal (and {' '.join(goal)}))"
    return f"(define (domain puzzle) {domain})", f"(define (problem task) (:domain puzzle) {parts})"


def tiles(start: Sequence[int], goal: Sequence[int]) -> tuple[str, str]:
    domain = """(:predicates (holds ?square ?tile) (empty ?square) (beside ?a ?b))
      (:action slide :parameters (?tile ?from ?to)
        :precondition (and (holds ?from ?tile) (empty ?to) (beside ?from ?to))
        :effect (and (holds ?to ?tile) (empty ?from) (not (holds ?from ?tile)) (not (empty ?to))))"""
    side, squares = isqrt(len(start)), range(len(start))
    beside = [(a, b) for a, b in permutations(squares, 2) if abs(a // side - b // side) + abs(a % side - b % side) == 1]

    def placed(board: Sequence[int]) -> list[str]:
        return [f"(holds s{square} t{tile})" for square, tile in enumerate(board) if tile]

    facts = [*placed(start), f"(empty s{start.index(0)})", *(f"(beside s{a} s{b})" for a, b in beside)]
    return _task(domain, [*(f"s{n}" for n in squares), *(f"t{n}" for n in squares[1:])], facts, placed(goal))


def all_blocks(count: int) -> tuple[str, str]:
    """With a goal that cannot be met, so that the whole space is searched."""
    domain = """(:requirements :equality) (:predicates (on ?a ?b) (down ?a) (free ?a))
      (:action lift :parameters (?a ?to) :precondition (and (free ?a) (free ?to) (down ?a) (not (= ?a ?to)))
        :effect (and (on ?a ?to) (not (down ?a)) (not (free ?to))))
      (:action drop :parameters (?a ?from) :precondition (and (free ?a) (on ?a ?from) (not (= ?a ?from)))
        :effect (and (down ?a) (free ?from) (not (on ?a ?from))))
      (:action shift :parameters (?a ?from ?to)
        :precondition (and (free ?a) (free ?to) (on ?a ?from) (not (= ?a ?to)) (not (= ?a ?from)) (not (= ?from ?to)))
        :effect (and (on ?a ?to) (free ?from) (not (on ?a ?from)) (not (free ?to))))"""
    blocks = [f"b{n}" for n in range(count)]
    facts = [f"(down {block}) (free {block})" for block in blocks]
    return _task(domain, blocks, facts, [f"(on {a} {b})" for a, b in pairwise([*blocks, blocks[0]])])


def all_hanoi(discs: int, pegs: int) -> tuple[str, str]:
    """Likewise."""
    domain = """(:predicates (on ?a ?b) (free ?a) (fits ?a ?b))
      (:action move :parameters (?disc ?from ?to)
        :precondition (and (free ?disc) (free ?to) (on ?disc ?from) (fits ?disc ?from) (fits ?disc ?to))
        :effect (and (on ?disc ?to) (free ?from) (not (on ?disc ?from)) (not (free ?to))))"""
    things = [*(f"d{n}" for n in range(discs)), *(f"p{n}" for n in range(pegs))]
    facts = [f"(fits {things[n]} {larger})" for n in range(discs) for larger in things[n + 1 :]]
    facts += [f"(on {a} {b})" for a, b in pairwise(things[: discs + 1])]
    facts += [f"(free {thing})" for thing in (things[0], *things[discs + 1 :])]
    return _task(domain, things, facts, [f"(free {peg})" for peg in things[discs:]])
