"""Which definitions some declarations need."""

from collections.abc import Iterable

from prodsys.language.names import Names
from prodsys.language.syntax import Declaration


def names_needed(names: Names, declarations: Iterable[Declaration]) -> set[str]:
    """The definitions that they mention, themselves or through other definitions."""
    found: set[str] = set()
    pending = [name for declaration in declarations for name in names.mentions[declaration]]
    while pending:
        if (name := pending.pop().name) not in found and name in names.definitions:
            found.add(name)
            pending += names.mentions[names.definitions[name]]
    return found
