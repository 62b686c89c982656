import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from prodsys.arguments import choice
from prodsys.cli import options, output
from prodsys.cli.dialogue import Answer, Dialogue
from prodsys.cli.help import Grouped
from prodsys.errors import InputError
from prodsys.language.text import decode
from prodsys.results.answers import Json, diagnostic_json, present
from prodsys.session.session import play

SIDES = ("max", "min", "both")
_PROMPT = "> "


@click.command("play", cls=Grouped)
@options.rule_file
@click.option("--side", metavar=options.one_of(SIDES), help="Your side in a game (default: the one to move).")
@click.option("--strategy", metavar="NAME", help="The search for hints and for the other side's moves.")
@click.option("--heuristic", metavar="NAME", help="As for `solve`.")
@options.bound
@options.limits
@options.as_json
def command(file: str, side: str | None, as_json: bool, **given: Any) -> int:
    """Apply rules by hand. Type `help` for the commands, which may also come from a pipe."""
    session = play(file, **given)
    if side and not session.rules.model.game:
        raise InputError("`--side` is for a game, and this file has no `maximize`")
    opponent = ("MIN", "MAX", None)[choice("side", (side or session.to_move or "both").lower(), SIDES)]
    dialogue = Dialogue(session, opponent, [session.rules.name, given["problem"]])
    is_typed, starts = sys.stdin.isatty(), len(session.rules.model.starts)
    if is_typed and not as_json:
        output.write(["Type a move or its number, or `help`."])
    if starts > 1 and not as_json:
        output.write([f"There are {starts:,} starts: `restart N` picks another."])
    log = [_print_answer(dialogue.position(), as_json)]
    for line in _lines(is_typed, quiet=as_json):
        log.append({"command": line.decode(errors="replace").strip()} | _print_answer(_answer(dialogue, line), as_json))
        if not dialogue.is_open:
            break
    plan, failed = session.plan, not is_typed and any("error" in each for each in log)
    fields = {"status": "failed" if failed else "ok", "plan": plan.moves, **present(plan, "said cost gain")}
    return output.conclude(fields | {"state": repr(session.state), "log": log}, as_json, [])


def _lines(is_typed: bool, quiet: bool) -> Iterator[bytes]:
    """Lines from a pipe are echoed, so that the output reads as it would in a terminal."""
    if not is_typed:
        for line in (each for block in sys.stdin.buffer for each in block.splitlines() if each.strip()):
            output.write([] if quiet else [_PROMPT + line.decode("utf-8-sig", "replace").expandtabs()])
            yield line
        return
    with suppress(ImportError):
        import_module("readline")  # gives `input` its history and editing keys
    while True:
        try:
            yield input("" if quiet else _PROMPT).encode(errors="replace")
        except KeyboardInterrupt:
            output.write([] if quiet else ["", "Type `quit` to leave."])
        except EOFError:
            output.write([] if quiet else [""])
            return


def _answer(dialogue: Dialogue, line: bytes) -> Answer:
    yield from dialogue.answer(decode("<typed>", line).text)


def _print_answer(answer: Answer, quiet: bool) -> Json:
    """Print an answer as it comes, and give it as JSON. Ctrl-C and errors end the answer, and not the session."""
    told: Json = {"output": []}
    try:
        for part in answer:
            told["output"].append(part if isinstance(part, str) else diagnostic_json(part))
            if quiet:
                continue
            if isinstance(part, str):
                output.write([part])
            else:
                output.explain([part], "because", sys.stdout)
    except InputError as error:
        told["error"] = diagnostic_json(error.diagnostics[0])
        if not quiet:
            output.explain(error.diagnostics, "error", sys.stdout)
    except KeyboardInterrupt:
        if not sys.stdin.isatty():
            raise
        output.write([] if quiet else ["Interrupted."])
    return told
