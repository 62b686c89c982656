"""The playground, in a real browser. Every test also fails on a console message or a request to anywhere else.

`PRODSYS_PLAYGROUND` names the built site. Starting Python takes seconds, so each test follows one user for a while.
"""

import base64
import json
import os
import re
import shutil
import zlib
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

import prodsys
from tests.editor.browser import served

SITE = os.environ.get("PRODSYS_PLAYGROUND")
PATIENCE = 60_000
HOSTILE = "</script><img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not SITE, reason="PRODSYS_PLAYGROUND does not name a built playground")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
    expect.set_options(timeout=None)


@pytest.fixture(scope="module")
def address():
    with served(Path(SITE).resolve()) as address:
        yield address


@pytest.fixture
def visit(browser, address):
    """Opens a tab. The tabs of one test share their storage."""
    contexts, complaints = [], []

    def visit(fragment="", **device):
        if not contexts:
            contexts.append(context := browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | device))
            context.set_default_timeout(PATIENCE)
            context.on("console", lambda message: complaints.append(message.text))
            context.on("weberror", lambda error: complaints.append(str(error.error)))
            context.on("dialog", lambda dialog: complaints.append(dialog.message))
            context.on("request", lambda request: request.url.startswith(address) or complaints.append(request.url))
        page = contexts[0].new_page()
        page.goto(address + fragment)
        return page

    yield visit
    contexts[0].close()
    assert not complaints


def link_to(files):
    packed = zlib.compress(json.dumps({"version": 1, "files": files}).encode())
    return "#puzzle=" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def show(page, panel):
    page.get_by_role("tab", name=panel).click()


def go_to(page, fragment):
    page.evaluate("fragment => { location.hash = fragment }", fragment)


def type_at_end(page, text):
    page.locator(".cm-content").focus()
    page.keyboard.press("Control+End")
    page.keyboard.type(text)


def saved(page, action="Save"):
    with page.expect_download() as download:
        button(page, action).click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8")


def upload(page, files):
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    page.set_input_files("#chooser", chosen)


def test_the_first_puzzle_is_played_solved_watched_and_checked(visit):
    page = visit()
    sentence, answer = page.locator("#sentence"), page.locator("#play-answer")
    expect(page.locator(".scope_keyword").first).to_have_text("use")
    button(page, "← MOVE(Left)").click()
    for key in "ArrowLeft", "ArrowUp", "ArrowUp", "z":  # the first of these walks into a wall
        page.keyboard.press(key)
    expect(page.locator("#line li:not(.undone) button")).to_have_text(["MOVE(Left)", "MOVE(Up)"])
    page.keyboard.press("h")
    expect(answer).to_have_text("Try MOVE(Up)")
    page.fill("#try-text", "MOVE(Right)")
    page.keyboard.press("Enter")
    expect(answer).to_contain_text("a precondition of MOVE(Right) is false")

    page.keyboard.press("Control+Enter")
    expect(page.locator("#solve .verdict h3")).to_have_text("Solved in 14 moves, cost 14.")
    name, plan = saved(page, "Save the plan")
    assert name == "sokoban.plan"
    assert prodsys.verify("sokoban", plan)
    page.locator(".frame").last.click()
    expect(sentence).to_have_text("Solved in 14 moves, cost 14.")

    show(page, "Check")
    button(page, "Check").click()
    expect(page.locator("#check-result")).to_contain_text(re.compile("no mistakes.*nearest: admissible", re.DOTALL))

    button(page, "Puzzles").click()
    page.keyboard.type("blocks world with one")
    page.locator(".card").click()
    page.select_option("#problem", "sussman")
    show(page, "Watch")
    for option, value in ("strategy", "astar"), ("heuristic", "auto"), ("direction", "backward"):
        page.select_option(f"[name={option}]", value)
    page.click("#go")
    frame = page.frame_locator("#watch iframe")
    expect(frame.locator("h1")).to_contain_text("astar with auto, backward")
    frame.locator("#last").click()
    expect(frame.locator("#outcome")).to_contain_text("Solved in 3 moves")


def test_the_editor_knows_the_language(visit):
    page = visit(link_to({"塔.rules": 'use "grid.rules"\nconst 层数 = 2 + 1\nstate x: 0..层数\nstart x = 0\n'}))
    type_at_end(page, 'rule UP when x < 层数 then x := x + 1\ngoal "😀" != "🧩" and x == 层')
    expect(page.locator(".cm-lintRange-error")).to_have_text("层")
    expect(page.locator("#marks")).to_contain_text("did you mean 层数?")
    page.keyboard.press("Control+Space")
    offered = page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)")  # a stale list is inert
    offered.locator(".cm-completionLabel", has_text="层数").click()
    expect(page.locator("#marks")).to_have_text("No errors")
    expect(page.locator("#moves")).to_have_text("UP")

    page.locator(".cm-line").last.get_by_text("层数").hover()
    expect(page.locator(".about")).to_contain_text("A number: 3")
    page.keyboard.press("F12")
    expect(page.locator(".cm-activeLine")).to_have_text("const 层数 = 2 + 1")
    page.keyboard.press("F2")
    page.fill("#question-input", "top")
    page.keyboard.press("Enter")
    expect(page.locator(".cm-line").last).to_have_text('goal "😀" != "🧩" and x == top')
    page.select_option("#outline", label="rule UP")
    expect(page.locator(".cm-activeLine")).to_have_text("rule UP when x < top then x := x + 1")


