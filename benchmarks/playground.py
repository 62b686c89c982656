"""How soon the playground answers, served locally to Chromium: `python -m benchmarks playground SITE`."""

import shutil
import statistics
import sys
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import table
from prodsys.files import bundled_rule_sets
from tests.editor.browser import served

VISITS, KEYSTROKES = 3, 7
# Solve is pressed as soon as there is an editor. The times count from the beginning of the visit.
FIRST_VISIT = """
    window.times = {};
    new MutationObserver(() => {
        if (!times.editor && document.querySelector(".cm-line")) {
            times.editor = -1;
            requestAnimationFrame(() => setTimeout(() => (times.editor = performance.now())));
            document.getElementById("run").click();
        }
        if (document.querySelector(".plan")) times.plan ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
"""
UNTIL_UNDERLINED = """() => {
    addEventListener("keydown", (key) => new MutationObserver((_, observer) => {
        if (!document.querySelector(".cm-lintRange-error")) return;
        window.delay = performance.now() - key.timeStamp;
        observer.disconnect();
    }).observe(document, { childList: true, subtree: true }), { once: true, capture: true });
    window.delay = 0;
}"""


def long_file() -> str:
    """Sokoban, with more rules until it has 200 lines of code. It ends in a name."""
    puzzle = bundled_rule_sets()["sokoban"].read_text("utf-8").partition("\nproblem")[0]
    lines = [line for line in puzzle.splitlines() if line.strip() and not line.startswith("# ")]
    while len(lines) < 200:
        number = len(lines)
        lines += [f"rule LEAP{number}(d: Dir)", f"  let next = man + {number % 3 + 2} * step[d]"]
        lines += ["  when free(next) and not wall(man, d)", f"  cost {number}", "  then man := next"]
    return "\n".join(lines)


def first_visit(browser: Browser, address: str) -> tuple[Page, float, float]:
    page = browser.new_page()  # with an empty cache
    page.add_init_script(FIRST_VISIT)
    page.goto(address)
    page.wait_for_selector(".plan")
    return page, *page.evaluate("[times.editor, times.plan]")


def keystrokes(page: Page) -> list[float]:
    page.set_input_files("#chooser", [{"name": "long.rules", "mimeType": "text/plain", "buffer": long_file().encode()}])
    page.get_by_text("long.rules").wait_for()
    page.locator(".cm-content").focus()
    page.keyboard.press("Control+End")
    delays = []
    for number in range(KEYSTROKES):
        page.wait_for_selector("#marks .clean")
        page.wait_for_timeout(150 * number)  # so that some keystrokes meet the work that follows a pause
        page.evaluate(UNTIL_UNDERLINED)
        page.keyboard.press("q")
        page.wait_for_selector(".cm-lintRange-error")
        delays.append(page.evaluate("delay"))
        page.keyboard.press("Backspace")
    return delays


def main() -> None:
    if len(sys.argv) != 2 or not (chromium := shutil.which("chromium")):
        sys.exit("this benchmark needs `chromium` on the PATH, and the folder of a built playground")
    with served(Path(sys.argv[1]).resolve()) as address, sync_playwright() as playwright:
        browser, editor, plan = playwright.chromium.launch(executable_path=chromium), [], []
        for visit in range(VISITS):
            page, *times = first_visit(browser, address)
            editor.append(times[0])
            plan.append(times[1])
            delays = keystrokes(page) if visit == VISITS - 1 else page.close()
    rows = {"a first visit, to the editor": editor, "a first visit, to a plan": plan}
    rows["a keystroke in 200 lines, to the underlined error"] = delays
    table(
        ["from", "median", "slowest"],
        ((name, *(f"{pick(each) / 1000:.2f} s" for pick in (statistics.median, max))) for name, each in rows.items()),
    )
