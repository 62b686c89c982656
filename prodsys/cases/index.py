"""Finding the boxes that hold a state: a decision tree, which both tiers walk."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from prodsys.cases.case import Box, is_single, only
from prodsys.ir.model import Cells

Test = tuple[int, int]  # a cell and a set
Entry = tuple[int, list[Test]]  # the number of a box, and its tests that the way to this node has not made

_DEEPEST = 40
_SPARSEST = 64  # codes in a switch for each box below it


class Node(NamedTuple):
    entries: list[Entry]
    switches: list[tuple[int, dict[int, "Node"]]]  # a cell, and where each of its codes leads


def decision_tree(boxes: Sequence[Box], sizes: Sequence[int]) -> Node:
    """Cells with many codes are asked first, since they rule out most; then those that many boxes test."""
    uses = Counter(cell for box in boxes for cell in box)
    places = {cell: place for place, cell in enumerate(sorted(uses, key=lambda cell: (-sizes[cell], -uses[cell])))}

    def later(test: Test) -> tuple[bool, int]:
        cell, codes = test
        return is_single(codes), -places[cell]

    return _node([(number, sorted(box.items(), key=later)) for number, box in enumerate(boxes)], sizes, 0)


def _node(entries: list[Entry], sizes: Sequence[int], depth: int) -> Node:
    """The next test of an entry is its last."""
    node = Node([], [])
    by_cell: dict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        tests = entry[1]
        switchable = tests and is_single(tests[-1][1]) and depth < _DEEPEST
        (by_cell[tests[-1][0]] if switchable else node.entries).append(entry)
    for cell, group in by_cell.items():
        if len(group) < 2 or sizes[cell] > _SPARSEST * len(group):
            node.entries.extend(group)
            continue
        by_code: dict[int, list[Entry]] = defaultdict(list)
        for number, tests in group:
            _, codes = tests.pop()
            by_code[only(codes)].append((number, tests))
        node.switches.append((cell, {code: _node(below, sizes, depth + 1) for code, below in by_code.items()}))
    return node


def holding(root: Node, state: Cells) -> list[int]:
    """The numbers of the boxes, ascending."""
    found, nodes = [], [root]
    for entries, switches in nodes:
        for number, tests in entries:
            for cell, codes in reversed(tests):
                if not codes >> state[cell] & 1:
                    break
            else:
                found.append(number)
        for cell, children in switches:
            if state[cell] in children:
                nodes.append(children[state[cell]])
    found.sort()
    return found
