import json

import pytest

from humanbase.coordination.verify import verify_study
from humanbase.turns.environment import Reply, RoleRequest, UndoneError
from tests.support.cafe import Cafe, Table
from tests.support.model_server import ModelServer, Raw, command, in_turn

TEA = command("order", lines=[{"dish": "tea", "count": 1}])
MENU = command("read_menu")


def waiter(request):
    """Depends on the request alone: it asks, makes both kinds of mistake, reads the menu and orders tea."""
    ask = "<think>Hm.</think>What would you like?" if "tools" in request else command("say", text="Well?")
    turns = [ask, command("dance"), command("order", lines=[{"dish": "pie", "count": 1}]), [MENU, MENU], TEA]
    return turns[sum(message["role"] == "assistant" for message in request["messages"])]


@pytest.fixture
def server():
    with ModelServer(waiter) as made:
        yield made


@pytest.fixture
def play(study, cli, server):
    def run(*options, expect=0):
        model = ("--model", "waiter", "--base-url", server.url, "--input-price", 10, "--output-price", 0)
        return cli("run", "cafe", *model, "--retries", 0, *options, expect=expect)

    return run


def statuses(study):
    return [run.status for run in study.runs.find()]


def test_with_tools_a_model_has_a_plain_chat(study, play, server, guest):
    done = play("--json", "--jobs", 2, "--trials", 2)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert sorted((row["item"], row["grade"]) for row in rows) == [("a", "pass")] * 2 + [("b", "fail")] * 2
    counts = ("model_calls", "cost", "malformed_replies", "refused_commands")
    assert [rows[0][key] for key in counts] == [5, 0.005, 1, 1]
    assert "20 model calls, 2,200 tokens, $0.0200; on other roles, 8 model calls, 880 tokens" in done.stderr
    last = server.requests[-1]
    assert [tool["function"]["name"] for tool in last["tools"]] == ["read_menu", "order"]
    told = [(each["role"], each["content"]) for each in last["messages"] if each["role"] != "assistant"]
    assert told[:3] == [("system", Table.briefing), ("user", "Tea, please."), ("user", "Tea, please.")]
    assert told[4] == ("tool", "Error: There is no pie on the menu.")
    assert json.loads(told[6][1])[0] == {"dish": "tea", "price": 2.5}
    assert guest.requests[-1]["messages"][-1]["content"] == "What would you like?"
    assert "secretly" not in json.dumps(server.requests)
    assert verify_study(study).problems == []


@pytest.mark.parametrize("mode", ["tools", "text"])
def test_stopping_after_every_call_changes_nothing_and_pays_for_nothing_twice(
    study, play, server, guest, mode
):
    assert "table a: pass" in play("--items", "a", "--mode", mode, "--purpose", "pilot").stdout
    for _ in range(6):
        assert "Stopped at the limit" in play("--items", "a", "--mode", mode, "--max-cost", 0.0001).stderr
    assert statuses(study) == ["finished", "open"]
    play("--items", "a", "--mode", mode)
    assert (server.requests[5:], guest.requests[2:]) == (server.requests[:5], guest.requests[:2])
    first, second = (run.result | {"model_seconds": 0} for run in study.runs.find())
    assert first == second


@pytest.mark.parametrize("mode", ["tools", "text"])
def test_commands_that_change_reach_the_model_and_the_record(study, play, server, monkeypatch, mode):
    def step(table, sent, usual=Table.step):
        table.commands = {**Table.commands, "leave": {}}
        return Reply(ok=False, error="The menu is lost.") if sent == MENU else usual(table, sent)

    monkeypatch.setattr(Table, "step", step)
    server.script = in_turn(*[MENU] * 5, TEA)
    assert "table a: pass" in play("--items", "a", "--mode", mode).stdout
    assert ["leave" in json.dumps(request) for request in server.requests[:2]] == [False, True]
    (run,) = study.runs.find()
    assert ["commands" in each.reply for each in study.runs.events(run.id, "command")[:2]] == [True, False]
    assert verify_study(study).problems == []


