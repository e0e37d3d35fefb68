"""Invite people: each gets a pseudonym, a code and an assignment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sessions.assignment import Pool, record_assignment
from sessions.benchmarks import built_in
from sessions.codes import issue_code
from sessions.coverage import assigner_for
from sessions.invitation_sheet import Invitation, editing_sheet
from sessions.people import PILOT, Tombstone, is_pilot, participants
from sessions.players import Player
from sessions.roster import Invitee
from sessions.study import Study


@dataclass(frozen=True)
class InviteResult:
    """`known` are those of a roster who had been invited before, and were left as they are."""

    invited: list[Invitation]
    known: list[Invitation]


def invite_people(study: Study, invitees: Sequence[Invitee], pool_of: Callable[[str], Pool]) -> InviteResult:
    """Invite everyone, or nobody if anything is wrong."""
    wanted = {benchmark for one in invitees for benchmark in one.benchmarks or study.protocol.benchmarks}
    pools = {benchmark: pool_of(benchmark) for benchmark in sorted(wanted)}
    with editing_sheet(study) as sheet:
        new, known = _sort_out(invitees, _in_this_record(study, sheet))
        assigners = {pilot: assigner_for(study, pilot=pilot) for pilot in (False, True)}
        invited = []
        for invitee in new:
            pilot = bool(invitee.pilot)
            benchmarks = sorted(set(invitee.benchmarks or study.protocol.benchmarks))
            player = study.players.add_person({PILOT: pilot})
            record_assignment(study, player, assigners[pilot].assign([pools[name] for name in benchmarks]))
            label = "both" if benchmarks == list(built_in()) else ", ".join(benchmarks)
            code = issue_code(study, player)
            invited.append(Invitation(player.name, code, invitee.name, invitee.email, label, pilot))
        sheet.extend(invited)
    return InviteResult(invited, known)


def reissue(study: Study, player: Player) -> Invitation:
    """A new code for the same person and the same assignment."""
    with editing_sheet(study) as sheet:
        code = issue_code(study, player)
        for index, row in enumerate(sheet):
            if row.pseudonym == player.name:
                sheet[index] = replace(row, code=code)
                return sheet[index]
        sheet.append(Invitation(player.name, code, pilot=is_pilot(player)))
        return sheet[-1]


def _in_this_record(study: Study, sheet: list[Invitation]) -> list[Invitation]:
    """A sheet can be ahead of a record that was restored from a backup."""
    names = {player.name for player in participants(study)}
    names |= {left.player for left in Tombstone.all(study).values()}
    return [row for row in sheet if row.pseudonym in names]


def _sort_out(invitees: Sequence[Invitee], sheet: list[Invitation]) -> tuple[list[Invitee], list[Invitation]]:
    """An address tells people apart. Where either side lacks one, the name does."""
    by_email = {row.email.casefold(): row for row in sheet if row.email}
    addresses = {one.email.casefold() for one in invitees if one.email}
    unclaimed = [row for row in sheet if row.name and row.email.casefold() not in addresses]
    new, known = [], []
    for invitee in invitees:
        namesakes = (
            row
            for row in unclaimed
            if row.name.casefold() == invitee.name.casefold() and not (row.email and invitee.email)
        )
        if row := by_email.get(invitee.email.casefold()) or next(namesakes, None):
            known.append(row)
            unclaimed = [other for other in unclaimed if other is not row]
        else:
            new.append(invitee)
    return new, known
