"""Extracted values: on the document's row, and on a linked sheet for each list."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from doctray.export.cells import Cell, RowLink
from doctray.export.evidence import CODES, Evidence, Kind
from doctray.export.field_cells import FieldColumn, field_cell
from doctray.export.fields import FieldPath, Records, Value, owner, records_of
from doctray.export.remarks import Remarks
from doctray.export.schema import EACH, Shape, declared_types, shape_of
from doctray.export.sheets import (
    COMMON_HEADINGS,
    CORRECTED,
    DOCUMENT,
    NUMBER,
    TO_CHECK,
    Book,
    Heading,
    Rank,
    Row,
    Sheet,
)
from doctray.model.counting import counted
from doctray.model.recipes import Recipe
from doctray.model.results import SavedResult

_MISSING = Value(None, "Missing")
_OUR_TITLES = frozenset(heading.title.lower() for heading in COMMON_HEADINGS)


class Extract(NamedTuple):
    """One document's values, kept until every document has had its say on each column."""

    schema: str  # Its recipe's fingerprint; empty without one.
    records: Records


@dataclass
class _Schema:
    fields: dict[Shape, str] = field(default_factory=dict)
    by_sheet: dict[Shape, list[Shape]] = field(default_factory=dict)
    containers: set[Shape] = field(default_factory=set)  # Its objects and lists.

    @classmethod
    def of(cls, json_schema: dict[str, Any]) -> "_Schema":
        schema = cls(declared_types(json_schema))
        for shape in schema.fields:
            schema.by_sheet.setdefault(owner(shape), []).append(shape)
            schema.containers.update(shape[:end] for end in range(1, len(shape)))
        return schema


@dataclass
class _Listed:
    """The rows that one list has been given."""

    first: RowLink
    rows: int = 0
    doubts: int = 0
    corrections: int = 0


