"""A model's generated functions, for either tier. Nothing is generated before it is asked for.

On the Python tier a state is a tuple of codes, and a run-time mistake raises `Mistake`. On the native tier it is the
words of `Program.layout`, each function takes its `Code.data` first, and a mistake makes it return -1, or NaN.

The native forms of `successors` and `images` are `f(data, state, out) -> int`. They return how many
records they wrote to `out`: each is a move, `float_bits(cost)` and the words of a child. `out` needs `room` int64s.

Generated code makes one move by itself. `function` and `routine` let the automatic rules follow it.
"""

from collections.abc import Callable, Collection
from functools import cached_property, partial
from math import ceil
from typing import TYPE_CHECKING, Any

from prodsys.compiler import nests
from prodsys.compiler.code import Code
from prodsys.compiler.layout import Layout
from prodsys.compiler.nests import Nest
from prodsys.compiler.passes.joins import joined
from prodsys.compiler.passes.optimiser import Optimiser
from prodsys.compiler.python_tier import PythonTier
from prodsys.ir import build
from prodsys.ir.effects import terms_of
from prodsys.ir.model import Cells, Model
from prodsys.ir.rewriting import from_start, with_goal
from prodsys.ir.searches import has_search
from prodsys.ir.terms import Term
from prodsys.ir.walk import subterms

if TYPE_CHECKING:
    from prodsys.compiler.searches.search import Searches
    from prodsys.native.machine import Routine

Subject = list[Nest] | Term  # what a function is generated from

PASSES = frozenset(
    {"hoisting", "sharing", "ranges", "lists", "inlining", "tables", "masks", "lanes", "chunks", "ranks", "disjoint"}
    | {"graphs", "joins"}
)

LONG = 600  # a `Program.size` that takes about 0.15 s to compile
MOST_PIECES = 12


def _has_search(subject: Subject) -> bool:
    return has_search([subject] if isinstance(subject, Term) else (term for nest in subject for term in nest.terms))


