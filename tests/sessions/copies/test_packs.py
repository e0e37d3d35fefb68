"""A pack's way out and home again, through the real commands, with a participant who changes it."""

import shutil

import pandas as pd

from humanbase.analysis.standing import Rulings
from humanbase.cfo.assigned import open_assigned_run
from humanbase.cfo.market.frozen import Series, freeze, frozen_market
from humanbase.cfo.policies import REFERENCE_POLICIES
from humanbase.coordination.status import study_status
from humanbase.coordination.status_view import person_view
from humanbase.participants.files import pack_warnings
from humanbase.participants.pages import NEXT
from humanbase.participants.visit import Visit
from humanbase.web.proofs import Proof, SolutionWrites
from humanbase.web.review import awaiting_review, rule
from humanbase.web.versions import Correction
from sessions import Study
from sessions.people.assignment import assignment_of
from sessions.people.codes import completion_code
from sessions.people.hours import payable_seconds
from sessions.people.rulings import set_excluded, set_released
from sessions.record.values import to_json
from tests.humanbase.web.screens.test_review import answered
from tests.support.participants import Stopwatch, good_answer, invited, set_protocol
from web_tasks.suites.answers import TextAnswer


def text_of(view):
    return " ".join(getattr(part, "plain", "") for part in view.renderables)


def test_the_last_page_of_a_pack_writes_the_file_that_comes_home(study, cli, tmp_path):
    set_protocol(study, 'benchmarks = ["cfo"]\ncontact = "Dr Example"\ncfo.scenario = "practice"')
    person, other, gone = invited(study, count=3)
    set_released(study, gone, True, "Gone.")
    cli("study", "pack", "--all", "--out", tmp_path / "packs")
    assert {path.stem for path in (tmp_path / "packs").iterdir()} == {person.name, other.name}
    shutil.unpack_archive(tmp_path / "packs" / f"{person.name}.zip", tmp_path / "laptop")
    with Study(tmp_path / "laptop") as laptop:
        watch = Stopwatch()
        visit = Visit(laptop, person, monotonic=watch)
        while not (page := visit.page).final:
            assert study_status(laptop).people[0].completion_code is None
            assert completion_code(person) not in text_of(person_view(laptop, person))
            watch.wait(5)
            if page.live and page.live.stage == "runs":
                run = open_assigned_run(laptop, person, page.live.part)
                while run.status == "open":
                    run.send({"command": "pass"})
            visit.answer(page.id, NEXT, good_answer(page.question) if page.question else "")
        owed = payable_seconds(laptop, person)
        freeze(laptop, [Series("vix", {"2015-01": 20}, "mine")])
    sent = tmp_path / "laptop" / f"send-back-{person.name}.zip"
    assert f"Please send the file {sent.name} to Dr Example." in page.paragraphs
    assert page.code == completion_code(person)

    said = cli("study", "merge", sent).stdout
    assert f"(the pack of {person.name}): runs added 1," in said
    assert "--trust" not in said
    scripts = {study.players.get(run.player_id).name for run in study.runs.find()} - {person.name}
    assert scripts == set(REFERENCE_POLICIES)
    assert payable_seconds(study, person) == owed > 60
    assert {one.player: one.stage for one in study_status(study).people}[person.name] == "complete"
    assert "not their own play: market changes (1)" in cli("study", "merge", tmp_path / "laptop").stdout
    assert frozen_market(study) is None
    assert "1 played unsupervised on a pack" in " ".join(cli("compare").stdout.split())


def test_a_packs_attempts_are_graded_again_and_a_changed_run_is_left_out(study, cli, tmp_path):
    set_protocol(
        study, 'benchmarks = ["web"]\nweb = {suite = "webarena", tasks = "0-4", tasks_per_person = 5}'
    )
    (person,) = invited(study)
    cli("study", "pack", person.name, "--out", tmp_path / "laptop")
    with Study(tmp_path / "laptop") as laptop:
        honest = answered(laptop, person, 0, TextAnswer(text="Quest Lumaflex™ Band"))
        ruled, edited, no_evidence, half_edited = (
            answered(laptop, person, task, TextAnswer(text="wrong")) for task in (1, 2, 3, 4)
        )
        rule(laptop, ruled.id, "pass", "I was close.")
        with laptop.database.write() as connection:
            connection.execute("DROP TRIGGER events_never_change")
            for run in (edited, no_evidence, half_edited):
                sql = "UPDATE runs SET result = json_set(result, '$.grade', 'pass') WHERE id = ?"
                connection.execute(sql, (run.id,))
            for run in (edited, no_evidence):
                ending = {"status": "finished", "result": laptop.runs.get(run.id).result}
                sql = "UPDATE events SET data = ? WHERE run_id = ? AND kind = 'end'"
                connection.execute(sql, (to_json(ending), run.id))
            connection.execute("UPDATE events SET kind = 'x' WHERE run_id = ? AND seq = 1", (no_evidence.id,))

    done = cli("study", "merge", tmp_path / "laptop", expect=1)
    assert "rulings on grades (1)" in done.stdout
    assert f"Run {edited.id} of {person.name}: the pack says pass, but here it is graded fail" in done.stdout
    assert f"Run {half_edited.id} was left out: grade is stored as pass" in done.stderr
    rulings = Rulings.of(study)
    assert [rulings.grade(run) for run in study.runs.find()] == ["pass", "fail", "fail", "needs_review"]
    assert honest.id not in rulings.grades
    assert [run.id for run in awaiting_review(study)] == [no_evidence.id]
    rule(study, no_evidence.id, "fail")
    assert awaiting_review(study) == []

    cli("export", "--format", "csv", "--out", study.folder)
    assert list(pd.read_csv(study.folder / "runs.csv")["played_on_pack"]) == [True] * 4
    (study.folder / "plan.csv").write_text("my own")
    said = cli("study", "backup", tmp_path / "backup.zip").stdout
    assert ("Left out (export): " in said, "runs.csv" in said, "plan.csv" in said) == (True, True, False)


def test_packing_warns_of_what_cannot_work_on_another_computer(study):
    def warnings(table):
        web = 'web = {suite = "webarena", tasks = "0", tasks_per_person = 1}'
        set_protocol(study, f'benchmarks = ["web"]\n{web}\n[sites.shopping_admin]\n{table}')
        (person,) = invited(study)
        assert assignment_of(study, person)
        return " ".join(pack_warnings(study, person))

    assert "only from this computer" in warnings('url = "http://127.0.0.1:7780"')
    assert "reset_command" in warnings('url = "http://localhost:7780"\nreset_command = "true"')
    assert "environment variables" in warnings('login = "none"')


def test_a_reason_is_shown_as_text(study):
    (person,) = invited(study)
    set_excluded(study, person.name, True, "slow\x1b]0;title\x07\x9b2J")
    assert "Excluded: slow ]0;title  2J" in text_of(person_view(study, person))


def test_a_pack_leaves_out_the_records_that_a_benchmark_keeps_at_home(study, cli, tmp_path):
    (person,) = invited(study, benchmarks=["cfo"])
    kinds = [fact.kind for fact in (Proof, SolutionWrites, Correction)]
    for kind in (*kinds, "harmless"):
        study.records.add(kind, "key", {})
    cli("study", "pack", person.name, "--out", tmp_path / "pack")
    with Study(tmp_path / "pack") as laptop:
        assert [kind for kind in (*kinds, "harmless") if laptop.records.latest(kind, "key")] == ["harmless"]
