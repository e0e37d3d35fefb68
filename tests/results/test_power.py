from itertools import product
from statistics import stdev

import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from humanbase.amounts import AmountError
from humanbase.analysis.differences import rate_difference
from humanbase.analysis.intervals import Sample
from humanbase.analysis.power import detectable_gap, people_needed, single_run_power, t_power
from humanbase.errors import UserError
from humanbase.reports.power_plan import PowerQuestion, plan


def told(study, **question):
    return " ".join(plan(study, PowerQuestion(**question)))


@pytest.mark.parametrize("people", [2, 5, 8, 200])
def test_the_t_test_has_the_power_that_statsmodels_gives(people):
    gap = detectable_gap(t_power(30), people, 0.8, 3000)
    assert TTestPower().power(gap / 30, people, 0.05) == pytest.approx(0.8, abs=1e-3)


def test_the_people_needed_are_the_fewest_that_suffice():
    assert people_needed(t_power(30), 15, 0.8) == int(TTestPower().solve_power(0.5, None, 0.05, 0.8)) + 1
    assert people_needed(t_power(30), 0.01, 0.8) is None


def test_survival_power_is_the_chance_of_the_verdict_itself():
    people, ours, theirs, chance = 8, 0.9, 0.25, 0
    pairs = [(1, 1), (1, 0), (0, 1), (0, 0)]
    odds = [(ours if a else 1 - ours) * (theirs if b else 1 - theirs) for a, b in pairs]
    for table in (each for each in product(range(people + 1), repeat=4) if sum(each) == people):
        played = [pair for pair, times in zip(pairs, table, strict=True) for _ in range(times)]
        sample = Sample([a for a, _ in played], range(people), range(people))
        if rate_difference(sample, [b for _, b in played]).verdict == "people_ahead":
            chance += stats.multinomial.pmf(table, people, odds)
    assert single_run_power(theirs)(people, ours - theirs) == pytest.approx(chance)


def test_a_stated_spread(cli, study):
    (study.folder / "study.toml").write_text('cfo.seeds = "1-4"', encoding="utf-8")
    printed = " ".join(
        cli("study", "power", "--spread", "30M", "--gap", "$15M", "--people", 8).stdout.split()
    )
    assert "With 8 people, a gap in score of $34.7M or more" in printed
    assert "A gap of $15.0M needs 34 people" in printed
    assert "the protocol has 4 seeds" in printed
    assert (
        "for millions, write 30M" in cli("study", "power", "--outcome", "score", "--sd", 30, expect=2).stderr
    )


def test_the_spread_and_the_rate_come_from_the_record(known):
    spread = stdev([50, 200, 150, 120, 0, 0])
    assert f"${spread:.1f}M (6 people against model-a" in told(known, outcome="score")
    assert "survival is 29% (7 runs by model-a)" in told(known)
    assert "survival is 0% (6 runs by never (scripted))" in told(known, against="never")


def test_an_empty_study_says_what_it_assumes_or_lacks(study):
    assert "26% (the published mean" in told(study)
    assert "With 3 people, no gap in survival is found" in told(study, people=3)
    with pytest.raises(UserError, match="state one with `--spread`"):
        told(study, outcome="success")
    with pytest.raises(UserError, match="No run by 'nobody'"):
        told(study, against="nobody")
    with pytest.raises(UserError, match="above 100%"):
        told(study, rate="50%", gap="60%")


@pytest.mark.parametrize(
    "question",
    [
        {"spread": "15%"},
        {"rate": "0.25"},
        {"gap": "-5%"},
        {"outcome": "score", "spread": "nan"},
        {"outcome": "success", "spread": "0"},
        {"outcome": "months_survived", "spread": "a year"},
    ],
)
def test_what_cannot_be_meant_is_refused(study, question):
    with pytest.raises(AmountError, match="--"):
        told(study, **question)
