"""Reads an attempt back from its events: as a timeline, and as counts."""

import itertools
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from humanbase.web.attempt.outcomes import ANSWER, DRAFT, FIRST_ACTION, START, STEP
from sessions import Study
from sessions.recorder import END
from sessions.rulings import GRADE, PROBLEM, RATING
from sessions.runs import Event
from sessions.values import Json

_AS_RECORDED = ("navigation", "click", "tab", "dialog", "write", "download", "notice")


@dataclass(frozen=True)
class Moment:
    """`seconds` is wall time since the clock started."""

    seconds: float
    kind: str
    text: str
    tab: int | None = None


def timeline(study: Study, run_id: str) -> list[Moment]:
    run = study.runs.get(run_id)
    moments, paused = [], False
    for event in study.runs.events(run.id):
        told = _tell(event)
        if event.kind.startswith("clock_"):
            was_paused, paused = paused, event.kind == "clock_paused"
            if paused or (was_paused and event.kind == "clock_started"):
                told = ("pause", "Paused") if paused else ("resume", "Carried on")
        if told:
            moments.append(
                Moment(event.times.wall, *told, event.data.get("tab") if event.kind != STEP else None)
            )
    afterwards = [("grade", run.result["grade"])] if run.result.get("grade") else []
    afterwards += [
        ("grade", f"{ruling.data['grade']}, ruled by {ruling.data.get('by')}: {ruling.data.get('reason')}")
        for ruling in study.records.history(GRADE, run.id)
    ]
    if rating := study.records.latest(RATING, run.id):
        afterwards.append((RATING, ", ".join(f"{key} {n} of 5" for key, n in rating.data.items() if n)))
    if problem := study.records.latest(PROBLEM, run.id):
        afterwards.append(("notice", f"Reported: {problem.data['text']}"))
    return moments + [Moment(run.times.wall, kind, text) for kind, text in afterwards]


def _tell(event: Event) -> tuple[str, str] | None:
    data = event.data
    if event.kind in _AS_RECORDED:
        return event.kind, data["text"]
    if event.kind == "typing":
        return event.kind, f"{data['count']} {'edit' if data['count'] == 1 else 'edits'} in {data['text']}"
    if event.kind == START:
        return START, data["intent"]
    if event.kind == STEP:
        return STEP, _text(data.get("action") or data.get("reply") or data)
    if event.kind == DRAFT:
        return DRAFT, "Edited the answer"
    if event.kind == ANSWER:
        return ANSWER, _text(data["submitted"])
    if event.kind == END:
        ending, reason = data["result"].get("ending", data["status"]), data["result"].get("reason")
        return END, ending.replace("_", " ") + (f": {reason}" if reason else "")
    return None


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def tally(events: Sequence[Event]) -> Json:
    """What the player did, in numbers. A person's steps are their clicks and the fields typed in."""
    counts = Counter(event.kind for event in events)
    inputs = [(event.kind, event.data["text"]) for event in events if event.kind in ("click", "typing")]
    fields = sum(kind == "typing" for (kind, _), _ in itertools.groupby(inputs))
    start_tabs = sum(len(event.data["start_urls"]) for event in events if event.kind == START)
    first = next((event.times.on_task for event in events if event.kind == FIRST_ACTION), None)
    return {
        "steps": counts[STEP] or counts["click"] + fields,
        "navigations": counts["navigation"],
        "clicks": counts["click"],
        "typing": sum(event.data["count"] for event in events if event.kind == "typing"),
        "tabs": start_tabs + sum(event.kind == "tab" and event.data["text"] == "opened" for event in events),
        "write_requests": counts["write"],
        "seconds_to_first_action": None if first is None else round(first, 3),
    }
