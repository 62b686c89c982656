"""How every command ends: text or JSON on standard output, and an exit code."""

import errno
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self, TextIO

from prodsys.errors import Diagnostic, InputError

if TYPE_CHECKING:
    from prodsys.search.monitor import Progress

EXIT_CODES = {"solved": 0, "ok": 0, "unsolvable": 1, "failed": 1, "error": 2, "incomplete": 3, "interrupted": 130}
_LINES_AT_ONCE = 100


def colored(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write(lines: Iterable[str]) -> None:
    """Control characters in users' text are shown, never obeyed."""
    with _while_read():
        pending: list[str] = []  # a terminal would take each line of a long plan in a call of its own
        try:
            for line in lines:
                pending.append(printable(line) + "\n")
                if len(pending) == _LINES_AT_ONCE:
                    text, pending = "".join(pending), []
                    sys.stdout.write(text)
        finally:
            sys.stdout.write("".join(pending))
        sys.stdout.flush()


def printable(line: str) -> str:
    return line if line.isprintable() else re.sub(r"[\0-\b\v-\x1f\x7f-\x9f]", _escaped, line)


@contextmanager
def _while_read() -> Iterator[None]:
    """A reader that has left is no error. Windows reports that as EINVAL."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise


def _escaped(match: re.Match[str]) -> str:
    return f"<U+{ord(match[0]):04X}>"


def explain(diagnostics: Iterable[Diagnostic], severity: str, stream: TextIO) -> None:
    from prodsys.views.diagnostics import render

    with _while_read():
        print("\n\n".join(render(each, severity, colored(stream)) for each in diagnostics), file=stream, flush=True)


def conclude(fields: dict[str, Any], as_json: bool, lines: Iterable[str]) -> int:
    """Print the fields or else the lines, and give the exit code."""
    write([json_text(fields)] if as_json else lines)
    return EXIT_CODES["interrupted" if fields.get("reason") == "interrupted" else fields["status"]]


def json_text(fields: dict[str, Any]) -> str:
    """A move of a problem written in Python may be anything. What JSON cannot hold is written as text."""
    import json

    try:
        return json.dumps(fields, default=str)
    except TypeError:  # `default` is not asked about keys
        return json.dumps(_with_texts_for_keys(fields), default=str)


def _with_texts_for_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _with_texts_for_keys(each) for key, each in value.items()}
    return list(map(_with_texts_for_keys, value)) if isinstance(value, list | tuple) else value


def fail(error: InputError, as_json: bool) -> int:
    from prodsys.results.answers import diagnostic_json

    if not as_json:
        explain(error.diagnostics, "error", sys.stderr)
        return EXIT_CODES["error"]
    errors = list(map(diagnostic_json, error.diagnostics))
    return conclude({"status": "error", **errors[0], "errors": errors}, as_json, [])


def stopped(reason: str, as_json: bool) -> int:
    """Report a stop that came outside any search, and give the exit code."""
    words = f"# Incomplete: {'interrupted' if reason == 'interrupted' else 'out of memory'}. Nothing is proved."
    return conclude({"status": "incomplete", "reason": reason}, as_json, [words])


class Watch:
    """Shows a progress line around a call of the API. After Ctrl-C, `result` is what the call had by then."""

    result: Any

    def __enter__(self) -> Self:
        self._width = 0
        self.report = self._report if sys.stderr.isatty() else None
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        from prodsys.results.answers import Interrupted

        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
        if isinstance(error, Interrupted):
            self.result = error.result
        return isinstance(error, Interrupted)

    def _report(self, progress: "Progress") -> None:
        expanded, _, stored, *_ = progress.counters
        work = f": {expanded:,} expanded" if expanded else ""
        if expanded and stored:
            work += f", {stored:,} stored"
        line = f"{progress.phase}{work} ({progress.seconds:.1f} s)"
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(line)
