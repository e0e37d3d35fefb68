"""A study's record in SQLite. It knows no benchmark's rules."""

from sessions.errors import StudyError
from sessions.players import Player
from sessions.runs import Event, Run
from sessions.study import Study

__all__ = ["Event", "Player", "Run", "Study", "StudyError"]
