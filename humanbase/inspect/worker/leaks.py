"""Noticing that a solver shows the player a target, or has them play another role."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType

from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage
from inspect_ai.solver import TaskState

from .origins import is_tasks

_SHOWS_TARGET = "The task's solver shows the main model a sample's target, so a person would see the answer."
_SHOWS_INSTRUCTIONS = (
    "The task's solver copies another role's instructions to the main model, so a person would see them."
)
_OTHER_ROLE = (
    "The task {}, so a person would play that role too, and see its instructions. "
    'Have the task call get_model(role="NAME") there, and name a model for that role.'
)
# In digits, so that a change of case does not hide them.
_MARK, _COPY_MARK = "7305119846201", "7305119846202"
_NAMES_AN_ANSWER = re.compile("answer|solution|target|label|gold|correct|expected|truth", re.IGNORECASE)
# A solver may use these without having taken them from the target.
_COMMON_WORDS = ("true", "false", "none", "correct", "incorrect", "wrong", "right", "answer", "submit")
_SHORTEST_TARGET, _SHORTEST_QUOTE = 4, 20


class LeakWatch:
    """A target counts as shown only if it cannot have come from the input, a tool or a speaker.

    With `marked`, the target is replaced by a mark that nothing else can hold. That finds the shortest ones
    too, but spoils the score.
    """

    def __init__(self, sample: Sample, given: str, marked: bool) -> None:
        targets = [sample.target] if isinstance(sample.target, str) else list(sample.target)
        self.target_was_read = False
        self._unseen = [
            text
            for text in (target.strip().lower() for target in targets)
            if len(text) >= _SHORTEST_TARGET and text not in _COMMON_WORDS
        ]
        self._instructions = self._players_words = self._shown = ""
        self._hidden: set[str] = set()
        self.note_said(" ".join([given, *(sample.choices or [])]))
        if marked:
            _mark(sample, targets)

    def watch_reading(self, is_scoring: Callable[[], bool]) -> None:
        def target(state: TaskState) -> object:
            if not is_scoring() and is_tasks(sys._getframe(1).f_code.co_filename):
                self.target_was_read = True
            return state._target

        TaskState.target = property(target)

    def note_said(self, text: str) -> None:
        self._unseen = [target for target in self._unseen if target not in text.lower()]

    def note_roles(self, messages: Sequence[ChatMessage], text: str) -> None:
        self.note_said(text)
        told = {each.text.strip() for each in messages if each.role == "system"}
        self._hidden |= {each for each in told if len(each) >= _SHORTEST_QUOTE and each not in self._shown}
        # A role that gives its own instructions away is no fault of the task.
        self._hidden = {each for each in self._hidden if each not in text}
        # Another role may happen to say just what the player said.
        if self._players_words in text:
            self._players_words = ""

    def note_players(self, text: str, arguments: Sequence[str]) -> None:
        self.note_said(" ".join([text, *arguments]))
        self._players_words = text.strip()

    def refusal(self, messages: Sequence[ChatMessage], tools_text: str) -> str:
        """For a call that would reach the player. Empty if all is well."""
        if self._shows_target(messages, tools_text):
            return _SHOWS_TARGET
        return _SHOWS_INSTRUCTIONS if self._shows_instructions(messages) else self._other_role(messages)

    def _shows_instructions(self, messages: Sequence[ChatMessage]) -> bool:
        """Several roles may be given the same rules, which are then the player's own too."""
        self._hidden -= {each.text.strip() for each in messages[:1] if each.role == "system"}
        self._shown = "\n".join(each.text for each in messages)
        return any(each in self._shown for each in self._hidden)

    def _shows_target(self, messages: Sequence[ChatMessage], tools_text: str) -> bool:
        results = "\n".join(_text(each) for each in messages if each.role == "tool")
        written = "\n".join([tools_text, *(each.text for each in messages if each.role != "tool")]).lower()
        if _MARK in results or _MARK in written or (_COPY_MARK in written and _COPY_MARK not in results):
            return True
        self.note_said(results)
        if not self.target_was_read:
            self.note_said(written)
        return any(re.search(rf"(?<!\w){re.escape(target)}(?!\w)", written) for target in self._unseen)

    def _other_role(self, messages: Sequence[ChatMessage]) -> str:
        callers = {(frame.f_globals.get("__name__", ""), frame.f_code.co_name) for frame in _stack()}
        in_tools = {function for module, function in callers if module == "inspect_ai.model._call_tools"}
        if "call_tool" in in_tools and "agent_handoff" not in in_tools:
            return _OTHER_ROLE.format("calls its main model from inside a tool")
        instructions = "\n".join(each.text for each in messages if each.role == "system")
        earlier, self._instructions = self._instructions, instructions
        if instructions != earlier and self._hands_back(messages, _are_alike(instructions, earlier)):
            return _OTHER_ROLE.format("has its main model answer its own words under other instructions")
        return ""

    def _hands_back(self, messages: Sequence[ChatMessage], has_like_instructions: bool) -> bool:
        """A game may well quote the player's last move, under instructions that have hardly changed."""
        words = self._players_words
        if not words or messages[-1].role != "user":
            return False
        if messages[-1].text.strip() == words:
            return True
        is_quoted = len(words) >= _SHORTEST_QUOTE and words in messages[-1].text
        goes_on = any(each.role == "assistant" and words in each.text for each in messages)
        return is_quoted and not (has_like_instructions or goes_on)


def _are_alike(new: str, earlier: str) -> bool:
    """With no instructions, there are none of another role."""
    words, earlier_words = set(new.split()), set(earlier.split())
    return not words or len(words & earlier_words) > len(words | earlier_words) / 2


def _mark(sample: Sample, targets: list[str]) -> None:
    sample.target = _MARK if isinstance(sample.target, str) else [_MARK]
    for key, value in (sample.metadata or {}).items():
        is_copy = isinstance(value, str | int | float) and str(value) in targets
        if is_copy and _NAMES_AN_ANSWER.search(key):
            sample.metadata[key] = _COPY_MARK if isinstance(value, str) else int(_COPY_MARK)


def _text(result: ChatMessage) -> str:
    return str(result.error.message if result.error else result.text)


def _stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back
