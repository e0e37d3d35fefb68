"""What `compare` and `report` share: the choice of runs that count."""

import click

include_option = click.option(
    "--include",
    type=click.Choice(["practice", "pilot", "demo"]),
    multiple=True,
    help="Count these runs too, beside scored ones. Runs without a study code are practice. Repeatable.",
)
no_exclusions_option = click.option(
    "--no-exclusions", is_flag=True, help="Count excluded players and runs like any other."
)
