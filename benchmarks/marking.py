"""Marking a folder of a hundred submissions, as one whole command."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.harness import prodsys, table
from prodsys.files import RULESETS

SUBMISSIONS = 100


def _submission(number: int) -> str:
    """Sokoban with rules and a heuristic of its own. Of every ten, one has a syntax error and two are wrong."""
    text = (RULESETS / "sokoban.rules").read_text("utf-8").partition("\nproblem ")[0]
    text = text.replace('"sokoban_pack.rules"', '"sokoban_pack"').replace("rule MOVE", f"rule MOVE{number}")
    faults = {0: "\nrule", 1: "\ndeadend true", 2: f"\nheuristic wild = {number + 20}"}
    return text + f"\nheuristic mine = 0 * {number}" + faults.get(number % 10, "")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(SUBMISSIONS):
            Path(folder, f"student{number}.rules").write_text(_submission(number), "utf-8")
        run = prodsys("check", folder, "--against", "sokoban", "--require", "admissible")
    statuses = Counter(each["status"] for each in run.answer["files"])
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    row = [f"{SUBMISSIONS} of Sokoban, 422 states", tally, f"{run.wall:.2f}", f"{run.cpu:.2f}"]
    table(["submissions", "marks", "wall s", "CPU s"], [row])
