"""What a participant does on the pages at their link, and a connection that can fail."""

import contextlib
import os
import socket
import threading
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def press(page, button, then=None):
    """Click a button, and wait for the next page, which has the heading `then`."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()
    if then:
        expect(page.get_by_role("heading", level=1)).to_contain_text(then)


def answer(page, *answers):
    """Answer questions in turn. A list holds a choice to click; a string is typed."""
    for given in answers:
        if isinstance(given, list):
            page.get_by_role("radio", name=given[0]).first.click()
        else:
            page.get_by_role("textbox").click()
            page.keyboard.type(given)
        press(page, "Continue")


def look(page, name):
    """The page must pass axe-core and fit the window's width. PICTURES names a folder for screenshots."""
    found = Axe().run(page).response["violations"]
    assert [(one["id"], one["nodes"][0]["html"]) for one in found] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("PICTURES"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def heading(page, words):
    expect(page.get_by_role("heading", level=1)).to_contain_text(words)


def both_widths(page, name):
    look(page, name)
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    look(page, f"{name}-phone-dark")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(size)


def copied(page):
    return page.evaluate("navigator.clipboard.readText()")


class Line:
    """Passes connections on to a server on loopback. In a stall, bytes wait and arrive afterwards.

    `carried` has the bytes of each connection, one direction at a time.
    """

    def __init__(self, address):
        self._server = ("127.0.0.1", urlsplit(address).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets = []
        self.carried = []
        threading.Thread(target=self._accept, daemon=True).start()

    @contextlib.contextmanager
    def stalled(self):
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def drop(self):
        """Only the connections that are open now, and not one that the page makes in answer."""
        dropped, self._sockets = self._sockets, []
        for one in reversed(dropped):
            with contextlib.suppress(OSError), one:
                one.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._sockets.append(self._listener)
        self.drop()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                try:
                    far = socket.create_connection(self._server)
                except ConnectionError:
                    near.close()
                    continue
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        self.carried.append(carried := bytearray())
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                carried += data
                self._flowing.wait()
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
