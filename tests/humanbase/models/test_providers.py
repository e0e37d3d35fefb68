import copy
import json
import socket
from urllib.parse import urlsplit

import pytest

from humanbase.errors import UserError
from humanbase.models import DEFAULT_KEY_VARIABLE
from humanbase.models.client import Model, ModelClient
from humanbase.models.endpoint import Endpoint
from humanbase.models.providers import PROVIDERS
from humanbase.models.settings import ModelSettings
from tests.support.model_server import Raw, command
from tests.support.providers import KEY, STAND_INS, THOUGHT, RefusalError, careful

# Importing the providers' SDKs takes several seconds in each worker.
pytestmark = pytest.mark.slow
# Dollars for a million tokens of fresh input, cached input and output, from the providers' price lists.
PRICES = {"openai": (2.5, 0.25, 15), "anthropic": (3, 0.3, 15)}
LOCAL = ("ollama", "vllm", "llama.cpp")
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.fixture(autouse=True)
def keys_and_no_network(monkeypatch):
    for name in ("ALL_PROXY", "HTTP_PROXY"):
        monkeypatch.setenv(name, "socks4://127.0.0.1:1")
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.key_variable, KEY)
    look_up, asked = socket.getaddrinfo, set()

    def only_loopback(host, *rest, **more):
        asked.add(host)
        assert host in ("127.0.0.1", b"127.0.0.1")
        return look_up(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    yield
    assert asked <= {"127.0.0.1", b"127.0.0.1"}


@pytest.fixture
def play(cli):
    def run(name, server, *more, seeds=1, expect=0):
        own_key = ["--api-key-variable", DEFAULT_KEY_VARIABLE]
        where = [
            "--model",
            server.model,
            "--base-url",
            server.url,
            *(["--provider", name] if name else own_key),
        ]
        return cli("run", "cfo", *where, "--scenario", "practice", "--seeds", seeds, *more, expect=expect)

    return run


def without(data, key):
    if isinstance(data, dict):
        return {name: without(value, key) for name, value in data.items() if name != key}
    return [without(each, key) for each in data] if isinstance(data, list) else data


@pytest.mark.parametrize("name", STAND_INS)
def test_a_whole_run_finishes_with_a_stop_in_the_middle_of_a_month(study, play, name):
    with STAND_INS[name]() as server:
        options = ["--reasoning", server.reasoning] if server.reasoning else []
        play(name, server, *options, "--max-tokens-total", 1)
        done = play(name, server, *options)
    (run,) = study.runs.find()
    result, calls = run.result, [event.data for event in study.runs.events(run.id, "model_call")]
    assert (server.refused, run.status, run.provenance["provider"]) == ([], "finished", name)
    assert "trying again" not in done.stderr
    assert (result["malformed_replies"], result["forced_passes"], result["tool_calls"]) == (2, 0, 12)
    assert len(server.requests) == len(calls) == 26
    assert '\\"ok\\":false' in json.dumps(server.requests[3])
    assert [calls[0][f"{kind}_tokens"] for kind in ("input", "cached", "output")] == [4000, 3000, 50]
    assert calls[0]["reply"]["reasoning"] == ("" if name == "google" else THOUGHT)
    assert (result["cost"] is None) == (name in LOCAL)
    if name in PRICES:
        fresh, cached, output = PRICES[name]
        assert calls[0]["cost"] == pytest.approx((1000 * fresh + 3000 * cached + 50 * output) / 1e6)
    assert KEY not in repr(calls)

    follow_up = copy.deepcopy(server.requests[1])
    needed = {
        "openai": "encrypted_content",
        "azure": "encrypted_content",
        "anthropic": "signature",
        "google": "extra_content",
        "deepseek": "reasoning_content",
        "openrouter": "reasoning_details",
    }
    with pytest.raises(RefusalError):
        server.check(without(follow_up, needed[name]) if name in needed else {**follow_up, "store": True})


@pytest.mark.parametrize("name", ["google", "deepseek", "openrouter", "ollama", "llama.cpp"])
def test_a_run_begun_without_a_provider_goes_on_with_one_and_the_other_way(study, play, monkeypatch, name):
    monkeypatch.setenv(DEFAULT_KEY_VARIABLE, KEY)
    with STAND_INS[name]() as server:
        play(None, server, "--max-tokens-total", 1)
        play(name, server, "--max-tokens-total", 1)
        play(None, server)
    (run,) = study.runs.find()
    assert (server.refused, run.status, run.result["malformed_replies"]) == ([], "finished", 2)


@pytest.mark.parametrize("name", STAND_INS)
async def test_an_image_an_output_limit_and_extra_fields_reach_the_provider(name):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}}
    messages = [{"role": "user", "content": [{"type": "text", "text": "What is this?"}, image]}]
    with STAND_INS[name](lambda month, turn: "A dot.") as server:
        settings = ModelSettings(server.model, max_output_tokens=77, extra={"tool_choice": "none"})
        async with ModelClient(Model(settings, Endpoint.find(server.url, provider=name))) as client:
            assert (await client.ask(messages)).reply.text == "A dot."
    assert PIXEL in json.dumps(server.requests)
    assert server.requests[0]["tool_choice"] == "none"
    assert 77 in server.requests[0].values()


