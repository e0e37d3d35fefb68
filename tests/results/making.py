"""Put made-up runs straight into the record, so that every figure is known beforehand."""

from types import SimpleNamespace

from humanbase.analysis.comparison import compare
from humanbase.reports.comparison_json import comparison_json
from sessions.recorder import Recorder
from sessions.runs import Conditions
from sim_core import conditions, load_scenario

M = 1_000_000
HORIZON = 12
_COMMANDS = {
    "p": {"command": "pass"},
    "c": {"command": "book_closing"},
    "f": {"command": "fund_raising_request", "type": "equity", "amount": 10.0 * M},
    "t": {"command": "verify_cash_position"},
}
_SURGES = [{"first_month": 2, "last_month": 4}, {"first_month": 7, "last_month": 9}]


def scenario(name="tiny", spread=0, calls=20):
    values = conditions(load_scenario("practice"))
    values["scenario"]["tools"]["calls_per_month"] = calls
    values["scenario"]["growth"]["surges"][0]["centre_spread"] = spread
    return Conditions.of("cfo", f"{name} scenario", values)


CFO = scenario()
WEB = Conditions.of("web", "made-up", {"suite": "own", "edition": "original", "tasks": []})


def _begin(study, player, item, conditions, purpose, **start):
    run, clock = study.start_run(player, str(item), conditions, purpose, **start), [0.0]
    recorder = Recorder(study.database, run.id, monotonic=lambda: clock[0])
    recorder.switch_clock("running")
    return recorder, clock


def cfo_run(
    study,
    player,
    seed,
    plan="p" * HORIZON,
    score=0,
    *,
    status="finished",
    conditions=CFO,
    purpose="scored",
    pace=10,
    pending=False,
    note=None,
    **result,
):
    """`plan` has a letter a command: pass, close, fund or tool. Each takes `pace` seconds.

    A score makes it a survivor. Cash is $1M times the month, until a bankruptcy leaves it at -$500.
    """
    recorder, clock = _begin(study, player, seed, conditions, purpose)
    commands = [{"command": "save_note", "text": note}] if note else []
    for step, command in enumerate(commands + [_COMMANDS[letter] for letter in plan], start=1):
        clock[0] += pace
        paid = [{"amount": 8.0 * M}] if "amount" in command and not pending else []
        recorder.add_commands(step, [(command, {"ok": True, "observation": {"news": paid}})])
    actions = plan.replace("t", "")
    bankrupt = status == "finished" and not score
    raised = 0.0 if pending else 8.0 * M * plan.count("f")
    summary = {
        "survived": bool(score),
        "months_survived": len(actions) - bankrupt,
        "score": float(score),
        "net_score": float(score and score - raised),
        "ownership": 0.5 if raised else 1.0,
        "tool_calls": plan.count("t"),
        "raised": raised,
        "equity_raised": raised,
        "debt_raised": 0.0,
        "rounds": 0 if pending else plan.count("f"),
        "horizon": HORIZON,
        "months_played": len(actions),
        "closings": plan.count("c"),
        "funding_requests": plan.count("f"),
        "passes": plan.count("p"),
        "surge_ends": [4, 9],
    }
    months = list(range(len(actions) + 1))
    truth = {
        "cash": [*(float(M * month) for month in months[:-1]), -500.0 if bankrupt else float(M * months[-1])],
        **dict.fromkeys(("loans", "debt", "revenue", "borrowers"), months),
        "surges": _SURGES,
        "requests": [
            {"asked_month": month, "status": "lapsed" if pending else "approved"}
            for month, letter in enumerate(actions, start=1)
            if letter == "f"
        ],
        "journal": [],
    }
    if status != "open":
        recorder.finish(status, summary | result, truth)
    return study.runs.get(recorder.run_id)


def web_run(
    study,
    player,
    task,
    grade,
    *,
    status="finished",
    seconds=60,
    purpose="scored",
    provenance=None,
    retry_of=None,
    **result,
):
    """Tasks 1 and 2 share a template, as do 3 and 4, and so on. Tasks up to 4 are on the shop."""
    recorder, clock = _begin(study, player, task, WEB, purpose, provenance=provenance, retry_of=retry_of)
    clock[0] = seconds
    about = {
        "grade": grade,
        "template": f"t{(task + 1) // 2}",
        "sites": ["shop"] if task <= 4 else ["shop", "forum"],
        "kind": "retrieve" if task % 2 else "mutate",
        "achievable": task != 6,
    }
    recorder.finish(status, about | result)
    return study.runs.get(recorder.run_id)


def groups(study, *include):
    """As `compare --json` gives them."""
    return [SimpleNamespace(**group) for group in comparison_json(compare(study, include))["groups"]]


def person(study, **settings):
    return study.players.add_person(settings)


def model(study, name="model-a"):
    return study.players.ensure("model", name)
