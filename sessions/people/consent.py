"""Consent, to one version of the text. When the text changes, everyone is asked again."""

from collections.abc import Collection
from dataclasses import dataclass

from sessions.errors import StudyError
from sessions.files.text import read_text, write_whole
from sessions.people.payments import Terms
from sessions.protocol.benchmarks import any_built_in
from sessions.protocol.starter_files import starter_consent, starter_consent_versions
from sessions.record.players import Player
from sessions.record.records import Fact
from sessions.record.values import fingerprint
from sessions.study import Study

CONSENT_TEXT = "consent_text"
MAX_BYTES = 100_000


@dataclass(frozen=True)
class ConsentText:
    version: str
    text: str


@dataclass(frozen=True)
class Consent(Fact):
    """`protocol` and `bonus_protocol` are the protocol's version, if it then had a rate or a bonus."""

    kind = "consent"
    agreed: bool
    version: str
    bonus_protocol: str = ""
    protocol: str | None = None


@dataclass(frozen=True)
class ShownText(Fact):
    """A consent text that someone was shown, under its version."""

    kind = CONSENT_TEXT
    text: str


def consent_text(study: Study) -> ConsentText:
    path = study.folder / study.protocol.consent
    try:
        text = read_text(path, MAX_BYTES).strip()
    except StudyError as error:
        raise study.mistake("consent", error) from None
    if not text:
        raise StudyError(f"{path} is empty; write what participants are asked to agree to.")
    # Rewrapping the lines makes no new version.
    return ConsentText(fingerprint(text.split()), text)


def fit_starter_consent(study: Study, benchmarks: Collection[str]) -> None:
    """Swap a starter text that nobody has edited for the one that suits these benchmarks.

    One that someone has answered stays, unless it leaves out what the built-in benchmarks record.
    """
    now, fitting = consent_text(study), starter_consent(benchmarks)
    if now.version not in starter_consent_versions() or now.text.split() == fitting.split():
        return
    if any_built_in(benchmarks) or ShownText.latest(study, now.version) is None:
        write_whole(study.folder / study.protocol.consent, fitting.encode())


def record_consent(study: Study, player: Player, shown: ConsentText, *, agreed: bool) -> None:
    with study.database.write():
        if ShownText.latest(study, shown.version) is None:
            ShownText(shown.text).add(study, shown.version)
        protocol = study.protocol
        bonus = protocol.record_version(study.records) if agreed and protocol.bonus else ""
        rate = protocol.record_version(study.records) if agreed and protocol.hourly_pay else ""
        Consent(agreed, shown.version, bonus, rate).add(study, player.id, player.id)
        # No version of the protocol holds the reward.
        if agreed and protocol.enrolment:
            Terms.offered(protocol).add(study, player.id)


def agreed_version(study: Study, player: Player) -> str | None:
    consent = Consent.latest(study, player.id)
    return consent.version if consent and consent.agreed else None


def has_declined(study: Study, player: Player) -> bool:
    consent = Consent.latest(study, player.id)
    return consent is not None and not consent.agreed
