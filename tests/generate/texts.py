"""The functions on texts, on constants and tabulated on the state, and `assert`."""

from tests.generate.author import form


def _line(a):
    return " ".join(a.pick("a", "B7", "-3", "x-4", "12", "#", "5,6") for _ in range(a.random.randint(1, 3)))


def _quoted(lines):
    return '"' + "\\n".join(lines) + '"'


@form("constant")
def texts(a):
    notes = [_quoted(a.pick("", "  ", _line(a), f" {_line(a)} ") for _ in range(a.pick(1, 3, 5))) for _ in range(3)]
    a.lines.append(f"const notes[0..2] = [{a.items(notes)}]")
    separator = a.pick(",", ";", "\\t")
    rows = [f"{a.pick('p', 'q')}{separator}{a.random.randint(-9, 9)}" for _ in range(3)]
    sheet = _quoted([*a.pick([], ["A title", ""]), f"Name{separator}size", *rows])
    # A random file has no folder, so its `read` is one that is never reached.
    a.lines.append(f'const sheet = columns(read("sheet.csv") if false else {sheet}, "size", "name")')


@form("number", 2)
def of_a_text(a, depth):
    note, mark = f"notes[{a.number(depth - 1)} % 3]", a.value(a.of_kind("strings"), depth - 1)
    digit = f"chr(48 + {a.number(0)} % {11 if a.risky() else 10})"
    return a.pick(
        f"len({a.pick('lines', 'blocks', 'words', 'numbers')}({note}))",
        f"len(split({note}, {a.pick(mark, chr(34) + ',' + chr(34))}))",
        f"sum(numbers({note}))",
        f"len(picture({note}))",
        f"(ord({a.pick('upper', 'lower')}({mark})) % 5)",
        f"{a.pick('int', 'decimal')}({digit})",
        f"sheet[1 + {a.number(0)} % 3][1]",
    )


@form("number", 0.5, needs="decimals")
def truncated(a, depth):
    return f"(int({a.fraction(0)}) % 7)"


@form("cost", 3, needs="roots")
def angle(a):
    return f"2 + {a.pick('sin', 'cos', 'acos')}({a.pick('0.5', '-0.25', '0')})"


@form("extra")
def assertion(a):
    if a.maybe(0.3):
        a.lines.append('assert all(c in "ab#" for line in lines(map) for c in line)' + a.pick("", ', "an odd mark"'))
