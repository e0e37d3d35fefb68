"""The study as a file from which Prolific's own command-line client creates a draft."""

import json
import math
import shlex
from html import escape
from pathlib import Path
from statistics import mean

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.resources import desk_bytes
from humanbase.coordination.invite import join_link
from humanbase.coordination.limits import ChosenLimits, Machine
from humanbase.coordination.planning.estimates import expected_seconds
from humanbase.coordination.server_note import ServerNote
from humanbase.errors import UserError
from humanbase.formats import counted, listed, money
from sessions import Study
from sessions.files.text import write_whole
from sessions.people.enrolment import ending_of, require_enrolment
from sessions.protocol.enrolment_settings import ENDINGS, PROLIFIC, EndingName
from sessions.protocol.prolific import code_action
from sessions.record.values import Json

DRAFT_FILE = "prolific-study.json"
# Prolific's clock runs on while someone waits in our queue or takes a break.
_SPARE_MINUTES = 60
_CODE_TYPES: dict[EndingName, str] = {
    "complete": "COMPLETED",
    "no_consent": "NO_CONSENT",
    "screen_too_small": "INCOMPATIBLE_DEVICE",
}
_RETURN_REASONS: dict[EndingName, str] = {
    "no_consent": "You did not agree to take part.",
    "screened_out": "This study needs people with a different background.",
    "screen_too_small": "This study needs a computer with a larger screen.",
    "left_queue": "You left the queue before there was room for you.",
}


def write_draft(
    study: Study, path: Path | None = None, *, address: str | None = None, minutes: int | None = None
) -> list[str]:
    """Returns what to tell the coordinator. The file holds the join link, so it is private."""
    path = path or study.folder / DRAFT_FILE
    if path.suffix != ".json":
        raise UserError(f"Prolific's client knows a file's format by its name; end {path.name} in .json.")
    draft = prolific_draft(study, address, minutes)
    write_whole(path, json.dumps(draft, indent=2, ensure_ascii=False) + "\n")
    reward, minutes = draft["reward"], draft["estimated_completion_time"]
    currency, at_once = study.protocol.currency, draft["submissions_config"]["max_concurrent_submissions"]
    return [
        f"The draft has {counted(draft['total_available_places'], 'place')}, {at_once:,} at once.",
        f"It pays {money(reward, currency)} for about {counted(minutes, 'minute')}, which is "
        f"{money(round(reward * 60 / minutes), currency)} an hour. It allows "
        f"{draft['maximum_allowed_time']:,} minutes.",
        "Create it with Prolific's client. Then, on their site, choose who may take part and publish it.",
        f"  prolific study create -t {shlex.quote(str(path))}",
    ]


def prolific_draft(study: Study, address: str | None = None, minutes: int | None = None) -> Json:
    """By default for the address at which the study was last served."""
    protocol, enrolment = study.protocol, require_enrolment(study)
    if enrolment.platform != PROLIFIC:
        raise UserError('This study is not on Prolific; set platform = "prolific" under [enrolment].')
    if not enrolment.reward:
        raise UserError("Prolific needs the reward for finishing; set reward under [enrolment].")
    if (enrolment.screen_out_reward or 0) >= enrolment.reward:
        raise UserError("Prolific needs a screen_out_reward below the reward; change one under [enrolment].")
    if not (address := address or ServerNote.read(study).public_url):
        raise UserError("The study has no public address yet; run `humanbase deploy`, or give --public-url.")
    expected = [minutes] if minutes else [each / 60 for each in expected_seconds(study, protocol.benchmarks)]
    if not expected:
        raise UserError("Nothing says how long the study takes; run a pilot, or give --minutes.")
    usual, longest = max(1, round(mean(expected))), max(expected)
    ids = f"{enrolment.parameter}={{{{%PROLIFIC_PID%}}}}&STUDY_ID={{{{%STUDY_ID%}}}}"
    return {
        "name": protocol.title,
        "internal_name": f"humanbase {study.id}",
        "description": _description(study),
        "external_study_url": f"{join_link(study, address)}?{ids}&SESSION_ID={{{{%SESSION_ID%}}}}",
        "prolific_id_option": "url_parameters",
        "completion_codes": [_completion_code(study, ending) for ending in ENDINGS],
        "total_available_places": enrolment.places,
        "estimated_completion_time": usual,
        # Without the spare minutes, this is the least that Prolific accepts.
        "maximum_allowed_time": math.ceil(2 + 2 * longest + 2 * math.sqrt(longest)) + _SPARE_MINUTES,
        "reward": round(100 * enrolment.reward),
        "device_compatibility": ["desktop"],
        "submissions_config": {
            "max_submissions_per_participant": 1,
            "max_concurrent_submissions": min(enrolment.places, _room(study)),
        },
    }


def _completion_code(study: Study, ending: EndingName) -> Json:
    enrolment = require_enrolment(study)
    wanted, code_type = code_action(enrolment, ending), _CODE_TYPES.get(ending, "OTHER")
    action: Json = {"action": wanted.name}
    if wanted.name == "REQUEST_RETURN":
        action["return_reason"] = _RETURN_REASONS[ending]
    elif wanted.name == "FIXED_SCREEN_OUT_PAYMENT":
        # Prolific pauses the study when this many have been screened out.
        action |= {"fixed_screen_out_reward": round(100 * (wanted.pays or 0)), "slots": enrolment.places}
        code_type = "FIXED_SCREENOUT"
    return {"code": ending_of(study, ending).code, "code_type": code_type, "actions": [action]}


def _room(study: Study) -> int:
    """How many can play without waiting."""
    server, chosen, machine = ServerNote.read(study), ChosenLimits.read(study), Machine.now()
    benchmarks = list(map(find_benchmark, study.protocol.benchmarks))
    needs_browser = not all(benchmark.by_link for benchmark in benchmarks)
    browsers = (server.max_browsers or chosen.browsers or machine.browsers) if needs_browser else 0
    desks = server.max_people or chosen.desks or machine.desks(browsers, desk_bytes(benchmarks))
    return min(desks, browsers or desks)


def _description(study: Study) -> str:
    titles = listed([find_benchmark(name).title for name in study.protocol.benchmarks])
    paragraphs = [
        f"We measure how well people do at tasks that are also given to AI systems: {titles}.",
        "You need a computer with a keyboard. All of it runs in your web browser, and you install nothing.",
        "If many people come at once, you may have to wait in a queue for a while.",
    ]
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
