"""Why the parser got stuck, in the words of the language.

Each function below recognises one family of mistakes from the text around the place, and otherwise returns None.
The first that answers is reported, so they run from the most specific to the most general.
"""

from prodsys.errors import Diagnostic, similar
from prodsys.language.functions import FUNCTIONS
from prodsys.language.parsing import word_errors
from prodsys.language.parsing.place import CLOSERS, Place
from prodsys.language.parsing.table import END, NAME, NUMBER, PICTURE, STRING, table
from prodsys.language.parsing.word_errors import EFFECTS, abridged

_CONDITIONS = ("when", "goal", "deadend", "invariant", "maximize")
_SETS = "for a set, write `state done[Job]: bool`"

_FORMS = {
    "use": 'use "grid.rules"',
    "type": "type Block = {A, B, C}",
    "const": "const N = 8",
    "state": "state level: 0..9",
    "def": "def full(j: Jug) = water[j] == size[j]",
    "heuristic": "heuristic away = abs(x - 9)",
    "rule": "rule MOVE(b: Block, to: Place)",
    "problem": "problem hard",
    "let": "let next = at + 1",
    "start": "start x = 0, y = 0",
    **{keyword: f"{keyword} x := x + 1, y := 0" for keyword in EFFECTS},
}


# Keywords from other languages, each with ours.
_FOREIGN_WORDS = {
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

# Methods of Python, each with what does its job here.
_METHODS = {
    "isdigit": 'write `c in "0123456789"`',
    "splitlines": "write `lines(t)`",
    "append": "write `s := s + [x]`",
    "pop": "`last(s)` is the last member, and `s[1..len(s) - 1]` is the rest",
    "index": "write `where(s, x)`",
    "count": "write `count(y == x for y in s)`",
    **dict.fromkeys(["keys", "values", "items"], "`for i in t` gives the indices of a table, and `t[i]` its values"),
}


def explain(place: Place) -> Diagnostic:
    for recognise in (
        word_errors.quotation,
        word_errors.foreign_sign,
        word_errors.foreign_comment,
        word_errors.bad_word,
        word_errors.capitals,
        word_errors.reserved,
        _method_call,
        _slice,
        _bracket,
        _automatic,
        _heading,
        _assignment,
        _choice,
        _stray_clause,
        _missing_keyword,
        _separator,
        _loop,
        _unknown_keyword,
    ):
        if diagnostic := recognise(place):
            return diagnostic
    return _expected(place)


def _method_call(place: Place) -> Diagnostic | None:
    if place.kind != "(" or [each.kind for each in place.before[-2:]] != [".", NAME] or place.begins_line:
        return None
    name = place.previous.word
    hint = f"write `{name}(x, ...)`" if name in FUNCTIONS else _METHODS.get(name)
    return place.say(f"`.{name}` cannot be called: values have no methods", hint, place.previous_span)


def _slice(place: Place) -> Diagnostic | None:
    if place.kind == ":" and place.inner[-1:] == ["["] and place.keyword != "state":
        hint = "write `s[2..4]`. Positions count from 1, and both ends are included"
        return place.say("a slice is written with `..`, not with `:`", hint)
    return None


def _automatic(place: Place) -> Diagnostic | None:
    if place.keyword == "auto" and place.kind == NAME:
        return place.say("an automatic rule begins with `auto rule`", f"write `auto rule {place.word}`")
    return None


def _bracket(place: Place) -> Diagnostic | None:
    is_closer = place.kind in CLOSERS.values()
    if place.bracket is None:
        if is_closer:
            return place.say(
                f"this `{place.kind}` closes nothing", "remove it, or add the bracket that it should close"
            )
        return None
    opener, offset = place.bracket
    closer, position = CLOSERS[opener], f"line {place.span.line}, column {place.span.column}"
    if is_closer and place.kind != closer:
        hint = f"add `{closer}` before the `{place.kind}` at {position}, or in its place"
    elif place.at_boundary or (place.kind == ":=" and place.takes(closer)):
        hint = f"add `{closer}` before " + (
            "the end" if place.kind == END else f"the `{place.word}` on line {place.span.line}"
        )
    elif unclosed := place.unclosed():
        opener, offset = unclosed
        here = f"the `{abridged(place.word)}` at {position}"
        hint = f"add `{CLOSERS[opener]}` somewhere before {here}"
    else:
        return None
    return place.say(f"this `{opener}` is never closed", hint, place.at(offset, 1))


def _heading(place: Place) -> Diagnostic | None:
    """Mistakes between a keyword and its value."""
    before = [word for _, word, _, _ in place.before[-2:]]
    if place.keyword == "use":
        if place.previous.word == "use":
            return place.say(
                "`use` needs the name of a file, in quotes",
                _example(place),
                place.previous_span if place.at_boundary else None,
            )
    elif (
        place.kind == "-"
        and place.previous.end == place.start
        and len(before) == 2
        and before[0] == place.keyword in _FORMS
    ):
        return place.say("a name cannot contain `-`", "join its words with `_`")
    elif place.keyword == "rule" and place.inner[:1] == ["("] and place.takes(":") and not place.takes(")"):
        name = place.previous.word
        return place.say(
            f"the parameter `{name}` needs a type", f"write `{name}: Block` or `{name}: 1..9`", place.previous_span
        )
    elif place.kind == ":" and (
        place.takes("when") or place.previous.word == place.keyword or before[:1] == ["problem"]
    ):
        return place.say("no `:` is needed here", "remove it")
    elif place.kind == "{" and place.keyword in ("rule", "problem") and place.takes(END):
        return place.say(f"a {place.keyword} needs no braces", "remove this `{` and its `}`")
    elif place.kind == "=" and place.previous.word == place.keyword and place.takes(NUMBER):
        return place.say(f"`{place.keyword}` is followed by its value, without `=`", "remove the `=`")
    elif place.kind == "=" and place.keyword == "state" and ":" in place.inner and not place.bracket:
        return place.say("a state variable gets its first value in `start`", "remove this, and write `start x = 0`")
    elif place.kind == ":" and place.keyword == "const" and place.takes("="):
        return place.say("a constant takes its type from its value", _example(place))
    return None


def _assignment(place: Place) -> Diagnostic | None:
    if place.kind in ("=", "==") and place.takes(":="):
        return place.say(f"an effect is written with `:=`, not `{place.kind}`", "write `:=`")
    if place.kind in (":=", "==", ":") and place.takes("="):
        return place.say(f"`{place.keyword}` gives a value with `=`, not `{place.kind}`", "write `=`")
    if place.kind == "=" and place.keyword == "state" and place.takes(":"):
        return place.say("`state` gives a variable its type with `:`", "write `state x: 0..9`, and then `start x = 0`")
    if place.kind in ("[", "(") and (
        place.takes(":=")
        or (place.previous.kind == "]" and not place.takes("*"))
        or (place.keyword == "start" and place.takes("="))
    ):
        return place.say("a cell is named with one pair of square brackets", "write `on[b]` or `board[row, col]`")
    if (place.takes(":=") and (place.at_boundary or place.kind == ",")) or (
        place.kind == "not" and place.previous.word in EFFECTS
    ):
        hint = "write `done := true`, `done := false`, or for a swap `a := b, b := a`"
        return place.say(
            "each effect gives one cell a value with `:=`",
            hint,
            place.span if place.kind == "not" else place.previous_span,
        )
    if place.kind == "." and place.takes(":=") and place.upcoming[2:3] == ["("]:
        return place.say("a variable has no methods", f"{_SETS}, then `done[j] := true`")
    if place.kind == "." and place.takes(":="):
        return place.say("an effect sets a whole tuple, not one of its parts", "write `at := (at.row + 1, at.col)`")
    if place.kind not in ("=", ":=") or place.previous.kind not in (NAME, NUMBER, STRING, "]", ")"):
        return None
    joined = [each for each in place.before if each.kind in ("and", ":=", "=")][-1:]
    assigns = place.keyword in EFFECTS or (place.keyword == "start" and place.kind == "=")
    if assigns and joined and joined[0].kind == "and" and not {"if", "for", *CLOSERS} & set(place.inner):
        return place.say("`and` joins conditions, not assignments", "write a comma", place.at(joined[0].start, 3))
    if place.kind == "=" and place.bracket and place.bracket[0] == "{" and place.takes(":"):
        return place.say("an entry of a table is written `key: value`", "write `:`, or `==` to compare")
    if place.kind == "=" and place.takes("=="):
        return place.say("`=` does not compare", "write `==`")
    if place.keyword == "when":
        return place.say("a precondition cannot change the state", "write `==` to compare, or put effects after `then`")
    return None


def _choice(place: Place) -> Diagnostic | None:
    if place.kind == "if" and place.keyword == "rule" and place.takes("when"):
        return place.say("a precondition starts with `when`, not `if`", "write `when`")
    if place.word == "elif":
        return place.say("`elif` is not part of the rule language", "write `a if c else b if d else e`")
    if place.kind == "else" and place.keyword in EFFECTS and not place.bracket:
        return place.say("an effect has no `else`", "write `x := a if c else b`, or another `then if not c: ...`")
    if place.kind == "if" and place.takes(NUMBER):
        return place.say("a choice starts with its first value", "write `a if condition else b`")
    if (
        not place.takes("else")
        or place.takes(NAME)
        or not (place.at_boundary or place.kind in (",", ":", "for", *CLOSERS.values()))
    ):
        return None
    span = place.at(next(offset for word, offset in reversed(place.pending) if word == "if"), 2)
    if place.kind == ":" and ":=" in place.upcoming and place.scanner.begins_line(span.start):
        return place.say("`then` is missing before this effect", "write `then` in front of it", span)
    if place.keyword in ("when", "let") and place.scanner.begins_line(span.start):
        return place.say("a precondition starts with `when`, not `if`", "write `when`", span)
    hint = "write `a if condition else b`"
    if place.keyword in EFFECTS and not place.bracket:
        hint += f", or make the effect conditional: `{place.keyword} if condition: x := a`"
    return place.say("this `if` has no `else`", hint, span)


def _stray_clause(place: Place) -> Diagnostic | None:
    if place.word in table().openers["clause"] and place.takes("rule"):
        hint = (
            "outside a rule, write `const` or `def`" if place.word == "let" else "put a line like `rule NAME` above it"
        )
        return place.say(f"`{place.word}` belongs in a rule", hint)
    return None


def _missing_keyword(place: Place) -> Diagnostic | None:
    if place.kind == "for" and place.begins_line and place.takes("then") and place.keyword not in EFFECTS:
        return (
            place.say("`then` is missing before this effect", "write `then` in front of it")
            if ":" in place.upcoming
            else None
        )
    if place.kind != NAME or not place.takes("rule") or place.upcoming[1:2] not in (["["], [":="], ["="], [":"]):
        return None
    if (place.keyword == "start" and "=" in place.upcoming) or (place.keyword in EFFECTS and ":=" in place.upcoming):
        return place.say(f"a comma is missing before `{place.word}`", "separate assignments with commas")
    if place.takes("then") and (":=" in place.upcoming or "=" in place.upcoming):
        return place.say("`then` is missing before this effect", "write `then` in front of it")
    if place.begins_line and (
        place.upcoming[1] == "="
        or (place.upcoming[1] == ":" and place.upcoming[2] != END and place.word not in _FOREIGN_WORDS)
    ):
        options = ("const", "type", "def") if place.upcoming[1] == "=" else ("state",)
        return place.say(
            "a declaration starts with a keyword", "write " + _one_of([f"`{k} {place.word}`" for k in options])
        )
    return None


def _separator(place: Place) -> Diagnostic | None:
    if place.kind == "," and not place.bracket and place.keyword in _CONDITIONS and place.takes("and"):
        return place.say("conditions are not joined with a comma", "write `and`")
    if place.kind == "," and not place.bracket and place.keyword in ("type", "state") and place.takes("|"):
        return place.say(
            "a comma cannot go here", "put a type's members in braces, as in `{A, B}`; declare one name at a time"
        )
    if place.kind == "," and place.scanner.source.name == "--set" and place.takes(END):
        return place.say("a comma cannot go here", "give each name its own `--set`, and put a list in brackets")
    if place.previous.kind == "," and place.at_boundary:
        return place.say("nothing follows this comma", "remove it", place.previous_span)
    if place.word == "of" and place.keyword == "state":
        return place.say(
            "a variable holds one value, so a collection is an array", f"write `state a[1..9]: T`; {_SETS}"
        )
    if place.word in ("is", "to", "mod", "div", "xor") and place.takes("*"):
        sign = {"is": "==", "to": "..", "mod": "%", "div": "//", "xor": "!="}[place.word]
        sign = "!=" if place.word == "is" and place.upcoming[1:2] == ["not"] else sign
        return place.say(f"`{place.word}` is not an operator", f"write `{sign}`")
    if place.bracket and place.takes(",") and place.kind in (NAME, NUMBER, STRING, "true", "false", "{"):
        return place.say(f"a comma or an operator is missing before `{abridged(place.span.text)}`")
    return None


def _loop(place: Place) -> Diagnostic | None:
    if place.inner[-1:] == ["for"] and place.takes("in"):
        hint = "to take a tuple apart, write `for (a, b) in S`"
        return place.say("a loop is written `for x in S`", hint if place.kind in (",", "(") else None)
    if place.previous.word in ("forall", "exists", "all", "any") and place.kind == NAME:
        return place.say(
            "a quantifier is written as a call",
            "write `all(p[x] for x in S)` or `any(p[x] for x in S)`",
            place.previous_span,
        )
    if place.kind != "for" or place.takes(NAME):
        return None
    return place.say(
        "`for` cannot go here", "loop inside `all`, `any`, `count`, `sum`, `min` or `max`: `all(p[x] for x in S)`"
    )


def _unknown_keyword(place: Place) -> Diagnostic | None:
    if place.kind != NAME or not place.takes("rule"):
        return None
    known = [word for words in table().openers.values() for word in words if place.takes(word)]
    meant = _FOREIGN_WORDS.get(place.word.lower())
    hint = f"write `{meant}`" if meant in known else similar(place.word, known) if len(place.word) > 2 else None
    if hint or (place.begins_line and place.keyword not in _CONDITIONS):
        what = "a clause or a declaration" if "when" in known else "a declaration"
        usual = (
            ["when", "then", "let", "cost"] if "when" in known else ["type", "const", "state", "rule", "start", "goal"]
        )
        fallback = f"start with a keyword such as {_one_of([f'`{each}`' for each in usual])}, or with `#` for a comment"
        return place.say(f"`{abridged(place.word)}` does not start {what}", hint or fallback)
    if place.keyword in _CONDITIONS:
        return place.say(
            f"an operator is missing before `{abridged(place.word)}`", "join conditions with `and` or `or`"
        )
    if place.keyword in ("rule", "problem") and place.previous.kind == NAME:
        return place.say("a name cannot contain a space", "join its words with `_`")
    return None


def _expected(place: Place) -> Diagnostic:
    found = "this picture" if place.kind == PICTURE else f"`{abridged(place.span.text)}`"
    if place.kind == PICTURE and place.begins_line and place.takes(END):
        return place.say(
            '`"""` starts a picture, not a comment', "start each line of a comment with `#`", place.at(place.start, 3)
        )
    if place.previous.kind == "not" and not place.takes(NAME):
        return place.say("`not` cannot go between two values", "write `a != b` or `a not in S`", place.previous_span)
    if place.takes(END):
        if place.kind in (NAME, NUMBER, STRING, PICTURE) and place.takes("*"):
            return place.say(f"an operator is missing before {found}")
        return place.say(f"{found} cannot go here", _example(place) if place.keyword != "rule" or place.inner else None)
    if place.takes(NAME):
        wanted = (
            "a value" if place.takes(NUMBER) else "an assignment" if place.keyword in (*EFFECTS, "start") else "a name"
        )
        wanted = "a name" if place.previous.kind in (".", "for") else wanted
        wanted = "a type" if place.previous.kind == ":" and place.keyword in ("state", "rule") else wanted
    else:
        signs = [sign for sign in (":=", "=", ":", "else", ",", ")", "]", "}") if place.takes(sign)]
        wanted = _one_of([f"`{sign}`" for sign in signs]) if signs else "something else"
    hint = None if place.bracket or (place.takes(NUMBER) and wanted != "a type") else _example(place)
    if place.inner[:1] in (["if"], ["for"]) or (place.takes(":") and place.takes("for") and not place.bracket):
        hint = (
            "a loop or condition before assignments ends in a colon: `then if c: x := 1`" if place.takes(":") else None
        )
    if not place.at_boundary:
        return place.say(f"expected {wanted}, but found {found}", hint)
    if not place.before:
        return place.say(f"expected {wanted}, but there is nothing here")
    return place.say(f"expected {wanted} after `{abridged(place.previous_span.text)}`", hint, place.previous_span)


def _example(place: Place) -> str | None:
    return f"write it like `{_FORMS[place.keyword]}`" if place.keyword in _FORMS else None


def _one_of(options: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))
