"""What an Inspect task needs of a server: a sandbox, memory, and the keys of the other roles' models."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from humanbase.benchmark.interface import Finding
from humanbase.benchmark.resources import SystemNeeds
from humanbase.errors import UserError
from humanbase.inspect.confinement import require_sandbox
from humanbase.inspect.dry_run import checked_conditions, try_in_sandbox
from humanbase.inspect.reference import played_meanwhile
from humanbase.inspect.roles import earlier_models
from humanbase.inspect.settings import InspectSettings
from humanbase.inspect.workers import stop_workers
from humanbase.turns.resources import TurnResources, role_variables
from humanbase.turns.role_models import RoleModels
from sessions import Study
from sessions.protocol.protocol import ListedModel

# Where the environment that we made, and the tasks' data, are kept.
_FOLDERS = ("XDG_DATA_HOME", "XDG_CACHE_HOME")


class InspectResources(TurnResources):
    # A loaded task, and the copy of it that plays a sample.
    desk_bytes = 300 * 10**6

    def require_fit(self, study: Study) -> None:
        checked_conditions(study)

    @contextmanager
    def kept_running(self, study: Study) -> Iterator[None]:
        RoleModels(InspectSettings.of(study).roles).check()
        try_in_sandbox(study)
        stop_workers()
        with played_meanwhile(study.folder, partial(print, file=sys.stderr)):
            yield

    def variables(self, study: Study) -> dict[str, str]:
        folders = {name: os.environ[name] for name in _FOLDERS if name in os.environ}
        return super().variables(study) | role_variables(earlier_models(study)) | folders

    def todays_roles(self, study: Study) -> list[ListedModel]:
        return list(InspectSettings.of(study).roles.values())

    def system_needs(self, study: Study | None) -> SystemNeeds:
        packages = [] if shutil.which("bwrap") else ["bubblewrap"]
        return replace(super().system_needs(study), packages=packages, sandboxes=True)

    async def try_hosting(self) -> list[Finding]:
        try:
            require_sandbox()
        except UserError as error:
            return [Finding("FAIL", "sandbox", str(error))]
        return [Finding("ok", "sandbox", "Inspect tasks run in it.")]

    def plan(self, study: Study, people: int) -> list[str]:
        each = self.desk_bytes / 10**9
        return [f"By link, each person at an Inspect task takes about {each:g} GB of the server's memory."]
