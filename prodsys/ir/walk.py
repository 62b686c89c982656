"""Walking terms, steps and effects by their fields.

A new kind of term is a frozen subclass of `Term`, and is walked and rewritten by its fields alone. Its *parts* are the
fields that hold a term or a tuple of terms; it may evaluate each any number of times. A field whose name ends in
`local` is no part, but a name that the term binds. It reads the state only through `Read` and `Where` in its parts.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from prodsys.ir.terms import Const, Local, Read, Term, Variable, Where

T = TypeVar("T")

_LEAVES = (Const, Local)


def closure(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, all that follow them, all that follow those, and so on."""
    found, pending = set[T](), list(starts)
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += following(node)
    return found


@cache
def _field_names(kind: Any, binding: bool) -> tuple[str, ...]:
    return tuple(name for name in kind.__match_args__ if name.endswith("local") == binding and name != "effects")


def parts(node: Any) -> list[Term]:
    """The terms that a term, step or effect evaluates itself, in the order of its fields."""
    found: list[Term] = []
    for name in _field_names(node.__class__, False):
        value = getattr(node, name)
        if isinstance(value, Term):
            found.append(value)
        elif type(value) is tuple and value and isinstance(value[0], Term):
            found += value
    return found


def fields_with_parts(node: Any, new: Iterable[object]) -> dict[str, Any]:
    """The fields of a node, other than the names that it binds, with `new` in place of its `parts`."""
    fields, rest = {}, iter(new)
    for name in _field_names(node.__class__, False):
        value = getattr(node, name)
        if isinstance(value, Term):
            value = next(rest)
        elif type(value) is tuple and value and isinstance(value[0], Term):
            value = tuple(islice(rest, len(value)))
        fields[name] = value
    return fields


def bound_locals(node: Any) -> list[Local]:
    """The names that a term, step or effect binds itself."""
    return [getattr(node, name) for name in _field_names(node.__class__, True)]


def subterms(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        yield (term := pending.pop())
        if not isinstance(term, _LEAVES):
            pending += reversed(parts(term))


def uses(term: Term, local: Local) -> bool:
    return any(each is local for each in subterms(term))


def variables_read(terms: Iterable[Term]) -> list[Variable]:
    """In order of first use."""
    reads = (each for term in terms for each in subterms(term) if isinstance(each, Read | Where))
    return list(dict.fromkeys(each.variable for each in reads))


def free_locals(term: Term) -> list[Local]:
    """The names that the term uses and does not bind, in order of first use."""
    found: dict[Local, None] = {}
    pending: list[tuple[Term, tuple[Local, ...]]] = [(term, ())]
    while pending:
        term, bound = pending.pop()
        if isinstance(term, Local) and term not in bound:
            found[term] = None
        elif not isinstance(term, _LEAVES):
            bound += tuple(bound_locals(term))
            pending += [(part, bound) for part in reversed(parts(term))]
    return list(found)


def skeleton(term: Term, parameters: Iterable[Local] = ()) -> Hashable:
    """The same for terms that differ only in their parameters and in what they bind, as two uses of a `def` do."""
    return _skeleton(term, {local: number for number, local in enumerate(parameters, 1)})


def _skeleton(term: Term, bound: dict[Term, int]) -> Hashable:
    if isinstance(term, _LEAVES):
        return bound.get(term, term)
    for local in bound_locals(term):
        bound = {**bound, local: max(bound.values(), default=0) + 1}
    fields = fields_with_parts(term, [_skeleton(part, bound) for part in parts(term)])
    return type(term).__qualname__, repr(term.low), term.high, *fields.values()
