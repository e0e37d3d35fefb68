"""Run as a script inside a sandbox, whose network has nothing but its own loopback address.

inside.py browser PORT SOCKET COMMAND...   hand a listening port out through SOCKET, then become COMMAND
inside.py site PORT FD SCRIPT ARGUMENT...  run SCRIPT, and pass the connections of FD to its PORT
"""

import contextlib
import os
import runpy
import socket
import sys
import threading
import time

LOOPBACK = "127.0.0.1"


def run_browser(port: int, way_out: str, command: list[str]) -> None:
    with socket.create_server((LOOPBACK, port)) as listener, socket.socket(socket.AF_UNIX) as outside:
        outside.connect(way_out)
        socket.send_fds(outside, [b"port"], [listener.fileno()])
    os.execv(command[0], command)


def run_site(port: int, descriptor: int, command: list[str]) -> None:
    listener = socket.socket(fileno=descriptor)
    threading.Thread(target=_let_in, args=(listener, port, os.dup(1)), daemon=True).start()
    os.dup2(2, 1)
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")


def _let_in(listener: socket.socket, port: int, announcements: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                break
        time.sleep(0.05)
    os.write(announcements, b"ready\n")
    while True:
        threading.Thread(target=_join, args=(listener.accept()[0], port), daemon=True).start()


def _join(visitor: socket.socket, port: int) -> None:
    with visitor, socket.socket() as site, contextlib.suppress(OSError):
        site.connect((LOOPBACK, port))
        site.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=_copy, args=(visitor, site), daemon=True).start()
        _copy(site, visitor)


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(2**18):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


if __name__ == "__main__":
    if sys.argv[1] == "browser":
        run_browser(int(sys.argv[2]), sys.argv[3], sys.argv[4:])
    else:
        run_site(int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
