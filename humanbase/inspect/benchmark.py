"""Any Inspect task behind the benchmark interface."""

import copy
from collections.abc import AsyncIterator, Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from humanbase.benchmark.interface import Effort, Finding, Metric, Training
from humanbase.benchmark.run_data import CannotReplayError, Provenance, ReplayError
from humanbase.errors import UserError
from humanbase.inspect import packs, reference
from humanbase.inspect.conditions import InspectConditions
from humanbase.inspect.confinement import can_sandbox
from humanbase.inspect.dry_run import checked_conditions
from humanbase.inspect.environment import InspectEnvironment
from humanbase.inspect.items import draw_sentence, scored_items
from humanbase.inspect.new_study import VARIANTS, table_from
from humanbase.inspect.notes import last_note, task_note, task_spec
from humanbase.inspect.outcomes import REWARD, SUCCESS, outcomes_under
from humanbase.inspect.result import InspectResult
from humanbase.inspect.roles import role_models
from humanbase.inspect.settings import InspectSettings
from humanbase.inspect.task import UnfitTaskError
from humanbase.inspect.tau2 import is_tau2
from humanbase.inspect.training import SENT_TO_A_MODEL, TAU2_TRAINING, TRAINING
from humanbase.turns.benchmark import TurnBenchmark
from humanbase.turns.environment import AskRole, Environment
from sessions import Conditions, Event, Player, Pool, Run, Study, StudyError
from sessions.people.assignment import Part
from sessions.protocol.protocol import ListedModel
from sessions.record.values import Json


class InspectBenchmark(TurnBenchmark):
    title = "Inspect task"
    short_title = "Inspect"
    item_name = "sample"
    run_name = "task"
    baseline_script = reference.DO_NOTHING
    variants = VARIANTS
    settings = InspectSettings
    result = InspectResult
    outcomes = (SUCCESS, REWARD)
    screens = "humanbase.inspect.screens:InspectScreens"
    report = "humanbase.inspect.report:InspectReport"
    model_loop = "humanbase.inspect.loop:InspectLoop"
    resources = "humanbase.inspect.resources:InspectResources"
    # By link there is always a sandbox.
    _sandboxed = False

    def pool(self, study: Study) -> Pool:
        table, note = InspectSettings.of(study), task_note(study, task_spec(study))
        items = scored_items(study, note)
        return Pool(
            self.name, note.name, items, min(table.items_per_person, len(items)), table.people_per_item
        )

    def conditions(self, study: Study) -> Conditions:
        return checked_conditions(study)

    def environment(self, study: Study, item: str, conditions: Conditions, ask: AskRole) -> Environment:
        setting = InspectConditions.of(conditions)
        return InspectEnvironment(
            replace(setting.same_task(study, item), sandboxed=self._sandboxed),
            item,
            ask,
            setting.scoring.result,
            roles=setting.roles,
            digest=setting.samples[item],
            speaker=setting.speaker,
        )

    def role_models(self, study: Study, conditions: Conditions) -> Mapping[str, ListedModel]:
        return role_models(study, InspectConditions.of(conditions).roles)

    def step_limit(self, study: Study, conditions: Conditions) -> int:
        return InspectSettings.of(study).max_steps

    def starting_provenance(self, study: Study, conditions: Conditions) -> Provenance:
        setting = InspectConditions.of(conditions)
        note = last_note(study, setting.spec(study))
        packages = ", ".join(f"{name} {version}" for name, version in note.packages.items()) if note else ""
        grader = setting.scoring.scorer + (f" ({packages})" if packages else "")
        return Provenance(grader=grader, time_limit_seconds=setting.time_limit)

    def outcomes_for(self, study: Study, conditions: Conditions) -> Sequence[Metric]:
        return outcomes_under(study, conditions)

    def secret(self, study: Study, run: Run) -> Hashable:
        """Someone who did a sample knows it, whichever model played the other roles."""
        return InspectConditions.under(study, run.conditions).samples.get(run.item)

    def training(self) -> Training:
        return TRAINING

    def training_for(self, source: str) -> Training:
        return TAU2_TRAINING if is_tau2(source) else TRAINING

    def briefing(self, study: Study) -> str:
        return SENT_TO_A_MODEL if InspectSettings.of(study).roles else ""

    def fill_in(self, typed: Mapping[str, str]) -> tuple[Json, list[Path]]:
        return table_from(typed), []

    def effort(self, study: Study) -> Effort:
        table = InspectSettings.of(study)
        on_top = "; the calls to other roles come on top, for people too" if table.roles else ""
        if is_tau2(table.task or ""):
            basis = "a guess of 5 to 15 min, or 10 to 30 model calls, for a conversation"
            return Effort((5, 15), (10, 30), (5_000, 12_000), basis + on_top)
        basis = "a guess of 1 to 10 min, or 1 to 15 model calls, for a sample"
        return Effort((1, 10), (1, 15), (500, 5_000), basis + on_top)

    async def health(self, study: Study, *, thorough: bool) -> AsyncIterator[Finding]:
        from humanbase.inspect.health import findings  # loads aiohttp

        async for finding in findings(study, thorough=thorough):
            yield finding

    def describe_draw(self, table: Json) -> str:
        return draw_sentence(table)

    def verify(self, study: Study, run: Run, events: list[Event]) -> bool:
        """In a sandbox where there is one, since the commands may be a stranger's."""
        confined = copy.copy(self)
        confined._sandboxed = can_sandbox()
        setting = InspectConditions.under(study, run.conditions)
        cannot = f"Runs of {setting.label} were not played again, which needs Inspect and the task as it was."
        try:
            setting.same_task(study, run.item)
        except (UserError, StudyError) as error:
            raise CannotReplayError(f"{cannot} {error}") from None
        try:
            return TurnBenchmark.verify(confined, study, run, events)
        except UnfitTaskError as error:
            raise CannotReplayError(f"{cannot} {error}") from None

    def verify_packed(self, home: Study, pack: Study, run: Run, events: list[Event]) -> bool:
        if not home.database.has("conditions", hash=run.conditions):
            if (today := self.conditions(home)).hash != run.conditions:
                raise ReplayError("its task is not one that this study has")
            home.runs.keep_conditions(today)
        return self.verify(home, run, events)

    def files(self, study: Study) -> list[Path]:
        return packs.task_files(study)

    def pack_warnings(self, study: Study, player: Player, part: Part) -> list[str]:
        return list(packs.warnings(study))

    def add_reference_runs(self, study: Study, run: Run) -> None:
        reference.catch_up_now(study, reference.owed(study))
