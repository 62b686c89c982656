"""Random search problems, and a test of strategies on them. Needs Hypothesis."""

from prodsys.errors import missing_extra

try:
    import hypothesis  # noqa: F401
except ImportError:
    raise ImportError(str(missing_extra("prodsys.testing needs Hypothesis", "testing"))) from None

from prodsys.testing.checking import Refuted, check_strategy
from prodsys.testing.graphs import Digraph, digraphs

__all__ = ["Digraph", "Refuted", "check_strategy", "digraphs"]
