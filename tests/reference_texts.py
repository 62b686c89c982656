"""The functions on texts for `reference.py`, written character by character. A bad text raises `ValueError`."""

import math
from fractions import Fraction
from itertools import groupby


def text(value):
    if isinstance(value, dict):
        return "\n".join("".join(value[c] for c in row) for _, row in groupby(value, lambda c: c[0]))
    return "".join(value)


def lines(value):
    found = [line.rstrip() for line in text(value).split("\n")]
    for end in (0, -1):
        while found and not found[end]:
            found.pop(end)
    return found


def blocks(value):
    runs = groupby(text(value).split("\n"), lambda line: bool(line.strip()))
    return ["\n".join(run).rstrip() for is_drawn, run in runs if is_drawn]


def numbers(value):
    found, before = [], "  "
    for is_digit, run in groupby(text(value), str.isdecimal):
        run = "".join(run)
        if is_digit:
            found.append(-int(run) if before[-1] == "-" and not before[-2].isalnum() else int(run))
        before += run
    return found


def picture(value):
    rows = lines(value)
    while rows and all(row[:1] in ("", " ") for row in rows):
        rows = [row[1:] for row in rows]
    width = max(map(len, rows), default=0)
    return {(r, c): mark for r, row in enumerate(rows, 1) for c, mark in enumerate(row.ljust(width), 1)}


def columns(value, *names):
    """For sheets without quotes or decimals."""
    rows = [line.replace(";", ",").replace("\t", ",").split(",") for line in lines(value) if line]
    while not set(names) <= set(header := [field.lower() for field in rows[0]]):
        rows.pop(0)
    fields = [[row[header.index(name)] for row in rows[1:]] for name in names]
    typed = [list(map(int, each)) if all(field.lstrip("-").isdecimal() for field in each) else each for each in fields]
    return list(zip(*typed, strict=True))


def whole_if_so(function):
    return lambda value: int(function(value)) if function(value).is_integer() else function(value)


FUNCTIONS = {
    **{each.__name__: each for each in (lines, blocks, numbers, picture, columns, int, ord, chr)},
    **{each.__name__: whole_if_so(each) for each in (math.sin, math.cos, math.acos)},
    "words": lambda value: text(value).split(),
    "split": lambda value, separator: text(value).split(separator),
    "decimal": Fraction,
    "upper": lambda value: text(value).upper(),
    "lower": lambda value: text(value).lower(),
}
