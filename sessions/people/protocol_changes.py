"""What has changed in the protocol since people were invited or played, and what follows for their data."""

from dataclasses import dataclass, field
from typing import Any

from sessions.people.assignment import assignment_of
from sessions.people.consent import agreed_version, consent_text
from sessions.people.coverage import assigned_runs
from sessions.people.person import is_pilot, participants
from sessions.protocol import benchmarks
from sessions.protocol.protocol import PROTOCOL, WIN_SHARE, UnreadTable
from sessions.protocol.settings import KEEPS_ITEMS, WORTH_REPORTING, BenchmarkSettings, Settings
from sessions.record.players import Player
from sessions.record.records import Fact
from sessions.record.values import Json
from sessions.study import Study

_CONSEQUENCES = {
    "primary_outcome": "The report leads with the new one; say in the paper that it changed",
    "wins_on": "Wins are counted on the new one; say in the paper that it changed",
    "hourly_pay": "Those who had already agreed to a higher rate keep it",
    "bonus": "Those who had already agreed to take part keep the rule that they were shown",
    "questions": "Answers keep the wording that was shown; do not pool answers to different wordings",
    "idle_after_seconds": "Active times from before and after are not quite comparable",
    "time_limit_minutes": "Runs still pool, and the difference is reported beside the result",
    **dict.fromkeys(("tutorial", "reviewers"), WORTH_REPORTING),
    **dict.fromkeys(("compare_with", "equivalence_margin"), "The report says that it was not set beforehand"),
    **dict.fromkeys(("benchmarks", "assignment_seed"), KEEPS_ITEMS),
}


@dataclass(frozen=True)
class ProtocolVersion(Fact):
    """What results and pay need of a protocol that was recorded, under its version."""

    kind = PROTOCOL
    primary_outcome: str
    questions: dict[str, list[Json]]
    wins_on: str | None = None
    compare_with: list[str] | None = None
    equivalence_margin: dict[str, float] = field(default_factory=dict)
    bonus: dict[str, Json] = field(default_factory=dict)


def protocol_changes(study: Study, *, advice: bool = True) -> list[str]:
    """Each change that bears on data, with `advice` for the coordinator. Pilots do not count."""
    people = [player for player in participants(study) if not is_pilot(player)]
    changes: dict[str, str] = {}
    for version in sorted({version for player in people for version in _versions_of(study, player)}):
        if earlier := study.records.latest(PROTOCOL, version):
            changes.update(
                _differences(_as_meant(earlier.data), _as_meant(study.protocol.recorded()), study.protocol)
            )
    agreed = {agreed_version(study, player) for player in people} - {None}
    if agreed and agreed != {consent_text(study).version}:
        changes["The consent text changed."] = "Those who have not finished are asked to agree again"
    return [f"{change} {follows}." if advice else change for change, follows in changes.items()]


def _as_meant(version: Json) -> Json:
    """Without a built-in benchmark, their default primary outcome stands for the study's own first."""
    listed = version["benchmarks"]
    if benchmarks.any_built_in(listed):
        return version
    own = [outcome.name for each in map(benchmarks.load, listed) if each for outcome in each.outcomes]
    is_own = version["primary_outcome"] in (*own, WIN_SHARE)
    return version if is_own or not own else version | {"primary_outcome": own[0]}


def _versions_of(study: Study, player: Player) -> set[str]:
    assignment = assignment_of(study, player)
    played = {run.protocol_version for run in assigned_runs(study, player) if run.protocol_version}
    return played | {assignment.protocol} if assignment else played


def _differences(before: Json, after: Json, today: Settings, prefix: str = "") -> list[tuple[str, str]]:
    sentences = []
    consequences = _CONSEQUENCES | getattr(today, "consequences", {})
    for name, known in type(today).model_fields.items():
        # A key that was added after the first release is left out while it has its default.
        old, new, key = before.get(name, known.default), after.get(name, known.default), prefix + name
        if isinstance(table := getattr(today, name), BenchmarkSettings):
            if name in before and not isinstance(table, UnreadTable):
                sentences += _differences(old, new, table, f"{key}.")
        elif old != new and (name in before or known.exclude_if) and (consequence := consequences.get(name)):
            is_table = isinstance(old, dict) or isinstance(new, dict)
            how = "" if is_table else f" from {_shown(old)} to {_shown(new)}"
            sentences.append((f"{key} changed{how}.", consequence))
    return sentences


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(str, value[:6]))}{f', … {len(value)} in all' if len(value) > 6 else ''}]"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
