from collections.abc import Iterator

import click

from prodsys.api.cache import Cache, cache
from prodsys.cli import options, output


@click.command("cache")
@click.option("--clear", is_flag=True, help="Remove every entry.")
@options.as_json
def command(clear: bool, as_json: bool) -> int:
    """Show or clear the cache of tables and machine code.

    The variable PRODSYS_CACHE chooses its folder.
    """
    found = cache(clear=clear)
    return output.conclude(found.to_json(), as_json, _lines(found))


def _lines(found: Cache) -> Iterator[str]:
    yield f"Cache: {found.folder}"
    for kind, (count, size) in found.kinds.items():
        yield f"  {kind:10} {count:6,} {'entry  ' if count == 1 else 'entries'} {_megabytes(size):>12}"
    total = _megabytes(found.bytes)
    yield f"Removed {total}." if found.cleared else f"{total} of at most {_megabytes(found.limit)}."


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.1f} MiB"
