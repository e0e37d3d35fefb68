"""Tell the errors that users can put right from the program's own faults, and log the latter."""

import errno
import os
import re
import traceback
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


class UserError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""

    explained = True


def is_explained(error: BaseException) -> bool:
    """Whether the error's own message is all that a user needs. A library's error class says so itself."""
    return getattr(error, "explained", False) is True


def explain(error: BaseException) -> str:
    """What to tell the user. An error that nobody foresaw is written to a log file first."""
    if is_explained(error):
        return str(error)
    if isinstance(error, OSError) and error.filename and error.strerror:
        return (
            f"Cannot use {error.filename} ({error.strerror}); check the name, your rights and the free space."
        )
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk that was being written to is full; free some space and try again."
    return (
        "humanbase met an unexpected problem and had to stop. Every step that you saw is saved: "
        f"start it again in the same way to carry on. {log_notice(error)}"
    )


def log_notice(error: BaseException) -> str:
    """Write the error to a log file, and say where."""
    try:
        return f"The details are in {_write_log(error)}."
    except OSError:
        return f"No log could be written ({type(error).__name__})."


def _write_log(error: BaseException) -> Path:
    text = "".join(traceback.format_exception(error))
    for name, value in os.environ.items():
        if SECRET_VARIABLE.search(name) and len(value) >= 8:
            text = text.replace(value, f"<{name}>")
    folder = platformdirs.user_log_path("humanbase", appauthor=False, ensure_exists=True)
    path = folder / f"error-{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.getpid()}.log"
    path.touch(mode=0o600)
    path.write_text(text, encoding="utf-8", errors="backslashreplace")
    return path
