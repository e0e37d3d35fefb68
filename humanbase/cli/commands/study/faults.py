import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@click.option(
    "--confirm/--reject",
    "confirmed",
    default=None,
    help="A confirmed fault is counted apart. A rejected one counts as the player's failure.",
)
@click.option("--reason", help="What you found, for the record.")
@study_option
def command(run_id: str | None, confirmed: bool | None, reason: str | None) -> None:
    """List the problems that players reported, or rule on the one in RUN.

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
        click.echo("No reported fault awaits a ruling.", err=True)
