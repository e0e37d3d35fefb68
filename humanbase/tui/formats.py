"""Figures as the screens write them."""

from collections.abc import Sequence

from textual.content import Content


def accounting(dollars: float) -> str:
    """Whole dollars with negatives in brackets. The trailing space keeps digits in line."""
    whole = round(dollars)
    return f"({-whole:,})" if whole < 0 else f"{whole:,} " if whole else "– "


def columns(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> Content:
    """A table with its first column to the left and its figures to the right."""
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        return "  ".join([cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])])

    return Content.assemble((line(heads), "bold $primary"), *(f"\n{line(row)}" for row in rows))
