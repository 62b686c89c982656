"""Random search problems, and a test of strategies on them. Needs Hypothesis."""

try:
    import hypothesis  # noqa: F401
except ImportError:
    raise ImportError('prodsys.testing needs Hypothesis: pip install "prodsys-search[testing]"') from None

from prodsys.testing.checking import Refuted, check_strategy
from prodsys.testing.graphs import Digraph, digraphs

__all__ = ["Digraph", "Refuted", "check_strategy", "digraphs"]
