import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from humanbase.benchmark.interface import Benchmark, Finding, benchmarks_in_use, find_benchmark
from humanbase.benchmark.resources import SystemNeeds, resources_of
from humanbase.coordination.server_note import ServerNote
from humanbase.deploy.check import check_from_outside
from humanbase.deploy.deployment import APPARMOR_PROFILE, PLACES, SERVICE_USER, Deployment, Domain, template
from humanbase.deploy.plan import install_steps, undo_steps
from humanbase.deploy.programs import PROFILE, program_steps
from humanbase.deploy.readiness import missing_keys, still_missing
from humanbase.deploy.system import Step, System
from humanbase.errors import UserError
from humanbase.formats import printable
from humanbase.options.common import study_option
from humanbase.options.study import open_current_study
from sessions import Study
from sessions.files.text import write_whole
from sessions.protocol.benchmarks import installed

_CERTIFICATE_SECONDS = 120
_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.option(
    "--domain", metavar="NAME", help="A name that points to this machine, or localhost for a trial."
)
@click.option("--out", metavar="DIR", type=_FOLDER, help="Only write the files there, and change nothing.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    show_default=True,
    help="The port behind the proxy.",
)
@click.option("--backups", metavar="DIR", type=_FOLDER, help="Where backups go. Default: beside the study.")
@click.option(
    "--keep", type=click.IntRange(1), default=8, show_default=True, help="How many backups to keep."
)
@click.option("--check", is_flag=True, help="Only try the deployed study from outside the proxy.")
@click.option("--undo", is_flag=True, help="Stop and remove the services. The study and its backups stay.")
@click.option("--only-programs", is_flag=True, help="Only install the programs that `serve` needs.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@study_option
def command(
    domain: str | None,
    out: Path | None,
    port: int,
    backups: Path | None,
    keep: int,
    check: bool,
    undo: bool,
    only_programs: bool,
    yes: bool,
) -> None:
    """Put the study at a public HTTPS link, on this Debian or Ubuntu server.

    It installs what is missing, runs the study as a service behind Caddy, makes a backup every six hours, and
    tries the link. It shows each step and asks first, and is safe to repeat.
    """
    if bool(out) + check + undo + only_programs > 1:
        raise click.UsageError("Give only one of --out, --check, --undo and --only-programs.")
    if not (domain or check or undo or only_programs):
        raise click.UsageError("Give --domain NAME, such as study.example.org.")
    if sys.platform != "linux":
        raise UserError("A study can be deployed only on Linux; run this command on your server.")
    system = System()
    if undo:
        _carry_out(system, undo_steps(system), yes)
        click.echo(
            "No study is deployed. Studies, their backups and the installed programs are as they were."
        )
    elif only_programs:
        needs = _needs(list(map(find_benchmark, installed())), None)
        _carry_out(system, program_steps(system, needs), yes)
    elif check:
        study = open_current_study("serve it")
        if not (address := domain or ServerNote.read(study).public_url):
            raise UserError(
                "This study has never had a public address; run `humanbase deploy --domain NAME`."
            )
        _check(study, Domain.read(address))
    else:
        wanted, study = Domain.read(domain or ""), open_current_study("serve it")
        deployment = Deployment(
            study.folder,
            wanted,
            study.folder.owner() if study.folder.stat().st_uid else SERVICE_USER,
            port,
            backups or study.folder.with_name(f"{study.folder.name}-backups"),
            keep,
            _needs(benchmarks_in_use(study), study),
            system.program("caddy") or Deployment.caddy,
        )
        if out:
            _write_files(study, deployment, out)
        else:
            _install(system, study, deployment, yes)


def _needs(benchmarks: Sequence[Benchmark], study: Study | None) -> SystemNeeds:
    each = [resources_of(benchmark).system_needs(study) for benchmark in benchmarks]
    packages = [package for one in each for package in one.packages]
    sandboxes, containers = any(one.sandboxes for one in each), any(one.containers for one in each)
    stop, keys = [line for one in each for line in one.stop], [key for one in each for key in one.keys]
    return SystemNeeds(packages, sandboxes, containers, stop, keys)


def _write_files(study: Study, deployment: Deployment, out: Path) -> None:
    files, places = deployment.files(), {name: str(place) for name, place in PLACES.items()}
    if deployment.needs.sandboxes:
        files[APPARMOR_PROFILE] = template(APPARMOR_PROFILE)
        places[APPARMOR_PROFILE] = f"{PROFILE}, on Ubuntu 24.04"
    for name, text in files.items():
        # They hold no secret, and Caddy reads its own as another user.
        write_whole(out / name, text).chmod(0o644)
        click.echo(printable(f"{out / name} is for {places[name]}"))
    click.echo(
        f"Nothing else was changed. The user {deployment.user} must own the study and {deployment.backups}."
    )
    _show("Still missing for a real study:", [*still_missing(study), *missing_keys(System(), deployment)])


def _install(system: System, study: Study, deployment: Deployment, yes: bool) -> None:
    missing = [*still_missing(study), *missing_keys(system, deployment)]
    if faults := [finding for finding in missing if finding.level == "FAIL"]:
        _show("Still missing for a real study:", missing)
        raise UserError(f"Nothing was changed, because the study cannot be served yet. {faults[0].text}")
    steps = install_steps(system, deployment)
    if (server := ServerNote.read(study)).connected and steps:
        click.echo(f"Connected now: {len(server.connected):,}. Any web task under way would start again.")
    _carry_out(system, steps, yes)
    click.echo("Trying the link. A first certificate can take a minute or two.")
    _check(study, deployment.domain, _CERTIFICATE_SECONDS)


def _carry_out(system: System, steps: list[Step], yes: bool) -> None:
    if not steps:
        click.echo("Nothing needs to be changed.")
        return
    click.echo("These steps will be run as root:")
    for number, step in enumerate(steps, 1):
        click.echo(f"{number:>3}. {printable(step.words)}\n       {printable(step.shown)}")
    if not yes:
        if not sys.stdin.isatty():
            raise UserError("Nothing was changed. To run these steps without a terminal, add --yes.")
        click.confirm("Go ahead?", abort=True)
    for number, step in enumerate(steps, 1):
        click.echo(f"{number:>3} of {len(steps)}: {printable(step.words)}")
        system.run(step)


def _check(study: Study, domain: Domain, patience: float = 0) -> None:
    findings, missing = asyncio.run(check_from_outside(study, domain, patience)), still_missing(study)
    _show("From outside the proxy:", findings)
    _show("Still missing for a real study:", missing)
    if any(finding.level == "FAIL" for finding in (*findings, *missing)):
        raise UserError("The study does not work at its link yet. Put that right, and repeat this command.")
    click.echo(f"The study is at {domain.address}. For people's links, run: humanbase serve --links")


def _show(heading: str, findings: list[Finding]) -> None:
    if findings:
        click.echo(heading)
    for finding in findings:
        click.echo(printable(f"  {finding.level:<4}  {finding.subject:<12}  {finding.text}"))
