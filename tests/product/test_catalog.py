"""The manual's table of strategies is the catalogue's."""

from pathlib import Path

from prodsys.search.catalog import STRATEGIES


def table():
    yield "| strategy | is | complete | optimal | also takes | tiers |\n|---|---|---|---|---|---|"
    for each in STRATEGIES.values():
        options = ["heuristic"] * each.informed + [name for name in each.takes if name != "bound"]
        options += (
            ["param"] * bool(each.parameters)
            + ["all", "count"] * bool(each.every)
            + ["direction both"] * bool(each.both)
        )
        takes, tiers = ", ".join(f"`--{name}`" for name in options), "both" if each.native else "Python"
        summary = each.summary.replace("*", r"\*")
        yield f"| `{each.name}` | {summary} | {each.complete} | {each.optimal} | {takes} | {tiers} |"


def test_the_manual_has_the_table():
    expected = "\n".join(table())
    assert expected in (Path(__file__).parents[2] / "docs" / "strategies.md").read_text("utf-8"), f"\n{expected}"
