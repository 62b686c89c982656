"""The evaluator of partly known states, as the abstraction uses it."""

from prodsys.cases.approximate import Approximator
from prodsys.cases.partial import Open, Value
from prodsys.cases.regions import Region, cut_at

_FEW_CODES = 8  # a table over so few is quick enough


class Forgetful(Approximator):
    """It can be told to know a free cell only by its bounds. That is much quicker than a table over its codes."""

    forgets = False

    def cell(self, cell: int, box: Region) -> Value:
        if self.forgets and cell not in box and cell not in self.changed and self.sizes[cell] > _FEW_CODES:
            return Open(0, self.sizes[cell] - 1, cut_at(cell))
        return super().cell(cell, box)


def work_done(evaluator: Approximator) -> int:
    """In steps."""
    return int(evaluator.budget.spent) + evaluator.steps
