"""A run as one flat row: what `run --json` prints and the export's `runs` table holds."""

from functools import cache, partial

from humanbase.analysis.standing import Rulings
from humanbase.benchmark.interface import Benchmark, Metric, MissingBenchmark, find_benchmark
from humanbase.benchmark.outcomes import checked, counted_value, own_value, result_of
from humanbase.benchmark.run_data import Provenance, Result
from humanbase.reports.benchmark_report import Column, ColumnType, report_of
from humanbase.reports.tables import STANDINGS
from sessions import Player, Run, Study
from sessions.protocol import benchmarks
from sessions.record.values import Json

RUN_ID = Column("run_id", "text", "The run's id.")
PLAYER = Column("player", "text", "A person's pseudonym, or a machine player's name.")
PLAYER_KIND = Column("player_kind", "text", "human, model, policy (a script) or external (unsupervised).")

_OF_THE_RUN = (
    RUN_ID,
    PLAYER,
    PLAYER_KIND,
    Column("benchmark", "text", "The benchmark's name."),
    Column("item", "text", "The item's id within its benchmark."),
    Column("conditions", "text", "Fingerprint of all that defined the task when it was played."),
    Column("purpose", "text", "scored, practice, pilot or demo."),
    Column("status", "text", "open, finished, gave_up, timed_out, abandoned or technical_fault."),
    Column("standing", "text", f"How `compare` treats the run by default: {', '.join(STANDINGS)}."),
    Column("exclusion_reason", "text", "Why the run or its player was excluded."),
    Column("order", "integer", "The run's place among its player's runs, from 1."),
    Column("retry_of", "text", "The id of the interrupted attempt that this one replaces."),
    Column("started_at", "text", "When the run began, in UTC (ISO 8601)."),
    Column("ended_at", "text", "When the run ended, in UTC (ISO 8601)."),
    Column("active_seconds", "number", "Time at work, from the end of the briefing."),
    Column("idle_seconds", "number", "Silences beyond the protocol's idle threshold."),
    Column("paused_seconds", "number", "Time paused."),
    Column("wall_seconds", "number", "Active, idle and paused time together."),
)
_GRADES = (
    Column("grade", "text", "the grade that holds: pass, fail, needs_review or error."),
    Column("first_grade", "text", "the grader's own verdict, before any ruling."),
    Column("ruling_reason", "text", "why the grade was ruled on or overruled."),
    Column("ruled_by", "text", "who gave that ruling."),
)
_RATINGS = (
    Column("confidence", "integer", "the player's rating of their confidence, 1 to 5."),
    Column("difficulty", "integer", "the player's rating of the difficulty, 1 to 5."),
)
_CONTEXT = (
    Column("protocol_version", "text", "Fingerprint of the protocol under which the run began."),
    Column("provenance", "json", "Program, grader and judge versions, limits and the like."),
    Column(
        "played_on_pack", "boolean", "Played unsupervised, wholly or in part, on the person's own computer."
    ),
    Column(
        "pooled_under",
        "text",
        "Pool and pair only within one. It is `conditions`, or the fingerprint after a correction.",
    ),
)
_TYPES: dict[str, ColumnType] = {"string": "text", "array": "json", "object": "json"}
_TYPES |= {"integer": "integer", "number": "number", "boolean": "boolean"}


def _described(model: type[Result]) -> dict[str, Column]:
    """By the name of the field."""
    schema = model.model_json_schema(mode="serialization", by_alias=False)
    found = {}
    for name, field in schema["properties"].items():
        if meaning := model.model_fields[name].description if name in model.model_fields else None:
            kinds = {option.get("type") for option in field.get("anyOf", [field])} - {"null"}
            kind = _TYPES.get(kinds.pop(), "value") if len(kinds) == 1 else "value"
            found[name] = Column(name, kind, meaning)
    return found


@cache
def _own_columns(benchmark: Benchmark) -> dict[str, Column]:
    """Described fields and outcomes. One named like a common column gets the benchmark's name in front."""
    columns = _described(benchmark.result)
    for outcome in checked(benchmark, benchmark.outcomes) if benchmark.outcomes else ():
        if outcome.kind != "rate":
            columns.setdefault(outcome.name, Column(outcome.name, "number", f"{outcome.title}."))
    taken = {column.name for column in (*_OF_THE_RUN, *_GRADES, *_RATINGS, *_CONTEXT)}
    return {
        name: column._replace(name=f"{benchmark.name}_{name}") if name in taken else column
        for name, column in columns.items()
        if name not in Result.model_fields
    }


