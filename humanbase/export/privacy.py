"""Whom a public release may hold, and what is left out of it unless asked for."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from humanbase.analysis.background import AskedQuestions
from humanbase.benchmark.interface import Benchmark, installed_benchmarks
from humanbase.errors import UserError
from humanbase.formats import counted, people
from humanbase.reports.benchmark_report import report_of
from sessions import Study
from sessions.people.answers import answer_rows
from sessions.people.consent import CONSENT_TEXT, agreed_version
from sessions.protocol.starter_files import starter_consent_versions

OPT_IN = "may_publish"
TASK_TEXT, PERSONAL_TEXT = "task-text", "personal-text"
REQUEST_TEXT = "request-text"
# Stands for the first two.
FREE_TEXT = "free-text"
# The first release's starter text. Like today's, it says that the record may be published.
_FIRST_STARTER_CONSENT = "c4c222c03cee"
_ADDRESS = re.compile(r"(?i)\b[a-z][a-z0-9+]{1,9}://[^\s/\"'<>\\]+")


@dataclass(frozen=True)
class ReleaseOptions:
    """`consent` has the versions of the consent text that the coordinator says allow publication."""

    including: tuple[str, ...] = ("screenshots",)
    consent: Collection[str] = ()
    license: str | None = None


def release_switches(benchmarks: Iterable[Benchmark]) -> dict[str, str]:
    """What `--with` may name, and the words for each."""
    return {
        TASK_TEXT: "What was typed into tasks (answers, notes, fields), and pictures that may show it",
        PERSONAL_TEXT: (
            "What was written about people (typed answers to questions, reasons, reviewers' names and "
            "roster columns)"
        ),
        FREE_TEXT: "",
        REQUEST_TEXT: "Text in the request fields that were added for a model",
        "site-addresses": "Addresses of sites and servers",
        **{name: words for one in benchmarks for name, words in report_of(one).release_switches.items()},
    }


def people_left_out(study: Study, allowing: Collection[str]) -> tuple[set[str], list[str], list[str]]:
    """Their ids, the reasons with how many people each has, and the consent versions in doubt."""
    known = study.records.latest_by_key(CONSENT_TEXT)
    if unknown := sorted(set(allowing) - set(known)):
        raise UserError(
            f"Nobody was shown a consent text {unknown[0]}; the record has {', '.join(known) or 'none'}."
        )
    allowed = {*allowing, _FIRST_STARTER_CONSENT, *starter_consent_versions()}
    asked = AskedQuestions(study)
    yes = asked.first_choices("background", OPT_IN) | asked.first_choices("exit", OPT_IN)
    opted_in = {row.player for row in answer_rows(study) if row.question == OPT_IN and row.answer in yes}
    reasons, versions = {}, set()
    for player in (player for player in study.players.all() if player.kind == "human"):
        if (version := agreed_version(study, player)) is None:
            reasons[player.id] = (
                "with no consent on record, such as guests, or people who declined or never began"
            )
        elif version not in allowed:
            reasons[player.id] = "whose consent text is not known to allow publication"
            versions.add(version)
        elif yes and player.name not in opted_in:
            reasons[player.id] = "who did not agree to publication when asked"
    lines = [f"{people(count)} {why}" for why, count in Counter(reasons.values()).items()]
    return set(reasons), lines, sorted(versions)


class Withholding:
    """Passes a value on only if its kind was asked for, and counts those that it holds back."""

    def __init__(self, study: Study, including: Collection[str]) -> None:
        self._kinds = release_switches(installed_benchmarks(study)) | {"screenshots": "Screenshots"}
        del self._kinds[FREE_TEXT]
        self._including = {*including, *([TASK_TEXT, PERSONAL_TEXT] if FREE_TEXT in including else [])}
        self._counts = Counter[str]()

    def left_out(self) -> list[str]:
        held = {kind: words for kind, words in self._kinds.items() if not self.allows(kind)}
        return [f"{words}: {counted(self._counts[kind], 'value')}" for kind, words in held.items()]

    def allows(self, kind: str) -> bool:
        return kind in self._including

    def keep(self, kind: str, value: Any) -> Any:
        if value in (None, "", [], {}) or self.allows(kind):
            return value
        self._counts[kind] += 1
        return None

    def without_addresses(self, text: str) -> str:
        if self.allows("site-addresses"):
            return text
        text, found = _ADDRESS.subn("<address>", text)
        self._counts["site-addresses"] += found
        return text
