import pytest
from playwright.sync_api import expect, sync_playwright

from tests.end_to_end.terminals import PATIENCE_SECONDS


@pytest.fixture
def window(launch_options):
    """Opens a participant's own browser. No page may fail, or load anything from another host."""
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    errors, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options)

        def open_window(width=1366, height=650, **options):
            context = browser.new_context(viewport={"width": width, "height": height}, **options)
            context.set_default_timeout(PATIENCE_SECONDS * 1000)
            context.grant_permissions(["clipboard-read", "clipboard-write"])
            context.on("weberror", lambda error: errors.append(error.error))
            context.on("request", lambda request: requests.append(request.url))
            return context.new_page()

        yield open_window
    assert errors == []
    assert [url for url in requests if "://127.0.0.1:" not in url] == []
