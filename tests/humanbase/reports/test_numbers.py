"""A result may be a pass, a number in any unit, or both."""

import csv
import json
import re
from contextlib import ExitStack
from dataclasses import replace

import pytest
from scipy import stats

from humanbase import Benchmark, Metric, Result, Training
from humanbase.analysis.bonus import bonus_of
from humanbase.analysis.measures import measures_now
from humanbase.analysis.standing import Rulings
from humanbase.benchmark.interface import find_benchmark
from humanbase.coordination.planning.power_question import PowerQuestion, known_figures
from humanbase.participants.promised_bonus import bonuses
from sessions import Conditions, Pool
from sessions.people.consent import consent_text, record_consent
from sessions.record.recorder import Recorder
from tests.humanbase.export.test_release import check_reproduced
from tests.support.made_up_runs import model
from tests.support.participants import invited, set_protocol
from tests.support.plug_ins import plugged_in

MAZES = Conditions.of("maze", "small", {})
REWARD = Metric("reward", "reward", "earned {} on average", "amount")
MOVES = Metric("moves", "moves", "took {} on average", "amount", "moves", lower_is_better=True, worst=40)
ESCAPE = Metric("escape", "escape", "escaped from {} of mazes")
REWARDS = [0.61, 0.72, 0.66, 0.59, 0.70, 0.68]


class Numbers(Result):
    reward: float | None = None
    moves: int | None = None
    remark: str = ""


class Both(Numbers):
    @property
    def verdict(self):
        return "fail" if self.reward is None else "pass"


class Maze(Benchmark):
    title, short_title, item_name, run_name = "Mazes", "mazes", "maze", "maze"

    def pool(self, study):
        return Pool("maze", "small", list("abcdefgh"), 1, 1)

    def conditions(self, study):
        return MAZES

    def training(self):
        return Training("Mazes", "Find the way out.")


@pytest.fixture
def declare(study):
    with ExitStack() as installed:

        def declare(*outcomes, result=Numbers, protocol="", **more):
            benchmark = type("Declared", (Maze,), {"outcomes": outcomes, "result": result, **more})
            installed.enter_context(plugged_in("maze", benchmark))
            set_protocol(study, f'benchmarks = ["maze"]\n{protocol}')

        yield declare


def end(study, player, item, status="finished", **result):
    Recorder(study.database, study.start_run(player, item, MAZES, "scored").id).finish(status, result)


def play(study, field, ours, *machines):
    """Each person has a maze to themselves. A machine plays them all."""
    people = invited(study, len(ours))
    for person, value, *theirs in zip(people, ours, *machines, strict=True):
        (item,) = study.records.latest("assignment", person.id).data["parts"][0]["items"]
        record_consent(study, person, consent_text(study), agreed=True)
        players = [person, *(model(study, f"bot{number}") for number in range(len(theirs)))]
        for player, each in zip(players, (value, *theirs), strict=True):
            for trial in each if isinstance(each, list) else [each]:
                status, number = trial if isinstance(trial, tuple) else ("finished", trial)
                end(study, player, item, status, **({} if number is None else {field: number}))
    return people


def compared(cli):
    return json.loads(cli("compare", "--json", "--details").stdout)


def all_words(study, cli):
    cli("report")
    cli("export", "--format", "dataset")
    page = re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", (study.folder / "report.html").read_text("utf-8"))
    card = (study.folder / "dataset" / "README.md").read_text("utf-8").split("\n---\n")[1]
    return " ".join(f"{cli('compare', '--details').stdout} {page} {card}".split())


@pytest.mark.parametrize("result", [Numbers, Both])
def test_a_number_that_comes_first_is_the_headline(study, cli, declare, result):
    declare(REWARD, result=result)
    play(study, "reward", REWARDS)
    found = compared(cli)
    assert (
        "6 people earned 0.66 on average (95% interval 0.606 to 0.714)" in found["conditions"][0]["headline"]
    )
    (people,) = found["groups"]
    assert people["reward_interval"] == pytest.approx(stats.ttest_1samp(REWARDS, 0).confidence_interval())
    assert (people["runs"], people["rate"], people["worst_case_rate"]) == (6, None, None)


@pytest.mark.slow
def test_where_lower_is_better_every_verdict_follows(study, cli, declare, capsys):
    declare(MOVES)
    slow = [[20, 22], [25, 27], [19, 21], [30, 28], [24, 22], [26, ("gave_up", 1)]]
    play(study, "moves", [10, 12, 9, 14, 11, 13], slow, [31, 36, 30, 39, 33, 38])
    found = compared(cli)
    pair = found["pairs"][0]
    assert found["conditions"][0]["headline_player"] == "bot0"
    assert (pair["gap"], pair["verdict"]) == (pytest.approx(11.5 - 304 / 12), "people_ahead")
    assert (pair["wins"]["people"], pair["wins"]["verdict"]) == (6, "people_ahead")
    assert found["machine_pairs"][0]["ahead"] == "bot0"
    assert found["groups"][1]["trials"]["pass_all"] is None
    words = all_words(study, cli)
    assert "People did better. Lower is better." in words
    assert "1 run by bot0 stopped early or had no number" in words
    assert "counts such a run as 40 moves" in words
    assert re.findall(r"(?i)pass\^k|wilson|succe\w+|\brate\b|\$\d|higher and", words) == []
    check_reproduced(study, study.folder / "dataset", capsys)
    cli("export")
    with (study.folder / "export" / "runs.csv").open(encoding="utf-8-sig") as file:
        (row,) = (row for row in csv.DictReader(file) if row["status"] == "gave_up")
    assert (row["moves"], row["grade"], row["standing"]) == ("40", "", "counted")
    power = cli("study", "power", "--people", 6, "--gap", 14).stdout
    assert "a gap of 14 moves is found with a chance of 100%" in power


