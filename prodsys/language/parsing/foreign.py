"""The signs and keywords of other languages, and what to write in their place."""

# Where one sign begins with another, the longer comes first.
FOREIGN_SIGNS = {
    "===": "write `==`",
    "!==": "write `!=`",
    "...": "a range has two dots: `1..9`",
    "&&": "write `and`",
    "||": "write `or`",
    "<>": "write `!=`",
    "=<": "write `<=`",
    "=>": "write `>=` to compare, `not a or b` for an implication, or `then` before effects",
    **{f"{sign} =": f"write `{sign}=` without a space" for sign in "=!<>:"},
    "->": "write `not a or b` for an implication, or `then` before effects",
    "<-": "write `:=`",
    **dict.fromkeys(("/*", "--"), "a comment starts with `#`"),
    "∧": "write `and`",
    "∩": "write `&`",
    **dict.fromkeys("!~¬", "write `not`"),
    "∨": "write `or`",
    "∈": "write `in`",
    "∉": "write `not in`",
    "∪": "write `|`",
    "∀": "write `all(condition for x in S)`",
    "∃": "write `any(condition for x in S)`",
    "←": "write `:=`",
    "^": "write `**` for a power, or `!=` for an exclusive or",
    "?": "write a choice as `a if condition else b`",
    ";": "separate effects with commas; declarations and clauses need nothing between them",
    "\\": "remove it: a declaration may run over several lines as it is",
}

FOREIGN_WORDS = {
    word: keyword
    for keyword, words in {
        "use": "import include",
        "type": "enum domain",
        "const": "constant",
        "state": "var variable",
        "def": "function fn func define predicate",
        "rule": "action operator op",
        "auto": "automatic",
        "gain": "reward profit score",
        "start": "init initial",
        "goal": "target",
        "when": "pre precondition require requires where",
        "then": "effect effects do post",
    }.items()
    for word in words.split()
}
