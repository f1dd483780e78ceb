"""The checks NDI makes on a create body before it starts a job."""

import json
from collections.abc import Iterator
from typing import Any

from ndi_sdk.models import document_ops
from pydantic import ValidationError

from tests.fakes.documents import extension_of
from tests.fakes.wire import Refusal, invalid

REQUEST_MODELS = {
    "parse": document_ops.ParseRequest,
    "extract": document_ops.ExtractRequest,
    "classify": document_ops.ClassifyRequest,
    "split": document_ops.SplitRequest,
    "ground": document_ops.GroundRequest,
}
MEDIA_TYPES = {"wav", "mp3", "m4a", "mp4", "mov"}
WORKBOOK_TYPES = {"xls", "xlsx", "xlsm", "xlsb", "ods"}
FILE_TYPES = {
    *("pdf", "png", "jpg", "jpeg", "tif", "tiff", "webp", "doc", "docx", "ppt", "pptx"),
    *("csv", "tsv", "parquet", "json", "jsonl", "ndjson", "html", "htm", "txt", "md", "eml", "msg"),
    *MEDIA_TYPES,
    *WORKBOOK_TYPES,
}
JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")


def check_body(operation: str, body: Any) -> None:
    if not isinstance(body, dict):
        raise invalid("The body must be a JSON object")
    # A schema is the caller's own JSON, where null has a meaning.
    for path in null_paths(body | {"schema": {}} if body.get("schema") else body):
        raise invalid(f"{path}: must be left out, not null")
    try:
        REQUEST_MODELS[operation].model_validate_json(
            json.dumps(body), strict=True, extra="forbid", by_alias=True, by_name=False
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise invalid(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None

    source = body["source"]
    if source["type"] == "url" and not source["url"].startswith("https://"):
        raise invalid("source.url: must be an https URL")
    if source["type"] == "parse_result" and operation == "classify":
        raise invalid("source: classify needs the document itself")
    if any(not 1 <= pages["start"] <= pages["end"] for pages in body.get("page_ranges", [])):
        raise invalid("page_ranges: pages count from 1, and start cannot follow end")
    if operation == "extract" and ("schema" in body) == ("schema_id" in body):
        raise invalid("Give either schema or schema_id")
    needed = {"classify": "classes", "split": "classes", "ground": "targets"}.get(operation)
    if needed and not body.get(needed):
        raise invalid(f"{needed}: at least one is needed")


def check_file_type(name: str) -> None:
    if extension_of(name) not in FILE_TYPES:
        raise Refusal(422, "unsupported_file_type", f"No parser reads .{extension_of(name)} files")


def null_paths(value: Any, path: str = "") -> Iterator[str]:
    if value is None:
        yield path
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from null_paths(child, f"{path}.{key}" if path else str(key))


def schema_errors(schema: Any, keywords: set[str] | None = None) -> list[dict[str, str]]:
    """Every fault in an extraction schema. `keywords` are the only ones allowed, if given."""
    if not (isinstance(schema, dict) and schema.get("type") == "object"):
        return [{"path": "$", "message": "The root must have type object"}]
    if not schema.get("properties"):
        return [{"path": "$", "message": "The root needs at least one property"}]
    return [{"path": path, "message": text} for path, text in _node_errors(schema, "$", keywords)]


def _node_errors(node: Any, path: str, keywords: set[str] | None) -> Iterator[tuple[str, str]]:
    if not isinstance(node, dict) or not isinstance(node.get("properties", {}), dict):
        yield path, "Must be a schema object"
        return
    types = node.get("type", [])
    for name in types if isinstance(types, list) else [types]:
        if name not in JSON_TYPES:
            yield f"{path}.type", f"{name} is not a JSON Schema type"
    if keywords:
        for keyword in sorted(node.keys() - keywords):
            yield f"{path}.{keyword}", f"The keyword {keyword} is not supported"
        if node.get("additionalProperties", False) is not False:
            yield f"{path}.additionalProperties", "Only false is supported"
    for name, child in node.get("properties", {}).items():
        yield from _node_errors(child, f"{path}.properties.{name}", keywords)
    if "items" in node:
        yield from _node_errors(node["items"], f"{path}.items", keywords)