def test_a_provider_picks_its_address_and_key(monkeypatch):
    """Only the values are looked at. Nothing is called."""
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "http://127.0.0.1:2/")
    found = {name: Endpoint.find(None, provider=name) for name in STAND_INS}
    assert list(PROVIDERS) == list(found)
    assert {name: urlsplit(each.address).path for name, each in found.items()} == {
        name: stand_in.base for name, stand_in in STAND_INS.items()
    }
    assert (found["groq"].url, found["groq"].key_variable) == (
        "https://api.groq.com/openai/v1/chat/completions",
        "GROQ_API_KEY",
    )
    assert found["anthropic"].url == "https://api.anthropic.com/v1/messages"
    assert found["openai"].url == "http://127.0.0.1:1/v1/responses"
    assert found["ollama"].key_variable != DEFAULT_KEY_VARIABLE
    monkeypatch.delenv("GROQ_API_KEY")
    with pytest.raises(UserError, match="GROQ_API_KEY is not set"):
        Endpoint.find(None, provider="groq")


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        (None, "--reasoning low", "needs --provider"),
        ("llama.cpp", "--reasoning low", "would ignore --reasoning low"),
        ("mistral", "--reasoning low", "high"),
        ("groq", "--reasoning none", "choose low, medium or high"),
        ("together", "--reasoning none", "choose low, medium or high"),
        ("google", "--reasoning xhigh", "choose low, medium or high"),
        ("deepseek", "--reasoning medium", "choose none, low, high or max"),
        ("deepseek", "--temperature 0", "would ignore --temperature"),
        ("openai", "--reasoning low --temperature 0", "would ignore --temperature"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(study, play, name, options, said):
    with STAND_INS[name or "together"]() as server:
        assert said in play(name, server, *options.split(), expect=1).stderr
    assert (server.requests, study.players.all()) == ([], [])


@pytest.mark.parametrize(
    ("name", "status", "error"),
    [
        ("openrouter", 403, {"code": 403, "message": "Moderation flagged this input."}),
        ("azure", 400, {"code": "content_filter", "message": "The prompt was filtered."}),
        (None, 403, {"code": 403, "message": "Moderation flagged this input."}),
    ],
)
def test_a_flagged_input_faults_its_run_and_not_the_batch(study, play, name, status, error):
    flags = [Raw(status, {"error": error})] * 4
    with STAND_INS[name or "openrouter"](lambda *_: flags.pop() if flags else command("pass")) as server:
        done = play(name, server, seeds="1-5", expect=1)
    assert "flagged" in done.stderr
    assert [run.status for run in study.runs.find()] == ["open"] * 4 + ["finished"]


@pytest.mark.parametrize("name", ["openai", "azure"])
def test_a_run_goes_on_after_a_reply_that_was_cut_off_while_it_reasoned(study, play, name):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed-rs_1"}
    body = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-5.4", "output": [thought]}
    waiting = [
        Raw(200, body | {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}})
    ]
    with STAND_INS[name](lambda *_: waiting.pop() if waiting else command("pass")) as server:
        play(name, server)
    assert "cut off at the limit" in json.dumps(server.requests[1])
    assert (server.refused, study.runs.find()[0].result["malformed_replies"]) == ([], 1)


