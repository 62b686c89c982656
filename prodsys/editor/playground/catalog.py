"""What the page shows before Python has started. `python -m prodsys.editor.playground.catalog` prints it as JSON."""

import json
from collections.abc import Iterator
from pathlib import Path

from prodsys.api.listing import rule_sets
from prodsys.api.loading import load
from prodsys.arguments import DIRECTIONS
from prodsys.errors import InputError
from prodsys.files import bundled_rule_sets
from prodsys.language.text import FILE_LIMIT
from prodsys.results.answers import Json
from prodsys.search.catalog import STRATEGIES
from prodsys.search.options import ORDERS, RESOLUTIONS, TIES


def catalog() -> Json:
    strategies = [
        {field: getattr(each, field) for field in ("name", "family", "summary", "takes", "solves", "informed")}
        for each in STRATEGIES.values()
    ]
    return {
        "resolutions": RESOLUTIONS,
        "examples": list(_examples()),
        "strategies": strategies,
        "choices": {"direction": DIRECTIONS, "ties": TIES, "order": ORDERS},
        "fileLimit": FILE_LIMIT,
    }


def _examples() -> Iterator[Json]:
    paths = bundled_rule_sets()
    for name, summary, _ in rule_sets():
        try:
            rules = load(paths[name])
        except InputError:  # it only holds declarations for other files to use
            continue
        yield {"name": name, "summary": summary, "files": _files(paths[name]), "picture": rules.starts[0]._repr_svg_()}


def _files(path: Path) -> dict[str, str]:
    """A rule file, and the data files beside it that it names. A project has no folders, and needs none for `use`."""
    text = path.read_text("utf-8").replace('use "../', 'use "')
    hides_what_it_uses = f'use "{path.name}"' in text
    files = {f"{path.parent.name}_{path.name}" if hides_what_it_uses else path.name: text}
    for each in sorted(path.parent.iterdir()):
        if each.is_file() and each.suffix != ".rules" and f'"{each.name}"' in text:
            files[each.name] = each.read_text("utf-8")
    return files


if __name__ == "__main__":
    print(json.dumps(catalog()))
