"""Values that follow one wide cell along a line, so that the codes which give some values make an interval."""

from typing import NamedTuple


class Line(NamedTuple):
    """`(scale * code + offset) // divisor`. The scale is not 0, and the divisor is positive."""

    scale: int = 1
    offset: int = 0
    divisor: int = 1

    def at(self, code: int) -> int:
        return (self.scale * code + self.offset) // self.divisor

    def giving(self, low: int, high: int) -> range:
        """The codes at which it lies from `low` to `high`."""
        scale, offset, divisor = self
        ends = low * divisor - offset, (high + 1) * divisor - 1 - offset
        first, last = ends if scale > 0 else reversed(ends)
        return range(-(-first // scale), last // scale + 1)

    def combined(self, name: str, number: int, is_left: bool) -> "Line | None":
        """As the left or right operand of an operator, unless the result is no line."""
        scale, offset, divisor = self
        if name == "+" or (name == "-" and is_left):
            return Line(scale, offset + (number if name == "+" else -number) * divisor, divisor)
        if name == "-":
            return Line(-scale, (number + 1) * divisor - 1 - offset, divisor)
        if name == "*" and number and divisor == 1:
            return Line(scale * number, offset * number)
        if name == "//" and is_left and number > 0:
            return Line(scale, offset, divisor * number)
        return None
