"""NDI's classify, split and ground results, from finding labels and phrases in the text."""

from typing import Any

from tests.fakes.documents import Failure
from tests.fakes.media import make_pdf, make_png
from tests.fakes.pages import Page
from tests.fakes.task import Task


def classify(task: Task) -> dict[str, Any]:
    by_page = task.option("granularity") == "page"
    groups = [[page] for page in task.pages] if by_page else [task.pages]
    units = []
    for pages in groups:
        labels = _labels(task, "\n".join(page.text for page in pages))
        page_range = {"start": pages[0].number, "end": pages[-1].number}
        units.append(
            {
                "granularity": "page" if by_page else "document",
                "page_range": page_range if by_page else None,
                "unknown": not labels,
                "labels": labels,
            }
        )
    with_reasons = task.option("output.include_reason", True)
    return {
        "units": units,
        "unknown_units": sum(unit["unknown"] for unit in units),
        "reason_status": "complete" if with_reasons else "not_requested",
        "pages_read_fraction": 1.0,
        "disclosures": [],
    }


def _labels(task: Task, text: str) -> list[dict[str, Any]]:
    classes = task.option("classes")
    ranked = _mentioned(classes, text)
    if not ranked and task.option("unknown_policy") == "force_best":
        ranked = [(classes[0], 0)]
    labels = []
    for rank, (chosen, mentions) in enumerate(ranked, 1):
        subclasses = _mentioned(chosen.get("subclasses", []), text)
        reason = f"Mentions of {chosen['label']} in the text: {mentions}"
        labels.append(
            {
                "rank": rank,
                "class_id": chosen["id"],
                "subclass_id": subclasses[0][0]["id"] if subclasses else None,
                "label": chosen["label"],
                "confidence": round(0.95 / rank, 2) if mentions else 0.2,
                "reason": reason if task.option("output.include_reason", True) else None,
            }
        )
    return labels[: 1 + task.option("output.max_alternatives", 3)]


def _mentioned(classes: list[dict], text: str) -> list[tuple[dict, int]]:
    """The classes whose label or criteria occur in the text, most often first."""
    lowered = text.lower()
    counted = []
    for each in classes:
        phrases = {phrase.lower() for phrase in (each["label"], *each.get("criteria", []))}
        counted.append((each, sum(lowered.count(phrase) for phrase in phrases if phrase)))
    return sorted((pair for pair in counted if pair[1]), key=lambda pair: -pair[1])


def split(task: Task) -> dict[str, Any]:
    """A page that names a class starts a segment; other pages continue the one before."""
    classes, policy = task.option("classes"), task.option("unknown_policy", "include")
    runs: list[tuple[dict | None, list[Page]]] = []
    for page in task.pages:
        if mentioned := _mentioned(classes, page.text):
            runs.append((mentioned[0][0], [page]))
        elif runs and not page.sheet:
            runs[-1][1].append(page)
        elif policy == "error":
            raise Failure("parse_failed", f"Page {page.number} fits none of the classes")
        else:
            runs.append((classes[0] if policy == "force" else None, [page]))
    return {
        "file_name": task.document.name,
        "lane": "document",
        "page_count": len(task.pages),
        "units": len(task.pages),
        "segments": [_segment(task, number, *run) for number, run in enumerate(runs, 1)],
    }


def _segment(task: Task, number: int, chosen: dict | None, pages: list[Page]) -> dict[str, Any]:
    artifacts = []
    if task.option("output.materialize_files") or task.settings.linked_content:
        pdf = make_pdf(*(page.text for page in pages))
        artifacts = [{"url": task.link(f"split-artifacts/part-{number}", "application/pdf", pdf)}]
    content = "\n\n".join(page.markdown for page in pages)
    return {
        "id": f"segment-{number}",
        "sequence": number,
        "status": "matched" if chosen else "unclassified",
        "class": chosen and {"id": chosen["id"], "label": chosen["label"]},
        "start_page": pages[0].number,
        "end_page": pages[-1].number,
        "sheet_name": pages[0].sheet,
        "classification_confidence": (
            {"band": "high", "score": 0.93} if chosen else {"band": "unavailable", "score": None}
        ),
        "content": content if task.option("output.include_content") else None,
        "artifacts": artifacts,
    }


def ground(task: Task) -> dict[str, Any]:
    targets = []
    for number, target in enumerate(task.option("targets"), 1):
        matches = _matches(task, number, target["text"])
        status = "found" if matches else "not_found"
        targets.append({"id": target["id"], "status": status, "error": None, "matches": matches})
    return {
        "targets": targets,
        "units": len(targets),
        "converted_pdf_url": task.converted_pdf_url(),
        "transcript_url": None,
    }


def _matches(task: Task, target_number: int, phrase: str) -> list[dict[str, Any]]:
    lines = [
        line for page in task.pages for line in page.lines if phrase.lower() in line.text.lower()
    ]
    matches = []
    for rank, line in enumerate(lines[: task.option("options.max_matches", 10)], 1):
        start, crop_url = line.text.lower().index(phrase.lower()), None
        if task.option("options.include_previews") or task.settings.linked_content:
            path = f"ground-crops/crop-{target_number}-{rank}"
            crop_url = task.link(path, "image/png", make_png(path + line.text))
        matches.append(
            {
                "rank": rank,
                "matched_text": line.text[start : start + len(phrase)],
                "match_method": "exact" if phrase in line.text else "normalized",
                "confidence": 1.0 if phrase in line.text else 0.9,
                "location": line.region(),
                "cropped_image_url": crop_url,
            }
        )
    return matches
