from collections.abc import Iterator

import click

from prodsys.api.listing import rule_sets, strategies
from prodsys.cli import options, output
from prodsys.results.answers import present
from prodsys.search.parameters import REQUIRED
from prodsys.solving.heuristics import DERIVED


@click.command("list")
@options.as_json
def command(as_json: bool) -> int:
    """Show the bundled rule sets, strategies and heuristics."""
    fields = {
        "status": "ok",
        "rule_sets": [each._asdict() for each in rule_sets()],
        "strategies": [present(each, "name family summary complete optimal informed native") for each in strategies()],
        "heuristics": [{"name": name} | present(each, "summary admissible supports") for name, each in DERIVED.items()],
    }
    return output.conclude(fields, as_json, _lines())


def _lines() -> Iterator[str]:
    bundled = rule_sets()
    width = max(len(each.name) for each in bundled)
    yield "Rule sets"
    for name, summary, problems in bundled:
        yield f"  {name:{width}}  {summary}"
        if problems:
            yield f"  {'':{width}}  problems: {', '.join(problems)}"
    family = None
    for each in strategies():
        if each.family != family:
            family = each.family
            yield from ("", f"Strategies: {family}")
        yield f"  {each.name:{width}}  {each.summary}"
        yield f"  {'':{width}}  complete: {each.complete}; optimal: {each.optimal}"
        if each.parameters:
            shown = (name if value is REQUIRED else f"{name}={value}" for name, value in each.parameters.items())
            yield f"  {'':{width}}  parameters: {', '.join(shown)}"
    yield from ("", "Derived heuristics")
    for name, derived in DERIVED.items():
        yield f"  {name:{width}}  {derived.summary}"
        yield f"  {'':{width}}  admissible: {'yes' if derived.admissible else 'no'}; supports: {derived.supports}"
