"""Who is owed what: their hours and their bonus, less what has been paid. Amounts are in cents.

`sessions.protocol.prolific` says what Prolific pays by itself.
"""

from collections import Counter
from dataclasses import dataclass, replace

from humanbase.analysis.earnings import earned_by
from humanbase.analysis.standing import Rulings
from humanbase.coordination.status import State
from humanbase.formats import cents, money
from humanbase.participants.journey import Journey
from sessions import Player, Study
from sessions.people.assignment import assignment_of
from sessions.people.consent import agreed_version, has_declined
from sessions.people.enrolment import completion_code_of
from sessions.people.hours import HoursRow, hours_rows
from sessions.people.identities import identities
from sessions.people.invitation_sheet import Invitation
from sessions.people.payments import Earned, paid_lists
from sessions.people.person import Place, Tombstone, participants
from sessions.people.places import NEVER_STARTED, lapsed, stopped_coming
from sessions.people.platform_ids import BROWSER_ID, PROLIFIC_ID, usable_id
from sessions.people.rulings import is_released, is_screened_out
from sessions.people.terms import agreed_terms
from sessions.protocol.enrolment_settings import PROLIFIC

_NOTHING = Earned(0, 0)


@dataclass(frozen=True)
class PayRow:
    """`owed` is all that the person has earned, and `paid` includes what Prolific paid for a screen-out.

    Due now are `approval`, which is what approving them on Prolific pays, and `amount`. With `by_prolific`
    the amount goes on the list of bonuses; otherwise the coordinator pays it by hand. Nothing is due
    while it `is_held_back`.
    """

    id: str
    player: str
    name: str
    email: str
    platform_id: str
    completion_code: str
    state: State
    state_words: str
    hours: float
    time_pay: int
    earned: Earned
    awaiting_review: int
    owed: int
    paid: int
    approval: int | None
    amount: int
    from_prolific: bool
    is_held_back: bool
    notes: list[str]

    @property
    def bonus(self) -> int:
        return self.earned.bonus

    @property
    def reward(self) -> int:
        return self.earned.reward

    @property
    def due(self) -> int:
        return (self.approval or 0) + self.amount

    @property
    def by_prolific(self) -> bool:
        # One malformed id would make Prolific refuse the whole list.
        return self.from_prolific and bool(PROLIFIC_ID.fullmatch(self.platform_id))

    @property
    def by_hand(self) -> int:
        return 0 if self.by_prolific else self.amount

    @property
    def paid_twice(self) -> int:
        """The part of the approval that has been paid already."""
        return min(self.due, max(0, self.paid + self.due - self.owed))

    @property
    def pay_by(self) -> str:
        rest = ("bonus" if self.by_prolific else "hand") if self.amount else ""
        if self.approval is not None:
            return f"Prolific approval and {rest}" if rest else "Prolific approval"
        return "Prolific bonus" if rest == "bonus" else rest


def pay_rows(study: Study) -> list[PayRow]:
    """Everyone, in the order of their pseudonyms. It writes nothing to the record."""
    contacts = identities(study)
    with study.database.snapshot():
        accounts = _Accounts(study)
        people = {player.name: player for player in participants(study)}
        withdrawn = {left.player: key for key, left in Tombstone.all(study).items()}
        rows = []
        for hours in hours_rows(study):
            contact = contacts.get(hours.player) or Invitation(hours.player, "")
            player = None if hours.withdrawn else people[hours.player]
            key = player.id if player else withdrawn[hours.player]
            rows.append(accounts.row(key, player, hours, contact))
    return rows


