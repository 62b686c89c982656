"""Random rules about lists of every sort: of numbers, of characters and of lists. Many of their moves are mistakes."""

import re

PRELUDE = """
type Digit = 0..3
type Letter = {"a", "b", "c"}
const digits = [3, 1, 1, 0, 2, 3, 3, 0, 1, 2]
const rows = [[1], [], [2, 3], [0, 0, 1]]
const names = ["ab", "", "c", "cab"]
const pairs = [(1, "a"), (0, "bc"), (3, "")]
const worth = {"ab": 1, "": 0, "c": 3, [1, 2]: 2}
state n: Digit
state s: list(Digit, 4)
state w: list(Letter, 3)
state t[1..3]: list(Digit, 3)
state g[1..2, bool]: list(Letter, 2)
state deep: list(list(Digit, 2), 2)
state name: {"ab", "", "c", "cab"}
state a[1..3]: Digit
def top(p: list(Digit, 3)) = last(p)
start n = 0, s = [], w = "", t = {else: []}, g = "a", deep = [], name = "c", a = 0
goal n == 3
"""

# In a template, a capital in angle brackets is an expression of that sort: a Number, Condition, List of numbers, Word,
# list of Rows, Set, Index of `t` or Effect. What is after `|x|` may use the new local `x`, which is a number.
FORMS = {
    "N": [
        "n", "p", "1", "2", "a[<I>]", "len(<L>)", "len(<W>)", "len(<R>)", "len(<S>)", "<L>[<N>]", "<L>[1]", "last(<L>)",
        "where(<L>, <N>)", "where(<W>, <W>)", "where(<R>, <L>)", "where(t, <L>)", "sum(<L>)", "max(<L>)", "min(<S>)",
        "product(<L>[1..3])", "product(|x|<N> % 3 for x in <L>[1..3])", "(<N> + <N>)", "(<N> - 1)", "(<N> % 4)",
        "(<N>, <N>, 2)[<N>]", "worth[<W>]", "worth[<L>]", "top(<L>)", "count(|x|<C> for x in <L>)",
        "sum(y * len(z) for (y, z) in pairs[<N>..3])", "sum(y - z for (y, z) in <R>)", "count(true for c in <W>)",
    ],
    "I": ["1", "2", "(p + 1)", "(n % 3 + 1)", "(<N> % 3 + 1)"],
    "C": [
        "(n > 1)", "(<L> == <L>)", "(<W> == <W>)", "(<R> != <R>)", "(<L> < <L>)", "(<W> >= <W>)", "(<N> in <L>)",
        "(<W> in <W>)", "(<L> in <R>)", "(<W> in names)", "(<L> in list(0..2, 2))", '(<W> in {"a", "bc", ""})',
        "(<N> in <S>)", "(<N> < <N>)", "distinct(<L>)", "distinct(<R>)", "distinct(<N>, <N>, <N>)", "(<W> == <L>)",
        "distinct(|x|<N> for x in <S>)", "all(|x|<C> for x in <L>)", "(a == <L>)", "(t == <R>)", "(<S> == <S>)",
        "((<L>, <N>) == (<L>, <N>))", "(<C> and <C>)",
    ],
    "L": [
        "s", "s", "t[<I>]", "t[p + 1]", "q", "[]", "[1, 2]", "digits[1..3]", "[<N>]", "[<N>, <N>]", "(<L> + <L>)",
        "<L>[<N>..<N>]", "<L>[1..<N>]", "<L>[2..9]", "digits[<N>..<N>]", "reverse(<L>)", "rows[<N>]", "<R>[<N>]",
        "last(<R>)", "(<L> if <C> else <L>)", "[|x|<N> for x in <L>]", "[x for x in <S>]", "min(<L>, <L>)",
        "[x for x in <L> if |x|<C>]", "[x for r in <R> for x in r]", "[x + y for x in 0..1 for y in <S>]",
        "{x: |x|<L> for x in 0..2}[<N>]", "max(r[1..2] for r in <R>)",
    ],
    "W": [
        "w", "w", "name", '"a"', '"cb"', '""', "names[<N>]", "g[1, <C>]", "(<W> + <W>)", "<W>[<N>..<N>]", "<W>[<N>]",
        "reverse(<W>)", "last(<W>)", "(<W> if <C> else <W>)", '[c for c in <W> if c != "a"]', "pairs[<I>][2]",
    ],
    "R": [
        "deep", "rows", "[<L>]", "[<L>, <L>, <L>]", "(<R> + <R>)", "<R>[<N>..<N>]", "reverse(<R>)",
        "[t[i] for i in 1..3]", "[r for r in <R> if r != []]", "[|x|<L> for x in <S>]",
    ],
    "S": [
        "Digit", "{2, 0}", "(<N>..<N>)", "{<N>, <N>}", "(<S> & <S>)", "(<S> - <S>)", "(<S> | <S>)", "{x for x in <L>}",
        "{|x|<N> for x in <L>}",
    ],
    "E": [
        "n := <N> % 4", "n := 1 if <C> else 0", "s := <L>", "s := <L>[1..4]", "s := s + <L>", "w := <W>[1..3]",
        "s := s[1..<N>] + <L>", "s[<N>] := <N>", "t[<I>] := <L>[1..3]", "t[p + 1] := t[p + 1] + [<N>]", "t := <R>",
        "t[1] := t[1][1..len(t[1]) - 1]", "t[<I>][<N>] := <N>", "t := {<I>: <L>, else: []}", "a := <L>", "name := <W>",
        "t := {i: reverse(t[4 - i]) for i in 1..3}", "t[x] := |x|<L>[1..3] for x in 1..3", "g[2, <C>] := <W>[1..2]",
        "t[x % 3 + 1] := |x|<L>[1..3] for x in <L>", "deep := [r[1..2] for r in <R>][1..2]", "deep[<N>] := <L>",
        'g := [[<W>[1..2], "a"], ["", w[1..1]]]', "s[x] := |x|<N> % 4 for x in 1..len(s)", "w := <W>",
        "deep[<N>][<N>] := <N>", "deep[1][x] := |x|<N> % 4 for x in <S>", "deep[1][1] := <N>, deep[1][p] := <N>",
    ],
}  # fmt: skip


def expression(random, sort, depth, has_x=False):
    forms = FORMS[sort] if depth > 0 else [each for each in FORMS[sort] if "<" not in each]
    text = random.choice([*forms, *["x"] * (len(forms) // 2 if has_x and sort == "N" else 0)])
    return re.sub(
        r"(\|x\|)?<([A-Z])>",
        lambda hole: expression(random, hole[2], depth - random.choice([1, 2]), has_x or bool(hole[1])),
        text,
    )


def rule(random):
    effects = (expression(random, "E", random.choice([1, 2, 3, 4])) for _ in range(random.choice([1, 1, 2])))
    return "rule R(p: 0..2, q: list(1..2, 2))" + "".join(f"\n  then {each}" for each in effects)
