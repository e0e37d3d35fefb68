"""Read a table's numbers, whether they have a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from decimal import Decimal

_MISSING = {"", ".", "..", "-", "–", "—", "na", "n/a", "#n/a", "nan", "nd", "null", "none"}
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d\d?)?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
}


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def read_number(cell: str, mark: str) -> Decimal | None:
    """The number, given the decimal mark, or None. "5.3%" is 5.3, and "(5.3)" is -5.3."""
    text = " ".join(cell.replace("−", "-").casefold().split())
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    text = text.removesuffix("%").rstrip()
    if len(text) > 40 or not _PATTERNS[mark].fullmatch(text):
        return None
    return Decimal(re.sub(rf"[^\de+\-{mark}]", "", text).replace(mark, "."))


def decimal_mark(cells: Iterable[str], separator: str | None) -> str | None:
    """The mark that most cells prove; None if the only cells that have one could be read either way."""
    proof = {".": 0, ",": 0}
    doubtful = set()
    for cell in set(cells):
        point, comma = read_number(cell, "."), read_number(cell, ",")
        if (point is None) != (comma is None):
            proof["." if comma is None else ","] += 1
        elif point != comma:
            doubtful.add("," if "," in cell else ".")
    if any(proof.values()):
        return max(proof, key=lambda mark: proof[mark])
    # Where commas part the cells, or Excel held the numbers, a point is a decimal point.
    return "." if not doubtful or (doubtful == {"."} and separator in (",", None)) else None
