"""Deciding how the states of a rule file are drawn: from `show`, and from the types of the variables that it leaves."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import compress, count, islice
from typing import cast

from prodsys.errors import Mistake
from prodsys.ir.model import Cells, Model
from prodsys.ir.notation import brief
from prodsys.ir.sparse import MOST_DENSE, sparse
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Domain, Range, Symbol, Union, Value, as_shown
from prodsys.language.cells import value_at
from prodsys.language.problem_file import ProblemFile
from prodsys.search.space import Space
from prodsys.views.drawing import BLANK, HOLE, Base, Drawing, Grid, Stacks
from prodsys.views.stacks import Sample, stacker
from prodsys.views.text import visible

Painter = Callable[[Cells], Grid | Stacks | None]

MOST_SQUARES = 4096  # a larger board is written as a value
MOST_LISTED = 40  # entries of an array that is written as a value
_LONGEST_ROW, _LARGEST_MAP = 24, 400
_SAMPLED_STATES, _SAMPLED_MOVES, _SAMPLED_INSTANCES = 12, 300, 100_000


def artist_for(file: ProblemFile, space: Callable[[], Space]) -> Callable[[Cells], Drawing]:
    """A function that draws the file's states. One that has no variables of its own is drawn as a list of facts."""
    if all(file.declares(variable.name) for variable in file.model.declared):
        return Artist(file, space).draw
    return lambda cells: Drawing((), tuple(("", fact) for fact in file.facts(cells)))


