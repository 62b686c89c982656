"""Finding rule files, and stacking `use`, `problem` and `--set` into one list of declarations.

Each file is one layer, placed after the files that it uses, and only where it is first met. So a file that is reached
along two routes neither repeats its invariants nor undoes what the first route overrode.
"""

import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from attrs import evolve

from prodsys import files
from prodsys.errors import Diagnostic, InputError, Source, Span, quoted, similar
from prodsys.language.given import INPUT, Data, Input, Override, data_definition, gives_input, text_constant
from prodsys.language.parsing.parse import parse_expression, parse_file
from prodsys.language.parsing.spelling import plain_name
from prodsys.language.parsing.table import NAME, Scanner, table
from prodsys.language.resolution import resolve_file
from prodsys.language.snapshot import snapshotted
from prodsys.language.syntax import Declaration, Definition, File, Literal, Merged, Name, Rule, Statement
from prodsys.language.text import make_source, read_file

USE_DEPTH_LIMIT = 100
"""Files in a chain of `use`s."""

_ACCUMULATING = ("deadend", "invariant", "assert", "ask", "symmetry")

Key = tuple[str, str]  # a namespace, and a name in it


def read_source(file: str | Path) -> Source:
    """The rule file at a path, or else the bundled one of that name."""
    return read_file(file if file == "-" else _locate(str(file), "", None))


def merge(source: Source, problem: str | None = None, overrides: Sequence[Override] = ()) -> Merged:
    """The declarations of `source`, over those that it uses, under those of `problem` and then of each override."""
    main = parse_file(source)
    stack = _Stack(has_input=any(map(gives_input, overrides)))
    stack.add_whole_file(source, main)
    problems = _problems(main, stack.mistakes)
    if problem is not None:
        if plain_name(problem) not in problems:
            raise InputError(*stack.mistakes, _no_such_problem(problem, source, list(problems)))
        if not (stack.has_input and plain_name(problem) == INPUT):
            stack.add_file(source, problems[plain_name(problem)])
    for each in overrides:
        stack.add_override(each)
    stack.write_data()
    if stack.mistakes:
        raise InputError(*stack.mistakes)
    return Merged(stack.declarations(), tuple(problems), Span(source, 0, 0))


@snapshotted
def _locate(name: str, user: str, span: Span | None) -> str:
    """The file that the file `user` means. Paths are only texts here, so that any system can replay a snapshot."""
    path = find_rule_file(name, Path(user).parent, span)
    return os.path.join(os.curdir, path) if path == Path("-") else str(path)  # `-` alone is standard input


@snapshotted
def _identity(path: str) -> str:
    return os.path.realpath(path)


def find_rule_file(name: str, folder: Path, span: Span | None) -> Path:
    """The file that a name means: one in `folder`, or else a bundled one."""
    local = folder / name
    if os.path.exists(local) and not os.path.isdir(local):
        return local
    if os.path.isfile(f"{local}.rules"):
        return Path(f"{local}.rules")
    stem = name.removesuffix(".rules")
    bundled = files.bundled_rule_sets()
    matches = [stem] if stem in bundled else [each for each in bundled if each.endswith(f"/{stem}")]
    if len(matches) == 1:
        return bundled[matches[0]]
    if matches:
        hint = "write " + " or ".join(f"`{each}`" for each in matches)
        raise InputError(Diagnostic(f"several bundled rule sets are called `{stem}`", span, hint))
    if os.path.isdir(local):
        raise InputError(Diagnostic(f"`{name}` is a folder, not a rule file", span))
    known = [*bundled, *(each.rpartition("/")[2] for each in bundled)] if len(stem) < 100 else []
    if os.path.isdir(local.parent):
        known += sorted(str(Path(name).parent / path.stem) for path in local.parent.glob("*.rules"))
    hint = similar(stem, known) or "`prodsys list` names the bundled rule sets"
    raise InputError(Diagnostic(f"there is no file or bundled rule set called `{name}`", span, hint))


def _problems(file: File, mistakes: list[Diagnostic]) -> dict[str, tuple[Declaration, ...]]:
    first: dict[str, Name] = {}
    for name, _ in file.problems:
        if (earlier := first.setdefault(name.name, name)) is not name:
            mistakes.append(_twice(f"there are two problems called `{name.name}`", name.span, earlier.span))
    return {name.name: declarations for name, declarations in file.problems}


def _no_such_problem(name: str, source: Source, known: list[str]) -> Diagnostic:
    offer = "its problems are " + quoted(known) if known else "it declares no problems"
    return Diagnostic(
        f"`{Path(source.name).name}` has no problem called `{name}`", None, similar(name, known), (offer,)
    )


def _twice(message: str, span: Span, earlier: Span, hint: str = "rename or remove one of them") -> Diagnostic:
    return Diagnostic(message, span, hint, (f"the first is on line {earlier.line}",))


def _key(declaration: Declaration) -> Key:
    match declaration:
        case Rule():
            return "rule", declaration.name.name
        case Definition():
            return "heuristic" if declaration.keyword == "heuristic" else "value", declaration.name.name
    return declaration.keyword, ""


def _duplicate(second: Declaration, first: Declaration) -> Diagnostic:
    if isinstance(second, Rule | Definition):
        namespace, name = _key(second)
        what = "" if namespace == "value" else f"the {namespace} "
        return _twice(f"{what}`{name}` is declared twice", second.name.span, first.span)
    keyword = second.keyword
    hint = "join the two with `and` or `or`, or put" if keyword == "goal" else "remove one, or put"
    span = second.span._replace(end=second.span.start + len(keyword))
    return _twice(f"there is already a `{keyword}`", span, first.span, f"{hint} this one in a `problem` of its own")


