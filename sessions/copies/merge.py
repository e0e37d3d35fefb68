"""Bring copies of a study home. No move is overwritten, and repeating a merge changes nothing."""

import shutil
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from sessions.copies.merge_identities import merge_identities
from sessions.copies.merge_sources import Source, find_sources, opened
from sessions.copies.pack_mark import PackMark
from sessions.copies.register import KEPT_BACKUPS, PACK, CopyNote, note_copy
from sessions.copies.restoring import catch_up
from sessions.copies.returned_pack import (
    PackFindings,
    RunCheck,
    keep_only_own_play,
    owner_of,
    possible_owners,
)
from sessions.copies.run_history import ARRIVING, copy_files, copy_run, event_rows, relation, was_only_opened
from sessions.copies.scratch import scratch_folder
from sessions.copies.withdrawal import clear_traces, erase, has_traces, owe_more
from sessions.errors import StudyError
from sessions.people.hours import SITTING, payable_parts
from sessions.people.payments import PAY_KINDS, PaidMark, remove_pay_files
from sessions.people.person import Tombstone, participants
from sessions.protocol.protocol import PROTOCOL
from sessions.record.records import ORIGIN
from sessions.record.restored import BackupMark
from sessions.record.runs import Run
from sessions.record.values import unpack
from sessions.study import Study


@dataclass
class MergeReport:
    """Of one study. `pack` is None for a full copy. `problems` are what the coordinator must look into."""

    source: Path
    merged: bool = False
    caught_up_to: str | None = None
    people: list[str] = field(default_factory=list)
    pack: PackFindings | None = None
    runs_added: int = 0
    scripted_runs_added: int = 0
    runs_extended: int = 0
    runs_known: int = 0
    records_added: int = 0
    files_added: int = 0
    withdrawn: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def merge(
    home: Study, path: Path, *, other_study: bool = False, trust: bool = False, check: RunCheck | None = None
) -> list[MergeReport]:
    """Merge every study in a folder or zip file. One that cannot be merged does not stop the others.

    Another study's participants come only with `other_study`. With `trust`, nothing is taken for a pack.
    """
    reports = []
    with scratch_folder(home) as scratch:
        try:
            for source in find_sources(path, scratch):
                reports.append(report := MergeReport(source.label))
                _merge_one(home, source, scratch, report, other_study, trust, check)
        except StudyError as error:
            reports.append(MergeReport(path, problems=[str(error)]))
        except OSError as error:
            problem = f"Cannot read all of {path} ({error.strerror}); check that you may read it."
            reports.append(MergeReport(path, problems=[problem]))
    if has_traces(home):
        clear_traces(home)
    nothing = f"{path} holds no study; name a study's folder, a pack or a backup."
    return reports or [MergeReport(path, problems=[nothing])]


def _merge_one(
    home: Study,
    source: Source,
    scratch: Path,
    report: MergeReport,
    other_study: bool,
    trust: bool,
    check: RunCheck | None,
) -> None:
    if source.database.resolve() == home.database.path:
        report.merged, report.runs_known = True, home.database.rows("SELECT count(*) FROM runs")[0][0]
        return
    try:
        with opened(source, scratch) as copy:
            _check_readable(source, copy)
            held = participants(copy) or Tombstone.all(copy)
            packed = set() if trust else possible_owners(home, copy)
            if owner := owner_of(copy, packed):
                report.pack = keep_only_own_play(home, copy, owner, source.artifacts, check)
                report.problems += report.pack.refused
            elif held and copy.id != home.id and not other_study:
                raise StudyError(
                    f"{source.label} is a different study, with participants of its own; "
                    "add --other-study if they really belong here."
                )
            elif held and copy.id == home.id and packed:
                raise StudyError(
                    f"{source.label} is not a pack that this study made, and nothing shows that it is a full "
                    "copy; add --trust if it is your own."
                )
            _Merger(home, copy, source, report, whole=copy.id == home.id and not packed).run()
    except StudyError as error:
        report.problems.append(str(error))
    except (sqlite3.Error, LookupError, TypeError, ValueError) as error:
        report.problems.append(str(source.damaged(error)))


def _check_readable(source: Source, copy: Study) -> None:
    """Damage inside a row passes SQLite's check, and must not enter the record."""
    try:
        copy.players.all()
        Tombstone.all(copy)
        for run in copy.runs.stream():
            if not run.id.isalnum():
                raise ValueError(f"a run has the malformed id {run.id!r}")
        for sql in ("SELECT data FROM records", "SELECT data FROM conditions"):
            for (data,) in copy.database.stream(sql):
                unpack(data)
    except StudyError:
        raise source.damaged("an entry in its study.db cannot be read") from None


