"""Derived tables against true distances, found the slow way."""

from math import inf

import pytest
from hypothesis import assume, given, settings, strategies

from prodsys.errors import Mistake
from prodsys.heuristics.patterns import lookup, native_table, table, task
from prodsys.heuristics.patterns.choice import Chooser, SizeLimits
from prodsys.heuristics.patterns.database import Database
from prodsys.heuristics.patterns.projection import Pattern
from prodsys.heuristics.patterns.source import source_of
from prodsys.heuristics.patterns.task import Task
from prodsys.native import toolchain
from prodsys.native.machine import Ints
from prodsys.search.monitor import Monitor
from tests.backward.puzzles import distances
from tests.backward.test_cases import loaded
from tests.generate import rule_files

RANDOMS = strategies.randoms(use_true_random=True)


def shuffling(random):
    """Rules that mostly move the values of one array about, and often those of a second with them."""
    size = random.randint(3, 5)
    values = list(range(size)) if random.random() < 0.7 else [random.randrange(size) for _ in range(size)]
    lines = [f"state a[0..{size - 1}]: 0..{size - 1}", f"state b[0..{size - 1}]: 0..1", "state c: 0..1"]
    carries = random.random() < 0.6
    for number in range(random.randint(2, 4)):
        ring = random.sample(range(size), random.randint(2, size))
        pairs = list(zip(ring, [*ring[1:], ring[0]], strict=True))
        effects = [f"a[{to}] := a[{origin}]" for origin, to in pairs]
        if carries:
            ways = ("b[{}]", "b[{}]", "1 - b[{}]", "0")
            effects += [f"b[{to}] := {random.choice(ways).format(origin)}" for origin, to in pairs]
        effects += random.choice([[], [], ["c := 1 - c"], [f"c := b[{ring[0]}]"], [f"c := a[{ring[0]}] % 2"]])
        if random.random() < 0.1:
            effects[0] = f"a[{ring[1]}] := " + random.choice(["0", f"(a[{ring[0]}] + 1) % {size}", "c", "a[0]"])
        test = random.choice(["true", "true", f"a[{ring[0]}] == 0", "a[0] != 1", "b[1] == 0", "c == 0", "a[1] < a[2]"])
        cost = random.choice(["1", "1", "0", "3", f"1 + a[{ring[0]}]", "sqrt(2)"])
        lines.append(f"rule R{number} when {test} then {', '.join(effects)} cost {cost}")
    lines.append(f"start a = {random.sample(values, size)}, b = {[random.randrange(2) for _ in values]}, c = 0")
    goals = [f"a == {values}", f"a == {values} and b == 0", f"a[0] == {values[0]} and b[1] == 1", "a[0] == 1 or c == 1"]
    return "\n".join([*lines, f"goal {random.choice(goals)}"])


def graph(rules):
    """The reachable states, the arcs between them, and those that are goals or make a mistake."""
    space, arcs, ends = rules.space, [], set()
    states = list(rules.model.starts)
    seen = set(states)
    for state in states:
        try:
            if space.is_deadend and space.is_deadend.python()(state):
                continue
            if space.is_goal.python()(state):
                ends.add(state)
            for _, child, cost in space.successors.python()(state):
                arcs.append((state, child, cost))
                if child not in seen:
                    seen.add(child)
                    states.append(child)
        except Mistake:
            ends.add(state)
    return states, arcs, ends


def on_both_tiers(database, source, rules):
    layout = rules.program.layout
    function = lookup.heuristic(database, source, layout)
    toolchain.link(routine := function.native())

    def h(state):
        assert routine.measure(Ints.of(layout.pack(state))) == function.python()(state)
        return function.python()(state)

    return h


def chosen(source, random):
    """As the chooser would have it, on a small budget."""
    monitor, entries = Monitor(), random.choice([16, 64, 256])
    chooser, budget = Chooser(Task(source, monitor.check), monitor), SizeLimits(entries, 4 * entries, 2)
    return Database(chooser.tables(budget, budget)[0], chooser.task.unit, 1, True)


def at_random(source, random):
    """Overlapping patterns, between which the subjects are shared out."""
    own = Task(source, lambda: None)
    features = range(len(own.features))
    owners = [random.randrange(3) for _ in features]
    patterns = [
        Pattern(
            tuple(sorted(random.sample(features, random.randint(0, min(len(features), 4))))),
            frozenset(feature for feature in features if owners[feature] == number),
        )
        for number in range(3)
    ]
    return Database([[table.build(own, each, Monitor()) for each in patterns]], own.unit, 1, True)


def verify(text, random):
    rules = loaded(text)
    source, (states, arcs, ends) = source_of(rules.model, 10**6, lambda: None), graph(rules)
    assume(len(states) <= 1000)
    start, back = states[0], [(head, tail, cost) for tail, head, cost in arcs]
    for own, targets, moves in ((source, ends, arcs), (source.from_start(start), [start], back)):
        true = distances(targets, moves)
        for make in (chosen, at_random):
            h = dict(zip(states, map(on_both_tiers(make(own, random), own, rules), states), strict=True))
            assert [state for state in states if h[state] > true.get(state, inf)] == []
            assert [(tail, head) for tail, head, cost in moves if h[tail] > cost + h[head]] == []


@settings(max_examples=100)
@given(rule_files(mistakes=True, wide=False, most_states=300), RANDOMS)
def test_tables_are_admissible_and_monotone_both_ways_and_hide_no_mistake(text, random):
    verify(text, random)


@settings(max_examples=50)
@given(RANDOMS)
def test_so_are_tables_over_tokens(random):
    verify(shuffling(random), random)


@settings(max_examples=30)
@given(RANDOMS)
def test_so_are_tables_that_meet_every_limit(random):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(task, "_MOST_PARTS", 1)
        patch.setattr(task, "_MOST_COST_UNITS", 2)
        patch.setattr(native_table, "_WORK_PER_ENTRY", 1)
        patch.setattr(native_table, "_LEAST_WORK", random.randrange(200))
        verify(shuffling(random), random)


@settings(max_examples=40)
@given(rule_files(deadends=False, decimals=False, wide=False, most_states=200))
def test_the_table_of_all_features_is_exact(text):
    rules = loaded(text)
    source = source_of(rules.model, 10**6, lambda: None)
    assume(not source.mistakes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(task, "_MOST_PARTS", 1000)
        own = Task(source, lambda: None)
    assume(own.size(everything := tuple(range(len(own.features)))) < 10**5)
    h = on_both_tiers(Database([[table.build(own, Pattern(everything), Monitor())]], own.unit, 1, True), source, rules)
    states, arcs, ends = graph(rules)
    true = distances(ends, arcs)
    assert list(map(h, states)) == [true.get(state, inf) for state in states]
