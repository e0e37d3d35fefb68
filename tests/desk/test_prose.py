import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humanbase.tui.dialogs import Dialog
from humanbase.tui.markdown import markdown_lines
from humanbase.tui.prose import Prose, simple_lines
from sim_core import Episode, load_scenario
from sim_core.scenario_files import SCENARIOS
from tests.driver import driving

BLUE = "#0000ff"
CONSENT = """\
# Taking part

Write to <your coordinator> or see [the rules](http://127.0.0.1/rules). [bold]No markup[/bold].

1. **First** point

| Paid | For |
| --- | --- |
| $15 | an hour |
"""


async def test_a_consent_text_loses_no_word_and_opens_no_link(study):
    class Consent(Dialog):
        def body(self):
            yield Prose(CONSENT)

    async with driving(study, lambda app: app.push_screen_wait(Consent("Consent"))) as person:
        for words in ("<your coordinator>", "(http://127.0.0.1/rules)", "1 First point", "$15 an hour"):
            await person.reads(words)
        assert "[/bold]" in person.sees
        drawn = [segment for strip in person.app.screen._compositor.render_strips() for segment in strip]
        assert not any(segment.style and segment.style.link for segment in drawn)


def look(lines):
    """Each line's text, and the style of each character that shows."""

    def styles(line):
        parts = line.render(end="")
        return [(style.bold, style.foreground) for text, style in parts for _ in text.replace(" ", "")]

    return [(line.plain.rstrip(), styles(line)) for line in lines]


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_briefing_needs_no_markdown_library_and_looks_as_if_it_had_one(name):
    briefing = Episode(load_scenario(name), 1).briefing
    assert look(simple_lines(briefing, 75, BLUE)) == look(markdown_lines(briefing, 75, BLUE))


PIECES = (
    "**",
    "**Bold** ",
    "- ",
    "\n- ",
    "\n",
    "\n\n",
    "\n\n## ",
    "a word",
    " ",
    "1.",
    "語",
    *"*_#>-=&<[`~|\\:\t",
)


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(PIECES[:9] * 4 + PIECES), max_size=8).map("".join))
def test_any_text_that_is_drawn_without_the_library_looks_the_same_with_it(text):
    if (lines := simple_lines(text, 12, BLUE)) is not None:
        assert look(lines) == look(markdown_lines(text, 12, BLUE))
