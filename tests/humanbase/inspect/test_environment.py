import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from humanbase.inspect import process
from humanbase.inspect.description import describe
from humanbase.inspect.environment import STOP
from humanbase.inspect.probe import probe
from humanbase.inspect.task import InspectFaultError, TaskSpec, UnfitTaskError
from humanbase.inspect.workers import stop_workers
from humanbase.turns.commands import checked_command
from humanbase.turns.environment import EnvironmentFaultError, UndoneError
from tests.support.inspect_environment import TASKS
from tests.support.inspect_playing import answering, heard, playing, words

SECRET = "Rayleigh scattering"
QUESTION = ("Task", "Why is the sky blue?")


@pytest.fixture(scope="module", autouse=True)
def no_worker_stays():
    yield
    stop_workers()


@pytest.fixture
def spec(inspect_python):
    return TaskSpec("cases.py", TASKS, inspect_python)


def run(environment, text):
    return environment.step(checked_command({"command": "say", "command_text": text}, environment.commands))


def test_the_description_has_what_a_study_needs(spec):
    found = describe(spec)
    assert (found.name, found.version, found.packages) == ("cases", "2", {"inspect-ai": "0.3.298"})
    assert (found.scorers, found.roles, found.time_limit) == (["own_score", "length"], ["critic"], 1)
    assert (found.files, found.refusals) == ([str(TASKS / "cases.py")], [])
    digests = {sample.id: sample.digest for sample in found.samples}
    assert digests["hint"] != digests["short hint"]
    with playing(spec, "hint", digest=digests["hint"]) as game:
        assert heard(game.opening) == [QUESTION]
    with (
        pytest.raises(InspectFaultError, match="have changed"),
        playing(spec, "hint", digest=digests["choice"]),
    ):
        pass


def test_tools_are_commands_even_with_names_that_clash(spec):
    with playing(spec, "tools") as game:
        assert list(game.commands) == ["say_in_words", "say"]
        assert game.commands["say"]["required"] == ["command_text"]
        assert run(game, "ls").result == "Ran ls."
        failed = run(game, "fail")
        assert (failed.ok, failed.error, game.result()) == (False, "That did not work.", None)
        assert SECRET in run(game, "look up").result
        assert words(game, SECRET).stored() == {}
        assert game.result().values == {"own_score": "C", "length": len(SECRET)}


def test_a_forced_tool_is_the_only_command(spec):
    with playing(spec, "forced") as game:
        assert list(game.commands) == ["chance"]
        game.step({"command": "chance"})
        assert list(game.commands) == ["say", "say_tool", "chance"]
        assert game.step({"command": "say_tool", "command_text": "ls"}).result == "Ran ls."


def test_react_goes_on_until_its_submit_tool_is_given_the_answer(spec):
    with playing(spec, "react") as game:
        assert "submit()" in game.briefing
        assert "proceed" in words(game, "Hm.").messages[0].text
        assert "incorrect" in game.step({"command": "submit", "answer": "Paint"}).messages[-1].text
        game.step({"command": "submit", "answer": SECRET})
        assert game.result().values["own_score"] == "C"


@pytest.mark.parametrize(
    ("item", "answer", "value"),
    [
        ("choice", "ANSWER: B", "C"),
        ("choice", "ANSWER: A", "I"),
        ("parts", "", {"right": True, "share": 0.25}),
    ],
)
def test_the_result_has_the_scorers_value(spec, item, answer, value):
    with playing(spec, item) as game:
        words(game, answer)
        assert game.result().values["own_score"] == value


def test_a_player_is_told_what_has_become_of_the_conversation(spec):
    with playing(spec, "rewrites") as game:
        assert game.briefing == "Be brief."
        assert heard(game.opening) == [("Task", "One?"), ("The start of your answer", "I think")]
        changed, new, back = (heard(words(game, text)) for text in "abc")
    assert changed == [
        ("Note", "The task has changed or removed earlier messages."),
        ("Task", "One, reworded?"),
    ]
    assert new == [("Note", "A new conversation begins."), ("Instructions", "Be long."), ("Task", "Two?")]
    assert back == [("Note", "The conversation goes back to the point where you sent: a"), ("Task", "Three?")]


def test_a_crash_that_the_task_catches_is_not_shown_as_a_success(spec):
    with playing(spec, "catches") as game:
        reply = run(game, "crash")
    assert (reply.ok, heard(reply)) == (False, [("Task", "Well?")])
    assert "gave no result" in reply.error


def test_calls_made_at_once_come_one_after_another(spec):
    with playing(spec, "at once") as game:
        asked = [game.opening, words(game, "Rayleigh"), words(game, "scattering")]
        words(game, "it is")
        assert [heard(reply)[-1][1] for reply in asked] == ["Question 0", "Question 1", "Question 2"]
        assert game.result().values["own_score"] == "C"


@pytest.mark.parametrize("item", ["graded", "graded by name", "graded by main", "graded by mock"])
def test_a_scorers_model_is_the_grader_and_never_the_player(spec, item):
    requests = []
    with playing(spec, item, answering("GRADE: C", requests), roles=["grader"]) as game:
        assert words(game, "It is the air.").stored() == {}
        assert game.result().values["own_score"].endswith("C")
    assert [request.role for request in requests] == ["grader"]
    assert SECRET in requests[0].messages[0]["content"]
    with playing(spec, item, roles=[]) as game, pytest.raises(UnfitTaskError, match=r"inspect.roles.grader"):
        words(game, "It is the air.")


