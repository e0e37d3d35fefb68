"""One visit to a study. It gives a client the page to draw, takes the answer, and counts the paid time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.live_run import WAIT_NOTED_AFTER_SECONDS, LiveRun, is_kept_waiting
from humanbase.benchmark.resources import resources_of
from humanbase.errors import is_explained
from humanbase.participants.exposure import note_exposure
from humanbase.participants.journey import Journey, Step
from humanbase.participants.pages import BACK, DECLINE, LEAVE, NEXT, STOP, TOO_SMALL, Page, Pages, live
from sessions import Player, Study, StudyError
from sessions.errors import OutOfTurnError, StorageError
from sessions.people.answers import Form
from sessions.people.assignment import Part
from sessions.people.codes import CODE
from sessions.people.consent import Consent, consent_text
from sessions.people.coverage import assigned_runs, items_left
from sessions.people.hours import VisitTimer
from sessions.people.person import Place, assigned_purpose
from sessions.people.places import (
    LEFT_QUEUE,
    SCREEN_TOO_SMALL,
    has_room,
    lacks_place,
    take_place_again,
)
from sessions.people.rulings import is_released
from sessions.protocol.enrolment_settings import PROLIFIC
from sessions.protocol.questions import Question
from sessions.record.clock import HEARTBEAT_SECONDS

_Run = TypeVar("_Run", bound=LiveRun)
CHECK_SECONDS = 2.0
# A screen stands still while a tick waits for another program's lock.
_PATIENCE_SECONDS = 0.3
_WITHOUT_PLACE = ("place_given_back", "full", "left_queue", "declined", "screen_too_small")


class Visit:
    """`page` is what to draw now. Answers may come in separate requests, late or twice.

    Call `touch` when the person does something, `tick` and `interrupt` every `CHECK_SECONDS`, and `close`
    when they have gone. `here` says whether this client can show a benchmark; by default it can show all.
    """

    page: Page
    last_problem = ""
    # Whether they have just asked for a place again, after giving theirs back.
    _wants_place = False
    # Whether a scored run has been opened.
    has_begun = False
    _has_waited = _is_waiting = False
    _announced: Page | None = None

    def __init__(
        self,
        study: Study,
        player: Player,
        here: Callable[[str], bool] | None = None,
        *,
        by_link: bool = False,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self.study, self.player = study, player
        self._journey = Journey(study, player, here)
        self.pages = Pages(self._journey, by_link=by_link)
        self._monotonic = monotonic
        self._timer: VisitTimer | None = None
        self._step = Step("consent")
        self._questions_back = 0
        self._touched_at = monotonic()
        self._code = self._code_on_record()
        self.parts = self._journey.parts
        self.refresh()

    def refresh(self) -> None:
        """Go to the page that follows from the record, where another window may have moved on."""
        with self.explaining():
            self._go_on()

    def interrupt(self) -> bool:
        """Whether the coordinator has just ended the visit. If so, `page` now says what happened."""
        if self.study.players.find(self.player.id) is None:
            page = self.pages.withdrawn()
        elif self._code_on_record() != self._code:
            page = self.pages.reissued()
        elif not self.page.final and is_released(self.study, self.player):
            page = self._page_for(self._journey.next_step())
        elif not self.page.final and self._step.stage != "consent" and lacks_place(self.study, self.player):
            page = self._page_for(self._step)
        else:
            return False
        is_news = page.name != self.page.name
        self._show(page)
        return is_news

    def _code_on_record(self) -> object:
        record = self.study.records.latest(CODE, self.player.id)
        return record and record.data

    def answer(self, page_id: str, button: str, given: str = "") -> None:
        """Press a button of `page`. A live screen answers `NEXT` at its end, or `STOP` if it was left."""
        if self.interrupt() or page_id != self.page.id:
            return
        may_give_up = {TOO_SMALL: self.may_leave_for_screen, LEAVE: self.pages.platform and self.page.live}
        if button not in self.page.buttons and not may_give_up.get(button):
            return
        self.touch()
        with self.explaining():
            if button == STOP:
                self._show(self.page if self.page.final else self.pages.stopped(after_wait=self._has_waited))
            elif button == TOO_SMALL:
                given_back = Place(self.pages.platform or "", held=False, reason=SCREEN_TOO_SMALL)
                given_back.add(self.study, self.player.id, self.player.id)
                self._show(self.pages.screen_too_small())
            elif button == LEAVE:
                given_back = Place(self.pages.platform or "", held=False, reason=LEFT_QUEUE)
                given_back.add(self.study, self.player.id, self.player.id)
                self._show(self.pages.left_queue())
            elif self.page.final:
                self._wants_place = self.page.name in _WITHOUT_PLACE
                if self._wants_place and self._step.stage != "consent":
                    take_place_again(self.study, self.player)
                if part := self._other_parts().get(button):
                    self._journey.parts.sort(key=lambda other: other != part)
                self._go_on()
            else:
                self._take(button, given)

    @property
    def may_leave_for_screen(self) -> bool:
        """Whether `TOO_SMALL` is an answer to this page: it is until the first scored run has begun."""
        is_form = not (self.page.final or self.page.live)
        return bool(self.pages.platform) and is_form and not assigned_runs(self.study, self.player)

    @property
    def has_more_screens(self) -> bool:
        return not self.page.final and self._step.stage != "exit"

    @property
    def part(self) -> Part | None:
        """The one that the person is in, unless the visit has ended."""
        return None if self.page.final else self._step.part

    def fail(self, message: str) -> None:
        """The step cannot be taken, for a reason that the person can be told."""
        self.last_problem = message
        erased = self.study.players.find(self.player.id) is None
        self._show(self.pages.withdrawn() if erased else self.pages.problem(message, self._other_parts()))

    def touch(self) -> None:
        self._touched_at = self._monotonic()
        if self._timer:
            with self._saving(_PATIENCE_SECONDS):
                self._timer.touch()

    def wait(self) -> None:
        """The person is in a queue. That is paid, though they press no key. Say so before each `tick`."""
        self._has_waited = self._is_waiting = True
        self.touch()

    @property
    def is_reading_consent(self) -> bool:
        """A window that has only been open for long does not count."""
        enrolment = self.study.protocol.enrolment
        if not (enrolment and self.page.name == "consent" and self.pages.platform == PROLIFIC):
            return False
        return self._monotonic() - self._touched_at < enrolment.hold_minutes * 60

    def waits_in_run(self) -> bool:
        """Whether the live screen waits for us, as for a copy of a site or for another role's model."""
        part = self.page.live.part if self.page.live else None
        if part is None:
            return False
        is_silent = self._monotonic() - self._touched_at >= WAIT_NOTED_AFTER_SECONDS
        runs = assigned_runs(self.study, self.player, part.benchmark) if is_silent else []
        if any(run.status == "open" and is_kept_waiting(self.study, run) for run in runs):
            return True
        return resources_of(find_benchmark(part.benchmark)).is_waiting(self.study, self.player.name)

    def tick(self) -> None:
        is_waiting, self._is_waiting = self._is_waiting, False
        if self._timer:
            with self._saving(_PATIENCE_SECONDS):
                self._timer.tick(is_waiting=is_waiting)

    def close(self) -> None:
        timer, self._timer = self._timer, None
        if timer:
            with self._saving(HEARTBEAT_SECONDS):
                timer.save()

    def _take(self, button: str, given: str) -> None:
        match self._step:
            case Step("consent"):
                self._journey.decide(self._consent, agreed=button == NEXT)
                if button == DECLINE:
                    return self._show(self.pages.declined())
            case Step() if button == BACK:
                self._questions_back += 1
            case Step("background" | "check" | "exit" as form) if self.page.question:
                return self._take_answer(form, self.page.question, given)
            case Step("runs") if not self.page.live:
                self._announced = self.page
                return self._show(live(self._step))
            case Step("tutorial", Part() as part) if not self.page.live:
                self._journey.reach(f"introduction/{part.benchmark}")
            case Step("tutorial" | "debrief"):
                self._journey.finish(self._step)
        return self._go_on()

    def _take_answer(self, form: Form, question: Question, given: str) -> None:
        try:
            accepted = self._journey.answer(form, question, given)
        except StudyError as error:
            self._journey.refuse_if_withdrawn()
            self.page = replace(self.page, given=given, problem=str(error))
            return
        if accepted:
            self._questions_back = max(0, self._questions_back - 1)
        self._go_on()
        if not accepted and self.page.question:
            problem = " ".join(filter(None, ("Not quite.", question.explanation, "Please try again.")))
            self.page = replace(self.page, problem=problem)

    def _go_on(self) -> None:
        self._step = self._journey.next_step()
        self.has_begun = bool(assigned_runs(self.study, self.player))
        self._show(self._page_for(self._step))

    def _page_for(self, step: Step) -> Page:
        journey = self._journey
        if page := self._without_place(step) or self._nothing_installed(step):
            return page
        match step:
            case Step("consent"):
                self._consent = consent_text(self.study)
                return self.pages.consent(self._consent)
            case Step("background" | "check" | "exit" as form, part):
                questions = journey.questions(form, part)
                place = questions.index(journey.unanswered(form, part)[0]) - self._questions_back
                return self.pages.question(form, questions, max(0, place))
            case Step("tutorial", Part() as part) if not journey.has_reached(f"introduction/{step.subject}"):
                return self.pages.introduction(part)
            case Step("tutorial", Part() as part) if not journey.settings(part).tutorial:
                journey.finish(step)
                self._step = journey.next_step()
                return self._page_for(self._step)
            case Step("runs", Part() as part) if announcement := self.pages.announcement(part):
                # Someone who is past it may wait long for their screen, and load the page again.
                return live(step) if announcement == self._announced else announcement
            case Step("elsewhere", Part() as part):
                return self.pages.elsewhere(find_benchmark(part.benchmark))
            case Step("released" | "screened_out"):
                return self.pages.released() if step.stage == "released" else self.pages.screened_out()
            case Step("complete"):
                journey.finish(step)
                return self.pages.complete()
        return live(step)

    def _nothing_installed(self, step: Step) -> Page | None:
        """Nobody should give consent and answer questions, only to learn that there is nothing to play."""
        journey = self._journey
        if step.stage in ("consent", "background") and journey.parts and not journey.installed_parts:
            return self.pages.elsewhere(find_benchmark(journey.parts[0].benchmark))
        return None

    def _without_place(self, step: Step) -> Page | None:
        """A place is taken again only by a button, such as the one that gives consent."""
        study, player = self.study, self.player
        if step.stage in ("complete", "released", "screened_out") or not lacks_place(study, player):
            return None
        if not self._wants_place and (ending := self._chosen_ending()):
            return ending
        if has_room(study):
            return None if step.stage == "consent" else self.pages.place_given_back()
        return self.pages.full()

    def _chosen_ending(self) -> Page | None:
        """The ending by which they gave their place back. It has a code that they may still need."""
        place, consent = Place.latest(self.study, self.player.id), Consent.latest(self.study, self.player.id)
        endings = {SCREEN_TOO_SMALL: self.pages.screen_too_small, LEFT_QUEUE: self.pages.left_queue}
        declined_at = consent.at if consent and not consent.agreed else ""
        if place and place.reason in endings and place.at >= declined_at:
            return endings[place.reason]()
        return self.pages.declined() if declined_at and self.pages.platform else None

    def _show(self, page: Page) -> None:
        """Every page is paid, except the final ones. The consent text is paid once it is agreed to."""
        self.page = page
        if page.final:
            self._questions_back, self._wants_place = 0, False
            self._announced = None
            self.close()
            self.page = self.pages.with_file_to_send(page)
            return
        self._timer = self._timer or VisitTimer(self.study, self.player, self._monotonic)
        if self._step.stage != "consent":
            self._timer.begin()

    def _other_parts(self) -> dict[str, Part]:
        return {
            f"{part.benchmark}_first": part
            for part in self._journey.parts_here
            if self._step.part not in (None, part) and items_left(self.study, self.player, part)
        }

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """An error that the person can be told becomes the page."""
        try:
            yield
        except Exception as error:
            if not is_explained(error):
                raise
            self.fail(str(error))

    @contextmanager
    def _saving(self, patience: float) -> Iterator[None]:
        # A full disk is reported by whatever the person does next, and the seconds are kept until then.
        with suppress(StorageError), self.study.database.waiting_at_most(patience):
            yield


def open_next_item(study: Study, player: Player, part: Part, kind: type[_Run]) -> _Run:
    """A run that was begun goes on under its own conditions, whatever has changed in the study since."""
    benchmark, item = find_benchmark(part.benchmark), items_left(study, player, part)[0]
    for run in assigned_runs(study, player, part.benchmark):
        if run.item == item and run.status == "open":
            return kind(study, run.id)
    # These may take seconds to work out anew, which must not keep others from saving.
    scored, conditions = benchmark.pool(study).items, benchmark.conditions(study)
    if item not in scored:
        raise StudyError(
            f"Your next {benchmark.item_name}, {item!r}, is no longer in the study's protocol; "
            "ask the coordinator to put it back."
        )
    with study.database.write():
        if item not in items_left(study, player, part):
            raise OutOfTurnError(f"This {benchmark.run_name} has just been finished in another window.")
        note_exposure(study, player, conditions, [item])
        return kind.open(study, player, item, conditions, assigned_purpose(player))
