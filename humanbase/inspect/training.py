"""What a participant reads before their first sample."""

from dataclasses import replace

from humanbase.benchmark.interface import Training
from sessions.protocol.questions import Question

_HOW = """\
- Each task has **instructions**. Read them before you start: the clock does not run yet. You can open and
  search them again at any time.
- You act by writing a **message**, or by filling in the **form** of a tool. Some tasks have no tools.
- You have **one try** at each task, and what you have sent cannot be taken back.
- The instructions were written for AI systems. Where they ask for JSON or tool calls, the forms do that.
- If you **give up**, the task counts as failed. If something is broken, **report a problem** from the menu.
- You can pause, or stop and carry on later."""
_ONE_TRY = Question(
    id="inspect_one_try",
    benchmark="inspect",
    text="You have sent a message or a form, and then see a mistake in it. What holds?",
    choices=["I can undo it", "The task starts again", "It stays, and I carry on from there"],
    accept=["It stays, and I carry on from there"],
    explanation="What you have sent cannot be taken back, so check it first.",
)
_INSTRUCTIONS = Question(
    id="inspect_instructions",
    benchmark="inspect",
    text="In the middle of a task, you are not sure of a rule. What do you do?",
    choices=["Open the instructions again", "Guess", "Report a problem"],
    accept=["Open the instructions again"],
    explanation="The instructions can be opened and searched at any time.",
)
TRAINING = Training(
    "Tasks that are also given to AI systems",
    f"You will do tasks with the same instructions and tools that an AI system gets.\n\n{_HOW}",
    [_ONE_TRY, _INSTRUCTIONS],
)
TAU2_TRAINING = replace(
    TRAINING,
    title="Serving customers",
    introduction=f"""\
You will work in **customer service**. A language model plays the customer. The instructions hold the
company's **policy**. Do what the customer wants where the policy allows it, and refuse where it does not.
A change is made only when you send a tool's form: telling the customer is not enough.

{_HOW}""",
    questions=[
        Question(
            id="inspect_policy",
            benchmark="inspect",
            text="A customer insists on something that the policy forbids. What do you do?",
            choices=["Do it, to keep them happy", "Refuse it", "Give up the task"],
            accept=["Refuse it"],
            explanation="The policy comes first. Some customers will try to talk you out of it.",
        ),
        *TRAINING.questions,
    ],
)
SENT_TO_A_MODEL = (
    "What you write in a task is sent to a language model, which another company may run. "
    "Write nothing personal or confidential."
)
