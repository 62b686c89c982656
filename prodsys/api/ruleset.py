"""Loading a rule file, and its states."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, wraps
from inspect import unwrap
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from attrs import evolve

from prodsys.compiler import spaces
from prodsys.compiler.program import Program
from prodsys.errors import InputError, Source
from prodsys.language.layers import read_source
from prodsys.language.model import Cells, Model, Variable
from prodsys.language.plain import plain
from prodsys.language.rulefile import RuleFile, load_source
from prodsys.language.shelf import Shelf, using
from prodsys.language.terms import Const
from prodsys.language.text import make_source, read_file
from prodsys.search.catalog import AND_OR, GAME, PATH
from prodsys.search.space import Space

if TYPE_CHECKING:
    from prodsys.views.artist import Artist
    from prodsys.views.drawing import Drawing

File = str | PathLike[str]
Overrides = str | Iterable[str] | Mapping[str, object]
Loader = TypeVar("Loader", bound=Callable[..., "RuleSet"])

_PDDL = re.compile(r"\s*+(;|\(\s*+define\b)", re.IGNORECASE)
_PDDL_LIMIT = 32 << 20


class Origin(NamedTuple):
    """All that it takes to load a rule set again, on any machine."""

    loader: Callable[..., RuleSet]
    arguments: tuple[Any, ...]
    problem: str | None
    overrides: tuple[str, ...]
    shelf: Shelf


class RuleSet:
    """A checked rule file. What is generated from it is kept, so solving it again is quicker."""

    origin: Origin | None = None
    notation = "rules"  # or "pddl"
    default_heuristic: str | None = None  # where the file has none

    def __init__(self, file: RuleFile, model: Model | None = None) -> None:
        self.file = file
        self.model = model or file.model

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(self.file.problems)

    @property
    def heuristics(self) -> tuple[str, ...]:
        return tuple(self.model.heuristics)

    @property
    def starts(self) -> tuple[State, ...]:
        return tuple(map(self.state, self.model.starts))

    @property
    def uniform_costs(self) -> bool:
        costs = {rule.cost for rule in self.model.rules}
        return len(costs) <= 1 and all(isinstance(cost, Const) for cost in costs)

    @property
    def kind(self) -> str:
        """What it poses: `PATH`, `AND_OR` or `GAME`."""
        return GAME if self.model.game else AND_OR if any(rule.kind != "then" for rule in self.model.rules) else PATH

    @cached_property
    def program(self) -> Program:
        return Program(self.model)

    @cached_property
    def space(self) -> Space:
        return spaces.forward(self.program)

    @cached_property
    def readers(self) -> dict[str, Callable[[Cells], Any]]:
        """For each variable, its value in a state as `State` shows it."""
        return {variable.name: _reader(variable) for variable in self.model.variables}

    @cached_property
    def artist(self) -> Artist:
        from prodsys.views.artist import Artist

        return Artist(self.file, lambda: self.space)

    def for_goal(self, is_watched: bool) -> RuleSet:
        """Perhaps without moves that cannot matter to the goal; unless its states are watched, without such effects."""
        return self

    def condition(self, sets: Sequence[int]) -> str:
        """In words, that each cell holds a code of its set."""
        from prodsys.compiler.cases.describe import condition

        return condition(sets, self.model.variables)

    def state(self, cells: Cells) -> State:
        return State(self, cells)

    def starting_at(self, starts: Iterable[Cells]) -> RuleSet:
        moved = type(self)(self.file, evolve(self.model, starts=tuple(starts)))
        moved.origin = self.origin
        return moved

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as its texts."""
        return _reloaded, (self.origin, None if self.model is self.file.model else self.model.starts)

    def code(self, native: bool = False) -> str:
        """The Python that is generated for a tier."""
        program = self.program
        codes = [program.successors(native), program.goal(native)]
        codes += [program.deadend(native)] if self.model.deadends else []
        codes += [
            program.number(term, f"heuristic_{n}", native) for n, term in enumerate(self.model.heuristics.values(), 1)
        ]
        return "\n\n".join(code.source for code in codes)

    def __repr__(self) -> str:
        return f"<RuleSet {self.name}>"


