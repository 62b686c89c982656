"""The commands, each in a module that is imported when it is run, and how their errors are reported."""

import re
from importlib import import_module
from typing import Any

import click

from prodsys import inputs
from prodsys.cli import output
from prodsys.errors import Diagnostic, InputError, quoted, similar

COMMANDS = ("solve", "explore", "verify", "check", "play", "consult", "compare", "sample", "list", "cache", "lsp")


def load(name: str) -> click.Command | None:
    module = "listing" if name == "list" else name
    return import_module(f"prodsys.cli.{module}").command if name in COMMANDS else None


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(cmd_name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if (name := args[0]) not in COMMANDS and not ctx.resilient_parsing:
            hint = similar(name, COMMANDS) or "write a command first, as in `prodsys solve FILE`"
            offer = "the commands are " + quoted(COMMANDS)
            raise InputError(Diagnostic(f"there is no command called `{name}`", None, hint, (offer,)))
        return super().resolve_command(ctx, args)


@click.group("prodsys", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prodsys-search")
def commands() -> None:
    """Write a puzzle as rules, then search it.

    Try `prodsys solve blocks`. Most commands take a FILE, which is a path or the name of a bundled rule set.
    `prodsys COMMAND --help` lists the options of a command.
    """


def run(arguments: list[str]) -> int:
    """Run a command line, and give its exit code."""
    as_json = "--json" in arguments
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    try:
        if "--input" in arguments and arguments.count("-") > 1:
            raise InputError("standard input can be read only once, so only one file may be given as `-`")
        with inputs.recording():
            return int(commands.main(arguments, "prodsys", standalone_mode=False) or 0)
    except InputError as error:
        return output.fail(error, as_json)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return output.EXIT_CODES["error"]
    except click.UsageError as error:
        return output.fail(InputError(_misuse(error)), as_json)
    except (click.Abort, KeyboardInterrupt) as stop:
        return output.stopped("interrupted", as_json) if not isinstance(stop.__cause__, EOFError) else 0
    except MemoryError:
        return output.stopped("memory", as_json)
    except OSError as error:  # such as a full disk behind standard output
        return output.fail(InputError(str(error)), as_json=False)


def _misuse(error: click.UsageError) -> Diagnostic:
    """Click's complaint, in the form of every other error."""
    message, context = error.format_message().removesuffix("."), error.ctx
    hint = f"see `{context.command_path if context else 'prodsys'} --help`"
    if context and "problem" in context.params and type(error) is click.UsageError:  # a word too many
        hint = f"a problem goes after `--problem`, data after `--input`, and a value with spaces in quotes; {hint}"
    if isinstance(error, click.NoSuchOption) and (others := _commands_with(error.option_name)):
        return Diagnostic(f"`{error.option_name}` is an option only of {quoted(others)}", None, hint)
    message = message.replace("a valid float", "a number").replace("a valid integer", "a whole number")
    return Diagnostic(re.sub("'([^']*)'", r"`\1`", message[:1].lower() + message[1:]), None, hint)


def _commands_with(option: str) -> list[str]:
    return [
        name for name in COMMANDS if (command := load(name)) and any(option in each.opts for each in command.params)
    ]
