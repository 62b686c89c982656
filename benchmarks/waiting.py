"""How long a user waits: whole processes on rule files that nothing was tuned to. Arguments choose among the files.

The edit puts a new variable before all the others. That moves every cell, so none of the file's machine code or tables
can be used again: no edit costs more.
"""

import re
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import ROOT, Measured, measure, prodsys, table, wait_for_compiler
from benchmarks.plain_solvers import SOLVERS

_EDITS = 3


def _edited(text: str, bits: int) -> str:
    return f"state spare: 1..{2**bits}\n" + re.sub(r"(?m)^start (for .*?: )?", r"\g<0>spare = 1, ", text)


def _options(text: str) -> list[str]:
    return [word for line in re.findall(r"(?m)^# Options: (.*)", text) for word in line.split()]


def _answer(run: Measured) -> object:
    return next(run.answer[key] for key in ("solutions", "value", "cost", "status") if run.answer.get(key) is not None)


def _middle(runs: list[Measured]) -> float:
    return sorted(run.wall for run in runs)[len(runs) // 2]


def _row(path: Path, folder: Path) -> list[str]:
    text, copy, cache = path.read_text("utf-8"), folder / path.name, folder / path.stem
    command: list[str | Path] = ["solve", copy, *_options(text)]
    copy.write_text(text, "utf-8")
    python = prodsys(*command, "--engine", "python", cache=str(folder / f"{path.stem} in Python"))
    empty = prodsys(*command, cache=str(cache))
    prodsys(*command, "--engine", "native", cache=str(cache))
    wait_for_compiler()
    edited, warm = [], []
    for bits in range(1, _EDITS + 1):
        copy.write_text(_edited(text, bits), "utf-8")
        edited.append(prodsys(*command, cache=str(cache)))
        warm.append(prodsys(*command, cache=str(cache)))
    answers = set(map(_answer, [python, empty, *edited, *warm]))
    plain = ""
    if path.stem in SOLVERS:
        run = measure([sys.executable, ROOT / "benchmarks" / "plain_solvers.py", path.stem])
        plain = f"{run.wall:.2f} s"
        answers.add(run.answer)
    if len(answers) > 1:
        raise RuntimeError(f"{path.stem}: the answers differ: {answers}")
    misses = ["empty"] * (empty.wall > 1.1 * python.wall + 0.2) + ["edited"] * (_middle(edited) > _middle(warm) + 0.4)
    times = (f"{seconds:.2f} s" for seconds in (python.wall, empty.wall, _middle(edited), _middle(warm)))
    return [path.stem, f"{warm[0].answer['generated']:,}", plain, *times, ", ".join(misses)]


def main() -> None:
    paths = sorted((ROOT / "benchmarks" / "untuned").glob("*.rules"))
    chosen = [path for path in paths if path.stem in sys.argv[1:]] or paths
    header = ["rule file", "generated", "plain Python", "`--engine python`", "empty cache", "just edited", "warm"]
    with tempfile.TemporaryDirectory() as folder:
        table([*header, "too slow"], (_row(path, Path(folder)) for path in chosen))