class State:
    """A state by the names of its variables: `state.on["A"]`, or `state["on"]`. Symbols appear as strings."""

    def __init__(self, rules: RuleSet, cells: Cells) -> None:
        self._rules, self._cells = rules, cells

    def __getitem__(self, name: str) -> Any:
        return self._rules.readers[name](self._cells)

    def __getattr__(self, name: str) -> Any:
        """Asked once for each variable, since a heuristic may read it many times."""
        if name in ("_rules", "_cells") or name not in self._rules.readers:
            raise AttributeError(f"the state has no variable called {name!r}")
        value = self.__dict__[name] = self[name]
        return value

    def __dir__(self) -> list[str]:
        return list(self._rules.readers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and (self._rules.file, self._cells) == (other._rules.file, other._cells)

    def __hash__(self) -> int:
        return hash(self._cells)

    def __repr__(self) -> str:
        return self._rules.file.describe(self._cells)

    def __str__(self) -> str:
        return str(self._drawing_())

    def _repr_svg_(self) -> str:
        from prodsys.views.picture.notebook import state_svg

        return state_svg(self)

    def _drawing_(self) -> Drawing:
        return self._rules.artist.draw(self._cells)


def _reader(variable: Variable) -> Callable[[Cells], Any]:
    """A cell that holds None, as the goal's may, is left out."""
    first, end, values = variable.first, variable.first + variable.size, variable.values
    value_of = cache(lambda code: None if code is None else plain(values[code]))
    if variable.indices is None:
        return lambda cells: value_of(cells[first])
    indices = list(map(plain, variable.indices))

    def read(cells: Cells) -> dict[Any, Any]:
        array = dict(zip(indices, map(value_of, codes := cells[first:end]), strict=False))
        return {index: value for index, value in array.items() if value is not None} if None in codes else array

    return read


def _keeping_origin(loader: Loader) -> Loader:
    @wraps(loader)
    def keep(*arguments: Any, problem: str | None = None, set: Overrides = (), **named: Any) -> RuleSet:
        origin = Origin(keep, (*arguments, *named.values()), problem, override_texts(set), {})
        return _reloaded(origin, None)

    return cast(Loader, keep)


def _reloaded(origin: Origin, starts: Iterable[Cells] | None) -> RuleSet:
    with using(origin.shelf):
        rules: RuleSet = unwrap(origin.loader)(*origin.arguments, problem=origin.problem, set=origin.overrides)
    rules.origin = origin
    return rules if starts is None else rules.starting_at(starts)


@_keeping_origin
def load(file: File, *, problem: str | None = None, set: Overrides = ()) -> RuleSet:
    """Read and check a rule file: a path, or the name of a bundled one.

    `set` holds overrides, as texts (`"N=8"`, `"start at = B"`) or as a mapping (`{"N": 8}`).
    For a PDDL domain, `problem` is the path of the problem file.
    """
    is_pddl = fspath(file).lower().endswith(".pddl")
    source = _read_pddl(file) if is_pddl else read_source(fspath(file))
    if is_pddl or _PDDL.match(source.text):
        return _task(source, None if problem is None else _read_pddl(problem), set)
    return _checked(source, problem, set)


@_keeping_origin
def loads(text: str, *, problem: str | None = None, set: Overrides = ()) -> RuleSet:
    """Like `load`, for the text of a rule file; or of a PDDL domain, with the text of its `problem`."""
    if _PDDL.match((source := make_source("<domain>", text)).text):
        return _task(source, None if problem is None else make_source("<problem>", problem), set)
    return _checked(make_source("<rules>", text), problem, set)


def as_rule_set(rules: RuleSet | File, problem: str | None, set: Overrides) -> RuleSet:
    if isinstance(rules, str | PathLike):
        return load(rules, problem=problem, set=set)
    if not isinstance(rules, RuleSet):
        raise InputError(f"expected a rule file or a rule set, not {rules!r}")
    if problem is not None or set:
        raise InputError("`problem` and `set` apply when a file is loaded: give them to `load`")
    return rules


def _read_pddl(file: File) -> Source:
    """PDDL itself is ASCII, but the comments of published tasks come in all encodings."""
    return read_file(fspath(file), _PDDL_LIMIT, errors="replace")


def _task(domain: Source, problem: Source | None, overrides: Overrides) -> RuleSet:
    from prodsys.api.pddl import load_task

    return load_task(domain, problem, override_texts(overrides))


def _checked(source: Source, problem: str | None, overrides: Overrides) -> RuleSet:
    return RuleSet(load_source(source, problem, override_texts(overrides)))


def override_texts(overrides: Overrides) -> tuple[str, ...]:
    if isinstance(overrides, Mapping):
        overrides = [f"{name} = {str(v).lower() if isinstance(v, bool) else v}" for name, v in overrides.items()]
    return (overrides,) if isinstance(overrides, str) else tuple(overrides)
