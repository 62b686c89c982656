"""A group of permutations, and the state that stands for each class under it.

Interchangeable objects are sorted, so their n! orders are never listed. What is listed is one element for each coset
of those orders: the representative is the least of their images, each with its objects sorted.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from math import factorial, prod

from prodsys.ir.model import Cells
from prodsys.symmetry.objects import Family, families, in_order
from prodsys.symmetry.permutations import Permutation, as_function, compose, orbit, permutation_of, source_of

_FEW = 6  # orders, which are quicker to list than to sort
_MOST_LISTED, _MOST_SORTED = 5040, 120  # elements; the second where each image has objects to sort


class Group:
    """What the permutations generate; or, if that is too large to list, what the first few do."""

    def __init__(self, permutations: Sequence[Permutation], codes: Sequence[int], check: Callable[[], None]) -> None:
        self._codes, self._check = codes, check
        self.families = families(permutations, check)
        if prod(factorial(len(family)) for family in self.families) <= _FEW:
            self.families = []
        self._most = _MOST_SORTED if self.families else _MOST_LISTED
        cycles = [objects for family in self.families for objects in (family[:2], family)]
        self.generators = [self._reordering(cycle, cycle[1:] + cycle[:1]) for cycle in cycles]
        self.listed, self.is_whole = [self._coset(permutation_of({}, codes))], True
        known = set(self.listed)
        for permutation in permutations:
            check()
            if self._coset(permutation) in known:
                continue
            listed = self._cosets([*self.generators, permutation])
            if len(listed) > self._most:
                self.is_whole = False
                break
            self.generators.append(permutation)
            self.listed, known = listed, set(listed)

    def representative(self) -> Callable[[Cells], Cells]:
        maps, sortable = list(map(as_function, self.listed)), self.families
        if sortable:
            return lambda state: min([in_order(image(state), sortable) for image in maps])
        return lambda state: min([image(state) for image in maps])

    def _reordering(self, places: Family, objects: Family) -> Permutation:
        return permutation_of(dict(zip(chain(*places), chain(*objects), strict=True)), self._codes)

    def _coset(self, element: Permutation) -> Permutation:
        """The same for all elements that differ only in the order in which they leave the objects."""
        for family in self.families:
            sources = {each: source_of(each[0], element) for each in family}
            element = compose(self._reordering(family, sorted(family, key=sources.__getitem__)), element)
        return element

    def _cosets(self, generators: Sequence[Permutation]) -> list[Permutation]:
        def products(element: Permutation) -> list[Permutation]:
            self._check()
            return [self._coset(compose(element, generator)) for generator in generators]

        return orbit(self.listed[0], products, self._most)
