"""What a study still lacks before real people take part."""

import re

from humanbase.benchmark.interface import Finding, benchmarks_in_use
from humanbase.benchmark.resources import resources_of
from humanbase.deploy.deployment import SETTINGS_FOLDER, Deployment
from humanbase.deploy.system import System
from humanbase.errors import is_explained
from humanbase.formats import listed
from sessions import Study, StudyError
from sessions.people.consent import consent_text
from sessions.people.person import participants
from sessions.protocol.enrolment_settings import PROLIFIC
from sessions.protocol.starter_files import starter_consent_versions


def still_missing(study: Study) -> list[Finding]:
    """The study cannot be served while one of them is a failure."""
    protocol, enrolment = study.protocol, study.protocol.enrolment
    is_prolific = enrolment is not None and enrolment.platform == PROLIFIC
    unpaid = "Unfinished work earns" if protocol.pays_least_for_waiting else "Time and waiting earn"
    notes = {
        "contact": not protocol.contact.strip()
        and "Participants have nobody to ask; set contact in study.toml.",
        "reward": is_prolific and enrolment and not enrolment.reward and "Set reward under [enrolment].",
        "pay": protocol.hourly_pay is None and f"{unpaid} nothing; set hourly_pay in study.toml.",
        "people": not (enrolment or participants(study))
        and "Nobody can come in yet; run `humanbase study invite`, or add [enrolment] to study.toml.",
    }
    found = [Finding("note", subject, text) for subject, text in notes.items() if text]
    return [*_consent(study), *found, *_benchmarks(study)]


def missing_keys(system: System, deployment: Deployment) -> list[Finding]:
    """The service has none of the variables of the shell that deploys it."""
    file, keys = SETTINGS_FOLDER / "environment", deployment.needs.keys
    try:
        written = system.read(file) if keys else ""
    except PermissionError:
        return [Finding("note", "keys", f"{file} must set {listed(keys)}; only root can check that.")]
    return [
        Finding(
            "FAIL", "keys", f"The service needs {key}; write {key}=VALUE into {file}, readable only by root."
        )
        for key in keys
        if not re.search(rf"^\s*{re.escape(key)}\s*=\s*\S", written, re.MULTILINE)
    ]


def _consent(study: Study) -> list[Finding]:
    try:
        is_starter = consent_text(study).version in starter_consent_versions()
    except StudyError as error:
        return [Finding("FAIL", "consent text", str(error))]
    text = f"{study.protocol.consent} is still the example; fit it to your study and its ethics review."
    return [Finding("note", "consent text", text)] if is_starter else []


def _benchmarks(study: Study) -> list[Finding]:
    found = []
    for benchmark in benchmarks_in_use(study):
        try:
            benchmark.pool(study)
            resources_of(benchmark).require_fit(study)
        except Exception as error:
            if not is_explained(error):
                raise
            found.append(Finding("FAIL", benchmark.title, str(error)))
    return found
