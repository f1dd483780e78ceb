from dataclasses import replace
from datetime import date
from enum import StrEnum

import pytest
from pydantic import BaseModel, Field

from doctray.model.problems import Cause, Trouble
from doctray.model.schema_rows import FieldKind, FieldRow, rows_of, schema_of
from doctray.model.schemas import checked_schema


class Currency(StrEnum):
    EUR = "EUR"
    USD = "USD"


class Party(BaseModel):
    name: str


class Line(BaseModel):
    amount: float = Field(ge=0, description="Net.")
    tags: list[str] = Field(max_length=3)


class Invoice(BaseModel):
    issued: date
    due: date | None
    currency: Currency = Currency.EUR
    supplier: Party
    customer: Party | None = Field(None, description="Who pays")
    lines: list[Line]


def with_field(definition, **more):
    return {"type": "object", "properties": {"a": definition}, **more}


def nested(levels):
    return with_field(nested(levels - 1)) if levels else {"type": "string"}


def test_a_pydantic_model_becomes_the_plain_subset():
    schema = checked_schema(Invoice.model_json_schema())
    fields = schema["properties"]
    assert schema["required"] == ["issued", "supplier", "lines"]
    assert fields["due"] == {
        "type": "string",
        "title": "Due",
        "description": "Written as YYYY-MM-DD.",
    }
    assert fields["currency"]["enum"] == ["EUR", "USD"]
    assert fields["customer"] == fields["supplier"] | {"description": "Who pays"}
    assert fields["lines"]["items"]["properties"]["amount"]["description"] == "Net. (minimum: 0)"
    assert "$" not in str(schema)
    assert checked_schema(schema) == schema


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ({"type": ["number", "null"]}, {"type": "number"}),
        ({"type": ["integer", "number"]}, {"type": "number"}),
        ({"anyOf": [{"type": "number"}, {"type": "string"}]}, {"type": "string"}),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, {"type": "string", "enum": ["a", "b"]}),
        ({"enum": [1, 2, None]}, {"type": "integer", "enum": [1, 2]}),
        ({"type": "NUMBER", "minimum": None}, {"type": "number"}),
        (
            {"type": "array", "maxItems": "2"},
            {"type": "array", "items": {"type": "string"}, "maxItems": 2},
        ),
        ({"description": "Any"}, {"type": "string", "description": "Any"}),
        ({"type": "string", "format": "uri"}, {"type": "string", "description": "(format: uri)"}),
    ],
)
def test_other_spellings_of_a_field(written, plain):
    assert checked_schema(with_field(written))["properties"]["a"] == plain


def test_a_wrapped_or_composed_schema_keeps_every_field():
    parts = {"allOf": [with_field({"type": "string"}), {"properties": {"type": {"enum": ["x"]}}}]}
    assert list(checked_schema({"name": "n", "schema": parts})["properties"]) == ["a", "type"]


def test_a_definition_can_be_used_beside_and_inside_its_sibling():
    text = {"$ref": "#/$defs/text"}
    schema = {"allOf": [{"$ref": "#/$defs/base"}], "properties": {"b": {"$ref": "#/$defs/base"}}}
    schema["$defs"] = {"text": {"type": "string"}, "base": with_field(text)}
    assert list(checked_schema(schema)["properties"]["b"]["properties"]) == ["a"]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ({"invoice_number": "007", "total": 12}, "example document"),
        ([{"total": 12}], "not a JSON Schema"),
        ({"type": "array", "items": with_field({})}, "must be an object"),
        ({"type": "object"}, "has no fields"),
        (with_field("string"), "“a” is a value"),
        (with_field({"street": {"type": "string"}}), "“a” has no usable “type”"),
        (with_field({"items": with_field({"type": "money"})}), r"“a\[\].a” has the unknown type"),
        (with_field({"type": "string", "properties": {"b": {}}}), "its type is string"),
        (with_field({"anyOf": [with_field({}), {"type": "string"}]}), "several shapes"),
        (with_field({"$ref": "#"}), "contains itself"),
        (with_field({"$ref": "#/$defs/gone"}), "not there"),
        (with_field({"$ref": "other.json"}), "outside this file"),
        (with_field({"description": "x" * 200_001}), "longer than"),
        (nested(9), "levels deep"),
        ({"properties": {str(n): {} for n in range(501)}}, "more than 500 fields"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(data, said):
    with pytest.raises(Trouble, match=said) as refusal:
        checked_schema(data)
    assert refusal.value.cause is Cause.BAD_INPUT


def test_the_editors_rows_lose_nothing():
    schema = checked_schema(Invoice.model_json_schema())
    rows = rows_of(schema)
    assert [row.kind for row in rows[-1].fields] == [FieldKind.NUMBER, FieldKind.LIST]
    assert rows[0].kind is FieldKind.DATE
    assert schema_of(rows, schema) == schema


def test_a_new_type_drops_the_choices_of_the_old():
    [row] = rows_of(checked_schema(with_field({"enum": ["x"]})))
    assert schema_of([replace(row, kind=FieldKind.NUMBER)]) == with_field({"type": "number"})


def test_two_rows_cannot_share_a_name():
    with pytest.raises(Trouble, match="Two fields are called “a”"):
        schema_of([FieldRow("a"), FieldRow("a")])
