"""The process behind one tab: `python -m humanbase.serve.participant STUDY PLAYER_ID`."""

import sys

from humanbase.errors import explain
from humanbase.tui.participant import run_participant
from sessions import Study

if __name__ == "__main__":
    try:
        with Study(sys.argv[1]) as study:
            run_participant(study, study.players.get(sys.argv[2]), served=True)
    except Exception as error:
        sys.exit(f"Error: {explain(error)}")
