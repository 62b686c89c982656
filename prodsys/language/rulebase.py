"""A rule file as chaining reads it: rule by rule, on cells that change in place."""

from functools import cached_property

from prodsys.errors import InputError, Source
from prodsys.ir.model import Cells, Model, Rule
from prodsys.ir.terms import Term
from prodsys.ir.values import BOOL
from prodsys.language.asking import Questions, questions
from prodsys.language.automatic import AutomaticRules
from prodsys.language.facts import Facts
from prodsys.language.faults import Fault
from prodsys.language.lowering.looks import looks_of
from prodsys.language.nodes import statements
from prodsys.language.parsing.parse import parse_expression
from prodsys.language.plain_facts import PlainFacts, PlainRule
from prodsys.language.resolution import resolve_expression
from prodsys.language.rulefile import RuleFile
from prodsys.language.syntax import Expr

MOST_DRAWN = 2000  # cells of a state that is drawn again after each firing


class RuleBase:
    def __init__(self, file: RuleFile, model: Model) -> None:
        """The model may have other starts than the file."""
        self.file, self.model, self.interpreter = file, model, file._interpreter
        self.facts = Facts(self.model)
        self._plain_rules: dict[Rule, PlainRule | None] = {}

    def plain_rule(self, rule: Rule) -> PlainRule | None:
        if rule not in self._plain_rules:
            self._plain_rules[rule] = PlainFacts(self.interpreter, self.file._written[rule.name], rule).whole_rule()
        return self._plain_rules[rule]

    def automatic(self, state: Cells, is_private: bool = False) -> AutomaticRules:
        """In this state. Unless they are private, they are the file's, and good only until it is asked for a move."""
        automatic = self.file._new_automatic(state) if is_private else self.file._automatic
        automatic.settler.move_to(state)
        return automatic

    def as_written(self, start: Cells) -> Cells:
        """A start of the file, before the automatic rules brought it to rest."""
        return self.file._automatic.written_starts.get(start, start) if self.model.automatic else start

    def looks(self, rule: Rule) -> Term:
        """What an instance reads, for refraction and recency."""
        return looks_of(self.interpreter, self.file._written[rule.name], rule)

    @cached_property
    def questions(self) -> Questions:
        return questions(self.interpreter, statements(self.file._merged, "ask"))

    @cached_property
    def goal(self) -> Expr:
        return statements(self.file._merged, "goal")[0].value

    @cached_property
    def deadends(self) -> list[Expr]:
        return [each.value for each in statements(self.file._merged, "deadend")]

    @cached_property
    def is_pictured(self) -> bool:
        """Whether a state is better drawn whole than told by its changes: it has a `show`, or is one small board."""
        declared = self.model.declared
        is_board = len(declared) == 1 and not (declared[0].indices and declared[0].values is BOOL)
        return len(self.model.starts[0]) <= MOST_DRAWN and (is_board or bool(statements(self.file._merged, "show")))

    def expression(self, source: Source) -> Expr:
        """One that a user has typed, with its names resolved."""
        node = parse_expression(source)
        resolve_expression(self.interpreter.names, node)
        return node

    def mistake(self, fault: Fault, what: str | int, state: Cells) -> InputError:
        return self.file._mistake(fault, what, state)
