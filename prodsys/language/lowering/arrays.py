"""Tables and state arrays as shapes: reading one entry, and treating them as wholes."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple, cast

from prodsys.ir import build
from prodsys.ir.build import FAIL, FALSE, TRUE, apply, checked, choose, connect, const
from prodsys.ir.model import Bind
from prodsys.ir.terms import Const, Term, Variable
from prodsys.ir.values import Domain, Lists, Product, Range, Table, Value
from prodsys.language import tables
from prodsys.language.faults import Excess, Fault, Misuse
from prodsys.language.lowering import comprehensions, sets, walks
from prodsys.language.lowering.codes import column, opened, selector, tabulated
from prodsys.language.lowering.items import Row, as_items, with_items
from prodsys.language.lowering.locating import code_in, is_dense, locate
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.scalars import as_condition, as_integer, extreme
from prodsys.language.lowering.shapes import (
    FAILED,
    Bound,
    Choice,
    Entries,
    Items,
    Known,
    Member,
    Parts,
    Shape,
    Truth,
    Whole,
    bound,
    choice,
    clamped,
    evaluation,
    held,
    holding,
    kinds,
    member,
    require,
    requiring,
    through,
    through_both,
    unfit,
)
from prodsys.language.lowering.stored import value_at
from prodsys.language.lowering.walks import Leaf, Walk
from prodsys.language.tables import derive, listable, table_name

_MOST_CHOSEN_AMONG = 15  # entries that are written out, and found by a chain of `if`s


class Cell(NamedTuple):
    position: Term
    value: Shape


def indices_of(variable: Variable) -> Domain:
    assert variable.indices is not None
    return variable.indices


def position_in(variable: Variable, index: Shape) -> Term:
    return code_in(indices_of(variable), index, f"the index type of `{variable.name}`")


def entry(table: Shape, index: Shape) -> Shape:
    def read(leaf: Shape) -> Shape:
        match leaf:
            case Whole(variable, in_goal):
                return value_at(variable, position_in(variable, index), in_goal)
            case Known(Table() as known):
                return _known_entry(known, index)
            case Member(domain) if domain.kinds == ("table",):
                merged = derive(domain, "merged", partial(_merged, domain))
                return holding([Num(leaf.code), index], lambda *key: _known_entry(merged, Parts(key)))
            case Entries():
                return holding([index], leaf.entry or partial(_computed_entry, leaf), "index")
        raise unfit("a table", leaf)

    return through(opened(table, lambda kind: kind == "table"), read)


def _known_entry(table: Table, index: Shape) -> Shape:
    if isinstance(index, Known):
        return Known(tables.entry(table, index.value))
    name, role = table.name or "table", f"the index type of {table_name(table)}"
    if table.default is None:
        code = code_in(table.keys, index, role)
        return derive(table, "entries", lambda: selector(name, table.entries))(code)
    if not table.is_open and is_dense(table.keys.size, table.indices.size):
        code = code_in(table.indices, index, role)
        return derive(table, "entries", lambda: selector(name, [table.get(each) for each in table.indices]))(code)
    binds: list[Bind] = []
    index = held("index", index, binds)
    if not table.is_open:
        require(code_in(table.indices, index, role), binds)
    place = locate(table.keys, index)
    read = derive(table, "entries", lambda: selector(name, [*table.entries, table.default]))
    code = choose(place.inside, checked(place.loose, 0, table.keys.size - 1), const(table.keys.size))
    return bound(binds, read(code))


def _merged(several: Domain) -> Table:
    """Many tables as one, indexed by the code of a table and an index of it."""
    pairs = (
        ((code, index), tables.entry(table, index))
        for code, table in enumerate(several)
        for index in tables.members(table)
    )
    if any(isinstance(table, Table) and table.is_open for table in several):
        raise Misuse("a table inside a table cannot have `else`", "use one table with two index types")
    return tables.make_table(pairs)


def _computed_entry(table: Entries, index: Shape) -> Shape:
    def matches() -> Walk[Shape]:
        return walks.expanded(
            table.walk(), lambda pair: walks.given(sets.same(pair.parts[0], index), walks.of(pair.parts[1]))
        )

    pairs = table.walk()
    if all(isinstance(pair, Leaf) for pair in pairs) and len(pairs) <= _MOST_CHOSEN_AMONG:
        result = table.default or FAILED
        for pair in reversed(list(walks.leaves(pairs))):
            result = choice(sets.same(pair.parts[0], index), pair.parts[1], result)
        return result
    result = comprehensions.only_leaf(matches)
    return choice(walks.folded("or", matches(), lambda leaf: TRUE), result, table.default) if table.default else result


def where(table: Shape, value: Shape) -> Shape:
    def search(leaf: Shape) -> Shape:
        match leaf:
            case Whole(variable) if variable.lists:
                return holding([value], partial(_where_list, leaf), "wanted")
            case Whole(variable, in_goal):
                code = code_in(variable.values, value, f"the type of `{variable.name}`")
                return member(indices_of(variable), checked(build.where(variable, code, in_goal), 0, variable.size - 1))
            case Known(Table() as known):
                return _known_entry(tables.inverse(known), value)
            case Member(domain) if domain.kinds == ("table",):
                inverses = tabulated(leaf, "inverse", lambda each: tables.inverse(cast(Table, each)), "where")
                return entry(inverses, value)
            case Entries():
                return holding([value], partial(_where_computed, leaf), "wanted")
        raise unfit("a state array or a table", leaf)

    return through(opened(table, lambda kind: kind == "table"), search)


def _where_list(array: Whole, wanted: Shape) -> Shape:
    def match(position: Term) -> Walk[Shape]:
        is_there = sets.same(value_at(array.variable, position, array.in_goal), wanted)
        return walks.given(is_there, walks.of(Num(position)))

    first = extreme("min", lambda: walks.upto(array.variable.size, match, "cell"))
    return member(indices_of(array.variable), as_integer(first))


def _where_computed(table: Entries, wanted: Shape) -> Shape:
    def match(pair: Parts) -> Walk[Shape]:
        return walks.given(sets.same(pair.parts[1], wanted), walks.of(pair.parts[0]))

    keys = comprehensions.computed(lambda: walks.expanded(table.walk(), match))
    return with_items(keys, lambda items, binds: items.entry(const(0)))


def mapping(*flat: Shape) -> Shape:
    """Keys and entries in turn, and then the default if there is one."""

    def make(*flat: Shape) -> Shape:
        pairs = [Parts(pair) for pair in zip(flat[::2], flat[1::2], strict=False)]
        fixed = [pair for pair in pairs if isinstance(pair.parts[0], Known)]
        moving = [pair for pair in pairs if not isinstance(pair.parts[0], Known)]
        keys = [pair.parts[0].value for pair in fixed if isinstance(pair.parts[0], Known)]
        suspects = [*combinations(moving, 2), *((a, b) for a in moving for b in fixed)]
        if tables.make_set(keys).size < len(keys):
            suspects += combinations(fixed, 2)
        table = Entries(lambda: walks.of(*pairs), flat[-1] if len(flat) % 2 else None, False)
        return requiring(choose(connect("or", (_clash(a, b) for a, b in suspects)), FAIL, FALSE), table)

    return holding(map(sets.single, flat), make, "entry")


def computed(pairs: Callable[[], Walk[Parts]], selective: bool, has_distinct_keys: bool) -> Shape:
    table = sets.evaluated(pairs(), Entries(pairs, None, selective))
    if has_distinct_keys:
        return table
    clashes = walks.folded("or", pairs(), lambda a: walks.folded("or", pairs(), partial(_clash, a)))
    return requiring(choose(clashes, FAIL, FALSE), table)


def _clash(a: Parts, b: Parts) -> Term:
    return apply("and", sets.same(a.parts[0], b.parts[0]), apply("not", sets.same(a.parts[1], b.parts[1])))


def equal(left: Shape, right: Shape) -> Term:
    """Equality of anything."""

    def test(a: Shape, b: Shape) -> Shape:
        if not isinstance(a, Whole):
            a, b = b, a
        if not isinstance(a, Whole):
            return Truth(_equal_tables(b, a) if is_closed(a) and is_closed(b) else sets.same(b, a))
        array = a.variable

        def matches(cell: Cell) -> Term:
            return sets.same(value_at(array, cell.position, a.in_goal), cell.value)

        return Truth(walks.folded("and", cells(b, array), matches))

    if {"array", "table"}.isdisjoint(kinds(left) + kinds(right)):
        return sets.same(left, right)
    return as_condition(through_both(left, right, test))


def is_closed(shape: Shape) -> bool:
    """Whether it is a table that has no `else`, or whose index type says where that applies."""
    match shape:
        case Known(Table() as table):
            return not table.is_open
        case Member(domain) if domain.kinds == ("table",):
            return all(isinstance(each, Table) and not each.is_open for each in domain)
    return isinstance(shape, Entries) and shape.default is None


def _equal_tables(left: Shape, right: Shape) -> Term:
    def is_part(ours: Shape, theirs: Shape) -> Term:
        def is_shared(index: Shape) -> Term:
            if (has_index := sets.contains(index, theirs)) == FALSE:
                return FALSE
            return apply("and", has_index, sets.same(entry(ours, index), entry(theirs, index)))

        return walks.folded("and", sets.walk(ours, distinct=False), is_shared)

    if not (isinstance(left, Entries) or isinstance(right, Entries)):
        return sets.same(left, right)
    return as_condition(holding([left, right], lambda a, b: Truth(apply("and", is_part(a, b), is_part(b, a)))))


def cells(shape: Shape, variable: Variable) -> Walk[Cell]:
    """What an array value gives to the cells of a state array. Any mistake in it comes before the first cell."""
    indices, owner = indices_of(variable), f"`{variable.name}`"
    binds: list[Bind] = []
    match shape := held("value", shape, binds):
        case Known(value):
            walk = _known_cells(tables.cell_values(value, indices, variable.type, owner), variable)
        case Choice(condition, yes, no):
            walk = [*_cells_if(condition, yes, variable), *_cells_if(apply("not", condition), no, variable)]
        case Items(is_text=False) | Member(Lists()):
            walk = _list_cells(as_items(shape, binds), variable, binds)
        case Entries():
            walk = _entry_cells(shape, variable, binds)
        case Member(domain) if "table" in domain.kinds or "list" in domain.kinds:
            walk = _stored_cells(shape, variable, binds)
        case Whole(other):
            _check_indices(other, variable)
            walk = _every_cell(variable, partial(entry, shape))
        case _ if "set" in kinds(shape):
            if "bool" not in variable.values.kinds:
                raise tables.set_misuse(owner)
            strays = walks.folded("or", sets.walk(shape, False), lambda each: _stray(variable, each))
            require(strays, binds)
            walk = _every_cell(variable, lambda index: Truth(sets.contains(index, shape)))
        case _:
            walk = _every_cell(variable, lambda index: shape)
    return walks.after(binds, walk)


def _cells_if(condition: Term, shape: Shape, variable: Variable) -> Walk[Cell]:
    try:
        return walks.given(condition, cells(shape, variable))
    except (Misuse, Excess):
        raise
    except Fault:
        return walks.given(condition, cells(FAILED, variable))


def _list_cells(items: Items, variable: Variable, binds: list[Bind]) -> Walk[Cell]:
    indices, owner, holds_lists = indices_of(variable), f"`{variable.name}`", tables.holds_lists(variable.type)
    numbered = items.numbered("cell")
    has_rows = any("list" in kinds(each.member) for each in walks.leaves(numbered))
    if isinstance(items, Row) or (has_rows and (isinstance(indices, Product) or not holds_lists)):
        if (rows := _members(items)) is None:
            raise Misuse(f"a list of rows for {owner} must have a fixed length", "write `{index: value for ...}`")
        flat = tables.flattened(rows, indices, owner, _members, holds_lists)
        return walks.of(*(Cell(const(position), sets.single(item)) for position, item in enumerate(flat)))
    if not items.length.low <= variable.size <= items.most:
        raise Misuse(f"this list never has the {variable.size:,} values that {owner} needs")
    require(choose(apply("==", items.length, const(variable.size)), FALSE, FAIL), binds)
    return walks.expanded(
        numbered, lambda each: walks.of(Cell(clamped(each.offset, 0, variable.size - 1), each.member))
    )


def _members(shape: Shape) -> Sequence[Shape] | None:
    """The members of a list whose length is fixed."""
    match shape:
        case Known(list(values)):
            return list(map(Known, values))
        case Items(is_text=False, length=Const()):
            return [shape.at(const(offset)) for offset in range(shape.most)]
        case Bound(binds, inner) if (members := _members(inner)) is not None:
            return [bound(binds, each) for each in members]
    return None


def _stray(variable: Variable, index: Shape) -> Term:
    return evaluation(Num(_key_position(variable, index)))


def _key_position(variable: Variable, index: Shape) -> Term:
    """A constant key may sit under an `if`, and so is a mistake only if it is reached."""
    return locate(indices_of(variable), index).code if isinstance(index, Known) else position_in(variable, index)


def _every_cell(variable: Variable, value: Callable[[Shape], Shape]) -> Walk[Cell]:
    indices = indices_of(variable)
    return walks.upto(
        variable.size, lambda position: walks.of(Cell(position, value(member(indices, position)))), "cell"
    )


def _known_cells(values: Sequence[Value | None], variable: Variable) -> Walk[Cell]:
    positions = [position for position, value in enumerate(values) if value is not None]
    given = [value for value in values if value is not None]
    codes = [None] if variable.lists else [variable.values.code(value) for value in given]
    position = column(f"{variable.name}_cells", positions)
    if None in codes:
        value = selector(f"{variable.name}_values", given)
        return walks.upto(len(given), lambda n: walks.of(Cell(position(n), value(n))), "cell")
    data = build.table(f"{variable.name}_codes", [code or 0 for code in codes] or [0])
    return walks.upto(
        len(given), lambda n: walks.of(Cell(position(n), member(variable.values, build.lookup(data, n)))), "cell"
    )


def _check_indices(source: Variable, target: Variable) -> None:
    ours, theirs = indices_of(target), indices_of(source)
    if ours != theirs and (ours.size != theirs.size or not all(index in ours for index in theirs)):
        raise Misuse(f"`{target.name}` and `{source.name}` have different index types")


def _entry_cells(table: Entries, variable: Variable, binds: list[Bind]) -> Walk[Cell]:
    def is_given(index: Shape) -> Term:
        return walks.folded("or", table.walk(), lambda pair: sets.same(pair.parts[0], index))

    def rest(default: Shape) -> Walk[Cell]:
        every = _every_cell(variable, lambda index: index)
        return walks.expanded(
            every, lambda cell: walks.given(apply("not", is_given(cell.value)), walks.of(Cell(cell.position, default)))
        )

    require(walks.folded("or", table.walk(), lambda pair: _stray(variable, pair.parts[0])), binds)
    given = walks.expanded(
        table.walk(), lambda pair: walks.of(Cell(_key_position(variable, pair.parts[0]), pair.parts[1]))
    )
    if table.default:
        return [*given, *rest(table.default)]
    if not table.selective and not _is_every_cell(given, variable):
        require(walks.folded("or", rest(FAILED), lambda cell: FAIL), binds)
    return given


def _is_every_cell(walk: Walk[Cell], variable: Variable) -> bool:
    """Whether the walk plainly meets every cell. It is an error if it plainly does not."""
    positions = [each.value.position for each in walk if isinstance(each, Leaf)]
    if len(positions) == len(walk) and all(position.low == position.high for position in positions):
        fixed = {position.low for position in positions if not position.may_fail}
        if len(fixed) < variable.size:
            missing = next(position for position in range(variable.size) if position not in fixed)
            raise tables.no_value(f"`{variable.name}`", indices_of(variable)[missing])
        return True
    loop = walk[0]
    if not (isinstance(loop, walks.Level) and isinstance(step := loop.step, walks.Over)):
        return False
    inner = loop.inner
    while len(inner) == 1 and isinstance(inner[0], walks.Level) and isinstance(inner[0].step, Bind):
        inner = inner[0].inner
    counted = apply("-", step.local, const(step.first.low))
    is_whole = step.first == const(step.first.low) and step.last == const(step.first.low + variable.size - 1)
    return is_whole and any(isinstance(cell, Leaf) and cell.value.position == counted for cell in inner)


def _stored_cells(shape: Member, variable: Variable, binds: list[Bind]) -> Walk[Cell]:
    """One of many constant tables."""
    indices, flat, fits = indices_of(variable), list[Value | None](), list[int | None]()
    listable(Range(1, shape.domain.size * variable.size))
    for each in shape.domain:
        try:
            flat += tables.cell_values(each, indices, variable.type, f"`{variable.name}`")
            fits.append(0)
        except Fault:
            flat += [None] * variable.size
            fits.append(None)
    require(column("fits", fits)(shape.code), binds)
    read = selector(f"{variable.name}_values", flat)
    is_given = column("given", [int(each is not None) for each in flat])

    def cell(position: Term) -> Walk[Cell]:
        place = apply("+", apply("*", shape.code, const(variable.size)), position)
        return walks.given(is_given(place), walks.of(Cell(position, read(place))))

    return walks.upto(variable.size, cell, "cell")
