import csv
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import prodsys
from prodsys import cli
from prodsys.experiments import processes, starts
from prodsys.results.rows import branching_factor
from tests.lab import estimates, own

QUICK = {"engine": "python", "jobs": 1}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = psutil.Process().children()
    yield
    assert psutil.Process().children() == before


@pytest.fixture
def command(capsys):
    def run(line):
        code = cli.run(["compare", *line.split(), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


def test_the_table_of_effective_branching_factors(command):
    line = "tiles --depth 14,20 --instances 100 --pick spread --strategy astar --ties earliest --engine native --jobs 1"
    published = [
        (14, 55.25, 152.03, 96.49),
        (14, 244.53, 669.65, 406.62),
        (20, 376.62, 1024.87, 616.31),
        (20, 3392.84, 9259.34, 5439.16),
    ]
    code, answer = command(line)
    assert (code, [each["solved"] for each in answer["summaries"]]) == (0, [100] * 4)
    for summary, means in zip(answer["summaries"], published, strict=True):
        assert [summary[name] for name in ("cost", "expanded", "generated", "stored")] == pytest.approx(means)


@pytest.mark.parametrize(("nodes", "depth", "b"), [(539, 14, 1.440), (7276, 20, 1.474), (113, 14, 1.254), (6, 5, 1)])
def test_the_effective_branching_factor(nodes, depth, b):
    assert branching_factor(nodes - 1, depth) == pytest.approx(b, abs=0.0005)


def test_every_combination_that_makes_sense_is_run_as_solve_would():
    given = {"misplaced": estimates.misplaced, "manhattan": "manhattan", "<lambda>": lambda state: 0, None: None}
    found = prodsys.compare(
        "tiles",
        strategy=["bfs", "greedy"],
        heuristic=list(filter(None, given.values())),
        direction=["forward", "backward", "both"],
        **QUICK,
    )
    assert len(found.rows) == 3 + 2 * 3 and found.notes == ("Left out: `greedy` cannot search from both ends.",)
    for row in found.rows:
        alone = prodsys.solve("tiles", strategy=row.strategy, heuristic=given[row.heuristic], direction=row.direction)
        assert (row.cost, row.expanded, row.generated) == (alone.cost, alone.expanded, alone.generated)


def test_instances_come_from_ranges_problems_rule_sets_and_python():
    with ThreadPoolExecutor(1) as executor:
        found = prodsys.compare("hanoi", set={"N": range(2, 5)}, strategy="bfs", engine="python", executor=executor)
    assert [(row.parameters, row.cost) for row in found.rows] == [({"N": 2}, 3), ({"N": 3}, 7), ({"N": 4}, 15)]

    text = "type T = 1..3 const N = 2 state x: T rule UP when x + 1 in T then x := x + 1 start x = 1 goal x == N"
    Path("up.rules").write_text(text + " problem near const N = 1 problem far const N = 9")
    found = prodsys.compare("up.rules", all_problems=True, set="T=1..9", strategy="bfs", **QUICK)
    assert [(row.instance, row.cost) for row in found.rows] == [("up near", 0), ("up far", 8)]

    found = prodsys.compare([prodsys.loads(text), own.Doubling(37), own.Doubling(8), "tictactoe"], bound=7, **QUICK)
    costs = {each.instance: each.mean("cost") for each in reversed(found.summaries)}
    assert costs == {"rules": 1, "Doubling": (7 + 3) / 2, "tictactoe": None}


@pytest.mark.parametrize("listed", [1000, 10])
def test_random_starts_are_seeded_distinct_and_at_their_depth(listed, monkeypatch):
    monkeypatch.setattr(starts, "MAX_STATES", listed)

    def rows(seed):
        return prodsys.compare("hanoi", set="N=4", depth=[5, 9], instances=3, seed=seed, strategy="bfs", **QUICK).rows

    first, again, other = rows(1), rows(1), rows(2)
    assert [row.cost for row in first] == [5] * 3 + [9] * 3 and len({row.start for row in first}) == 6
    assert [row.start for row in first] == [row.start for row in again] != [row.start for row in other]


def test_a_crash_a_hang_and_a_leak_are_rows():
    strategies = ["bfs", own.crashing, own.hanging, own.raising, "dfs"]
    found = prodsys.compare("blocks", strategy=strategies, time_limit=0.5, **QUICK)
    assert [row.reason or row.status for row in found.rows] == ["solved", "crashed", "time", "error", "solved"]
    assert "code 7" in found.rows[1].message and "own.py" in found.rows[3].message and found.status == "ok"
    leak, after = prodsys.compare("blocks", strategy=[own.hoarding, "bfs"], memory_limit="100M", **QUICK).rows
    assert (leak.reason, after.status) == ("memory", "solved") and leak.memory > 100 << 20 > 10 * after.memory


def test_the_worker_is_found_behind_a_launcher():
    worker = [sys.executable, "-m", "prodsys.experiments.worker", "python"]
    launcher = [sys.executable, "-c", f"import subprocess; subprocess.run({worker})"]
    with subprocess.Popen(launcher, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        ready = pickle.load(child.stdout)
        found = processes._behind_launcher(psutil.Process(child.pid))
        assert (ready.phase, found.ppid()) == ("ready", child.pid)


def test_no_run_sees_what_another_left_behind():
    found = prodsys.compare(["blocks", "jugs", "tiles"], strategy=own.remembering, heuristic="zero", **QUICK)
    assert [row.status for row in found.rows] == ["solved"] * 3


def test_a_refuted_claim_is_flagged():
    found = prodsys.compare("blocks", strategy=["bfs", own.defeatist, "dfs"], **QUICK)
    assert ([each.row.strategy for each in found.disagreements], found.status) == (["defeatist"], "failed")
    found = prodsys.compare(
        "textbook/eight",
        problem="far",
        strategy="astar",
        heuristic=["P", "wild"],
        set="heuristic wild = 9 * misplaced",
        **QUICK,
    )
    assert ([each.row.heuristic for each in found.disagreements], found.status) == (["wild"], "ok")
    assert "DISAGREES" in str(found) and "found a plan of cost 18" in str(found)


@pytest.mark.parametrize("results", ["rows.jsonl", None])
def test_an_interrupted_experiment_resumes(results, monkeypatch, tmp_path):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path / "cache"))

    def interrupt(progress):
        if progress.phase.startswith("2 of"):
            raise KeyboardInterrupt

    options = {"set": "N=1..5", "strategy": "bfs", "results": results} | QUICK
    with pytest.raises(prodsys.Interrupted) as caught:
        prodsys.compare("hanoi", progress=interrupt, **options)
    found = prodsys.compare("hanoi", **options)
    assert (found.resumed, found.rows[:2]) == (2, caught.value.result.rows)
    assert [row.cost for row in found.rows] == [1, 3, 7, 15, 31] and not list(tmp_path.glob("cache/*.rows"))


def test_a_results_file_only_grows_and_an_edit_is_run_again():
    Path("mine.py").write_text("from helper import SIZE\ndef h(state):\n    return SIZE\n")
    Path("helper.py").write_text("SIZE = 0\n")
    Path("mine.rules").write_text('use "blocks"')
    options = {"strategy": ["bfs", "astar"], "heuristic": "mine.py:h", "results": "rows.jsonl"} | QUICK
    prodsys.compare("mine.rules", **options)
    Path("rows.jsonl").write_bytes(torn := Path("rows.jsonl").read_bytes()[:-20])
    assert [prodsys.compare("mine.rules", **options).resumed for _ in range(2)] == [1, 2]
    Path("helper.py").write_text("SIZE = 0.5\n")
    assert prodsys.compare("mine.rules", **options).resumed == 1
    Path("mine.rules").write_text('use "jugs"')
    last = prodsys.compare("mine.rules", **options)
    assert last.resumed == 0 and Path("rows.jsonl").read_bytes().startswith(torn)
    assert prodsys.Comparison.read("rows.jsonl").rows == last.rows


def test_version_1_of_the_results_file_is_read(command):
    row = {"run": 1, "instance": "a", "strategy": "bfs", "status": "solved", "cost": 3, "task": "t", "key": "k"}
    lines = [{"format": "prodsys-results", "version": 1}, row | {"unknown": 1}, row | {"cost": "three"}, [1]]
    Path("old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    code, answer = command("--results old.jsonl")
    assert (code, answer["rows"], len(answer["notes"])) == (0, [row | {"direction": "forward"}], 1)


def test_users_text_stays_text(command):
    name = "=1+<i>$\\x$"
    Path(f"{name}.rules").write_text('use "blocks"')
    assert command(f"{name}.rules jugs --results r.jsonl --csv t.csv --plot p.svg --engine python --jobs 1")[0] == 0
    with open("t.csv", newline="") as file:
        assert [(row["instance"], row["cost"]) for row in csv.DictReader(file)][::2] == [
            (f"'{name}", "3"),
            ("jugs", "6"),
        ]
    page = prodsys.Comparison.read("r.jsonl")._repr_html_()
    assert "&lt;i&gt;" in page and "<i>" not in page and "&lt;i&gt;" in Path("p.svg").read_text()


def test_a_plot_has_a_line_for_each_method():
    found = prodsys.compare("hanoi", set="N=2..4", strategy=["bfs", "dfs"], max_expansions=30, **QUICK)
    (panel,) = found.plot("cost").axes
    drawn = [[(x, y) for x, y in line.get_xydata() if y == y] for line in panel.lines if line.get_linestyle() == "-"]
    assert (panel.get_xlabel(), drawn) == ("N", [[(2, 3), (3, 7)], [(2, 3), (3, 9), (4, 27)]])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no rule file"),
        ("blocks --results kept.csv", "not a results file"),
        ("blocks --results newer.jsonl", "version 2"),
        ("blocks --csv kept.csv", "exists already"),
        ("blocks --csv r.jsonl --results r.jsonl --overwrite", "different files"),
        ("blocks --plot p.doc", "must end in"),
        ("blocks --plot p.png --measure speed", "no measure"),
        ("blocks --strategy bsf", "no strategy"),
        ("blocks --strategy minimax", "nothing to run"),
        ("blocks --strategy bfs --weight 2", "none of these strategies reads"),
        ("tiles --strategy bfs --heuristic manhattan", "uses a heuristic"),
        ("tiles --heuristic manhatan", "no heuristic"),
        ("hanoi --set N=1..999999999999", "limit of 100,000 runs"),
        ("hanoi --set N=5..4", "empty range"),
        ("blocks --depth 99", "no reachable state"),
        ("blocks --seed 1", "none of these strategies reads `--seed`"),
        ("blocks --jobs 0", "at least 1"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(line, message, command):
    kept = {"kept.csv": "a,b\n", "newer.jsonl": '{"format": "prodsys-results", "version": 2}\n'}
    for name, text in kept.items():
        Path(name).write_text(text)
    code, answer = command(line)
    assert code == 2 and message in answer["message"]
    assert {path.name: path.read_text() for path in Path().iterdir()} == kept


def test_a_rule_set_is_pickled_with_the_files_that_it_uses():
    Path("base.rules").write_text('use "hanoi"')
    Path("top.rules").write_text('use "base.rules"')
    pickled = pickle.dumps(prodsys.load("top.rules", set="N=2"))
    for path in Path().glob("*.rules"):
        path.unlink()
    assert prodsys.solve(pickle.loads(pickled)).cost == 3


def test_a_script_may_send_its_own_classes_and_functions_and_resume():
    Path("script.py").write_text(
        "import prodsys\n"
        "class Counting:\n"
        "    starts, is_goal = lambda self: [0], lambda self, n: n == 3\n"
        "    successors = lambda self, n: [('up', n + 1, 1)]\n"
        "def broken(n):\n"
        "    return 1 / n\n"
        "found = prodsys.compare(Counting(), heuristic=['zero', broken], results='rows.jsonl', jobs=1)\n"
        "print(found.resumed, found.rows[0].cost, found.rows[1].message)\n"
    )
    for resumed in (0, 1):
        printed = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True).stdout
        assert printed.startswith(f"{resumed} 3 ") and "script.py:6:5" in printed


def test_a_pddl_task_is_an_instance_like_any_other(command):
    Path("domain.pddl").write_text(
        "(define (domain roads) (:predicates (at ?x) (road ?x ?y)) (:action go :parameters (?x ?y)"
        " :precondition (and (at ?x) (road ?x ?y)) :effect (and (not (at ?x)) (at ?y))))"
    )
    for goal in "bc":
        facts = f"(:objects a b c) (:init (at a) (road a b) (road b c)) (:goal (at {goal}))"
        Path(f"{goal}.pddl").write_text(f"(define (problem trip) (:domain roads) {facts})")
    code, answer = command("domain.pddl --problem b.pddl,c.pddl --heuristic hmax --engine python --jobs 1")
    assert (code, [(row["cost"], row["optimal"]) for row in answer["rows"]]) == (0, [(1, "yes"), (2, "yes")])


def test_the_seed_reaches_a_strategy_of_a_user():
    def seeded(graph, options):
        raise ValueError(f"seed {options.seed}")

    own_row, plain = prodsys.compare("jugs", strategy=[seeded, "bfs"], seed=7, **QUICK).rows
    assert "seed 7" in own_row.message
    assert (own_row.options, plain.options) == ({"seed": 7}, {})


def test_a_run_is_done_again_when_a_file_that_it_read_has_changed(tmp_path):
    data = tmp_path / "estimate.txt"

    def from_file(state):
        return float(data.read_text())

    def statuses():
        found = prodsys.compare("jugs", heuristic=["zero", from_file], results=tmp_path / "rows.jsonl", **QUICK)
        return found.resumed, found.rows[1].status

    data.write_text("0.0")
    assert [statuses(), statuses()] == [(0, "solved"), (2, "solved")]
    data.write_text("inf")
    assert statuses() == (1, "unsolvable")


@pytest.mark.skipif(sys.platform == "win32", reason="it calls the C library of POSIX")
def test_so_it_is_when_a_c_library_read_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in_c.py").write_text(
        "import ctypes, os\n"
        "RESULTS = 'rows.jsonl'\n"
        "ESTIMATE = float(os.read(ctypes.CDLL(None).open('estimate.txt'.encode(), os.O_RDONLY), 10))\n"
        "def h(state): return ESTIMATE\n"
    )

    def status():
        found = prodsys.compare("jugs", heuristic="in_c.py:h", results="rows.jsonl", **QUICK)
        return found.resumed, found.rows[0].status

    Path("estimate.txt").write_text("0.0")
    assert [status(), status()] == [(0, "solved"), (1, "solved")]
    Path("estimate.txt").write_text("inf")
    assert status() == (0, "unsolvable")


def test_names_may_have_commas_between_them_as_on_the_command_line():
    found = prodsys.compare("blocks", strategy="bfs, ucs", direction="forward,both", jobs=1)
    assert [row.method for row in found.rows] == ["bfs", "bfs both", "ucs", "ucs both"]
