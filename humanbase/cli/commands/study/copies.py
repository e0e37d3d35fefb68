"""Commands that make a study, check it, copy it, and bring copies back."""

from collections.abc import Iterator
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from humanbase.benchmark.interface import find_benchmark, installed_benchmarks, missing_notices
from humanbase.coordination import management
from humanbase.coordination.packed_runs import merge_with_checks
from humanbase.coordination.verify import verify_study
from humanbase.formats import listed, printable
from humanbase.options.common import say, study_option
from humanbase.options.study import open_current_study, open_study
from humanbase.participants.files import pack_warnings, packed_protocol, protocol_files, still_playing
from sessions.copies.merge import MergeReport
from sessions.copies.pack import INSTRUCTIONS_FILE
from sessions.copies.pack import pack as make_pack
from sessions.copies.restoring import describe_restored, restored_notices, settle
from sessions.people.codes import find_participant
from sessions.people.person import require_pseudonym
from sessions.protocol.benchmarks import any_built_in


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--keep",
    type=click.IntRange(min=1),
    metavar="N",
    help="FILE is a folder: add a backup to it, and keep only the newest N.",
)
@study_option
def backup(file: Path, keep: int | None) -> None:
    """Save the whole study as one zip file. This is safe while people play.

    To restore it, unzip it into a new folder.
    """
    if file.is_dir() and not keep:
        raise click.UsageError(f"{file} is a folder; name a new file, or add --keep N.")
    if file.is_file() and keep:
        raise click.UsageError(f"{file} is a file; with --keep, name a folder.")
    study = open_study()
    click.echo("\n".join(management.backup(study, file, keep)))
    say(*missing_notices(study))


@click.command("confirm-restore")
@click.option("--yes", is_flag=True, help="Do not ask.")
@study_option
def confirm_restore(yes: bool) -> None:
    """Carry on from a restored backup, when the study that was in use is lost.

    If that study still exists, use `study merge` instead, which brings its payments and withdrawals.
    """
    study = open_study(tell_if_restored=False)
    if not (restored := describe_restored(study)):
        click.echo("This study is in use already, so there is nothing to confirm.")
        return
    say(restored, management.AFTER_RESTORING)
    if not yes:
        click.confirm(management.RESTORE_QUESTION, abort=True, err=True)
    settle(study)
    click.echo("This is now the study in use. It can pay, serve and publish.")


@click.command()
@click.argument("participant", required=False)
@click.option(
    "--all", "everyone", is_flag=True, help="Make a zip file for everyone who has something left to do."
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A new folder, or a name ending in .zip. Default: pack-PSEUDONYM, or the folder packs with --all.",
)
@study_option
def pack(participant: str | None, everyone: bool, out: Path | None) -> None:
    """Make a participant's copy of the study, for their own computer.

    PARTICIPANT is a pseudonym or a code. The copy holds nobody else's data; `study merge` brings it home.
    """
    if (participant is not None) == everyone:
        raise click.UsageError("Give either a PARTICIPANT or --all.")
    if everyone and out and out.suffix.lower() == ".zip":
        raise click.UsageError("With --all, each person gets a zip file of their own; give --out a folder.")
    study = open_current_study("make packs")
    if participant is not None:
        player = find_participant(study, participant) or require_pseudonym(study, participant)
        targets = [(player, out or Path(f"pack-{player.name}"))]
    else:
        targets = [(one, (out or Path("packs")) / f"{one.name}.zip") for one in still_playing(study)]
    if not targets:
        raise click.ClickException(
            "Nobody has anything left to do; invite people with `humanbase study invite`."
        )
    files, warnings = protocol_files(study), []
    for player, target in targets:
        if everyone and target.exists():
            click.echo(f"Kept {target}, which was there already.")
            continue
        make_pack(study, player, target, packed_protocol(study, player), files)
        warnings += pack_warnings(study, player)
        click.echo(f"Packed {player.name} into {target}.")
    click.echo(
        f"Send each person their own pack and their code. {INSTRUCTIONS_FILE} in it tells them what to do."
    )
    for warning in dict.fromkeys(warnings):
        say(printable(f"Warning: {warning}"))


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--other-study", is_flag=True, help="Take participants even from a different study.")
@click.option("--trust", is_flag=True, help="Take everything, even from a pack. Only for a copy of your own.")
@study_option
def merge(paths: tuple[Path, ...], other_study: bool, trust: bool) -> None:
    """Bring packs, copies or backups into this study.

    Each PATH is a folder or a zip file, and every study in it is merged. From a pack, only its participant's
    own play is taken. Repeating a merge is harmless, and a conflict is reported, never overwritten.
    """
    study = open_study(tell_if_restored=False)
    problems = []
    for path in paths:
        for report in merge_with_checks(study, path, other_study=other_study, trust=trust):
            for line in _merge_lines(report) if report.merged else ():
                click.echo(printable(line))
            problems += report.problems
    say(*missing_notices(study), *restored_notices(study))
    if problems:
        raise click.ClickException("\n".join(map(printable, problems)))


