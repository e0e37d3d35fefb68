"""Telling a crash that the player's command has caused from one that any player would meet."""

import functools
import traceback
from contextlib import suppress

from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Scorer, Target
from inspect_ai.solver import TaskState

# These say that the machine lacks something.
_NEVER_THE_PLAYERS = (OSError, ImportError, MemoryError)
_unreadable_answers: list[BaseException] = []


def is_players(error: BaseException) -> bool:
    """A tool could not take their arguments, or a scorer their answer."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    callers = {(frame.f_globals.get("__name__"), frame.f_code.co_name) for frame in frames}
    is_in_tool = ("inspect_ai.model._call_tools", "call_tool") in callers
    return (is_in_tool or error in _unreadable_answers) and not isinstance(error, _NEVER_THE_PLAYERS)


def noting_unreadable_answers(scorer: Scorer) -> Scorer:
    """A scorer that cannot score the target either is broken."""

    @functools.wraps(scorer)
    async def score(state: TaskState, target: Target) -> object:
        try:
            return await scorer(state, target)
        except Exception as error:
            given, state.output = state.output, ModelOutput.from_content("", target.text)
            with suppress(Exception):
                await scorer(state, target)
                _unreadable_answers.append(error)
            state.output = given
            raise

    return score
