"""What is read, what is refused, and where an error points."""

import pytest

import prodsys
from prodsys.pddl import translator

DOMAIN = "(define (domain d) {sections} (:predicates (p) (q) (at ?x) (link ?x ?x))\n{actions})"
PROBLEM = "(define (problem t) (:domain d) (:objects {objects})\n(:init {init}) (:goal {goal}) {metric})"
METRIC = "(:metric minimize (total-cost))"
COSTS = "(:functions (total-cost) (toll ?x))"


def task(effect="(p)", precondition="()", parameters="", **parts):
    action = f"(:action a :parameters ({parameters}) :precondition {precondition} :effect {effect})"
    parts = {"sections": "", "actions": action, "objects": "", "init": "", "goal": "(p)", "metric": ""} | parts
    return prodsys.loads(DOMAIN.format(**parts), problem=PROBLEM.format(**parts))


def test_mixed_case():
    rules = task("(AT ?X)", "(NOT (At ?x))", "?x", objects="Home", goal="(aT HOME)")
    assert prodsys.solve(rules).plan == ("(a home)",)
    assert prodsys.verify(rules, "(A hOmE)").status == "ok"


@pytest.mark.parametrize(
    ("kind", "members"), [("object", "k t v w"), ("vehicle", "k t"), ("truck", "t"), ("(either truck water)", "t w")]
)
def test_constants_subtypes_and_either(kind, members):
    types = "(:types truck cart - vehicle water) (:constants k - cart)"  # `vehicle` is declared only by its use
    rules = task("(at ?x)", parameters=f"?x - {kind}", sections=types, objects="t - truck w - water v")
    assert sorted(prodsys.play(rules).moves) == [f"(a {name})" for name in members.split()]


@pytest.mark.parametrize(
    ("condition", "holds"), [("(forall (?x - ghost) (or))", True), ("(exists (?x - ghost) (or (q) (and)))", False)]
)
def test_a_quantifier_over_no_objects_ignores_its_body(condition, holds):
    for rules in (
        task(precondition=condition, sections="(:types ghost)"),
        task(f"(and (forall (?x - ghost) (not (p))) (when {condition} (p)))", sections="(:types ghost)"),
    ):
        assert prodsys.solve(rules).status == ("solved" if holds else "unsolvable")


def test_equality():
    rules = task("(link ?x ?y)", "(not (= ?x ?y))", "?x ?y", objects="m n")
    assert prodsys.play(rules).moves == ("(a m n)", "(a n m)")


def test_a_fact_both_added_and_deleted_is_true():
    rules = task("(and (at ?y) (not (at ?x)) (p))", "(at ?x)", "?x ?y", objects="m n", init="(at m)")
    assert prodsys.verify(rules, "(a m m)").replayed.states[-1].at == {"m"}


@pytest.mark.parametrize("rest", [":effect ()", ":effect (and)", ""])
def test_an_empty_effect(rest):
    rules = task(actions=f"(:action wait {rest}) (:action a :effect (p))")
    assert prodsys.verify(rules, "(wait)\n(a)\n(wait)").cost == 3


@pytest.mark.parametrize(
    ("goal", "cost"), [("(and)", 0), ("(not (q))", 0), ("(q)", None), ("(and (p) (not (p)))", None)]
)
def test_a_trivial_or_hopeless_goal_keeps_its_states(goal, cost):
    rules = task(goal=goal)
    result = prodsys.solve(rules)
    assert (result.status, result.cost) == ("unsolvable" if cost is None else "solved", cost)
    assert prodsys.explore(rules).states == 2
    assert prodsys.verify(rules, "(a)").step is None


def test_requirements_that_are_only_listed():
    listed = "(:requirements :strips :fluents :durative-actions :timed-initial-literals :duration-inequalities)"
    assert prodsys.solve(task(sections=listed)).cost == 1


def test_a_dash_that_touches_its_type():
    rules = task("(at ?x)", parameters="?x -bulb", sections="(:types bulb -object)", objects="m -bulb n")
    assert prodsys.play(rules).moves == ("(a m)",)


