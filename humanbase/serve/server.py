"""The web server: a page and a socket for each personal link."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, urlsplit

import textual_serve
from aiohttp import web

from humanbase.benchmark import find_benchmark
from humanbase.errors import UserError
from humanbase.serve.gate import PASS_COOKIE, Gate
from humanbase.serve.tab import Tab, cells
from sessions import Study
from sessions.assignment import assignment_of

_PAGE = Path(__file__).parent / "page"
_TERMINAL = Path(textual_serve.__file__).parent / "static"
_MAX_MESSAGE_BYTES = 100_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def personal_link(address: str, code: str) -> str:
    return f"{address.rstrip('/')}/p/{quote(code)}"


def can_use_link(study: Study, pseudonym: str) -> bool:
    assignment = (player := study.players.named(pseudonym)) and assignment_of(study, player)
    return any(find_benchmark(part.benchmark).by_link for part in (assignment.parts if assignment else ()))


def local_address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class StudyServer:
    def __init__(
        self, study: Study, *, public_url: str | None, max_people: int, say: Callable[[str], None]
    ) -> None:
        self._study = study
        self._public = urlsplit(public_url or "")
        self._gate = Gate(study, public_url)
        self._max_people = max_people
        self._say = say
        self._tabs: dict[str, Tab] = {}
        self._changing_tabs: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def application(self) -> web.Application:
        app = web.Application()
        # A proxy may pass on the public address's path, or strip it.
        for prefix in {"", self._public.path.rstrip("/")}:
            app.router.add_get(f"{prefix}/", self._front_page)
            app.router.add_get(prefix + "/p/{code}", self._page)
            app.router.add_get(prefix + "/p/{code}/", self._drop_slash)
            app.router.add_get(prefix + "/p/{code}/ws", self._socket)
            app.router.add_static(f"{prefix}/page", _PAGE)
            app.router.add_static(f"{prefix}/terminal", _TERMINAL)
        app.on_response_prepare.append(self._add_headers)
        app.on_shutdown.append(self._end_tabs)
        return app

    async def _front_page(self, _: web.Request) -> web.Response:
        return web.Response(text="To take part, open the personal link in your invitation.")

    async def _drop_slash(self, request: web.Request) -> web.Response:
        self._gate.admit(request, request.match_info["code"])
        raise web.HTTPFound(f"../{quote(request.match_info['code'], safe='')}")

    async def _page(self, request: web.Request) -> web.Response:
        code = request.match_info["code"]
        self._require_room(self._gate.admit(request, code).id)
        page = web.Response(
            body=(_PAGE / "desk.html").read_bytes(),
            content_type="text/html",
            headers={"Cache-Control": "no-store"},
        )
        secure = self._public.scheme == "https"
        page.set_cookie(PASS_COOKIE, self._gate.pass_for(code), httponly=True, samesite="Lax", secure=secure)
        return page

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        player = self._gate.admit(request, request.match_info["code"])
        socket = web.WebSocketResponse(heartbeat=30, max_msg_size=_MAX_MESSAGE_BYTES, timeout=2)
        if not socket.can_prepare(request):
            raise web.HTTPBadRequest(
                text="This address takes a WebSocket; check that the proxy passes them on."
            )
        tab = Tab(self._study, player, socket)
        try:
            async with self._changing_tabs[player.id]:
                self._require_room(player.id)
                earlier, self._tabs[player.id] = self._tabs.get(player.id), tab
                if earlier:
                    await earlier.end()
                await socket.prepare(request)
                await tab.start(cells(request.query.get("width"), 80), cells(request.query.get("height"), 24))
            self._say(f"{player.name} is here ({len(self._tabs)} connected).")
            await tab.relay()
        finally:
            if socket.prepared:
                await tab.end()
            if self._tabs.get(player.id) is tab:
                del self._tabs[player.id]
                self._say(f"{player.name} has left ({len(self._tabs)} connected).")
        return socket

    def _require_room(self, player_id: str) -> None:
        if player_id not in self._tabs and len(self._tabs) >= self._max_people:
            raise web.HTTPServiceUnavailable(
                text="The study is full at the moment. Nothing is lost: open your link again a little later."
            )

    async def _add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    async def _end_tabs(self, _: web.Application) -> None:
        await asyncio.gather(*(tab.end() for tab in list(self._tabs.values())))


class _WithoutRequests(logging.Filter):
    """aiohttp quotes a request that it cannot parse, and the code is in the request."""

    def filter(self, record: logging.LogRecord) -> bool:
        cause = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else "no cause given"
        record.msg, record.args, record.exc_info = f"A request failed ({cause}).", (), None
        return True


async def serve(server: StudyServer, host: str, port: int, on_ready: Callable[[int], None]) -> None:
    """Serve until cancelled. `on_ready` gets the port, which the system chooses if 0 was asked for."""
    logger = logging.getLogger(__name__)
    logger.addFilter(_WithoutRequests())
    runner = web.AppRunner(server.application(), access_log=None, logger=logger, handle_signals=True)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise UserError(
                f"Cannot listen on {host} port {port} ({error.strerror}); choose another --host or --port."
            ) from None
        on_ready(runner.addresses[0][1])
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
