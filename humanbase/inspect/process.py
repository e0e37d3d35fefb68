"""The process that has a task loaded, and the connection to each fork of it."""

import json
import os
import socket
import subprocess
import tempfile
import threading
import weakref
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from humanbase.inspect.confinement import CACHE_COPY, SCRATCH, WORKER, Confinement, Needs
from humanbase.inspect.task import InspectFaultError, TaskSpec, UnfitTaskError
from sessions.record.values import Json

# Loading may download a data set.
LOAD_SECONDS = 1800.0
SILENT_SECONDS = 180.0
# What a sample in a sandbox may add to the loaded task.
SAMPLE_BYTES = 10**9
_LONGEST_LINE = 256 * 2**20


class Connection:
    """To one fork, which ends with all its children when this is closed or we are gone."""

    def __init__(self, worker: "Worker") -> None:
        self.worker = worker
        self._socket, theirs = socket.socketpair()
        self._lifeline, their_lifeline = socket.socketpair()
        self._reader = self._socket.makefile("rb")
        with theirs, their_lifeline:
            worker.fork([theirs.fileno(), their_lifeline.fileno()])

    def begin(self, **request: Any) -> None:
        self.send(**request)
        try:
            self.worker.note_loaded(self.receive(LOAD_SECONDS))
        except InspectFaultError as error:
            if self._lifeline.fileno() < 0:
                raise
            raise self.worker.failed(error) from None

    def send(self, **message: Any) -> None:
        # If the fork has gone, the next `receive` says so.
        with suppress(OSError):
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self, seconds: float | None = None) -> Json:
        seconds = seconds or SILENT_SECONDS
        try:
            self._socket.settimeout(seconds)
            message: Json = json.loads(self._reader.readline(_LONGEST_LINE))
        except TimeoutError:
            raise InspectFaultError(f"The task's code gave no answer in {seconds:g} seconds.") from None
        except (OSError, ValueError):
            raise InspectFaultError("The process that runs the task has ended.") from None
        for kind, error in (("unfit", UnfitTaskError), ("fault", InspectFaultError)):
            if kind in message:
                raise error(message[kind], message.get("details", ""))
        return message

    def close(self) -> None:
        """It wakes a thread that waits in `receive`."""
        self._lifeline.close()
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.close()
        self._socket.close()


class Worker:
    """It ends once nothing refers to it, or with this process, however that ends."""

    def __init__(self, spec: TaskSpec, python: Path, confinement: Confinement) -> None:
        self.is_sandboxed, self.confinement = spec.sandboxed, confinement
        self.files: dict[str, object] = {}
        self._python = python
        self._has_failed = False
        confinement.cache.mkdir(parents=True, exist_ok=True)
        kept = ExitStack()
        weakref.finalize(self, kept.close)
        self._log = kept.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._control, theirs = socket.socketpair()
        lifeline, their_lifeline = socket.socketpair()
        kept.enter_context(self._control)
        kept.enter_context(lifeline)
        self._scratch = SCRATCH if spec.sandboxed else tempfile.mkdtemp(prefix="humanbase-inspect-")
        with theirs, their_lifeline, tempfile.TemporaryFile() as order:
            order.write(self._order(spec))
            order.seek(0)
            given = [theirs.fileno(), their_lifeline.fileno()]
            arguments = [str(part) for part in (WORKER / "start.py", *given, self._scratch)]
            command = confinement.in_sandbox(arguments) if spec.sandboxed else [str(python), *arguments]
            self._process = _started(
                command,
                env={} if spec.sandboxed else confinement.variables(self._scratch, offline=False),
                cwd=spec.working_folder,
                pass_fds=given,
                stdin=order,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                start_new_session=True,
            )

    def _order(self, spec: TaskSpec) -> bytes:
        file, name = spec.file_and_name()
        order = {
            "file": file,
            "name": name,
            "arguments": dict(spec.arguments),
            "cache": self.confinement.cache,
            "cache_copy": CACHE_COPY if spec.sandboxed else None,
            "memory": SAMPLE_BYTES if spec.sandboxed else None,
        }
        return json.dumps(order, default=str).encode()

    @property
    def is_usable(self) -> bool:
        """Not once the task's files have changed, since it would go on with the old ones."""
        is_changed = any(_state(path) != state for path, state in self.files.items())
        return not (self._has_failed or is_changed) and self._process.returncode is None

    def fork(self, descriptors: list[int]) -> None:
        with suppress(OSError):
            socket.send_fds(self._control, [b"."], descriptors)

    def note_loaded(self, message: Json) -> None:
        if not self.files:
            self.files = {
                path: _state(path) for path in self.confinement.tasks_own(message["loaded"], self._scratch)
            }
        if not self.is_sandboxed:
            self.confinement.remember(Needs(**message["needs"]).with_files(self.files))

    def note_opened(self, paths: list[str]) -> None:
        if not self.is_sandboxed and (needs := self.confinement.needs()):
            self.confinement.remember(needs.with_files(self.confinement.tasks_own(paths, self._scratch)))

    def failed(self, error: InspectFaultError) -> InspectFaultError:
        """The best account of why it did not load. The next run starts another."""
        self._has_failed = True
        if not self.is_sandboxed:
            with suppress(OSError):
                Path(self._scratch).rmdir()
        said = os.pread(self._log.fileno(), 2**16, 0).decode(errors="replace").strip().rpartition("\n")[2]
        if isinstance(error, UnfitTaskError) and self.is_sandboxed:
            remedy = (
                "Its sandbox has no network, and shows further files only if `files` in [inspect] names them."
            )
            return UnfitTaskError(f"{error} {remedy}", error.details)
        if isinstance(error, UnfitTaskError) or self.files:
            return error
        return UnfitTaskError(
            f"{self._python} could not start Inspect ({said or error}); install inspect-ai there, "
            "or leave out `python` under [inspect] to have an environment made."
        )


def _state(path: str) -> object:
    with suppress(OSError):
        found = Path(path).stat()
        return found.st_mtime_ns, found.st_size
    return None


def _started(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """From a thread that lasts as long as the process, since a sandbox ends with the thread that began it."""
    started: Future[subprocess.Popen[bytes]] = Future()

    def run() -> None:
        try:
            process = subprocess.Popen(command, **options)
        except OSError as error:
            started.set_exception(UnfitTaskError(f"{command[0]} could not be started ({error.strerror})."))
        else:
            started.set_result(process)
            process.wait()

    threading.Thread(target=run, name="inspect-worker", daemon=True).start()
    return started.result()
