"""A study's record in SQLite. It knows no benchmark's rules."""

from sessions.assignment import Pool
from sessions.errors import StudyError
from sessions.players import Player
from sessions.runs import Conditions, Event, Run
from sessions.study import Study

__all__ = ["Conditions", "Event", "Player", "Pool", "Run", "Study", "StudyError"]
