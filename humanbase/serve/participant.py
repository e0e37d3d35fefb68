"""The process behind a page's terminal, which shows one live step and reports how it ended.

Run as `python -m humanbase.serve.participant STUDY PLAYER_ID STAGE SUBJECT`.
"""

import signal
import sys
from functools import partial
from pathlib import Path

from humanbase.benchmark.attendance import attendance
from humanbase.errors import explain, is_explained
from humanbase.participants.journey import Journey, Step
from humanbase.tui import app as terminal_app
from humanbase.tui.app import SECONDS_TO_WIND_UP, HumanbaseApp
from humanbase.tui.participant import show_live
from humanbase.tui.patches.web_driver import PatchedWebDriver, report_ending, report_trouble
from sessions import Player, Study


class ServedDriver(PatchedWebDriver):
    def on_meta(self, packet_type: str, payload: dict[str, object]) -> None:
        match packet_type, payload:
            case "seen", {"moment": int(moment) | float(moment)}:
                self.in_turn(partial(self._confirm, moment))
            case "away", _:
                self.in_turn(attendance.interrupt)
            case "hidden", _:
                self.in_turn(partial(attendance.interrupt, "hidden"))
            case "back", _:
                self.start_over()
            case "gone", _:
                attendance.end_is_ours = False
            case _:
                super().on_meta(packet_type, payload)

    def _confirm(self, moment: float) -> None:
        attendance.confirm(moment)
        self.write_meta({"type": "answer", "moment": moment})

    def run_input_thread(self) -> None:
        super().run_input_thread()
        # If the input ended first, the server has gone.
        if not self.exit_event.is_set():
            if hasattr(signal, "alarm"):
                signal.alarm(SECONDS_TO_WIND_UP)
            self.on_meta("quit", {})


class ServedApp(HumanbaseApp):
    CSS_PATH = [Path(terminal_app.__file__).parent / name for name in HumanbaseApp.CSS_PATH]  # noqa: RUF012
    ALLOW_SELECT = True

    def get_driver_class(self) -> type[ServedDriver]:
        return ServedDriver

    def serve(self) -> None:
        attendance.end_is_ours = True
        with attendance.watched():
            self.run()

    def tell_coordinator(self, cause: str) -> None:
        report_trouble(self, cause)

    async def action_quit(self) -> None:
        attendance.end_is_ours = False
        await super().action_quit()

    def action_help_quit(self) -> None:
        self.notify("To copy text, first drag over it with the mouse.")


async def _show_step(app: HumanbaseApp, player: Player, stage: str, subject: str) -> None:
    """`subject` is a run's id for a debrief, and otherwise a benchmark's name."""
    try:
        if stage == "debrief":
            step = Step("debrief", run=app.study.runs.get(subject))
        else:
            part = next(part for part in Journey(app.study, player).parts if part.benchmark == subject)
            step = Step("runs" if stage == "runs" else "tutorial", part)
        report_ending(app, went_on=await show_live(app, player, step))
    except Exception as error:
        if not is_explained(error):
            raise
        report_ending(app, problem=str(error))


def main(folder: str, player_id: str, stage: str, subject: str) -> str | None:
    attendance.is_by_link = True
    with Study(folder) as study:
        player = study.players.get(player_id)
        app = ServedApp(study, partial(_show_step, player=player, stage=stage, subject=subject))
        app.serve()
        return app.failure


if __name__ == "__main__":
    try:
        failure = main(*sys.argv[1:])
    except Exception as error:
        failure = explain(error)
    sys.exit(failure and f"Error: {failure}")
