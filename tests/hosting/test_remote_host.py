"""An attempt in a hosted browser: the same login, reset and grade, with a queue and a clock that stops."""

import asyncio
import contextlib
import secrets

import pytest

from humanbase.participants.status import study_status
from humanbase.web.attempt import WebSession, artifacts
from humanbase.web.attempt.steps import read_steps
from humanbase.web.hosted import host
from humanbase.web.result import WebResult
from tests.browser.person import until
from tests.browser.stand_in import StandIn
from tests.hosting.remote_person import RemotePerson, own_browser
from tests.hosting.rig import serving, shell
from web_tasks.answers import StructuredAnswer
from web_tasks.sites import PUBLIC_ACCOUNTS
from web_tasks.suites import load_suite

pytestmark = pytest.mark.subprocess

BIOGRAPHY_TASK = 399


class Line:
    """A connection that can stall: bytes wait in it, and nothing is closed."""

    def __init__(self, port):
        self.flowing = asyncio.Event()
        self.flowing.set()
        self._port = port

    async def carry(self, reader, writer):
        async def copy(source, target):
            with contextlib.closing(target), contextlib.suppress(OSError):
                while data := await source.read(2**16):
                    await self.flowing.wait()
                    target.write(data)

        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))


async def test_a_task_that_writes_through_a_stall_with_others_waiting(study, monkeypatch):
    suite, name = load_suite("webarena-verified"), secrets.token_hex(8)
    task = suite.task(BIOGRAPHY_TASK)
    async with contextlib.AsyncExitStack() as held:
        forum = StandIn("reddit")
        held.callback(forum.stop)
        protocol = f'[sites.reddit]\nurl = "{forum.url}"\nreset_url = "{forum.url}/reset"'
        (study.folder / "study.toml").write_text(protocol, encoding="utf-8")
        vars(study).pop("protocol", None)
        line = Line(int((await held.enter_async_context(serving(shell(name)))).rpartition(":")[2]))
        entrance = await asyncio.start_server(line.carry, "127.0.0.1", 0)
        held.callback(entrance.close)
        person = await RemotePerson.at(await held.enter_async_context(own_browser()))

        def session(viewer):
            return held.enter_async_context(WebSession(study, host=host.RemoteHost(study, viewer, seats=1)))

        player, mine = study.players.add_person(), await session(name)
        attempt = await mine.open(player, suite, task)
        assert attempt.away, "the clock waits for the picture"
        await person.page.goto(f"http://127.0.0.1:{entrance.sockets[0].getsockname()[1]}/p/code")
        await person.click(attempt.page, "#bio")
        await person.keyboard.type("I am")
        await until(lambda: attempt.page.evaluate("bio.value === 'I am'"))

        told, waiting = [[], []], []
        for words in told:
            other = await session(secrets.token_hex(8))
            opening = other.open(study.players.add_person(), suite, task, on_progress=words.append)
            waiting.append(asyncio.create_task(opening))
            await until(words.copy)
        assert [words[-1].split(". ")[1] for words in told] == [
            f"You are number {place} in the queue" for place in (1, 2)
        ]
        assert len(study.runs.find()) == 1, "nobody's clock runs in the queue"
        waiting[0].cancel()
        await until(lambda: "number 1" in told[1][-1])

        line.flowing.clear()
        await person.keyboard.type(" lost")
        await until(lambda: attempt.away)
        stopped = attempt.times
        await person.page.get_by_text("The connection is lost").wait_for()
        assert attempt.times == stopped
        line.flowing.set()
        await person.sees_browser()
        await person.keyboard.type(" a robot")
        await until(lambda: attempt.page.evaluate("bio.value.endsWith('robot')"))
        assert await attempt.page.input_value("#bio") == "I am a robot"
        assert attempt.times.active > stopped.active
        await person.click(attempt.page, "#save")
        await until(lambda: forum.biography == "I am a robot")
        monkeypatch.setattr(host, "IDLE_SEAT_SECONDS", 0)
        monkeypatch.setattr(host, "GRACE_SECONDS", 0.1)
        outcome = await attempt.submit(StructuredAnswer(kind="mutate"))

        result = WebResult.of(study.runs.get(outcome.run_id))
        assert (result.grade, result.write_requests) == ("pass", 1)
        assert result.disconnections >= 1
        assert result.round_trip_ms > 0 < result.disconnected_seconds
        assert PUBLIC_ACCOUNTS["reddit"][1] not in artifacts(study, outcome.run_id).trace.read_text()
        [status] = [one for one in study_status(study).people if one.player == player.name]
        assert status.round_trip_ms == result.round_trip_ms

        # The seat that stands idle goes to the next person, whose page never connects.
        unseen = await waiting[1]
        assert forum.count("GET", "/reset") == 1
        assert mine.browser.display is None
        assert (await unseen.ended()).reason == "The connection was lost for too long."
        assert study.runs.get(unseen.run_id).status == "technical_fault"


async def test_a_miniwob_task_is_solved_by_link_and_its_steps_are_recorded(study):
    suite, name = load_suite("miniwob"), secrets.token_hex(8)
    async with contextlib.AsyncExitStack() as held:
        address = await held.enter_async_context(serving(shell(name)))
        person = await RemotePerson.at(await held.enter_async_context(own_browser()))
        session = await held.enter_async_context(
            WebSession(study, host=host.RemoteHost(study, name, seats=1))
        )
        attempt = await session.open(study.players.guest(), suite, suite.task(141))
        await person.page.goto(f"{address}/p/code")
        label = attempt.task.intent.split('"')[1]
        await person.click(attempt.page, f'button:text-is("{label}") >> nth=0')
        assert (await attempt.ended()).grade == "pass"
    click = read_steps(study, attempt.run_id)[-2]
    assert (click.step.describe(), click.screenshot is not None) == (f'click button "{label}"', True)