class _Merger:
    """It writes in short turns, each of which leaves a sound record, so that nobody is locked out."""

    def __init__(self, home: Study, copy: Study, source: Source, report: MergeReport, *, whole: bool) -> None:
        self._home, self._copy, self._source, self._report = home, copy, source, report
        self._whole = whole
        self._their_runs: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._in_step: dict[str, bool] = {}

    def run(self) -> None:
        home, copy, report = self._home, self._copy, self._report
        runs = copy.runs.find()
        for run in runs:
            self._their_runs[run.player_id, run.item].add(run.id)
            self._check_events(run)
        people = participants(copy)
        note_copy(home, "merged copy", self._source.on_disk, [person.id for person in people])
        in_turns, rows = home.database.write_in_turns, copy.database.rows
        in_turns(sorted({*Tombstone.all(copy), *Tombstone.all(home)}), self._take_tombstone)
        in_turns(rows("SELECT * FROM players"), self._take_player)
        # Rulings come before runs, so that a merge cut short never counts a run that is excluded.
        in_turns(rows("SELECT * FROM records WHERE kind != ?", (Tombstone.kind,)), self._take_record)
        in_turns(runs, self._take_run)
        # Files follow the rows, so that a merge cut short leaves none that a withdrawal would miss.
        for run_id, grown in self._in_step.items():
            copied = copy_files(self._source.artifacts / run_id, home.artifacts(run_id), grown=grown)
            report.files_added += copied
            if copied and not home.database.has("runs", id=run_id):
                shutil.rmtree(home.artifacts(run_id), ignore_errors=True)
        if report.pack is None:
            merge_identities(home, copy, self._source.database.parent.resolve())
        report.people = [known.name for person in people if (known := home.players.find(person.id))]
        report.caught_up_to = catch_up(home, copy) if self._whole else None
        report.merged = True

    def _check_events(self, run: Run) -> None:
        if relation(self._home, self._copy, run)[0] in ARRIVING:
            try:
                for event in event_rows(self._copy, run.id):
                    unpack(event["data"]), unpack(event["reply"])
            except StudyError:
                raise self._source.damaged(f"an event of run {run.id} cannot be read") from None

    def _take_tombstone(self, player_id: str) -> None:
        """A tombstone on either side wins, and owes the time that either side knows of."""
        home, copy = self._home, self._copy
        sql = "SELECT * FROM records WHERE kind = ? AND key = ?"
        home.database.insert("records", copy.database.rows(sql, (Tombstone.kind, player_id)))
        if sides := [(side, player) for side in (home, copy) if (player := side.players.find(player_id))]:
            left = erase(home, sides[0][1], *(payable_parts(side, player) for side, player in sides))
            self._report.withdrawn.append(left.player)
        else:
            owe_more(home, player_id)

    def _take_player(self, row: sqlite3.Row) -> None:
        home = self._home
        if home.players.find(row["id"]) is None and Tombstone.latest(home, row["id"]) is None:
            home.database.insert(
                "players", [{**dict(row), "name": home.players.free_name(row["name"], row["id"])}]
            )

    def _take_record(self, row: sqlite3.Row) -> None:
        if row["kind"] in (ORIGIN, PackMark.kind, BackupMark.kind, KEPT_BACKUPS):
            return
        if row["player_id"]:
            wanted = self._home.players.find(row["player_id"]) is not None
        elif row["kind"] == CopyNote.kind:
            # A pack must be known for one, whichever copy of the study it returns to.
            wanted = self._whole and unpack(row["data"]).get("what") == PACK
        elif row["kind"] in PAY_KINDS:
            # What was paid comes with the people, from another study too. A pack has none left by now.
            wanted = True
            if row["kind"] == PaidMark.kind and not self._home.database.has("records", id=row["id"]):
                remove_pay_files(self._home)
        else:
            # Another study's own choices, such as its market, must not become this one's.
            wanted = self._whole or self._report.pack is not None or row["kind"] == PROTOCOL
        if wanted:
            self._report.records_added += self._home.database.insert("records", [row])

    def _take_run(self, run: Run) -> None:
        home, report = self._home, self._report
        player = home.players.find(run.player_id)
        if player is None:
            return
        standing, shared = relation(home, self._copy, run)
        if standing == "new" and player.kind in ("human", "policy") and not self._makes_room(run):
            standing = "behind"
        if standing == "conflicts":
            report.problems.append(
                f"Run {run.id} of {player.name} went on differently in the two copies. The one here is "
                "unchanged; keep the other copy."
            )
            return
        if standing == "replaces":
            ours = event_rows(home, run.id)
            self._keep_time(
                run, (ours[-1]["active_ms"] - (ours[shared - 1]["active_ms"] if shared else 0)) / 1000
            )
        if standing in ARRIVING:
            copy_run(self._copy, home, run.id, shared)
        if standing != "behind":
            self._in_step[run.id] = standing in ARRIVING or run.status == "open" or report.pack is None
        report.runs_added += standing == "new"
        report.scripted_runs_added += standing == "new" and player.kind == "policy"
        report.runs_extended += standing in ("continues", "replaces")
        report.runs_known += standing in ("same", "behind")

    def _makes_room(self, run: Run) -> bool:
        """Whether a new run is wanted beside its twins here. A twin that was only opened gives way to it."""
        home, player = self._home, self._home.players.get(run.player_id)
        twins = home.runs.find(
            player_id=player.id, item=run.item, conditions=run.conditions, purpose=run.purpose
        )
        if player.kind == "policy":
            # A scripted policy plays a seed the same way everywhere, so a second run would only double it.
            return not any(twin.status == "finished" for twin in twins)
        twins = [twin for twin in twins if twin.id not in self._their_runs[player.id, run.item]]
        if not twins or player.is_guest or run.purpose not in ("scored", "pilot"):
            return True
        if was_only_opened(self._copy, run, self._source.artifacts / run.id):
            return False
        for twin in twins:
            if was_only_opened(home, twin, home.artifacts(twin.id)):
                self._keep_time(twin, twin.times.active)
                home.database.rows("DELETE FROM runs WHERE id = ?", (twin.id,))
            elif twin.status != "technical_fault" and run.purpose == "scored":
                self._report.problems.append(
                    f"{player.name} played item {run.item} in both copies, as runs {twin.id} and {run.id}. "
                    "Both are kept, and only the one begun first counts."
                )
        return True

    def _keep_time(self, run: Run, seconds: float) -> None:
        """The time spent looking at a run here is still owed after its events have given way."""
        if seconds > 0:
            data = {"sitting": f"{run.id} opened", "seconds": seconds}
            self._home.records.add(SITTING, run.player_id, data, player_id=run.player_id)
