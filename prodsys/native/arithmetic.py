"""Python's operators for which the processor has no instruction, in the subset that `direct` translates."""

from math import floor, fmod


def float_modulo(left: float, right: float) -> float:
    """The remainder, with the sign of the divisor."""
    remainder = fmod(left, right)
    if remainder != 0 and (remainder < 0) != (right < 0):
        return remainder + right
    return remainder


def float_floor_quotient(left: float, right: float) -> float:
    """Taking off the remainder first leaves a quotient that is whole but for rounding."""
    remainder = fmod(left, right)
    quotient = (left - remainder) / right
    if remainder != 0 and (remainder < 0) != (right < 0):
        quotient -= 1
    whole = float(floor(quotient))
    return whole + 1 if quotient - whole > 0.5 else whole


def range_length(numbers: range) -> int:
    return max(-((numbers.start - numbers.stop) // numbers.step), 0)


def integer_power(base: int, exponent: int) -> int:
    """By repeated squaring. The exponent is not negative."""
    power = 1
    while exponent > 0:
        if exponent & 1:
            power *= base
        base *= base
        exponent >>= 1
    return power
