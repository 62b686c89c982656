"""Binary heaps in memory that their owner provides. An entry is a key, and an integer that breaks ties."""

from prodsys.native.machine import Ints, bits_float, float_bits

ENTRY = 2  # words


def key(heap: Ints, place: int) -> float:
    return bits_float(heap[ENTRY * place])


def tie(heap: Ints, place: int) -> int:
    return heap[ENTRY * place + 1]


def precedes(heap: Ints, place: int, other_key: float, other_tie: int) -> bool:
    return key(heap, place) < other_key or (key(heap, place) == other_key and tie(heap, place) < other_tie)


def insert(heap: Ints, count: int, new_key: float, new_tie: int) -> None:
    """Into a heap of `count` entries, which has room for one more."""
    place = count
    while place > 0 and not precedes(heap, (place - 1) >> 1, new_key, new_tie):
        parent = (place - 1) >> 1
        _put(heap, place, key(heap, parent), tie(heap, parent))
        place = parent
    _put(heap, place, new_key, new_tie)


def replace_first(heap: Ints, count: int, new_key: float, new_tie: int) -> None:
    place, child = 0, 1
    while child < count:
        if child + 1 < count and precedes(heap, child + 1, key(heap, child), tie(heap, child)):
            child += 1
        if not precedes(heap, child, new_key, new_tie):
            break
        _put(heap, place, key(heap, child), tie(heap, child))
        place, child = child, 2 * child + 1
    _put(heap, place, new_key, new_tie)


def remove_first(heap: Ints, count: int) -> None:
    replace_first(heap, count - 1, key(heap, count - 1), tie(heap, count - 1))


def _put(heap: Ints, place: int, new_key: float, new_tie: int) -> None:
    heap[ENTRY * place], heap[ENTRY * place + 1] = float_bits(new_key), new_tie
