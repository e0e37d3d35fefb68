"""Write the pay sheet and Prolific's lists, and remember which lists the coordinator has paid.

Marking a list records exactly what was in its files, whatever people have earned since.
"""

import io
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from humanbase.coordination.pay.advice import described, sentences, warnings
from humanbase.coordination.pay.owed import PayRow, note_earnings, pay_rows
from humanbase.errors import UserError
from humanbase.export.writers import write_sheet
from humanbase.formats import listed
from sessions import Study
from sessions.copies.outputs import output_file
from sessions.copies.restoring import require_current
from sessions.people.identities import PEOPLE_LOCK, update_sheet
from sessions.people.payments import (
    APPROVAL_LIST,
    BONUS_LIST,
    PAY_SHEET,
    PaidMark,
    PayList,
    paid_lists,
    remove_pay_files,
)
from sessions.people.person import find_tombstone, require_pseudonym
from sessions.people.terms import note_rewards
from sessions.record.values import fingerprint


@dataclass(frozen=True)
class WrittenLists:
    """`due` is None if nothing is. `sentences` say what to do next, and `warnings` what to check first."""

    rows: list[PayRow]
    due: PayList | None
    files: list[Path]
    sentences: list[str]
    warnings: list[str]


def write_lists(study: Study, only: Collection[str] = ()) -> WrittenLists:
    """With pseudonyms in `only`, for those people alone. Repeating it gives the same list under its name."""
    require_current(study, "pay anyone")
    wanted = {
        left.key if (left := find_tombstone(study, name)) else require_pseudonym(study, name).id
        for name in only
    }
    update_sheet(study)
    note_rewards(study)
    # A withdrawal waits for this lock, and then removes the files with the id in them.
    with study.lock(PEOPLE_LOCK):
        rows = [row for row in pay_rows(study) if row.id in wanted or not wanted]
        remove_pay_files(study)
        note_earnings(study, rows)
        due = _record_list(study, rows)
        approve, bonuses = _prolific_lists(rows)
        texts = {PAY_SHEET: _sheet(study, rows), APPROVAL_LIST: approve, BONUS_LIST: bonuses}
        files = [_write(study, name, text, rows) for name, text in texts.items() if text]
    return WrittenLists(rows, due, files, sentences(study, rows, due), warnings(study, rows, due))


def newest_list(study: Study) -> PayList | None:
    return max(PayList.all(study).values(), key=lambda one: (one.number, one.at), default=None)


def mark_paid(study: Study, name: str | None = None, *, paid: bool = True, twice: bool = False) -> str:
    """Mark the list with this name, or else the newest, and say what was done. It is safe to repeat.

    Only with `twice` may it repeat a list that is marked as paid.
    """
    if name is None:
        # A backup's newest list may not be the one that was paid.
        require_current(study, "mark its newest list as paid")
    with study.lock(PEOPLE_LOCK):
        chosen = PayList.latest(study, name.strip().upper()) if name is not None else newest_list(study)
        if chosen is None and name is not None:
            known = sorted(PayList.all(study).values(), key=lambda one: -one.number)
            newest = listed([one.key for one in known[:3]])
            others = f"the newest are {newest}" if known else "none is written"
            raise UserError(f"This study has no pay list {name!r}; {others}.")
        if chosen is None:
            raise UserError("No pay list has been written; run `humanbase study pay` first.")
        state = "marked as paid" if paid else "not marked as paid"
        is_news = (PaidMark.latest(study, chosen.key) or PaidMark(False)).paid != paid
        if is_news and paid and not twice:
            _refuse_repeat(study, chosen)
        if is_news:
            # First the files, so that an interruption never leaves a paid list ready to be pasted again.
            remove_pay_files(study)
            PaidMark(paid).add(study, chosen.key)
        if not (study.folder / PAY_SHEET).exists():
            rows = pay_rows(study)
            _write(study, PAY_SHEET, _sheet(study, rows), rows)
    return f"{described(chosen)} {'is now' if is_news else 'was already'} {state}."


def _refuse_repeat(study: Study, chosen: PayList) -> None:
    if names := [one.key for one in paid_lists(study) if one.repeats(chosen)]:
        raise UserError(
            f"List {chosen.key} pays for work that is marked as paid in {listed(names)}, so it was not "
            "marked. If that mark is wrong, take it back with --mark-unpaid first. If you really paid both, "
            "add --paid-twice."
        )


def _record_list(study: Study, rows: list[PayRow]) -> PayList | None:
    approvals = {row.id: row.approval for row in rows if row.approval is not None}
    amounts = {row.id: row.amount for row in rows if row.amount}
    if not approvals and not amounts:
        return None
    after, currency = [one.key for one in paid_lists(study)], study.protocol.currency
    name = "L-" + fingerprint([currency, approvals, amounts, after])[1:9].upper()
    newest = newest_list(study)
    if newest and newest.key == name:
        return newest
    return PayList(newest.number + 1 if newest else 1, currency, approvals, amounts, after).add(study, name)


def _prolific_lists(rows: list[PayRow]) -> tuple[str, str]:
    theirs = [(row.platform_id.lower(), row) for row in rows if row.by_prolific]
    approve = dict.fromkeys(f"{id_}\n" for id_, row in theirs if row.approval is not None)
    bonuses = (f"{id_},{_plain(row.amount)}\n" for id_, row in theirs if row.amount)
    return "".join(approve), "".join(bonuses)


def _sheet(study: Study, rows: list[PayRow]) -> str:
    columns: dict[str, Callable[[PayRow], str]] = {
        "pseudonym": lambda row: row.player,
        "name": lambda row: row.name,
        "email": lambda row: row.email,
        "platform_id": lambda row: row.platform_id,
        "completion_code": lambda row: row.completion_code,
        "state": lambda row: row.state_words,
        "hours": lambda row: f"{row.hours:.4f}",
        "time_pay": lambda row: _plain(row.time_pay),
        "bonus": lambda row: _plain(row.bonus),
        "owed": lambda row: _plain(row.owed),
        "paid": lambda row: _plain(row.paid),
        "due": lambda row: _plain(row.due),
        "currency": lambda _: study.protocol.currency,
        "pay_by": lambda row: row.pay_by,
        "notes": lambda row: "; ".join(row.notes),
        "by_hand": lambda row: _plain(row.by_hand),
    }
    sheet = io.StringIO()
    write_sheet(sheet, columns, ([cell(row) for cell in columns.values()] for row in rows))
    return sheet.getvalue()


def _plain(amount: int) -> str:
    return f"{amount // 100}.{amount % 100:02}"


def _write(study: Study, name: str, text: str, rows: list[PayRow]) -> Path:
    with output_file(study, "pay list", study.folder / name, [row.id for row in rows]) as draft:
        draft.write_bytes(text.encode(errors="replace"))
    return study.folder / name
