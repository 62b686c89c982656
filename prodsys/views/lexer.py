"""Syntax colouring for Pygments. Its words and patterns come from the grammar."""

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from prodsys.language.parsing.table import table
from prodsys.language.words import is_name, keywords

_PATTERNS = table().patterns
_RESERVED = [each for each in keywords() if not is_name(each)]
_FREE = "|".join(filter(is_name, keywords()))
# A free keyword is one only if a value follows it. After a name, that would be a syntax error.
_VALUE_FOLLOWS = r"""(?=[ \t]+(?!(?:and|or|in|else|then|when|not\s+in)\b)(?:[\w"'“‘({]|-\S)|[ \t]*$)"""
_NAME_FOLLOWS = r"(?=[ \t]+(?!(?:" + "|".join(_RESERVED) + r")\b)\w)"


class RulesLexer(RegexLexer):
    name = "prodsys"
    aliases = ["prodsys", "rules"]  # noqa: RUF012
    filenames = ["*.rules"]  # noqa: RUF012

    tokens = {  # noqa: RUF012
        "root": [
            (_PATTERNS["COMMENT"], Comment.Single),
            (rf"^([ \t]*)({_FREE})\b{_VALUE_FOLLOWS}", bygroups(Whitespace, Keyword)),  # type: ignore[no-untyped-call]
            (rf"({_FREE})\b{_NAME_FOLLOWS}", Keyword),
            (r"\n|[^\S\n]+", Whitespace),
            (_PATTERNS["PICTURE"], String),
            (_PATTERNS["STRING"], String),
            (_PATTERNS["NUMBER"], Number),
            (r"(true|false)\b", Keyword.Constant),
            (words(_RESERVED, suffix=r"\b"), Keyword),
            (_PATTERNS["NAME"] + r"(?=\()", Name.Function),
            (_PATTERNS["NAME"], Name),
            (r"[()\[\]{},]", Punctuation),
            (words([each for each in table().fixed if not each.isalpha()]), Operator),
            (r"\w+|.", Text),
        ]
    }
