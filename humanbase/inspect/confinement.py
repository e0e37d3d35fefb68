"""What a task's code is given: its variables, its cache and, in a sandbox, its files."""

import os
import site
import sys
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Self

import platformdirs

from humanbase.benchmark.run_data import Stored
from humanbase.inspect.task import TaskSpec, UnfitTaskError
from sessions.people.identity_store import IDENTITIES_FILE
from sessions.people.invitation_sheet import SHEET_FILE
from sessions.people.join_keys import KEY_FILE
from sessions.record.values import fingerprint
from sessions.study import DATABASE_FILE, PROTOCOL_FILE
from web_tasks.hosting.programs import ubuntu_remedy
from web_tasks.hosting.sandbox import python_files, sandbox_problem, sandboxed

WORKER = Path(__file__).with_name("worker")
# Inside a sandbox.
SCRATCH, CACHE_COPY, _CACHE_LINKS = "/tmp/inspect-scratch", "/cached", "/tmp/inspect-cache"

# What a download needs. A proxy's address may hold a password, and is then left out.
_FOR_DOWNLOADS = (
    *("HF_ENDPOINT", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
)
_FIXED = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHON_DOTENV_DISABLED": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # The loaded process is forked, which threads do not survive.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}
_OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
_STUDYS_OWN = (DATABASE_FILE, IDENTITIES_FILE, PROTOCOL_FILE, SHEET_FILE, KEY_FILE)
_SYSTEMS_OWN = ("/proc", "/sys", "/dev", "/etc", "/usr/share")


class Needs(Stored):
    """What a task was seen to need outside a sandbox, before any player had sent it anything."""

    program: str
    prefixes: list[str]
    # Where its code and data lie. A file elsewhere is shown only if the protocol names it.
    places: list[str]
    files: Sequence[str] = ()

    def with_files(self, files: Iterable[str]) -> Self:
        near = [file for file in files if any(map(Path(file).is_relative_to, self.places))]
        return self.model_copy(update={"files": sorted({*self.files, *near})})


class Confinement:
    def __init__(self, spec: TaskSpec, python: Path) -> None:
        self._spec, self._python = spec, python
        file, name = spec.file_and_name()
        home = platformdirs.user_cache_path("humanbase", appauthor=False) / "inspect"
        self.cache = home / fingerprint([str(file), name])
        given = fingerprint([str(python), str(spec.working_folder), repr(sorted(spec.arguments.items()))])
        self._needs_file = home / f"{self.cache.name}-{given}.json"

    def variables(self, scratch: str, *, offline: bool) -> dict[str, str]:
        """Only these reach the task, so no key does. Data sets are kept, and all else is in `scratch`."""
        own = {"HOME": scratch, "TMPDIR": scratch, "XDG_CACHE_HOME": str(self.cache)}
        own |= {"HF_HOME": str(self.cache / "huggingface"), "NLTK_DATA": str(self.cache / "nltk")}
        own["PYTHONUSERBASE"] = site.getuserbase()
        if offline:
            return _FIXED | _OFFLINE | own | {"PATH": f"{self._python.parent}:/usr/bin:/bin"}
        passed = {name: value for name in _FOR_DOWNLOADS if "@" not in (value := os.environ.get(name, "@"))}
        path = os.pathsep.join([str(self._python.parent), *os.get_exec_path()])
        return _FIXED | passed | own | {"PATH": path}

    def needs(self) -> Needs | None:
        try:
            return Needs.model_validate_json(self._needs_file.read_bytes())
        except (OSError, ValueError):
            return None

    def remember(self, needs: Needs) -> None:
        earlier = self.needs()
        needs = needs.with_files(earlier.files if earlier else ())
        if needs != earlier:
            draft = self._needs_file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
            draft.write_text(needs.model_dump_json(), encoding="utf-8")
            draft.replace(self._needs_file)

    def tasks_own(self, paths: Iterable[str], scratch: str = SCRATCH) -> list[str]:
        """Those that a sandbox may show. Hidden files are where keys are kept."""
        elsewhere = (*_SYSTEMS_OWN, scratch, str(self.cache))
        return [
            str(path)
            for path in map(Path, paths)
            if not any(map(path.is_relative_to, elsewhere))
            and not self._is_private(path)
            and not self._is_private(Path(os.path.realpath(path)))
        ]

    def _is_private(self, path: Path) -> bool:
        shared = len(Path(os.path.commonpath([path, self._spec.working_folder])).parts)
        return path.name.startswith(_STUDYS_OWN) or any(part.startswith(".") for part in path.parts[shared:])

    def in_sandbox(self, arguments: Sequence[str]) -> list[str]:
        if (needs := self.needs()) is None:
            raise UnfitTaskError(f"{self._needs_file} has gone, which lists the task's files; try again.")
        folder = self._spec.working_folder
        python = python_files(needs.program, needs.prefixes)
        options: list[str | Path] = ["--dir", folder, "--chdir", folder]
        options += ["--ro-bind", self.cache, CACHE_COPY, "--dir", SCRATCH]
        # The cache keeps its path, which libraries store, and takes its room from the sandbox's own folder.
        options += ["--dir", _CACHE_LINKS, "--symlink", _CACHE_LINKS, self.cache]
        for name, value in self.variables(SCRATCH, offline=True).items():
            options += ["--setenv", name, value]
        named = [self._spec.path(name) for name in self._spec.files]
        if absent := next((path for path in named if not path.exists()), None):
            raise UnfitTaskError(f"There is no {absent}; check `files` under [inspect].")
        for key, paths in (("python", python), ("files", named)):
            if whole := next(filter(self._shows_too_much, paths), None):
                raise UnfitTaskError(
                    f"Through {whole}, the task would see the study or your home folder; "
                    f"let `{key}` under [inspect] name something that lies in a folder of its own."
                )
        readable = [*python, WORKER, *map(Path, needs.files), *named]
        return sandboxed([needs.program, *arguments], readable=readable, options=options)

    def _shows_too_much(self, path: Path) -> bool:
        wholes = (self._spec.folder.resolve(), Path.home().resolve())
        real = path.resolve()
        return real.name.startswith(_STUDYS_OWN) or any(whole.is_relative_to(real) for whole in wholes)


@cache
def _sandbox_problem() -> str:
    return sandbox_problem() if sys.platform == "linux" else "this is not Linux"


def can_sandbox() -> bool:
    return not _sandbox_problem()


def require_sandbox() -> None:
    if problem := _sandbox_problem():
        remedy = ubuntu_remedy() or "install bubblewrap on a Linux machine that allows user namespaces"
        raise UnfitTaskError(
            f"The sandbox does not start ({problem}), and no Inspect task is played by link without one; "
            f"{remedy}."
        )
