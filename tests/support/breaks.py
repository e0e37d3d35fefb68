"""A person at their link, and each way in which they can be cut off from it."""

import contextlib
import time

import psutil
from playwright.sync_api import expect

from humanbase.benchmark.attendance import STALL_SECONDS
from tests.support.serving import served
from tests.support.terminals import BrowserTerminal
from tests.support.visiting import Line, heading, look

# Each is a method below. The person is away inside its `with`, and has their page again after it.
BREAKS = ("cut", "stalled_line", "stalled_desk", "reload", "second_tab", "hidden_tab")
LENGTH = STALL_SECONDS + 0.8
# Under Playwright every page claims to be in sight.
SET_HIDDEN = """value => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


class Link(contextlib.ExitStack):
    def __init__(self, study, log, window, code):
        super().__init__()
        self._study, self._log, self._window = study, log, window
        self.server, self._address = self.enter_context(served(study, log))
        self._line = self.enter_context(contextlib.closing(Line(self._address)))
        self.url = f"{self._line.address}/p/{code}"
        self.page = window()
        self.terminal = BrowserTerminal(self.page, self.url)
        self.away_from = self.away_until = time.monotonic()

    def most_time_since(self, moment):
        """What a clock may have counted. It pays back the first seconds of a stall afterwards."""
        return self.away_from - moment + max(STALL_SECONDS, time.monotonic() - self.away_until) + 0.3

    @contextlib.contextmanager
    def _away(self, notice=None, page=None):
        page, self.away_from = page or self.page, time.monotonic()
        yield
        if notice:
            expect(page.get_by_text(notice).filter(visible=True).first).to_be_visible()
            assert not page.evaluate("words => words.some(word => find(word))", ["Month", "Your answer"])
            self.terminal.settle(self.away_from + LENGTH - time.monotonic())
        self.away_until = time.monotonic()

    @contextlib.contextmanager
    def cut(self):
        with self._line.stalled():
            self._line.drop()
            with self._away("The clock has stopped"):
                yield

    @contextlib.contextmanager
    def stalled_line(self):
        with self._line.stalled(), self._away("The clock has stopped"):
            yield

    @contextlib.contextmanager
    def _stopped(self, process):
        process.suspend()
        try:
            with self._away("The clock has stopped"):
                yield
        finally:
            process.resume()

    def stalled_desk(self):
        children = psutil.Process(self.server.pid).children()
        (desk,) = (child for child in children if "humanbase.serve.participant" in child.cmdline())
        return self._stopped(desk)

    def stalled_server(self):
        return self._stopped(psutil.Process(self.server.pid))

    @contextlib.contextmanager
    def reload(self):
        self.page.goto("about:blank")
        with self._away():
            yield
        self.page.goto(self.url)

    @contextlib.contextmanager
    def second_tab(self):
        first, self.page = self.page, self._window()
        self.page.goto(self.url)
        heading(first, "The study is open in another tab")
        first.context.close()
        self.terminal.page = self.page
        self.away_from = self.away_until = time.monotonic()
        yield

    @contextlib.contextmanager
    def hidden_tab(self):
        self.page.evaluate(SET_HIDDEN, True)
        with self._away("while this tab is out of sight"):
            yield
        self.page.evaluate(SET_HIDDEN, False)
        expect(self.page.locator("body")).to_have_attribute("data-connection", "up")

    @contextlib.contextmanager
    def phone(self):
        phone = self._window(740, 360, has_touch=True, is_mobile=True)
        phone.goto(self.url)
        heading(self.page, "The study is open in another tab")
        with self._away("on a computer with a keyboard", phone):
            phone.keyboard.press("c")
            yield
        look(phone, "phone")
        phone.context.close()
        self.page.get_by_role("link", name="Continue here").click()

    @contextlib.contextmanager
    def restart(self, *, kill=False):
        family = psutil.Process(self.server.pid).children()
        self.server.kill() if kill else self.server.terminate()
        with self._away("server has stopped"):
            yield
        self.server.wait()
        psutil.wait_procs(family, timeout=15)
        port = self._address.rpartition(":")[2]
        self.server, _ = self.enter_context(served(self._study, self._log, "--port", port))
