"""What a person may already have known of an item when they began it."""

from collections.abc import Iterable
from dataclasses import dataclass

from humanbase.cfo.scenarios import surge_secret
from sessions import Player, Study
from sessions.answers import tries_at
from sessions.people import assigned_purpose
from sessions.questions import NOT_SEEN, SEEN_BEFORE
from sessions.runs import Benchmark, Conditions

EXPOSURE = "exposure"


@dataclass(frozen=True)
class Exposure:
    player: str
    benchmark: Benchmark
    item: str
    how: list[str]


def note_exposure(study: Study, player: Player, conditions: Conditions, items: Iterable[str]) -> None:
    """Record what is known of the items that this person has not begun."""
    guests = {one.id for one in study.players.all() if one.is_guest}
    earlier = study.runs.find(conditions=conditions.hash)
    own = [run for run in earlier if run.player_id == player.id]
    begun = {run.item for run in own if run.purpose == assigned_purpose(player)}
    said = [record.data["answer"] for record in tries_at(study, player, "background", SEEN_BEFORE)[-1:]]
    for item in (item for item in items if item not in begun):
        how = [f"answered: {answer}" for answer in said if answer not in (None, NOT_SEEN)]
        if any(run.item == item for run in own):
            how.append("had practised this item")
        elif conditions.benchmark == "cfo" and own:
            how.append("had played this scenario on another seed")
        if any(run.item == item and run.player_id in guests for run in earlier):
            how.append("someone without a code had played this item in this copy of the study")
        elif conditions.benchmark == "cfo" and _a_guest_met_its_surges(study, guests, conditions, item):
            how.append("someone without a code had met these surges in this copy of the study")
        key = f"{player.id}/{conditions.benchmark}/{item}"
        noted = study.records.latest(EXPOSURE, key)
        if how and (noted is None or noted.data["how"] != how):
            data = {"benchmark": conditions.benchmark, "item": item, "how": how}
            study.records.add(EXPOSURE, key, data, player_id=player.id)


def _a_guest_met_its_surges(study: Study, guests: set[str], conditions: Conditions, seed: str) -> bool:
    return any(
        surge_secret(study.runs.conditions(run.conditions).data["scenario"], run.item)
        == surge_secret(conditions.data["scenario"], seed)
        for guest in guests
        for run in study.runs.find(player_id=guest, benchmark="cfo")
    )


def exposure_rows(study: Study) -> list[Exposure]:
    names = {player.id: player.name for player in study.players.all()}
    rows = [
        Exposure(names[record.player_id], **record.data)
        for record in study.records.latest_by_key(EXPOSURE).values()
        if record.player_id in names
    ]
    return sorted(rows, key=lambda row: (row.player, row.benchmark, int(row.item)))
