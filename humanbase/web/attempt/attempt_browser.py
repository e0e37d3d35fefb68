"""The browser and the sites of one attempt: set up before the clock starts, and read when it stops."""

import asyncio
import contextlib
from collections.abc import Callable

from playwright.async_api import BrowserContext, Page, StorageState
from playwright.async_api import Error as BrowserError

from humanbase.web.attempt.events import Artifacts
from humanbase.web.hosts import BrowserHost
from sessions.files import write_whole
from web_tasks.answers import Answer, StructuredAnswer
from web_tasks.browser.masking import Masker
from web_tasks.browser.recorded import RecordedContext, Watcher
from web_tasks.errors import WebTaskError
from web_tasks.grading import Evidence
from web_tasks.grading.collection import PUBLIC_SHOP_ADMIN, already_satisfied, collect_evidence
from web_tasks.logins import log_in, needs_login
from web_tasks.practice.files import PRACTICE_SITE
from web_tasks.site_health import check_site
from web_tasks.sites import Site, SiteDownError
from web_tasks.tasks import Kind, Task


class AttemptBrowser:
    recorded: RecordedContext

    def __init__(self, host: BrowserHost, task: Task, sites: dict[str, Site], files: Artifacts) -> None:
        self.host = host
        self.addresses = {name: site.url for name, site in sites.items()}
        self.view = task.view(self.addresses)
        self.confined_to = set().union(*(site.origins for site in sites.values())) if host.confined else None
        self.already_satisfied = False
        self.masker = Masker()
        self._task = task
        self._sites = sites
        self._files = files
        self._cleanup = contextlib.AsyncExitStack()
        admin = sites.get("shopping_admin")
        self._shop_admin = (admin.username or "", admin.password or "") if admin else PUBLIC_SHOP_ADMIN
        for site in sites.values():
            self.masker.learn_secret(site.name, site.password or "")

    @property
    def page(self) -> Page:
        if page := self.recorded.tabs.active:
            return page
        raise WebTaskError("The browser was closed; start the task again.")

    async def set_up(self, watcher: Watcher, on_progress: Callable[[str], None]) -> None:
        if down := await self.site_down():
            raise SiteDownError(down)
        try:
            logins = await self._log_in(on_progress)
            on_progress("Opening the task's first page")
            context = await self.host.browser.new_context(logins=logins, confine_to=self.confined_to)
            self._cleanup.push_async_callback(_close, context)
            first = await context.new_page()
            await self.host.browser.place(first)
            folder = self._files.folder
            self.recorded = RecordedContext(
                context, folder, self.masker, watcher, unattended=not self.host.attended
            )
            self._cleanup.push_async_callback(self.recorded.stop)
            await self.recorded.open(first, self.view.start_urls)
        except BrowserError as error:
            raise SiteDownError(
                f"The task's first page could not be opened ({error.message.splitlines()[0]}); "
                "try again, and run `humanbase doctor` if it still fails."
            ) from None

    async def site_down(self) -> str | None:
        """What is wrong with one of the task's sites, if anything is."""
        try:
            await asyncio.gather(*map(check_site, self._sites.values()))
        except SiteDownError as error:
            return str(error)
        return None

    async def follow_front_tab(self) -> None:
        if self.host.attended:
            self.recorded.follow(await self.host.browser.shown_addresses())

    async def freeze(self) -> None:
        """Let the player's last requests land, and keep a picture of where they ended."""
        with contextlib.suppress(BrowserError):
            await self.follow_front_tab()
        await self.recorded.hold_still()
        with contextlib.suppress(BrowserError, WebTaskError):
            write_whole(self._files.screenshot, await self.page.screenshot(caret="initial", timeout=15_000))
            await self.host.browser.remember_place(self.page)

    async def evidence(self, answer: Answer) -> Evidence:
        page = self.page
        # Only there does the last page load decide. A reload would wipe the forms that the original reads.
        if isinstance(answer, StructuredAnswer) and answer.kind is Kind.NAVIGATE:
            await self.recorded.load_final_page(page)
        await self.recorded.stop()
        if page.is_closed():
            raise WebTaskError("The browser was closed; start the task again.")
        return await collect_evidence(self._task, page, self.addresses, self._shop_admin)

    async def close(self) -> None:
        await self._cleanup.aclose()

    async def _log_in(self, on_progress: Callable[[str], None]) -> StorageState | None:
        """Log in and read the starting state out of sight: the pages checked would give the task away."""
        to_enter = [site for site in self._sites.values() if self._task.require_login and needs_login(site)]
        to_check = self._task.writes and self._task.checks and PRACTICE_SITE not in self._sites
        if not (to_enter or to_check):
            return None
        context = await self.host.browser.hidden_context(confine_to=self.confined_to)
        try:
            page = await context.new_page()
            for site in to_enter:
                on_progress(f"Logging in to {site.name}")
                await log_in(page, site)
            if to_check:
                self.already_satisfied = await already_satisfied(
                    self._task, page, self.addresses, self._shop_admin
                )
            return await context.storage_state()
        finally:
            await _close(context)


async def _close(context: BrowserContext) -> None:
    # If Playwright's driver has died, it fails with plain Exceptions.
    with contextlib.suppress(Exception):
        await asyncio.wait_for(context.close(), 10)
