import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from humanbase.turns.reading.lines import Line, rows_of
from humanbase.turns.reading.results import result_lines
from humanbase.turns.reading.text import markdown_lines


def shown(result):
    return [str(line) for line in result_lines(result)]


def values(result):
    spans = (span for line in result_lines(result) for span in line.spans)
    return [span.value.text for span in spans if span.value and not span.value.loose]


@pytest.mark.parametrize(
    ("result", "lines"),
    [
        (
            '{"sum": 6.10, "sum": null, "ok": true, "tags": []}',
            ["Sum: 6.10", "Sum: (none)", "Ok: yes", "Tags: (empty)"],
        ),
        ("{'line_id': 'L1', 'due': datetime.date(2025, 3, 1)}", ["Line id: L1", "Due: 2025-03-01"]),
        ("id='a b=c' state=<State.ON: 'On'> sum=-2", ["Id: a b=c", "State: On", "Sum: -2"]),
        ("[Bill(bill_id='B1'), 7]", ["1. Bill", "   Bill id: B1", "2. 7"]),
        ({"inner": '{"a": 1, "b": 2}'}, ["Inner: ", "  A: 1 · B: 2"]),
        ("[see the note] and {this}", ["[see the note] and {this}"]),
        ("[1, 2] # and more", ["[1, 2] # and more"]),
        ("f(x=1, 2", ["f(x=1, 2"]),
        ("", ["(empty)"]),
        (0, ["0"]),
        ("[" * 5000 + "]" * 5000, ["[" * 5000 + "]" * 5000]),
    ],
)
def test_a_result_is_an_outline_and_what_is_no_data_stays_as_written(result, lines):
    assert shown(result) == lines


def test_text_has_values_too():
    text = (
        "Found 1:\n1. Record ID: 89a\n   address: 12 Oak Road, Leeds\n - why: string (required) - Or 'lost'"
    )
    assert values(text) == ["1", "89a", "12 Oak Road, Leeds", "lost"]


@pytest.mark.parametrize("value", ["2025-11-14 03:40:00 EST", "12/05/2024 3:40 PM", "(555) 123-2002"])
def test_a_moment_or_a_phone_number_is_copied_whole(value):
    assert values(f"It is {value}. Then 7 more.") == [value, "7"]


def test_many_records_take_a_line_each():
    variants = {f"v_{n}0": {"id": f"v_{n}0", "options": {"size": n}, "sold": False} for n in range(6)}
    assert shown(variants)[5] == "6. Id: v_50 · Options: (Size: 5) · Sold: no"
    assert shown({f"K{n}": {"size": n} for n in range(6)})[5] == "6. K5: Size: 5"
    assert len(shown([*variants.values(), {"note": "long " * 20}])) > len(shown(list(variants.values()))) == 6


WORDS = st.text("abcXYZ019_#", min_size=1, max_size=8)
DATA = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)
)


def leaves(data):
    if isinstance(data, str):
        return [data]
    return [leaf for part in (data.values() if isinstance(data, dict) else data) for leaf in leaves(part)]


@given(st.dictionaries(WORDS, DATA, min_size=1), st.sampled_from([json.dumps, repr, dict]))
def test_every_value_of_a_result_is_shown_and_can_be_copied(data, written):
    lines = result_lines(written(data))
    found = {line.text[span.start : span.end] for line in lines for span in line.spans if span.value}
    assert set(leaves(data)) <= found & set(values(written(data)))


@given(st.text("ab 漢😀é\x1b", max_size=120), st.integers(0, 50), st.integers(8, 40))
def test_rows_fit_their_width_and_lose_only_spaces(text, indent, width):
    line = Line.of(text, indent=indent)
    rows = list(rows_of(line, width))
    assert all(row.indent + cell_len(line.text[row.start : row.end]) <= width for row in rows)
    assert "".join(line.text[row.start : row.end] for row in rows).replace(" ", "") == line.text.replace(
        " ", ""
    )


def test_instructions_lose_no_word_to_markdown():
    kept = [
        "<policy>",
        "[a]: not a link",
        "| a | b | extra |",
        "7. Seven",
        "Use __init__ for 2*3*4 or x**2 + y**2",
    ]
    text = "\n".join([*kept, "    - **Never** use `say`", "## Rules <b>"])
    assert [str(line) for line in markdown_lines(text)] == [*kept, "    • Never use say", "Rules <b>"]
