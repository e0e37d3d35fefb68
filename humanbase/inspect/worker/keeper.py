"""A parent that runs none of the task's code, and ends all below it when humanbase lets go."""

import ctypes
import os
import select
import shutil
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_LOOK_SECONDS = 0.5


def go_on_as_child(lifeline: int, folder: str, childs_own: Sequence[int]) -> None:
    """Returns in a new process. This one waits for its end or the lifeline's, and then removes `folder`."""
    if sys.platform == "linux":
        # A process that detaches itself then becomes our child, and is still found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    child = os.fork()
    if not child:
        os.setpgid(0, 0)
        os.close(lifeline)
        for descriptor in childs_own:
            os.set_inheritable(descriptor, False)
        return
    try:
        for name in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(name, signal.SIG_IGN)
        for descriptor in childs_own:
            os.close(descriptor)
        watch = select.poll()
        watch.register(lifeline, select.POLLIN)
        while not watch.poll(_LOOK_SECONDS * 1000) and not os.waitpid(child, os.WNOHANG)[0]:
            pass
        _end_all(child)
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        os._exit(0)


def _end_all(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            os.wait()
