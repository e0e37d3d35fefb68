"""The models that the protocol lists play the items that people have played."""

from collections.abc import Callable
from dataclasses import fields, replace

from humanbase.benchmark.interface import installed_benchmarks
from humanbase.errors import UserError, is_explained
from humanbase.models.batch import run_model
from humanbase.models.client import Model
from humanbase.models.endpoint import Endpoint
from humanbase.models.errors import BudgetReachedError, InterruptedBatchError
from humanbase.models.jobs import Job, NothingToMatchError, jobs_of_people, with_trials
from humanbase.models.loop import ModelLoop
from humanbase.models.progress import BatchProgress
from humanbase.models.settings import ModelSettings, check_extra
from humanbase.models.spending import Budget, Usage, find_prices
from sessions import Study
from sessions.protocol.protocol import ListedModel
from sessions.record.runs import Purpose


def play_listed_models(
    study: Study,
    purpose: Purpose,
    budget: Budget,
    at_once: int,
    progress_for: Callable[[ModelLoop], BatchProgress],
    *,
    timeout_seconds: float,
    retries: int,
    trials: int | None = None,
) -> list[str]:
    """One model's failure does not stop the others. Returns what did not finish. The budget is for all.

    `trials` takes the place of each model's own number.
    """
    if not study.protocol.models:
        raise UserError('The protocol lists no models; add [[models]] and model = "NAME" to study.toml.')
    # Every entry is checked before any money is spent.
    models = [
        replace(listed_model(listed, budget), timeout_seconds=timeout_seconds, retries=retries)
        for listed in study.protocol.models
    ]
    work = _people_work(study, purpose)
    spent, failed = Usage(), []
    for listed, model in zip(study.protocol.models, models, strict=True):
        for loop, items in work:
            jobs = with_trials(items, trials or listed.trials)
            kind = loop.benchmark.settings.player_settings
            own = kind(**listed.model_dump(include=set(kind.model_fields)))
            player = replace(model, settings=replace(model.settings, own=own))
            title = f"{player.settings.name} on {loop.benchmark.name}"
            with progress_for(loop) as progress:
                progress.say(f"{title}:")
                try:
                    stop = run_model(study, player, loop.play_jobs, jobs, at_once, progress, spent)
                except Exception as error:
                    if isinstance(error, InterruptedBatchError) or not is_explained(error):
                        raise
                    progress.say(str(error))
                    failed.append(title)
                    continue
            if isinstance(stop, BudgetReachedError):
                return failed
    return failed


def _people_work(study: Study, purpose: Purpose) -> list[tuple[ModelLoop, list[Job]]]:
    work, unmatched = [], []
    for benchmark in installed_benchmarks(study):
        try:
            if benchmark.model_loop:
                jobs = jobs_of_people(study, benchmark.name, purpose)
                work.append((benchmark.extension(benchmark.model_loop, ModelLoop), jobs))
        except NothingToMatchError as error:
            unmatched.append(error)
    if not work:
        raise unmatched[0] if unmatched else UserError("No benchmark of this study can be played by a model.")
    return work


def listed_model(listed: ListedModel, budget: Budget) -> Model:
    try:
        settings = ModelSettings(**listed.model_dump(include={each.name for each in fields(ModelSettings)}))
        check_extra(settings.extra, "extra")
        endpoint = Endpoint.find(listed.base_url, listed.api_key_variable, listed.provider)
        prices = find_prices(endpoint, listed.model, listed.input_price, listed.output_price)
        if prices is None and budget.cost is not None:
            raise UserError("--max-cost needs prices, and none are known; give input_price and output_price.")
    except UserError as error:
        raise UserError(f"The model {listed.model} in study.toml cannot be used. {error}") from None
    return Model(settings, endpoint, prices, budget)
