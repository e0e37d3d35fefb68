"""Counted runs as logs of Inspect (inspect.aisi.org.uk): one for people, and one for each machine."""

import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from humanbase.analysis.cohorts import Cohort, GradedRun
from humanbase.analysis.comparison import Comparison, Section
from humanbase.reports.benchmark_report import report_of
from sessions import Study
from sessions.record.values import Json, fingerprint


def write_logs(study: Study, comparison: Comparison, folder: Path) -> Iterator[Path]:
    for section in comparison.sections:
        for cohort in section.cohorts:
            key = fingerprint([section.conditions.hash, cohort.name])
            name = re.sub(r"[^A-Za-z0-9]+", "-", f"{section.benchmark.name} {cohort.name}")[:80].strip("-")
            path = folder / f"{name}_{key}.eval"
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as log:
                summaries, epochs = [], Counter[str]()
                for one in cohort.runs:
                    # Inspect calls each further run of an item an epoch.
                    epochs[one.run.item] += 1
                    summary = _summary(study, comparison, cohort, one, epochs[one.run.item])
                    summaries.append(summary)
                    place = re.sub(r"[/\\]", "_", f"{one.run.item}_epoch_{summary['epoch']}")
                    messages = _messages(study, cohort, one, summary)
                    _add(log, f"samples/{place}.json", summary | {"messages": messages})
                _add(log, "summaries.json", summaries)
                _add(log, "header.json", _header(section, cohort, key, max(epochs.values())))
            yield path


def _add(log: zipfile.ZipFile, name: str, data: object) -> None:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False).encode(errors="replace")
    log.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)


def _header(section: Section, cohort: Cohort, key: str, epochs: int) -> Json:
    began, runs = min(one.run.started_at for one in cohort.runs), len(cohort.runs)
    scores = []
    for measure in section.measures:
        metric = "accuracy" if measure.is_rate else "mean"
        metrics = {metric: {"name": metric, "value": cohort.measured(measure).mean}}
        scores.append({"name": measure.name, "scorer": measure.name, "metrics": metrics})
    return {
        "version": 2,
        "status": "success",
        "eval": {
            **dict.fromkeys(("eval_id", "run_id", "task_id"), key),
            "created": began,
            "task": section.benchmark.name,
            "dataset": {
                "name": section.conditions.label,
                "samples": len(cohort.items),
                "sample_ids": sorted(cohort.items),
            },
            "model": f"{cohort.kind}/{cohort.name}",
            "config": {"epochs": epochs},
            "metadata": {"conditions": section.conditions.hash},
        },
        "results": {"total_samples": runs, "completed_samples": runs, "scores": scores},
        "stats": {"started_at": began, "completed_at": max(one.run.ended_at or began for one in cohort.runs)},
    }


def _summary(study: Study, comparison: Comparison, cohort: Cohort, one: GradedRun, epoch: int) -> Json:
    run, alone = one.run, cohort.only([one])
    return {
        "id": run.item,
        "epoch": epoch,
        "input": report_of(cohort.benchmark).task_text(study, run),
        "target": "",
        "scores": {
            each.name: {"value": ("C" if one.passed else "I") if each.is_rate else alone.values(each)[0]}
            for each in cohort.measures
        },
        "metadata": {
            "run_id": run.id,
            "player": comparison.names[run.player_id],
            "status": run.status,
            "result": run.result,
        },
        "total_time": run.times.wall,
        "working_time": run.times.active,
        "completed": True,
    }


def _messages(study: Study, cohort: Cohort, one: GradedRun, summary: Json) -> list[Json]:
    """Each step is a tool call, whoever made it."""
    messages: list[Json] = [{"role": "user", "content": summary["input"]}]
    for number, step in enumerate(report_of(cohort.benchmark).steps(study, one.run), start=1):
        arguments = {**(step.details or {}), **(step.text or {})}
        call = {"id": f"step-{number}", "function": step.action, "arguments": arguments}
        reply = json.dumps(step.reply, ensure_ascii=False) if step.reply else step.url or ""
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append(
            {"role": "tool", "content": reply, "tool_call_id": call["id"], "function": step.action}
        )
    return messages
