"""What Prolific does, and pays by itself, when someone returns with the code of each ending.

The pay lists rely on the codes having these actions. Whatever else a person is owed goes on the list of
bonuses. A code with no action would be approved after 21 days, and would pay the whole reward.

| Ending | Prolific pays | When |
| --- | --- | --- |
| complete | `reward`, whole and once | on approval, or by itself after 21 days |
| screened_out, with a `screen_out_reward` | that amount | at once; the submission cannot be approved later |
| every other | nothing | the person is asked to return their submission |
"""

from dataclasses import dataclass

from sessions.protocol.enrolment_settings import EndingName, Enrolment

# The least that Prolific lets a study pay for an hour, in the two currencies of its accounts.
LEAST_HOURLY_PAY = {"GBP": 6.0, "USD": 8.0}


@dataclass(frozen=True)
class CodeAction:
    """`name` is Prolific's own. `pays` is in the study's currency, or None if the protocol does not say."""

    name: str
    words: str
    pays: float | None


def code_action(enrolment: Enrolment, ending: EndingName) -> CodeAction:
    if ending == "complete":
        # Everyone gets the same code, so only the list of approvals says who has really finished.
        return CodeAction("MANUALLY_REVIEW", "review manually", enrolment.reward)
    if ending == "screened_out" and enrolment.screen_out_reward:
        return CodeAction("FIXED_SCREEN_OUT_PAYMENT", "screen out, with pay", enrolment.screen_out_reward)
    return CodeAction("REQUEST_RETURN", "request a return", 0)
