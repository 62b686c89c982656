"""Some code runs only past a size that no small random file has. With these values, small files reach it."""

from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from unittest.mock import patch

TINY = {
    "language.automatic": {"_LONG": 2, "_SMALL": 1},
    "language.clauses": {"_MOST_LISTED": 1},
    "language.lowering.arrays": {"_MOST_CHOSEN_AMONG": 0},
    "language.lowering.codes": {"_COMMON_DENOMINATOR": 2},
    "language.lowering.hulls": {"_MOST_COMPARED": 1},
    "language.lowering.items": {"_MOST_WRITTEN_OUT": 1},
    "language.lowering.locating": {"_DENSE": 0, "_PLACES_PER_ENTRY": 0, "_TABULATED": 0},
    "language.lowering.lower": {"_MOST_ALTERNATIVES": 1},
    "language.lowering.numbers": {"_MOST_IRRATIONAL_CASES": 1},
    "language.lowering.searches": {"_FEW_MEMBERS": 1},
    "language.lowering.shapes": {"_WORTH_A_NAME": 1},
    "language.lowering.stores": {"_MOST_COMPARED": 1},
    "language.parsing.builders": {"_LONGEST_PLAIN_SUM": 4},
    "language.quick.interpreter": {"TRIAL": 3},
    "language.quick.writer": {"_SHORT": 1},
    "language.reachability": {"_GRAPHS_KEPT": 1, "_ANSWERS_KEPT": 1},
    "language.set_operations": {"_MOST_PARTS": 1},
    "language.settler": {"_MANY": 1, "_FEW_FIRINGS": 1, "_MOST_ASLEEP": 2},
    "language.suspects": {"_FEW": 1},
    "language.tables": {"_LONGEST_SCANNED": 1},
    "compiler.generator": {"MOST_INDENT": 4},
    "compiler.nests": {"MOST_LOOPS": 1},
    "compiler.passes.chunks": {"CHUNK": 3, "MOST_ENTRIES": 16},
    "compiler.passes.disjoint": {"MOST_ASSIGNMENTS": 1},
    "compiler.passes.inlining": {"SMALL_TERM": 2},
    "compiler.passes.joins": {"MANY": 1, "_GAIN": 1},
    "compiler.passes.leaves": {"MOST_CODES": 3, "MOST_WORK": 5},
    "compiler.passes.lists": {"MOST_ROWS": 8, "MOST_REPEATS": 1},
    "compiler.passes.optimiser": {"LONG_LOOP": 2},
    "compiler.passes.ranks": {"CHUNK": 2, "MOST_ENTRIES": 16},
    "compiler.passes.sharing": {"WORTH_A_NAME": 1, "WORTH_HOISTING": 1},
    "compiler.passes.tables": {"MOST_INPUTS": 2, "SMALL_TABLE": 4, "LARGE_TABLE": 16},
    "compiler.program": {"LONG": 20},
    "compiler.searches.boards": {"_ARCS_PER_SHIFT": 0},
    "compiler.searches.native_tier": {"_WORDS_OF_SLOTS": 1},
    "compiler.searches.python_tier": {"_ANSWERS_KEPT": 1},
    "compiler.searches.shortcuts": {"_NODES_PER_LANDMARK": 1},
    "compiler.writer": {"MOST_LOOPS": 2, "MOST_NESTING": 2},
    "search.python.andor": {"FEW": 1, "REVISIONS_PER_TIP": 1},
    "search.python.graph": {"FREE_STEPS": 1},
    "symmetry.forms": {"_LARGEST_TABLE": 2},
    "symmetry.groups": {"_FEW": 1},
}


@cache
def _import_users():
    """A module that imports a threshold by name while it is tiny would keep that value for good."""
    for package in map(import_module, ("prodsys.compiler", "prodsys.search", "prodsys.chaining")):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)


@contextmanager
def some_tiny(random):
    """Each threshold is tiny or as it was, by chance, since one short cut can hide another."""
    _import_users()
    every = [(f"prodsys.{module}.{name}", value) for module, values in TINY.items() for name, value in values.items()]
    chosen = [each for each in every if random.random() < 0.5]
    print(dict(chosen))
    with ExitStack() as stack:
        for name, value in chosen:
            stack.enter_context(patch(name, value))
        yield
