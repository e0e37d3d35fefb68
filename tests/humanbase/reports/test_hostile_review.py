"""What a reviewer checks and asks next. Expected figures come from pandas, scipy and statsmodels."""

import io
import json
import re

import pytest
from lxml import html as lxml_html
from rich.console import Console
from scipy import stats

from humanbase.analysis.background import POOLED, Trait
from humanbase.analysis.comparison import compare
from humanbase.analysis.participant_flow import participant_flow
from humanbase.formats import number, p_value
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.breakdowns import breakdown_tables
from humanbase.reports.caveats import caveats
from humanbase.reports.checklist import checklist
from humanbase.reports.headline import headline as headline_of
from humanbase.reports.methods import methods
from humanbase.reports.report import html
from humanbase.reports.tables import pairs_table
from humanbase.reports.terminal import comparison_view
from sessions import Study
from sessions.people.reviews import Reviewer
from sessions.people.rulings import GradeRuling
from tests.support import reference_statistics as reference
from tests.support.made_up_runs import M, cfo_run, groups, model, person, scenario, web_run


@pytest.fixture(scope="module")
def page(filled):
    return lxml_html.fromstring(html(filled, compare(filled)))


def words(element):
    return " ".join(" ".join(element.xpath(".//text()[not(ancestor::style)]")).split())


def told(study):
    return " ".join(methods(study, compare(study), participant_flow(study)))


def with_protocol(study, text):
    (study.folder / "study.toml").write_text(text, encoding="utf-8")
    return Study(study.folder)


def play(study, player, passes, fails=(), **more):
    for task in (*passes, *fails):
        web_run(study, player, task, "pass" if task in passes else "fail", **more)


def test_the_headline_is_about_the_strongest_machine_that_played_most_items(filled):
    (section,) = compare(filled).sections
    shared = filled.counted.query("task not in (15, 20)")
    assert (section.leading_pair.machine.name, section.leading_pair.items) == ("strong", 18)
    assert section.leading_pair.primary.gap == pytest.approx(
        shared.passed.mean() - (shared.task <= 10).mean()
    )
    assert "People did better" not in headline_of(section)
    assert "with strong (unsupervised), because it did best on the people's tasks" in told(filled)


def test_the_protocol_may_name_the_comparison_and_the_methods_say_when_it_did(study):
    with with_protocol(study, 'compare_with = "weak"') as planned:
        play(planned, person(planned), (1, 2), (3, 4))
        play(planned, model(planned, "lucky"), (1, 2))
        assert "lucky, because it played the most of the people's tasks, though no model" in told(planned)
        comparison = compare(planned)
        assert "The protocol names weak for the headline" in " ".join(
            caveats(comparison, comparison.sections[0])
        )
        play(planned, model(planned, "weak"), (), (1, 2, 3, 4))
        play(planned, model(planned, "fair"), (1,), (2, 3))
        assert "with weak, because the protocol named it before people played" in told(planned)
    with with_protocol(study, 'compare_with = ["absent", "lucky"]') as changed:
        assert "with lucky, because the protocol named it after people had begun" in told(changed)
    with with_protocol(study, "") as silent:
        assert "with fair, because it did best" in told(silent)


def test_the_worst_case_is_over_every_assigned_item_once(filled, page):
    people, strong, _ = groups(filled)
    assert (filled.counted.passed.sum(), len(filled.counted)) == (69, 106)
    assert (people.rate, people.worst_case_rate, strong.worst_case_rate) == (69 / 106, 69 / 120, 10 / 20)
    assert "counting 14 assigned tasks without a result as failed, success is 58% (69 of 120)" in words(page)
    opening = words(page).partition("Published figures")[0]
    assert "no result for 14 assigned tasks: 14 were not finished" in opening
    assert "over all that they were assigned is 58%" in opening


