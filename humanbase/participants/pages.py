"""The pages of a visit, as data. The terminal and the web server draw the same words."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from humanbase.benchmark.interface import Benchmark, MissingBenchmark, find_benchmark
from humanbase.formats import cents, money
from humanbase.participants.journey import WITHDRAWN, Journey, Step
from humanbase.participants.promised_bonus import bonuses, rules_shown
from sessions import Study
from sessions.copies.pack import write_return
from sessions.copies.pack_mark import is_pack
from sessions.people.answers import Form, tries
from sessions.people.assignment import Part
from sessions.people.codes import completion_code
from sessions.people.consent import ConsentText, agreed_version
from sessions.people.coverage import assigned_runs, ends_item, items_left
from sessions.people.enrolment import ending_of
from sessions.people.person import Place
from sessions.people.places import has_room
from sessions.people.terms import terms_of, waiting_rate
from sessions.protocol.enrolment_settings import PROLIFIC, EndingName
from sessions.protocol.questions import Question
from sessions.record.values import fingerprint

NEXT, BACK, STOP, DECLINE = "next", "back", "stop", "decline"
# Only a client that can measure its window offers this button.
TOO_SMALL = "too_small"
# The id of the page on which a person waits for a desk, and its button for giving up.
QUEUE, LEAVE = "queue/", "leave"
_FORM_TITLES: dict[Form, str] = {
    "background": "About you",
    "check": "A quick check",
    "exit": "Last questions",
}


@dataclass(frozen=True)
class Link:
    label: str
    address: str


@dataclass(frozen=True)
class Page:
    """Drawn in the order of its fields. Only `markdown` has any markup.

    `key` tells two pages of one name apart. On a `final` page, `STOP` closes the window.
    A page with `live` has no words: the benchmark's own screen for that step goes in its place.
    """

    name: str
    heading: str = ""
    paragraphs: Sequence[str] = ()
    markdown: str = ""
    code: str = ""
    question: Question | None = None
    given: str = ""
    problem: str = ""
    contact: str = ""
    buttons: Mapping[str, str] = field(default_factory=lambda: {NEXT: "Continue", STOP: "Stop for now"})
    key: str = ""
    final: bool = False
    live: Step | None = None
    link: Link | None = None

    @property
    def id(self) -> str:
        return f"{self.name}/{self.key}"


def contact_line(study: Study) -> str:
    return f"If you have a question, ask {study.protocol.contact or 'the person who invited you.'}"


def full(study: Study, platform: str) -> Page:
    """For someone who finds no place free, be they new or back after giving theirs up."""
    if study.protocol.enrolment and study.protocol.enrolment.closed:
        why = "Thank you for your interest. We are sorry, but this study takes no more people."
    else:
        why = (
            "Thank you for your interest. We are sorry, but all the places are taken. One sometimes becomes "
            "free again, so you are welcome to try later."
        )
    text = (why, *_return_submission(platform))
    buttons = {NEXT: "Try again", STOP: "Close"}
    return Page("full", "This study is full", text, contact=contact_line(study), buttons=buttons, final=True)


def _return_submission(platform: str | None) -> list[str]:
    return ["To leave the study, go back to Prolific and return your submission."] * (platform == PROLIFIC)


def live(step: Step) -> Page:
    return Page("live", key=f"{step.stage}/{step.subject}", live=step)


class Pages:
    def __init__(self, journey: Journey, *, by_link: bool) -> None:
        self._journey, self._study, self._player = journey, journey.study, journey.player
        self._by_link = by_link
        self.caption = f"{journey.player.name} · {journey.study.protocol.title}"
        self.contact = contact_line(journey.study)
        place = Place.latest(self._study, self._player.id)
        # None for someone who was invited, and in a pack.
        self.platform = place.platform if place and self._study.protocol.enrolment else None

    def consent(self, shown: ConsentText) -> Page:
        changed = agreed_version(self._study, self._player) is not None
        heading = (
            "The consent text has changed: please read it again" if changed else "Please read this first"
        )
        buttons = {NEXT: "I agree", DECLINE: "I do not agree", STOP: "Decide later"}
        text, key = shown.text, shown.version
        if terms := self._pay_terms():
            text += "\n\n# Your pay\n\n" + "\n\n".join(terms)
            # A form that was sent for other terms must not count as agreement to these.
            key += fingerprint(terms)
        return Page("consent", heading, markdown=text, contact=self.contact, buttons=buttons, key=key)

    def shows_own_link(self, page: Page) -> bool:
        """It is their way back from another browser. On Prolific, their submission is one too."""
        return bool(self.platform) and (
            page.name == "stopped" or (page.name == "consent" and self.platform != PROLIFIC)
        )

    def _pay_terms(self) -> list[str]:
        protocol, terms = self._study.protocol, []
        promised = self._bonus_sentences(self._journey.parts)
        theirs = terms_of(self._study, self._player.id)
        reward = theirs.reward if self.platform == PROLIFIC else None
        if reward:
            terms.append(
                f"When you finish, you are paid {money(cents(reward), protocol.currency)} on Prolific."
            )
        if theirs.hourly_pay and (promised or self.platform):
            rate = f"{money(cents(theirs.hourly_pay), protocol.currency)} an hour"
            terms.append(
                f"If your time comes to more than that at {rate}, you are paid the difference too."
                if reward
                else f"Your time is paid at {rate}. Pauses and time away do not count."
            )
        return [*terms, *promised, *["Practice earns no bonus."] * bool(promised)]

    def _bonus_sentences(self, parts: Sequence[Part]) -> list[str]:
        theirs = bonuses(
            self._study, rules_shown(self._study, self._player), [part.benchmark for part in parts]
        )
        return [bonus.sentence(self._study.protocol.currency) for bonus in theirs]

    def question(self, form: Form, questions: Sequence[Question], place: int) -> Page:
        question = questions[place]
        given = tries(self._study, self._player, form, question.id)
        earlier = given[-1].answer if given and given[-1].accepted is not False else None
        back = {BACK: "Back"} if place > 0 and form != "check" else {}
        return Page(
            "question",
            f"{_FORM_TITLES[form]}: {place + 1} of {len(questions)}",
            question=question,
            given="" if earlier is None else str(earlier),
            buttons={NEXT: "Continue", **back, STOP: "Stop for now"},
            key=f"{form}/{question.id}/{len(given)}",
        )

    def introduction(self, part: Part) -> Page:
        benchmark = find_benchmark(part.benchmark)
        training, briefing = benchmark.training_for(part.source), benchmark.briefing(self._study)
        practice = (
            "\n\nFirst comes some practice, which is not scored." * self._journey.settings(part).tutorial
        )
        return Page(
            "introduction",
            training.title,
            markdown=f"{training.introduction}\n\n{briefing}".strip() + practice,
            key=part.benchmark,
        )

    def announcement(self, part: Part) -> Page | None:
        """Says that what follows counts. Someone who is in the middle of it is not told again."""
        benchmark, left = find_benchmark(part.benchmark), items_left(self._study, self._player, part)
        begun = {run.item for run in assigned_runs(self._study, self._player, part.benchmark)}
        what = benchmark.announcement(part, left, begun=bool(begun))
        if left[0] in begun or not what:
            return None
        unit, limit = benchmark.run_name, self._journey.settings(part).time_limit_minutes
        aids = self._study.protocol.declarations.allowed_aids
        paragraphs = [
            f"{what} You have one try at each {unit}, so be as careful as you would be at work.",
            f"The time limit for each {unit} is {limit:g} min." if limit else "There is no time limit.",
            *([f"What you may use: {aids}"] if aids else []),
            *self._bonus_sentences([part]),
        ]
        return Page("announcement", "From here on it counts", paragraphs, key=f"{part.benchmark}/{left[0]}")

    def complete(self) -> Page:
        if self.platform:
            return self._ending("complete", "Thank you", "You have finished the study.")
        page = self._final(
            "complete",
            "Thank you",
            "You have finished the study. Please send the code below to the person who invited you. "
            "To see it again, come back in the same way.",
            "Your completion code is:",
        )
        return replace(page, code=completion_code(self._player))

    def screened_out(self) -> Page:
        return self._ending(
            "screened_out",
            "Thank you",
            "Your answers show that this study is not a match for you, so there is nothing more to do. "
            "The time that you spent has been recorded.",
        )

    def screen_too_small(self) -> Page:
        page = self._ending(
            "screen_too_small",
            "Thank you for trying",
            "The tasks do not fit on this screen, so your place has been given back. This is not your fault.",
        )
        return replace(page, buttons={NEXT: "I have a larger screen now", **page.buttons})

    @property
    def _paid(self) -> str:
        study, key = self._study, self._player.id
        return "paid" if terms_of(study, key).hourly_pay or waiting_rate(study, key) else "recorded"

    @property
    def _may_leave(self) -> str:
        return f"If you cannot wait, you may leave the study. Your wait is still {self._paid}."

    def queue(self, place: int) -> Page:
        text = [
            "Many people are taking part just now. Keep this page open, and it will go on by itself when it "
            "is your turn. People who are in the middle of a task go first.",
            f"Your place in the study is kept, and the time that you wait here is {self._paid}.",
        ]
        if self.platform:
            text.append(self._may_leave)
        buttons = {STOP: "Stop for now"} | ({LEAVE: "Leave the study"} if self.platform else {})
        return Page(
            "queue", f"You are number {place} in the queue", text, contact=self.contact, buttons=buttons
        )

    def left_queue(self) -> Page:
        text = f"We are sorry that you had to wait. That time is {self._paid}."
        page = self._ending("left_queue", "Thank you for waiting", text)
        return replace(
            page, buttons={NEXT: "Wait after all", **page.buttons} if has_room(self._study) else page.buttons
        )

    def _ending(self, name: EndingName, heading: str, text: str) -> Page:
        """Someone who came by the join link leaves with this ending's code and address."""
        page = self._final(name, heading, text)
        if not self.platform:
            return page
        ending = ending_of(self._study, name, self._player)
        where = "Prolific" if self.platform == PROLIFIC else "the site that sent you"
        if ending.return_url:
            how = f"Please go back to {where} now. If you are asked for a code, give this one:"
        elif name == "complete":
            how = "Please pass on the code below, in the way that the advert asked. Your completion code is:"
        else:
            how = "If the advert asked you for a code, give this one:"
        link = Link(f"Return to {where}", ending.return_url) if ending.return_url else None
        return replace(page, paragraphs=(text, how), code=ending.code, link=link)

    def place_given_back(self) -> Page:
        text = (
            "You had not begun the tasks, or had left the study, so your place was offered to other people. "
            "A place is free now, and everything that you did is saved."
        )
        onward = {NEXT: "Take a place and carry on"}
        return self._final("place_given_back", "Would you like to carry on?", text, onward=onward)

    def full(self) -> Page:
        page = full(self._study, self.platform or "")
        kept = "Your place was given back, and has gone to someone else. The time that you spent is recorded."
        has_agreed = agreed_version(self._study, self._player) is not None
        return replace(page, paragraphs=(*page.paragraphs, kept)) if has_agreed else page

    def released(self) -> Page:
        return self._final(
            "released",
            "Your place was released",
            "The coordinator has given your remaining tasks to other people. Your work and the time that "
            "you spent are kept. If you would like to carry on, please tell the coordinator.",
            *_return_submission(self.platform),
        )

    def declined(self) -> Page:
        if self.platform:
            text = "You have chosen not to take part, and your place has been given back."
            page = self._ending("no_consent", "Thank you for considering it", text)
            return replace(page, name="declined", buttons={NEXT: "I have changed my mind", **page.buttons})
        return self._final(
            "declined",
            "Thank you for considering it",
            "You have chosen not to take part. Only that choice was recorded. If you change your mind, your "
            "invitation still works. To have the data from an earlier visit erased, tell the coordinator.",
        )

    def with_file_to_send(self, page: Page) -> Page:
        """In a pack, a page on which the study ends writes the file that goes back to the coordinator."""
        if page.name not in ("complete", "screened_out", "declined") or not is_pack(self._study):
            return page
        file = write_return(self._study, self._player)
        whom = self._study.protocol.contact or "the person who invited you"
        send = (f"Please send the file {file.name} to {whom}.", f"It is in the folder {file.parent}")
        if not page.code:
            return replace(page, paragraphs=(*page.paragraphs, *send))
        first = "You have finished the study. Your work counts only when you have sent it back."
        return replace(page, heading="One last step", paragraphs=(first, *send, "Your completion code is:"))

    def withdrawn(self) -> Page:
        return self._final("withdrawn", "Thank you", WITHDRAWN)

    def reissued(self) -> Page:
        return self._final(
            "reissued",
            "This code has been replaced",
            "The coordinator has given you a new code, so this one no longer works. Everything so far is "
            f"saved. To carry on, use your new {'link' if self._by_link else 'code'}.",
        )

    def elsewhere(self, benchmark: Benchmark) -> Page:
        if isinstance(benchmark, MissingBenchmark):
            how = "is not installed on this computer. Please ask the coordinator to install it."
        elif self._by_link:
            how = (
                "cannot be done through this link. It needs a local install of humanbase. Ask the "
                "coordinator for a computer that has it, or for your own copy of the study. "
                "Your code works there too."
            )
        else:
            how = "is still to do. Run humanbase with nothing after it, and enter the same code."
        left = f"The part “{benchmark.title}” {how}"
        return self._final("elsewhere", "One part is left", left, "Everything so far is saved.")

    def stopped(self, *, after_wait: bool = False) -> Page:
        again = "open your link again" if self._by_link else "start humanbase again and enter the same code"
        if self._by_link and self.platform == PROLIFIC:
            again = "open the study from Prolific again"
        text = f"You can close this window. To carry on from this place, {again}."
        onward = {NEXT: "Carry on now"}
        heading, runs = "Everything is saved", self._study.runs.find(player_id=self._player.id)
        if runs and runs[-1].status == "technical_fault" and not ends_item(self._study, runs[-1]):
            heading = "What you finished is saved"
            text = f"The task that you left will start again from its beginning. {text}"
        if not (after_wait and self.platform):
            return self._final("stopped", heading, text, onward=onward)
        onward[LEAVE] = "Leave the study"
        return self._final("stopped", heading, text, self._may_leave, onward=onward)

    def problem(self, message: str, instead: Mapping[str, Part]) -> Page:
        """`instead` has, by the id of its button, each other part that could be done meanwhile."""
        onward = {NEXT: "Try again"}
        for button, part in instead.items():
            onward[button] = f"Do the {find_benchmark(part.benchmark).short_title} part first"
        comfort = "This is not your fault, and it does not count against you."
        if self._by_link:
            # Where the coordinator keeps their files is no business of a stranger's.
            for folder in (self._study.folder, Path.home()):
                message = message.replace(f"{folder}{os.sep}", "")
            message = f"If you report it, pass on this message: {message}"
        return self._final("problem", "The study cannot go on right now", comfort, message, onward=onward)

    def _final(self, name: str, heading: str, *text: str, onward: Mapping[str, str] | None = None) -> Page:
        buttons = {**(onward or {}), STOP: "Close"}
        return Page(name, heading, text, contact=self.contact, buttons=buttons, final=True)
