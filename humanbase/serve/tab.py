"""The socket of one browser tab. page/connection.js is the other end."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping

from aiohttp import WSMsgType, web

_MAX_MESSAGE_BYTES = 100_000
_MAX_CELLS_A_SIDE = 500


def _cells(value: object, default: int) -> int:
    return max(10, min(_whole_number(value) or default, _MAX_CELLS_A_SIDE))


def _whole_number(value: object) -> int | None:
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 20 else None


class Tab:
    """`number` rises with each page load. Sending never waits, since the connection may have stalled."""

    def __init__(self, request: web.Request) -> None:
        query = request.query
        if (number := _whole_number(query.get("tab"))) is None:
            raise web.HTTPBadRequest(text="This address is for the page at your link. Open the link instead.")
        self.number, self.page_id = number, query.get("page")
        self.resize(query)
        self.socket = web.WebSocketResponse(heartbeat=30, max_msg_size=_MAX_MESSAGE_BYTES, timeout=2)
        self._request = request
        self._outgoing: asyncio.Queue[bytes | tuple[object, ...] | None] = asyncio.Queue()

    def resize(self, window: Mapping[str, object]) -> None:
        """A window that does not fit the screen shows a notice in its place."""
        self.width, self.height = _cells(window.get("width"), 80), _cells(window.get("height"), 24)
        self.fits = window.get("fits") not in (False, "false")
        self.is_hidden = window.get("hidden") in (True, "true")

    async def open(self) -> None:
        await self.socket.prepare(self._request)
        self._sending = asyncio.create_task(self._send_all())

    async def messages(self) -> AsyncIterator[object]:
        with contextlib.suppress(ValueError, RecursionError):
            async for message in self.socket:
                if message.type == WSMsgType.TEXT:
                    yield message.json()

    def tell(self, *message: object) -> None:
        self._outgoing.put_nowait(message)

    def show(self, output: bytes) -> None:
        self._outgoing.put_nowait(output)

    def close(self, last_word: str | None = None) -> None:
        if last_word:
            self.tell(last_word)
        self._outgoing.put_nowait(None)

    async def _send_all(self) -> None:
        with contextlib.suppress(ConnectionError):
            while (message := await self._outgoing.get()) is not None:
                if isinstance(message, bytes):
                    await self.socket.send_bytes(message)
                else:
                    await self.socket.send_json(message)
        await self.socket.close()
