"""The questions that make a study. Each page writes its answers into a draft."""

from dataclasses import dataclass, field
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Button, Checkbox, Input

from humanbase.benchmark.interface import Benchmark, find_benchmark
from humanbase.console.fields import (
    MOST_PEOPLE,
    Counter,
    Field,
    Options,
    Tick,
    shown_amount,
    typed_amount,
    typed_path,
)
from humanbase.coordination.new_study import Answers, require_unused
from humanbase.errors import UserError, is_explained
from humanbase.models.providers import PROVIDERS
from humanbase.tui.page import Page
from humanbase.tui.widgets import Choice, Push, Text
from sessions.people.roster import read_roster
from sessions.protocol.benchmarks import built_in, installed
from sessions.protocol.enrolment_settings import PROLIFIC

_WAYS = {
    "codes": ("Personal links", "Each person gets a link and a code from you."),
    "listed": (
        "From a roster",
        "The same, for the people in a CSV or xlsx file. Names stay out of the record.",
    ),
    "open": ("Open link", "One link for an advert. Whoever opens it takes a place, until all are taken."),
    "prolific": (
        "Prolific",
        "One link for Prolific, with completion codes and lists for approval and bonuses.",
    ),
}
_USUAL_MODELS = ("anthropic/claude-sonnet-4-5", "openai/gpt-5", "google/gemini-2.5-pro")


@dataclass
class Draft:
    folder: Path
    answers: Answers = field(default_factory=Answers)
    roster_file: str = ""
    # By the id of a field or a choice.
    typed: dict[str, str] = field(default_factory=dict)


class SetupPage(Page[bool]):
    """Answers True to go on. Going back keeps what was typed, if it is valid."""

    AUTO_FOCUS = "Input, Checkbox, Choice > Push"
    BINDINGS = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]
    onward = ("#next",)
    hint = "Arrows move · Enter chooses · Esc goes back"

    def __init__(self, draft: Draft, place: str) -> None:
        super().__init__()
        self.draft, self.answers, self._place = draft, draft.answers, place

    def aside(self) -> str:
        return self._place

    def body(self) -> ComposeResult:
        with VerticalScroll(id="form", can_focus=False):
            yield from self.fields()
        yield Text(id="problem", classes="problem")

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def keep(self) -> None:
        """Put the answers into the draft, or raise what is wrong with them."""
        raise NotImplementedError

    def buttons(self) -> ComposeResult:
        yield Push("Quit" if isinstance(self, QUESTIONS[0]) else "Back", "back")
        yield Push("Next", "next", variant="primary")

    def typed(self, name: str) -> str:
        return self.query_one(f"#{name}", Input).value.strip()

    @on(Input.Submitted)
    def _next_field(self, event: Input.Submitted) -> None:
        fields = [one for one in self.focus_chain if isinstance(one, Input)]
        if event.input is fields[-1]:
            self._go_on()
        else:
            fields[fields.index(event.input) + 1].focus()

    @on(Button.Pressed, "#next")
    def _go_on(self) -> None:
        self.close(True)

    def close(self, result: bool | None = None) -> None:
        try:
            self.keep()
        except Exception as error:
            if not is_explained(error):
                raise
            if result:
                self.query_one("#problem", Text).update(str(error))
                return
        super().close(result)


class BenchmarksPage(SetupPage):
    heading = "New study: what will people do?"

    def __init__(self, draft: Draft, place: str) -> None:
        super().__init__(draft, place)
        self._benchmarks = [find_benchmark(name) for name in dict.fromkeys([*built_in(), *installed()])]

    def fields(self) -> ComposeResult:
        yield Text("A few questions make a study. Nothing is written until the last page.")
        for number, benchmark in enumerate(self._benchmarks):
            chosen = self.answers.benchmarks.get(benchmark.name)
            is_ticked = chosen is not None or not (number or self.answers.benchmarks)
            yield Tick(benchmark.title, is_ticked, id=f"benchmark-{number}", classes="spaced")
            if variants := benchmark.variants:
                first = int(self.draft.typed.get(f"variants-{number}", 0))
                labels = {f"variant-{number}-{at}": one.label for at, one in enumerate(variants)}
                yield Options(labels, f"variant-{number}-{first}", id=f"variants-{number}")
                yield Text(variants[first].about, id=f"about-{number}", classes="quiet indented")
                for at, blank in ((at, blank) for at, one in enumerate(variants) for blank in one.blanks):
                    name = f"blank-{number}-{at}-{blank.key}"
                    line = Field(blank.label, name, self.draft.typed.get(name, ""), blank.example)
                    line.display = is_ticked and at == first
                    yield line.add_class(f"of-{number}", f"of-{number}-{at}")

    @on(Choice.Chosen)
    def _explain(self, event: Choice.Chosen) -> None:
        number, at = map(int, event.value.split("-")[1:])
        self.query_one(f"#about-{number}", Text).update(self._benchmarks[number].variants[at].about)
        self.query_one(f"#benchmark-{number}", Checkbox).value = True
        self._show_blanks()

    @on(Checkbox.Changed)
    def _show_blanks(self) -> None:
        for number in (number for number, benchmark in enumerate(self._benchmarks) if benchmark.variants):
            is_ticked = self.query_one(f"#benchmark-{number}", Checkbox).value
            at = str(self.query_one(f"#variants-{number}", Choice).value).rpartition("-")[2]
            for line in self.query(f".of-{number}"):
                line.display = is_ticked and line.has_class(f"of-{number}-{at}")

    def keep(self) -> None:
        self.answers.files = []
        chosen = {
            benchmark.name: self._variant(number, benchmark)
            for number, benchmark in enumerate(self._benchmarks)
            if self.query_one(f"#benchmark-{number}", Checkbox).value
        }
        if not chosen:
            raise UserError("Tick at least one benchmark.")
        self.answers.benchmarks = chosen

    def _variant(self, number: int, benchmark: Benchmark) -> dict[str, object]:
        if not benchmark.variants:
            return {}
        at = str(self.query_one(f"#variants-{number}", Choice).value).rpartition("-")[2]
        variant, typed = benchmark.variants[int(at)], {}
        self.draft.typed[f"variants-{number}"] = at
        for blank in variant.blanks:
            name = f"blank-{number}-{at}-{blank.key}"
            text = self.draft.typed[name] = self.typed(name)
            typed[blank.key] = str(typed_path(text)) if text and blank.is_file else text
        keys, files = benchmark.fill_in(typed) if typed else ({}, [])
        self.answers.files += files
        return variant.table | keys


