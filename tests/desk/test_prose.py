from humanbase.tui.dialogs import Dialog
from humanbase.tui.prose import Prose
from tests.driver import driving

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
