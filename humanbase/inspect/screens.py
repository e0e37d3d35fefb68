"""The shared screen, with the task loaded early and the reference played beside it."""

from contextlib import nullcontext

from humanbase.benchmark.attendance import attendance
from humanbase.inspect.notes import task_spec
from humanbase.inspect.reference import played_meanwhile
from humanbase.inspect.workers import warm_up
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.turns.flow import TurnScreens
from sessions import Player
from sessions.copies.pack_mark import is_pack
from sessions.people.assignment import Part


class InspectScreens(TurnScreens):
    async def play(self, app: HumanbaseApp, player: Player, part: Part) -> bool:
        warm_up(task_spec(app.study))
        # By link the server plays the reference, and for a pack the merge does.
        is_elsewhere = attendance.is_by_link or is_pack(app.study)
        with nullcontext() if is_elsewhere else played_meanwhile(app.study.folder, app.log):
            return await super().play(app, player, part)

    async def tutorial(self, app: HumanbaseApp, player: Player) -> bool:
        # By link, the practice has a process of its own.
        if not attendance.is_by_link:
            warm_up(task_spec(app.study))
        return await super().tutorial(app, player)
