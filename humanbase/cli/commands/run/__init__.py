import click

from humanbase.cli.groups import PackageGroup
from humanbase.cli.options import study_option


@click.group(cls=PackageGroup, package=__name__)
@study_option
def command() -> None:
    """Let a model or a scripted policy play."""
