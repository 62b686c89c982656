"""A limit on the work of an analysis. It counts steps and not seconds, so results are the same on every machine."""

from collections.abc import Callable


class OverBudget(Exception):
    """An analysis has used all its steps."""


class Budget:
    """`check` is called at each spending, and raises at the user's own limits. `refusal` makes the error for ours."""

    def __init__(
        self, steps: float, check: Callable[[], None] = lambda: None, refusal: Callable[[], Exception] = OverBudget
    ) -> None:
        self.limit = steps
        self.spent: float = 0
        self._check, self._refusal = check, refusal

    @property
    def left(self) -> float:
        return self.limit - self.spent

    @left.setter
    def left(self, steps: float) -> None:
        self.limit = self.spent + steps

    def spend(self, steps: float = 1) -> None:
        self._check()
        self.spent += steps
        if self.spent > self.limit:
            raise self._refusal()

    def afford(self, steps: float) -> bool:
        """Spend on something optional, unless it would take more than half of what is left."""
        if steps > self.left / 2:
            return False
        self.spend(steps)
        return True
