"""What can be done to one person, and the page of their runs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult

from humanbase.benchmark.run_data import status_words
from humanbase.console.context import Context
from humanbase.console.dialogs import ReasonDialog
from humanbase.console.rows import Column, Rows
from humanbase.console.widgets import Action, ActionPage
from humanbase.coordination import management
from humanbase.coordination.flags import EXCLUDED, Flags, dismissals, raise_again
from humanbase.coordination.health import link_warning
from humanbase.coordination.pay.erasing import withdraw_keeping_pay, withdrawal_warning
from humanbase.coordination.status import Person
from humanbase.coordination.status_view import id_and_item, person_lines
from humanbase.errors import UserError, is_explained
from humanbase.formats import duration
from humanbase.reports.blind import benchmarks_under_review, is_veiled
from humanbase.tui.run_picker import replay
from humanbase.tui.widgets import Reader, Text
from sessions import Run, Study
from sessions.copies.withdrawal import clear_traces
from sessions.people import invitations
from sessions.people.person import find_tombstone, require_pseudonym

PersonAction = Callable[[Context, Person], Awaitable[None]]
_EXCLUSION_REASONS = (
    "Used help that was not allowed.",
    "Did not make a real attempt.",
    "Already knew the items.",
)


async def copy_link(context: Context, person: Person) -> None:
    name = person.status.player
    if (link := context.link(name)) is None:
        raise UserError(f"No code is kept for {name}; choose Reissue to give them a new one.")
    await context.copy(link)
    context.say(f"Copied {link}\n{link_warning(context.moment.server)}".strip())


async def _watch_run(context: Context, run: Run) -> None:
    """Opened from a person, even a blind replay would tell whose answer it is."""
    if is_veiled(run, await context.read(benchmarks_under_review)):
        context.say("Until all answers are reviewed, watch runs that have ended with `humanbase replay`.")
    else:
        await replay(context.app, [run])


async def watch(context: Context, person: Person) -> None:
    runs = await context.read(lambda study: study.runs.find(player_id=person.id))
    if runs:
        await _watch_run(context, max(runs, key=lambda run: run.last_seen_at))
    else:
        context.say(f"{person.status.player} has not begun a run yet.")


async def reissue(context: Context, person: Person) -> None:
    name = person.status.player
    question = "They keep their assignment and their progress. Their old code and link stop working at once."
    if await context.confirm(f"Give {context.called(name)} a new code?", question, "New code"):
        new = await context.change(lambda study: invitations.reissue(study, require_pseudonym(study, name)))
        await context.copy(link := context.link(name) or new.code)
        await context.tell(f"The new code of {name}", f"{new.code}\n{link} (copied)", management.OLD_CODE)


async def release(context: Context, person: Person) -> None:
    name, called = person.status.player, context.called(person.status.player)
    if person.status.is_released:
        if await context.confirm(f"Let {called} back?", "They carry on where they stopped.", "Let back"):
            context.say(await context.change(lambda s: management.take_back(s, require_pseudonym(s, name))))
        return
    about = "Their unfinished items go to the next people. Finished runs still count, and hours stay payable."
    dialog = ReasonDialog(f"Release {called}?", about, "Release", given=management.RELEASE_REASON)
    if reason := await context.ask(dialog):
        context.say(await context.change(lambda s: management.release(s, require_pseudonym(s, name), reason)))


async def exclude(context: Context, person: Person) -> None:
    name = person.status.player
    await set_excluded(context, name, EXCLUDED not in person.status.flags, context.called(name))


async def set_excluded(context: Context, subject: str, excluded: bool, called: str) -> None:
    """`subject` is a pseudonym or the id of a run."""
    if excluded:
        about = "Nothing is deleted, and the hours stay payable. Reports show the reason, so name nobody."
        dialog = ReasonDialog(f"Exclude {called}?", about, "Exclude", _EXCLUSION_REASONS)
    else:
        title, about = f"Count {called} again?", "Both decisions stay on record."
        dialog = ReasonDialog(title, about, "Include", given=management.INCLUDE_REASON)
    if reason := await context.ask(dialog):
        rule = management.exclude if excluded else management.include
        context.say(await context.change(lambda study: rule(study, subject, reason)))


async def withdraw(context: Context, person: Person) -> None:
    name = person.status.player

    def erase(study: Study) -> list[str]:
        if left := find_tombstone(study, name):
            # This finishes a withdrawal that was cut short, and names the copies again.
            clear_traces(study)
        tombstone = left or withdraw_keeping_pay(study, require_pseudonym(study, name))
        return management.after_withdrawal(study, tombstone)

    def at_stake(study: Study) -> str:
        player = require_pseudonym(study, name)
        warnings = management.to_be_erased(study, player), withdrawal_warning(study, player)
        return " ".join(filter(None, warnings))

    if person.status.state != "withdrawn":
        what = await context.read(at_stake)
        question = f"{what}\n\n{management.ERASE_QUESTION} To keep their data, exclude them instead."
        if not await context.confirm(f"Withdraw {context.called(name)}?", question, "Erase for good"):
            return
    context.blind_replays.close()
    await context.tell("Withdrawn", *await context.change(erase, f"Erasing {name}…"))


async def open_page(context: Context, person: Person) -> None:
    await context.ask(PersonPage(context, person.status.player))


@dataclass(frozen=True)
class _RunEntry:
    run: Run
    shown_id: str
    item: str
    flags: list[str]


# No column has a grade or a score: those are results.
_COLUMNS = (
    Column[_RunEntry]("Run", 12, lambda one: one.shown_id),
    Column[_RunEntry]("Item", 10, lambda one: one.item, share=1, widest=24),
    Column[_RunEntry]("Purpose", 8, lambda one: one.run.purpose),
    Column[_RunEntry]("Status", 15, lambda one: status_words(one.run)),
    Column[_RunEntry](
        "Time",
        7,
        lambda one: duration(one.run.times.active, clock=True),
        lambda one: one.run.times.active,
        right=True,
    ),
    Column[_RunEntry]("Flags", 16, lambda one: ", ".join(one.flags), share=4, tone=lambda _: "warning"),
)


class PersonPage(ActionPage):
    def __init__(self, context: Context, pseudonym: str) -> None:
        super().__init__(context, "person")
        self.heading, self._pseudonym = context.called(pseudonym), pseudonym
        self.rows = Rows(_COLUMNS, lambda one: one.run.id)
        self._dismissed: set[str] = set()

    def body(self) -> ComposeResult:
        yield Reader(Text(id="facts"), classes="panel summary")
        yield self.rows

    def actions(self) -> ComposeResult:
        yield Action("Watch run", "watch", "w", self._watch)
        yield Action("Exclude run", "exclude", "x", self._exclude)
        yield Action("Raise flags again", "raise", "f", self._raise_again)

    async def show_status(self) -> None:
        def read(study: Study) -> tuple[list[str], list[_RunEntry], set[str]]:
            player, flags = require_pseudonym(study, self._pseudonym), Flags(study)
            runs = study.runs.find(player_id=player.id)
            under_review = benchmarks_under_review(study)
            entries = [_RunEntry(run, *id_and_item(run, under_review), flags.of_run(run)) for run in runs]
            lines = person_lines(study, player, under_review)
            return lines, entries, {one.flag for one in dismissals(study, player.id)}

        try:
            lines, runs, self._dismissed = await self.context.read(read)
        except Exception as error:
            if not is_explained(error):
                raise
            lines, runs, self._dismissed = [str(error)], [], set()
        link = self.context.link(self._pseudonym)
        self.query_one("#facts", Text).update("\n".join([*lines, *([f"Link: {link}"] if link else [])]))
        self.query_one("#raise").display = bool(self._dismissed)
        self.rows.show(runs, "No runs yet.")

    @on(Rows.Moved)
    def _show_current(self) -> None:
        entry = self.rows.current
        for action in self.query("#watch, #exclude"):
            action.disabled = entry is None
        is_out = entry and EXCLUDED in entry.flags
        self.query_one("#exclude", Action).relabel("Un-exclude run" if is_out else "Exclude run")

    @on(Rows.Opened)
    def _open(self) -> None:
        self.perform(self._watch)

    async def _watch(self) -> None:
        if entry := self.rows.current:
            await _watch_run(self.context, entry.run)

    async def _exclude(self) -> None:
        if entry := self.rows.current:
            called = f"run {entry.run.id}" if entry.shown_id == entry.run.id else "this run"
            await set_excluded(self.context, entry.run.id, EXCLUDED not in entry.flags, called)

    async def _raise_again(self) -> None:
        def undo(study: Study) -> None:
            for flag in self._dismissed:
                raise_again(study, require_pseudonym(study, self._pseudonym), flag)

        await self.context.change(undo)
        self.context.say("The flags that were dismissed are in the queue again.")
