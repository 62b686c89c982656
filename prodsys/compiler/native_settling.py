"""`settling` on packed states. Each child comes to rest in its own record."""

from prodsys.ir.model import MOST_FIRINGS
from prodsys.native.machine import Ints, Record, Routine, bits_float, float_bits
from prodsys.search.native.basics import CHILD, COST, MOVE, copy, same
from prodsys.search.reduction import CHILDLESS


class Settling(Record):
    moves: Routine
    automatic: Routine
    words: int
    scratch: int  # where in `out` the room for a marked state begins, and after it for the automatic rules' records


def settled(name: str, moves: Routine, automatic: Routine, words: int, scratch: int) -> Routine:
    """`moves` is the generated function of this name, `successors`, `connectors` or `images`."""
    settling = Settling(moves=moves, automatic=automatic, words=words, scratch=scratch)
    return Routine(_images if name == "images" else _successors, settling, pure=moves.pure and automatic.pure)


def _come_to_rest(settling: Settling, record: Ints, marked: Ints) -> bool:
    """Fire automatic rules in the record's child until none applies. Gives False after a mistake."""
    words, child = settling.words, record.at(CHILD)
    first = marked.at(words)
    copy(child, marked, words)
    for firings in range(1, MOST_FIRINGS + 2):
        found = settling.automatic.fill(child, first)
        if found <= 0:
            return found == 0
        copy(first.at(CHILD), child, words)
        record[COST] = float_bits(bits_float(record[COST]) + bits_float(first[COST]))
        if same(child, marked, words):
            return False
        if firings & (firings - 1) == 0:
            copy(child, marked, words)
    return False


def _images(settling: Settling, state: Ints, out: Ints) -> int:
    count = settling.moves.fill(state, out)
    for number in range(count):
        if not _come_to_rest(settling, out.at(number * (CHILD + settling.words)), out.at(settling.scratch)):
            return -1
    return count


def _successors(settling: Settling, state: Ints, out: Ints) -> int:
    """A move is dropped if all its children, which are neighbours, have come back to the state."""
    count, stride = _images(settling, state, out), CHILD + settling.words
    kept, first_of_move, changed = 0, 0, False
    for number in range(count):
        record = out.at(number * stride)
        changed = changed or record[MOVE] & CHILDLESS != 0 or not same(record.at(CHILD), state, settling.words)
        if kept < number:
            copy(record, out.at(kept * stride), stride)
        kept += 1
        if number + 1 == count or record[stride + MOVE] != record[MOVE]:
            kept = kept if changed else first_of_move
            first_of_move, changed = kept, False
    return kept if count >= 0 else -1