def test_every_other_model_is_a_role(spec):
    requests = []
    with playing(spec, "roles", answering("Hello.", requests)) as game:
        assert heard(game.opening) == [QUESTION, *[("Task", "Hello.")] * 3]
    assert [(each.role, each.temperature) for each in requests] == [
        ("user", 0.5),
        ("critic", None),
        ("openai/gpt-4o", None),
    ]
    unnamed = playing(spec, "roles", answering("Hello.", []), roles=["user", "critic"])
    with pytest.raises(UnfitTaskError, match=r'inspect.roles."openai/gpt-4o"'), unnamed:
        pass


def test_a_roles_failure_is_a_fault_though_the_task_would_catch_it(spec):
    def down(request):
        raise EnvironmentFaultError("The model is down.")

    for ask, cause in ((down, "is down"), (answering(" ", []), "empty reply")):
        with pytest.raises(EnvironmentFaultError, match=cause), playing(spec, "roles", ask):
            pass


@pytest.mark.parametrize(
    ("item", "act", "cause"),
    [
        ("tools", lambda game: run(game, "no disk"), r"OSError in line \d+ of cases.py"),
        ("tools", lambda game: run(game, "exit"), "has ended"),
        ("tools", lambda game: run(game, "picture"), "needs pictures"),
        ("broken scorer", lambda game: words(game, "a"), "KeyError"),
        ("hint", lambda game: words(game, "a"), "would see the answer"),
        ("no turn", None, "before the player had a turn"),
        ("unheard of", None, "no sample"),
    ],
)
def test_the_tasks_own_failure_is_a_fault_that_tells_no_target(spec, item, act, cause):
    with pytest.raises(InspectFaultError, match=cause) as raised, playing(spec, item) as game:
        act(game)
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    ("item", "act"),
    [("tools", lambda game: run(game, "crash")), ("number", lambda game: words(game, "Many."))],
)
def test_a_crash_that_the_player_has_caused_is_undone_and_is_no_fault(spec, item, act):
    with playing(spec, item) as game, pytest.raises(UndoneError, match="ValueError") as raised:
        act(game)
    assert SECRET not in str(raised.value)


def test_no_score_is_a_fault_only_if_a_grader_is_to_blame(spec):
    with playing(spec, "no score") as game:
        words(game, "a")
        assert game.result().values == {}
    with (
        playing(spec, "no grade", answering("Hm.", [])) as game,
        pytest.raises(InspectFaultError, match="no score"),
    ):
        words(game, "a")


def test_a_task_that_calls_only_roles_says_so(spec):
    with (
        pytest.raises(InspectFaultError, match="only the roles user"),
        playing(spec, "only roles", answering("Hm.", [])),
    ):
        pass


def test_a_role_is_told_to_call_the_tool_that_the_task_demands(spec):
    requests = []
    with playing(spec, "forced role", answering("Hello.", requests)):
        assert [tool["function"]["name"] for tool in requests[0].tools] == ["chance"]
        assert "calling a tool" in requests[0].messages[0]["content"]


def test_a_silent_task_is_a_fault_and_closing_breaks_off_a_step(spec, monkeypatch):
    with playing(spec, "tools") as game:
        threading.Timer(0.1, game.close).start()
        with pytest.raises(InspectFaultError, match="has ended"):
            run(game, "spin")
    with playing(spec, "tools") as game:
        monkeypatch.setattr(process, "SILENT_SECONDS", 0.1)
        with pytest.raises(InspectFaultError, match="no answer"):
            run(game, "spin")


def test_no_time_limit_runs_while_the_player_thinks(spec):
    with playing(spec, "timed") as game:
        time.sleep(2.1)
        words(game, "Hm.")
        assert game.result() is None


@pytest.mark.parametrize(
    ("item", "answer", "turns"), [("message limit", "a", 2), ("token limit", "a" * 100, 3)]
)
def test_other_limits_end_the_sample_with_a_score(spec, item, answer, turns):
    with playing(spec, item) as game:
        for _ in range(turns):
            assert game.result() is None
            words(game, answer)
        assert game.result().values["own_score"] == "I"


def test_a_stopped_sample_is_scored(spec):
    with playing(spec, "react") as game:
        game.step({"command": STOP})
        assert game.result().values["own_score"] == "I"


def test_plays_side_by_side_are_the_same_and_share_nothing(spec):
    def play(_):
        requests = []
        with playing(spec, "chance", answering("GRADE: C", requests)) as game:
            results = [game.step({"command": "chance"}).result for _ in range(2)]
            words(game, "Done.")
        return results, requests

    with ThreadPoolExecutor() as threads:
        plays = [*threads.map(play, range(2)), play(0)]
    assert plays[0] == plays[1] == plays[2]
    first, second = plays[0][0]
    assert (first[:9], second[:8]) == ("[1, False", "[2, True")
    assert "datetime.date(2026, 1, 5)" in first
    assert first.split(",")[2:7] != second.split(",")[2:7]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("short hint", "would see the answer"),
        ("answer in template", "would see the answer"),
        ("both sides", "its own words under other instructions"),
        ("judge", "its own words under other instructions"),
        ("tool with a model", "from inside a tool"),
        ("container", "needs a container"),
        ("search", "provider's servers"),
        ("copied", "another role's instructions"),
        ("shared file", "notes.txt, through which one run would reach another"),
        ("fickle", "other replies"),
    ],
)
def test_the_probe_refuses_with_the_reason(spec, item, cause):
    (refusal,) = probe(spec, item).refusals
    assert cause in refusal


@pytest.mark.parametrize(
    "item", ["choice", "reading", "passage", "feedback", "game", "react", "graded", "same rules", "log file"]
)
def test_the_probe_raises_no_false_alarm(spec, item):
    found = probe(spec, item)
    assert (found.refusals, found.scores["own_score"]) == ([], "I")
    assert found.roles == {"graded": ["grader"], "same rules": ["user"]}.get(item, [])
