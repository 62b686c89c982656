"""Searching one state of each symmetric class, where that cannot change the answer."""

from collections import Counter
from contextlib import suppress
from functools import partial
from textwrap import shorten
from typing import Any
from weakref import WeakKeyDictionary

from attrs import evolve

from prodsys.errors import Diagnostic, InputError, Mistake, Span
from prodsys.ir.model import Cells, Model
from prodsys.ir.terms import Term
from prodsys.ruleset import RuleSet
from prodsys.search.games import GameSpace
from prodsys.search.monitor import Monitor
from prodsys.search.space import Function, Space
from prodsys.solving.formulation import Formulation, UnusableSymmetry
from prodsys.solving.heuristics import DERIVED, Given
from prodsys.symmetry import packed
from prodsys.symmetry.counterexamples import Refuter
from prodsys.symmetry.forms import Unprovable
from prodsys.symmetry.groups import Group
from prodsys.symmetry.orbits import LARGEST, Orbits
from prodsys.symmetry.permutations import Permutation
from prodsys.symmetry.proof import Prover
from prodsys.symmetry.quotient import lifted, quotient

_PROVED = "Symmetric states count as one. `--no-symmetry` keeps them apart."
_TESTED = (
    "Symmetric states count as one, and each class was tested. `--no-symmetry` keeps them apart, and may be quicker."
)
_IN_PART = "The symmetries combine in too many ways, so only the first were used: a class may count several times."

_KNOWN: WeakKeyDictionary[RuleSet, dict[tuple[Term, ...], tuple[Group | None, bool]]] = WeakKeyDictionary()


def by_class(rules: RuleSet, posed: Formulation, heuristic: Given | None, monitor: Monitor) -> Formulation:
    space, game, orbits = posed.space, rules.model.game, Orbits(rules.program)
    reduced = posed._replace(mistake=partial(_explained, rules, orbits))
    with reduced.explaining():
        terms = (game.maximize, game.payoff) if game and isinstance(space, GameSpace) else ()
        estimates = _estimates_to_keep(rules, posed, heuristic, orbits, monitor)
        group, is_proved = _group(rules, (*terms, *estimates), monitor)
        if rules.model.automatic and not is_proved:
            group = None  # an image need not be at rest, and `orbits` lets it settle
        least = _representative(group, rules) if group and (is_proved or group.is_whole) else orbits.representative()
        notes = [_PROVED if is_proved else _TESTED]
        if is_proved and not (group and group.is_whole):
            notes.append(_IN_PART)
        safe = space if is_proved else _tested(space, orbits, least, bool(estimates))
        reduced = reduced._replace(notes=(*posed.notes, *notes))
        if isinstance(safe, GameSpace):  # its line of play holds real positions, and only its table holds classes
            return reduced._replace(space=evolve(safe, representative=least))
        return reduced._replace(space=quotient(safe, least), plan=lambda path: posed.plan(lifted(path, space, least)))


def _estimates_to_keep(
    rules: RuleSet, posed: Formulation, given: Given | None, orbits: Orbits, monitor: Monitor
) -> tuple[Term, ...]:
    """The heuristic, if symmetric states must agree on it.

    In a game they must. Elsewhere it need only be admissible, but a representative may be a state that cannot be
    reached, of which nothing is promised, unless the images of the starts are starts too.
    """
    name, starts, is_game = posed.heuristic, set(posed.space.starts), isinstance(posed.space, GameSpace)
    if name is None or (not is_game and all(starts.issuperset(orbits.images(start)) for start in starts)):
        return ()
    if given in (None, name) and name in rules.heuristics:
        return (rules.model.heuristics[name],)
    if given in (None, name) and name in DERIVED:
        with suppress(Unprovable):
            if _keep_tokens(Prover(rules.model, monitor.check).permutations(), rules.model):
                return ()
    raise UnusableSymmetry(f"`{name}` may not hold for the images of the states that can be reached")


