"""JSON Schemas as people write them, reduced to the plain subset that every service accepts."""

import json
from typing import Any
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from doctray.model.problems import Cause, Trouble

Schema = dict[str, Any]

MAX_FIELDS = 500
MAX_DEPTH = 8
MAX_CHARACTERS = 200_000
DATE_NOTE = "Written as YYYY-MM-DD."

_MAX_STEPS = 20_000  # References can multiply a small file into a huge schema.
_MAX_HOPS = 32
_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}
_TYPES = {*_SCALARS.values(), "object", "array"}
_WRAPPERS = ("schema", "json_schema", "input_schema", "parameters")
_KEPT_ON_LISTS: dict[str, TypeAdapter[Any]] = {
    "maxItems": TypeAdapter(int),
    "uniqueItems": TypeAdapter(bool),
}
_KEPT = {"type", "properties", "items", "required", "description", "title", "enum", *_KEPT_ON_LISTS}
# A default is left out too: it would invite a value that the document doesn't hold.
_SAYS_NOTHING = {"definitions", "default", "nullable", "additionalProperties", "discriminator"}
_SHAPE = 'A schema looks like {"type": "object", "properties": {"total": {"type": "number"}}}.'


def checked_schema(data: object) -> Schema:
    """Constraints that the subset lacks move into the field's description."""
    while isinstance(data, dict) and "properties" not in data:
        wrapped = [data[key] for key in _WRAPPERS if isinstance(data.get(key), dict)]
        if not wrapped:
            break
        data = wrapped[0]
    if not isinstance(data, dict) or not (
        {"properties", "$ref", "allOf", "anyOf", "oneOf"} & data.keys()
        or data.get("type") in ("object", "array")
    ):
        raise Trouble.of(
            Cause.BAD_INPUT,
            "This is not a JSON Schema: it has no “properties”. It may be an example document.",
            _SHAPE,
        )
    schema, _ = _Reducer(data).plain(data, (), ())
    if schema["type"] != "object":
        raise _fault((), "must be an object with named fields", "Put a list inside a field.")
    if len(json.dumps(schema, ensure_ascii=False)) > MAX_CHARACTERS:
        raise _fault((), f"is longer than {MAX_CHARACTERS:,} characters", "Shorten it.")
    return schema


