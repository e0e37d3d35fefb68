"""Answer `study power`: the gaps that a design finds, and the designs that find a gap."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import copysign
from statistics import median

from humanbase.amounts import AmountError
from humanbase.analysis.comparison import Section, compare
from humanbase.analysis.power import detectable_gap, people_needed, power, studies_within
from humanbase.analysis.simulated import Design, Players
from humanbase.benchmark.interface import Benchmark
from humanbase.benchmark.outcomes import ceilings_of
from humanbase.coordination.planning.more_trials import UnitCosts, which_is_cheaper
from humanbase.coordination.planning.power_question import (
    PowerQuestion,
    known_figures,
    outcome_asked_about,
    stated_gap,
    with_planned_trials,
    with_usual_mean,
)
from humanbase.errors import UserError
from humanbase.formats import counted, duration, number, people, percent
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.notation import gap_notation, notation
from humanbase.reports.power import assume, how_trials_vary, what_it_detects
from sessions import Study
from sessions.people.hours import hours_rows
from sessions.people.person import is_pilot, participants

_SIZES = (5, 8, 12, 20, 30, 50)
USUAL_SIZE = 8
_MOST_RUNS = 600
_MORE_TRIALS = 5
# A smaller gain in the gap that is found may be the simulation's own noise.
_LEAST_GAIN = 0.07
# In simulated runs: for the main figures, and for each row of a table.
_EFFORT, _ROW_EFFORT = 125_000, 40_000


@dataclass(frozen=True)
class _Items:
    """The cluster of each item in a pool, and how many a person gets. Without a pool, nobody shares."""

    per_person: int
    clusters: tuple[str, ...] | None

    def design(self, size: int) -> Design:
        if self.clusters:
            return Design.assigned(size, self.per_person, self.clusters)
        return Design.unshared(size, self.per_person)

    def people_for(self, players: Players, gap: float, chance: float, effort: int) -> int | None:
        return people_needed(players, self.design, gap, chance, effort, self.most_people)

    @property
    def most_people(self) -> int:
        """Beyond ten people for each item, more of them add almost nothing."""
        runs = min(_MOST_RUNS, 10 * len(self.clusters)) if self.clusters else _MOST_RUNS
        return max(20, runs // self.per_person)


def plan(study: Study, question: PowerQuestion, about: Benchmark | None = None) -> list[str]:
    """Lines to print. `AmountError` means that the question itself is at fault."""
    benchmark, declared = outcome_asked_about(study, question, about)
    outcome = declared.measure
    gap = stated_gap(question.gap, declared) if question.gap else None
    if question.cheapest and not gap:
        raise AmountError("--cheapest needs a --gap to find.")
    pool, item, report = benchmark.pool(study), benchmark.item_name, report_of(benchmark)
    clusters = report.item_clusters(study)
    per_person = min(pool.per_person, len(pool.items), report.most_counted_runs(study) or pool.per_person)
    items = _Items(per_person, tuple(clusters.get(each, each) for each in pool.items))
    section = _section(study, benchmark, question.against)
    known, written = known_figures(question, section, outcome, per_person), gap_notation(outcome)
    if not (section or outcome.is_rate):
        known = replace(
            known, ceiling=ceilings_of(benchmark, [outcome], benchmark.conditions(study)).get(outcome.name)
        )
    known = with_planned_trials(with_usual_mean(known, benchmark, outcome), study, question)
    players, assumed = assume(benchmark, declared, known, per_person, gap or 0)
    if gap:
        _check_possible(players, gap)
    invited = sum(not is_pilot(person) for person in participants(study))
    size, chance = question.people or (invited if invited > 1 else USUAL_SIZE), question.chance
    design, groups = items.design(size), len(set(items.clusters or ()))
    alike = f", in {groups} groups of similar ones" if groups < len(pool.items) else ""
    found = _both_ways(players, design, chance, _EFFORT)
    times = "once" if players.trials == 1 else f"{players.trials} times"
    lines = [
        f"The protocol has {counted(len(pool.items), item)}{alike}. Each person has {per_person} that "
        f"count{'s' * (per_person == 1)}, and the machine plays each {item} {times}. {assumed}",
        "",
        what_it_detects(outcome, size, *found, chance),
    ]
    if not known.scripted:
        costs = UnitCosts.of(study, benchmark, section, question.against)
        lines.append(_more_trials(items, design, players, found, chance, costs))
        lines[0] += f" {how_trials_vary(players, known, item)}" * (players.trials == 1)
    if question.brief:
        return lines
    if gap:
        studies = studies_within(design, _EFFORT)
        needed = items.people_for(players, gap, chance, _ROW_EFFORT * 2)
        too_few = f"Even {items.most_people} people are too few on these {item}s."
        too_few += "" if question.cheapest else " `--cheapest` tries other designs."
        lines.append(
            f"With {people(size)}, a gap of {written(gap)} is found with a chance of "
            f"{percent(round(power(players, design, gap, studies), 2))} (in {studies:,} simulated studies). "
            + (f"A chance of {percent(chance)} needs about {people(needed)}." if needed else too_few)
        )
        lines += () if known.scripted else _other_machines(players, design, gap, studies)
    if gap and question.cheapest:
        return [*lines, "", *_cheapest(study, benchmark, section, items, players, gap, chance)]
    lines += ["", f"The gap that is found with a chance of {percent(chance)}, at the 5% level:"]
    lines.append(f"People  {'People ahead':<14}Machine ahead")
    for each in sorted({*_SIZES, size}):
        row = found if each == size else _both_ways(players, items.design(each), chance, _ROW_EFFORT)
        ahead, behind = ("none" if lead is None else written(lead) for lead in row)
        lines.append(f"{each:>6,}  {ahead:<14}{behind}")
    return [
        *lines,
        "",
        "Simulated studies, put through the test of `compare`, give these figures, so they are approximate.",
    ]


def _both_ways(
    players: Players, design: Design, chance: float, effort: int
) -> tuple[float | None, float | None]:
    ahead, behind = (detectable_gap(players, design, chance, effort, sign) for sign in (1, -1))
    return ahead, behind


def _other_machines(players: Players, design: Design, gap: float, studies: int) -> Iterator[str]:
    """The chance of finding the gap against a script, and with more trials."""

    def chance(other: Players) -> str:
        return percent(round(power(other, design, gap, studies), 2))

    if players.outcome.kind == "score" and not players.by_wins:
        ours, theirs = players.ceilings
        script = replace(players, ceilings=(ours, replace(theirs, scripted=True)), trials=1)
        yield (
            "That is against a model, which may now and then find the best way to play. Against a "
            f"script, the chance is {chance(script)}."
        )
    more = _with_more_trials(players)
    yield f"With {more.trials} trials of the model, that gap's chance is {chance(more)}."


def _with_more_trials(players: Players) -> Players:
    return replace(players, trials=max(_MORE_TRIALS, 2 * players.trials))


def _more_trials(
    items: _Items,
    design: Design,
    players: Players,
    found: tuple[float | None, float | None],
    chance: float,
    costs: UnitCosts,
) -> str:
    """What more trials would find, and how many more people would do as well."""
    more = _with_more_trials(players)
    sign, now = (-1, found[1]) if found[1] and not found[0] else (1, found[0])
    gap = detectable_gap(more, design, chance, _ROW_EFFORT * 2, sign)
    little = f"Raising the machine's trials to {more.trials} would add little, so spend on people first."
    if gap is None or (now and gap > (1 - _LEAST_GAIN) * now):
        return little
    side = "people" if sign > 0 else "the machine"
    gain = f"With {more.trials} trials, a lead of {gap_notation(players.outcome)(gap)} for {side} is found."
    if (needed := items.people_for(players, sign * gap, chance, _ROW_EFFORT)) is None:
        return f"{gain} More people on the same items cannot do that, so add trials or items."
    if needed <= design.people:
        return little
    runs = (more.trials - players.trials) * len(set(design.item.tolist()))
    cheaper = which_is_cheaper(runs, needed - design.people, costs)
    return f"{gain} Without them, that takes about {people(needed)}. {cheaper}"


def _check_possible(players: Players, gap: float) -> None:
    widest, outcome = players.widest_gap(1 if gap > 0 else -1), players.outcome
    if widest is not None and abs(gap) > widest * (1 + 1e-9) + 1e-9:
        side = "above" if outcome.direction * gap > 0 else "below"
        limit = notation(outcome)(players.machine_mean + copysign(widest, outcome.direction * gap))
        raise UserError(
            f"A gap of {gap_notation(outcome)(gap)} would put people {side} {limit}; name a smaller one."
        )


def _section(study: Study, benchmark: Benchmark, against: str | None) -> Section | None:
    for section in compare(study, ["pilot"]).sections:
        machines = [one.name for one in section.cohorts if not one.people]
        if section.benchmark is benchmark and against in (None, *machines):
            return section
    if against:
        raise UserError(f"No run by {against!r} counts here; `humanbase compare` lists the players.")
    return None


def _cheapest(
    study: Study,
    benchmark: Benchmark,
    section: Section | None,
    items: _Items,
    players: Players,
    gap: float,
    chance: float,
) -> Iterator[str]:
    """Fewer or more items for each person, from the protocol's pool and from the widest one."""
    item, widest = benchmark.item_name, tuple(report_of(benchmark).item_clusters(study).values())
    pools = [items.clusters]
    if benchmark.items_are_seeds:
        pools.append(None)
    elif len(widest) > len(items.clusters or ()):
        pools.append(widest)
    counts = sorted({max(1, round(items.per_person * times)) for times in (0.5, 1, 2, 4)})
    most = report_of(benchmark).most_counted_runs(study) or counts[-1]
    options = [_Items(n, pool) for pool in pools for n in counts if n <= min(most, len(pool) if pool else n)]
    timed = _times(study, section)
    each_run, to_start = timed or (1, 1)
    rows = []
    for option in options:
        if size := option.people_for(players, gap, chance, _ROW_EFFORT):
            runs = size * option.per_person
            used = min(runs, len(option.clusters)) if option.clusters else runs
            rows.append((size * to_start + runs * each_run, size, option.per_person, used, runs))
    if not rows:
        yield f"No design that was tried finds this gap with a chance of {percent(chance)}."
        return
    unit = "Hours" if timed else "Cost"
    headings = ["People", f"{item.capitalize()}s each", f"Different {item}s", "Runs", unit]
    widths = [max(6, len(heading)) for heading in headings]
    yield "  ".join(map(str.rjust, headings, widths))
    for cost, *figures in sorted(rows):
        cells = [*(f"{figure:,}" for figure in figures), number(cost / 3600 if timed else cost)]
        yield "  ".join(map(str.rjust, cells, widths))
    _, size, per_person, used, _ = min(rows)
    basis = (
        f"Hours use medians so far: {duration(each_run)} a run, and {duration(to_start)} for the rest."
        if timed
        else "No times are on record, so the cost counts each run, and one more for each person's tutorial."
    )
    yield ""
    yield f"The cheapest design has {people(size)}, each with {per_person} of {counted(used, item)}. {basis}"


def _times(study: Study, section: Section | None) -> tuple[float, float] | None:
    """The seconds for one run, and for all else that a person is paid for."""
    if not (section and section.humans and section.humans.median_seconds):
        return None
    in_runs: Counter[str] = Counter()
    for run in (run for run in study.runs.stream() if run.purpose in ("scored", "pilot")):
        in_runs[run.player_id] += round(run.times.active)
    paid = {row.player: row.payable_seconds for row in hours_rows(study)}
    rest = [paid.get(study.players.get(one).name, 0) - in_runs[one] for one in set(section.humans.players)]
    return section.humans.median_seconds, max(0, median(rest))
