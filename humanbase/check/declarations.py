"""What a benchmark declares: its classes, outcomes, training, pool and conditions."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pkgutil import resolve_name
from typing import get_args

from humanbase.benchmark.interface import Benchmark, Finding, Training
from humanbase.benchmark.outcomes import outcome_problems
from humanbase.benchmark.resources import Resources
from humanbase.benchmark.review import Review
from humanbase.benchmark.run_data import Grade, ModelCounts, Provenance, Result
from humanbase.check.faults import failed, reporting
from humanbase.models.loop import ModelLoop
from humanbase.reports.benchmark_report import BenchmarkReport
from humanbase.reports.replay import Replay
from humanbase.tui.screens import Screens
from sessions import Conditions, Pool, Study
from sessions.protocol.benchmarks import built_in
from sessions.protocol.protocol import Protocol
from sessions.protocol.settings import BenchmarkSettings

_MODELS = {"settings": BenchmarkSettings, "result": Result, "provenance": Provenance}
# The base of each class that is named by its path, and the methods of which it must write one.
_NAMED: dict[str, tuple[type, tuple[str, ...]]] = {
    "screens": (Screens, ("play_item", "play")),
    "model_loop": (ModelLoop, ("play", "play_job", "play_jobs")),
    "report": (BenchmarkReport, ()),
    "replay": (Replay, ()),
    "review": (Review, ()),
    "resources": (Resources, ()),
}


def class_findings(benchmark: Benchmark) -> list[Finding]:
    found = _checked("names", _names(benchmark))
    wrong = [name for name, base in _MODELS.items() if not _is_subclass(getattr(benchmark, name), base)]
    for name in wrong:
        found.append(failed(name, f"It is no subclass of {_MODELS[name].__name__}; give such a class."))
    if "settings" not in wrong:
        found += _checked("settings", _settings(benchmark))
    if "result" not in wrong:
        found += _checked("result", _result(benchmark))
        found += _checked("outcomes", outcome_problems(benchmark, benchmark.outcomes))
    for name in _NAMED:
        if getattr(benchmark, name) is not None:
            found += _checked(name, _named_class(benchmark, name))
    if benchmark.screens is None:
        found.append(
            failed("screens", "No person can play it; subclass TurnBenchmark, or name your `screens`.")
        )
    if benchmark.model_loop is None:
        found.append(Finding("note", "model_loop", "No model can play it, since it names no `model_loop`."))
    return found


def study_findings(
    benchmark: Benchmark, study: Study, *, is_registered: bool
) -> tuple[list[Finding], list[str], Conditions | None]:
    """With its items and its conditions as a run gets them, where those are sound."""
    found = _checked("training", _training(benchmark))
    found += (of_pool := _checked("pool", _pool(benchmark, study, is_registered)))
    found += (of_conditions := _checked("conditions", _conditions(benchmark, study, is_registered)))
    items = benchmark.pool(study).items if of_pool[0].level == "ok" else []
    if of_conditions[0].level != "ok":
        return found, items, None
    conditions = as_stored(benchmark.conditions(study))
    if _is_subclass(benchmark.result, Result) and not any(outcome_problems(benchmark, benchmark.outcomes)):
        found += _checked("outcomes", _outcomes_under(benchmark, study, conditions))
    return found, items, conditions


def as_stored(conditions: Conditions) -> Conditions:
    return replace(conditions, data=json.loads(json.dumps(conditions.data, allow_nan=False)))


def _checked(subject: str, problems: Iterator[str]) -> list[Finding]:
    found: list[Finding] = []
    with reporting(found, subject, "Asking for it"):
        for problem in problems:
            found.append(failed(subject, problem))
    return found or [Finding("ok", subject, "")]


def _is_subclass(value: object, base: type) -> bool:
    return isinstance(value, type) and issubclass(value, base)


def _names(benchmark: Benchmark) -> Iterator[str]:
    for name in ("title", "short_title", "item_name", "run_name"):
        if not (isinstance(text := getattr(benchmark, name, None), str) and text.strip()):
            yield f"It has no `{name}`; set that to a word or two."
    if benchmark.name in Protocol.model_fields:
        yield f"study.toml uses {benchmark.name!r} for something else; register it under another name."


def _settings(benchmark: Benchmark) -> Iterator[str]:
    fields = benchmark.settings.model_fields
    if required := [name for name, field in fields.items() if field.is_required()]:
        yield f"A study need not write its table; give a default to {', '.join(required)}."
    else:
        benchmark.settings().model_dump_json()


def _result(benchmark: Benchmark) -> Iterator[str]:
    model = benchmark.result
    own = {
        name
        for each in model.__mro__
        if each not in Result.__mro__
        for name in vars(each).get("__annotations__", ())
    }
    for name in sorted(own & ModelCounts.model_fields.keys()):
        yield f"A model's run stores its own `{name}` over yours; rename your field."
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    # The built-in benchmarks store a full result however a run ends.
    if required and benchmark.name not in built_in():
        yield f"A run that stops early stores no values; give a default to {', '.join(required)}."
    if not isinstance(getattr(model, "verdict", None), property):
        yield "Its `verdict` is no property; put @property above it."
    elif not required and (verdict := model().verdict) not in (None, *get_args(Grade)):
        yield f'Its `verdict` gave {verdict!r}; return "pass", "fail", "needs_review", "error" or None.'


def _named_class(benchmark: Benchmark, name: str) -> Iterator[str]:
    path, (base, methods) = getattr(benchmark, name), _NAMED[name]
    if not isinstance(path, str):
        yield 'It is no path; write it as the text "module:Class", so that it is imported only when needed.'
        return
    try:
        named = resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        yield f'{path!r} cannot be imported ({error}); correct it, in the form "module:Class".'
        return
    if not _is_subclass(named, base):
        yield f"{path} is no subclass of {base.__name__}; make it one."
    elif methods and all(getattr(named, each) is getattr(base, each) for each in methods):
        yield f"{path} plays nothing; write its method `{methods[0]}`."
    else:
        named(benchmark)


def _training(benchmark: Benchmark) -> Iterator[str]:
    training: object = benchmark.training()
    if not isinstance(training, Training):
        yield f"`training` gave {type(training).__name__}; return a Training."
        return
    for question in training.questions:
        if not question.accept:
            yield f"The question {question.id!r} has no right answer; give it `choices` and `accept`."
    for repeated in _repeated(question.id for question in training.questions):
        yield f"Two questions have the id {repeated!r}; give each its own."


def _pool(benchmark: Benchmark, study: Study, is_registered: bool) -> Iterator[str]:
    pool: object = benchmark.pool(study)
    if not isinstance(pool, Pool):
        yield f"`pool` gave {type(pool).__name__}; return a Pool."
        return
    if is_registered and pool.benchmark != benchmark.name:
        yield f"It is for the benchmark {pool.benchmark!r}; give `self.name`."
    if not (isinstance(pool.items, list | tuple) and all(isinstance(one, str) and one for one in pool.items)):
        yield "Its items are not a list of texts; give each id as a str."
        return
    for repeated in _repeated(pool.items)[:1]:
        yield f"It has the item {repeated!r} twice; give each item its own id."
    if not 1 <= pool.per_person <= len(pool.items):
        yield f"Each person is to get {pool.per_person} of {len(pool.items)} items; change `per_person`."
    if pool.people_per_item < 1:
        yield "No item needs anyone; give `people_per_item` as 1 or more."
    if benchmark.pool(study) != pool:
        yield "It differs from one call to the next; take any luck from a fixed seed."


def _conditions(benchmark: Benchmark, study: Study, is_registered: bool) -> Iterator[str]:
    try:
        conditions: object = benchmark.conditions(study)
    except TypeError as error:
        yield f"They cannot be made ({error}); give `Conditions.of` only dicts, lists, texts and numbers."
        return
    if not (isinstance(conditions, Conditions) and isinstance(conditions.data, dict)):
        yield "They are no Conditions with a dict; return `Conditions.of(self.name, label, {...})`."
        return
    if is_registered and conditions.benchmark != benchmark.name:
        yield f"They are for the benchmark {conditions.benchmark!r}; give `self.name`."
    if key := next(_other_keys(conditions.data), None):
        yield f"The key {key} comes back from the record as a text; make every key a str."
    if str(study.folder) in json.dumps(conditions.data, ensure_ascii=False):
        yield "They hold the study's folder, so no copy's runs would pool; give a file's text, not its path."
    if benchmark.conditions(study).hash != conditions.hash:
        yield "They differ from one call to the next, so no runs would pool; leave out the time and any luck."


def _outcomes_under(benchmark: Benchmark, study: Study, conditions: Conditions) -> Iterator[str]:
    yield from outcome_problems(benchmark, benchmark.outcomes_for(study, conditions))
    for name in benchmark.ceilings(conditions).keys() - {each.name for each in benchmark.outcomes}:
        yield f"`ceilings` names {name!r}, which is no outcome; use an outcome's name."


def _other_keys(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        yield from (repr(key) for key in data if not isinstance(key, str))
        data = list(data.values())
    for part in data if isinstance(data, list | tuple) else ():
        yield from _other_keys(part)


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]
