"""What is right for each practice task, where the original format would let a near miss pass.

These are part of the grader and not of the tasks, so that results on the tasks keep pooling.
"""

from dataclasses import dataclass, field, replace

from web_tasks.tasks import Task

_MONTHS = (
    "jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)? sep(t|tember)? oct(ober)? "
    "nov(ember)? dec(ember)?"
)
_COMPANIES = (
    "bluejay,brightwire,coolflow,corner pantry,drumline,foldwell,gasket,highland,inkwell,larkspur,millstone,"
    "night owl,oakshield,pier nine,tannery,three rivers,tillpoint,valley power,valley radio,"
    "web shop,cafe till"
)


@dataclass(frozen=True)
class Key:
    number: str | None = None
    """The answer gives this number and no other. With `signed` false, it may have a minus."""
    signed: bool = True
    names: tuple[str, ...] = ()
    """The answer has all of these, and none of the rest of `among`. Each is a regular expression."""
    among: tuple[str, ...] = ()
    filters: dict[str, str] | None = field(default=None, hash=False)
    """The final page has these of Fava's filters, and no others."""

    def describe(self) -> list[str]:
        lines = [f"Gives only the number: {self.number}"] if self.number else []
        return lines + [f"Names only: {name.replace('(', '').replace(')?', '')}" for name in self.names]


_AMONG_COMPANIES = tuple(_COMPANIES.split(","))
_KEYS = {
    1: Key(names=("gasket",), among=_AMONG_COMPANIES),
    2: Key(filters={}),
    5: Key(number="26118.09"),
    6: Key(number="1854.90", signed=False),  # The books show a debt as negative.
    7: Key(number="54085.35"),
    8: Key(number="385.19"),
    9: Key(names=("oct(ober)?",), among=tuple(_MONTHS.split())),
    10: Key(names=("larkspur", "corner pantry", "night owl"), among=_AMONG_COMPANIES),
    11: Key(names=("foggy morning",), among=("first crack", "foggy morning")),
    12: Key(number="2"),
    13: Key(filters={"time": "2024"}),
    14: Key(filters={"time": "2025-02"}),
    15: Key(filters={}),
    16: Key(filters={"filter": "#trade-fair"}),
}


def with_key(task: Task) -> Task:
    checks = task.checks
    if task.id == 3 and checks:
        # The task asks for a date from 2025 on.
        (notes,) = checks.targets
        dated = notes.model_copy(update={"url": f"{notes.url}+AND+date+%3E%3D+2025-01-01"})
        checks = checks.model_copy(update={"program_html": (dated,)})
    return replace(task, checks=checks, key=_KEYS.get(task.id, Key()))
