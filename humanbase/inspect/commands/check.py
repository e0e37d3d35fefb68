import asyncio
from collections.abc import Iterable, Iterator

import click

from humanbase.coordination.design_changes import changes
from humanbase.errors import UserError
from humanbase.formats import counted, duration, listed, printable
from humanbase.inspect.conditions import InspectConditions
from humanbase.inspect.description import describe
from humanbase.inspect.dry_run import DryRun, dry_run, try_in_sandbox, usual_items
from humanbase.inspect.health import role_findings
from humanbase.inspect.items import scored_items
from humanbase.inspect.notes import forget_note, keep_verdict, task_note, task_spec
from humanbase.inspect.tau2 import tau2_caveats
from humanbase.options.common import say, study_option
from humanbase.options.study import open_study
from humanbase.turns.record import Opening
from sessions.record.values import Json


@click.group()
@study_option
def command() -> None:
    """Try the study's Inspect task before people do."""


@command.command()
@click.option("--items", metavar="IDS", help="Samples' ids, with commas between. Default: three.")
@click.option("--all", "everything", is_flag=True, help="Try every scored sample.")
@click.option("--call-roles", is_flag=True, help="Also make one short call to each other role's model.")
@study_option
def check(items: str | None, everything: bool, call_roles: bool) -> None:
    """Show what people will see, and refuse a task that is not fit for them.

    Stand-ins speak for the other roles, so no model is called and nothing is recorded.
    """
    if items is not None and everything:
        raise click.UsageError("Give --items or --all, not both.")
    study = open_study()
    forget_note(study, spec := task_spec(study))
    note = task_note(study, spec)
    setting, scored = InspectConditions.today(study, note), scored_items(study, note)
    chosen = scored if everything else usual_items(study, note)
    if items is not None:
        chosen = [item.strip() for item in items.split(",")]
    if unknown := [item for item in chosen if item not in note.samples]:
        raise UserError(f"The task has no sample {unknown[0]!r}; `humanbase inspect samples` lists them.")
    found = dry_run(spec, note, setting, chosen)
    _show(_openings(found))
    if (items is None or found.problems) and not found.details:
        keep_verdict(study, spec, setting.as_conditions().hash, found.verdict)
    if found.problems:
        say(*filter(None, [found.details]))
        raise UserError(f"The task {setting.label} cannot be used as it is. {found.verdict.problem}")
    _show(_summary(setting, found, scored))
    try:
        try_in_sandbox(study)
        click.echo("By link: the task plays in its sandbox.")
    except UserError as error:
        _show([f"By link: not on this machine as it is. {error}"])
    findings = asyncio.run(role_findings(study, calling=call_roles))
    _show(f"{finding.subject.capitalize()}: {finding.text}" for finding in findings)
    if call_roles and any(finding.level == "FAIL" for finding in findings):
        raise UserError("A role's model does not answer; put that right before people play.")
    click.echo(f"The dry run of {counted(len(chosen), 'sample')} found no problem.")
    say(*changes(study))


@command.command()
@study_option
def samples() -> None:
    """List the input of every scored sample, so that you can read what people may meet.

    An input may be meant for another role. In tau2 it is the customer's hidden instructions.
    """
    study = open_study()
    scored = set(scored_items(study, task_note(study, spec := task_spec(study))))
    for sample in (each for each in describe(spec).samples if each.id in scored):
        _show([f"== Sample {sample.id}", sample.input, ""])


def _show(texts: Iterable[str]) -> None:
    for text in texts:
        click.echo("\n".join(map(printable, text.split("\n"))))


def _openings(found: DryRun) -> Iterator[str]:
    """Instructions and forms are shown again only where they differ."""
    last: Opening | None = None
    for item, opening in found.openings.items():
        yield f"== Sample {item}\n"
        if opening.briefing and not (last and last.briefing == opening.briefing):
            yield f"-- Instructions\n{opening.briefing.strip()}\n"
        for said in opening.reply.messages:
            yield f"-- {said.speaker}\n{said.text.strip()}\n"
        if not (last and last.commands == opening.commands):
            yield "-- Forms"
            yield from (_form(name, schema) for name, schema in opening.commands.items())
            yield ""
        last = opening


def _form(name: str, schema: Json) -> str:
    about = " ".join(schema.get("description", "").split())
    return f"{name}({', '.join(schema.get('properties', ()))}): {about}"


def _summary(setting: InspectConditions, found: DryRun, scored: list[str]) -> Iterator[str]:
    yield f"Task: {setting.task}, version {setting.version}, fingerprint {setting.as_conditions().hash}."
    yield f"Samples: {len(scored):,} of {len(setting.samples):,} are scored; `inspect samples` lists them."
    gives = "a pass or a failure" if found.has_grades else "a number; for a rate as well, set pass_mark"
    yield f"Scorer: {setting.scoring.scorer}, which gives {gives}."
    if setting.time_limit:
        yield f"Time limit: {duration(setting.time_limit)}, on the player's clock."
    if unused := sorted(setting.roles.keys() - found.roles):
        yield f"Not called in this dry run: the model for {listed(unused)}."
    yield from tau2_caveats(setting.task, scored)
