"""Running a loop in the order of the ranks, where a table can give that order, so that no moves need sorting."""

from math import ceil

from prodsys.compiler import bits
from prodsys.compiler.nests import Bits, Loop, Nest, Step
from prodsys.compiler.passes.tables import Tabulator
from prodsys.ir import build
from prodsys.ir.model import Bind
from prodsys.ir.tabulation import position, size
from prodsys.ir.terms import range_size
from prodsys.ir.walk import uses

CHUNK = 7
MOST_ENTRIES = 1 << 13


def in_rank_order(nest: Nest, tabulator: Tabulator) -> Nest:
    """The nest must be a model's only rule. It is changed only if it has a single loop."""
    loops = [(place, step) for place, step in enumerate(nest.steps) if isinstance(step, Loop | Bits)]
    inputs = tabulator.inputs(nest.rank)
    if len(loops) != 1 or inputs is None or nest.rank.may_fail or (parameter := loops[0][1].local) not in inputs:
        return nest
    place, loop = loops[0]
    width = range_size(parameter)
    others = tuple(each for each in inputs if each is not parameter)
    later = [step.local for step in nest.steps[place:] if isinstance(step, Loop | Bits | Bind)]
    pieces = ceil(width / CHUNK)
    if any(uses(each, local) for each in others for local in later) or (size(others) * pieces << CHUNK) > MOST_ENTRIES:
        return nest
    if isinstance(loop, Loop) and not (loop.first == build.FALSE and loop.last == build.const(width - 1)):
        return nest
    if not (ranks := tabulator.values(nest.rank, (*others, parameter))):
        return nest
    orders = [sorted(range(width), key=lambda code: ranks[row * width + code] or 0) for row in range(size(others))]
    turn = build.local("turn", 0, width - 1)
    value = build.lookup(
        build.table("in_rank_order", (code for order in orders for code in order)), position((*others, turn))
    )
    head: list[Step] = [loop._replace(local=turn)]
    if isinstance(loop, Bits):
        mask, piece = build.local("mask", loop.mask.low, loop.mask.high), build.local("piece", 0, pieces - 1)
        codes = bits.bit_and(
            bits.shift_right(mask, build.apply("*", piece, build.const(CHUNK))), build.const((1 << CHUNK) - 1)
        )
        turns = bits.lookup(
            "turns",
            (each for order in orders for each in _turns(order)),
            build.apply("+", build.apply("*", position((*others, piece)), build.const(1 << CHUNK)), codes),
        )
        permuted = bits.over("|", piece, turns, build.FALSE)
        head = [Bind(mask, loop.mask), Bits(turn, permuted, loop.most)]
    return nest._replace(
        steps=(*nest.steps[:place], *head, Bind(parameter, value), *nest.steps[place + 1 :]), rank=build.FALSE
    )


def _turns(order: list[int]) -> list[int]:
    """For each piece of a mask of codes, and each pattern of bits in it, the mask of their places in `order`."""
    places = {code: 1 << place for place, code in enumerate(order)}
    entries: list[int] = []
    for start in range(0, len(order), CHUNK):
        piece = [0]
        for code in range(start, start + CHUNK):
            piece += [each | places.get(code, 0) for each in piece]
        entries += piece
    return entries
