"""A start that is given from Python, as a `State` or as the values of variables."""

from collections.abc import Mapping

from prodsys.errors import Diagnostic, InputError, similar
from prodsys.ir.model import Cells
from prodsys.language.start_values import cells_with
from prodsys.ruleset import RuleSet, State

Start = State | Mapping[str, object]


def started_at(rules: RuleSet, start: Start) -> RuleSet:
    """The same rules and their generated code, with this start alone."""
    file = rules.file
    cells = file.at_rest(_cells(rules, start))
    if broken := file.broken_invariant(cells):
        notes = (*broken.notes, f"start: {file.describe_briefly(cells)}")
        raise InputError(broken._replace(message="`start` breaks this invariant", notes=notes))
    return rules.starting_at([cells])


def _cells(rules: RuleSet, start: Start) -> Cells:
    if isinstance(start, State) and start._rules.file is rules.file:
        return start._cells
    if not isinstance(start, State | Mapping):
        hint = 'to write it in the rule language, use `set="start x = 1"`'
        raise InputError(
            Diagnostic(f"`start` takes a `State` or a dictionary, not a {type(start).__name__}", None, hint)
        )
    rules.file.require_rules("a `start` that is not a `State` of the same loaded file")
    values = {name: start[name] for name in (dir(start) if isinstance(start, State) else start)}
    names = list(rules._readers)
    for name in values:
        if name not in names:
            raise InputError(Diagnostic(f"there is no state variable `{name}`", None, similar(str(name), names)))
    if len(rules.model.starts) > 1 and (missing := [name for name in names if name not in values]):
        raise InputError(f"the rules have several starts, so `start` must give a value to `{missing[0]}` too")
    return cells_with(values, rules.model.starts[0], rules.model.declared, rules.file.symbols())
