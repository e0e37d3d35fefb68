"""Statements set out as an accountant expects: brackets for negatives, and a rule above each subtotal."""

from collections.abc import Sequence

from textual.content import Content

from humanbase.tui.formats import accounting
from sim_core.statements import Line, Statements

KINDS = {"income": "Income statement", "balance": "Balance sheet", "flows": "Cash flow"}
LABEL_WIDTH = 29
Column = tuple[str, Sequence[float | None]]


def statement_text(kind: str, latest: Statements, before: Statements | None, *, roomy: bool) -> Content:
    """The month, the closed month before it and the year to date; with room, the change too."""
    lines = _lines(kind, latest)
    shown: list[Column] = [(_head(latest), [line.month for line in lines])]
    # The opening position has balances, but no month of trading to compare with.
    if before and (before.month or kind == "balance"):
        earlier = [line.month for line in _lines(kind, before)]
        shown.append((_head(before), earlier))
        if roomy or kind == "balance":
            pairs = zip(lines, earlier, strict=True)
            shown.append(("Change", [(now.month or 0) - (then or 0) for now, then in pairs]))
    if kind != "balance":
        shown.append(("Year to date", [line.year_to_date for line in lines]))
    return _set_out(lines, shown, 17 if roomy else 15, spaced=roomy)


def balance_sheet_text(statements: Statements) -> Content:
    lines = _lines("balance", statements)
    return _set_out(lines, [(_head(statements), [line.month for line in lines])], 13, spaced=False)


def _lines(kind: str, statements: Statements) -> list[Line]:
    return statements.tables()[list(KINDS).index(kind)].lines


def _head(statements: Statements) -> str:
    return statements.date if statements.month else "Opening"


def _set_out(lines: list[Line], shown: list[Column], width: int, *, spaced: bool) -> Content:
    heads = "".join(f"{head} ".rjust(width) for head, _ in shown)
    rows = [Content.assemble(("In dollars".ljust(LABEL_WIDTH), "$quiet"), (heads, "bold $primary"))]
    for place, line in enumerate(lines):
        if line.style == "heading":
            rows += [Content("")] * (spaced and place > 0) + [Content.styled(line.label, "bold $secondary")]
            continue
        following = lines[place + 1].style if place + 1 < len(lines) else None
        rule = "underline" if line.style == "total" or following in ("subtotal", "total") else ""
        cells = [accounting(values[place] or 0).rjust(width - 1) for _, values in shown]
        label = f"  {line.label}" if line.style == "item" else line.label
        row = Content(" ").join(
            [Content(label.ljust(LABEL_WIDTH)), *(Content.styled(c, rule) for c in cells)]
        )
        rows.append(row if line.style == "item" else row.stylize("bold"))
    return Content("\n").join(rows)
