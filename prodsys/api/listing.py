"""What comes with prodsys."""

from typing import NamedTuple

from prodsys.files import bundled_rule_sets
from prodsys.language.layers import read_source
from prodsys.language.parse import parse_file
from prodsys.search.catalog import STRATEGIES, Strategy


class Bundled(NamedTuple):
    name: str
    summary: str  # the first line of its opening comment
    problems: tuple[str, ...]


def rule_sets() -> list[Bundled]:
    listed = []
    for name, path in bundled_rule_sets().items():
        source = read_source(path)
        problems = tuple(problem.name for problem, _ in parse_file(source).problems)
        listed.append(Bundled(name, source.text.partition("\n")[0].removeprefix("#").strip(), problems))
    return sorted(listed, key=lambda each: ("/" in each.name, each.name))


def strategies() -> list[Strategy]:
    return list(STRATEGIES.values())
