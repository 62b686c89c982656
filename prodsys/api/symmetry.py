"""Searching one state of each symmetric class, where that cannot change the answer."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import evolve

from prodsys.api.formulation import Formulation
from prodsys.api.ruleset import RuleSet
from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.language.model import Cells
from prodsys.language.terms import Term
from prodsys.search.games import GameSpace
from prodsys.search.monitor import Monitor
from prodsys.search.outcomes import Stopped
from prodsys.search.space import Function, Space
from prodsys.symmetry.forms import Unprovable
from prodsys.symmetry.groups import Group
from prodsys.symmetry.orbits import LARGEST, Orbits
from prodsys.symmetry.proof import Prover
from prodsys.symmetry.quotient import lifted, quotient

if TYPE_CHECKING:
    from prodsys.native.machine import Routine

T = TypeVar("T")

_PROVED = "Symmetric states count as one. `--no-symmetry` keeps them apart."
_TESTED = (
    "Symmetric states count as one, and each class was tested. `--no-symmetry` keeps them apart, and may be quicker."
)
_IN_PART = "The symmetries combine in too many ways, so only the first were used: a class may count several times."


class _Unusable(InputError):
    """The symmetries are not refuted, but the search cannot rely on them. The message says why."""


def by_class(
    attempt: Callable[[Formulation], T], rules: RuleSet, posed: Formulation, estimate: Term | None, monitor: Monitor
) -> T:
    """Make the attempt on the classes, or failing that on the states. `estimate` is the heuristic, if in the file."""
    try:
        return attempt(_reduced(rules, posed, estimate, monitor))
    except Stopped:
        return attempt(posed)
    except _Unusable as why:
        return attempt(
            posed._replace(notes=(*posed.notes, f"The symmetries were not used: {why.diagnostics[0].message}."))
        )


def _reduced(rules: RuleSet, posed: Formulation, estimate: Term | None, monitor: Monitor) -> Formulation:
    space, game, orbits = posed.space, rules.model.game, Orbits(rules.program)
    reduced = posed._replace(mistake=partial(_explained, rules, orbits))
    terms = [game.maximize, game.payoff] if game and isinstance(space, GameSpace) else []
    with reduced.explaining():
        # A search needs h to be admissible on every member, and that is promised only of states that can be reached.
        starts = set(space.starts)
        h_matters = bool(space.heuristic and (terms or any(not starts >= {*orbits.images(each)} for each in starts)))
        if h_matters and estimate is None:
            raise _Unusable(f"`{posed.heuristic}` may tell symmetric states apart")
        group, is_proved = _group(rules, [*terms, estimate] if h_matters and estimate else terms, monitor)
        least = _representative(group, rules) if group and (is_proved or group.is_whole) else orbits.representative()
        notes = [_TESTED] if not is_proved else [_PROVED] if group and group.is_whole else [_PROVED, _IN_PART]
        safe = space if is_proved else _tested(space, orbits, least, h_matters)
        reduced = reduced._replace(notes=(*posed.notes, *notes))
        if isinstance(safe, GameSpace):  # its line of play holds real positions, and only its table holds classes
            return reduced._replace(space=evolve(safe, representative=least))
        return reduced._replace(space=quotient(safe, least), plan=lambda path: posed.plan(lifted(path, space, least)))


def _group(rules: RuleSet, terms: list[Term], monitor: Monitor) -> tuple[Group | None, bool]:
    """If the maps are permutations, their group; and whether it is proved to keep the rules and the terms."""
    group, prover = None, Prover(rules.model, monitor.check)
    with suppress(Unprovable):
        group = Group(prover.permutations(), prover.codes, monitor.check)
        return group, all(prover.keeps(each, terms) for each in group.generators)
    return group, False


def _representative(group: Group, rules: RuleSet) -> Function[Cells]:
    def native() -> "Routine":
        from prodsys.symmetry.packed import representative

        return representative(group, rules.program.layout)

    return Function(group.representative, native)


def _tested(space: Space, orbits: Orbits, least: Function[Cells], h_matters: bool) -> Space:
    is_game = isinstance(space, GameSpace)
    tests, numbers = (
        ["is_goal", "is_deadend", *["maximizes"] * is_game],
        ["heuristic"] * h_matters + ["payoff"] * is_game,
    )
    functions: dict[str, Any] = {
        name: orbits.unanimous(function, name in numbers)
        for name in tests + numbers
        if (function := getattr(space, name))
    }
    return evolve(space, successors=orbits.unanimous_successors(space, quotient(space, least)), **functions)


def _explained(rules: RuleSet, orbits: Orbits, state: Cells) -> InputError:
    """A counterexample. Without one the search begins again on real states, and meets any mistake that is real."""
    from prodsys.analysis.mirror import Mirror

    try:
        members = orbits.members(state)
    except Mistake as mistake:
        return rules.file.explain_mistake(*mistake.args)
    mirror = Mirror(rules.program, rules.space)
    for member in members:
        with suppress(Mistake):
            if (found := mirror.fault(member)) and found[1] != "making a mistake":
                span, what, image = found
                notes = (f"it maps: {rules.file.describe(member)}", f"to: {rules.file.describe(image)}")
                hint = "mend or remove it, or search with `--no-symmetry`"
                return InputError(
                    Diagnostic(f"this `symmetry` joins two states that differ in {what}", span, hint, notes)
                )
    if len(members) > LARGEST:
        return _Unusable(f"they could not be proved from the rules, and a class of over {LARGEST} is too large to test")
    return _Unusable("symmetric states differ in the heuristic, or in making a mistake")
