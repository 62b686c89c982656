import io
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unicodedata import normalize

import click

from prodsys.api.consult import consult
from prodsys.cli import options, output
from prodsys.cli.help import Grouped
from prodsys.errors import InputError, one_line
from prodsys.solving.consultation import Consultation, Finding
from prodsys.views.proofs import finding_sentence

_HELP = "Answer each question. `why` says what it is for, `how FACT` shows a proof, and `quit` ends."


@click.command("consult", cls=Grouped)
@options.problem_file
@options.draw
@options.as_json
def command(file: str, draw: str | None, as_json: bool, **given: Any) -> int:
    """Prove the goal by backward chaining, and ask for facts.

    Answers may come from the keyboard or from a pipe.
    """
    if draw is not None:
        from prodsys.views.picture import files

        files.check_names((file, given["problem"], given["input"]), draw=draw)
    consultation = consult(file, **given)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        finding = _converse(consultation)
    if draw is not None and finding.proof:
        files.write_proof(finding.proof, Path(draw))
    return output.conclude(finding.to_json(), as_json, [])


def _converse(consultation: Consultation) -> Finding:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    is_typed = sys.stdin.isatty()
    output.write([_HELP] if is_typed and consultation.question else [])
    while question := consultation.question:
        line = _read(f"{question.text} ({question.expected}) ", is_typed)
        if line is None or not _respond(consultation, line, question.choices):
            break
    finding = consultation.result()
    output.write([finding_sentence(finding), *map(one_line, finding.said or ())])
    while finding.reason != "input" and (line := _read("", is_typed, finding)):
        if not _respond(consultation, line, ()):
            break
    return finding


def _read(prompt: str, is_typed: bool, finding: Finding | None = None) -> str | None:
    """The next line, or None at the end. One from a pipe is echoed, so that the output reads like a terminal."""
    if is_typed and finding:
        prompt = f"Type `how{'' if finding.proof else ' FACT'}` for the proof, or press Enter to leave. "
    print(output.printable(prompt), end="", flush=True)
    while (line := sys.stdin.readline()) and not is_typed and line.strip()[:1] in ("", "#"):
        pass  # a file of answers may have blank lines and comments
    text = line.strip()
    if not line:
        output.write([""] if prompt else [])
    elif not is_typed:
        output.write([text if prompt else f"> {text}"])
    return text if line else None


def _respond(consultation: Consultation, line: str, choices: tuple[str, ...]) -> bool:
    """Whether to go on. A possible answer is taken as one, even if it is also a command."""
    word, _, rest = line.partition(" ")
    word = "" if line in choices else normalize("NFKC", word).casefold().rstrip("?!.")
    try:
        if word in ("quit", "exit"):
            return False
        if word == "why":
            _indented(consultation.why())
        elif word == "how":
            _indented(str(consultation.how(rest.strip().rstrip("?") or None)).split("\n"))
        elif word == "help" or line == "?":
            _indented([_HELP])
        elif consultation.question:
            _answer(consultation, line)
        else:
            _indented(["There are no more questions."])
    except InputError as error:
        if word not in ("why", "how"):  # a mistake in the rule file
            raise
        output.explain(error.diagnostics, "error", sys.stdout)
    return True


def _answer(consultation: Consultation, line: str) -> None:
    question = consultation.question
    try:
        consultation.answer(line)
    except InputError as error:
        if consultation.question != question:
            raise
        why = error.diagnostics[0]
        _indented([f"Sorry, {why.message}: {why.hint}"])


def _indented(lines: Iterable[str]) -> None:
    output.write(f"  {line}" for line in lines)
