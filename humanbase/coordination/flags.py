"""What the coordinator should look into. A flag never changes a result, and can be dismissed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.run_data import FAILED_AFTER_BREAK
from humanbase.formats import counted, listed
from humanbase.participants.exposure import Exposure
from sessions import Player, Run, Study, StudyError
from sessions.people.answers import tries
from sessions.people.assignment import parts_of
from sessions.people.person import assigned_purpose
from sessions.people.rulings import Exclusion, GradeRuling, checked_reason, is_unruled_fault
from sessions.protocol.questions import AIDS, OUTSIDE_HELP
from sessions.record.records import Fact

LONG_IDLE_SECONDS = 600
EXCLUDED, REPORTED_FAULT, AWAY = "excluded", "reported fault", "away"
# These end with a ruling, and so cannot be dismissed.
_RULED_ON = (EXCLUDED, REPORTED_FAULT)
MEANINGS = {
    "implausibly fast": "The run took less active time than the protocol's fast_below_seconds allows.",
    "long idle": "The run had ten minutes or more of idle time. That is neither task time nor paid.",
    "outside help": "They said at the end that someone or something helped. Check it against allowed_aids.",
    "earlier exposure": "They may have known an item before they began it.",
    FAILED_AFTER_BREAK: "They were cut off, or had to start again. The replay shows whether it mattered.",
    AWAY: "They have not finished, and were not seen for a week. Releasing them frees their items.",
}


@dataclass(frozen=True)
class Flag:
    """`about` has the ids of the runs that raised it, or else what is known of the person."""

    name: str
    about: Sequence[str] = ()
    in_runs: bool = False
    label: str = ""

    def __str__(self) -> str:
        return self.label or self.name + f" ({counted(len(self.about), 'run')})" * self.in_runs

    @property
    def is_dismissable(self) -> bool:
        return self.name not in _RULED_ON


@dataclass(frozen=True)
class Dismissal(Fact):
    """Under a player's id. It covers only what it is `about`, so a new cause raises the flag again."""

    kind = "dismissal"
    flag: str
    about: list[str]
    reason: str
    undone: bool = False


def dismiss(study: Study, player: Player, flag: Flag, reason: str) -> None:
    if not flag.is_dismissable:
        raise StudyError(f"The flag {flag.name!r} ends with a ruling, so it cannot be dismissed.")
    Dismissal(flag.name, list(flag.about), checked_reason(reason)).add(study, player.id, player.id)


def raise_again(study: Study, player: Player, name: str) -> None:
    """Undo every dismissal of this flag. They stay on record."""
    if name not in (names := sorted({one.flag for one in dismissals(study, player.id)})):
        others = f"choose among {listed(names)}" if names else "none of their flags is"
        raise StudyError(f"The flag {name!r} of {player.name} is not dismissed; {others}.")
    Dismissal(name, [], "", undone=True).add(study, player.id, player.id)


def dismissals(study: Study, player_id: str) -> list[Dismissal]:
    """Those that hold."""
    holding: list[Dismissal] = []
    for one in Dismissal.history(study, player_id):
        holding = [each for each in holding if each.flag != one.flag] if one.undone else [*holding, one]
    return holding


class Flags:
    """It reads only the rows of the player whom it is asked about."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def of_person(self, player: Player, runs: Sequence[Run]) -> list[Flag]:
        """`runs` are all of theirs."""
        in_runs = defaultdict(list)
        for run in (run for run in runs if run.purpose == assigned_purpose(player)):
            # A flag is shown with its person and its item, so it waits for the blind review.
            if (names := self.of_run(run)) and not awaits_review(self._study, run):
                for name in names:
                    in_runs[name].append(run.id)
        aids = [one.answer for one in tries(self._study, player, "exit", AIDS)[-1:]]
        known = {
            "earlier exposure": self.exposures(player),
            "outside help": [f"answered: {aid}" for aid in aids if aid in OUTSIDE_HELP],
        }
        raised = [
            *([Flag(EXCLUDED)] if self._is_excluded(player.id) else []),
            *(Flag(name, ids, in_runs=True) for name, ids in in_runs.items()),
            *(Flag(name, about) for name, about in known.items() if about),
        ]
        return self.not_dismissed(player, raised)

    def not_dismissed(self, player: Player, raised: list[Flag]) -> list[Flag]:
        dismissed = dismissals(self._study, player.id) if raised else []
        gone = {(one.flag, each) for one in dismissed for each in one.about}
        left = [(flag, [each for each in flag.about if (flag.name, each) not in gone]) for flag in raised]
        return [Flag(one.name, about, one.in_runs) for one, about in left if about or not one.about]

    def of_run(self, run: Run) -> list[str]:
        if self._is_excluded(run.id):
            return [EXCLUDED]
        benchmark = find_benchmark(run.benchmark)
        ended_by_player = run.status in ("finished", "gave_up")
        raised = {
            REPORTED_FAULT: is_unruled_fault(self._study, run),
            "implausibly fast": ended_by_player
            and run.times.active < benchmark.fastest_plausible(self._study, run),
            "long idle": run.times.idle >= LONG_IDLE_SECONDS,
        }
        own = benchmark.result.of(run).flags if run.result else []
        return [flag for flag, holds in raised.items() if holds] + own

    def exposures(self, player: Player) -> list[str]:
        items = [(part.benchmark, item) for part in parts_of(self._study, player) for item in part.items]
        ways = [how for item in items for how in Exposure.of_item(self._study, player, *item)]
        return list(dict.fromkeys(ways))

    def _is_excluded(self, key: str) -> bool:
        exclusion = Exclusion.latest(self._study, key)
        return exclusion is not None and exclusion.excluded


def awaits_review(study: Study, run: Run) -> bool:
    ruling = GradeRuling.latest(study, run.id)
    return (ruling.grade if ruling else find_benchmark(run.benchmark).verdict(run)) == "needs_review"


def awaiting_review(study: Study) -> list[Run]:
    """Answers that no grader could settle, and nobody has ruled on. No flag says whose they are."""
    return [run for run in study.runs.find() if awaits_review(study, run)]
