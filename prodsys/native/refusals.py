"""Why Numba cannot compile a function, and what to change."""

import dis
import re
from os.path import basename
from types import FunctionType

from prodsys.errors import Diagnostic, line_span

_PREAMBLES = ("Failed in", "- Resolution failure")
_OWN_NUMBERS = "keep numbers by node in a parameter whose name ends in `_of`, as in `score_of[node] += 1`"
# Words of Numba's complaint; what they mean, with the pattern's groups filled in; and what to change.
_KNOWN = (
    (
        r"Unknown attribute '(\w+)' of type ([A-Z]\w+)\n",
        "the container `{1}` has no `{0}` on the native tier",
        "use only the methods that the manual lists for it",
    ),
    (
        r"Untyped global name '(\w+)'",
        "it uses `{0}`, which is neither a number, a tuple, a NumPy array nor a plain function",
        "make it one of those. For a list of nodes, take `queue`, `stack` or `frontier`; or " + _OWN_NUMBERS,
    ),
    (
        r"Cannot unify (.+?) and (.+?) for '(\w+)",
        "`{2}` holds both {0} and {1}",
        "give a variable one type throughout: -1 for no node, and `math.inf` for no cost",
    ),
    (
        r"too many positional arguments|missing a required argument|got an unexpected keyword",
        "a method or function is called with the wrong arguments",
        "give those that it takes; `--engine python` will name them",
    ),
    (
        r"Can't unify return type",
        "it returns values of different types, or may end without `return`",
        "end every branch of a strategy with `return` and an outcome, and let a helper return one type",
    ),
    (
        r"(?i)imprecise type|infer the type of variable|empty list|DictType|reflected (?:list|set)",
        "it uses a list, set or dictionary whose members Numba cannot tell",
        "for a list of nodes, take `queue`, `stack` or `frontier`; or " + _OWN_NUMBERS,
    ),
    (
        r"(?i)yield in a closure|generator|make_function|closure",
        "it uses a generator expression or an inner function",
        "write it as a `for` loop, or as a function at the top of the file",
    ),
    (
        r"(?i)exception|context manager|\bwith\b.*not supported",
        "it uses `try` or `with`",
        "test beforehand with `if`, as in `if frontier:` before `frontier.pop()`",
    ),
    (
        r"IMPORT_NAME",
        "it has an `import` inside it",
        "move that to the top of the file",
    ),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'",
        "Numba does not have `{1}.{0}`",
        "do without it; `math`, most of NumPy and the container `random` do work",
    ),
    (
        r"No implementation of function Function\(<(?:built-in function|function|class) '?(\w+).*?>>> \w+(\(.*?\))\n",
        "Numba has no `{0}` for {1}",
        "write it out as a loop over numbers",
    ),
)


def refusal(function: FunctionType, error: Exception) -> Diagnostic:
    """Numba's complaint in plain words, at the innermost line of the function's file that it names."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    file = function.__code__.co_filename
    places = re.findall(rf'\b{re.escape(basename(file))}(?:", line | \()(\d+)', text)
    span = line_span(file, int(places[0]) if places else function.__code__.co_firstlineno)
    reason = next(line.strip() for line in text.splitlines() if line.strip() and not line.startswith(_PREAMBLES))
    advice = "keep to numbers, tuples and the containers"
    complaint = re.sub(r'(?m)^File ".*\n(?:.*\n){0,3}', "", text)  # without the source that it quotes
    for pattern, meaning, change in _KNOWN:
        if found := re.search(pattern, complaint, re.DOTALL):
            reason, advice = meaning.format(*map(_plain, found.groups())), change
            break
    message = f"Numba cannot compile `{function.__name__}`: {reason}"
    return Diagnostic(message, span, advice, ("without `native=True`, it runs as it is on the Python tier",))


def _plain(words: str) -> str:
    """Numba's names of types, as Python has them."""
    return re.sub(r"\b(int|float)\d+", r"\1", re.sub(r"Literal\[(\w+)\]\(.*?\)", r"\1", words)).replace(
        "unicode_type", "str"
    )


def needs_interpreter(function: FunctionType, reached: list[object]) -> Diagnostic:
    """Machine code runs without the interpreter, so it cannot print or use `objmode`."""
    hint = "take it out, or use `--engine python`"
    for code in (each.__code__ for each in reached if isinstance(each, FunctionType)):
        for instruction in dis.get_instructions(code):
            if (instruction.opname, instruction.argval) == ("LOAD_GLOBAL", "print") and instruction.positions:
                span = line_span(code.co_filename, instruction.positions.lineno or 0)
                return Diagnostic(f"`{function.__name__}` cannot `print` on the native tier", span, hint)
    span = line_span(function.__code__.co_filename, function.__code__.co_firstlineno)
    return Diagnostic(f"`{function.__name__}` calls the Python interpreter, which the native tier cannot", span, hint)
