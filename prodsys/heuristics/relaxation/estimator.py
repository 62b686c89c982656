"""A relaxation heuristic as a function of states, on either tier."""

from collections.abc import Callable
from functools import cache
from time import perf_counter
from types import SimpleNamespace
from typing import Any

from prodsys.compiler.layout import Layout
from prodsys.heuristics.relaxation.operators import Relaxation
from prodsys.heuristics.relaxation.tables import Tables, contents_of
from prodsys.ir.model import Cells
from prodsys.native.machine import Ints, Routine
from prodsys.search.monitor import Monitor
from prodsys.search.space import Function

_SMALL = 5_000  # operators that Python gets through in a moment
_BEFORE_LOADING, _BEFORE_COMPILING = 0.02, 1.0  # seconds


def estimator(
    function: Callable[..., float], relaxation: Relaxation, layout: Layout, monitor: Monitor
) -> Function[float]:
    contents = contents_of(relaxation, layout)

    @cache
    def native() -> Routine:
        kinds: dict[str, Any] = Tables.fields
        values = {name: kinds[name].of(each) if isinstance(each, list) else each for name, each in contents.items()}
        tables = Tables(**values)
        monitor.on_stop.append(lambda: setattr(tables, "is_hurried", True))
        return Routine(function, tables)

    def python() -> Callable[[Cells], float]:
        """Once it has proved slow, the Python tier calls the machine code too."""
        lists = SimpleNamespace(
            **{name: each[:] if isinstance(each, list) else each for name, each in contents.items()}
        )
        spent = 0.0
        patience = _BEFORE_LOADING if contents["operators"] <= _SMALL else 0.0

        def estimate(state: Cells) -> float:
            nonlocal spent, patience
            if spent >= patience and not native():
                from prodsys.native import toolchain

                if patience == _BEFORE_LOADING and not toolchain.is_cached(native()):
                    patience = _BEFORE_COMPILING
                else:
                    monitor.wait(lambda: toolchain.link(native()), abandon=True)
            if spent >= patience:
                return native().measure(Ints.of(layout.pack(state)))
            began = perf_counter()
            h = function(lists, layout.pack(state))
            spent += perf_counter() - began
            return h

        return estimate

    return Function(python, native)
