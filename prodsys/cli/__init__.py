"""The `prodsys` command: thin commands over the public API, each in a module that is imported when it is run."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from prodsys.cli import output
from prodsys.errors import InputError

COMMANDS = {
    "solve": "solve",
    "explore": "explore",
    "verify": "verify",
    "check": "check",
    "play": "play",
    "compare": "compare",
    "list": "listing",
    "cache": "cache",
}  # and their modules


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"prodsys.cli.{COMMANDS[cmd_name]}").command if cmd_name in COMMANDS else None


@click.group("prodsys", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prodsys-search")
def commands() -> None:
    """Write a puzzle as rules, then search it.

    FILE is a path, or the name of a bundled rule set: try `prodsys solve blocks`.
    """


def run(arguments: list[str]) -> int:
    """Run a command line, and give its exit code."""
    as_json = "--json" in arguments
    try:
        return int(commands.main(arguments, "prodsys", standalone_mode=False) or 0)
    except InputError as error:
        return output.fail(error, as_json)
    except click.ClickException as error:
        if as_json:
            return output.fail(InputError(error.format_message()), as_json)
        error.show()
        return output.EXIT_CODES["error"]
    except (click.Abort, KeyboardInterrupt) as stop:
        return output.stopped("interrupted", as_json) if not isinstance(stop.__cause__, EOFError) else 0
    except MemoryError:
        return output.stopped("memory", as_json)


def main() -> None:
    gc.set_threshold(100_000)  # little of what a command makes is garbage, and none of it for long
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")  # else it may be read back, as a plan
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")
    code = run(sys.argv[1:])
    output.write([])
    os._exit(code)  # without waiting for an abandoned compilation, or freeing a search piece by piece
