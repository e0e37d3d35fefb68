"""How many copies, how much memory and how many people at once keep waiting short."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from humanbase.formats import counted, duration, listed, people
from humanbase.web.items import task_pool
from humanbase.web.pools.measured import Measured
from humanbase.web.settings import WebSettings
from humanbase.web.sites import BUILT_IN_SITES, site_settings, without_passwords
from sessions import Study
from web_tasks import Task
from web_tasks.sites.addresses import Site
from web_tasks.sites.forecast import MOST_PEOPLE, Demand, Workload, copies_needed, forecast, most_people
from web_tasks.sites.tables import find_site
from web_tasks.sites.webarena import APPETITES, GB

MOST_AT_ONCE = 30
_PAPER_SECONDS = 110
_GUESSED_REPLACE_SECONDS = 30
_ENOUGH_RUNS = 10


@dataclass(frozen=True)
class _Known:
    """`sites` are the scored tasks', with no recipes where the protocol has none yet."""

    tasks: Sequence[Task]
    tasks_per_person: int
    sites: Mapping[str, Site]
    measured: Measured
    task_seconds: list[float]

    @classmethod
    def read(cls, study: Study) -> "_Known":
        tasks, settings = task_pool(study), without_passwords(site_settings(study))
        names = sorted({name for task in tasks for name in task.sites} - set(BUILT_IN_SITES))
        sites = {name: find_site(name, settings.get(name, {})) or Site(name, "") for name in names}
        per_person = WebSettings.of(study).tasks_per_person
        return cls(tasks, per_person, sites, Measured.read(study.folder), _task_seconds(study))

    def workload(self) -> Workload:
        # A site with no reset is only read, so everyone shares it.
        pooled = [name for name, site in self.sites.items() if site.can_change and site.can_reset]
        guesses = {name: appetite.start_seconds for name, appetite in APPETITES.items()}
        return Workload(
            [
                Demand(tuple(name for name in task.sites if name in pooled), task.writes)
                for task in self.tasks
            ],
            self.tasks_per_person,
            self.task_seconds or _guessed_task_seconds(),
            {
                name: self.measured.usual_seconds(name) or guesses.get(name, _GUESSED_REPLACE_SECONDS)
                for name in pooled
            },
            frozenset(name for name in pooled if self.sites[name].has_one_login),
        )


def sites_plan(study: Study, size: int) -> list[str]:
    """Sentences for a study of `size` people. There are none if nobody could wait for a site."""
    known = _Known.read(study)
    sites, measured, load = known.sites, known.measured, known.workload()
    if not load.replace_seconds:
        return []
    at_once = max(1, min(size, MOST_AT_ONCE))
    enough = _copies_words(copies_needed(load, at_once), sites, measured)
    lines = [
        f"For {people(at_once)} at once to wait less than a tenth of their working time, you need {enough}."
    ]
    if all(sites[name].recipes for name in load.replace_seconds):
        have = {name: len(sites[name].recipes) for name in load.replace_seconds}
        most, share = most_people(load, have), forecast(load, have, at_once).share
        fits = (
            f"{'at least' if most == MOST_PEOPLE else 'up to'} {people(most)} at once" if most else "nobody"
        )
        lines.append(
            f"You have {_copies_words(have, sites, measured)}, which is enough for {fits}; "
            f"{people(at_once)} would wait for {share:.0%} of their working time."
        )
    return [*lines, _basis(known, load)]


def workload(study: Study) -> Workload:
    return _Known.read(study).workload()


def _task_seconds(study: Study) -> list[float]:
    """For how long people have held their sites, once there are enough attempts."""
    humans = {player.id for player in study.players.all() if player.kind == "human"}
    seconds = [
        run.times.wall
        for run in study.runs.find(benchmark="web")
        if run.player_id in humans
        and run.purpose != "practice"
        and run.status in ("finished", "gave_up", "timed_out")
        and run.times.wall
    ]
    return seconds if len(seconds) >= _ENOUGH_RUNS else []


def _guessed_task_seconds() -> list[float]:
    """Skewed, as the times of tasks are."""
    shape = [math.exp(0.6 * z) for z in NormalDist().quantiles(40)]
    return [one * _PAPER_SECONDS * len(shape) / sum(shape) for one in shape]


def _copies_words(copies: Mapping[str, int], sites: Mapping[str, Site], measured: Measured) -> str:
    words = listed(
        [f"{number} {'copy' if number == 1 else 'copies'} of {name}" for name, number in copies.items()]
    )
    known = {name: appetite.memory for name, appetite in APPETITES.items()} | measured.memory
    if unknown := [name for name in copies if name not in known]:
        return f"{words} (the memory of {listed(unknown)} is not measured yet)"
    # The sites that are only read have one copy each.
    total = sum(known.get(name, 0) * copies.get(name, 1) for name in sites)
    if total < GB / 10:
        return f"{words} (under 0.1 GB of memory)"
    return f"{words} (about {total / GB:,.{0 if total >= 10 * GB else 1}f} GB of memory)"


def _basis(known: _Known, load: Workload) -> str:
    measured, done = known.measured, known.task_seconds
    replacing = [
        f"{name} {duration(math.ceil(seconds))} ({'measured' if measured.usual_seconds(name) else 'a guess'})"
        for name, seconds in load.replace_seconds.items()
    ]
    tasks = f"the times of {counted(len(done), 'attempt')}" if done else f"{_PAPER_SECONDS} s a task"
    return (
        f"This assumes {tasks}, arrivals within five minutes, and for a clean copy: {', '.join(replacing)}."
    )
