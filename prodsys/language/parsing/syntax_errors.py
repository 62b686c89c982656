"""Why the parser got stuck, in the words of the language.

Each function below recognises one family of mistakes from the text around the place, and otherwise returns None.
The first that answers is reported, so they run from the most specific to the most general.
"""

import re
from unicodedata import name as character_name

from prodsys.errors import Diagnostic, shortened, similar
from prodsys.language.parsing.foreign import FOREIGN_SIGNS, FOREIGN_WORDS
from prodsys.language.parsing.place import CLOSERS, Place
from prodsys.language.parsing.spelling import respelled
from prodsys.language.parsing.table import END, JUNK, NAME, NUMBER, PICTURE, STRING, table

_EFFECTS = ("then", "split", "outcome", "symmetry")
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
    **{keyword: f"{keyword} x := x + 1, y := 0" for keyword in _EFFECTS},
}


def explain(place: Place) -> Diagnostic:
    for recognise in (
        _quotation,
        _foreign_sign,
        _foreign_comment,
        _bad_word,
        _capitals,
        _reserved,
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


def _automatic(p: Place) -> Diagnostic | None:
    if p.keyword == "auto" and p.kind == NAME:
        return p.say("an automatic rule begins with `auto rule`", f"write `auto rule {p.word}`")
    return None


def _quotation(p: Place) -> Diagnostic | None:
    if p.kind != JUNK or p.word[0] not in "\"“'‘":
        return None
    if re.match('["“]{3}', p.word):
        return p.say("this picture is never closed", 'end it with `"""`', p.at(p.start, 3))
    if p.previous.kind == NAME and p.previous.end == p.start and p.word[0] in "'‘":
        return p.say("a name cannot contain `'`", "use letters, digits and `_`", p.at(p.start, 1))
    hint = (
        "end it on the same line; a backslash in it is written `\\\\`" if "\\" in p.word else "end it on the same line"
    )
    if p.word[0] in "\"'" and re.search("[“‘]", p.word):
        hint = f"it opens with a straight quote, so close it with `{p.word[0]}` too"
    return p.say("this string is never closed", hint)


def _foreign_sign(p: Place) -> Diagnostic | None:
    if (span := p.sign(["+=", "-=", "*=", "/=", "++", "--"])) and p.keyword in _EFFECTS:
        return p.say(f"`{span.text}` is not part of the rule language", f"write `x := x {span.text[0]} 1`", span)
    if span := p.sign(FOREIGN_SIGNS if p.kind != "!=" else ["!=="]):
        return p.say(f"`{span.text}` is not part of the rule language", FOREIGN_SIGNS[respelled(span.text)[0]], span)
    return None


def _foreign_comment(p: Place) -> Diagnostic | None:
    """To the parser, a comment from another language is an operator, so it may get stuck some words later."""
    line = p.scanner.source.text.rfind("\n", 0, p.start) + 1
    on_line = [*(each for each in p.before if each.start >= line), p.token]
    text = p.scanner.source.text
    last_line = text.rfind("\n", 0, p.previous.start) + 1
    slashes = [token.start for token in p.before if token.kind == "//" and token.start >= last_line]
    if after_a_gap := [start for start in slashes if text.endswith("  ", 0, start)]:
        return p.say("`//` does not start a comment", "a comment starts with `#`", p.at(after_a_gap[0], 2))
    is_prose = p.kind not in CLOSERS.values() and not p.bracket
    for kind, word, start, end in reversed(on_line):
        if (kind == "//" and (is_prose or p.kind in (NAME, "//"))) or (
            kind in ("//", "%") and p.scanner.begins_line(start)
        ):
            return p.say(f"`{kind}` does not start a comment", "a comment starts with `#`", p.at(start, end - start))
        if not (word.isidentifier() or kind == "," or (start == p.start and kind not in ("=", ":="))):
            break
    return None


def _bad_word(p: Place) -> Diagnostic | None:
    if span := p.sign([f".{digit}" for digit in range(10)]):
        if p.previous.kind == "." and len(p.before) > 1 and p.before[-2].kind in (NAME, ")", "]"):
            return p.say("the parts of a tuple are read by name or position", "write `c.row` or `c[1]`", span)
        return p.say("a decimal needs a digit on each side of its point", "write `0.5` or `1.0`", span)
    if p.previous.kind == "." and len(p.before) > 1 and p.before[-2].kind == NUMBER:
        return p.say("a decimal needs a digit on each side of its point", "write `0.5` or `1.0`", p.previous_span)
    if p.kind in (NUMBER, JUNK) and p.word[0].isdigit():
        if p.takes(NAME) and not p.takes(NUMBER) and p.previous.word in ("rule", "problem", "type", "const", "state"):
            return p.say("a name cannot start with a digit", f"try `n{p.word}`")
        if p.kind == JUNK:
            hint = "a number has only digits, a name starts with a letter, and a product needs `*`"
            return p.say(f"`{_brief(p.span.text)}` is neither a number nor a name", hint)
    if p.word == "\x1b":
        return p.say("this is a terminal's colour or control code", "save the text again without colour")
    if p.kind == JUNK:
        character = p.span.text[0]
        code = f"U+{ord(character):04X} {character_name(character, '')}".strip()
        shown = f"`{character}`" if character.isprintable() and character != "`" else "this character"
        where = "" if character.isascii() and shown[0] == "`" else f" ({code})"
        return p.say(f"{shown}{where} is not part of the rule language", "remove it, or put it in a string or comment")
    return None


def _capitals(p: Place) -> Diagnostic | None:
    for (kind, word, start, end), fits in ((p.token, True), (p.previous, p.kind == NAME)):
        lower = word.lower()
        if kind == NAME and fits and word != lower and lower in table().fixed:
            is_keyword = p.takes(lower) if start == p.start else lower in ("not", "if", "for")
            if is_keyword or p.scanner.begins_line(start):
                return p.say("keywords are written in lower case", f"write `{lower}`", p.at(start, end - start))
    return None


def _reserved(p: Place) -> Diagnostic | None:
    word, span = p.word, p.span
    if p.previous.kind == "goal" and not p.takes(NAME):
        word, span = "goal", p.previous_span
    elif not (p.kind.isalpha() and p.takes(NAME)) or (p.at_boundary and p.upcoming[1:2] not in ([":"], ["="], [","])):
        return None
    elif p.takes(NUMBER) and p.upcoming[1:2] not in ([","], ["}"], [")"], [":"]):
        return None  # more likely, the value before the word is missing
    elif p.keyword in _EFFECTS and p.upcoming[1:2] not in ([":="], ["["]):
        return None
    return p.say(f"`{word}` is a reserved word, so it cannot be a name", f"try `{word.title()}` or `{word}_`", span)


def _bracket(p: Place) -> Diagnostic | None:
    is_closer = p.kind in CLOSERS.values()
    if p.bracket is None:
        if is_closer:
            return p.say(f"this `{p.kind}` closes nothing", "remove it, or add the bracket that it should close")
        return None
    opener, offset = p.bracket
    closer = CLOSERS[opener]
    if is_closer and p.kind != closer:
        hint = f"add `{closer}` before the `{p.kind}` at line {p.span.line}, column {p.span.column}, or in its place"
    elif p.at_boundary or (p.kind == ":=" and p.takes(closer)):
        hint = f"add `{closer}` before " + ("the end" if p.kind == END else f"the `{p.word}` on line {p.span.line}")
    elif unclosed := p.unclosed():
        opener, offset = unclosed
        here = f"the `{_brief(p.word)}` at line {p.span.line}, column {p.span.column}"
        hint = f"add `{CLOSERS[opener]}` somewhere before {here}"
    else:
        return None
    return p.say(f"this `{opener}` is never closed", hint, p.at(offset, 1))


def _heading(p: Place) -> Diagnostic | None:
    """Mistakes between a keyword and its value."""
    before = [word for _, word, _, _ in p.before[-2:]]
    if p.keyword == "use":
        if p.previous.word == "use":
            return p.say(
                "`use` needs the name of a file, in quotes", _example(p), p.previous_span if p.at_boundary else None
            )
    elif p.kind == "-" and p.previous.end == p.start and len(before) == 2 and before[0] == p.keyword in _FORMS:
        return p.say("a name cannot contain `-`", "join its words with `_`")
    elif p.keyword == "rule" and p.inner[:1] == ["("] and p.takes(":") and not p.takes(")"):
        name = p.previous.word
        return p.say(
            f"the parameter `{name}` needs a type", f"write `{name}: Block` or `{name}: 1..9`", p.previous_span
        )
    elif p.kind == ":" and (p.takes("when") or p.previous.word == p.keyword or before[:1] == ["problem"]):
        return p.say("no `:` is needed here", "remove it")
    elif p.kind == "{" and p.keyword in ("rule", "problem") and p.takes(END):
        return p.say(f"a {p.keyword} needs no braces", "remove this `{` and its `}`")
    elif p.kind == "=" and p.previous.word == p.keyword and p.takes(NUMBER):
        return p.say(f"`{p.keyword}` is followed by its value, without `=`", "remove the `=`")
    elif p.kind == "=" and p.keyword == "state" and ":" in p.inner and not p.bracket:
        return p.say("a state variable gets its first value in `start`", "remove this, and write `start x = 0`")
    elif p.kind == ":" and p.keyword == "const" and p.takes("="):
        return p.say("a constant takes its type from its value", _example(p))
    return None


def _assignment(p: Place) -> Diagnostic | None:
    if p.kind in ("=", "==") and p.takes(":="):
        return p.say(f"an effect is written with `:=`, not `{p.kind}`", "write `:=`")
    if p.kind in (":=", "==", ":") and p.takes("="):
        return p.say(f"`{p.keyword}` gives a value with `=`, not `{p.kind}`", "write `=`")
    if p.kind == "=" and p.keyword == "state" and p.takes(":"):
        return p.say("`state` gives a variable its type with `:`", "write `state x: 0..9`, and then `start x = 0`")
    if p.kind in ("[", "(") and (
        p.takes(":=") or (p.previous.kind == "]" and not p.takes("*")) or (p.keyword == "start" and p.takes("="))
    ):
        return p.say("a cell is named with one pair of square brackets", "write `on[b]` or `board[row, col]`")
    if (p.takes(":=") and (p.at_boundary or p.kind == ",")) or (p.kind == "not" and p.previous.word in _EFFECTS):
        hint = "write `done := true`, `done := false`, or for a swap `a := b, b := a`"
        return p.say(
            "each effect gives one cell a value with `:=`", hint, p.span if p.kind == "not" else p.previous_span
        )
    if p.kind == "." and p.takes(":=") and p.upcoming[2:3] == ["("]:
        return p.say("a variable has no methods", f"{_SETS}, then `done[j] := true`")
    if p.kind == "." and p.takes(":="):
        return p.say("an effect sets a whole tuple, not one of its parts", "write `at := (at.row + 1, at.col)`")
    if p.kind not in ("=", ":=") or p.previous.kind not in (NAME, NUMBER, STRING, "]", ")"):
        return None
    joined = [each for each in p.before if each.kind in ("and", ":=", "=")][-1:]
    assigns = p.keyword in _EFFECTS or (p.keyword == "start" and p.kind == "=")
    if assigns and joined and joined[0].kind == "and" and not {"if", "for", *CLOSERS} & set(p.inner):
        return p.say("`and` joins conditions, not assignments", "write a comma", p.at(joined[0].start, 3))
    if p.kind == "=" and p.bracket and p.bracket[0] == "{" and p.takes(":"):
        return p.say("an entry of a table is written `key: value`", "write `:`, or `==` to compare")
    if p.kind == "=" and p.takes("=="):
        return p.say("`=` does not compare", "write `==`")
    if p.keyword == "when":
        return p.say("a precondition cannot change the state", "write `==` to compare, or put effects after `then`")
    return None


def _choice(p: Place) -> Diagnostic | None:
    if p.kind == "if" and p.keyword == "rule" and p.takes("when"):
        return p.say("a precondition starts with `when`, not `if`", "write `when`")
    if p.word == "elif":
        return p.say("`elif` is not part of the rule language", "write `a if c else b if d else e`")
    if p.kind == "else" and p.keyword in _EFFECTS and not p.bracket:
        return p.say("an effect has no `else`", "write `x := a if c else b`, or another `then if not c: ...`")
    if p.kind == "if" and p.takes(NUMBER):
        return p.say("a choice starts with its first value", "write `a if condition else b`")
    if not p.takes("else") or p.takes(NAME) or not (p.at_boundary or p.kind in (",", ":", "for", *CLOSERS.values())):
        return None
    span = p.at(next(offset for word, offset in reversed(p.pending) if word == "if"), 2)
    if p.kind == ":" and ":=" in p.upcoming and p.scanner.begins_line(span.start):
        return p.say("`then` is missing before this effect", "write `then` in front of it", span)
    if p.keyword in ("when", "let") and p.scanner.begins_line(span.start):
        return p.say("a precondition starts with `when`, not `if`", "write `when`", span)
    hint = "write `a if condition else b`"
    if p.keyword in _EFFECTS and not p.bracket:
        hint += f", or make the effect conditional: `{p.keyword} if condition: x := a`"
    return p.say("this `if` has no `else`", hint, span)


def _stray_clause(p: Place) -> Diagnostic | None:
    if p.word in table().openers["clause"] and p.takes("rule"):
        hint = "outside a rule, write `const` or `def`" if p.word == "let" else "put a line like `rule NAME` above it"
        return p.say(f"`{p.word}` belongs in a rule", hint)
    return None


def _missing_keyword(p: Place) -> Diagnostic | None:
    if p.kind == "for" and p.begins_line and p.takes("then") and p.keyword not in _EFFECTS:
        return (
            p.say("`then` is missing before this effect", "write `then` in front of it") if ":" in p.upcoming else None
        )
    if p.kind != NAME or not p.takes("rule") or p.upcoming[1:2] not in (["["], [":="], ["="], [":"]):
        return None
    if (p.keyword == "start" and "=" in p.upcoming) or (p.keyword in _EFFECTS and ":=" in p.upcoming):
        return p.say(f"a comma is missing before `{p.word}`", "separate assignments with commas")
    if p.takes("then") and (":=" in p.upcoming or "=" in p.upcoming):
        return p.say("`then` is missing before this effect", "write `then` in front of it")
    if p.begins_line and (
        p.upcoming[1] == "=" or (p.upcoming[1] == ":" and p.upcoming[2] != END and p.word not in FOREIGN_WORDS)
    ):
        options = ("const", "type", "def") if p.upcoming[1] == "=" else ("state",)
        return p.say("a declaration starts with a keyword", "write " + _one_of([f"`{k} {p.word}`" for k in options]))
    return None


def _separator(p: Place) -> Diagnostic | None:
    if p.kind == "," and not p.bracket and p.keyword in _CONDITIONS and p.takes("and"):
        return p.say("conditions are not joined with a comma", "write `and`")
    if p.kind == "," and not p.bracket and p.keyword in ("type", "state") and p.takes("|"):
        return p.say(
            "a comma cannot go here", "put a type's members in braces, as in `{A, B}`; declare one name at a time"
        )
    if p.kind == "," and p.scanner.source.name == "--set" and p.takes(END):
        return p.say("a comma cannot go here", "give each name its own `--set`, and put a list in brackets")
    if p.previous.kind == "," and p.at_boundary:
        return p.say("nothing follows this comma", "remove it", p.previous_span)
    if p.word == "of" and p.keyword == "state":
        return p.say("a variable holds one value, so a collection is an array", f"write `state a[1..9]: T`; {_SETS}")
    if p.word in ("is", "to", "mod", "div", "xor") and p.takes("*"):
        sign = {"is": "==", "to": "..", "mod": "%", "div": "//", "xor": "!="}[p.word]
        sign = "!=" if p.word == "is" and p.upcoming[1:2] == ["not"] else sign
        return p.say(f"`{p.word}` is not an operator", f"write `{sign}`")
    if p.bracket and p.takes(",") and p.kind in (NAME, NUMBER, STRING, "true", "false", "{"):
        return p.say(f"a comma or an operator is missing before `{_brief(p.span.text)}`")
    return None


def _loop(p: Place) -> Diagnostic | None:
    if p.inner[-1:] == ["for"] and p.takes("in"):
        hint = "to take a tuple apart, write `for (a, b) in S`"
        return p.say("a loop is written `for x in S`", hint if p.kind in (",", "(") else None)
    if p.previous.word in ("forall", "exists", "all", "any") and p.kind == NAME:
        return p.say(
            "a quantifier is written as a call",
            "write `all(p[x] for x in S)` or `any(p[x] for x in S)`",
            p.previous_span,
        )
    if p.kind != "for" or p.takes(NAME):
        return None
    return p.say(
        "`for` cannot go here", "loop inside `all`, `any`, `count`, `sum`, `min` or `max`: `all(p[x] for x in S)`"
    )


def _unknown_keyword(p: Place) -> Diagnostic | None:
    if p.kind != NAME or not p.takes("rule"):
        return None
    known = [word for words in table().openers.values() for word in words if p.takes(word)]
    meant = FOREIGN_WORDS.get(p.word.lower())
    hint = f"write `{meant}`" if meant in known else similar(p.word, known) if len(p.word) > 2 else None
    if hint or (p.begins_line and p.keyword not in _CONDITIONS):
        what = "a clause or a declaration" if "when" in known else "a declaration"
        usual = (
            ["when", "then", "let", "cost"] if "when" in known else ["type", "const", "state", "rule", "start", "goal"]
        )
        fallback = f"start with a keyword such as {_one_of([f'`{each}`' for each in usual])}, or with `#` for a comment"
        return p.say(f"`{_brief(p.word)}` does not start {what}", hint or fallback)
    if p.keyword in _CONDITIONS:
        return p.say(f"an operator is missing before `{_brief(p.word)}`", "join conditions with `and` or `or`")
    if p.keyword in ("rule", "problem") and p.previous.kind == NAME:
        return p.say("a name cannot contain a space", "join its words with `_`")
    return None


def _expected(p: Place) -> Diagnostic:
    found = "this picture" if p.kind == PICTURE else f"`{_brief(p.span.text)}`"
    if p.kind == PICTURE and p.begins_line and p.takes(END):
        return p.say('`"""` starts a picture, not a comment', "start each line of a comment with `#`", p.at(p.start, 3))
    if p.previous.kind == "not" and not p.takes(NAME):
        return p.say("`not` cannot go between two values", "write `a != b` or `a not in S`", p.previous_span)
    if p.takes(END):
        if p.kind in (NAME, NUMBER, STRING, PICTURE) and p.takes("*"):
            return p.say(f"an operator is missing before {found}")
        return p.say(f"{found} cannot go here", _example(p) if p.keyword != "rule" or p.inner else None)
    if p.takes(NAME):
        wanted = "a value" if p.takes(NUMBER) else "an assignment" if p.keyword in (*_EFFECTS, "start") else "a name"
        wanted = "a name" if p.previous.kind in (".", "for") else wanted
        wanted = "a type" if p.previous.kind == ":" and p.keyword in ("state", "rule") else wanted
    else:
        signs = [sign for sign in (":=", "=", ":", "else", ",", ")", "]", "}") if p.takes(sign)]
        wanted = _one_of([f"`{sign}`" for sign in signs]) if signs else "something else"
    hint = None if p.bracket or (p.takes(NUMBER) and wanted != "a type") else _example(p)
    if p.inner[:1] in (["if"], ["for"]) or (p.takes(":") and p.takes("for") and not p.bracket):
        hint = "a loop or condition before assignments ends in a colon: `then if c: x := 1`" if p.takes(":") else None
    if not p.at_boundary:
        return p.say(f"expected {wanted}, but found {found}", hint)
    if not p.before:
        return p.say(f"expected {wanted}, but there is nothing here")
    return p.say(f"expected {wanted} after `{_brief(p.previous_span.text)}`", hint, p.previous_span)


def _example(p: Place) -> str | None:
    return f"write it like `{_FORMS[p.keyword]}`" if p.keyword in _FORMS else None


def _one_of(options: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))


def _brief(text: str) -> str:
    return shortened(text.partition("\n")[0], 40)
