import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humanbase.tui.turns.drafts import Drafts, KeptDrafts
from humanbase.tui.turns.forms.checks import read_form
from humanbase.tui.turns.forms.fields import EMPTY, ChoiceField, TextField
from humanbase.tui.turns.forms.groups import EitherField, GroupField, ListField
from humanbase.tui.turns.forms.making import form_for
from humanbase.tui.turns.instructions import find
from humanbase.tui.turns.values import SeenValues, Wanted
from humanbase.turns.environment import Reply
from humanbase.turns.reading.results import result_lines
from humanbase.turns.reading.text import text_lines
from humanbase.turns.record import History, Opening

TEXT = {"type": "string"}
TREE = {
    "type": "object",
    "properties": {"name": TEXT, "twig": {"$ref": "#/$defs/Tree"}},
    "required": ["name"],
}
JSON_TEXT = TEXT | {"description": "JSON string of arguments"}


def with_one(field, required=True):
    return {"properties": {"it": field}, "required": ["it"] if required else [], "$defs": {"Tree": TREE}}


def read(field, draft, required=True, **options):
    """The value, or else the problems."""
    schema = with_one(field, required)
    form = form_for(schema)
    form.fields[0].restore(draft)
    arguments = read_form(form, schema, **options)
    return [part.problem for part in form.walk() if part.problem] if arguments is None else arguments


def group(**fields):
    return {"fields": fields}


def pairs(*rows):
    return {"kind": None, "value": {"fields": {}, "more": [[n, {"kind": k, "value": v}] for n, k, v in rows]}}


@pytest.mark.parametrize(
    ("field", "draft", "value"),
    [
        (TEXT, " 007 ", "007"),
        (TEXT, "  a\nb", "  a\nb"),
        ({"type": "number"}, "1,250.50", 1250.5),
        ({"type": "number"}, "−3", -3),
        ({"type": "integer"}, "250.0", 250),
        ({"type": "integer"}, "12345678901234567891", 12345678901234567891),
        ({"type": ["integer", "null"]}, "", None),
        ({"const": 3}, None, 3),
        ({"oneOf": [{"const": "a", "title": "First"}, {"const": "b"}]}, "b", "b"),
        ({"type": "array", "items": {"type": "integer"}}, ["1", " ", "1"], [1, 1]),
        ({"prefixItems": [TEXT, {"type": "number"}], "items": False}, ["1", "1"], ["1", 1]),
        (
            {"$ref": "#/$defs/Tree"},
            group(name="a", twig=group(name="b")),
            {"name": "a", "twig": {"name": "b"}},
        ),
        ({"anyOf": [{"$ref": "#/$defs/Tree"}, {"type": "object"}]}, group(name="a"), {"name": "a"}),
        (
            {"allOf": [TREE, {"properties": {"age": TEXT}}]},
            group(name="a", age="2"),
            {"name": "a", "age": "2"},
        ),
        ({"$ref": "http://127.0.0.1:9/none"}, {"kind": 1, "value": "2"}, 2),
        ({"type": "object"}, pairs(("a", 5, None), ("b", 0, "1"))["value"], {"a": None, "b": "1"}),
        (
            JSON_TEXT,
            pairs(("n", 1, "2"), ("s", None, 'é"')),
            json.dumps({"n": 2, "s": 'é"'}, ensure_ascii=False),
        ),
        (JSON_TEXT, None, "{}"),
    ],
)
def test_what_is_entered_becomes_the_value_that_was_meant(field, draft, value):
    assert json.dumps(read(field, draft)) == json.dumps({"it": value})


@pytest.mark.parametrize(
    ("field", "draft", "words"),
    [
        *(
            ({"type": "number"}, typed, "in digits")
            for typed in ("2.5M", "1,250", "1,5", "nan", "1e999", "$5")
        ),
        ({"type": "integer"}, "1.5", "whole number"),
        ({"type": "integer"}, "", "Write a number"),
        ({"type": "integer", "maximum": 3}, "4", "3 or less"),
        (TEXT | {"pattern": "^a"}, "b", "form that is asked for"),
        ({"type": "boolean"}, None, "Choose one"),
        ({"type": "array", "items": TEXT, "uniqueItems": True}, ["a", "a"], "the same"),
        (JSON_TEXT, pairs(("pin", None, "1234")), "Choose its kind"),
        (JSON_TEXT, pairs(("", None, "a")), "a name"),
        (JSON_TEXT, pairs(("a", None, "x"), ("a", None, "y")), "already used"),
    ],
)
def test_a_mistake_is_put_in_plain_words(field, draft, words):
    (problem,) = read(field, draft)
    assert words in problem


