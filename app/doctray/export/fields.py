"""One document's extracted values, sorted into its own row and the rows of its lists."""

from collections.abc import Iterator
from typing import NamedTuple

from doctray.export.schema import Shape, shape_of
from doctray.model.results import ExtractedField, SavedResult, Scalar

FieldPath = tuple[str | int, ...]


class Value(NamedTuple):
    found: Scalar  # By the service.
    doubt: str = ""
    checked: bool = False  # By a person, who gave `given`.
    given: Scalar = None

    @property
    def is_corrected(self) -> bool:
        # To Python, True equals 1.
        alike = isinstance(self.given, bool) == isinstance(self.found, bool)
        return self.checked and not (alike and self.given == self.found)


# By the path of the list item that they belong to; () for the document itself.
Records = dict[FieldPath, dict[Shape, Value]]


def owner(path: FieldPath) -> FieldPath:
    """The path up to its last list position: for a shape, that is the sheet it belongs on."""
    last = max((at for at, part in enumerate(path) if isinstance(part, int)), default=-1)
    return path[: last + 1]


def records_of(result: SavedResult) -> Records:
    records: Records = {(): {}}
    if not result.findings:
        return records
    fields = {field.path: field for field in result.findings.fields}
    # The data gives the order, and any value that the service reported nothing about.
    ordered = {
        path: fields.get(path) or ExtractedField(path=path, value=value)
        for path, value in _leaves(result.findings.data, ())
    }
    for path, field in (ordered | fields).items():
        correction = result.corrections.get(field.pointer) if result.corrections else None
        item = owner(path)
        _record(records, item)[shape_of(path)] = Value(
            field.value, _doubt(field), bool(correction), correction.value if correction else None
        )
    return records


def _record(records: Records, item: FieldPath) -> dict[Shape, Value]:
    """An item that holds nothing but another list still has a row."""
    if item not in records:
        _record(records, owner(item[:-1]))
        records[item] = {}
    return records[item]


def _leaves(data: object, path: FieldPath) -> Iterator[tuple[FieldPath, Scalar]]:
    if isinstance(data, dict | list):
        for name, part in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _leaves(part, (*path, name))
    elif isinstance(data, Scalar):
        yield path, data


def _doubt(field: ExtractedField) -> str:
    doubt = field.doubt or ("" if field.status == "found" else field.status.replace("_", " "))
    if doubt and field.value is not None and field.confidence is not None:
        return f"{doubt} ({field.confidence:.0%})"
    return doubt
