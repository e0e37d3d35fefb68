"""What the desk works out for the player, and repeating an action."""

import re

import pytest

from humanbase.benchmark.interface import find_benchmark
from humanbase.cfo.debrief import Debrief
from humanbase.cfo.practice import practice_run
from humanbase.cfo.record import summary
from humanbase.cfo.repeat import Limit, Repeat
from humanbase.cfo.run import CfoRun
from humanbase.cfo.screens import debrief_text, repeat
from humanbase.formats import dollars
from sim_core import POLICIES, Episode, desk_text, play_policy
from sim_core.scenarios.files import parse_scenario
from tests.support.desk import at_desk, commands, names, new_run

CLOSE = {"command": "book_closing"}
SURE = """
extends = "stewardship"
months = 30
growth.surges = []
crash.chance = 0
funding.odds = { low = 100, high = 100 }
funding.delay_months = { low = 3, high = 3 }
"""
GROWING = "months = 30\ngrowth.base = 2\n"


@pytest.fixture(autouse=True)
def quick_months(monkeypatch):
    monkeypatch.setattr(repeat, "SECONDS_A_MONTH", 0.01)


async def test_asking_shows_the_terms_and_repeating_stops_at_the_answer(study):
    run = new_run(study, SURE)
    async with at_desk(study, run) as person:
        await person.press("c")
        await person.reads("Debt/equity 0.00 · Owned 100% · Score $")
        await person.click("#ask", "#equity")
        await person.types("10M")
        for words in ("Estimated cap $", "Into the bank $7.76M to $9.7M", "Ownership falls from 100.0% to 7"):
            await person.reads(words)
        await person.click("#debt")
        await person.reads("Treasury yield plus 3.00 points")
        await person.reads("Up to $167k a month plus interest, for 60 months")
        await person.click("#continue", "#confirm", "#repeat", "#start")
        await person.reach("AnswerDialog")
        (answer,) = run.desk.news
        await person.reads(f"${answer.received:,.0f} reached the bank")
        await person.click("#cancel")
        await person.reads(f"{dollars(answer.received, brief=True)} in the bank")
        await person.click("#statements", "#debt")
        await person.reads(f"Month 64 ${answer.amount:,.0f} {answer.interest_rate:.2f}%")
    kinds = [event.kind for event in study.runs.events(run.id) if event.kind in ("repeat", "command")]
    assert kinds == ["command", "command", "repeat", "command", "repeat", "command"]
    assert commands(study, run)[2:] == [CLOSE, CLOSE]


async def test_repeating_stops_at_a_limit_or_a_month_and_the_run_still_verifies(study):
    run = new_run(study, GROWING)
    async with at_desk(study, run) as person:
        await person.click("#repeat", "#pass", "#cash")
        await person.enter("#limit Input", "13M")
        await person.reads("Stop at cash below $13,000,000")
        await person.click("#start")
        await person.reads("Passing tells you no balance")
        await person.click("#book_closing", "#start")
        await person.reach("DeskScreen", "Stopped: cash went below $13M")
        *before, last = run.desk.history("cash")
        assert last < 13e6 <= min(before)
        month = run.desk.month
        await person.click("#repeat", "#pass", "#none", "#start")
        await person.reach("DeskScreen", f"Month {month + 6} of 30")
        assert names(study, run)[month - 1 :] == ["pass"] * 6
    run.give_up("enough")
    assert run.result.repeated_months == run.result.months_played == month + 5
    assert find_benchmark("cfo").verify(study, study.runs.get(run.id), study.runs.events(run.id))


