"""A benchmark's outcomes, checked against its result, and the value that a run has in each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isfinite
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from humanbase.benchmark.interface import Benchmark, Metric, find_benchmark
from humanbase.benchmark.run_data import Result
from humanbase.errors import UserError
from sessions import Run, Study
from sessions.protocol.protocol import WIN_SHARE
from sessions.record.runs import Conditions


def outcomes_of(benchmark: Benchmark, study: Study, conditions: Conditions | None = None) -> list[Metric]:
    """Those of runs under these conditions, or else of a run that starts now."""
    # Without any, it can still be played and exported.
    if not benchmark.outcomes:
        return []
    # Working out today's conditions may be slow, and few benchmarks' outcomes depend on them.
    if type(benchmark).outcomes_for is Benchmark.outcomes_for:
        return checked(benchmark, benchmark.outcomes)
    return checked(benchmark, benchmark.outcomes_for(study, conditions or benchmark.conditions(study)))


def checked(benchmark: Benchmark, declared: Sequence[Metric]) -> list[Metric]:
    """With each one's true kind, and each number's `worst`. Raises for a mistake in the declaration."""
    if problem := next(outcome_problems(benchmark, declared), None):
        raise UserError(f"The benchmark {benchmark.name} has a mistake. {problem}")
    return list(_completed(benchmark.result, declared))


def check_outcomes(study: Study) -> None:
    """Raises if the protocol rests on an outcome that its benchmarks declare, but today's task lacks."""
    protocol, found = study.protocol, list(map(find_benchmark, study.protocol.benchmarks))
    present = [outcome.name for benchmark in found for outcome in outcomes_of(benchmark, study)]
    absent = {outcome.name for benchmark in found for outcome in benchmark.outcomes} - set(present)
    primary = [protocol.primary_outcome] if "primary_outcome" in protocol.model_fields_set else []
    for name in (*primary, protocol.wins_on, *protocol.bonus, *protocol.equivalence_margin):
        if name in absent:
            raise UserError(
                f"study.toml names the outcome {name!r}, which this task lacks; use {', '.join(present)}."
            )


def ceilings_of(benchmark: Benchmark, outcomes: Sequence[Metric], conditions: Conditions) -> dict[str, float]:
    # The statistics that use a ceiling take 0 for the other end.
    stated = {one.name: one.highest for one in outcomes if one.highest is not None and (one.worst or 0) >= 0}
    return {**stated, **benchmark.ceilings(conditions)}


def has_rate(outcomes: Sequence[Metric]) -> bool:
    return any(each.kind == "rate" for each in outcomes)


def result_of(study: Study, run: Run) -> Result:
    """A run that was stopped may have stored nothing, although its benchmark's result has required fields."""
    model = find_benchmark(run.benchmark).result
    is_bare = run.status != "finished" and run.result.keys() <= Result.model_fields.keys()
    if is_bare and any(field.is_required() for field in model.model_fields.values()):
        return Result.of(run)
    return model.in_full(study, run)


def own_value(metric: Metric, result: Result, *, stopped: bool) -> float | None:
    """A run's number, or None if it counts as the worst. `stopped`: it was not played to its end."""
    value = getattr(result, metric.name, None)
    if value is None or (stopped and not metric.keeps_partial):
        return None
    if not isinstance(value, int | float):
        raise UserError(
            f"The outcome {metric.name!r} has the value {value!r}; its benchmark must give a number."
        )
    return value if isfinite(value) else None


def counted_value(metric: Metric, result: Result, *, stopped: bool) -> float:
    value = own_value(metric, result, stopped=stopped)
    return (metric.worst or 0) if value is None else value


