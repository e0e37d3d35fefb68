"""Each table's columns, from which both the files and the data dictionary are written."""

from humanbase.reports.rows import PLAYER, PLAYER_KIND, RUN_COLUMNS, RUN_ID, Column

_PILOT = Column("pilot", "boolean", "The person took part in the pilot, and not in the study proper.")

COLUMNS: dict[str, tuple[Column, ...]] = {
    "players": (
        PLAYER,
        PLAYER_KIND,
        _PILOT,
        Column("guest", "boolean", "Whoever played without a study code."),
        Column("excluded", "boolean", "The coordinator excluded the player from results."),
        Column("exclusion_reason", "text", "Why."),
        Column("settings", "json", "How a machine was run."),
    ),
    "runs": RUN_COLUMNS,
    "months": (
        RUN_ID,
        PLAYER,
        Column("month", "integer", "A month of a CFO run in which an action was taken, from 1."),
        Column("action", "text", "pass, book_closing or fund_raising_request."),
        Column("tool_calls", "integer", "Tool calls paid for in the month."),
        Column("requested_type", "text", "equity or debt, if the action was a request."),
        Column("requested", "number", "The amount asked for, in dollars."),
        Column("received", "number", "Funding paid out at the month's end, before fees, in dollars."),
        Column("cash", "number", "True closing cash, in dollars. The true figures are empty in an open run."),
        Column("loans", "number", "True closing loans, in dollars."),
        Column("debt", "number", "True closing debt, in dollars."),
        Column("revenue", "number", "The month's true revenue, in dollars."),
        Column("borrowers", "integer", "True closing number of borrowers."),
        Column("active_seconds", "number", "Time at work on the month."),
        Column("notes", "text", "The notes saved in the month, with an empty line between them."),
    ),
    "events": (
        RUN_ID,
        Column("seq", "integer", "The event's place in its run, from 1."),
        Column("kind", "text", "Such as command, refused, model_call, navigation, heartbeat or end."),
        Column("step", "integer", "The number of an accepted CFO command, from 1."),
        Column("at", "text", "When, in UTC (ISO 8601). Take durations from the seconds, never from this."),
        Column("active_seconds", "number", "The run's active time so far."),
        Column("wall_seconds", "number", "The run's active, idle and paused time so far."),
        Column("data", "json", "What was sent or what happened."),
        Column("reply", "json", "The reply shown. The ledger in a CFO run's last event is left out."),
    ),
    "answers": (
        PLAYER,
        _PILOT,
        Column("form", "text", "background, check (of comprehension) or exit."),
        Column("question", "text", "The question's id."),
        Column("text", "text", "The question as it was shown."),
        Column("answer", "value", "The latest answer: a number where one was asked for, and otherwise text."),
        Column("accepted", "boolean", "The answer was right. Empty where any answer will do."),
        Column("tries", "integer", "How many times the question was answered."),
    ),
    "hours": (
        PLAYER,
        _PILOT,
        Column("withdrawn", "boolean", "The person withdrew, so only their total is known."),
        Column("run_seconds", "number", "Active time in runs, tutorials too."),
        Column("other_seconds", "number", "Time on consent, briefings and questions."),
        Column("payable_seconds", "number", "The two together."),
        Column("hours", "number", "The same, in hours."),
        Column("hourly_pay", "number", "The protocol's rate."),
        Column("currency", "text", "The protocol's currency."),
        Column("pay", "number", "What is owed."),
    ),
    "conditions": (
        Column("conditions", "text", "The fingerprint, as in runs."),
        Column("benchmark", "text", "cfo or web."),
        Column("label", "text", "The scenario and market, or the suite."),
    ),
    "dictionary": (
        Column("table", "text", "A table of this export."),
        Column("column", "text", "One of its columns."),
        Column("type", "text", "text, integer, number, boolean, json, or value (it varies)."),
        Column("meaning", "text", "What it holds. An empty cell is unknown, or does not apply."),
    ),
}