@pytest.mark.parametrize(
    "plan",
    [
        "step    0: A M N\n        1: A N M\nplan cost: 2.000000\n",
        "ff: parsing domain file\nff: found legal plan as follows\n\nstep    0: A M N\n        1: A N M\n"
        "        2: REACH-GOAL\n     \n\ntime spent:    0.00 seconds instantiating 4 easy, 0 hard action templates\n",
        "STEP 0: a(m,n)\nSTEP 1: a(n,m)\n",
        "Madagascar 0.99999\nPLAN FOUND: 1 steps\nSTEP 0.0: a(m,n) a(n,m)\n2 actions in the plan.\ntotal time 0.00\n",
        "0 : (a m n)\n1 : (a n m)\n",
        "a m n (1)\na n m (1)\n[t=0.002s, 10384 KB] Plan length: 2 step(s).\n",
        "[t=0.001s, 10384 KB] Solution found!\n[t=0.001s, 10384 KB] Actual search time: 0.000s\n"
        "a m n (1)\na n m (1)\n[t=0.002s, 10384 KB] Plan length: 2 step(s).\nSolution found.\n",
    ],
)
def test_plans_as_planners_print_them(plan):
    rules = task("(link ?x ?y)", parameters="?x ?y", objects="m n", goal="(link n m)")
    verdict = prodsys.verify(rules, plan)
    assert (verdict.status, verdict.replayed.moves) == ("ok", ("(a m n)", "(a n m)"))


def ring(size):
    """Power flows round a ring of closed switches, and must reach the last one."""
    domain = """(define (domain ring) (:predicates (source ?x) (wire ?x ?y) (closed ?x) (live ?x))
      (:derived (live ?x) (and (closed ?x) (or (source ?x) (exists (?y) (and (wire ?y ?x) (live ?y))))))
      (:action close :parameters (?x) :effect (closed ?x)))"""
    names = [f"s{n}" for n in range(size)]
    facts = [f"(wire {a} {b}) (wire {b} {a})" for a, b in zip(names, names[1:] + names[:1], strict=True)]
    facts += [f"(closed {name})" for name in names[1:]]
    problem = f"(:objects {' '.join(names)}) (:init (source s0) {' '.join(facts)}) (:goal (live s{size // 2}))"
    return prodsys.loads(domain, problem=f"(define (problem p) (:domain ring) {problem})")


def test_a_long_recursion():
    rules = ring(1500)
    for options in ({"engine": "python"}, {"engine": "native"}, {"heuristic": "auto"}):
        result = prodsys.solve(rules, **options)
        assert (result.plan, len(result.states[0].live), len(result.states[1].live)) == (("(close s0)",), 0, 1500)
    assert prodsys.check(rules).status == "ok"


@pytest.mark.parametrize("direction", ["backward", "both"])
def test_a_long_recursion_is_searched_backward(direction):
    assert prodsys.solve(ring(120), direction=direction).plan == ("(close s0)",)


def test_an_initial_total_cost_is_counted():
    parts = {"sections": COSTS, "init": "(= (total-cost) 10)", "effect": "(and (p) (increase (total-cost) 2))"}
    rules = task(metric=METRIC, **parts)
    assert prodsys.solve(rules).cost == prodsys.verify(rules, "(a)").cost == 12
    assert prodsys.solve(rules, after="(a)").cost == 0
    assert prodsys.play(rules).plan.cost == 10
    assert prodsys.solve(task(**parts)).cost == 1


@pytest.mark.parametrize(("other", "kind"), [(1, "unit"), (5, "general")])
def test_costs_are_unit_only_if_every_action_costs_1(other, kind):
    actions = "(:action {} :effect (and ({}) (increase (total-cost) {})))"
    rules = task(sections=COSTS, actions=actions.format("a", "p", 1) + actions.format("b", "q", other), metric=METRIC)
    assert str(prodsys.solve(rules)).endswith(f"; cost = 1 ({kind} cost)")


