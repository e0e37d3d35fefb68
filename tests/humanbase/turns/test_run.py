import asyncio
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from humanbase.benchmark.interface import find_benchmark
from humanbase.coordination.verify import verify_study
from humanbase.turns.commands import checked_command
from humanbase.turns.environment import EnvironmentFaultError, Reply
from humanbase.turns.role_models import RoleModels
from humanbase.turns.run import TurnRun
from sessions.errors import OutOfTurnError, StorageError
from sessions.record.recorder import Recorder
from tests.support import cafe
from tests.support.model_server import STALL, Raw, command

TEA = command("order", lines=[{"dish": "tea", "count": 1}])
ASK = command("say", text="Anything else?")


@asynccontextmanager
async def started(study, **options):
    benchmark, player = find_benchmark("cafe"), study.players.ensure("external", "script")
    conditions = benchmark.conditions(study)
    run = TurnRun(study, TurnRun.open(study, player, "a", conditions, "scored").id, **options)
    models = RoleModels(benchmark.role_models(study, conditions))
    try:
        await run.start(models.ask)
        run.start_clock()
        yield run
    finally:
        run.close()
        await models.close()


async def test_a_run_resumes_and_verifies_without_calling_a_role_again(study, guest):
    async with started(study) as run:
        assert run.history.opening.reply.messages[0].text == "Tea, please."
        await run.send(ASK)
    async with started(study) as run:
        assert [sent for sent, _ in run.history.exchanges] == [ASK]
        await run.send(TEA)
        assert not (await run.send(ASK)).ok
    assert study.runs.get(run.id).result == {"right": True, "role_calls": 2, "role_cost": 0.00024}
    checked = verify_study(study)
    assert (checked.problems, checked.replayed, len(guest.requests)) == ([], {"cafe": 1}, 2)
    second = study.runs.events(run.id, "role_call")[1].data
    assert (second["kept"], len(second["prompt"])) == (2, 2)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ([], "JSON object"),
        (command("dance"), "no command 'dance'"),
        (command("read_menu", page=1), "'page' was unexpected"),
        (command("order", lines=[{"dish": "tea", "count": 0}]), "order.lines.0.count"),
        (command("order", lines=[{"dish": "tea", "count": float("nan")}]), "not finite"),
        (command("order", lines=[{"dish": "pie", "count": 1}]), "no pie"),
    ],
)
async def test_a_refusal_names_its_cause_and_takes_no_step(study, sent, cause):
    async with started(study) as run:
        assert cause in (await run.send(sent)).error
    assert len(study.runs.events(run.id, "refused")) == 1
    assert not study.runs.events(run.id, "command")


async def test_a_step_that_a_role_spoils_can_be_taken_again(study, guest):
    async with started(study) as run:
        guest.script = lambda request: Raw(400)
        with pytest.raises(EnvironmentFaultError, match="plays guest failed"):
            await run.send(ASK)
        guest.script = lambda request: "No."
        assert (await run.send(ASK)).messages[0].text == "No."
    assert len(guest.requests[-1]["messages"]) == 4
    assert verify_study(study).problems == []


async def test_a_step_that_was_not_saved_is_wound_back_and_its_call_is_used_again(study, guest, monkeypatch):
    def full_disk(*_):
        raise StorageError("The disk is full.")

    async with started(study) as run:
        with monkeypatch.context() as patch:
            patch.setattr(Recorder, "add_commands", full_disk)
            with pytest.raises(StorageError):
                await run.send(ASK)
        assert (await run.send(ASK)).ok
    assert len(guest.requests) == 2
    assert verify_study(study).problems == []


async def test_the_clock_stands_while_a_role_thinks(study, guest):
    now = [0.0]

    def think(request):
        now[0] += 30
        return "Well..."

    async with started(study, monotonic=lambda: now[0]) as run:
        guest.script = think
        now[0] += 4
        await run.send(ASK)
        now[0] += 3
        assert run.times.wall == 7


