"""A participant can change anything in their pack, so only their own play is taken from it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sessions.copies.pack import Unsupervised
from sessions.copies.pack_mark import PackMark, is_pack
from sessions.copies.register import CopyNote, packed_player_ids
from sessions.copies.run_history import ARRIVING, copy_files, relation
from sessions.copies.withdrawal import owe_more
from sessions.errors import StudyError
from sessions.people.assignment import assignment_of
from sessions.people.consent import CONSENT_TEXT
from sessions.people.payments import PAY_KINDS, Earned
from sessions.people.person import Tombstone, assigned_purpose, participants
from sessions.people.rulings import GradeRuling, Release
from sessions.protocol import benchmarks
from sessions.protocol.protocol import PROTOCOL
from sessions.record.records import ORIGIN
from sessions.record.restored import BackupMark
from sessions.record.runs import Conditions, Run
from sessions.record.values import Json, fingerprint, unpack
from sessions.study import Study

# The kinds of record that playing writes, each with the values that its readers rely on.
# A benchmark adds its own in `played_records`, and names its others in `record_names`.
_OWN_PLAY: dict[str, dict[str, Any]] = {
    "answer": {"form": str, "question": str, "text": str},
    "consent": {"agreed": bool, "version": str},
    "exposure": {"benchmark": str, "item": str, "how": list},
    "milestone": {},
    "problem": {"text": str},
    "rating": {},
    "sitting": {"sitting": str, "seconds": int | float},
    "tutorial_ending": {"benchmark": str, "finished": bool},
}
_CALLED = {
    "assignment": "invitations",
    "code": "study codes",
    "exclusion": "exclusions",
    "fault": "rulings on faults",
    "grade": "rulings on grades",
    "kept_columns": "roster columns",
    "opinion": "reviewers' opinions",
    "place": "places",
    **dict.fromkeys(PAY_KINDS, "records of pay"),
    PROTOCOL: "protocol changes",
    Release.kind: "releases",
    Tombstone.kind: "withdrawals of other people",
}


@dataclass(frozen=True)
class RunFinding:
    """What the study makes of a pack's run. `ruling` gives the grade that holds, where it differs."""

    remark: str
    ruling: GradeRuling | None = None


# Given the pack and one of its runs. It raises a `StudyError` for a run that must not be taken.
RunCheck = Callable[[Study, Run], list[RunFinding]]


@dataclass
class PackFindings:
    left_out: Counter[str] = field(default_factory=Counter)
    other_players: list[str] = field(default_factory=list)
    scripted_runs: int = 0
    may_be_full_copy: bool = False
    remarks: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


def possible_owners(home: Study, copy: Study) -> set[str]:
    """The people whose pack this could be. Nobody, for a copy that shows itself to be a full one."""
    packed = packed_player_ids(home)
    lacks_origin = _ids(home, ORIGIN) and not _ids(home, ORIGIN) & _ids(copy, ORIGIN)
    if copy.id == home.id and (lacks_origin or is_pack(copy)):
        # A study that was restored from a backup has forgotten the packs made since.
        packed |= {person.id for person in participants(copy) if _knows(home, person.id)}
    # No pack is given any of these, and nobody could guess them.
    ours, theirs = (
        _ids(side, CopyNote.kind) | _ids(side, ORIGIN) | {person.id for person in participants(side)}
        for side in (home, copy)
    )
    return set() if ours & theirs - packed else packed


def owner_of(copy: Study, possible: set[str]) -> str | None:
    """A pack has one person, who was put into it first. If they withdrew there, it has one tombstone."""
    players = (row["id"] for row in copy.database.rows("SELECT id FROM players ORDER BY rowid"))
    withdrawn = possible & Tombstone.all(copy).keys()
    return next((one for one in players if one in possible), withdrawn.pop() if len(withdrawn) == 1 else None)


def _knows(study: Study, player_id: str) -> bool:
    return bool(study.players.find(player_id) or Tombstone.latest(study, player_id))


def _ids(study: Study, kind: str) -> set[str]:
    return {row["id"] for row in study.database.rows("SELECT id FROM records WHERE kind = ?", (kind,))}


def keep_only_own_play(
    home: Study, pack: Study, owner: str, artifacts: Path, check: RunCheck | None
) -> PackFindings:
    """Delete everything else from `pack`, which is a private copy, and say what that was."""
    found = PackFindings()
    # A pack may carry a protocol under which nobody has played here yet.
    home.protocol.record_version(home.records)
    for player in pack.players.all():
        if player.id != owner:
            runs = len(pack.runs.find(player_id=player.id))
            if player.kind == "policy":
                found.scripted_runs += runs
            else:
                found.other_players.append(f"{player.name} (runs: {runs})")
            found.may_be_full_copy |= (
                not is_pack(pack)
                and player.kind == "human"
                and _knows(home, player.id)
                and not player.is_guest
            )
            pack.database.rows("DELETE FROM players WHERE id = ?", (player.id,))
    additions = []
    for run in pack.runs.find():
        try:
            additions += _admit_run(home, pack, run, artifacts, check, found)
        except StudyError as error:
            found.refused.append(f"Run {run.id} was left out: {str(error).rstrip('.')}.")
            pack.database.rows("DELETE FROM runs WHERE id = ?", (run.id,))
    _keep_own_records(home, pack, owner, found)
    for run, fact in additions:
        if not home.records.latest(fact.kind, run.id):
            fact.add(pack, run.id, run.player_id)
    return found


