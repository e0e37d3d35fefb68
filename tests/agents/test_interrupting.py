import signal
import subprocess
import sys

import pytest

FIRST_LINES = {"stdio": '{"command": "pass"}', "mcp": '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'}


@pytest.mark.parametrize("interface", FIRST_LINES)
def test_ctrl_c_stops_a_server_that_waits_for_input_and_leaves_its_run_open(study, interface):
    arguments = ["--study", study.folder, interface, "--player", "bot", "--seed", "7"]
    with subprocess.Popen(
        [sys.executable, "-m", "humanbase", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        print(FIRST_LINES[interface], file=process.stdin, flush=True)
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
        assert "Run the same command again" in process.stderr.read()
    assert [run.status for run in study.runs.find()] == ["open"]
