"""The random rule files use every production of the grammar, and every built-in function."""

from functools import cache
from random import Random

from lark import Lark

import prodsys
from prodsys.errors import Source
from prodsys.language.functions import AGGREGATES, FUNCTIONS
from prodsys.language.parsing.table import END, GRAMMAR, NAME, Scanner, table
from tests.generate import rule_file

# What the grammar takes only so that the checker can explain what is wrong with it.
NEVER_VALID = {f"declaration: {each}RULE NAME typed_parameters" for each in ("", "AUTO ")}  # a rule without an effect


@cache
def files():
    every = {"roots": True, "large": True, "goal_reads": True, "rule_factor": 2}
    kinds = [{"partial_goals": False}, {"branches": True}, {"games": True}]
    kinds[1] |= {"lists": True}
    kinds[0] |= {"automatic": True, "gains": True}
    return [rule_file(Random(seed), **every, **kinds[seed % 3]) for seed in range(150)]


def tokens(text):
    return list(Scanner(Source("random.rules", text)).tokens(0))


def reductions(text):
    """The number of each production that the parser uses."""
    actions, gotos, productions, entries, *_ = table()
    first, final = entries["file"]
    states = [first]
    for kind, word, *_ in tokens(text):
        kind = word if kind == NAME and word in actions[states[-1]] else kind
        while not (kind == END and states[-1] == final) and (action := actions[states[-1]][kind]) < 0:
            yield ~action
            head, _, children, _ = productions[~action]
            del states[len(states) - len(children) :]
            states.append(gotos[states[-1]][head])
        states.append(action)


def test_every_production_is_made():
    lark = Lark(
        GRAMMAR.read_text("utf-8"), parser="lalr", lexer="basic", start=["file", "expr"], maybe_placeholders=False
    )
    written = [f"{rule.origin.name}: {' '.join(each.name for each in rule.expansion)}" for rule in lark.rules]
    assert len(written) == len(table().productions)
    used = {number for text in files() for number in reductions(text)}
    assert {each for number, each in enumerate(written) if number not in used} == NEVER_VALID


def calls(text):
    """Each name that is called, and whether its argument is a loop."""
    words, brackets = [word for _, word, *_ in tokens(text)], []
    for before, word in zip(["", *words], words, strict=False):
        if word in ("(", "[", "{"):
            brackets.append([before if word == "(" else None, False])
        elif word == "for" and brackets:
            brackets[-1][1] = True
        elif word in (")", "]", "}"):
            yield tuple(brackets.pop())


def test_every_built_in_is_called():
    wanted = {(name, False) for name in FUNCTIONS} | {(name, True) for name in AGGREGATES}
    assert wanted - {call for text in files() for call in calls(text)} == set()


def test_the_files_are_accepted():
    for text in files()[:30]:
        assert prodsys.loads(text).model.rules
