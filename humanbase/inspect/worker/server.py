"""Loads the task once, and forks a clean process for each request."""

import gc
import importlib
import json
import os
import resource
import shutil
import signal
import site
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

import psutil

from . import reach, repeatable
from .keeper import go_on_as_child
from .line import Json, Line

Answer = Callable[[Line, Json], None]


def serve(descriptor: int, scratch: str) -> None:
    control = socket.socket(fileno=descriptor)
    order = json.load(sys.stdin)
    Path(scratch).mkdir(exist_ok=True)
    if order["cache_copy"]:
        # The cache itself cannot be written to, and libraries want to put their locks in it.
        locks = shutil.ignore_patterns("*.lock")
        shutil.copytree(
            order["cache_copy"], order["cache"], True, locks, copy_function=os.symlink, dirs_exist_ok=True
        )
    repeatable.install()
    repeatable.seed("load")
    # Only now, since Inspect must find the functions above in place.
    loading = importlib.import_module(".loading", __package__)
    sample = importlib.import_module(".sample", __package__)
    description = importlib.import_module(".description", __package__)
    _print_nowhere()
    reach.install()

    def answer(line: Line, request: Json) -> None:
        line.send(loaded=files, needs=needs)
        if "item" in request:
            sample.play(loaded, line, request)
        line.end(description=description.describe(loaded, scratch))

    try:
        loaded = loading.load(order)
    except BaseException as error:
        problem, details = loading.problem(error, order), traceback.format_exc()
        _fork_for_each(control, scratch, order, lambda line, _: line.end(unfit=problem, details=details))
    else:
        files = sorted({*reach.since_last_time()["opened"], *loaded.code})
        prefixes = [sys.base_prefix, sys.prefix, *([site.getuserbase()] if site.ENABLE_USER_SITE else [])]
        places = loading.places(loaded, order)
        needs = {"program": sys.executable, "prefixes": prefixes, "places": places}
        _fork_for_each(control, scratch, order, answer)


def _print_nowhere() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)


def _fork_for_each(control: socket.socket, scratch: str, order: Json, answer: Answer) -> None:
    # A search for garbage would copy all the memory that the forks share.
    gc.freeze()
    gc.set_threshold(50_000)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    number = 0
    while descriptors := socket.recv_fds(control, 1, 2)[1]:
        number += 1
        if not os.fork():
            try:
                control.close()
                _answer_one(descriptors, Path(scratch, f"sample-{number}"), order, answer)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def _answer_one(descriptors: list[int], folder: Path, order: Json, answer: Answer) -> None:
    connection, lifeline = descriptors
    folder.mkdir()
    go_on_as_child(lifeline, str(folder), [connection])
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
    if order["memory"]:
        most = psutil.Process().memory_info().data + order["memory"]
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    line = Line(connection)
    try:
        answer(line, line.receive())
    except BaseException as error:
        line.fail(error)
