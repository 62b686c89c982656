"""Derived tables against true distances, found the slow way."""

from math import inf

import pytest
from hypothesis import assume, given, settings, strategies

from prodsys.backward.subgoals import Subgoals
from prodsys.errors import Mistake
from prodsys.heuristics.abstraction.abstraction import Effort, abstraction_of
from prodsys.heuristics.abstraction.estimate import for_states, for_subgoals
from prodsys.heuristics.abstraction.makespan import with_makespan
from prodsys.heuristics.abstraction.potentials import Unbounded, since_starts, with_closing, without_gains
from prodsys.heuristics.patterns import lookup, native_table, subgoals, table, task
from prodsys.heuristics.patterns.choice import Chooser, SizeLimits
from prodsys.heuristics.patterns.database import Database
from prodsys.heuristics.patterns.projection import Pattern
from prodsys.heuristics.patterns.source import source_of
from prodsys.heuristics.patterns.task import Task
from prodsys.heuristics.relaxation import estimates
from prodsys.native import toolchain
from prodsys.native.machine import Ints
from prodsys.search.monitor import Monitor
from prodsys.solving.heuristics import relaxed
from tests.backward.puzzles import distances
from tests.backward.test_cases import loaded
from tests.generate import rule_files

RANDOMS = strategies.randoms(use_true_random=True)
EVERY_FORM = {"mistakes": True, "automatic": True, "lists": True, "large": True, "roots": True, "most_states": 300}
ROUNDING = 1e-9


