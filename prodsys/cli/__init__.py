"""The `prodsys` command: thin commands over the public API.

This module imports next to nothing, so that `main` is in charge of Ctrl-C from the start.
"""

import codecs
import gc
import io
import os
import sys

from prodsys import collector


def run(arguments: list[str]) -> int:
    """Run a command line, and give its exit code."""
    from prodsys.cli import commands

    return commands.run(arguments)


def main() -> None:
    code = 2
    try:
        gc.set_threshold(100_000)  # little of what a command makes is garbage, and none of it for long
        collector.loads_once = sys.argv[1:2] in (["solve"], ["consult"], ["verify"])
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # else NumPy fakes a Ctrl-C where threads are scarce
        _prepare_streams()
        arguments = sys.argv[1:]
        was_interrupted = _import_command(arguments)
        from prodsys.cli import commands, output

        code = output.stopped("interrupted", "--json" in arguments) if was_interrupted else commands.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:  # too early to say so, or a second time while saying so
        code = 130
    except OSError:  # standard output or standard error has failed, so there is nowhere to report it
        pass
    os._exit(code)  # without waiting for an abandoned compilation, or freeing a search piece by piece


def _prepare_streams() -> None:
    """A closed stream becomes the null device, and so keeps its descriptor from going to some other file."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode))
    codecs.register_error("prodsys", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")  # else it may be read back, as a plan
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="prodsys")
    if sys.platform == "win32" and (sys.stdout.isatty() or sys.stderr.isatty()):
        from colorama import just_fix_windows_console

        just_fix_windows_console()


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """Replaces a character that the code page lacks. The lines of a tree become blanks, which keep its shape."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return " " if character in "│├└─" else ascii(character)[1:-1], error.start + 1


def _import_command(arguments: list[str]) -> bool:
    """Gives whether Ctrl-C was pressed meanwhile. Inside an import, Python may drop it or make it another error."""
    import signal

    interrupts = []
    handler = signal.getsignal(signal.SIGINT)
    if handler is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: interrupts.append(True))
    from prodsys.cli import commands

    if arguments:
        commands.load(arguments[0])
    signal.signal(signal.SIGINT, handler)
    return bool(interrupts)
