"""The page as students and lecturers use it, in Chromium and in Firefox."""

from functools import cache
from pathlib import Path

import pytest

import prodsys
from tests.pictures import browsers

PHONE, PHONE_ON_ITS_SIDE, LAPTOP, PROJECTOR = (390, 720), (720, 390), (1366, 768), (1920, 1080)
SEARCHES = {
    "astar": ("textbook/eight", {"strategy": "astar", "ties": "earliest"}),
    "reopening": ("textbook/reexpansion", {}),
    "bfs": ("sokoban", {"strategy": "bfs", "trace_limit": 60}),
    "beam": ("fifteen", {"strategy": "beam", "width": 3, "trace_limit": 30, "max_expansions": 40}),
    "backward": ("blocks", {"direction": "backward"}),
    "both": ("textbook/eight", {"direction": "both"}),
    "backjump": ("textbook/queens", {"strategy": "backjump", "set": "N=6"}),
    "lists": ("blocks", {"strategy": "backtrack-lists"}),
    "idastar": ("textbook/eight", {"strategy": "idastar"}),
    "climbing": ("textbook/eight", {"strategy": "hill-climbing", "heuristic": "P"}),
    "andor": ("counterfeit", {}),
    "game": ("tictactoe", {"bound": 2}),
}
UNREADABLE = f"most => {{ {Path(__file__).with_name('unreadable.js').read_text('utf-8')} return unreadable(most); }}"


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture(scope="module")
def page_of(tmp_path_factory):
    @cache
    def page_of(search):
        (rules, options), file = SEARCHES[search], tmp_path_factory.mktemp("page") / "run.html"
        prodsys.solve(rules, report=file, engine="python", **options)
        return file

    return page_of


@pytest.fixture
def visit(browser, page_of):
    def visit(search, link="", size=LAPTOP):
        browser.resize(*size)
        browser.open(page_of(search), link)
        return browser

    browser.errors.clear()
    yield visit
    assert not browser.errors


def step(page):
    return int(page.text("#link").split()[1])


def box(page, selector):
    return page.run("selector => document.querySelector(selector).getBoundingClientRect().toJSON()", selector)


def is_inside(inner, outer):
    return all(
        outer[low] <= inner[low] and inner[high] <= outer[high] for low, high in [("left", "right"), ("top", "bottom")]
    )


@pytest.mark.parametrize("search", SEARCHES)
def test_each_node_that_a_sentence_names_can_be_read_on_any_screen(visit, search):
    page = visit(search)
    for size in (PHONE, PHONE_ON_ITS_SIDE, LAPTOP, PROJECTOR):
        page.resize(*size)
        assert not page.run(UNREADABLE, 8), size
    page.resize(*PHONE)
    page.press("p")
    assert not page.run(UNREADABLE, 8), "while predicting"


def test_the_first_chip_is_right_no_more_often_than_chance(visit):
    always_first = """() => {
        const asked = [];
        for (let number = 0; number + 1 < data.steps.length; number++) {
            go(number);
            const question = quiz.question(number + 1);
            if (!question) continue;
            const good = question.choices.filter(choice => choice.verdict !== "wrong").map(choice => choice.text);
            for (const list of [$("choices"), ...document.querySelectorAll("#lists .chips")]) {
                const chips = [...list.querySelectorAll(":not(.more)")].map(chip => chip.textContent);
                const share = chips.filter(chip => good.includes(chip)).length / chips.length;
                if (share) asked.push([list.id || "list", good.includes(chips[0]), share]);
            }
        }
        return asked;
    }"""
    for search in ("game", "backjump", "bfs", "beam"):
        asked = visit(search, "#predict").run(always_first)
        for place in ("choices", "list"):
            hits, chances = zip(*(each[1:] for each in asked if each[0] == place), strict=True)
            deviation = sum(chance * (1 - chance) for chance in chances) ** 0.5
            assert sum(hits) <= sum(chances) + 2.5 * deviation < len(hits), (search, place)


