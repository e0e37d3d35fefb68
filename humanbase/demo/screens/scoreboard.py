"""The tour's last picture: a bar for the visitor, the model and each script."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from humanbase.demo.commentary import failure
from humanbase.demo.game import Place
from humanbase.formats import dollars

EARNED, RAISED = "█", "░"
_STYLES = {"visitor": "bold $accent", "model": "bold $primary", "script": "$quiet"}
_SCORE_WIDTH = 7


class Scoreboard(Widget):
    """Bars take the width that there is, and have a line between them if the height allows."""

    DEFAULT_CSS = "Scoreboard { height: 1fr; content-align: left middle; }"

    def __init__(self, places: Sequence[Place]) -> None:
        super().__init__()
        self._places = places

    def render(self) -> Content:
        margin = max(len(place.name) for place in self._places) + 2
        best = max(place.result.score for place in self._places) or 1
        scale = max(1, self.size.width - margin - _SCORE_WIDTH) / best
        key = Content.styled(f"{'':<{margin}}{EARNED} the business   {RAISED} money raised", "$quiet")
        rows = [*(_row(place, margin, scale) for place in self._places), key]
        return Content("\n\n" if self.size.height >= 2 * len(rows) - 1 else "\n").join(rows)


def _row(place: Place, margin: int, scale: float) -> Content:
    result, style = place.result, _STYLES[place.kind]
    name = f"{place.name:>{margin - 2}}  "
    if not result.survived:
        return Content.assemble((name, style), (f"$0: {failure(place)}", "$error"))
    length = round(result.score * scale)
    bar = (EARNED * min(length, round(result.net_score * scale))).ljust(length, RAISED)
    return Content.styled(f"{name}{bar} {dollars(result.score, brief=True)}", style)
