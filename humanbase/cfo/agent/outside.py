"""What an outside program is told of a CFO run."""

from collections.abc import Mapping
from functools import cached_property

from humanbase.cfo.conditions import CfoConditions
from humanbase.cfo.run import CfoRun
from humanbase.cfo.show_desk import SHOW_DESK, desk_schema
from humanbase.turns.base_run import BaseTurnRun
from humanbase.turns.environment import Reply
from humanbase.turns.outside import OutsidePlayer
from humanbase.turns.record import as_json
from sessions.record.values import Json
from sim_core import Episode
from sim_core.messages.schemas import tool_schemas


class OutsideCfo(OutsidePlayer):
    """Every observation says where the run stands and how it ended, and `show_desk` has the past."""

    run_type = CfoRun
    in_the_briefing = "the rules of the simulation and where the run stands"

    @cached_property
    def _unplayed(self) -> Episode:
        return CfoConditions.of(self._job.conditions.data).rules.episode(int(self._job.item))

    @property
    def instructions(self) -> str:
        return self._unplayed.briefing

    async def commands(self) -> Mapping[str, Json]:
        as_tools = self._interface == "mcp"
        schemas = tool_schemas(self._unplayed.terms) if as_tools else self._unplayed.schemas
        return schemas | {SHOW_DESK: desk_schema(as_tool=as_tools)}

    def _briefed(self, run: BaseTurnRun) -> Json:
        assert isinstance(run, CfoRun)
        return {"briefing": run.briefing, "observation": run.observation.model_dump(mode="json")}

    def _told(self, run: BaseTurnRun, reply: Reply) -> Json:
        return as_json(reply)
