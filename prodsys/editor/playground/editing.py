"""The editor's services, for the files of a project."""

from pathlib import Path

from prodsys.editor import completion, diagnostics, hover, index, outline, rename
from prodsys.editor.playground.project import Project
from prodsys.editor.text import Position
from prodsys.results.answers import Json

Cursor = tuple[int, int]


def errors_near(project: Project, file: str, cursor: Cursor) -> list[diagnostics.Mark]:
    return diagnostics.errors_near(project.workspace, project.document(file), Position(*cursor))


def review(project: Project, file: str) -> Json:
    """To be asked again for as long as it is unfinished."""
    document = project.document(file)
    if diagnostics.check_a_little(project.workspace, document):
        return {"unfinished": True}
    return {"marks": diagnostics.diagnostics(project.workspace, document), "outline": outline.outline(document)}


def describe(project: Project, file: str, cursor: Cursor) -> hover.Hover | None:
    return hover.hover(project.workspace, project.document(file), Position(*cursor))


def complete(project: Project, file: str, cursor: Cursor) -> completion.Completion:
    return completion.completion(project.workspace, project.document(file), Position(*cursor))


def define(project: Project, file: str, cursor: Cursor) -> Json | None:
    """A place in a bundled file comes with the text of that file."""
    if not (found := index.definition(project.workspace, project.document(file), Position(*cursor))):
        return None
    bundled = None if project.name_of(found.path) else project.workspace.document(found.path).text.typed
    return {"file": Path(found.path).name, "range": found.range, "bundled": bundled}


def name_at(project: Project, file: str, cursor: Cursor) -> str:
    return rename.renamable(project.workspace, project.document(file), Position(*cursor)).meaning.name


def places_to_rename(project: Project, file: str, cursor: Cursor, name: str) -> list[Json]:
    others = project.folder.glob("*.rules")
    places = rename.rename(project.workspace, project.document(file), Position(*cursor), name, others)
    return [{"file": Path(path).name, "range": range} for path, range in places]
