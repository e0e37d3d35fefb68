"""`humanbase demo`"""

import click

from humanbase.cli.options import require_terminal

FAREWELL = """\
That was the tour. From here:
  humanbase play --scenario shuffled    the full 132 months, without spoiling a study
  humanbase browse                      more web tasks
  humanbase study init DIR              a study of your own"""


@click.command()
def command() -> None:
    """Take a five-minute tour of both benchmarks.

    It works offline, with no key and no set-up, in a study that is deleted afterwards.
    """
    require_terminal()
    from humanbase.demo.screens.tour import Tour

    tour = Tour()
    tour.run()
    if tour.report:
        click.echo(f"Your report is in {tour.report}")
    click.echo(FAREWELL)
