"""The results and exports of any benchmark that is played in turns."""

from collections.abc import Iterator

from humanbase.reports.benchmark_report import BenchmarkReport, Column, ExportTable, RunStep
from humanbase.reports.rows import RUN_ID
from humanbase.turns.record import OPENED, REFUSED, Opening, Refusal, as_json
from humanbase.turns.roles import ROLE_CALL, RoleCall
from sessions import Run, Study
from sessions.record.recorder import COMMAND
from sessions.record.values import Json

_ROLE_COLUMNS = (
    RUN_ID,
    Column("step", "integer", "The player's command that led to the call, from 1. The start is 0."),
    Column("role", "text", "Whom the model played, such as the user or the grader."),
    Column("served_by", "text", "The model, as its server named it."),
    Column("input_tokens", "integer", "Tokens sent. It is 0 if the reply was taken from another run."),
    Column("output_tokens", "integer", "Tokens received."),
    Column("cost", "number", "In dollars, where prices are known."),
    Column("seconds", "number", "How long the reply took. This is not on the player's clock."),
    Column("reply", "text", "What the model said."),
    Column("tool_calls", "json", "The tools that it called, with their arguments."),
)


def _role_calls(study: Study, run: Run) -> Iterator[Json]:
    for event in study.runs.events(run.id, ROLE_CALL):
        call = RoleCall.read(event.data)
        tools = [{"name": each.name, "arguments": each.arguments} for each in call.reply.tool_calls]
        yield call.model_dump(include={column.name for column in _ROLE_COLUMNS}) | {
            "run_id": run.id,
            "seconds": call.latency_seconds,
            "reply": call.reply.text,
            "tool_calls": tools or None,
        }


class TurnReport(BenchmarkReport):
    has_ratings = False
    # A grader's reply may quote the target, and a customer's their hidden instructions.
    export_tables = {  # noqa: RUF012
        "role_calls": ExportTable(_ROLE_COLUMNS, _role_calls, never_released=("reply", "tool_calls"))
    }

    def task_text(self, study: Study, run: Run) -> str:
        opened = study.runs.last_event(run.id, OPENED)
        said = Opening.read(opened.data).reply.messages if opened else ()
        return "\n\n".join(each.text for each in said) or super().task_text(study, run)

    def steps(self, study: Study, run: Run) -> Iterator[RunStep]:
        """What the player sent and was shown, and nothing of what other roles were told."""
        for event in study.runs.events(run.id):
            seconds = event.times.wall
            if event.kind == OPENED:
                yield RunStep(
                    seconds, OPENED, reply=_shown(as_json(Opening.read(event.data).reply)), shows_answers=True
                )
            elif event.kind == COMMAND:
                sent = dict(event.data)
                action = sent.pop("command")
                yield RunStep(seconds, action, reply=_shown(event.reply), text=sent, shows_answers=True)
            elif event.kind == REFUSED:
                yield RunStep(seconds, REFUSED, text=Refusal.read(event.data).stored(), shows_answers=True)


def _shown(reply: Json) -> Json:
    return {key: value for key, value in reply.items() if value is not None and key != "commands"}
