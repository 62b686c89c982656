"""The mistakes that can be found without a search, placed in the file that is being edited."""

from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Literal, NamedTuple

from prodsys.editor.document import Document
from prodsys.editor.text import Position, Range
from prodsys.editor.workspace import Workspace
from prodsys.errors import Diagnostic, InputError, Span
from prodsys.language.parsing.table import STRING
from prodsys.language.rulefile import RuleFile
from prodsys.language.syntax import Rule
from prodsys.ruleset import RuleSet
from prodsys.solving.checkup import unused_names

_MOMENT = 0.03  # seconds


class Mark(NamedTuple):
    range: Range
    severity: Literal["error", "warning"]
    message: str
    notes: tuple[str, ...]
    hint: str | None


def errors_near(workspace: Workspace, document: Document, position: Position) -> list[Mark]:
    """Those of the problem that is being typed in. This takes one check, however many problems there are."""
    problem = document.problem_at(document.text.offset(position)) if document.is_well_formed else None
    errors = _errors(workspace, document, [problem.name.name if problem else None])
    return [_marked(workspace, document, each, "error") for each in errors]


def check_a_little(workspace: Workspace, document: Document) -> bool:
    """Do a moment's work towards `diagnostics`, and say whether any is left. Keystrokes are served in between."""
    deadline = perf_counter() + _MOMENT
    for problem in _problems(document):
        if not workspace.has_loaded(document, problem):
            if perf_counter() > deadline:
                return True
            workspace.load(document, problem)
    return False


def _problems(document: Document) -> list[str | None]:
    return [None, *(each.name.name for each in document.syntax.problems if document.is_well_formed)]


def diagnostics(workspace: Workspace, document: Document) -> list[Mark]:
    """The errors of the file and of each of its problems; or, if there are none, the names that are never used."""
    problems = _problems(document)
    if errors := list(_errors(workspace, document, problems)):
        return [_marked(workspace, document, each, "error") for each in errors]
    loaded = (workspace.load(document, problem) for problem in problems)
    variants = [RuleSet(each) for each in loaded if isinstance(each, RuleFile)]
    unused = unused_names(variants[0], variants[1:]) if variants else []
    return [_marked(workspace, document, each.diagnostic, "warning") for each in unused]


def _errors(workspace: Workspace, document: Document, problems: list[str | None]) -> Iterator[Diagnostic]:
    seen = set()
    has_rules = any(isinstance(each, Rule) for each in document.declarations())
    for problem in problems:
        loaded = workspace.load(document, problem)
        # A file of shared declarations needs no start, and nor does one that leaves it to its problems.
        may_be_partial = problem is None and (bool(document.syntax.problems) or not has_rules)
        for error in loaded.diagnostics if isinstance(loaded, InputError) else ():
            is_about_a_lack = error.span is not None and error.span.end == 0 and document.is_well_formed
            if (error.message, repr(error.span)) not in seen and not (is_about_a_lack and may_be_partial):
                seen.add((error.message, repr(error.span)))
                yield error._replace(notes=(*error.notes, f"in the problem `{problem}`")) if problem else error


def _marked(workspace: Workspace, document: Document, found: Diagnostic, severity: Literal["error", "warning"]) -> Mark:
    """A mistake in another file is shown where that file is brought in."""
    span, message = found.span or Span(document.source, 0, 0), found.message
    if span.source.name != document.path:
        message = f"{Path(span.source.name).name}, line {span.line}: {message}"
        span = _use_of(workspace, document, Path(span.source.name))
    return Mark(document.text.range(span), severity, message, found.notes, found.hint)


def _use_of(workspace: Workspace, document: Document, path: Path) -> Span:
    for used, span in workspace.used_by(document):
        if any(Path(layer.path) == path.resolve() for layer in workspace.layers(used)):
            return span
    for kind, word, start, end in document.scanner.tokens():  # it may be a data file
        if kind == STRING and Path(word[1:-1]).name == path.name:
            return Span(document.source, start, end)
    return next((span for _, span in document.uses()), Span(document.source, 0, 0))
