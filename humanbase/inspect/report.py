"""An Inspect task's sentences and tables in results."""

import json
from collections.abc import Iterable, Iterator, Mapping

from humanbase.analysis.cohorts import Cohort
from humanbase.analysis.comparison import Section
from humanbase.formats import UNKNOWN, counted, listed
from humanbase.inspect.conditions import InspectConditions
from humanbase.inspect.reference import CATCH_UP, DO_NOTHING
from humanbase.inspect.result import InspectResult, Scoring
from humanbase.inspect.tau2 import tau2_caveats
from humanbase.reports.benchmark_report import Term
from humanbase.reports.tables import Cell, ResultTable, player_row, successes
from humanbase.reports.turns import TurnReport
from sessions import Study
from sessions.record.runs import item_order
from sessions.record.values import Json

_MOST_LISTED = 60
_TERMS = (
    Term("Sample", "One item of a task: a question, or a conversation with a customer.", r"\bsamples?\b"),
    Term("Scorer", "The task's own program that grades a run.", "scorer"),
    Term("Reward", "The number that the scorer gives a run.", r"\breward\b"),
    Term("Role", "A part that another model plays, such as the customer or the grader.", r"\broles?\b"),
    Term("Do-nothing", "A script that ends each sample at once. What it passes took no skill.", DO_NOTHING),
)


class InspectReport(TurnReport):
    about = "Each player did samples of a test for AI systems, and the test's own scorer graded them."
    succeeded = "passed"
    plain_fields = ("scores",)
    condition_names: Mapping[str, str] = {
        "code": "the task's code",
        "data": "the task's data",
        "samples": "the task's samples",
    }

    def figures(self, cohort: Cohort) -> Json:
        return super().figures(cohort) | ({"passed_items": _passed(cohort)} if _is_script(cohort) else {})

    def detail_tables(self, section: Section) -> Iterator[ResultTable]:
        script = _script(section)
        if script is None or not (passed := _passed(script)) or not (others := script.items - set(passed)):
            return
        rows = []
        for cohort in (each for each in section.cohorts if each is not script):
            parts = (cohort.on(set(passed)), cohort.on(others))
            rows.append(
                player_row(
                    cohort, [successes(part.success) if part.runs else Cell(UNKNOWN) for part in parts]
                )
            )
        if rows:
            headings = ("Player", "Where doing nothing passes", "Where it fails")
            caption = "Success on the samples that a script passes by doing nothing, and on the others."
            yield ResultTable("Beside doing nothing", headings, rows, caption)

    def caveats(self, section: Section) -> Iterator[str]:
        setting, script = InspectConditions.of(section.conditions), _script(section)
        if script and any(each.is_rate for each in section.measures):
            passed, played = _passed(script), counted(len(script.items), "sample")
            which = f": {listed(passed, _MOST_LISTED)}" if passed else ""
            yield f"Doing nothing passes {len(passed):,} of {played}{which}."
        if lacking := _items(section) - (script.items if script else set()):
            yield f"Doing nothing has not been tried on {counted(len(lacking), 'sample')}; run {CATCH_UP}."
        results = (one for each in section.cohorts for one in each.results(InspectResult))
        if not setting.scoring.has_mark and any(one.correct is False and one.reward for one in results):
            yield "A partly correct run counts as failed, and has a reward of 0.5."
        if section.humans:
            yield "People used a form for each tool, where a model writes JSON."
        yield from tau2_caveats(setting.task, _items(section))

    def methods(self, section: Section) -> Iterator[str]:
        setting = InspectConditions.of(section.conditions)
        given = ", ".join(f"{name} = {json.dumps(value)}" for name, value in setting.arguments.items())
        yield (
            f"The Inspect task was {setting.task}, version {setting.version}{given and f', with {given}'}, "
            f"which has {counted(len(setting.samples), 'sample')} (fingerprint {section.conditions.hash})."
        )
        yield "Each player took the place of the task's main model, and its own solver and tools ran."
        yield _scoring_sentence(setting.scoring)
        for role, model in setting.roles.items():
            how = ", ".join(
                f"{name} {value}" for name, value in model.items() if name not in ("model", "extra")
            )
            yield f"The model for the role {role} was {model['model']}{f' ({how})' if how else ''}."
        if setting.roles:
            yield "The player's clock stood while another role was answering."
        yield from tau2_caveats(setting.task, _items(section))

    def differences(self, study: Study, section: Section) -> Iterator[str]:
        if section.humans:
            yield "People read the instructions before their clock started, and used a form for each tool."

    def same_instructions(self, section: Section) -> str:
        if not any(cohort.kind == "model" for cohort in section.cohorts):
            return ""
        return "People and models had the task's own instructions and tools; people used them through forms."

    def terms(self) -> Iterable[Term]:
        return _TERMS


def _is_script(cohort: Cohort) -> bool:
    return (cohort.kind, cohort.name) == ("policy", DO_NOTHING)


def _script(section: Section) -> Cohort | None:
    return next(filter(_is_script, section.cohorts), None)


def _items(section: Section) -> set[str]:
    return {item for cohort in section.cohorts for item in cohort.items}


def _passed(cohort: Cohort) -> list[str]:
    return sorted({one.run.item for one in cohort.runs if one.passed}, key=item_order)


def _scoring_sentence(scoring: Scoring) -> str:
    key = f", by its value {scoring.key}" if scoring.key else ""
    mark = ""
    if scoring.at_least is not None:
        mark = f", and a run passed with {scoring.at_least:g} or more"
    elif scoring.at_most is not None:
        mark = f", and a run passed with {scoring.at_most:g} or less"
    return f"The task's scorer {scoring.scorer} graded every finished run{key}{mark}."
