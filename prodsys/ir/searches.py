"""The terms behind `reachable` and `distances`: a search of a graph whose nodes are the codes of a type.

The arcs that leave a node are given by a term that *counts* them. It is made of sums, `let`s and `if`s, and each
`Step` that it evaluates is one arc. So the arcs can read the state, and be rewritten, as any other term can.
"""

from collections.abc import Iterable

from attrs import field, frozen

from prodsys.ir.terms import Local, LookupTable, Term
from prodsys.ir.walk import subterms


@frozen(cache_hash=True)
class Step(Term):
    """An arc to the node `target`, whose `cost` is at least 0. It stands only in the parts of a `Distance`."""

    target: Term
    cost: Term


@frozen(cache_hash=True)
class Distance(Term):
    """The least cost of a way from any of the `sources` to the node `member`, or -1 if there is none.

    `steps` gives the arcs that leave the node `local`. It is evaluated for every node that can be reached, and for no
    other, whichever member is asked about. Where only reaching matters, every arc costs 0.
    """

    member: Term
    sources: Term
    local: Local
    steps: Term
    among: frozenset[int] | None = field(repr=False)  # the only members for which the value matters, if they are few
    rows: LookupTable | None = field(repr=False)  # where the nodes lie, if they are cells of a grid in reading order
    columns: LookupTable | None = field(repr=False)


def has_search(terms: Iterable[Term]) -> bool:
    return any(type(each) is Distance for term in terms for each in subterms(term))


def step(target: Term, cost: Term) -> Term:
    """An arc. Its bounds are left open, so that no simplification replaces it with its value."""
    return Step(target, cost, low=0, high=1, may_fail=target.may_fail or cost.may_fail)
