"""One submitted file, as it is sent to the process that marks it."""

import pickle
from functools import lru_cache
from typing import Any, NamedTuple

from prodsys.api.check import check_file
from prodsys.api.loading import holds_data
from prodsys.api.verify import verify
from prodsys.errors import InputError
from prodsys.language.confinement import CONFINEMENT, Confinement
from prodsys.language.layers import read_source
from prodsys.results.answers import Json, Verdict, diagnostic_json
from prodsys.results.checkup import Checkup
from prodsys.ruleset import RuleSet
from prodsys.scoped import setting
from prodsys.views.check import first_fault


class Submission(NamedTuple):
    confinement: Confinement
    reference: bytes | None  # a pickled rule set
    options: dict[str, Any]  # for `check_file`, with `memory_limit` in bytes
    method: dict[str, Any]  # for `verify`, if it is an order of selection
    fresh: bool = False

    def answer(self) -> Json:
        """Its JSON, with its `kind` and a `message`."""
        reference, file, kind = self.reference and _unpickled(self.reference), self.confinement.file, "rules"
        try:
            with setting(CONFINEMENT, self.confinement):
                if file.lower().endswith(".py"):
                    raise InputError("submitted Python is never run: ask for a `heuristic` in a rule file")
                if not reference or not holds_data(source := read_source(file)):
                    return details_of(check_file(file, against=reference or None, **self.options))
                kind = "order" if self.method else "plan"
                return details_of(verify(reference, source, **self.method)) | {"kind": kind}
        except InputError as error:
            errors = list(map(diagnostic_json, error.diagnostics))
            return {"kind": kind, "status": "error", **errors[0], "errors": errors}
        except MemoryError:
            return {"kind": kind, "status": "incomplete", "reason": "memory"}


def details_of(result: Checkup | Verdict) -> Json:
    return result.to_json() | ({"message": first_fault(result)} if isinstance(result, Checkup) else {})


@lru_cache(1)
def _unpickled(reference: bytes) -> RuleSet:
    rules: RuleSet = pickle.loads(reference)
    return rules
