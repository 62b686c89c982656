"""Random, mostly well-typed rules over one state that has every kind of variable and table."""

import re

PRELUDE = """
type Colour = {Red, Green, Blue}
type Slot = {Blue, Red} | 1..3 | {None}
type Cell = (row: 1..2, col: 1..3)
type Floor = {c for c in Cell if c != (1, 2)}
type Spot = Cell | {Away, Home} | {(0, 0, 0)}
type Odd = {5, -1, 3, Green, "a", true, (1, 1)}
type Wide = -1..10**9 | {None}
const weight[Colour] = [0.5, 2, 1.25]
const size[Colour] = {Red: 3, Blue: 1}
const next = {Red: Green, Green: Blue, Blue: None}
const step[Colour] = [(0, 1), (1, 0), (0, -1)]
const arcs[Slot, Colour] = {(1, Red): 2, (None, Blue): 0, (Red, Red): 3, (3, Green): 1}
const far[-5..10**6] = {1: 2, 3: 0, 999999: 1, else: 3}
const sparse = {(i * 100000, c): i for i in 0..3 for c in Colour if c != Green}
const near[Floor] = {a: {b for b in Cell if distance(a, b) == 1} for a in Floor}
const spans = {c: 1..size[c] for c in size}
const nested = {c: {i: i % 3 + 1 for i in 1..3 if c != Red or i > 1} for c in Colour}
const mixed = {i: sqrt(i) if i == 2 else i / 10 for i in -2..5}
const words[Colour] = ["ab", "", "b#"]
const map = \"""
  ab#
  #ba
\"""
state n: -2..3
state flag: bool
state colour: Colour
state slot: Slot
state at: Floor
state spot: Spot
state odd: Odd
state wide: Wide
state letter: {"b", "a", "#"}
state nums[1..3]: 0..3
state more[{3, 2, 1}]: 1..4
state lit[Cell]: bool
state holds[Colour]: Slot
def twice(x) = x + x
def pick(c, x, y) = x if c else y
def small(i: 0..2) = i * i
def warm(c: {Red, Green}) = c == Red
def tall = count(nums[i] > 1 for i in 1..3)
def total(a) = sum(a[i] for i in 1..3)
start n = 0, flag = false, colour = Red, slot = 1, at = (1, 1), spot = Away, odd = 5, wide = 0, letter = "a",
  nums = 0, more = 1, lit = {}, holds = None
goal false
"""

