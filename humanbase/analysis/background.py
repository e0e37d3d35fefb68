"""What is known about participants, in a form that names nobody, and people's results split by it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Section
from humanbase.analysis.pairs import Pair, pair_up
from humanbase.errors import UserError
from humanbase.formats import listed, number
from sessions import Study
from sessions.people.answers import AnswerRow, answer_rows
from sessions.people.person import KeptColumns, participants
from sessions.people.protocol_changes import ProtocolVersion
from sessions.protocol.questions import Question, without_names

POOLED, NO_ANSWER = "other answers, pooled", "no answer"
ROSTER = "roster"


@dataclass(frozen=True)
class Trait:
    """One wording of a question, or a kept roster column. `values`, by player id, has no typed text."""

    name: str
    title: str
    form: str
    values: dict[str, str | float]
    out_of_bounds: set[str]

    def labels(self, people: Collection[str], smallest: int) -> dict[str, str]:
        """Each person's group. Numbers are split at their median, and groups under `smallest` are pooled."""
        numbers = [value for one in people if isinstance(value := self.values.get(one), int | float)]
        middle = median(numbers) if numbers else 0

        def label(value: str | float) -> str:
            if isinstance(value, str):
                return value
            return f"{number(middle)} or less" if value <= middle else f"more than {number(middle)}"

        found = {one: label(self.values[one]) for one in people if one in self.values}
        pooled, size = set(), 0
        for name, count in sorted(Counter(found.values()).items(), key=lambda each: (each[1], each[0])):
            # A pool that is itself too small would give its members away, so it takes in the next group.
            if count < smallest or 0 < size < smallest:
                pooled.add(name)
                size += count
        return {one: POOLED if found.get(one) in pooled else found.get(one, NO_ANSWER) for one in people}


class AskedQuestions:
    """The questions of every version of the protocol. Only they tell which answers were typed."""

    def __init__(self, study: Study) -> None:
        versions = [version.questions for version in ProtocolVersion.all(study).values()]
        self._asked: dict[tuple[str, str], list[Question]] = defaultdict(list)
        for forms in (*versions, study.protocol.questions.model_dump()):
            for form in ("background", "exit"):
                for question in (Question.model_construct(**stored) for stored in forms[form]):
                    self._asked[form, question.id].append(question)

    def is_typed(self, row: AnswerRow) -> bool:
        chosen = any(row.answer in question.choices for question in self._asked[row.form, row.question])
        return isinstance(row.answer, str) and row.accepted is None and not chosen

    def is_out_of_bounds(self, row: AnswerRow) -> bool:
        asked = self._asked[row.form, row.question] or [Question(id=row.question, text=row.text)]
        low, high = asked[-1].bounds
        return isinstance(row.answer, int | float) and not low <= row.answer <= high

    def first_choices(self, form: str, question: str) -> set[str]:
        return {each.choices[0] for each in self._asked[form, question] if each.choices}


def traits(study: Study) -> list[Trait]:
    ids, asked = {player.name: player.id for player in participants(study)}, AskedQuestions(study)
    found: dict[tuple[str, str, str], Trait] = {}
    for row in answer_rows(study):
        if row.form != "check" and row.answer is not None and not asked.is_typed(row):
            key = row.question, without_names(row.text), row.form
            trait = found.setdefault(key, Trait(*key, {}, set()))
            if asked.is_out_of_bounds(row):
                trait.out_of_bounds.add(ids[row.player])
            else:
                trait.values[ids[row.player]] = row.answer
    for person, kept in KeptColumns.all(study).items():
        for name, cell in kept.values.items():
            trait = found.setdefault((name, name, ROSTER), Trait(name, name, ROSTER, {}, set()))
            if cell:
                trait.values[person] = cell
    return list(found.values())


def named_traits(study: Study, asked_for: Sequence[str] = ()) -> list[Trait]:
    """Those asked for, which must exist, or else any that the protocol names."""
    names = asked_for or study.protocol.compare_by
    known, found = traits(study) if names else [], []
    for name in dict.fromkeys("_".join(name.casefold().split()) for name in names):
        matches = [trait for trait in known if "_".join(trait.name.casefold().split()) == name]
        if asked_for and not matches:
            choices = listed(sorted({trait.name for trait in known}), most=30) or "none yet"
            raise UserError(
                f"People cannot be grouped by {name!r}. Name a question that was answered with a choice or a "
                f"number, or a roster column kept with `study invite --keep`. This study has: {choices}."
            )
        found += matches
    return found


def subgroups(section: Section, trait: Trait, smallest: int) -> dict[str, tuple[Cohort, Pair | None]]:
    """Each group of people, and its gap to the headline's machine."""
    if not (humans := section.humans):
        return {}
    labels = trait.labels(set(humans.players), smallest)
    machines = [section.leading_pair.machine] if section.leading_pair else []
    parts = humans.split(labels[person] for person in humans.players)
    return {
        name: (parts[name], next(iter(pair_up(parts[name], machines, section.declared)), None))
        for name in sorted(parts, key=lambda name: name in (POOLED, NO_ANSWER))
    }
