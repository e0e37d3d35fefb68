"""The only way out of a seat's sandbox: a SOCKS 5 proxy that connects to the task's sites alone."""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable, Collection
from typing import Any
from urllib.parse import urlsplit

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_NO_LOGIN = b"\x05\x00"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_UNREACHABLE = b"\x05\x04\x00\x01" + bytes(6)
_REFUSAL = (
    b"HTTP/1.1 403 Forbidden\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n"
    b"This address is outside the task's sites, and was not opened."
)


class Connections:
    """Serves a listening socket. Unlike asyncio's own server, it can end the connections that are open."""

    def __init__(
        self, handle: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]
    ) -> None:
        self._handle = handle
        self._servers: list[asyncio.Server] = []
        self._open: set[asyncio.Task[None]] = set()

    async def listen(self, listener: socket.socket) -> None:
        self._servers.append(await asyncio.start_server(self._accept, sock=listener))

    def drop(self) -> None:
        for task in self._open:
            task.cancel()

    def close(self) -> None:
        while self._servers:
            self._servers.pop().close()
        self.drop()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError, EOFError):
            if (connection := writer.get_extra_info("socket")).family == socket.AF_INET:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await self._handle(reader, writer)


async def until_one_ends(*work: Awaitable[Any]) -> None:
    tasks = list(map(asyncio.ensure_future, work))
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        endings = await asyncio.gather(*tasks, return_exceptions=True)
    for ending in endings:
        if isinstance(ending, Exception) and not isinstance(ending, OSError | EOFError):
            raise ending


async def join(one: Streams, other: Streams) -> None:
    """Pass bytes both ways until either side closes."""
    with contextlib.closing(one[1]), contextlib.closing(other[1]):
        await until_one_ends(_copy(one[0], other[1]), _copy(other[0], one[1]))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(2**18):
        writer.write(data)
        await writer.drain()


class Bridge(Connections):
    def __init__(self) -> None:
        super().__init__(self._connect)
        self._allowed: set[tuple[str | None, int | None]] = set()

    def allow(self, origins: Collection[str]) -> None:
        """From now on, only these can be reached. Connections made before are cut."""
        self._allowed = {(parts.hostname, parts.port) for parts in map(urlsplit, origins)}
        self.drop()

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        _, methods = await reader.readexactly(2)
        await reader.readexactly(methods)
        writer.write(_NO_LOGIN)
        # Chromium always sends the host as text, and so never looks a name up itself.
        if await reader.readexactly(4) != _CONNECT_BY_NAME:
            return
        (length,) = await reader.readexactly(1)
        host = (await reader.readexactly(length)).decode(errors="replace").strip("[]")
        port = int.from_bytes(await reader.readexactly(2))
        if (host, port) not in self._allowed:
            writer.write(_CONNECTED)
            await reader.read(2**16)
            writer.write(_REFUSAL)
            return
        try:
            site = await asyncio.open_connection(host, port)
        except OSError:
            writer.write(_UNREACHABLE)
            return
        writer.write(_CONNECTED)
        await join((reader, writer), site)
