"""Read money and percentages as finance people type them, and refuse whatever could be read two ways."""

import re
import unicodedata
from decimal import Decimal

from humanbase.errors import UserError

MAX_CHARACTERS = 60
# Without a percent sign, a number below this may be a fraction, as in a spreadsheet.
SMALLEST_BARE_PERCENT = Decimal("0.2")
_UNITS = {
    **dict.fromkeys(("k", "thousand"), 10**3),
    **dict.fromkeys(("m", "mm", "mn", "mil", "mio", "mln", "million", "millions"), 10**6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 10**9),
}
_MONEY = re.compile(r"(?:us\$|usd|\$)? ?\+?(?P<number>[0-9.,' ]*[0-9]\.?) ?(?P<unit>[a-z]*)")
_DOLLARS_AFTER = re.compile(r" ?(?:\$|usd|dollars?)$")
_PERCENT = re.compile(r"(?P<sign>[+-]?) ?(?P<number>[0-9]*[.,]?[0-9]+) ?(?P<unit>%|per ?cent|pct|bps?)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\1[0-9]{3})*")


class AmountError(UserError):
    """The text is no amount, or not clearly one amount."""


def parse_money(text: str, low: float, high: float) -> float:
    """Dollars, between `low` and `high`."""
    typed = _tidy(text, "an amount, such as 2.5M or 750k")
    if re.search(r"[\dkmb] ?- ?\$?\d", typed):
        raise AmountError("That is a range; type one amount.")
    if "-" in typed or "(" in typed:
        raise AmountError("Brackets or a minus sign make it negative; type one positive amount.")
    if re.search("[€£¥₹]|eur|gbp|chf|jpy", typed):
        raise AmountError("The company's money is in dollars; type the amount in dollars.")
    match = _MONEY.fullmatch(_DOLLARS_AFTER.sub("", typed))
    if match is None:
        raise AmountError("That is not an amount; write it like 2.5M, 750k or 1,500,000.")
    unit = match["unit"]
    if unit and unit not in _UNITS:
        raise AmountError(f'"{unit}" is not a unit; use k for thousands, M for millions or B for billions.')
    scale = _UNITS.get(unit, 1)
    number = _number(match["number"].strip().removesuffix("."), scale)
    dollars = number * scale
    if dollars < low:
        remedy = f"for millions, write {number}M" if not unit and 0 < number < 1000 else "type more"
        raise AmountError(
            f"That reads as {in_full(float(dollars))}, below the {in_full(low)} minimum; {remedy}."
        )
    if dollars > high:
        raise AmountError(
            f"That reads as {in_full(int(dollars))}, above the {in_full(high)} maximum; type less."
        )
    if dollars * 100 % 1:
        raise AmountError("That has a fraction of a cent; check the decimal mark.")
    return float(dollars)


def parse_percent(text: str, limit: float) -> float:
    """Percent, so that "2%" is 2.0, no further from zero than `limit`. Brackets make it negative."""
    typed = _tidy(text, "a percentage, such as 2% or -0.5%")
    match = _PERCENT.fullmatch(re.sub(r"^\((.*)\)( ?%)?$", r"-\1\2", typed))
    if match is None:
        raise AmountError("That is not a percentage; write it like 2% or -0.5%.")
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", match["number"]):
        raise AmountError("The comma could mark thousands or decimals; use a point for decimals.")
    number = Decimal(match["number"].replace(",", "."))
    if match["unit"] is None and 0 < number < SMALLEST_BARE_PERCENT:
        raise AmountError(f"That could mean {number:f}% or {float(number * 100):g}%; add the % sign.")
    if match["unit"] in ("bp", "bps"):
        number /= 100
    if number > limit:
        raise AmountError(
            f"{match['sign']}{number}% is implausible; stay between -{limit:g}% and {limit:g}%."
        )
    return float(-number if match["sign"] == "-" else number)


def parse_month(text: str, low: int, high: int) -> int:
    """A month's number, or a number of months."""
    typed = _tidy(text, f"a whole number from {low} to {high}")
    if not (re.fullmatch("[0-9]+", typed) and low <= int(typed) <= high):
        raise AmountError(f"Type a whole number from {low} to {high}.")
    return int(typed)


def in_full(dollars: float) -> str:
    """Every digit, with cents if there are any."""
    return f"${dollars:,.2f}".removesuffix(".00")


def spelled(dollars: float) -> str:
    """In full and in words, as in "$2,500,000 (2.5 million dollars)", so that a slip of a zero shows."""
    for scale, word in ((10**9, "billion"), (10**6, "million"), (10**3, "thousand")):
        if dollars >= scale:
            count = round(dollars / scale, 3)
            about = "" if round(count * scale, 2) == dollars else "about "
            return f"{in_full(dollars)} ({about}{count:g} {word} dollars)"
    return in_full(dollars)


def _tidy(text: str, wanted: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise AmountError(f"That is too long; type {wanted}.")
    # Normalising alone would turn "10⁶" into 106.
    if any(unicodedata.category(character) == "No" for character in text):
        raise AmountError(f"Write it in plain digits: {wanted}.")
    plain = unicodedata.normalize("NFKC", text).translate(str.maketrans("−–’", "--'"))
    if typed := " ".join(plain.lower().split()):
        return typed
    raise AmountError(f"Type {wanted}.")


def _number(digits: str, scale: int) -> Decimal:
    """The value of digits with separators, in either the English or the continental style."""
    if digits.isdigit():
        return Decimal(digits)
    if grouped := _GROUPED.fullmatch(digits):
        mark = grouped[1]
        # Plain dollars never have three decimals, and "1,500k" is common. "1.500M" is truly unclear.
        if mark in ".," and digits.count(mark) == 1 and scale > 1 and (mark, scale) != (",", 10**3):
            raise AmountError(f'In {digits} the "{mark}" could mark thousands or decimals; write it in full.')
        return Decimal(digits.replace(mark, ""))
    if parts := re.fullmatch(r"(.*)([.,])([0-9]+)", digits):
        whole, mark, fraction = parts.groups()
        if scale == 1 and mark == "," and len(whole) <= 3:
            raise AmountError(
                f"In {digits} the comma could mark thousands or decimals; write it like 1.5M or 1,500,000."
            )
        if mark not in whole and (re.fullmatch("[0-9]*", whole) or _GROUPED.fullmatch(whole)):
            if scale == 1 and len(fraction) > 2:
                raise AmountError("That has more decimals than cents; check the separators.")
            return Decimal(f"0{re.sub('[^0-9]', '', whole)}.{fraction}")
    raise AmountError("The digits are not in groups of three; write it like 1,500,000 or 1.5M.")
