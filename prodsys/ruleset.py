"""A rule set, and its states."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from attrs import evolve

from prodsys import spaces
from prodsys.compiler.program import Program
from prodsys.display import view
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Cells, Model
from prodsys.ir.terms import may_differ
from prodsys.language.given import Override
from prodsys.language.problem_file import ProblemFile, Transition
from prodsys.language.snapshot import SNAPSHOT, Snapshot
from prodsys.scoped import setting
from prodsys.search.catalog import AND_OR, GAME, PATH
from prodsys.search.options import BY_ORDER
from prodsys.search.space import Function, Space

if TYPE_CHECKING:
    from prodsys.language.rulebase import RuleBase
    from prodsys.language.rulefile import RuleFile


class Origin(NamedTuple):
    """All that it takes to load a rule set again, on any machine."""

    loader: Callable[..., RuleSet]
    arguments: tuple[Any, ...]
    problem: str | None
    overrides: tuple[Override, ...]
    snapshot: Snapshot


class RuleSet:
    """A checked rule file. What is generated from it is kept, so solving it again is quicker.

    Users have `name`, `problems`, `heuristics`, `starts` and `code`. The rest is for the package itself.
    """

    _origin: Origin | None = None
    _base: RuleSet | None = None  # the one with other starts, whose generated code this one shares

    def __init__(self, file: ProblemFile, model: Model | None = None) -> None:
        self.file = file
        self.model = model or file.model

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def notation(self) -> str:
        return self.file.notation

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(self.file.problem_names)

    @property
    def heuristics(self) -> tuple[str, ...]:
        return tuple(self.model.heuristics)

    @property
    def starts(self) -> tuple[State, ...]:
        return tuple(map(self.state, self.model.starts))

    @property
    def uniform_costs(self) -> bool:
        if self.model.has_gains or any(rule.cost.high != 0 or rule.cost.low != 0 for rule in self.model.automatic):
            return False
        return not may_differ(rule.cost for rule in self.model.rules)

    @cached_property
    def is_ranked(self) -> bool:
        """Whether some moves may differ in `rank`."""
        return may_differ(rule.rank for rule in self.model.rules)

    def rank(self, state: Cells, move: int) -> float | None:
        """A move's `rank`, as the file has it. None if the move cannot be made."""
        made = self.file.apply(state, move)
        return float(made.rank) if isinstance(made, Transition) else None

    @property
    def kind(self) -> str:
        """What it poses: `PATH`, `AND_OR` or `GAME`."""
        return GAME if self.model.game else AND_OR if any(rule.kind != "then" for rule in self.model.rules) else PATH

    @cached_property
    def program(self) -> Program:
        self.file.require_small_state()
        if self._base is None:
            return Program(self.model)
        program = copy(self._base.program)  # no code depends on the starts
        program.model = self.model
        return program

    @cached_property
    def space(self) -> Space:
        return evolve(self._base.space, starts=self.model.starts) if self._base else spaces.forward(self.program)

    @cached_property
    def _heuristic(self) -> Callable[[str], Function[float]]:
        """The file's heuristic of a name."""
        return self._base._heuristic if self._base else cache(partial(spaces.heuristic, self.program))

    @cached_property
    def _rule_base(self) -> RuleBase:
        """The rules as chaining and proofs read them. Only a rule file has one."""
        from prodsys.language.rulebase import RuleBase

        return RuleBase(cast("RuleFile", self.file), self.model)

    @cached_property
    def _readers(self) -> dict[str, Callable[[Cells], Any]]:
        return self.file.readers()

    @cached_property
    def _draw(self) -> Callable[[Cells], Any]:
        draw: Callable[[Cells], Any] = view("artist")(self.file, lambda: self.space)
        return draw

    def _for_goal(self, is_watched: bool) -> RuleSet:
        """The rule set to search for one plan, which may leave out the moves that cannot matter to the goal.

        Unless somebody watches the states, it may leave out such effects of the other moves too.
        """
        return self

    def _suits_matcher(self) -> bool:
        """Whether `recognize-act` can keep one working memory, or must search the space as other strategies do."""
        return self.kind == PATH

    def _may_make_a_mistake(self) -> bool:
        """Besides a term that fails, two assignments may clash, and automatic rules may never come to rest."""
        terms = [each.term for each in (*self.model.goal, *self.model.deadends)]
        for rule in self.model.rules:
            terms += [*terms_of((*rule.steps, *rule.effects)), rule.cost, rule.rank]
            if not all(each.is_alone for each, _ in assignments(rule.effects)):
                return True
        return bool(self.model.automatic) or any(term.may_fail for term in terms)

    def _by_specificity(self) -> RuleSet:
        """The same rules, with the most specific first."""
        from prodsys.compiler.specificity import by_specificity

        self.file.require_rules("resolution by specificity")
        return RuleSet(self.file, by_specificity(self.model))

    def _condition(self, sets: Sequence[int]) -> str:
        """The condition that each cell holds a code of its set, in the file's own notation."""
        from prodsys.cases.describe import condition

        return condition(sets, self.model.variables)

    def state(self, cells: Cells) -> State:
        return State(self, cells)

    def starting_at(self, starts: Iterable[Cells]) -> RuleSet:
        moved = type(self)(self.file, evolve(self.model, starts=tuple(starts)))
        moved._origin, moved._base = self._origin, self._base or self
        return moved

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as its texts."""
        return reloaded, (self._origin, None if self.model is self.file.model else self.model.starts)

    def code(self, native: bool = False) -> str:
        """The Python that is generated for a tier. Without a goal, that is the matcher's."""
        if not (self.model.has_goal or self.model.game):
            return self._matcher_code(native, BY_ORDER)
        program = self.program
        codes = [program.successors(native), program.goal(native)]
        if self.model.automatic:
            codes.insert(1, program.automatic(native))
        if self.model.deadends:
            codes.append(program.deadend(native))
        for number, term in enumerate(self.model.heuristics.values(), 1):
            codes.append(program.number(term, f"heuristic_{number}", native))
        return "\n\n".join(code.source for code in codes)

    def _matcher_code(self, native: bool, resolve: int) -> str:
        from prodsys.chaining.running import network_for

        return network_for(self._rule_base, resolve, native).code.source

    def __repr__(self) -> str:
        return f"<RuleSet {self.name}>"


