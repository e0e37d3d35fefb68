"""What needs no Inspect: scores, the draw of samples, roles' models and a new study's table."""

import tomllib
from types import SimpleNamespace

import pytest

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.resources import resources_of
from humanbase.errors import UserError
from humanbase.inspect.conditions import InspectConditions
from humanbase.inspect.items import scored_items
from humanbase.inspect.result import Scoring
from humanbase.inspect.roles import defining, role_models
from sessions import Study, StudyError
from tests.support.participants import set_protocol

BEGINNING = 'benchmarks = ["inspect"]\n[inspect]\ntask = "t.py"\n'


@pytest.mark.parametrize(
    ("value", "rule", "verdict", "reward"),
    [
        ("C", {}, "pass", 1),
        ("P", {}, "fail", 0.5),
        ("N", {}, "fail", 0),
        (True, {}, "pass", 1),
        ("No", {}, "fail", 0),
        (1.0, {}, None, 1),
        ("0.66", {}, None, 0.66),
        (0.66, {"at_least": 0.7}, "fail", 0.66),
        ("P", {"at_least": 0.5}, "pass", 0.5),
        (3, {"at_most": 3}, "pass", 3),
        ({"only": "C"}, {}, "pass", 1),
        ({"a": "C", "b": -2}, {"key": "b"}, None, -2),
        ({"a": "C", "b": float("nan")}, {"key": "b"}, "error", None),
        (None, {}, "error", None),
    ],
)
def test_a_score_is_a_pass_a_number_or_both(value, rule, verdict, reward):
    result = Scoring(scorer="own", **rule).result({"other": "I", "own": value})
    assert (result.verdict, result.reward, result.scores["other"]) == (verdict, reward, 0)


@pytest.mark.parametrize(
    ("value", "key", "remedy"),
    [
        ({"a": 1, "b": 2}, None, "set score_key to one of a, b"),
        ({"a": 1, "b": 2}, "c", "has no value 'c'"),
        ("C", "a", "remove score_key"),
        ([1, 2], None, "gives a list"),
        ("The answer was Paris", None, "gives text that is neither"),
    ],
)
def test_a_score_that_cannot_be_read_grades_nothing_and_names_the_remedy(value, key, remedy):
    result = Scoring(scorer="own", key=key).result({"own": value})
    assert (result.verdict, remedy in result.reason, "Paris" in result.reason) == ("error", True, False)


def test_samples_are_named_or_drawn_and_a_larger_draw_keeps_a_smaller(study):
    note = SimpleNamespace(name="t", samples=dict.fromkeys(map(str, range(40))))

    def scored(keys):
        set_protocol(study, BEGINNING + keys)
        return scored_items(study, note)

    assert (len(scored("")), scored('items = [7, "3", 7]')) == (40, ["7", "3"])
    assert set(scored("sample = 5")) < set(scored("sample = 9")) != set(scored("sample = 9\nsample_seed = 2"))
    for keys, problem in {
        "items = [40]": "line 4.* no sample '40'",
        "sample = 41": "only 40 samples",
    }.items():
        with pytest.raises(StudyError, match=problem):
            scored(keys)


def test_a_run_keeps_its_roles_model_and_follows_a_change_of_address(study, monkeypatch):
    def customer(model, port, more=""):
        table = f'[inspect.roles.user]\nmodel = "{model}"\nbase_url = "http://127.0.0.1:{port}"\n{more}'
        set_protocol(study, BEGINNING + table)
        return {"user": defining(study.protocol.inspect.roles["user"])}

    for name in ("OLD_KEY", "UNRELATED_KEY"):
        monkeypatch.setenv(name, "secret")
    begun, needs = customer("old", 1), resources_of(find_benchmark("inspect"))
    assert customer("old", 2, 'api_key_variable = "OLD_KEY"\ninput_price = 1.0\noutput_price = 1.0') == begun
    assert (role_models(study, begun)["user"].base_url, needs.system_needs(study).keys) == (
        "http://127.0.0.1:2",
        ["OLD_KEY"],
    )
    assert "127.0.0.1" not in str(study.protocol.recorded())
    assert customer("new", 3) != begun != customer("old", 3, 'extra = {user = "secret"}')
    assert "secret" not in str(customer("old", 3, 'extra = {user = "secret"}'))
    kept = role_models(study, begun)["user"]
    assert (kept.model, kept.base_url, kept.extra) == ("old", "http://127.0.0.1:2", {})
    assert (
        needs.variables(study).keys() - {"XDG_DATA_HOME", "XDG_CACHE_HOME"},
        needs.system_needs(study).keys,
    ) == ({"OLD_KEY"}, [])
    with pytest.raises(UserError, match="played by other with settings that"):
        role_models(study, {"user": {"model": "other"}})


def test_init_says_that_a_kept_protocol_lacks_its_consent_text(cli, tmp_path):
    (folder := tmp_path / "published").mkdir()
    (folder / "study.toml").write_text('benchmarks = ["inspect"]\n[inspect]\ntask = "task.py"')
    said = cli("study", "init", folder).stdout
    assert ("Write the consent text into consent.md" in said, "works as it stands" in said) == (True, False)


def test_init_makes_a_study_of_tau2_whose_examples_can_be_switched_on(cli, tmp_path):
    assert "--inspect tau2_retail" in cli("study", "init", tmp_path / "usual").stdout
    assert "no " in cli("study", "init", tmp_path / "new", "--inspect", "lost.py", expect=1).stderr
    misspelt = cli("study", "init", tmp_path / "new", "--inspect", "tau2_retial", expect=1)
    assert "choose tau2_retail" in misspelt.stderr
    cli("study", "init", tmp_path / "new", "--inspect", "tau2_telecom", "--python", tmp_path)
    with Study(tmp_path / "new") as made:
        assert made.protocol.benchmarks == ["inspect"]
    text = (tmp_path / "new" / "study.toml").read_text()
    table = tomllib.loads(text.replace("# sample", "sample").replace("# [enrolment]", "[enrolment]"))[
        "inspect"
    ]
    assert (table["task"], table["python"], table["sample"]) == (
        "inspect_evals/tau2_telecom",
        str(tmp_path),
        30,
    )
    assert table["roles"] == {"user": {"provider": "openai", "model": "gpt-4.1"}}


def test_arguments_are_in_the_fingerprint_without_their_folders_and_the_order_of_samples(study, tmp_path):
    note = SimpleNamespace(
        name="t", version="1", code="", data="", samples={}, time_limit=None, scorers=["s"]
    )

    def fingerprint(arguments):
        set_protocol(study, f"{BEGINNING}arguments = {{ {arguments} }}")
        return InspectConditions.today(study, note).as_conditions().hash

    (tmp_path / "data.csv").touch()
    first = fingerprint('file = "data.csv"')
    assert fingerprint(f'file = "{tmp_path}/data.csv", shuffle = false') == first
    assert fingerprint('file = "data.csv", limit = 3') != first
    note.version = "2"
    assert fingerprint('file = "data.csv"') != first
