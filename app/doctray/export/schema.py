"""The fields that a JSON Schema asks for, in its order."""

from collections.abc import Iterator

from doctray.model.problems import Trouble
from doctray.model.schemas import DATE_NOTE, Schema, checked_schema

EACH = 0  # Stands for any position in a list.

Shape = tuple[str | int, ...]  # A field's path with EACH for its positions.


def shape_of(path: tuple[str | int, ...]) -> Shape:
    return tuple(EACH if isinstance(part, int) else part for part in path)


def declared_types(schema: Schema) -> dict[Shape, str]:
    """A JSON type or "date" for each field; none if the schema is beyond what DocTray sends."""
    try:
        return dict(_walk(checked_schema(schema), ()))
    except Trouble:
        return {}


def _walk(node: Schema, shape: Shape) -> Iterator[tuple[Shape, str]]:
    if node["type"] == "object":
        for name, member in node["properties"].items():
            yield from _walk(member, (*shape, name))
    elif node["type"] == "array":
        yield from _walk(node["items"], (*shape, EACH))
    else:
        yield shape, "date" if node.get("description", "").endswith(DATE_NOTE) else node["type"]
