"""The figures for one group under one fingerprint."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean, median

from humanbase.analysis.agreement import Agreement, agreement
from humanbase.analysis.cohorts import Cohort, labelled
from humanbase.analysis.intervals import Interval, effective_size, rate_interval, score_interval
from humanbase.analysis.samples import Sample
from humanbase.analysis.standing import Rulings
from sessions import Run
from sessions.players import PlayerKind

SEVERAL_SITES = "several sites"


@dataclass(frozen=True)
class Rate:
    runs: int
    successes: int
    rate: float
    rate_interval: Interval | None


@dataclass(frozen=True)
class Group(Rate):
    group: str
    kind: PlayerKind
    benchmark: str
    conditions: str
    people: int | None
    items: int
    effective_runs: float
    unfinished: int
    worst_case_rate: float
    retries: int
    median_seconds: float | None

    @property
    def label(self) -> str:
        return labelled(self.group, self.kind)


@dataclass(frozen=True)
class CfoGroup(Group):
    """Means are of each person's own mean. `scores` lists those, and `score_median` is their median."""

    score: float
    score_interval: Interval | None
    score_median: float
    scores: list[float]
    net_score: float
    net_score_interval: Interval | None
    ownership: float
    months_survived: float
    past_surges: list[float]
    raised: float
    tool_calls_a_month: float
    closing_share: float
    funding_share: float
    passing_share: float


@dataclass(frozen=True)
class WebGroup(Group):
    """What an import did not bring is None."""

    by_site: dict[str, Rate]
    by_kind: dict[str, Rate]
    achievable: int
    called_impossible: int | None
    failed_on_form: int | None
    median_steps: float | None
    mean_write_requests: float | None
    agreement: Agreement | None


def describe(cohort: Cohort, rulings: Rulings) -> CfoGroup | WebGroup:
    outcomes = cohort.sample(rulings.succeeded)
    rate = _rate(cohort, outcomes)
    timed = (run for run in cohort.runs if run.times.wall and run.provenance.get("timed", True))
    common = Group(
        **vars(rate),
        group=cohort.name,
        kind=cohort.kind,
        benchmark=cohort.benchmark,
        conditions=cohort.conditions,
        people=outcomes.unit_count if cohort.kind == "human" else None,
        items=len(cohort.items),
        effective_runs=effective_size(outcomes),
        unfinished=cohort.unfinished,
        worst_case_rate=rate.successes / (rate.runs + cohort.unfinished),
        retries=sum(run.retry_of is not None for run in cohort.runs),
        median_seconds=None if cohort.kind == "policy" else _median(run.times.active for run in timed),
    )
    return _cfo(common, cohort) if cohort.benchmark == "cfo" else _web(common, cohort, rulings)


def _rate(cohort: Cohort, outcomes: Sample) -> Rate:
    one_person = cohort.kind == "human" and outcomes.unit_count == 1
    interval = None if one_person else rate_interval(outcomes)
    return Rate(len(cohort.runs), int(sum(outcomes.values)), outcomes.mean, interval)


def _cfo(common: Group, cohort: Cohort) -> CfoGroup:
    def sample(name: str) -> Sample:
        return cohort.sample(lambda run: run.result[name], by_unit=True)

    def monthly(name: str) -> float:
        return cohort.sample(
            lambda run: run.result[name] / max(1, run.result["months_played"]), by_unit=True
        ).mean

    scores, net_scores = sample("score"), sample("net_score")
    points = sorted(scores.unit_means())
    passed = [
        [run.result["survived"] or run.result["months_survived"] >= end for end in run.result["surge_ends"]]
        for run in cohort.runs
    ]
    return CfoGroup(
        **vars(common),
        score=scores.mean,
        score_interval=score_interval(scores),
        score_median=median(points),
        scores=points,
        net_score=net_scores.mean,
        net_score_interval=score_interval(net_scores),
        ownership=sample("ownership").mean,
        months_survived=sample("months_survived").mean,
        past_surges=[fmean(surge) for surge in zip(*passed, strict=True)],
        raised=sample("raised").mean,
        tool_calls_a_month=monthly("tool_calls"),
        closing_share=monthly("closings"),
        funding_share=monthly("funding_requests"),
        passing_share=monthly("passes"),
    )


def _web(common: Group, cohort: Cohort, rulings: Rulings) -> WebGroup:
    def split(key: Callable[[Run], str]) -> dict[str, Rate]:
        runs = defaultdict(list)
        for run in cohort.runs:
            runs[key(run)].append(run)
        parts = {name: cohort.only(runs[name]) for name in sorted(runs)}
        return {name: _rate(part, part.sample(rulings.succeeded)) for name, part in parts.items()}

    def known(name: str) -> list[float]:
        return [run.result[name] for run in cohort.runs if run.result.get(name) is not None]

    def flagged(name: str, runs: Iterable[Run]) -> int | None:
        return sum(bool(run.result.get(name)) for run in runs) if known(name) else None

    achievable = [run for run in cohort.runs if run.result.get("achievable")]
    failed = [run for run in cohort.runs if not rulings.succeeded(run)]
    return WebGroup(
        **vars(common),
        by_site=split(_site),
        by_kind=split(lambda run: run.result.get("kind", "unknown")),
        achievable=len(achievable),
        called_impossible=flagged("called_impossible", achievable),
        failed_on_form=flagged("failed_on_form", failed),
        median_steps=_median(known("steps")),
        mean_write_requests=fmean(writes) if (writes := known("write_requests")) else None,
        agreement=agreement(cohort.runs, rulings.succeeded) if cohort.kind == "human" else None,
    )


def _site(run: Run) -> str:
    sites: list[str] = run.result.get("sites") or ["unknown"]
    return sites[0] if len(sites) == 1 else SEVERAL_SITES


def _median(values: Iterable[float]) -> float | None:
    listed = list(values)
    return median(listed) if listed else None