class Program:
    def __init__(self, model: Model, passes: Collection[str] = PASSES) -> None:
        self.model = model
        self.passes = frozenset(passes)
        self._written: dict[tuple[str, bool, int, int], Code] = {}

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.model.variables)

    def function(self, name: str) -> Callable[..., Any]:
        """`successors`, `connectors` or `images` on the Python tier, with every child at rest."""
        function: Callable[..., Any] = getattr(self, name)().python()
        if self.model.automatic:
            from prodsys.compiler import settling

            function = getattr(settling, name)(function, self.automatic().python())
        return function

    def routine(self, name: str) -> "Routine":
        """The same on the native tier. The records of `connectors` are as `AndOrSpace` describes."""
        from prodsys.compiler.chain import chained

        words = self.layout.words
        routine = chained([self.images(native=True)] if name == "images" else self.pieces(name), words)
        if self.model.automatic:
            from prodsys.compiler.native_settling import settled

            automatic = self.automatic(native=True).routine()
            routine = settled(name, routine, automatic, words, self._room_for_records)
        return routine

    def automatic(self, native: bool = False) -> Code:
        """Like `successors`, for the automatic rules. Only the first that it gives counts."""
        return self._rules_code("automatic", self._automatic, native)

    def successors(self, native: bool = False) -> Code:
        """`[(move, child, cost)]` in the order of the conflict set. Each branch of a rule is a child."""
        return self._rules_code("successors", self._rules, native)

    def pieces(self, name: str = "successors") -> list[Code]:
        """Native code, cut into a few runs of rules if it is long and they share neither ranks nor a search."""
        rules = self._rules
        if self.size < LONG or nests.are_ranked(rules) or sum(_has_search([each]) for each in rules) > 1:
            return [self._rules_code(name, rules, native=True)]
        length = ceil(len(rules) / min(self.size * 2 // LONG, MOST_PIECES))
        return [self._rules_code(name, rules[at : at + length], True, at) for at in range(0, len(rules), length)]

    def connectors(self) -> Code:
        """`[(move, kind, children, cost)]` in the order of the conflict set. On the Python tier only."""
        return self._rules_code("connectors", self._rules, native=False)

    def images(self, native: bool = False) -> Code:
        """`[child]`: the state under each map of each symmetry. A record's move is the number of its symmetry."""
        return self._rules_code("images", self._symmetries, native)

    def goal(self, native: bool = False) -> Code:
        """Whether the goal holds, dead end or not."""
        return self.condition(build.all_of(self.model.goal), "goal", native)

    def deadend(self, native: bool = False) -> Code:
        return self.condition(build.any_of(self.model.deadends), "deadend", native)

    def condition(self, term: Term, name: str = "condition", native: bool = False) -> Code:
        """`f(state)` is true or false; natively, `f(data, state)` is 1 or 0."""
        return self._code(name, with_goal(term, self.model.goal_codes), native, "int" if native else "bool")

    def number(self, term: Term, name: str = "number", native: bool = False, *, start: Cells | None = None) -> Code:
        """`f(state)` is the term's value; natively, `f(data, state)` is that as a float.

        `goal.x` reads the model's goal. Given `start`, the function is h(start, state).
        """
        term = with_goal(term, self.model.goal_codes) if start is None else from_start(term, start)
        return self._code(name, term, native, "float")

    @cached_property
    def capacity(self) -> int:
        """The most records that the `pieces` can write."""
        return sum(piece.capacity for piece in self.pieces())

    @cached_property
    def image_capacity(self) -> int:
        return sum(nest.capacity for nest in self._symmetries)

    @cached_property
    def room(self) -> int:
        """How many int64s `out` must hold. The automatic rules need room for a state, and for their own records."""
        automatic = self.automatic(native=True).capacity + 1 if self.model.automatic else 0
        return self._room_for_records + automatic * (self.layout.words + 4)

    @property
    def _room_for_records(self) -> int:
        """The int64s that the records take, and two more for each while they are sorted."""
        return max(self.capacity, self.image_capacity, 1) * (self.layout.words + 4)

    @cached_property
    def size(self) -> int:
        """The number of subterms in the rules: a cheap estimate of how much there is to compile."""
        items = [(*nest.steps, *nest.effects) for nest in self._rules]
        return sum(20 + sum(1 for term in terms_of(each) for _ in subterms(term)) for each in items)

    @cached_property
    def _rules(self) -> list[Nest]:
        rules = [rule for rule in self.model.rules if rule.size]
        return ("joins" in self.passes and joined(rules)) or list(map(nests.of_rule, rules))

    @cached_property
    def _automatic(self) -> list[Nest]:
        return nests.of_automatic(self.model.automatic)

    @cached_property
    def _symmetries(self) -> list[Nest]:
        return [nests.of_symmetry(symmetry, number) for number, symmetry in enumerate(self.model.symmetries)]

    @cached_property
    def _searches(self) -> "Searches":
        from prodsys.compiler.searches.graphs import tabulated
        from prodsys.compiler.searches.search import Searches

        return Searches(tabulated) if "graphs" in self.passes else Searches()

    def _rules_code(self, name: str, rules: list[Nest], native: bool, first: int = 0) -> Code:
        """`first` is the place of the rules among all those of the function."""
        key = name, native, first, len(rules)
        if key not in self._written:
            self._written[key] = self._code(name, rules, native)
        return self._written[key]

    def _code(self, name: str, subject: Subject, native: bool, result: str = "int") -> Code:
        """`result` is the type of a term's value."""
        if not native:
            return self._python_code(name, subject, result)
        from prodsys.compiler.store import stored

        make = partial(self._native_code, name, subject, result)
        return stored(make, name, subject, result, self.model.variables, sorted(self.passes))

    def _python_code(self, name: str, subject: Subject, result: str) -> Code:
        tier = PythonTier(name, grouped=name == "connectors")
        if _has_search(subject):
            from prodsys.compiler.searches.python_tier import PythonSearches

            subject, tier.searches = self._with_questions(subject), PythonSearches(tier)
        if isinstance(subject, Term):
            return tier.term_code(subject, result)
        return tier.rules_code(Optimiser(self.passes).nests(subject))

    def _native_code(self, name: str, subject: Subject, result: str) -> Code:
        from prodsys.compiler.native_tier import NativeTier
        from prodsys.compiler.passes.native import NativeOptimiser

        tier, optimiser = NativeTier(name, self.layout), NativeOptimiser(self.passes, self.layout)
        if _has_search(subject):
            from prodsys.compiler.searches.native_tier import NativeSearches

            subject, tier.searches = self._with_questions(subject), NativeSearches(tier, optimiser.term)
        if isinstance(subject, Term):
            return tier.term_code(optimiser.term(subject), result)
        return tier.rules_code(optimiser.nests(subject))

    def _with_questions(self, subject: Subject) -> Subject:
        """Each `reachable` or `distances` becomes a question to a search, which is a function of its own."""
        change = self._searches.term
        return change(subject) if isinstance(subject, Term) else [nest.with_terms(change) for nest in subject]