class Extraction:
    def __init__(self, book: Book, main: Sheet) -> None:
        self._book = book
        self._sheets: dict[Shape, Sheet] = {(): main}
        self._schemas = {"": _Schema()}
        self._evidence: defaultdict[Shape, Evidence] = defaultdict(Evidence)
        self._columns: dict[tuple[str, Shape], FieldColumn] = {}

    def expect(self, recipe: Recipe | None) -> str:
        """Lay out a recipe's columns, whether or not any of its jobs has a result."""
        if not recipe or not recipe.json_schema:
            return ""
        if recipe.fingerprint not in self._schemas:
            schema = self._schemas[recipe.fingerprint] = _Schema.of(recipe.json_schema)
            for shape in schema.fields:
                self._sheet(owner(shape)).declare(_field_heading(shape))
        return recipe.fingerprint

    def read(self, result: SavedResult, recipe: Recipe | None) -> Extract:
        extract = Extract(self.expect(recipe or result.manifest.recipe), records_of(result))
        by_column, whole = self._evidence_in(extract)
        for shape, evidence in by_column.items():
            self._evidence[shape].include(evidence)
            # Differing decimal marks warn a column of dates that its senders differ.
            if evidence.kinds[Kind.DATE]:
                self._evidence[shape].marks |= whole.marks
        return extract

    def write(self, extract: Extract, key: Row) -> Row:
        """Fill the sheets of its lists, and return the cells of its own row."""
        by_column, whole = self._evidence_in(extract)
        lists: defaultdict[FieldPath, dict[Shape, _Listed]] = defaultdict(dict)
        row: Row = {}
        # The innermost first, since a row tells how many rows its lists have and where they are.
        for item in sorted(extract.records, key=_innermost_first):
            remarks, row = Remarks(), {}
            group = shape_of(item)
            sheet = self._sheet(group)
            values = self._completed(extract, item)
            for shape, value in values.items():
                column = self._column(extract.schema, shape)
                sheet.declare(column.heading)
                near = (by_column.get(shape, whole), whole)
                row[column.heading] = field_cell(value, column, near, remarks)
            row |= _list_cells(lists[item], remarks)
            row |= remarks.cells()
            if item:
                listed = lists[owner(item[:-1])].setdefault(group, _Listed(sheet.next_row))
                listed.rows += 1
                listed.doubts += bool(remarks.doubts)
                listed.corrections += any(value.is_corrected for value in values.values())
                sheet.add(key | _positions(item) | row)
        return row

    def _completed(self, extract: Extract, item: FieldPath) -> dict[Shape, Value]:
        """With the fields that the service left out, and without a column for a missing object."""
        schema, found = self._schemas[extract.schema], extract.records[item]
        values = dict.fromkeys(schema.by_sheet.get(shape_of(item), ()), _MISSING)
        for shape, value in found.items():
            is_list = (*shape, EACH) in schema.containers or (*shape, EACH) in schema.fields
            is_empty = value.found is None and not value.is_corrected
            if not (is_empty and shape in schema.containers and not is_list):
                values[shape] = value
        return values

    def _evidence_in(self, extract: Extract) -> tuple[dict[Shape, Evidence], Evidence]:
        texts: defaultdict[Shape, list[str]] = defaultdict(list)
        numbers: Counter[Shape] = Counter()
        for record in extract.records.values():
            for shape, value in record.items():
                if isinstance(value.found, str):
                    texts[shape].append(value.found.strip())
                elif value.found is not None and not isinstance(value.found, bool):
                    numbers[shape] += 1
        by_column = {shape: Evidence.of(texts[shape]) for shape in {*texts, *numbers}}
        whole = Evidence()
        for shape, evidence in by_column.items():
            evidence.kinds[Kind.AMOUNT] += numbers[shape]
            if evidence.column_kind(_title(shape)) not in CODES:
                whole.include(evidence)
        return by_column, whole

    def _column(self, schema: str, shape: Shape) -> FieldColumn:
        if (schema, shape) not in self._columns:
            declared = self._schemas[schema].fields.get(shape, "")
            column = FieldColumn.of(
                _field_heading(shape), _title(shape), declared, self._evidence[shape]
            )
            self._columns[schema, shape] = column
        return self._columns[schema, shape]

    def _sheet(self, group: Shape) -> Sheet:
        if group not in self._sheets:
            self._sheet(owner(group[:-1])).declare(_field_heading(group[:-1]))
            headings = (NUMBER, DOCUMENT, *_positions(group))
            self._sheets[group] = self._book.sheet(_dotted(group), *headings, key=group)
        return self._sheets[group]


def _list_cells(lists: dict[Shape, _Listed], remarks: Remarks) -> Row:
    row: Row = {}
    for group, listed in lists.items():
        heading = _field_heading(group[:-1])
        row[heading] = Cell(counted(listed.rows, "row"), link=listed.first)
        if listed.doubts:
            remarks.say(TO_CHECK, heading.title, f"see {counted(listed.doubts, 'row')}")
        if listed.corrections:
            remarks.say(CORRECTED, heading.title, f"see {counted(listed.corrections, 'row')}")
    return row


def _innermost_first(item: FieldPath) -> tuple[int, list[int]]:
    positions = [part for part in item if isinstance(part, int)]
    return -len(positions), positions


def _positions(item: FieldPath) -> Row:
    """Its place in its list, and that of each item that it is within."""
    return {
        Heading("Item" if end == len(item) else f"{_dotted(item[:end])} item", Rank.KEY, end): Cell(
            part + 1
        )
        for end, part in enumerate(item, 1)
        if isinstance(part, int)
    }


def _dotted(path: FieldPath) -> str:
    return ".".join(part for part in path if isinstance(part, str))


def _title(shape: Shape) -> str:
    """A list of plain values lends them its name."""
    return _dotted(shape[len(owner(shape)) :]) or _dotted(shape).rpartition(".")[2]


def _field_heading(shape: Shape) -> Heading:
    title = _title(shape)
    clashes = title.lower() in _OUR_TITLES or (title.lower() == "item" and EACH in shape)
    return Heading(f"{title} (field)" if clashes else title, key=shape)
