"""What each name of a rule file means."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from prodsys.errors import Diagnostic, Span, similar
from prodsys.ir.values import Symbol
from prodsys.ir.walk import closure
from prodsys.language.functions import SEARCHES
from prodsys.language.nodes import descendants, is_goal, loop_names
from prodsys.language.syntax import (
    Call,
    Comprehension,
    Declaration,
    Definition,
    Expr,
    Field,
    Name,
)

FOREIGN_NAMES = {
    "True": "write `true`",
    "False": "write `false`",
    **dict.fromkeys(("boolean", "Boolean", "Bool"), "write `bool`"),
    **dict.fromkeys(("int", "Int", "integer", "nat"), "types are finite: write a range such as `0..100`"),
    **dict.fromkeys(("str", "string", "String"), 'types are finite: list the strings, as in `{"a", "b"}`'),
    **dict.fromkeys(("None", "null"), "declare it as a symbol of your own, as in `type T = 1..9 | {None}`"),
    **dict.fromkeys(("set", "Set"), "hold a set as an array of truth values: `state chosen[T]: bool`"),
    **dict.fromkeys(("list", "List"), "write `list(T, N)` for the lists of up to `N` members of `T`"),
    "range": "write a range as `1..N`, with both ends included",
    **dict.fromkeys(("length", "size"), "write `len(s)`"),
    "float": "`decimal(t)` reads a number with a point",
    "open": 'write `read("data.txt")`',
    "strip": "`words(t)` and `lines(t)` leave out the spaces",
    "join": "`[c for part in parts for c in part]` is the text of all the parts",
    "reversed": "write `reverse(s)`",
    "input": 'give it a text with `--input FILE`, or declare it: `const input = read("data.txt")`',
    "forall": "write `all(... for x in S)`",
    "exists": "write `any(... for x in S)`",
}
MOST_HINTS = 20  # finding a similar name takes time for each name there is


class Needs(NamedTuple):
    """What an expression takes from outside itself."""

    locals: frozenset[str]
    state: bool
    size: int  # with its defs written out


class Expansion(NamedTuple):
    """A def, with the defs that it mentions written out."""

    size: int
    depth: int
    reads_goal: bool


class Names:
    """`resolution.py` fills it in. Whatever gets an error is `broken`, and is not looked at again."""

    def __init__(self, declarations: tuple[Declaration, ...]) -> None:
        self.errors: list[Diagnostic] = []
        self.is_too_large = False
        self.broken: set[Expr | Declaration] = set()
        self.definitions = {
            each.name.name: each
            for each in declarations
            if isinstance(each, Definition) and each.keyword != "heuristic"
        }
        self.symbols: dict[str, Symbol] = {}
        self.uses = Counter[str]()  # of each symbol, its declaration included
        self.fields = {"row": 0, "col": 1}
        self.fields_used: set[str] = set()  # of those that a type must name
        self.binders: dict[Name, Name] = {}  # for each use of a local name, where it was introduced
        self.mentions: dict[Declaration, list[Name]] = {}  # the definitions that each one names
        self.stateful = {name for name, each in self.definitions.items() if each.keyword == "state"}
        self.order: list[Definition] = []  # each comes after those that it mentions
        self.expansions: dict[str, Expansion] = {}
        self._needs: dict[Expr, Needs] = {}

    def error(self, node: Expr | Declaration, message: str, hint: str | None = None, span: Span | None = None) -> None:
        self.broken.add(node)
        self.errors.append(Diagnostic(message, span or node.span, hint))

    def suggest(self, name: str, known: Iterable[str]) -> str | None:
        return FOREIGN_NAMES.get(name) or (similar(name, list(known)) if len(self.errors) < MOST_HINTS else None)

    def definition(self, name: Name, keyword: str) -> Definition | None:
        """What a name refers to, if that was declared with `keyword`."""
        found = None if name in self.binders else self.definitions.get(name.name)
        return found if found and found.keyword == keyword else None

    def function(self, call: Call) -> Definition | None:
        """The def that a call refers to. One without parameters does not hide the built-in function of its name."""
        found = self.definitions.get(call.function.name)
        hides = found and found.keyword == "def" and (found.parameters or not call.arguments)
        return found if hides else None

    def def_used(self, node: Expr) -> Definition | None:
        """The def that a node calls or names, if it does."""
        if isinstance(node, Call):
            return self.function(node)
        return self.definition(node, "def") if isinstance(node, Name) else None

    def is_search(self, call: Call) -> bool:
        """Whether a call is one of the built-in `reachable` and `distances`."""
        return call.function.name in SEARCHES and not self.function(call)

    def steps_of(self, search: Call) -> Definition:
        """The def that gives the steps of a search that is not broken."""
        name = search.arguments[1]
        assert isinstance(name, Name)
        return self.definitions[name.name]

    def needs(self, node: Expr) -> Needs:
        if node not in self._needs:
            inside = list(descendants(node))
            own = {name for each in inside if isinstance(each, Comprehension) for name in loop_names(each.loops)}
            names = [each for each in inside if isinstance(each, Name)]
            used = [each.name for each in names if each not in self.binders]
            used += [each.function.name for each in inside if isinstance(each, Call) and self.function(each)]
            self._needs[node] = Needs(
                frozenset(each.name for each in names if each in self.binders and self.binders[each] not in own),
                not self.stateful.isdisjoint(used) or any(isinstance(n, Field) and is_goal(n.base) for n in inside),
                len(inside) + sum(self.expansions[name].size for name in used if name in self.expansions),
            )
        return self._needs[node]

    def needed_by(self, declarations: Iterable[Declaration]) -> set[str]:
        """The definitions that they mention, themselves or through other definitions."""

        def named_in(declaration: Declaration) -> list[str]:
            return [name.name for name in self.mentions[declaration]]

        return closure(chain.from_iterable(map(named_in, declarations)), lambda name: named_in(self.definitions[name]))
