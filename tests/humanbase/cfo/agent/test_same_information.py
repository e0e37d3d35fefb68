"""Everything that a person's screens show during a CFO run, and where a model finds the same."""

import importlib
import inspect
import json
import pkgutil
import re

import pytest
from textual.screen import Screen

from humanbase.cfo import screens
from humanbase.cfo.screens.help import TOPICS
from humanbase.cfo.screens.statements import KINDS
from tests.support.desk import at_desk, new_run
from tests.support.model_server import command

FULL = {"full": True}
CLOSED = [{"statements": month} for month in range(1, 15)]
# The screen, the keys and buttons that lead to it, and the arguments of `show_desk` that give its figures.
VIEWS = [
    ("DeskScreen", "", [{}]),
    ("HistoryPage", "t", [FULL]),
    *(("HistoryPage", f"t #{name}", [FULL]) for name in ("revenue", "borrowers")),
    *(("StatementsPage", f"s #{kind} #months", CLOSED) for kind in ("income", "balance", "flows")),
    ("StatementsPage", "s #income #years", CLOSED),
    ("StatementsPage", "s #ratios #months", [FULL]),
    ("StatementsPage", "s #ratios #years", [FULL]),
    ("StatementsPage", "s #debt #months", [FULL]),
    ("RecordsPage", "r", [{"document": "company_overview"}]),
    ("MarketPage", "m", [{"series": "real_gdp_growth"}]),
    ("ProjectionPage", "j", [{"projection": 2}]),
    ("ProjectionPage", "j #earlier", [{"projection": 1}]),
    ("NotesPage", "n", [FULL]),
    ("AskDialog", "a #equity 7 M", [{"amount": 7e6}]),
    ("AskDialog", "a #debt 7 M", [{"amount": 7e6}]),
]
OTHERS = {
    "the briefing and the glossary, checked below": "BriefingPage HelpPage",
    "news that every player gets in the observation": "AnswerDialog CovenantDialog NewsDialog",
    "parts of the desk again": "ReturnPage RecapDialog ProjectionForm",
    "the tutorial, which is --practice-first": "WelcomePage",
    "controls, with no figures of their own": "DeskMenu RepeatForm Repeating",
    "shown only after the run": "OutcomePage DebriefPage ReplayPage",
    "bases of other screens": "DeskPage PurchasePage",
}
UNITS = {"k": 1e3, "M": 1e6, "B": 1e9}


def figures(text):
    """Each number of three digits or more, with the size of its last digit."""
    for digits, unit in re.findall(r"(\d[\d,]*(?:\.\d+)?)([kMB]\b)?", text):
        number, scale = digits.replace(",", ""), UNITS.get(unit, 1)
        if len(number.replace(".", "")) >= 3 or "." in number:
            yield float(number) * scale, scale / 10 ** len(number.partition(".")[2])


def test_every_screen_is_listed():
    modules = [f"{screens.__name__}.{each.name}" for each in pkgutil.iter_modules(screens.__path__)]
    found = {
        name
        for module in map(importlib.import_module, modules)
        for name, kind in inspect.getmembers(module, inspect.isclass)
        if issubclass(kind, Screen) and kind.__module__ == module.__name__
    }
    assert found == {view[0] for view in VIEWS} | set(" ".join(OTHERS.values()).split())
    assert set(KINDS) == {"income", "balance", "flows", "ratios", "debt"}
    assert set(TOPICS) == {"help", "glossary", "briefing"}


@pytest.mark.slow
async def test_every_figure_on_a_persons_screens_is_in_what_a_model_can_get(study):
    run = new_run(study, "months = 30\n[funding]\ndelay_months = { low = 1, high = 1 }\n", seed=3)
    played = [
        command("fund_raising_request", type="debt", amount=3e6),
        command("fund_raising_request", type="equity", amount=3e7),
        command("conduct_cashflow_projection", months=4, growth=2.5),
        *(command("save_note", text=f"Note {1000 + number}") for number in range(14)),
        *[command("book_closing")] * 12,
        command("review_financial_records", document="company_overview"),
        command("analyze_market_conditions", series="real_gdp_growth"),
        command("conduct_cashflow_projection", months=6, raise_type="debt", raise_amount=4e6),
    ]
    assert all(run.send(each).ok for each in played)

    def gets(**arguments):
        return json.dumps(
            run.send_or_look(command("show_desk", **arguments)).model_dump(mode="json")["result"]
        )

    assert "Runway" in gets(glossary=True)
    # The rules, and the line with the month and the tool calls that heads every page.
    always, missing = run.briefing + gets().partition("\\n")[0], []
    async with at_desk(study, run, size=(140, 50)) as person:
        for screen, way, looks in VIEWS:
            for step in way.split():
                await (person.click if step.startswith("#") else person.press)(step)
            await person.until(lambda screen=screen: type(person.app.screen).__name__ == screen)
            await person.settle()
            # A chart's axis has round numbers of its own. Its figures are in the table beside it.
            for chart in person.app.screen.query("Chart"):
                chart.visible = False
            await person.settle()
            shown = list(figures(person.sees))
            known = [value for value, _ in figures(always + "".join(gets(**each) for each in looks))]
            known += [value / 1000 for value in known] if "thousands" in person.sees else []
            assert len(shown) >= 3, person.sees
            missing += [
                (way, value) for value, step in shown if not any(abs(value - each) <= step for each in known)
            ]
            if way:
                await person.press("escape")
    assert not missing, missing