def test_an_empty_field_is_left_out_or_sent_only_when_that_is_meant():
    assert read(TEXT, "", required=False) == {}
    assert read(TEXT, "") == [EMPTY]
    assert read(TEXT, "", may_be_empty=True) == {"it": ""}
    nullable = {"type": ["string", "null"], "default": "x"}
    assert read(nullable, {"kind": 1, "value": None}, required=False) == {"it": None}


KEYWORDS = "type properties items prefixItems anyOf oneOf allOf enum const required $ref additionalProperties"
KEYWORDS += " minItems maxItems default title description pattern then examples"
ATOMS = st.sampled_from(
    [None, True, False, 0, 2, "(", "#", "#/properties/it", "it", "object", "array", "string"]
)
SCHEMAS = st.recursive(
    ATOMS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner, max_size=4)
    ),
    max_leaves=12,
)


def fill_everything(field, depth=3):
    match field:
        case TextField():
            field.text = "1"
        case ChoiceField():
            field.chosen = 0
        case ListField() if depth:
            field.add()
        case GroupField() if depth:
            field.open()
        case EitherField():
            for place in range(len(field.labels)):
                field.choose(place)
    for part in field.parts:
        fill_everything(part, max(0, depth - 1))


@settings(max_examples=150)
@given(SCHEMAS, st.booleans())
def test_no_schema_breaks_a_form_and_its_draft_comes_back(field, at_the_top):
    schema = field if at_the_top and isinstance(field, dict) else with_one(field)
    form, again = form_for(schema), form_for(schema)
    fill_everything(form)
    again.restore(json.loads(json.dumps(form.draft())))
    arguments = read_form(form, schema, may_be_empty=True)
    assert arguments == read_form(again, schema, may_be_empty=True)
    assert isinstance(arguments, dict) or any(part.problem for part in form.walk())


def test_a_schema_that_refers_to_itself_many_times_makes_a_small_form():
    itself = {"$ref": "#"}
    schema = {"properties": dict.fromkeys("abcdefgh", itself), "required": list("abcdefgh")}
    assert len(list(form_for(schema).walk())) < 100
    assert len(form_for(with_one({"anyOf": [{"$ref": "#/properties/it"}] * 30})).fields[0].labels) < 30


def test_a_draft_that_was_sent_just_before_a_kill_does_not_come_back():
    opening = Opening(briefing="", commands={}, text_command="say", reply=Reply())
    history = History(opening, [({"command": "say", "text": "Hi"}, Reply())])
    assert Drafts(KeptDrafts(steps=0, message="Hi"), history).message == ""
    assert Drafts(KeptDrafts(steps=1, message="Hi"), history).message == "Hi"


def test_values_of_a_matching_name_or_shape_are_offered_first():
    user = {"orders": ["#W1", "#W2"], "payment_methods": {"card_7": {"id": "card_7"}}, "zip": "19122"}
    items = [{"name": "Lamp", "product_id": "5001", "item_id": "6001"}, {"name": "Pan", "item_id": "6002"}]
    seen = SeenValues()
    seen.add(text_lines("I am Ana, ana@example.com, since 2024-05-20."), 0)
    seen.add(result_lines(user), 1)
    seen.add(result_lines(items), 20)

    def first(*wanted):
        return seen.for_field(Wanted(*wanted))[0].value.text

    names = ("order_id", "payment_id", "zip", "email", "product_id", "new_item_ids")
    assert [first(name) for name in names] == ["#W1", "card_7", "19122", "ana@example.com", "5001", "6001"]
    assert first("item_ids", "pan") == "6002"
    assert first("when", "", ["1999-01-01"]) == "2024-05-20"
    assert first("first_name", "An") == "Ana"


def test_a_search_takes_its_words_as_typed_and_runs_over_a_line_break():
    lines = list(text_lines("Use get_user (once).\nGet\n  user."))
    assert find(lines, "GET user") == [[(0, 4, 12)], [(1, 0, 8), (2, 0, 4)]]
    assert find(lines, "(once") == [[(0, 13, 18)]]
