"""Making the page of a large search, beside printing its trace; and stepping through that page in Chromium."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import median, prodsys, table

SEARCHES = {
    "8-puzzle, A*": "textbook/eight --problem far --heuristic W",
    "8-puzzle, depth-first": "textbook/eight --problem far --strategy dfs --max-expansions 1200",
    "8-puzzle, IDA*": "textbook/eight --problem far --strategy idastar --heuristic W3R --max-expansions 750",
    "tic-tac-toe, minimax": "tictactoe --strategy minimax",
}
# The last steps are the slowest. Each is timed until the browser has laid it out, and then it gets a frame to paint.
STEPPING = """async () => {
    const times = [];
    for (let step = Math.max(data.steps.length - 100, 0); step < data.steps.length; step++) {
        const began = performance.now();
        go(step);
        document.body.getBoundingClientRect();
        times.push(performance.now() - began);
        await new Promise(requestAnimationFrame);
    }
    return [data.nodes.length, times.slice(1)];
}"""


def row(name: str, search: str, page: Page, file: Path) -> tuple[str, ...]:
    arguments = ("solve", *search.split(), "--engine", "python")
    traced = median(lambda: prodsys(*arguments, "--trace"))
    made = median(lambda: prodsys(*arguments, "--report", file))
    page.goto(file.as_uri())
    nodes, times = page.evaluate(STEPPING)
    seconds = (f"{each.wall:.2f} s" for each in (traced, made))
    steps = (f"{each:.0f} ms" for each in (statistics.median(times), max(times)))
    return name, f"{nodes:,}", *seconds, f"{file.stat().st_size / 1e6:.1f} MB", *steps


def main() -> None:
    if not (chromium := shutil.which("chromium")):
        sys.exit("this benchmark needs `chromium` on the PATH")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        table(
            ["search", "nodes drawn", "`--trace`", "`--report`", "page", "median step", "slowest step"],
            (row(*search, page, Path(folder, f"{n}.html")) for n, search in enumerate(SEARCHES.items())),
        )
