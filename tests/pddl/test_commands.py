"""The commands on PDDL files, and other tools' opinion of the answers."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import prodsys
from benchmarks.harness import fast_downward
from prodsys.search.monitor import Monitor
from prodsys.solving.heuristics import resolve

FOLDER = Path(__file__).with_name("tasks")
HOUSE = FOLDER / "house.pddl", FOLDER / "house-tidy.pddl"
FERRY = FOLDER / "ferry.pddl", FOLDER / "ferry-three.pddl"
CROSSING = ["(board red north)", "(sail north south)", "(land red south)"]
CROSSING += ["(board green south)", "(sail south isle)", "(land green isle)"]


def load(task):
    return prodsys.load(task[0], problem=task[1])


def run(command, task, *options, typed="", flags=()):
    arguments = [sys.executable, *flags, "-m", "prodsys", command, task[0], "--problem", task[1], *options]
    return subprocess.run(arguments, input=typed, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("task", "ending"), [(HOUSE, "16 (general cost)"), (FERRY, "6 (unit cost)")])
def test_unified_planning_accepts_what_solve_prints(task, ending, tmp_path):
    from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
    from unified_planning.io import PDDLReader

    printed = run("solve", task, "--states", "--plan-file", tmp_path / "plan").stdout
    problem = PDDLReader().parse_problem(*map(str, task))
    for text in (printed, (tmp_path / "plan").read_text()):
        assert text.splitlines()[-1] == f"; cost = {ending}"
        verdict = SequentialPlanValidator().validate(problem, PDDLReader().parse_plan_string(problem, text))
        assert verdict.status == ValidationResultStatus.VALID
        assert prodsys.verify(load(task), text).cost == int(ending.split()[0])


@pytest.mark.parametrize("task", [HOUSE, FERRY])
def test_hmax_equals_fast_downwards(task):
    log = fast_downward(*(path.read_text() for path in task), "astar(hmax())").output
    rules = load(task)
    h = resolve(rules, "hmax", Monitor()).function.python()(rules.model.starts[0])
    assert h == int(re.search(r"Initial heuristic value for hmax: (\d+)", log)[1])


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(CROSSING).upper() + " ; done\n; cost = 6 (unit cost)",
        "\r\n".join(f"{step}.000: {move} [1.000]" for step, move in enumerate(CROSSING)),
        "\n".join(f"step {step}: {move[1:-1]}" for step, move in enumerate(CROSSING)),
        " ".join(CROSSING).replace(")", " )"),
        json.dumps({"plan": CROSSING}),
    ],
)
def test_forms_of_a_plan(text):
    assert prodsys.verify(load(FERRY), text).replayed.moves == tuple(CROSSING)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("(sale north south)", "did you mean `sail`"),
        ("(sail north)", "takes 2 arguments"),
        ("(sail north east)", "no object `east`"),
        ("(sail north red)", "not of type `bank`"),
        ("(sail north south", "never closed"),
        ("sale north south", "not a move"),
        ("(sail north south) [then] (sail south north)", "cannot stand"),
    ],
)
def test_a_line_that_is_no_move(line, message):
    with pytest.raises(prodsys.InputError, match=rf"(?s)<plan>:2:.*{message}"):
        prodsys.verify(load(FERRY), [CROSSING[0], line])


def test_what_the_goal_does_not_need_is_left_out_of_solve_alone():
    rules = load(HOUSE)
    assert prodsys.explore(rules).states == 3 * 15 * 8  # the robot, the things and the lights
    assert prodsys.solve(rules, strategy="ucs").stored <= 3 * 15
    assert prodsys.verify(rules, ["(light hall)", "(light hall)", *prodsys.solve(rules).plan]).cost == 18
    assert "(light hall)" in prodsys.play(rules).moves


def test_a_failing_step():
    failed = run("verify", HOUSE, "-", "--json", typed="(light hall)\n(go hall cellar)")
    answer = json.loads(failed.stdout)
    assert (failed.returncode, answer["step"], answer["line"]) == (1, 2, 10)
    assert answer["notes"] == ["`(or (door hall cellar) (door cellar hall))` is false"]
    assert prodsys.verify(load(HOUSE), []).diagnostic.notes == ("`(in apples hall)` is false",)


@pytest.mark.parametrize(
    "options",
    [{"strategy": name} for name in ("ucs", "idastar", "aostar")]
    + [{"heuristic": "auto"}, {"direction": "both"}, {"heuristic": lambda state: 0 if "hall" in state.robot else 2}],
)
def test_other_searches(options):
    assert prodsys.solve(load(HOUSE), engine="python", **options).cost == 16


def test_after_and_pickling():
    rules = pickle.loads(pickle.dumps(load(FERRY)))
    result = prodsys.solve(rules, after=CROSSING[:2])
    assert result.plan == tuple(CROSSING[2:])
    assert (result.states[0].aboard, result.states[0].empty) == ({"red"}, False)
    assert ("blue", "isle") in result.states[-1].parked


def test_a_trace_and_pictures_show_atoms(tmp_path):
    shown = run("solve", FERRY, "--trace", "--direction", "backward", "--report", tmp_path / "page.html").stdout
    assert "(land red south) needs" in shown
    assert "(parked green isle)" in (tmp_path / "page.html").read_text("utf-8")


def test_play(tmp_path):
    typed = f"board red north\n(aboard red)\nsolve\nsave {tmp_path / 'plan'}\n"
    assert "\ntrue\n" in run("play", FERRY, typed=typed).stdout
    assert (tmp_path / "plan").read_text().splitlines() == CROSSING


def test_check_names_what_stops_an_action_and_the_goal():
    domain, problem = (path.read_text() for path in FERRY)
    warnings = prodsys.check(prodsys.loads(domain, problem=problem.replace("(empty)", ""))).warnings
    messages = [each.diagnostic.message for each in warnings]
    assert "the action `board` never fires: `(empty)` is false wherever those before it hold" in messages
    assert "this part of the goal, `(parked red south)`, is never met" in messages


def test_the_time_limit_covers_grounding(tmp_path):
    domain = "(define (domain d) (:predicates (p ?a ?b ?c)) (:action a :parameters (?a ?b ?c) :effect (p ?a ?b ?c)))"
    objects = " ".join(f"o{number}" for number in range(150))
    problem = f"(define (problem t) (:domain d) (:objects {objects}) (:init) (:goal (p o1 o2 o3)))"
    (tmp_path / "domain").write_text(domain)
    (tmp_path / "problem").write_text(problem)
    result = prodsys.solve(tmp_path / "domain", problem=tmp_path / "problem", time_limit=0.2, after="(a o1 o1 o1)")
    assert (result.status, result.reason) == ("incomplete", "time")


def test_a_second_task_compiles_nothing_and_imports_no_translator():
    prodsys.solve(load(HOUSE), engine="native")
    imports = run("solve", FERRY, "--engine", "native", flags=["-X", "importtime"]).stderr
    assert "prodsys.heuristics.relaxation.estimates" in imports
    assert not re.search("numba|numpy|fast_downward.translate", imports)
