from pathlib import Path

import click

from humanbase.cli.options import open_study, study_option


@click.command()
@click.argument("participant")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A new folder, or a name ending in .zip. Default: a folder named after the pseudonym.",
)
@study_option
def command(participant: str, out: Path | None) -> None:
    """Make one participant's copy of the study, for their own computer.

    PARTICIPANT is a pseudonym or a code. The copy holds nobody else's data; `study merge` brings it home.
    """
    from humanbase.participants.files import packed_protocol, protocol_files
    from sessions.codes import find_participant
    from sessions.pack import pack
    from sessions.people import require_pseudonym

    study = open_study()
    player = find_participant(study, participant) or require_pseudonym(study, participant)
    out = out or Path(f"pack-{player.name}")
    pack(study, player, out, packed_protocol(study, player), protocol_files(study))
    click.echo(f"Packed {player.name} into {out}. They run `humanbase` in that folder and enter their code.")
