"""`show_desk`: the free look at what is already known, which a person gets from their screens."""

from importlib.resources import files
from typing import Literal, TypeGuard, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from humanbase.benchmark.run_data import Stored
from humanbase.turns.environment import Reply
from sessions.record.values import Json
from sim_core.base import first_problem
from sim_core.desk.desk import Desk
from sim_core.desk.text import desk_text
from sim_core.errors import RefusalError

SHOW_DESK = "show_desk"
DESK_SHOWN = "desk_shown"

_Key = TypeVar("_Key")
_Bought = TypeVar("_Bought")


class ShowDesk(BaseModel):
    """Free: your desk as text. With one argument, look again at something that you already have."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    command: Literal["show_desk"]
    document: str | None = Field(default=None, description="A document that you bought.")
    series: str | None = Field(default=None, description="A series that you bought, in full.")
    statements: int | None = Field(default=None, description="A month that you closed.")
    projection: int | None = Field(default=None, description="A projection that you made; 1 is the first.")
    amount: float | None = Field(default=None, description="The desk, with estimated terms for this amount.")
    full: bool | None = Field(default=None, description="The desk, with no list cut short.")
    glossary: bool | None = Field(default=None, description="What the financial terms mean.")


class DeskShown(Stored):
    sent: Json
    reply: Reply


def desk_schema(*, as_tool: bool) -> Json:
    """A tool has the command as its name, and not as an argument."""
    schema: Json = ShowDesk.model_json_schema() | {"title": SHOW_DESK}
    for name, field in schema["properties"].items():
        kind = field["anyOf"][0] if "anyOf" in field else {"const": SHOW_DESK, "type": "string"}
        schema["properties"][name] = kind | {key: field[key] for key in ("description",) if key in field}
    if as_tool:
        del schema["properties"]["command"], schema["required"]
    return schema


def asks_for_desk(command: object) -> TypeGuard[Json]:
    return isinstance(command, dict) and command.get("command") == SHOW_DESK


def parse_show_desk(command: Json) -> ShowDesk:
    try:
        wanted = ShowDesk.model_validate(command)
    except ValidationError as error:
        arguments = ", ".join(list(ShowDesk.model_fields)[1:])
        raise RefusalError(
            f"{first_problem(error)}; {SHOW_DESK} takes one of {arguments}, or none."
        ) from None
    if sum(value is not None and value is not False for _, value in wanted) > 2:
        raise RefusalError(f"{SHOW_DESK} shows one thing at a time; give one argument, or none.")
    return wanted


def look(desk: Desk, wanted: ShowDesk) -> Json:
    """A purchase comes back as the result that it first had, with the month in which it was bought."""
    if wanted.statements is not None:
        return _among(desk.statements, wanted.statements, "statements for that month").model_dump(mode="json")
    bought: BaseModel
    if wanted.document is not None:
        month, bought = _among(desk.documents, wanted.document, "document of that name")
    elif wanted.series is not None:
        month, bought = _among(desk.series, wanted.series, "series of that name")
    elif wanted.projection is not None:
        made = dict(enumerate(desk.projections, start=1))
        month, bought = _among(made, wanted.projection, "projection of that number")
    elif wanted.glossary:
        return {"text": (files("humanbase.cfo") / "screens" / "glossary.md").read_text(encoding="utf-8")}
    else:
        least, most = desk.terms.min_amount, desk.terms.max_amount
        if wanted.amount is not None and not least <= wanted.amount <= most:
            raise RefusalError(f"The amount must be from {least:,.0f} to {most:,.0f} dollars.")
        return {"text": desk_text(desk, full=bool(wanted.full), amount=wanted.amount)}
    return {**bought.model_dump(mode="json"), "bought_in_month": month}


def _among(owned: dict[_Key, _Bought], key: _Key, what: str) -> _Bought:
    if key not in owned:
        raise RefusalError(f"You have no {what}; you have {', '.join(map(str, owned)) or 'none yet'}.")
    return owned[key]
