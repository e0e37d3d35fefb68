"""Every model that a task can get hold of is one of ours, so none reaches a provider."""

from collections.abc import Callable
from functools import cache
from typing import Any

from inspect_ai.model import GenerateConfig, Model, ModelAPI, ModelOutput, get_model, modelapi

from .patching import replace_everywhere

PROVIDER = "humanbase"
PLAYER = "player"

roles_seen: set[str] = set()
# The task's own settings for its roles, such as a temperature.
role_configs: dict[str, GenerateConfig] = {}


def _while_loading(*_: Any) -> ModelOutput:
    raise RuntimeError("the task calls a model while it loads, and humanbase calls models only during a run")


class StandIn(ModelAPI):  # type: ignore[misc]
    """The player, or else the model of a `role`, or one that the task has `named` by itself."""

    # What answers every call of this process.
    answer: Callable[..., ModelOutput] = _while_loading

    def __init__(self, role: str | None = None, named: str | None = None) -> None:
        super().__init__(named or role or PLAYER)
        self.role, self.named = role, named

    async def generate(self, input: Any, tools: Any, tool_choice: Any, config: Any) -> ModelOutput:  # noqa: A002
        return StandIn.answer(self, input, tools, tool_choice, config)

    async def count_text_tokens(self, text: str) -> int:
        return tokens(text)

    def supports_remote_mcp(self) -> bool:
        """So that the call comes to us, who refuse it with the reason."""
        return True


_registered = modelapi(name=PROVIDER)(StandIn)


@cache
def player() -> Model:
    return Model(_registered(), GenerateConfig())


def tokens(text: str) -> int:
    """One rule for people and models, so that a limit on tokens is the same for all. It needs no download."""
    return len(text) // 4 + 1


def of_role(role: str, config: GenerateConfig | None = None) -> Model:
    roles_seen.add(role)
    model = Model(_registered(role=role), config or GenerateConfig())
    model._set_role(role)
    return model


def install() -> None:
    replace_everywhere(get_model, _get_model)
    real = Model.generate

    async def generate(self: Model, input: Any, *given: Any, **options: Any) -> ModelOutput:  # noqa: A002
        if not isinstance(self.api, StandIn):
            self.api = _registered(named=self.api.model_name)
        # Inspect's cache would keep conversations on disk, and answer one player with another's words.
        return await real(self, input, *given[:3], **{**options, "cache": False})

    Model.generate = generate


def _get_model(
    model: str | Model | None = None,
    *,
    role: str | None = None,
    default: str | Model | None = None,
    config: GenerateConfig | None = None,
    **_: Any,
) -> Model:
    """Inspect's own gives the main model, and so the player, for a role that has no model."""
    if isinstance(model, Model):
        return model
    config = config or GenerateConfig()
    if role:
        return of_role(role, config.merge(role_configs.get(role, GenerateConfig())))
    model = model or default
    if isinstance(model, Model):
        return model
    if model is None or model == f"{PROVIDER}/{PLAYER}":
        return player()
    return Model(_registered(named=model), config)
