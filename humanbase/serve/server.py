"""The web server: the routes of each personal link."""

import asyncio
import importlib
import logging
import signal
import sys
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

from aiohttp import web

from humanbase.benchmark.interface import Benchmark, Pane, benchmarks_in_use
from humanbase.benchmark.resources import desk_bytes
from humanbase.coordination.limits import ChosenLimits, Machine
from humanbase.coordination.server_note import personal_link
from humanbase.errors import UserError, is_explained
from humanbase.participants.pages import Link, contact_line
from humanbase.participants.visit import Visit
from humanbase.serve.attendee import Attendee
from humanbase.serve.colleagues import Colleagues
from humanbase.serve.crowd import Crowd
from humanbase.serve.gate import PASS_COOKIE, Gate
from humanbase.serve.html import render
from humanbase.serve.join import Joining
from humanbase.serve.self_check import SelfCheck
from humanbase.serve.site import (
    ROOM,
    ROOM_WITH_PANE,
    Route,
    Site,
    html_response,
    notice,
    read_form,
)
from sessions import Player, Study
from sessions.people.assignment import Assigner
from sessions.people.codes import find_participant

_FILES, _THREADS = 10_240, 32
_REFUSALS = {
    403: "This link does not work",
    429: "Please wait a minute",
    503: "Please come back a little later",
}


class StudyServer(Site[Player]):
    people_path = "/p"
    welcome = notice("Welcome", "To take part, open the link in your invitation or in the advert.")

    def __init__(
        self,
        study: Study,
        *,
        public_url: str | None,
        say: Callable[[str], None],
        max_people: int | None = None,
        max_browsers: int | None = None,
    ) -> None:
        """A limit that is given replaces what the console had set. Any other follows from the machine."""
        machine, chosen = Machine.now(), ChosenLimits.read(study)
        kept = ChosenLimits(None if max_people else chosen.desks, None if max_browsers else chosen.browsers)
        if kept != chosen:
            kept.save(study)
        browsers = max_browsers or machine.browsers
        panes, self.offered, self.warnings = _panes(study, browsers)
        super().__init__(public_url, panes)
        desks = max_people or machine.desks(browsers if panes else 0, desk_bytes(self.offered))
        self.crowd = Crowd(study, panes, desks, browsers, say)
        self._study = study
        self._gate = Gate(study, public_url)
        self._joining = Joining(study, self._gate, say, secure=self._public.scheme == "https")
        self._colleagues = Colleagues(study, self._gate, say)
        self.self_check = SelfCheck(study, self._gate)
        self._say = say
        self._contact = contact_line(study)
        self._last_pages: dict[str, Visit] = {}

    def application(self) -> web.Application:
        app = super().application()
        app.cleanup_ctx.append(self._moving_the_queue)
        return app

    async def _moving_the_queue(self, _: web.Application) -> AsyncIterator[None]:
        moving = asyncio.create_task(self.crowd.keep_moving())
        yield
        moving.cancel()

    def _other_routes(self) -> list[Route]:
        return [
            (web.post, "/p/{code}", self._explained(self._answer)),
            (web.get, "/p/{code}/", self._drop_slash),
            (web.get, "/join/{code}", self._explained(self._joining.handle)),
            (web.post, "/join/{code}", self._explained(self._joining.handle)),
            (web.get, "/join/{code}/", self._drop_slash),
            (web.get, "/c/{code}", self._explained(self._colleagues.show)),
            (web.post, "/c/{code}", self._explained(self._colleagues.rule)),
            (web.get, "/check/{code}", self.self_check.handle),
        ]

    async def _drop_slash(self, request: web.Request) -> web.Response:
        if "/join/" not in request.path:
            self._admit(request)
        raise web.HTTPFound(f"../{_own_address(request)}{_query(request)}")

    async def _page(self, request: web.Request) -> web.Response:
        player = self._admit(request)
        if "moved" in request.query:
            text = "Your link was opened somewhere else, and only one tab can be in use. Everything is saved."
            page = notice("The study is open in another tab", text, self._contact)
            return html_response(render(page, way_back=Link("Continue here", _own_address(request))))
        attendee = await self._presence(request, player)
        await attendee.refresh()
        self.crowd.share_out()
        page, pages = attendee.page, attendee.visit.pages
        if page.name == "problem":
            self._say(f"{player.name} cannot go on: {attendee.visit.last_problem}")
        has_pane = any(part.benchmark in self._panes for part in attendee.visit.parts)
        may_leave = attendee.visit.may_leave_for_screen
        text = render(
            page,
            caption=pages.caption,
            contact=pages.contact,
            tab=None if page.final else time.time_ns(),
            pane=page.live and attendee.pane,
            needs_room=(may_leave or page.name == "consent") and (ROOM_WITH_PANE if has_pane else ROOM),
            may_leave=may_leave,
            own_link=pages.shows_own_link(page) and self._own_link(request),
        )
        response, secure = html_response(text), self._public.scheme == "https"
        response.set_cookie(PASS_COOKIE, self._pass(request), httponly=True, samesite="Lax", secure=secure)
        self._joining.returning.arrived(response, request.match_info["code"])
        return response

    def _own_link(self, request: web.Request) -> str:
        return personal_link(self._public.geturl() or f"http://{request.host}", request.match_info["code"])

    async def _answer(self, request: web.Request) -> web.Response:
        player = self._admit(request)
        page_id, button, given = await read_form(request)
        if button:
            attendee = await self._presence(request, player)
            await attendee.answer(page_id, button, given)
        raise web.HTTPSeeOther(_own_address(request))

    def _refusal_page(self, request: web.Request, refusal: web.HTTPError) -> web.Response:
        """Someone whose link stopped working in mid-visit learns why."""
        visit = self._last_pages.get(self._pass(request))
        if visit and find_participant(self._study, request.match_info["code"]) is None:
            pages = visit.pages
            page = pages.reissued() if self._study.players.find(visit.player.id) else pages.withdrawn()
            return html_response(render(page, caption=pages.caption), 403)
        contact = self._contact if refusal.status == 503 else ""
        heading = _REFUSALS.get(refusal.status, "This page cannot be opened")
        page = notice(heading, refusal.text or "", contact)
        address = _own_address(request) + _query(request)
        again = refusal.status in (429, 503) and Link("Try again", address)
        response = html_response(render(page, way_back=again), refusal.status)
        if wait := refusal.headers.get("Retry-After"):
            response.headers["Retry-After"] = wait
        return response

    def _open_pane(self, player: Player) -> tuple[Pane, str] | None:
        attendee = self.crowd.find(player)
        return (attendee.pane, player.id) if attendee and attendee.pane and not attendee.is_leaving else None

    def _admit(self, request: web.Request) -> Player:
        return self._gate.admit(request, request.match_info["code"])

    def _pass(self, request: web.Request) -> str:
        return self._gate.pass_for(request.match_info["code"])

    async def _presence(self, request: web.Request, player: Player) -> Attendee:
        attendee = await self.crowd.attendee(player)
        self._last_pages[self._pass(request)] = attendee.visit
        return attendee

    async def _send_everyone_home(self, _: web.Application) -> None:
        await self.crowd.send_home()


