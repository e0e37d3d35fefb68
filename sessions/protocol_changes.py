"""What has changed in the protocol since people were invited or played, and what follows for their data."""

from typing import Any

from sessions.assignment import ASSIGNMENT
from sessions.consent import CONSENT, consent_text
from sessions.protocol import PROTOCOL
from sessions.study import Study
from sessions.values import Json, fingerprint

_APART = "Those already invited keep the old one, and runs on the two do not pool"
_KEEP = "Those already invited keep their items; runs still pool"
_REPORTED = "Runs still pool, and the difference is reported beside the result"
_CONSEQUENCES = {
    "cfo.scenario": _APART,
    "web.suite": "Those already invited keep the old one, and runs pool only within one edition's tasks",
    "primary_outcome": "The report leads with the new one; say in the paper that it changed",
    "hourly_pay": "All hours, earlier ones too, are paid at the new rate",
    "questions": "Answers keep the wording that was shown; do not pool answers to different wordings",
    "idle_after_seconds": "Active times from before and after are not quite comparable",
    "time_limit_minutes": _REPORTED,
    **dict.fromkeys(("benchmarks", "assignment_seed", "seeds", "runs_per_person", "tasks", "sample"), _KEEP),
    **dict.fromkeys(
        ("sample_seed", "only_sites", "only_kinds", "one_per_template", "tasks_per_person"), _KEEP
    ),
    **dict.fromkeys(("tutorial", "debrief", "show_grades", "judge"), "Runs still pool; say so in the paper"),
}


def protocol_changes(study: Study) -> list[str]:
    """A sentence or two for each change that bears on data. Nothing stored is altered by a change."""
    today = study.protocol.recorded()
    changes: dict[str, None] = {}
    for version in _versions_in_use(study):
        earlier = study.records.latest(PROTOCOL, version)
        if earlier is not None and version != fingerprint(today):
            changes.update(dict.fromkeys(_differences(earlier.data, today)))
    agreed = [
        record.data for record in study.records.latest_by_key(CONSENT).values() if record.data["agreed"]
    ]
    if agreed and {consent["version"] for consent in agreed} != {consent_text(study).version}:
        changes["The consent text changed. Those who have not finished are asked to agree again."] = None
    return list(changes)


def _versions_in_use(study: Study) -> list[str]:
    played = study.database.rows(
        "SELECT DISTINCT protocol_version FROM runs JOIN players ON players.id = player_id "
        "WHERE kind = 'human' AND purpose IN ('scored', 'pilot') AND protocol_version IS NOT NULL"
    )
    assigned = {record.data["protocol"] for record in study.records.latest_by_key(ASSIGNMENT).values()}
    return sorted(assigned | {row["protocol_version"] for row in played})


def _differences(before: Json, after: Json, prefix: str = "") -> list[str]:
    sentences = []
    for name, new in after.items():
        old, key = before.get(name, new), prefix + name
        if key in ("cfo", "web"):
            sentences += _differences(old, new, f"{key}.")
        elif old != new and (consequence := _CONSEQUENCES.get(key) or _CONSEQUENCES.get(name)):
            how = (
                ""
                if isinstance(old, dict) or isinstance(new, dict)
                else f" from {_shown(old)} to {_shown(new)}"
            )
            sentences.append(f"{key} changed{how}. {consequence}.")
    return sentences


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(str, value[:6]))}{f', … {len(value)} in all' if len(value) > 6 else ''}]"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
