"""Chromium and Firefox behind one small interface. Input is the browser's own, so it has all its default effects."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import pytest
from playwright.sync_api import sync_playwright
from websockets.sync.client import connect


class Browser:
    _visits = count()

    def open(self, file, link=""):
        """Always afresh. The page that is left may still be about to change its address, which would interfere."""
        self.run("() => { history.replaceState = () => {}; }")
        self.navigate(f"{file.as_uri()}?{next(self._visits)}{link}")

    def text(self, selector):
        return self.run("selector => document.querySelector(selector).textContent", selector)

    def texts(self, selector):
        return self.run("selector => [...document.querySelectorAll(selector)].map(each => each.textContent)", selector)

    def click(self, selector, text="", times=1):
        """The middle of the first element with that text."""
        middle = """([selector, text]) => {
            const found = [...document.querySelectorAll(selector)].find(each => each.textContent.includes(text));
            const { x, y, width, height } = found.getBoundingClientRect();
            return [Math.round(x + width / 2), Math.round(y + height / 2)];
        }"""
        self.click_at(*self.run(middle, [selector, text]), times)


class Chromium(Browser):
    def __init__(self, page):
        self._page, self.errors = page, []
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def navigate(self, url):
        self._page.goto(url)

    def resize(self, width, height):
        self._page.set_viewport_size({"width": width, "height": height})

    def run(self, function, argument=None):
        return self._page.evaluate(function, argument)

    def click_at(self, x, y, times):
        self._page.mouse.click(x, y, click_count=times)

    def press(self, key):
        self._page.keyboard.press(key)


class Firefox(Browser):
    """Over WebDriver BiDi, which needs no driver: https://www.w3.org/TR/webdriver-bidi/"""

    KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "End": "\ue010", "ArrowRight": "\ue014"}  # noqa: RUF012

    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(timeout=60))).get("id") != number:
            if message["type"] == "event" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def navigate(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def resize(self, width, height):
        self._send("browsingContext.setViewport", context=self._context, viewport={"width": width, "height": height})

    def run(self, function, argument=None):
        expression = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        answer = self._send(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def _perform(self, device, actions):
        self._send(
            "input.performActions", context=self._context, actions=[{"type": device, "id": device, "actions": actions}]
        )

    def click_at(self, x, y, times):
        click = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *click * times])
        self._send("input.releaseActions", context=self._context)  # so that the next click counts as a first one

    def press(self, key):
        self._perform("key", [{"type": kind, "value": self.KEYS.get(key, key)} for kind in ("keyDown", "keyUp")])


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"there is no `{names[0]}` on the PATH")


@contextmanager
def chromium(profile):
    program = installed("chromium")
    with sync_playwright() as playwright:
        yield Chromium(playwright.chromium.launch(executable_path=program).new_page(reduced_motion="reduce"))


@contextmanager
def firefox(profile):
    command = [installed("firefox-esr", "firefox"), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    (profile / "user.js").write_text('user_pref("ui.prefersReducedMotion", 1);')
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            server, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + 120
            while not (server.exists() and server.read_text().rstrip().endswith("}")):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(server.read_text()))
            with connect(address, max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