def _merge_lines(report: MergeReport) -> Iterator[str]:
    whose = listed(report.people, most=20)
    what = f" (with {whose})" if whose else ""
    if report.pack:
        what = f" (the pack of {whose or listed(report.withdrawn)})"
    yield (
        f"{report.source}{what}: runs added {report.runs_added}, extended {report.runs_extended}, "
        f"already here {report.runs_known}; records added {report.records_added}; "
        f"files added {report.files_added}."
    )
    if moment := report.caught_up_to:
        yield (
            f"  This restored backup now knows all up to {moment[:16].replace('T', ' ')} UTC, and can pay, "
            "serve and publish. Repeat any later withdrawal, and do not pay again what you paid later."
        )
    if report.scripted_runs_added:
        yield f"  Of the runs added, {report.scripted_runs_added} are scripted policies' runs."
    for name in report.withdrawn:
        yield f"  {name} has withdrawn, so their data is not kept here. Delete any copy that holds it."
    if report.pack:
        left_out = [f"{kind} ({count})" for kind, count in report.pack.left_out.items()]
        left_out += [f"the player {player}" for player in report.pack.other_players]
        if left_out:
            yield f"  Left out, because it is not their own play: {listed(left_out, most=20)}."
        if report.pack.scripted_runs and (report.runs_added or report.runs_extended):
            yield f"  Its scripted runs ({report.pack.scripted_runs}) are left out and played again here."
        if report.pack.may_be_full_copy:
            yield "  If this is a full copy of your own, merge it again with --trust."
        yield from (f"  {remark}" for remark in report.pack.remarks)


@click.command()
@study_option
def verify() -> None:
    """Play the runs again, and name any that differs from the record.

    It also checks the database file, and that no run is missing an event.
    """
    study, console = open_study(), Console(stderr=True)
    hidden = not console.is_terminal
    found = verify_study(
        study, lambda runs: track(runs, "Verifying", console=console, transient=True, disable=hidden)
    )
    if found.problems:
        click.echo("\n".join(found.problems))
        raise click.ClickException("The record is not as it was written; restore it from a backup.")
    counts = []
    if any_built_in(each.name for each in installed_benchmarks(study)):
        counts.append(f"CFO runs replayed: {found.replayed.pop('cfo', 0)}.")
        counts.append(f"Web runs checked: {found.checked.pop('web', 0)}.")
    for how, runs in (("replayed", found.replayed), ("checked", found.checked)):
        counts += [f"Runs of {find_benchmark(name).title} {how}: {count}." for name, count in runs.items()]
    click.echo(" ".join(["The record is sound.", *counts]))
    say(*missing_notices(study), *dict.fromkeys(found.hindrances.values()))
