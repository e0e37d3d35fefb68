"""The screens of each step. A step returns False when the person stops for now."""

from functools import partial

from humanbase.benchmark import find_benchmark
from humanbase.formats import counted
from humanbase.participants.journey import Journey, Step
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.participant.endings import caption, contact
from humanbase.tui.participant.page import NEXT, STOP, StepPage, markdown
from humanbase.tui.participant.question import BACK, QuestionPage
from humanbase.tui.prose import Prose
from humanbase.web.settings import WebSettings
from sessions import StudyError
from sessions.answers import Form, tries_at
from sessions.assignment import Part
from sessions.consent import agreed_version, consent_text
from sessions.cover import assigned_runs, items_left
from sessions.people import assigned_purpose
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
                play = self._cfo_run if part.benchmark == "cfo" else self._web_tasks
                return await self._announce(part) and await play(part)
            case Step("tutorial", Part() as part):
                if not await self._tutorial(part):
                    return False
            case Step("debrief", run=run) if run:
                from humanbase.cfo.screens.flow import show_debrief

                await show_debrief(self._app, run.id)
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
            markdown(shown.text),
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
        if not practise:
            return True
        if part.benchmark == "cfo":
            from humanbase.cfo.screens.flow import tutorial

            tried = self._study.runs.find(player_id=self._player.id, benchmark="cfo", purpose="practice")
            return any(run.status != "open" for run in tried) or await tutorial(self._app, self._player)
        from humanbase.web.items import practice_tasks
        from humanbase.web.screens.flow import do_tasks
        from web_tasks.suites import load_suite

        tasks = practice_tasks(self._study)[:1]
        return not tasks or await do_tasks(self._app, self._player, load_suite("practice"), tasks)

    async def _announce(self, part: Part) -> bool:
        """Say that what follows counts, unless they are in the middle of it."""
        left = items_left(self._study, self._player, part)
        begun = {run.item for run in assigned_runs(self._study, self._player, part.benchmark)}
        if left[0] in begun or (begun and part.benchmark == "web"):
            return True
        protocol = self._study.protocol
        if part.benchmark == "cfo":
            number = f" {len(part.items) - len(left) + 1} of {len(part.items)}" * (len(part.items) > 1)
            what, unit, limit = (
                f"Next is your run{number} as CFO.",
                "run",
                protocol.tables["cfo"].time_limit_minutes,
            )
        else:
            what, unit = f"Next: {counted(len(left), 'task')} on the web.", "task"
            limit = protocol.tables["web"].time_limit_minutes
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

    async def _cfo_run(self, part: Part) -> bool:
        from humanbase.cfo.assigned import open_assigned_run
        from humanbase.cfo.screens.flow import play_run

        run = open_assigned_run(self._study, self._player, part)
        return await play_run(self._app, run, debrief=False) != "left"

    async def _web_tasks(self, part: Part) -> bool:
        from humanbase.web.assigned import open_assigned_tasks
        from humanbase.web.screens.flow import do_tasks

        assigned = open_assigned_tasks(self._study, self._player, part)
        return await do_tasks(
            self._app,
            self._player,
            assigned.suite,
            assigned.tasks,
            purpose=assigned_purpose(self._player),
            show_grades=WebSettings.of(self._study).show_grades,
            time_limit=assigned.time_limit,
        )
