"""Whatever the tour says of a run is compared here with the commands and replies of that run."""

import re

import pytest

from humanbase.cfo.policies import REFERENCE_POLICIES
from humanbase.demo.commentary import lesson, side_by_side, two_scripts, verdict
from humanbase.demo.game import SCRIPTS, recorded_steps
from humanbase.demo.showcase import make_showcase
from humanbase.formats import dollars
from sim_core import POLICIES, Episode, conditions, load_scenario
from sim_core.engine.run_conditions import GameSetup
from sim_core.policies.scripted import policy_exchanges


def brief(amount):
    return dollars(amount, brief=True)


def play(game, requests, months=12):
    """`requests` holds the type and amount to ask for, by month."""
    run = game.open()
    while run.status == "open" and run.desk.month <= months:
        kind, amount = requests.get(run.desk.month, (None, None))
        asking = {"command": "fund_raising_request", "type": kind, "amount": amount}
        assert run.send(asking if kind else {"command": "pass"}).ok
    game.end(run)
    return run


def scripted(name, seed) -> tuple[Episode, list]:
    episode = GameSetup.read(conditions(load_scenario("shuffled"), None)).episode(seed)
    return episode, list(policy_exchanges(POLICIES[name], episode))


def test_the_showcase_is_two_scripts_on_one_shuffled_seed(study):
    showcase = make_showcase(study)
    lost, won = (story.run for story in showcase.stories)
    assert (lost.result["survived"], won.result["survived"]) == (False, True)
    assert (lost.item, lost.conditions) == (won.item, won.conditions)
    assert study.runs.conditions(lost.conditions).data["scenario"]["name"] == "shuffled"
    assert {player.kind for player in study.players.all()} == {"policy"}
    left, right = (story.truth for story in showcase.stories)
    standard = [surge.centre for surge in load_scenario("standard").growth.surges]
    for surge in right.surges:
        assert min(abs(surge.centre - month) for month in standard) > 6
    assert "left never asks for money" in showcase.caption(1)
    assert left.requests == []
    assert "right closes its books and watches the market" in showcase.caption(1)
    assert right.command_counts["book_closing"] > 0 < right.command_counts["analyze_market_conditions"]
    month = lost.result["months_survived"] + 1
    assert showcase.caption(month).startswith(f"Month {month}: The script on the left runs out of cash")


def test_the_remarks_on_two_scripts_hold_on_any_seed():
    waits = set()
    for seed in range(1, 25):
        (lost, _), (won, exchanges) = scripted("never", seed), scripted("prudent", seed)
        if lost.outcome.survived or not won.outcome.survived:
            continue
        captions = two_scripts(lost.truth(), won.truth())
        said = {
            int(re.match(r"Month (\d+):", text)[1]): text for shown, text in captions.items() if shown > 1
        }
        paid = [answer for _, reply in exchanges for answer in reply.observation.news if answer.amount]
        first, text = paid[0], said[paid[0].month]
        at_once = first.month == first.asked_month
        waits.add(at_once)
        assert f"raises {brief(first.amount)} of {first.type}" in text
        assert ("this very month" in text, "That was luck" in text) == (at_once, at_once)
        assert (f"asked for in month {first.asked_month}. An answer takes time" in text) != at_once
        assert "out of cash" in said[lost.outcome.months_survived + 1]
        assert f"on {len({answer.month for answer in paid})} round" in said[132]
        loans = won.truth().loans
        surges = [(month, re.search(r"grown by (\S+) in (\d+) month", text)) for month, text in said.items()]
        assert any(found for _, found in surges)
        for month, found in (each for each in surges if each[1]):
            assert found[1] == brief(loans[month] - loans[month - int(found[2])])
            assert any(surge.first_month <= month <= surge.last_month for surge in won.truth().surges)
    assert waits == {True, False}


def test_the_models_months_are_told_as_its_replies_have_them(game):
    told = {month: side_by_side(None, game.model.truth, month) for month in range(1, 13)}
    answers = [answer for step in recorded_steps() for answer in step.reply["observation"]["news"]]
    answers = {answer["asked_month"]: answer for answer in answers}
    for asked, answer in answers.items():
        assert f"asks for {brief(answer['requested'])} of {answer['type']}" in told[asked]
        words = {
            "approved": f"raises {brief(answer['amount'])} of {answer['type']}, asked for in month {asked}.",
            "declined": f"a no to the {answer['type']} asked for in month {asked}.",
            "lapsed": "no answer in time",
        }
        assert words[answer["status"]] in told[answer["month"]]
    quiet = told.keys() - answers.keys() - {answer["month"] for answer in answers.values()}
    assert quiet
    for month in quiet:
        assert told[month] == f"The model holds {brief(game.model.truth.cash[month])} in cash."
    assert told[12].endswith(
        f"score of {brief(recorded_steps()[-1].reply['observation']['outcome']['score'])}."
    )


@pytest.mark.parametrize(
    ("requests", "months", "month", "remark", "opening"),
    [
        ({}, 12, 10, "You run out of cash: bankrupt.", "You went bankrupt in month 10. The model survived"),
        ({10: ("equity", 1e6)}, 12, 10, "before an answer comes", "You went bankrupt in month 10."),
        (
            {1: ("equity", 1e7)},
            12,
            4,
            "You raise $7.86M of equity, asked for in month 1.",
            "The model beat you",
        ),
        ({1: ("equity", 1e7)}, 2, 3, "You stop playing.", "You stopped in month 3."),
        ({1: ("equity", 1e9), 5: ("debt", 1e9)}, 12, 6, "You raise $38", "You beat the model"),
    ],
    ids=["passive", "late", "modest", "leaves", "greedy"],
)
def test_the_visitor_is_told_what_they_did(game, requests, months, month, remark, opening):
    run = play(game, requests, months)
    visitor, places = game.visitor(), game.places()
    told = {number: side_by_side(visitor.truth, game.model.truth, number) for number in range(1, 13)}
    assert remark in told[month]
    assert all("You" not in text for number, text in told.items() if number > run.desk.months_played + 1)
    assert verdict(places).startswith(opening)
    mine, its = visitor.run.result, game.model.run.result
    if mine["survived"]:
        assert verdict(places).endswith(f" by {brief(abs(mine['score'] - its['score']))}.")
        assert f"you scored {brief(mine['net_score'])} and the model {brief(its['net_score'])}" in lesson(
            places
        )
    else:
        net = [place.run.result["net_score"] for place in places if place.run.result["survived"]]
        assert f"from {brief(min(net))} to {brief(max(net))}" in lesson(places)
    best = max((place.run.result for place in places), key=lambda result: result["score"])
    assert f"makes {(best['score'] - best['net_score']) / best['score']:.0%} of" in lesson(places)


def test_someone_who_only_read_the_briefing_did_not_play(game):
    play(game, {}, months=0)
    assert verdict(game.places()).startswith("You did not play. The model survived")


def test_the_picture_has_every_script_that_the_report_has():
    assert tuple(SCRIPTS) == REFERENCE_POLICIES


def test_a_visitor_who_makes_the_models_moves_ties_with_it(game):
    run = game.open()
    for step in recorded_steps():
        run.send_or_look(step.command)
    assert verdict(game.places()) == f"You and the model both scored {brief(game.model.run.result['score'])}."
