"""The words around a picture."""

import re
from pathlib import PurePath

from attrs import evolve

from prodsys.errors import plural
from prodsys.results.answers import Result
from prodsys.results.trace import Trace
from prodsys.views.picture.story import Story
from prodsys.views.results import method, verdict_lines


def title(trace: Trace, result: Result | None) -> tuple[str, str]:
    """The problem, by its file's name but not its folder, and how it was searched."""
    name = PurePath(trace.rules.name).stem if trace.rules else "<>"
    return "Search" if name.startswith("<") else name, method(result) if result else ""


def outcome(result: Result) -> list[str]:
    """The verdict and its notes. Advice is for the author at a terminal, and names files and options."""
    verdict = " ".join(verdict_lines(evolve(result, advise=tuple)))
    sentences = map(_without_commands, re.split(r"(?<=\.) ", verdict))
    return [sentence.replace("`", "") for sentence in sentences if sentence]


def _without_commands(sentence: str) -> str:
    """Up to the first clause that names a command or an option."""
    if not (command := re.search("`(--|prodsys )", sentence)):
        return sentence
    clauses = re.match(r"(.*)[,;:] ", sentence[: command.start()])
    return f"{clauses[1]}." if clauses else ""


def notice(story: Story, result: Result | None) -> str:
    if not story.cut:
        return ""
    shown = f"{plural(len(story.steps) - 1, 'step')} and {plural(len(story.nodes), 'node')}"
    whole = f" The whole search made {plural(result.expanded, 'expansion')}." if result else ""
    return f"Only the first part of the search is shown: {shown}.{whole}"
