"""What a rule file uses: the names that nothing mentions, and the variables that each rule reads and writes."""

from collections.abc import Iterable

from prodsys.errors import Diagnostic, Source
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Model
from prodsys.ir.walk import variables_read
from prodsys.language import syntax
from prodsys.language.names import Names
from prodsys.language.nodes import descendants, introduced
from prodsys.language.problem_file import Footprint
from prodsys.language.syntax import Definition, Name


def unused(names: Names, rules: Iterable[syntax.Rule], source: Source) -> list[Diagnostic]:
    """A warning for each definition or `let` in this source that is never used."""
    mentioned = {name.name for mentions in names.mentions.values() for name in mentions}
    read_locals = set(names.binders.values())
    found = [each for each in names.definitions.values() if each.name.name not in mentioned]
    for rule in rules:
        lets = (each for each in rule.clauses if isinstance(each, Definition))
        found += [each for each in lets if read_locals.isdisjoint(introduced(each.name))]
    return [
        Diagnostic(f"the `{each.keyword}` `{each.name.name}` is never used", each.name.span)
        for each in found
        if each.span.source is source and not _declares_names_in_use(names, each)
    ]


def _declares_names_in_use(names: Names, definition: Definition) -> bool:
    """Whether a type is there for the sake of its symbols, or of the names that it gives to a tuple's fields."""
    nodes = list(descendants(definition.value)) if definition.keyword == "type" else []
    fields = {name.name for node in nodes if isinstance(node, syntax.TupleType) for name, _ in node.fields}
    has_used_symbol = any(isinstance(node, Name) and names.uses[node.name] > 1 for node in nodes)
    return has_used_symbol or not fields.isdisjoint(names.fields_used)


def footprints(model: Model) -> dict[str, Footprint]:
    """A move includes the automatic rules that may follow it, and its worth depends on what the dead ends read."""
    deadends = [each.term for each in model.deadends]
    automatic = [part for rule in model.automatic for part in (*rule.steps, *rule.effects)]
    automatic_effects = [effect for rule in model.automatic for effect in rule.effects]
    return {
        rule.name: Footprint(
            {each.name for each in variables_read([*terms_of([*rule.steps, *rule.effects, *automatic]), *deadends])},
            {each.variable.name for each, _ in assignments([*rule.effects, *automatic_effects])},
        )
        for rule in model.rules
    }