def test_a_wrong_guess_gets_a_reason_and_a_tie_is_as_good(visit):
    page = visit("astar", "#step=1&predict")
    assert page.run("() => $('view-plan').disabled && $('scrub').disabled")
    page.click("#choices button", "S1")
    assert page.text("#feedback") == "✗ S1 has f = 6, and another has less."
    page.click("#cards [data-name=S0]")
    assert page.text("#feedback") == "✗ S0 is in CLOSED."
    page.click("#cards [data-name=S2]")
    assert "Ties go to the earlier entry" in page.text("#question")
    page.click("#choices button", "S5")
    assert page.text("#feedback") == "✓ S5 is as good, but ties go to the earlier entry, so S4 is selected."
    assert (step(page), page.text("#score")) == (3, "1 of 2 right at the first try.")


def test_each_question_counts_once(visit):
    page = visit("astar", "#step=1&predict")
    page.click("#choices button", "S2", times=2)
    assert (step(page), page.text("#score")) == (2, "1 of 1 right at the first try.")
    page.click("#back")
    page.click("#choices button", "S2")
    page.click("#next", times=2)
    page.click("#back")
    page.click("#choices button", "S4")
    assert (step(page), page.text("#score")) == (3, "1 of 2 right at the first try, 1 revealed.")


def test_feedback_is_in_view_on_a_phone(visit):
    for size in (PHONE, PHONE_ON_ITS_SIDE):
        page = visit("game", "#step=5&predict", size)
        wrong = page.run("() => quiz.question(6).choices.find(choice => choice.verdict === 'wrong').text")
        page.click("#choices button", wrong)
        assert page.text("#feedback").startswith("✗")
        assert is_inside(box(page, "#feedback"), box(page, "#words"))
        assert box(page, "#words")["bottom"] <= box(page, "footer")["top"] + 1 < size[1]
        assert box(page, "#canvas")["height"] > 280


def test_tab_goes_round_the_whole_page_and_enter_picks_a_node(visit):
    page, reached = visit("astar", "#step=1"), []
    page.run("() => $('view-search').focus()")
    while len(reached) < 40 and "source" not in reached:
        page.press("Tab")
        reached.append(page.run("() => document.activeElement.id || document.activeElement.dataset.name"))
    wanted = ["view-plan", "predict", "S0", "S3", "zoom-fit", "first", "next", "scrub", "speed", "source"]
    assert [each for each in reached if each in wanted] == wanted
    page.run("() => document.querySelector('#cards [data-name=S2]').focus()")
    page.press("Enter")
    assert step(page) == 2
    page.run("() => $('back').focus()")
    page.press(" ")
    assert step(page) == 1


def test_a_control_that_was_clicked_gives_up_the_keys(visit):
    page = visit("astar")
    page.click("#predict", times=2)
    page.press(" ")
    assert (page.text("#play"), page.run("() => $('predict').checked")) == ("Pause", False)
    page.click("#last")
    page.click("#back")
    page.run("() => $('speed').focus()")  # as it stays after a choice with the mouse
    page.press("ArrowRight")
    assert (step(page), page.run("() => $('speed').value")) == (7, "1200")
    page.press("V")
    assert page.text("#link") == "move 0 of 5"
    page.press("P")
    assert page.text("#link") == "step 7 of 7"


def test_fit_always_fits_and_current_finds_the_step_again(visit):
    page = visit("bfs", "#step=50")
    assert page.texts(".folded")
    for _ in range(2):
        page.press("F")
        assert len(page.texts("#cards > g")) == page.run("() => data.steps[50].nodes")
        assert is_inside(box(page, "#cards"), box(page, "#canvas"))
        assert box(page, "#halo")["width"] >= 14
    page.press("C")
    assert is_inside(box(page, "#halo"), box(page, "#canvas"))
    assert box(page, "#halo")["width"] > 100
