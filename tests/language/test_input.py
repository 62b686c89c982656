"""`read`, `--input`, and data that is given from Python."""

import json
import pickle
from decimal import Decimal

import pytest

import prodsys
from prodsys import cli

COUNT = """
const N = numbers(input)[1]
state x: 0..N
rule UP when x < N then x := x + 1
start x = 0
goal x == N
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "puzzle/data").mkdir(parents=True)
    (tmp_path / "puzzle/data/n.txt").write_text("3 private")
    (tmp_path / "puzzle/count.rules").write_text('const input = read("data/n.txt")' + COUNT)
    (tmp_path / "other.txt").write_text("5 private")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_file_is_read_beside_the_rule_file_that_says_so(folder):
    (folder / "top.rules").write_text('use "puzzle/count.rules"')
    assert prodsys.solve("puzzle/count.rules").cost == prodsys.solve("top.rules").cost == 3


@pytest.mark.parametrize("path", ["../other.txt", "data/../../other.txt", "link.txt", "up/other.txt", "{}/other.txt"])
def test_any_other_path_is_refused(folder, path):
    (folder / "puzzle/link.txt").symlink_to(folder / "other.txt")
    (folder / "puzzle/up").symlink_to(folder)
    (folder / "puzzle/bad.rules").write_text(f'\nconst input = read("{path.format(folder.as_posix())}")' + COUNT)
    with pytest.raises(prodsys.InputError, match=r"bad.rules:2:15: .* is outside the folder"):
        prodsys.load("puzzle/bad.rules")


def test_rules_without_a_folder_and_plans_read_nothing(folder):
    with pytest.raises(prodsys.InputError, match="no folder"):
        prodsys.loads('const input = read("other.txt")' + COUNT)
    (folder / "moves.plan").write_text('MOVE(read("other.txt"), 2)')
    with pytest.raises(prodsys.InputError) as caught:
        prodsys.verify("hanoi", folder / "moves.plan")
    assert "private" not in str(caught.value)


def test_a_constant_that_is_replaced_is_never_evaluated(folder):
    (folder / "puzzle/data/n.txt").unlink()
    assert prodsys.solve("puzzle/count.rules", input="other.txt").cost == 5
    assert prodsys.solve("puzzle/count.rules", input="other.txt", set='input = "2"').cost == 2
    with pytest.raises(prodsys.InputError, match=r"there is no file `data/n\.txt`"):
        prodsys.load("puzzle/count.rules")


@pytest.mark.parametrize(
    ("command", "key", "expected"),
    [
        (["solve"], "cost", 5),
        (["explore"], "states", 6),
        (["check"], "states", 6),
        (["verify", "five.plan"], "status", "ok"),
    ],
)
def test_the_commands_take_an_input(folder, capsys, command, key, expected):
    (folder / "five.plan").write_text("UP\n" * 5)
    cli.run([command[0], "puzzle/count.rules", *command[1:], "--input", "other.txt", "--json"])
    assert json.loads(capsys.readouterr().out)[key] == expected


def test_play_takes_an_input(folder):
    assert prodsys.play("puzzle/count.rules", input="other.txt", after=["UP"] * 5).state.x == 5


def test_an_input_that_would_be_ignored_is_an_error(folder):
    for rules, options in [
        ("hanoi", {}),
        ("puzzle/count.rules", {"set": "N = 2"}),
        ("sokoban", {"problem": "corridor"}),
    ]:
        with pytest.raises(prodsys.InputError, match="would be ignored"):
            prodsys.load(rules, input="####\n#@*#\n####\n", **options)


def test_what_is_read_travels_with_the_rule_set(folder):
    pickles = [pickle.dumps(prodsys.load("puzzle/count.rules", input=each)) for each in (None, "other.txt")]
    (folder / "puzzle/data/n.txt").unlink()
    (folder / "other.txt").unlink()
    assert [prodsys.solve(pickle.loads(each)).cost for each in pickles] == [3, 5]


@pytest.mark.parametrize(("changed", "options"), [("puzzle/data/n.txt", {}), ("other.txt", {"input": "other.txt"})])
def test_an_experiment_is_run_again_when_its_data_changes(folder, changed, options):
    for number in (4, 6):
        (folder / changed).write_text(str(number))
        found = prodsys.compare("puzzle/count.rules", strategy="bfs", results="rows.jsonl", jobs=1, **options)
        assert [row.cost for row in found.rows] == [number]


@pytest.mark.parametrize("options", [{}, {"input": "other.txt"}, {"set": {"input": "2 private\n"}}])
def test_what_is_read_stays_out_of_a_page(folder, options):
    prodsys.solve("puzzle/count.rules", report="page.html", **options)
    page = (folder / "page.html").read_text("utf-8")
    assert "numbers" in page
    assert "private" not in page
    assert "other.txt" not in page


def test_an_input_is_never_overwritten(folder):
    for options in (["--plan-file", "puzzle/data/n.txt"], ["--input", "other.txt", "--plan-file", "other.txt"]):
        assert cli.run(["solve", "puzzle/count.rules", *options]) != 0
        assert "private" in (folder / options[-1]).read_text()


def test_set_takes_a_text_for_a_picture():
    assert prodsys.solve("maze", set={"map": "#####\n#@.>#\n#####"}).cost == 2
    assert prodsys.solve("hanoi", set={"N": "1 +\n1"}).cost == 3  # an expression stays source


def test_strings_in_data_stand_for_symbols_or_strings():
    assert prodsys.solve("graph", set={"cost": {("S", "G"): 1e-05}, "h": [0] * 5}).cost == 1e-05
    assert prodsys.solve("maze", set={"key_for": {"A": "b", "B": "a"}}).cost == 10
    cities = {"distance": {(a, b): 2 for a in "APQ" for b in "APQ"}, "City": ["A", "P", "Q"]}
    assert prodsys.solve("tsp", set=cities).plan == ("GO(P)", "GO(Q)", "GO(A)")


def test_a_start_reuses_the_generated_code(monkeypatch):
    rules = prodsys.load("sokoban")
    states = prodsys.solve(rules, engine="python").states
    monkeypatch.setattr("prodsys.compiler.code.Code.python", None)
    costs = [prodsys.solve(rules, start=state, engine="python").cost for state in states]
    assert costs == list(range(14, -1, -1))


def test_a_start_may_be_values_or_a_state_of_another_rule_set():
    state = prodsys.solve("blocks").states[-2]
    assert prodsys.solve("blocks", start=state).cost == prodsys.solve("blocks", start={"on": state.on}).cost == 1
    assert prodsys.solve("sokoban", start={"man": (4, 4), "box": {(2, 4), (4, 5)}}).plan == ("MOVE(Right)",)
    for start, message in [({"man": (1, 1)}, "outside"), ({"men": 1}, "did you mean"), ({"box": set()}, "invariant")]:
        with pytest.raises(prodsys.InputError, match=message):
            prodsys.solve("sokoban", start=start)


def test_a_set_may_be_a_key_and_a_decimal_may_have_an_exponent():
    text = "const price = {{1}: 1}  state x: 0..1  rule GO then x := 1 cost price[{1, 2}]  start x = 0  goal x == 1"
    assert prodsys.solve(prodsys.loads(text, set={"price": {frozenset({2, 1}): Decimal("1E+3")}})).cost == 1000
