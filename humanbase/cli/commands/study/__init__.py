import click

from humanbase.cli.commands.study import copies, pay, people, power, review, rulings, status, verify
from humanbase.cli.options import study_option


@click.group(
    commands=[
        *(copies.init, copies.backup, copies.pack, copies.merge),
        *(people.invite, people.reissue, people.release, people.withdraw),
        *(rulings.exclude, rulings.include, rulings.faults, rulings.dismiss),
        *(pay.command, power.command, review.command, status.command, verify.command),
    ]
)
@study_option
def command() -> None:
    """Set up, watch and manage a study."""