def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook`: left alone, `json` keeps the last of two equal keys in silence."""
    seen: dict[str, Any] = {}
    for key, value in pairs:
        if key in seen:
            raise Trouble.of(
                Cause.BAD_INPUT, f"“{key}” is there twice in one object.", "Rename or remove one."
            )
        seen[key] = value
    return seen


_Path = tuple[str, ...]
_Nodes = tuple[object, ...]


class _Reducer:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._fields = 0
        self._steps = 0

    def plain(self, given: object, path: _Path, within: _Nodes) -> tuple[Schema, bool]:
        """The node in the subset, and whether it may be null. `within` is the nodes around it."""
        if any(given is outer for outer in within):
            raise _fault(path, "contains itself", "Write out each level that you need.")
        if len(path) > MAX_DEPTH:
            raise _fault(path, f"is nested more than {MAX_DEPTH} levels deep", "Flatten it.")
        node, within = self._flattened(given, path, 0), (*within, given)
        kind = _type_of(node, path)
        plain: Schema = {"type": kind}
        if isinstance(node.get("title"), str):
            plain["title"] = node["title"]
        if description := _description(node, kind, path):
            plain["description"] = description
        if kind == "object":
            plain |= self._members(node, path, within)
        elif kind == "array":
            if isinstance(node.get("items"), list) or "prefixItems" in node:
                raise _fault(path, "is a list with fixed positions", "Use named fields instead.")
            plain["items"], _ = self.plain(node.get("items", {}), (*path, "[]"), within)
            plain |= {key: node[key] for key in _KEPT_ON_LISTS if key in node}
        elif choices := [choice for choice in node.get("enum", []) if choice is not None]:
            plain["enum"] = [str(c) for c in choices] if kind == "string" else choices
        nullable = node.get("nullable") is True or None in node.get("enum", [])
        return plain, nullable or "null" in _listed(node.get("type"))

    def _members(self, node: Schema, path: _Path, within: _Nodes) -> Schema:
        if not node.get("properties"):
            raise _fault(path, "has no fields", "Name at least one field in it.")
        members, required = {}, []
        for name, member in node["properties"].items():
            self._fields += 1
            if self._fields > MAX_FIELDS:
                raise _fault((), f"has more than {MAX_FIELDS} fields", "Split it in two.")
            if not name.strip():
                raise _fault(path, "has a field with no name", "Give each field a name.")
            members[name], nullable = self.plain(member, (*path, name), within)
            # With null gone, requiring the field would force the service to invent a value.
            if name in node.get("required", []) and not nullable:
                required.append(name)
        plain: Schema = {"properties": members}
        if required:
            plain["required"] = required
        if node.get("additionalProperties") is False:
            plain["additionalProperties"] = False
        return plain

    def _flattened(self, node: object, path: _Path, hops: int) -> Schema:
        """One node with no `$ref`, `allOf`, `anyOf`, `oneOf` or `const` at its top."""
        self._steps += 1
        if self._steps > _MAX_STEPS or hops > _MAX_HOPS:
            raise _fault(path, "has too many references, or a circle of them", "Simplify it.")
        own = _well_formed(node, path)
        parts = []
        if "$ref" in own:
            parts.append(self._flattened(self._target(str(own.pop("$ref")), path), path, hops + 1))
        parts += [self._flattened(part, path, hops + 1) for part in own.pop("allOf", [])]
        options = [*own.pop("anyOf", []), *own.pop("oneOf", [])]
        if options:
            parts.append(_either([self._flattened(one, path, hops + 1) for one in options], path))
        if "const" in own:
            own["enum"] = [own.pop("const")]
        merged: Schema = {}
        for part in [*parts, own]:
            members = merged.get("properties", {}) | part.get("properties", {})
            required = [*merged.get("required", []), *part.get("required", [])]
            merged |= part | ({"properties": members} if members else {}) | {"required": required}
        return merged

    def _target(self, ref: str, path: _Path) -> object:
        if ref != "#" and not ref.startswith("#/"):
            raise _fault(path, f"refers to {ref}, outside this file", "Copy it under “$defs”.")
        target: Any = self._root
        for step in unquote(ref).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            try:
                target = target[int(key) if isinstance(target, list) else key]
            except (LookupError, TypeError, ValueError):
                raise _fault(path, f"refers to {ref}, which is not there") from None
        return target


def _well_formed(node: object, path: _Path) -> Schema:
    if node is True:
        return {}
    if not isinstance(node, dict):
        raise _fault(path, "is a value where its definition should be", _SHAPE)
    own = {key: value for key, value in node.items() if value is not None or key == "const"}
    for key in _KEPT_ON_LISTS.keys() & own.keys():
        try:
            own[key] = _KEPT_ON_LISTS[key].validate_python(own[key])
        except ValidationError:
            raise _fault(path, f"has an unusable value after “{key}”") from None
    if isinstance(own.get("required"), bool):  # The oldest drafts put it on the field.
        del own["required"]
    for key in ("required", "enum", "allOf", "anyOf", "oneOf"):
        if not isinstance(own.get(key, []), list):
            raise _fault(path, f"needs a list after “{key}”")
    if not isinstance(own.get("properties", {}), dict):
        raise _fault(path, "needs an object after “properties”", _SHAPE)
    return own


def _either(options: list[Schema], path: _Path) -> Schema:
    real = [option for option in options if option.get("type") != "null"]
    nullable = {"nullable": True} if len(real) < len(options) else {}
    if len(real) == 1:
        return real[0] | nullable
    if any("properties" in option or "items" in option for option in real):
        raise _fault(path, "can take several shapes", "Choose one, or give each its own field.")
    types = [_type_of(option, path) for option in real]
    either: Schema = {"type": types or "null", **nullable}
    if all("enum" in option for option in real):
        either["enum"] = [choice for option in real for choice in option["enum"]]
    notes = (_description(option, kind, path) for option, kind in zip(real, types, strict=True))
    if said := [note for note in notes if note]:
        either["alternatives"] = " Or: ".join(said).removesuffix(".")
    return either


def _type_of(node: Schema, path: _Path) -> str:
    types = {str(name).lower() for name in _listed(node.get("type"))} - {"null"}
    if unknown := types - _TYPES:
        raise _fault(
            path, f"has the unknown type “{min(unknown)}”", f"Use {', '.join(sorted(_TYPES))}."
        )
    if not types:
        types = _implied_types(node, path)
    if len(types) > 1 and types & {"object", "array"}:
        raise _fault(path, "can take several shapes", "Choose one, or give each its own field.")
    if len(types) > 1:
        return "number" if types == {"integer", "number"} else "string"
    kind = types.pop()
    for key, owner in (("properties", "object"), ("items", "array")):
        if key in node and kind != owner:
            raise _fault(path, f"has “{key}” but its type is {kind}", f"Make its type {owner}.")
    return kind


def _implied_types(node: Schema, path: _Path) -> set[str]:
    if "properties" in node or "items" in node:
        return {"object" if "properties" in node else "array"}
    if choices := [choice for choice in node.get("enum", []) if choice is not None]:
        return {_SCALARS.get(type(choice), "object") for choice in choices}
    if "type" in node or _constraints(node).keys() - {"format", "pattern", "examples"}:
        raise _fault(path, "has no usable “type”", _SHAPE)
    return {"string"}


def _constraints(node: Schema) -> Schema:
    return {
        key: value
        for key, value in node.items()
        if key not in _KEPT | _SAYS_NOTHING and not key.startswith(("$", "x-"))
    }


def _description(node: Schema, kind: str, path: _Path) -> str:
    written = node.get("description") or ""
    if not isinstance(written, str):
        raise _fault(path, "needs text after “description”")
    constraints = _constraints(node)
    is_date = kind == "string" and constraints.get("format") == "date"
    if is_date:
        del constraints["format"]
    notes = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in constraints.items()
    ]
    folded = f"({'; '.join(notes)})" if notes else ""
    return " ".join(filter(None, [written.strip(), folded, DATE_NOTE if is_date else ""]))


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _fault(path: _Path, what: str, advice: str = "") -> Trouble:
    subject = f"The field “{'.'.join(path).replace('.[]', '[]')}”" if path else "The schema"
    return Trouble.of(Cause.BAD_INPUT, f"{subject} {what}.", advice)
