"""The passes that both tiers run, in order. They are few and quick, since a small puzzle waits for them."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from prodsys.compiler.nests import Loop, Nest, Step
from prodsys.compiler.passes import hoisting, ranges, sharing
from prodsys.ir import build
from prodsys.ir.terms import range_size

LONG_LOOP = 32


class Optimiser:
    budget = 60_000  # steps of evaluation that may go into tables

    def __init__(self, passes: Collection[str]) -> None:
        self.passes = passes

    def nests(self, nests: Sequence[Nest]) -> list[Nest]:
        result = list(nests)
        for number, nest in enumerate(nests):
            with suppress(RecursionError, build.TooLarge):  # what is too deep or wide to rearrange stays as it is
                nest = self.rearranged(nest, is_only_rule=len(nests) == 1)
                if "sharing" in self.passes:
                    nest = sharing.shared(nest)
                if "hoisting" in self.passes:
                    nest = nest._replace(steps=tuple(hoisting.hoisted(nest.steps)))
                result[number] = nest
        return result

    def rearranged(self, nest: Nest, is_only_rule: bool) -> Nest:
        steps = self.narrowed(nest.steps)
        if "lists" in self.passes and any(
            isinstance(step, Loop) and range_size(step.local) > LONG_LOOP for step in steps
        ):
            from prodsys.compiler.passes import lists, tables

            tabulator = tables.Tabulator(self.budget)
            for loop in [step for step in steps if isinstance(step, Loop)]:
                steps = lists.listed(steps, loop, tabulator) or steps
        return nest._replace(steps=tuple(steps))

    def narrowed(self, steps: Sequence[Step]) -> list[Step]:
        hoist = hoisting.hoisted if "hoisting" in self.passes else list
        return ranges.narrowed(steps, hoist) if "ranges" in self.passes else hoist(steps)
