"""An estimate for an abstraction, as one for real states: codes become digits, and offsets are taken off."""

from collections.abc import Callable

from prodsys.backward.subgoals import Subgoals
from prodsys.cases.case import members
from prodsys.compiler.layout import Layout
from prodsys.compiler.runtime import read_cell
from prodsys.heuristics.abstraction.abstraction import Abstraction
from prodsys.ir.model import Cells
from prodsys.native.machine import Floats, Ints, Record, Routine
from prodsys.search.space import Function


class Translation(Record):
    estimate: Routine
    words: int
    digits: Ints  # a state in which each cell holds its digit
    grouped_count: int
    grouped: Ints  # for each grouped cell: its field, how many intervals it has, and their starts
    gaining_count: int
    gaining: Ints  # for each cell with a potential: its field, and its place in `potentials`
    potentials: Floats
    time_count: int
    times: Ints  # their fields


def for_states(estimate: Function[float], abstraction: Abstraction, layout: Layout) -> Function[float]:
    intervals, potentials, times = abstraction.intervals, abstraction.potentials, abstraction.times
    if not intervals.starts and not potentials and not times:
        return estimate

    def python() -> Callable[[Cells], float]:
        of_digits = estimate.python()

        def of_state(state: Cells) -> float:
            digits = intervals.of_state(state)
            h = of_digits(digits)
            for cell, potential in potentials.items():
                h -= potential[digits[cell]]
            return max(h - max(map(state.__getitem__, times)), 0) if times else h

        return of_state

    def native() -> Routine:
        assert estimate.native is not None
        grouped, gaining, values = list[int](), list[int](), list[float]()
        for cell, starts in intervals.starts.items():
            grouped += [*layout.fields[cell].place, len(starts), *starts]
        for cell, potential in potentials.items():
            gaining += [*layout.fields[cell].place, len(values)]
            values += potential
        translation = Translation(
            estimate=estimate.native(),
            words=layout.words,
            digits=Ints.zeros(layout.words),
            grouped_count=len(intervals.starts),
            grouped=Ints.of(grouped),
            gaining_count=len(potentials),
            gaining=Ints.of(gaining),
            potentials=Floats.of(values),
            time_count=len(times),
            times=Ints.of(each for cell in times for each in layout.fields[cell].place),
        )
        return Routine(_estimate, translation, pure=estimate.native().pure and not grouped)

    return Function(python, native, keep=not intervals.starts)  # two searches at once must not share `digits`


def for_subgoals(estimate: Function[float], abstraction: Abstraction, subgoals: Subgoals) -> Function[float]:
    """A subgoal gets the greatest potential of the digits that it allows."""
    potentials, of_bits = abstraction.potentials, estimate.python()

    def of_subgoal(subgoal: int) -> float:
        h, sets = of_bits(subgoal), subgoals.sets(subgoal)
        for cell, potential in potentials.items():
            has_bits = subgoals.sizes[cell] == abstraction.intervals.sizes[cell] == len(potential)
            h -= max(map(potential.__getitem__, members(sets[cell])) if has_bits else potential, default=0)
        return h

    return Function.plain(of_subgoal) if potentials else estimate


def _estimate(translation: Translation, state: Ints) -> float:
    digits = _digits(translation, state) if translation.grouped_count else state
    h = translation.estimate.measure(digits)
    for number in range(translation.gaining_count):
        cell = translation.gaining.at(4 * number)
        h -= translation.potentials[cell[3] + read_cell(cell, digits)]
    least = h
    for number in range(translation.time_count):
        least = min(least, max(h - read_cell(translation.times.at(3 * number), state), 0.0))
    return least


def _digits(translation: Translation, state: Ints) -> Ints:
    digits, cell = translation.digits, translation.grouped
    for word in range(translation.words):
        digits[word] = state[word]
    for _ in range(translation.grouped_count):
        code, digit, candidates = read_cell(cell, state), 0, cell[3]
        while candidates > 1:  # a binary search for the last start that is not above the code
            half = candidates >> 1
            digit += half if cell[4 + digit + half] <= code else 0
            candidates -= half
        digits[cell[0]] ^= (code ^ digit) << cell[1]
        cell = cell.at(4 + cell[3])
    return digits