class _Stack:
    def __init__(self, has_input: bool) -> None:
        self.has_input = has_input
        self.merged: dict[Key, list[Declaration]] = {}
        self.mistakes: list[Diagnostic] = []
        self._added: set[str] = set()
        self._open: dict[str, str] = {}  # the chain of files being added: real path and name
        self._data: dict[Definition, Data] = {}  # by the declaration that holds its place

    def declarations(self) -> tuple[Declaration, ...]:
        return tuple(each for group in self.merged.values() for each in group)

    def add_whole_file(self, source: Source, file: File) -> None:
        """Its own declarations and, if there is an input, the problem that says how to read one."""
        self.add_file(source, file.declarations)
        for name, declarations in file.problems:
            if self.has_input and name.name == INPUT:
                self.add_file(source, declarations)

    def add_file(self, source: Source, declarations: Sequence[Declaration]) -> None:
        identity = _identity(source.name)
        self._added.add(identity)
        self._open[identity] = Path(source.name).name
        own = []
        for each in declarations:
            match each:
                case Statement(keyword="use", value=Literal(value=str(name))):
                    try:
                        self._use(name, source.name, each.value.span)
                    except InputError as error:
                        self.mistakes += [d._replace(span=d.span or each.value.span) for d in error.diagnostics]
                case _:
                    own.append(each)
        del self._open[identity]
        self._add_layer(own)

    def _use(self, name: str, user: str, span: Span) -> None:
        path = _locate(name, user, span)
        identity = _identity(path)
        if identity in self._open:
            names = list(self._open.values())[list(self._open).index(identity) :]
            circle = " uses ".join(f"`{each}`" for each in [*names, names[0]])
            hint = "move what the files share into one that uses neither"
            if len(names) == 1:
                hint = "to build on a bundled rule set of the same name, rename this file"
            raise InputError(Diagnostic("a file cannot use itself", span, hint, (circle,)))
        if len(self._open) >= USE_DEPTH_LIMIT:
            raise InputError(Diagnostic(f"this chain of `use`s is longer than the limit of {USE_DEPTH_LIMIT} files"))
        if identity not in self._added:
            self._added.add(identity)
            source = read_file(path)
            self.add_whole_file(source, parse_file(source))

    def _add_layer(self, declarations: list[Declaration]) -> None:
        layer: dict[Key, list[Declaration]] = {}
        for each in declarations:
            key = _key(each)
            if key in layer and key[0] not in ("start", *_ACCUMULATING):
                self.mistakes.append(_duplicate(each, layer[key][0]))
            else:
                layer.setdefault(key, []).append(self._inherit(each))
        for key, group in layer.items():
            self.merged[key] = self.merged.get(key, []) + group if key[0] in _ACCUMULATING else group

    def _inherit(self, new: Declaration) -> Declaration:
        """A table keeps the index types of the one that it replaces."""
        match new, self.merged.get(_key(new)):
            case Definition(keyword="const", indices=()) as constant, [Definition(keyword="const", indices=indices)]:
                return evolve(constant, indices=indices)
        return new

    def add_override(self, given: Override) -> None:
        try:
            if isinstance(given, Input):
                self._add_input(given.source)
            elif isinstance(given, Data):
                source = Source("--set", f"{given.name} = ...")
                self._data[self._settable(Name(Span(source, 0, len(given.name)), plain_name(given.name)))] = given
            else:
                source = make_source("--set", given)
                self.add_file(source, self._override(source))
        except InputError as error:
            self.mistakes += error.diagnostics

    def _add_input(self, source: Source) -> None:
        match self.merged.get(("value", INPUT)):
            case [Definition(keyword="state" | "type") as old]:
                message = f"`--input` gives a text to the constant `input`, but here that name is a `{old.keyword}`"
                raise InputError(Diagnostic(message, old.name.span, "rename it"))
        self.merged["value", INPUT] = [text_constant(INPUT, source)]

    def write_data(self) -> None:
        """Which strings stand for symbols is known only once all the types are, so this comes last, types first."""
        for old in sorted(self._data, key=lambda each: each.keyword != "type"):
            if self.merged[_key(old)] == [old]:
                names = resolve_file(self.declarations())
                self.merged[_key(old)] = [data_definition(self._data[old], old, names.definitions, names.symbols)]

    def _override(self, source: Source) -> Sequence[Declaration]:
        match list(islice(Scanner(source).tokens(), 2)):
            case [(kind, word, start, end), ("=", _, _, value_start)] if kind == NAME:
                old = self._settable(Name(Span(source, start, end), word))
                value = parse_expression(source, value_start)
                return [evolve(old, span=Span(source, start, value.span.end), value=value)]
            case [(_, word, _, _), *_] if word.lower() in table().openers["file"]:
                file = parse_file(source)
                if not file.problems:
                    return file.declarations
        hint = 'write `--set N=8` or `--set "start x = 0"`; a problem is chosen with `--problem`'
        message = "`--set` takes a name, `=` and a value, or whole declarations"
        raise InputError(Diagnostic(message, Span(source, 0, len(source.text)), hint))

    def _settable(self, name: Name) -> Definition:
        match self.merged.get(("value", name.name)) or self.merged.get(("heuristic", name.name)):
            case [Definition(keyword="state")]:
                hint = f'give every variable its first value: --set "start {name.name} = ..."'
                raise InputError(Diagnostic(f"`{name.name}` is a state variable, not a constant", name.span, hint))
            case [Definition() as old]:
                return old
        known = [d.name.name for d, *_ in self.merged.values() if isinstance(d, Definition) and d.keyword != "state"]
        hint = similar(name.name, known) or f'to add a constant, write --set "const {name.span.source.text.strip()}"'
        raise InputError(Diagnostic(f"there is no constant called `{name.name}` to set", name.span, hint))
