"""What people had in the CFO simulation that machines had not, for the report's methods."""

from collections.abc import Iterator

from humanbase.analysis.comparison import Section
from humanbase.formats import listed
from sessions import Study


def differences(study: Study, section: Section) -> Iterator[str]:
    machines = [each for each in section.cohorts if each.kind in ("model", "external") and each.runs]
    if not (section.humans and machines):
        return
    yield (
        "These differences between people and machines remain. People had charts, statements side by side "
        "and keys that repeat commands; machines had figures as text. Only people were subject to a time "
        "limit, where the protocol set one."
    )
    models = {
        each.name: study.players.get(each.runs[0].run.player_id).settings
        for each in machines
        if each.kind == "model"
    }
    if models:
        yield "People could remember earlier months, but a model began each month as a new conversation."
    if names := [name for name, settings in models.items() if settings.get("memory") == "notes"]:
        yield f"{listed(names)} had only notes, and no desk or free second look at what was bought."
    practised = [name for name, settings in models.items() if settings.get("practice_first")]
    if practised:
        yield f"{listed(practised)} had the practice run, and the answers to the check questions."
    if names := [each.name for each in machines if each.name not in practised]:
        yield f"humanbase gave {listed(names)} no practice run and no check questions."
