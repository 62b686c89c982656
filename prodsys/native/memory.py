"""Arrays that native code can grow. Python owns them all, so a search may stop anywhere and leak nothing."""

import ctypes
import mmap
import sys
import weakref
from collections.abc import Callable
from typing import TypeVar

from prodsys.native.machine import Bytes, Floats, Ints, Ints32, Record, call_int, rarely

P = TypeVar("P", Ints, Ints32, Bytes, Floats)

_HUGE_PAGE = 2 << 20
_Address, _Size = ctypes.c_void_p, ctypes.c_size_t
_realloc = ctypes.PYFUNCTYPE(_Address, _Address, _Size)(("PyMem_RawRealloc", ctypes.pythonapi))
_calloc = ctypes.PYFUNCTYPE(_Address, _Size, _Size)(("PyMem_RawCalloc", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, _Address)(("PyMem_RawFree", ctypes.pythonapi))
_Allocator = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class Memory(Record):
    """`allows` is asked before a large zeroed array is made, since such a table is filled all at once."""

    allocator: int
    exhausted: bool

    def __init__(self, allows: Callable[[int], bool] = lambda size: True) -> None:
        blocks: set[int] = set()
        self._callback = _Allocator(lambda old, size, zeroed: _allocate(blocks, allows, old, size, zeroed))
        self.allocator = ctypes.cast(self._callback, _Address).value or 0
        weakref.finalize(self, lambda: [_free(block) for block in blocks]).atexit = False

    @rarely
    def resized(self, array: P, count: int) -> P:
        """`array`, which may be null, with room for `count` items. The new ones are undefined, and free until used."""
        return array.moved(self.request(array.address, count * array.width, False))

    @rarely
    def zeroed(self, array: P, count: int) -> P:
        """`count` zeros in place of `array`, which is freed first."""
        return array.moved(self.request(array.address, count * array.width, True))

    def request(self, old: int, size: int, zeroed: int) -> int:
        address = call_int(self.allocator, old, size, zeroed)
        if address == 0:
            self.give_up()
        return address

    def give_up(self) -> None:
        self.exhausted = True
        raise MemoryError


def _allocate(blocks: set[int], allows: Callable[[int], bool], old: int, size: int, zeroed: int) -> int:
    large = size >= 2 * _HUGE_PAGE
    if large:  # with the allocator's header, a whole number of huge pages, which the kernel then aligns
        size = (size // _HUGE_PAGE + 2) * _HUGE_PAGE - 64
    if zeroed:
        blocks.discard(old)
        _free(old)
        new = _calloc(size, 1) if not large or allows(size) else None
    elif new := _realloc(old, size):
        blocks.discard(old)
    if not new:
        return 0
    blocks.add(new)
    if large and sys.platform == "linux":  # random access is far quicker with fewer pages
        offset = new % mmap.PAGESIZE
        ctypes.CDLL(None).madvise(_Address(new - offset), _Size(size + offset), mmap.MADV_HUGEPAGE)
    return int(new)
