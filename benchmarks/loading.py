"""How loading grows with a file, and how soon a file past a limit is refused.

Each file is loaded in a process of its own. Times are CPU seconds from the text to the typed model.
"""

import json
import sys
import time
from collections.abc import Iterator
from math import isqrt
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.harness import measure, table
from prodsys.errors import InputError, Source
from prodsys.language.layers import read_source
from prodsys.language.rulefile import load_source

REST = "state x: 0..1 rule FLIP then x := 1 - x start x = 0 goal x == 1\n"


def maze(cells: int) -> str:
    side, random = isqrt(cells), Random(0)
    marks = "@" + "".join(random.choice("#...") for _ in range(side * side - 2)) + ">"
    picture = "\n".join(marks[row * side : (row + 1) * side] for row in range(side))
    return f'use "maze.rules"\nconst map = """\n{picture}\n"""\n'


def graph(arcs: int) -> str:
    nodes, random = arcs // 5, Random(0)
    pairs = ((a, b) for a in range(nodes) for b in random.sample(range(nodes), 5))
    return f"""
        use "graph.rules"
        type Node = {{{", ".join(f"N{n}" for n in range(nodes))}}}
        const cost = {{{", ".join(f"(N{a}, N{b}): {random.randint(1, 9)}" for a, b in pairs)}}}
        const h = 0
        start at = N0
        goal at == N{nodes - 1}
    """


def rules(count: int) -> str:
    facts = ", ".join(f"F{n}" for n in range(count + 2))
    lines = (f"rule R{n} when known[F{n}] and known[F{n + 1}] then known[F{n + 2}] := true" for n in range(count))
    head = f"type Fact = {{{facts}}} state known[Fact]: bool start known = {{F0, F1}} goal known[F{count + 1}]"
    return "\n".join([head, *lines])


def chain(first: str, link: str, length: int) -> str:
    """Definitions in which `link` makes each from the one before."""
    return "\n".join([first, *(link.format(this=n + 1, last=n) for n in range(length)), ""])


GROWTH = {"maze, cells": (maze, 90_000), "graph, arcs": (graph, 50_000), "rules": (rules, 2_000)}
REFUSALS = {
    "an array of 10 ** 9 cells": REST + "state a[1..10**9]: bool",
    "a comprehension of 10 ** 9 members": REST + "const s = {i for i in 1..10**9}",
    "a comprehension of 2 * 10 ** 6 members": REST + "const s = {i for i in 1..2 * 10**6}",
    "a table of 10 ** 4 sets of 10 ** 4": REST + "const t = {i: {i + j for j in 1..10**4} for i in 1..10**4}",
    "a sum of 10 ** 12 terms": REST + "const n = sum(i * j for i in 1..10**6 for j in 1..10**6)",
    "`9 ** 9 ** 9`": REST + "const n = 9 ** 9 ** 9",
    "a number squared 100 times": REST + chain("const n0 = 3", "const n{this} = n{last} * n{last}", 100),
    "a tuple doubled 100 times": REST + chain("const t0 = 1", "const t{this} = (t{last}, t{last})", 100),
    "10 ** 9 starts": "state x: 0..10**9 start for i in 1..10**9: x = i goal x == 0",
    "2 * 10 ** 5 starts": "state x: 0..10**9 start for i in 1..2 * 10**5: x = i goal x == 0",
    "100 starts of 10 ** 6 cells": "state a[1..10**6]: 1..100 start for i in 1..100: a = i goal a[1] == 1",
    "a rule of 10 ** 18 instances": REST + "rule SET(a: 1..10**9, b: 1..10**9) then x := 0",
    "a `def` doubled 100 times": REST + chain("def d0 = x", "def d{this} = d{last} + d{last}", 100),
    "a chain of 5,000 `def`s": REST + chain("def d0 = x", "def d{this} = d{last} + 1", 5000),
    "30 nested loops over `{x, 1 - x}`": REST + "deadend any(x > 1" + " for i in {x, 1 - x}" * 30 + ")",
    "10,000 nested brackets": REST + "const n = " + "-(" * 10_000 + "1" + ")" * 10_000,
    "a product of 10 ** 6 factors": REST + "def d = x" + " * x" * 10**6,
    "a file of 9 MiB": REST + "#" * (9 << 20),
}


def load_here(path: str) -> None:
    load_source(Source("warm.rules", REST))
    began, message = time.process_time(), None
    try:
        load_source(read_source(path))
    except InputError as error:
        message = error.diagnostics[0].message
    print(json.dumps([time.process_time() - began, message]))


def _loaded(text: str) -> tuple[float, str, str | None]:
    """Seconds, peak memory and the first error."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "test.rules")).write_text(text, encoding="utf-8")
        run = measure([sys.executable, "-m", "benchmarks.loading", path])
    seconds, message = run.answer
    return seconds, f"{run.peak / 1e6:.0f} MB", message


def _growth() -> Iterator[list[str]]:
    for name, (make, size) in GROWTH.items():
        small, _, _ = _loaded(make(size // 10))
        large, peak, message = _loaded(make(size))
        if message:
            raise RuntimeError(f"{name}: {message}")
        yield [name, f"{size:,}", f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}", peak]


def _refusals() -> Iterator[list[str]]:
    for name, text in REFUSALS.items():
        seconds, peak, message = _loaded(text)
        if not message:
            raise RuntimeError(f"{name}: not refused")
        yield [name, f"{seconds:.2f} s", peak]


def main() -> None:
    table(["file", "size", "a tenth of it", "whole", "ratio", "peak memory"], _growth())
    table(["file", "refused after", "peak memory"], _refusals())


if __name__ == "__main__":
    load_here(sys.argv[1])
