"""A run as one flat row: what `run cfo --json` prints and the export's `runs` table holds."""

from typing import Literal, NamedTuple

from humanbase.analysis.standing import MEANINGS, Rulings
from sessions import Player, Run
from sessions.values import Json


class Column(NamedTuple):
    """A `json` column is an object or list in JSON Lines, and its JSON text in a spreadsheet."""

    name: str
    type: Literal["text", "integer", "number", "boolean", "json", "value"]
    meaning: str


RUN_ID = Column("run_id", "text", "The run's id.")
PLAYER = Column("player", "text", "A person's pseudonym, or a machine player's name.")
PLAYER_KIND = Column("player_kind", "text", "human, model, policy (a script) or external (unsupervised).")

_OF_THE_RUN = (
    RUN_ID,
    PLAYER,
    PLAYER_KIND,
    Column("benchmark", "text", "cfo or web."),
    Column("item", "text", "The seed (cfo) or the task id (web)."),
    Column("conditions", "text", "Fingerprint of all that defines the task. Pool and pair only within one."),
    Column("purpose", "text", "scored, practice, pilot or demo."),
    Column("status", "text", "open, finished, gave_up, timed_out, abandoned or technical_fault."),
    Column("standing", "text", f"How `compare` treats the run by default: {', '.join(MEANINGS)}."),
    Column("exclusion_reason", "text", "Why the run or its player was excluded."),
    Column("order", "integer", "The run's place among its player's runs, from 1."),
    Column("retry_of", "text", "The id of the interrupted attempt that this one replaces."),
    Column("started_at", "text", "When the run began, in UTC (ISO 8601)."),
    Column("ended_at", "text", "When the run ended, in UTC (ISO 8601)."),
    Column("active_seconds", "number", "Time at work, from the end of the briefing."),
    Column("idle_seconds", "number", "Silences beyond the protocol's idle threshold."),
    Column("paused_seconds", "number", "Time paused."),
    Column("wall_seconds", "number", "Active, idle and paused time together."),
)
_CFO_RESULT = (
    Column("survived", "boolean", "cfo: solvent to the end."),
    Column("months_survived", "integer", "cfo: months that ended solvent."),
    Column("score", "number", "cfo: in dollars; 0 after bankruptcy, giving up or running out of time."),
    Column("net_score", "number", "cfo: score less equity raised and debt outstanding, in dollars."),
    Column("ownership", "number", "cfo: the share that the opening shareholders still hold, 0 to 1."),
    Column("tool_calls", "integer", "cfo: tool calls paid for."),
    Column("raised", "number", "cfo: equity and debt paid out before fees, in dollars."),
    Column("rounds", "integer", "cfo: funding requests that paid."),
    Column("months_played", "integer", "cfo: months in which an action was taken."),
    Column("closings", "integer", "cfo: months spent closing the books."),
    Column("funding_requests", "integer", "cfo: months spent asking for money."),
    Column("passes", "integer", "cfo: months passed."),
)
_WEB_RULINGS = (
    Column("grade", "text", "web: the grade that holds: pass, fail, needs_review or error."),
    Column("first_grade", "text", "web: the grader's own verdict, before any ruling."),
    Column("ruling_reason", "text", "web: why the grade was ruled on or overruled."),
    Column("confidence", "integer", "web: the player's rating of their confidence, 1 to 5."),
    Column("difficulty", "integer", "web: the player's rating of the difficulty, 1 to 5."),
)
_WEB_RESULT = (
    Column("ending", "text", "web: how the attempt ended, such as submitted, interrupted or problem."),
    Column("answer", "value", "web: the answer given: text, or in the verified edition a JSON object."),
    Column("sites", "json", "web: the task's sites."),
    Column("kind", "text", "web: retrieve, navigate or mutate."),
    Column("template", "text", "web: the template from which the task was made."),
    Column("achievable", "boolean", "web: the task can be done."),
    Column("called_impossible", "boolean", "web: the player said that it cannot be done."),
    Column("failed_on_form", "boolean", "web: the answer failed on its form alone."),
    Column("steps", "integer", "web: steps taken. A person's and an agent's steps are different things."),
    Column("write_requests", "integer", "web: requests that could change the site."),
    Column("navigations", "integer", "web: pages loaded."),
    Column("clicks", "integer", "web: clicks."),
    Column("typing", "integer", "web: typing actions."),
    Column("tabs", "integer", "web: tabs used."),
    Column("seconds_to_first_action", "number", "web: time before the first action."),
    Column("possibly_affected", "boolean", "web: an earlier attempt changed the site, with no reset since."),
    Column("judged_by", "text", "web: the grader, or the model that judged a fuzzy answer."),
)
_MODEL_RESULT = (
    Column("model_calls", "integer", "Models: requests answered."),
    Column("input_tokens", "integer", "Models: tokens sent."),
    Column("output_tokens", "integer", "Models: tokens received."),
    Column("tokens_estimated", "boolean", "Models: the server gave no counts, so they are estimates."),
    Column("cost", "number", "Models: at the prices given for the run."),
    Column("malformed_replies", "integer", "Models: replies that held no usable command."),
    Column("refused_commands", "integer", "Models, cfo: commands that the simulation refused."),
    Column("forced_passes", "integer", "Models, cfo: months passed for want of a usable reply."),
)
_CONTEXT = (
    Column("reason", "text", "Why the run ended or was graded as it was."),
    Column("protocol_version", "text", "Fingerprint of the protocol under which the run began."),
    Column("provenance", "json", "Program, grader and judge versions, limits and the like."),
)
RUN_COLUMNS = _OF_THE_RUN + _CFO_RESULT + _WEB_RULINGS + _WEB_RESULT + _MODEL_RESULT + _CONTEXT
_NO_RULINGS = Rulings()


def run_row(run: Run, player: Player, rulings: Rulings = _NO_RULINGS) -> Json:
    """Every one of `RUN_COLUMNS`, in order, with None for what does not apply."""
    rating = rulings.ratings.get(run.id, {})
    values = {
        **run.result,
        "run_id": run.id,
        "player": player.name,
        "player_kind": player.kind,
        "benchmark": run.benchmark,
        "item": run.item,
        "conditions": run.conditions,
        "purpose": run.purpose,
        "status": run.status,
        "standing": rulings.standing(run),
        "exclusion_reason": (rulings.exclusion(run) or {}).get("reason"),
        "order": run.ordinal,
        "retry_of": run.retry_of,
        "started_at": run.started_at,
        "ended_at": run.ended_at,
        "active_seconds": run.times.active,
        "idle_seconds": run.times.idle,
        "paused_seconds": run.times.paused,
        "wall_seconds": run.times.wall,
        "grade": rulings.grade(run),
        "first_grade": run.result.get("grade"),
        "ruling_reason": rulings.grades.get(run.id, {}).get("reason"),
        "confidence": rating.get("confidence"),
        "difficulty": rating.get("difficulty"),
        "protocol_version": run.protocol_version,
        # A participant's own site addresses may tell who they are.
        "provenance": {name: value for name, value in run.provenance.items() if name != "sites"},
    }
    return {column.name: values.get(column.name) for column in RUN_COLUMNS}