@pytest.mark.parametrize("highest", [None, 1])
def test_a_release_reproduces_a_number_with_no_machine(study, cli, declare, capsys, highest):
    declare(ESCAPE, replace(REWARD, highest=highest), result=Both, protocol='primary_outcome = "reward"')
    play(study, "reward", [*REWARDS, ("timed_out", None)])
    cli("export", "--format", "dataset")
    check_reproduced(study, study.folder / "dataset", capsys)
    found = compared(cli)
    assert found["conditions"][0]["ceilings"].get("reward") == highest
    (people,) = found["groups"]
    assert (people["rate"], people["reward"]) == pytest.approx((6 / 7, sum(REWARDS) / 7))


@pytest.mark.parametrize(
    ("outcome", "mean"),
    [(replace(REWARD, worst=-9), -5), (replace(REWARD, worst=-9, keeps_partial=True), -3.75)],
)
def test_a_run_that_stopped_counts_as_the_worst(study, cli, declare, outcome, mean):
    declare(outcome)
    play(study, "reward", [-0.5, -1.5, ("gave_up", -4), ("timed_out", None), None])
    found = compared(cli)
    assert (found["groups"][0]["runs"], found["groups"][0]["reward"]) == (4, mean)
    assert [(one["standing"], one["runs"]) for one in found["left_out"]] == [("ungraded", 1)]
    assert f"the mean of reward is −{(9 - 4 * mean) / 5:g}" in found["conditions"][0]["notes"][0]


def test_stopping_may_not_beat_a_finished_run(study, cli, declare):
    declare(REWARD)
    play(study, "reward", [-0.5, -1.5, ("timed_out", None)])
    assert "its true `worst` value" in cli("compare", expect=1).stderr


def test_small_fractions_keep_their_figures(study, cli, declare):
    declare(replace(REWARD, unit="joules"))
    play(study, "reward", [0.00121, 0.00125], [0.0011, 0.0012])
    assert (
        "0.00123 joules on average and bot0 0.00115 joules: a gap of 0.00008"
        in compared(cli)["pairs"][0]["sentence"]
    )
    asked = PowerQuestion(spread="0.000100", mean="−2")
    known = known_figures(asked, None, measures_now(study, find_benchmark("maze"))[0], 1)
    assert (known.spread.value, known.mean.value) == (0.0001, -2)


def test_a_later_outcome_with_no_kind_is_the_mean_of_its_field(study, cli, declare):
    declare(
        ESCAPE,
        Metric("reward", "reward", "earned {}"),
        result=Both,
        protocol="bonus.reward = {amount = 1, per = 2}",
    )
    play(study, "reward", REWARDS)
    assert compared(cli)["groups"][0]["reward"] == pytest.approx(0.66)


def test_a_bonus_pays_for_staying_below_the_worst(study, declare):
    declare(MOVES, protocol="bonus.moves = { amount = 1, per = 10 }")
    people = play(study, "moves", [15, ("gave_up", 1)])
    assert [bonus_of(study, one, Rulings.of(study))[0] for one in people] == [250, 0]
    (bonus,) = bonuses(study, study.protocol.bonus, ["maze"])
    assert "1.00 USD for every 10 below 40 moves" in bonus.sentence("USD")


def test_outcomes_may_depend_on_the_conditions(study, cli, declare):
    def outcomes_for(self, study, conditions):
        return [replace(REWARD, title=f"reward in {conditions.label} mazes")]

    declare(ESCAPE, REWARD, result=Both, outcomes_for=outcomes_for)
    play(study, "reward", REWARDS)
    assert [one["title"] for one in compared(cli)["conditions"][0]["outcomes"]] == ["reward in small mazes"]
    set_protocol(study, 'benchmarks = ["maze"]\nprimary_outcome = "escape"')
    assert "'escape', which this task lacks; use reward" in cli("study", "invite", "-n", 1, expect=1).stderr


@pytest.mark.parametrize(
    ("outcomes", "remedy"),
    [
        ([Metric("reward", "reward", "earned {}")], 'add kind="amount"'),
        ([ESCAPE], "has no `verdict`"),
        ([replace(REWARD, name="rewards")], "name another (reward, moves, remark)"),
        ([replace(REWARD, name="remark")], "no number"),
        ([replace(REWARD, name="cost")], "rename the outcome"),
        ([replace(REWARD, kind="number")], 'or "amount" for a number'),
        ([replace(REWARD, achieved="earned {points}")], "no plain {}"),
        ([replace(MOVES, worst=None)], "give its `worst`"),
        ([REWARD, REWARD], "its own name"),
    ],
)
def test_a_mistake_in_the_declaration_gives_no_figure(study, cli, declare, outcomes, remedy):
    declare(*outcomes)
    end(study, model(study), "a", reward=0.66)
    for command in (["study", "invite", "-n", 1], ["compare"]):
        assert remedy in cli(*command, expect=1).stderr
