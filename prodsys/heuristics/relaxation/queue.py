"""The facts that wait to be settled. Each low cost has a doubly linked ring of them, and the others share a heap."""

from prodsys.heuristics.relaxation.tables import BUCKETS, DEAREST, Tables
from prodsys.native.machine import Ints


def lower(t: Tables, fact: int, cost: int) -> None:
    """Give a fact a lower cost, and queue it. The ring of a cost has its head after the facts."""
    following, preceding = t.following, t.preceding
    t.cost[fact] = cost
    if cost >= BUCKETS:
        _sift_up(t.heap, t.in_heap, cost << 31 | fact)
        t.in_heap += 1
        return
    if following[fact] >= 0:
        following[preceding[fact]], preceding[following[fact]] = following[fact], preceding[fact]
    else:
        t.in_rings += 1
    ring = t.facts + cost
    first = following[ring]
    following[ring], following[fact] = fact, first
    preceding[first], preceding[fact] = fact, ring
    t.lowest = min(t.lowest, cost)


def pop(t: Tables) -> int:
    """A cheapest fact of the queue, or -1."""
    following = t.following
    if t.in_rings:
        ring = t.facts + t.lowest
        while following[ring] == ring:
            ring += 1
        fact = following[ring]
        following[ring], t.preceding[following[fact]] = following[fact], ring
        following[fact] = -1
        t.lowest = ring - t.facts
        t.in_rings -= 1
        return fact
    while t.in_heap:
        t.in_heap -= 1
        entry = _take_least(t.heap, t.in_heap)
        if entry >> 31 == t.cost[entry & DEAREST]:
            return entry & DEAREST
    return -1


def clear(t: Tables) -> None:
    t.in_heap = 0
    while t.in_rings:
        pop(t)


def _sift_up(heap: Ints, place: int, entry: int) -> None:
    while place and heap[(place - 1) >> 1] > entry:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = entry


def _take_least(heap: Ints, last: int) -> int:
    least, place = heap[0], 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        child += child + 1 < last and heap[child + 1] < heap[child]
        if heap[child] >= heap[last]:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[last]
    return least
