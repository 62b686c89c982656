"""The testing kit's graphs, run by the name of a strategy."""

from prodsys.search.catalog import STRATEGIES
from prodsys.search.monitor import Limits, Monitor
from prodsys.search.options import Options
from prodsys.search.run import search
from prodsys.testing import Digraph, digraphs
from prodsys.testing.spaces import space_of

__all__ = ["Digraph", "digraphs", "run", "space_of"]


def run(name, graph, engine="python", bits=20, limits=None, **options):
    strategy, options = STRATEGIES[name], Options(**options)
    with Monitor(limits or Limits()) as monitor:
        return search(strategy, space_of(graph, strategy.uses_heuristic(options), bits), options, monitor, engine)
