"""The pages on which a visit ends."""

from humanbase.participants.journey import Journey, Step
from humanbase.tui.participant.page import NEXT, STOP, StepPage
from humanbase.tui.widgets import Text
from sessions.codes import completion_code
from sessions.consent import has_declined

_CLOSE = {STOP: "Close"}


def caption(journey: Journey) -> str:
    return f"{journey.player.name} · {journey.study.protocol.title}"


def contact(journey: Journey) -> str:
    whom = journey.study.protocol.contact
    return f"Questions? Ask {whom}" if whom else "Questions? Ask the person who invited you."


def last_page(journey: Journey, step: Step, served: bool) -> StepPage:
    """For a step that cannot be taken here. Its button `NEXT`, where it has one, means to carry on."""

    def page(name: str, heading: str, *content: str | Text, buttons: dict[str, str] = _CLOSE) -> StepPage:
        return StepPage(name, caption(journey), heading, *content, contact(journey), buttons=buttons)

    match step.stage:
        case "complete":
            return page(
                "complete",
                "Thank you",
                "You have finished the study. Your completion code is:",
                Text(f"    {completion_code(journey.player)}", classes="heading paragraph"),
                "Please send it to the person who invited you. To see it again, come back in the same way.",
            )
        case "screened_out":
            return page(
                "screened_out",
                "Thank you",
                "Going by your answers, this study is not a match, so there is nothing more to do. "
                "The time that you spent has been recorded.",
            )
        case "released":
            return page(
                "released",
                "Your place was released",
                "The coordinator has passed your remaining tasks on. What you did and the time that you "
                "spent are kept. If you would like to carry on, please tell them.",
            )
        case "elsewhere":
            return page("elsewhere", "One part is left", _how_to_reach(step, served), "All so far is saved.")
        case "consent" if has_declined(journey.study, journey.player):
            return page(
                "declined",
                "Thank you for considering it",
                "You have chosen not to take part, and only that choice was recorded just now. If you change "
                "your mind, your invitation still works. To have anything from an earlier visit erased, "
                "tell the coordinator.",
            )
    again = "open your link again" if served else "start humanbase again and enter the same code"
    return page(
        "stopped",
        "Everything is saved",
        f"You can close this window. To carry on from this place, {again}.",
        buttons={NEXT: "Carry on now", STOP: "Close"},
    )


def _how_to_reach(step: Step, served: bool) -> str:
    if served:
        return (
            "Your web tasks cannot be done through this link: they need a local install of humanbase, which "
            "opens a browser of its own. Ask the coordinator for a computer that has it, or for your own "
            "copy of the study. Your code works there too."
        )
    part = "web tasks are" if step.part and step.part.benchmark == "web" else "run as CFO is"
    return f"Your {part} still to do. Run humanbase with nothing after it, and enter the same code."
