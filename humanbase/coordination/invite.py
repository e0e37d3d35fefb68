"""Invite people to the study's items, by name or by the join link."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from humanbase.benchmark.interface import benchmarks_in_use, find_benchmark
from humanbase.benchmark.outcomes import check_outcomes
from humanbase.benchmark.resources import resources_of
from sessions import Study
from sessions.people.consent import consent_text, fit_starter_consent
from sessions.people.enrolment import Arrival, Proof, enrol_person, require_enrolment
from sessions.people.invitations import InviteResult, invite_people
from sessions.people.join_keys import join_keys
from sessions.people.roster import Invitee, Roster, read_roster


def invite(
    study: Study,
    *,
    count: int = 0,
    roster: Path | Roster | None = None,
    benchmarks: Sequence[str] | None = None,
    pilot: bool = False,
    encoding: str | None = None,
) -> InviteResult:
    """The roster's people and `count` unnamed ones. `benchmarks` and `pilot` hold where a row is silent."""
    _check_files(study)
    roster = read_roster(roster) if isinstance(roster, Path) else roster
    listed = [*(roster.people if roster else ()), *[Invitee()] * count]
    invitees = [
        replace(
            one,
            benchmarks=one.benchmarks or tuple(benchmarks or study.protocol.benchmarks),
            pilot=pilot if one.pilot is None else one.pilot,
        )
        for one in listed
    ]
    for name in {name for one in invitees for name in one.benchmarks or ()} - set(study.protocol.benchmarks):
        resources_of(find_benchmark(name)).require_fit(study)
    result = invite_people(study, invitees, lambda name: find_benchmark(name).pool(study), encoding)
    _fit_consent(study)
    return result


def enrol(study: Study, platform_id: str, proof: Proof | None = None) -> Arrival:
    return enrol_person(study, platform_id, proof or Proof(), lambda name: find_benchmark(name).pool(study))


def join_link(study: Study, address: str) -> str:
    """The one link for the advert. `address` is the server's, as people reach it."""
    require_enrolment(study)
    _check_files(study)
    _fit_consent(study)
    return f"{address.rstrip('/')}/join/{join_keys(study).link}"


def _fit_consent(study: Study) -> None:
    fit_starter_consent(study, [each.name for each in benchmarks_in_use(study)])


def _check_files(study: Study) -> None:
    """The coordinator should meet a mistake in the protocol's files now, before a participant does."""
    consent_text(study)
    for benchmark in study.protocol.benchmarks:
        find_benchmark(benchmark).pool(study)
        resources_of(find_benchmark(benchmark)).require_fit(study)
    check_outcomes(study)