def stopped(reason, **more):
    choice = {"index": 0, "finish_reason": reason, **more}
    return Raw(200, {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]})


async def outcome(name, response, *, named):
    """What becomes of this response, when a good one follows it."""
    waiting = [response]
    with STAND_INS[name](lambda *_: waiting.pop() if waiting else "Fine.") as server:
        endpoint = Endpoint(server.url, key=KEY, provider=name if named else None)
        async with ModelClient(Model(ModelSettings(server.model), endpoint, retries=1)) as client:
            try:
                call = await client.ask([{"role": "user", "content": "Well?"}])
            except UserError as error:
                return type(error).__name__
    return "retried" if call.retries else "cut off" if call.reply.cut_off else call.reply.problem


EMPTY = {"role": "assistant", "content": ""}
BAD = "Your call was not valid (the provider could not read it); send it again correctly."


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("name", "response", "expected"),
    [
        ("google", stopped("function_call_filter: MALFORMED_FUNCTION_CALL", message=EMPTY), BAD),
        ("openrouter", stopped("error", native_finish_reason="MALFORMED_FUNCTION_CALL", message=EMPTY), BAD),
        ("google", stopped("length"), "cut off"),
        ("google", stopped("content_filter: PROHIBITED_CONTENT"), "FlaggedInputError"),
        ("google", stopped("content_filter: RECITATION", message=EMPTY), "FlaggedInputError"),
        ("openrouter", stopped("error", message=EMPTY), "retried"),
        ("deepseek", stopped("insufficient_system_resource", message=EMPTY), "retried"),
        ("mistral", stopped("model_length", message=EMPTY), "cut off"),
        ("groq", Raw(498, "No capacity."), "retried"),
        ("together", Raw(403, "The prompt exceeds the context length."), "ContextFullError"),
    ],
)
async def test_the_model_answers_for_its_own_faults_and_for_no_others(name, response, expected, named):
    assert await outcome(name, response, named=named) == expected


@pytest.mark.parametrize("name", ["openai", "anthropic", "groq", "mistral"])
async def test_no_sdk_makes_retries_of_its_own(name):
    assert await outcome(name, Raw(500), named=True) == "retried"


def test_a_known_price_is_enough_for_a_cost_limit_and_a_given_price_wins(study, play):
    with STAND_INS["openai"]() as server:
        assert "Stopped at the limit of $0.001" in play("openai", server, "--max-cost", 0.001).stderr
        play("openai", server, "--max-cost", 1, "--input-price", 1000, "--output-price", 0)
    calls = study.runs.events(study.runs.find()[0].id, "model_call")
    assert [call.data["cost"] for call in calls] == [pytest.approx(0.004), 4]


@pytest.mark.parametrize("name", ["anthropic", "ollama"])
def test_check_makes_two_calls_records_nothing_and_gives_a_cost(study, cli, name):
    with STAND_INS[name](careful) as server:
        where = ("run", "check", "--provider", name, "--model", server.model, "--base-url", server.url)
        said = cli(*where).stdout
        assert (len(server.requests), server.refused, study.players.all()) == (2, [], [])
        assert "Tool call: works" in said
        assert "Follow-up: works" in said
        assert "132 months" in said
        assert ("$" in said) == (name == "anthropic")
        server.script = lambda month, turn: "No."
        error = cli(*where, expect=1).stderr
        assert (
            "try --mode text. The model sent 'No'. In a run it would be told: Your reply called no" in error
        )