class _Accounts:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._rulings = Rulings.of(study)
        self._places = Place.all(study)
        self._lapsed = lapsed(study)
        self._stopped_coming = stopped_coming(study)
        self._earned = Earned.all(study)
        self._paid: Counter[str] = Counter()
        self._approved: dict[str, int] = {}
        for paid in paid_lists(study):
            if paid.currency != study.protocol.currency:
                raise study.mistake(
                    "currency", f"people have been paid in {paid.currency}; change it back to that."
                )
            self._paid.update(paid.amounts)
            # A platform pays for a submission once, however often it is approved.
            self._approved |= paid.approvals

    def row(self, key: str, player: Player | None, hours: HoursRow, contact: Invitation) -> PayRow:
        place = self._places.get(key)
        from_prolific = place is not None and place.platform == PROLIFIC
        state: State = self._state(player, place) if player else "withdrawn"
        noted = self._earned.get(key, _NOTHING)
        earned, awaiting_review = earned_by(self._study, player, self._rulings) if player else (noted, 0)
        time_pay, approved = cents(hours.pay or 0), self._approved.get(key)
        if approved is not None:
            # A submission that was approved cannot be screened out afterwards.
            earned = replace(earned, screen_out=noted.screen_out)
        owed = (earned if approved is None else replace(earned, reward=approved)).total(time_pay)
        paid = self._paid[key] + (approved or 0) + earned.screen_out
        approval = None
        if (earned.finished or earned.reward) and approved is None and not earned.screen_out:
            # Without a stated reward, the approval is taken to pay for their time.
            approval = earned.reward or max(0, time_pay - paid)
        reason = (place.reason or NEVER_STARTED) if place and state == "no_place" else ""
        if state == "taking_part" and key in self._stopped_coming:
            reason = "stopped coming"
        # While their approval may still come, it would pay for the same time again.
        is_held_back = from_prolific and state == "taking_part" and key not in self._stopped_coming
        row = PayRow(
            id=key,
            player=hours.player,
            name=contact.name,
            email=contact.email,
            platform_id="" if BROWSER_ID.fullmatch(contact.platform_id) else usable_id(contact.platform_id),
            completion_code=completion_code_of(self._study, player) if player and state == "complete" else "",
            state=state,
            state_words=reason or state.replace("_", " "),
            hours=hours.hours,
            time_pay=time_pay,
            earned=earned,
            awaiting_review=awaiting_review,
            owed=owed,
            paid=paid,
            approval=approval,
            amount=0 if is_held_back else max(0, owed - paid - (approval or 0)),
            from_prolific=from_prolific,
            is_held_back=is_held_back,
            notes=["pilot"] * hours.pilot + ["excluded"] * (key in self._rulings.exclusions),
        )
        row.notes.extend(self._notes(row))
        return row

    def _state(self, player: Player, place: Place | None) -> State:
        study = self._study
        if assignment_of(study, player) and Journey(study, player).is_complete:
            return "complete"
        if is_released(study, player):
            return "screened_out" if is_screened_out(study, player) else "released"
        if has_declined(study, player):
            return "declined"
        if place and (not place.held or player.id in self._lapsed):
            return "no_place"
        return "taking_part" if agreed_version(study, player) else "not_started"

    def _notes(self, row: PayRow) -> list[str]:
        notes, currency = [], self._study.protocol.currency
        if row.amount and row.from_prolific and not row.by_prolific:
            notes.append("came from Prolific, but has no id that Prolific takes")
        if row.earned.screen_out:
            notes.append(f"Prolific paid {money(row.earned.screen_out, currency)} for the screen-out")
        if row.earned.wait:
            notes.append(f"their wait earned {money(row.earned.wait, currency)}")
        if row.paid_twice:
            notes.append(f"the approval pays {money(row.paid_twice, currency)} that was paid before")
        if row.paid > row.owed:
            notes.append(f"paid {money(row.paid - row.owed, currency)} more than is owed")
        priced = (one for one in agreed_terms(self._study, row.id) if one.hourly_pay or one.reward)
        if others := {one.currency for one in priced} - {currency}:
            notes.append(f"agreed to pay in {min(others)}, so check that this is no less")
        return notes


def note_earnings(study: Study, rows: list[PayRow]) -> None:
    """Keep what follows from a person's runs, which a withdrawal erases."""
    known = Earned.all(study)
    with study.database.write():
        for row in rows:
            if row.earned != known.get(row.id, _NOTHING):
                row.earned.add(study, row.id)
