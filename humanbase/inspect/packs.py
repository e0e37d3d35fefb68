"""What a pack needs of an Inspect task, and what may keep it from working."""

from collections.abc import Iterator
from pathlib import Path

from humanbase.formats import listed
from humanbase.inspect.notes import task_note, task_spec
from humanbase.inspect.settings import InspectSettings
from sessions import Study


def task_files(study: Study) -> list[Path]:
    """Those outside the study keep their full paths, for which no pack is made."""
    if InspectSettings.of(study).task is None:
        return []
    files = map(Path, task_note(study, task_spec(study)).files)
    return [file.relative_to(study.folder) if file.is_relative_to(study.folder) else file for file in files]


def warnings(study: Study) -> Iterator[str]:
    table = InspectSettings.of(study)
    if table.roles:
        yield (
            f"This pack will not work as it is: the task calls a model for {listed(list(table.roles))}, and "
            "a pack holds no address or key. Give the participant a link instead."
        )
    if Path(table.task or "").is_absolute():
        yield f"The participant will not have {table.task}; write that path from the study's folder."
    yield (
        "A pack installs Inspect and Inspect Evals on the participant's computer (750 MB, not on Windows), "
        "and no other package. The participant can read the task's answers there."
    )
