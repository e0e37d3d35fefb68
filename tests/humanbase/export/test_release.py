"""`export --format dataset` and `--format inspect`."""

import hashlib
import json
import runpy
import zipfile
from random import Random

import pandas
import pytest
import yaml

from humanbase.analysis.comparison import compare
from humanbase.analysis.trials import trials_of
from humanbase.cfo.run import open_cfo_run
from humanbase.errors import UserError
from humanbase.export import export
from humanbase.export.privacy import ReleaseOptions
from sessions import Study
from sessions.people.answers import record_answer
from sessions.people.consent import consent_text, record_consent
from sim_core import conditions, load_scenario
from tests.support.made_up_runs import M, cfo_run, model, person, web_run

_OF_TRIALS = ("k", "items", "spread", "pass_all")


def everything(folder):
    return "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.*") if path.suffix != ".png")


def table(folder, name):
    return pandas.read_json(folder / "data" / f"{name}.jsonl", lines=True, dtype=False)


def consenting(study):
    record_consent(study, one := person(study), consent_text(study), agreed=True)
    return one


def check_reproduced(study, folder, capsys):
    runpy.run_path(folder / "reproduce.py", run_name="__main__")
    printed = list(map(json.loads, capsys.readouterr().out.splitlines()))
    sections = [section for section in compare(study).sections if section.humans]
    assert len(printed) == len(sections) > 0
    for found, section in zip(printed, sections, strict=True):
        if pair := section.leading_pair:
            gap, wins = pair.means, pair.wins
            won = {"people": wins.people, "machine": wins.machine, "p": wins.difference.p}
            won["interval"] = wins.interval(wins.people, wins.decided)
            assert found["wins"] == {name: pytest.approx(value, abs=1e-7) for name, value in won.items()}
            trials = trials_of(pair.machine, section.outcome)
            again = {name: pytest.approx(getattr(trials, name)) for name in _OF_TRIALS} if trials else None
            assert found["trials"] == again
            assert (found["verdict_on"] == "wins") == section.declared.by_wins
            expected = {
                "people": pair.humans.people,
                "items": pair.items,
                "people_mean": gap.people,
                "p": gap.p,
            }
            expected |= {"machine_mean": gap.machine, "gap": gap.gap, "interval": gap.interval}
        else:
            expected = {
                "people_mean": section.humans.measured(section.outcome_alone).mean,
                "interval": section.humans.interval(section.outcome_alone),
            }
        assert {name: found[name] for name in expected} == {
            n: pytest.approx(v, rel=1e-6, abs=1e-7) for n, v in expected.items()
        }


