import json
from contextlib import aclosing

import pytest
from mcp import Client

from humanbase.analysis.comparison import compare
from humanbase.analysis.participant_flow import participant_flow
from humanbase.cfo.agent import agent
from humanbase.cfo.agent.batch import cfo_jobs
from humanbase.cfo.agent.outside import OutsideCfo
from humanbase.cfo.assigned import TRAINING
from humanbase.cfo.run import open_cfo_run
from humanbase.cfo.scenarios import cfo_conditions
from humanbase.reports.methods import methods
from humanbase.turns.mcp_server import make_server
from sessions import Study
from tests.support.model_server import Raw, always_pass, command, in_turn, month_of, play_well

PURCHASES = [
    command("book_closing"),
    command("review_financial_records", document="cap_table"),
    command("analyze_market_conditions", series="vix"),
    command("conduct_cashflow_projection", months=3),
]
LOOKS = [{"statements": 1}, {"document": "cap_table"}, {"series": "vix"}, {"projection": 1}]


def test_what_was_bought_is_shown_again_for_nothing_and_takes_no_step(study, cli):
    wrong = [{"document": "vendor_marketing"}, {"series": 3}, {"series": "vix", "statements": 1}, {"x": 1}]
    lines = [*PURCHASES, *(command("show_desk", **each) for each in [*LOOKS, {}, *wrong])]
    arguments = ("stdio", "--player", "bot", "--seed", 1, "--scenario", "practice")
    done = cli(*arguments, stdin="".join(json.dumps(line) + "\n" for line in lines))
    opening, *replies = map(json.loads, done.stdout.splitlines())
    assert "show_desk" in opening["commands"]
    for bought, again in zip(replies[:4], replies[4:8], strict=True):
        assert again["result"].items() >= bought["result"].items()
    assert replies[8]["result"]["text"].startswith("Month 2 of 12")
    assert all(reply["observation"] == replies[3]["observation"] for reply in replies[4:])
    assert [reply["ok"] for reply in replies[9:]] == [False] * 4
    assert "you have cap_table" in replies[9]["error"]
    (run,) = study.runs.find()
    assert [len(study.runs.events(run.id, kind)) for kind in ("command", "desk_shown")] == [4, 5]


def test_a_model_with_desk_memory_may_look_but_not_for_ever(study, server, run_model):
    server.script = lambda request: (
        [command("show_desk")] * 15 if month_of(request) == 1 else always_pass(request)
    )
    run_model("--purpose", "pilot")
    unbroken = list(server.requests)
    server.requests.clear()
    for _ in range(3):
        run_model("--max-tokens-total", 1)
    run_model()
    assert server.requests == unbroken
    assert (
        json.loads(unbroken[1]["messages"][-1]["content"])["result"]["text"]
        == unbroken[0]["messages"][1]["content"]
    )
    for run in study.runs.find():
        assert [run.result[key] for key in ("tool_calls", "malformed_replies", "forced_passes")] == [0, 0, 1]
        assert len(study.runs.events(run.id, "desk_shown")) == agent.LOOKS_A_MONTH
    run_model("--memory", "notes", "--max-tokens-total", 1)
    assert "show_desk" not in json.dumps(server.requests[-1])


def test_a_run_that_began_without_show_desk_goes_on_without_it(server, run_model, monkeypatch):
    with monkeypatch.context() as earlier:
        mode_for = agent.mode_for
        earlier.setattr(
            agent, "mode_for", lambda name, terms, with_desk: mode_for(name, terms, with_desk=False)
        )
        run_model("--max-tokens-total", 1)
    run_model()
    assert len(server.requests) == 12
    assert "show_desk" not in json.dumps(server.requests)