def test_a_runaway_search_and_a_huge_file_leave_the_tab_alive(visit):
    page = visit("#example=fifteen")
    show(page, "Solve")
    page.select_option("[name=strategy]", "iddfs")
    page.click("#go")
    expect(page.locator("#job-progress")).to_contain_text("expanded")
    type_at_end(page, "\ndeadend nothing")
    expect(page.locator("#marks")).to_contain_text("unknown name nothing")
    button(page, "Stop").click()
    expect(page.locator("#solve .verdict")).to_contain_text(re.compile(r"Stopped after .* expanded"))

    upload(page, {"vast.rules": b"#" * (9 << 20)})
    expect(page.locator("#toast")).to_contain_text("larger than the limit")
    upload(page, {"huge.rules": b"const t = {" + b"1 + 2, " * 500_000 + b"}"})
    expect(page.locator(".file.shown")).to_contain_text("huge.rules")
    go_to(page, "#example=blocks")
    page.click("#run")
    expect(page.locator("#solve .verdict")).to_contain_text("Solved in 3 moves")
    expect(page.locator("#marks")).to_have_text("No errors")


def test_work_survives_a_reload_a_crash_a_second_tab_an_example_and_a_link(visit):
    first = visit("#example=blocks")
    first.context.route("**/worker.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    type_at_end(first, "# one")
    first.reload()
    type_at_end(first, " two")
    second = visit()
    type_at_end(second, " three")
    expect(first.locator(".cm-line").last).to_have_text("# one two three")
    second.close()

    for fragment in "#example=blocks", link_to({"blocks.rules": "# sent"}):
        go_to(first, fragment)
        expect(first.locator(".cm-content")).not_to_contain_text("three")
    type_at_end(first, " and edited")
    with first.expect_event("crash"), pytest.raises(Error):
        first.goto("chrome://crash")

    third = visit()
    expect(third.locator(".cm-content")).to_have_text("# sent and edited")
    button(third, "Puzzles").click()
    expect(third.locator(".work")).to_have_count(2)
    third.locator(".work a").last.click()
    expect(third.locator(".cm-line").last).to_have_text("# one two three")


def test_files_are_opened_saved_and_shared_and_their_text_stays_text(visit):
    rules = f"""use "base.rules"  # {HOSTILE}
        rule SAY(word: Word) then said := word
        start said = "" goal said == "{HOSTILE}" show said"""
    base = f'type Word = {{"", "{HOSTILE}"}}\r\nstate said: Word'
    data = "<img src=x onerror=alert(2)>.csv"
    sender = visit()
    upload(sender, {"main.rules": rules.encode(), "base.rules": base.encode("utf-16"), data: "é;1".encode()})
    upload(sender, {"fractions.py": b"raise SystemExit", "difflib.py": b"raise SystemExit"})
    expect(sender.locator(".file")).to_have_count(5)
    button(sender, "main.rules").click()
    button(sender, "Share").click()
    expect(sender.locator("#question")).to_be_visible()
    fragment = "#" + sender.input_value("#question-input").partition("#")[2]
    sender.close()

    page = visit(fragment)
    button(page, f'SAY("{HOSTILE}")').click()
    expect(page.locator("#sentence")).to_contain_text("Solved")
    show(page, "Watch")
    page.click("#go")
    page.frame_locator("#watch iframe").locator("#last").click()
    expect(page.frame_locator("#watch iframe").locator("body")).to_contain_text("onerror=alert(1)")
    button(page, data).click()
    assert saved(page)[1] == "é;1"
    for damaged in fragment[:-20], link_to({"../a.rules": ""}), link_to({"a.rules": " " * (9 << 20)}):
        page.evaluate("document.getElementById('toast').textContent = ''")
        go_to(page, damaged)
        expect(page.locator("#toast")).to_contain_text("This link is damaged")
    expect(page.locator(".file")).to_have_count(5)


def test_a_consultation_reads_a_data_file_asks_explains_and_proves(visit):
    rules = """
        const adult = numbers(read("law.txt"))[1]
        state age: 0..120  state citizen: bool  state votes: bool
        ask age, "How old are you?"
        ask citizen, "Are you a citizen?"
        rule FRANCHISE when age >= adult and citizen then votes := true
        start age = 0, citizen = false, votes = false
        goal votes"""
    page = visit(link_to({"vote.rules": rules, "law.txt": "from 18 years"}))
    output = page.locator("#consult-result")
    show(page, "Consult")
    page.get_by_text("Why do you ask?").click()
    expect(output.locator("details p").first).to_contain_text("FRANCHISE needs age")
    output.get_by_label("How old are you?").fill("old")
    page.keyboard.press("Enter")
    expect(output).to_contain_text("old is not an answer here")
    page.keyboard.type("18\n")
    button(page, "no").click()
    expect(output).to_contain_text("The goal cannot be proved")
    button(page, "no").click()
    button(page, "yes").click()
    expect(output.locator(".verdict")).to_have_text("Proved: votes.")
    expect(output.locator(".proof img")).to_be_visible()


def test_a_game_is_played_by_touch_on_a_tablet(visit):
    page = visit("#example=tictactoe", viewport={"width": 768, "height": 1024}, has_touch=True, is_mobile=True)
    move = page.locator("#moves button").first
    assert move.bounding_box()["height"] >= 40
    move.tap()
    expect(page.locator("#sentence")).to_have_text("2 moves made. MAX to move.")
    button(page, "Undo").tap()
    expect(page.locator("#sentence")).to_have_text("This is the start. MAX to move.")
    assert page.evaluate("document.documentElement.scrollWidth") == 768
