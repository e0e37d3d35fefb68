"""The system programs that hosting needs, and whether this machine has them."""

import os
import platform
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from web_tasks.browser import BROWSER_VARIABLE
from web_tasks.errors import WebTaskError

NOVNC_VARIABLE = "HUMANBASE_NOVNC"

_PACKAGES = {"Xtigervnc": "tigervnc-standalone-server", "openbox": "openbox", "bwrap": "bubblewrap"}
_BROWSERS = ("chromium", "google-chrome", "google-chrome-stable", "microsoft-edge", "chromium-browser")
_NOVNC_FOLDERS = ("/usr/share/novnc", "/usr/local/share/novnc")
# `deploy` installs there where Chrome has no package. A user's own folder would be closed to the service.
_PLAYWRIGHT_FOLDER = Path("/opt/ms-playwright")
_FONTS = {"fonts-noto-core": "NotoSansDevanagari*", "fonts-noto-cjk": "NotoSans*CJK*"}


class HostingError(WebTaskError):
    """This machine cannot host a browser safely."""


def novnc_folder() -> Path | None:
    chosen = os.environ.get(NOVNC_VARIABLE)
    return next(filter(_is_usable_novnc, map(Path, [chosen] if chosen else _NOVNC_FOLDERS)), None)


def _is_usable_novnc(folder: Path) -> bool:
    """Only from version 1.3 does it take a socket that is already open."""
    client = folder / "core" / "rfb.js"
    return client.is_file() and (folder / "vendor").is_dir() and b"urlOrChannel" in client.read_bytes()


def browser_program() -> Path | None:
    chosen = os.environ.get(BROWSER_VARIABLE)
    playwrights = _PLAYWRIGHT_FOLDER.glob("chromium-*/chrome-linux*/chrome")
    found = map(shutil.which, [chosen] if chosen else [*_BROWSERS, *sorted(map(str, playwrights))[-1:]])
    return next((Path(program).resolve() for program in found if program and not _is_snap(program)), None)


def _is_snap(program: str) -> bool:
    """A snap cannot start inside another sandbox. Ubuntu's `chromium-browser` is a script that runs one."""
    with Path(program).open("rb") as file:
        return Path(program).resolve().name == "snap" or b"/snap/bin/" in file.read(4096)


def missing_packages() -> list[str]:
    """By their names in Debian."""
    missing = [package for program, package in _PACKAGES.items() if shutil.which(program) is None]
    missing += [] if novnc_folder() else ["novnc"]
    return missing + ([] if browser_program() else ["chromium"])


def missing_fonts() -> list[str]:
    """Without these packages the browser works, but shows many scripts as boxes."""
    fonts = Path("/usr/share/fonts")
    return [package for package, name in _FONTS.items() if not any(fonts.rglob(name))]


def require_programs() -> None:
    if sys.platform != "linux":
        raise HostingError("A browser can be hosted only on Linux; run `humanbase serve` on a Linux machine.")
    if missing := missing_packages():
        remedy = f"on Debian, install them with `sudo apt-get install {' '.join(missing)}`"
        raise HostingError(f"Programs for hosting a browser are missing; {ubuntu_remedy() or remedy}.")


def ubuntu_remedy() -> str:
    """Ubuntu's own packages and rules are not enough. Empty on any other system."""
    with suppress(OSError):
        if platform.freedesktop_os_release()["ID"] == "ubuntu":
            return "on Ubuntu, run `humanbase deploy --only-programs`"
    return ""


if __name__ == "__main__":
    # Ubuntu's Chromium is a snap.
    print(
        *(one for one in missing_packages() if not (one == "chromium" and ubuntu_remedy())), *missing_fonts()
    )
