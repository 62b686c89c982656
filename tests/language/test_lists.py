"""Lists and the small forms: what they mean, and that every tier and direction agrees with the interpreter."""

from random import Random

from prodsys.compiler.program import Program
from prodsys.errors import Diagnostic, InputError
from tests.compiler.tiers import MISTAKE, Tier, outcome, random_state
from tests.language import list_expressions
from tests.language.meaning import load
from tests.language.test_lowering import agreed_successors


def replayed(rules, state, moves):
    try:
        results = [(move, rules.apply(state, move)) for move in moves]
    except InputError:
        return MISTAKE
    return [(move, each.states[0], each.cost) for move, each in results if not isinstance(each, Diagnostic)]


def check_random_rule(seed, tiers=()):
    """How many moves the rule made, or None if it was refused."""
    random = Random(seed)
    try:
        rules = load(list_expressions.PRELUDE + list_expressions.rule(random))
    except InputError:
        return None
    program, moves, made = Program(rules.model), range(21), 0
    compiled = [Tier(program, tier) for tier in tiers]
    for _ in range(12):
        state = random_state(rules.model, random)
        made += len(agreed_successors(rules, state, random.sample(moves, 2)))
        for tier in compiled:
            assert outcome(tier.successors, state) == replayed(rules, state, moves)
    return made


def test_random_rules_mean_what_the_interpreter_does():
    made = [check_random_rule(seed, ["python", "simulated"] if seed % 4 == 0 else []) for seed in range(120)]
    assert sum(map(bool, made)) > 60
