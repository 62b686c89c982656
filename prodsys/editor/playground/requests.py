"""From a request of the page to its answer, both as JSON."""

import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from prodsys.editor.playground.project import Project
from prodsys.errors import InputError
from prodsys.search.monitor import Progress

# Each module, and its functions that may be asked for. A module is imported when it is first needed.
_METHODS = {
    "editing": ("errors_near", "review", "describe", "complete", "define", "name_at", "places_to_rename"),
    "playing": ("problems", "position", "why", "try_text", "hint"),
    "searching": ("solve", "watch", "check"),
    "consulting": ("consult",),
}
_LONG = ("hint", "solve", "watch", "check")


class Requests:
    def __init__(self, folder: str, tell: Callable[[str], None]) -> None:
        """`tell` is given the progress of long work."""
        self._project, self._tell = Project(Path(folder)), tell

    def answer(self, request: str) -> str:
        """A request has a `method`, its `arguments` and, if they have changed, the `files`.

        The answer has a `value`, or else the `errors` in the user's input.
        """
        asked = json.loads(request)
        method, arguments = asked["method"], asked["arguments"]
        (module,) = (name for name, methods in _METHODS.items() if method in methods)
        function = getattr(import_module(f"{__package__}.{module}"), method)
        if method in _LONG:
            arguments["progress"] = self._report
        try:
            if "files" in asked:
                self._project.update(asked["files"])
            return json.dumps({"value": _plain(function(self._project, **arguments))})
        except InputError as error:
            return json.dumps({"errors": list(map(self._project.message, error.diagnostics))})

    def _report(self, progress: Progress) -> None:
        self._tell(json.dumps(_plain(progress)))


def _plain(value: Any) -> Any:
    """Named tuples become objects."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
