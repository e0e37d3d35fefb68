"""Run as a script, in the folder of a copy of the ledger: serves it with Fava until standard input closes.

The app holds the other end of that pipe, so however the app ends, even by a kill, Fava ends with it.
"""

import gc
import mimetypes
import os
import runpy
import shutil
import sys
import sysconfig
import threading
from importlib.util import find_spec
from pathlib import Path


def _leave_with_the_app(folder: Path) -> None:
    sys.stdin.buffer.read()
    os.chdir(folder.parent)  # Windows cannot delete a folder that is in use
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _prefix(path: Path) -> str:
    """It begins that of every path inside. With pathlib's own comparison Fava starts a fifth more slowly."""
    return os.path.normcase(path).rstrip(os.sep) + os.sep


def _confine_to(folder: Path) -> None:
    """Players can edit the ledger, and a ledger can name any file. Let it open its own folder only."""
    mimetypes.init()  # reads system files
    fava = find_spec("fava")
    libraries = [Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    libraries += [Path(entry) for entry in sys.path if entry.endswith(("-packages", "DLLs", ".zip"))]
    libraries += [Path(fava.origin).parents[1]] if fava and fava.origin else []
    libraries += [Path(sys.pycache_prefix)] if sys.pycache_prefix else []
    library_prefixes = tuple(map(_prefix, libraries))
    ours = _prefix(Path(__file__).resolve().parent)

    def audit(event: str, arguments: tuple[object, ...]) -> None:
        if event != "open" or not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        path = Path(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100 (installers link files in)
        flags = arguments[2]
        writing = isinstance(flags, int) and flags & (os.O_WRONLY | os.O_RDWR)
        is_library = _prefix(path).startswith(library_prefixes)
        may_read = is_library and not _prefix(path.resolve()).startswith(ours)
        if not _prefix(path).startswith(_prefix(folder)) and (writing or not may_read):
            raise PermissionError(f"The practice site may not open {path}")
        if path.suffix in (".py", ".pyc") and not is_library:
            raise PermissionError("The practice site runs no code of the ledger's")

    sys.addaudithook(audit)


if __name__ == "__main__":
    gc.set_threshold(20_000)
    threading.Thread(target=_leave_with_the_app, args=(Path.cwd(),), daemon=True).start()
    _confine_to(Path.cwd())
    runpy.run_module("fava.cli", run_name="__main__")
