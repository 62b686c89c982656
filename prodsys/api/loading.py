"""From a file or a text to a rule set."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from os.path import exists

from prodsys.compiler.program import Program
from prodsys.errors import Diagnostic, InputError, Source, quoted
from prodsys.files import bundled_rule_sets
from prodsys.language.given import Input, Override, override
from prodsys.language.layers import read_source
from prodsys.language.rulefile import load_source
from prodsys.language.text import make_source, read_file
from prodsys.ruleset import Origin, RuleSet, reloaded

File = str | PathLike[str]
Overrides = str | Iterable[Override] | Mapping[str, object]

_PDDL = re.compile(r"\s*+(;|\(\s*+define\b)", re.IGNORECASE)
_DECLARATION = re.compile(r"\b(?:rule|state|use|const|start)\s+[\w\"'“]|\(\s*+(?i:define)\b")
_TAKES_INPUT = re.compile(r"^(problem|const) input\b", re.MULTILINE)
_FUNCTION = re.compile(r"(?:.+\.py|[\w.]{2,}):\w+")
_PDDL_LIMIT = 32 << 20


def load(file: File, *, problem: str | None = None, set: Overrides = (), input: File | None = None) -> RuleSet:
    """Read and check a rule file: a path, or the name of a bundled one.

    `set` holds overrides, as texts (`"N=8"`, `"start at = B"`) or as a mapping (`{"N": 8}`), which may hold data.
    `input` is the file whose text the constant `input` gets, or that text itself if it has a line break.
    For a PDDL domain, `problem` is the path of the problem file.
    """
    problem = None if problem is None else fspath(problem)  # one system cannot unpickle another's `Path`
    return reloaded(Origin(from_file, (fspath(file),), problem, layered(input, set), {}), None)


def loads(text: str, *, problem: str | None = None, set: Overrides = (), input: File | None = None) -> RuleSet:
    """Like `load`, for the text of a rule file; or of a PDDL domain, with the text of its `problem`."""
    return reloaded(Origin(_from_text, (text,), problem, layered(input, set), {}), None)


def from_file(file: str, problem: str | None, set: Sequence[Override]) -> RuleSet:
    if "\n" in file:
        raise InputError(Diagnostic("this is a text, not the name of a file", None, "read it with `prodsys.loads`"))
    if names_python(file):
        hint = "a problem written in Python can be given to `solve`, `explore` and `compare`"
        raise InputError(Diagnostic(f"`{file}` is not a rule file, and this command needs one", None, hint))
    is_pddl = file.lower().endswith(".pddl")
    source = _read_pddl(file) if is_pddl else read_source(file)
    if not is_pddl and holds_data(source):
        raise InputError(_data_for_rules(source))
    if is_pddl or _PDDL.match(source.text):
        return _task(source, None if problem is None else _read_pddl(problem), set)
    return _checked(source, problem, set)


def _from_text(text: str, problem: str | None, set: Sequence[Override]) -> RuleSet:
    if _PDDL.match((source := make_source("<domain>", text)).text):
        return _task(source, None if problem is None else make_source("<problem>", problem), set)
    return _checked(make_source("<rules>", text), problem, set)


def names_python(given: object) -> bool:
    """Whether it is like `ladder.py:make` or `package.module:make`, or is a Python file whose function is left out."""
    return isinstance(given, str) and (
        given.endswith(".py") or (bool(_FUNCTION.fullmatch(given)) and not exists(given))
    )


def as_rule_set(rules: RuleSet | File, problem: str | None, set: Overrides) -> RuleSet:
    if isinstance(rules, str | PathLike):
        return load(rules, problem=problem, set=set)
    if not isinstance(rules, RuleSet):
        raise InputError(f"expected a rule file or a rule set, not {rules!r}")
    if problem is not None or set:
        raise InputError("`problem`, `input` and `set` apply when a file is loaded: give them to `load`")
    return rules


def holds_data(source: Source) -> bool:
    """Whether a file is neither named like a rule file nor has a declaration in it."""
    return not source.name.lower().endswith(".rules") and not _DECLARATION.search(source.text)


def _data_for_rules(source: Source) -> Diagnostic:
    if source.text.startswith('{"format": "prodsys-results"'):
        hint = f"to show them, write `prodsys compare --results {source.name}`"
        return Diagnostic(f"`{source.name}` holds the results of runs, not rules", None, hint)
    texts = {path.stem: path.read_text("utf-8") for path in bundled_rule_sets().values()}
    readers = sorted(name for name, text in texts.items() if _TAKES_INPUT.search(text) and "\nrule " in text)
    path = "-" if source.name == "<stdin>" else source.name
    hint = f"give a puzzle's data to a rule set that reads it: `prodsys solve RULES --input {path}`"
    offer = f"the bundled rule sets that read an input are {quoted(readers)}"
    return Diagnostic(f"`{source.name}` holds no rules", None, hint, (offer,))


def _read_pddl(file: str) -> Source:
    """PDDL itself is ASCII, but the comments of published tasks come in all encodings."""
    return read_file(file, _PDDL_LIMIT, errors="replace")


def _task(domain: Source, problem: Source | None, overrides: Sequence[Override]) -> RuleSet:
    from prodsys.pddl.task import load_task

    return load_task(domain, problem, overrides)


def _checked(source: Source, problem: str | None, overrides: Sequence[Override]) -> RuleSet:
    return RuleSet(load_source(source, problem, overrides, lambda model: Program(model).automatic().python()))


def layered(input: File | None, overrides: Overrides) -> tuple[Override, ...]:
    """The layers above a rule file and its problem, from the lowest. The input is read here, once."""
    if isinstance(overrides, Mapping):
        overrides = [override(name, value) for name, value in overrides.items()]
    layers = (overrides,) if isinstance(overrides, str) else tuple(overrides)
    return layers if input is None else (Input(_input_source(input)), *layers)


def _input_source(input: File) -> Source:
    if not isinstance(input, str | PathLike):
        raise InputError(f"`input` takes the path of a file or a text with a line break, not a {type(input).__name__}")
    return make_source("<input>", input) if isinstance(input, str) and "\n" in input else read_file(fspath(input))
