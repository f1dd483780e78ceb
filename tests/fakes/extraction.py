"""NDI's extract result, filled from lines of the document.

    Invoice number: 1042                             found
    Total: 70.00 ?                                   ambiguous
    line_items: description=Chair; amount=70.00      one row of a repeating group

In a real PDF a label's value may also stand to its right or below it.
"""

import re
from collections.abc import Iterator
from typing import Any

from tests.fakes.pages import Line
from tests.fakes.task import Task

Path = tuple[str | int, ...]
Found = tuple[str, Line]

# Words that schemas add and printed labels leave out: "invoice_number" is printed as "Invoice".
UNPRINTED_WORDS = re.compile(r" (number|no|amount|name|id)$")


def extract(task: Task) -> dict[str, Any]:
    filler = _Filler(task)
    data = filler.fill(task.option("schema"), ())
    return {
        "data": data,
        "fields": filler.fields,
        "converted_pdf_url": task.converted_pdf_url(),
        "units": len(task.pages),
        "warnings": [],
        "disclosures": [],
    }


class _Filler:
    def __init__(self, task: Task) -> None:
        self.fields: list[dict[str, Any]] = []
        self._task = task
        self._lines = [line for page in task.pages for line in page.lines]
        self._is_laid_out = task.pages[0].measured_lines is not None

    def fill(self, schema: dict, path: Path, row: dict[str, Found] | None = None) -> Any:
        if _has_type(schema, "object"):
            properties = schema.get("properties", {})
            return {name: self.fill(sub, (*path, name), row) for name, sub in properties.items()}
        names = [_plain(part) for part in path if isinstance(part, str)]
        labels = [" ".join(names), names[-1], _plain(str(schema.get("title", names[-1])))]
        if row is None:
            found = list(self._labelled(labels))
        else:
            found = [row[label] for label in labels if label in row][:1]
        if _has_type(schema, "array"):
            items = schema.get("items", {})
            return [self._item(items, (*path, index), each) for index, each in enumerate(found)]
        if not found and row is None and self._is_laid_out:
            found = list(self._beside([*labels, UNPRINTED_WORDS.sub("", names[-1])]))
        return self._field(schema, path, found[0] if found else None)

    def _item(self, schema: dict, path: Path, found: Found) -> Any:
        if not _has_type(schema, "object"):
            return self._field(schema, path, found)
        text, line = found
        pairs = (pair.partition("=") for pair in text.split(";"))
        return self.fill(schema, path, {_plain(k): (v.strip(), line) for k, _, v in pairs})

    def _labelled(self, labels: list[str]) -> Iterator[Found]:
        for line in self._lines:
            label, _, value = line.text.partition(":")
            if value.strip() and _plain(label) in labels:
                yield value.strip(), line

    def _beside(self, labels: list[str]) -> Iterator[Found]:
        for label in labels:
            for line in self._lines:
                if _plain(line.text) == label and (value := self._neighbour(line)):
                    yield value.text, value
                elif re.fullmatch(rf"{re.escape(label)} \S*\d\S*", line.text, re.IGNORECASE):
                    yield line.text[len(label) + 1 :], line

    def _neighbour(self, label: Line) -> Line | None:
        left, top, right, bottom = label.box
        height = bottom - top
        values = [v for v in self._lines if v.page == label.page and re.search(r"\d", v.text)]
        beside = [v for v in values if abs(v.box[1] - top) < height / 2 and v.box[0] >= right]
        below = [v for v in values if 0 < v.box[1] - top < 3 * height]
        below = [v for v in below if v.box[0] < right and v.box[2] > left]
        return min(beside or below, key=lambda value: value.box[:2], default=None)

    def _field(self, schema: dict, path: Path, found: Found | None) -> Any:
        field = {"value": None, "status": "not_found", "confidence": None, "citations": []}
        if found and found[0]:
            text, line = found
            doubtful = text.endswith(" ?")
            quote = line.text if self._task.option("citations.include_source_text", True) else None
            citation = {"location": line.region(), "source_text": quote}
            field = {
                "value": _typed(text.removesuffix(" ?"), schema),
                "status": "ambiguous" if doubtful else "found",
                "confidence": 0.35 if doubtful else 0.97,
                "citations": [citation] if self._task.option("citations.enabled", True) else [],
            }
        self.fields.append({"path": self._spell(path), **field})
        return field["value"]

    def _spell(self, path: Path) -> str:
        if self._task.settings.field_paths == "pointer":
            return "".join("/" + str(p).replace("~", "~0").replace("/", "~1") for p in path)
        return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in path)[1:]


def _plain(label: str) -> str:
    return " ".join(re.sub(r"[_.:]", " ", label).lower().split())


def _has_type(schema: dict, name: str) -> bool:
    types = schema.get("type", [])
    return name in types if isinstance(types, list) else name == types


def _typed(text: str, schema: dict) -> Any:
    is_numeric = _has_type(schema, "number") or _has_type(schema, "integer")
    if is_numeric and re.fullmatch(r"-?\d{1,30}(\.\d+)?", text):
        return float(text) if "." in text else int(text)
    if _has_type(schema, "boolean"):
        return {"true": True, "yes": True, "false": False, "no": False}.get(text.lower(), text)
    return text