@pytest.mark.parametrize(
    ("reply", "status", "calls", "told"),
    [("", "gave_up", 4, "Your reply was empty"), (MENU, "timed_out", 6, "You have 1 step left")],
)
def test_a_model_that_gets_nowhere_fails(study, play, server, monkeypatch, reply, status, calls, told):
    monkeypatch.setattr(Cafe, "step_limit", lambda *_: 6)
    server.script = lambda request: reply
    assert "table a: fail" in play("--items", "a").stdout
    (run,) = study.runs.find()
    assert (run.status, run.result["model_calls"], run.provenance["step_limit"]) == (status, calls, 6)
    assert told in server.requests[-1]["messages"][-1]["content"]
    assert verify_study(study).problems == []


@pytest.mark.parametrize("status", [401, 503])
def test_a_role_that_is_down_stops_the_batch_even_if_the_task_hides_it(
    study, play, guest, monkeypatch, status
):
    def stubborn(table):
        try:
            return table.speak("Good morning.")
        except Exception:
            return Reply(result="Nobody is there.")

    monkeypatch.setattr(Table, "start", stubborn)
    usual, guest.script = guest.script, lambda request: Raw(status)
    assert "The model that plays guest failed" in play(expect=1).stderr
    assert statuses(study) == ["technical_fault"]
    guest.script = usual
    play()
    assert statuses(study) == ["technical_fault", "finished", "finished"]


def test_a_crash_of_the_environment_is_a_fault_of_that_run_alone(study, play, monkeypatch):
    def result(table, usual=Table.result):
        return {}["the secret"] if table.ordered and table.wishes == ["tea"] else usual(table)

    monkeypatch.setattr(Table, "result", result)
    said = play(expect=1).stderr
    assert "No result for table a: The task met an unexpected KeyError. The details are in" in said
    assert "the secret" not in said
    assert statuses(study) == ["technical_fault", "finished"]
    assert verify_study(study).problems == []


def test_a_role_that_refuses_the_tasks_temperature_is_asked_without_it(play, guest, monkeypatch):
    def start(table):
        return Reply(result=table.ask(RoleRequest("guest", table.talk, temperature=0)).text)

    monkeypatch.setattr(Table, "start", start)
    guest.script = lambda request: Raw(400, "Unsupported value") if "temperature" in request else "Tea."
    play()
    assert ["temperature" in request for request in guest.requests] == [True, False, False, False, False]


def test_a_limit_on_cost_needs_the_prices_of_other_roles_too(study, play):
    protocol = study.folder / "study.toml"
    protocol.write_text(protocol.read_text().partition("input_price")[0])
    assert "The model guest in study.toml cannot be used" in play("--max-cost", 1, expect=1).stderr
    assert statuses(study) == []


def test_a_model_that_outgrows_its_context_has_failed_unless_it_never_began(study, play, server):
    full = Raw(400, "This model's maximum context length is 8192 tokens.")
    server.script = lambda request: full
    play("--items", "a", expect=1)
    assert statuses(study) == ["open"]
    server.script = lambda request: full if len(request["messages"]) > 2 else MENU
    row = json.loads(play("--items", "a", "--json").stdout)
    assert (row["status"], row["model_calls"], statuses(study)) == ("gave_up", 1, ["gave_up"])
    assert "outgrew" in row["reason"]


def test_a_command_that_breaks_the_environment_is_undone_within_the_run(
    study, play, server, guest, monkeypatch
):
    def step(table, sent, usual=Table.step):
        assert not hasattr(table, "is_broken")
        if sent == MENU:
            table.is_broken = True
            raise UndoneError("The menu fell apart.")
        return usual(table, sent)

    monkeypatch.setattr(Table, "step", step)
    server.script = in_turn("Well?", MENU, TEA)
    row = json.loads(play("--items", "a", "--json").stdout)
    assert (row["grade"], row["refused_commands"], len(guest.requests)) == ("pass", 1, 2)
    assert server.requests[-1]["messages"][-1]["content"] == "Error: The menu fell apart."
    assert verify_study(study).problems == []
