"""Checks of the task, and of the models that play its other roles."""

import asyncio
from collections.abc import AsyncIterator

from humanbase.benchmark.interface import Finding
from humanbase.errors import UserError
from humanbase.formats import counted
from humanbase.inspect.conditions import InspectConditions
from humanbase.inspect.dry_run import checked_conditions
from humanbase.inspect.settings import InspectSettings
from humanbase.turns.environment import RoleRequest
from humanbase.turns.role_models import RoleModels
from sessions import Study, StudyError
from sessions.protocol.protocol import ListedModel

_ANSWER_SECONDS = 60


async def findings(study: Study, *, thorough: bool) -> AsyncIterator[Finding]:
    try:
        conditions = checked_conditions(study)
        samples = counted(len(InspectConditions.of(conditions).samples), "sample")
        yield Finding("ok", "task", f"{conditions.label}, with {samples}, has passed a dry run.")
    except (UserError, StudyError) as error:
        yield Finding("FAIL", "task", str(error))
    for finding in await role_findings(study, calling=thorough):
        yield finding


async def role_findings(study: Study, *, calling: bool) -> list[Finding]:
    """`calling` makes one short call to each model."""
    roles = InspectSettings.of(study).roles
    return await asyncio.gather(*(_of_role(role, listed, calling=calling) for role, listed in roles.items()))


async def _of_role(role: str, listed: ListedModel, *, calling: bool) -> Finding:
    models = RoleModels({role: listed}, timeout_seconds=_ANSWER_SECONDS, retries=0)
    try:
        models.check()
        if calling:
            await models.ask(RoleRequest(role, [{"role": "user", "content": "Reply with the word: ready"}]))
    except UserError as error:
        return Finding("FAIL", f"role {role}", str(error))
    finally:
        await models.close()
    return Finding("ok", f"role {role}", f"{listed.model} {'answers' if calling else 'is set up'}.")