# A letter after `$` stands for an expression of that sort, and after `@` for a new loop variable over such a set.
LEAVES = {
    "i": ["n", "p", "0", "1", "2", "3", "tall", "at.row", "slot", "wide"],
    "d": ["0.1", "n / 2", "weight[colour]", "n"],
    "b": ["flag", "true", "false", "n > 0", "p == 1"],
    "c": ["colour", "q", "Red", "Green", "Blue"],
    "t": ["at", "(1, 1)", "(2, 3)", "spot"],
    "s": ["letter", '"a"', '"#"'],
    "m": ["slot", "spot", "odd", "wide", "None"],
    "I": ["1..3", "{3, 1}", "2..1", "0..1 | {3}"],
    "C": ["Colour", "size", "{Blue, Red}"],
    "T": ["Cell", "Floor", "map", "near[at]"],
    "M": ["Slot", "Odd", "Spot"],
    "A": ["nums", "more", "[1, 2, 3]", "2", "{2: 1, else: 3}"],
}
FORMS = {
    "i": """($i + $i); ($i - $i); ($i * $i); ($i // $i); ($i % $i); (-$i); abs($i); min($i, $i); max($i, $i, $i);
        nums[$i]; more[$i]; size[$c]; arcs[$m, $c]; far[$i]; sparse[$i * 100000, $c]; nested[$c][$i]; $t.col;
        distance($t, $t); where(nums, $i); where(more, $i); where(nested[$c], $i); twice($i); small($i); total(nums);
        count($b for @I); count($b for @T if $b); sum($i for @C); sum($i for @I for @I); count($b for @M);
        min($i for @I if $b); max($i for @T); (2 ** ($i % 4)); ($i ** 2); {$c: $i, else: $i}[$c]; min($m for @I);
        {$i: $i for @I}[$i]; holds[$c]; ($d // 1); max(($d, $m, $i) for @I)[3]; round($d)""",
    "d": """($d + $d); ($d * $i); ($d - $i); ($i / ($i % 5)); ($d / 3); ($d % 0.75); weight[$c]; min($d, $i); abs($d);
        sum($d for @C); max($d for @I if $b); (2 ** n); ($d ** 2); (1 / weight[$c]); (0.5 ** ($i % 3)); (n ** -1);
        sqrt(abs($d)); min(($d, $i) for @I)[1]; max($d, sqrt(2)); sum(1 / ($i % 5 + k) for k in 1..50); mixed[$i]""",
    "b": """($b and $b); ($b or $b); (not $b); ($i < $i); ($i <= $i < $i); ($i == $i); ($d >= $d); ($d == $i);
        ($c < $c); ($c != $c); ($t <= $t); ($t == $t); ($s > $s); ($s == $s); ($m == $m); ($m != $i); ($m == $t);
        ($m == $b); ($m == $d); ($m < $m); ($b == $b); ($i in $I); ($m in $I); ($c not in $C); ($t in $T); ($m in $T);
        ($m in $M); ($i in $M); ($d in $I); ($s in "a#"); ($s in words[$c]); (($m, $c) in arcs); (($i, $c) in arcs);
        (($i * 100000, $c) in sparse); ($i in nested[$c]); ($m in Wide); lit[$t]; warm($c); all($b for @I);
        any($b for @T); all($b for @C if $b); any($b for @M for @I); ($I == $I); ($T != $T); (nums == $A);
        ($A != more); (lit == $T); (holds == {$c: $m, else: $m}); (sqrt($i) < 1.5); ($I in {{1, 3}, 1..3});
        (($c, $t) == ($c, $t)); (($m, $i) < ($i, $i)); odd; all($i < $d for @I);
        ({$i: $i for @I} == {$i: $i for @I}); (size == {$c: $i for @C})""",
    "c": "next[$c]; where(holds, $m); where(size, $i); min($c, $c); max($c for @C if $b); {$i: $c for @I}[$i]",
    "t": """($t + $t); ($t - step[$c]); ($i * $t); (-$t); ($i, $i); step[$c]; where(lit, $b); where(map, $s);
        min($t for @T if $b); max($t, $t)""",
    "s": "map[$t]; words[$c]; min($s, $s); max($s for @T)",
    "m": "$i; $c; $t; $s; $b; holds[$c]; next[$c]",
    "I": """($i % 3..$i % 5); {$i, $i}; {$i, 1, $i}; ($I | $I); spans[$c]; nested[$c]; {$i for @I};
        {$i for @C for @I if $b}; {i for i in $I if $b}""",
    "C": "{$c, $c}; ($C | $C); {$c for @T if $b}; {$c: $i for @I}",
    "T": "near[$t]; {$t, $t}; {$t for @I}; (row: $I, col: $I); ($T | $T); ($I, $I)",
    "M": "($I | $C); {$m, $m}; ($T | {None}); {$m for @I}",
    "A": """[$i, $i, $i]; $i; {$i: $i, else: $i}; {1: $i, 2: $i, $i: $i}; {i: $i for i in 1..3};
        {i: $i for i in $I if $b}; {$i: $i for @I}; nested[$c]""",
}
EFFECTS = """n := $i; flag := $b; colour := $c; slot := $m; slot := $i; at := $t; spot := $m; odd := $m; wide := $m;
    letter := $s; nums[$i] := $i; nums := $A; more := $A; lit := $T; lit[$t] := $b; holds[$c] := $m for @C if $b;
    nums[$i] := $i for @I; lit := {c: $b for c in Cell}"""
RULES = """when $b then flag := not flag; then $e; then flag := not flag cost abs($d); when $b then $e, $e rank $d;
    split for @I if $b: wide := $i; outcome for @T: spot := $t;
    outcome $e outcome if $b: $e; then for @C: $e"""


def _choices(text):
    return [each.strip() for each in text.split(";")]


def _filled(random, form, depth, variables):
    variables = dict(variables)
    for sort in re.findall(r"@(\w)", form):
        name = f"v{random.randrange(10**6)}"
        form = form.replace(f"@{sort}", f"{name} in {expression(random, sort, depth, variables)}", 1)
        variables[name] = sort.lower()
    return re.sub(r"\$(\w)", lambda found: expression(random, found[1], depth, variables), form)


def expression(random, sort, depth, variables):
    if sort == "e":
        return _filled(random, random.choice(_choices(EFFECTS)), depth, variables)
    if depth == 0 or random.random() < 0.25:
        own = [name for name, each in variables.items() if each == sort]
        return random.choice(own) if own and random.random() < 0.7 else f"({random.choice(LEAVES[sort])})"
    general = [f"(${sort} if $b else ${sort})", f"pick($b, ${sort}, ${sort})"]
    return _filled(random, random.choice(_choices(FORMS[sort]) + general), depth - 1, variables)


def rule(random):
    sort = random.choice(list(LEAVES))
    let = f"let x = {expression(random, sort, 1, {})}" if random.random() < 0.3 else ""
    body = _filled(random, random.choice(_choices(RULES)), random.randint(1, 3), {"x": sort} if let else {})
    return f"rule R(p: 1..2, q: {{Blue, Red}}) when n != 3 {let} {body}"