def test_costs_add_up_and_may_be_decimal():
    effect = "(and (p) (increase (total-cost) 0.1) (increase (total-cost) (* 2 (toll ?x))))"
    parts = {"parameters": "?x", "sections": COSTS, "objects": "m n o", "init": "(= (toll m) 4) (= (toll n) 0.1)"}
    result = prodsys.solve(rules := task(effect, metric=METRIC, **parts))
    assert (result.plan, result.cost) == (("(a n)",), 0.3)
    assert prodsys.verify(rules, "(a o)").diagnostic.message == "the cost of `(a o)` is undefined"
    assert prodsys.solve(task(effect, **parts)).cost == 1


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        ({"sections": "(:requirements :strips :open-world)"}, ":open-world"),
        ({"actions": "(:durative-action a :parameters ())"}, "durative actions"),
        ({"actions": "(:axiom :context (q) :implies (p))"}, "axioms"),
        ({"sections": COSTS, "precondition": "(> (toll m) 1)"}, "numeric fluents"),
        ({"sections": COSTS, "precondition": "(= (toll m) 1)"}, "numeric fluents"),
        ({"sections": COSTS, "effect": "(increase (toll m) 1)"}, "numeric fluents"),
        ({"sections": COSTS, "effect": "(decrease (total-cost) 1)"}, "numeric fluents"),
        ({"sections": COSTS, "effect": "(when (q) (increase (total-cost) 1))"}, "a cost inside `when`"),
        ({"sections": "(:functions (place ?x) - object)"}, "object fluents"),
        ({"effect": "(oneof (p) (q))"}, "nondeterminism"),
        ({"effect": "(probabilistic 0.5 (p))"}, "probabilistic effects"),
        ({"goal": "(preference nice (p))"}, "preferences"),
        ({"init": "(at 10 (p))"}, "timed initial literals"),
        ({"metric": "(:constraints (always (p)))"}, "trajectory constraints"),
        ({"metric": "(:metric maximize (total-cost))"}, "maximize"),
        ({"metric": "(:metric minimize (total-time))"}, "total-time"),
    ],
)
def test_refused_by_name(parts, name):
    with pytest.raises(prodsys.InputError, match=f"not supported: .*{name}"):
        task(**parts)


@pytest.mark.parametrize(
    ("parts", "message", "culprit"),
    [
        ({"precondition": "(and (p) (lnik m m))"}, "did you mean `link`", "lnik"),
        ({"effect": "(at ?y)"}, "undefined variable", "?y"),
        ({"effect": "(and (p) (at))"}, "arity 1", "(at)"),
        ({"init": "(p) (at Nowhere)"}, "undefined object", "Nowhere"),
        ({"goal": "(and (p) (r))"}, "predicate", "r"),
        ({"goal": "(not (p) (q))"}, "`not` expects exactly one argument", "(not (p) (q))"),
        ({"init": "()"}, "invalid fact", "()"),
        ({"parameters": "?x - blok"}, "no type `blok`", "blok"),
        ({"parameters": "?x, ?y"}, "cannot stand in PDDL", ","),
        ({"objects": "m -block"}, "no type `block`", "block"),
        ({"objects": "m -1"}, "cannot start with `-`", "-1"),
        ({"sections": "(:requirements strips)"}, "write `:strips`", "strips"),
        ({"parameters": "?x ?y", "effect": "(= ?x ?y)"}, "an effect cannot set `=`", "(= ?x ?y)"),
        ({"effect": "(forall (?x) (when (q) (not (= ?x ?x))))"}, "an effect cannot set `=`", "(= ?x ?x)"),
        ({"sections": "(:derived (p) (q))"}, "an effect cannot set `p`, which is a derived", "(p)"),
        ({"sections": "(:derived (q) (p))", "init": "(q)"}, "`:init` cannot set `q`", "(q)"),
        ({"sections": "(:derived (r) (p))"}, "not one of the `:predicates`", "r"),
        ({"sections": "(:derived (at) (p))"}, "takes 1 argument, not 0", "(at)"),
        ({"sections": "(:derived (q) (p) (p))"}, "one condition", ":derived"),
        ({"sections": "(:derived (q) (and (p) (at ?z)))"}, "undefined variable", "?z"),
        ({"sections": "(:derived (q) (imply (q) (p)))"}, "`q` is defined by its own negation", "q"),
        ({"effect": "(p) (q)"}, "join several", "(q)"),
        ({"sections": "(:types a"}, "never closed", ":types"),
        ({"sections": "(:types a))"}, "one `.` too many", "(:predicates (p) (q) (at ?x) (link ?x ?x))"),
        ({"sections": COSTS, "effect": "(increase (total-cost) -1)", "metric": METRIC}, "negative", "-1"),
    ],
)
def test_errors_are_located(parts, message, culprit):
    with pytest.raises(prodsys.InputError, match=message) as raised:
        task(**parts)
    assert raised.value.diagnostics[0].span.text == culprit


def test_without_the_translator(monkeypatch):
    monkeypatch.setattr(translator, "find_spec", lambda name: None)
    with pytest.raises(prodsys.InputError, match=r"pip install .*\[pddl\]"):
        task()
