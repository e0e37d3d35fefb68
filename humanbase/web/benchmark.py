"""Web tasks behind the benchmark interface."""

from collections.abc import AsyncIterator, Callable, Hashable, Mapping
from pathlib import Path

from humanbase.benchmark.interface import (
    Benchmark,
    Effort,
    Finding,
    Metric,
    Pane,
    Practice,
    Training,
    Variant,
)
from humanbase.benchmark.run_data import Grade
from humanbase.formats import counted
from humanbase.web.assigned import MINIWOB_TRAINING, TRAINING
from humanbase.web.attempt.events import ConnectionEvent
from humanbase.web.items import own_task_files, task_pool
from humanbase.web.own_study import OWN_TASKS, briefing_text, own_table
from humanbase.web.result import WebProvenance, WebResult
from humanbase.web.settings import WebSettings
from humanbase.web.suites import find_suite, suite_conditions
from humanbase.web.versions import pooling, stored_version
from sessions import Conditions, Player, Run, Study
from sessions.people.assignment import Part, Pool
from sessions.record.values import Json
from web_tasks.suites.miniwob.suite import MINIWOB


class WebBenchmark(Benchmark):
    title = "Web tasks"
    short_title = "web"
    known_as = "WebArena"
    item_name = run_name = "task"
    by_link = False
    practice = (Practice("web", "Try some web tasks", "Opens a browser window."),)
    variants = (
        Variant("Practice", "On a site that comes with humanbase.", {"suite": "practice"}),
        Variant("WebArena-Verified", "Its sites need Docker or Podman.", {"suite": "webarena-verified"}),
        Variant("WebArena", "The original tasks, on the same sites.", {"suite": "webarena"}),
        OWN_TASKS,
    )
    settings = WebSettings
    result = WebResult
    provenance = WebProvenance
    outcomes = (Metric("success", "success", "passed {} of attempts"),)
    played_records = ("drill",)
    home_records = ("correction", "proof", "solution_writes")
    pooling_advice = "If only a task's check was corrected, `humanbase study regrade` brings them in."
    unlisted_exports = r"[^/]+/\d+/(agent_response\.json|network\.har|run_config\.json)"
    screens = "humanbase.web.screens.flow:WebScreens"
    report = "humanbase.web.report.sections:WebReport"
    replay = "humanbase.web.replay:WebReplay"
    review = "humanbase.web.review:WebReview"
    model_loop = "humanbase.web.agent.batch:WebLoop"
    resources = "humanbase.web.resources:WebResources"

    def pool(self, study: Study) -> Pool:
        briefing_text(study)  # A missing file is found before anyone is invited.
        table, tasks = WebSettings.of(study), [str(task.id) for task in task_pool(study)]
        return Pool(
            self.name, table.suite, tasks, min(table.tasks_per_person, len(tasks)), table.people_per_task
        )

    def conditions(self, study: Study) -> Conditions:
        return suite_conditions(find_suite(study, None))

    def training(self) -> Training:
        return TRAINING

    def training_for(self, source: str) -> Training:
        return MINIWOB_TRAINING if source == MINIWOB else TRAINING

    def pane(self, study: Study, max_browsers: int) -> Pane:
        from humanbase.web.by_link.pane import BrowserPane  # loads Playwright

        return BrowserPane(max_browsers)

    def fill_in(self, typed: Mapping[str, str]) -> tuple[Json, list[Path]]:
        return own_table(typed)

    def briefing(self, study: Study) -> str:
        return briefing_text(study)

    def table_for(self, people: int) -> Json:
        usual = WebSettings()
        return {"people_per_task": max(1, people * usual.tasks_per_person // usual.sample)}

    def effort(self, study: Study) -> Effort:
        basis = "110 s a task as in WebArena's paper, up to a guess of 5 min; a guess of 5 to 30 model calls"
        return Effort((110 / 60, 5), (5, 30), (3_000, 8_000), basis)

    async def health(self, study: Study, *, thorough: bool) -> AsyncIterator[Finding]:
        from humanbase.web.doctor import check_web, watch_sites  # loads Playwright

        async for finding in check_web(study) if thorough else watch_sites(study):
            yield finding

    def round_trip_ms(self, study: Study, run: Run) -> float | None:
        return ConnectionEvent.latest(study, run.id).round_trip_ms

    def cluster(self, run: Run) -> str:
        return WebResult.of(run).template or super().cluster(run)

    def pooling(self, study: Study, today: Conditions | None = None) -> Callable[[Run], str]:
        return pooling(study, today)

    def secret(self, study: Study, run: Run) -> Hashable:
        """Someone who did a task knows it, however its file has been corrected since."""
        version = stored_version(study, run.conditions)
        return (version and version.wordings.get(run.item)) or super().secret(study, run)

    def fastest_plausible(self, study: Study, run: Run) -> float:
        result = WebResult.of(run)
        if result.sites == ["miniwob"]:
            return 0  # The task may be one click.
        return super().fastest_plausible(study, run) - (result.earlier_seconds or 0)

    def files(self, study: Study) -> list[Path]:
        briefing = WebSettings.of(study).briefing
        return [*own_task_files(study), *([Path(briefing)] if briefing else [])]

    def pack_warnings(self, study: Study, player: Player, part: Part) -> list[str]:
        from humanbase.web.packs import pack_warnings  # all of `study pack`

        return list(pack_warnings(study, player, part))

    def grade_again(self, home: Study, pack: Study, run: Run) -> Grade | None:
        from humanbase.web.packs import grade_again  # loads the graders

        return grade_again(home, pack, run)

    def describe_draw(self, table: Json) -> str:
        then = WebSettings.model_validate(table)
        if then.tasks:
            pool = (
                f"{counted(len(then.tasks), 'task')} that the coordinator chose from the {then.suite} suite"
            )
        else:
            terms = [f"seed {then.sample_seed}", "stratified by site and kind", "known faulty tasks left out"]
            terms += ["one per template"] if then.one_per_template else []
            terms += [f"only {', '.join(only)}" for only in (then.only_sites, then.only_kinds) if only]
            drawn = f"drawn at random from the {then.suite} suite ({'; '.join(terms)})"
            pool = f"{counted(then.sample, 'task')} {drawn}"
        aim = f"aiming at {then.people_per_task} per task"
        return f"Each person was assigned {then.tasks_per_person} of {pool}, {aim}."