async def test_escape_stops_a_repeat_and_the_end_of_the_run_does_too(study, monkeypatch):
    run = new_run(study)
    monkeypatch.setattr(repeat, "SECONDS_A_MONTH", 3600)
    async with at_desk(study, run, debrief=False) as person:
        await person.press("p", "x", "enter")
        await person.reach("Repeating", "Stop (Esc)")
        await person.press("escape")
        await person.reach("DeskScreen", "Month 2 of 8")
        monkeypatch.setattr(repeat, "SECONDS_A_MONTH", 0.01)
        await person.press("p", "x", "enter")
        await person.reach("OutcomePage", "Owners' value")
    assert names(study, run) == ["pass"] * 8


async def test_the_protocol_can_forbid_repeating_for_every_client(study):
    (study.folder / "study.toml").write_text("[cfo]\nallow_repeat = false\n", encoding="utf-8")
    with type(study)(study.folder) as strict:
        run = new_run(strict)
        assert "does not allow" in run.send(CLOSE, repeat=Repeat(action="book_closing", last_month=5)).error
        async with at_desk(strict, run) as person:
            assert "Repeat" not in person.sees
            await person.press("x")
            await person.reads("does not allow repeating")
        assert names(strict, run) == []


def test_a_limit_is_never_judged_on_an_old_figure(study):
    run, limit = new_run(study), Limit(figure="cash", side="below", amount=1e9)
    run.send({"command": "pass"})
    assert not limit.is_crossed(run.desk)
    run.send(CLOSE)
    assert limit.is_crossed(run.desk)


async def test_statements_by_month_and_year_foot_on_the_screen(study):
    run = new_run(study, SURE)
    for _ in range(14):
        run.send(CLOSE)

    def row(label):
        cells = re.search(rf"{label} +(.*?) *[│┃]", person.sees)[1].split()
        return [0 if cell == "–" else int(re.sub(r"[,)]", "", cell).replace("(", "-")) for cell in cells]

    async with at_desk(study, CfoRun(study, run.id)) as person:
        await person.click("#statements", "#months")
        await person.reads("Month 11 Month 12 Month 13 Month 14")
        parts = map(row, ("Gross profit", "Operating costs", "Borrower acquisition", "credit losses"))
        assert list(map(sum, zip(*parts, strict=True))) == row("Operating income")
        await person.pilot.resize_terminal(140, 50)
        await person.reads("Month 7 Month 8")
        await person.reads("Month 13 Month 14")
        await person.pilot.resize_terminal(80, 24)
        await person.until(lambda: "Month 10" not in person.sees)
        await person.click("#earlier")
        await person.reads("Month 10 Month 11")
        await person.click("#years")
        await person.reads("Year 1 Y2 to Feb")
        assert row("Revenue")[0] == pytest.approx(sum(run.desk.history("revenue")[1:13]) / 1000, abs=1)
        await person.click("#ratios")
        for words in ("Yield on loans 17.9%", "Charge-off ratio 1.8%", "Net interest margin 17.9%"):
            await person.reads(words)


async def test_followed_series_show_their_age_and_update_with_one_key_also_next_time(study):
    run = new_run(study)
    async with at_desk(study, run) as person:
        await person.click("#market", "#buy", "#follow", "#item-1", "#follow", "#back", "#pass", "#pass")
        await person.reads("2 months old")
        await person.click("#menu", "#leave")
        await person.until(lambda: person.app.return_value == "left")
    async with at_desk(study, practice_run(study, None, None)) as person:
        await person.press("f", "F")
        await person.reads("so no call was used")
    bought = [each["series"] for each in commands(study, run) if "series" in each]
    assert bought == ["real_gdp_growth", "real_gdp_growth", "inflation"]


async def test_projections_lie_over_each_other_and_show_their_default_growth(study):
    run = new_run(study, GROWING)
    run.send(CLOSE)
    async with at_desk(study, run, size=(120, 35)) as person:
        growth = 100 * (run.desk.figure("borrowers").value / 5000 - 1)
        await person.click("#projection", "#new")
        await person.reads(f"as last month, about {growth:+.2f}% a month")
        await person.click("#project", "#keep", "#new")
        await person.enter("#growth Input", "5%")
        await person.click("#project")
        await person.reads("2: +5.0%")
        assert f"1: {growth:+.1f}%" in person.sees


