"""The estimate by which the passes choose between equal terms."""

from prodsys.compiler.bits import Usually
from prodsys.ir.terms import (
    Apply,
    Checked,
    Const,
    Find,
    Fold,
    Let,
    Local,
    Lookup,
    Read,
    Term,
    Where,
    most_rounds,
    parts,
)

UNKNOWN_WORK = 200  # of a kind of term that is not listed here: so much that it is named once and moved out of loops


def work(term: Term) -> float:
    """Roughly how many instructions the term takes."""
    match term:
        case Const() | Local():
            return 0
        case Fold(_, _, first, last, body, initial):
            rounds = most_rounds(first, last) * (work(body) + 2)
            if not (isinstance(first, Const) and isinstance(last, Const)):
                rounds = rounds / 2 + 20  # its end is hard to predict
            return work(first) + work(last) + work(initial) + rounds
        case Usually(_, (condition, yes, _)):
            return 1 + work(condition) + work(yes)
        case Where(variable):
            own = 4 * variable.size
        case Find(keys):
            own = 4 * len(keys.entries).bit_length()
        case Apply("/" | "//" | "%" | "**" | "sqrt"):
            own = 6
        case Apply("and" | "or" | "if", operands):
            own = len(operands)
        case Read(_, index):
            own = 2 if isinstance(index, Const) else 3
        case Apply() | Lookup() | Checked() | Let():
            own = 1
        case _:
            own = UNKNOWN_WORK
    return own + sum(map(work, parts(term)))