class State:
    """A state by the names of its variables: `state.on["A"]`, or `state["on"]`. Symbols appear as strings."""

    def __init__(self, rules: RuleSet, cells: Cells) -> None:
        self._rules, self._cells = rules, cells

    def __getitem__(self, name: str) -> Any:
        return self._rules._readers[name](self._cells)

    def __getattr__(self, name: str) -> Any:
        """Asked once for each variable, since a heuristic may read it many times."""
        if name in ("_rules", "_cells") or name not in self._rules._readers:
            raise AttributeError(f"the state has no variable called {name!r}")
        value = self.__dict__[name] = self[name]
        return value

    def __dir__(self) -> list[str]:
        return list(self._rules._readers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and (self._rules.file, self._cells) == (other._rules.file, other._cells)

    def __hash__(self) -> int:
        return hash(self._cells)

    def __repr__(self) -> str:
        return self._rules.file.describe(self._cells)

    def __str__(self) -> str:
        return str(self._drawing_())

    def _repr_svg_(self) -> str:
        return str(view("state svg")(self))

    def _drawing_(self) -> Any:
        """A `Drawing`, as `views` defines it."""
        return self._rules._draw(self._cells)


def reloaded(origin: Origin, starts: Iterable[Cells] | None) -> RuleSet:
    with setting(SNAPSHOT, origin.snapshot):
        rules = origin.loader(*origin.arguments, origin.problem, origin.overrides)
    rules._origin = origin
    return rules if starts is None else rules.starting_at(starts)
