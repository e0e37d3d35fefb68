"""How a person's tutorials ended. Most are practice runs, but the one for turns stores no run."""

from dataclasses import dataclass

from sessions import Player, Study
from sessions.record.records import Fact


@dataclass(frozen=True)
class TutorialEnding(Fact):
    """Under a player's id."""

    kind = "tutorial_ending"
    benchmark: str
    finished: bool


def tutorials_finished(study: Study, player: Player, benchmark: str) -> list[bool]:
    """For each tutorial that they have had, whether they finished it."""
    runs = study.runs.find(player_id=player.id, benchmark=benchmark, purpose="practice")
    noted = [one.finished for one in TutorialEnding.history(study, player.id) if one.benchmark == benchmark]
    return [run.status == "finished" for run in runs] + noted
