"""The commands and the API agree, and every ending has its exit code."""

import errno
import inspect
import io
import json

import pytest

import prodsys
from prodsys import cli
from prodsys.cli.commands import load as load_command

# What only shapes the printed output has no place in the API, whose results are objects.
PRINTING = {"as_json", "states", "show_code", "trace_format", "plan_file", "csv", "plot", "measure", "overwrite"}
PRINTING |= {"table", "plot_kind"}


def as_json(capsys, *words):
    code = cli.run([*words, "--json"])
    return code, json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", ["solve", "explore", "verify", "check", "compare", "sample", "cache"])
def test_the_api_has_each_option_of_a_command(name):
    options = {each.name for each in load_command(name).params}
    assert options - PRINTING - {"file", "files"} <= set(inspect.signature(getattr(prodsys, name)).parameters)


@pytest.mark.parametrize("name", ["solve", "explore", "check"])
def test_a_command_prints_what_the_api_returns(name, capsys):
    expected = json.loads(json.dumps(getattr(prodsys, name)("tiles", max_expansions=50, engine="python").to_json()))
    _, printed = as_json(capsys, name, "tiles", "--max-expansions", "50", "--engine", "python")
    assert printed | {"seconds": 0} == expected | {"seconds": 0}


@pytest.mark.parametrize(
    ("words", "code", "status", "reason"),
    [
        (["solve", "blocks"], 0, "solved", None),
        (["explore", "blocks"], 0, "ok", None),
        (["solve", "blocks", "--set", "goal on[A] == A"], 1, "unsolvable", None),
        (["solve", "blocks", "--bound", "0"], 3, "incomplete", "bound"),
        (["solve", "blocks", "--max-expansions", "1"], 3, "incomplete", "expansions"),
        (["solve", "blocks", "--strategy", "backtrack"], 3, "incomplete", "loop"),
        (["explore", "fifteen", "--engine", "python", "--time-limit", "0.1"], 3, "incomplete", "time"),
        (["solve", "no such file"], 2, "error", None),
        (["solve", "blocks", "--bound", "many"], 2, "error", None),
        (["solve", "blocks", "--bound", "-1"], 2, "error", None),
        (["solve", "blocks", "--time-limit", "nan"], 2, "error", None),
        (["solve", "blocks", "--memory-limit", "lots"], 2, "error", None),
        (["solve", "blocks", "--memory-limit", "9" * 400], 2, "error", None),
        (["solve", "blocks", "--strategy", "a*"], 2, "error", None),
        (["solve", "blocks", "--strategy", "bfs", "--weight", "2"], 2, "error", None),
        (["solve", "blocks", "--no-such-option"], 2, "error", None),
        (["resolve", "blocks"], 2, "error", None),
    ],
)
def test_each_ending_has_its_exit_code(words, code, status, reason, capsys):
    ended, printed = as_json(capsys, *words)
    assert (ended, printed["status"], printed.get("reason")) == (code, status, reason)
    assert ("message" in printed) == (status == "error")
    assert cli.run(words) == code


@pytest.mark.parametrize(
    ("line", "help"),
    [
        ("solv blocks", "did you mean `solve`"),
        ("mine.rules", "`prodsys solve FILE`"),
        ("solve jugs six_three", "after `--problem`"),
        ("solve maze level.txt", "after `--input`"),
        ("solve tiles --depth 4", "only of `compare`, `sample`"),
        ("solve tiles --strategy astar --param weight=2", "write `--weight`"),
        ("solve blocks --bound many", "`prodsys solve --help`"),
        ("solve blocks --strategy A*", "did you mean `astar`"),
        ("solve blocks --strategy homework:search", "`homework.py:search`"),
        ("solve blocks --plan-file tree.dot --draw tree.dot", "different files"),
        ("verify my.plan blocks", "the rule file comes first"),
        ("verify blocks my.plan", "`LIFT`"),
    ],
)
def test_a_slip_on_the_command_line_gets_help(line, help, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "homework.py").touch()
    (tmp_path / "my.plan").write_text("LIFT(A)")
    assert cli.run(line.split()) == 2
    assert (said := capsys.readouterr().err).startswith("error: ") and help in said


def test_help_cuts_no_summary_short_and_lists_no_argument_as_an_option(capsys):
    cli.run(["--help"])
    assert "..." not in capsys.readouterr().out.partition("Commands:")[2]
    cli.run(["verify", "--help"])
    assert "  FILE" not in capsys.readouterr().out.splitlines()


@pytest.mark.parametrize(("number", "code"), [(errno.ENOSPC, 2), (errno.EPIPE, 0), (errno.EINVAL, 0)])
def test_a_full_disk_is_an_error_but_a_reader_that_leaves_is_not(number, code, monkeypatch):
    class Failing(io.StringIO):
        def flush(self):
            raise OSError(number, "cannot write")

    monkeypatch.setattr("sys.stdout", Failing())
    assert cli.run(["solve", "blocks"]) == code


def test_an_error_in_a_file_is_located(tmp_path, capsys):
    file = tmp_path / "slip.rules"
    file.write_text("state x: 0..3\nstart x = 0\ngoal y == 3\n", "utf-8")
    code, printed = as_json(capsys, "solve", str(file))
    assert (code, printed["file"], printed["line"], printed["column"]) == (2, str(file), 3, 6)


def test_the_keys_of_the_json_are_attributes():
    solved = prodsys.solve("blocks")
    for result in (
        solved,
        prodsys.explore("blocks"),
        prodsys.check("tiles", problem="tiny"),
        prodsys.verify("blocks", solved.plan),
    ):
        assert [key for key in result.to_json() if not hasattr(result, key)] == []


def test_a_result_shows_its_plan(capsys):
    result = prodsys.solve("blocks")
    cli.run(["solve", "blocks"])
    assert str(result).splitlines()[:-1] == capsys.readouterr().out.splitlines()[:-1]  # the last line has the time
    assert f"plan={result.plan}, cost=3" in repr(result)


def test_verify_takes_a_path_as_a_string_and_is_false_for_a_bad_plan(tmp_path):
    result = prodsys.solve("blocks")
    (file := tmp_path / "my.plan").write_text("\n".join(result.plan))
    assert prodsys.verify("blocks", str(file)) and not prodsys.verify("blocks", result.plan[1:])
    for no_moves in (None, result, result.plans[0]):
        with pytest.raises(prodsys.InputError, match="expected moves"):
            prodsys.verify("blocks", no_moves)


def test_results_are_frozen():
    with pytest.raises(AttributeError):
        prodsys.solve("blocks").status = "unsolvable"


def test_progress_is_reported_on_long_work():
    seen = []
    prodsys.explore("fifteen", engine="python", time_limit=1, progress=seen.append)
    assert seen[-1].phase == "searching" and seen[-1].counters.expanded > 0


def test_every_public_name_is_documented():
    assert all(getattr(prodsys, name).__doc__ for name in prodsys.__all__)
