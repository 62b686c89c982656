"""Maps that move cells and rename their values."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeVar

from prodsys.ir.model import Cells

T = TypeVar("T")

WHOLE = -1

Point = tuple[int, int]  # a cell and one of its codes, or WHOLE for the cell itself


class Origin(NamedTuple):
    """A cell of the image takes the code of cell `source`, through the table if there is one."""

    source: int
    table: tuple[int, ...] | None


Permutation = tuple[Origin, ...]  # by cell


def origin(source: int, table: Sequence[int] = ()) -> Origin:
    return Origin(source, None if list(table) == sorted(table) else tuple(table))


def permutation_of(sources: dict[Point, Point], codes: Sequence[int]) -> Permutation:
    """Given the source of each point that moves, and how many codes each cell has."""
    origins = [origin(sources.get((cell, WHOLE), (cell,))[0]) for cell in range(len(codes))]
    renamed = {source: code for (_, code), source in sources.items() if code != WHOLE}
    for cell in {cell for cell, _ in renamed}:
        origins[cell] = origin(cell, [renamed.get((cell, code), code) for code in range(codes[cell])])
    return tuple(origins)


def source_of(point: Point, permutation: Permutation) -> Point:
    (source, table), code = permutation[point[0]], point[1]
    return source, table.index(code) if table and code != WHOLE else code


def compose(second: Permutation, first: Permutation) -> Permutation:
    def joined(source: int, outer: tuple[int, ...]) -> Origin:
        cell, inner = first[source]
        return origin(cell, [outer[code] for code in inner] if inner else outer)

    return tuple([joined(source, table) if table else first[source] for source, table in second])


def as_function(permutation: Permutation) -> Callable[[Cells], Cells]:
    if len(permutation) > 1 and not any(table for _, table in permutation):
        return itemgetter(*(source for source, _ in permutation))
    return lambda state: tuple([table[state[source]] if table else state[source] for source, table in permutation])


def orbit(first: T, images: Callable[[T], Iterable[T]], most: int) -> list[T]:
    """All that `images` leads to from `first`, which comes first. The list stops once it is longer than `most`."""
    members, known = [first], {first}
    for member in members:
        if len(members) > most:
            break
        new = [image for image in dict.fromkeys(images(member)) if image not in known]
        members += new
        known.update(new)
    return members