class Artist:
    def __init__(self, file: ProblemFile, space: Callable[[], Space]) -> None:
        self._file, self._space = file, space
        model = file.model
        squares = file.shown(model.starts[0]) if model.starts else None
        self._uses_show = squares is not None and len(squares) <= MOST_SQUARES and _arranged(list(squares)) is not None
        shown = file.shown_names() if self._uses_show else ()
        self._variables = [each for each in model.declared if each.name not in shown]
        self._painters = [self._painter(each) for each in self._variables]
        self._has_several_figures = self._uses_show + sum(map(bool, self._painters)) > 1
        types = (each.lists.items if each.lists else each.values for each in model.declared)
        values = [value for each in types for value in islice(each, MOST_LISTED)]
        self._vocabulary = tuple(dict.fromkeys(map(word, [*islice((squares or {}).values(), MOST_SQUARES), *values])))
        self._last_keys: list[Value] = []  # of what `show` drew last, which most states share
        self._last_places: list[list[int]] | None = None

    def draw(self, cells: Cells) -> Drawing:
        figures: list[Grid | Stacks] = []
        facts = self._shown(cells, figures) if self._uses_show else []
        for variable, painter in zip(self._variables, self._painters, strict=True):
            if painter and (figure := painter(cells)):
                figures.append(figure._replace(name=variable.name) if self._has_several_figures else figure)
            else:
                facts.append((variable.name, written(variable, cells)))
        return Drawing(tuple(figures), tuple(facts), self._vocabulary)

    def _shown(self, cells: Cells, figures: list[Grid | Stacks]) -> list[tuple[str, str]]:
        """Adds the board that `show` draws. A single value, or a board that has grown too large, is a fact."""
        shown = self._file.shown(cells) or {}
        if (keys := list(shown)) != self._last_keys:
            self._last_keys, self._last_places = keys, _arranged(keys)
        words, places = [*map(word, shown.values()), HOLE], self._last_places  # the place -1 is the hole
        if places is None or keys == [()]:
            return [("", _first_few(words[:-1], len(keys)))]
        if places:
            figures.append(Grid("", tuple([tuple([words[place] for place in row]) for row in places])))
        return []

    def _painter(self, variable: Variable) -> Painter | None:
        indices, values, model = variable.indices, variable.values, self._file.model
        if variable.lists:
            return _lists_painter(variable)
        if indices is None:
            alone = not self._uses_show and all(each is variable or not _is_spatial(each) for each in model.declared)
            return _map_painter(variable) if alone and values.size <= _LARGEST_MAP and values.is_grid else None
        if 0 < indices.size <= MOST_SQUARES and indices.is_grid:
            return _board_painter(variable, model, "", _arranged(list(indices)))
        if stacks := stacker(variable, lambda: self._sample, word):
            return stacks
        if isinstance(indices, Range) and 1 < indices.size <= _LONGEST_ROW and values is not BOOL:
            return _board_painter(variable, model, variable.name, [list(range(indices.size))])
        return None

    @cached_property
    def _sample(self) -> Sample:
        """Some moves near the start, which show whether an array behaves like stacks."""
        model, moves = self._file.model, list[tuple[Cells, Cells]]()
        instances = sum(rule.size for rule in model.rules)
        is_large = instances > _SAMPLED_INSTANCES or any(map(sparse, model.starts))
        if is_large or any(rule.kind != "then" for rule in model.rules):
            return moves
        successors, states = self._space().successors.python(), list(model.starts[:1])
        with suppress(Mistake):  # a search that meets it reports it
            for state in islice(states, _SAMPLED_STATES):
                children = [arc[1] for arc in islice(successors(state), _SAMPLED_MOVES - len(moves))]
                moves += [(state, child) for child in children]
                states += [child for child in children[:: len(children) // 3 + 1] if child not in states]
        return moves


def word(value: Value) -> str:
    """A value as it stands in a square: a string has no quotes."""
    if isinstance(text := as_shown(value), str):
        return visible(text) or HOLE
    return _value_text(value)


def _value_text(value: Value) -> str:
    return str(value) if type(value) is int or type(value) is Symbol else visible(brief(value))


def written(variable: Variable, cells: Cells) -> str:
    """In the language's notation, but with no more than the first entries of a large array."""
    indices, values = variable.indices, variable.values
    if indices is None:
        return _entry_text(value_at(variable, 0, cells))
    if values is BOOL and (large := sparse(cells)) and not large.background(variable.first):
        true = large.exceptions(variable)
    elif values is BOOL and variable.size <= MOST_DENSE:
        true = list(compress(count(), cells[variable.first : variable.first + variable.size]))
    else:
        true = None
    if true is not None:
        return "{" + _first_few([_value_text(indices[place]) for place in true[:MOST_LISTED]], len(true)) + "}"
    entries = [_entry_text(value_at(variable, place, cells)) for place in range(min(variable.size, MOST_LISTED))]
    if isinstance(indices, Range):
        return "[" + _first_few(entries, variable.size) + "]"
    return (
        "{"
        + _first_few([f"{_value_text(indices[place])}: {entry}" for place, entry in enumerate(entries)], variable.size)
        + "}"
    )


def _entry_text(value: Value) -> str:
    return (
        "[" + _first_few(list(map(_value_text, value[:MOST_LISTED])), len(value)) + "]"
        if type(value) is list
        else _value_text(value)
    )


def _first_few(texts: Sequence[str], total: int) -> str:
    return ", ".join(texts[:MOST_LISTED]) + (f", ... {total - MOST_LISTED:,} more" if total > MOST_LISTED else "")


def _is_spatial(variable: Variable) -> bool:
    """Whether its indices, or else its values, are pairs."""
    domain = variable.indices or variable.values
    return domain.kinds == (2,)


def _arranged(keys: Sequence[Value]) -> list[list[int]] | None:
    """The place of each square's key, row by row, or -1 for a hole. Tuples' last parts are the columns.

    None if the board would be too large.
    """
    pairs = [(key[:-1], key[-1]) if isinstance(key, tuple) and key else ((), key) for key in keys]
    rows = _axis([row[0] if len(row) == 1 else row for row, _ in pairs])
    cols = _axis([col for _, col in pairs])
    height, width = max(rows, default=-1) + 1, max(cols, default=-1) + 1
    if height * width > MOST_SQUARES:
        return None
    places = [[-1] * width for _ in range(height)]
    for place, (row, col) in enumerate(zip(rows, cols, strict=True)):
        places[row][col] = place
    return places


def _axis(parts: Sequence[Value]) -> list[int]:
    """Numbers keep their distances, and anything else its order."""
    numbers = [part for part in parts if type(part) is int]
    if len(numbers) == len(parts):
        least = min(numbers, default=0)
        return [number - least for number in numbers]
    order = {text: place for place, text in enumerate(dict.fromkeys(map(brief, parts)))}
    return [order[brief(part)] for part in parts]


def _board_painter(variable: Variable, model: Model, name: str, places: list[list[int]] | None) -> Painter | None:
    if places is None:
        return None
    first, values, blank = variable.first, variable.values, _blank_code(variable, model)

    @cache
    def square(code: int) -> str:
        if code == blank:
            return BLANK
        return "*" if values is BOOL else word(values[code])

    def board(cells: Cells) -> Grid:
        rows = [tuple([square(cells[first + place]) if place >= 0 else HOLE for place in row]) for row in places]
        return Grid(name, tuple(rows))

    return board


def _blank_code(variable: Variable, model: Model) -> int | None:
    """The code of the value that stands for an empty square: false; the odd symbol out, as in `Player | {Empty}`;
    a symbol that fills the start; or, on a board of two dimensions, the 0 of `0..N`."""
    values, indices = variable.values, variable.indices
    if values is BOOL:
        return 0
    if isinstance(values, Range):
        return 0 if values.low == 0 and indices and indices.is_grid else None
    if "string" in values.kinds and BLANK in values:
        return None
    parts: Sequence[Domain] = values.parts if isinstance(values, Union) else ()
    if len(odd := [part[0] for part in parts if part.size == 1 and part.kinds == ("symbol",)]) == 1:
        return values.code(odd[0])
    filling = {code for start in model.starts[:1] for code in start[variable.first : variable.first + variable.size]}
    if len(filling) == 1 and values.size > 2 and isinstance(values[code := filling.pop()], Symbol):
        return code if indices and indices.is_grid else None
    return None


def _lists_painter(variable: Variable) -> Painter | None:
    """An array of lists is drawn as stacks, each with its last member on top, or as a board if it is one."""
    indices = variable.indices
    if indices is None or not variable.members or not 0 < variable.members.size <= MOST_SQUARES:
        return None

    def piles(cells: Cells) -> list[tuple[str, ...]]:
        return [tuple(map(word, cast(list[Value], value_at(variable, place, cells)))) for place in range(variable.size)]

    if indices.is_grid and (places := _arranged(list(indices))):
        separator = "" if variable.lists and variable.lists.is_text else ","

        def board(cells: Cells) -> Grid:
            squares = [*(separator.join(pile) or BLANK for pile in piles(cells)), HOLE]
            return Grid("", tuple(tuple(squares[place] for place in row) for row in places))

        return board
    if indices.size > _LONGEST_ROW:
        return None
    names = list(map(word, indices))
    return lambda cells: Stacks("", tuple(Base(name, (pile,)) for name, pile in zip(names, piles(cells), strict=True)))


def _map_painter(variable: Variable) -> Painter | None:
    """The squares on which something may be, with a mark where it is."""
    if not (places := _arranged(list(variable.values))):
        return None

    def square(place: int, at: int) -> str:
        return HOLE if place < 0 else "@" if place == at else BLANK

    return lambda cells: Grid("", tuple(tuple(square(place, cells[variable.first]) for place in row) for row in places))
