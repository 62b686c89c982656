"""The goal of an abstraction is a list of *covers*: lists of boxes. Every goal state lies in some box of each cover."""

from collections.abc import Callable, Sequence

from prodsys.cases.case import EVERYWHERE, Box, TooManyCases, intersection
from prodsys.cases.flatten import Flattener
from prodsys.cases.outcomes import Runner
from prodsys.cases.partial import Names
from prodsys.cases.regions import Region, is_wide, split
from prodsys.heuristics.abstraction.evaluator import work_done
from prodsys.ir.model import Model
from prodsys.ir.terms import Term
from prodsys.ir.walk import variables_read

Cover = Sequence[Box]

_MOST_PARTS = 256  # of a condition that does not flatten
_MOST_PRODUCT = 4096  # boxes, where covers are multiplied out


def goal_regions(model: Model, steps: int, check: Callable[[], None]) -> list[Sequence[Region]]:
    """A cover for each conjunct. It is exact if the conjunct flattens."""
    flattener, runner = Flattener(model, overlap=True, steps=steps, check=check), Runner(model, check)
    conjuncts = [each for condition in model.goal for each in flattener.conjuncts(condition)]
    covers: list[Sequence[Region]] = []
    allowance = steps
    for conjunct, names in conjuncts:
        if allowance and not any(is_wide(each.codes) for each in variables_read([conjunct.term])):
            try:
                covers.append(flattener.cover([conjunct], True, names).boxes)
                continue
            except TooManyCases:
                flattener.budget.left = allowance = allowance // 4
        covers.append(_where_it_may_hold(runner, conjunct.term, names, steps // (4 * len(conjuncts))))
    return covers


def _where_it_may_hold(runner: Runner, term: Term, names: Names, steps: int) -> list[Region]:
    regions, pending, limit = list[Region](), [EVERYWHERE], work_done(runner.evaluator) + steps
    for region in pending:
        outcome = runner.test([(term, names)], region)
        if outcome.region is None:
            continue
        pieces = split(outcome.region, outcome.undecided, runner.sizes) if outcome.undecided else []
        if 1 < len(pieces) <= _MOST_PARTS - len(pending) and work_done(runner.evaluator) < limit:
            pending += pieces
        else:
            regions.append(outcome.region)
    return regions


def multiplied(covers: Sequence[Cover]) -> list[Cover]:
    """The same condition in as few covers as stay small. There is at least one, and the first says the most."""
    common = intersection(EVERYWHERE, *(cover[0] for cover in covers if len(cover) == 1))
    product: Cover = [] if common is None else [common]
    rest = []
    for cover in sorted((each for each in covers if len(each) != 1 and all(each)), key=len):
        if len(product) <= 1 or len(product) * len(cover) <= _MOST_PRODUCT:
            product = [both for left in product for right in cover if (both := intersection(left, right)) is not None]
        else:
            rest.append(cover)
    return [product, *rest]
