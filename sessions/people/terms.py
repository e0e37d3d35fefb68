"""The pay that each person agreed to. An edit to the protocol can raise it, but never lower it."""

from collections.abc import Iterable
from dataclasses import replace

from sessions.people.assignment import ASSIGNMENT
from sessions.people.consent import Consent
from sessions.people.payments import Earned, Terms
from sessions.people.person import Place, Tombstone
from sessions.protocol.enrolment_settings import PROLIFIC
from sessions.protocol.prolific import LEAST_HOURLY_PAY
from sessions.protocol.protocol import PROTOCOL
from sessions.study import Study


def terms_of(study: Study, player_id: str) -> Terms:
    """The best of today's terms and those that they agreed to, in today's currency."""
    today = Terms.offered(study.protocol)
    agreed = [one for one in agreed_terms(study, player_id) if one.currency == today.currency]
    # Prolific pays this at once, so a later change does not reach those whom it has paid.
    stated = (one.screen_out_reward for one in (*reversed(agreed), today))
    return Terms(
        today.currency,
        _most(one.hourly_pay for one in (today, *agreed)),
        _most(one.reward for one in (today, *agreed)),
        next((amount for amount in stated if amount is not None), None),
    )


def waiting_rate(study: Study, player_id: str) -> float | None:
    """For an hour in our queues. A reward pays only for the work, so Prolific's least rate stands in."""
    place = Place.latest(study, player_id)
    if place is None or place.platform != PROLIFIC:
        return None
    # The first terms are a promise too. Later ones that price all their time can only add to it.
    first = next(iter(agreed_terms(study, player_id)), Terms.offered(study.protocol))
    return LEAST_HOURLY_PAY.get(study.protocol.currency) if first.hourly_pay is None else None


def agreed_terms(study: Study, player_id: str) -> list[Terms]:
    """From the record alone. A pack's consent only names a version, so that it cannot make up a rate."""
    found = Terms.history(study, player_id)
    for consent in Consent.history(study, player_id):
        version = consent.agreed and study.records.latest(PROTOCOL, _version(study, consent))
        if version and version.data.get("hourly_pay"):
            found.append(Terms(version.data["currency"], version.data["hourly_pay"]))
    return found or _terms_at_withdrawal(study, player_id)


def keep_terms(study: Study, player_id: str) -> None:
    """Before a withdrawal erases the consent from which the rate follows."""
    for terms in dict.fromkeys(agreed_terms(study, player_id)):
        if terms not in Terms.history(study, player_id):
            terms.add(study, player_id)


def note_rewards(study: Study) -> None:
    """An older release did not record the reward, so fix it for its people before it can be edited."""
    if study.protocol.enrolment is None:
        return
    today = replace(Terms.offered(study.protocol), hourly_pay=None)
    with study.database.write():
        unnoted = Consent.all(study).keys() - Terms.all(study).keys()
        for key, place in Place.all(study).items():
            if place.platform == PROLIFIC and key in unnoted and _has_agreed(study, key):
                listed = next((one.reward / 100 for one in Earned.history(study, key) if one.reward), None)
                replace(today, reward=listed or today.reward).add(study, key)


def _terms_at_withdrawal(study: Study, player_id: str) -> list[Terms]:
    """An older release kept no rate for those who withdrew. The nearest is the study's at that time."""
    if (left := Tombstone.latest(study, player_id)) is None:
        return []
    versions = [one for one in study.records.latest_by_key(PROTOCOL).values() if one.at <= left.at]
    last = max(versions, key=lambda one: one.at, default=None)
    if last is None or not last.data.get("hourly_pay"):
        return []
    return [Terms(last.data["currency"], last.data["hourly_pay"])]


def _has_agreed(study: Study, player_id: str) -> bool:
    return any(consent.agreed for consent in Consent.history(study, player_id))


def _version(study: Study, consent: Consent) -> str:
    """An older consent names none. The nearest is that of their next run, or else of their invitation."""
    if consent.protocol is not None:
        return str(consent.protocol)
    sql = "SELECT protocol_version FROM runs WHERE player_id = ? AND started_at >= ? ORDER BY started_at"
    run = study.database.row(sql, (consent.key, consent.at))
    assignment = study.records.latest(ASSIGNMENT, consent.key)
    return str(consent.bonus_protocol or (run and run[0]) or (assignment and assignment.data["protocol"]))


def _most(amounts: Iterable[float | None]) -> float | None:
    return max((amount for amount in amounts if amount is not None), default=None)
