"""Running a program under bubblewrap, where it sees only the system's programs."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from web_tasks.hosting.programs import HostingError, require_programs, ubuntu_remedy

Arguments = Sequence[str | Path]

INSIDE_SCRIPT = Path(__file__).with_name("inside.py")

# Not the whole of /usr: containers keep their work in /usr/src, and people theirs in /usr/local.
_SYSTEM = (
    *(f"{top}/{name}" for top in ("/usr", "") for name in ("bin", "sbin", "lib", "lib32", "lib64")),
    *("/usr/libexec", "/usr/share", "/usr/local/share/fonts", "/var/cache/fontconfig"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache"),
)
# These hold the reference answers, and may be installed among Python's libraries.
_HIDDEN_PACKAGES = ("web_tasks", "webarena_verified")
_ENVIRONMENT = {"PATH": "/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}
TEMPORARY_FOLDERS = ("/tmp", "/dev/shm")
TEMPORARY_BYTES = 512 * 2**20
# A program that is still ending may add a file while the folder is being removed.
_REMOVE_AT_END = 'trap "" HUP INT TERM; read _; for _ in 1 2 3 4 5; do rm -rf -- "$0" && exit; sleep 1; done'


def sandboxed(command: Arguments, *, readable: Iterable[Path] = (), options: Arguments = ()) -> list[str]:
    """The command in a sandbox with no network, which ends with the process that starts it."""
    bwrap = shutil.which("bwrap") or "bwrap"
    arguments: list[str | Path] = [bwrap, "--unshare-all", "--unshare-user"]
    # Also under root, which Chromium's own sandbox refuses to run as.
    arguments += ["--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--hostname", "localhost"]
    arguments += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    size = ["--size", str(TEMPORARY_BYTES)] if _limits_folders(bwrap) else []
    for folder in TEMPORARY_FOLDERS:
        arguments += [*size, "--tmpfs", folder]
    shown = [*map(Path, _SYSTEM), *readable]
    for path in shown:
        arguments += ["--ro-bind-try", path, path]
    for path in _hidden_among(shown):
        arguments += ["--tmpfs", path, "--remount-ro", path]
    for name, value in _ENVIRONMENT.items():
        arguments += ["--setenv", name, value]
    arguments += ["--chdir", "/tmp", *options, "--remount-ro", "/dev", "--remount-ro", "/", "--", *command]
    return list(map(str, arguments))


@cache
def _limits_folders(bwrap: str) -> bool:
    """Ubuntu 22.04's bubblewrap cannot. There, the guard ends a sandbox that fills its folders."""
    with contextlib.suppress(OSError):
        return b"--size" in subprocess.run([bwrap, "--help"], capture_output=True, check=False).stdout
    return True


def _hidden_among(shown: list[Path]) -> Iterator[Path]:
    for spec in filter(None, map(find_spec, _HIDDEN_PACKAGES)):
        package = Path(spec.origin or "").parent.resolve()
        for path in shown:
            if package.is_relative_to(real := path.resolve()):
                yield path / package.relative_to(real)


def python_files(
    program: str = sys.executable, prefixes: Iterable[str] = (sys.base_prefix, sys.prefix)
) -> list[Path]:
    """What a Python needs to start. Never a whole prefix, which may be a home or a project's folder."""
    programs = dict.fromkeys(path.parent for path in _links(Path(program)))
    parts = [
        Path(prefix, part) for prefix in dict.fromkeys(prefixes) for part in ("lib", "lib64", "pyvenv.cfg")
    ]
    return [*programs, *parts]


def _links(path: Path) -> Iterator[Path]:
    yield path
    if path.is_symlink():
        yield from _links(Path(os.path.normpath(path.parent / path.readlink())))


def sandbox_problem() -> str:
    """Why no sandbox starts. Empty if one does."""
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    trial = subprocess.run(sandboxed(["true"]), env={}, capture_output=True, text=True, check=False)
    return (trial.stderr.strip() or "no message") if trial.returncode else ""


def require_sandbox() -> None:
    """Raise unless every program is installed and a sandbox really starts."""
    require_programs()
    if problem := sandbox_problem():
        remedy = ubuntu_remedy() or "see docs/hosting.md"
        raise HostingError(
            f"The sandbox does not start ({problem}), and no browser is hosted "
            f"without one. The system must allow user namespaces; {remedy}."
        )


class SandboxedProcess:
    """A command in a sandbox. It says that it is ready by printing a line."""

    def __init__(self, arguments: Sequence[str], pass_fds: Sequence[int] = ()) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
        self._process = subprocess.Popen(
            arguments,
            env={},
            pass_fds=pass_fds,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    async def ready(self, name: str, seconds: float = 120) -> None:
        assert self._process.stdout
        line = asyncio.to_thread(os.read, self._process.stdout.fileno(), 100)
        with contextlib.suppress(TimeoutError):
            if await asyncio.wait_for(line, seconds):
                return
        self._log.seek(0)
        said = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise HostingError(f"{name} did not start ({said or 'no message'}); run `humanbase doctor`.")

    def stop(self) -> None:
        with self._process, self._log:
            self._process.send_signal(signal.SIGKILL)


class SeatFolder:
    """A private temporary folder. A small process removes it when this one ends, however that happens."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="humanbase-seat-")).resolve()
        self._descriptor = os.open(self.path, os.O_PATH)
        self._remover = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVE_AT_END, self.path],
            env=_ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def socket_address(self, name: str) -> str:
        """A short way to a socket in the folder, since an address holds only 107 bytes."""
        return f"/proc/self/fd/{self._descriptor}/{name}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)
        self._remover.communicate()