def outcome_problems(benchmark: Benchmark, declared: Sequence[Metric]) -> Iterator[str]:
    """Each says what is wrong, and then what to do."""
    if not (isinstance(declared, Sequence) and declared and all(isinstance(one, Metric) for one in declared)):
        yield "Its outcomes are not a tuple of one or more Metric; write `outcomes = (Metric(...),)`."
        return
    result, first = benchmark.result, declared[0]
    for name, times in Counter(each.name for each in declared).items():
        if times > 1 or name == WIN_SHARE:
            yield f"The name {name!r} is taken by another outcome; give each outcome its own name."
    if first.kind == "rate" and _holds(result, first.name) == "number":
        yield (
            f"The outcome {first.name!r} is the share of runs that pass, but the result has a number of that "
            'name; add kind="amount" for the mean of that number, or rename the outcome.'
        )
    for given, metric in zip(declared, _completed(result, declared), strict=True):
        if metric.name not in [each.name for each in benchmark.outcomes]:
            yield f"Only `outcomes_for` has {metric.name!r}; list it in `outcomes` too."
        problems = (
            _rate_problems(benchmark, metric) if metric.kind == "rate" else _number_problems(result, given)
        )
        for problem in (*_wording_problems(metric), *problems):
            yield f"The outcome {metric.name!r} {problem}."


def _completed(result: type[Result], declared: Sequence[Metric]) -> Iterator[Metric]:
    """Only one outcome is the share of runs that pass. Any other is the mean of a field."""
    rates = [each for each in declared if each.kind == "rate"]
    rate = next((one for one in rates if one is declared[0] or _holds(result, one.name) != "number"), None)
    for metric in declared:
        if metric is rate:
            yield metric
            continue
        field = result.model_fields.get(metric.name)
        default = field.default if field and isinstance(field.default, int | float) else 0
        is_score = metric.kind == "score" and not metric.unit
        worst = default if metric.worst is None else metric.worst
        yield replace(metric, kind="score" if is_score else "amount", worst=0 if is_score else worst)


def _wording_problems(metric: Metric) -> Iterator[str]:
    try:
        has_place = "\0" in metric.achieved.format("\0")
    except (LookupError, ValueError):
        has_place = False
    if not has_place:
        yield 'has no plain {} for its value in `achieved`; write it like "earned {} on average"'


def _rate_problems(benchmark: Benchmark, metric: Metric) -> Iterator[str]:
    if benchmark.result.verdict is Result.verdict and type(benchmark).verdict is Benchmark.verdict:
        yield (
            "is the share of runs that pass, but the result has no `verdict`; give it that property, or for "
            'a number name the outcome after its field and add kind="amount"'
        )
    if metric.lower_is_better or metric.keeps_partial or metric.worst is not None:
        yield 'is a share of runs, but has the settings of a number; add kind="amount" or remove them'


def _number_problems(result: type[Result], metric: Metric) -> Iterator[str]:
    holds = _holds(result, metric.name)
    if metric.kind not in ("rate", "score", "amount"):
        yield f'has the kind {metric.kind!r}; use "rate" for a pass, or "amount" for a number'
    if hasattr(Result, metric.name) or metric.name in Result.model_fields:
        yield "has a name that every result uses for something else; rename the outcome and its field"
    elif holds is None:
        own = ", ".join(name for name in result.model_fields if name not in Result.model_fields) or "none"
        yield f"is the mean of a field that {result.__name__} lacks; add it, or name another ({own})"
    elif holds == "other":
        yield "is the mean of a field that is no number; make the field an int or a float"
    if metric.worst is not None and not (isinstance(metric.worst, int | float) and isfinite(metric.worst)):
        yield f"has {metric.worst!r} as its `worst`; give a finite number"
    if metric.kind == "score" and (metric.lower_is_better or metric.worst):
        yield 'is a score, which is in dollars and is 0 at worst; use kind="amount"'
    elif metric.lower_is_better and metric.worst is None:
        yield "is better when lower, so 0 cannot stand for a run that is not finished; give its `worst` value"


def _holds(result: type[Result], name: str) -> Literal["number", "truth", "other"] | None:
    """What a field holds. A property is known by its annotation, if it has one."""
    if name in result.model_fields:
        types = _types(result.model_fields[name].annotation)
    elif isinstance(found := getattr(result, name, None), property):
        types = _types(found.fget.__annotations__.get("return"))
    else:
        return None
    if types == {bool} or not types:
        return "truth"
    return "number" if all(issubclass(each, int | float) for each in types) else "other"


def _types(annotation: object) -> set[type]:
    """Apart from None. There are none where the annotation does not say."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return {each for part in parts for each in _types(part)}
    if origin is Literal:
        return set(map(type, parts)) - {NoneType}
    plain = origin or annotation
    return {plain} - {NoneType} if isinstance(plain, type) else set()
