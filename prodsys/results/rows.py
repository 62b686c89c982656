"""What is known of one run, and the file that keeps it.

A results file is JSON Lines in UTF-8: a heading with `format` and `version`, then one object for each row. It is only
ever appended to. Readers skip keys that they do not know, so the version changes only if a key changes its meaning.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from attrs import asdict, field, fields_dict, frozen
from attrs.validators import deep_iterable, deep_mapping, instance_of, optional

from prodsys.errors import Diagnostic, InputError, file_errors

FORMAT, VERSION = "prodsys-results", 1


def _maybe(*kinds: type) -> Any:
    return field(default=None, validator=optional(instance_of(kinds)))


def _named(*kinds: type) -> Any:
    return deep_mapping(instance_of(str), instance_of(kinds), instance_of(dict))


@frozen(kw_only=True)
class Row:
    run: int = field(validator=instance_of(int))  # its place in the experiment
    instance: str = field(validator=instance_of(str))
    parameters: dict[str, int] = field(factory=dict, validator=_named(int))  # those of the instance that were varied
    sample: int | None = _maybe(int)  # which of the starts at one depth, or of the problems of one name
    start: str | None = _maybe(str)
    strategy: str = field(validator=instance_of(str))
    options: dict[str, Any] = field(factory=dict, validator=_named(int, float, str))
    heuristic: str | None = _maybe(str)
    direction: str = field(default="forward", validator=instance_of(str))
    seed: int | None = _maybe(int)  # where runs are repeated
    status: str = field(validator=instance_of(str))  # solved, unsolvable, incomplete, error or crashed
    reason: str | None = _maybe(str)
    message: str | None = _maybe(str)
    cost: float | None = _maybe(int, float)
    gain: float | None = _maybe(int, float)
    moves: int | None = _maybe(int)
    plan: list[str] | None = field(default=None, validator=optional(deep_iterable(instance_of(str), instance_of(list))))
    value: float | None = _maybe(int, float)  # of a game
    optimal: str | None = _maybe(str)
    expanded: int | None = _maybe(int)
    generated: int | None = _maybe(int)
    stored: int | None = _maybe(int)
    reopened: int | None = _maybe(int)
    visited: int | None = _maybe(int)
    backtracks: int | None = _maybe(int)
    branching: float | None = _maybe(int, float)
    seconds: float | None = _maybe(int, float)
    memory: int | None = _maybe(int)  # bytes
    engine: str | None = _maybe(str)
    notes: tuple[str, ...] = field(default=(), converter=tuple, validator=deep_iterable(instance_of(str)))
    # If it ran a user's Python code, the files which that opened, each with its size and times.
    files: dict[str, str] | None = field(default=None, validator=optional(_named(str)), repr=False)
    task: str = field(validator=instance_of(str), repr=False)  # a digest of all that defines the instance
    key: str = field(validator=instance_of(str), repr=False)  # and of all that defines the run

    @property
    def method(self) -> str:
        words = [self.strategy, *(f"{name}={value}" for name, value in self.options.items())]
        if self.heuristic:
            words.append(self.heuristic)
        if self.direction != "forward":
            words.append(self.direction)
        return " ".join(words)

    @property
    def is_solved(self) -> bool:
        """A file without a goal is, once no rule applies."""
        return self.status in ("solved", "ok")

    @property
    def finished(self) -> bool:
        return self.is_solved or self.status == "unsolvable"

    def to_json(self) -> dict[str, Any]:
        files = {} if self.files is None else {"files": self.files}
        return asdict(self, filter=lambda _, value: value not in (None, {}, ())) | files


def branching_factor(generated: int, depth: int) -> float:
    """b*: the b for which `generated` = b + b² + ... + b^depth."""
    low, high = 0.0, max(1.0, float(generated ** (1 / depth)))
    for _ in range(50):
        b = (low + high) / 2
        total = depth if b == 1 else b * (b**depth - 1) / (b - 1)
        low, high = (b, high) if total < generated else (low, b)
    return round(high, 6)


def read_rows(path: Path) -> tuple[list[Row], int]:
    """The rows of a results file, and the number of damaged lines, such as one that was being written at a crash."""
    rows, damaged, known = [], 0, fields_dict(Row)
    with file_errors("read", path), path.open("rb") as file:
        _check_heading(path, file.readline(1000))
        for line in filter(bytes.strip, file):
            try:
                rows.append(Row(**{key: value for key, value in json.loads(line).items() if key in known}))
            except (ValueError, TypeError, AttributeError, RecursionError):
                damaged += 1
    return rows, damaged


def _check_heading(path: Path, line: bytes) -> None:
    heading = None
    with suppress(ValueError):
        heading = json.loads(line)
    if line and not (isinstance(heading, dict) and heading.get("format") == FORMAT):
        raise InputError(Diagnostic(f"`{path}` is not a results file, and is left as it is", None, "use another name"))
    if heading and heading.get("version") != VERSION:
        raise InputError(
            f"`{path}` has version {heading.get('version')} of the format, and this release reads {VERSION}"
        )


@contextmanager
def appending(path: Path) -> Iterator[Callable[[Row], None]]:
    with file_errors("write", path):
        file = path.open("a+b", buffering=0)

    def write(text: str) -> None:
        data = f"{text}\n".encode()
        with file_errors("write", path):
            while data:  # on a full disk, only the write after a partial one fails
                data = data[file.write(data) :]

    with file:
        if not (size := file.seek(0, 2)):
            write(json.dumps({"format": FORMAT, "version": VERSION}))
        elif file.seek(size - 1) and file.read(1) != b"\n":
            write("")
        yield lambda row: write(json.dumps(row.to_json()))