def test_each_sentence_of_the_methods_changes_with_the_record(study):
    """Each step brings its sentences in, and none of them was there before."""
    ana, bo, outside = person(study), person(study), study.players.ensure("external", "outside")

    def brings(*sentences, drops=()):
        nonlocal before
        comparison, flow = compare(study), participant_flow(study)
        entries = checklist(study, comparison, flow, background="")["Execution"]
        now = " ".join([told(study), *(entry.answer for entry in entries)])
        assert [(text in before, text in now) for text in sentences] == [(False, True)] * len(sentences), now
        assert [(text in before, text in now) for text in drops] == [(True, False)] * len(drops), now
        before = now

    before = ""
    wrong = web_run(study, ana, 1, "fail", provenance={"grader": "ours 1"})
    web_run(study, bo, 3, "pass")
    brings(
        "2 runs got a first grade here, from ours 1",
        "No counted run has a ruling",
        "no time limit",
        "the unit of analysis is the person",
        "2 had no tutorial",
    )
    GradeRuling("pass", "Right after all").add(study, wrong.id, ana.id)
    brings("overruled 1 of the grader's verdicts", drops=["No counted run has a ruling"])
    web_run(study, ana, 9, "pass", purpose="practice")
    web_run(study, bo, 9, None, purpose="practice", status="gave_up")
    brings("1 finished the tutorial and 1 skipped or gave up the tutorial", drops=["had no tutorial"])
    web_run(study, ana, 5, None, status="timed_out", provenance={"time_limit_seconds": 600})
    brings(
        "pools their runs",
        "effective sample size",
        "10 min for people",
        "holds for 1 run",
        drops=["no time limit", "the unit of analysis is the person"],
    )
    assert "2 runs got a first grade here" in before
    play(study, outside, (1,), (3, 5), provenance={"graded_elsewhere": True})
    brings(
        "3 imported runs came with a grade",
        "not on record for outside",
        "does not say what was given to outside",
        "Gaps are paired",
    )
    assert "our agent" not in before
    play(study, model(study), (3,), (1, 5), provenance={"step_limit": 30, "judge": "judge-1"})
    brings(
        "our agent",
        "Holm's correction covers the tests against 2",
        "30 steps for model-a",
        "judged by the model judge-1",
    )
    doubtful = [web_run(study, bo, task, "needs_review") for task in (7, 11, 13, 15)]
    brings("no result for 4 assigned tasks")
    with with_protocol(study, "reviewers = 2") as two:
        for name, grades in (("Ana", "pass pass fail fail"), ("Bo", "pass pass fail pass")):
            for run, grade in zip(doubtful, grades.split(), strict=True):
                Reviewer(two, name).rule(run, grade, "", undecided=True)
        # Of 8 opinions 5 are passes, and one pair differs: alpha = 1 - (2 / 8) / (2 * 5 * 3 / (8 * 7)).
        agreed = (
            "4 answers without seeing the other's opinion, and agreed on 3 (75%; Krippendorff's alpha 0.53)"
        )
        brings(agreed, "decided 3 that the grader had left open", "Of 1 disagreement, 0 had been settled")
        Reviewer(two, "Cy", settles=True).rule(doubtful[-1], "fail", "No", undecided=True)
        brings("Of 1 disagreement, 1 had been settled", drops=["no result for"])


def test_the_rule_on_repeats_is_stated_only_where_the_surges_are_fixed(study):
    cfo_run(study, person(study), 1, conditions=scenario("shuffled", spread=1))
    assert "first run counts" not in told(study)
    cfo_run(study, person(study), 1)
    assert "first run counts" in told(study)


def test_two_figures_for_one_thing_are_explained_and_rounding_is_no_error(filled, study):
    shared = filled.counted.query("task not in (15, 20)")
    headline = headline_of(compare(filled).sections[0])
    assert f"strong (unsupervised) {(shared.task <= 10).mean():.0%}:" in headline
    assert "56% for strong; here only shared tasks count, each as often as people played it" in headline
    play(study, person(study), (1, 3), (5,))
    play(study, model(study), (1,), (3, 5))
    assert "67% of attempts and model-a 33%: a gap of 33 points, worked out before rounding" in headline_of(
        compare(study).sections[0]
    )
    assert (number(4 / 132), number(0), p_value(0.04996)) == ("0.03", "0", "p = 0.0499")


def test_nothing_typed_appears_and_small_groups_are_pooled(filled, page):
    text = words(page)
    assert not re.search("Quillfeather|1,?990|Weekly|Never", text)
    assert "Median 6, from 1 to 11. Left out: 1 answer outside the question's bounds" in text
    # The two who answered Weekly are too few even as a pool, so it takes in the four who answered Never.
    assert f"Daily (6); {POOLED} (6)" in text or f"{POOLED} (6); Daily (6)" in text
    trait = Trait("q", "Q", "background", dict(zip("abcdefg", "xxxxyzw", strict=True)), set())
    assert list(trait.labels("abcdefg", 3).values()) == ["x"] * 4 + [POOLED] * 3


