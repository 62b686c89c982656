"""How an analysis evaluates a term that it does not know: by running its generated code and watching what it reads."""

from collections.abc import Callable
from functools import lru_cache

from prodsys.compiler.python_tier import PythonTier
from prodsys.ir.model import WatchedCells
from prodsys.ir.searches import Distance, has_search
from prodsys.ir.terms import Local, Number, Term, range_size
from prodsys.ir.walk import free_locals


def run_term(term: Term, read: Callable[[int], int], value_of: Callable[[Local], Number]) -> Number:
    """The term's value, or `Mistake`. `read` gives the code of a cell, and is asked only for those that matter."""
    function, parameters = compiled_term(term)
    return function(WatchedCells(read), *map(value_of, parameters))


def steps_of_run(term: Term) -> int:
    """Roughly what `run_term` takes from a budget, besides its reads. A search may visit all its nodes."""
    return range_size(term.local) // 2 if isinstance(term, Distance) else 0


@lru_cache(256)
def compiled_term(term: Term) -> tuple[Callable[..., Number], list[Local]]:
    """A function of the state and of these locals."""
    parameters = free_locals(term)
    tier = PythonTier("term")
    if has_search([term]):
        from prodsys.compiler.searches.python_tier import PythonSearches
        from prodsys.compiler.searches.search import Searches

        term, tier.searches = Searches().term(term), PythonSearches(tier)  # with no graph, it reads only what matters
    return tier.term_code(term, "number", parameters).python(), parameters
