"""An interpreter that writes a comprehension, or the steps of a search, out as Python once it has spent long on it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from prodsys.ir.values import Domain, Value
from prodsys.language.interpret import Code, Environment, Interpreter
from prodsys.language.meter import TrialEnded
from prodsys.language.syntax import Comprehension, Definition, Expr

if TYPE_CHECKING:
    from prodsys.language.quick.value_types import Type

TRIAL = 20_000  # steps, which take about as long as writing and compiling does


class QuickInterpreter(Interpreter):
    def comprehension(self, node: Comprehension) -> Code:
        return _Tiered(self, node, super().comprehension(node), {})

    def steps_code(self, definition: Definition, domain: Domain) -> Code:
        member = definition.parameters[0].name.name
        return _Tiered(self, definition.value, super().steps_code(definition, domain), {member: domain})


class _Tiered:
    """An evaluation that outlasts the trial begins again. `domains` has the sets from which some local names come."""

    def __init__(self, interpreter: Interpreter, node: Expr, plain: Code, domains: Mapping[str, Domain]) -> None:
        self._interpreter, self._node, self._plain, self._domains = interpreter, node, plain, domains
        self._steps_left: float = TRIAL
        self._quick: Code | None = None

    def __call__(self, environment: Environment) -> Value:
        if self._quick:
            return self._quick(environment)
        meter = self._interpreter.meter
        if meter.trial_end is not None:  # an expression around this one is on trial
            return self._plain(environment)
        before = meter.spent
        try:
            meter.begin_trial(self._steps_left)
            return self._plain(environment)
        except TrialEnded:
            pass
        finally:
            meter.trial_end = None
            self._steps_left -= meter.spent - before
        self._quick = self._counting_on_whole_powers()
        return self._quick(environment)

    def _counting_on_whole_powers(self) -> Code:
        from prodsys.language.quick.operators import FractionalPower

        hopeful = self._written(whole_powers=True)

        def evaluate(environment: Environment) -> Value:
            try:
                return hopeful(environment)
            except FractionalPower:
                self._quick = self._written(whole_powers=False)
                return self._quick(environment)

        return evaluate

    def _written(self, whole_powers: bool) -> Code:
        from prodsys.language.quick.value_types import member_type
        from prodsys.language.quick.writer import written

        types: dict[str, Type] = {name: member_type(domain) for name, domain in self._domains.items()}
        try:
            return written(self._interpreter, self._node, types, whole_powers)
        except (SyntaxError, RecursionError):  # it is nested more deeply than Python allows
            return self._plain
