"""Fields that hold other fields: lists, groups, and values that may be of several kinds."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from humanbase.tui.turns.forms.fields import EMPTY, MISSING, ChoiceField, Field, TextField

_NOT_ONLY_TEXT = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?|true|false|yes|no", re.IGNORECASE)


@dataclass(eq=False)
class ListField(Field):
    """Rows are made only as they are added, since a schema may refer to itself. Blank ones are left out."""

    make_row: Callable[[int], Field] = lambda _: TextField()
    least: int = 0
    most: int | None = None
    rows: list[Field] = field(default_factory=list)

    @property
    def parts(self) -> Sequence[Field]:
        return self.rows

    def add(self) -> Field:
        self.rows.append(self.make_row(len(self.rows)))
        return self.rows[-1]

    def _filled(self) -> list[Field]:
        filled = [row for row in self.rows if not row.is_blank]
        return filled if len(filled) >= self.least else self.rows

    def part_for(self, key: str | int) -> Field | None:
        return self._filled()[key] if isinstance(key, int) else None

    def _read(self) -> Any:
        return [row.read() for row in self._filled()]

    def _read_blank(self) -> Any:
        return self._read() if self.least else self._with_a_warning([])

    def draft(self) -> Any:
        return [row.draft() for row in self.rows]

    def restore(self, draft: Any) -> None:
        if isinstance(draft, list):
            self.rows = []
            for row in draft:
                self.add().restore(row)


@dataclass(eq=False)
class PairField(Field):
    """A row of a group whose names the person gives."""

    key: TextField = field(default_factory=lambda: TextField(label="Name"))
    value: Field = field(default_factory=TextField)

    @property
    def parts(self) -> Sequence[Field]:
        return [self.key, self.value]

    def _read(self) -> Any:
        return self._refuse("Give this value a name.") if self.key.is_blank else self.value.read()

    def draft(self) -> Any:
        return [self.key.draft(), self.value.draft()]

    def restore(self, draft: Any) -> None:
        for part, entered in zip(self.parts, draft if isinstance(draft, list) else (), strict=False):
            part.restore(entered)


@dataclass(eq=False)
class GroupField(Field):
    """Named fields, and in `more` any rows of a name and a value. One that is not `is_open` is left out."""

    make_fields: Callable[[], list[Field]] = list
    more: ListField | None = None
    is_open: bool = False
    fields: list[Field] = field(default_factory=list)

    def open(self) -> None:
        if not self.is_open:
            self.is_open, self.fields = True, self.make_fields()

    @property
    def parts(self) -> Sequence[Field]:
        return [*self.fields, *([self.more] if self.more else [])] if self.is_open else []

    def _pairs(self) -> list[PairField]:
        rows = self.more.rows if self.more else []
        return [row for row in rows if isinstance(row, PairField) and not row.is_blank]

    def part_for(self, key: str | int) -> Field | None:
        named = {pair.key.text.strip(): pair.value for pair in self._pairs()}
        return (named | {part.name: part for part in self.fields}).get(str(key))

    def _read(self) -> Any:
        if not self.is_open:
            return self._refuse("Add this, and fill it in.")
        values = {part.name: value for part in self.fields if (value := part.read()) is not MISSING}
        for pair in self._pairs():
            name, value = pair.key.text.strip(), pair.read()
            if name and name in values:
                pair.key.problem = "This name is already used."
            values[name] = value
        return values

    def draft(self) -> Any:
        if not self.is_open:
            return None
        fields = {part.name: part.draft() for part in self.fields}
        return {"fields": fields, "more": self.more.draft() if self.more else None}

    def restore(self, draft: Any) -> None:
        if isinstance(draft, dict) and isinstance(fields := draft.get("fields"), dict):
            self.open()
            for part in self.fields:
                part.restore(fields.get(part.name))
            if self.more:
                self.more.restore(draft.get("more"))


@dataclass(eq=False)
class EitherField(Field):
    """One of several kinds of value. It is of the first kind until the person chooses."""

    labels: Sequence[str] = ()
    make_kind: Callable[[int], Field] = lambda _: TextField()
    # Whether "12" or "yes" could be text or something else.
    is_ambiguous: bool = False
    chosen: int | None = None
    _made: dict[int, Field] = field(default_factory=dict)

    @property
    def current(self) -> Field:
        place = self.chosen or 0
        if place not in self._made:
            self._made[place] = self.make_kind(place)
        return self._made[place]

    def choose(self, place: int) -> None:
        """What was typed goes along."""
        before, self.chosen = self.current, place
        if isinstance(before, TextField) and not before.is_blank:
            if isinstance(now := self.current, TextField):
                now.text = before.text
            elif isinstance(now, ChoiceField):
                now.chosen = now.place_of(before.text.strip())

    @property
    def parts(self) -> Sequence[Field]:
        return [self.current]

    @property
    def is_blank(self) -> bool:
        return self.chosen is None and self.current.is_blank

    def part_for(self, key: str | int) -> Field | None:
        return self.current.part_for(key)

    def _read(self) -> Any:
        typed = self.current.text.strip() if isinstance(self.current, TextField) else ""
        if self.is_ambiguous and self.chosen is None and _NOT_ONLY_TEXT.fullmatch(typed):
            return self._refuse("Choose its kind: Text (as for an id or a code), Number, or Yes or no.")
        return self.current.read()

    def draft(self) -> Any:
        return {"kind": self.chosen, "value": self.current.draft()}

    def restore(self, draft: Any) -> None:
        if isinstance(draft, dict) and (kind := draft.get("kind")) in (None, *range(len(self.labels))):
            self.chosen = kind
            self.current.restore(draft.get("value"))


@dataclass(eq=False)
class JsonTextField(EitherField):
    """For a tool that takes JSON inside a string. Text is sent as it was typed."""

    def part_for(self, key: str | int) -> Field | None:
        return None

    def _read(self) -> Any:
        value = self.current.read()
        if any(part.problem not in ("", EMPTY) for part in self.walk()):
            return MISSING
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
