"""Help, the glossary and the briefing. Only the briefing mentions the score, since a scenario may hide it."""

from importlib.resources import files

from textual import on
from textual.app import ComposeResult

from humanbase.cfo.screens.session import DeskPage
from humanbase.tui.prose import Prose
from humanbase.tui.widgets import Choice, Reader, Tabs

TOPICS = {"help": "Using the desk", "glossary": "Glossary", "briefing": "Briefing"}


class Topics(Tabs):
    def go_on(self) -> None:
        """Enter shows the rest of this topic before the next one."""
        reader = self.screen.query_one(Reader)
        if reader.scroll_y < reader.max_scroll_y:
            reader.action_turn_page()
        else:
            super().go_on()


class HelpPage(DeskPage):
    heading = "Help"
    hint = "Enter reads on · ← → changes the topic · Esc goes back"

    def body(self) -> ComposeResult:
        yield Topics(TOPICS, "help")
        yield Reader(Prose(self._text("help")), classes="panel prose")

    @on(Choice.Chosen)
    def choose(self, event: Choice.Chosen) -> None:
        self.query_one(Prose).update(self._text(event.value))
        self.query_one(Reader).scroll_home(animate=False)

    def _text(self, topic: str) -> str:
        if topic == "briefing":
            return self.session.run.briefing
        return files("humanbase.cfo.screens").joinpath(f"{topic}.md").read_text(encoding="utf-8")
