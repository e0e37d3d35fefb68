import click

from humanbase.cli.options import open_study, study_option


def _check_address(_: click.Context, __: click.Parameter, address: str | None) -> str | None:
    import re

    if address and not re.fullmatch(r"https?://[^/?#@\s]+[\w./~-]*", address):
        raise click.BadParameter("write it in full, like https://study.example.org.")
    return address


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="The port to use."
)
@click.option(
    "--public-url",
    metavar="URL",
    callback=_check_address,
    help="The address that people use, behind a proxy.",
)
@click.option(
    "--max-people",
    type=click.IntRange(1),
    default=30,
    show_default=True,
    help="How many may connect at once.",
)
@click.option(
    "--max-browsers",
    type=click.IntRange(1),
    default=4,
    show_default=True,
    help="How many may do web tasks at once. Others wait their turn.",
)
@click.option("--links", is_flag=True, help="Print each participant's personal link, and do not serve.")
@study_option
def command(
    host: str, port: int, public_url: str | None, max_people: int, max_browsers: int, links: bool
) -> None:
    """Let participants take part in a web browser.

    Each has a personal link, ADDRESS/p/CODE.
    """
    import asyncio

    from humanbase.serve.server import StudyServer, local_address, personal_link, serve
    from sessions.invitation_sheet import read_sheet

    study = open_study()
    if links:
        invitations = [invitation for invitation in read_sheet(study) if invitation.code]
        if not invitations:
            raise click.ClickException("Nobody is invited yet; run `humanbase study invite` first.")
        for invitation in invitations:
            link = personal_link(public_url or local_address(host, port), invitation.code)
            click.echo(f"{invitation.pseudonym}  {link}  {invitation.name}".rstrip())
        return

    def say(line: str) -> None:
        click.echo(line, err=True)

    def announce(bound_port: int) -> None:
        say(f"Serving {study.protocol.title} on {local_address(host, bound_port)} until Ctrl+C.")
        say(f"Links are {personal_link(public_url or local_address(host, bound_port), 'CODE')}; see --links.")
        if host not in ("127.0.0.1", "localhost", "::1") and not (public_url or "").startswith("https"):
            say("Warning: codes travel unencrypted; put a TLS proxy in front and give --public-url.")

    server = StudyServer(
        study, public_url=public_url, max_people=max_people, max_browsers=max_browsers, say=say
    )
    asyncio.run(serve(server, host, port, announce))
