"""The options that several commands share."""

import os
import re
from collections.abc import Callable
from glob import glob
from pathlib import Path
from typing import Any, TypeVar

import click

from prodsys.arguments import NAMES
from prodsys.search.run import ENGINES

F = TypeVar("F", bound=Callable[..., Any])


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def one_of(names: tuple[str, ...]) -> str:
    """The API checks the choice, so that both say the same."""
    return "|".join(names)


def matches(name: str) -> list[str]:
    """The shells of Windows leave wildcards to the program. Click would expand them in `--set "N=2*3"` too."""
    return [name] if os.path.exists(name) else sorted(glob(name, recursive=True)) or [name]


def direction(names: tuple[str, ...]) -> Callable[[F], F]:
    return click.option("--direction", metavar=one_of(names), default="forward", help="Where to search from.")


def file_or_moves(given: str) -> Path | str:
    is_file = given == "-" or os.path.exists(given) or re.fullmatch(r"[^(\n]*[./\\]\w+", given)
    return Path(given) if is_file else given


def _moves(_: click.Context, __: click.Parameter, given: str | None) -> Path | str | None:
    return given and file_or_moves(given)


after = click.option("--after", metavar="PLAN", callback=_moves, help="Start where these moves lead: a file, or moves.")
layers = together(
    click.option("--problem", metavar="NAME", help="One of the file's problems; for PDDL, the problem file."),
    click.option(
        "--set", metavar="TEXT", multiple=True, help="Replace a declaration: N=8, or a whole one. Repeatable."
    ),
    click.option("--input", metavar="FILE", help="Data for the constant `input`; - is standard input."),
)
problem_file = together(click.argument("file"), layers)
rule_file = together(problem_file, after)
bound = click.option("--bound", type=int, metavar="N", help="Look no further than N moves.")
draw = click.option("--draw", metavar="FILE.svg", help="Write a picture: .svg, .png, .pdf, .tex or .dot.")
names = click.option("--names", metavar=one_of(NAMES), help="Call the nodes S0, S1, S2 or s, A, B.")
symmetry = click.option("--symmetry/--no-symmetry", default=True, help="Keep one state of each symmetric class.")
resources = together(
    click.option("--engine", metavar=one_of(ENGINES), default="auto", help="The tier: Python or machine code."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="Stop after this long."),
    click.option("--memory-limit", metavar="SIZE", help="Stop at this much memory, such as 2G."),
)
limits = together(resources, click.option("--max-expansions", type=int, metavar="N", help="Stop after N expansions."))
overwrite = click.option("--overwrite", is_flag=True, help="Replace the file of --csv.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
