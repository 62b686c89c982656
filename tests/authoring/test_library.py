"""Every problem of the bundled puzzles has the answer that its `# Answer:` comment gives."""

import re

import pytest

import prodsys
from prodsys.files import bundled_rule_sets
from prodsys.search.catalog import PATH

# A whole backward search of these takes seconds, or is hopeless. The crossing test takes each a few steps backward.
SLOW_BACKWARD = {"cryptarithm", "dominoes", "falling_blocks", "fifteen", "freecell", "job_shop", "klotski", "knapsack"}
SLOW_BACKWARD |= {"knight", "magic_square", "nonogram", "rush_hour", "sokoban_pushes", "sudoku", "twenty_four"}
SLOW_BACKWARD |= {"water_sort", "zebra"}


def answers():
    for name, path in bundled_rule_sets().items():
        base, *parts = re.split(r"^problem (\w+)", path.read_text("utf-8"), flags=re.MULTILINE)
        for problem, text in [(None, base), *zip(parts[::2], parts[1::2], strict=True)]:
            for answer in re.findall(r"# Answer: (.*)\.$", text, re.MULTILINE):
                yield name, problem, answer


ANSWERS = list(answers())
BASES = [name for name, problem, _ in ANSWERS if problem is None]


def test_every_problem_of_the_puzzle_folder_has_an_answer():
    puzzles = [each for each in prodsys.rule_sets() if each.name.startswith("puzzles/")]
    problems = {(each.name, problem) for each in puzzles for problem in (None, *each.problems)}
    assert len(puzzles) >= 20
    assert problems <= {(name, problem) for name, problem, _ in ANSWERS}


@pytest.mark.parametrize(("name", "problem", "answer"), ANSWERS)
def test_the_answer(name, problem, answer):
    rules, options = prodsys.load(name, problem=problem), dict(re.findall(r"--(\w+) (\S+)", answer))
    engine = "native" if name == "fifteen" or (problem == "hard" and name != "peg_solitaire") else "python"
    result = prodsys.solve(rules, count="solution" in answer, engine=engine, **options)
    found = {"no plan"} if result.status == "unsolvable" else {f"cost {result.cost}", f"value {result.value}"}
    found |= {f"gain {result.gain}"}
    found |= {f"{result.solutions} solution{'s' * (result.solutions != 1)}"}
    found |= set() if result.plan is None else {f"{len(result.plan)} moves"}
    assert set(answer.partition(", with")[0].split(", ")) <= found


@pytest.mark.parametrize("name", BASES)
def test_check_finds_no_mistake_and_no_unused_name(name):
    result = prodsys.check(name, max_states=400, heuristic="zero", audit_states=1, engine="python")
    assert result.status == "ok"
    assert not [each for each in result.warnings if each.kind == "unused"]


@pytest.mark.parametrize("name", [each for each in BASES if each.split("/")[-1] not in SLOW_BACKWARD])
def test_backward_search_agrees(name):
    rules = prodsys.load(name)
    forward = prodsys.solve(rules, engine="python")
    if rules.kind == PATH and rules.model.has_goal:
        assert prodsys.solve(rules, direction="backward", engine="python", time_limit=60).cost == forward.cost
    assert prodsys.verify(rules, str(forward.tree) if forward.tree else forward.plan).status == "ok"
