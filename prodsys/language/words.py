"""The words of the language, taken from its grammar and its own tables."""

import re

from prodsys.language.functions import AGGREGATES, FUNCTIONS, SEARCHES
from prodsys.language.parsing.table import table


def keywords() -> list[str]:
    return sorted(each for each in table().fixed if each.isalpha())


def is_name(word: str) -> bool:
    """Most keywords are free to be names too."""
    return word.isidentifier() and bool(re.match(table().patterns["NAME"], word))


def built_in_functions() -> list[str]:
    return sorted({*FUNCTIONS, *AGGREGATES, *SEARCHES})
