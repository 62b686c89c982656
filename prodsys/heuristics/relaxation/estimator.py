"""A relaxation heuristic as a function of states, on either tier."""

from collections.abc import Callable
from functools import cache
from math import inf
from time import perf_counter
from types import SimpleNamespace

from prodsys.compiler.layout import Layout
from prodsys.heuristics.relaxation.operators import Relaxation
from prodsys.heuristics.relaxation.task import RelaxedTask, contents_of
from prodsys.ir.model import Cells
from prodsys.native import toolchain
from prodsys.native.machine import Ints, Routine
from prodsys.search.monitor import Monitor
from prodsys.search.space import Function
from prodsys.search.tiers import NativePolicy, can_go_native

_SMALL = 5_000  # operators; with more, even one estimate in Python takes longer than loading machine code


def estimator(
    function: Callable[..., float], relaxation: Relaxation, layout: Layout, monitor: Monitor
) -> Function[float]:
    contents = contents_of(relaxation, layout)

    @cache
    def native() -> Routine:
        task = RelaxedTask(**contents)
        monitor.on_stop.append(lambda: setattr(task, "is_hurried", True))
        return Routine(function, task)

    def python() -> Callable[[Cells], float]:
        """Once it has proved slow, the Python tier calls the machine code too."""
        lists = SimpleNamespace(
            **{name: each[:] if isinstance(each, list) else each for name, each in contents.items()}
        )
        policy = NativePolicy(monitor, lambda: toolchain.hand_written(native()))
        spent = 0.0 if contents["operators"] <= _SMALL or not can_go_native(monitor) else inf

        def estimate(state: Cells) -> float:
            nonlocal spent
            if spent == inf or policy.is_due(spent):
                if not native():
                    monitor.wait(lambda: toolchain.link(native()), abandon=True)
                return native().measure(Ints.of(layout.pack(state)))
            began = perf_counter()
            h = function(lists, layout.pack(state))
            spent += perf_counter() - began
            return h

        return estimate

    return Function(python, native)
