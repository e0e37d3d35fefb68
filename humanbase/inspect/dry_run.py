"""Trying a task before anyone plays it. Stand-ins speak for the other roles, so it costs nothing."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from humanbase.benchmark.run_data import Result
from humanbase.errors import UserError
from humanbase.formats import counted
from humanbase.inspect.conditions import InspectConditions
from humanbase.inspect.confinement import require_sandbox
from humanbase.inspect.environment import InspectEnvironment
from humanbase.inspect.items import scored_items
from humanbase.inspect.notes import TaskNote, Verdict, keep_verdict, task_note, task_spec
from humanbase.inspect.probe import probe
from humanbase.inspect.result import UnreadableScoreError
from humanbase.inspect.roles import table_for_role
from humanbase.inspect.task import InspectFaultError, TaskSpec
from humanbase.models.events import ModelReply
from humanbase.turns.record import Opening
from sessions import Conditions, Study

_USUAL_TRIES = 3
# Every form is tried several times, which takes ten seconds for one sample of tau2.
_FORMS_IF_BRIEF = 10
_BY_LINK = "by link"


@dataclass
class DryRun:
    """`openings` has what a player sees first, by item. `details` may hold a target."""

    problems: list[str] = field(default_factory=list)
    details: str = ""
    roles: set[str] = field(default_factory=set)
    openings: dict[str, Opening] = field(default_factory=dict)
    has_grades: bool = True

    @property
    def verdict(self) -> Verdict:
        return Verdict(problem="\n".join(dict.fromkeys(self.problems)), has_grades=self.has_grades)


def checked_conditions(study: Study) -> Conditions:
    """Today's, once a dry run has passed. It is made only if there has been none of just these conditions."""
    spec = task_spec(study)
    note = task_note(study, spec)
    setting = InspectConditions.today(study, note)
    conditions = setting.as_conditions()
    if (verdict := note.verdicts.get(conditions.hash)) is None:
        found = dry_run(spec, note, setting, usual_items(study, note), brief=True)
        verdict = found.verdict
        # An error in the task's code may pass, as when a download fails.
        if not found.details:
            keep_verdict(study, spec, conditions.hash, verdict)
        if not verdict.problem:
            print(
                f"{setting.label} passed a dry run of {counted(len(found.openings), 'sample')}. "
                "To see what people will be shown, run `humanbase inspect check`.",
                file=sys.stderr,
            )
    if verdict.problem:
        raise UserError(f"The task {setting.label} cannot be used as it is. {verdict.problem}")
    return conditions


def usual_items(study: Study, note: TaskNote) -> list[str]:
    """The first, the last and some between."""
    items = scored_items(study, note)
    places = {number * (len(items) - 1) // (_USUAL_TRIES - 1) for number in range(_USUAL_TRIES)}
    return [items[place] for place in sorted(places)]


def dry_run(
    spec: TaskSpec, note: TaskNote, setting: InspectConditions, items: Sequence[str], *, brief: bool = False
) -> DryRun:
    """It stops at the first sample that has a problem. If `brief`, also once it has tried many forms."""
    found = DryRun(roles=set(note.roles))
    for item in items:
        try:
            _try(spec, setting, item, found)
        except UnreadableScoreError as error:
            found.problems.append(str(error))
        except InspectFaultError as error:
            found.problems.append(f"Sample {item} does not start. {error}")
            found.details = error.details or str(error)
        found.problems += _unplayed_roles(found.roles, setting)
        forms = sum(len(opening.commands) for opening in found.openings.values())
        if found.problems or (brief and forms >= _FORMS_IF_BRIEF):
            break
    return found


def try_in_sandbox(study: Study) -> None:
    """As it is played by link. Raises if there is no sandbox, or the task needs what that hides."""
    require_sandbox()
    spec = replace(task_spec(study), sandboxed=True)
    note = task_note(study, spec)
    item = usual_items(study, note)[0]
    if _BY_LINK in note.verdicts:
        # After a restart, people should not have to wait for all of it again.
        environment = InspectEnvironment(spec, item, lambda _: ModelReply(text="Hello."), lambda _: Result())
        with suppress(InspectFaultError), closing(environment):
            environment.start()
            return
    if refusals := probe(spec, item).refusals:
        raise UserError(f"The task cannot be played by link. {' '.join(refusals)}")
    keep_verdict(study, spec, _BY_LINK, Verdict())


def _try(spec: TaskSpec, setting: InspectConditions, item: str, found: DryRun) -> None:
    tried = probe(spec, item)
    found.roles.update(tried.roles)
    found.problems += (f"In sample {item}: {refusal}" for refusal in tried.refusals)
    if tried.opening:
        found.openings[item] = tried.opening
    if tried.scores:
        setting.scoring.require_readable(tried.scores)
        result = setting.scoring.result(tried.scores)
        found.has_grades &= result.unscored or result.correct is not None


def _unplayed_roles(roles: set[str], setting: InspectConditions) -> Iterator[str]:
    for role in sorted(roles - setting.roles.keys()):
        yield (
            f"It calls a model for the role {role!r}, which the player must not play. "
            f"Add this to study.toml:\n\n{table_for_role(role)}\n"
        )
