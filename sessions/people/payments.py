"""What the record remembers of pay. Amounts that are whole numbers are in cents, under the ids of players.

None of it names a `player_id`, so it outlasts a withdrawal, as the hours do.
"""

from dataclasses import dataclass

from sessions.errors import StorageError
from sessions.protocol.protocol import Protocol
from sessions.record.records import Fact
from sessions.study import Study

PAY_SHEET = "pay/pay.csv"
APPROVAL_LIST = "pay/prolific-approve.txt"
BONUS_LIST = "pay/prolific-bonuses.txt"
PAY_FILES = (APPROVAL_LIST, BONUS_LIST, PAY_SHEET)


@dataclass(frozen=True)
class PayList(Fact):
    """What was due when the files were written, under the list's name. The highest `number` is the newest.

    `approvals` has what each approval on the platform pays, and `amounts` what is paid besides.
    `after` names the lists that had been marked as paid by then.
    """

    kind = "pay_list"
    number: int
    currency: str
    approvals: dict[str, int]
    amounts: dict[str, int]
    after: list[str]

    @property
    def payees(self) -> set[str]:
        return {*self.approvals, *self.amounts}

    @property
    def total(self) -> int:
        return sum(self.approvals.values()) + sum(self.amounts.values())

    def repeats(self, other: "PayList") -> bool:
        """Whether both pay for the same work: they share a person, and neither allowed for the other."""
        allowed_for = self.key == other.key or self.key in other.after or other.key in self.after
        return not allowed_for and not self.payees.isdisjoint(other.payees)


@dataclass(frozen=True)
class PaidMark(Fact):
    """Under a list's name, so that marking it twice, or in two copies of the study, counts once."""

    kind = "paid"
    paid: bool


@dataclass(frozen=True)
class Earned(Fact):
    """What was known of a person's bonus and ending, for when their runs have been erased.

    `finished` is true of those who finished on Prolific, and `screen_out` is what it paid for a screen-out.
    `wait` is for time in our queues, where no hourly pay was agreed.
    """

    kind = "earned"
    bonus: int
    reward: int
    finished: bool = False
    screen_out: int = 0
    wait: int = 0

    def total(self, time_pay: int) -> int:
        """Their time, or what Prolific pays and their wait, whichever is more, and their bonus."""
        return max(time_pay, max(self.screen_out, self.reward) + self.wait) + self.bonus


@dataclass(frozen=True)
class Terms(Fact):
    """Pay that a person agreed to, as the protocol states it."""

    kind = "terms"
    currency: str
    hourly_pay: float | None = None
    reward: float | None = None
    screen_out_reward: float | None = None

    @classmethod
    def offered(cls, protocol: Protocol) -> "Terms":
        if (enrolment := protocol.enrolment) is None:
            return cls(protocol.currency, protocol.hourly_pay)
        return cls(protocol.currency, protocol.hourly_pay, enrolment.reward, enrolment.screen_out_reward)


PAY_KINDS = (PayList.kind, PaidMark.kind, Earned.kind, Terms.kind)


def paid_lists(study: Study) -> list[PayList]:
    paid = {name for name, mark in PaidMark.all(study).items() if mark.paid}
    return [one for name, one in sorted(PayList.all(study).items()) if name in paid]


def remove_pay_files(study: Study) -> None:
    for name in PAY_FILES:
        try:
            (study.folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(
                f"Cannot remove {study.folder / name} ({error.strerror}); close it in your spreadsheet or "
                "any other program that has it open, and repeat this command."
            ) from None
