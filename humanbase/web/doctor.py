"""Checks that this machine and this study are ready, and says how to fix what is not."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator

from humanbase.benchmark.interface import Finding, benchmarks_in_use, installed_benchmarks
from humanbase.coordination.health import check_study
from humanbase.coordination.planning.study_plan import planned_parts
from humanbase.errors import UserError, explain
from humanbase.web.attempt.steps import CONSENT_MARK, covers_steps
from humanbase.web.items import task_pool
from humanbase.web.pools.plan import sites_plan
from humanbase.web.proving.prover import proving
from humanbase.web.settings import WebSettings
from humanbase.web.site_checks import SiteChecks
from humanbase.web.sites import (
    players_with_own_sites,
    require_addresses,
    require_resets,
    site_settings,
)
from humanbase.web.suites import find_suite
from sessions import Study, StudyError
from sessions.people.consent import consent_text
from sessions.protocol.benchmarks import built_in
from web_tasks import WebTaskError
from web_tasks.browser.linked import LinkedBrowser
from web_tasks.hosting.practice import SandboxedCopy
from web_tasks.hosting.programs import missing_fonts, require_programs
from web_tasks.hosting.seat import Seat
from web_tasks.sites.practice import practice_site
from web_tasks.suites.tasks import Source

_EXPLAINED = (UserError, StudyError, WebTaskError, OSError)


async def examine(open_study: Callable[[], Study]) -> AsyncIterator[Finding]:
    """A study that cannot be opened is one finding, and the machine is still checked."""
    try:
        findings = check_study(study := open_study(), thorough=True)
    except _EXPLAINED as error:
        findings = [Finding("FAIL", "study", explain(error))]
    for finding in findings:
        yield finding
    sound = None if findings[0].level == "FAIL" else study
    if sound is None or any(each.name == "web" for each in installed_benchmarks(sound)):
        async for finding in check_web(sound):
            yield finding
    for benchmark in benchmarks_in_use(sound) if sound else ():
        if benchmark.name not in built_in():
            async for finding in benchmark.health(study, thorough=True):
                yield finding


async def watch_sites(study: Study) -> AsyncIterator[Finding]:
    """Only whether each site answers. It starts no browser and logs in nowhere, so it disturbs no attempt."""
    yield await asyncio.to_thread(_check_suite, study)
    async for finding in SiteChecks(study, None).findings():
        yield finding


async def check_web(study: Study | None) -> AsyncIterator[Finding]:
    """The browser, the display and the practice site; with a sound study, its sites and logins too."""
    browser = LinkedBrowser(headless=True)
    try:
        works = False
        hosting = await check_hosting()
        try:
            await browser.start()
            works = True
            yield Finding("ok", "browser", f"{browser.program}, version {browser.version}")
            has_tasks = study is None or "web" in study.protocol.benchmarks
            yield await _check_display(needed=has_tasks and hosting.level != "ok")
        except WebTaskError as error:
            yield Finding("FAIL", "browser", str(error))
        yield hosting
        if hosting.level == "ok" and (fonts := missing_fonts()):
            yield Finding("note", "fonts", f"Some scripts will show as boxes; install {' and '.join(fonts)}.")
        yield await _check_practice_site()
        if study:
            yield _check_suite(study)
            if finding := _check_consent(study):
                yield finding
            async for finding in SiteChecks(study, browser if works else None).findings():
                yield finding
            for finding in _check_plan(study):
                yield finding
            if works and "web" in study.protocol.benchmarks:
                async for finding in check_own_tasks(study):
                    yield finding
    finally:
        await browser.close()


async def check_own_tasks(study: Study) -> AsyncIterator[Finding]:
    """Whether the checks of a coordinator's scored tasks run, and fail when nothing is done."""
    try:
        tasks = [task for task in task_pool(study) if task.source is Source.OWN]
        on_pages = [task for task in tasks if task.checks and (task.checks.urls or task.checks.targets)]
        if not on_pages:
            return
        faults = {}
        async with proving(study, find_suite(study, None), lambda _: None) as prover:
            for task in on_pages:
                faults[task.id] = await prover.faults_of(task)
    except _EXPLAINED as error:
        yield Finding("note", "checks", f"They could not be tried. {explain(error)}")
        return
    for task_id in (task_id for task_id, found in faults.items() if found):
        yield Finding("FAIL", f"task {task_id}", " ".join(faults[task_id]))
    if not any(faults.values()):
        yield Finding("ok", "checks", "They run. `humanbase tasks --prove` also tries the solutions.")


async def _check_display(*, needed: bool) -> Finding:
    headed = LinkedBrowser(headless=False, layout="beside")
    try:
        await (await headed.new_context()).new_page()
    except WebTaskError as error:
        return Finding(
            "FAIL" if needed else "note", "display", f"{error} Only web tasks done at this machine need one."
        )
    finally:
        await headed.close()
    return Finding("ok", "display", "A browser window opens.")


async def check_hosting() -> Finding:
    """Never a failure, since a study can do without links."""
    seat = Seat()
    try:
        require_programs()
        await seat.start()
        (await SandboxedCopy.start()).stop()
    except WebTaskError as error:
        return Finding("note", "hosting", f"{error} Until then, `serve` offers no web tasks.")
    finally:
        await seat.close()
    return Finding("ok", "hosting", "A browser and the practice site start, each in its sandbox.")


async def _check_practice_site() -> Finding:
    try:
        async with practice_site():
            return Finding("ok", "practice site", "It starts and serves its first page.")
    except WebTaskError as error:
        return Finding("FAIL", "practice site", str(error))


def _check_suite(study: Study) -> Finding:
    try:
        tasks = task_pool(study)
        if "web" in study.protocol.benchmarks:
            for name in players_with_own_sites(study) or [""]:
                require_addresses(tasks, site_settings(study, name))
                require_resets(tasks, site_settings(study, name))
    except _EXPLAINED as error:
        return Finding("FAIL", "tasks", explain(error))
    return Finding("ok", "tasks", f"{len(tasks)} of the suite {WebSettings.of(study).suite}")


def _check_consent(study: Study) -> Finding | None:
    with contextlib.suppress(StudyError):
        if "web" in study.protocol.benchmarks and not covers_steps(consent_text(study).text):
            return Finding(
                "note",
                "consent",
                f"Participants' steps are not recorded. To record them, say so in {study.protocol.consent}, "
                f"and add the line {CONSENT_MARK}",
            )
    return None


def _check_plan(study: Study) -> Iterator[Finding]:
    with contextlib.suppress(*_EXPLAINED):  # It is reported under "tasks" or "sites".
        size = sum("web" in parts for parts in planned_parts(study))
        if size and (lines := sites_plan(study, size)):
            yield Finding("note", "waiting", " ".join(lines))
