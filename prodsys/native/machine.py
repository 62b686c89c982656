"""What native code is made of: pointers, records and a few machine instructions.

Everything here also runs, slowly, in CPython. So records are built and read by ordinary Python, and only the
methods that a compiled function calls are compiled. `instructions` has their machine code, and `extensions`
teaches Numba the same things.

Native integers are signed 64-bit words that wrap. Nothing checks an index or a divisor.
"""

import ctypes
import struct
import threading
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from inspect import get_annotations
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

Item = TypeVar("Item", int, float)
T = TypeVar("T")
Owner = TypeVar("Owner")

LANES = 8
_WORD, _HALF_WORD = (1 << 64) - 1, (1 << 32) - 1
_CACHE_LINE = 16  # words
_callback_errors: dict[int, BaseException] = {}  # by thread, until the machine code that called back has returned


class Pointer(Generic[Item]):
    """The address of an array. Whoever made it keeps the array alive."""

    typecode: ClassVar[str]
    element: ClassVar[Any]
    width: ClassVar[int]

    def __init__(self, address: int = 0, owner: object = None) -> None:
        self.address = address
        self.owner = owner

    @classmethod
    def of(cls, items: Iterable[Item] | bytes) -> Self:
        """A new array that holds `items`, or those raw bytes."""
        owner = array(cls.typecode, items)
        return cls(owner.buffer_info()[0], owner)

    @classmethod
    def zeros(cls, count: int) -> Self:
        return cls.of(bytes(count * cls.width))

    def __getitem__(self, index: int) -> Item:
        item: Item = self.element.from_address(self.address + index * self.width).value
        return item

    def __setitem__(self, index: int, item: Item) -> None:
        self.element.from_address(self.address + index * self.width).value = item

    def at(self, index: int) -> Self:
        return type(self)(self.address + index * self.width, self.owner)

    def moved(self, address: int) -> Self:
        """A pointer of the same kind to another address."""
        return type(self)(address)

    def prefetch(self) -> None:
        """Start fetching the first item into the processor's cache."""

    def read(self, count: int) -> "array[Item]":
        """A copy of the first items. Not for compiled code."""
        return array(self.typecode, (ctypes.c_char * (count * self.width)).from_address(self.address).raw)

    def view(self, count: int) -> Any:
        """A `memoryview` of the first items, which is much quicker to index. Not for compiled code."""
        memory: Any = memoryview((ctypes.c_char * (count * self.width)).from_address(self.address))
        return memory.cast("B").cast(self.typecode)


class Ints(Pointer[int]):
    typecode, element, width = "q", ctypes.c_int64, 8


class Ints32(Pointer[int]):
    typecode, element, width = "i", ctypes.c_int32, 4


class Bytes(Pointer[int]):
    typecode, element, width = "B", ctypes.c_uint8, 1


class Floats(Pointer[float]):
    typecode, element, width = "d", ctypes.c_double, 8


class Record:
    """An object that Python and native code share.

    Each annotated attribute is one word, zero at first: an `int`, `bool`, `float`, pointer or other record.
    Native code calls the methods of the *declared* class, and cannot make records or reassign a record field.
    In Python, a pointer may be given a list, which is copied.
    """

    fields: ClassVar[dict[str, type]] = {}

    def __init_subclass__(cls) -> None:
        cls.fields = cls.fields | get_annotations(cls, eval_str=True)
        for position, (name, kind) in enumerate(cls.fields.items()):
            setattr(cls, name, _field(name, kind, position))

    def __new__(cls, *_: object, **__: object) -> Self:
        record = super().__new__(cls)
        vars(record)["(words)"] = Ints.zeros(len(cls.fields) + _CACHE_LINE)  # so that no two threads' records share one
        return record

    def __init__(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self, name, value)

    @property
    def address(self) -> int:
        return int(vars(self)["(words)"].address)


def _field(name: str, kind: Any, position: int) -> property:
    def get(record: Record) -> object:
        word = vars(record)["(words)"][position]
        if issubclass(kind, Record):
            return vars(record)[name]
        if issubclass(kind, Pointer):
            return kind(word, record)
        return bits_float(word) if kind is float else kind(word)

    def put(record: Record, value: Any) -> None:
        if isinstance(value, list):
            value = kind.of(value)
        if isinstance(value, Record | Pointer):
            vars(record)[name] = value  # keeps it alive
            value = value.address
        vars(record)["(words)"][position] = float_bits(value) if kind is float else int(value)

    return property(get, put)


class Private(Record):
    """A compiled function that is passed one works on a copy, and writes that back when it returns or raises.

    So LLVM can keep the fields in registers, unless the record is passed to a function that is marked `rarely`.
    Meanwhile the original is out of date: no other record, thread or callback may use it.
    """


