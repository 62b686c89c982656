"""The words around a picture."""

from pathlib import PurePath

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
    return [line.replace("`", "") for line in verdict_lines(result)]


def notice(story: Story, result: Result | None) -> str:
    if not story.cut:
        return ""
    shown = f"{plural(len(story.steps) - 1, 'step')} and {plural(len(story.nodes), 'node')}"
    whole = f" The whole search made {plural(result.expanded, 'expansion')}." if result else ""
    return f"Only the first part of the search is shown: {shown}.{whole}"
