"""The system programs that hosting needs, and whether this machine has them."""

import os
import shutil
import sys
from pathlib import Path

from web_tasks.browser.launch import BROWSER_VARIABLE
from web_tasks.errors import WebTaskError

NOVNC_VARIABLE = "HUMANBASE_NOVNC"

_PACKAGES = {"Xtigervnc": "tigervnc-standalone-server", "openbox": "openbox", "bwrap": "bubblewrap"}
_BROWSERS = ("chromium", "google-chrome", "google-chrome-stable", "microsoft-edge", "chromium-browser")
_FONTS = {"fonts-noto-core": "NotoSansDevanagari*", "fonts-noto-cjk": "NotoSans*CJK*"}


class HostingError(WebTaskError):
    """This machine cannot host a browser safely."""


def novnc_folder() -> Path | None:
    folder = Path(os.environ.get(NOVNC_VARIABLE) or "/usr/share/novnc")
    return folder if (folder / "core" / "rfb.js").is_file() and (folder / "vendor").is_dir() else None


def browser_program() -> Path | None:
    chosen = os.environ.get(BROWSER_VARIABLE)
    found = (shutil.which(name) for name in ([chosen] if chosen else _BROWSERS))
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
        raise HostingError(
            "Programs for hosting a browser are missing; on Debian, install them with "
            f"`sudo apt-get install {' '.join(missing)}`."
        )


if __name__ == "__main__":
    print(*missing_packages(), *missing_fonts())
