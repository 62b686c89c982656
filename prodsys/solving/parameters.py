"""`--param`: from what a user gives to the arguments of a strategy and of a heuristic."""

from ast import literal_eval
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from math import isnan
from numbers import Integral, Real
from typing import Any

from prodsys.arguments import several
from prodsys.errors import Diagnostic, InputError, quoted, similar
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import Strategy
from prodsys.search.faults import definition
from prodsys.search.options import UNBOUNDED, Options
from prodsys.search.own import name_of, promises_of
from prodsys.search.parameters import REQUIRED, keywords_of
from prodsys.solving.heuristics import Given, names, written

Params = str | Iterable[str] | Mapping[str, Any]
_OPTIONS = ("bound", "weight", "width", "ties", "order", "resolve", "seed")  # easily taken for parameters


def values_of(given: Params, read: Callable[[str], Any] | None = None, option: str = "param") -> dict[str, Any]:
    """The values by name. `read` gives the value in a text such as `cooling=0.9`, and is by default `literal`."""
    if isinstance(given, Mapping):
        return dict(given)
    values = {}
    for text in several(given):
        name, equals, value = (part.strip() for part in str(text).partition("="))
        if not (name.isidentifier() and equals and value):
            raise InputError(f"`--{option}` takes NAME=VALUE, not `{text}`")
        if name in values:
            raise InputError(f"`--{option}` gives `{name}` twice")
        values[name] = (read or literal)(value)
    return values


def literal(text: str) -> Any:
    """What the text means in Python, with `true`, `false` and `inf`. Any other word stands for itself."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for read in (int, float, literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return read(text)
    return text


def applied(
    given: Params, options: Options, strategy: Strategy | None, heuristic: Given | None, subject: object
) -> tuple[Options, Given | None]:
    """The options with the strategy's arguments, and the heuristic with its own."""
    known = names(subject) if isinstance(subject, RuleSet) else ["heuristic", "zero"]
    values, function = values_of(given), None if heuristic is None else written(heuristic, known)
    takers = {strategy.name: strategy.parameters} if strategy else {}
    check_all_taken(values, takers | ({name_of(function): keywords_of(function)} if function else {}))
    options = options._replace(param=for_strategy(strategy, values) if strategy else ())
    return options, for_heuristic(function, values) if function else heuristic


def for_heuristics(given: Params, heuristics: Iterable[Given], known: list[str]) -> tuple[Given, ...]:
    """The heuristics, each bound to the values that it takes."""
    values, found = values_of(given), [written(each, known) or each for each in heuristics]
    check_all_taken(values, {name_of(each): keywords_of(each) for each in found if callable(each)}, "the heuristics")
    return tuple(for_heuristic(each, values) if callable(each) else each for each in found)


def check_all_taken(
    names: Iterable[str], takers: Mapping[str, Iterable[str]], others: str = "the default strategy"
) -> None:
    """`takers` has the parameters of each strategy and heuristic."""
    known = list(dict.fromkeys(name for each in takers.values() for name in each))
    for name in names:
        if name not in known:
            message = f"there is no parameter `{name}` in " + (quoted(takers, " or ") or others)
            offer = (
                f"the choices are {quoted(known)}"
                if known
                else "`--param` sets those after `*` in a function's heading"
            )
            hint = f"it has an option of its own: write `--{name}`" if name in _OPTIONS else similar(name, known)
            raise InputError(Diagnostic(message, None, hint, (offer,)))


def for_strategy(strategy: Strategy, values: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    """The strategy's arguments: those of the values that it takes, and that differ from its defaults."""
    arguments = _arguments(strategy.procedure, strategy.name, values)
    for name, value in arguments.items():
        is_whole = isinstance(strategy.parameters[name], int)
        if not strategy.own and (value < 0 or (is_whole and not isinstance(value, int))):
            raise InputError(f"`--param {name}` must be a {'whole ' * is_whole}number of at least 0, not {value!r}")
        if strategy.native and (
            type(value) not in (int, float, bool) or (type(value) is int and abs(value) > UNBOUNDED)
        ):
            raise InputError(
                f"`{strategy.name}` may be compiled, so `{name}` must be a number of 62 bits, not {value!r}"
            )
    return tuple(arguments.items())


def for_heuristic(function: Callable[..., Any], values: Mapping[str, Any]) -> Callable[..., Any]:
    """The heuristic with those of the values that it takes."""
    if not (arguments := _arguments(function, name_of(function), values)):
        return function
    bound = partial(function, **arguments)
    vars(bound)["promises"] = promises_of(function)
    return bound


def _arguments(function: Callable[..., Any], owner: str, values: Mapping[str, Any]) -> dict[str, Any]:
    arguments = {}
    for name, default in keywords_of(function).items():
        if name in values:
            value = _like(default, name, values[name])
            if not isinstance(value, int | float | str) or value != default:
                arguments[name] = value
        elif default is REQUIRED:
            hint = f"give it with `--param {name}=VALUE`"
            raise InputError(Diagnostic(f"`{owner}` has no default for `{name}`", definition(function, name), hint))
    return arguments


def _like(default: object, name: str, value: Any) -> Any:
    """The value as the kind of thing that the default is. NumPy's numbers become Python's."""
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # too large for a float, so it stays whole
            value = int(value) if isinstance(value, Integral) and not isinstance(default, float) else float(value)
    if isinstance(default, bool):
        if value not in (True, False):
            raise InputError(f"`--param {name}` must be true or false, not {value!r}")
        return bool(value)
    if isinstance(default, int | float):
        if type(value) not in (int, float) or (isinstance(value, float) and isnan(value)):
            raise InputError(f"`--param {name}` must be a number, not {value!r}")
        return int(value) if isinstance(default, int) and isinstance(value, float) and value.is_integer() else value
    return value
