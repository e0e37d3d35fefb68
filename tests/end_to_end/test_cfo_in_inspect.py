import json
import subprocess
import sys
from pathlib import Path

import pytest

from humanbase.cfo.run import open_cfo_run
from humanbase.cfo.scenarios import cfo_conditions
from tests.support.participants import invited, set_protocol

ROOT = Path(__file__).parents[2]


@pytest.mark.subprocess
def test_runs_of_the_example_task_land_in_the_study_and_pair_with_people(
    study, cli, inspect_python, tmp_path
):
    set_protocol(study, 'benchmarks = ["cfo"]\n[cfo]\nscenario = "practice"\nseeds = "2-3"\n')
    for person, seed in zip(invited(study, 2), (2, 3), strict=True):
        run = open_cfo_run(study, person, seed, cfo_conditions(study, None), "scored")
        while run.status == "open":
            run.send({"command": "pass"})
    arguments = {"study": str(study.folder), "humanbase": str(Path(sys.executable).with_name("humanbase"))}
    script, task = "tests/support/cfo_in_inspect.py", "examples/inspect_cfo/cfo_task.py"
    said = subprocess.check_output(
        [inspect_python, "-I", script, task, tmp_path / "logs", json.dumps(arguments)],
        cwd=ROOT,
        env={"HOME": str(tmp_path)},
    )
    whole, cut_short, again = json.loads(said)

    player = next(one for one in study.players.all() if one.kind == "external")
    runs = study.runs.find(player_id=player.id, status="finished")
    assert [(int(run.item), run.result["score"]) for run in runs] == [
        (sample["seed"], sample["value"]["score"]) for sample in whole + cut_short
    ]
    assert [sample["metadata"]["months_passed_for_the_agent"] for sample in whole + cut_short] == [0, 9, 9]
    assert [len(study.runs.events(run.id, "refused")) for run in runs] == [1, 1, 1]
    assert "has already finished seed 2" in again
    (pair,) = (
        one for one in json.loads(cli("compare", "--json").stdout)["pairs"] if one["kind"] == "external"
    )
    assert (pair["player"], pair["people"], pair["machine_runs"]) == ("mockllm/script in Inspect", 2, 3)
