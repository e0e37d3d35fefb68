import gc
import random
import tempfile
from pathlib import Path

import click

from benchmarks.faults.kills import KILLS
from benchmarks.faults.mishaps import MISHAPS, really_full_disk


@click.command()
@click.option("--kills", default=1000, show_default=True, help="Kills in all, shared evenly.")
@click.option("--seed", default=1, show_default=True, help="Draws the moments of the kills.")
@click.option(
    "--small-disk", type=click.Path(exists=True, path_type=Path), help="A small disk to fill for real."
)
@click.option(
    "--only", type=click.Choice(list(KILLS)), help="Only this kind's share of the kills, and no other fault."
)
def main(kills: int, seed: int, small_disk: Path | None, only: str | None) -> None:
    """Stop with an AssertionError at the first step that is lost, doubled or does not verify."""
    # Forked children then copy fewer pages.
    gc.freeze()
    for name, mishap in () if only else MISHAPS.items():
        with tempfile.TemporaryDirectory() as scratch:
            mishap(Path(scratch))
        click.echo(f"Nothing lost: {name}")
    if small_disk:
        really_full_disk(small_disk)
        click.echo("Nothing lost: a file system filled to its last block")
    for place, (name, kill) in enumerate(KILLS.items()):
        if only not in (None, name):
            continue
        share = len(range(place, kills, len(KILLS)))
        with tempfile.TemporaryDirectory() as scratch:
            kill(Path(scratch), share, random.Random(seed))
        click.echo(f"Nothing lost: {share} kills during {name}")


main()
