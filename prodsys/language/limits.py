"""How much a rule file may ask of the checker. `docs/limits.md` states these for users."""

from prodsys.ir.sparse import MOST_DENSE
from prodsys.ir.values import MOST_LISTED

CELLS = MOST_DENSE  # of a state that is searched, of all its lists, and of an array that is used whole
SPARSE_CELLS = 10**15  # of a state that is only chained
LISTED = MOST_LISTED
NESTED_MEMBERS = 10_000_000  # of a list and the lists in it
STARTS = 100_000
START_CELLS = 10_000_000  # starts times cells
INSTANCES = 100_000_000  # of all rules together, without those that a join would skip
MOVES = 2**60  # with those
NUMBER_BITS = 4096
JOINED_TEXT = 100_000_000  # characters in a string that `+` makes
TUPLE_PARTS = 200  # nested tuples included

# Work is counted in steps: one for each operator, name or literal that is evaluated.
WORK = 100_000_000
WORK_BEFORE_FORECAST = 1_000_000  # a loop that has done this much is refused if it is on course to pass WORK
WRITTEN_OUT = 10  # so many count as one in a loop that is written out as Python
WORK_PER_MEMBER = 20  # for storing one, so that WORK bounds memory too

# These count expressions with every `def` written out in place of its name.
INLINED = 50_000  # operators, names and literals that one declaration gains
INLINED_IN_ALL = 1_000_000
DEPTH = 400
ALTERNATIVES = 256  # the sets or arrays that one value may stand for, through `if` and `else`
COPIES = 5_000  # of loop bodies in one declaration: a loop over `{a, b}` has two
