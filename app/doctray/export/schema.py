"""The fields that a JSON Schema asks for, in its order."""

from collections.abc import Iterator
from typing import Any, NamedTuple

EACH = 0  # Stands for any position in a list.
_DEEPEST = 12

Shape = tuple[str | int, ...]  # A field's path with EACH for its positions.


class Declared(NamedTuple):
    types: frozenset[str] = frozenset()
    format: str = ""

    @property
    def is_numeric(self) -> bool:
        return bool(self.types) and self.types <= {"number", "integer"}

    @property
    def is_text(self) -> bool:
        return self.types == {"string"}


def shape_of(path: tuple[str | int, ...]) -> Shape:
    return tuple(EACH if isinstance(part, int) else part for part in path)


def declared_fields(schema: dict[str, Any]) -> dict[Shape, Declared]:
    return dict(_walk(schema, schema, (), frozenset()))


def _walk(
    node: object, root: dict[str, Any], shape: Shape, following: frozenset[str]
) -> Iterator[tuple[Shape, Declared]]:
    variants = list(_variants(node, root, following))
    has_parts = False
    for variant, followed in variants if len(shape) < _DEEPEST else ():
        properties = variant.get("properties")
        parts: dict[Any, object] = dict(properties) if isinstance(properties, dict) else {}
        if "items" in variant or "array" in _types(variant):
            parts[EACH] = variant.get("items", {})
        for name, part in parts.items():
            has_parts = True
            yield from _walk(part, root, (*shape, name), followed)
    types = frozenset(name for variant, _ in variants for name in _types(variant)) - {"null"}
    # A free-form object, or a schema that refers to itself, is known only by its values.
    is_open = "object" in types or any(str(v.get("$ref")) in seen for v, seen in variants)
    if shape and not has_parts and not is_open:
        formats = (str(variant["format"]) for variant, _ in variants if "format" in variant)
        yield shape, Declared(types, next(formats, ""))


def _variants(
    node: object, root: dict[str, Any], following: frozenset[str]
) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    """The node and all that it refers to or combines, each with the references that led there."""
    if not isinstance(node, dict):
        return
    yield node, following
    reference = node.get("$ref")
    if isinstance(reference, str) and reference not in following:
        yield from _variants(_resolve(reference, root), root, following | {reference})
    for keyword in ("allOf", "anyOf", "oneOf"):
        if isinstance(options := node.get(keyword), list):
            for option in options:
                yield from _variants(option, root, following)


def _resolve(reference: str, root: dict[str, Any]) -> object:
    node: object = root
    for name in reference.split("/")[1:]:
        name = name.replace("~1", "/").replace("~0", "~")
        node = node.get(name) if isinstance(node, dict) else None
    return node


def _types(node: dict[str, Any]) -> list[str]:
    types = node.get("type", [])
    return [str(name) for name in types] if isinstance(types, list) else [str(types)]
