"""The tab with the results. They appear only when asked for, since a look at them is recorded."""

from datetime import datetime

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.widgets import Static

from humanbase.analysis.looks import is_interim, note_look
from humanbase.console.context import Context
from humanbase.console.widgets import Action, View
from humanbase.tui.dialogs import ConfirmDialog
from humanbase.tui.widgets import Reader, Text
from sessions import Study

_AT_FIRST = (
    "Choose Show results to compare people with models and scripts, on the runs so far.\n\n"
    "While people are still playing, each look is recorded, and the report says so."
)
INTERIM = (
    "People are still playing. If you look at the results now, that is recorded, and the report says so.\n\n"
    "The reason: to stop a study, or to extend it, because of what you saw makes its tests unreliable."
)


class ResultsView(View):
    title = "Results"

    def __init__(self, context: Context, id: str) -> None:  # noqa: A002
        super().__init__(context, id)
        self._with_pilots = self._details = False

    def body(self) -> ComposeResult:
        yield Reader(Static(_AT_FIRST, id="comparison", markup=False), classes="panel main")

    def actions(self) -> ComposeResult:
        yield Action("Show results", "show", "s", self._look)
        yield Action("Show details", "details", "d", self._switch_details)
        yield Action("Count pilots", "pilots", "c", self._switch_pilots)
        yield Text(classes="gap")
        yield Text(id="as-of", classes="quiet")

    async def _switch_details(self) -> None:
        await self._look(details=not self._details)

    async def _switch_pilots(self) -> None:
        await self._look(with_pilots=not self._with_pilots)

    async def _look(self, *, details: bool | None = None, with_pilots: bool | None = None) -> None:
        if not await may_look(self.context, "Show the results now?", "Show results"):
            return
        self._details = self._details if details is None else details
        self._with_pilots = self._with_pilots if with_pilots is None else with_pilots
        view = await self.context.change(self._compare, "Working out the results…")
        self.query_one("#comparison", Static).update(view)
        self.query_one("#show", Action).relabel("Show again")
        self.query_one("#details", Action).relabel("Hide details" if self._details else "Show details")
        self.query_one("#pilots", Action).relabel(
            "Don't count pilots" if self._with_pilots else "Count pilots"
        )
        self.query_one("#as-of", Text).update(f"as of {datetime.now().astimezone():%H:%M}")

    def _compare(self, study: Study) -> RenderableType:
        from humanbase.analysis.background import named_traits
        from humanbase.analysis.comparison import compare
        from humanbase.reports.terminal import comparison_view

        note_look(study, "console")
        traits = named_traits(study, study.protocol.compare_by, required=False)
        comparison = compare(study, ["pilot"] if self._with_pilots else [])
        return comparison_view(comparison, traits, details=self._details)


async def may_look(context: Context, question: str, button: str) -> bool:
    return not await context.read(is_interim) or await context.ask(ConfirmDialog(question, INTERIM, button))
