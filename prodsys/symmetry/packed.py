"""`Group.representative` on the native tier. The group is data, so this is compiled only once."""

from itertools import chain

from prodsys.compiler.layout import WORD, Layout
from prodsys.compiler.runtime import read_cell
from prodsys.ir.build import LARGEST
from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.native.basics import copy
from prodsys.symmetry.groups import Group
from prodsys.symmetry.permutations import WHOLE

_MOST_TABULATED = 64  # elements
_PIECE = 8  # bits


class PackedGroup(Record):
    cells: int
    words: int
    places: Ints  # for each cell: its word, shift and mask
    listed: int
    origins: Ints  # for each element and cell: the source, and where its table begins, or -1
    tables: Ints
    families: int
    objects: Ints  # for each family: how many objects, how many words each takes, then their points
    codes: Ints
    image: Ints
    least: Ints

    def code(self, element: int, cell: int) -> int:
        origin = self.origins.at(2 * (element * self.cells + cell))
        code = self.codes[origin[0]]
        return code if origin[1] < 0 else self.tables[origin[1] + code]

    def is_less(self, element: int) -> bool:
        """Whether its image, unsorted, comes before the least so far."""
        for cell in range(self.cells):
            difference = self.code(element, cell) - self.least[cell]
            if difference != 0:
                return difference < 0
        return False

    def sort_image(self) -> None:
        family = self.objects
        for _ in range(self.families):
            count, length = family[0], family[1]
            for unsorted in range(1, count):
                place = family.at(2 + unsorted * length)
                for _ in range(unsorted):
                    earlier, at = place.at(-length), 0
                    while at < length - 2 and self.reading(place.at(at)) == self.reading(earlier.at(at)):
                        at += 2
                    if self.reading(place.at(at)) >= self.reading(earlier.at(at)):
                        break
                    for each in range(at, length, 2):
                        self.exchange(place.at(each), earlier.at(each))
                    place = earlier
            family = family.at(2 + count * length)

    def reading(self, point: Ints) -> int:
        return self.image[point[0]] if point[1] == WHOLE else int(self.image[point[0]] != point[1])

    def exchange(self, point: Ints, other: Ints) -> None:
        image, cell = self.image, point[0]
        if point[1] == WHOLE:
            image[cell], image[other[0]] = image[other[0]], image[cell]
        elif image[cell] == point[1] or image[cell] == other[1]:
            image[cell] = point[1] + other[1] - image[cell]

    def image_is_less(self) -> bool:
        for cell in range(self.cells):
            if self.image[cell] != self.least[cell]:
                return self.image[cell] < self.least[cell]
        return False


class TabulatedGroup(Record):
    """A small group on one word. A few cells at a time are looked up, for their share of the image and of its key."""

    listed: int
    pieces: int
    places: Ints  # for each piece: its shift and mask
    shares: Ints  # for each element, piece and content


def representative(group: Group, layout: Layout) -> Routine:
    is_small = not group.families and len(group.listed) <= _MOST_TABULATED and layout.bits < WORD
    if is_small and all(field.width <= _PIECE for field in layout.fields):
        return Routine(_least_image_by_table, _tabulated(group, layout), pure=True)
    return Routine(_least_image, _packed(group, layout))


def _tabulated(group: Group, layout: Layout) -> TabulatedGroup:
    """A key has the first cell in its high bits, so keys compare as states do on the Python tier."""
    fields, pieces = layout.fields, [[0]]
    for cell, (_, shift, width) in enumerate(fields[1:], 1):
        if width and shift + width - fields[pieces[-1][0]].shift > _PIECE:
            pieces.append([])
        pieces[-1].append(cell)
    shares: list[int] = []
    for element in group.listed:
        targets = {source: (fields[cell], table) for cell, (source, table) in enumerate(element)}
        for piece in pieces:
            pairs = [(0, 0)]
            for (_, shift, width), table in map(targets.__getitem__, piece):
                codes = [table[code] if table and code < len(table) else code for code in range(1 << width)]
                high = layout.bits - shift - width
                pairs = [(key | code << high, image | code << shift) for code in codes for key, image in pairs]
            shares += chain(*pairs, [0, 0] * ((1 << _PIECE) - len(pairs)))
    places = [(fields[piece[0]].shift, (1 << sum(fields[cell].width for cell in piece)) - 1) for piece in pieces]
    return TabulatedGroup(
        listed=len(group.listed), pieces=len(pieces), places=Ints.of(chain(*places)), shares=Ints.of(shares)
    )


def _least_image_by_table(group: TabulatedGroup, state: Ints, out: Ints) -> int:
    word, shares = state[0], group.shares
    least, least_key = word, LARGEST
    for _ in range(group.listed):
        key = image = 0
        for piece in range(group.pieces):
            share = shares.at(2 * (word >> group.places[2 * piece] & group.places[2 * piece + 1]))
            key |= share[0]
            image |= share[1]
            shares = shares.at(2 << _PIECE)
        least = image if key < least_key else least
        least_key = min(key, least_key)
    out[0] = least
    return 1


def _packed(group: Group, layout: Layout) -> PackedGroup:
    tables: list[int] = []
    begins: dict[tuple[int, ...] | None, int] = {None: -1}
    for _, table in chain(*group.listed):
        if table and table not in begins:
            begins[table] = len(tables)
            tables += table
    cells = len(layout.fields)
    return PackedGroup(
        cells=cells,
        words=layout.words,
        places=Ints.of(number for field in layout.fields for number in field.place),
        listed=len(group.listed),
        origins=Ints.of(each for source, table in chain(*group.listed) for each in (source, begins[table])),
        tables=Ints.of(tables),
        families=len(group.families),
        objects=Ints.of(chain(*([len(each), 2 * len(each[0]), *chain(*chain(*each))] for each in group.families))),
        **{name: Ints.zeros(cells + 1) for name in ("codes", "image", "least")},
    )


def _least_image(group: PackedGroup, state: Ints, out: Ints) -> int:
    cells, places = group.cells, group.places
    for cell in range(cells):
        group.codes[cell] = read_cell(places.at(3 * cell), state)
    for element in range(group.listed):
        if element == 0 or group.families > 0 or group.is_less(element):
            for cell in range(cells):
                group.image[cell] = group.code(element, cell)
            group.sort_image()
            if element == 0 or group.image_is_less():
                copy(group.image, group.least, cells)
    for word in range(group.words):
        out[word] = 0
    for cell in range(cells):
        out[places[3 * cell]] |= group.least[cell] << places[3 * cell + 1]
    return 1
