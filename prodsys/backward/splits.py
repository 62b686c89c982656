"""The states from which one move leads into a box, found by splitting no further than that box needs.

Each move has a tree of regions, which grows as questions reach it. A question passes over every part whose outcome
cannot meet its box. A wide cell of which it leaves few codes is cut down to those at once. Where too many parts are
left, it stops splitting, and gives a box around them all.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial, reduce
from operator import or_
from typing import NamedTuple

from prodsys.backward.boxes import Boxes, Packed, around, is_inside
from prodsys.cases.case import members, set_of
from prodsys.cases.open_values import codes_of, possible
from prodsys.cases.outcomes import Outcome, Runner
from prodsys.cases.partial import Open, Value, Varying, bounds, cause_of, spread
from prodsys.cases.regions import Region, common, holding, split, without
from prodsys.ir.terms import Number

_MOST_COSTS = 4096  # that a box around several parts may stand for
_FEW_CODES = 32  # of a wide cell, which are quicker to run afresh than to find in the tree
_FEW_STATES = 1 << 14  # for so few, even a term that can only be run has a tree
_GROUP = 12  # neighbouring parts that one test can rule out


class Origin(NamedTuple):
    box: Packed
    cost: Number
    is_exact: bool  # otherwise only some states of the box lead there at this cost


class _Part:
    """A region, and once it has been run, what the move does in it."""

    __slots__ = ("after", "before", "cause", "cost", "old", "open", "pieces", "region", "tables", "wide", "written")

    def __init__(self, region: Region, before: Packed, after: int, old: int = -1) -> None:
        self.region, self.before = region, before
        self.after = after  # bits that hold every state that it leads to
        self.old = old  # bits that hold all that the cells which it may write had before
        self.written = -1  # all the bits of the cells that it may write; -1 until it has been run
        self.cause: Varying | None = None  # what must be split whatever the question
        self.cost: Value = 0
        self.tables: list[Callable[[int], int]] = []  # for a cell that one old cell decides, what a box asks of that
        self.open: list[tuple[int, Varying]] = []  # the bits that an open value may give, and its cause
        self.wide: list[tuple[int, range, Value]] = []  # the place of each wide cell that it writes, and what it gives
        self.pieces: dict[int, list[_Group]] = {}  # by the identity of the cause


class _Group:
    __slots__ = ("after", "old", "parts")

    def __init__(self, parts: list[_Part]) -> None:
        self.parts = parts
        self.summarise()

    def summarise(self) -> None:
        self.after, self.old = reduce(or_, (p.after for p in self.parts)), reduce(or_, (p.old for p in self.parts))


class Splits:
    """`run` gives the outcome in a part of the region. With `strict`, a state that stays as it is has no move."""

    def __init__(
        self, runner: Runner, boxes: Boxes, run: Callable[[Region], Outcome], region: Region, strict: bool = False
    ) -> None:
        self._runner, self._boxes, self._run, self._is_strict = runner, boxes, run, strict
        self._patience = 1 if runner.model.automatic else 8  # splits for each part allowed; settling is slow
        with runner.evaluator.watching() as reads:
            outcome = run(region)
        is_opaque = runner.evaluator.is_opaque
        self.applies = outcome.region is not None
        self.writes = frozenset(outcome.writes)
        self.touches = frozenset(reads | self.writes)  # the only cells that matter to it
        self.size = 0  # parts in its tree
        if outcome.region is not None:
            outcome = outcome._replace(region={c: codes for c, codes in outcome.region.items() if c in self.touches})
        self._root = _Part({}, boxes.everything, 0)
        self._learn(self._root, outcome)
        self._has_tree = not (is_opaque and boxes.has_more_states(self._root.before, self.touches, _FEW_STATES))
        self._constants = {cell: int(code) for cell, code in outcome.writes.items() if not isinstance(code, tuple)}
        self._wide = [(cell, place) for cell, place in boxes.wide.items() if cell in self.touches]

    def forget(self) -> None:
        self._root.pieces, self.size = {}, 0

    def origins(self, wanted: Packed, most: float, only_new: bool = False) -> list[Origin]:
        """Disjoint and exact, if that takes no more than about `most` parts.

        With `only_new`, parts that lie inside `wanted` itself are left out.
        """
        if not self.applies:
            return []
        exact: list[tuple[_Part, Packed]] = []
        unsure: list[tuple[_Part, Packed, Varying]] = []
        self._examine([self._first(wanted)], wanted, only_new, exact, unsure)
        cells: dict[int, None] = {}  # those that were split
        done = 0
        while done < len(unsure):
            parts = max(len(unsure) - done + len(exact) // 4, done // self._patience)
            if parts > most and (rough := _roughly([*exact, *unsure[done:]])):
                return rough
            part, box, cause = unsure[done]
            done, cells[cause.cell] = done + 1, None
            pieces = self._shrunk(part, box, cause) or self._pieces(part, cause, wanted, only_new)
            self._examine(pieces, wanted, only_new, exact, unsure)
        by_cost = defaultdict(list)
        for part, box in exact:
            by_cost[bounds(part.cost)[0] + 0].append(box)
        merged = partial(self._boxes.merged, cells=list(reversed(cells)))
        return [Origin(box, cost, True) for cost, boxes in by_cost.items() for box in merged(boxes)]

    @cached_property
    def changing(self) -> Packed | None:
        """A box around the states that it changes, if that leaves any out.

        Many a move does nothing where a cell already has the code that it gives.
        """
        region, sizes = dict(self._root.region), self._boxes.sizes
        for cell, code in self._constants.items():
            others, already = without(region[cell], code), {**region, cell: holding([code], sizes[cell])}
            if others and others != region[cell] and self._run(already).region is None:
                region[cell] = others
        return None if region == self._root.region else self._boxes.packed(region)

    def _first(self, wanted: Packed) -> _Part:
        """A term that can only be run needs all that it reads. So it gets all that the question says, and no tree."""
        if self._has_tree:
            return self._root
        sets = self._boxes.sets(wanted)
        region = dict(self._root.region)
        for cell in self.touches - self.writes:
            region[cell] = common(region[cell], sets[cell]) if cell in region else sets[cell]
        return _Part(region, self._boxes.packed(region), -1 if all(region.values()) else 0)

    def _shrunk(self, part: _Part, box: Packed, cause: Varying) -> list[_Part]:
        """The piece that the question leaves of its wide cells, if one has few codes. It is not kept in the tree."""
        sizes = [(len(box.spans[place]), len(part.before.spans[place])) for _, place in self._wide]
        if cause.codes or not any(new <= min(_FEW_CODES, old // 2) for new, old in sizes):
            return []
        region = {**part.region, **{cell: box.spans[place] for cell, place in self._wide}}
        return [_Part(region, part.before, -1)]

    def _pieces(self, part: _Part, cause: Varying, box: Packed, only_new: bool) -> Iterator[_Part]:
        """Those that pass two quick tests, which are made on whole groups first."""
        if (groups := part.pieces.get(id(cause))) is None:
            regions = split(part.region, cause, self._boxes.sizes)
            packed = zip(regions, map(self._boxes.packed, regions), strict=True)
            after, written, self.size = part.after, part.written, self.size + len(regions)
            parts = [_Part(each, old, (old.bits | written) & after, old.bits & written) for each, old in packed]
            groups = part.pieces[id(cause)] = [_Group(parts[n : n + _GROUP]) for n in range(0, len(parts), _GROUP)]
        anything, spare = self._boxes.subgoals.anything, self._boxes.subgoals.spare
        wanted, unwanted, only_new = box.bits, ~box.bits, only_new and not box.spans
        for group in groups:
            if (not only_new or group.old & unwanted) and (wanted & group.after) + anything & spare == spare:
                for each in group.parts:
                    if (not only_new or each.old & unwanted) and (wanted & each.after) + anything & spare == spare:
                        is_new = each.written < 0
                        yield each
                        if is_new:
                            group.summarise()

    def _examine(
        self,
        parts: Iterator[_Part] | list[_Part],
        wanted: Packed,
        only_new: bool,
        exact: list[tuple[_Part, Packed]],
        unsure: list[tuple[_Part, Packed, Varying]],
    ) -> None:
        """Put each part that may lead into `wanted` in one of the two lists, with the box of its states that may."""
        anything, spare, bits = self._boxes.subgoals.anything, self._boxes.subgoals.spare, wanted.bits
        for part in parts:
            if part.written < 0 and part.after:
                self._learn(part, self._run(part.region))
            if (bits & part.after) + anything & spare != spare:
                continue
            before = (bits | part.written) & part.before.bits
            for of_source in part.tables:
                before &= of_source(bits)
            if before + anything & spare != spare:
                continue
            cause = part.cause or next((cause for may_give, cause in part.open if may_give & ~bits), None)
            box: Packed | None = Packed(before, ())
            if wanted.spans:
                box, cause = self._with_spans(part, before, wanted, cause)
            if box is None or (only_new and before | bits == bits and is_inside(box, wanted)):
                continue
            if cause:
                unsure.append((part, box, cause))
            else:
                exact.append((part, box))

    def _with_spans(
        self, part: _Part, bits: int, wanted: Packed, cause: Varying | None
    ) -> tuple[Packed | None, Varying | None]:
        """The same work for the wide cells."""
        boxes, frame = self._boxes, list(wanted.spans)
        for place, may_give, _ in part.wide:
            if may_give.start >= frame[place].stop or frame[place].start >= may_give.stop:
                return None, None
            frame[place] = part.before.spans[place]
        spans = list(map(common, part.before.spans, frame))
        for place, may_give, value in part.wide:
            target = wanted.spans[place]
            if isinstance(value, Varying):
                fitting = set_of(old for old, new in spread(value, value.codes) if int(new) in target)
                bits &= boxes.subgoals.of_box({value.cell: fitting})
            elif isinstance(value, Open) and value.line:
                source = boxes.wide[value.cause.cell]
                spans[source] = common(spans[source], value.line.giving(target.start, target.stop - 1))
            elif isinstance(value, Open) and common(may_give, target) != may_give:
                cause = cause or value.cause
        return Packed(bits, tuple(spans)) if all(spans) and boxes.has_states(bits) else None, cause

    def _learn(self, part: _Part, outcome: Outcome) -> None:
        boxes, subgoals = self._boxes, self._boxes.subgoals
        if outcome.region is None:
            part.written = part.after = 0
            return
        part.region, part.before, part.cost = outcome.region, boxes.packed(outcome.region), outcome.cost
        changes = self._runner.changes(outcome.writes, part.region) if self._is_strict else 1
        causes = (cause_of(each) for each in (outcome.cost, changes) if isinstance(each, Varying | Open))
        part.cause = outcome.undecided or next(causes, None)
        written = boxes.mask(outcome.writes.keys() - boxes.wide.keys())
        after = part.before.bits & ~written
        part.wide, part.open, part.tables = [], [], []
        for cell, value in outcome.writes.items():
            if cell in boxes.wide:
                part.wide.append((boxes.wide[cell], codes_of(value, boxes.sizes[cell]), value))
                continue
            may_give = codes_of(value, boxes.sizes[cell]) << subgoals.offsets[cell]
            after |= may_give
            if isinstance(value, Open):
                part.open.append((may_give, value.cause))
            elif isinstance(value, Varying):
                part.tables.append(subgoals.origins(cell, value.cell, members(value.codes), value.values))
        part.old, part.after, part.written = part.before.bits & written, after, written  # last, in case of Ctrl-C


def _roughly(parts: list[tuple[_Part, Packed] | tuple[_Part, Packed, Varying]]) -> list[Origin]:
    """A box for each cost that the parts may have. None at all if the costs are too little known to be listed."""
    by_cost: dict[Number, Packed] = {}
    for part, box, *_ in parts:
        if (costs := _costs(part.cost)) is None:
            return []
        for cost in costs:
            by_cost[cost + 0] = around(by_cost.get(cost, box), box)
    return [Origin(by_cost[cost], cost, False) for cost in sorted(by_cost)]


def _costs(cost: Value) -> Collection[Number] | None:
    (low, high), values = bounds(cost), possible(cost)
    if values is None and isinstance(low, int) and isinstance(high, int) and high - low < _MOST_COSTS:
        return range(low, high + 1)
    return values
