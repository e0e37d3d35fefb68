"""The README of a data release, written from the record."""

import json
from collections.abc import Mapping

from humanbase.analysis.comparison import Comparison, compare
from humanbase.analysis.participant_flow import participant_flow
from humanbase.export.privacy import ReleaseOptions
from humanbase.export.tables import TableRows
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.caveats import caveats
from humanbase.reports.headline import headline, view_warnings
from humanbase.reports.methods import methods
from humanbase.reports.paper_tables import markdown_table, plain_markdown
from humanbase.reports.plain_words import finding
from humanbase.reports.tables import ResultTable, Row
from sessions import Study

_FEATURES = {"integer": "int64", "number": "float64", "boolean": "bool"}
_USE = """## Using it

`python reproduce.py` works out the headline figures from `data/` and needs only pandas.
`sha256sum -c SHA256SUMS` checks the files.

```python
from datasets import load_dataset

runs = load_dataset("PATH_OF_THIS_FOLDER", "runs", split="train")
```

Runs with `counted` enter the results. Compare runs only if they have the same `pooled_under`.
A column of type `json` or `value` holds JSON text."""
_PICTURES = "\n`steps.screenshot` is the path of a picture in this folder."


def data_card(
    study: Study,
    comparison: Comparison,
    tables: Mapping[str, TableRows],
    sizes: Mapping[str, int],
    left_out: list[str],
    options: ReleaseOptions,
) -> str:
    blocks = [
        _metadata(comparison.title, {name: table for name, table in tables.items() if sizes[name]}, options),
        f"# {plain_markdown(comparison.title)}",
        "How well people did on tasks that were also given to machines. People appear under pseudonyms.",
        *map(plain_markdown, view_warnings(comparison)),
    ]
    whole = {section.conditions.hash: section for section in compare(study).sections}
    for section in comparison.sections:
        report, full = report_of(section.benchmark), whole[section.conditions.hash]
        found = finding(section, section.humans) if section.humans else []
        texts = [report.about, " ".join(found), headline(section)]
        if headline(full) != headline(section):
            texts.append(f"Some people are not in this release. With them, the result is: {headline(full)}")
        blocks += [f"## {plain_markdown(section.title)}", *map(plain_markdown, filter(None, texts))]
        blocks += [*markdown_table(report.main_table(section))[1:], _bullets(caveats(comparison, section))]
    rows = [Row([f"data/{name}.jsonl", f"{size:,}"]) for name, size in sizes.items()]
    blocks += markdown_table(
        ResultTable("Tables", ("File", "Rows"), rows, "The dictionary explains each column.")
    )
    declared = [
        f"{key.replace('_', ' ').capitalize()}: {text or 'not stated'}"
        for key, text in study.protocol.declarations
    ]
    blocks += [
        _USE + _PICTURES * any(column.name == "screenshot" for column in tables["steps"].columns),
        "## Left out",
        _bullets(left_out),
        "## Methods",
        "Enrolment and pay are described for the whole study, and the rest for this release.",
        *map(plain_markdown, methods(study, comparison, participant_flow(study))),
        "## Declared by the coordinator",
        _bullets([*declared, f"Licence: {options.license or 'not stated'}"]),
    ]
    return "\n\n".join(filter(None, blocks)).encode(errors="replace").decode() + "\n"


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {plain_markdown(line)}" for line in lines)


def _metadata(title: str, tables: Mapping[str, TableRows], options: ReleaseOptions) -> str:
    """YAML, of which JSON is a part. With the types stated, a column that starts empty still loads."""
    lines = [
        f"pretty_name: {json.dumps(title, ensure_ascii=False)}",
        f"license: {json.dumps(options.license or 'unknown')}",
    ]
    lines += ["tags: [human-baseline, humanbase]", "configs:"]
    for number, name in enumerate(tables):
        config = {"config_name": name, "data_files": f"data/{name}.jsonl", "default": not number}
        lines.append(f"- {json.dumps(config)}")
    lines.append("dataset_info:")
    for name, table in tables.items():
        features = [{"name": one.name, "dtype": _FEATURES.get(one.type, "string")} for one in table.columns]
        lines.append(f"- {json.dumps({'config_name': name, 'features': features})}")
    return "\n".join(["---", *lines, "---"])