def test_the_release_reproduces_the_headline_and_holds_nothing_typed(filled, cli, tmp_path, capsys):
    folder = tmp_path / "release"
    done = cli(
        "export", "--format", "dataset", "--out", folder, "--license", "cc-by-4.0", "--study", filled.folder
    )
    check_reproduced(filled, folder, capsys)
    assert "quillfeather" not in everything(folder).lower()
    assert "Asked a friend" not in everything(folder)
    assert "Left out: What was typed into tasks" in done.stderr
    sums = dict(reversed(line.split("  ")) for line in (folder / "SHA256SUMS").read_text().splitlines())
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}
    assert sums == {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}
    _, top, card = (folder / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    about = yaml.safe_load(top)
    assert [one["name"] for one in about["dataset_info"][0]["features"]] == list(table(folder, "runs"))
    assert (about["license"], "69 of 120" in card, "## Left out" in card) == ("cc-by-4.0", True, True)
    cli("export", "--format", "dataset", "--out", folder, "--with", "free-text", "--study", filled.folder)
    assert "Treasurer of Quillfeather" in everything(folder)
    assert "quillfeather.localhost" not in everything(folder)


@pytest.mark.parametrize("outcome", ["survival", "score", "net_score", "months_survived", "win_share"])
def test_the_script_reproduces_each_kind_of_outcome(study, tmp_path, capsys, outcome):
    (study.folder / "study.toml").write_text(f'primary_outcome = "{outcome}"', encoding="utf-8")
    random, seeds = Random(outcome), 7 if outcome == "survival" else 5
    with Study(study.folder) as study:
        for number in range(7):
            for player in (consenting(study), model(study)):
                score = random.choice((0, 0, 5, 30, 70)) * M
                cfo_run(study, player, number % seeds, "f" + "p" * random.randrange(4), score)
            web_run(study, consenting(study), number % 4 + 1, random.choice(("pass", "fail")))
        export(study, "dataset", tmp_path / "out")
        check_reproduced(study, tmp_path / "out", capsys)


@pytest.mark.parametrize("outcome", ["survival", "score", "win_share"])
def test_the_script_reproduces_a_headline_with_uneven_trials(study, tmp_path, capsys, outcome):
    (study.folder / "study.toml").write_text(f'primary_outcome = "{outcome}"', encoding="utf-8")
    random = Random(outcome)
    with Study(study.folder) as study:
        for item in range(1, 9):
            for player in (consenting(study), *[model(study)] * (2 + item % 3)):
                cfo_run(study, player, item, "p", random.choice((0, 0, 5, 30, 70)) * M)
                web_run(study, player, item, random.choice(("pass", "fail")))
        export(study, "dataset", tmp_path / "out")
        check_reproduced(study, tmp_path / "out", capsys)


def test_only_those_whose_consent_allows_it_are_released(study, tmp_path):
    ask = 'questions.exit = [{ id = "may_publish", text = "May we?", choices = ["Yes", "No"] }]'
    (study.folder / "study.toml").write_text(ask, encoding="utf-8")
    with Study(study.folder) as study:
        willing, unwilling, silent = (consenting(study) for _ in range(3))
        (study.folder / "consent.md").write_text("Only the team sees your data.", encoding="utf-8")
        private, folder = consenting(study), tmp_path / "out"
        for one, answer in ((willing, "Yes"), (unwilling, "No"), (private, "Yes")):
            record_answer(study, one, "exit", study.protocol.questions.exit[0], answer)
        runs = {}
        for one in (willing, unwilling, silent, private, study.players.guest()):
            runs[one.id] = web_run(study, one, 1, "pass")
            study.artifacts(runs[one.id].id).mkdir()
            (study.artifacts(runs[one.id].id) / "final.png").write_bytes(one.name.encode())
        version = consent_text(study).version
        export(study, "dataset", folder, release=ReleaseOptions(consent=[version]))
        assert set(table(folder, "players").player) == {willing.name, private.name}
        with_pictures = ReleaseOptions(("screenshots", "task-text"))
        remarks = " ".join(export(study, "dataset", folder, release=with_pictures).remarks)
        assert f"add `--consent {version}`" in remarks
        assert "2 people who did not agree" in remarks
        assert "Some people are not in this release" in everything(folder)
        for one in (unwilling, silent, private):
            assert one.name not in everything(folder)
            assert runs[one.id].id not in everything(folder)
        (picture,) = folder.rglob("*.png")
        assert [folder / name for name in table(folder, "steps").screenshot.dropna()] == [picture]
        assert picture.read_text() == willing.name
        (folder / "notes.txt").write_text("mine", encoding="utf-8")
        with pytest.raises(UserError, match=r"notes\.txt is not part of a release"):
            export(study, "dataset", folder)


def test_real_market_series_and_notes_are_left_out_unless_asked_for(study, tmp_path):
    setting = conditions(load_scenario("practice"))
    series = setting["market"]["series"]
    setting["market"] |= {"source": "real", "series": series | {"vix": [43.21] * len(series["vix"])}}
    run = open_cfo_run(study, consenting(study), 1, setting, "scored")
    for sent in (
        {"command": "analyze_market_conditions", "series": "vix"},
        {"command": "save_note", "text": "Quillfeather"},
        {"command": "recall_notes"},
        {"command": "pass"},
    ):
        assert run.send(sent).ok
    for including, shown in (
        ((), [False, False]),
        (("market-series",), [True, False]),
        (("free-text",), [False, True]),
    ):
        export(study, "dataset", tmp_path / "out", release=ReleaseOptions(including))
        assert [text in everything(tmp_path / "out") for text in ("43.21", "Quillfeather")] == shown
    assert len(table(tmp_path / "out", "steps")) == 4


def test_inspect_logs_hold_each_groups_counted_runs(known, tmp_path):
    logs = {}
    for path in export(known, "inspect", tmp_path).paths:
        with zipfile.ZipFile(path) as log:
            files = {name: json.loads(log.read(name)) for name in log.namelist()}
        logs[files["header.json"]["eval"]["task"], files["header.json"]["eval"]["model"]] = files
    web, simulation = logs["web", "human/people"], logs["cfo", "human/people"]
    assert [each["scores"]["success"]["value"] for each in web["summaries.json"]].count("C") == 12
    assert web["header.json"]["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 12 / 17
    assert (len(web), "samples/1_epoch_3.json" in web) == (17 + 2, True)
    sample = simulation["samples/2_epoch_1.json"]
    calls = [message["tool_calls"][0]["function"] for message in sample["messages"][1::2]]
    assert (calls, sample["scores"]["score"]) == (
        ["fund_raising_request"] * 2 + ["book_closing"] * 10,
        {"value": 200 * M},
    )
