"""The Python that has Inspect. It is never ours, since the two need different versions of pydantic."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock
from uv import find_uv_bin

from humanbase.errors import SECRET_VARIABLE
from humanbase.inspect.task import TaskSpec, UnfitTaskError

PINNED = ("inspect-ai==0.3.298", "inspect-evals==0.26.0")


def inspect_python(spec: TaskSpec) -> Path:
    """The one that the protocol names, or else that of an environment which is made on first use."""
    if sys.platform == "win32":
        raise UnfitTaskError("Inspect tasks run only on Linux and macOS; on Windows, run humanbase in WSL.")
    if spec.python is None:
        data = platformdirs.user_data_path("humanbase", appauthor=False)
        return made_environment(data / "-".join(PINNED).replace("==", "-"))
    path = spec.path(spec.python)
    for place in (path, path / "bin" / "python", path / "python", spec.python):
        if found := shutil.which(place):
            return Path(found).absolute()
    lack = "is not a Python, nor the folder of an environment" if path.exists() else "does not exist"
    raise UnfitTaskError(
        f"{path} {lack}; correct `python` under [inspect], or leave it out to have an environment made."
    )


def made_environment(folder: Path, packages: Sequence[str] = PINNED) -> Path:
    """Its Python. An environment counts as made only once a file says so, which is written last."""
    python, done = folder / "bin" / "python", folder / "installed"
    if done.exists() and python.exists():
        return python
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (done.exists() and python.exists()):
            print(
                f"Making an environment with uv in {folder}, with {' and '.join(packages)}. "
                "This is done once, and takes about a minute and 750 MB.",
                file=sys.stderr,
            )
            done.unlink(missing_ok=True)
            _uv("venv", "--allow-existing", "--no-project", "--python", sys.executable, folder)
            _uv("pip", "install", "--python", python, "--reinstall", "--compile-bytecode", *packages)
            done.touch()
    return python


def _uv(*arguments: str | Path) -> None:
    # A package may run code as it is installed. From the root, uv finds no project's settings.
    variables = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("UV_") or not SECRET_VARIABLE.search(name)
    }
    ran = subprocess.run(
        [find_uv_bin(), "--quiet", *arguments],
        cwd="/",
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if ran.returncode:
        raise UnfitTaskError(
            f"uv could not make an environment for Inspect ({' '.join(ran.stderr.split())[-400:]}); "
            "try again, or name one of your own with `python` under [inspect]."
        )
