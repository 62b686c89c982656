"""Short cuts for operations on values of known types. Each gives None where it has none."""

from functools import partial

from prodsys.ir.values import Listed, Product, Range, Table, Value
from prodsys.language import limits, sequences, tables
from prodsys.language.functions import STRICT
from prodsys.language.operations import arithmetic, tidy
from prodsys.language.quick.script import Operand, Script
from prodsys.language.quick.value_types import (
    ListOf,
    SetOf,
    Type,
    common_type,
    either,
    is_plain,
    is_vector,
    member_type,
)

_ARITHMETIC = ("+", "-", "*", "//", "%")


class FractionalPower(Exception):
    """Code that counted on whole powers has met a negative exponent."""


def strict(script: Script, name: str, operands: list[Operand]) -> Operand | None:
    """For a name in `STRICT`."""
    kinds, texts = [each.type for each in operands], [each.text for each in operands]
    are_integers = all(kind is int for kind in kinds)
    if name in _ARITHMETIC:
        return _arithmetic(script, name, *operands)
    if name == "index":
        return _indexed(script, *operands)
    if name == "()" and len(kinds) <= limits.TUPLE_PARTS and all(isinstance(kind, type) for kind in kinds):
        return _tuple(operands)
    if name == "negative" and are_integers:
        return Operand(f"(-{texts[0]})", int)
    if are_integers and (name == "abs" or (name in ("min", "max") and len(operands) > 1)):
        return Operand(f"{name}({', '.join(texts)})", int)
    if name == "distance" and is_vector(kinds[0]) and kinds[0] == kinds[1]:
        pairs = zip(*(parts(script, each) for each in operands), strict=True)
        return Operand("(" + " + ".join(f"abs({a.text} - {b.text})" for a, b in pairs) + ")", int)
    return Operand(f"len({texts[0]})", int) if name == "len" and isinstance(kinds[0], ListOf) else None


def result_type(name: str, kinds: list[Type]) -> Type:
    """Of an operation that takes no short cut."""
    if name in ("len", "ord", "int"):
        return int
    if name in ("..", "numbers"):
        return SetOf(int) if name == ".." else ListOf(int)
    if isinstance(first := kinds[0] if kinds else None, ListOf | SetOf):
        is_part = name == "index" and isinstance(first, ListOf) and kinds[1] == SetOf(int)
        if is_part or name == "reverse" or (name in ("+", "&") and all(kind == first for kind in kinds)):
            return first
    return None


def parts(script: Script, operand: Operand) -> list[Operand]:
    assert isinstance(operand.type, tuple)
    if isinstance(operand.known, tuple):
        return list(map(script.constant, operand.known))
    text = script.held(operand).text
    return [Operand(f"{text}[{position}]", kind) for position, kind in enumerate(operand.type)]


def _tuple(operands: list[Operand]) -> Operand:
    return Operand("(" + "".join(f"{each.text}, " for each in operands) + ")", tuple(each.type for each in operands))


def _arithmetic(script: Script, name: str, left: Operand, right: Operand) -> Operand | None:
    if left.type is int and right.type is int:
        return _on_integers(script, name, left, right)
    if name in ("+", "-") and is_vector(left.type) and left.type == right.type:
        pairs = zip(parts(script, left), parts(script, right), strict=True)
        return _tuple([_on_integers(script, name, *pair) for pair in pairs])
    if name == "*" and is_vector(left.type) and right.type is int:
        factor = script.held(right)
        return _tuple([_on_integers(script, name, part, factor) for part in parts(script, left)])
    if name in ("//", "%"):
        left, right = script.held(left), script.held(right)
        a, b, general = left.text, right.text, script.call(STRICT[name], left, right)
        return script.store(f"{a} {name} {b} if type({a}) is type({b}) is int else {general}")
    return None


def _on_integers(script: Script, name: str, left: Operand, right: Operand) -> Operand:
    text = f"({left.text} {name} {right.text})"
    if name in ("+", "-") or (name != "*" and right.known):
        return Operand(text, int)
    result = script.store(text, int)
    if name == "*":
        script.line(f"if {result.text}.bit_length() > {limits.NUMBER_BITS}: {script.call(tidy, result)}")
    return result


def whole_power(script: Script, base: Operand, exponent: Operand) -> Operand:
    """Of two integers. The code raises `FractionalPower` if the result is not one."""
    base, exponent = script.held(base), script.held(exponent)
    quick, is_small = f"{base.text} ** {exponent.text}", f"0 <= {exponent.text} < 64 and abs({base.text}) < {2**63}"
    if base.known == 2:
        quick, is_small = f"1 << {exponent.text}", f"0 <= {exponent.text} < 64"
    return script.store(f"{quick} if {is_small} else {script.call(_whole_power, base, exponent)}", int)


def _whole_power(base: int, exponent: int) -> Value:
    if type(power := arithmetic("**", base, exponent)) is not int:
        raise FractionalPower
    return power


def _indexed(script: Script, base: Operand, index: Operand) -> Operand | None:
    if isinstance(base.type, tuple) and type(index.known) is int and 1 <= index.known <= len(base.type):
        return parts(script, base)[index.known - 1]
    if isinstance(base.type, ListOf) and index.type is int:
        member, base, index = base.type.member, script.held(base), script.held(index)
        items, position, general = base.text, index.text, script.call(sequences.indexed, base, index)
        return script.store(f"{items}[{position} - 1] if 0 < {position} <= len({items}) else {general}", member)
    if not isinstance(table := base.known, Table):
        return None
    kind = tables.derive(table, "entry type", lambda: common_type(table.entries))
    kind = kind if table.default is None else either(kind, common_type([table.default]))
    index = script.held(index)
    general = script.call(tables.entry, base, index)
    if not (is_plain(index.type) and is_plain(member_type(table.keys))):
        return script.store(general, kind)
    entries = tables.derive(table, "as a dictionary", lambda: dict(zip(table.keys, table.entries, strict=True)))
    found = script.store(script.call(entries.get, index), kind)
    script.line(f"if {found.text} is None: {found.text} = {general}")
    return found


def comparison(script: Script, name: str, left: Operand, right: Operand) -> str | None:
    if name in ("in", "not in"):
        test = _membership(script, left, right.known) if is_plain(left.type) else None
        return f"(not {test})" if test and name == "not in" else test
    are_plain = (is_plain(left.type) and is_plain(right.type)) or (left.type is bool and right.type is bool)
    if (name in ("==", "!=") and are_plain) or (left.type is int and right.type is int):
        return f"({left.text} {name} {right.text})"
    return None


def _membership(script: Script, member: Operand, within: Value | None) -> str | None:
    if isinstance(within, Table):
        within = within.indices
    if isinstance(within, Range) and member.type is int:
        return f"({script.constant(within.low).text} <= {member.text} <= {script.constant(within.high).text})"
    if isinstance(within, Product) and isinstance(member.type, tuple) and len(member.type) == len(within.factors):
        tests = [_membership(script, *pair) for pair in zip(parts(script, member), within.factors, strict=True)]
        return f"({' and '.join(filter(None, tests))})" if tests and all(tests) else None
    if isinstance(within, Listed) and is_plain(member_type(within)):
        return f"({member.text} in {script.named(tables.derive(within, 'as a set', partial(frozenset, within)))})"
    if isinstance(within, str) or (isinstance(within, list) and is_plain(common_type(within))):
        return f"({member.text} in {script.named(frozenset(within))})"
    return None
