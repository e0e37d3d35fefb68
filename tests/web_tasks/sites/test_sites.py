import os
import re
import sys

import pytest
from playwright.async_api import async_playwright

from tests.support.stand_in import StandIn
from web_tasks.browser.launch import launch
from web_tasks.browser.windows import Bounds, arrange
from web_tasks.errors import WebTaskError
from web_tasks.sites.addresses import Site, SiteDownError, normalise_address
from web_tasks.sites.health import check_site
from web_tasks.sites.recipes import Address
from web_tasks.sites.remains import Remains
from web_tasks.sites.resets import reset_at_address
from web_tasks.sites.starting import Setting
from web_tasks.sites.tables import find_site, require_sites


async def reset(site, command, folder, seconds=60):
    setting = Setting(site.name, folder, os.environ, Remains(folder))
    async with reset_at_address(Address(site.url, command), setting, seconds):
        pass


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" HTTP://Shop.Example:7770// ", "http://shop.example:7770"),
        ("shop.example:7770", "http://shop.example:7770"),
        ('"https://shop.example:443/Admin/"', "https://shop.example/Admin"),
        ("http://shop.example:8080", "http://shop.example:8080"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_addresses_are_spelled_as_the_browser_spells_them(typed, address):
    assert normalise_address(typed, "It") == address


@pytest.mark.parametrize(
    "typed", ["ftp://a", "http://", "http://a:port", "a b", "http://me:hush@a", "http://[1"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(WebTaskError, match="http://HOST:PORT") as error:
        normalise_address(typed, "It")
    assert "hush" not in str(error.value)


def test_the_protocol_comes_before_browsergyms_variables_and_those_before_upstreams():
    environ = {
        "GITLAB": "a.example",
        "WA_GITLAB": "b.example",
        "WA_FULL_RESET": "r.example",
        "HOME": "c.example",
    }
    assert find_site("gitlab", {}, {"GITLAB": "a.example"}).url == "http://a.example"
    from_variables, from_protocol = (
        find_site("gitlab", table, environ) for table in ({}, {"url": "p.example"})
    )
    assert from_variables.addresses == [Address("http://b.example", reset_url="http://r.example/reset")]
    assert from_protocol.addresses == [Address("http://p.example")]
    assert find_site("home", {}, environ) is None
    assert find_site("shopping_admin", {"url": "a.example"}, {}).url == "http://a.example/admin"


def test_what_is_missing_is_named():
    with pytest.raises(WebTaskError, match="for map and reddit"):
        require_sites(["map", "gitlab", "reddit"], {"gitlab": {"url": "a.example"}}, {})
    with pytest.raises(WebTaskError, match="set the variable WORD"):
        find_site("gitlab", {"url": "a.example", "password_env": "WORD"}, {})


async def test_a_site_that_redirects_to_its_other_name_is_caught(gitlab):
    gitlab.redirects["/"] = f"http://localhost:{gitlab.server_port}/"
    with pytest.raises(SiteDownError, match=r"redirects to http://localhost:.*right answers fail"):
        await check_site(Site("gitlab", gitlab.url))


async def test_a_stopped_site_is_reported():
    site = StandIn("gitlab")
    site.stop()
    with pytest.raises(SiteDownError, match="does not answer"):
        await check_site(Site("gitlab", site.url))


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.subprocess
async def test_a_reset_command_runs_in_the_study_folder(gitlab, tmp_path, as_text):
    code = "open('done', 'x')"
    command = f'"{sys.executable}" -c "{code}"' if as_text else (sys.executable, "-c", code)
    await reset(gitlab, command, tmp_path)
    assert (tmp_path / "done").exists()


@pytest.mark.subprocess
async def test_upstreams_command_is_found_where_the_environment_is_not_active(gitlab, tmp_path, monkeypatch):
    """That is how `scripts/run` starts the app. With `--help`, the command stops before it needs Docker."""
    command = "webarena-verified env setup init --site map --data-dir 1"
    monkeypatch.setenv("PATH", str(tmp_path))
    await reset(gitlab, f"{command} --help > said", tmp_path)
    said = (tmp_path / "said").read_text(encoding="utf-8")
    assert [word for word in command.split() if word not in said and not word.isdecimal()] == []


@pytest.mark.parametrize(
    ("command", "seconds", "complaint"),
    [
        ((sys.executable, "-c", "raise SystemExit('no docker')"), 60, r"status 1 \(no docker\)"),
        ((sys.executable, "-c", "import time; time.sleep(600)"), 0.2, "was not back"),
        (("./no-such-program",), 60, "could not start"),
    ],
)
@pytest.mark.subprocess
async def test_a_reset_that_fails_says_why(gitlab, tmp_path, command, seconds, complaint):
    with pytest.raises(SiteDownError, match=complaint):
        await reset(gitlab, command, tmp_path, seconds)


def test_the_windows_fit_a_laptop_without_overlapping():
    screen = Bounds(0, 25, 1366, 743)
    assert arrange(screen, "companion") == (Bounds(86, 145, 1280, 623), Bounds(86, 25, 1280, 120))
    # That leaves too little for an ordinary terminal, so the strip shows the task.
    assert arrange(screen, "beside") == (Bounds(546, 145, 820, 623), Bounds(546, 25, 820, 120))
    assert arrange(Bounds(0, 0, 1920, 1080), "beside") == (Bounds(768, 0, 1152, 1080), None)


async def test_the_browser_lacks_our_costly_features_and_still_lacks_playwrights(browser_program):
    async with async_playwright() as playwright:
        browser, _ = await launch(playwright, headless=True)
        devtools = await browser.new_browser_cdp_session()
        command = (await devtools.send("SystemInfo.getInfo"))["commandLine"]
        await browser.close()
    playwrights, heeded = (
        set(found.split(",")) for found in re.findall(r"--disable-features=(\S+)", command)
    )
    assert heeded - {"WebUIOmniboxPopup", "WebUIOmniboxAimPopup"} == playwrights < heeded
