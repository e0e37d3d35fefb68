"""A run in turns, step by step, from its record alone."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from humanbase.benchmark.run_data import Result, status_words
from humanbase.formats import duration
from humanbase.models.events import MODEL_CALL, MODEL_FAULT, Message, ModelFault, thoughts
from humanbase.reports.replay import Film, Frame, Replay
from humanbase.turns.environment import Reply
from humanbase.turns.reading.lines import Line, plain_name
from humanbase.turns.reading.results import result_lines
from humanbase.turns.reading.text import text_lines
from humanbase.turns.reading.transcript import argument_lines, reply_lines
from humanbase.turns.record import OPENED, REFUSED, Opening, Refusal
from humanbase.turns.roles import ROLE_CALL, RoleCall
from sessions import Event, Run, Study
from sessions.record.recorder import COMMAND


@dataclass
class Step:
    """`parts` pairs a kind, such as "reasoning", with its lines. `details` are only for the coordinator."""

    title: str = ""
    seconds: float = 0.0
    parts: list[tuple[str, list[Line]]] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)

    def add(self, kind: str, lines: Iterable[Line]) -> None:
        if shown := list(lines):
            self.parts.append((kind, shown if shown[0].text else shown[1:]))


class TurnReplay(Replay):
    def lines(self, study: Study, run: Run) -> Iterator[str]:
        for step in read_steps(study, run):
            yield f"{step.title}  ({duration(step.seconds, clock=True)})"
            for kind, lines in step.parts:
                yield from (f"{'  | ' if kind == 'reasoning' else '  '}{line}".rstrip() for line in lines)

    def film(self, study: Study, run: Run) -> Film:
        frames = [
            Frame(
                step.title,
                step.seconds,
                [(kind, "\n".join(map(str, lines))) for kind, lines in step.parts],
                details=step.details,
            )
            for step in read_steps(study, run)
        ]
        return Film(frames, {"Active time": duration(run.times.active, clock=True)})


def read_steps(study: Study, run: Run) -> list[Step]:
    """The start, each command with what led up to it, and the end."""
    steps, step = [], Step()
    text_command, before = None, None
    for event in study.runs.events(run.id):
        if event.kind == OPENED:
            opening = Opening.read(event.data)
            text_command, before, step.title = opening.text_command, opening.reply, "The start"
            step.details = {"The instructions": opening.briefing} | step.details
            step.add("reply", reply_lines(before))
        elif event.kind == COMMAND:
            command, reply = event.data, Reply.read(event.reply)
            name = command["command"]
            step.title = f"{event.step}. {'Message' if name == text_command else plain_name(name)}"
            step.add("command", argument_lines(command, text_command))
            step.add("reply", reply_lines(reply, command, before))
            before = reply
        else:
            _add_other(step, event)
            continue
        step.seconds = event.times.on_task
        steps.append(step)
        step = Step()
    step.title, step.seconds = "Still open" if run.status == "open" else "The end", run.times.on_task
    if run.status != "open":
        step.add("result", result_lines({"ending": status_words(run)} | _own_facts(run), indent=1))
    return [*steps, step]


def _own_facts(run: Run) -> dict[str, object]:
    counts = Result.model_fields.keys() - {"reason"}
    return {name: value for name, value in run.result.items() if name not in counts and value is not None}


def _add_other(step: Step, event: Event) -> None:
    if event.kind == MODEL_CALL:
        for thought in thoughts(event):
            step.add("reasoning", text_lines(thought))
    elif event.kind == REFUSED:
        step.add("refused", text_lines(f"Refused: {Refusal.read(event.data).error}", look="problem"))
    elif event.kind == MODEL_FAULT:
        error = ModelFault.read(event.data).error
        step.add("refused", text_lines(f"The model could not be reached: {error}", look="problem"))
    elif event.kind == ROLE_CALL:
        call = RoleCall.read(event.data)
        answer = [call.reply.text, *(f"{used.name} {used.arguments}" for used in call.reply.tool_calls)]
        said = [*map(_message_text, call.prompt), f"[its reply] {' '.join(answer).strip()}"]
        step.details[f"Call {len(step.details) + 1}, to the role {call.role} (hidden from the player)"] = (
            "\n".join(said)
        )


def _message_text(message: Message) -> str:
    content = message.get("content") or message.get("tool_calls") or ""
    return f"[{message.get('role')}] {content if isinstance(content, str) else json.dumps(content)}"
