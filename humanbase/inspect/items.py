"""Which of a task's samples a study scores."""

from difflib import get_close_matches

from humanbase.formats import counted, listed
from humanbase.inspect.notes import TaskNote
from humanbase.inspect.settings import InspectSettings
from sessions import Study
from sessions.record.values import Json, fingerprint


def scored_items(study: Study, note: TaskNote) -> list[str]:
    table, every = InspectSettings.of(study), list(note.samples)
    if table.items:
        if unknown := [item for item in table.items if item not in note.samples]:
            nearest = listed(get_close_matches(unknown[0], every, cutoff=0))
            raise study.mistake(
                "inspect.items", f"{note.name} has no sample {unknown[0]!r}; the nearest are {nearest}."
            )
        return list(dict.fromkeys(table.items))
    if not table.sample:
        return every
    if table.sample > len(every):
        raise study.mistake("inspect.sample", f"{note.name} has only {counted(len(every), 'sample')}.")
    # A larger draw holds every smaller one.
    drawn = set(sorted(every, key=lambda item: fingerprint([table.sample_seed, item]))[: table.sample])
    return [item for item in every if item in drawn]


def draw_sentence(recorded: Json) -> str:
    then, pool = InspectSettings.model_validate(recorded), "the task's samples"
    most = then.items_per_person
    if then.items:
        pool = f"{counted(len(set(then.items)), 'sample')} that the coordinator chose"
        most = min(most, len(set(then.items)))
    elif then.sample:
        pool = f"{counted(then.sample, 'sample')} drawn at random (seed {then.sample_seed})"
        most = min(most, then.sample)
    share = f"{most:,}" if then.items or then.sample else f"up to {most:,}"
    return f"Each person was assigned {share} of {pool}, aiming at {then.people_per_item} per sample."
