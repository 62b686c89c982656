"""Whatever is done to a rule file, nothing but an `InputError` comes out."""

import re
from contextlib import suppress
from random import Random

import pytest

from prodsys.errors import InputError, Source
from prodsys.files import bundled_rule_sets
from prodsys.language.rulefile import load_source
from tests.language.test_lowering import agreed_successors

FILES = [path.read_text(encoding="utf-8") for path in bundled_rule_sets().values()]
TOKEN = re.compile(r'#.*|"""[^"]*"""|"[^"\n]*"|\d+\.\d+|\w+|\.\.|[:=!<>]=|\*\*|//|\s+|.')
ATOMS = """0; 1; (-1); 0.5; (10**9); (2**70); true; bool; "a"; ""; {}; []; (1..0); (1, 2); (1, 2, 3); {1, 2}; [1, 2];
    {1: 2}; {else: 0}; (row: 1..2, col: 1..2); sqrt(2); (1 / 0); {{1}, {2, 3}}; {(1, 2): {1}}; [[1], 2]"""
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", ">=", " in ", " and ", " or ", "|", ".."]
SYNTAX = re.compile(r"and|or|not|in|if|else|for|let|when|then|rule|def|const|type|state|start|goal|use|problem|show")


def mutated(random):
    """Most changes keep the syntax, so that they reach the checker."""
    tokens = TOKEN.findall(random.choice(FILES))
    atoms = [n for n, token in enumerate(tokens) if re.match(r'[\w"]', token) and not SYNTAX.fullmatch(token)]
    operators = [n for n, token in enumerate(tokens) if token in OPERATORS or f" {token} " in OPERATORS]
    for _ in range(random.choice([1, 1, 2, 3])):
        place, other, chance = random.choice(atoms), tokens[random.choice(atoms)], random.random()
        if chance < 0.4:
            tokens[place] = other
        elif chance < 0.6:
            tokens[place] = random.choice(ATOMS.split(";"))
        elif chance < 0.75 and operators:
            tokens[random.choice(operators)] = random.choice(OPERATORS)
        elif chance < 0.92:
            tokens[place] = random.choice(
                [
                    "{0}[{1}]",
                    "{0}.row",
                    "{{{0}, {1}}}",
                    "({0}, {1})",
                    "({0} if {1} == 1 else {1})",
                    "[{0}]",
                    "min({0}, {1})",
                ]
            ).format(tokens[place], other)
        else:
            tokens[random.randrange(len(tokens))] = random.choice(["", *tokens])
    return "".join(tokens)


def survives(seed):
    """Whether the file loads. If it does, its model must agree with the interpreter."""
    random = Random(seed)
    try:
        rules = load_source(Source("fuzz.rules", mutated(random)))
    except InputError as error:
        assert all(each.message and each.span for each in error.diagnostics)
        assert error.diagnostics
        return False
    start = rules.model.starts[0]
    for use in rules.unmet_goal, rules.deadend, rules.shown, rules.describe:
        with suppress(InputError):
            use(start)
    for rule in rules.model.rules:
        if all(parameter.codes for parameter in rule.parameters):
            agreed_successors(rules, start, [rule.first_move])
    return True


@pytest.mark.parametrize("first", range(0, 400, 200))
def test_mutations(first):
    assert 5 < sum(map(survives, range(first, first + 200))) < 150
