"""What a name is: its declaration, its type, and its value if that is constant."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from prodsys.editor.document import Document
from prodsys.editor.index import BUILT_IN, Index, Occurrence
from prodsys.editor.text import Position, Range
from prodsys.editor.workspace import Workspace
from prodsys.errors import InputError, Source, Span, plural, shortened
from prodsys.ir.notation import show
from prodsys.ir.values import Domain, Table, Value, kind
from prodsys.language import syntax as s
from prodsys.language.check import check
from prodsys.language.layers import merge
from prodsys.language.rulefile import RuleFile
from prodsys.language.words import built_in_functions

_LONGEST_CODE, _LONGEST_VALUE, _MOST_MEMBERS = 600, 400, 24
_SALVAGE_ROUNDS = 5
_SMALLEST_FILE = Source("<editor>", "state _hover: bool start _hover = false goal _hover")


class Hover(NamedTuple):
    range: Range
    code: str  # in the rule language
    notes: tuple[str, ...]  # plain text, with code between backquotes


def hover(workspace: Workspace, document: Document, position: Position) -> Hover | None:
    offset = document.text.offset(position)
    index = Index(workspace, document)
    if not (occurrence := index.at(offset)):
        return None
    name = occurrence.meaning.name
    if not (found := index.declared(offset).get(occurrence.meaning)):
        is_built_in = occurrence.meaning.namespace == BUILT_IN and name in built_in_functions()
        return Hover(occurrence.range, f"{name}(...)", ("A built-in function.",)) if is_built_in else None
    problem = document.problem_at(offset)
    rules = _evaluator(workspace, index, problem)
    notes = [*(_facts(found, rules) if rules else ())]
    if found.parent is found.declaration or found.kind == "let":
        notes.append(found.document.comment_on(found.span))
    if found.document is not document:
        notes.append(f"From `{Path(found.document.path).name}`.")
    return Hover(occurrence.range, shortened(signature(found), _LONGEST_CODE), tuple(filter(None, notes)))


def signature(found: Occurrence) -> str:
    """The declaration of a name, without the clauses of a rule."""
    name = found.span.text
    match found.parent:
        case s.Rule(parameters=parameters):
            written = ", ".join(_parameter(each) for each in parameters)
            head = f"{'auto ' if found.parent.is_automatic else ''}rule {name}"
            return f"{head}({written})" if parameters else head
        case s.Problem():
            return f"problem {name}"
        case s.Parameter():
            return _parameter(found.parent)
        case s.For(pattern, members):
            return f"for {pattern.span.text} in {members.span.text}"
        case s.Definition(span=span):
            return str(span.text)
    if isinstance(owner := found.declaration, s.Definition) and owner.keyword == "type":
        return f"{name}: {owner.name.name}"
    return f"{name}: {found.parent.span.text}"  # a symbol of a type that has no name


def _parameter(parameter: s.Parameter) -> str:
    return parameter.name.name + (f": {parameter.type.span.text}" if parameter.type else "")


def _facts(found: Occurrence, rules: RuleFile) -> Iterator[str]:
    def value_of(expression: str) -> Value:
        return rules.evaluate(Source("<hover>", expression), rules.model.starts[0])

    name, parent = found.meaning.name, found.parent
    with suppress(InputError):  # it depends on a local name, or on a declaration that has an error
        if found.kind in ("const", "type"):
            yield f"{_described(value := value_of(name)).capitalize()}: {_shown(value)}"
        elif found.kind == "state":
            if variable := next((each for each in rules.model.variables if each.name == name), None):
                cells = f"{plural(variable.size, 'cell')}, each with " if variable.indices else "One cell, with "
                if variable.lists:
                    lists = plural(variable.size, "list") if variable.indices else "A list"
                    yield f"{lists} of up to {variable.lists.most:,} members of {_shown(variable.lists.items)}"
                else:
                    yield f"{cells}{plural(variable.values.size, 'value')}: {_shown(variable.values)}"
                yield f"At the start: {_shown(value_of(name))}"
        elif found.kind == "def" and not parent.parameters:
            yield f"At the start: {_shown(value_of(name))}"
        elif found.kind == "heuristic":
            yield f"At the start: {_shown(value_of(parent.value.span.text))}"
        elif found.kind in ("parameter", "field") and parent.type:
            if isinstance(members := value_of(parent.type.span.text), Domain):
                yield f"One of {plural(members.size, 'value')}: {_shown(members)}"
        elif found.kind == "rule":
            for rule in (each for each in rules.model.rules if each.name == name):
                yield f"{plural(rule.size, 'instance')}."


def _shown(value: Value) -> str:
    return f"`{shortened(show(value, _MOST_MEMBERS), _LONGEST_VALUE)}`"


def _described(value: Value) -> str:
    if isinstance(value, Domain):
        return f"a set of {value.size:,}"
    if isinstance(value, Table):
        return f"a table of {value.indices.size:,}"
    return "a tuple" if isinstance(kind(value), int) else f"a {kind(value)}"


def _evaluator(workspace: Workspace, index: Index, problem: s.Problem | None) -> RuleFile | None:
    """The checked file; or, while that has errors or lacks a start, a file of those of its constants that are sound."""
    if isinstance(loaded := workspace.load(index.document, problem.name.name if problem else None), RuleFile):
        return loaded
    in_force = index.declared(problem.name.span.start if problem else 0).values()
    constants = [each.parent for each in in_force if each.kind in ("const", "type", "def")]
    smallest = merge(_SMALLEST_FILE)
    for _ in range(_SALVAGE_ROUNDS):
        merged = smallest._replace(declarations=(*constants, *smallest.declarations))
        try:
            return RuleFile(merged, *check(merged))
        except InputError as error:
            places = [each.span for each in error.diagnostics if each.span]
            constants = [each for each in constants if not any(_holds(each.span, place) for place in places)]
    return None


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source.name == inner.source.name and outer.start <= inner.start < outer.end