class Ignored(Record):
    """Compiled code may call one with any arguments, and nothing happens."""


class Generated(NamedTuple):
    """The function `name` of a source that `direct` translates. It finds what it does not define in `namespace`."""

    name: str
    source: str
    namespace: Mapping[str, object]


class Routine(Record):
    """An annotated function with its first argument. It can be called once `toolchain.link` has set its entry.

    Without a function it is false. A `pure` one only reads its data, so several threads may call it at once.
    """

    entry: int
    data: int

    def __init__(
        self,
        function: Callable[..., Any] | Generated | None = None,
        data: Ints | Record | None = None,
        pure: bool = False,
    ) -> None:
        super().__init__(data=0 if data is None else data)
        self.function, self.pure = function, pure
        self.code: Any = None  # its `MachineCode`, once it is linked

    def __bool__(self) -> bool:
        return self.entry != 0

    def test(self, state: Ints) -> int:
        return call_int(self.entry, self.data, state)

    def measure(self, state: Ints) -> float:
        return call_float(self.entry, self.data, state)

    def fill(self, state: Ints, out: Ints) -> int:
        return call_int(self.entry, self.data, state, out)


def rarely(function: T) -> T:
    """Marks a function that is not worth inlining, as all others are."""
    vars(function)["rarely"] = True
    return function


def items(item: Callable[[Owner, int], T], owner: Owner, count: int) -> Iterator[T]:
    """`item(owner, 0)`, `item(owner, 1)` and so on: the native stand-in for a generator."""
    return (item(owner, position) for position in range(count))


def call_int(entry: int, *arguments: Any) -> int:
    """Call a compiled function with integers, pointers and records. It gives -1 if it raised.

    From Python, it may be given floats too.
    """
    return int(_call(ctypes.c_int64, entry, arguments))


def call_float(entry: int, *arguments: Any) -> float:
    """Likewise; NaN if it raised."""
    return float(_call(ctypes.c_double, entry, arguments))


def c_function(entry: int, parameters: int) -> Callable[..., int]:
    """For Python to call many times, with integers alone. Unlike `call_int`, it passes on no callback's exception."""
    function: Callable[..., int] = _prototype(ctypes.c_int64, *[int] * parameters)(entry)
    return function


def _call(result: Any, entry: int, arguments: tuple[Any, ...]) -> Any:
    words = [getattr(each, "address", each) for each in arguments]
    value = _prototype(result, *map(type, words))(entry)(*words)
    if _callback_errors and (error := _callback_errors.pop(threading.get_ident(), None)):
        raise error
    return value


class Callback:
    """A Python function of integers, which native code can reach with `call_int` for as long as this is kept.

    An exception cannot pass through machine code. So the callback gives 0, at which its caller must stop, and the
    exception is raised again where Python called that machine code.
    """

    def __init__(self, function: Callable[..., int], parameters: int = 1) -> None:
        def guarded(*arguments: int) -> int:
            try:
                return int(function(*arguments))
            except BaseException as error:
                _callback_errors.setdefault(threading.get_ident(), error)
                return 0

        self._function = _prototype(ctypes.c_int64, *[int] * parameters)(guarded)
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value or 0


@cache
def _prototype(result: Any, *kinds: type) -> Any:
    return ctypes.CFUNCTYPE(result, *(ctypes.c_double if kind is float else ctypes.c_int64 for kind in kinds))


def fixed(number: int, value: int) -> int:
    """The value, which stays the same throughout a run. A `Specialisation` may have a constant for its number."""
    return value


def popcount(word: int) -> int:
    return (word & _WORD).bit_count()


def trailing_zeros(word: int) -> int:
    """64 for a zero word."""
    return popcount(~word & (word - 1))


def shift_right(word: int, places: int) -> int:
    """Shift zeros in, by 0 to 63 places."""
    return (word & _WORD) >> places if places else word


def float_bits(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


def bits_float(word: int) -> float:
    return float(struct.unpack("d", struct.pack("q", word))[0])


def matches(items: Ints32, mask: int, wanted: int) -> int:
    """A bit for each of the first `LANES` items whose bits under the mask are those wanted. This takes no branch."""
    return sum(((items[lane] & mask ^ wanted) & _HALF_WORD == 0) << lane for lane in range(LANES))


def load_shared(place: Ints) -> int:
    """Read a word that another thread writes, and see all that it wrote before."""
    return place[0]


def add_shared(place: Ints, amount: int) -> int:
    """Add to a word that other threads add to, and give what it was."""
    place[0] += amount
    return place[0] - amount
