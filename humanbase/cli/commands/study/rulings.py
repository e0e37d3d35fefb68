"""Commands for the coordinator's decisions on what counts."""

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("subject", metavar="PSEUDONYM_OR_RUN")
@click.option("--reason", required=True, help="The reason. Reports show it, so do not name anyone.")
@study_option
def exclude(subject: str, reason: str) -> None:
    """Leave a participant, or one run, out of the results.

    Nothing is deleted, the hours stay payable, and `study include` undoes it.
    """
    from sessions.rulings import set_excluded

    click.echo(f"{set_excluded(open_study(), subject, True, reason)} is excluded from the results.")


@click.command()
@click.argument("subject", metavar="PSEUDONYM_OR_RUN")
@click.option("--reason", default="The exclusion was taken back.", help="The reason, which is stored.")
@study_option
def include(subject: str, reason: str) -> None:
    """Undo the exclusion of a participant or a run. Both decisions stay on record."""
    from sessions.rulings import set_excluded

    click.echo(f"{set_excluded(open_study(), subject, False, reason)} is no longer excluded.")


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@click.option(
    "--confirm/--reject",
    "confirmed",
    default=None,
    help="A confirmed fault is counted separately. A rejected one counts as the player's failure.",
)
@click.option("--reason", help="What you found, for the record.")
@study_option
def faults(run_id: str | None, confirmed: bool | None, reason: str | None) -> None:
    """List the problems that players reported, or confirm or reject the one in RUN.

    `humanbase replay RUN` shows what happened. A later ruling replaces an earlier one.
    """
    if len({run_id is None, confirmed is None, reason is None}) > 1:
        raise click.UsageError("To rule on a fault, give RUN, --confirm or --reject, and --reason.")
    from sessions.rulings import fault_report, rule_on_fault, unruled_faults

    study = open_study()
    if run_id is not None and confirmed is not None and reason is not None:
        run = study.runs.get(run_id)
        rule_on_fault(study, run, confirmed, reason)
        click.echo(f"Run {run.id} now counts as {'a technical fault' if confirmed else 'a failure'}.")
        return
    faults = unruled_faults(study)
    for run in faults:
        player = study.players.get(run.player_id)
        click.echo(f"{run.id}  {player.name}  task {run.item}  {fault_report(study, run)!r}")
    if not faults:
        click.echo("No reported fault is waiting for a ruling.", err=True)
