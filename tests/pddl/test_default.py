"""The default search of a PDDL task: its turns, and the actions that it drops."""

from heapq import heappop, heappush
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies

import prodsys
from prodsys.cases import stubborn
from prodsys.cases.case import Case, Effect, contains
from prodsys.cases.ground import Ground
from prodsys.cases.ground_space import space_of
from prodsys.cases.interpreter import apply
from prodsys.cases.mutexes import without_useless_cases
from prodsys.compiler.layout import Layout
from prodsys.ir.terms import Variable
from prodsys.solving.heuristics import auto, portfolio

TASKS = Path(__file__).parent / "tasks"
CELLS, CODES = 5, 3
LAYOUT = Layout([Variable("cell", 0, CELLS, CODES, None, None)])


def random_ground(random):
    def facts(least, most):
        return {cell: random.randrange(CODES) for cell in random.sample(range(CELLS), random.randint(least, most))}

    def box(least, most):
        return {cell: 1 << code for cell, code in facts(least, most).items()}

    cases = [
        Case(move, box(0, 3), tuple(Effect(*each) for each in facts(1, 2).items()), random.choice([0, 1, 1, 3]))
        for move in range(random.randint(4, 20))
    ]
    return Ground.of([CODES] * CELLS, cases, [[box(1, 3)]])


def moves_in_plans(ground, start):
    states, arcs = [start], []
    for state in states:
        arcs += (own := [(state, case.move, apply(case, state)) for case in ground.cases if contains(case.box, state)])
        states += {child for _, _, child in own}.difference(states)
    alive = {state for state in states if contains(ground.goal[0], state)}
    while more := {state for state, _, child in arcs if child in alive} - alive:
        alive |= more
    return {move for _, move, child in arcs if child in alive}


@settings(max_examples=300)
@given(strategies.randoms(use_true_random=True))
def test_no_move_of_any_plan_is_dropped(random):
    ground, start = random_ground(random), (0,) * CELLS
    kept = without_useless_cases(ground, [start], lambda: None).cases
    assert moves_in_plans(ground, start) <= {case.move for case in kept}


def least_cost(successors, ground, start):
    settled, queue = set(), [(0, start)]
    while queue:
        cost, state = heappop(queue)
        if contains(ground.goal[0], state):
            return cost
        if state not in settled:
            settled.add(state)
            for _, child, price in successors(state):
                heappush(queue, (cost + price, child))
    return None


@settings(max_examples=300)
@given(strategies.randoms(use_true_random=True))
def test_stubborn_sets_keep_a_cheapest_plan(random):
    ground, start = random_ground(random), (0,) * CELLS
    every_arc = space_of(ground, [start], LAYOUT).successors
    fewer = stubborn.reduced(every_arc, ground, LAYOUT)
    assert least_cost(fewer.python(), ground, start) == least_cost(every_arc.python(), ground, start)


def test_independent_actions_are_tried_in_one_order_on_both_tiers():
    lamps = [f"l{n}" for n in range(8)]
    domain = "(define (domain d) (:predicates (lit ?x)) (:action light :parameters (?x) :effect (lit ?x)))"
    facts = f"(:objects {' '.join(lamps)}) (:init) (:goal (and {' '.join(f'(lit {each})' for each in lamps)}))"
    task = prodsys.loads(domain, problem=f"(define (problem p) (:domain d) {facts})")
    assert prodsys.explore(task).states == 256
    for engine in ("python", "native"):
        assert prodsys.explore(task.pruned(lambda: None), engine=engine).states == 9


def test_a_move_that_walls_off_the_goal_is_dropped():
    """Tile 1 can be painted only from tile 0, and only while that is bare."""
    paint_near = Case(0, {0: 0b01}, (Effect(0, 1),))
    paint_far = Case(1, {0: 0b01, 1: 0b01}, (Effect(1, 1),))
    paint_near_first = Case(2, {0: 0b01, 1: 0b01}, (Effect(0, 1),))
    ground = Ground.of([2, 2], [paint_near, paint_far, paint_near_first], [[{0: 0b10, 1: 0b10}]])
    assert without_useless_cases(ground, [(0, 0)], lambda: None).cases == [paint_near, paint_far]


def ferry(cars):
    names = [f"c{n}" for n in range(cars)]
    start, goal = (" ".join(f"(parked {name} {bank})" for name in names) for bank in ("north", "south"))
    objects = f"(:objects {' '.join(names)} - car north south - bank)"
    problem = (
        f"(define (problem p) (:domain ferry) {objects} (:init (moored north) (empty) {start}) (:goal (and {goal})))"
    )
    return prodsys.loads((TASKS / "ferry.pddl").read_text(), problem=problem)


@pytest.fixture
def short_turns(monkeypatch):
    for name, work in (("_SHORT_TURN", 100), ("_LONG_TURN", 400), ("_TABLES_TURN", 40)):
        monkeypatch.setattr(portfolio, name, work)
    monkeypatch.setattr(auto, "GENERATED", (8, 40, 200))


def test_a_small_task_needs_only_lmcut():
    result = prodsys.solve(ferry(2))
    assert (result.cost, result.heuristic, result.notes) == (7, "lmcut", ())


def test_the_tables_take_over_and_every_turn_is_counted(short_turns):
    result = prodsys.solve(ferry(7))
    assert (result.cost, result.optimal, result.heuristic) == (27, "yes", "auto")
    assert "with `lmcut`, then" in result.notes[-1]
    assert result.expanded > prodsys.solve(ferry(7), heuristic="auto").expanded
    stopped = prodsys.solve(ferry(7), max_expansions=12)
    assert (stopped.reason, stopped.expanded) == ("expansions", 12)


def test_lmcut_goes_on_where_the_tables_say_less(short_turns, monkeypatch):
    monkeypatch.setattr(auto.Auto, "heuristic", lambda *_, **__: auto.ZERO)
    result = prodsys.solve(ferry(7))
    assert (result.cost, result.optimal, result.heuristic) == (27, "yes", "lmcut")
    assert "with `zero`" in result.notes[-1]