async def test_other_replies_are_found_by_verify_and_are_a_fault_on_resuming(study, monkeypatch):
    async with started(study) as run:
        await run.send(command("read_menu"))
    monkeypatch.setattr(cafe, "MENU", [])
    assert "reply to command 1 is not what the rules give" in verify_study(study).problems[0]
    monkeypatch.delattr(cafe, "MENU")
    assert "its task met an unexpected NameError" in verify_study(study).problems[0]
    monkeypatch.setattr(cafe, "MENU", [], raising=False)
    with pytest.raises(EnvironmentFaultError, match="cannot be resumed") as fault:
        async with started(study):
            pass
    TurnRun(study, run.id).end_by_fault(str(fault.value))
    checked = verify_study(study)
    assert (checked.problems, checked.checked) == ([], {"cafe": 1})


@pytest.fixture
def held(monkeypatch):
    """A step waits at its start until it is let go, as a slow task would. It then calls the guest."""
    gate = SimpleNamespace(entered=threading.Event(), go=threading.Event(), threads=[])

    def step(table, sent, usual=cafe.Table.step):
        gate.threads.append(threading.current_thread())
        gate.entered.set()
        gate.go.wait()
        return usual(table, sent)

    monkeypatch.setattr(cafe.Table, "step", step)
    yield gate
    gate.go.set()


@pytest.mark.parametrize("stop", ["close", "cancel", "give_up"])
async def test_a_step_that_is_broken_off_holds_up_nobody_and_leaves_nothing(study, guest, held, stop):
    async with started(study) as run:
        sending = asyncio.create_task(run.send(ASK))
        await asyncio.to_thread(held.entered.wait)
        {"close": run.close, "cancel": sending.cancel, "give_up": lambda: run.give_up("No time")}[stop]()
        (outcome,) = await asyncio.gather(sending, return_exceptions=True)
        assert isinstance(
            outcome, {"close": OutOfTurnError, "cancel": asyncio.CancelledError}.get(stop, Reply)
        )
        events = study.runs.events(run.id)
        assert held.threads[0].daemon
        held.go.set()
        await asyncio.to_thread(held.threads[0].join)
        assert (study.runs.events(run.id), len(guest.requests)) == (events, 1)
        if stop == "cancel":
            assert (await run.send(ASK)).ok
    assert verify_study(study).problems == []


async def test_closing_breaks_off_a_call_to_a_role(study, guest):
    async with started(study) as run:
        guest.script = lambda request: STALL
        sending = asyncio.create_task(run.send(ASK))
        await asyncio.to_thread(guest.stalled.wait)
        threads = [each for each in threading.enumerate() if each.name == "environment"]
        run.close()
        for attempt in (sending, run.send(ASK)):
            with pytest.raises(OutOfTurnError, match="closed"):
                await attempt
        await asyncio.to_thread(threads[-1].join)


async def test_commands_that_are_sent_together_take_turns(study):
    async with started(study) as run:
        replies = await asyncio.gather(run.send(ASK), run.send(ASK), run.send(TEA), run.send(ASK))
    assert [reply.ok for reply in replies] == [True, True, True, False]
    assert verify_study(study).problems == []


async def test_a_takeover_is_no_fault_and_the_earlier_window_writes_nothing(study):
    async with started(study) as first, started(study) as second:
        with pytest.raises(OutOfTurnError, match="another window"):
            await first.send(ASK)
        assert (await second.send(TEA)).ok
    assert study.runs.get(first.id).result["role_calls"] == 1


@pytest.mark.parametrize(
    "error", [SystemExit(1), StopIteration(), asyncio.CancelledError(), StorageError("x")]
)
async def test_whatever_an_environment_raises_is_a_fault(study, monkeypatch, error):
    def step(*_):
        raise error

    async with started(study) as run:
        monkeypatch.setattr(cafe.Table, "step", step)
        with pytest.raises(EnvironmentFaultError):
            await run.send(ASK)


def test_a_schema_that_points_elsewhere_is_a_fault(guest):
    schemas = {"say": {"properties": {"text": {"$ref": f"{guest.url}/schema"}}}}
    with pytest.raises(EnvironmentFaultError, match=r"schema of the command say is not valid \(Unresolvable"):
        checked_command(ASK, schemas)