def _panes(study: Study, max_browsers: int) -> tuple[dict[str, Pane], list[Benchmark], list[str]]:
    """With the benchmarks that this machine can offer, and warnings about the others."""
    panes, offered, warnings = {}, [], []
    for benchmark in benchmarks_in_use(study):
        try:
            if pane := benchmark.pane(study, max_browsers):
                panes[benchmark.name] = pane
            # This finds a mistake in the benchmark's table, or tasks that are not installed.
            pool = benchmark.pool(study)
            if study.protocol.enrolment:
                # A trial loads the libraries that the first to join would wait for.
                Assigner(0, 0).assign([pool])
                importlib.import_module("sqlite_utils")
            offered.append(benchmark)
        except Exception as error:
            if not is_explained(error):
                raise
            warnings.append(f"{benchmark.title} cannot be offered by link. {error}")
            if study.protocol.enrolment and benchmark.name in study.protocol.benchmarks:
                warnings.append("Warning: people who join cannot finish. Fix this before you advertise.")
    return panes, offered, warnings


def _own_address(request: web.Request) -> str:
    return quote(request.match_info["code"], safe="")


def _query(request: web.Request) -> str:
    return f"?{query}" if (query := request.rel_url.raw_query_string) else ""


def _hide_request(record: logging.LogRecord) -> bool:
    """aiohttp quotes a request that it cannot parse, and the code is in the request."""
    cause = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else "no cause given"
    record.msg, record.args, record.exc_info = f"A request failed ({cause}).", (), None
    return True


def _allow_many_files() -> None:
    """Each person takes about seven files, and a process starts with room for 1,024, or 256 on a Mac."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _FILES if most == resource.RLIM_INFINITY else min(_FILES, most)
        if 0 <= now < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


async def serve(server: Site[Any], host: str, port: int, on_ready: Callable[[int], None]) -> None:
    """Serve until Ctrl+C or SIGTERM. `on_ready` gets the port, which the system chooses for port 0."""
    # A signal that raised would cancel every task at once, before the pages could be told.
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    _allow_many_files()
    # Those who wait for the record's lock must not take every thread from those who only read.
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    logger = logging.getLogger(__name__)
    logger.addFilter(_hide_request)
    runner = web.AppRunner(server.application(), access_log=None, logger=logger, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=1024).start()
        except OSError as error:
            raise UserError(
                f"Cannot listen on {host} port {port} ({error.strerror}); choose another --host or --port."
            ) from None
        on_ready(runner.addresses[0][1])
        await stop.wait()
    finally:
        await runner.cleanup()
