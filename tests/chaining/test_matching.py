"""The incremental matcher fires exactly what the plain cycle does."""

from collections import Counter
from random import Random
from unittest.mock import patch

import pytest

from prodsys import InputError, loads
from prodsys.chaining.running import chain
from prodsys.errors import Mistake
from prodsys.ir.sparse import MOST_DENSE
from prodsys.search.monitor import Monitor
from prodsys.search.options import RESOLUTIONS, Options, combined
from tests.chaining.plain import plain_cycle
from tests.chaining.relational import rule_base
from tests.generate import rule_file

WAYS = [
    [],
    ["refraction"],
    ["recency"],
    ["random"],
    ["refraction", "recency", "specificity"],
    ["specificity", "recency", "refraction"],
    ["recency", "random"],
    ["rank", "refraction", "recency"],
    ["rank", "random"],
]
BOUND = 40


def matched(rules, criteria, engine):
    options = Options(bound=BOUND, resolve=combined([RESOLUTIONS.index(each) for each in criteria]))
    with Monitor() as monitor:
        try:
            run = chain(rules._rule_base, options, monitor, engine)
        except Mistake as mistake:
            return tuple(mistake.args[0]), "MISTAKE"
    return list(run.moves), run.outcome.name


def compare(texts, engine="python", ways=2, is_sparse=False):
    """How many runs ended in each way."""
    endings = Counter()
    for number, text in enumerate(texts):
        try:
            rules = loads(text)
        except InputError:  # a mistake that the checker is sure of
            continue
        for criteria in [[], *Random(number).sample(WAYS[1:], ways - 1)]:
            expected = plain_cycle(rules, criteria, BOUND)
            with patch("prodsys.ir.sparse.MOST_DENSE", -1 if is_sparse else MOST_DENSE):
                assert matched(loads(text) if is_sparse else rules, criteria, engine) == expected, (criteria, text)
            endings[expected[1]] += 1
    return endings


def test_joins_over_relations():
    endings = compare(rule_base(Random(seed)) for seed in range(70))
    assert min(endings[each] for each in ("STUCK", "LOOP", "CUTOFF", "MISTAKE")) >= 3


@pytest.mark.parametrize("mistakes", [False, True])
def test_every_form_of_the_language(mistakes):
    endings = compare(rule_file(Random(seed), mistakes=mistakes, rule_factor=2) for seed in range(40))
    assert endings.total() >= 30


def test_automatic_rules():
    endings = compare(rule_base(Random(seed), automatic=0.5) for seed in range(70))
    assert min(endings[each] for each in ("STUCK", "LOOP", "MISTAKE")) >= 3


def test_a_sparse_memory():
    assert compare((rule_base(Random(seed), automatic=0.2) for seed in range(100, 130)), is_sparse=True).total() >= 40


@pytest.mark.parametrize("is_sparse", [False, True])
def test_the_native_tier(is_sparse):
    texts = (rule_base(Random(seed), automatic=seed % 2 * 0.5) for seed in range(4))
    assert compare(texts, "native", is_sparse=is_sparse).total() >= 6
