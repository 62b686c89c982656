"""Every name that is written in a rule file and in those that it uses, and what each refers to."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from prodsys.editor.document import Document
from prodsys.editor.text import Position, Range
from prodsys.editor.workspace import Workspace
from prodsys.errors import Span
from prodsys.language import syntax as s
from prodsys.language.nodes import descendants, introduced, is_goal, types_in
from prodsys.language.resolution import resolve_file

VALUE, LOCAL, FIELD, BUILT_IN = "value", "local", "field", "built-in"


class Meaning(NamedTuple):
    """Equal for all the names that refer to one thing. Rules, heuristics and problems have namespaces of their own."""

    namespace: str
    name: str
    binder: s.Name | None = None  # where a local name is introduced


class Occurrence(NamedTuple):
    document: Document
    span: Span
    meaning: Meaning
    kind: str | None  # if this declares it: its keyword, or "symbol", "parameter", "for" or "field"
    parent: Any  # the node that holds the name
    declaration: s.Declaration | s.Problem

    @property
    def range(self) -> Range:
        return self.document.text.range(self.span)


class Location(NamedTuple):
    path: str
    range: Range


class Index:
    def __init__(self, workspace: Workspace, document: Document) -> None:
        self.document, self.layers = document, workspace.layers(document)
        in_problems = [each for problem in document.syntax.problems for each in problem.declarations]
        in_files = [each for layer in reversed(self.layers) for each in layer.syntax.declarations]
        self._names = resolve_file((*in_problems, *in_files))
        self.occurrences = [each for layer in self.layers for each in self._occurrences(layer)]

    def at(self, offset: int) -> Occurrence | None:
        """The name under the cursor, or just before it."""
        own = (each for each in self.occurrences if each.document is self.document)
        return next((each for each in own if each.span.start <= offset <= each.span.end), None)

    def of(self, meaning: Meaning) -> list[Occurrence]:
        return [each for each in self.occurrences if each.meaning == meaning]

    def declared(self, offset: int) -> dict[Meaning, Occurrence]:
        """For each meaning, the declaration that is in force at a place in the document."""
        problem = self.document.problem_at(offset)

        def distance(each: Occurrence) -> int:
            own = each.document.problem_at(each.span.start)
            return 1 if own is None else 0 if own is problem else 2

        nearest_first = sorted((each for each in self.occurrences if each.kind), key=distance)
        found: dict[Meaning, Occurrence] = {}
        for each in nearest_first:
            found.setdefault(each.meaning, each)
        return found

    def _occurrences(self, layer: Document) -> Iterator[Occurrence]:
        for declaration in layer.syntax.declarations:
            yield from self._in_declaration(layer, declaration)
        for problem in layer.syntax.problems if layer is self.document else ():
            yield Occurrence(
                layer, problem.name.span, Meaning("problem", problem.name.name), "problem", problem, problem
            )
            for declaration in problem.declarations:
                yield from self._in_declaration(layer, declaration)

    def _in_declaration(self, layer: Document, declaration: s.Declaration) -> Iterator[Occurrence]:
        in_types = {node for each in types_in(declaration) for node in descendants(each)}
        for name, parent, grandparent in _names_in(declaration):
            meaning, kind = self._resolve(name, parent, grandparent)
            is_member = isinstance(parent, s.Operation) and parent.operator == "{}" and parent in in_types
            if is_member and meaning.namespace == VALUE and name.name in self._names.symbols:
                kind = "symbol"
            yield Occurrence(layer, name.span, meaning, kind, parent, declaration)

    def _resolve(self, name: s.Name, parent: Any, grandparent: Any) -> tuple[Meaning, str | None]:
        word = name.name
        match parent:
            case _ if name in self._names.binders:
                return Meaning(LOCAL, word, self._names.binders[name]), None
            case s.Rule() if name is parent.name:
                return Meaning("rule", word), "rule"
            case s.Definition(keyword="let") if name in introduced(parent.name):
                return Meaning(LOCAL, word, name), "let"
            case s.Definition() if name is parent.name:
                return Meaning("heuristic" if parent.keyword == "heuristic" else VALUE, word), parent.keyword
            case s.Parameter() if name is parent.name and isinstance(grandparent, s.TupleType):
                return Meaning(FIELD, word), "field"
            case s.Parameter() if name is parent.name:
                return Meaning(LOCAL, word, name), "parameter"
            case s.For() if name in introduced(parent.name):
                return Meaning(LOCAL, word, name), "for"
            case s.Field() if name is parent.field:
                return Meaning(VALUE if is_goal(parent.base) else FIELD, word), None
            case s.Call() if name is parent.function:
                return Meaning(VALUE if self._names.function(parent) else BUILT_IN, word), None
            case s.Comprehension() if name is parent.function:
                return Meaning(BUILT_IN, word), None
        return Meaning(VALUE, word), None


def _names_in(declaration: s.Declaration) -> Iterator[tuple[s.Name, Any, Any]]:
    """Each name, with the two nodes above it. It goes by their fields, so a new kind of node needs nothing here."""
    waiting: list[tuple[Any, Any, Any]] = [(declaration, None, None)]
    while waiting:
        node, parent, grandparent = waiting.pop()
        if isinstance(node, s.Pattern):
            waiting += [(part, parent, grandparent) for part in reversed(node.parts)]
        elif isinstance(node, s.Name):
            if node.name.isidentifier() and not is_goal(node):
                yield node, parent, grandparent
        elif type(node) is tuple:
            waiting += [(part, parent, grandparent) for part in reversed(node)]
        elif type(node).__module__ == s.__name__:
            waiting += [(getattr(node, field), node, parent) for field in reversed(node.__match_args__)]


def definition(workspace: Workspace, document: Document, position: Position) -> Location | None:
    """Where the name at a position is declared; or the top of the file that a `use` names."""
    offset = document.text.offset(position)
    for used, span in workspace.used_by(document):
        if span.start <= offset <= span.end:
            return Location(used.path, Range(Position(0, 0), Position(0, 0)))
    index = Index(workspace, document)
    if not (occurrence := index.at(offset)) or not (found := index.declared(offset).get(occurrence.meaning)):
        return None
    if found is occurrence:  # so go on to the declaration that this one replaces
        others = (each for each in index.of(found.meaning) if each.kind and each is not found)
        found = next((each for each in others if not each.document.problem_at(each.span.start)), found)
    return Location(found.document.path, found.range)
