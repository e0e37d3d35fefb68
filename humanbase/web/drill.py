"""Made-up exercises that teach the verified edition's answer form before it counts."""

from dataclasses import dataclass

from sessions import Player, Study
from web_tasks import Edition, Kind, Status, StructuredAnswer

DRILL = "drill"


@dataclass(frozen=True)
class Exercise:
    intent: str
    found: str
    """What the player is to suppose that they saw or did."""
    answer: StructuredAnswer
    kind_hint: str
    hint: str

    def correction(self, given: StructuredAnswer) -> str | None:
        """What to put right, or None for an answer that would pass."""
        if given.kind is not self.answer.kind:
            return self.kind_hint
        if given.status is not self.answer.status or _graded_values(given) != _graded_values(self.answer):
            return self.hint
        return None


def _graded_values(answer: StructuredAnswer) -> str:
    return str(answer.submitted()["retrieved_data"]).casefold()


EXERCISES = (
    Exercise(
        'Get the number of reviews that mention "sturdy".',
        'You searched, and the page says "6 reviews".',
        StructuredAnswer(kind=Kind.RETRIEVE, values=[6]),
        "The task asks for a fact, so its kind is Find information.",
        "Give the bare value, 6. An answer with any other word is marked wrong.",
    ),
    Exercise(
        "Open my wish list.",
        "You opened it, and left the browser on that page.",
        StructuredAnswer(kind=Kind.NAVIGATE),
        "The task only asks to get somewhere, so its kind is Open or show a page.",
        "You did it, so leave It cannot be done unticked.",
    ),
    Exercise(
        'Get the cheapest lamp. Return a list of objects with keys "name" and "price" (as number).',
        "The cheapest is the Arc lamp, at $24.50.",
        StructuredAnswer(kind=Kind.RETRIEVE, values=[{"name": "Arc lamp", "price": 24.5}]),
        "The task asks for facts, so its kind is Find information.",
        "Fill one row: Arc lamp under name, and 24.50 under price, without the $.",
    ),
    Exercise(
        "Delete the review by Sam.",
        "You looked everywhere, and there is no review by Sam.",
        StructuredAnswer(kind=Kind.MUTATE, status=Status.NOT_FOUND),
        "Choose the kind by what was asked, even if it cannot be done: here, to delete something.",
        "Tick It cannot be done, and choose the reason that fits: the review does not exist.",
    ),
)


def needs_drill(study: Study, player: Player, edition: Edition) -> bool:
    return edition is Edition.VERIFIED and study.records.latest(DRILL, player.id) is None


def record_drill(study: Study, player: Player, mistakes: int) -> None:
    data = {"exercises": len(EXERCISES), "mistakes": mistakes}
    study.records.add(DRILL, player.id, data, player_id=player.id)
