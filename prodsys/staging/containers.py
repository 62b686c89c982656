"""The state, and Python's collections and built-in functions where their members depend on it."""

import math
import operator
from collections.abc import Callable
from copy import copy
from functools import partial, reduce
from typing import Any

from prodsys.ir import build
from prodsys.ir.terms import Variable
from prodsys.ir.values import Range, is_character
from prodsys.language.plain import plain
from prodsys.staging.values import Choice, Recorder, Unknown, UnknownNumber, Unsupported, is_known

Members = list[tuple[Any, Any]]  # each is a member only where its condition holds

_MOST_CODES = 4096


class GuardedList(Unknown):
    """A list whose members are present only in some states."""

    def __init__(self, members: Members) -> None:
        self.members = members


class StateList(GuardedList):
    """A list of the state. Python sees one of characters as a string."""

    def __init__(self, members: Members, length: Any, is_text: bool) -> None:
        super().__init__(members)
        self.length, self.is_text = length, is_text


class GuardedDict(Unknown):
    """A dictionary whose entries are present only in some states. Its members are pairs of a key and a value."""

    def __init__(self, members: Members) -> None:
        self.members = members


class UnknownState(Unknown):
    def __init__(self, variables: tuple[Variable, ...]) -> None:
        self.variables = {each.name: each for each in variables if not each.holds_members}


class StateArray(dict[Any, Any]):
    variable: Variable


