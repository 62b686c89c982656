"""Strategies and heuristics that users write: what they declare, and what their code shows."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, Literal, NamedTuple, TypeVar, overload

from prodsys.errors import Diagnostic, InputError, quoted, similar
from prodsys.search.catalog import GAME, PATH, Cheapest, Procedure, Strategy
from prodsys.search.context import BACK, CONTAINERS, OF, containers_of
from prodsys.search.faults import definition, unwrapped
from prodsys.search.options import Options
from prodsys.search.parameters import REQUIRED, keywords_of

F = TypeVar("F", bound=Callable[..., Any])
Optimality = bool | Literal["if-admissible", "if-uniform"]

_SETTINGS = ("bound", "weight", "width", "ties", "order", "seed")
_ESTIMATES = {"h", "h_after", "least_h_of_starts"}


class Promises(NamedTuple):
    complete: bool = False
    optimal: Optimality = False
    native: bool = False


@overload
def strategy(function: F, /) -> F: ...
@overload
def strategy(*, complete: bool = False, optimal: Optimality = False, native: bool = False) -> Callable[[F], F]: ...
def strategy(function: Any = None, /, *, complete: bool = False, optimal: Any = False, native: bool = False) -> Any:
    """Declare what a strategy promises, which `prodsys.testing.check_strategy` can test.

    `complete`: it finds a plan if there is one, so its FAIL means `unsolvable`. `optimal`: its plan is a cheapest one
    if h is admissible or, for "if-uniform", if all moves cost the same. `native`: it may be compiled.
    """
    cheapest(optimal, informed=False)
    return _declaring(function, Promises(complete, optimal, native))


def cheapest(optimal: Optimality, informed: bool) -> Cheapest:
    """No strategy that reads h is taken to be optimal whatever h is."""
    if optimal not in (True, False, "if-admissible", "if-uniform"):
        raise ValueError(f'`optimal` must be True, False, "if-admissible" or "if-uniform", not {optimal!r}')
    if optimal == "if-uniform" or not optimal:
        return Cheapest.IF_UNIFORM if optimal else Cheapest.NO
    return Cheapest.IF_ADMISSIBLE if informed else Cheapest.ALWAYS


@overload
def heuristic(function: F, /) -> F: ...
@overload
def heuristic(*, native: bool = False) -> Callable[[F], F]: ...
def heuristic(function: Any = None, /, *, native: bool = False) -> Any:
    """Declare that a heuristic may be compiled. It must then depend on its arguments alone."""
    return _declaring(function, Promises(native=native))


def _declaring(function: Any, promises: Promises) -> Any:
    def declare(function: F) -> F:
        vars(function)["promises"] = promises
        return function

    return declare if function is None else declare(function)


def promises_of(function: Callable[..., Any]) -> Promises:
    return getattr(function, "promises", Promises())


def name_of(function: Callable[..., Any]) -> str:
    return str(getattr(unwrapped(function), "__name__", type(function).__name__))


def strategy_of(function: Procedure, name: str | None = None) -> Strategy:
    complete, optimal, native = promises_of(function)
    name = name or name_of(function)
    parameters = _containers(function, name)
    if native:
        _check_plain(function, name)
    words, opaque = _words(function)
    informed = opaque or bool(words & _ESTIMATES)
    takes = {"ties"} if "frontier" in parameters else set()
    takes |= {"seed"} if "random" in parameters else set()
    if "options" in parameters:
        takes |= words
        if opaque:
            takes |= set(_SETTINGS) - {"bound"}
    return Strategy(
        name,
        function,
        "your own",
        (unwrapped(function).__doc__ or "").strip().partition("\n")[0],
        complete="yes" if complete else "not declared",
        cheapest=cheapest(optimal, informed and "game" not in parameters),
        provided=_proviso("weight" in takes, bool(keywords_of(function))) if optimal else None,
        informed=informed,
        takes=tuple(each for each in _SETTINGS if each in takes),
        both=function if "meeting" in parameters else None,
        native=native,
        solves=(GAME if "game" in parameters else PATH,),
        own=True,
    )


def _proviso(reads_weight: bool, has_parameters: bool) -> tuple[str, Callable[[Options], bool]] | None:
    """A parameter may well trade the cheapest plan for speed, as a weight does, so the promise is not carried over."""
    terms = ["a weight of at most 1"] * reads_weight + ["its parameters at their defaults"] * has_parameters
    return (f"with {' and '.join(terms)}", lambda o: o.weight <= 1 and not o.param) if terms else None


def _check_plain(function: Procedure, name: str) -> None:
    if not isinstance(function, FunctionType) or function.__defaults__:
        message = f"to be compiled, `{name}` must be a plain function whose parameters are containers or keyword-only"
        hint = "put `*` before those with a default, as in `def search(graph, *, limit=5)`"
        raise InputError(Diagnostic(message, definition(function), hint))
    for parameter, default in keywords_of(function).items():
        if default is not REQUIRED and type(default) not in (int, float, bool):
            message = f"to be compiled, `{name}` must have a number, True or False for `{parameter}`"
            raise InputError(Diagnostic(message, definition(function, parameter), "use -1 or `math.inf` for none"))


def _containers(function: Procedure, name: str) -> tuple[str, ...]:
    known = [each for each in CONTAINERS if each not in ("meter", "census")]
    offers = (
        "a strategy asks for containers by name: " + quoted(known),
        f"a name that ends in `{OF}` is an array of numbers, and those after a `*` are set by `--param`",
    )
    names = containers_of(function)
    for each in names:
        if each.removeprefix(BACK) not in CONTAINERS and not each.endswith(OF):
            message = f"`{name}` has a parameter `{each}`, and there is no container of that name"
            raise InputError(Diagnostic(message, definition(function, each), similar(each, known), offers))
    main = {"graph", "tree", "path", "game"}.intersection(names)
    if len(main) != 1:
        message = f"`{name}` must take exactly one of `graph`, `tree`, `path` and `game`"
        raise InputError(Diagnostic(message, definition(function), None, offers))
    is_two_ended = any(each == "meeting" or (each.startswith(BACK) and not each.endswith(OF)) for each in names)
    if is_two_ended and not any({kind, BACK + kind, "meeting"}.issubset(names) for kind in ("graph", "tree")):
        needs = "`meeting`, with `graph` and `back_graph` or with `tree` and `back_tree`"
        raise InputError(Diagnostic(f"to search from both ends, `{name}` must take {needs}", definition(function)))
    return names


def _words(function: Procedure) -> tuple[set[str], bool]:
    """The attributes that the function or its helpers mention, and whether it uses code that cannot be followed."""
    from prodsys.native.reach import codes, reach

    reached = reach(function, unwrapped(function))
    functions = [each for each in reached if isinstance(each, FunctionType)]
    words = {word for each in functions for code in codes(each.__code__) for word in code.co_names}
    return words, not all(isinstance(each, FunctionType | int | float | str | None) for each in reached)