async def test_the_latest_month_is_never_cut_whatever_the_width(study):
    run = new_run(study, SURE)
    for _ in range(14):
        run.send(CLOSE)
    async with at_desk(study, CfoRun(study, run.id)) as person:
        await person.click("#statements", "#months", "#flows")
        for size, first in (((100, 35), 10), ((89, 24), 10), ((130, 32), 7), ((140, 35), 7), ((141, 24), 6)):
            await person.pilot.resize_terminal(*size)
            months = " ".join(f"Month {month}" for month in range(first, 15))
            await person.reads(f"In thousands of dollars {months}")


BORROWER = """
extends = "stewardship"
months = 30
opening.cash = 1_000_000
growth = { surges = [], base = 0 }
crash.chance = 0
funding.odds = { low = 100, high = 100 }
funding.fill = { low = 100, high = 100 }
funding.delay_months = { low = 1, high = 1 }
debt.advance_rate = 200
renewal = { month = { low = 5, high = 5 }, amount = { low = 7e6, high = 7e6 } }
"""


async def test_the_desk_warns_of_the_covenant_and_remembers_its_breach(study):
    run = new_run(study, BORROWER)
    run.send(CLOSE)
    async with at_desk(study, CfoRun(study, run.id)) as person:
        desk = person.app.screen.desk
        await person.click("#ask", "#debt")
        await person.types("9")
        await person.types("M")
        await person.reads("Into the bank $8.91M")
        assert "covenant" not in person.sees
        assert "ovenant" not in desk_text(desk)
        await person.press("left", "0")
        await person.reads("! A yes may take debt so near the covenant that a loss would break it.")
        await person.click("#continue", "#confirm", "#cancel", "#close")
        warning = "Lenders call in any debt above 1 × equity, and yours is near that."
        await person.reads(warning)
        assert warning in desk_text(desk)
        await person.press("c")
        await person.reach("CovenantDialog", f"${desk.covenant_calls[0].amount:,.0f} left the bank")
        await person.click("#cancel", "#close")
        await person.reach("DeskScreen", "Month 6 of 30")
        await person.reads("✘ Covenant broken in")


@pytest.mark.parametrize(
    ("scenario", "policy"),
    [("", "equity-greedy"), ("", "debt-greedy"), ("", "never"), (SURE, "two-rounds"), (SURE, "debt-greedy")],
)
def test_the_debrief_adds_up_and_gives_each_figure_one_value(scenario, policy):
    for seed in range(12):
        episode = Episode(parse_scenario(scenario or "months = 30\ngrowth.surges = []", "own"), seed)
        play_policy(POLICIES[policy], episode)
        truth = episode.truth()
        result = summary(truth).model_copy(update={"diligent_value": 1.0 if scenario else None})
        figures, total = {}, 0
        for line in debrief_text._score(Debrief(None, result, truth, {}, {})).plain.splitlines():
            amount = int(re.sub(r"[$,) ]", "", line[48:]).replace("(", "-").replace("–", "") or 0)
            assert figures.setdefault(line[:48].strip(), amount) == amount
            if line.startswith(" "):
                total += amount
            elif line:
                assert amount == total
            else:
                total = 0
        assert figures["Cash"] == round(truth.cash[-1])
        assert figures.get("The 0.0% that new shareholders hold", 0) == 0
        assert figures.get("Equity raised", -truth.equity_raised) == pytest.approx(
            -truth.equity_raised, abs=2
        )


async def test_help_can_be_read_to_its_end_with_enter_or_page_down(study):
    async with at_desk(study, new_run(study)) as person:
        await person.press("h", "pagedown")
        await person.reads("Always free")
        await person.press("enter")
        await person.reads("Typing amounts")
        assert "● Using the desk" in person.sees
