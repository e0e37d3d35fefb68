"""What a model is told in the CFO simulation, beside the people's briefing. None of it is advice."""

from humanbase.agents.completions import Message
from humanbase.agents.modes import Mode
from humanbase.agents.settings import RETRIES_AFTER_A_BAD_REPLY
from humanbase.runs.cfo import CfoRun
from sim_core.desk_text import desk_text

_MEMORY = {
    "desk": "your desk: what you have learned so far, with the month that each figure dates from",
    "notes": "the reply to your last action; only the notes that you save carry over beyond that",
}


def system_message(run: CfoRun, mode: Mode, memory: str) -> Message:
    how = (
        f"{mode.instructions}\n\nAmounts are plain numbers of dollars. An action ends the month, and any "
        f"command after it in the same reply is dropped. After {RETRIES_AFTER_A_BAD_REPLY + 1} replies in a "
        "row of which nothing could be carried out, the month passes. Each month is a new conversation that "
        f"opens with {_MEMORY[memory]}."
    )
    return {"role": "system", "content": f"{run.briefing}\n\n## How to reply\n\n{how}"}


def month_opening(run: CfoRun, memory: str) -> Message:
    if memory == "desk":
        known = desk_text(run.desk)
    else:
        seen = run.observation
        latest = run.exchanges[-1][1] if run.exchanges else seen
        source = "The reply to last month's action" if run.exchanges else "What you see"
        known = f"Month {seen.month} ({seen.date}). {source}:\n{latest.model_dump_json()}"
    return {"role": "user", "content": known}
