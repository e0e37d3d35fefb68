"""Opens attempts at web tasks in one browser, which is kept from each attempt to the next."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Self

from humanbase.web.attempt.attempt import Attempt
from humanbase.web.attempt.attempt_browser import AttemptBrowser
from humanbase.web.attempt.browser_source import BrowserHost
from humanbase.web.attempt.claim import Claim
from humanbase.web.attempt.conclusion import Conclusion, attempt_lease, recover
from humanbase.web.attempt.events import AttemptOutcome, Limits, artifacts
from humanbase.web.attempt.oversight import Oversight
from humanbase.web.attempt.preparation import Preparation, Progress
from humanbase.web.attempt.rules import limits_for, require_allowed
from humanbase.web.attempt.run import WebRun
from humanbase.web.attempt.steps import detail_for
from humanbase.web.pools.client import Keeping
from humanbase.web.result import WebProvenance
from humanbase.web.sites import require_addresses, require_resets, site_settings, sites_of
from humanbase.web.suites import suite_conditions
from sessions import Player, Study
from sessions.record.leases import Leases
from sessions.record.runs import Conditions, Purpose
from sessions.record.values import Json
from web_tasks import Suite, Task, WebTaskError
from web_tasks.browser.linked import LinkedBrowser
from web_tasks.browser.windows import Layout
from web_tasks.grading import Judge, grader_of, warm_up
from web_tasks.sites.addresses import Site, SiteDownError
from web_tasks.suites.practice.suite import PRACTICE_SITE


class WebSession:
    """Without a `host` the browser runs on this machine, attended unless it is headless or confined."""

    def __init__(
        self,
        study: Study,
        *,
        headless: bool = False,
        confine: bool = False,
        window: Layout = "companion",
        judge: Judge | None = None,
        host: BrowserHost | None = None,
    ) -> None:
        self.host = host or BrowserHost(
            LinkedBrowser(headless=headless, layout=window),
            attended=not (headless or confine),
            confined=confine,
        )
        self.browser = self.host.browser
        self.study = study
        self._judge = judge
        self._leases = Leases(study.folder)
        self._followed: dict[asyncio.Task[None], Attempt] = {}
        self._resetting: set[asyncio.Task[None]] = set()
        self._kept: dict[Site, Keeping] = {}
        self._ahead: Preparation | None = None

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, error_type: object, *_: object) -> None:
        await self.close(finish_resets=error_type is None)

    async def start(self) -> None:
        try:
            await self.host.check()
        except BaseException:
            await self.browser.close()
            raise

    async def close(self, *, finish_resets: bool = True) -> None:
        """Interrupt what is open. A reset that is not waited for goes on in the background."""
        try:
            await self._drop_ahead()
            for attempt in list(self._followed.values()):
                await attempt.interrupt()
            if finish_resets:
                await self.tidied()
        finally:
            for tasks in (self._followed, self._resetting):
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            for keeping in self._kept.values():
                keeping.close()
            await self.host.close()
            self._leases.close()

    async def tidied(self) -> None:
        """Wait until every attempt has ended, and its window, sites and resets have been cleaned up."""
        for tasks in (self._followed, self._resetting):
            if tasks:
                await asyncio.wait(tasks)

    async def recover(self, player: Player) -> list[AttemptOutcome]:
        """Conclude the player's attempts that a dead process left open."""
        return await asyncio.to_thread(recover, self.study, self._leases, player.id, self._judge)

    def start_sites(self, player: Player, tasks: Sequence[Task], purpose: Purpose) -> None:
        """Have the tasks' sites started, and kept until `close`. Raises if they are not fit for it."""
        settings = site_settings(self.study, player.name)
        require_addresses(tasks, settings)
        if purpose != "practice":
            require_resets(tasks, settings)
        needed = {site for task in tasks for site in sites_of(task, settings).values()}
        if new := needed - self._kept.keys():
            self._kept |= dict.fromkeys(new, Keeping(self.study.folder, new))

    def prepare(self, suite: Suite) -> None:
        """Start what the suite's first attempt would otherwise wait for."""
        for task in suite.tasks[:1]:
            self._warm_grader(task)
            if PRACTICE_SITE in task.sites:
                self.host.practice.prepare()

    def prepare_next(self, player: Player, task: Task) -> None:
        """Take the task's sites and log in now, while the player is still busy with the last task's end."""
        if self._ahead is None:
            self._ahead = Preparation(self.study, self.host, player, task, after=list(self._followed))

    async def open(
        self,
        player: Player,
        suite: Suite,
        task: Task,
        purpose: Purpose = "practice",
        limits: Limits | None = None,
        *,
        provenance: Json | None = None,
        on_progress: Progress = lambda _: None,
        on_waiting: Progress | None = None,
    ) -> Attempt:
        """An attempt on clean sites, whose clock has just started.

        `SiteDownError` means that a fault was recorded. `on_waiting` hears of a queue for a site.
        """
        limits = limits_for(self.study, player, purpose, limits or Limits(), task)
        self.start_sites(player, [task], purpose)
        conditions = await asyncio.to_thread(suite_conditions, suite)
        await self.recover(player)
        item = str(task.id)
        earlier = self.study.runs.find(
            player_id=player.id, conditions=conditions.hash, item=item, purpose=purpose
        )
        require_allowed(self.study, player, task, purpose, earlier)
        async with contextlib.AsyncExitStack() as held:
            held.callback(Claim(self._leases, attempt_lease(player.id, conditions.hash, item)).drop)
            ready = await self._prepared(player, task, on_progress, on_waiting or on_progress)
            async with contextlib.AsyncExitStack() as unless_begun:
                unless_begun.push_async_callback(ready.close)
                about = self._provenance(suite, task, ready, limits) | (provenance or {})
                conclusion = self._start_run(player, task, conditions, purpose, about)
                attempt, browser = await self._begin(ready, conclusion, limits, on_progress)
                unless_begun.pop_all()
            following = asyncio.create_task(self._follow(attempt, browser, ready, held.pop_all()))
        self._followed[following] = attempt
        following.add_done_callback(self._followed.pop)
        self._warm_grader(task)
        return attempt

    async def _prepared(
        self, player: Player, task: Task, on_progress: Progress, on_waiting: Progress
    ) -> Preparation:
        ahead = self._ahead
        if not (ahead and ahead.player.id == player.id and ahead.task is task and ahead.is_sound):
            await self._drop_ahead()
        while True:
            preparation, self._ahead = self._ahead or Preparation(self.study, self.host, player, task), None
            try:
                if await preparation.finish(on_progress, on_waiting):
                    return preparation
            except BaseException:
                await preparation.close()
                raise
            await preparation.close()

    async def _drop_ahead(self) -> None:
        ahead, self._ahead = self._ahead, None
        if ahead:
            await ahead.close()

    async def _begin(
        self, ready: Preparation, conclusion: Conclusion, limits: Limits, on_progress: Progress
    ) -> tuple[Attempt, AttemptBrowser]:
        fault, player = ready.fault, ready.player
        if not fault:
            files, detail = artifacts(self.study, conclusion.run.id), detail_for(self.study, player)
            browser = AttemptBrowser(self.host, ready.task, ready.sites, ready.entry, files, detail, player)
            attempt = Attempt(conclusion, browser, ready.use, limits, self._judge)
            ready.use.begin()
            try:
                await attempt.begin(on_progress)
                return attempt, browser
            except WebTaskError as error:
                await browser.close()
                fault = str(error)
            except BaseException:
                await browser.close()
                conclusion.before_the_start()
                raise
        conclusion.without_answer("fault", fault)
        raise SiteDownError(fault)

    async def _follow(
        self, attempt: Attempt, browser: AttemptBrowser, ready: Preparation, claim: contextlib.AsyncExitStack
    ) -> None:
        """Clean up after the attempt while the player moves on."""
        oversight = Oversight(attempt, ready.use, self.host)
        try:
            async with claim:
                await oversight.until_ended()
            if self.browser.companion:
                await self.browser.companion.show("That task has ended. Continue in the terminal.")
        finally:
            try:
                await browser.close()
            finally:
                self.host.cleared()
                await ready.release()
                resetting = asyncio.create_task(ready.use.replaced())
                self._resetting.add(resetting)
                resetting.add_done_callback(self._resetting.discard)
                resetting.add_done_callback(lambda _: ready.use.close())
        if oversight.ended_long_pause:
            await self.host.make_way()

    def _provenance(self, suite: Suite, task: Task, ready: Preparation, limits: Limits) -> Json:
        return WebProvenance(
            suite=suite.name,
            sites={name: site.url for name, site in ready.sites.items()},
            waited_for_sites_seconds=round(ready.use.waited, 2) if ready.use.sites else None,
            grader=grader_of(task),
            judge=self._judge.name if self._judge else None,
            browser=self.browser.version,
            headless=self.browser.headless,
            time_limit_seconds=limits.seconds,
            step_limit=limits.steps,
        ).stored()

    def _start_run(
        self, player: Player, task: Task, conditions: Conditions, purpose: Purpose, provenance: Json
    ) -> Conclusion:
        study, item = self.study, str(task.id)
        earlier = study.runs.find(player_id=player.id, conditions=conditions.hash, item=item, purpose=purpose)
        retry_of = earlier[-1].id if earlier and earlier[-1].status == "technical_fault" else None
        run = study.start_run(player, item, conditions, purpose, provenance=provenance, retry_of=retry_of)
        return Conclusion(study, WebRun(study, run.id), task)

    def _warm_grader(self, task: Task) -> None:
        asyncio.get_running_loop().run_in_executor(None, warm_up, task)
