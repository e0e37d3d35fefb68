"""Runs in words, for `replay`: the list of runs, and what happened in one."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from humanbase.analysis.standing import Rulings
from humanbase.benchmark.interface import Benchmark, find_benchmark
from humanbase.benchmark.run_data import was_skipped
from humanbase.errors import UserError
from humanbase.formats import printable
from humanbase.reports.blind import HIDDEN_PLAYER, under_review
from sessions import Player, Run, Study

HEADINGS = ("Run", "Player", "Item", "Purpose", "Ending")
_KINDS = {"human": "person", "model": "model", "policy": "scripted", "external": "outside program"}
_STATUSES = {
    "open": "still open",
    "gave_up": "gave up",
    "timed_out": "ran out of time",
    "abandoned": "abandoned",
    "technical_fault": "technical fault",
}


@dataclass
class Frame:
    """One step or month in the replay page. `lines` pairs a kind, such as "reasoning", with its text.

    `box`, `point` and `target` are drawn on the JPEG `picture`, in hundredths of its width and height.
    `width` is given for a small picture, in pixels, so that it is not stretched too far.
    """

    title: str
    seconds: float | None = None
    lines: list[tuple[str, str]] = field(default_factory=list)
    picture: bytes | None = None
    width: int | None = None
    box: tuple[float, float, float, float] | None = None
    point: tuple[float, float] | None = None
    target: tuple[float, float] | None = None
    details: dict[str, str] = field(default_factory=dict)


@dataclass
class Film:
    """A run in the replay page. `curve` is drawn above its frames, under the name `curve_title`.

    A reviewer must not learn who played, and sees only `blind_facts`.
    """

    frames: list[Frame]
    facts: dict[str, str] = field(default_factory=dict)
    curve: Sequence[float] = ()
    curve_title: str = ""
    blind_facts: dict[str, str] = field(default_factory=dict)

    def blinded(self) -> "Film":
        frames = [
            replace(
                frame, seconds=None, details={}, lines=[one for one in frame.lines if one[0] == "site_fault"]
            )
            for frame in self.frames
        ]
        return Film(frames, self.blind_facts)


class Replay:
    """How a benchmark's runs are put into words. Name a subclass in `Benchmark.replay` to say more."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark

    def item(self, study: Study, run: Run) -> str:
        return f"{study.runs.conditions(run.conditions).label} {self.benchmark.item_name} {run.item}"

    def ending(self, run: Run, grade: str | None = None) -> str:
        """`grade` is the one that holds after any ruling."""
        if was_skipped(run):
            return "skipped"
        return _STATUSES.get(run.status) or (grade or "ungraded").replace("_", " ")

    def lines(self, study: Study, run: Run) -> Iterator[str]:
        for event in study.runs.events(run.id):
            facts = (json.dumps(part, ensure_ascii=False) for part in (event.data, event.reply) if part)
            yield f"{event.times.on_task:7.1f} s  {event.kind:<10}  {' '.join(facts)}".rstrip()

    def film(self, study: Study, run: Run) -> Film:
        return Film([Frame("Events", lines=[("event", line) for line in self.lines(study, run)])])


def replay_of(run: Run) -> Replay:
    benchmark = find_benchmark(run.benchmark)
    return benchmark.extension(benchmark.replay, Replay)


def who(player: Player) -> str:
    return f"{player.name} ({_KINDS[player.kind]})"


@dataclass(frozen=True)
class ListedRun:
    run: Run
    who: str
    item: str
    ending: str
    is_blind: bool = False

    @property
    def cells(self) -> tuple[str, ...]:
        # A person's status lists the ids of their runs, so the id would say whose answer it is.
        id_, purpose = ("", "") if self.is_blind else (self.run.id, self.run.purpose)
        return id_, self.who, self.item, purpose, self.ending


def describe_runs(study: Study, runs: Sequence[Run]) -> list[ListedRun]:
    players, rulings = {player.id: who(player) for player in study.players.all()}, Rulings.of(study)
    blind = under_review(study, runs, rulings)
    return [
        ListedRun(run, HIDDEN_PLAYER, words.item(study, run), _blind_ending(run, rulings), is_blind=True)
        if run.id in blind
        else ListedRun(
            run, players[run.player_id], words.item(study, run), words.ending(run, rulings.grade(run))
        )
        for run, words in zip(runs, map(replay_of, runs), strict=True)
    ]


def _blind_ending(run: Run, rulings: Rulings) -> str:
    return "tried again" if run.id in rulings.retried else "needs review"


def list_runs(study: Study) -> list[ListedRun]:
    """People first and scripted policies last, each with the newest run on top.

    Runs under review come before them, in the order of their random ids.
    """
    order = {"human": 0, "model": 1, "external": 1, "policy": 2}
    place = {player.id: order[player.kind] for player in study.players.all()}
    runs = sorted(study.runs.stream(), key=lambda run: run.started_at, reverse=True)
    listed = describe_runs(study, sorted(runs, key=lambda run: place[run.player_id]))
    return sorted(listed, key=lambda one: (0, one.run.id) if one.is_blind else (1, ""))


def named_runs(study: Study, run_ids: Sequence[str]) -> list[Run]:
    runs = [study.runs.get(run_id) for run_id in run_ids]
    if len({run.benchmark for run in runs}) > 1:
        raise UserError("Those runs are of different benchmarks; name two of a kind, or only one.")
    return runs


def listing_text(listed: Sequence[ListedRun]) -> str:
    rows = [HEADINGS, *(entry.cells for entry in listed)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(printable("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows)


def run_text(study: Study, run: Run) -> str:
    (entry,) = describe_runs(study, [run])
    heading = f"Run {run.id}: {entry.who}; {entry.item}; {entry.ending}"
    if entry.is_blind:
        film = replay_of(run).film(study, run).blinded()
        lines = [f"{name}: {fact}" for name, fact in film.facts.items() if fact]
        lines += [frame.title for frame in film.frames]
    else:
        lines = list(replay_of(run).lines(study, run))
    return "\n".join(map(printable, (heading, *lines)))
