"""Who played a run, what they played, and how it ended, each in a few words."""

from dataclasses import dataclass

from humanbase.analysis.standing import Rulings
from humanbase.formats import dollars
from sessions import Player, Run, Study

_KINDS = {"human": "person", "model": "model", "policy": "scripted", "external": "outside program"}
_STATUSES = {
    "open": "still open",
    "gave_up": "gave up",
    "timed_out": "ran out of time",
    "abandoned": "abandoned",
    "technical_fault": "technical fault",
}


def who(player: Player) -> str:
    return f"{player.name} ({_KINDS[player.kind]})"


def what(run: Run) -> str:
    return f"{'seed' if run.benchmark == 'cfo' else 'task'} {run.item}"


def ending(run: Run, grade: str | None = None) -> str:
    if run.status != "finished":
        return _STATUSES[run.status]
    if run.benchmark == "web":
        return (grade or "ungraded").replace("_", " ")
    if run.result["survived"]:
        return f"survived, {dollars(run.result['score'])}"
    return f"bankrupt in month {run.result['months_survived'] + 1}"


@dataclass(frozen=True)
class Listed:
    run: Run
    who: str
    what: str
    ending: str

    @property
    def cells(self) -> tuple[str, ...]:
        return self.run.id, self.who, self.what, self.run.purpose, self.ending


HEADINGS = ("Run", "Player", "Item", "Purpose", "Ending")


def list_runs(study: Study) -> list[Listed]:
    """People first and scripted policies last, each with the newest run on top."""
    players = {player.id: player for player in study.players.all()}
    rulings = Rulings(
        grades={key: record.data for key, record in study.records.latest_by_key("grade").items()}
    )
    runs = sorted(study.runs.stream(), key=lambda run: run.started_at, reverse=True)
    order = {"human": 0, "model": 1, "external": 1, "policy": 2}
    runs.sort(key=lambda run: order[players[run.player_id].kind])
    names = {key: _name(study, key) for key in {run.conditions for run in runs}}
    return [
        Listed(
            run,
            who(players[run.player_id]),
            f"{names[run.conditions]} {what(run)}",
            ending(run, rulings.grade(run)),
        )
        for run in runs
    ]


def _name(study: Study, conditions: str) -> str:
    return study.runs.conditions(conditions).label.partition(" scenario,")[0]
