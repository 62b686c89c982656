"""Where the bundled files and the user's cache are, and how the cache is written."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel holds these two folders inside the package, and a checkout beside it.
_BUNDLE = PACKAGE if (PACKAGE / "grammars").is_dir() else PACKAGE.parent
GRAMMARS = _BUNDLE / "grammars"
RULESETS = _BUNDLE / "rulesets"

CACHE_LIMIT = 2 << 30
_DIGEST_SIZE = hashlib.sha256().digest_size


def bundled_rule_sets() -> dict[str, Path]:
    """The bundled rule files by name: their path below `rulesets/`, without the suffix."""
    return {path.relative_to(RULESETS).with_suffix("").as_posix(): path for path in sorted(RULESETS.rglob("*.rules"))}


def cache_folder() -> Path:
    if chosen := os.environ.get("PRODSYS_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("prodsys", appauthor=False)


def cache_entry(kind: str, *sources: str | bytes) -> Path:
    """The place for something made from `sources`, named by their content so that it can never be stale."""
    digest = hashlib.sha256()
    for source in sources:
        digest.update(hashlib.sha256(source.encode() if isinstance(source, str) else source).digest())
    return cache_folder() / f"{digest.hexdigest()[:40]}.{kind}"


def cache_entries() -> list[Path]:
    """Every entry. Other files that share the folder are not ours to count or delete."""
    return list(cache_folder().glob("[0-9a-f]" * 40 + ".*")) if os.path.isdir(cache_folder()) else []


def read_cached(entry: Path) -> bytes | None:
    """What `write_cached` stored, or None if it is missing or damaged."""
    try:
        with entry.open("rb", buffering=0) as file:
            digest, content = file.read(_DIGEST_SIZE), file.read()
    except OSError:
        return None
    with suppress(OSError):
        entry.touch()
    return content if hashlib.sha256(content).digest() == digest else None


def write_cached(entry: Path, content: bytes) -> None:
    """Store `content` atomically. An unwritable cache stores nothing.

    The least recently used entries are then dropped. That lists the whole folder, so it is done by lot, about once
    for each 256th of the limit that is written.
    """
    draft, digest = entry.with_suffix(f".{os.urandom(8).hex()}"), hashlib.sha256(content).digest()
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(digest + content)
        draft.replace(entry)
        if int.from_bytes(digest) % (CACHE_LIMIT // 256 + 1) > len(content):
            return
        size = 0
        for status, path in sorted(((p.stat(), p) for p in cache_entries()), key=lambda pair: -pair[0].st_mtime):
            size += status.st_size
            if size > CACHE_LIMIT:
                path.unlink()
