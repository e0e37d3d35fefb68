"""The keys of the models that play other roles, for a person's process by link and for a deployed service."""

import os
from collections.abc import Iterable

from humanbase.benchmark.resources import Resources, SystemNeeds
from humanbase.errors import UserError
from humanbase.models.providers import PROVIDERS, Provider
from humanbase.turns.benchmark import TurnBenchmark
from sessions import Study, StudyError
from sessions.protocol.protocol import ListedModel


class TurnResources(Resources):
    def variables(self, study: Study) -> dict[str, str]:
        return role_variables(self.todays_roles(study))

    def system_needs(self, study: Study | None) -> SystemNeeds:
        return SystemNeeds(keys=needed_keys(self.todays_roles(study)) if study else ())

    def todays_roles(self, study: Study) -> list[ListedModel]:
        benchmark = self.benchmark
        assert isinstance(benchmark, TurnBenchmark)
        # Working out the conditions may be slow, and few benchmarks have other roles.
        if type(benchmark).role_models is TurnBenchmark.role_models:
            return []
        try:
            return list(benchmark.role_models(study, benchmark.conditions(study)).values())
        except (UserError, StudyError):
            return []  # Whoever opens a run is told of the mistake.


def role_variables(models: Iterable[ListedModel]) -> dict[str, str]:
    """The keys and addresses in this process's environment that these models use."""
    names = {name for listed in models for name in (_key(listed), _provider(listed).address_variable)}
    return {name: os.environ[name] for name in names if name in os.environ}


def needed_keys(models: Iterable[ListedModel]) -> list[str]:
    """The variables without which they cannot be called."""
    needing = (one for one in models if one.api_key_variable or not (one.base_url or _provider(one).local))
    return list(dict.fromkeys(map(_key, needing)))


def _provider(listed: ListedModel) -> Provider:
    return PROVIDERS.get(listed.provider or "", PROVIDERS["openai"])


def _key(listed: ListedModel) -> str:
    return listed.api_key_variable or _provider(listed).key_variable
