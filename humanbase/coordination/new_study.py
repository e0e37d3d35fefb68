"""A study made from the answers to a few questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from humanbase.benchmark.interface import find_benchmark
from humanbase.errors import UserError
from sessions import Study
from sessions.editing import set_keys
from sessions.files.text import read_bytes, write_whole
from sessions.people.roster import Roster
from sessions.protocol.benchmarks import any_built_in
from sessions.protocol.enrolment_settings import PROLIFIC
from sessions.record.values import Json
from sessions.study import DATABASE_FILE, PROTOCOL_FILE


@dataclass
class Answers:
    """`benchmarks` has the keys of each one's chosen variant. With a `platform`, people are its places."""

    title: str = "Human baseline study"
    benchmarks: dict[str, Json] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    people: int = 8
    roster: Roster | None = None
    platform: str | None = None
    models: list[Json] = field(default_factory=list)
    hourly_pay: float | None = None
    reward: float | None = None
    currency: str = "USD"
    contact: str = ""

    @property
    def parts(self) -> list[Sequence[str]]:
        """For each person whose runs will count, the benchmarks that they do. A roster may say."""
        usual = list(self.benchmarks)
        if self.roster is None:
            return [usual] * self.people
        return [one.benchmarks or usual for one in self.roster.people if not one.pilot]

    def keys(self) -> Json:
        first = next(iter(self.benchmarks))
        keys: Json = {"title": self.title, "contact": self.contact, "benchmarks": list(self.benchmarks)}
        if any_built_in([first]):
            keys["primary_outcome"] = find_benchmark(first).outcomes[0].name
        if self.hourly_pay is not None:
            keys |= {"hourly_pay": self.hourly_pay, "currency": self.currency}
        for name, variant in self.benchmarks.items():
            size = sum(name in names for names in self.parts)
            keys[name] = (find_benchmark(name).table_for(size) if size else {}) | variant
        if self.platform:
            keys["enrolment"] = {"platform": self.platform, "places": self.people}
        if self.platform == PROLIFIC:
            # The codes that the console shows ask those who are screened out to return their submission.
            keys["enrolment"]["screen_out_reward"] = 0
        if self.platform == PROLIFIC and self.reward:
            keys["enrolment"]["reward"] = self.reward
            keys["currency"] = self.currency
        return keys | ({"models": self.models} if self.models else {})


def require_unused(folder: Path) -> None:
    if any((folder / name).exists() for name in (PROTOCOL_FILE, DATABASE_FILE)):
        raise UserError(f"{folder} already holds a study; name a new folder.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file; name a new folder.")


def make_study(folder: Path, answers: Answers) -> Study:
    """It invites nobody."""
    require_unused(folder)
    with Study.create(folder, benchmarks=list(answers.benchmarks)) as study:
        for file in answers.files:
            write_whole(study.folder / file.name, read_bytes(file))
        set_keys(study, answers.keys())
    return Study(folder)
