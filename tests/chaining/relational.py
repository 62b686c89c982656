"""Random rule bases over relations, in which joins have much to do."""

HEAD = """
type P = 1..{size}
type Spot = (row: 1..2, col: 1..3)
state r[P, P]: bool
state s[P, P]: bool
state t[P, 0..1, P]: bool
state u[P]: bool
state f[P]: P
state g[P]: P | {{Nobody}}
state at[Spot]: 0..2
state n: 0..{size}
const edge = {{(a, b) for a in P for b in P if (a * {factor} + b) % 4 == 0}}
const next[P] = {{a: a * {factor} % {size} + 1 for a in P}}
def either(a, b) = r[a, b] or s[b, a]
"""

CONDITIONS = """
r[X, X]; r[X, X]; s[X, X]; s[X, X]; not r[X, X]; not s[X, X]; t[X, 1, X]; t[X, X % 2, X]; u[X]; not u[X]
f[X] == X; f[X] != X; g[X] == X; g[X] != Nobody; g[X] == Nobody; f[X] + 1 == X; f[X] == f[X]; f[X] > 2; r[f[X], X]
X < X; X != X; X == X + 1; X + X == 5; (X, X) in edge; next[X] == X; r[next[X], X]; either(X, X); not either(X, X)
any(r[X, k] and s[k, X] for k in P); not any(r[k, X] for k in P); all(not s[X, k] or u[k] for k in P)
any(g[k] == X for k in P); not any(f[k] == X for k in P if k != X); any(u[k] for k in X..X)
count(r[X, k] for k in P) == 2
n == X; n < 3; n > 0 and u[n]; n > 0 and f[n] == X; X > 1 and r[X0 - 1, X]
r[X, X] == s[X, X]; (u[X] or r[X, X] and u[X])
any(at[p] == 1 and p.col == X for p in Spot); at[(1, X % 3 + 1)] != 0; any(u[k] for k in {1, 3}); r[SIZE + 1 - X, X]
f[X] >= 1; (n >= 0 and u[X] or r[X, X]); f[X] * 0 + n < 3; (u[X] or f[X] > 0 or s[X, X]); any(f[k] > 0 for k in P)
min(n, f[X] + SIZE) == X; (X if u[X] else X) <= SIZE; any(u[k] and g[k] != 0 for k in P if f[k] < 99)
"""
RISKY = "u[n]; r[X + 1, X]; u[g[X]]; 6 // (X - f[X]) > 1; where(f, X) == X; (u[X] or s[X, n])"
EFFECTS = {
    "r": "r[X, X] := true; r[X, X] := true; r[X, X] := false; r[X, k] := false for k in P if u[k]",
    "s": "s[X, X] := true; s[X, X] := false; s[X, X] := u[X]",
    "t": "t[X, 1, X] := true; t[X, 0, X] := false",
    "u": "u[X] := true; u[X] := false; u := false",
    "f": "f[X] := X; f[X] := next[X]",
    "g": "g[X] := X; g[X] := Nobody",
    "at": "at[(2, X % 3 + 1)] := 1; at[(1, X % 3 + 1)] := (n + 1) % 3",
    "n": "n := X; n := min(n + 1, SIZE)",
}
RISKY_EFFECTS = "n := n + 1; f[X] := X, f[X] := X; u[n] := true"


def rule_base(random, automatic=0):
    """`automatic` is the share of such rules."""
    size, is_risky = random.choice([3, 4, 5, 5, 18]), random.random() < 0.3

    def one_of(forms, names):
        form = random.choice(forms.strip().replace("\n", ";").split(";")).strip().replace("SIZE", str(size))
        first, *rest = form.split("X")
        chosen = [random.choice(names) for _ in rest]
        return first + "".join(
            chosen[0] + part[1:] if part[:1] == "0" else name + part for name, part in zip(chosen, rest, strict=True)
        )

    def rule(number):
        parameters = "xyz"[: random.choice([0, 1, 2, 2, 3, 3] if size < 10 else [1, 2])]
        names = list(parameters) or ["1", "2"]
        text = f"rule R{number}" + (f"({', '.join(f'{each}: P' for each in parameters)})" if parameters else "")
        if automatic and number and random.random() < automatic:
            text = f"auto {text}"
        if random.random() < 0.2:
            text += " let w = " + one_of("f[X]; next[X]; max(f[k] for k in P if k <= X)", names)
            names.append("w")
        for _ in range(random.randint(1, 3)):
            text += " when " + one_of(RISKY if is_risky and random.random() < 0.2 else CONDITIONS, names)
        if is_risky and random.random() < 0.2:
            return f"{text} then {one_of(RISKY_EFFECTS, names)}"
        for variable in random.sample(list(EFFECTS), random.choice([1, 1, 2])):
            text += " then " + one_of(EFFECTS[variable], names)
        return text + (" rank " + one_of("f[X]; -X; n / 3; sqrt(f[X]); 1", names) if random.random() < 0.15 else "")

    def pairs():
        return "{" + ", ".join(f"({random.randint(1, size)}, {random.randint(1, size)})" for _ in range(size + 2)) + "}"

    values = [random.randint(1, size) for _ in range(size)]
    start = f"start r = {pairs()}, s = {pairs()}, t = false, u = {{1, 3}}, f = {values}, g = Nobody, at = 0, n = 1"
    head = HEAD.format(size=size, factor=random.randint(1, 5))
    return "\n".join([head, *map(rule, range(random.randint(2, 6))), start, "goal false"])
