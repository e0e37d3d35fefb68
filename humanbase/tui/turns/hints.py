"""The screen's last line, which says what the keys do where the focus is."""

from textual.widget import Widget
from textual.widgets import OptionList

from humanbase.tui.turns.boxes import Box, Dropdown
from humanbase.tui.turns.forms.views import FieldBox
from humanbase.tui.turns.sheet import Sheet
from humanbase.tui.turns.tools import Finder


def hint_for(focused: Widget | None) -> str:
    match focused:
        case Finder():
            return "↑ ↓ and Enter open a tool, or click one · Tab moves on · Esc: menu"
        case FieldBox() if focused.field.is_long:
            return "Enter starts a new line · Tab moves on · Click a value to copy it"
        case FieldBox():
            return "↓ picks a value, or click one on the left · Enter: next field · Esc goes back"
        case Box():
            return "Enter starts a new line · Tab, then Enter sends · Esc: menu"
        case Dropdown():
            return "Enter shows the choices · Tab moves on"
        case OptionList():
            return "↑ ↓ and Enter choose, or click one"
        case Sheet():
            return "↑ ↓ and Enter read on · Tab moves on · Esc: menu"
    return "Enter presses the button · Tab moves on"
