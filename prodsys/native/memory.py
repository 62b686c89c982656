"""Arrays that native code can grow. Python owns them all, so a search may stop anywhere and leak nothing."""

import ctypes
import mmap
import sys
import weakref
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from prodsys.native.cores import Task, cores
from prodsys.native.machine import Bytes, Callback, Floats, Ints, Ints32, Record, call_int, rarely

P = TypeVar("P", Ints, Ints32, Bytes, Floats)

_RESIZED, _EXTENDED, _ZEROED, _DOUBLED = range(4)
_HUGE_PAGE = 2 << 20
_LARGE = 2 * _HUGE_PAGE
_MADV_POPULATE_WRITE = 23
_Address, _Size = ctypes.c_void_p, ctypes.c_size_t
_realloc = ctypes.PYFUNCTYPE(_Address, _Address, _Size)(("PyMem_RawRealloc", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, _Address)(("PyMem_RawFree", ctypes.pythonapi))


def more(count: int) -> int:
    """The next size of an array that is `extended`."""
    return count + count // 32 + 4096


class Memory(Record):
    """`allows` is asked before a large zeroed array is made, since such a table is filled all at once."""

    allocator: int
    exhausted: bool

    def __init__(self, allows: Callable[[int], bool] = lambda size: True) -> None:
        blocks: dict[int, int] = {}  # the size of each
        self._callback = Callback(partial(_allocate, blocks, allows), parameters=3)
        self.allocator = self._callback.address
        weakref.finalize(self, lambda: [_free(block) for block in blocks]).atexit = False

    @rarely
    def resized(self, array: P, count: int) -> P:
        """`array`, which may be null, with room for `count` items. The new ones are undefined, and free until used."""
        return array.moved(self.request(array.address, count * array.width, _RESIZED))

    @rarely
    def extended(self, array: P, count: int) -> P:
        """Likewise, for an array that fills steadily. Another core fetches the pages that it will need next."""
        return array.moved(self.request(array.address, count * array.width, _EXTENDED))

    @rarely
    def zeroed(self, array: P, count: int) -> P:
        """`count` zeros in place of `array`, which may be null."""
        return array.moved(self.request(array.address, count * array.width, _ZEROED))

    @rarely
    def doubled(self, array: P, count: int) -> P:
        """The `count` items of `array`, then as many zeros."""
        return array.moved(self.request(array.address, 2 * count * array.width, _DOUBLED))

    def request(self, old: int, size: int, how: int) -> int:
        address = call_int(self.allocator, old, size, how)
        if address == 0:
            self.give_up()
        return address

    def give_up(self) -> None:
        self.exhausted = True
        raise MemoryError


class Words(Record):
    """A list that grows."""

    memory: Memory
    words: Ints
    count: int
    room: int

    def __len__(self) -> int:
        return self.count

    def extend(self, count: int) -> Ints:
        self.count += count
        if self.count > self.room:
            self.grow(2 * self.count + 1024)
        return self.words.at(self.count - count)

    def append(self, word: int) -> None:
        self.extend(1)[0] = word

    def clear(self) -> None:
        self.count = 0

    def listed(self) -> list[int]:
        return self.words.read(self.count).tolist() if self.count else []

    @rarely
    def grow(self, room: int) -> None:
        self.words, self.room = self.memory.resized(self.words, room), room


def _allocate(blocks: dict[int, int], allows: Callable[[int], bool], old: int, size: int, how: int) -> int:
    """Gives the new address, or 0 where there is no room."""
    if how == _RESIZED:
        return _resized(blocks, old, size)
    if how == _EXTENDED:
        next_part = size // 32
        new = old if size + next_part <= blocks.get(old, 0) else _resized(blocks, old, 2 * size)
        if new and size >= _LARGE:
            _fetch_pages(new + size, next_part)
        return new
    fresh = size // 2 if how == _DOUBLED else size
    if size >= _LARGE and not allows(fresh):
        return 0
    new = _resized(blocks, old, size)
    if not new:
        return 0
    if size >= _LARGE:
        _fetch_pages(new + size - fresh // 2, fresh // 2)
    ctypes.memset(new + size - fresh, 0, fresh)
    return new


def _resized(blocks: dict[int, int], old: int, size: int) -> int:
    if size >= _LARGE:  # with the allocator's header, a whole number of huge pages, which the kernel then aligns
        size = (size // _HUGE_PAGE + 2) * _HUGE_PAGE - 64
    if not (new := _realloc(old, size)):
        return 0
    blocks.pop(old, None)
    blocks[new] = size
    if size >= _LARGE and sys.platform == "linux":  # random access is far quicker with fewer pages
        _advise(new, size, mmap.MADV_HUGEPAGE)
    return int(new)


def _fetch_pages(address: int, length: int) -> None:
    """On another core, since the system may take longer over new pages than the search does to fill them."""
    if sys.platform == "linux" and cores(within_quota=False) > 1:
        Task(partial(_advise, address, length, _MADV_POPULATE_WRITE), daemon=True)


def _advise(address: int, length: int, advice: int) -> None:
    """Neither piece of advice changes what memory holds, so one that comes late or is refused does no harm."""
    offset = address % mmap.PAGESIZE
    ctypes.CDLL(None).madvise(_Address(address - offset), _Size(length + offset), advice)
