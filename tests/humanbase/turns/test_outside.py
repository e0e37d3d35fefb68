import json
import os
import sys
from contextlib import aclosing

import pytest
from mcp import Client, StdioServerParameters

from humanbase.benchmark.interface import find_benchmark
from humanbase.coordination.verify import verify_study
from humanbase.models.jobs import Job
from humanbase.turns.mcp_server import make_server
from humanbase.turns.outside import OutsidePlayer
from tests.support.cafe import MENU, Table
from tests.support.model_server import Raw, command

TEA = {"lines": [{"dish": "tea", "count": 1}]}
ASK = command("say", text="Anything else?")
ITEM = ("--player", "bot", "--item", "a")


@pytest.fixture
def stdio(study, cli):
    def talk(*lines, expect=0):
        sent = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
        return [
            json.loads(line) for line in cli("stdio", *ITEM, stdin=sent, expect=expect).stdout.splitlines()
        ]

    return talk


def test_a_program_plays_an_item_in_two_sittings(study, cli, stdio, guest):
    opening, heard, *refused = stdio(ASK, "tea", command("say", text="\ud800"))
    assert (opening["briefing"], opening["commands"], opening["history"]) == (
        Table.briefing,
        Table.commands,
        [],
    )
    assert opening["messages"] == heard["messages"] == [{"speaker": "Guest", "text": "Tea, please."}]
    assert [(reply["ok"], reply["steps_left"]) for reply in refused] == [(False, 199)] * 2
    opening, menu, last = stdio(command("read_menu"), command("order", **TEA))
    assert [(each["command"], each["reply"]["messages"]) for each in opening["history"]] == [
        (ASK, heard["messages"])
    ]
    assert (menu["result"], menu["messages"], menu["outcome"]) == (MENU, [], None)
    (run,) = study.runs.find()
    assert last["outcome"] == {"run_id": run.id, "ending": "finished", "grade": "pass"}
    assert "bot has already finished table a" in cli("stdio", *ITEM, stdin="", expect=1).stderr
    assert (len(guest.requests), verify_study(study).problems) == (2, [])


def test_a_fault_ends_the_run_and_the_process_and_the_item_is_played_again(study, stdio, guest):
    stdio()
    usual, guest.script = guest.script, lambda request: Raw(400)
    _, reply = stdio(ASK, ASK, expect=1)
    assert (reply["ok"], reply["outcome"]["ending"], reply["outcome"]["grade"]) == (
        False,
        "technical_fault",
        None,
    )
    assert stdio(expect=1) == []
    guest.script = usual
    stdio(command("order", **TEA))
    assert [run.status for run in study.runs.find()] == ["technical_fault"] * 2 + ["finished"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--item", "z"), "no table 'z' for cafe"),
        (("--item", "1", "--benchmark", "web"), "not played in turns"),
        (("--item", "1", "--benchmark", "nope"), "nope is not installed"),
        (("--item", "1"), "this study has cfo and cafe; give --benchmark"),
    ],
)
def test_an_item_that_cannot_be_played_is_refused_with_the_cause(study, cli, options, cause):
    if "cfo and" in cause:
        protocol = study.folder / "study.toml"
        protocol.write_text(protocol.read_text().replace('["cafe"]', '["cafe", "cfo"]'))
    assert cause in cli("stdio", "--player", "bot", *options, stdin="", expect=1).stderr
    assert study.runs.find() == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_mcp_lists_commands_that_are_known_only_later(study, monkeypatch, mode):
    def start(table, usual=Table.start, everything=Table.commands):
        table.commands, table.everything = {"say": everything["say"]}, everything
        return usual(table)

    def step(table, sent, usual=Table.step):
        table.commands = table.everything
        return usual(table, sent)

    for name, value in {"start": start, "step": step, "commands": {}}.items():
        monkeypatch.setattr(Table, name, value)

    def program():
        job = Job(find_benchmark("cafe").conditions(study), "a", "scored")
        return aclosing(OutsidePlayer(study, "bot", job, "mcp"))

    async def names(client):
        return [tool.name for tool in (await client.list_tools()).tools]

    async with program() as one, program() as other, Client(make_server(one), mode=mode) as client:
        assert await names(client) == ["read_briefing", "say"]
        assert "order" in (await client.call_tool("say", {"text": "Well?"})).structured_content["commands"]
        async with Client(make_server(other)) as idle:
            assert await names(idle) == await names(client) == ["read_briefing", "say", "read_menu", "order"]
        assert (await client.call_tool("order", TEA)).structured_content["outcome"]["grade"] == "pass"


@pytest.mark.subprocess
async def test_each_start_of_mcp_plays_the_next_trial_until_there_are_enough(study, cli, tmp_path):
    arguments = ["mcp", *ITEM, "--benchmark", "cafe", "--trials", "2"]
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "humanbase", "--study", str(study.folder), *arguments],
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
    )
    for earlier in range(2):
        async with Client(server) as client:
            assert "order" in [tool.name for tool in (await client.list_tools()).tools]
            assert len(study.runs.find()) == earlier
            briefing = await client.call_tool("read_briefing", {})
            assert briefing.structured_content["briefing"] == Table.briefing
            assert not (await client.call_tool("order", TEA)).is_error
            assert "has ended" in (await client.call_tool("order", TEA)).structured_content["error"]
    assert "finished table a, trial 2" in cli(*arguments, expect=1).stderr
    assert [run.status for run in study.runs.find()] == ["finished"] * 2
