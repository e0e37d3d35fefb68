"""Take a participant through the real screens, by mouse alone or by Tab and Enter alone."""

from textual.widgets import Input, TextArea

from humanbase.cfo.screens.screen import DeskScreen
from humanbase.tui.participant.question import QuestionPage
from humanbase.web.screens.task_screen import TaskScreen
from tests.desk.driving import UNHURRIED, Person
from tests.participants.helpers import good_answer

LAST_PAGES = ("complete", "elsewhere", "stopped", "declined", "screened_out", "released", "problem")
# On any other screen, the first of these that it has leads on.
_ONWARD = ("#next", "#start", "#rate-3", "#back", "#cancel")


class Walker(Person):
    """`seen` lists the screens met, by name or else by class."""

    def __init__(self, pilot, by="mouse"):
        super().__init__(pilot)
        self.by, self.seen = by, []

    @property
    def place(self):
        return self.app.screen.name or self.screen

    def post(self, event, after):
        if after >= UNHURRIED:
            self.moment = max(self.moment, event.time)
        super().post(event, after)

    async def until(self, condition):
        await super().until(lambda: self.app.failure or condition())
        assert self.app.failure is None, self.app.failure

    async def arrive(self, *places):
        """Wait for a drawn screen with something to press: one of `places`, if any are named."""

        def is_there():
            drawn = any(button.region for button in self.app.screen.query("Button"))
            return drawn and (self.place in places if places else self.place != "Backdrop")

        await self.until(is_there)
        await self.settle()

    async def use(self, selector):
        await (self.click(selector) if self.by == "mouse" else self.tab_to(selector))

    async def leave_by(self, selector):
        screen = self.app.screen
        await self.use(selector)
        await self.until(lambda: self.app.screen is not screen)

    async def choose(self, answer):
        await self.use(f"#option-{self.app.screen.question.choices.index(answer)}")
        await self.until(lambda: any(option.answer == answer for option in self.app.screen.query(".-chosen")))

    async def walk(self, until=LAST_PAGES):
        """Agree, answer well, pass every month and call every web task impossible, up to such a screen."""
        until = (until,) if isinstance(until, str) else until
        while True:
            await self.arrive()
            if self.seen[-1:] != [self.place]:
                self.seen.append(self.place)
            if self.place in until:
                return self.place
            assert self.place not in LAST_PAGES, self.sees
            await self._go_on(self.app.screen)

    async def _go_on(self, screen):
        if isinstance(screen, DeskScreen):
            await self._pass_the_month(screen)
        elif isinstance(screen, TaskScreen):
            await self.use("#impossible")
            await self.until(lambda: screen.query_one("#impossible").value)
            await self.leave_by("#submit")
        else:
            if isinstance(screen, QuestionPage):
                await self._fill_in(screen)
            await self.leave_by(next(button for button in _ONWARD if screen.query(button)))

    async def _fill_in(self, page):
        answer = good_answer(page.question)
        if page.question.choices:
            await self.choose(answer)
        for field in page.query(Input):
            field.value = answer
        for area in page.query(TextArea):
            area.text = answer

    async def _pass_the_month(self, screen):
        run = screen.sitting.run
        step = run.next_step
        await self.use("#pass")
        await self.until(lambda: run.next_step > step)
        if run.status != "open":
            await self.until(lambda: self.app.screen is not screen)


async def take_part(app, *, until=LAST_PAGES, by="mouse", size=(80, 24)):
    """Run a `participant_app` up to a screen, close it there, and return the screens met."""
    async with app.run_test(size=size) as pilot:
        walker = Walker(pilot, by)
        await walker.walk(until)
    assert app.failure is None, app.failure
    return walker.seen
