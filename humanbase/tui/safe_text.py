"""Keep control codes in anyone's text from reaching the terminal, which would obey them."""

import re

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class DropControlCodes(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(_CONTROL_CODES.sub("", segment.text), segment.style)
            if _CONTROL_CODES.search(segment.text)
            else segment
            for segment in segments
        ]
