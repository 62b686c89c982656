"""What prodsys keeps between runs: parsers, machine code and tables. All of it is made again when it is missed."""

from contextlib import suppress
from pathlib import Path

from attrs import frozen

from prodsys.errors import InputError
from prodsys.files import CACHE_LIMIT, cache_entries, cache_folder
from prodsys.results.answers import Json

_UNFINISHED = "unfinished"


@frozen(kw_only=True)
class Cache:
    """What the cache holds."""

    folder: Path
    limit: int  # bytes; past it, what was used longest ago goes
    kinds: dict[str, tuple[int, int]]  # for each kind of entry, how many there are and their bytes
    cleared: bool  # and then `kinds` is what was removed

    @property
    def bytes(self) -> int:
        return sum(size for _, size in self.kinds.values())

    def to_json(self) -> Json:
        kinds = {kind: {"entries": count, "bytes": size} for kind, (count, size) in self.kinds.items()}
        facts = {"folder": str(self.folder), "limit": self.limit, "bytes": self.bytes, "cleared": self.cleared}
        return {"status": "ok", **facts, "kinds": kinds}


def cache(*, clear: bool = False) -> Cache:
    """Show the cache, or empty it. Other files in its folder are left alone."""
    kinds: dict[str, tuple[int, int]] = {}
    for entry in cache_entries():
        try:
            with suppress(FileNotFoundError):  # another process has just dropped it
                size = entry.stat().st_size
                if clear:
                    entry.unlink()
                kind = entry.suffix[1:] if entry.suffix[1:].isalpha() else _UNFINISHED
                count, total = kinds.get(kind, (0, 0))
                kinds[kind] = count + 1, total + size
        except OSError as error:
            raise InputError(f"cannot {'remove' if clear else 'read'} `{entry}`: {error.strerror}") from None
    return Cache(folder=cache_folder(), limit=CACHE_LIMIT, kinds=dict(sorted(kinds.items())), cleared=clear)
