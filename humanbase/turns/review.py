"""What a reviewer is shown of a run in turns: what its player saw and did, and nothing of other roles."""

from humanbase.benchmark.review import Review
from humanbase.turns.reading.transcript import reply_lines, transcript
from humanbase.turns.record import History
from sessions import Run, Study
from sessions.people.reviews import Reviewer


class TurnReview(Review):
    def sections(self, study: Study, run: Run, reviewer: Reviewer | None) -> dict[str, str]:
        history = History.of(study.runs.events(run.id))
        played = "\n".join(str(line) for step in transcript(history, "The player") for line in step)
        shown = {
            "What happened": played,
            "The instructions": history.opening.briefing if history.opening else "",
        }
        return super().sections(study, run, reviewer) | {name: text for name, text in shown.items() if text}

    def question(self, study: Study, run: Run) -> str:
        opening = History.of(study.runs.events(run.id)).opening
        return "\n".join(map(str, reply_lines(opening.reply))).strip() if opening else ""
