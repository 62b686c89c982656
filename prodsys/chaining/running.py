"""A whole run of the recognize-act cycle: choosing the tier, keeping to the limits, and making sure of a loop."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from prodsys.chaining.cycle import Matcher
from prodsys.chaining.memory import UNMATCHED
from prodsys.chaining.network import Network
from prodsys.chaining.python import PythonMatcher
from prodsys.chaining.writing import PythonMatchWriter
from prodsys.errors import Mistake
from prodsys.ir.model import Cells
from prodsys.language.rulebase import RuleBase
from prodsys.search.monitor import Counters, Monitor
from prodsys.search.options import Options
from prodsys.search.outcomes import LOOP, Outcome
from prodsys.search.tiers import NativePolicy

if TYPE_CHECKING:
    from prodsys.native.toolchain import Compilation

MakeMatcher = Callable[[Options], Matcher]


class Chained(NamedTuple):
    outcome: Outcome | None  # None if it was stopped
    moves: Sequence[int]
    counters: Counters
    seconds: float  # of matching and firing
    tier: str


def network_for(base: RuleBase, resolve: int, native: bool) -> Network:
    if not native:
        return Network(base, resolve, PythonMatchWriter("functions"))
    from prodsys.chaining.native import NativeMatchWriter

    return Network(base, resolve, NativeMatchWriter("match"))


def chain(base: RuleBase, options: Options, monitor: Monitor, engine: str) -> Chained:
    """Fire rules from the first start. Raises `Mistake(state)` where the plain cycle would."""
    run = None
    with monitor.covering("compiling"):
        if engine != "native":
            began = perf_counter()
            network = network_for(base, options.resolve, native=False)
            network.functions  # noqa: B018  (it is compiled here, so that it does not count as matching)
            gives_way = None if engine == "python" else _native_is_ready(monitor, planning=perf_counter() - began)
            run = _Run(network, partial(PythonMatcher, network, monitor), options, monitor, "python")
            if run.go_on(gives_way):
                return run.result()
            monitor.spent -= run.matcher.expanded
        from prodsys.chaining.native import native_matchers

        monitor.phase = "compiling"
        network = network_for(base, options.resolve, native=True)
        make = monitor.wait(partial(native_matchers, network, monitor), abandon=True)
        run = _Run(network, make, options, monitor, "native")
        run.go_on()
    return run.result() if run else Chained(None, (), Counters(), 0, "python")


def _native_is_ready(monitor: Monitor, planning: float) -> Callable[[], bool]:
    """The network would have to be planned again for machine code, so Python is given that much longer."""

    def cycle_code() -> list["Compilation"]:
        from prodsys.chaining.native import compiled_cycle

        return [compiled_cycle()]

    policy, due = NativePolicy(monitor, cycle_code), perf_counter() + planning
    return lambda: policy.is_due(perf_counter() - due)


class _Run:
    def __init__(self, network: Network, make: MakeMatcher, options: Options, monitor: Monitor, tier: str) -> None:
        self._network = network
        self._make, self._options, self._monitor, self._tier = make, options, monitor, tier
        began = perf_counter()
        self.matcher = make(options)
        self.seconds = perf_counter() - began
        self._observer = _Observer(network, self.matcher)
        self._behind: _Observer | None = None
        self._seen: dict[int, set[Hashable]] = {}  # by the digests that have come round again
        self._outcome: Outcome | None = None

    def go_on(self, gives_way: Callable[[], bool] | None = None) -> bool:
        """Whether the run has ended, by itself or at a limit, before it gave way to the native tier."""
        monitor, matcher, began = self._monitor, self.matcher, perf_counter()
        monitor.phase = "firing"
        try:
            with monitor.stoppable(), monitor.searching(matcher, gives_way=gives_way):
                while (outcome := matcher.resume()) == LOOP and not self._has_looped():
                    monitor.check()
                self._outcome = outcome
        except Mistake:
            if matcher.is_settling:  # it counts as a mistake in the state before the move
                matcher.undo()
            raise Mistake(self._observer.state()) from None
        self.seconds += perf_counter() - began
        return bool(self._outcome or monitor.reason)

    def result(self) -> Chained:
        counters = Counters(self.matcher.expanded, self.matcher.generated, visited=self.matcher.fired + 1)
        return Chained(self._outcome, self.matcher.moves(), counters, self.seconds, self._tier)

    def _has_looped(self) -> bool:
        """The matcher has met a digest again. What it held the first time is found by a second one, which lags."""
        matcher = self.matcher
        if matcher.digest not in self._seen:
            if not self._behind or self._behind.matcher.fired > matcher.earlier:
                self._behind = _Observer(self._network, self._make(self._options))
                self._behind.matcher.may_loop = False
            self._behind.matcher.bound = matcher.earlier
            self._behind.matcher.resume()
            self._seen[matcher.digest] = {self._behind.situation()}
        seen, now = self._seen[matcher.digest], self._observer.situation()
        has_looped = now in seen
        seen.add(now)
        return has_looped


class _Observer:
    def __init__(self, network: Network, matcher: Matcher) -> None:
        self._network, self.matcher = network, matcher
        self._refracted: frozenset[int] = frozenset()  # as it was after `_fired` firings
        self._fired = 0

    def situation(self) -> Hashable:
        """The state, with what refraction and recency remember."""
        matcher = self.matcher
        if matcher.refracts:
            self._refracted = frozenset(filter(self._is_refracted, {*self._refracted, *matcher.moves(self._fired)}))
            self._fired = matcher.fired
        count = self._network.layout.cell_count
        ages = matcher.column(matcher.ages, count) if matcher.recency_weight else {}
        distinct = {*ages.values(), *([0] if len(ages) < count else [])}
        order = {age: place for place, age in enumerate(sorted(distinct))}
        return self.state(), self._refracted, frozenset((cell, order[age]) for cell, age in ages.items() if order[age])

    def state(self) -> Cells:
        layout = self._network.layout
        return layout.state(self.matcher.column(layout.cells, layout.cell_count))

    def _is_refracted(self, move: int) -> bool:
        try:
            status = self.matcher.examine(self._network.rule_of(move), move)
        except Mistake:  # it made none when it fired, so a cell that it read has changed
            return False
        return status != UNMATCHED and self.matcher.is_refracted(move)