@cache
def plain_columns(benchmark: Benchmark) -> set[str]:
    """The columns of a run that hold no free text, although they are not numbers."""
    plain = report_of(benchmark).plain_fields
    own = [column.name for name, column in _own_columns(benchmark).items() if name in plain]
    common = {column.name for column in _OF_THE_RUN} - {"exclusion_reason"}
    return {*common, "grade", "first_grade", "protocol_version", "provenance", "pooled_under", *own}


@cache
def run_columns(*names: str) -> tuple[Column, ...]:
    """With either built-in benchmark come both. Benchmarks that use the same name share its column."""
    columns: dict[str, Column] = {}
    usual = benchmarks.built_in() if benchmarks.any_built_in(names) else {}
    for benchmark in map(find_benchmark, dict.fromkeys([*usual, *names])):
        report = report_of(benchmark)
        grades = (*_GRADES, *(_RATINGS if report.has_ratings else ()))
        graded = report.has_grades and not isinstance(benchmark, MissingBenchmark)
        for name, kind, meaning in (*(grades if graded else ()), *_own_columns(benchmark).values()):
            known = columns.get(name, Column(name, kind, ""))
            meanings = f"{known.meaning} {benchmark.name}: {meaning}".strip()
            columns[name] = Column(name, kind if kind == known.type else "value", meanings)
    return (*_OF_THE_RUN, *columns.values(), *_described(Result).values(), *_CONTEXT)


def column_of(benchmark: Benchmark, outcome: Metric) -> str:
    return _own_columns(benchmark)[outcome.name].name


def _result(study: Study, run: Run, rulings: Rulings) -> Json:
    if not (run.result or run.status == "finished" or rulings.stopped(run)):
        return {}
    result = result_of(study, run)
    numbers = [each for each in rulings.outcomes(run) if each.kind != "rate"]
    counts = rulings.ending(run) == "counted"
    value_of = partial(counted_value if counts else own_value, stopped=counts and rulings.stopped(run))
    return result.model_dump(mode="json") | {each.name: value_of(each, result) for each in numbers}


def run_row(study: Study, run: Run, player: Player, rulings: Rulings | None = None) -> Json:
    """Every column, in order, with None for what does not apply. An outcome has the value that counts."""
    rulings = rulings or Rulings.of(study)
    benchmark, rating = find_benchmark(run.benchmark), rulings.ratings.get(run.id)
    exclusion, ruling = rulings.exclusion(run), rulings.grades.get(run.id)
    installed = not isinstance(benchmark, MissingBenchmark)
    graded = installed and report_of(benchmark).has_grades
    # Only its benchmark knows which of its own fields are private.
    private = (
        report_of(benchmark).private_provenance
        if installed
        else run.provenance.keys() - Provenance.model_fields
    )
    result = _result(study, run, rulings) if installed else {}
    values = {
        **{name: run.result.get(name) for name in Result.model_fields},
        **{column.name: result.get(name) for name, column in _own_columns(benchmark).items()},
        "run_id": run.id,
        "player": player.name,
        "player_kind": player.kind,
        "benchmark": run.benchmark,
        "item": run.item,
        "conditions": run.conditions,
        "pooled_under": rulings.pooled_under(run),
        "purpose": run.purpose,
        "status": run.status,
        "standing": rulings.standing(run) if installed else None,
        "exclusion_reason": exclusion and exclusion.reason,
        "order": run.ordinal,
        "retry_of": run.retry_of,
        "started_at": run.started_at,
        "ended_at": run.ended_at,
        "active_seconds": run.times.active,
        "idle_seconds": run.times.idle,
        "paused_seconds": run.times.paused,
        "wall_seconds": run.times.wall,
        "grade": rulings.grade(run) if graded else None,
        "first_grade": benchmark.verdict(run) if graded else None,
        "ruling_reason": ruling and ruling.reason,
        "ruled_by": (ruling and ruling.by) or None,
        "confidence": rating and rating.confidence,
        "difficulty": rating and rating.difficulty,
        "played_on_pack": run.id in rulings.played_on_packs,
        "protocol_version": run.protocol_version,
        "provenance": {name: value for name, value in run.provenance.items() if name not in private},
    }
    return {
        column.name: values.get(column.name)
        for column in run_columns(run.benchmark, *study.protocol.benchmarks)
    }
