"""The estimate by which the passes choose between equal terms."""

from prodsys.compiler.bits import Usually
from prodsys.ir.terms import CORE, Apply, Const, Find, Fold, Local, Read, Term, Where, most_rounds
from prodsys.ir.walk import parts

UNKNOWN_WORK = 200  # of a term of an unknown kind: so much that it is named once and moved out of loops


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
        case Apply("distance" | "first" | "count"):  # a question to a search that has mostly been made already
            own = 8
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
        case _:
            own = 1 if isinstance(term, Apply) or type(term) in CORE else UNKNOWN_WORK
    return own + sum(map(work, parts(term)))
