"""The results of extract, classify, split and ground, as `Findings`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from doctray.model.results import Box, ExtractedField, Findings, Label, Match, Place, Segment
from doctray.model.states import Operation
from doctray.services.http.errors import MISSHAPEN
from doctray.services.http.linked import Link
from doctray.services.ndi_family.requests import target_id

FieldPath = tuple[str | int, ...]


def read_findings(
    kind: str, result: dict[str, Any], phrases: tuple[str, ...], links: Mapping[str, Link]
) -> Findings | None:
    match kind:
        case Operation.EXTRACT:
            data = result.get("data") or {}
            return Findings(data=data, fields=_fields(data, _each(result, "fields")))
        case Operation.CLASSIFY:
            return Findings(
                labels=[row for unit in _each(result, "units") for row in _labels(unit)]
            )
        case Operation.SPLIT:
            return Findings(segments=[_segment(part, links) for part in _each(result, "segments")])
        case Operation.GROUND:
            by_id = {target_id(position): text for position, text in enumerate(phrases)}
            targets = _each(result, "targets")
            return Findings(matches=[row for t in targets for row in _matches(t, by_id, links)])
    return None


def _fields(data: dict[str, Any], reported: list[dict[str, Any]]) -> list[ExtractedField]:
    """A field for each value in `data`, and for each that the service looked for in vain."""
    remarks = {_words(field["path"]): field for field in reported}
    fields = []
    for path, value in _leaves(data, ()):
        fields.append(_field(path, value, remarks.pop(_words("/".join(map(str, path))), {})))
    present = {field.path[:depth] for field in fields for depth in range(len(field.path))}
    for words, remark in remarks.items():
        path = tuple(int(word) if word.isdecimal() else word for word in words)
        if path not in present and not isinstance(remark.get("value"), dict | list):
            fields.append(_field(path, remark.get("value"), remark))
    return fields


def _words(path: str) -> tuple[str, ...]:
    """No source says how a path is spelled: /items/0/sum, items[0].sum and $.items.0.sum match."""
    path = path.removeprefix("$.").replace("~1", "/").replace("~0", "~")
    return tuple(re.findall(r"[^./\[\]]+", path))


def _leaves(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, (*path, name))
    else:
        yield path, value


def _field(path: FieldPath, value: Any, remark: dict[str, Any]) -> ExtractedField:
    return ExtractedField(
        path=path,
        value=remark.get("value") if value is None else value,
        status=remark.get("status") or ("not_found" if value is None else "found"),
        confidence=remark.get("confidence"),
        places=[
            _place(c.get("location"), c.get("source_text")) for c in _each(remark, "citations")
        ],
    )


def _labels(unit: dict[str, Any]) -> Iterator[Label]:
    pages = unit.get("page_range") or {}
    where = {"first_page": pages.get("start"), "last_page": pages.get("end")}
    labels = _each(unit, "labels")
    unknown = bool(unit.get("unknown") or not labels)
    if unknown:
        yield Label(label="Unknown", **where)
    for position, label in enumerate(labels, 1):
        yield Label(
            label=label.get("label") or label["class_id"],
            rank=(label.get("rank") or position) + unknown,
            confidence=label.get("confidence"),
            reason=label.get("reason"),
            **where,
        )


def _segment(segment: dict[str, Any], links: Mapping[str, Link]) -> Segment:
    return Segment(
        label=(segment.get("class") or {}).get("label") or "Unclassified",
        first_page=segment.get("start_page"),
        last_page=segment.get("end_page"),
        sheet=segment.get("sheet_name"),
        confidence=(segment.get("classification_confidence") or {}).get("score"),
        files=[links[a["url"]].path for a in _each(segment, "artifacts") if a.get("url")],
    )


def _matches(
    target: dict[str, Any], phrases: Mapping[str, str], links: Mapping[str, Link]
) -> Iterator[Match]:
    phrase = phrases.get(target["id"], target["id"])
    if not (matches := _each(target, "matches")):
        yield Match(phrase=phrase, status="failed" if target.get("error") else "not_found")
    for match in matches:
        crop = links.get(match.get("cropped_image_url") or "")
        yield Match(
            phrase=phrase,
            place=_place(match.get("location"), match.get("matched_text")),
            confidence=match.get("confidence"),
            image=crop.path if crop else None,
        )


def _place(location: Any, text: str | None) -> Place:
    try:
        boxes = [_bounds(polygon) for polygon in _each(location, "polygons") if polygon]
        if (box := location.get("bbox")) and max(box) <= 1:
            boxes.append(box)
        cells = location.get("a1_range") and f"{location.get('sheet')}!{location['a1_range']}"
        return Place(page=location.get("page"), boxes=boxes, cells=cells, text=text)
    except MISSHAPEN:  # No location, or a new kind of one: the value stands without it.
        return Place(text=text)


def _bounds(polygon: list[list[float]]) -> Box:
    across, down = zip(*polygon, strict=True)
    return min(across), min(down), max(across), max(down)


def _each(holder: dict[str, Any], name: str) -> list[Any]:
    return holder.get(name) or []
