"""Random rule files, as text.

`rule_files(...)` is a Hypothesis strategy, and `rule_file(random, ...)` makes one file from a seed. By default a file
has no run-time mistake in any state, at most 600 states, and a goal that may or may not be reachable.

To teach it a new form of the language, write a function under `@form` (see `author.py`) in the module for its sort, or
in a new module that is imported here. `tests/language/test_coverage.py` fails until every production of the grammar
and every built-in is made.
"""

from hypothesis import strategies

from tests.generate import conditions, declarations, numbers, rules, searches, texts, values
from tests.generate.author import Author, Switches

__all__ = ["Switches", "conditions", "numbers", "rule_file", "rule_files", "rules", "searches", "texts", "values"]


def rule_files(**switches):
    return strategies.randoms(use_true_random=True).map(lambda random: rule_file(random, **switches))


def rule_file(random, **switches):
    return declarations.file(Author(random, Switches(**switches)))
