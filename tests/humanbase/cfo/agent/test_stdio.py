import io
import json
import subprocess
import sys
import tracemalloc

import pytest

from humanbase.cfo.agent.batch import cfo_jobs
from humanbase.cfo.agent.outside import OutsideCfo
from humanbase.cfo.show_desk import desk_schema
from humanbase.models.line_protocol import MAX_LINE_BYTES
from humanbase.turns.stdio import serve_lines
from sim_core import Episode, load_scenario

STDIO = ("stdio", "--player", "bot", "--seed", "7", "--scenario", "practice")
PASS = b'{"command": "pass"}\n'


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.subprocess
def test_a_program_gets_the_engines_replies_line_by_line_and_resumes_after_a_kill(study, cli):
    episode = Episode(load_scenario("practice"), seed=7)
    arguments = [sys.executable, "-m", "humanbase", "--study", study.folder, *STDIO]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        assert json.loads(process.stdout.readline()) == {
            "briefing": episode.briefing,
            "commands": episode.schemas | {"show_desk": desk_schema(as_tool=False)},
            "observation": episode.observation.model_dump(mode="json"),
        }
        for command in ({"command": "save_note", "text": "Zoë\u2028€"}, {"command": "book_closing"}):
            process.stdin.write(json.dumps(command, ensure_ascii=False).encode() + b"\n")
            assert json.loads(process.stdout.readline()) == episode.send(command).model_dump(mode="json")
        process.kill()
    (opening,) = lines(cli(*STDIO, stdin=b""))
    assert opening["observation"] == episode.observation.model_dump(mode="json")
    (run,) = study.runs.find()
    assert (run.status, study.players.get(run.player_id).kind) == ("open", "external")


def test_a_finished_seed_is_not_played_again(study, cli):
    replies = lines(cli(*STDIO, stdin=PASS * 13))
    assert replies[-1]["observation"]["outcome"]
    assert "has ended" in replies[-1]["error"]
    assert "bot has already finished seed 7" in cli(*STDIO, stdin=PASS, expect=1).stderr
    assert len(study.runs.find()) == 1


def test_each_start_plays_the_next_trial_until_there_are_enough(study, cli):
    for passes in (13, 2, 11):
        cli(*STDIO, "--trials", 2, stdin=PASS * passes)
    assert "finished seed 7, trial 2" in cli(*STDIO, "--trials", 2, stdin=PASS, expect=1).stderr
    assert [run.status for run in study.runs.find()] == ["finished"] * 2


BAD_LINES = {
    "not valid JSON": b"pass",
    "empty": b"  \r",
    "must be an object": b"[1]",
    "not UTF-8": b'{"command": "save_note", "text": "\xff"}',
    "send UTF-8": '{"command": "pass"}'.encode("utf-16-le"),
    "'amount'": b'{"command": "fund_raising_request", "type": "debt", "amount": NaN}',
    "finite": b'{"command": "fund_raising_request", "type": "debt", "amount": 1e999}',
    "too many digits": b'{"command": "fund_raising_request", "type": "debt", "amount": ' + b"9" * 5000 + b"}",
    "'text'": b'{"command": "save_note", "text": "\\ud800"}',
    "no command": b'{"command": "\\ud800"}',
    "twice": b'{"command": "pass", "command": "book_closing"}',
    "nested over the limit": b"[" * 100_000,
    "over the limit of 1,000,000 bytes": b" " * 3 * MAX_LINE_BYTES + PASS.strip(),
}


@pytest.mark.parametrize("cause", BAD_LINES)
def test_an_unusable_line_gets_its_cause_and_the_run_goes_on(cli, cause):
    _, refusal, reply = lines(cli(*STDIO, stdin=BAD_LINES[cause] + b"\n" + PASS))
    assert (refusal["ok"], refusal["observation"]["month"]) == (False, 1)
    assert cause in refusal["error"]
    assert (reply["ok"], reply["observation"]["month"]) == (True, 2)


def test_a_byte_order_mark_crlf_and_a_missing_last_newline_are_read(cli):
    _, *replies = lines(cli(*STDIO, stdin=b'\xef\xbb\xbf{"command": "pass"}\r\n{"command": "pass"}'))
    assert [reply["observation"]["month"] for reply in replies] == [2, 3]


def test_an_endless_line_is_never_held_whole(study, tmp_path):
    program = OutsideCfo(study, "bot", *cfo_jobs(study, "practice", [1], "scored"), "stdio")
    with (tmp_path / "input").open("w+b") as source:
        source.truncate(100 * MAX_LINE_BYTES)
        tracemalloc.start()
        serve_lines(program, source, sink := io.BytesIO())
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert b"over the limit" in sink.getvalue()
    assert peak < 10 * MAX_LINE_BYTES