def test_people_are_split_by_an_answer_a_number_or_a_roster_column(filled, page, cli):
    found = json.loads(
        cli(
            "compare", "--json", "--by", "ai_use", "--by", "years", "--by", "Team", "--study", filled.folder
        ).stdout
    )
    rows = {row["answer"]: row for row in found["by"]}
    assert set(rows) == {
        "Daily",
        "Never",
        "Weekly",
        "6 or less",
        "more than 6",
        "no answer",
        "north",
        "south",
    }
    for use, part in filled.counted.groupby("use"):
        shared = part.query("task not in (15, 20)")
        assert (rows[use]["people"], rows[use]["runs"]) == (part.person.nunique(), len(part))
        assert rows[use]["gap"] == pytest.approx(shared.passed.mean() - (shared.task <= 10).mean())
    daily = filled.counted.query("use == 'Daily'")
    interval = reference.clustered_wilson(daily.passed, daily.person, (daily.task + 1) // 2)
    assert rows["Daily"]["rate_interval"] == pytest.approx(interval)
    assert "By group: team" in words(page)
    refusal = cli("compare", "--by", "role", "--study", filled.folder, expect=1).stderr
    assert "cannot be grouped by 'role'" in refusal
    assert "has: ai_use, team and years" in refusal


def test_the_tables_by_task_person_order_confidence_and_time(filled, page, cli):
    (found,) = json.loads(cli("compare", "--json", "--details", "--study", filled.folder).stdout)["details"]
    runs = filled.counted
    for table, key, column in (
        ("items", "item", "task"),
        ("people", "player", "person"),
        ("order", "place", "place"),
        ("confidence", "confidence", "confidence"),
    ):
        assert {row[key]: (row["successes"], row["runs"], row["median_seconds"]) for row in found[table]} == {
            str(name): (part.passed.sum(), len(part), part.seconds.median())
            for name, part in runs.groupby(column)
        }
    series = [list(part.passed) for _, part in runs.groupby("person")]
    changes = [
        (sum(each[-(len(each) // 2) :]) - sum(each[: len(each) // 2])) / (len(each) // 2) for each in series
    ]
    test = stats.ttest_1samp(changes, 0)
    assert (*found["learning"]["interval"], found["learning"]["p"]) == pytest.approx(
        (*test.confidence_interval(), test.pvalue)
    )
    quickest = runs.groupby("task").seconds.median().nsmallest(5).index
    assert sorted(map(int, found["time"][0]["items"])) == sorted(quickest)
    assert [band["machines"]["strong"] for band in found["time"]] == [1, 1, 0, 0]
    titles = {
        "By task",
        "By person",
        "Confidence against success",
        "Success against time",
        "Success by the time that people took",
    }
    assert titles <= set(page.xpath("//h3/text()"))


@pytest.mark.parametrize(
    ("margin", "behind", "said"),
    [
        (30, 1, "lies within the margin of 30 points, so the two match"),
        (5, 1, "a match cannot be concluded"),
        (5, 15, "so the two do not match"),
    ],
)
def test_a_match_is_concluded_only_within_the_margin(study, margin, behind, said):
    with with_protocol(study, f"equivalence_margin.survival = {margin}") as planned:
        for seed in range(20):
            cfo_run(planned, person(planned), seed, "p", score=M * (seed < 16))
            cfo_run(planned, model(planned), seed, "p", score=M * (behind <= seed < 16))
        (section,) = compare(planned).sections
        assert f"within {margin} points of zero. That margin was set before people played" in told(planned)
    low, high = reference.newcombe(16 - behind, behind, 0, 4)
    assert section.leading_pair.equivalent == (max(-low, high) < margin / 100)
    assert said in headline_of(section)


def test_the_page_opens_plainly_explains_its_terms_and_points_to_no_file(page, known):
    opening = page.find_class("headline")[0]
    assert (len(opening.xpath(".//div[@role='img']")), "p =" in words(opening)) == (1, False)
    simulation = lxml_html.fromstring(html(known, compare(known)))
    for document in (page, simulation):
        assert not re.search(r"\.(toml|md|py)\b|`|--[a-z]|humanbase (study|run)", words(document))
        terms = document.xpath("//dl[@class='terms']//dt/text()")
        assert len(terms) == len(set(terms))
    assert {"Seed", "Survival"} <= set(simulation.xpath("//header//dl[1]//dt/text()"))
    beside_the_table = simulation.xpath("(//figure[h3='Outcomes'])[1]/following-sibling::dl[1]")[0]
    assert "never A script. Never asks for money." in words(beside_the_table)


def test_no_heading_is_broken_at_80_columns(known, filled):
    for study in (known, filled):
        comparison, console = compare(study), Console(file=io.StringIO(), width=80)
        console.print(comparison_view(comparison, details=True))
        text = console.file.getvalue()
        rules = [n for n, line in enumerate(text.splitlines()) if set(line.strip()) == {"─"}]
        shown = {heading for n in rules for heading in re.split("  +", text.splitlines()[n - 1].strip())}
        for section in comparison.sections:
            report = report_of(section.benchmark)
            tables = [
                report.main_table(section),
                pairs_table(section),
                *report.detail_tables(section),
                *breakdown_tables(comparison, section),
            ]
            assert {heading for table in tables if table for heading in table.headings} <= shown
        assert max(map(len, text.splitlines())) <= 80
