"""Sort a study's runs into those that may pool: one group, under one fingerprint."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property

from humanbase.analysis.samples import Sample
from humanbase.analysis.standing import UNFINISHED, Rulings, Standing
from sessions import Player, Run, Study
from sessions.players import PEOPLE, PlayerKind
from sessions.runs import Purpose

KIND_LABELS: dict[PlayerKind, str] = {
    "human": "",
    "model": "model",
    "external": "unsupervised",
    "policy": "scripted",
}
ITEM_NAMES: dict[str, str] = {"cfo": "seed", "web": "task"}


def labelled(name: str, kind: PlayerKind) -> str:
    """A group's name wherever it stands alone, so that a script is never taken for a person or a model."""
    return f"{name} ({KIND_LABELS[kind]})" if kind in ("policy", "external") else name


def topic(run: Run) -> str:
    """What a run shares with others besides its player: its seed, or its task's template."""
    return str(run.result.get("template") or f"item {run.item}")


@dataclass
class Cohort:
    """All people together, or one machine player. `runs` are those that count."""

    name: str
    kind: PlayerKind
    benchmark: str
    conditions: str
    runs: list[Run] = field(default_factory=list)
    repeats: list[Run] = field(default_factory=list)
    left_out: Counter[Standing] = field(default_factory=Counter)

    @property
    def label(self) -> str:
        return labelled(self.name, self.kind)

    @property
    def unfinished(self) -> int:
        return sum(self.left_out[standing] for standing in UNFINISHED)

    @cached_property
    def items(self) -> set[str]:
        return {run.item for run in self.runs}

    def sample(self, value: Callable[[Run], float], *, by_unit: bool = False) -> Sample:
        """For people the unit is the person, and for a machine the seed or the template."""
        topics = self._topics if self.kind == "human" and self.benchmark == "web" else None
        return Sample([value(run) for run in self.runs], self._units, topics, by_unit)

    def only(self, runs: list[Run]) -> "Cohort":
        return Cohort(self.name, self.kind, self.benchmark, self.conditions, runs)

    @cached_property
    def _topics(self) -> list[Hashable]:
        return [topic(run) for run in self.runs]

    @cached_property
    def _units(self) -> list[Hashable]:
        return [run.player_id for run in self.runs] if self.kind == "human" else self._topics


def gather(
    study: Study, rulings: Rulings, purposes: Collection[Purpose], *, exclusions: bool
) -> list[Cohort]:
    """People come first, then models, outside programs and scripts."""
    players = {player.id: player for player in study.players.all()}
    cohorts: dict[tuple[str, str], Cohort] = {}
    scripted: set[tuple[str, str, str]] = set()
    for run in study.runs.stream():
        player = players[run.player_id]
        name = _group_name(player)
        if (name, run.conditions) not in cohorts:
            cohorts[name, run.conditions] = Cohort(name, player.kind, run.benchmark, run.conditions)
        cohort = cohorts[name, run.conditions]
        standing = rulings.standing(run, purposes, exclusions=exclusions)
        if standing == "counted" and player.kind == "policy":
            # A script plays a seed the same way every time, so a second record of it is no new evidence.
            if (player.id, run.conditions, run.item) in scripted:
                continue
            scripted.add((player.id, run.conditions, run.item))
        if standing == "counted":
            cohort.runs.append(run)
            continue
        cohort.left_out[standing] += 1
        if standing == "repeat" and rulings.ending(run) == "counted":
            cohort.repeats.append(run)
    return sorted(cohorts.values(), key=lambda cohort: (list(KIND_LABELS).index(cohort.kind), cohort.name))


def _group_name(player: Player) -> str:
    return PEOPLE if player.kind == "human" else player.name