class PeoplePage(SetupPage):
    heading = "New study: who takes part?"

    def fields(self) -> ComposeResult:
        way = self.answers.platform or ("listed" if self.draft.roster_file else "codes")
        yield Text("How do people come in?", classes="heading")
        yield Options({key: label for key, (label, _) in _WAYS.items()}, way, id="way")
        yield Text(id="about", classes="quiet indented")
        yield Counter("How many people?", self.answers.people)
        yield Field("The roster's file", "roster", self.draft.roster_file, "roster.csv")

    @on(Choice.Chosen)
    def on_mount(self) -> None:
        way = str(self.query_one(Choice).value)
        self.query_one("#about", Text).update(_WAYS[way][1])
        self.query_one(Counter).display = way != "listed"
        self.query_one(Field).display = way == "listed"

    def keep(self) -> None:
        way, answers = str(self.query_one(Choice).value), self.answers
        if way == "listed":
            if not (file := self.typed("roster")):
                raise UserError("Type the name of the roster's file, or drag the file into this window.")
            roster = read_roster(typed_path(file))
            if len(roster.people) > MOST_PEOPLE:
                raise UserError(
                    f"The roster has over {MOST_PEOPLE:,} people; split it, and invite the rest later."
                )
            answers.people, answers.roster, self.draft.roster_file = len(roster.people), roster, file
        else:
            answers.people, answers.roster, self.draft.roster_file = self.query_one(Counter).number, None, ""
        answers.platform = way if way in ("open", "prolific") else None


class ModelsPage(SetupPage):
    heading = "New study: which models play the same items?"

    def fields(self) -> ComposeResult:
        chosen = [f"{one['provider']}/{one['model']}" for one in self.answers.models]
        yield Text("This is optional. Nothing is spent until you run `humanbase run all`.\n")
        for number, name in enumerate(_USUAL_MODELS):
            yield Tick(name, name in chosen, name=name, id=f"model-{number}")
        others = ", ".join(name for name in chosen if name not in _USUAL_MODELS)
        yield Field("Others, as provider/model, with commas between", "models", others, "ollama/qwen3:8b")
        yield Text(f"The providers are {', '.join(PROVIDERS)}.", classes="quiet")

    def keep(self) -> None:
        names = [str(tick.name) for tick in self.query(Checkbox) if tick.value]
        names += filter(None, map(str.strip, self.typed("models").split(",")))
        models = []
        for name in dict.fromkeys(names):
            provider, _, model = map(str.strip, name.partition("/"))
            if provider not in PROVIDERS or not model:
                raise UserError(f"Write {name!r} as provider/model, with one of the providers above.")
            models.append({"provider": provider, "model": model})
        self.answers.models = models


class TermsPage(SetupPage):
    heading = "New study: pay and contact"

    def fields(self) -> ComposeResult:
        answers = self.answers
        rate = shown_amount(answers.hourly_pay)
        yield Field("Pay for an hour", "pay", rate, "none", usual=("12", "20", "60", "120"))
        if answers.platform == PROLIFIC:
            label, reward = "The reward that Prolific pays for finishing", shown_amount(answers.reward)
            yield Field(label, "reward", reward, "decide later", usual=("6", "9", "12", "20"))
        yield Field("Currency", "currency", answers.currency, usual=("USD", "EUR", "GBP"))
        yield Field(
            "Whom participants should ask", "contact", answers.contact, "A name and an e-mail address"
        )
        yield Field("The study's title, which participants see", "title", answers.title)
        yield Field("Its folder", "folder", str(self.draft.folder))

    def keep(self) -> None:
        answers = self.answers
        answers.contact = self.typed("contact")
        answers.title = self.typed("title") or answers.title
        answers.currency = self.typed("currency") or answers.currency
        answers.hourly_pay = typed_amount(self.typed("pay"), "pay")
        if answers.platform == PROLIFIC:
            answers.reward = typed_amount(self.typed("reward"), "reward")
        if not self.typed("folder"):
            raise UserError("Name a folder for the study.")
        self.draft.folder = typed_path(self.typed("folder"))
        require_unused(self.draft.folder)


QUESTIONS = (BenchmarksPage, PeoplePage, ModelsPage, TermsPage)
