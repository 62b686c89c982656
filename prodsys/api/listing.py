"""What comes with prodsys."""

from contextlib import suppress
from typing import NamedTuple

from prodsys.errors import InputError
from prodsys.files import bundled_rule_sets
from prodsys.language.layers import read_source
from prodsys.language.parsing.parse import parse_file
from prodsys.search.catalog import STRATEGIES, Strategy
from prodsys.solving import plugins
from prodsys.solving.request import named_strategy


class Bundled(NamedTuple):
    name: str
    summary: str  # the first line of its opening comment
    problems: tuple[str, ...]


def rule_sets() -> list[Bundled]:
    """The bundled rule files."""
    listed = []
    for name, path in bundled_rule_sets().items():
        source = read_source(path)
        problems = tuple(problem.name for problem, _ in parse_file(source).problems)
        listed.append(Bundled(name, source.text.partition("\n")[0].removeprefix("#").strip(), problems))
    return sorted(listed, key=lambda each: ("/" in each.name, each.name))


def strategies() -> list[Strategy]:
    """Ours, then those of installed packages. One that cannot be loaded says why when it is used."""
    listed = list(STRATEGIES.values())
    for name in sorted(plugins.installed(plugins.STRATEGIES).keys() - STRATEGIES.keys()):
        with suppress(InputError):
            listed.append(named_strategy(name))
    return listed
