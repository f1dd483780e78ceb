"""A recipe as the body of a create. Unset options are left out, since null is refused."""

import json
from typing import Any

from doctray.model.jobs import Request
from doctray.model.recipes import Recipe, page_ranges
from doctray.model.states import Operation

_READING = frozenset({"mode", "pages"})
OPERATIONS = {
    Operation.PARSE: _READING | {"sheets", "figures"},
    Operation.EXTRACT: _READING | {"json_schema", "instructions"},
    Operation.CLASSIFY: _READING | {"classes", "per_page"},
    Operation.SPLIT: _READING | {"classes", "instructions"},
    Operation.GROUND: frozenset({"phrases"}),
}
REUSE_PARSE_FOR = frozenset({Operation.EXTRACT, Operation.SPLIT, Operation.GROUND})

_PLACEHOLDER = "(asked for when it is sent)"


def target_id(position: int) -> str:
    return f"phrase-{position + 1}"


def build_request(recipe: Recipe, source: dict[str, Any], with_password: bool) -> Request:
    with_password = with_password and recipe.operation is Operation.PARSE
    options = {
        "source": source,
        "parse_mode": recipe.mode,
        "page_ranges": [{"start": start, "end": end} for start, end in page_ranges(recipe.pages)],
        "password": with_password and _PLACEHOLDER,
        **_options(recipe),
    }
    body = json.dumps({name: value for name, value in options.items() if value})
    return Request(body, has_password=with_password, handle=source)


def body_to_send(request: Request, password: str | None) -> str:
    if not request.has_password:
        return request.body
    return json.dumps(json.loads(request.body) | {"password": password})


def _options(recipe: Recipe) -> dict[str, Any]:
    # Ids of our own, since some names are reserved and none may hold a slash.
    classes = [
        {"id": f"class-{n}", "label": kind.label, "description": kind.description or kind.label}
        for n, kind in enumerate(recipe.classes, 1)
    ]
    match recipe.operation:
        case Operation.EXTRACT:
            return {"schema": recipe.json_schema, "instructions": recipe.instructions}
        case Operation.CLASSIFY:
            return {"classes": classes, "granularity": recipe.per_page and "page"}
        case Operation.SPLIT:
            return {
                "classes": classes,
                "split_rules": recipe.instructions,
                "output": {"materialize_files": True},
            }
        case Operation.GROUND:
            targets = [{"id": target_id(n), "text": text} for n, text in enumerate(recipe.phrases)]
            return {"targets": targets, "options": {"include_previews": True}}
        case _:
            return {
                "output": recipe.figures and {"include_images": True},
                "spreadsheet": recipe.sheets and {"sheets": recipe.sheets},
            }
