"""The page, in a real browser. Every test also fails on a console message or a request for anything else."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import prodsys

ALGORITHM_A = {"strategy": "astar", "ties": "earliest"}
HOSTILE = "</script><img src=x onerror='alert(1)'> & <!-- $data"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    page, complaints, file = browser.new_page(viewport={"width": 1366, "height": 768}), [], tmp_path / "run.html"
    page.emulate_media(reduced_motion="reduce")
    page.set_default_timeout(10_000)
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda complaint: complaints.append(str(complaint)))
    page.on("request", lambda request: request.url.startswith(file.as_uri()) or complaints.append(request.url))

    def visit(rules, link="", html=None, **options):
        if html:
            file.write_text(f"<!doctype html><meta charset=utf-8>{html}", "utf-8")
        else:
            prodsys.solve(rules, report=file, engine="python", **options)
        page.goto("about:blank")
        page.goto(file.as_uri() + link)
        return page

    yield visit
    page.close()
    assert not complaints


def listed(page, title):
    section = page.locator("#lists section").filter(has=page.locator("h2", has_text=re.compile(f"^{title}")))
    return section.locator(".chips > :not(.more)").all_text_contents()


def card(page, name):
    return page.locator(f'#cards [data-name="{name}"]')


def statuses(page):
    return dict(page.eval_on_selector_all("#cards > g", "all => all.map(g => [g.dataset.name, g.dataset.status])"))


def test_algorithm_a_has_the_textbook_s_open_lists(visit):
    page = visit("textbook/eight", **ALGORITHM_A)
    letters = {f"S{number}": letter for number, letter in enumerate("sABCDEFGHIJKLM")}
    f = dict(zip("sABCDEFGHIJKLM", "46465566757557", strict=True))
    closed = ""
    page.click("#zoom-fit")
    for expanded, opened in zip(
        " sBDEIK", ["s", "BAC", "DEACF", "EACFGH", "IACFGHJ", "KACFGHJ", "LACFGHJM"], strict=True
    ):
        closed += expanded.strip()
        for title, wanted in (("OPEN", opened), ("CLOSED", closed)):
            entries = [re.fullmatch(r"(\w+)\((\d+)\)", each).groups() for each in listed(page, title)]
            assert [(letters[name], value) for name, value in entries] == [(each, f[each]) for each in wanted]
        assert {letters[name] for name, status in statuses(page).items() if status == "open"} == set(opened)
        page.click("#next")
    assert {letters[name] for name, status in statuses(page).items() if status == "solution"} == set("sBEIKL")
    assert card(page, "S2").locator("text").all_text_contents() == ["S2", "g=1", "h=3", "f=4", *"28314765", "2"]
    expect(page.locator("#outcome")).to_contain_text("cost 5")
    expect(page.locator("#next")).to_be_disabled()


def test_keys_scrubber_play_and_links_reach_the_same_steps(visit):
    page = visit("textbook/eight", "#step=3", **ALGORITHM_A)
    link, third = page.locator("#link"), statuses(page)
    expect(page.locator("#say")).to_contain_text("S4 is selected because f = 5 is the least in OPEN")
    for key, step in [("ArrowRight", 4), ("End", 7), ("ArrowRight", 7), ("Home", 0), ("PageDown", 1), ("ArrowLeft", 0)]:
        page.keyboard.press(key)
        expect(link).to_have_text(f"step {step} of 7")
    assert statuses(page) == {"S0": "open"}
    page.locator("#scrub").fill("3")
    assert statuses(page) == third
    page.wait_for_url("**#step=3")
    page.select_option("#speed", "40")
    page.click("#play")
    expect(link).to_have_text("step 7 of 7")
    expect(page.locator("#play")).to_have_text("Play")
    page.keyboard.press("f")
    card(page, "S2").click()
    expect(link).to_have_text("step 2 of 7")
    page.evaluate("location.hash = '#step=nonsense'")
    expect(link).to_have_text("step 0 of 7")


def test_zooming_and_dragging_move_the_tree(visit):
    page = visit("textbook/eight", "#step=2", **ALGORITHM_A)
    before = card(page, "S2").bounding_box()
    page.keyboard.press("+")
    assert card(page, "S2").bounding_box()["width"] == pytest.approx(before["width"] * 1.25, 0.01)
    page.keyboard.press("c")
    page.mouse.move(30, 300)
    page.mouse.down()
    page.mouse.move(130, 300)
    page.mouse.up()
    assert card(page, "S2").bounding_box()["x"] == pytest.approx(before["x"] + 100, abs=1)


def test_the_plan_is_replayed_with_its_rules_highlighted(visit):
    page, plan = visit("jugs"), prodsys.solve("jugs").plan
    page.click("#view-plan")
    for move in plan:
        page.click("#next")
        assert move in page.locator("#frame text").all_text_contents()
        assert [each.split("(")[0] for each in page.locator(".rule.now").all_text_contents()] == [
            f"rule {move.split('(')[0]}"
        ]
    expect(page.locator("#link")).to_have_attribute("href", f"#move={len(plan)}")


def test_users_text_stays_text(visit):
    rules = prodsys.loads(f"""
        # {HOSTILE} "quoted"
        state said: {{"start", "{HOSTILE}"}}
        state 次数: 0..1
        rule SAY(words: {{"{HOSTILE}"}}) when words != "</pre>" then said := words, 次数 := 1
        start said = "start", 次数 = 0
        goal 次数 == 1
    """)
    for link, picture in (("#step=1", "#cards"), ("#move=1", "#frame")):
        page = visit(rules, link)
        expect(page.locator("#source")).to_contain_text(f'"start", "{HOSTILE}"')
        expect(page.locator("#fired")).to_contain_text('SAY("</script><img')
        expect(page.locator(picture)).to_contain_text('"</script><img')
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


@pytest.mark.parametrize(
    ("rules", "options", "words"),
    [
        ("textbook/queens", {"strategy": "backtrack"}, "no rule applies"),
        ("textbook/lists", {"strategy": "backtrack-lists"}, "NSS"),
        ("textbook/reexpansion", {}, "reopened"),
        ("textbook/eight", {"strategy": "iddfs", "problem": "blind"}, "at the bound"),
        ("textbook/eight", {"direction": "both"}, "meet"),
        ("blocks", {"direction": "backward"}, "start"),
        ("textbook/andor", {}, "solved"),
        ("tictactoe", {"bound": 2}, "α cut-off"),
    ],
)
def test_each_family_shows_its_own_marks(visit, rules, options, words):
    assert visit(rules, **options).evaluate(
        """words => data.steps.some((step, number) => {
            go(number);
            return ($("world").textContent + $("lists").textContent).includes(words);
        })""",
        words,
    )


def test_words_fit_their_cards_in_chinese_too(visit):
    rules = prodsys.loads("""
        type 积木 = {甲, 乙乙乙, WWW, illiterate_trifler}
        state 在[积木]: 积木 | {桌子}
        state 一个很长很长的名字: {是}
        rule 移动(X: 积木, Y: 积木 | {桌子})
          when X != Y and all(在[b] != X and (在[b] != Y or Y == 桌子) for b in 积木)
          then 在[X] := Y
        start 在 = 桌子, 一个很长很长的名字 = 是
        goal 在[甲] == 乙乙乙
    """)
    page = visit(rules, "#step=1")
    page.keyboard.press("f")
    overflows = page.evaluate("""() => [...document.querySelectorAll("#cards text")].map(text => {
        const before = text.previousElementSibling, frame = text.closest("[data-node]").firstChild;
        const [own, box] = [text, before?.tagName === "rect" ? before : frame].map(e => e.getBoundingClientRect());
        return Math.max(box.left - own.left, own.right - box.right);
    })""")
    assert len(overflows) > 20
    assert max(overflows) <= 0


def test_a_large_search_shows_its_first_part_and_its_plan(visit):
    page = visit("textbook/eight", "#step=1000", problem="far", heuristic="W", ties="earliest", weight=0.8)
    expect(page.locator("#notice")).to_contain_text("Only the first part of the search is shown")
    assert 0 < page.locator("#cards > g").count() < 200  # only those in view
    page.keyboard.press("End")
    page.keyboard.press("f")
    assert page.locator("#cards > g").count() > 2000
    page.keyboard.press("v")
    expect(page.locator("#link")).to_have_text("move 0 of 18")


def test_a_trace_steps_inside_a_notebook(visit):
    page = visit(None, html=prodsys.solve("blocks", trace=True).trace._repr_html_()).frame_locator("iframe")
    page.locator("#next").click()
    expect(page.locator("#say")).to_contain_text("S0 is selected")
