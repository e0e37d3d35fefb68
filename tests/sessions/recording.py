from sessions.recorder import Recorder
from sessions.runs import Conditions

CONDITIONS = Conditions.of("cfo", "plain", {"rules": 1})


class FakeTime:
    def __init__(self):
        self.seconds = 1000.0

    def __call__(self):
        return self.seconds


def start(study, player=None, item="1", purpose="scored"):
    return study.start_run(player or study.players.guest(), item, CONDITIONS, purpose)


def play(study, run, *texts):
    """Append one command for each text, after those that the run already has."""
    recorder = Recorder(study.database, run.id)
    step = len(study.runs.events(run.id, "command")) + 1
    recorder.add_commands(step, [({"text": text}, {"ok": True}) for text in texts])
    return recorder


def texts(study, run):
    return [event.data["text"] for event in study.runs.events(run.id, "command")]
