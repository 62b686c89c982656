"""The syntax errors that lie in one word or sign. Each function recognises one family of them, or returns None."""

import re
from unicodedata import name as character_name

from prodsys.errors import Diagnostic, shortened
from prodsys.language.parsing.place import CLOSERS, Place
from prodsys.language.parsing.spelling import respelled
from prodsys.language.parsing.table import JUNK, NAME, NUMBER, table

EFFECTS = ("then", "split", "outcome", "symmetry")

# Signs from other languages. Where one begins with another, the longer comes first.
_FOREIGN_SIGNS = {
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


def quotation(place: Place) -> Diagnostic | None:
    if place.kind != JUNK or place.word[0] not in "\"“'‘":
        return None
    if re.match('["“]{3}', place.word):
        return place.say("this picture is never closed", 'end it with `"""`', place.at(place.start, 3))
    if place.previous.kind == NAME and place.previous.end == place.start and place.word[0] in "'‘":
        return place.say("a name cannot contain `'`", "use letters, digits and `_`", place.at(place.start, 1))
    hint = (
        "end it on the same line; a backslash in it is written `\\\\`"
        if "\\" in place.word
        else "end it on the same line"
    )
    if place.word[0] in "\"'" and re.search("[“‘]", place.word):
        hint = f"it opens with a straight quote, so close it with `{place.word[0]}` too"
    return place.say("this string is never closed", hint)


def foreign_sign(place: Place) -> Diagnostic | None:
    if (span := place.sign(["+=", "-=", "*=", "/=", "++", "--"])) and place.keyword in EFFECTS:
        return place.say(f"`{span.text}` is not part of the rule language", f"write `x := x {span.text[0]} 1`", span)
    if span := place.sign(_FOREIGN_SIGNS if place.kind != "!=" else ["!=="]):
        return place.say(
            f"`{span.text}` is not part of the rule language", _FOREIGN_SIGNS[respelled(span.text)[0]], span
        )
    return None


def foreign_comment(place: Place) -> Diagnostic | None:
    """To the parser, a comment from another language is an operator, so it may get stuck some words later."""
    line = place.scanner.source.text.rfind("\n", 0, place.start) + 1
    on_line = [*(each for each in place.before if each.start >= line), place.token]
    text = place.scanner.source.text
    last_line = text.rfind("\n", 0, place.previous.start) + 1
    slashes = [token.start for token in place.before if token.kind == "//" and token.start >= last_line]
    if after_a_gap := [start for start in slashes if text.endswith("  ", 0, start)]:
        return place.say("`//` does not start a comment", "a comment starts with `#`", place.at(after_a_gap[0], 2))
    is_prose = place.kind not in CLOSERS.values() and not place.bracket
    for kind, word, start, end in reversed(on_line):
        if (kind == "//" and (is_prose or place.kind in (NAME, "//"))) or (
            kind in ("//", "%") and place.scanner.begins_line(start)
        ):
            return place.say(
                f"`{kind}` does not start a comment", "a comment starts with `#`", place.at(start, end - start)
            )
        if not (word.isidentifier() or kind == "," or (start == place.start and kind not in ("=", ":="))):
            break
    return None


def bad_word(place: Place) -> Diagnostic | None:
    if span := place.sign([f".{digit}" for digit in range(10)]):
        if place.previous.kind == "." and len(place.before) > 1 and place.before[-2].kind in (NAME, ")", "]"):
            return place.say("the parts of a tuple are read by name or position", "write `c.row` or `c[1]`", span)
        return place.say("a decimal needs a digit on each side of its point", "write `0.5` or `1.0`", span)
    if place.previous.kind == "." and len(place.before) > 1 and place.before[-2].kind == NUMBER:
        return place.say(
            "a decimal needs a digit on each side of its point", "write `0.5` or `1.0`", place.previous_span
        )
    if place.kind in (NUMBER, JUNK) and place.word[0].isdigit():
        if (
            place.takes(NAME)
            and not place.takes(NUMBER)
            and place.previous.word in ("rule", "problem", "type", "const", "state")
        ):
            return place.say("a name cannot start with a digit", f"try `n{place.word}`")
        if place.kind == JUNK:
            hint = "a number has only digits, a name starts with a letter, and a product needs `*`"
            return place.say(f"`{abridged(place.span.text)}` is neither a number nor a name", hint)
    if place.word == "\x1b":
        return place.say("this is a terminal's colour or control code", "save the text again without colour")
    if place.kind == JUNK:
        character = place.span.text[0]
        code = f"U+{ord(character):04X} {character_name(character, '')}".strip()
        shown = f"`{character}`" if character.isprintable() and character != "`" else "this character"
        where = "" if character.isascii() and shown[0] == "`" else f" ({code})"
        return place.say(
            f"{shown}{where} is not part of the rule language", "remove it, or put it in a string or comment"
        )
    return None


def capitals(place: Place) -> Diagnostic | None:
    for (kind, word, start, end), fits in ((place.token, True), (place.previous, place.kind == NAME)):
        lower = word.lower()
        if kind == NAME and fits and word != lower and lower in table().fixed:
            is_keyword = place.takes(lower) if start == place.start else lower in ("not", "if", "for")
            if is_keyword or place.scanner.begins_line(start):
                return place.say("keywords are written in lower case", f"write `{lower}`", place.at(start, end - start))
    return None


def reserved(place: Place) -> Diagnostic | None:
    word, span = place.word, place.span
    if place.previous.kind == "goal" and not place.takes(NAME):
        word, span = "goal", place.previous_span
    elif not (place.kind.isalpha() and place.takes(NAME)) or (
        place.at_boundary and place.upcoming[1:2] not in ([":"], ["="], [","])
    ):
        return None
    elif place.takes(NUMBER) and place.upcoming[1:2] not in ([","], ["}"], [")"], [":"]):
        return None  # more likely, the value before the word is missing
    elif place.keyword in EFFECTS and place.upcoming[1:2] not in ([":="], ["["]):
        return None
    return place.say(f"`{word}` is a reserved word, so it cannot be a name", f"try `{word.title()}` or `{word}_`", span)


def abridged(text: str) -> str:
    return shortened(text.partition("\n")[0], 40)
