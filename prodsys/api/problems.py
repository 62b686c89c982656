"""Problems written in Python, as the commands name them: `ladder.py:make`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from prodsys.api.loading import Overrides, names_python
from prodsys.arguments import choice
from prodsys.errors import Diagnostic, InputError, quoted
from prodsys.search.faults import definition, raised
from prodsys.search.own import name_of
from prodsys.search.problem import Problem
from prodsys.solving.parameters import values_of

MOST_PROBLEMS = 100_000
_METHODS = ("starts", "successors", "is_goal")

Problems = dict[str, list[Problem[Any]]]  # by name; "" where none is given


class Guarded:
    """A problem whose exceptions are errors at their place in the user's file."""

    def __init__(self, problem: Problem[Any]) -> None:
        self._problem = problem
        for name in (*_METHODS, "is_deadend", "heuristic"):
            if method := getattr(problem, name, None):
                setattr(self, name, _guarded(method, name))

    def __reduce__(self) -> tuple[Any, ...]:
        return Guarded, (self._problem,)


def _guarded(method: Callable[..., Any], name: str) -> Callable[..., Any]:
    def call(*state: object) -> Any:
        try:
            return list(method(*state)) if name in ("starts", "successors") else method(*state)
        except (InputError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise raised(error, method, f"`{name}`", *(f"in the state {each!r}" for each in state)) from error

    call.__name__ = name
    return call


def the_problem(rules: Any, problem: str | None, overrides: Overrides) -> Problem[Any] | None:
    """The one problem that `rules` is or names, or None if it stands for a rule set."""
    if isinstance(rules, Problem):
        if problem or overrides:
            raise InputError("`problem` and `set` need a rule file, or a function that makes problems")
        return rules
    if not names_python(rules):
        return None
    found = made_by(rules, values_of(overrides, option="set"))  # type: ignore[arg-type]
    named = {
        f"{name}#{place}".removeprefix("#") if len(namesakes) > 1 else name: each
        for name, namesakes in found.items()
        for place, each in enumerate(namesakes, 1)
    }
    if problem is not None:
        if list(named) == [""]:
            raise InputError(f"`{rules}` makes just one problem, so there is no `{problem}` to choose")
        choice("problem", problem, named)
        return named[problem]
    if len(named) > 1:
        hint = f"choose one, as in `--problem {next(iter(named))}`, or run them all with `prodsys compare`"
        raise InputError(Diagnostic(f"`{rules}` makes {len(named):,} problems", None, hint))
    return next(iter(named.values()))


def made_by(reference: str, arguments: Mapping[str, Any]) -> Problems:
    """The problems that a function or class gives when it is called with these arguments."""
    from prodsys.solving import plugins

    make = plugins.find(reference, "")
    assert make is not None
    try:
        found = by_name(make(**arguments))
    except InputError as error:
        first = error.diagnostics[0]
        raise InputError(first._replace(span=first.span or definition(make))) from None
    except (Exception, SystemExit) as error:
        first = raised(error, make, f"`{name_of(make)}`").diagnostics[0]
        is_about_call = isinstance(error, TypeError) and error.__traceback__ and not error.__traceback__.tb_next
        raise InputError(
            first._replace(hint="`--set NAME=VALUE` gives its arguments" if is_about_call else None)
        ) from error
    guard: Callable[[Problem[Any]], Any] = Guarded
    return {name: list(map(guard, problems)) for name, problems in found.items()}


def by_name(given: Any) -> Problems:
    """Sorts a problem, or a list or dictionary of them, by name: that is its key, or else its own `name`."""
    found: Problems = {}
    count = 0
    for key, group in given.items() if isinstance(given, Mapping) else [(None, given)]:
        is_list = isinstance(group, Iterable) and not isinstance(group, Problem | str)
        for each in group if is_list else [group]:
            if lacking := [method for method in _METHODS if not callable(getattr(each, method, None))]:
                hint = "give a problem, a list of problems, or a dictionary of those by name"
                raise InputError(
                    Diagnostic(f"a `{type(each).__name__}` is not a problem: it lacks {quoted(lacking)}", None, hint)
                )
            if (count := count + 1) > MOST_PROBLEMS:
                raise InputError(f"there are more than the limit of {MOST_PROBLEMS:,} problems")
            found.setdefault(own_name(each) if key is None else str(key), []).append(each)
    if not found:
        raise InputError("the list of problems is empty")
    return found


def own_name(problem: Problem[Any]) -> str:
    name = getattr(problem, "name", "")
    return name if isinstance(name, str) else ""
