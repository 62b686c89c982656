"""Generated source, and the one place where it is executed."""

import linecache
import weakref
import zlib
from array import array
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from prodsys.native.machine import Routine


class Code(NamedTuple):
    """The function `name` of `source`. It finds what it does not define in `namespace`; a native one takes `data`."""

    name: str
    source: str
    namespace: Mapping[str, object]
    data: "array[int]"
    capacity: int = 0  # the most records that it writes
    is_pure: bool = True  # whether it only reads its data

    def python(self) -> Callable[..., Any]:
        filename = f"<prodsys {self.name} {zlib.crc32(self.source.encode()):08x}>"
        linecache.cache[filename] = (len(self.source), None, self.source.splitlines(keepends=True), filename)
        namespace: dict[str, Any] = {"__name__": "prodsys.generated", **self.namespace}
        exec(compile(self.source, filename, "exec", dont_inherit=True), namespace)
        function: Callable[..., Any] = namespace[self.name]
        weakref.finalize(function, linecache.cache.pop, filename, None).atexit = False
        return function

    def routine(self) -> "Routine":
        """The native function with its data, not yet linked."""
        from prodsys.native.machine import Generated, Ints, Routine

        return Routine(Generated(self.name, self.source, self.namespace), Ints.of(self.data), pure=self.is_pure)
