"""What a person has entered in a form, and the value that it stands for. It needs no screen."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

# What a field gives when it is left out, or cannot be read.
MISSING: Any = object()
_NUMBER = re.compile(
    r"[+-]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{3})+\.\d*|[1-9]\d{0,2}(,\d{3}){2,})(e[+-]?\d{1,3})?"
)
_YES_OR_NO = {"true": "yes", "false": "no"}
EMPTY = "This is empty. Fill it in, or press the button again to leave it empty."


@dataclass(eq=False)
class Field(ABC):
    """`name` is the schema's word for it. `read` notes what is wrong in `problem`."""

    name: str = ""
    label: str = ""
    help: str = ""
    required: bool = True
    nullable: bool = False
    problem: str = ""

    def read(self) -> Any:
        for part in self.walk():
            part.problem = ""
        if not self.is_blank:
            return self._read()
        if not self.required:
            return MISSING
        return None if self.nullable else self._read_blank()

    def walk(self) -> Iterator["Field"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def parts(self) -> Sequence["Field"]:
        return ()

    @property
    def is_blank(self) -> bool:
        return all(part.is_blank for part in self.parts)

    def part_for(self, key: str | int) -> "Field | None":
        """The one that gave this key or index of the value."""
        return None

    @abstractmethod
    def _read(self) -> Any: ...

    def _read_blank(self) -> Any:
        return self._read()

    @abstractmethod
    def draft(self) -> Any:
        """What has been entered, as JSON."""

    @abstractmethod
    def restore(self, draft: Any) -> None:
        """Passes over what does not fit, since a command's schema may have changed."""

    def _refuse(self, problem: str) -> Any:
        self.problem = problem
        return MISSING

    def _with_a_warning(self, empty: Any) -> Any:
        self.problem = EMPTY
        return empty


@dataclass(eq=False)
class TextField(Field):
    """In a long one, Enter starts a new line. `examples` are values that its help quotes."""

    kind: Literal["string", "number", "integer"] = "string"
    is_long: bool = False
    examples: Sequence[str] = ()
    text: str = ""

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    def _read(self) -> Any:
        if self.kind == "string":
            return self.text if self.is_long or "\n" in self.text.strip() else self.text.strip()
        typed = self.text.strip().lower().replace("−", "-")
        if not (_NUMBER.fullmatch(typed) and math.isfinite(float(typed := typed.replace(",", "")))):
            example = "1250" if self.kind == "integer" else "1250 or 12.5"
            return self._refuse(f"Write a number in digits, with no comma or unit, such as {example}.")
        number = Decimal(typed)
        if self.kind == "integer" and number != int(number):
            return self._refuse("Write a whole number.")
        return int(number) if self.kind == "integer" or typed.lstrip("+-").isdigit() else float(number)

    def _read_blank(self) -> Any:
        return self._with_a_warning("") if self.kind == "string" else self._refuse("Write a number.")

    def draft(self) -> Any:
        return self.text

    def restore(self, draft: Any) -> None:
        self.text = draft if isinstance(draft, str) else ""


@dataclass(eq=False)
class ChoiceField(Field):
    options: Sequence[Any] = ()
    labels: Sequence[str] = ()
    chosen: int | None = None

    @property
    def is_blank(self) -> bool:
        return self.chosen is None

    def _read(self) -> Any:
        if self.chosen is None and len(self.options) != 1:
            return self._refuse("Choose one.")
        return self.options[self.chosen or 0]

    def place_of(self, text: str) -> int | None:
        wanted = {text.lower(), _YES_OR_NO.get(text.lower())}
        return next((at for at, label in enumerate(self.labels) if label.lower() in wanted), None)

    def draft(self) -> Any:
        return None if self.chosen is None else self.labels[self.chosen]

    def restore(self, draft: Any) -> None:
        self.chosen = self.labels.index(draft) if draft in self.labels else None
