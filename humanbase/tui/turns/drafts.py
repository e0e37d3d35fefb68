"""What a person has written or filled in, and has not yet sent."""

from typing import Any

from pydantic import Field as Default

from humanbase.benchmark.run_data import Stored
from humanbase.tui.themes import DARK
from humanbase.tui.turns.forms.fields import Field
from humanbase.tui.turns.forms.making import form_for
from humanbase.turns.record import History
from sessions.record.values import Json

DRAFTS = "drafts"


class KeptDrafts(Stored):
    """As they stood after `steps` commands. `tool` is the one whose form was open."""

    steps: int = 0
    message: str = ""
    tool: str | None = None
    forms: dict[str, Any] = Default(default_factory=dict)
    theme: str = DARK.name


class Drafts:
    def __init__(self, kept: KeptDrafts, history: History) -> None:
        self.message, self.tool = kept.message, kept.tool
        self._entered = dict(kept.forms)
        self._forms: dict[str, tuple[Json, Field]] = {}
        self._last: dict[str, Any] = {}
        # A kill may have come after a step, but before its draft was cleared.
        for command, reply in history.exchanges[kept.steps :]:
            if reply.ok and not reply.error and history.opening:
                self.clear(command["command"], is_message=command["command"] == history.opening.text_command)

    def form(self, name: str, schema: Json) -> Field:
        made_from, form = self._forms.get(name, (None, None))
        if form is None or made_from != schema:
            entered, form = form.draft() if form else self._entered.pop(name, None), form_for(schema)
            form.restore(entered)
            self._forms[name] = schema, form
        return form

    def clear(self, name: str, *, is_message: bool) -> None:
        """The command has been carried out."""
        if is_message:
            self.message = ""
            return
        self._entered.pop(name, None)
        if name in self._forms:
            self._last[name] = self._forms.pop(name)[1].draft()
        if self.tool == name:
            self.tool = None

    def has_last(self, name: str) -> bool:
        return name in self._last

    def fill_as_last(self, name: str) -> None:
        self._forms[name][1].restore(self._last[name])

    def to_keep(self, steps: int, theme: str) -> KeptDrafts:
        forms = {name: form.draft() for name, (_, form) in self._forms.items() if not form.is_blank}
        forms = self._entered | forms
        return KeptDrafts(steps=steps, message=self.message, tool=self.tool, forms=forms, theme=theme)
