"""Everyone who is at their link: letting them in, sharing out the desks, and telling the coordinator."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from aiohttp import web

from humanbase.benchmark.interface import Pane
from humanbase.coordination.limits import ChosenLimits, Machine
from humanbase.coordination.server_note import ServerNote
from humanbase.errors import explain
from humanbase.formats import counted
from humanbase.participants.pages import NEXT
from humanbase.serve.attendee import Attendee
from humanbase.serve.browser_seats import BrowserSeats
from humanbase.serve.desks import Desks
from sessions import Player, Study, StudyError
from sessions.people.places import keep_places

_EVERY_SECONDS, _AFTER_TROUBLE_SECONDS = 0.5, 5
_REMIND_SECONDS = 60
# With four, the desks that were starting stalled those that were in use.
_OPENING_A_CORE = 2
# Besides those who browse, some read the instructions or wait for a site.
_DESKS_A_BROWSER, _SPARE_DESKS = 2, 6


class Crowd:
    """`desks` and `browsers` are the limits that hold while the console has set none."""

    def __init__(
        self, study: Study, panes: Mapping[str, Pane], desks: int, browsers: int, say: Callable[[str], None]
    ) -> None:
        self._study, self._panes, self._say = study, panes, say
        self._usual_desks = desks
        self._usual_browsers = self._browsers = browsers
        self._attendees: dict[str, tuple[Attendee, asyncio.Task[None]]] = {}
        self._arriving = asyncio.Lock()
        self._stopping = False
        self._told, self._told_at = "", -math.inf
        last = ServerNote.as_left(study)
        self._desks = Desks(desks, _OPENING_A_CORE * Machine.now().cores, last.seated, last.queue)
        self._were_waiting = set(last.queue)
        self._seats = BrowserSeats(study, last.browsing)
        self._follow_limits()
        # They could give no sign of life while there was no server.
        self._keep_places([*last.connected, *last.queue])

    @property
    def limits_sentence(self) -> str:
        browsers = f" and {counted(self._browsers, 'browser')}" * bool(self._panes)
        room = f"Room for {counted(self._desks.limit, 'desk')}{browsers} at once. Others wait in a queue."
        protocol = self._study.protocol
        is_unpaid = protocol.enrolment and not (protocol.hourly_pay or protocol.pays_least_for_waiting)
        return f"{room} Set hourly_pay, or their wait is not paid." if is_unpaid else room

    @property
    def _waiting_to_browse(self) -> list[str]:
        return [*self._seats.waiting, *self._desks.waiting_for_pane]

    def find(self, player: Player) -> Attendee | None:
        return self._attendees[player.id][0] if player.id in self._attendees else None

    def in_note(self, note: ServerNote) -> ServerNote:
        return replace(
            note,
            max_people=self._desks.limit,
            max_browsers=self._browsers,
            connected=sorted(key for key, (attendee, _) in self._attendees.items() if attendee.is_connected),
            seated=sorted(self._desks.seated | self._desks.kept),
            waiting=list(self._desks.waiting),
            browsing=self._seats.holders,
            waiting_to_browse=self._waiting_to_browse,
        )

    async def attendee(self, player: Player) -> Attendee:
        if player.id in self._attendees:
            attendee, attending = self._attendees[player.id]
            await attendee.check()
            if attendee.is_leaving:
                await asyncio.wait([attending])
        if player.id not in self._attendees:
            async with self._arriving:
                if player.id not in self._attendees:
                    await self._let_in(player)
        attendee, _ = self._attendees[player.id]
        attendee.note_request()
        self.share_out()
        return attendee

    def share_out(self) -> None:
        # The next server is told how things stood before everyone was sent home.
        if self._stopping:
            return
        self._desks.share_out({key: attendee.claim for key, (attendee, _) in self._attendees.items()})
        queues = self._waiting_to_browse, self._desks.waiting
        places = {key: place for queue in queues for place, key in enumerate(queue, start=1)}
        for key, (attendee, _) in self._attendees.items():
            attendee.stand(has_desk=key in self._desks.seated, place=places.get(key, 0))

    async def keep_moving(self) -> None:
        """Run this as a task for as long as the server listens."""
        while True:
            try:
                await self._move()
            except Exception as error:
                self._say(f"The queue was held up: {explain(error)}")
                await asyncio.sleep(_AFTER_TROUBLE_SECONDS)
            await asyncio.sleep(_EVERY_SECONDS)

    async def _move(self) -> None:
        self._follow_limits()
        self.share_out()
        if self._panes and not self._stopping:
            await self._follow_browsers()
        self._tell_of_queue()
        if self._desks.waiting_for_pane or (self._desks.waiting and self._desks.is_full):
            for key in self._attendees.keys() - self._seats.holders:
                self._attendees[key][0].make_way_if_idle()
        here = [key for key, (attendee, _) in self._attendees.items() if attendee.keeps_place]
        await asyncio.to_thread(self._keep_places, here)

    async def send_home(self) -> None:
        async with self._arriving:
            self._stopping = True
        everyone = list(self._attendees.values())
        for attendee, _attending in everyone:
            attendee.leave("stopping")
        await asyncio.gather(*(attending for _attendee, attending in everyone))

    async def _follow_browsers(self) -> None:
        on_their_way = {key for key, (attendee, _) in self._attendees.items() if attendee.needs_pane_soon}
        await asyncio.to_thread(self._seats.follow, on_their_way | self._desks.kept)

    def _keep_places(self, player_ids: list[str]) -> None:
        with suppress(StudyError, OSError):
            keep_places(self._study, player_ids)

    def _follow_limits(self) -> None:
        chosen = ChosenLimits.read(self._study)
        self._desks.limit = chosen.desks or self._usual_desks
        self._browsers = chosen.browsers or self._usual_browsers
        self._desks.pane_limit = self._browsers * _DESKS_A_BROWSER + _SPARE_DESKS

    def _tell_of_queue(self) -> None:
        """At once when a queue forms or ends, and otherwise at most once a minute."""
        # People also wait for a few seconds while desks open, and nothing can be done about that.
        waiting = self._desks.waiting if self._desks.is_full or self._told else []
        news = replace(self.in_note(ServerNote()), waiting=waiting).queue_sentence
        is_due = not (news and self._told) or time.monotonic() > self._told_at + _REMIND_SECONDS
        if news != self._told and is_due:
            self._say(f"{news} The console can change the limits." if news else "Nobody is waiting any more.")
            self._told, self._told_at = news, time.monotonic()

    async def _let_in(self, player: Player) -> None:
        if self._stopping:
            raise web.HTTPServiceUnavailable(text="The study's server is stopping. Please try again later.")
        try:
            attendee = await asyncio.to_thread(Attendee, self._study.folder, player, self._panes)
        except Exception as error:
            self._say(f"{player.name} could not come in: {explain(error)}")
            raise web.HTTPServiceUnavailable(
                text="The study cannot be opened right now. This is not your fault. Please try again later."
            ) from None
        attendee.on_trouble = lambda cause: self._say(f"{player.name} cannot go on just now: {cause}")
        if player.id in self._were_waiting and attendee.page.name == "announcement":
            # They had read it before they joined the last server's queue.
            await attendee.answer(attendee.page.id, NEXT, "")
        self._were_waiting.discard(player.id)
        self._attendees[player.id] = attendee, asyncio.create_task(self._attend(attendee, player))

    async def _attend(self, attendee: Attendee, player: Player) -> None:
        self._say(f"{player.name} is here ({len(self._attendees)} connected).")
        try:
            await attendee.attend()
        except Exception as error:
            self._say(f"The visit of {player.name} was ended: {explain(error)}")
        finally:
            del self._attendees[player.id]
            self._say(f"{player.name} has left ({len(self._attendees)} connected).")
