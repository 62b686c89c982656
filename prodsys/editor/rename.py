"""Giving a name a new spelling wherever it has the same meaning, in every file that shares it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from prodsys.editor.document import Document
from prodsys.editor.index import BUILT_IN, LOCAL, VALUE, Index, Location, Occurrence
from prodsys.editor.text import Position
from prodsys.editor.workspace import Workspace
from prodsys.errors import InputError
from prodsys.files import RULESETS
from prodsys.language.parsing.spelling import plain_name
from prodsys.language.words import is_name

_IN_EXPRESSIONS = (VALUE, LOCAL, BUILT_IN)  # the namespaces whose names can hide one another


def renamable(workspace: Workspace, document: Document, position: Position) -> Occurrence:
    """The name at a position. Raises `InputError` if it is not the user's to rename."""
    index = Index(workspace, document)
    _require_well_formed(index)
    if not (occurrence := index.at(document.text.offset(position))):
        raise InputError("there is no name here")
    name, same = occurrence.meaning.name, index.of(occurrence.meaning)
    if not any(each.kind for each in same):
        raise InputError(f"`{name}` is built in, or is not declared")
    for each in same:
        if _is_bundled(each.document) and not _is_bundled(document):
            raise InputError(f"`{name}` belongs to the bundled file `{Path(each.document.path).name}`")
    return occurrence


def references(
    workspace: Workspace, document: Document, position: Position, others: Iterable[Path] = ()
) -> list[Location]:
    """Where the name at a position is written: here, in the files that this uses, and in those of `others` that do."""
    index = Index(workspace, document)
    if not (occurrence := index.at(document.text.offset(position))):
        return []
    return _locations(occurrence, list(_sharing(workspace, index, occurrence, others)))


def rename(
    workspace: Workspace, document: Document, position: Position, new_name: str, others: Iterable[Path] = ()
) -> list[Location]:
    """The places at which to write `new_name`. Raises `InputError` if that could change what a file means."""
    occurrence = renamable(workspace, document, position)
    if not is_name(new_name) or new_name == "bool":
        raise InputError(f"`{new_name}` cannot be a name")
    indexes = list(_sharing(workspace, Index(workspace, document), occurrence, others))
    for index in indexes:
        _require_well_formed(index)
        _refuse_clash(index, occurrence, plain_name(new_name))
    return _locations(occurrence, indexes)


def _locations(occurrence: Occurrence, indexes: list[Index]) -> list[Location]:
    return sorted(
        {Location(each.document.path, each.range) for index in indexes for each in index.of(occurrence.meaning)}
    )


def _sharing(workspace: Workspace, index: Index, occurrence: Occurrence, others: Iterable[Path]) -> Iterator[Index]:
    """The index of each file that is joined to this name by `use`, directly or through another such file."""
    yield index
    if occurrence.meaning.namespace in (LOCAL, "problem"):
        return
    waiting: dict[str, list[Document]] = {}
    for path in (*map(str, others), *workspace.opened, *(layer.path for layer in index.layers)):
        with suppress(InputError):
            if (other := workspace.document(path)) is not index.document:
                waiting[other.path] = workspace.layers(other)
    sharers = {each.document.path for each in index.of(occurrence.meaning)}
    while joined := [path for path, layers in waiting.items() if any(layer.path in sharers for layer in layers)]:
        for path in joined:
            yield (found := Index(workspace, waiting.pop(path)[0]))
            sharers.update(each.document.path for each in found.of(occurrence.meaning))


def _require_well_formed(index: Index) -> None:
    for layer in index.layers:
        if not layer.is_well_formed:
            raise InputError(f"`{Path(layer.path).name}` has a syntax error, which could hide uses of the name")


def _refuse_clash(index: Index, renamed: Occurrence, new_name: str) -> None:
    namespace = renamed.meaning.namespace
    touched = {id(each.declaration) for each in index.of(renamed.meaning)}
    for other in index.occurrences:
        if other.meaning.name != new_name or other.meaning == renamed.meaning:
            continue
        if LOCAL in (namespace, other.meaning.namespace):
            clashes = {namespace, other.meaning.namespace} <= {VALUE, LOCAL} and id(other.declaration) in touched
        else:
            clashes = other.meaning.namespace in (_IN_EXPRESSIONS if namespace == VALUE else (namespace,))
        if clashes:
            place = f"line {other.range.start.line + 1} of `{Path(other.document.path).name}`"
            raise InputError(f"`{new_name}` already means something else, on {place}")


def _is_bundled(document: Document) -> bool:
    return Path(document.path).is_relative_to(RULESETS.resolve())
