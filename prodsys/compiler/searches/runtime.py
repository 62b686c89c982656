"""The parts of searches that generated code calls. They run on lists in CPython, and on pointers as native code.

`least` holds the least cost found for each node, or -1. `frontier` holds its length, and then its nodes. Natively a
float is kept as its bits, which order as it does.
"""

from prodsys.native.machine import Ints, popcount, trailing_zeros

BITS = 63  # in a word of a board


# Breadth first, for arcs that all cost the same


def enqueue(least: Ints, frontier: Ints, node: int, cost: int) -> None:
    if least[node] < 0:
        least[node] = cost
        frontier[0] += 1
        frontier[frontier[0]] = node


# Dijkstra's algorithm. The frontier is a binary heap, and `places` says where each node lies in it


def relax(least: Ints, frontier: Ints, places: Ints, node: int, cost: int) -> None:
    if least[node] < 0:
        frontier[0] += 1
        place = frontier[0]
    elif cost < least[node]:
        place = places[node]
    else:
        return
    least[node] = cost
    while place > 1 and least[frontier[place >> 1]] > cost:
        frontier[place] = frontier[place >> 1]
        places[frontier[place]] = place
        place >>= 1
    frontier[place] = node
    places[node] = place


def nearest(least: Ints, frontier: Ints, places: Ints) -> int:
    """Takes the node of least cost from the frontier."""
    node, length = frontier[1], frontier[0] - 1
    last, place = frontier[length + 1], 1
    frontier[0] = length
    while 2 * place <= length:
        child = 2 * place
        if child < length and least[frontier[child + 1]] < least[frontier[child]]:
            child += 1
        if least[frontier[child]] >= least[last]:
            break
        frontier[place] = frontier[child]
        places[frontier[place]] = place
        place = child
    frontier[place] = last
    places[last] = place
    return node


# Bitboards, for native code


def fill_by_shifts(reached: int, free: int, ways: Ints) -> int:
    """A flood fill within one word, in four ways at once: two shifts up and two down, each followed by its mask."""
    up, far_up, down, far_down = ways[1] & free, ways[3] & free, ways[5] & free, ways[7] & free
    a, b, c, d, before = ways[0], ways[2], ways[4], ways[6], 0
    while reached != before:
        before = reached
        reached |= (reached << a & up | reached << b & far_up) | (reached >> c & down | reached >> d & far_down)
    return reached


def fill_by_bits(reached: int, free: int, neighbours: Ints) -> int:
    """A flood fill within one word, for a graph with too many shifts. `neighbours` holds a mask for each bit."""
    frontier, free = reached, free & ~reached
    while frontier:
        new = neighbours[trailing_zeros(frontier)] & free
        frontier = frontier & (frontier - 1) | new
        reached |= new
        free ^= new
    return reached


def fill(reached: Ints, free: Ints, spread: Ints, pending: Ints, words: int, first: Ints, shifts: Ints) -> None:
    """A flood fill of several words. A word is `pending` while it has bits that have not been `spread`.

    For each word, `first` says where in `shifts` its ways within the word begin, four at a time, and where its shifts
    to other words do. Each of those is a word, the distances down and up, and a mask.
    """
    count = 0
    for word in range(words):
        spread[word] = 0
        pending[count] = word
        count += int(reached[word] != 0)
    while count:
        count -= 1
        word = pending[count]
        bits, before, begin, end = reached[word], 0, first[2 * word], first[2 * word + 1]
        while bits != before:
            bits = before = fill_by_shifts(bits, free[word], shifts.at(begin))
            for at in range(begin + 8, end, 8):
                bits = fill_by_shifts(bits, free[word], shifts.at(at))
        reached[word] = spread[word] = bits
        for at in range(end, first[2 * word + 2], 4):
            other = shifts[at]
            new = bits >> shifts[at + 1] << shifts[at + 2] & shifts[at + 3] & free[other] & ~reached[other]
            pending[count] = other
            count += int(new != 0) & int(reached[other] == spread[other])
            reached[other] |= new


def first_bit(reached: Ints, words: int, nodes: Ints) -> int:
    """The first node that is reached, or -1. `nodes` holds the node of each bit."""
    for word in range(words):
        if reached[word]:
            return nodes[word * BITS + trailing_zeros(reached[word])]
    return -1


def count_bits(reached: Ints, words: int) -> int:
    count = 0
    for word in range(words):
        count += popcount(reached[word])
    return count


def first_reached(least: Ints, size: int) -> int:
    for node in range(size):
        if least[node] >= 0:
            return node
    return -1


def count_reached(least: Ints, size: int) -> int:
    count = 0
    for node in range(size):
        count += int(least[node] >= 0)
    return count


CALLED = (
    *(enqueue, relax, nearest),
    *(fill_by_shifts, fill_by_bits, fill, first_bit, count_bits, first_reached, count_reached),
)
