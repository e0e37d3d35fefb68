import json

import pytest

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.resources import resources_of
from humanbase.benchmark.run_data import CannotReplayError, Provenance
from humanbase.export import export
from humanbase.export.privacy import ReleaseOptions
from humanbase.turns.role_models import RoleModels
from humanbase.turns.run import TurnRun
from sessions.people.consent import consent_text, record_consent
from tests.support.cafe import Cafe
from tests.support.made_up_runs import model, person
from tests.support.model_server import Raw, command


@pytest.fixture
async def played(study, guest):
    """By a person and a model, each with words of their own, which the guest repeats."""
    guest.script = lambda request: f"You said: {request['messages'][-1]['content']}"
    benchmark, one = find_benchmark("cafe"), person(study)
    record_consent(study, one, consent_text(study), agreed=True)
    conditions = benchmark.conditions(study)
    models = RoleModels(benchmark.role_models(study, conditions))
    for player, words in ((one, "I am Ada"), (model(study), "The answer is tea")):
        run = TurnRun.open(study, player, "a", conditions, "scored")
        await run.start(models.ask)
        await run.send(command("say", text=words))
        await run.send(command("order", lines=[{"dish": "tea", "count": 1}]))
        run.close()
    await models.close()
    return study


def released(study, folder, *including):
    export(study, "dataset", folder, release=ReleaseOptions(including))
    return "".join(path.read_text() for path in folder.rglob("*.*"))


def test_a_release_has_words_only_if_asked_and_never_what_a_role_was_told(played, tmp_path):
    plain, full = released(played, tmp_path / "plain"), released(played, tmp_path / "full", "free-text")
    assert ("Ada" in plain, "answer is tea" in plain) == (False, False)
    assert ("Ada" in full, "answer is tea" in full, "secretly" in plain + full) == (True, True, False)
    calls = (tmp_path / "full" / "data" / "role_calls.jsonl").read_text().splitlines()
    assert (len(calls), "reply" in json.loads(calls[0])) == (4, False)


def test_roles_replies_and_cost_stand_apart_from_the_players(played, cli, tmp_path):
    export(played, "jsonl", tmp_path / "out")
    calls = list(map(json.loads, (tmp_path / "out" / "role_calls.jsonl").read_text().splitlines()))
    assert ("guest", 1, "You said: I am Ada", 0.00012) in [
        (call["role"], call["step"], call["reply"], call["cost"]) for call in calls
    ]
    groups = json.loads(cli("compare", "--json").stdout)["groups"]
    assert [(group["cost"], group["role_cost_usd"]) for group in groups] == [(None, 0.00024)] * 2
    cli("report", "--out", tmp_path / "report.html")
    assert "Other roles" in (tmp_path / "report.html").read_text()


def test_verify_says_why_it_cannot_replay_and_finds_no_damage(played, cli, monkeypatch):
    def lacking(*_):
        raise CannotReplayError("The kitchen is not installed.")

    monkeypatch.setattr(Cafe, "verify", lacking)
    done = cli("study", "verify")
    assert ("Cafe checked: 2" in done.stdout, done.stderr) == (True, "The kitchen is not installed.\n")


@pytest.mark.parametrize(("minutes", "of_the_person"), [(1, 60), (5, 90)])
def test_a_benchmarks_own_time_limit_holds_for_every_player(study, monkeypatch, minutes, of_the_person):
    monkeypatch.setattr(Cafe, "starting_provenance", lambda *_: Provenance(time_limit_seconds=90))
    path = study.folder / "study.toml"
    path.write_text(f"{path.read_text()}[cafe]\ntime_limit_minutes = {minutes}\n")
    conditions = find_benchmark("cafe").conditions(study)
    runs = [TurnRun.open(study, one, "a", conditions, "scored") for one in (person(study), model(study))]
    assert [run.seconds_left for run in runs] == [of_the_person, 90]


def test_a_persons_process_and_a_service_get_a_roles_key_and_no_other(study, monkeypatch):
    for name in ("GUEST_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "secret")
    path = study.folder / "study.toml"
    path.write_text(f'{path.read_text()}api_key_variable = "GUEST_KEY"\n')
    resources = resources_of(find_benchmark("cafe"))
    assert (resources.variables(study), resources.system_needs(study).keys) == (
        {"GUEST_KEY": "secret"},
        ["GUEST_KEY"],
    )


@pytest.mark.parametrize("is_down", [False, True])
def test_a_roles_fault_is_stored_without_its_address_or_variable(study, cli, guest, monkeypatch, is_down):
    monkeypatch.setenv("GUEST_KEY", "secret")
    guest.script, path = lambda _: Raw(401), study.folder / "study.toml"
    text = path.read_text().replace(guest.url, "http://127.0.0.1:1/v1" if is_down else guest.url)
    path.write_text(f'{text}api_key_variable = "GUEST_KEY"\n')
    cli("run", "cafe", "--model", "waiter", "--base-url", guest.url, "--retries", 0, expect=1)
    reason = study.runs.find()[0].result["reason"]
    assert ("plays guest failed" in reason, "127.0.0.1" in reason, "GUEST_KEY" in reason) == (
        True,
        False,
        False,
    )
