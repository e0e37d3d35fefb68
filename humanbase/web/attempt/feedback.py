"""What a player says about an attempt that has ended."""

from humanbase.errors import UserError
from sessions import Study
from sessions.rulings import PROBLEM, RATING


def rate(study: Study, run_id: str, confidence: int | None = None, difficulty: int | None = None) -> None:
    if any(value not in (None, 1, 2, 3, 4, 5) for value in (confidence, difficulty)):
        raise UserError("A rating is a whole number from 1 to 5; choose one of those.")
    run = study.runs.get(run_id)
    data = {"confidence": confidence, "difficulty": difficulty}
    study.records.add(RATING, run.id, data, player_id=run.player_id)


def report_fault(study: Study, run_id: str, text: str) -> None:
    """The player's account of an interruption or fault, given in place of a retry."""
    run = study.runs.get(run_id)
    study.records.add(PROBLEM, run.id, {"text": text}, player_id=run.player_id)
