"""The options of the commands with which machines play."""

import json
import math
from collections.abc import Iterator
from typing import Literal, TypedDict

import click
from click.core import ParameterSource

from humanbase.analysis.standing import Rulings
from humanbase.benchmark.outcomes import checked, counted_value, result_of
from humanbase.formats import counted
from humanbase.models import DEFAULT_KEY_VARIABLE, EFFORTS
from humanbase.models.client import Model
from humanbase.models.endpoint import Endpoint
from humanbase.models.jobs import Job
from humanbase.models.loop import ModelLoop
from humanbase.models.progress import BatchProgress
from humanbase.models.providers import PROVIDERS
from humanbase.models.settings import ModelSettings, parse_extra
from humanbase.models.spending import Budget, find_prices
from humanbase.options.common import together
from humanbase.options.study import purpose_option, trials_option
from humanbase.reports.notation import notation
from humanbase.reports.rows import run_row
from sessions import Run, Study
from sessions.protocol.settings import PlayerSettings


class _Finite(click.FloatRange):
    def convert(self, value: float, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


_AMOUNT, _COUNT = _Finite(min=0), click.IntRange(min=1)

model_option = click.option(
    "--model", required=True, metavar="NAME", help="A model, by the name that its server knows."
)
jobs_options = together(
    click.option(
        "--jobs",
        type=click.IntRange(1, 256),
        default=1,
        metavar="N",
        help="How many of a model's runs to play at the same time.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print each run as a JSON line, as in the export."),
)
batch_options = together(
    click.option(
        "--matching-people",
        is_flag=True,
        help="Run the items that people have played for this purpose, under the conditions they had.",
    ),
    trials_option("Play each item this many times. Trials that are finished count towards it."),
    purpose_option,
    jobs_options,
)


class ModelOptions(TypedDict):
    provider: str | None
    base_url: str | None
    api_key_variable: str | None
    reasoning: str | None
    mode: Literal["tools", "text"]
    temperature: float | None
    max_output_tokens: int | None
    extra: str | None
    input_price: float | None
    output_price: float | None
    max_tokens_total: int | None
    max_cost: float | None
    timeout: float
    retries: int


def _only_if_given(context: click.Context, option: click.Parameter, value: str) -> str | None:
    return None if context.get_parameter_source(str(option.name)) is ParameterSource.DEFAULT else value


limit_options = together(
    click.option(
        "--max-tokens-total",
        type=_COUNT,
        metavar="N",
        help="Stop when this command has used this many tokens.",
    ),
    click.option(
        "--max-cost",
        type=_AMOUNT,
        metavar="USD",
        help="Stop when this command has cost this much. Needs known or given prices.",
    ),
    click.option(
        "--timeout",
        type=_Finite(min=0, min_open=True),
        default=600,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for one reply.",
    ),
    click.option(
        "--retries",
        type=click.IntRange(0, 1000),
        default=8,
        show_default=True,
        metavar="N",
        help="How many times to repeat a call after a rate limit, server error or time-out.",
    ),
)
model_options = together(
    click.option(
        "--provider",
        type=click.Choice(list(PROVIDERS), case_sensitive=False),
        metavar="NAME",
        help=f"Picks the address, the key's variable and the API: {', '.join(PROVIDERS)}.",
    ),
    click.option(
        "--base-url",
        metavar="URL",
        help="The server's address. Default: the provider's. With no provider, any server that has "
        "OpenAI's chat completions API; by default OPENAI_BASE_URL, else OpenAI.",
    ),
    click.option(
        "--api-key-variable",
        default=DEFAULT_KEY_VARIABLE,
        callback=_only_if_given,
        metavar="NAME",
        help="The environment variable that holds the key. Default: the provider's, else "
        f"{DEFAULT_KEY_VARIABLE}. Another server is sent a key only if you name it here.",
    ),
    click.option(
        "--reasoning",
        type=click.Choice(EFFORTS),
        metavar="EFFORT",
        help=f"How hard the model thinks: {', '.join(EFFORTS)}. Refused where it would be ignored.",
    ),
    click.option(
        "--mode",
        type=click.Choice(["tools", "text"]),
        default="tools",
        show_default=True,
        help="Native tool calls, or reasoning followed by JSON for models without them.",
    ),
    click.option("--temperature", type=_AMOUNT, metavar="T", help="Default: the server's."),
    click.option(
        "--max-output-tokens", type=_COUNT, metavar="N", help="The longest reply. Default: the server's."
    ),
    click.option("--extra", metavar="JSON", help="More fields for every request, as a JSON object."),
    click.option("--input-price", type=_AMOUNT, metavar="USD", help="The price of a million input tokens."),
    click.option("--output-price", type=_AMOUNT, metavar="USD", help="The price of a million output tokens."),
    limit_options,
)


def batch_progress(study: Study, loop: ModelLoop, as_json: bool) -> BatchProgress:
    rulings = Rulings.of(study)
    # A mistake in them should show before any model is paid.
    if loop.benchmark.outcomes:
        checked(loop.benchmark, loop.benchmark.outcomes)

    def line(job: Job, run: Run) -> str:
        if as_json:
            return json.dumps(run_row(study, run, study.players.get(run.player_id), rulings))
        result = loop.benchmark.result.of(run)
        parts = [
            f"{run.id}  {job}: {loop.describe(run, rulings.grade(run))}",
            *_amounts(study, run, rulings),
            result.malformed_replies
            and counted(result.malformed_replies, "malformed reply", "malformed replies"),
            result.refused_commands and counted(result.refused_commands, "refused command"),
            result.forced_passes and f"{counted(result.forced_passes, 'turn')} skipped: no valid reply",
        ]
        return "; ".join(part for part in parts if part)

    return BatchProgress(line)


def _amounts(study: Study, run: Run, rulings: Rulings) -> Iterator[str]:
    """For a run that has no pass or fail to show."""
    if rulings.has_only_numbers(run) and rulings.ending(run) == "counted":
        for each in rulings.outcomes(run):
            value = counted_value(each, result_of(study, run), stopped=rulings.stopped(run))
            yield f"{each.title}: {notation(each)(value)}"


def chosen_model(name: str, options: ModelOptions, own: PlayerSettings | None = None) -> Model:
    read, written = options["input_price"], options["output_price"]
    if (read is None) != (written is None):
        raise click.UsageError("Cost is worked out from two prices; give --input-price and --output-price.")
    if not name.strip():
        raise click.UsageError("--model is empty; give the model's name as its server knows it.")
    settings = ModelSettings(
        name.strip(),
        options["mode"],
        temperature=options["temperature"],
        max_output_tokens=options["max_output_tokens"],
        extra=parse_extra(options["extra"]),
        reasoning=options["reasoning"],
        own=own or PlayerSettings(),
    )
    endpoint = Endpoint.find(options["base_url"], options["api_key_variable"], options["provider"])
    prices = find_prices(endpoint, settings.model, read, written)
    if prices is None and options["max_cost"] is not None:
        raise click.UsageError(
            f"--max-cost needs prices, and none are known for {settings.model}; give --input-price and "
            "--output-price."
        )
    return Model(
        settings,
        endpoint,
        prices,
        Budget(options["max_tokens_total"], options["max_cost"]),
        options["timeout"],
        options["retries"],
    )