class Collections(Recorder):
    def variable(self, state: UnknownState, name: str) -> Any:
        if (variable := state.variables.get(name)) is None:
            raise Unsupported(f"the state has no variable called {name!r}")
        if variable.lists:
            lists = [self._list(variable, place) for place in range(variable.size)]
            return dict(zip(map(plain, variable.indices), lists, strict=True)) if variable.indices else lists[0]
        if "list" in variable.values.kinds:
            raise Unsupported(f"{name!r} holds lists that are not of a type `list(T, N)`")
        if variable.indices is None:
            return self._cell(variable, 0)
        array = StateArray({plain(index): self._cell(variable, place) for place, index in enumerate(variable.indices)})
        array.variable = variable
        return array

    def _cell(self, variable: Variable, place: Any) -> Any:
        code, values = self.named(build.read(variable, self.term(place))), variable.values
        if variable.codes > _MOST_CODES and isinstance(values, Range):
            return self.number(build.apply("+", code, build.const(values.low)))
        return Choice(code, map(plain, values))

    def _list(self, variable: Variable, place: int) -> StateList:
        lists, members = variable.lists, variable.members
        assert lists and members
        if members.size > _MOST_CODES or members.codes > _MOST_CODES or "list" in lists.items.kinds:
            raise Unsupported(f"the lists in {variable.name!r} are too large, or are nested")
        length, values = self._cell(variable, place), list(map(plain, lists.items))

        def member(offset: int) -> tuple[Any, Any]:
            code = self.named(build.read(members, build.const(place * lists.most + offset)))
            is_inside = self.operate("<", operator.lt, offset, length)
            return is_inside, Choice(code, [*values, values[0]])  # past the end, any value will do

        return StateList(list(map(member, range(lists.most))), length, lists.is_text)

    def members(self, value: Any) -> Members:
        if isinstance(value, GuardedList):
            return value.members
        if not isinstance(value, Unknown):
            return [(True, each) for each in self.tabulate(lambda: list(value))]
        lists = self.choice(self.tabulate(tuple, value))
        longest = max(lists.values, key=len)
        padded = self.tabulate(lambda each: (*each, *longest[len(each) :]), lists)
        size = self.tabulate(len, lists)
        return [(self.tabulate(operator.lt, place, size), self.item(padded, place)) for place in range(len(longest))]

    def unpacked(self, value: Any, count: int) -> list[Any]:
        def exactly(items: Any) -> tuple[Any, ...]:
            return tuple(each for each, _ in zip(items, range(count), strict=True))

        whole = self.tabulate(exactly, value) if isinstance(value, Unknown) else self.tabulate(partial(exactly, value))
        return [self.item(whole, place) for place in range(count)]

    def item(self, container: Any, key: Any) -> Any:
        if isinstance(container, UnknownState) and isinstance(key, str):
            return self.variable(container, key)
        if isinstance(container, StateArray) and not is_known(key):
            places = {index: place for place, index in enumerate(container)}
            return self._cell(container.variable, self.tabulate(places.__getitem__, key))
        if isinstance(container, StateList) and type(key) is int:
            offset = key if key >= 0 else self.operate("+", operator.add, container.length, key)
            numbered = enumerate(container.members)
            return self._first([(self.both(inside, self.equal(offset, n)), each) for n, (inside, each) in numbered])
        if isinstance(container, GuardedDict):
            return self._first(
                [(self.both(present, self.equal(k, key)), v) for present, (k, v) in container.members[::-1]]
            )
        if isinstance(container, Unknown):
            return self.tabulate(operator.getitem, container, key)
        return self.tabulate(lambda key: container[key], key)

    def _first(self, members: Members) -> Any:
        self.require(self._any([present for present, _ in members]))
        return reduce(lambda rest, member: self.select(member[0], member[1], rest), members[::-1], members[-1][1])

    def _any(self, conditions: list[Any]) -> Any:
        return reduce(lambda first, second: self.select(first, True, second), conditions, False)

    def equal(self, left: Any, right: Any) -> Any:
        if is_known([left, right]) or isinstance(left, Unknown) or isinstance(right, Unknown):
            return self.operate("==", operator.eq, left, right)
        if isinstance(left, dict) and isinstance(right, dict):
            return left.keys() == right.keys() and self.equal(list(left.values()), [right[key] for key in left])
        if type(left) is type(right) and len(left) == len(right):
            return reduce(self.both, map(self.equal, left, right), True)
        return self.operate("==", operator.eq, left, right)

    def contains(self, container: Any, member: Any) -> Any:
        if isinstance(container, StateList) and container.is_text and not is_character(member):
            raise Unsupported("only a constant character can be looked for in a string of the state")
        if isinstance(container, dict | set | frozenset | str | range | Choice) or is_known(container):
            return self.tabulate(operator.contains, container, member)
        members = self.members(container)
        return self._any([self.both(present, self.equal(each, member)) for present, each in members])

    def built_in(self, function: Callable[..., Any], arguments: list[Any], named: dict[str, Any]) -> Any:
        """`NotImplemented` for one that is to be called as it is, or tabulated."""
        name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
        if isinstance(owner, list | tuple) and name in ("index", "count") and len(arguments) == 1:
            matches = [self.equal(each, arguments[0]) for each in owner]
            if name == "count":
                return self._sum(matches)
            return self._first([(matches_here, index) for index, matches_here in enumerate(matches)])
        if function in (min, max) and set(named) <= {"default"}:
            members = self.members(arguments[0] if len(arguments) == 1 else arguments)
            return self._extreme(function, members, list(named.values()))
        if function is next and arguments and isinstance(arguments[0], list | GuardedList):
            return self._first(self.members(arguments[0]) + self.members(arguments[1:]))
        if named or len(arguments) != 1 or isinstance(arguments[0], Choice):
            return NotImplemented
        if isinstance(number := arguments[0], UnknownNumber) and function in (int, math.floor, math.ceil):
            up = function is math.ceil or (function is int and self.operate("<", operator.lt, number, 0))
            whole = partial(self.operate, "//", operator.floordiv, number)
            return self.select(up, self.operate("-", operator.sub, 0, whole(-1)), whole(1))
        if isinstance(arguments[0], UnknownNumber):
            return self.operate(name, function, *arguments) if name in ("abs", "float", "sqrt") else NotImplemented
        if function in (list, tuple) and isinstance(arguments[0], GuardedList):
            return copy(arguments[0])
        if function is len and isinstance(arguments[0], StateList):
            return arguments[0].length
        if function in (sum, len):
            members = self.members(arguments[0])
            return self._sum([self.select(present, each if function is sum else 1, 0) for present, each in members])
        if function in (any, all):
            flip = self.negation if function is all else lambda truth: truth  # all(x) is not any(not x)
            tests = [self.both(present, flip(self.truth(each))) for present, each in self.members(arguments[0])]
            return flip(self._any(tests))
        return NotImplemented

    def _sum(self, numbers: list[Any]) -> Any:
        return reduce(partial(self.operate, "+", operator.add), numbers, 0)

    def _extreme(self, function: Callable[..., Any], members: Members, default: list[Any]) -> Any:
        seen, best = False, None
        for present, each in members:
            better = each if seen is False else self.operate(function.__name__, function, best, each)
            best = each if seen is False else self.select(present, self.select(seen, better, each), best)
            seen = self._any([seen, present])
        if default:
            return self.select(seen, best, default[0])
        self.require(seen)
        return best
