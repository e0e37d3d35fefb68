"""The screens of each step. A step returns False when the person stops for now."""

from functools import partial

from humanbase.benchmark import find_benchmark
from humanbase.participants.journey import Journey, Step
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.participant.endings import caption, contact
from humanbase.tui.participant.page import NEXT, STOP, StepPage
from humanbase.tui.participant.question import BACK, QuestionPage
from humanbase.tui.prose import Prose
from humanbase.tui.screens import screens_of
from sessions import StudyError
from sessions.answers import Form, tries_at
from sessions.assignment import Part
from sessions.consent import agreed_version, consent_text
from sessions.coverage import assigned_runs, items_left
from sessions.questions import Question
from sessions.rulings import is_released

_DECLINE = "decline"
_FORM_TITLES: dict[Form, str] = {
    "background": "About you",
    "check": "A quick check",
    "exit": "Last questions",
}


class Steps:
    """The desk and the browser are slow to load, so each is imported when its step comes."""

    def __init__(self, app: HumanbaseApp, journey: Journey) -> None:
        self._app = app
        self._journey = journey
        self._study = journey.study
        self._player = journey.player

    async def take(self, step: Step) -> bool:
        match step:
            case Step("consent"):
                return await self._consent()
            case Step("background" | "check" | "exit" as form):
                return await self._questions(form, step.part)
            case Step("runs", Part() as part):
                screens = screens_of(find_benchmark(part.benchmark))
                return await self._announce(part) and await screens.play(self._app, self._player, part)
            case Step("tutorial", Part() as part):
                if not await self._tutorial(part):
                    return False
            case Step("debrief", run=run) if run:
                await screens_of(find_benchmark(run.benchmark)).debrief(self._app, run)
            case _:
                return False
        self._journey.finish(step)
        return True

    async def _consent(self) -> bool:
        shown = consent_text(self._study)
        changed = agreed_version(self._study, self._player) is not None
        page = StepPage(
            "consent",
            caption(self._journey),
            "The consent text has changed: please read it again" if changed else "Please read this first",
            Prose(shown.text),
            contact(self._journey),
            buttons={NEXT: "I agree", _DECLINE: "I do not agree", STOP: "Decide later"},
        )
        button = await self._app.push_screen_wait(page)
        if button != STOP:
            self._journey.decide(shown, agreed=button == NEXT)
        return button == NEXT

    async def _questions(self, form: Form, part: Part | None) -> bool:
        questions = self._journey.questions(form, part)
        place = questions.index(self._journey.unanswered(form, part)[0])
        while place < len(questions) and not is_released(self._study, self._player):
            question = questions[place]
            tries = tries_at(self._study, self._player, form, question.id)
            earlier = tries[-1].data["answer"] if tries and tries[-1].data["accepted"] is not False else None
            page = QuestionPage(
                caption(self._journey),
                f"{_FORM_TITLES[form]}: {place + 1} of {len(questions)}",
                question,
                partial(self._submit, form, question),
                earlier="" if earlier is None else str(earlier),
                can_go_back=place > 0 and form != "check",
            )
            button = await self._app.push_screen_wait(page)
            if button == STOP:
                return False
            place += -1 if button == BACK else 1
        return True

    def _submit(self, form: Form, question: Question, given: str) -> str | None:
        try:
            if self._journey.answer(form, question, given) or is_released(self._study, self._player):
                return None
        except StudyError as error:
            return str(error)
        return " ".join(filter(None, ("Not quite.", question.explanation, "Please try again.")))

    async def _tutorial(self, part: Part) -> bool:
        protocol, introduced = self._study.protocol, f"introduction/{part.benchmark}"
        practise = protocol.tables[part.benchmark].tutorial
        if not self._journey.has_reached(introduced):
            training = find_benchmark(part.benchmark).training()
            text = training.introduction + ("\n\nFirst comes some practice, which is not scored." * practise)
            page = StepPage("introduction", caption(self._journey), training.title, Prose(text))
            if await self._app.push_screen_wait(page) == STOP:
                return False
            self._journey.reach(introduced)
        return not practise or await screens_of(find_benchmark(part.benchmark)).tutorial(
            self._app, self._player
        )

    async def _announce(self, part: Part) -> bool:
        """Say that what follows counts, unless they are in the middle of it."""
        left = items_left(self._study, self._player, part)
        begun = {run.item for run in assigned_runs(self._study, self._player, part.benchmark)}
        benchmark, protocol = find_benchmark(part.benchmark), self._study.protocol
        what = benchmark.announcement(part, left, begun=bool(begun))
        if left[0] in begun or not what:
            return True
        unit, limit = benchmark.run_name, protocol.tables[part.benchmark].time_limit_minutes
        aids = protocol.declarations.allowed_aids
        page = StepPage(
            "announcement",
            caption(self._journey),
            "From here on it counts",
            f"{what} There is one try at each {unit}, so take the care that you would at work.",
            f"The time limit for a {unit} is {limit:g} min." if limit else "There is no time limit.",
            f"What you may use: {aids}" if aids else "",
        )
        return await self._app.push_screen_wait(page) == NEXT
