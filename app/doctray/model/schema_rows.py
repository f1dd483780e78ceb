"""A plain schema as the rows of the field editor, and back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from doctray.model.problems import Cause, Trouble
from doctray.model.schemas import DATE_NOTE, Schema, checked_schema


class FieldKind(StrEnum):
    TEXT = "Text"
    NUMBER = "Number"
    WHOLE_NUMBER = "Whole number"
    DATE = "Date"
    YES_OR_NO = "Yes or no"
    LIST = "List of values"
    GROUP = "Group"
    REPEATING_GROUP = "Repeating group"

    @property
    def has_fields(self) -> bool:
        return self in (FieldKind.GROUP, FieldKind.REPEATING_GROUP)


_BLANK: dict[FieldKind, Schema] = {
    FieldKind.TEXT: {"type": "string"},
    FieldKind.NUMBER: {"type": "number"},
    FieldKind.WHOLE_NUMBER: {"type": "integer"},
    FieldKind.DATE: {"type": "string"},
    FieldKind.YES_OR_NO: {"type": "boolean"},
    FieldKind.LIST: {"type": "array", "items": {"type": "string"}},
    FieldKind.GROUP: {"type": "object"},
    FieldKind.REPEATING_GROUP: {"type": "array", "items": {"type": "object"}},
}


@dataclass(frozen=True)
class FieldRow:
    name: str
    kind: FieldKind = FieldKind.TEXT
    description: str = ""
    fields: tuple[FieldRow, ...] = ()
    required: bool = False
    # What the editor doesn't show, such as a list of choices, lasts while the kind is unchanged.
    original: Schema = field(default_factory=dict)


def rows_of(schema: Schema) -> tuple[FieldRow, ...]:
    """`schema` is one that `checked_schema` returned."""
    rows = []
    for name, node in schema.get("properties", {}).items():
        kind = _kind_of(node)
        description = node.get("description", "")
        if kind is FieldKind.DATE:
            description = description.removesuffix(DATE_NOTE).strip()
        fields = rows_of(node.get("items", node))
        required = name in schema.get("required", [])
        rows.append(FieldRow(name, kind, description, fields, required, node))
    return tuple(rows)


def schema_of(rows: Sequence[FieldRow], original: Schema | None = None) -> Schema:
    """Checked. `original` is the schema that the rows came from."""
    if not rows:
        raise Trouble.of(Cause.BAD_INPUT, "Add at least one field to extract.")
    return checked_schema(_with_fields(original or _BLANK[FieldKind.GROUP], rows))


def _kind_of(node: Schema) -> FieldKind:
    if node["type"] == "array":
        return FieldKind.REPEATING_GROUP if node["items"]["type"] == "object" else FieldKind.LIST
    if node["type"] == "string" and node.get("description", "").endswith(DATE_NOTE):
        return FieldKind.DATE
    return next(kind for kind, blank in _BLANK.items() if blank["type"] == node["type"])


def _with_fields(node: Schema, rows: Sequence[FieldRow]) -> Schema:
    members: Schema = {}
    for row in rows:
        if row.name in members and row.name:
            raise Trouble.of(Cause.BAD_INPUT, f"Two fields are called “{row.name}”.", "Rename one.")
        members[row.name] = _node_of(row)
    return node | {"properties": members, "required": [row.name for row in rows if row.required]}


def _node_of(row: FieldRow) -> Schema:
    unchanged = row.original and _kind_of(row.original) is row.kind
    note = DATE_NOTE if row.kind is FieldKind.DATE else ""
    node = row.original if unchanged else _BLANK[row.kind]
    node = node | {"description": f"{row.description} {note}".strip()}
    if row.kind is FieldKind.REPEATING_GROUP:
        return node | {"items": _with_fields(node["items"], row.fields)}
    return _with_fields(node, row.fields) if row.kind is FieldKind.GROUP else node
