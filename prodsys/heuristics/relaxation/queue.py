"""The facts that wait to be settled. Each low cost has a doubly linked ring of them, and the others share a heap."""

from prodsys.heuristics.relaxation.task import BUCKETS, DEAREST, RelaxedTask
from prodsys.native.machine import Ints


def lower(task: RelaxedTask, fact: int, cost: int) -> None:
    """Give a fact a lower cost, and queue it. The ring of a cost has its head after the facts."""
    following, preceding = task.following, task.preceding
    task.cost[fact] = cost
    if cost >= BUCKETS:
        _sift_up(task.heap, task.in_heap, cost << 31 | fact)
        task.in_heap += 1
        return
    if following[fact] >= 0:
        following[preceding[fact]], preceding[following[fact]] = following[fact], preceding[fact]
    else:
        task.in_rings += 1
    ring = task.facts + cost
    first = following[ring]
    following[ring], following[fact] = fact, first
    preceding[first], preceding[fact] = fact, ring
    task.lowest = min(task.lowest, cost)


def pop(task: RelaxedTask) -> int:
    """A cheapest fact of the queue, or -1."""
    following = task.following
    if task.in_rings:
        ring = task.facts + task.lowest
        while following[ring] == ring:
            ring += 1
        fact = following[ring]
        following[ring], task.preceding[following[fact]] = following[fact], ring
        following[fact] = -1
        task.lowest = ring - task.facts
        task.in_rings -= 1
        return fact
    while task.in_heap:
        task.in_heap -= 1
        entry = _take_least(task.heap, task.in_heap)
        if entry >> 31 == task.cost[entry & DEAREST]:  # or else the fact has become cheaper since
            return entry & DEAREST
    return -1


def clear(task: RelaxedTask) -> None:
    """Empty the queue, ready for the next state."""
    task.in_heap = 0
    while task.in_rings:
        pop(task)


def _sift_up(heap: Ints, place: int, entry: int) -> None:
    """Put an entry into a binary heap that has room at this place. An entry is a cost, then 31 bits of a fact."""
    while place and heap[(place - 1) >> 1] > entry:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = entry


def _take_least(heap: Ints, last: int) -> int:
    """Remove the root of the heap, and let the entry at its last place sink to where it belongs."""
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
