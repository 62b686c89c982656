from importlib.util import find_spec

import click

from prodsys.errors import InputError, missing_extra


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # some editors pass it unasked
def command() -> int:
    """Run the language server for an editor.

    It talks to the editor on standard input and output.
    """
    if not find_spec("pygls"):
        raise InputError(missing_extra("the language server needs pygls", "lsp"))
    from prodsys.editor.server import server

    server.start_io()
    return 0