def counting(random):
    """A few steps, each of which changes a cell of very many codes, and has a cost or a gain."""
    size, word = random.choice([1500, 5000, 10**9]), random.choice(["cost", "gain"])
    lines = [f"state x: 0..{size}", "state step: 0..4", "state on: bool"]
    for number in range(3):
        amount = random.choice([1, 7, random.randrange(size // 3)])
        new = random.choice([f"x + {amount}", f"x - {amount}", f"x + step * {amount}", "x // 2", f"{amount}", "x"])
        test = random.choice(["true", f"x + {amount} <= {size}", f"x >= {amount}", "x % 2 == 0", "not on"])
        price = random.choice(["1", "3", "step", "x % 5", "4 - step"])
        effects = f"x := {new}, step := step + 1" + random.choice(["", ", on := true", f", on := x > {amount}"])
        lines.append(f"rule R{number} when step < 4 and {test} then {effects} {word} {price}")
    start = random.randrange(size // 2)
    goal = random.choice([f"x == {start + 7}", f"x > {start}", f"x < {start} and on", "step == 4", "x % 3 == step"])
    return "\n".join([*lines, f"start x = {start}, step = 0, on = false", f"goal {goal}"])


def walking(random):
    """Fetching keys from a ring of rooms, at a cost that is read from `distances`."""
    door, toll = random.randrange(6), random.choice(["1", "2", "1 + count(held[k] for k in Key)", "0.5"])
    ends = random.choice(["distances(at, walk)[place[k]]", "distances(place[k], walk)[at]"])
    cost = random.choice(["d", "d + k", "2 * d", "d if held[0] else 1", "min(d, 3)", "max(d, at)", "30 - d", "d * d"])
    return f"""
        type Room = 0..5  type Key = 0..2  const place[Key] = {random.sample(range(6), 3)}
        state at: Room  state held[Key]: bool
        def walk(r: Room) = {{(r + s) % 6: {toll} for s in {random.choice(["{1}", "{1, 5}", "{2, 3}"])}
                             if r != {door} or held[0] or s == 1}}
        rule FETCH(k: Key) when not held[k] let d = {ends} then at := place[k], held[k] := true cost {cost}
        start at = {random.randrange(6)}, held = false  goal held == true"""


def scheduling(random):
    """Two jobs on two machines, mostly at a cost that adds up to the makespan."""
    unit, latest = random.choice([1, 1, 300]), "max(free[k] for k in 0..1)"
    paid = [f"max(end - {latest}, 0)", f"max(end, {latest}) - {latest}", f"max({latest}, end) - {latest}"]
    cost = random.choice([*paid, *paid, f"max(end - 1 - {latest}, 0)", f"max(end - max({latest}, 3), 0)"])
    takes = [[unit * random.randint(1, 3) for _ in range(2)] for _ in range(2)]
    other = random.choice(["spare := true", "spare := true, busy[0] := 5", "spare := true, free[0] := 4"])
    return f"""
        const takes[0..1, 0..1] = {takes}
        state done[0..1]: 0..2  state free[0..1]: 0..{18 * unit}  state busy[0..1]: 0..{18 * unit}  state spare: bool
        rule RUN(j: 0..1) when done[j] < 2
          let m = (j + done[j]) % 2  let end = max(free[j], busy[m]) + takes[j, done[j]]
          then done[j] := done[j] + 1, free[j] := end, busy[m] := {random.choice(["end", "end", "end + 1"])} cost {cost}
        rule OTHER when not spare then {other} cost {random.randrange(2)}
        start done = 0, free = 0, busy = {random.randrange(2)}, spare = false  goal done == 2 and spare"""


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
    """The reachable states, the arcs between them, and the goals."""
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
            pass
    return states, arcs, ends


def least_costs(ends, arcs):
    """Bellman and Ford's method, since costs may be negative. With a cycle that gains, it just stops."""
    least = dict.fromkeys(ends, 0)
    for _ in range(len(arcs) + 1):
        before = dict(least)
        for tail, head, cost in arcs:
            if head in least:
                least[tail] = min(least.get(tail, inf), cost + least[head])
        if least == before:
            break
    return least


def on_both_tiers(function, pack):
    toolchain.link(routine := function.native())

    def h(state):
        assert routine.measure(Ints.of(pack(state))) == function.python()(state)
        return function.python()(state)

    return h


def of_tables(database, source, abstraction, rules):
    layout = rules.program.layout
    return on_both_tiers(for_states(lookup.heuristic(database, source, layout), abstraction, layout), layout.pack)


def chosen(source, random):
    """As the chooser would have it, on a small budget."""
    monitor, entries = Monitor(), random.choice([16, 64, 256])
    chooser, budget = Chooser(Task(source, monitor.check), monitor), SizeLimits(entries, 4 * entries, 2)
    return Database([chooser.tables(budget, budget)[0]], chooser.task.unit)


def by_alternative(source, random):
    whole, budget = Task(source, lambda: None), SizeLimits(random.choice([4, 16, 64]), 256, 1)
    tasks = list(whole.alternatives()) if 0 < len(whole.goal[0]) <= 6 else [whole]
    return Database([Chooser(each, Monitor()).tables(budget, budget)[0] for each in tasks], whole.unit)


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
    saturated = table.build_saturated(own, patterns, Monitor())
    by_subject = [table.build(own, each, Monitor()) for each in patterns]
    assert sum(each.mean for each in saturated) >= sum(each.mean for each in by_subject) or is_cut_off()
    return Database([[by_subject, saturated]], own.unit)


def is_cut_off():
    return native_table._WORK_PER_ENTRY == 1


def some_effort(random):
    """From all that is needed down to none, at which no rule is even run."""
    return Effort(*random.choice([(10**5, 10**5), (0, 10**5), (0, 10**5), (0, 3000), (0, 0)]))


def abstracted(rules, effort):
    """A budget is first looked at after many steps, so without any, flattening must be made to fail."""
    with pytest.MonkeyPatch.context() as patch:
        if not effort.flattening:
            patch.setattr("prodsys.cases.flatten.MOST_CASES", 0)
        abstraction = abstraction_of(rules.model, effort, lambda: None)
    try:
        return without_gains(abstraction, lambda: None) if rules.model.has_gains else abstraction
    except Unbounded:
        assume(False)


def verify(text, random):
    rules = loaded(text)
    abstraction, (states, arcs, ends) = abstracted(rules, some_effort(random)), graph(rules)
    assume(len(states) <= 1000)
    start, closed = states[0], with_makespan(with_closing(abstraction), rules.model)
    from_start = source_of(abstraction, rules.model).from_starts([abstraction.intervals.of_state(start)])
    forward = source_of(closed, rules.model), closed, ends, arcs
    backward = from_start, since_starts(abstraction, [start]), [start], [(b, a, cost) for a, b, cost in arcs]
    for source, own, targets, moves in (forward, backward):
        true = least_costs(targets, moves)
        for make in (chosen, at_random, by_alternative)[: 2 if source.backward else 3]:
            h = dict(zip(states, map(of_tables(make(source, random), source, own, rules), states), strict=True))
            assert [state for state in states if h[state] > true.get(state, inf) + ROUNDING] == []
            assert [(tail, head) for tail, head, cost in moves if h[tail] > cost + h[head] + ROUNDING] == []


@settings(max_examples=40)
@given(rule_files(**EVERY_FORM), RANDOMS)
def test_tables_are_admissible_and_monotone_both_ways(text, random):
    verify(text, random)


@settings(max_examples=15)
@given(rule_files(gains=True, **EVERY_FORM), RANDOMS)
def test_so_are_bounds_on_gain(text, random):
    verify(text, random)


@settings(max_examples=50)
@given(RANDOMS)
def test_so_are_tables_over_intervals(random):
    verify(counting(random), random)


@settings(max_examples=15)
@given(RANDOMS)
def test_so_are_tables_of_costs_that_are_distances(random):
    verify(walking(random), random)


@settings(max_examples=10)
@given(RANDOMS)
def test_so_are_tables_of_a_schedule(random):
    verify(scheduling(random), random)


@settings(max_examples=15)
@given(RANDOMS, strategies.data())
def test_a_bound_on_the_gain_up_to_a_subgoal_holds_for_each_of_its_states(random, data):
    rules = loaded(data.draw(rule_files(gains=True, wide=False, most_states=100)))
    abstraction, (states, arcs, _) = abstracted(rules, some_effort(random)), graph(rules)
    starts, bits = rules.model.starts, Subgoals(abstraction.sizes)
    source = source_of(abstraction, rules.model).from_starts(starts)
    of_tables = subgoals.heuristic(chosen(source, random), source, abstraction.sizes, bits)
    h = for_subgoals(of_tables, since_starts(abstraction, starts), bits).python()
    true = least_costs(starts, [(b, a, cost) for a, b, cost in arcs])
    for state in states[:20]:
        assert h(bits.of_state(state) | bits.of_state(random.choice(states))) <= true[state] + ROUNDING


@settings(max_examples=20)
@given(RANDOMS, strategies.data())
def test_hmax_and_lmcut_are_admissible_on_any_abstraction(random, data):
    files = rule_files(gains=random.random() < 0.2, **EVERY_FORM)
    rules = loaded(counting(random) if random.random() < 0.3 else data.draw(files))
    abstraction, (states, arcs, ends) = abstracted(rules, some_effort(random)), graph(rules)
    true, function = least_costs(ends, arcs), random.choice([estimates.hmax, estimates.lmcut])
    h = on_both_tiers(
        relaxed.of_abstraction(function, with_closing(abstraction), rules.program.layout, Monitor()),
        rules.program.layout.pack,
    )
    assert [state for state in states[:100] if h(state) > true.get(state, inf) + ROUNDING] == []


@settings(max_examples=40)
@given(RANDOMS, strategies.data())
def test_a_subgoal_gets_no_more_than_any_of_its_states_and_a_whole_state_just_as_much(random, data):
    rules = loaded(shuffling(random) if random.random() < 0.5 else data.draw(rule_files(wide=False, most_states=200)))
    abstraction, states = abstracted(rules, Effort(10**6, 10**6)), graph(rules)[0]
    source, bits = source_of(abstraction, rules.model).from_starts(rules.model.starts), Subgoals(abstraction.sizes)
    assume(not any(each.companion is not None for each in source.tokens))
    database = at_random(source, random)
    of_state = of_tables(database, source, abstraction, rules)
    h = on_both_tiers(subgoals.heuristic(database, source, abstraction.sizes, bits), bits.pack)
    for state in states[:20]:
        other = random.choice(states)
        assert h(bits.of_state(state)) == of_state(state)
        assert h(bits.of_state(state) | bits.of_state(other)) <= min(of_state(state), of_state(other))
    assert h(bits.anything) == 0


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
    abstraction = abstracted(rules, Effort(10**6, 10**6))
    source = source_of(abstraction, rules.model)
    assume(not abstraction.may_flatten)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(task, "_MOST_PARTS", 1000)
        own = Task(source, lambda: None)
    assume(own.size(everything := tuple(range(len(own.features)))) < 10**5)
    database = Database([[[table.build(own, Pattern(everything), Monitor())]]], own.unit)
    h = of_tables(database, source, abstraction, rules)
    states, arcs, ends = graph(rules)
    true = distances(ends, arcs)
    assert list(map(h, states)) == [true.get(state, inf) for state in states]
