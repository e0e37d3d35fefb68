"""Open the run that a participant is to play next."""

from humanbase.benchmark import find_benchmark
from humanbase.live_run import LiveRun
from humanbase.participants.exposure import note_exposure
from sessions import Player, Study, StudyError
from sessions.assignment import Part
from sessions.coverage import assigned_runs, items_left
from sessions.people import assigned_purpose


def open_next_item(study: Study, player: Player, part: Part) -> LiveRun:
    """A run that was begun goes on under its own conditions, whatever has changed in the study since."""
    with study.database.write():
        item, benchmark = items_left(study, player, part)[0], find_benchmark(part.benchmark)
        for run in assigned_runs(study, player, part.benchmark):
            if run.item == item and run.status == "open":
                return LiveRun(study, run.id)
        if item not in benchmark.pool(study).items:
            raise StudyError(
                f"Your next {benchmark.item_name}, {item!r}, is no longer in the study's protocol; "
                "ask the coordinator to put it back."
            )
        conditions = benchmark.conditions(study)
        note_exposure(study, player, conditions, [item])
        return LiveRun.open(study, player, item, conditions, assigned_purpose(player))