def _admit_run(
    home: Study, pack: Study, run: Run, artifacts: Path, check: RunCheck | None, found: PackFindings
) -> list[tuple[Run, Unsupervised | GradeRuling]]:
    """The records that home adds to the run."""
    if home.database.row("SELECT 1 FROM runs WHERE id = ? AND player_id != ?", (run.id, run.player_id)):
        raise StudyError("it has the id of another player's run")
    player = home.players.find(run.player_id)
    if player is None or relation(home, pack, run)[0] not in ARRIVING:
        return []
    if run.purpose in ("scored", "pilot") and (assignment := assignment_of(home, player)):
        items = {(part.benchmark, item) for part in assignment.parts for item in part.items}
        if (run.benchmark, run.item) not in items or run.purpose != assigned_purpose(player):
            raise StudyError(f"{run.benchmark} item {run.item} was not assigned to {player.name}")
    conditions = pack.runs.conditions(run.conditions)
    if Conditions.of(run.benchmark, conditions.label, conditions.data).hash != run.conditions:
        raise StudyError("its stored conditions do not match their fingerprint")
    findings = []
    if check:
        copy_files(artifacts / run.id, pack.artifacts(run.id))
        findings = check(pack, run)
    found.remarks += [f"Run {run.id} of {player.name}: {finding.remark}" for finding in findings]
    return [(run, Unsupervised()), *((run, finding.ruling) for finding in findings if finding.ruling)]


def _keep_own_records(home: Study, pack: Study, owner: str, found: PackFindings) -> None:
    own_runs = {run.id: run.player_id for run in pack.runs.find()}
    left = Tombstone.latest(pack, owner)
    if left and home.players.find(owner):
        _keep_bonus(home, pack, owner, found)
    played, called = dict(_OWN_PLAY), dict(_CALLED)
    for benchmark in filter(None, map(benchmarks.load, home.protocol.tables)):
        played = {kind: {} for kind in benchmark.played_records} | played
        called |= benchmark.record_names
    with pack.database.write() as connection:
        for row in pack.database.rows("SELECT * FROM records"):
            kind, subject, data = row["kind"], row["key"].partition("/")[0], unpack(row["data"])
            is_own = row["player_id"] == owner and own_runs.get(subject, subject) == row["player_id"]
            if is_own and _is_own_play(kind, data, played):
                continue
            # The text that was agreed to is kept under its fingerprint, so it can replace no other.
            if kind == CONSENT_TEXT and fingerprint(str(data.get("text")).split()) == row["key"]:
                continue
            connection.execute("DELETE FROM records WHERE id = ?", (row["id"],))
            known = (
                home.database.has("records", id=row["id"])
                or (kind == PROTOCOL and home.records.latest(PROTOCOL, row["key"]))
                or Tombstone.latest(home, row["player_id"] or "")
            )
            if not (
                known
                or kind in (CopyNote.kind, ORIGIN, PackMark.kind, BackupMark.kind)
                or (kind == Tombstone.kind and subject == owner)
            ):
                found.left_out[called.get(kind, f"records of the kind {kind!r}")] += 1
    # A participant may withdraw in their pack. Home knows better than the pack who they are.
    if left:
        sql = "SELECT id FROM runs WHERE player_id != ?"
        others = {row["id"] for row in home.database.rows(sql, (owner,))}
        parts = {name: float(seconds) for name, seconds in left.parts.items() if name not in others}
        if player := home.players.find(owner):
            Tombstone.for_player(player, parts).add(pack, owner)
        else:
            owe_more(home, owner, parts)


def _keep_bonus(home: Study, pack: Study, owner: str, found: PackFindings) -> None:
    """The runs of someone who withdrew in their pack are gone, so its word is taken, as for their hours."""
    theirs, ours = Earned.latest(pack, owner), Earned.latest(home, owner) or Earned(0, 0)
    if theirs and home.protocol.bonus and isinstance(theirs.bonus, int) and theirs.bonus > ours.bonus:
        replace(ours, bonus=theirs.bonus).add(home, owner)
        found.remarks.append(
            f"The pack says that a bonus of {theirs.bonus / 100:,.2f} {home.protocol.currency} was earned "
            "before the withdrawal. It is owed, and cannot be checked."
        )
    pack.database.rows("DELETE FROM records WHERE kind = ? AND key = ?", (Earned.kind, owner))


def _is_own_play(kind: str, data: Json, played: dict[str, dict[str, Any]]) -> bool:
    if kind == Release.kind:
        # The questions at the start can screen a person out. Any other release is the coordinator's.
        return data.get("released") is True and data.get("screened_out") is True
    return kind in played and all(isinstance(data.get(key), form) for key, form in played[kind].items())