def _keep_tokens(permutations: list[Permutation], model: Model) -> bool:
    """Whether a value that an array starts with just once is kept in it. Derived heuristics assume no more."""
    for variable in model.variables:
        cells = range(variable.first, variable.first + variable.size)
        counts = Counter(model.starts[0][cell] for cell in cells)
        tokens = [code for code, times in counts.items() if times == 1 and variable.size > 1]
        for source, table in (each[cell] for each in permutations for cell in cells if tokens):
            if source not in cells or (table and any(table[code] != code for code in tokens)):
                return False
    return True


def _group(rules: RuleSet, terms: tuple[Term, ...], monitor: Monitor) -> tuple[Group | None, bool]:
    """The group of the maps, or None unless they are permutations, and whether it provably keeps rules and terms."""
    known = _KNOWN.setdefault(rules._base or rules, {})  # the proof does not depend on the starts
    if terms not in known:
        group, is_proved, prover = None, False, Prover(rules.model, monitor.check)
        with suppress(Unprovable):
            group = Group(prover.permutations(), prover.codes, monitor.check)
            is_proved = all(prover.keeps(each, terms) for each in group.generators)
        known[terms] = group, is_proved
    return known[terms]


def _representative(group: Group, rules: RuleSet) -> Function[Cells]:
    return Function(group.representative, lambda: packed.representative(group, rules.program.layout))


def _tested(space: Space, orbits: Orbits, least: Function[Cells], h_matters: bool) -> Space:
    tests, numbers = ["is_goal", "is_deadend"], ["heuristic"] if h_matters else []
    if isinstance(space, GameSpace):
        tests.append("maximizes")
        numbers.append("payoff")
    functions: dict[str, Any] = {
        name: orbits.unanimous(function, name in numbers)
        for name in tests + numbers
        if (function := getattr(space, name))
    }
    return evolve(space, successors=orbits.unanimous_successors(space, quotient(space, least)), **functions)


def _explained(rules: RuleSet, orbits: Orbits, state: Cells) -> InputError:
    """Why the search of classes failed in this state: a counterexample to a symmetry, if there is one.

    Otherwise the error is `UnusableSymmetry`, and the search that follows on real states meets any real mistake.
    """
    refuter, suspects = Refuter(rules.program, rules.space), [state]
    with suppress(Mistake):  # natively, a state is blamed for the classes of its children too
        suspects += [child for _, child, _ in rules.space.successors.python()(state)]
    try:
        classes = list(map(orbits.members, suspects))
        one_way = [members[0] for members in classes if not _leads_back(members, orbits)]
    except Mistake as mistake:
        return rules.file.explain_mistake(*mistake.args)
    doubtful = ["making a mistake", "their moves"] if one_way else ["making a mistake"]
    for member in classes[0] + one_way:
        with suppress(Mistake):
            if (found := refuter.counterexample(member)) and found[1] not in doubtful:
                return _refutation(rules, member, *found)
    if one_way:
        return UnusableSymmetry("one of the maps cannot be undone")
    if max(map(len, classes)) > LARGEST:
        return UnusableSymmetry(
            f"they could not be proved from the rules, and a class of over {LARGEST} is too large to test"
        )
    return UnusableSymmetry("symmetric states differ in the heuristic, or in making a mistake")


def _leads_back(members: list[Cells], orbits: Orbits) -> bool:
    return len(members) > LARGEST or all(members[0] in orbits.members(each) for each in members)


def _refutation(rules: RuleSet, state: Cells, span: Span, what: str, image: Cells) -> InputError:
    notes = []
    for lead, each in (("it maps", state), ("to", image)):
        notes.append(f"{lead}: {rules.file.describe(each)}")
        if what == "their moves":
            moves = dict.fromkeys(rules.file.move_name(arc[0]) for arc in rules.space.successors.python()(each))
            notes.append(f"  whose moves are: {shorten(' '.join(moves), 200) or 'none'}")
    hint = "mend or remove it, or search with `--no-symmetry`"
    return InputError(Diagnostic(f"this `symmetry` joins two states that differ in {what}", span, hint, tuple(notes)))