def test_practice_is_played_once_and_told_to_every_later_run(study, server, run_model):
    server.script = in_turn(command("save_note", text="Ask early"), then=play_well)
    assert "Stopped at the limit" in run_model("--practice-first", "--max-tokens-total", 300).stderr
    run_model("--practice-first", "--jobs", 2, seeds="1-2")
    run_model("--practice-first", seeds="3")
    practice, *scored = study.runs.find()
    assert (practice.purpose, practice.status, practice.provenance["tutorial"]) == (
        "practice",
        "finished",
        True,
    )
    assert [(run.purpose, run.result["model_calls"]) for run in scored] == [("scored", 12)] * 3
    assert [player.name for player in study.players.all()] == ["stand-in (after practice)"]
    told = [request["messages"][0]["content"] for request in server.requests]
    assert all(TRAINING.introduction in each and TRAINING.questions[0].explanation in each for each in told)
    assert ["Ask early" in each for each in told] == [False] * 13 + [True] * 36


def test_the_report_states_the_differences_that_remain(study, run_model):
    person = open_cfo_run(study, study.players.add_person(), 1, cfo_conditions(study, "practice"), "scored")
    while person.status == "open":
        person.send(command("pass"))

    def said():
        return " ".join(methods(study, compare(study), participant_flow(study)))

    assert "differences between people and machines" not in said()
    run_model("--memory", "notes")
    run_model("--practice-first")
    for words in (
        "People had charts",
        "stand-in (notes memory) had only notes",
        "stand-in (after practice) had the practice run",
        "gave stand-in (notes memory) no practice run",
    ):
        assert words in said()


async def test_an_idle_second_mcp_server_does_no_harm(study):
    def copy():
        return aclosing(OutsideCfo(study, "harness", *cfo_jobs(study, "practice", [7], "scored"), "mcp"))

    async def month_after_a_pass(client):
        reply = (await client.call_tool("pass", {})).structured_content
        return reply["ok"] and reply["observation"]["month"]

    async with copy() as one, copy() as other, Client(make_server(one)) as first:
        await first.list_tools()
        assert study.runs.find() == []
        assert await month_after_a_pass(first) == 2
        async with Client(make_server(other)) as second:
            await second.list_tools()
            order = (first, second, first, first)
            assert [await month_after_a_pass(client) for client in order] == [3, 4, False, 5]
        desk = await first.call_tool("show_desk", {})
        assert desk.structured_content["result"]["text"].startswith("Month 5")


@pytest.fixture
def listing(study, server):
    def write(*entries):
        tables = "".join(f'[[models]]\nbase_url = "{server.url}"\n{entry}\n' for entry in entries)
        (study.folder / "study.toml").write_text(tables, encoding="utf-8")

    return write


def test_run_all_plays_every_listed_model_on_one_budget_and_resumes(study, cli, server, run_model, listing):
    listing()
    with Study(study.folder) as without:
        version = without.protocol.recorded()
    assert "lists no models" in cli("run", "all", expect=1).stderr
    listing('model = "gone"', 'model = "stand-in"\ntemperature = 0', 'model = "b"\nmemory = "notes"')
    with Study(study.folder) as listed:
        assert listed.protocol.recorded() == version
    assert "no scored cfo runs" in cli("run", "all", expect=1).stderr
    open_cfo_run(study, study.players.add_person(), 1, cfo_conditions(study, "practice"), "scored").close()
    assert "give input_price" in cli("run", "all", "--max-cost", 1, expect=1).stderr

    server.script = lambda request: Raw(404) if request["model"] == "gone" else play_well(request)
    done = cli("run", "all", "--max-tokens-total", 110 * 15, expect=1)
    assert ("gone on cfo" in done.stderr, "Stopped at the limit" in done.stderr) == (True, True)
    assert len(server.requests) == 1 + 15
    server.script = play_well
    rows = [json.loads(line) for line in cli("run", "all", "--json").stdout.splitlines()]
    assert [row["player"] for row in rows] == ["gone", "stand-in (temperature 0)", "b (notes memory)"]
    assert "Nothing left to play" in run_model("--temperature", 0).stderr
    assert len(server.requests) == 1 + 36
