import pytest

from humanbase.inspect.environment import STOP
from humanbase.inspect.task import TaskSpec, UnfitTaskError
from humanbase.inspect.workers import stop_workers
from tests.support.inspect_playing import heard, playing
from tests.support.inspect_tau2 import GREETING, ask_customer, reference_commands

TELECOM = "[mobile_data_issue]data_mode_off|data_usage_exceeded[PERSONA:None]"


@pytest.mark.parametrize(
    ("domain", "item"), [("retail", "0"), ("airline", "11"), ("telecom", TELECOM), ("banking", "task_005")]
)
def test_the_reference_passes_and_replays_and_doing_nothing_fails(inspect_python, tmp_path, domain, item):
    spec = TaskSpec(f"inspect_evals/tau2_{domain}", tmp_path, inspect_python)
    commands = reference_commands(domain, item)

    def play(commands, roles=None):
        requests = []

        def ask(request):
            requests.append(request)
            return ask_customer(request)

        with playing(spec, item, ask, roles=roles) as game:
            assert heard(game.opening) == [("Customer", GREETING)]
            assert "<scenario>" in requests[0].messages[0]["content"]
            assert "<scenario>" not in game.briefing
            replies = [game.step(command) for command in commands]
            return game.result().values[f"{domain}_scorer"], replies, requests

    grade, replies, requests = play(commands)
    assert grade == "C"
    assert play([{"command": STOP}], ["user"])[0] == "I"
    # These two draw ids and read a clock. The others take seconds to play.
    if domain in ("telecom", "banking"):
        assert play(commands) == (grade, replies, requests)
        with pytest.raises(UnfitTaskError, match=r"inspect\.roles\.user"):
            play(commands, [])
    stop_workers()
